"""The proximal-point method, with a semismooth Newton method inside.

Let w hold each point's β, summed over its variables. Each round maximises the dual less
‖w − centre‖²/2σ, then moves the centre there and raises σ. A round's optimum has β = clip(z), with
z = centre + σ(targets − Kw − b), and Newton's method finds that w and b. Each of its steps solves
for all the unclipped variables at once, so a large C costs only a few more rounds.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import blas, lapack
from scipy.optimize import brentq

from lecturelib._common.checks import Array
from lecturelib._numerics.gram import block, sparse_product
from lecturelib.qp.problem import DualProblem

LARGEST = 6000  # points improved together; their block of K takes 288 MB
MAX_STEPS = 60  # of Newton's method, in one round
MAX_FAILURES = 10  # rounds that take that many, and so are tried again at a lower σ
GROWTH = [(2, 100), (5, 20), (15, 5), (MAX_STEPS - 1, 2), (MAX_STEPS, 0.2)]  # steps: σ's factor
ROUND_TOLERANCE = 0.05  # a round may end when this share of its proximal term is left to gain
HIGHEST_SIGMA = 1e10  # in units of 1/K. Beyond it, z would be mostly rounding error.


def proximal_rounds(
    problem: DualProblem, beta: Array, r: Array, most: int
) -> Iterator[tuple[Array, Array]]:
    """Yield β and its residual after each round that is solved exactly, and at the end."""
    N, highest = len(problem.K), HIGHEST_SIGMA / problem.diagonal.max()
    targets, lower, upper, now = (
        part.reshape(-1, N) for part in (problem.targets, problem.lower, problem.upper, beta.copy())
    )
    others = _sum_of_others(targets, lower, upper)
    w, y, b = now.sum(axis=0), targets[0] - r[:N], problem.bias(beta, r)
    # At this σ, the worst violation moves a variable by about a typical multiplier.
    typical = abs(beta[beta != 0] if beta.any() else upper - lower).mean()
    sigma = typical / problem.violation(beta, r)
    exact_w, exact_y, failures = w.copy(), y.copy(), 0
    for _ in range(most):
        sigma, centre = min(sigma, highest), now.sum(axis=0)
        z = centre - others + sigma * (targets - y - b)
        W = _working_set(z, lower, upper, centre, w)
        part = _Round(block(problem.K, W), z[:, W], w[W], lower[:, W], upper[:, W], sigma)
        try:
            # If the working set had to leave points out, only an exact solution keeps β feasible.
            steps, exact = part.solve(centre[W], roughly=len(W) < LARGEST)
        except np.linalg.LinAlgError:  # K is indefinite, or σ is past its rounding errors
            break
        change = np.zeros(N)
        change[W] = part.w - w[W]
        w[W], b = part.w, b + part.b
        if exact or steps < MAX_STEPS:
            now[:, W] = part.beta(exact)
        else:
            failures += 1
        if failures == MAX_FAILURES:
            break
        del part  # its block of K is large
        if exact:
            # Count from the last exact round: w has strayed since, which cost y some digits.
            w = now.sum(axis=0)
            y = exact_y + sparse_product(problem.K, w - exact_w)
            exact_w, exact_y = w.copy(), y.copy()
            yield now.flatten(), (targets - y).ravel()
        else:
            y += sparse_product(problem.K, change)
        sigma *= next(factor for limit, factor in GROWTH if steps <= limit)
    yield now.flatten(), problem.residual(now.ravel())


def _sum_of_others(targets: Array, lower: Array, upper: Array) -> Array:
    """While one of a point's variables is free, those with higher targets are at their ceilings,
    and the rest at their floors. For the SVM and SVR the sum of those others is 0."""
    place = targets.argsort(axis=0, kind="stable").argsort(axis=0)
    higher, below = place[None] > place[:, None], place[None] < place[:, None]
    return (higher * upper + below * lower).sum(axis=1)


def _working_set(z: Array, lower: Array, upper: Array, centre: Array, w: Array) -> Array:
    """The points that are unclipped or must move, and 200 more that are nearly so."""
    beta = z.clip(lower, upper)
    move = np.maximum(abs(beta.sum(axis=0) - w), abs(centre - w))
    rank = np.where(move > 1e-12 * abs(w).max(), -move, abs(beta - z).min(axis=0))
    count = np.count_nonzero(rank <= 0) + 200
    return np.sort(np.argsort(rank, kind="stable")[: min(count, LARGEST)])


class _Round:
    """One round, on a working set. `b` is the change in the bias."""

    def __init__(
        self, K: Array, z: Array, w: Array, lower: Array, upper: Array, sigma: float
    ) -> None:
        self.K, self.lower, self.upper, self.sigma = K, lower, upper, sigma
        self.z, self.w, self.b = z, w, 0.0
        self._factorised, self._L = np.zeros(0, dtype=int), np.zeros((0, 0))

    def beta(self, exact: bool = False) -> Array:
        beta = self.z.clip(self.lower, self.upper)
        if exact:  # z has σ times the rounding errors of Kw, and w has not
            beta += (beta == self.z) * (self.w - beta.sum(axis=0))
        return beta.clip(self.lower, self.upper)

    def solve(self, centre: Array, roughly: bool) -> tuple[int, bool]:
        """Returns the number of steps taken, and whether they reached the round's optimum."""
        for steps in range(1, MAX_STEPS + 1):
            exact, slope = self._step()
            moved = ((self.beta().sum(axis=0) - centre) ** 2).sum() / self.sigma
            if exact or (roughly and -slope <= ROUND_TOLERANCE * moved):
                return steps, exact
        return MAX_STEPS, False

    def _step(self) -> tuple[bool, float]:
        """Returns whether it reached the optimum, and the objective's slope at its start."""
        z, w, beta = self.z, self.w, self.beta()
        free, mismatch = (self.lower < z) & (z < self.upper), beta.sum(axis=0) - w
        F = np.flatnonzero(free.any(axis=0))
        dw = np.where(free.any(axis=0), 0.0, mismatch)  # a clipped point goes to its bound
        if not len(F):  # one must be free, to fix b
            F = abs(beta - z).min(axis=0).argmin(keepdims=True)
            dw[F] = 0
        dy = sparse_product(self.K, dw)
        dw_free, db = self._solve_free(F, mismatch / self.sigma - dy, -dw.sum())
        dw, dy = dw + dw_free, dy + sparse_product(self.K, dw_free)
        dz, curvature = -self.sigma * (dy + db), dw @ dy

        def slope(length: float) -> float:
            there = (z + length * dz).clip(self.lower, self.upper).sum(axis=0)
            return length * curvature + (w - there) @ (dy + db)

        end = (z + dz).clip(self.lower, self.upper)
        same = np.where(free, end == z + dz, end == beta).all()
        exact = bool(same and free.sum() == len(F))
        overshoots = not exact and slope(0) < 0 < slope(1)
        length = brentq(slope, 0, 1, rtol=0.02, disp=False) if overshoots else 1.0
        self.z, self.w, self.b = z + length * dz, w + length * dw, self.b + length * db
        return exact, slope(0)

    def _solve_free(self, F: Array, g: Array, total: float) -> tuple[Array, float]:
        """Solve (K + I/σ)d + b = g on the points F, with Σd = total, and d = 0 elsewhere.

        While F stays near the set that was last factorised, that factor serves: the points that
        were added or removed border it, and only their small Schur complement is solved afresh.
        """
        K, ridge, S = self.K, 1 / self.sigma, self._factorised
        added, removed = np.setdiff1d(F, S, True), np.flatnonzero(~np.isin(S, F, True))
        if len(added) + len(removed) > len(F) / 6 - 20:  # by then a new factor is cheaper
            del self._L
            H = K[np.ix_(F, F)]
            H.flat[:: len(F) + 1] += ridge
            self._L, failed = lapack.dpotrf(H.T, lower=True, overwrite_a=True, clean=False)
            if failed:
                raise np.linalg.LinAlgError
            self._factorised, S, added, removed = F, F, F[:0], F[:0]
        n, m = len(added), len(added) + len(removed) + 1
        border = np.zeros((m + 1, len(S)))
        border[:n], border[-2], border[-1] = K[added][:, S], 1, g[S]
        border[np.arange(n, m - 1), removed] = 1
        V = blas.dtrsm(1.0, self._L, border.T, lower=True, overwrite_b=True)
        corner = np.zeros((m, m + 1))  # with the right-hand side as its last column
        corner[:n, :n] = K[np.ix_(added, added)] + ridge * np.eye(n)
        corner[:n, -2] = corner[-1, :n] = 1
        corner[:n, -1], corner[-1, -1] = g[added], total
        corner -= blas.dgemm(1.0, V[:, :m], V, trans_a=True)
        x = lapack.dgesv(corner[:, :m], corner[:, m])[2]
        d = np.zeros(len(K))
        d[S] = blas.dtrsv(self._L, blas.dgemv(1.0, V, np.append(-x, 1)), lower=True, trans=1)
        d[S[removed]], d[added] = 0, x[:n]
        return d, x[-1]
