"""Finding the notebooks to publish, and reading their cells' tags. See docs/publishing.md."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lecturelib_tools.common import CourseError
from lecturelib_tools.copies.init import init

LESSONS = "notebooks/[0-9][0-9]_*.ipynb"
ROLES = ("skip", "notes", "your-turn", "slide", "fragment")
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
    paths = sorted(course.glob(LESSONS))
    known = sorted({int(path.name[:2]) for path in paths})
    if unknown := set(numbers or ()) - set(known):
        raise CourseError(
            f"There is no lesson {min(unknown)}. Choose from {', '.join(map(str, known))}."
        )
    return [path for path in paths if not numbers or int(path.name[:2]) in numbers]


def cell_role(cell: Any) -> str:
    """One of ROLES, or "" for an ordinary cell."""
    tags = {*cell.metadata.get("tags", []), cell.metadata.get("slideshow", {}).get("slide_type")}
    if "remove-cell" in tags:
        return "skip"
    return next((role for role in ROLES if role in tags), "")


def without_python(cell: Any) -> str:
    """The cell's text, with other words in place of those that need a running notebook."""
    text = str(cell.source)
    for words, instead in cell.metadata.get("lecturelib", {}).get("without_python", {}).items():
        text = text.replace(words, instead)
    return text
