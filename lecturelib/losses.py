"""Loss functions: what one point costs. Each works element by element, on arrays of any shape."""

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._common.checks import Array, as_real, non_negative, positive


def squared(error: ArrayLike) -> Array:
    """The ℓ₂ loss of ridge regression, ½ error². The ½ makes its slope equal to the error."""
    return as_real(error, "error") ** 2 / 2


def huber(error: ArrayLike, delta: float) -> Array:
    """½ error² while |error| ≤ delta, and beyond that a straight line with the slope it had."""
    size = abs(as_real(error, "error"))
    curved = np.minimum(size, positive("delta", delta))
    return curved**2 / 2 + delta * (size - curved)


def epsilon_insensitive(error: ArrayLike, epsilon: float) -> Array:
    """The loss of SVR (7.51): 0 while |error| ≤ epsilon, and |error| − epsilon beyond."""
    return np.maximum(0, abs(as_real(error, "error")) - non_negative("epsilon", epsilon))


def hinge(ty: ArrayLike) -> Array:
    """The loss of the SVM (7.45), max(0, 1 − ty), where ty is the label ±1 times the output."""
    return np.maximum(0, 1 - as_real(ty, "ty"))
