"""What all the commands share: their error, and making files."""

import os
from collections.abc import Iterable
from pathlib import Path

from lecturelib._common.files import write_whole


class CourseError(Exception):
    """An error that the user can fix. The command prints the message, with no traceback."""


def write_file(path: Path, content: bytes) -> None:
    """Write the file atomically, making its folder if needed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)


def holds(path: Path, content: bytes | None) -> bool:
    """Whether the file has this content. None means that there is no file."""
    if content is None:
        return not os.path.lexists(path)
    return is_regular(path) and path.read_bytes() == content


def is_regular(path: Path) -> bool:
    """Whether this is a file and not a symbolic link. Writing to a link changes another file."""
    return path.is_file() and not path.is_symlink()


def first_unused(paths: Iterable[Path]) -> Path:
    for path in paths:
        if not os.path.lexists(path):
            return path
    raise CourseError(f"Every name up to {path} is taken. Move some away, then try again.")
