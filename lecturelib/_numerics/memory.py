"""Refusing work that cannot fit in memory, before it starts."""

import math
from contextlib import suppress
from pathlib import Path

ALWAYS_FITS = 2**24  # bytes. Asking the system about so little would only slow a slider down.
CGROUP = Path("/sys/fs/cgroup")
# For cgroup versions 2 and 1: the folder, the files of the limit and the use, and the cache's name.
CGROUP_FILES = [
    (".", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
]


class TooLargeError(MemoryError, ValueError):
    """The work would need more memory than is available, so it was not begun."""


def require_memory(n_bytes: int, what: str, cure: str) -> None:
    """Unless `n_bytes` can be had, raise "{what} needs 80 GB of memory, but ... {cure}"."""
    available = available_bytes() if n_bytes > ALWAYS_FITS else ALWAYS_FITS
    if n_bytes > available:
        need, have = _format_bytes(n_bytes), _format_bytes(available)
        raise TooLargeError(f"{what} needs {need} of memory, but only {have} is available. {cure}")


def available_bytes() -> int:
    """What the machine has free, or what is left of a container's limit, as on a JupyterHub."""
    import psutil  # here, so that the maths can be imported without it

    available = int(psutil.virtual_memory().available)
    for name, limit, used, cache in CGROUP_FILES:
        folder = CGROUP / name
        with suppress(OSError, ValueError):  # not in a container, or its limit is "max"
            room = int((folder / limit).read_text()) - int((folder / used).read_text())
            words = (folder / "memory.stat").read_text().split()
            available = min(available, room + int(words[words.index(cache) + 1]))
    return max(available, 0)


def format_count(count: int) -> str:
    """A count for a message. It may be too large for a float, or for Python to print."""
    return f"{count:,}" if count < 10**15 else f"about 1e{round(math.log10(count))}"


def _format_bytes(n_bytes: int) -> str:
    for unit, name in [(10**6, "MB"), (10**9, "GB"), (10**12, "TB")]:
        if n_bytes < 999.5 * unit:
            return f"{n_bytes / unit:.3g} {name}"
    return f"{format_count(n_bytes)} bytes"
