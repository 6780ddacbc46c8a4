"""Copying what students handed in into nbgrader's folders."""

import itertools
import re
import shutil
from pathlib import Path
from typing import Any

from lecturelib._common.files import write_whole
from lecturelib.course._errors import CourseError
from lecturelib.course._notebooks import read_notebook
from lecturelib.course.homework._folders import assignments, notebook_in

STUDENT = re.compile(r"\w([\w .,'@()-]*[\w)])?")


def collect(root: Path, name: str, folder: Path, replace: bool) -> None:
    assignments(root, [name])
    expected = _graded_cells(read_notebook(notebook_in(root, "source", name)))
    handed_in: dict[str, list[Path]] = {}
    for entry in sorted(folder.iterdir()):
        if not _is_litter(entry.name):
            inside = sorted(entry.rglob("*.ipynb")) if entry.is_dir() else [entry]
            found = [p for p in inside if not any(map(_is_litter, p.relative_to(folder).parts))]
            handed_in.setdefault(entry.name if entry.is_dir() else entry.stem, []).extend(found)
    if not handed_in:
        raise CourseError(f"{folder} is empty. Put each notebook in it as STUDENT.ipynb.")

    refused = 0
    for student, paths in handed_in.items():
        try:
            print(f"{student}: {_take(root, name, student, paths, expected, replace)}")
        except (CourseError, OSError) as error:
            print(f"{student}: NOT COLLECTED. {error}")
            refused += 1
    if refused:
        raise CourseError(f"{refused} of {len(handed_in)} were not collected: see above.")


def _take(
    root: Path, name: str, student: str, paths: list[Path], expected: set[str], replace: bool
) -> str:
    if not STUDENT.fullmatch(student):
        raise CourseError("Rename it, using letters, digits, spaces and . , ' @ ( ) - _ only.")
    paths = [path for path in paths if path.suffix == ".ipynb"]
    paths = [path for path in paths if path.stem == name] or paths
    if len(paths) != 1:
        raise CourseError(f"There must be one .ipynb file, but there are {len(paths)}.")
    missing = expected - _graded_cells(read_notebook(paths[0]))
    if 2 * len(missing) > len(expected):
        raise CourseError(
            f"{paths[0]} lacks most of the cells of {name}. It is another assignment, or the "
            "answers were pasted into a new notebook: paste them into the released one."
        )
    target, content = notebook_in(root, "submitted", name, student), paths[0].read_bytes()
    report = "collected."
    if target.exists():
        if target.read_bytes() == content:
            return "collected before."
        if not replace:
            raise CourseError(f"It differs from {target}, which was kept. --replace takes it.")
        places = (root / "replaced" / student / f"{name}.{n}.ipynb" for n in itertools.count(1))
        kept = next(path for path in places if not path.exists())
        _write(kept, target.read_bytes())
        for made in ("autograded", "feedback"):
            _remove(root / made / student / name)
        report = f"replaced; the old one is {kept}. Manual marks are kept: look at them again."
    _write(target, content)
    if missing:
        report += (
            f" These cells were deleted, and grading puts them back: {', '.join(sorted(missing))}."
        )
    return report


def _graded_cells(notebook: Any) -> set[str]:
    try:
        tags = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
        return {tag.get("grade_id", "") for tag in tags if tag.get("grade")}
    except (AttributeError, TypeError) as error:
        raise CourseError("The notebook is damaged: its cells cannot be read.") from error


def _is_litter(name: str) -> bool:
    return name.startswith((".", "__")) or name.lower() in ("thumbs.db", "desktop.ini")


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
