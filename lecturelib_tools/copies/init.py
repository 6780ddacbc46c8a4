"""Making a copy of the course, with the record by which `update` tells an edit from an old file."""

import json
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from lecturelib import __version__
from lecturelib._common.files import COURSE_ROOT
from lecturelib_tools.common import CourseError, write_file
from lecturelib_tools.copies.contents import LIST, content_digest, course_files, fingerprint

FIRST_LESSON = "notebooks/00_start_here.ipynb"
RECORD_FILE = ".lecturelib.json"
RECORD_FORMAT = 1
# Release 0.1.0 wrote no record, so this one stands in for it.
FIRST_RECORD = Path(__file__).with_name("record_0.1.0.json")
# Release 0.2.0 left tags out of its fingerprints. Only its lecture had any that now count.
UNTAGGED_FINGERPRINTS = {"ed5f6861aea38ea8f3d4": "32be7ef2df0f4c3c34e3"}


def init(folder: Path) -> None:
    """Add the course's files to `folder`. None is changed, and no deleted lesson comes back."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the course.")
    record = read_record(folder) if has_course(folder) else CopyRecord(__version__, {}, {})
    added, different, files = 0, [], course_files(COURSE_ROOT)
    if (folder / RECORD_FILE).exists():  # with none, an earlier `init` may have been cut short
        files = leave_deleted(folder, files, record)
    for name, content in files.items():
        target = folder / name
        if not (target.exists() or target.is_symlink()):
            write_file(target, content)
            added += 1
        elif not target.is_file() or target.read_bytes() != content:
            different.append(name)
            continue
        record.add(name, content)
    if not is_project(folder):
        record.save(folder)
    print(f"Added {added} files to {folder}, from those that {COURSE_ROOT / LIST} lists.")
    if different:
        print("These differ from the course's, and were kept:", *different, sep="\n  ")
        print("`lecturelib update` brings corrections. For a fresh copy, rename yours first.")


def leave_deleted(
    folder: Path, files: dict[Path, bytes], record: "CopyRecord", restore: Sequence[str] = ()
) -> dict[Path, bytes]:
    """`files`, without the lessons and assignments that were deleted and are not to be restored."""
    wanted = {Path(name).stem for name in restore}
    if unknown := wanted - {name.stem for name in files if name.suffix == ".ipynb"}:
        raise CourseError(
            f"The course has no lesson or assignment called {min(unknown)}. Without --restore, "
            "`update` lists those that you deleted."
        )
    deleted = {
        n: owner for n, owner in record.deleted(folder, files).items() if owner not in wanted
    }
    if deleted:
        print("What you deleted stays deleted. To get any of it back, name it:")
        print(f'  lecturelib update "{folder}" --restore', *dict.fromkeys(deleted.values()))
    return {name: content for name, content in files.items() if name not in deleted}


def default_folder() -> Path:
    return Path() if has_course(Path()) else Path("kernel-course")


def has_course(folder: Path) -> bool:
    return is_project(folder) or any((folder / n).exists() for n in (RECORD_FILE, FIRST_LESSON))


def is_project(folder: Path) -> bool:
    """Whether this is a clone, or the installed package, and so not a student's copy."""
    return (folder / "lecturelib/course").is_dir() or folder.resolve() == COURSE_ROOT


@dataclass
class CopyRecord:
    """Which versions of the course's files a copy was given. The fields' names are on disk."""

    version: str  # the latest release that wrote to the copy
    latest: dict[str, str]  # for each file, the digest of the last version given
    given: dict[str, list[str]]  # and the fingerprint of every version

    def is_latest(self, name: Path, content: bytes) -> bool:
        return self.latest.get(name.as_posix()) == content_digest(content)

    def was_given(self, name: Path, content: bytes) -> bool:
        found, given = fingerprint(name, content), self.given.get(name.as_posix(), [])
        return found in given or UNTAGGED_FINGERPRINTS.get(found) in given

    def deleted(self, folder: Path, names: Collection[Path]) -> dict[Path, str]:
        """The files of each lesson or assignment that was given and has gone, with its name."""
        gone = [n for n in names if n.as_posix() in self.given and not os.path.lexists(folder / n)]
        found = {name: name.stem for name in gone if name.suffix == ".ipynb"}
        # An assignment's folder may still hold work under another name, which needs its checks.
        folders = {
            n.parent for n in found if n.parent.name == n.stem and not (folder / n.parent).exists()
        }
        return found | {n: each.name for each in folders for n in names if n.is_relative_to(each)}

    def add(self, name: Path, content: bytes) -> None:
        self.latest[name.as_posix()] = content_digest(content)
        if not self.was_given(name, content):
            self.given.setdefault(name.as_posix(), []).append(fingerprint(name, content))

    def is_from_later_release(self) -> bool:
        return _version_numbers(self.version) > _version_numbers(__version__)

    def save(self, folder: Path) -> None:
        version = max(__version__, self.version, key=_version_numbers)
        stored = {"format": RECORD_FORMAT, **vars(self), "version": version}
        path, content = folder / RECORD_FILE, (json.dumps(stored, indent=1) + "\n").encode()
        if not path.exists() or path.read_bytes() != content:
            write_file(path, content)


def read_record(folder: Path) -> CopyRecord:
    path = folder / RECORD_FILE if (folder / RECORD_FILE).exists() else FIRST_RECORD
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > RECORD_FORMAT:
            raise CourseError(f"{path} was made by a later lecturelib. Upgrade yours.")
        given = {name: list(fingerprints) for name, fingerprints in stored["given"].items()}
        return CopyRecord(str(stored["version"]), dict(stored["latest"]), given)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged. Delete it and try again: a file that cannot then be recognised "
            "counts as edited, and is kept."
        ) from error


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
