"""Tipping and Faul's (2003) steps: add, re-estimate or delete one basis function at a time.

Each step changes Σᵧ by a matrix of rank one, so all that depends on it can be updated without a
factorisation. The symbols are Bishop's (§7.2.2), with α = 1/v. Function 0 is the bias: it has
α = 0, a flat prior, and is never deleted.
"""

from collections.abc import Callable

import numpy as np

from lecturelib._common.checks import Array

TOL = 1e-3  # a rise in the log evidence that is not worth a step
DISTINCT = 1e-11  # a function with less of its length outside the model is lost in rounding


class Steps:
    """A linear model with Gaussian noise of fixed precision B, while its prior is being changed.

    `cross` has a row φⱼᵀBΦ for each active function, and `lengths` holds φᵀBφ for every function.
    The caller then sets `mean`, and `Q`, which holds φᵀB(t − Φμ) for every function.
    """

    mean: Array
    Q: Array

    def __init__(self, active: Array, alpha: Array, cross: Array, lengths: Array) -> None:
        self.active, self.alpha, self.cross = active, alpha.copy(), cross
        precision = cross[:, active] + np.diag(alpha)
        # Raising the diagonal by a rounding error makes sure that Cholesky's factor exists.
        slack = 4 * len(active) * np.finfo(float).eps
        self.R = np.linalg.cholesky(precision + np.diag(slack * precision.diagonal())).T
        self.root = np.linalg.inv(self.R)  # like R, it describes Σ before any step
        self.Sigma = self.root @ self.root.T
        explained = self.root.T @ cross
        self.S = lengths - np.einsum("jm,jm->m", explained, explained)  # (7.106)
        self.min_S = DISTINCT * lengths

    def climb(self, row: Callable[[int], Array], max_steps: int) -> bool:
        """Take up to `max_steps` steps. `row(m)` gives φₘᵀBΦ. False if no step was worth taking."""
        for count in range(max_steps):
            m, gain = self.best_addition()
            j, alpha, change_gain = self.best_change()
            if gain > max(change_gain, TOL):
                self.add(m, row(m))
            elif change_gain > TOL:
                self.change(j, alpha)
            elif not self.swap(row):
                return count > 0
        return True

    def best_addition(self) -> tuple[int, float]:
        """The unused function that would raise the log evidence most, and by how much."""
        ratio = self.Q**2 / np.where(self.min_S < self.S, self.S, np.inf)
        ratio[self.active] = 0
        m = _first_best(ratio)
        return m, float(_gain(max(ratio[m], 1.0)))

    def best_change(self) -> tuple[int, float, float]:
        """The index in `active` to change next, its best α, and the gain. Deletions come first."""
        if len(self.active) == 1:
            return 0, 0.0, 0.0
        alpha, var, squares = self.alpha[1:], self.Sigma.diagonal()[1:], self.mean[1:] ** 2
        determined = np.maximum(1 - alpha * var, 1e-12)
        excess = squares - determined * var  # has the sign of q² − s
        if excess.min() <= 0:
            return 1 + int(np.argmax(excess <= 0)), np.inf, np.inf
        gains = _gain(alpha * squares / determined)
        j = _first_best(gains)
        return 1 + j, determined[j] ** 2 / excess[j], gains[j]  # (7.101)

    def swap(self, row: Callable[[int], Array]) -> bool:
        """Delete one function and add or strengthen another, if that raises the evidence.

        Single steps move weight between near-copies so slowly that they would leave both in use.
        """
        var, mean = self.Sigma.diagonal()[1:], self.mean[1:]
        if not len(var) or var.min() <= 0:  # nothing to delete, or Σ is lost in rounding
            return False
        effects = (self.Sigma[1:] / np.sqrt(var)[:, None]) @ self.cross
        S = effects**2 + self.S  # a row for each deletion
        S[self.min_S >= S] = np.inf
        ratio = (effects * (mean / np.sqrt(var))[:, None] + self.Q) ** 2 / S
        ratio[:, 0] = ratio[np.arange(len(var)), self.active[1:]] = 0
        losses = (mean**2 / var + np.log(self.alpha[1:] * var)) / 2
        gains = _gain(np.maximum(ratio.max(axis=1), 1)) - losses
        j = _first_best(np.maximum(gains, 0))
        if not gains[j] > TOL:
            return False
        m = _first_best(ratio[j])
        extra_var = (ratio[j, m] - 1) / S[j, m]
        self.change(1 + j, np.inf)
        if m in self.active:
            index = int(np.argmax(self.active == m))
            self.change(index, 1 / (1 / self.alpha[index] + extra_var))
        else:
            self.add(m, row(m))
        return True

    def add(self, m: int, row: Array) -> None:
        """Bring in function m, whose `row` is φₘᵀBΦ."""
        alpha = self.S[m] ** 2 / (self.Q[m] ** 2 - self.S[m])  # (7.101)
        direction = np.append(-self.Sigma @ row[self.active], 1.0)
        self.active, self.alpha = np.append(self.active, m), np.append(self.alpha, alpha)
        self.mean, self.cross = np.append(self.mean, 0.0), np.vstack([self.cross, row])
        old, self.Sigma = self.Sigma, np.zeros((len(direction), len(direction)))
        self.Sigma[:-1, :-1] = old
        var = 1 / (alpha + self.S[m])
        self._move(direction, var, var * self.Q[m])

    def change(self, j: int, alpha: float) -> None:
        """Give the function at index j a new α. Infinity deletes it."""
        kappa = 1 / (self.Sigma[j, j] + 1 / (alpha - self.alpha[j]))
        self._move(self.Sigma[j].copy(), -kappa, -kappa * self.mean[j])
        self.alpha[j] = alpha
        if np.isinf(alpha):
            rest = np.arange(len(self.active)) != j
            self.active, self.alpha = self.active[rest], self.alpha[rest]
            self.mean, self.cross = self.mean[rest], self.cross[rest]
            self.Sigma = self.Sigma[rest][:, rest]

    def _move(self, direction: Array, spread: float, shift: float) -> None:
        """Widen the posterior along `direction`, and move its mean that way."""
        self.Sigma += (spread * direction)[:, None] * direction
        self.mean += shift * direction
        effect = direction @ self.cross
        self.S -= spread * effect**2
        self.Q -= shift * effect


def _gain(ratio: Array | float) -> Array:
    """The rise in the log evidence from giving a function its best α, where ratio = Q²/S."""
    return (ratio - 1 - np.log(ratio)) / 2


def _first_best(values: Array) -> int:
    """argmax, with near ties going to the first, so that rounding does not pick the winner."""
    return int((values >= values.max() * (1 - 1e-9)).argmax())
