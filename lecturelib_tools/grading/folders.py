"""nbgrader's folders, and starting an assignment in them."""

import re
from pathlib import Path

from lecturelib._common.files import write_whole
from lecturelib_tools.errors import CourseError
from lecturelib_tools.notebooks import read_notebook

TEMPLATE = Path(__file__).with_name("template.ipynb")
# nbgrader puts names into glob patterns.
ASSIGNMENT = re.compile(r"\w[\w-]*")


def notebook_in(root: Path, step: str, name: str, student: str = "") -> Path:
    return root / step / student / name / f"{name}.ipynb"


def assignments(root: Path, names: list[str]) -> list[str]:
    """`names`, checked to exist, or with no names, every assignment."""
    folders = sorted(path.name for path in (root / "source").glob("*"))
    known = [name for name in folders if notebook_in(root, "source", name).is_file()]
    if not known:
        raise CourseError(
            f"There is no assignment in {root / 'source'}. Go to the folder that holds "
            "homework/source, give --root, or start one with `lecturelib homework new NAME`."
        )
    for name in names or known:
        if name not in known:
            path = notebook_in(root, "source", name)
            raise CourseError(f"There is no {path}. The assignments are: {', '.join(known)}.")
        _check_name(name)
    return names or known


def students(root: Path, step: str, name: str) -> list[str]:
    folders = sorted(path.name for path in (root / step).glob("*"))
    return [student for student in folders if notebook_in(root, step, name, student).is_file()]


def new(root: Path, name: str, model: Path | None) -> None:
    _check_name(name)
    target, model = notebook_in(root, "source", name), model or TEMPLATE
    if target.exists():
        raise CourseError(f"{target} exists, and was kept. Choose another name.")
    if not any("BEGIN SOLUTION" in cell.source for cell in read_notebook(model).cells):
        raise CourseError(f"{model} has no solutions. Name a notebook under source/, not release/.")
    target.parent.mkdir(parents=True, exist_ok=True)
    write_whole(target, model.read_bytes())
    print(f"Made {target}. Edit it, then run: lecturelib homework release {name}")


def _check_name(name: str) -> None:
    if not ASSIGNMENT.fullmatch(name):
        raise CourseError(f"{name!r} cannot name an assignment. Use letters, digits, - and _.")
