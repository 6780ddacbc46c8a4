"""Data for the lessons. Each function returns X, with one row a point, and the targets t.

The generators are seeded. The three public data sets are read from data/, whose README gives the
source, credit and licence of each.
"""

import numpy as np

from lecturelib._common.checks import Array, non_negative, whole
from lecturelib._common.files import COURSE_ROOT

__all__ = ["blobs", "moons", "motorcycle", "ring", "ripley", "sinc", "sonar", "xor"]


def blobs(n: int = 40, noise: float = 0.5, seed: int = 0) -> tuple[Array, Array]:
    """Two round clouds, centred on ±(1.2, 0.6). They overlap from about noise = 0.7."""
    t, _, jitter = _draw(n, noise, seed)
    return t[:, None] * [1.2, 0.6] + jitter, t


def moons(n: int = 200, noise: float = 0.25, seed: int = 0) -> tuple[Array, Array]:
    """Two interlocking half circles, centred on the origin."""
    t, u, jitter = _draw(n, noise, seed)
    arc = np.column_stack([np.cos(np.pi * u) - 0.5, np.sin(np.pi * u) - 0.25])
    return t[:, None] * arc + jitter, t


def ring(n: int = 100, noise: float = 0.15, seed: int = 0) -> tuple[Array, Array]:
    """t = +1 on a circle of radius 0.5, inside t = −1 on a circle of radius 1.5."""
    t, u, jitter = _draw(n, noise, seed)
    direction = np.column_stack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u)])
    return (1 - t[:, None] / 2) * direction + jitter, t


def xor(n: int = 100, noise: float = 0.3, seed: int = 0) -> tuple[Array, Array]:
    """Four clouds at (±1, ±1), with t = +1 where the two signs agree."""
    t, _, jitter = _draw(n, noise, seed)
    side = np.where(np.arange(n) % 4 < 2, 1, -1)
    return np.column_stack([side, side * t]) + jitter, t


def sinc(n: int = 100, noise: float = 0.1, seed: int = 0) -> tuple[Array, Array]:
    """Regression: sin(x)/x plus Gaussian noise, at evenly spaced x on [−10, 10]."""
    _, _, jitter = _draw(n, noise, seed)
    x = np.linspace(-10, 10, n)
    return x[:, None], np.sinc(x / np.pi) + jitter[:, 0]


def motorcycle() -> tuple[Array, Array]:
    """Silverman's crash test: time in ms (one column), and the head's acceleration in g."""
    rows = _read("motorcycle.csv").astype(float)
    return rows[:, :1], rows[:, 1]


def ripley() -> tuple[Array, Array, Array, Array]:
    """Ripley's two classes, as X, t, X_test, t_test: 250 and 1,000 points, with t = ±1."""
    train, test = (_read(f"ripley_{part}.csv").astype(float) for part in ("train", "test"))
    t, t_test = (2 * rows[:, 2].astype(int) - 1 for rows in (train, test))
    return train[:, :2], t, test[:, :2], t_test


def sonar() -> tuple[Array, Array]:
    """Gorman and Sejnowski's 208 echoes: the energy in 60 bands, and "metal" or "rock"."""
    rows = _read("sonar.csv")
    return rows[:, :-1].astype(float), rows[:, -1]


def _draw(n: int, noise: float, seed: int) -> tuple[Array, Array, Array]:
    """Alternating labels, a uniform number for each point, and Gaussian noise in the plane."""
    t = np.where(np.arange(whole("n", n, least=2)) % 2 == 0, 1, -1)
    # RandomState's stream is frozen, so the lessons' numbers survive NumPy upgrades.
    random = np.random.RandomState(seed)
    return t, random.uniform(size=n), non_negative("noise", noise) * random.normal(size=(n, 2))


def _read(name: str) -> Array:
    path = COURSE_ROOT / "data" / name
    return np.loadtxt(path, dtype=str, delimiter=",", skiprows=1, encoding="utf-8")
