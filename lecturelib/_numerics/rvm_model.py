"""What the two relevance vector machines share: scaling their inputs, and cross-validation."""

import warnings
from collections.abc import Iterator
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._base import Array, KernelFunction, KernelModel, checks
from lecturelib._numerics.gram import kernel_sum
from lecturelib.kernels import Kernel, Linear, Polynomial

FOLDS = 5


class StandardisedLinear(Kernel):
    """The linear kernel of standardised points, less a term in z alone, which the bias absorbs.

    The plain one's columns are nearly parallel when one feature has a large offset or large units,
    and then no single column is worth adding.
    """

    def __init__(self, mean: Array, var: Array) -> None:
        self.mean = mean
        self.var = var

    def gram(self, X: Array, Z: Array) -> Array:
        return X @ ((Z - self.mean) / self.var).T


class _CentredLinear(Kernel):
    """The `kernel_` of linear models that release 0.1.0 pickled. They look for it in rvm.py."""

    def __init__(self, origin: Array) -> None:
        self.origin = origin

    def gram(self, X: Array, Z: Array) -> Array:
        return (X - self.origin) @ (Z - self.origin).T


class StandardisedPolynomial(Kernel):
    """A polynomial kernel of standardised points. It gives the same family of polynomials."""

    def __init__(self, degree: int, mean: Array, var: Array) -> None:
        self.degree, self.mean, self.var = degree, mean, var

    def gram(self, X: Array, Z: Array) -> Array:
        kernel = Polynomial(self.degree, scale=1 / len(self.mean))
        return kernel.gram((X - self.mean) / self.var, Z - self.mean)


def standardised(kernel: KernelFunction, X: Array) -> KernelFunction:
    """The kernel to fit with. It spans the same functions as `kernel`, whatever the units of X."""
    if type(kernel) not in (Linear, Polynomial):
        return kernel
    varies = np.ptp(X, axis=0) > 1e-14 * abs(X).max(axis=0)  # beyond rounding
    mean, var = X.mean(axis=0), np.where(varies, X.var(axis=0), np.inf)
    if not isinstance(kernel, Polynomial):
        return StandardisedLinear(mean, var)
    if checks.finite("c", kernel.c) <= 0 or checks.non_negative("scale", kernel.scale) == 0:
        return kernel  # then a shift of X would change the family of polynomials
    # Would a feature's highest power be lost in rounding, beside the kernel's largest term?
    unit = kernel.c / kernel.scale
    ratio = min(var.min(), unit) / max((X**2).max(), unit)
    lost = ratio ** checks.whole("degree", kernel.degree, least=0) < 1e-8
    return StandardisedPolynomial(kernel.degree, mean, var) if lost else kernel


class RelevanceVectorModel(KernelModel):
    """Fits, and keeps the training data so that the uncertainty can be cross-validated later."""

    relevance_vectors_: Array
    intercept_: Array | float
    _cache = {"scale": 1.0}  # for models that earlier releases pickled, with no training data

    def __init__(self, kernel: KernelFunction | None = None, *, verbose: bool = False) -> None:
        self.kernel = kernel
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the relevance vectors among the points X, for the targets y."""
        kernel, points, t, _ = self._inputs(X, y)
        self._fit(standardised(kernel, points), points, t)
        self._X, self._t, self._cache = points.copy(), t.copy(), {}
        return self

    def _fit(self, kernel: KernelFunction, X: Array, t: Array) -> None:
        raise NotImplementedError

    def _cross_validate(self) -> float:
        raise NotImplementedError

    def _scale(self) -> float:
        """The factor that corrects the uncertainty. It takes five fits, so it waits until asked."""
        if "scale" not in self._cache:
            with warnings.catch_warnings(action="ignore"):  # `fit` has given its own
                self._cache["scale"] = self._cross_validate()
        return self._cache["scale"]

    def _folds(self, rows: Array) -> Iterator[tuple[Self, Array, Array]]:
        """For each fifth of `rows`: a model fitted without them, their points and their targets."""
        # In order of target, so that each fold has all kinds.
        rows = rows[np.argsort(self._t[rows], kind="stable")]
        for fold in range(min(FOLDS, len(rows))):
            held_out, model = np.isin(np.arange(len(self._t)), rows[fold::FOLDS]), copy(self)
            model._fit(self.kernel_, self._X[~held_out], self._t[~held_out])
            yield model, self._X[held_out], self._t[held_out]

    def _is_linear(self) -> bool:
        return type(self.kernel_) is StandardisedLinear

    def _weights(self) -> Array:
        identity = np.eye(self.relevance_vectors_.shape[1])
        return self.dual_coef_ @ self.kernel_(identity, self.relevance_vectors_).T

    def _y(self, points: Array) -> Array:
        return self._kernel_sum(points, self.relevance_vectors_) + self.intercept_  # (7.78)

    def _variance_of_y(self, points: Array, root: Array) -> Array:
        """φᵀΣφ with Σ = root rootᵀ: a sum of squares, which rounding cannot make negative."""
        blocks = np.array_split(points, 1 + len(points) // 1000)  # to limit the memory
        sums = (kernel_sum(self.kernel_, X, self.relevance_vectors_, root[1:]) for X in blocks)
        return np.concatenate([((block + root[0]) ** 2).sum(axis=1) for block in sums])
