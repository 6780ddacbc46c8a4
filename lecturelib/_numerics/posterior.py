"""The numerics of `solve_sbl`: a stable posterior, and the search for its best variances."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import chdtri, ndtr
from sklearn.exceptions import ConvergenceWarning

from lecturelib._common.checks import Array
from lecturelib._numerics.memory import require_memory

NOISE_FLOOR = 1e-14  # of y's power. Without a floor, an exact fit has infinite evidence.
PRUNE_BELOW = 0.01  # a prunable column goes once its d is below this share of the largest so far
WARM_UP = 25  # EM steps. Fixed-point steps from the start find a wrong maximum far more often.
NEARLY_PARALLEL = 0.1  # columns with less than this of their power outside a shared direction


@dataclass(frozen=True)
class Posterior:
    """The posterior of x under these variances. `mean` has a column for each snapshot of y."""

    prior_var: Array
    noise_var: float
    mean: Array
    determined: Array  # d = 1 − var/prior_var: 0 if y says nothing about a weight, 1 if it fixes it
    log_evidence: float
    _U: Array = field(repr=False)  # these three are the factors that `svd_posterior` describes
    _kept: Array = field(repr=False)
    _Wh: Array = field(repr=False)

    @property
    def var(self) -> Array:
        """The diagonal of `covariance`."""
        var, W_squared = self.prior_var.copy(), abs(self._Wh.T) ** 2
        unseen = np.maximum(1 - W_squared.sum(axis=1), 0) if len(W_squared) > len(self._U) else 0.0
        var[var > 0] *= W_squared @ self._kept + unseen
        return var

    @property
    def covariance(self) -> Array:
        """Σ = (AᴴA/σ² + V⁻¹)⁻¹, with zeros for pruned weights. All snapshots share it."""
        M, used, W = len(self.prior_var), self.prior_var > 0, self._Wh.conj().T
        require_memory(3 * W.itemsize * M**2, "The full covariance", "Use `var`, its diagonal.")
        root = W * np.sqrt(self._kept)
        if len(W) > len(self._U):  # more columns than rows: what A does not see keeps its prior
            root = root @ self._Wh + np.eye(len(W)) - W @ self._Wh
        root = np.sqrt(self.prior_var[used, None]) * root
        covariance = np.zeros((M, M), dtype=W.dtype)
        covariance[np.ix_(used, used)] = root @ root.conj().T
        return covariance

    def _whiten(self, Z: Array) -> Array:
        """Σᵧ^(−½) Z."""
        along = self._U.conj().T @ Z
        shrunk = self._U @ (np.sqrt(self._kept)[:, None] * along)
        return (Z - self._U @ along + shrunk) / np.sqrt(self.noise_var)


def svd_posterior(A: Array, y: Array, v: Array, noise_var: float) -> Posterior:
    # With A√V/σ = U diag(s) Wᴴ, Σᵧ has eigenvalues σ²(1 + s²) along U and σ² across it. So nothing
    # is inverted, and no variance comes out negative, however small σ is.
    used, sigma = v > 0, np.sqrt(noise_var)
    Y, spread = y.reshape(len(y), -1) / sigma, np.sqrt(v[used])
    U, s, Wh = np.linalg.svd(A[:, used] * (spread / sigma), full_matrices=False)
    kept = 1 / (1 + s**2)  # the share of its prior variance that each direction keeps
    along = U.conj().T @ Y

    mean, determined = np.zeros((len(v), Y.shape[1]), dtype=A.dtype), np.zeros(len(v))
    mean[used] = spread[:, None] * (Wh.conj().T @ ((s * kept)[:, None] * along))  # VAᴴΣᵧ⁻¹y
    determined[used] = np.minimum((s**2 * kept) @ abs(Wh) ** 2, 1)

    N, L = Y.shape
    log_det = N * np.log(noise_var) + np.log1p(s**2).sum()  # log|Σᵧ|
    misfit = (kept @ abs(along) ** 2).sum()  # yᴴΣᵧ⁻¹y
    if len(s) < N:
        misfit += np.linalg.norm(Y - U @ along) ** 2
    k = 1 if np.iscomplexobj(A) else 2  # a complex Gaussian's density has no factors of 2
    evidence = -(N * L * np.log(k * np.pi) + L * log_det + misfit) / k  # (7.85)
    mean = mean.reshape(len(v), *y.shape[1:])
    return Posterior(v, noise_var, mean, determined, float(evidence), U, kept, Wh)


def mean_square(values: Array) -> Array:
    """|value|² for each row, averaged over the snapshots."""
    squares = abs(values) ** 2
    return squares if values.ndim == 1 else squares.mean(axis=1)


def maximise_evidence(
    A: Array,
    y: Array,
    noise_var: float | None,
    updates: Sequence[Callable[[Array, Array, Posterior], tuple[Array, float]]],
    tol: float,
    max_iter: int,
    verbose: bool,
) -> tuple[Posterior, Array]:
    """A local maximum of the evidence, and the log evidence at each step on the way there.

    Each step takes the first of `updates` that does not lower the evidence. The last must be EM.
    """
    for name, largest in (("A", abs(A).max()), ("y", abs(y).max())):
        if largest and not 1e-60 < largest < 1e60:
            raise ValueError(f"{name} is of size {largest:.0e}, too extreme to square. Rescale it.")
    power = float(mean_square(y).mean()) or 1.0
    if noise_var and noise_var < 1e-100 * power:
        raise ValueError("noise_var is too small beside y. For exact data, leave it as None.")

    def climb(prior_var: Array, noise: float) -> tuple[Posterior, list[float]]:
        now = svd_posterior(A, y, prior_var, noise)
        history, highest_d = [now.log_evidence], 0.0
        for count in range(1, max_iter + 1):
            highest_d = max(highest_d, now.determined.max())
            pruned = _prunable(now) & (now.determined < PRUNE_BELOW * highest_d)
            for update in updates if count > WARM_UP else updates[-1:]:
                prior_var, noise = update(A, y, now)
                prior_var[pruned] = 0
                new = svd_posterior(A, y, prior_var, noise_var or max(noise, NOISE_FLOOR * power))
                if new.log_evidence >= now.log_evidence:
                    now = new
                    break
            stalled = now.log_evidence - history[-1] < tol
            switched = _prune_or_restore(A, y, now, tol) if stalled else None
            now = switched or now
            history.append(now.log_evidence)
            if verbose:
                used = np.count_nonzero(now.prior_var)
                print(f"step {count}: {used} columns, log evidence {history[-1]:.6f}", flush=True)
            if stalled and not switched:
                return now, history
        message = f"The evidence was still rising at the cap of {max_iter} iterations."
        warnings.warn(f"{message} Raise max_iter or tol.", ConvergenceWarning, stacklevel=4)
        return now, history

    results = [climb(*start) for start in _starts(A, y, power, noise_var)]
    highest = max(logs[-1] for _, logs in results)
    # Prefer the first start, unless another has found a clearly higher maximum.
    return next((found, np.array(logs)) for found, logs in results if logs[-1] > highest - 1)


def noise_from_strongest(A: Array, y: Array, prior_var: Array) -> float:
    """The noise variance that is left when only the K strongest columns fit y.

    This is the estimate of Gerstoft et al. (2016), with K chosen by the evidence. Among M columns,
    some fit the noise by chance, and the best of them gains about ln(M/2). Each pays that much.
    """
    (N, M), Y = A.shape, y.reshape(len(y), -1)
    powers, floor = mean_square(A.T), NOISE_FLOOR * (mean_square(y).mean() or 1.0)
    strongest = np.argsort(-prior_var * powers)[: min(np.count_nonzero(prior_var), N - 1)]
    Q, _ = np.linalg.qr(A[:, strongest])
    candidates = []
    for K in range(len(strongest) + 1):
        residual = Y - Q[:, :K] @ (Q[:, :K].conj().T @ Y)
        noise_var = max(mean_square(residual).sum() / (N - K), floor)
        fit = svd_posterior(A[:, strongest[:K]], y, prior_var[strongest[:K]], noise_var)
        candidates.append((fit.log_evidence - K * np.log(max(M / 2, 1)), noise_var))
    _, noise_var = max(candidates)
    if M >= N:
        return noise_var
    # If x is not sparse, that counts its weak entries as noise. But the residual of all M columns
    # is noise alone, which gives an upper limit: one standard deviation of a χ² above its estimate.
    Q, _ = np.linalg.qr(A)
    degrees = (N - M) * Y.shape[1] * (2 if np.iscomplexobj(A) else 1)
    unbiased = mean_square(Y - Q @ (Q.conj().T @ Y)).sum() / (N - M)
    return min(noise_var, unbiased * degrees / chdtri(degrees, ndtr(1)))


def _starts(A: Array, y: Array, power: float, noise_var: float | None) -> list[tuple[Array, float]]:
    """Variances that give each column an equal share of y's power, whatever the units.

    Columns that share a direction, as uncentred ones do, may explain y only by their small
    differences. That takes far larger weights, so they get a second start, with that direction out.
    """
    N, M = A.shape
    powers = mean_square(A.T)
    shares = 1 / np.where(powers > 0, M * powers, np.inf)
    starts = [(power * shares, noise_var or 0.1 * power)]
    U, s, _ = np.linalg.svd(A * np.sqrt(shares / N), full_matrices=False)
    rest = (s[1:] ** 2).sum()
    if 1e-24 < rest < NEARLY_PARALLEL * s[0] ** 2:
        left = float(mean_square(y - U[:, :1] @ (U[:, :1].conj().T @ y)).mean())
        left = max(left, NOISE_FLOOR * power)
        starts.append((left / rest * shares, noise_var or 0.1 * left))
    return starts


def _prunable(now: Posterior) -> Array:
    """The columns in use whose best variance is 0. In posterior terms, |q|² ≤ s reads like this."""
    return (now.prior_var > 0) & (mean_square(now.mean) <= now.determined * now.var)


def _prune_or_restore(A: Array, y: Array, now: Posterior, tol: float) -> Posterior | None:
    """Prune or restore a column by the closed form (7.101), or return None if none needs it.

    The updates only multiply a variance, so they cannot quite reach 0, and cannot leave it.
    """
    prior_var, prunable = now.prior_var.copy(), _prunable(now)
    if prunable.any():
        prior_var[np.argmax(np.where(prunable, now.determined, -1))] = 0
    else:
        white = now._whiten(A)
        s = np.where(prior_var == 0, (abs(white) ** 2).sum(axis=0), 0)
        q_squared = mean_square(white.conj().T @ now._whiten(y.reshape(len(y), -1)))
        ratio = q_squared / np.where(s > 0, s, np.inf)
        m = np.argmax(ratio)
        if ratio[m] <= 1:
            return None
        prior_var[m] = (ratio[m] - 1) / s[m]
    new = svd_posterior(A, y, prior_var, now.noise_var)
    least_gain = -tol if prunable.any() else tol  # pruning can lose only by rounding
    return new if new.log_evidence - now.log_evidence >= least_gain else None
