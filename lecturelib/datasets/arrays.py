"""A simulated line of sensors, half a wavelength apart, that listens to distant sources."""

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._common.checks import Array, as_real, non_negative, whole


def steering_vectors(angles: ArrayLike, sensors: int = 20) -> Array:
    """A column for each angle θ, in degrees from broadside: exp(iπn sin θ) at sensor n."""
    degrees = np.atleast_1d(as_real(angles, "angles"))
    if degrees.ndim != 1 or not np.all(abs(degrees) <= 90):
        raise ValueError(f"angles must be a list of degrees from −90 to 90, not {angles!r}.")
    n = np.arange(whole("sensors", sensors))
    return np.exp(1j * np.pi * np.outer(n, np.sin(np.radians(degrees))))


def array_snapshots(
    angles: ArrayLike, snapshots: int = 10, noise: float = 0.1, sensors: int = 20, seed: int = 0
) -> Array:
    """What the sensors record, with a column for each snapshot.

    Each source has amplitude 1 and a new random phase in each snapshot. The noise is complex
    Gaussian, with variance `noise`². Asking for more snapshots leaves the earlier ones as they are.
    """
    A, noise = steering_vectors(angles, sensors), non_negative("noise", noise)
    shape = (whole("snapshots", snapshots), sum(A.shape), 2)
    draws = (np.random.RandomState(seed).normal(size=shape) @ [1, 1j]).T / np.sqrt(2)
    return A @ np.exp(1j * np.angle(draws[sensors:])) + noise * draws[:sensors]
