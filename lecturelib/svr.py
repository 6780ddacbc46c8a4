"""Support vector regression (Bishop §7.1.4)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from lecturelib._base import Array, KernelFunction, LazyGram, SupportVectorModel, checks
from lecturelib.qp import DualProblem, solve_dual


def svr_dual(K: Array | LazyGram, t: Array, C: float | Array, epsilon: float) -> DualProblem:
    """The dual (7.61) in 2N signed variables: β holds every aₙ, then every −âₙ."""
    t = checks.as_real(t, "t")
    zeros, Cs = np.zeros(len(t)), np.full(len(t), checks.as_real(C, "C"))
    targets = np.concatenate([t - epsilon, t + epsilon])
    lower = np.concatenate([zeros, -Cs])  # 0 ≤ âₙ ≤ C (7.63)
    upper = np.concatenate([Cs, zeros])  # 0 ≤ aₙ ≤ C (7.62)
    return DualProblem(K, targets, lower, upper)


class SVRegressor(RegressorMixin, SupportVectorModel):
    """Regression that ignores errors smaller than `epsilon`. `kernel=None` is `Linear()`.

    After `fit`: `support_` (row numbers), `support_vectors_`, `dual_coef_` (aₙ − âₙ for those
    rows), `intercept_` (b) and `duality_gap_` (relative). `verbose` prints the solver's progress.
    """

    def __init__(
        self,
        kernel: KernelFunction | None = None,
        C: float = 1.0,
        epsilon: float = 0.1,
        *,
        verbose: bool = False,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A row's weight multiplies its C."""
        C, epsilon = checks.positive("C", self.C), checks.non_negative("epsilon", self.epsilon)
        kernel, points, t, weights = self._inputs(X, y, sample_weight)
        centred, origin = self._centre(kernel, points)
        level = np.median(t)  # b absorbs this shift too
        problem = svr_dual(LazyGram(kernel, centred), t - level, C * weights, epsilon)
        solution = solve_dual(problem, self.verbose)
        self._store(kernel, points, problem.by_point(solution.beta), solution.b + level, origin)
        self.duality_gap_ = solution.gap
        return self

    def predict(self, X: ArrayLike) -> Array:
        return self._y(X)
