"""Bringing a copy or a clone up to date. Keep edited files. Back up each file that is replaced."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lecturelib import __version__
from lecturelib_tools.common import CourseError, first_unused, holds, is_regular, write_file
from lecturelib_tools.copies import git, init
from lecturelib_tools.copies.contents import course_files, fingerprint

CHECKS = "checks.json"
MAX_NAMES = 1000  # to try for a new version, or for a folder of backups


def update(folder: Path | None, restore: Sequence[str] = ()) -> None:
    folder = folder or init.default_folder()
    if init.is_project(folder):
        _update_clone(folder, restore)
    else:
        _update_copy(folder, restore)


def is_out_of_date(folder: Path) -> bool:
    """Whether this package has files that the copy was never given."""
    record = init.read_record(folder)
    if init.is_project(folder) or record.is_from_later_release():
        return False
    files = course_files(init.COURSE_ROOT)
    kept = files.keys() - record.deleted(folder, files)
    return not all(record.is_latest(name, files[name]) for name in kept)


def _update_copy(folder: Path, restore: Sequence[str]) -> None:
    files, record = course_files(init.COURSE_ROOT), init.read_record(folder)
    notebooks = [name for name in files if name.suffix == ".ipynb"]
    if not any((folder / name).exists() for name in [Path(init.RECORD_FILE), *notebooks]):
        raise CourseError(
            f"There is no copy of the course in {folder.resolve()}. Name the folder that holds "
            "`notebooks`, or make a copy with `lecturelib init DIR`."
        )
    if record.is_from_later_release():
        raise CourseError(
            f"{folder} has the files of lecturelib {record.version}, and this is "
            f"{__version__}, so nothing was changed. Upgrade lecturelib, then update again."
        )
    written = _Update(folder, init.leave_deleted(folder, files, record, restore), record).run()
    record.save(folder)
    state = "is now" if written else "was already"
    print(f"{folder.resolve()} {state} up to date with lecturelib {__version__}.")


def _update_clone(folder: Path, restore: Sequence[str]) -> None:
    """Update it like a copy that was given its last commit. A merge could drop an edit.

    The branch moves last, so an update that was cut short is finished by the next.
    """
    commit = git.fetch(folder)
    old, new = git.files_at(folder, "HEAD"), git.files_at(folder, commit)
    record = init.CopyRecord(__version__, latest={}, given={})
    for name, content in old.items():
        record.add(name, content)
    wanted = init.leave_deleted(folder, new, record, restore)
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    untouched = [name for name in changed if holds(folder / name, old.get(name))]
    git.restore(folder, commit, [name for name in untouched if name in wanted or name not in new])
    written = _Update(folder, wanted, record).run()
    git.run(folder, "reset", "--quiet", commit)  # this leaves every file as it is
    state = "is now" if changed or written else "was already"
    print(f"{folder.resolve()} {state} up to date. Start it with: python run.py")


@dataclass
class _Update:
    """A `name` is a path in the course, and a `path` is where that file is, or goes, on disk."""

    folder: Path
    files: dict[Path, bytes]
    record: init.CopyRecord
    backups: Path | None = None
    written: int = 0

    def run(self) -> int:
        """Returns the number of files that were written."""
        assignments = [name.parent for name in self.files if name.name == CHECKS]
        targets = {assignment: self.folders_for(assignment) for assignment in assignments}
        for name, content in self.files.items():
            assignment = next((parent for parent in name.parents if parent in targets), Path())
            for folder in targets.get(assignment, [self.folder]):
                self.update_file(name, folder / name.relative_to(assignment))
            self.record.add(name, content)
        for removed in sorted(set(map(Path, self.record.given)) - set(self.files)):
            if (self.folder / removed).exists():
                print(f"Left {removed.as_posix()}, which is no longer part of the course.")
        if self.backups:
            print(f"The files that were replaced are in {self.backups}, with their outputs.")
        return self.written

    def folders_for(self, assignment: Path) -> list[Path]:
        """The folders that hold the course's version of the assignment, or else a new one."""
        folders, ours = [self.folder / assignment, *_new_names(self.folder / assignment)], []
        for folder in filter(Path.is_dir, folders):
            if self.is_private_variant(assignment, folder):
                print(
                    f"Kept all of {self.relative(folder)}: its {CHECKS} is not the course's, and "
                    "may be your instructor's own. The new version is beside it."
                )
            else:
                ours.append(folder)
        return ours or [first_unused(folders)]

    def is_private_variant(self, assignment: Path, folder: Path) -> bool:
        """A variant may share every name with our assignment, and our checks would misjudge it."""
        checks, notebook = folder / CHECKS, assignment / f"{assignment.name}.ipynb"
        if not (_has_checks(checks) and self.is_edited(assignment / CHECKS, checks)):
            return False
        return any(self.is_edited(notebook, p) for p in folder.glob("*.ipynb") if p.is_file())

    def update_file(self, name: Path, path: Path) -> None:
        content = self.files[name]
        if not os.path.lexists(path):
            self.write(path, content)
            print(f"Added {self.relative(path)}")
        elif holds(path, content):
            pass
        elif is_regular(path) and (name.name == CHECKS or not self.is_edited(name, path)):
            if not (self.matches_course(name, path) and self.record.is_latest(name, content)):
                self.write(path, content)
                print(f"Replaced {self.relative(path)}")
        elif self.record.is_latest(name, content):
            print(f"Kept your {self.relative(path)}. There is nothing new for it.")
        else:
            others = _new_names(path)
            unedited = (p for p in others if is_regular(p) and not self.is_edited(name, p))
            new = next(unedited, None) or first_unused(others)
            self.write(new, content)
            print(f"Kept your {self.relative(path)}. The new version is beside it: {new.name}")

    def is_edited(self, name: Path, path: Path) -> bool:
        was_given = self.record.was_given(name, path.read_bytes())
        return not (was_given or self.matches_course(name, path))

    def matches_course(self, name: Path, path: Path) -> bool:
        """Whether the file is this package's version, apart from what running it changes."""
        return fingerprint(name, path.read_bytes()) == fingerprint(name, self.files[name])

    def write(self, path: Path, content: bytes) -> None:
        if path.exists():  # outputs and metadata are not edits, but may be wanted
            numbered = (self.folder / "replaced" / str(n) for n in range(1, MAX_NAMES))
            self.backups = self.backups or first_unused(numbered)
            backup = self.backups / self.relative(path)
            backup.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, backup)
        write_file(path, content)
        self.written += 1

    def relative(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def _has_checks(path: Path) -> bool:
    try:
        return bool(json.loads(path.read_bytes())["checks"])
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _new_names(path: Path) -> list[Path]:
    """Names for a new version. With a prefix, it is not taken for another lesson."""
    return [path.with_name(f"new{n if n > 1 else ''}_{path.name}") for n in range(1, MAX_NAMES)]
