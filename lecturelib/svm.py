"""The support vector machine for classification (Bishop §7.1)."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from lecturelib._base import Array, KernelFunction, LazyGram, SupportVectorModel, checks
from lecturelib.qp import DualProblem, DualSolution, solve_dual


def svm_dual(K: Array | LazyGram, t: Array, C: float | Array) -> DualProblem:
    """The dual (7.32) for labels t = ±1, in the signed variables βₙ = aₙtₙ.

    Σaₙ becomes tᵀβ, the double sum becomes βᵀKβ, and Σaₙtₙ = 0 (7.34) becomes Σβ = 0.
    """
    t, C = checks.as_signs(t), checks.as_real(C, "C")
    lower = np.where(t > 0, 0.0, -C)  # 0 ≤ aₙ ≤ C (7.33)
    upper = np.where(t > 0, C, 0.0)
    return DualProblem(K, t, lower, upper)


def fit_svm(K: Array | LazyGram, t: Array, C: float | Array, verbose: bool = False) -> DualSolution:
    """Maximise the dual. The solution has β, and the bias b (7.37). C = ∞ is the hard margin."""
    return solve_dual(svm_dual(K, t, C), verbose)


def svm_output(K_new: Array, fit: DualSolution) -> Array:
    """y(x) (7.13), whose sign is the class. Each row of K_new is k(x, xₙ) for one new x."""
    return checks.as_real(K_new, "K_new") @ fit.beta + fit.b


class SVClassifier(ClassifierMixin, SupportVectorModel):
    """The support vector classifier: the boundary with the widest margin.

    With two classes, t = +1 is `classes_[1]`. With more, one machine is fitted to each pair of
    classes, the class with the most votes wins, and a tie goes to the first in `classes_`.

    Parameters
    ----------
    kernel : callable, optional
        A kernel such as `Gaussian(gamma=1.0)`, or any function k(X, Z) that returns the Gram
        matrix. X may hold whatever the kernel takes, such as strings. None means `Linear()`.
    C : float
        The penalty for each unit of slack. A larger C fits the training points more closely.
        `np.inf` is the hard margin, which raises `NotSeparableError` if the classes overlap, or if
        the margin is below about 1e-7 of the points' spread in feature space.
    class_weight : dict or "balanced", optional
        Multiplies C for each class. "balanced" makes all the classes count equally.
    verbose : bool
        Print the solver's progress.

    Attributes
    ----------
    support_, support_vectors_ : ndarray
        The support vectors' row numbers in X, and the vectors themselves.
    dual_coef_, intercept_ : ndarray, float
        Their aₙtₙ, and b. With over two classes, each pair has a row and an intercept.
    duality_gap_ : float
        (primal − dual)/primal, for the worst pair. `fit` warns above 1e-6, and fails above 0.1.
    a_, margin_ : ndarray, float
        For two classes: every row's multiplier, and 1/‖w‖ (NaN for an indefinite kernel, or a
        gap above 1e-4).

    Examples
    --------
    >>> from lecturelib import SVClassifier
    >>> model = SVClassifier(C=10).fit([[1], [3], [5]], ["no", "yes", "yes"])
    >>> model.support_vectors_.tolist(), round(model.margin_, 3)
    ([[1.0], [3.0]], 1.0)
    >>> model.predict([[0], [4]]).tolist()
    ['no', 'yes']
    """

    class_weight: Mapping[Any, float] | str | None = None  # for pickles from release 0.1.0

    def __init__(
        self,
        kernel: KernelFunction | None = None,
        C: float = 1.0,
        *,
        class_weight: Mapping[Any, float] | str | None = None,
        verbose: bool = False,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.class_weight = class_weight
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit points X to labels y. A row's weight multiplies its C, so 0 leaves the row out."""
        C = np.inf if np.array_equal(self.C, np.inf) else checks.positive("C", self.C)
        kernel, points, labels, weights = self._inputs(X, y, sample_weight)
        weights = weights * checks.class_weights(self.class_weight, labels)
        classes = checks.as_classes(labels, weights)

        centred, origin = self._centre(kernel, points)
        pairs = _pairs(len(classes))
        beta, fits = np.zeros((len(pairs), len(points))), []
        for row, (plus, minus) in zip(beta, pairs):
            used = ((labels == classes[plus]) | (labels == classes[minus])) & (weights > 0)
            t = np.where(labels[used] == classes[plus], 1.0, -1.0)
            K = LazyGram(kernel, centred[used])
            fits.append(fit_svm(K, t, C * weights[used], self.verbose))
            row[used] = fits[-1].beta

        self.classes_ = classes
        self.duality_gap_ = max(fit.gap for fit in fits)
        if len(classes) == 2:
            self._store(kernel, points, beta[0], fits[0].b, origin)
            self.a_, self.margin_ = abs(beta[0]), _margin(fits[0])
        else:
            self._store(kernel, points, beta, np.array([fit.b for fit in fits]), origin)
            for stale in ("a_", "margin_"):
                self.__dict__.pop(stale, None)
        return self

    def pairwise_decisions(self, X: ArrayLike) -> Array:
        """y(x) of each machine, a column each.

        With three classes or more the pairs run (0, 1), (0, 2), …, (1, 2), …, and y > 0 is a
        vote for the first of the pair, as in LIBSVM.
        """
        y = self._y(X)  # svm_output, from the support vectors alone and a block at a time
        return y[:, None] if y.ndim == 1 else y

    def decision_function(self, X: ArrayLike) -> Array:
        """For two classes y(x) (7.13), which is not a probability.

        For more, each class's votes, moved by under ⅓ according to how confident its machines
        are, as in scikit-learn. The predicted class always has the highest score.
        """
        y = self.pairwise_decisions(X)
        if len(self.classes_) == 2:
            return y[:, 0]
        votes, confidence = self._votes(y), self._sum_by_class(y, -y)
        scores = votes + confidence / (3 * (abs(confidence) + 1))
        # Among classes with equal votes, the first must stay on top.
        scores[np.arange(len(y)), votes.argmax(axis=1)] = np.nextafter(scores.max(axis=1), np.inf)
        return scores

    def predict(self, X: ArrayLike) -> Array:
        """The class of each point of X."""
        winners = self._votes(self.pairwise_decisions(X)).argmax(axis=1)
        return self.classes_[winners]

    def _votes(self, decisions: Array) -> Array:
        return self._sum_by_class(decisions > 0, decisions <= 0)

    def _sum_by_class(self, for_plus: Array, for_minus: Array) -> Array:
        """Add up what each machine gives to its class with t = +1, and to its other class."""
        totals = np.zeros((len(for_plus), len(self.classes_)))
        for machine, (plus, minus) in enumerate(_pairs(len(self.classes_))):
            totals[:, plus] += for_plus[:, machine]
            totals[:, minus] += for_minus[:, machine]
        return totals


def _pairs(n_classes: int) -> list[tuple[int, int]]:
    """For each machine, the class with t = +1 and the class with t = −1."""
    return [(1, 0)] if n_classes == 2 else list(combinations(range(n_classes), 2))


def _margin(fit: DualSolution) -> float:
    # An indefinite kernel has no feature space, and a fit that stopped short has no reliable w.
    if not fit.convex or fit.gap > 1e-4:
        return np.nan
    squared_norm = 2 * (abs(fit.beta).sum() - fit.dual)  # ‖w‖², from (7.32)
    return float(squared_norm**-0.5) if squared_norm > 0 else np.inf
