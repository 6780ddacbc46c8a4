"""A small assignment whose kernel starts quickly, and made-up downloads of answers to it."""

import io
import zipfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook

from lecturelib_tools.grading.handout import Handout
from tests.homework.submissions import filled

RIGHT = "def double(x):\n    return 2 * x"
SOLVED = {"double": RIGHT, "why": "By symmetry.", "how": "By induction."}


def tagged(cell, name, points=None, *, solution=False):
    cell.metadata.nbgrader = {
        "grade": points is not None,
        "grade_id": name,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
        "task": False,
    } | ({} if points is None else {"points": points})
    return cell


def start_course(root, *names):
    """Each assignment has a test of 2 points, and written answers of 3 and 4. Returns a blank."""
    solution = "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION"
    test = "### BEGIN HIDDEN TESTS\nassert double(4) == 8\n### END HIDDEN TESTS\nassert double(1)"
    cells = [
        tagged(new_code_cell("import sys"), "setup"),
        tagged(new_code_cell(solution), "double", solution=True),
        tagged(new_code_cell(test), "double_check", 2),
        new_markdown_cell("Why?"),
        tagged(new_markdown_cell("A model answer."), "why", 3, solution=True),
        new_markdown_cell("How?"),
        tagged(new_markdown_cell("Another."), "how", 4, solution=True),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    for name in names:
        (root / "source" / name).mkdir(parents=True)
        source = new_notebook(cells=cells, metadata=kernel)
        nbformat.write(source, root / "source" / name / f"{name}.ipynb")
    return Handout(root, names[0]).notebook


def with_cell(notebook, place, cell):
    notebook = filled(notebook, {})
    notebook.cells.insert(place, cell)
    return notebook


def as_bytes(content):
    if isinstance(content, dict):
        content = nbformat.writes(content)
    return content.encode() if isinstance(content, str) else content


def zip_bytes(files, dated=(2026, 3, 1, 12, 0, 0)):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, item in files.items():
            archive.writestr(zipfile.ZipInfo(name, dated), as_bytes(item), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def download(path, files, **options):
    """A zip if `path` ends in .zip, and otherwise a folder."""
    path = Path(path)
    if path.suffix == ".zip":
        path.write_bytes(zip_bytes(files, **options))
        return path
    for name, item in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(as_bytes(item))
    return path


def give(root, name, student, comment=None, **points):
    """What the formgrader does when marks are typed in."""
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        for cell, score in points.items():
            grade = book.find_grade(cell, name, name, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                book.find_comment(cell, name, name, student).manual_comment = comment
        book.db.commit()
