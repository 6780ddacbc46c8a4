"""Reading a course site's download. A zip is read in memory, so its paths never reach the disk."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading.senders import MOODLE

MOST_FILES = 10_000
MOST_BYTES = 1_000_000_000
LITTER = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")


class File(NamedTuple):
    parts: tuple[str, ...]  # its path within the download
    content: bytes
    dated: str = ""  # only from a zip: the dates in a folder say when it was copied

    @property
    def path(self) -> str:
        return "/".join(self.parts)


class Download:
    """The limits cover the download and the students' own zips in it, taken together."""

    def __init__(self, path: Path) -> None:
        self.path, self._count, self._size = path, 0, 0
        if not path.exists():
            raise CourseError(f"There is no {path}. Name the download: a zip or a folder.")
        if path.is_dir():
            self.files = self._read_folder()
        elif path.suffix.lower() == ".ipynb":
            self._admit(1, path.stat().st_size)
            self.files = [File((path.name,), path.read_bytes())]
        else:
            self.files = self._read_zip(path, path.name)

    def unpacked(self, file: File) -> list[File]:
        """What a student's own zip holds. Zips inside that, and all other files, stay whole."""
        if not file.path.lower().endswith(".zip"):
            return [file]
        inside = self._read_zip(io.BytesIO(file.content), file.path)
        return [File(file.parts + part.parts, part.content, file.dated) for part in inside]

    def _read_folder(self) -> list[File]:
        paths = sorted(self._walk())
        return [File(path.relative_to(self.path).parts, path.read_bytes()) for path in paths]

    def _walk(self) -> Iterator[Path]:
        for folder, folders, names in os.walk(self.path, onerror=_stop, followlinks=True):
            folders[:] = [name for name in folders if not _is_litter(name)]
            paths = [Path(folder, name) for name in names if not _is_litter(name)]
            self._admit(len(folders) + len(paths), sum(path.stat().st_size for path in paths))
            yield from (path for path in paths if path.is_file())

    def _read_zip(self, source: Path | io.BytesIO, name: str) -> list[File]:
        try:
            with _open_zip(source) as archive:
                entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
                self._admit(len(entries), sum(entry.file_size for entry in entries))
                return [file for entry in entries for file in _read_entry(archive, entry)]
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise CourseError(
                f"{name} cannot be read as a zip ({error}). Get it again, or unpack it yourself "
                "and collect the folder."
            ) from error

    def _admit(self, count: int, size: int) -> None:
        if self._count + count > MOST_FILES or self._size + size > MOST_BYTES:
            raise CourseError(
                f"Unpacked, {self.path} would pass the limit of {MOST_FILES:,} files or "
                f"{MOST_BYTES / 1e9:g} GB. Take out what is not homework, or collect it in parts."
            )
        self._count, self._size = self._count + count, self._size + size


def _open_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source, metadata_encoding="utf-8")  # macOS does not declare it
    except UnicodeDecodeError:
        return zipfile.ZipFile(source)


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[File]:
    path = entry.filename.replace("\\", "/")
    parts = tuple(part for part in path.split("/") if part not in ("", "."))
    if ".." in parts:
        raise zipfile.BadZipFile(f"{path!r} points outside it")
    if parts and not path.endswith("/") and not any(map(_is_litter, parts)):
        # Python unpacks the other methods without regard to the size that it is asked for.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("it uses an unusual kind of compression")
        with archive.open(entry) as stream:
            dated = "{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*entry.date_time)
            yield File(parts, stream.read(entry.file_size), dated)


def _is_litter(name: str) -> bool:
    # On Moodle, a student with a single name may have a full stop for the other.
    hidden = name.startswith(".") and (name.startswith("._") or not MOODLE.match(name))
    return hidden or name.lower() in LITTER


def _stop(error: OSError) -> None:
    """os.walk would pass over a folder that it cannot read, and so over a student."""
    raise error
