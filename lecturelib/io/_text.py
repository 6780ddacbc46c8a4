"""From a file's name to its text, within limits on size."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from lecturelib._common.files import write_whole

FilePath = str | os.PathLike[str]

MAX_BYTES = 200_000_000
MAX_FEATURES = 100_000
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name in front of any complaint about it."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{Path(path).name}: {error}") from None


def _file(path: FilePath) -> Path:
    if (file := Path(path).expanduser()).is_dir():
        raise IsADirectoryError(f"{file} is a folder. Name a file in it.")
    return file


def read_bytes(path: FilePath) -> bytes:
    if not (file := _file(path)).exists():
        raise FileNotFoundError(f"There is no file {file.absolute()}. Check its name and folder.")
    check_size(file.stat().st_size, MAX_BYTES, "bytes")
    return file.read_bytes()


def write_lines(path: FilePath, lines: Iterable[str]) -> None:
    if not (file := _file(path)).parent.is_dir():
        raise FileNotFoundError(f"There is no folder {file.parent.absolute()}. Make it first.")
    write_whole(file, "".join(f"{line}\n" for line in lines).encode())


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(f"It has {size:,} {what}, and the limit is {limit:,}. Use a part of it.")


def read_text(path: FilePath, encoding: str | None = None) -> str:
    """The text, with every kind of line end turned into one."""
    content = read_bytes(path)
    named = [encoding.lower().removesuffix("sig").rstrip("-_")] if encoding else ENCODINGS
    found = from_bytes(content, cp_isolation=named, threshold=100)
    # The library prefers the reading most like prose, which can turn € into â‚¬. We want data.
    text = max(map(str, found), key=lambda s: sum(map(s.count, "\n01")) / (len(s) + 1), default="")
    text = re.sub("\r\n?", "\n", text.replace("\ufeff", ""))
    if not found or re.fullmatch("[^\0-~]+", text):
        names = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise ValueError(f"It is not {names} text. Save it as UTF-8, or set encoding to its own.")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"Line {line} holds a zero byte, so it is not plain text. Save it again.")
    if not text.strip():
        raise ValueError("The file is empty. Save it again.")
    return text


def quoted(value: object) -> str:
    """A piece of a user's file, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Iterable[str], most: int = 8) -> str:
    found = list(items)
    return ", ".join(found[:most]) + f" and {len(found) - most:,} more" * (len(found) > most)
