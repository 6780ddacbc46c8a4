"""`lecturelib homework release`: write the students' notebook and its checks."""

import re
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.utils import compute_checksum, is_grade, is_solution

from lecturelib_tools.common import CourseError, write_file
from lecturelib_tools.grading.folders import assignments, notebook_path
from lecturelib_tools.grading.handout import Handout
from lecturelib_tools.notebooks import clean, execute, notebook_bytes, read_notebook

PRINT_CHECKS = "from lecturelib.course import _checks\nprint(_checks.dumps(_checks.RECORDED))"
# What remains of a solution or a hidden test if a marker is mistyped or forgotten.
LEAK = re.compile(r"(?i:\b(BEGIN|END)\W+(SOLUTION|HIDDEN|MARK SCHEME))|homework\.mark\(")


def release(root: Path, names: list[str]) -> None:
    for name in assignments(root, names):
        target = notebook_path(root, "release", name)
        if target.exists() and _has_answers(read_notebook(target)):
            raise CourseError(f"{target} holds someone's answers, and was kept. Move it away.")
        handout = Handout(root, name)
        _refuse_mistakes(handout)
        clean(handout.notebook)
        files = handout.files | {
            Path(target.name): notebook_bytes(handout.notebook),
            Path("checks.json"): _record_checks(root, name),
        }
        for path, content in files.items():
            write_file(target.parent / path, content)
        cells = [cell for cell in handout.notebook.cells if is_grade(cell)]
        points = sum(cell.metadata.nbgrader.points for cell in cells)
        manual = sum(cell.metadata.nbgrader.points for cell in cells if is_solution(cell))
        print(f"{target.parent}: {points:g} points, {points - manual:g} automatic", flush=True)
        made = {path.parts[0] for path in files}
        for path in sorted(target.parent.iterdir()):
            if path.name not in made and not path.name.startswith("."):
                print(f"  {path.name} is not from the source. Remove it before you hand this out.")


def _refuse_mistakes(handout: Handout) -> None:
    """Raise if students would see a solution, or pass a check that earns nothing."""
    name = handout.name
    for number, cell in enumerate(handout.notebook.cells, 1):
        if leak := LEAK.search(cell.source):
            raise CourseError(
                f"Students would see {leak[0]!r} in cell {number} of {name}, so it was not "
                "released. Check the cell's BEGIN and END lines against the template's."
            )
        if "homework.check(" in cell.source and cell.cell_type == "code" and not is_grade(cell):
            raise CourseError(
                f"Cell {number} of {name} holds a check, but would earn no marks. "
                'Make its type "Autograder tests".'
            )


def _record_checks(root: Path, name: str) -> bytes:
    """Run the source, which proves that its solutions pass, and keep what `mark` recorded."""
    source = notebook_path(root, "source", name)
    notebook = read_notebook(source)
    notebook.cells.append(nbformat.v4.new_code_cell(PRINT_CHECKS))
    execute(notebook, source)
    printed = [out.text for out in notebook.cells[-1].outputs if out.get("name") == "stdout"]
    return ("".join(printed).rstrip() + "\n").encode()


def _has_answers(notebook: Any) -> bool:
    answers = (cell for cell in notebook.cells if is_solution(cell))
    return any(compute_checksum(c) != c.metadata.nbgrader.get("checksum") for c in answers)
