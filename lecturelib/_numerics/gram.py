"""Using a kernel on many points without holding all N² values."""

import numpy as np
from scipy.linalg.blas import daxpy, dsymv

from lecturelib._common.checks import Array, KernelFunction, symmetric
from lecturelib._numerics.memory import require_memory
from lecturelib.kernels import Gaussian, Linear, Polynomial, evaluate

BLOCK_VALUES = 2**18  # kernel values made at a time: 2 MB, which stays in the processor's cache
KEPT_VALUES = 2**24  # 128 MB of single rows, for a method that keeps coming back to them


def kernel_sum(kernel: KernelFunction, X: Array, centres: Array, weights: Array) -> Array:
    """Σₙ weights[n] k(x, centres[n]) for each row x of X, a block at a time."""
    total = np.zeros((len(X), *weights.shape[1:]))
    width = max(1, min(len(centres), 1024))
    height = BLOCK_VALUES // width
    for top in range(0, len(X), height):
        for left in range(0, len(centres), width):
            rows, columns = slice(top, top + height), slice(left, left + width)
            total[rows] += evaluate(kernel, X[rows], centres[columns]) @ weights[columns]
    return total


class LazyGram:
    """Stands in for the matrix kernel(X, X), and computes only the parts that are asked for."""

    def __init__(self, kernel: KernelFunction, X: Array) -> None:
        self.kernel = kernel
        self.X = X
        self._rows: dict[int, Array] = {}

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, index: int | tuple[Array, ...]) -> Array:
        """K[n] is a row, and K[np.ix_(rows, columns)] is a block."""
        if isinstance(index, tuple):
            return evaluate(self.kernel, self.X[index[0].ravel()], self.X[index[1].ravel()])
        row = self._rows.get(index)
        if row is None:
            row = evaluate(self.kernel, self.X[[index]], self.X)[0]
            if len(self._rows) * len(row) < KEPT_VALUES:
                self._rows[index] = row
        return row

    def __matmul__(self, weights: Array) -> Array:
        used = np.flatnonzero(weights)
        return kernel_sum(self.kernel, self.X, self.X[used], weights[used])

    def whole(self, verbose: bool = False) -> Array:
        """All of it in a new array, with no other of its size. Refused if it will not fit."""
        N, height = len(self), max(64, BLOCK_VALUES // len(self))
        require_memory(
            8 * N * (N + 4 * height),
            f"The Gram matrix of {N:,} points",
            "Fit a random subset, or use SVRegressor, which does not store it. Or approximate the "
            "kernel with scikit-learn's Nyström features, and fit those with the linear kernel: "
            "make_pipeline(Nystroem(gamma=gamma, n_components=300), DualRidge(lam=lam)), lam > 0.",
        )
        K = np.empty((N, N))
        for top in range(0, N, height):
            rows = slice(top, top + height)
            K[rows] = evaluate(self.kernel, self.X[rows], self.X)
            symmetric(K[rows, rows])
            if verbose:
                print(f"made {min(top + height, N):,} of the Gram matrix's {N:,} rows", flush=True)
        return K

    def is_inner_product(self) -> bool:
        """True if that is known without a test."""
        k = self.kernel
        return type(k) in (Linear, Gaussian) or (type(k) is Polynomial and k.c >= 0)

    def diagonal(self) -> Array:
        if type(self.kernel) is Gaussian:
            return np.ones(len(self.X))
        blocks = np.array_split(self.X, len(self.X) // 100 + 1)
        return np.concatenate([evaluate(self.kernel, X, X).diagonal().copy() for X in blocks])


def block(K: Array | LazyGram, chosen: Array) -> Array:
    """K[np.ix_(chosen, chosen)], made in pieces that stay in the cache."""
    if isinstance(K, LazyGram) and len(chosen) ** 2 <= BLOCK_VALUES:
        return np.ascontiguousarray(K[np.ix_(chosen, chosen)])
    part = np.empty((len(chosen), len(chosen)))
    height = max(1, BLOCK_VALUES // len(chosen))
    for top in range(0, len(chosen), height):
        rows = chosen[top : top + height]
        if isinstance(K, LazyGram):
            part[top : top + height] = K[np.ix_(rows, chosen)]
        else:
            K[rows].take(chosen, axis=1, out=part[top : top + height], mode="clip")
    return part


def sparse_product(K: Array | LazyGram, v: Array) -> Array:
    """Kv, from only the rows where v is not 0 if they are few."""
    if isinstance(K, LazyGram) or K.size <= BLOCK_VALUES:
        return K @ v
    used = np.flatnonzero(v)
    if len(used) > len(K) / 4:
        return dsymv(1.0, K.T, v)
    total = np.zeros(len(K))
    for n, weight in zip(used.tolist(), v[used].tolist()):
        daxpy(K[n], total, len(K), weight)
    return total
