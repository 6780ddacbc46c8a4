"""Sparse Bayesian learning: y = Ax + n, with a prior variance vₘ to learn for each weight xₘ.

Bishop (§7.2) writes t = Φw + noise, with αₘ = 1/vₘ and β = 1/σ². The whole method, for real data,
is `mean_and_covariance`, `log_marginal` and `fit_by_em`. The rest do the same for complex data and
several snapshots too, prune exactly, and stay accurate however small the noise is.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._base import Array, checks
from lecturelib._numerics import posterior as numerics
from lecturelib._numerics.posterior import Posterior, maximise_evidence, mean_square


def mean_and_covariance(A: Array, y: Array, v: Array, noise_var: float) -> tuple[Array, Array]:
    """The posterior of x. Every vₘ must be above 0; infinity is a flat prior."""
    A, y, v = checks.as_real(A, "A"), checks.as_real(y, "y"), checks.as_real(v, "v")
    Sigma = np.linalg.inv(A.T @ A / noise_var + np.diag(1 / v))  # (7.83)
    mu = Sigma @ A.T @ y / noise_var  # (7.82)
    return mu, Sigma


def log_marginal(A: Array, y: Array, v: Array, noise_var: float) -> float:
    """The log of the evidence p(y), which is also called the marginal likelihood."""
    A, y, v = checks.as_real(A, "A"), checks.as_real(y, "y"), checks.as_real(v, "v")
    Sigma_y = noise_var * np.eye(len(y)) + A @ np.diag(v) @ A.T  # (7.86)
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
    """p(x | y), when xₘ has prior variance `prior_var[m]`. A variance of 0 prunes its column.

    The result has `mean`, `var`, `covariance`, `determined` (7.89) and `log_evidence`.
    """
    A, y = _checked_system(A, y)
    v = _finite_array("prior_var", prior_var).copy()
    if v.shape != A.shape[1:] or np.iscomplexobj(v) or (v < 0).any():
        raise ValueError(
            f"prior_var must hold {A.shape[1]} real numbers, one for each column of A, and none "
            f"below 0. It has shape {v.shape}."
        )
    # The same as mean_and_covariance and log_marginal, by a singular value decomposition.
    return numerics.svd_posterior(A, y, v, checks.positive("noise_var", noise_var))


def log_evidence(A: ArrayLike, y: ArrayLike, prior_var: ArrayLike, noise_var: float) -> float:
    """log p(y) = log 𝒩(y | 0, Σᵧ), with Σᵧ = σ²I + AVAᴴ, summed over the snapshots."""
    return posterior(A, y, prior_var, noise_var).log_evidence


def em_update(A: Array, y: Array, now: Posterior) -> tuple[Array, float]:
    """New prior and noise variances: the mean squares that the posterior expects."""
    A, y = map(checks.as_floats, (A, y))
    prior_var = mean_square(now.mean) + now.var  # |μₘ|² + Σₘₘ
    misfit = mean_square(y - A @ now.mean).sum()  # ‖y − Aμ‖²
    return prior_var, (misfit + now.noise_var * now.determined.sum()) / len(y)


def fixed_point_update(A: Array, y: Array, now: Posterior) -> tuple[Array, float]:
    """The same equations, solved for the variances in another way (MacKay's)."""
    A, y = map(checks.as_floats, (A, y))
    d = now.determined
    prior_var = mean_square(now.mean) / np.where(d > 0, d, np.inf)  # |μₘ|²/dₘ (7.87)
    misfit = mean_square(y - A @ now.mean).sum()
    return prior_var, misfit / max(len(y) - d.sum(), 1e-12)  # (7.88)


@dataclass(frozen=True)
class SBLSolution:
    """The variances that were found, and the posterior under them."""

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
    """Find a sparse x with y ≈ Ax, by climbing to a local maximum of the evidence.

    Parameters
    ----------
    A : array of shape (N, M)
        The dictionary, real or complex. It may have more columns than rows.
    y : array of shape (N,) or (N, snapshots)
        The measurements. Each snapshot has its own x and its own noise, with the same variances.
    noise_var : float, optional
        The noise variance σ². By default it is estimated. Spare columns can fit the noise, and then
        the estimate (7.88) collapses towards 0. So it is compared with the residual of the few
        strongest columns. If that is clearly larger, the problem is solved again with it as σ².
        With M ≥ N, signal that is not sparse cannot be told from noise, and is counted as noise.
    method : "fixed_point" or "em"
        The update of the variances. The fixed point is faster. It starts with a few EM steps, and
        also takes one whenever its own step would lower the evidence.
    tol : float
        Stop when a step adds less than this to the log evidence, and no column needs to be pruned
        or restored.
    max_iter : int
        The most iterations of one climb. Reaching it gives a `ConvergenceWarning`.
    verbose : bool
        Print a line for each iteration.

    Returns
    -------
    SBLSolution
        `mean` is the estimate of x, and `prior_var` is exactly 0 for each pruned column.
        `noise_var` is σ², and `posterior` also has x's `var` and `covariance`. `log_evidence`
        holds a value for each iteration of the last climb, and never falls.

    Examples
    --------
    Find three sources, and the noise variance of 0.25, from ten snapshots of 20 sensors.

    >>> import numpy as np
    >>> from lecturelib import solve_sbl
    >>> from lecturelib.datasets.arrays import array_snapshots, steering_vectors
    >>> angles = np.arange(-90, 90)
    >>> Y = array_snapshots([-3, 2, 40], snapshots=10, noise=0.5)
    >>> found = solve_sbl(steering_vectors(angles), Y, tol=1e-3)
    >>> print(angles[found.prior_var > 0.3], round(found.noise_var, 2))
    [-3  2 40] 0.24
    """
    A, y = _checked_system(A, y)
    if method not in ("fixed_point", "em"):
        raise ValueError(f'method must be "fixed_point" or "em", not {method!r}.')
    updates = [em_update] if method == "em" else [fixed_point_update, em_update]
    known = None if noise_var is None else checks.positive("noise_var", noise_var)
    tol, max_iter = checks.positive("tol", tol), checks.whole("max_iter", max_iter)

    found, history = maximise_evidence(A, y, known, updates, tol, max_iter, verbose)
    if known is None:
        estimate = numerics.noise_from_strongest(A, y, found.prior_var)
        if found.noise_var < 0.85 * estimate:  # spare columns have fitted some of the noise
            found, history = maximise_evidence(A, y, estimate, updates, tol, max_iter, verbose)
    return SBLSolution(found, found.mean, found.prior_var, float(found.noise_var), history)


def _checked_system(A: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """A and y as arrays of one type: complex if either is."""
    A, y = _finite_array("A", A), _finite_array("y", y)
    if A.ndim != 2 or y.ndim not in (1, 2) or len(y) != len(A) or not A.size or not y.size:
        raise ValueError(
            f"A has shape {A.shape} and y has shape {y.shape}. A must be (N, M), and y must be "
            "(N,) or (N, snapshots), with one row for each measurement and no size of 0."
        )
    kind = np.result_type(A, y)
    return A.astype(kind, copy=False), y.astype(kind, copy=False)


def _finite_array(name: str, values: ArrayLike) -> Array:
    try:
        array = checks.as_floats(values, name)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a dense array of numbers: {error}") from None
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinity. Remove those entries or fill them in.")
    return array
