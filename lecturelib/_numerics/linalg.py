"""Solving symmetric systems by Cholesky's method.

NumPy and SciPy each bring a pool of threads, and a loop that takes turns between the two can be
ten times slower than with either. So `cholesky` and `cholesky_solve`, which are for loops full of
NumPy's products, give NumPy the heavy work, and SciPy only what has no threads.
"""

import warnings
from contextlib import nullcontext, suppress
from functools import cache

import numpy as np
from scipy.linalg import LinAlgWarning, cho_factor, cho_solve, eigh, get_lapack_funcs
from scipy.linalg.blas import dtrsv
from threadpoolctl import ThreadpoolController

from lecturelib._common.checks import Array
from lecturelib._numerics.memory import require_memory
from lecturelib.errors import IndefiniteKernelWarning

EPS = float(np.finfo(float).eps)
# OpenBLAS's threaded Cholesky crashes the process from about 16,000 rows (its issue 2821).
MOST_THREADED_ROWS = 10_000
thread_pools = cache(ThreadpoolController)


@cache
def numpys_threads() -> ThreadpoolController:
    """NumPy's own pool, if it has one. A loop whose heavy work is SciPy's limits it to one."""
    pools = thread_pools()
    return pools.select(filepath=[p["filepath"] for p in pools.info() if "numpy" in p["filepath"]])


def cholesky(H: Array) -> Array | None:
    """The upper triangular U with UᵀU = H, or None if H is not positive definite."""
    try:
        return np.linalg.cholesky(H.T).T
    except np.linalg.LinAlgError:
        return None


def cholesky_solve(U: Array, b: Array) -> Array:
    """The vector x with UᵀUx = b."""
    return dtrsv(U, dtrsv(U, b, trans=1))


def solve_symmetric(A: Array, b: Array) -> Array:
    """The x with Ax = b, found in A's own memory. A singular A gives least squares, and warns."""
    diagonal = A.diagonal().copy()
    if not (np.isfinite(A.sum()) and np.isfinite(b).all()):
        raise ValueError("The system holds NaN or infinity. Remove those rows, or fill them in.")
    A = A.conj().T  # the same matrix, in LAPACK's order, so that it makes no copy
    with suppress(np.linalg.LinAlgError):
        with thread_pools().limit(limits=1) if len(A) > MOST_THREADED_ROWS else nullcontext():
            L, _ = cho_factor(A, lower=True, overwrite_a=True, check_finite=False)
        # Rounding can let a singular matrix through. Judge it with its diagonal scaled to 1, since
        # the features' units do not harm Cholesky's method. Its trace, N, stands in for its norm.
        units = np.sqrt(abs(diagonal))[:, None]
        L /= units
        inverse_condition, _ = get_lapack_funcs("pocon", [L])(L, len(L), uplo="L")
        L *= units
        if inverse_condition >= 16 * EPS:
            return cho_solve((L, True), b, check_finite=False)
    np.fill_diagonal(A, diagonal)  # the factor took only this and the lower triangle
    return _least_squares(A, b)


def _least_squares(upper: Array, b: Array) -> Array:
    """The shortest x among those that come nearest to solving Ax = b."""
    N = len(upper)
    require_memory(
        8 * N**2,
        f"The system is not positive definite, and solving its {N:,} equations",
        "Raise lam, or fit a random subset of the rows.",
    )
    values, vectors = eigh(upper, lower=False, overwrite_a=True, check_finite=False)
    size = abs(values).max()
    kept = abs(values) > max(N, 16) * EPS * size  # the rest are rounding error
    if values.min() < -1e-9 * size:
        message = "The kernel is not positive semidefinite, so the fit is only a saddle point."
        warnings.warn(message, IndefiniteKernelWarning, stacklevel=4)
    if not kept.all():
        message = (
            f"The system is singular to working precision (rank {kept.sum()} of {N}), so this is "
            "the least-squares fit. Raise lam, scale the features, or remove repeated points."
        )
        warnings.warn(message, LinAlgWarning, stacklevel=4)
    inverse = np.divide(1, values, out=np.zeros(N), where=kept)
    return vectors @ (inverse * (vectors.conj().T @ b).T).T
