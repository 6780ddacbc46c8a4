"""Which lessons to publish, in what order, and with what words. See docs/publishing.md."""

import contextlib
import io
import re
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from lecturelib._common.files import COURSE_ROOT
from lecturelib_tools.cells import blank_your_turn, cell_role, is_your_turn
from lecturelib_tools.common import CourseError
from lecturelib_tools.copies.init import init
from lecturelib_tools.notebooks import read_notebook

LESSONS = "notebooks/[0-9][0-9]_*.ipynb"
ASSETS = Path(__file__).with_name("assets")
LESSON_LINK = re.compile(r"(?<!!)\[([^][]+)\]\((?:\./)?([^/:()#]+\.ipynb)[^)]*\)")
NEXT = re.compile(rf"\*\*Next:\*\*.*?{LESSON_LINK.pattern}.*(?:\n.+)*")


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


def find_lessons(course: Path) -> list[Path]:
    found, paths = sorted(course.glob(LESSONS)), []
    for path in found:  # a duplicate, such as 05_hard_margin-Copy1.ipynb, is somebody's own
        if any(other != path and path.stem.startswith(other.stem) for other in found):
            print(f"Leaving out {path.name}, which is named like a copy of a lesson.")
        else:
            paths.append(path)
    return _in_order(paths)


def choose_lessons(paths: list[Path], numbers: list[int] | None) -> list[Path]:
    known = sorted({int(path.name[:2]) for path in paths})
    if unknown := set(numbers or ()) - set(known):
        raise CourseError(
            f"There is no lesson {min(unknown)}. Choose from {', '.join(map(str, known))}."
        )
    return [path for path in paths if not numbers or int(path.name[:2]) in numbers]


def _in_order(paths: list[Path]) -> list[Path]:
    """Follow the "Next" links from the first lesson. What they do not reach comes last."""
    following = {}
    for path in [*COURSE_ROOT.glob(LESSONS), *paths]:  # ours bridge a lesson that was deleted
        link = NEXT.search(path.read_text(encoding="utf-8", errors="replace"))
        following[path.name] = unquote(link[2]) if link else ""
    order: list[str] = []
    for path in [paths[0], *sorted(paths, key=lambda path: path.name in following.values())]:
        name = path.name
        while name in following and name not in order:
            order.append(name)
            name = following[name]
    return sorted(paths, key=lambda path: order.index(path.name))


def make_public(notebook: Any, name: str, lessons: list[Path]) -> None:
    """Blank the answers of the lesson `name`, and leave no link to one that is not in `lessons`."""
    names = [path.name for path in lessons]

    def mend_next(link: re.Match[str]) -> str:
        if unquote(link[2]) in names:
            return link[0]
        if name not in names[:-1]:
            return ""
        following = lessons[names.index(name) + 1]
        return f"**Next:** [{_title(following)}]({quote(following.name)})."

    def mend_link(link: re.Match[str]) -> str:
        return link[0] if unquote(link[2]) in names else link[1]

    for cell in notebook.cells:
        if is_your_turn(cell):
            cell.source = blank_your_turn(cell, name)
        elif cell.cell_type == "markdown":
            cell.source = LESSON_LINK.sub(mend_link, NEXT.sub(mend_next, cell.source))


def _title(lesson: Path) -> str:
    cells = (cell for cell in read_notebook(lesson).cells if cell.cell_type == "markdown")
    shown = "\n".join(cell.source for cell in cells if cell_role(cell) not in ("skip", "notes"))
    heading = re.search("^# (.+)", shown, re.MULTILINE)
    return heading[1] if heading else lesson.stem


def reworded(cell: Any, lacks: tuple[str, ...] = ("without_python", "without_code")) -> str:
    """The cell's text, with other words in place of those that ask for what the reader lacks."""
    text = str(cell.source)
    for lack in lacks:
        for words, instead in cell.metadata.get("lecturelib", {}).get(lack, {}).items():
            text = text.replace(words, instead)
    return text
