"""Choosing the relevance vectors, for Gaussian noise or for two classes.

Each round sets up a Gaussian model, with the latest noise variance or the latest Laplace
approximation, and takes a few sequential steps in it. Starting afresh also clears rounding errors.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import qr
from scipy.special import betainc, expit, log_expit
from sklearn.exceptions import ConvergenceWarning

from lecturelib._common.checks import Array, KernelFunction
from lecturelib._numerics.gram import BLOCK_VALUES
from lecturelib._numerics.linalg import cholesky_solve, thread_pools
from lecturelib._numerics.memory import require_memory
from lecturelib._numerics.rvm_steps import TOL, Steps
from lecturelib.errors import NarrowKernelWarning
from lecturelib.kernels import evaluate

MAX_ROUNDS = 3000
MAX_NEWTON_STEPS = 100
PATIENCE = 15  # rounds with no better evidence: the steps are circling, or lost in rounding
NOISE_FLOOR = 1e-8  # of the targets' variance. Without a floor, an exact fit has infinite evidence.
MANY_VECTORS = 300  # past this, a search whose noise has collapsed is not worth finishing


@dataclass(frozen=True)
class Fit:
    """A posterior over the bias and the weights of some `rows`. Its covariance is root rootᵀ."""

    rows: Array
    prior_var: Array
    mean: Array
    root: Array
    noise_var: float
    evidence: float


class Basis:
    """The bias, then k(·, xₙ) for each n: a row each, centred and scaled to length 1."""

    def __init__(self, kernel: KernelFunction, X: Array) -> None:
        N = len(X)
        cure = "Fit a random subset, or use a support vector machine, which needs no full matrix."
        require_memory(8 * N**2, f"A relevance vector machine on {N:,} points", cure)
        self.rows = np.empty((N + 1, N))
        self.centres, self.scales = np.zeros(N + 1), np.full(N + 1, np.sqrt(N))
        self.rows[0] = 1 / np.sqrt(N)
        height = max(1, BLOCK_VALUES // 4 // N)
        for top in range(0, N, height):
            K = evaluate(kernel, X, X[top : top + height]).T
            block = slice(1 + top, 1 + top + height)
            centres = K.mean(axis=1)
            rows = np.subtract(K, centres[:, None], out=self.rows[block])
            scales = np.sqrt(np.einsum("mn,mn->m", rows, rows))
            if not np.isfinite(scales).all():
                raise ValueError("The kernel's values are too large to square. Scale the features.")
            scales[scales <= 1e-12 * np.sqrt(N) * abs(centres)] = np.inf  # a constant is no use
            rows /= scales[:, None]
            self.centres[block], self.scales[block] = centres, scales

    def orthonormal(self, count: int) -> tuple[Array, Array, Array]:
        """Orthonormal rows Q for the span of `count` evenly spaced functions, the bias first.

        Also returns the indices of the functions that it needs, and T with Q = Tᵀ rows[indices].
        """
        N = self.rows.shape[1]
        indices = np.linspace(0, N, 1 + min(count, N // 2)).astype(int)
        # Undo the growth of each function's rounding error, from centring and scaling it.
        sizes = 1 / np.hypot(1, np.sqrt(N) * self.centres[indices] / self.scales[indices])
        sizes[0] = 2  # pivoting takes the longest first
        with thread_pools().limit(limits=1):  # SciPy's threads would compete with NumPy's
            Q, R, order = qr(self.rows[indices].T * sizes, mode="economic", pivoting=True)
        rank = np.count_nonzero(abs(R.diagonal()) > 1e-14)  # the rest is rounding error
        order = order[:rank]
        return Q.T[:rank], indices[order], sizes[order, None] * np.linalg.inv(R[:rank, :rank])

    def unscale(self, fit: Fit) -> Fit:
        """The same posterior in terms of the kernel itself, with its rows in order."""
        order = np.argsort(fit.rows)
        used = fit.rows[order]
        back = np.diag(1 / self.scales[used])
        back[0, 1:] = -self.centres[used[1:]] / self.scales[used[1:]]
        prior_var = fit.prior_var[order[1:] - 1] / self.scales[used[1:]] ** 2
        mean, root = back @ fit.mean[order], back @ fit.root[order]
        return replace(fit, rows=used[1:] - 1, prior_var=prior_var, mean=mean, root=root)


class GaussianNoise:
    """Regression on targets with mean 0 and variance 1 (or 0)."""

    def __init__(self, t: Array, rows: Array) -> None:
        self.rows, self.t, self.noise_var = rows, t, 0.001  # a low start lets detail in
        self.projections, self.lengths = rows @ t, np.vecdot(rows, rows)
        self.products: dict[int, Array] = {}

    def residual(self, active: Array, mean: Array) -> Array:
        return self.t - mean @ self.rows[active]

    def row(self, m: int) -> Array:
        if m not in self.products:
            self.products[m] = self.rows @ self.rows[m]
        return self.products[m] / self.noise_var

    def start(self, active: Array, alpha: Array, guess: Array) -> tuple[Steps, float]:
        """The model to take steps in, and the log likelihood at its mean."""
        beta, cross = 1 / self.noise_var, np.array([self.row(m) for m in active])
        steps = Steps(active, alpha, cross, beta * self.lengths)
        steps.mean = cholesky_solve(steps.R, beta * self.projections[active])
        steps.Q = beta * self.projections - steps.mean @ cross
        misfit = np.sum(self.residual(active, steps.mean) ** 2)
        return steps, (len(self.t) * np.log(beta) - beta * misfit) / 2

    def update_noise(self, steps: Steps) -> float:
        """Re-estimate the noise (7.88), and return about how much the log evidence gains."""
        misfit = np.sum(self.residual(steps.active, steps.mean) ** 2)
        spare = max(len(self.t) - np.sum(1 - steps.alpha * steps.Sigma.diagonal()), 1e-9)
        old, self.noise_var = self.noise_var, max(misfit / spare, NOISE_FLOOR)
        return spare * np.log(self.noise_var / old) ** 2 / 4

    def has_collapsed(self, fit: Fit) -> bool:
        """Are the leave-one-out errors far above the noise?"""
        leverage = ((fit.root.T @ self.rows[fit.rows]) ** 2).sum(axis=0) / fit.noise_var
        left_out = abs(self.residual(fit.rows, fit.mean)) / np.maximum(1 - leverage, 1e-12)
        # An error under 2% of the targets' spread is harmless, as when the data have no noise.
        missed = left_out > max(2 * np.sqrt(fit.noise_var), 0.02)
        return len(fit.rows) > len(self.t) / 4 and missed.mean() > 0.2


class TwoClasses:
    """Labels t = ±1, which Laplace's approximation turns into a weighted regression."""

    noise_var = np.nan

    def __init__(self, t: Array, laplace_step: Callable, rows: Array) -> None:
        self.rows, self.t, self.laplace_step = rows, t, laplace_step

    def residual(self, active: Array, mean: Array) -> Array:
        return self.t * expit(-self.t * (mean @ self.rows[active]))

    def row(self, m: int) -> Array:
        return self.rows @ (self.B * self.rows[m])

    def start(self, active: Array, alpha: Array, guess: Array) -> tuple[Steps, float]:
        Phi = self.rows[active].T
        mean = self.mode(Phi, np.append(np.inf, 1 / alpha[1:]), guess)
        y = Phi @ mean
        self.B = expit(y) * expit(-y)  # each point's precision, in the equivalent regression
        products = np.vstack([Phi.T * self.B, self.residual(active, mean)]) @ self.rows.T
        blocks = np.array_split(self.rows, 1 + 4 * self.rows.size // BLOCK_VALUES)
        lengths = np.concatenate([block**2 @ self.B for block in blocks])
        steps = Steps(active, alpha, products[:-1], lengths)
        steps.mean, steps.Q = mean, products[-1]
        return steps, log_expit(self.t * y).sum()

    def mode(self, Phi: Array, v: Array, guess: Array) -> Array:
        """The most probable weights, by Newton's method. A step that overshoots is halved."""

        def log_posterior(w: Array) -> float:
            return log_expit(self.t * (Phi @ w)).sum() - (w**2 / v).sum() / 2  # (7.109)

        w = max(guess, 0 * guess, key=log_posterior)
        for _ in range(MAX_NEWTON_STEPS):
            step = self.laplace_step(Phi, self.t, v, w)[0] - w
            if abs(Phi @ step).max() < 1e-3:  # the next step would be about the square of this
                return w + step
            here = log_posterior(w)
            trials = (w + step / 2**halvings for halvings in range(30))
            better = next((trial for trial in trials if log_posterior(trial) > here), None)
            if better is None:  # the limit of floating point
                return w
            w = better
        message = f"Newton's method stopped at its cap of {MAX_NEWTON_STEPS} steps."
        warnings.warn(f"{message} Scale the features.", ConvergenceWarning, stacklevel=2)
        return w

    def update_noise(self, steps: Steps) -> float:
        return 0.0  # there is no noise variance to learn

    def has_collapsed(self, fit: Fit) -> bool:
        return False


Likelihood = GaussianNoise | TwoClasses


def search(basis: Basis, likelihood: Callable[[Array], Likelihood], verbose: bool) -> Fit:
    """Maximise the evidence. `likelihood(rows)` models the targets with those basis functions.

    A very wide kernel's functions are nearly parallel. Only large, cancelling weights on several
    at once can then fit the targets, so single steps stall. If the residual shows that, search
    again among orthonormal combinations of the functions, which can be added one at a time.
    """
    model = likelihood(basis.rows)
    fit = _climb(model, verbose)
    if _is_underfitted(basis, model.residual(fit.rows, fit.mean), len(fit.rows)):
        Q, rows, T = basis.orthonormal(MANY_VECTORS)
        other = _climb(likelihood(Q), verbose)
        needed = other.rows.max() + 1  # relevance vectors, since T is triangular
        # This is less sparse, and has more chances to fit the noise, so it must win clearly.
        if other.evidence > fit.evidence + 2 + needed / 2:
            rows, T = rows[:needed], T[:needed, other.rows]
            prior_var, mean = T[1:, 1:] ** 2 @ other.prior_var, T @ other.mean
            fit = Fit(rows, prior_var, mean, T @ other.root, other.noise_var, other.evidence)
    return basis.unscale(fit)


def _is_underfitted(basis: Basis, residual: Array, used: int) -> bool:
    """Does a sample of the functions fit more of the residual than it would of noise? An F-test."""
    if residual @ residual < 1:  # less than one typical target, or one wrong label, is left
        return False
    Q, _, _ = basis.orthonormal(min(2 * used + 20, 60))
    unexplained = np.clip(1 - np.sum((Q @ residual) ** 2) / (residual @ residual), 0, 1)
    return betainc((len(residual) - len(Q)) / 2, len(Q) / 2, unexplained) < 0.05


def _climb(model: Likelihood, verbose: bool) -> Fit:
    """Climb to a local maximum of the evidence, from the bias alone."""
    active, alpha, guess = np.zeros(1, dtype=int), np.zeros(1), np.zeros(1)
    highest, stalls = -np.inf, 0
    for count in range(MAX_ROUNDS):
        needed = 8 * 8 * len(active) * len(model.rows)  # several copies of a row for each vector
        what = f"Going on from {len(active) - 1:,} relevance vectors"
        require_memory(needed, what, "Use a wider kernel, which needs fewer.")
        steps, log_likelihood = model.start(active, alpha, guess)
        occam = np.log(alpha[1:]).sum() / 2 - np.log(steps.R.diagonal()).sum()
        evidence = log_likelihood - alpha @ steps.mean**2 / 2 + occam  # (7.114), less a constant
        mean = steps.mean.copy()  # the steps below change it in place
        latest = Fit(active, 1 / alpha[1:], mean, steps.root, model.noise_var, evidence)
        stalls = 0 if evidence > highest + TOL / 10 else stalls + 1
        if evidence > highest:
            highest, best = evidence, latest
        if verbose:
            print(f"round {count}: {len(active) - 1} vectors, score {evidence:.3f}", flush=True)
        if len(active) > MANY_VECTORS and model.has_collapsed(latest):
            message = f"The search stopped at {len(active) - 1} vectors, which fit the noise."
            warnings.warn(f"{message} Use a wider kernel.", NarrowKernelWarning, stacklevel=5)
            return best
        moved = steps.climb(model.row, 10 + len(active))
        if model.update_noise(steps) < TOL and not moved:
            return latest
        if stalls == PATIENCE:
            return best
        active, alpha, guess = steps.active, steps.alpha, steps.mean
    message = f"The evidence was still rising at the cap of {MAX_ROUNDS} rounds."
    warnings.warn(f"{message} Scale the features.", ConvergenceWarning, stacklevel=5)
    return best
