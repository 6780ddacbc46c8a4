"""Using a kernel on many points, a block at a time."""

from functools import lru_cache

import numpy as np
from scipy.linalg.blas import daxpy, dsymv

from lecturelib._common.checks import Array, KernelFunction, symmetric
from lecturelib._numerics.memory import require_memory
from lecturelib.kernels import Gaussian, Linear, Polynomial, evaluate

BLOCK_VALUES = 2**18  # kernel values made at a time: 2 MB, which stays in the processor's cache
BLOCK_SIDE = 384  # of a square block
CACHED_VALUES = 2**24  # 128 MB of single rows, for a method that keeps coming back to them


def slices(length: int, size: int = BLOCK_SIDE) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def kernel_sum(kernel: KernelFunction, X: Array, centres: Array, weights: Array) -> Array:
    """Σₙ weights[n] k(x, centres[n]) for each point x of X."""
    total = np.zeros((len(X), *weights.shape[1:]))
    for columns in slices(len(centres)):
        for rows in slices(len(X), BLOCK_VALUES // len(centres[columns])):
            total[rows] += evaluate(kernel, X[rows], centres[columns]) @ weights[columns]
    return total


class LazyGram:
    """Stands in for the matrix kernel(X, X), and computes only the parts that are asked for."""

    def __init__(self, kernel: KernelFunction, X: Array) -> None:
        self.kernel = kernel
        self.X = X
        self._row = lru_cache(CACHED_VALUES // len(X))(lambda n: evaluate(kernel, X[[n]], X)[0])

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, n: int) -> Array:
        return self._row(n)

    def __matmul__(self, weights: Array) -> Array:
        if type(self.kernel) is Linear:
            # K = XXᵀ. Going through w, by NumPy's pairwise sum, has far smaller rounding errors.
            return self.X @ np.multiply(self.X.T, weights, order="C").sum(axis=1)
        used = np.flatnonzero(weights)
        return kernel_sum(self.kernel, self.X, self.X[used], weights[used])

    def toarray(self, verbose: bool = False) -> Array:
        """The whole matrix. Only one triangle is computed, since it is symmetric."""
        N = len(self)
        require_memory(
            8 * N**2,
            f"The Gram matrix of {N:,} points",
            "Fit a random subset, or approximate the kernel with scikit-learn's Nyström features: "
            "make_pipeline(Nystroem(gamma=gamma, n_components=300), DualRidge(lam=lam)), lam > 0.",
        )
        K, parts = np.empty((N, N)), slices(N)
        for count, rows in enumerate(parts):
            for columns in parts[: count + 1]:
                values = evaluate(self.kernel, self.X[rows], self.X[columns])
                K[columns, rows] = values.T
                K[rows, columns] = values
            if not self.is_inner_product():
                symmetric(K[rows, rows])
            if verbose:
                print(f"made {min(rows.stop, N):,} of the Gram matrix's {N:,} rows", flush=True)
        return K

    def is_inner_product(self) -> bool:
        """True if that is known without a test."""
        k = self.kernel
        return type(k) in (Linear, Gaussian) or (type(k) is Polynomial and k.c >= 0)

    def diagonal(self) -> Array:
        blocks = (self.X[rows] for rows in slices(len(self), 64))
        return np.concatenate([evaluate(self.kernel, X, X).diagonal().copy() for X in blocks])


def block(K: Array | LazyGram, chosen: Array) -> Array:
    """K[np.ix_(chosen, chosen)], or K itself if all of it is chosen."""
    if not isinstance(K, LazyGram):
        return K if np.array_equal(chosen, np.arange(len(K))) else K[np.ix_(chosen, chosen)]
    X = K.X[chosen]
    is_small = len(X) ** 2 <= BLOCK_VALUES
    return evaluate(K.kernel, X, X) if is_small else LazyGram(K.kernel, X).toarray()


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
