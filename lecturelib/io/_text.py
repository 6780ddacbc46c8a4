"""Reading and writing text files within limits on size, and wording the messages about them."""

import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet

from lecturelib._common.files import write_whole

FilePath = str | os.PathLike[str]

MAX_BYTES = 200_000_000
MAX_FEATURES = 100_000
# Not the Chinese or Korean code pages, in which the "öß" of "größe" is a likely character.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932"]
ENCODINGS += ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"]


def read_bytes(path: FilePath) -> bytes:
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(f"There is no file {file.absolute()}. Check its name and folder.")
    check_size(file.stat().st_size, MAX_BYTES, "bytes")
    return file.read_bytes()


def read_text(path: FilePath, encoding: str | None = None) -> str:
    """The text, with every kind of line end turned into a newline."""
    content = read_bytes(path)
    encoding = encoding or _guess_encoding(content)
    try:
        text = re.sub("\r\n?", "\n", content.decode(encoding).replace("\ufeff", ""))
    except (UnicodeError, LookupError):
        raise ValueError(f"It is not {encoding} text. Set encoding, or save it as UTF-8.") from None
    if "\0" in text:
        raise ValueError(f"It has a zero byte, so it is not {encoding} text. Save it as UTF-8.")
    if not text.strip():
        raise ValueError("The file is empty. Save it again.")
    return text


def _guess_encoding(content: bytes) -> str:
    found = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)
    name = found["encoding"]
    if not name:
        cure = "Unpack it if it is compressed, or save it as text or as .xlsx."
        raise ValueError(f"It is not text: its type is {found['mime_type']}. {cure}")
    western = content.decode("cp1252", "replace")
    if "utf" not in name.lower() and content.decode(name, "replace") != western:
        warn(f"Read the text as {name}. If its letters look wrong, set encoding, say to cp1252.")
    return name


def write_lines(path: FilePath, lines: Iterable[str]) -> None:
    file = Path(path).expanduser()
    if not file.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {file.parent.absolute()}. Make it first.")
    write_whole(file, "".join(f"{line}\n" for line in lines).encode())


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(f"It has {size:,} {what}, and the limit is {limit:,}. Use a part of it.")


@contextmanager
def name_in_errors(path: FilePath) -> Iterator[None]:
    """Put the file's name in front of any ValueError's message."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{Path(path).name}: {error}") from None


def warn(message: str) -> None:
    """Warn at the line that called into this package, however deep the cause was found."""
    level = 1
    while sys._getframe(level - 1).f_globals.get("__package__") == __package__:
        level += 1
    warnings.warn(message, stacklevel=level)


def quoted(value: object) -> str:
    """A piece of a user's file, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Iterable[object], most: int = 8) -> str:
    found = list(map(str, items))
    rest = f" and {len(found) - most:,} more" if len(found) > most else ""
    return ", ".join(found[:most]) + rest
