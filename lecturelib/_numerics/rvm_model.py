"""What the two relevance vector machines share: their linear kernel, and predicting in blocks."""

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._base import KernelModel
from lecturelib._common.checks import Array, KernelFunction
from lecturelib._numerics.gram import BLOCK_VALUES, kernel_sum
from lecturelib.kernels import Kernel, Linear, evaluate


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
    """The `kernel_` of linear models that release 0.1.0 pickled."""

    def __init__(self, origin: Array) -> None:
        self.origin = origin

    def gram(self, X: Array, Z: Array) -> Array:
        return (X - self.origin) @ (Z - self.origin).T


class RelevanceVectorModel(KernelModel):
    relevance_vectors_: Array
    dual_coef_: Array
    intercept_: Array | float

    def __init__(self, kernel: KernelFunction | None = None, *, verbose: bool = False) -> None:
        self.kernel = kernel
        self.verbose = verbose

    def _inputs(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> tuple[KernelFunction, Array, Array, Array]:
        kernel, points, t, weights = super()._inputs(X, y)
        if type(kernel) is Linear:
            varies = np.ptp(points, axis=0) > 1e-14 * abs(points).max(axis=0)  # beyond rounding
            var = np.where(varies, points.var(axis=0), np.inf)
            kernel = StandardisedLinear(points.mean(axis=0), var)
        return kernel, points, t, weights

    def _is_linear(self) -> bool:
        return type(self.kernel_) is StandardisedLinear

    def _weights(self) -> Array:
        identity = np.eye(self.relevance_vectors_.shape[1])
        return self.dual_coef_ @ self.kernel_(identity, self.relevance_vectors_).T

    def _y(self, points: Array) -> Array:
        sums = kernel_sum(self.kernel_, points, self.relevance_vectors_, self.dual_coef_.T)
        return sums + self.intercept_  # (7.78)

    def _variance_of_y(self, points: Array, root: Array) -> Array:
        """φᵀΣφ with Σ = root rootᵀ: a sum of squares, which rounding cannot make negative."""
        var, height = np.empty(len(points)), max(1, BLOCK_VALUES // len(root))
        for top in range(0, len(points), height):
            block = points[top : top + height]
            Phi = np.ones((len(block), len(root)))
            if len(root) > 1:
                Phi[:, 1:] = evaluate(self.kernel_, block, self.relevance_vectors_)
            var[top : top + height] = ((Phi @ root) ** 2).sum(axis=1)
        return var
