"""Reading a course site's download, and finding each sender's notebook and other files in it.

A zip is read in memory, so its paths never reach the disk.
"""

import codecs
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lecturelib_tools.common import CourseError
from lecturelib_tools.grading import senders
from lecturelib_tools.grading.handout import Handout, parse_submitted
from lecturelib_tools.grading.senders import Sender, parse_site_name, upload_number

MAX_FILES = 10_000
MAX_BYTES = 1_000_000_000
SYSTEM_FILES = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")
CHECKS = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"checks":')
EMPTY_PAGE = re.compile(
    rb"(?:\s|&nbsp;|<(?:!doctype|/?(?:html|head|meta|body|p|br))\b[^>]*>)*+", re.I
)


class File(NamedTuple):
    parts: tuple[str, ...]  # its path within the download
    content: bytes
    dated: str = ""  # only from a zip: the dates in a folder say when it was copied

    @property
    def path(self) -> str:
        return "/".join(self.parts)


Sent = dict[Sender, list[File]]


class Download:
    """The limits cover the download and the students' own zips in it, taken together."""

    def __init__(self, path: Path) -> None:
        self.path, self._count, self._size = path, 0, 0
        if not path.exists():
            raise CourseError(f"There is no {path}. Name the download: a zip or a folder.")
        if path.is_dir():
            paths = sorted(self._walk())
            self.files = [File(file.relative_to(path).parts, file.read_bytes()) for file in paths]
        elif path.suffix.lower() == ".ipynb":
            self._check_limits(1, path.stat().st_size)
            self.files = [File((path.name,), path.read_bytes())]
        else:
            self.files = self._read_zip(path, path.name)

    def unpacked(self, file: File) -> list[File]:
        """What a student's own zip holds. Zips inside that, and all other files, stay whole."""
        if not file.path.lower().endswith(".zip"):
            return [file]
        inside = self._read_zip(io.BytesIO(file.content), file.path)
        return [File(file.parts + part.parts, part.content, file.dated) for part in inside]

    def _walk(self) -> Iterator[Path]:
        for folder, folders, names in os.walk(self.path, onerror=_raise, followlinks=True):
            folders[:] = [name for name in folders if not _is_ignored(name)]
            paths = [Path(folder, name) for name in names if not _is_ignored(name)]
            self._check_limits(
                len(folders) + len(paths), sum(path.stat().st_size for path in paths)
            )
            yield from (path for path in paths if path.is_file())

    def _read_zip(self, source: Path | io.BytesIO, name: str) -> list[File]:
        try:
            with _open_zip(source) as archive:
                entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
                self._check_limits(len(entries), sum(entry.file_size for entry in entries))
                return [file for entry in entries for file in _read_entry(archive, entry)]
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise CourseError(
                f"{name} cannot be read as a zip ({error}). Get it again, or unpack it yourself "
                "and collect the folder."
            ) from error

    def _check_limits(self, count: int, size: int) -> None:
        if self._count + count > MAX_FILES or self._size + size > MAX_BYTES:
            raise CourseError(
                f"Unpacked, {self.path} would pass the limit of {MAX_FILES:,} files or "
                f"{MAX_BYTES / 1e9:g} GB. Take out what is not homework, or collect it in parts."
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
    if parts and not path.endswith("/") and not any(map(_is_ignored, parts)):
        # Python unpacks the other methods without regard to the size that it is asked for.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("it uses an unusual kind of compression")
        with archive.open(entry) as stream:
            dated = "{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*entry.date_time)
            yield File(parts, stream.read(entry.file_size), dated)


def _is_ignored(name: str) -> bool:
    # On Moodle, a student with a single name may have a full stop for the other.
    hidden = name.startswith(".") and (name.startswith("._") or not senders.MOODLE.match(name))
    return hidden or name.lower() in SYSTEM_FILES


def _raise(error: OSError) -> None:
    """os.walk would silently skip a folder that it cannot read, and so a student."""
    raise error


class NestedDownloadError(CourseError):
    """What looked like one student's folder is a whole download."""


class WrongAssignmentError(CourseError):
    """A notebook does not have this assignment's cells."""


class HandIn(NamedTuple):
    """What one sender handed in: the notebook to grade, and other files that may hold work."""

    notebook: File | None
    others: list[File]
    upload: int  # the number that Canvas gave the last file, or 0
    dated: str
    late: bool


def by_sender(download: Download, pattern: str | None) -> tuple[Sent, dict[str, str]]:
    """Each sender's files, and what to do about each file that names no sender."""
    if not download.files:
        raise CourseError(f"{download.path} is empty. Name the download: a zip or a folder.")
    regex = None if pattern is None else senders.compile_pattern(pattern)
    files, sent, unmatched = download.files, Sent(), {}
    if download.path.is_file() and not regex:
        files = _without_top_folder(files)
    for file in files:
        sender = senders.sender_of(file.parts, regex)
        if sender is None:
            unmatched[file.path] = "--pattern does not match it."
        elif not senders.has_usable_name(sender):
            unmatched[file.path] = f"Rename it: a name takes 1 to {senders.MAX_NAME_BYTES} bytes."
        else:
            sent.setdefault(sender, []).append(file)
    return sent, unmatched


def _without_top_folder(files: list[File]) -> list[File]:
    """Zipping a folder puts the folder's own name before every path."""
    top = files[0].parts[0]
    if parse_site_name(top) or any(f.parts[0] != top or not f.parts[1:] for f in files):
        return files
    return [file._replace(parts=file.parts[1:]) for file in files]


def sort_all(
    sent: Sent, download: Download, handout: Handout
) -> tuple[dict[Sender, HandIn], dict[Sender, str]]:
    """Each sender's hand-in, or the reason why it cannot be collected."""
    hand_ins, errors, other_assignment = {}, {}, 0
    for sender, files in sent.items():
        try:
            unpacked = [part for file in files for part in download.unpacked(file)]
            hand_ins[sender] = _sort_files(sender, unpacked, handout)
        except NestedDownloadError:
            raise
        except CourseError as error:
            errors[sender] = str(error)
            other_assignment += isinstance(error, WrongAssignmentError)
    if other_assignment > 1 and not any(hand_in.notebook for hand_in in hand_ins.values()):
        raise CourseError(
            f"No notebook in {download.path} has the cells of {handout.name}, so nothing was "
            "collected. Is it another assignment's download?"
        )
    return hand_ins, errors


def _sort_files(sender: Sender, files: list[File], handout: Handout) -> HandIn:
    main = [file for file in files if file.path.lower().endswith((".ipynb", ".zip"))]
    inside = {parse_site_name(part) for file in main for part in file.parts} - {None}
    if not sender.site and len(inside) > 1:
        raise NestedDownloadError(
            f"{files[0].parts[0]} holds several students' work, so nothing was collected. "
            "Give that to collect, in place of the folder that it is in."
        )
    notebook, others = _choose_notebook(files, handout)
    entries = [file.parts[0] for file in files if sender.site == "Canvas"]
    last = max(entries, key=upload_number, default="")
    dated = max((file.dated for file in files if sender.site), default="")
    return HandIn(notebook, others, upload_number(last), dated, senders.is_late(last))


def _choose_notebook(files: list[File], handout: Handout) -> tuple[File | None, list[File]]:
    notebooks, errors = {}, []
    for file in files:
        if ".ipynb" in file.parts[-1].lower():  # browsers add .json or .txt
            try:
                notebooks[file] = _parse(file, handout)
            except CourseError as error:
                errors.append(error)
    if errors and not notebooks:
        raise errors[0]
    others = [file for file in files if file not in notebooks and _may_be_work(file, handout)]
    if not notebooks:
        return None, others

    work = {file: handout.work(notebook) for file, notebook in notebooks.items()}

    def rank(file: File) -> tuple[bool, bool, int, int, int]:
        entry, answers = file.parts[0], len(handout.answered(notebooks[file]))
        resent = any(work[f] and senders.is_resubmission(f.parts[0], entry) for f in notebooks)
        return bool(work[file]), not resent, answers, upload_number(entry), len(work[file])

    best = max(notebooks, key=rank)
    others += [file for file in notebooks if work[file] - work[best]]
    # nbgrader cannot read a byte-order mark.
    return best._replace(content=best.content.removeprefix(codecs.BOM_UTF8)), others


def _parse(file: File, handout: Handout) -> Any:
    notebook = parse_submitted(file.content, file.path)
    if 2 * len(handout.missing(notebook)) > len(handout.graded):
        raise WrongAssignmentError(
            f"{file.path} lacks most of the cells of {handout.name}. It is another assignment, or "
            "the answers were pasted into a new notebook: paste them into the released one."
        )
    return notebook


def _may_be_work(file: File, handout: Handout) -> bool:
    """Moodle makes a page of online text even for a student who typed none."""
    content = file.content
    was_given = content in handout.files.values() or CHECKS.match(content)
    return not (was_given or EMPTY_PAGE.fullmatch(content))
