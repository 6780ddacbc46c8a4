"""Two ways to improve β on a working set, whose block of K is in memory: SMO and the active set."""

import numpy as np
from scipy.linalg.blas import daxpy

from lecturelib._common.checks import Array
from lecturelib._numerics.linalg import EPS, cholesky, cholesky_solve


def run_smo(
    K: Array, r: Array, beta: Array, lower: Array, upper: Array, tol: float, max_steps: int
) -> int:
    """Improve β in place, until no pair breaks KKT by over `tol`. Returns the steps taken.

    These are the steps of `smo.py`. But its careful choice of j doubles the cost of a step, so
    seven steps in eight simply take the smallest residual.
    """
    N, halves = len(K), K.diagonal() / 2
    flat = 1e-12 * max(float(abs(halves).max()), 1e-200)  # stands in for a curvature of 0 or less
    # Two copies of r, which hide the variables that cannot rise, and those that cannot fall.
    rising, falling = np.where(beta < upper, r, -np.inf), np.where(beta > lower, r, np.inf)
    # Python's floats are quicker than NumPy's, one at a time.
    values, lows, highs = beta.tolist(), lower.tolist(), upper.tolist()
    for count in range(max_steps + 1):
        i, j = int(rising.argmax()), int(falling.argmin())
        r_i, K_i = rising.item(i), K[i]
        if count == max_steps or not r_i - falling.item(j) > tol:
            break
        if count % 8 == 7:
            slopes = np.maximum(r_i - falling, 0)
            j = int((slopes * slopes / np.maximum(halves + halves[i] - K_i, flat)).argmax())
        r_j, K_j = falling.item(j), K[j]
        curvature = max(K_i.item(i) + K_j.item(j) - 2 * K_i.item(j), flat)
        room_i, room_j = highs[i] - values[i], values[j] - lows[j]
        step = min((r_i - r_j) / curvature, room_i, room_j)
        values[i] = highs[i] if step == room_i else values[i] + step
        values[j] = lows[j] if step == room_j else values[j] - step
        rising[i], falling[i] = (r_i if values[i] < highs[i] else -np.inf), r_i
        falling[j], rising[j] = (r_j if values[j] > lows[j] else np.inf), r_j
        for residual in (rising, falling):
            daxpy(K_i, residual, N, -step)
            daxpy(K_j, residual, N, step)
    beta[:] = values
    return count


def active_set(
    K: Array, r: Array, beta: Array, lower: Array, upper: Array, tol: float, max_steps: int
) -> None:
    """Improve β and its residual r in place, until KKT holds within `tol` or the steps run out.

    Each step either takes the free variables to their optimum, or stops where one meets its bound.
    At that optimum, the bound variable that most breaks the KKT conditions is set free.
    """
    free = (lower < beta) & (beta < upper)
    settled = False
    for _ in range(max_steps):
        F = np.flatnonzero(free)
        if settled or len(F) < 2:
            rising, falling = np.where(beta < upper, r, -np.inf), np.where(beta > lower, r, np.inf)
            i, j = rising.argmax(), falling.argmin()
            if not rising[i] - falling[j] > tol:
                return
            if len(F) == 0:
                free[[i, j]] = True
            else:
                free[i if rising[i] + falling[j] > 2 * r[F].mean() else j] = True
            F = np.flatnonzero(free)
        rows = K[F]
        gradient = r[F] - r[F].mean()
        d = _newton_direction(rows[:, F], gradient)
        change = d @ rows
        slope, curvature = gradient @ d, change[F] @ d
        if not slope > 0:
            settled = True
            continue
        bound = np.where(d > 0, upper[F], lower[F])
        reach = np.divide(bound - beta[F], d, out=np.full(len(F), np.inf), where=d != 0)
        first = reach.argmin()
        settled = slope < reach[first] * curvature
        step = slope / curvature if settled else reach[first]
        beta[F] = np.minimum(np.maximum(beta[F] + step * d, lower[F]), upper[F])
        r -= step * change
        if not settled:
            beta[F[first]], free[F[first]] = bound[first], False
        elif np.ptp(r[F]) > max(tol, 0.0) and np.ptp(r[F]) < 0.5 * np.ptp(gradient):
            settled = False  # an ill-conditioned solve fell short, and another will help


def _newton_direction(K: Array, gradient: Array) -> Array:
    """Solve Kd + b = gradient with Σd = 0, by letting the first variable balance the others."""
    if len(K) < 2:
        return np.zeros(len(K))
    H = K[1:, 1:] - K[1:, :1]
    H -= K[:1, 1:] - K[0, 0]
    g = gradient[1:] - gradient[0]
    # A trace of ridge turns a flat direction into a very long step, which the box then stops.
    ridge = 8 * EPS * max(abs(K.diagonal()).max(), 1e-100)
    H.flat[:: len(K)] += ridge
    U = cholesky(H)
    if U is not None:
        d = cholesky_solve(U, g)
    else:  # singular or indefinite: treat negative curvature as flat, so that the step climbs
        values, vectors = np.linalg.eigh(H)
        d = vectors @ (g @ vectors / np.maximum(values, ridge))
    return np.concatenate([[-d.sum()], d])


def make_feasible(beta: Array, lower: Array, upper: Array) -> Array:
    """β with values a rounding error from a bound put on it, and Σβ = 0 restored."""
    rounding = 4 * EPS * abs(beta).sum()
    beta = np.where(upper - beta <= rounding, upper, beta)
    beta = np.where(beta - lower <= rounding, lower, beta)
    excess = beta.sum()
    if abs(excess) <= rounding:
        return beta
    bound = lower if excess > 0 else upper
    room = abs(bound - beta)
    # The most free variables go first, so that those at a bound stay there if they can.
    order = np.argsort(-np.minimum(beta - lower, upper - beta), kind="stable")
    taken = np.clip(abs(excess) - np.r_[0, np.cumsum(room[order])[:-1]], 0, room[order])
    moved = beta[order] - np.sign(excess) * taken
    beta[order] = np.where(taken >= room[order], bound[order], moved)
    return beta
