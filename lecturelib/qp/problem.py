"""The dual problem, its optimality conditions, and the bias and gap that follow from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lecturelib._common.checks import Array, as_real
from lecturelib._numerics.gram import LazyGram


@dataclass(frozen=True)
class DualSolution:
    """Signed multipliers β, the bias b that goes with them, and the two objectives there."""

    beta: Array
    b: float
    primal: float
    dual: float
    convex: bool = True  # False if K was found not to be positive semidefinite

    @property
    def gap(self) -> float:
        """(primal − dual) / |primal|: 0 at the optimum and nowhere else."""
        return (self.primal - self.dual) / max(abs(self.primal), 1e-300)


@dataclass(frozen=True)
class DualProblem:
    """Maximise targetsᵀβ − ½ βᵀKβ, subject to lower ≤ β ≤ upper and Σβ = 0.

    The SVM has βₙ = aₙtₙ. SVR has two variables a point, so its arrays are twice as long as K:
    variable i belongs to point i mod N. Every box must contain 0, where the solvers start.
    """

    K: Array | LazyGram
    targets: Array
    lower: Array
    upper: Array

    def __post_init__(self) -> None:
        for name, part in vars(self).items():
            if not isinstance(part, LazyGram):
                object.__setattr__(self, name, as_real(part, name))  # the class is frozen
        shapes = [np.shape(part) for part in (self.targets, self.lower, self.upper)]
        if len(set(shapes)) > 1 or len(shapes[0]) != 1 or shapes[0][0] % len(self.K):
            raise ValueError(
                f"targets, lower and upper have shapes {shapes}. They must be vectors of one "
                f"length: that of K ({len(self.K)}), or a multiple of it."
            )
        if not (np.all(self.lower <= 0) and np.all(self.upper >= 0)):
            raise ValueError("Every box must contain 0: lower ≤ 0 ≤ upper. β is signed, βₙ = aₙtₙ.")

    @cached_property
    def point(self) -> Array:
        """The training point that each variable belongs to."""
        return np.arange(len(self.targets)) % len(self.K)

    @cached_property
    def diagonal(self) -> Array:
        return self.K.diagonal()[self.point]

    def by_point(self, values: Array) -> Array:
        """Add up the variables of each training point."""
        return values.reshape(-1, len(self.K)).sum(axis=0)

    def residual(self, beta: Array) -> Array:
        """The gradient r = targets − Kβ. rₙ is the bias that would put point n on its target."""
        return self.targets - (self.K @ self.by_point(beta))[self.point]

    def bias_limits(self, beta: Array, r: Array) -> tuple[float, float]:
        """KKT asks for b ≥ rₙ wherever βₙ can rise, and b ≤ rₙ wherever it can fall.

        Returns (least, most). β is optimal when least ≤ most.
        """
        least = np.where(beta < self.upper, r, -np.inf).max()
        most = np.where(beta > self.lower, r, np.inf).min()
        return float(least), float(most)

    def violation(self, beta: Array, r: Array) -> float:
        """How far β is from meeting the KKT conditions. It is 0 or less at the optimum."""
        least, most = self.bias_limits(beta, r)
        return least - most

    def bias(self, beta: Array, r: Array) -> float:
        """The mean over the free variables (7.37), or with none, the middle of what KKT allows."""
        free = (self.lower < beta) & (beta < self.upper)
        if free.any():
            return float(r[free].mean())
        limits = [limit for limit in self.bias_limits(beta, r) if np.isfinite(limit)]
        return float(np.mean(limits)) if limits else 0.0

    def solution(self, beta: Array, r: Array) -> DualSolution:
        """Evaluate both objectives at β, whose residual is r."""
        b = self.bias(beta, r)
        dual = beta @ (self.targets + r) / 2 - b * beta.sum()
        # Each variable adds to the gap by how far it breaks complementary slackness.
        room = np.where(r > b, self.upper - beta, self.lower - beta)
        return DualSolution(beta, b, float(dual + room @ (r - b)), float(dual))
