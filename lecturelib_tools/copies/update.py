"""Bringing a student's copy up to date. Edited files stay, and replaced ones are put by."""

import os
import shutil
from pathlib import Path

from lecturelib import __version__
from lecturelib._common.files import COURSE_ROOT, write_whole
from lecturelib.course._record import FILE as CHECKS
from lecturelib_tools.copies.fit import changed_tasks, is_readable
from lecturelib_tools.copies.init import course_files, default_folder, is_project
from lecturelib_tools.copies.record import RECORD, fingerprint, read_editions
from lecturelib_tools.errors import CourseError

TRIES = 1000  # names to try for a new version, or for a folder of replaced files


def update(folder: Path | None) -> None:
    folder, names = folder or default_folder(), course_files()
    if is_project(folder):
        raise CourseError(
            f"{folder.resolve()} holds the project itself, which git updates, so nothing was "
            'changed. Follow "A clone" in docs/updating.md, or name a copy of the course.'
        )
    lessons = [name for name in names if name.suffix == ".ipynb"]
    if not any((folder / name).exists() for name in [Path(RECORD), *lessons]):
        raise CourseError(
            f"There is no copy of the course in {folder.resolve()}. Name the folder that holds "
            "`notebooks`, or make a copy with `lecturelib init DIR`."
        )
    _Update(folder).run(names)


class _Update:
    def __init__(self, folder: Path) -> None:
        self.folder, self.editions = folder, read_editions(folder)
        self.replaced: Path | None = None
        self.written = 0
        if self.editions.is_ahead():
            raise CourseError(
                f"{folder} has the files of lecturelib {self.editions.version}, and this is "
                f"{__version__}, so nothing was changed. Upgrade lecturelib, then update again."
            )

    def run(self, names: list[Path]) -> None:
        places = {
            name.parent: self.places_for(name.parent) for name in names if name.name == CHECKS
        }
        for name in names:
            content = (COURSE_ROOT / name).read_bytes()
            home = next((parent for parent in name.parents if parent in places), Path())
            for place in places.get(home, [self.folder]):
                self.renew(name, content, place / name.relative_to(home))
            self.editions.add(name, content)
        self.editions.save(self.folder)
        for gone in sorted(set(map(Path, self.editions.given)) - set(names)):
            if (self.folder / gone).exists():
                print(f"Left {gone.as_posix()}, which is no longer part of the course.")
        if self.replaced:
            print(f"The files that were replaced are in {self.replaced}, with their outputs.")
        state = "is now" if self.written else "was already"
        print(f"{self.folder.resolve()} {state} up to date with lecturelib {__version__}.")

    def places_for(self, assignment: Path) -> list[Path]:
        """Its folders whose notebooks fit the new checks, or else a new folder."""
        folders, fitting = [self.folder / assignment, *_beside(self.folder / assignment)], []
        ours = [assignment / path.name for path in (COURSE_ROOT / assignment).glob("*.ipynb")]
        for folder in filter(Path.is_dir, folders):
            notebooks = [path for path in folder.glob("*.ipynb") if path.is_file()]
            begun = [path for path in notebooks if all(self.is_edited(n, path) for n in ours)]
            if begun and (reason := self.misfit(assignment, folder, begun)):
                print(f"Kept all of {self.short(folder)}: {reason}. The new version is beside it.")
            else:
                fitting.append(folder)
        return fitting or [_first_free(folders)]

    def misfit(self, assignment: Path, folder: Path, begun: list[Path]) -> str | None:
        # A private variant may share every name with ours, and our checks would misjudge it.
        if is_readable(folder / CHECKS) and self.is_edited(assignment / CHECKS, folder / CHECKS):
            return f"its {CHECKS} is not the course's, and may be your instructor's own"
        if tasks := changed_tasks(begun, folder, COURSE_ROOT / assignment):
            return f"the new {CHECKS} does not fit, as these tasks have changed: {', '.join(tasks)}"
        return None

    def renew(self, name: Path, content: bytes, path: Path) -> None:
        if not os.path.lexists(path):
            self.write(path, content)
            print(f"Added {self.short(path)}")
        elif _is_plain(path) and path.read_bytes() == content:
            pass
        elif _is_plain(path) and (name.name == CHECKS or not self.is_edited(name, path)):
            if not (_reads_as_new(name, path) and self.editions.is_latest(name, content)):
                self.write(path, content)
                print(f"Replaced {self.short(path)}")
        elif self.editions.is_latest(name, content):
            print(f"Kept your {self.short(path)}. There is nothing new for it.")
        else:
            others = _beside(path)
            unedited = (p for p in others if _is_plain(p) and not self.is_edited(name, p))
            new = next(unedited, None) or _first_free(others)
            self.write(new, content)
            print(f"Kept your {self.short(path)}. The new version is beside it: {new.name}")

    def is_edited(self, name: Path, path: Path) -> bool:
        return not (self.editions.was_given(name, path.read_bytes()) or _reads_as_new(name, path))

    def write(self, path: Path, content: bytes) -> None:
        if path.exists():  # outputs and metadata are not edits, but may be wanted
            numbered = [self.folder / "replaced" / str(n) for n in range(1, TRIES)]
            self.replaced = self.replaced or _first_free(numbered)
            kept = self.replaced / self.short(path)
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, kept)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
        self.written += 1

    def short(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def _reads_as_new(name: Path, path: Path) -> bool:
    new = (COURSE_ROOT / name).read_bytes()
    return fingerprint(name, path.read_bytes()) == fingerprint(name, new)


def _beside(path: Path) -> list[Path]:
    """Names for a new version. With a prefix, it is not taken for another lesson."""
    return [path.with_name(f"new{n if n > 1 else ''}_{path.name}") for n in range(1, TRIES)]


def _first_free(paths: list[Path]) -> Path:
    for path in paths:
        if not os.path.lexists(path):
            return path
    raise CourseError(f"Every name up to {paths[-1]} is taken. Move some away, then update again.")


def _is_plain(path: Path) -> bool:
    """A link is the student's own doing, and writing to it would change another file."""
    return path.is_file() and not path.is_symlink()
