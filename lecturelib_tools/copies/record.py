"""What a copy of the course was given, by which an edited file is told from an old one."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lecturelib import __version__
from lecturelib._common.files import write_whole
from lecturelib_tools.errors import CourseError

RECORD = ".lecturelib.json"
FORMAT = 1
# All that was laid out before copies held a record. Nothing is ever added to it.
UNRECORDED = Path(__file__).with_name("unrecorded.json")


@dataclass
class Editions:
    version: str
    latest: dict[str, str]  # for each file, the digest of the last edition given
    given: dict[str, list[str]]  # and the fingerprint of every edition

    def is_latest(self, name: Path, content: bytes) -> bool:
        return self.latest.get(name.as_posix()) == digest(content)

    def was_given(self, name: Path, content: bytes) -> bool:
        return fingerprint(name, content) in self.given.get(name.as_posix(), [])

    def add(self, name: Path, content: bytes) -> None:
        self.latest[name.as_posix()] = digest(content)
        if not self.was_given(name, content):
            self.given.setdefault(name.as_posix(), []).append(fingerprint(name, content))

    def is_ahead(self) -> bool:
        """Whether a later release than this one has given the copy files."""
        return _numbers(self.version) > _numbers(__version__)

    def save(self, folder: Path) -> None:
        version = self.version if self.is_ahead() else __version__
        stored = {"format": FORMAT, "version": version, "latest": self.latest, "given": self.given}
        path, content = folder / RECORD, (json.dumps(stored, indent=1) + "\n").encode()
        if not path.exists() or path.read_bytes() != content:
            write_whole(path, content)


def read_editions(folder: Path) -> Editions:
    path = folder / RECORD if (folder / RECORD).exists() else UNRECORDED
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise CourseError(f"{path} was made by a later lecturelib. Upgrade yours.")
        given = {name: list(marks) for name, marks in stored["given"].items()}
        return Editions(str(stored["version"]), dict(stored["latest"]), given)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged. Delete it and try again: a file that cannot then be recognised "
            "counts as edited, and is kept."
        ) from error


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:20]


def fingerprint(name: Path, content: bytes) -> str:
    """A digest that running and saving a notebook leave as it was. Copies store it: keep it."""
    cells = written_cells(content) if name.suffix == ".ipynb" else None
    return digest(content if cells is None else json.dumps(cells, sort_keys=True).encode())


def written_cells(content: bytes) -> list[tuple[str, str, Any]] | None:
    """The type, text and pasted pictures of each cell that is not empty. None if unreadable."""
    try:
        cells = [
            (c["cell_type"], "".join(c["source"]).replace("\r\n", "\n"), c.get("attachments") or {})
            for c in json.loads(content)["cells"]
        ]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return [(kind, text, pictures) for kind, text, pictures in cells if text.strip() or pictures]


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
