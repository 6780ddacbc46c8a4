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
    """Support vector regression, which ignores errors smaller than `epsilon`.

    Parameters
    ----------
    kernel : callable, optional
        A kernel such as `Gaussian(gamma=1.0)`, or any function k(X, Z) that returns the Gram
        matrix. X may hold whatever the kernel takes, such as strings. None means `Linear()`.
    C : float
        The penalty for each unit of error beyond `epsilon`. A larger C fits more closely.
    epsilon : float
        The tube's half-width, in the units of the targets. A wider tube has fewer support vectors.
    verbose : bool
        Print the solver's progress.

    Attributes
    ----------
    support_, support_vectors_ : ndarray
        The support vectors' row numbers in X, and the vectors themselves.
    dual_coef_, intercept_ : ndarray, float
        Their aₙ − âₙ, and b.
    duality_gap_ : float
        (primal − dual)/primal. `fit` warns above 1e-6, and fails above 0.1.

    Examples
    --------
    The flattest line that passes within 0.5 of every point:

    >>> from lecturelib import SVRegressor
    >>> model = SVRegressor(C=10, epsilon=0.5).fit([[0], [1], [2]], [0, 2, 4])
    >>> model.predict([[0], [2]]).round(3).tolist(), model.support_.tolist()
    ([0.5, 3.5], [0, 2])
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
        """Fit points X to targets y. A row's weight multiplies its C."""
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
        """y(x) (7.64) for each point of X."""
        return self._y(X)
