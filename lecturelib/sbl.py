"""Sparse Bayesian learning: y = Ax + n, with a prior variance vₘ to learn for each weight xₘ.

Bishop (§7.2) writes t = Φw + noise, with αₘ = 1/vₘ and β = 1/σ². The whole method, for real data,
is `mean_and_covariance`, `log_marginal` and `fit_by_em`. The rest do the same for complex data and
several snapshots too, prune exactly, and stay accurate however small the noise is.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._common.checks import Array, as_floats, positive, whole
from lecturelib._numerics.posterior import (
    Posterior,
    checked_system,
    checked_variances,
    mean_square,
    svd_posterior,
)
from lecturelib._numerics.sbl_search import maximise_evidence

__all__ = [
    "Posterior",
    "SBLSolution",
    "em_update",
    "fit_by_em",
    "fixed_point_update",
    "log_evidence",
    "log_marginal",
    "mean_and_covariance",
    "posterior",
    "solve_sbl",
]


def mean_and_covariance(A: Array, y: Array, v: Array, noise_var: float) -> tuple[Array, Array]:
    """The posterior of x. Every vₘ must be above 0; infinity is a flat prior."""
    A = as_floats(A)
    Sigma = np.linalg.inv(A.T @ A / noise_var + np.diag(1 / v))  # (7.83)
    mu = Sigma @ A.T @ y / noise_var  # (7.82)
    return mu, Sigma


def log_marginal(A: Array, y: Array, v: Array, noise_var: float) -> float:
    """The log of the evidence p(y), which is also called the marginal likelihood."""
    Sigma_y = noise_var * np.eye(len(y)) + as_floats(A) @ np.diag(v) @ A.T  # (7.86)
    cost = np.linalg.slogdet(Sigma_y).logabsdet + y @ np.linalg.solve(Sigma_y, y)
    return -(len(y) * np.log(2 * np.pi) + cost) / 2  # (7.85)


def fit_by_em(A: Array, y: Array, v: Array, noise_var: float, steps: int) -> tuple[Array, float]:
    """Improve v and the noise variance. Each step of EM raises the evidence."""
    for _ in range(steps):
        mu, Sigma = mean_and_covariance(A, y, v, noise_var)
        d = 1 - Sigma.diagonal() / v  # (7.89)
        v = mu**2 + Sigma.diagonal()
        noise_var = (np.sum((y - A @ mu) ** 2) + noise_var * d.sum()) / len(y)
    return v, noise_var


def posterior(A: ArrayLike, y: ArrayLike, prior_var: ArrayLike, noise_var: float) -> Posterior:
    """p(x | y), when xₘ has prior variance `prior_var[m]`. A variance of 0 prunes its column."""
    A, y = checked_system(A, y)
    # mean_and_covariance and log_marginal, by a singular value decomposition.
    return svd_posterior(A, y, checked_variances(prior_var, A), positive("noise_var", noise_var))


def log_evidence(A: ArrayLike, y: ArrayLike, prior_var: ArrayLike, noise_var: float) -> float:
    """log p(y) = log 𝒩(y | 0, Σᵧ), with Σᵧ = σ²I + AVAᴴ, summed over the snapshots."""
    return posterior(A, y, prior_var, noise_var).log_evidence


def em_update(A: Array, y: Array, now: Posterior) -> tuple[Array, float]:
    """New prior and noise variances: the mean squares that the posterior expects."""
    prior_var = mean_square(now.mean) + now.var  # |μₘ|² + Σₘₘ
    misfit = mean_square(y - A @ now.mean).sum()  # ‖y − Aμ‖²
    return prior_var, (misfit + now.noise_var * now.determined.sum()) / len(y)


def fixed_point_update(A: Array, y: Array, now: Posterior) -> tuple[Array, float]:
    """The same equations, solved for the variances in another way (MacKay's)."""
    d = now.determined
    prior_var = mean_square(now.mean) / np.where(d > 0, d, np.inf)  # |μₘ|²/dₘ (7.87)
    misfit = mean_square(y - A @ now.mean).sum()
    return prior_var, misfit / max(len(y) - d.sum(), 1e-12)  # (7.88)


@dataclass(frozen=True)
class SBLSolution:
    """The variances that were found, the posterior under them, and the climb that led there."""

    posterior: Posterior
    mean: Array
    prior_var: Array  # exactly 0 for a pruned column
    noise_var: float
    log_evidence: Array  # at the start, and after each iteration


def solve_sbl(
    A: ArrayLike,
    y: ArrayLike,
    noise_var: float | None = None,
    *,
    method: str = "fixed_point",
    tol: float = 1e-6,
    max_iter: int = 10_000,
    verbose: bool = False,
) -> SBLSolution:
    """Climb to a local maximum of the evidence. `y` is (N,) or (N, snapshots).

    `noise_var=None` estimates the noise too. With more columns than rows that estimate is too
    low, often by far, since spare columns can stand in for noise: give the value if you know it.

    `method` is "em", or "fixed_point", which starts with a few EM steps and also takes one
    whenever its own step would lower the evidence. So the evidence never falls. The climb ends
    when a step adds less than `tol` to the log evidence, and no column needs pruning or restoring.
    """
    A, y = checked_system(A, y)
    if method not in ("fixed_point", "em"):
        raise ValueError(f'method must be "fixed_point" or "em", not {method!r}.')
    updates = [em_update] if method == "em" else [fixed_point_update, em_update]
    known = None if noise_var is None else positive("noise_var", noise_var)
    tol, max_iter = positive("tol", tol), whole("max_iter", max_iter)
    top, history = maximise_evidence(A, y, known, updates, tol, max_iter, verbose)
    return SBLSolution(top, top.mean, top.prior_var, float(top.noise_var), np.array(history))
