"""`lecturelib homework release`: write the students' notebook, its checks and its data files."""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path

from nbgrader.utils import is_grade, is_solution

from lecturelib_tools.cells import cell_tags
from lecturelib_tools.common import CourseError, first_unused, write_file
from lecturelib_tools.copies.contents import RELEASED, fingerprint, released_files
from lecturelib_tools.grading.folders import assignments, digest, notebook_path
from lecturelib_tools.grading.handout import PRIVATE_TAGS, Handout, cell_id
from lecturelib_tools.grading.hidden_tests import checks_file, record_marks
from lecturelib_tools.notebooks import clean, notebook_bytes

# What remains of a solution or a hidden test if a marker is mistyped or forgotten.
LEAK = re.compile(r"(?i:\b(BEGIN|END)\W+(SOLUTION|HIDDEN|MARK SCHEME))|homework\.mark\(")
MARKER = re.compile(rb"BEGIN(SOLUTION|HIDDENTESTS|MARKSCHEME)")  # in text with no spaces
SHORTEST_SECRET = 25  # characters: less could be in another file by chance
MAX_BACKUPS = 1000


def release(root: Path, names: list[str]) -> None:
    for name in assignments(root, names):
        target = notebook_path(root, "release", name)
        handout = Handout(root, name)
        _refuse_mistakes(handout)
        clean(handout.notebook)
        files = handout.files | {
            Path(target.name): notebook_bytes(handout.notebook),
            Path("checks.json"): checks_file(record_marks(handout, tests_only=False).values()),
        }
        _refuse_leaks(handout, files)
        moved = _replace_folder(target.parent, files, root / "withdrawn" / name)
        _report(root, handout, files, moved)


def _refuse_mistakes(handout: Handout) -> None:
    """Raise if students would see a solution, or pass a check that earns nothing."""
    name = handout.name
    for number, cell in enumerate(handout.notebook.cells, 1):
        if leak := LEAK.search(cell.source):
            raise CourseError(
                f"Students would see {leak[0]!r} in cell {number} of {name}, so it was not "
                "released. Check the cell's BEGIN and END lines against the template's."
            )
        if cell_id(cell) and cell_tags(cell) & PRIVATE_TAGS:
            raise CourseError(
                f"{cell_id(cell)} in {name} is tagged as private, but grading needs it. Remove the "
                "tag, and put what is private in a solution or a hidden test."
            )
        if "homework.check(" in cell.source and cell.cell_type == "code" and not is_grade(cell):
            raise CourseError(
                f"Cell {number} of {name} holds a check, but would earn no marks. "
                'Make its type "Autograder tests".'
            )


def _refuse_leaks(handout: Handout, files: dict[Path, bytes]) -> None:
    """Raise if a file holds most of a solution, a model answer or a hidden test.

    The notebook must hold all of one, since a question may show code with a mistake to find.
    """
    secrets = _secrets(handout)
    for path, content in files.items():
        text, share = _searchable(content), 1 if path.suffix == ".ipynb" else 0.5
        leaked = ["a solution or a hidden test"] if MARKER.search(text) else []
        for key, lines in secrets.items():
            found = sum(len(line) for line in lines if line in text)
            if found >= max(SHORTEST_SECRET, share * sum(map(len, lines))):
                leaked.append(f"the hidden part of {key}")
        if leaked:
            raise CourseError(
                f"Students would find {leaked[-1]} in {path.as_posix()}, so {handout.name} was "
                "not released. Take it out of there, or do not name that file in the notebook."
            )


def _secrets(handout: Handout) -> dict[str, list[bytes]]:
    """For each cell with a key, the lines that are in the source and not in the handout."""
    secrets = {}
    for cell in handout.source.cells:
        if given := handout.cells.get(cell_id(cell)):
            hidden = set(cell.source.splitlines()) - set(given.source.splitlines())
            lines = (line for line in hidden if not re.search(r"\b(BEGIN|END) [A-Z]", line))
            secrets[cell_id(cell)] = [_searchable(line.encode()) for line in lines]
    return secrets


def _searchable(content: bytes) -> bytes:
    """Unzipped, and without what indenting, JSON's escapes and UTF-16 would add to a line."""
    if content.startswith(b"PK\x03\x04"):
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise CourseError(f"A zip file could not be checked: {error}. Zip it again.") from error
    return content.translate(None, delete=b" \t\r\n\\\0")


def _replace_folder(folder: Path, files: dict[Path, bytes], backups: Path) -> list[Path]:
    """Leave only `files` in the folder. Move aside whatever else is there, and return where."""
    released, moved = released_files(folder), []
    backup = first_unused(backups / str(n) for n in range(1, MAX_BACKUPS))
    for path in sorted(folder.rglob("*"), reverse=True):  # a folder comes after what it holds
        name = path.relative_to(folder)
        if name.parts[0] in (RELEASED, ".git"):
            continue
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif path.is_symlink() or name not in files or not _is_ours(path, name, files, released):
            moved.append(backup / name)
            moved[-1].parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, moved[-1])
    for name, content in files.items():
        write_file(folder / name, content)
    record = {name.as_posix(): fingerprint(name, content) for name, content in files.items()}
    write_file(folder / RELEASED, (json.dumps(record, indent=1) + "\n").encode())
    return moved


def _is_ours(path: Path, name: Path, files: dict[Path, bytes], released: dict[str, str]) -> bool:
    """Whether the file is as this release or the last one wrote it."""
    ours = (fingerprint(name, files[name]), released.get(name.as_posix()))
    return fingerprint(name, path.read_bytes()) in ours


def _report(root: Path, handout: Handout, files: dict[Path, bytes], moved: list[Path]) -> None:
    cells = [cell for cell in handout.notebook.cells if is_grade(cell)]
    points = sum(cell.metadata.nbgrader.points for cell in cells)
    manual = sum(cell.metadata.nbgrader.points for cell in cells if is_solution(cell))
    print(f"{root / 'release' / handout.name}: {points:g} points, {points - manual:g} automatic")
    for name in sorted(files):
        print(f"  Handed out: {name.as_posix()}")
    for name in sorted(handout.source_files.keys() - files.keys()):
        print(f"  Kept back: {name.as_posix()}")
    if handout.source_files.keys() - files.keys():
        print("  To hand out a file, name it in the students' part of the notebook.")
    for path in moved:
        print(f"  Moved out of the folder: {path}")
    copied = [
        cell_id(c) for c in handout.source.cells if c.metadata.get("copied") == digest(c.source)
    ]
    if copied:
        print(f"  The original's answers still fit, since these are unchanged: {', '.join(copied)}")
