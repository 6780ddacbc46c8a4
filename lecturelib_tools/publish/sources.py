"""Finding the notebooks and the downloads to publish. See docs/publishing.md."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lecturelib._common.files import COURSE_ROOT
from lecturelib_tools.cells import blank_your_turn, is_your_turn
from lecturelib_tools.common import CourseError
from lecturelib_tools.copies.contents import course_files, for_students, released_files
from lecturelib_tools.copies.init import init

LESSONS = "notebooks/[0-9][0-9]_*.ipynb"
ASSETS = Path(__file__).with_name("assets")


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


@contextlib.contextmanager
def course_folder() -> Iterator[Path]:
    """The course that the user is in, or else a temporary copy of the packaged one."""
    here = Path.cwd()
    for folder in (here.parent if here.name == "notebooks" else here, here / "kernel-course"):
        if any(folder.glob(LESSONS)):
            print(f"Using the notebooks in {folder / 'notebooks'}.", flush=True)
            yield folder.resolve()
            return
    print("There is no course in this folder. Using the packaged notebooks.", flush=True)
    # A lesson may write files, so it never runs inside the installed package.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as copy:
        with contextlib.redirect_stdout(io.StringIO()):
            init(Path(copy))
        yield Path(copy).resolve()


def choose_lessons(course: Path, numbers: list[int] | None) -> list[Path]:
    found, paths = sorted(course.glob(LESSONS)), []
    for path in found:  # a duplicate, such as 05_hard_margin-Copy1.ipynb, is somebody's own
        if any(other != path and path.stem.startswith(other.stem) for other in found):
            print(f"Leaving out {path.name}, which is named like a copy of a lesson.")
        else:
            paths.append(path)
    known = sorted({int(path.name[:2]) for path in paths})
    if unknown := set(numbers or ()) - set(known):
        raise CourseError(
            f"There is no lesson {min(unknown)}. Choose from {', '.join(map(str, known))}."
        )
    return [path for path in paths if not numbers or int(path.name[:2]) in numbers]


def blank_answers(notebook: Any, lesson: str) -> None:
    for cell in filter(is_your_turn, notebook.cells):
        cell.source = blank_your_turn(cell, lesson)


def download(course: Path, name: Path) -> bytes | None:
    """What a link to this file publishes: a data file, or homework as it was handed out."""
    if name.is_relative_to("data"):
        return (course / name).read_bytes()
    if not name.is_relative_to("homework/release"):
        return None
    assignment = Path(*name.parts[:3])
    released = released_files(course / assignment)
    if not released:  # a copy that `init` made has no record, but the package has the original
        return course_files(COURSE_ROOT).get(name)
    is_released = name.relative_to(assignment).as_posix() in released
    return for_students(course, name) if is_released else None


def without_python(cell: Any) -> str:
    """The cell's text, with other words in place of those that need a running notebook."""
    text = str(cell.source)
    for words, instead in cell.metadata.get("lecturelib", {}).get("without_python", {}).items():
        text = text.replace(words, instead)
    return text
