"""Kernels: `k(X, Z)` is the matrix of k(x, z), for each row x of X and each row z of Z."""

from collections.abc import Hashable
from contextlib import suppress
from copy import copy
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator

from lecturelib._common import checks
from lecturelib._common.checks import Array, KernelFunction, finite, non_negative


class Kernel(BaseEstimator):
    """Derive from this and write `gram` to get input checks, `+`, `*` and grid search."""

    __array_ufunc__ = None  # so that a NumPy number times a kernel reaches __rmul__

    def gram(self, X: Array, Z: Array) -> Array:
        """The formula, on two float matrices with the same columns, or two arrays of objects."""
        raise NotImplementedError(f"{type(self).__name__} needs a method gram(self, X, Z).")

    def __call__(self, X: ArrayLike, Z: ArrayLike) -> Array:
        if not isinstance(self, VECTOR_KERNELS) and any(map(checks.holds_objects, (X, Z))):
            return self.gram(checks.as_objects(X), checks.as_objects(Z))
        if np.ndim(X) == np.ndim(Z) == 1:
            raise ValueError(
                "A kernel takes two matrices, with one row a point. For one feature, use "
                "X[:, None]. For a tool that passes one pair of points at a time, as KernelPCA and "
                "Nystroem do, give it kernel=lambda x, z: k([x], [z]).item()."
            )
        X, Z = checks.as_points("X", X), checks.as_points("Z", Z)
        if X.shape[1] != Z.shape[1]:
            widths = f"X has {X.shape[1]} features and Z has {Z.shape[1]}"
            raise ValueError(f"{widths}. A kernel compares points with the same features.")
        return self.gram(X, Z)

    def __add__(self, other: KernelFunction) -> "Kernel":
        return Sum(self, other) if callable(other) else NotImplemented

    def __mul__(self, other: KernelFunction | float) -> "Kernel":
        if isinstance(other, Real):
            return Scaled(self, non_negative("A kernel's factor", other))
        return Product(self, other) if callable(other) else NotImplemented

    __radd__ = __add__
    __rmul__ = __mul__


class Linear(Kernel):
    """k(x, z) = xᵀz."""

    def gram(self, X: Array, Z: Array) -> Array:
        return X @ Z.T


class Polynomial(Kernel):
    """k(x, z) = (scale · xᵀz + c)^degree. It is an inner product when c ≥ 0."""

    def __init__(self, degree: int = 2, c: float = 1.0, scale: float = 1.0) -> None:
        self.degree = degree
        self.c = c
        self.scale = scale

    def gram(self, X: Array, Z: Array) -> Array:
        base = non_negative("scale", self.scale) * (X @ Z.T) + finite("c", self.c)
        K = np.ones_like(base)
        for _ in range(checks.whole("degree", self.degree, least=0)):  # far quicker than **
            K *= base
        return K


class Sigmoid(Kernel):
    """k(x, z) = tanh(scale · xᵀz + c). In general it is not an inner product."""

    def __init__(self, scale: float = 1.0, c: float = 0.0) -> None:
        self.scale = scale
        self.c = c

    def gram(self, X: Array, Z: Array) -> Array:
        return np.tanh(non_negative("scale", self.scale) * (X @ Z.T) + finite("c", self.c))


class Gaussian(Kernel):
    """k(x, z) = exp(−γ‖x − z‖²). A larger γ makes a narrower bump.

    `gamma` may also be one number for each feature (ARD), or a matrix, which gives
    exp(−(x − z)ᵀ gamma (x − z)).
    """

    def __init__(self, gamma: ArrayLike = 1.0) -> None:
        self.gamma = gamma

    @classmethod
    def from_sigma(cls, sigma: ArrayLike) -> Self:
        """From a width, γ = 1/(2σ²): one number (RBF), or one for each feature (ARD)."""
        widths = np.asarray(sigma, dtype=float)
        if widths.ndim > 1 or not np.all(widths > 0):
            raise ValueError(f"sigma must be a number or a vector, above 0, not {sigma!r}.")
        gamma = 1 / (2 * widths**2)
        return cls(gamma if widths.ndim else float(gamma))

    @classmethod
    def from_covariance(cls, Sigma: ArrayLike) -> Self:
        """The full form, exp(−½ (x − z)ᵀ Σ⁻¹ (x − z))."""
        inverse_root = np.linalg.inv(_cholesky("Sigma", np.asarray(Sigma, dtype=float)))
        return cls(inverse_root.T @ inverse_root / 2)

    @classmethod
    def from_data(cls, X: ArrayLike) -> Self:
        """γ = 1/(D · var X), scikit-learn's "scale": a first guess, for features in like units."""
        X = checks.as_points("X", X)
        return cls(float(1 / (X.shape[1] * X.var())) if np.ptp(X) else 1.0)

    def gram(self, X: Array, Z: Array) -> Array:
        if np.ndim(self.gamma) > 0:  # (x − z)ᵀ gamma (x − z) is a squared distance in other axes
            root = self._root_of_gamma(X.shape[1])
            origin = Z[0] if len(Z) else 0.0  # a large offset would cost digits
            return Gaussian(1.0).gram((X - origin) @ root, (Z - origin) @ root)
        if isinstance(self.gamma, str):
            cure = 'For scikit-learn\'s "scale", use Gaussian.from_data(X).'
            raise ValueError(f"gamma must be a finite number, not {self.gamma!r}. {cure}")
        gamma = non_negative("gamma", self.gamma)
        exponent = -gamma * _squared_distances(X, Z, gamma)
        return np.exp(exponent, out=exponent)

    def _root_of_gamma(self, D: int) -> Array:
        """The matrix R with RRᵀ = gamma."""
        gamma = np.asarray(self.gamma, dtype=float)
        if len(gamma) != D:
            cure = "Give one number, or one for each feature."
            raise ValueError(f"gamma is for {len(gamma)} features, but the points have {D}. {cure}")
        if gamma.ndim == 1:
            return np.diag(np.sqrt([non_negative("Each gamma", g) for g in gamma.tolist()]))
        return _cholesky("gamma", gamma)


class _TwoKernels(Kernel):
    def __init__(self, k1: KernelFunction, k2: KernelFunction) -> None:
        self.k1 = k1
        self.k2 = k2


class Sum(_TwoKernels):
    """k1 + k2 (6.17)."""

    def gram(self, X: Array, Z: Array) -> Array:
        return evaluate(self.k1, X, Z) + evaluate(self.k2, X, Z)


class Product(_TwoKernels):
    """k1 * k2 (6.18)."""

    def gram(self, X: Array, Z: Array) -> Array:
        return evaluate(self.k1, X, Z) * evaluate(self.k2, X, Z)


class Scaled(Kernel):
    """factor * k (6.13)."""

    def __init__(self, k: KernelFunction, factor: float) -> None:
        self.k = k
        self.factor = factor

    def gram(self, X: Array, Z: Array) -> Array:
        return non_negative("factor", self.factor) * evaluate(self.k, X, Z)


VECTOR_KERNELS = (Linear, Polynomial, Sigmoid, Gaussian)  # any other may take objects too


def evaluate(kernel: KernelFunction, X: Array, Z: Array) -> Array:
    """kernel(X, Z) for any callable, checked to be a finite matrix of the right shape."""
    if type(kernel) not in VECTOR_KERNELS:
        X, Z = _copy_points(X), _copy_points(Z)
    with np.errstate(over="ignore", invalid="ignore"):  # reported below, with a cure
        K = np.asarray(kernel(X, Z))
    if K.shape != (len(X), len(Z)) or np.iscomplexobj(K):
        raise ValueError(
            f"The kernel returned shape {K.shape} and type {K.dtype}. For {len(X)} and {len(Z)} "
            f"points it must return a real matrix of shape {(len(X), len(Z))}: one value a pair."
        )
    if not np.isfinite(K).all():
        cure = "Scale the features, or check the kernel's parameters."
        raise ValueError(f"The kernel returned NaN or infinity. {cure}")
    return K.astype(float, copy=False)


def _copy_points(X: Array) -> Array:
    """A user's kernel may change its arguments. Hashable items, such as strings, are shared."""
    if X.dtype != object or X.ndim > 1:
        return X.copy()
    return checks.as_objects([x if isinstance(x, Hashable) else copy(x) for x in X])


def _cholesky(name: str, matrix: Array) -> Array:
    """The lower triangular L with LLᵀ = matrix."""
    square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]
    if square and np.isfinite(matrix).all() and abs(matrix - matrix.T).max() <= 1e-9 * matrix.max():
        with suppress(np.linalg.LinAlgError):
            return np.linalg.cholesky(matrix)
    raise ValueError(f"{name} must be a square, symmetric matrix with all eigenvalues above 0.")


def _squared_distances(X: Array, Z: Array, gamma: float) -> Array:
    """‖x − z‖² for every pair, so accurately that the error times `gamma` is about 1e-13."""
    if X.shape[1] > 3 and min(len(X), len(Z)) > 16:
        # xᵀx − 2xᵀz + zᵀz is one fast matrix product, but it cancels far from the origin.
        A, B = X - Z[0], Z - Z[0]
        aa, bb = np.vecdot(A, A), np.vecdot(B, B)
        if gamma * max(aa.max(), bb.max()) < 300:
            left = np.column_stack([-2 * A, aa, np.ones(len(A))])
            return left @ np.column_stack([B, np.ones(len(B)), bb]).T
    return cdist(X, Z, "sqeuclidean")
