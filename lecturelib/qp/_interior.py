"""An interior-point method (Mehrotra, 1992): some twenty Newton steps, whatever C is.

It keeps β strictly inside the box and drives each product (slack to a bound) × (that bound's
multiplier) toward 0. Its answer is close, not exact: the active set finishes the job.
"""

import numpy as np

from lecturelib._common.checks import Array
from lecturelib._numerics.gram import LazyGram
from lecturelib._numerics.linalg import cholesky_solve

MAX_STEPS = 80  # stopping early is harmless, because the result is only a starting point
SIDES = np.array([[1.0], [-1.0]])  # how the distances to (lower, upper) move when β rises


def factorise(K: Array | LazyGram, tol: float, max_rank: int) -> Array | None:
    """Pivoted Cholesky: G with |K − GGᵀ| ≤ tol, or None if that needs over `max_rank` columns.

    The rows of G are explicit features for the kernel.
    """
    unexplained = K.diagonal().copy()
    tol = max(tol, 4e-15 * unexplained.max())  # below this, columns would be rounding error
    columns = np.empty((max_rank, len(K)))
    for rank in range(max_rank):
        n = int(unexplained.argmax())
        if unexplained[n] <= tol:
            return columns[:rank].T
        columns[rank] = (K[n] - columns[:rank, n] @ columns[:rank]) / np.sqrt(unexplained[n])
        unexplained -= columns[rank] ** 2
    return None


class ByFeatures:
    """Newton's equations for K = GGᵀ, with an unknown for each column of G, and one for b."""

    def __init__(self, G: Array) -> None:
        # Σβ = 0 makes a shift of the features harmless. The column of ones carries the bias.
        self.features = np.column_stack([G - G.mean(axis=0), np.ones(len(G))])
        self.penalised = np.r_[np.ones(G.shape[1]), 0.0]
        self.points, self.unknowns = self.features.shape

    def outputs(self, w: Array) -> Array:
        return self.features @ w

    def factorise(self, theta: Array) -> None:
        weighted = self.features * np.sqrt(theta)[:, None]
        system = weighted.T @ weighted
        system.flat[:: self.unknowns + 1] = system.diagonal() * (1 + 1e-15) + self.penalised
        self.U = np.linalg.cholesky(system.T).T

    def solve(self, moved: Array, w: Array) -> tuple[Array, Array]:
        dw = cholesky_solve(self.U, moved @ self.features - self.penalised * w)
        return dw, self.features @ dw


class ByPoints:
    """The same equations with an unknown for each point: cheaper when K has high rank."""

    def __init__(self, K: Array) -> None:
        self.K, self.points, self.unknowns = K, len(K), len(K) + 1

    def outputs(self, w: Array) -> Array:
        return self.K @ w[:-1] + w[-1]

    def factorise(self, theta: Array) -> None:
        self.theta, system = theta, self.K.copy()
        system.flat[:: self.points + 1] = system.diagonal() * (1 + 1e-14) + 1 / theta
        self.U = np.linalg.cholesky(system.T).T
        self.per_bias = cholesky_solve(self.U, np.ones(self.points))

    def solve(self, moved: Array, w: Array) -> tuple[Array, Array]:
        du = cholesky_solve(self.U, (moved - w[:-1]) / self.theta)
        db = (du + w[:-1]).sum() / self.per_bias.sum()
        du -= db * self.per_bias
        return np.append(du, db), (moved - w[:-1] - du) / self.theta


def interior_point(
    equations: ByFeatures | ByPoints, targets: Array, lower: Array, upper: Array
) -> Array:
    """A near-optimal β, with the variables that belong at a bound placed on it."""
    shape = (-1, equations.points)  # one row for the SVM's variables, two for SVR's
    slack = np.tile(np.maximum(upper - lower, 1e-30 * (upper - lower).max()) / 2, (2, 1))
    multiplier = np.full_like(slack, max(np.ptp(targets), 1e-300))  # one for each bound
    w = np.zeros(equations.unknowns)  # the model's weights, then b
    at_bound = np.zeros(slack.shape, dtype=bool)

    def direction(wanted: Array) -> tuple[Array, Array, Array]:
        """The Newton step toward slack × multiplier = wanted."""
        pull = r + wanted[0] / slack[0] - wanted[1] / slack[1]
        dw, dy = equations.solve((beta + theta * pull).reshape(shape).sum(axis=0), w)
        d_slack = SIDES * (theta * (pull.reshape(shape) - dy).ravel())
        return dw, d_slack, (wanted - multiplier * d_slack) / slack - multiplier

    def longest(d_slack: Array, d_multiplier: Array) -> float:
        return 1 / max(1.0, -(d_slack / slack).min(), -(d_multiplier / multiplier).min())

    for _ in range(MAX_STEPS):
        beta = np.where(slack[0] < slack[1], lower + slack[0], upper - slack[1])
        products = slack * multiplier
        if products.sum() <= 1e-8 * abs((targets - w[-1]) @ beta):
            break
        r = (targets.reshape(shape) - equations.outputs(w)).ravel()
        theta = 1 / (multiplier / slack).sum(axis=0)  # Θ: how freely each variable moves
        try:
            equations.factorise(theta.reshape(shape).sum(axis=0))
        except np.linalg.LinAlgError:  # rounding errors have caught up
            break
        # Predict with a step aimed at 0, then aim as low as that step showed to be safe.
        dw, d_slack, d_multiplier = direction(np.zeros_like(slack))
        step = longest(d_slack, d_multiplier)
        reached = (slack + step * d_slack) * (multiplier + step * d_multiplier)
        aim = (reached.sum() / products.sum()) ** 3 * products.mean()
        dw, d_slack, d_multiplier = direction(aim - step * d_slack * d_multiplier)
        step = 0.995 * longest(d_slack, d_multiplier)
        # A variable belongs at a bound if its distance is vanishing faster than the multiplier.
        at_bound = d_slack / slack < d_multiplier / multiplier
        w += step * dw
        slack += step * d_slack
        multiplier += step * d_multiplier

    nearer_lower = slack[0] < slack[1]
    slack = np.where(at_bound, 0.0, slack)
    return np.clip(np.where(nearer_lower, lower + slack[0], upper - slack[1]), lower, upper)
