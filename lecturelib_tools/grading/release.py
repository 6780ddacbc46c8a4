"""From a source with solutions to the students' notebook and its checks."""

import hashlib
import re
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.utils import compute_checksum, is_grade, is_solution

from lecturelib._common.files import write_whole
from lecturelib.course._record import FILE
from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading.converters import run
from lecturelib_tools.grading.folders import assignments, notebook_in
from lecturelib_tools.notebooks import clean, execute, read_notebook

DUMP = "from lecturelib.course import _record\nprint(_record.dumps(_record.RECORDS))"
# What is left of the author's part if a marker is mistyped or forgotten.
LEAK = re.compile(r"(?i:\b(BEGIN|END)\W+(SOLUTION|HIDDEN|MARK SCHEME))|homework\.mark\(")
# A bare line of text looks like part of the question.
ANSWER_BOX = (
    '<div class="alert alert-info"><b>YOUR ANSWER HERE.</b> '
    "Double-click this box, delete all that is in it, and type your answer.</div>"
)


def release(root: Path, names: list[str]) -> None:
    for name in assignments(root, names):
        target = notebook_in(root, "release", name)
        if target.exists() and _has_answers(read_notebook(target)):
            raise CourseError(f"{target} holds someone's answers, and was kept. Move it away.")
        files = _student_files(root, name) | {Path(FILE): _record_checks(root, name)}
        for path, content in files.items():
            (target.parent / path).parent.mkdir(parents=True, exist_ok=True)
            write_whole(target.parent / path, content)
        cells = [cell for cell in read_notebook(target).cells if is_grade(cell)]
        points = sum(cell.metadata.nbgrader.points for cell in cells)
        manual = sum(cell.metadata.nbgrader.points for cell in cells if is_solution(cell))
        print(f"{target.parent}: {points:g} points, {points - manual:g} automatic", flush=True)
        for path in sorted(target.parent.iterdir()):
            made = {file.parts[0] for file in files}
            if path.name not in made and not path.name.startswith("."):
                print(f"  {path.name} is not from the source. Remove it before you hand this out.")


def generate(root: Path, name: str, folder: str, *, gradebook: bool) -> None:
    """Write nbgrader's student version under `folder`. The gradebook gets the hidden tests."""
    steps = [partial(_fill_identity, name), *GenerateAssignment.preprocessors.default()]
    settings: dict[str, Any] = {
        "CourseDirectory": {"release_directory": folder, "notebook_id": name},
        "GenerateAssignment": {"no_database": not gradebook, "preprocessors": steps},
        "ClearSolutions": {"text_stub": ANSWER_BOX},
        "SaveCells": {"enabled": gradebook},
    }
    try:
        run(GenerateAssignment, root, name, **settings)
    except CourseError as error:
        raise CourseError(
            f"nbgrader refused {notebook_in(root, 'source', name)}. {error}"
        ) from None


def _fill_identity(name: str, notebook: Any, resources: Any) -> tuple[Any, Any]:
    """The edition is a digest of the solutions, so it outlasts new hints, inputs and wording."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    solutions = "\n".join(cell.source for cell in code if is_solution(cell))
    edition = hashlib.sha256(solutions.encode()).hexdigest()[:12]
    call = f'homework.identify("{name}", "{edition}")'
    for cell in code:
        cell.source = re.sub(r"homework\.identify\([^)]*\)", call, cell.source)
    return notebook, resources


def _student_files(root: Path, name: str) -> dict[Path, bytes]:
    with tempfile.TemporaryDirectory() as draft:
        generate(root, name, draft, gradebook=False)
        folder = Path(draft, name)
        files = {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
        notebook = read_notebook(folder / f"{name}.ipynb")
    for number, cell in enumerate(notebook.cells, 1):
        if is_solution(cell) and "attachment:" not in cell.source:
            cell.pop("attachments", None)  # nbgrader leaves a model answer's pictures in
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
    clean(notebook)
    return files | {Path(f"{name}.ipynb"): (nbformat.writes(notebook) + "\n").encode()}


def _record_checks(root: Path, name: str) -> bytes:
    """Run the source, which proves that its solutions pass, and keep what `mark` recorded."""
    source = notebook_in(root, "source", name)
    notebook = read_notebook(source)
    notebook.cells.append(nbformat.v4.new_code_cell(DUMP))
    execute(notebook, source)
    printed = [out.text for out in notebook.cells[-1].outputs if out.get("name") == "stdout"]
    return ("".join(printed).rstrip() + "\n").encode()


def _has_answers(notebook: Any) -> bool:
    answers = (cell for cell in notebook.cells if is_solution(cell))
    return any(compute_checksum(c) != c.metadata.nbgrader.get("checksum") for c in answers)
