"""Simulated sound in shallow water, as a vertical array of hydrophones would record it.

The sea is ideal: a flat surface, a flat and rigid floor, and one sound speed. Lengths are in
metres, and depths are measured down from the surface.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._common.checks import Array, as_floats, as_real, finite, positive, whole


@dataclass(frozen=True)
class Waveguide:
    """A layer of water with a source of one `frequency` (Hz) in it.

    Only the first `modes` modes are kept, since a real floor soon absorbs the steeper ones.
    """

    depth: float = 100.0
    frequency: float = 100.0
    source_depth: float = 30.0
    modes: int = 6
    sound_speed: float = 1500.0

    def __post_init__(self) -> None:
        for name in ("depth", "frequency", "source_depth", "sound_speed"):
            positive(name, getattr(self, name))
        self._checked_depths("source_depth", self.source_depth)
        travelling = int(np.ceil(2 * self.depth * self.frequency / self.sound_speed - 0.5))
        if whole("modes", self.modes) > travelling:
            raise ValueError(
                f"Only {travelling} modes travel in {self.depth:g} m of water at "
                f"{self.frequency:g} Hz, not {self.modes}. Ask for fewer, or raise the frequency."
            )

    def wavenumbers(self) -> tuple[Array, Array]:
        """Each mode's vertical wavenumber νⱼ and horizontal wavenumber κⱼ, in radians a metre."""
        nu = (np.arange(self.modes) + 0.5) * np.pi / self.depth
        return nu, np.sqrt((2 * np.pi * self.frequency / self.sound_speed) ** 2 - nu**2)

    def pressure(self, ranges: ArrayLike, depths: ArrayLike) -> Array:
        """The complex pressure, with a row for each range and a column for each depth.

        It holds from a few wavelengths out. In open water this source would give exp(iκr)/(4πr).
        """
        r, z = _checked_lengths("ranges", ranges), self._checked_depths("depths", depths)
        if not (r > 0).all():
            raise ValueError(f"Every range must be greater than 0, but one is {r.min():g}.")
        nu, kappa = self.wavenumbers()
        phase = np.outer(r, kappa)
        amplitude = np.sin(nu * self.source_depth) * np.exp(1j * phase) / np.sqrt(phase)
        strength = np.exp(1j * np.pi / 4) / (self.depth * np.sqrt(2 * np.pi))
        return strength * amplitude @ np.sin(np.outer(nu, z))

    def record(
        self, ranges: ArrayLike, depths: ArrayLike, snr: float, snapshots: int = 10, seed: int = 0
    ) -> Array:
        """Noisy pressures, of shape (ranges, snapshots, depths).

        The source has a new, random phase in each snapshot. The noise is white and Gaussian, and
        at every range it is `snr` decibels below the signal's mean power on a hydrophone.
        """
        p = self.pressure(ranges, depths)[:, None, :]
        shape = (len(p), whole("snapshots", snapshots), p.shape[-1])
        random = np.random.RandomState(seed)
        source = np.exp(2j * np.pi * random.uniform(size=(*shape[:2], 1)))
        noise = (random.normal(size=shape) + 1j * random.normal(size=shape)) / np.sqrt(2)
        power = np.mean(abs(p) ** 2, axis=-1, keepdims=True)
        return source * p + np.sqrt(power) * 10 ** (-finite("snr", snr) / 20) * noise

    def _checked_depths(self, name: str, depths: ArrayLike) -> Array:
        z = _checked_lengths(name, depths)
        if not ((z >= 0) & (z <= self.depth)).all():
            raise ValueError(f"{name} must lie between 0 and the water's depth, {self.depth:g} m.")
        return z


def covariance_features(pressures: ArrayLike) -> Array:
    """A row of L² real features for each recording, from shape (recordings, snapshots, L).

    Pressures of shape (recordings, L) count as one snapshot each. The inner product of two rows
    is the trace of the product of their covariance matrices.
    """
    p = _as_snapshots(pressures)
    u = p / np.linalg.norm(p, axis=2, keepdims=True)  # removes the source's loudness
    R = u.transpose(0, 2, 1) @ u.conj() / u.shape[1]  # the mean of u uᴴ: removes its phase
    row, column = np.triu_indices(u.shape[2], 1)
    above = np.sqrt(2) * R[:, row, column]  # each also stands for its twin below the diagonal
    return np.hstack([R.diagonal(axis1=1, axis2=2).real, above.real, above.imag])


def _as_snapshots(pressures: ArrayLike) -> Array:
    p = as_floats(pressures, "pressures")
    if p.ndim not in (2, 3) or 0 in p.shape:
        raise ValueError(
            "pressures must have shape (recordings, snapshots, hydrophones) or "
            f"(recordings, hydrophones), with at least one of each, not {p.shape}."
        )
    p = p.reshape(len(p), -1, p.shape[-1])
    usable = np.isfinite(p).all(axis=2) & p.any(axis=2)
    if not usable.all():
        recording, snapshot = np.argwhere(~usable)[0]
        raise ValueError(
            f"Snapshot {snapshot} of recording {recording} is silent, or holds NaN or infinity. "
            "Leave it out."
        )
    return p


def _checked_lengths(name: str, values: ArrayLike) -> Array:
    lengths = np.atleast_1d(as_real(values, name))
    if lengths.ndim != 1 or not len(lengths) or not np.isfinite(lengths).all():
        raise ValueError(f"{name} must be a finite number of metres, or a flat list of them.")
    return lengths
