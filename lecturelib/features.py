"""The feature maps that kernels save us from building. Row n of each result is φ(xₙ).

Both kernels here are weighted sums of powers of xᵀz, so both maps are weighted monomials. The
columns go from low order to high: 1, x₁, x₂, x₁², x₁x₂, x₂², and so on.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from lecturelib._common.checks import Array, as_points, finite, non_negative, whole
from lecturelib._numerics.memory import format_count, require_memory


def count_polynomial_features(dimensions: int, degree: int = 2, c: float = 1.0) -> int:
    """The number of columns that `polynomial_features` makes from this many inputs."""
    D, p = whole("The number of dimensions", dimensions), whole("degree", degree, least=0)
    if finite("c", c) < 0:
        raise ValueError(
            f"c must be 0 or greater, not {c!r}. With c < 0 the polynomial kernel is not an "
            "inner product, so it has no feature map."
        )
    return math.comb(D + p, p) if c > 0 else math.comb(D + p - 1, p)


def polynomial_features(X: ArrayLike, degree: int = 2, c: float = 1.0, scale: float = 1.0) -> Array:
    """Φ such that ΦΦᵀ is the Gram matrix of `Polynomial(degree, c, scale)`.

    It has every monomial up to order `degree`, or, if c = 0, only those of exactly that order.
    """
    X, scale = as_points("X", X), non_negative("scale", scale)
    _require_room(len(X), count_polynomial_features(X.shape[1], degree, c), "degree", "Polynomial")
    blocks = []
    with np.errstate(over="ignore", invalid="ignore"):  # reported below, with a cure
        for j, monomials in enumerate(_monomials(np.sqrt(scale) * X, degree)):
            if c > 0 or j == degree:
                # The binomial theorem gives (xᵀz)ʲ the weight C(p, j) cᵖ⁻ʲ. Each side takes a root.
                log_weight = math.log(math.comb(degree, j)) + xlogy(degree - j, c)
                blocks.append(np.exp(log_weight / 2) * monomials)
    if not all(np.isfinite(block).all() for block in blocks):
        raise ValueError("The features overflow floating point. Scale X down, or lower the degree.")
    return np.hstack(blocks)


def gaussian_features(X: ArrayLike, gamma: float = 1.0, terms: int = 10) -> Array:
    """Φ such that ΦΦᵀ approaches the Gram matrix of `Gaussian(gamma)` as `terms` grows.

    It keeps the terms j = 0, …, terms − 1 of exp(−γ‖x‖²) exp(−γ‖z‖²) Σⱼ (2γ xᵀz)ʲ / j!.
    That needs well over 2γ‖x‖² terms to be accurate, so centre the points first.
    """
    X, gamma, terms = as_points("X", X), non_negative("gamma", gamma), whole("terms", terms)
    _require_room(len(X), count_polynomial_features(X.shape[1], terms - 1), "terms", "Gaussian")
    # Far from the origin ‖x‖ʲ overflows while exp(−γ‖x‖²) underflows. So take the monomials of
    # x's direction alone, and combine all that depends on its length in logarithms.
    length = np.hypot.reduce(abs(X), axis=1, keepdims=True)
    direction = X / np.where(length > 0, length, 1)
    peak = 2 * np.minimum(np.sqrt(gamma) * length, 1e150) ** 2  # 2γ‖x‖²: the largest term's j
    blocks = []
    for j, monomials in enumerate(_monomials(direction, terms - 1)):
        log_weight = xlogy(j, peak) - peak - math.lgamma(j + 1)
        blocks.append(np.exp(log_weight / 2) * monomials)
    return np.hstack(blocks)


def _monomials(X: Array, highest: int) -> Iterator[Array]:
    """The feature map of (xᵀz)ʲ, for j = 0, …, highest.

    Each monomial comes once, times the root of the number of ways to order its factors.
    """
    N, D = X.shape
    block = np.ones((N, 1))
    first, power = np.array([D]), np.array([0])  # each monomial's first input, and its power
    yield block
    for j in range(1, highest + 1):
        # Put xᵢ in front of each monomial with no input before i, so that none is made twice.
        starts = list(enumerate(np.searchsorted(first, np.arange(D))))
        block = np.hstack([X[:, [i]] * block[:, start:] for i, start in starts])
        power = np.concatenate([np.where(first[s:] == i, power[s:] + 1, 1) for i, s in starts])
        first = np.concatenate([np.full(len(first) - start, i) for i, start in starts])
        block *= np.sqrt(j / power)  # the factor by which the number of orderings has grown
        yield block


def _require_room(N: int, M: int, parameter: str, kernel: str) -> None:
    require_memory(
        8 * M * (3 * N + 4),  # the map, two working copies, and the monomials' bookkeeping
        f"Building a map of {format_count(M)} features for {N:,} point{'s' * (N != 1)}",
        f"Lower `{parameter}`, or use the {kernel} kernel, which never builds the map.",
    )
