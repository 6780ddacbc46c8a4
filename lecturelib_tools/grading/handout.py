"""The students' version of an assignment, and telling their work from what they were given."""

import hashlib
import re
import tempfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells
from nbgrader.utils import compute_checksum, is_grade, is_solution, is_task

from lecturelib_tools.cells import cell_tags
from lecturelib_tools.common import CourseError
from lecturelib_tools.grading.data_files import named_files
from lecturelib_tools.grading.folders import digest, files_digest, notebook_path
from lecturelib_tools.grading.nbgrader_api import preprocessor, run
from lecturelib_tools.notebooks import parse_notebook, read_notebook

# In place of nbgrader's placeholder, which looks like part of the question.
ANSWER_BOX = (
    '<div class="alert alert-info"><b>YOUR ANSWER HERE.</b> '
    "Double-click this box, delete all that is in it, and type your answer.</div>"
)
NBGRADER_PLACEHOLDER = "YOUR ANSWER HERE"
# Digests of the questions and experiments as they are in students' copies of earlier releases.
EARLIER_CELLS = Path(__file__).with_name("earlier_cells.txt")
PRIVATE_TAGS = {"notes", "remove-cell"}
CELL_METADATA = ("nbgrader", "deletable", "editable", "jupyter", "tags")  # all that students get


class Handout:
    """An assignment as students get it. A key is the id that nbgrader knows a cell by.

    `source_files` are all that lie beside the source. `files` are those that students get.
    `test_code` has each test with its hidden part.
    """

    def __init__(self, root: Path, name: str, *, gradebook: bool = False) -> None:
        self.name, self.source_path = name, notebook_path(root, "source", name)
        with tempfile.TemporaryDirectory() as draft:
            self.test_code = _generate(root, name, draft, gradebook=gradebook)
            folder = Path(draft, name)
            self.notebook = read_notebook(folder / f"{name}.ipynb")
            paths = (path for path in folder.rglob("*") if path.suffix != ".ipynb")
            files = sorted(filter(Path.is_file, paths))
            self.source_files = {path.relative_to(folder): path.read_bytes() for path in files}
        _remove_private_parts(self.notebook)
        self.files = self.files_named_in(cell.source for cell in self.notebook.cells)
        self.cells = {cell_id(cell): cell for cell in self.notebook.cells if cell_id(cell)}
        self.graded = {key for key, cell in self.cells.items() if is_grade(cell) or is_task(cell)}
        self.tests = {key for key in self.graded if is_test(self.cells[key])}
        self.source = read_notebook(self.source_path)
        self._given = self._given_cells(root)

    def files_named_in(self, texts: Iterable[str]) -> dict[Path, bytes]:
        return named_files("\n".join(texts), self.source_files, self.name)

    @cached_property
    def tests_digest(self) -> str:
        """A reference may use any of the source's code, and the files that it names."""
        code = [cell for cell in self.source.cells if cell.cell_type == "code"]
        points = {key: self.cells[key].metadata.nbgrader.points for key in self.graded}
        names = sorted(self.files | self.files_named_in(cell.source for cell in code))
        data = files_digest([self.source_path.parent / name for name in names])
        return digest([list(map(cell_digest, code)), points, data])

    def _given_cells(self, root: Path) -> set[str]:
        cells = self.notebook.cells + [cell for cell in self.source.cells if not is_solution(cell)]
        if (released := notebook_path(root, "release", self.name)).is_file():
            cells += [cell for cell in read_notebook(released).cells if not cell_id(cell)]
        return {*map(cell_digest, cells), *EARLIER_CELLS.read_text(encoding="ascii").split()}

    def is_work(self, cell: Any) -> bool:
        if cell.source.strip() in ("", NBGRADER_PLACEHOLDER) and not cell.get("attachments"):
            return False
        # A cell with a key has its checksum from the release that the student was given.
        if cell_id(cell) and compute_checksum(cell) == cell.metadata.nbgrader.get("checksum"):
            return False
        return cell_digest(cell) not in self._given

    def work(self, notebook: Any) -> set[str]:
        return {cell_digest(cell) for cell in notebook.cells if self.is_work(cell)}

    def answer_cells(self, notebook: Any) -> dict[str, Any]:
        """Of a cell that was duplicated, the last copy counts."""
        wanted = [key for key, cell in self.cells.items() if is_solution(cell)]
        return {cell_id(cell): cell for cell in notebook.cells if cell_id(cell) in wanted}

    def answered(self, notebook: Any) -> set[str]:
        return {key for key, cell in self.answer_cells(notebook).items() if self.is_work(cell)}

    def stray_cells(self, notebook: Any) -> list[Any]:
        """Work that is not in an answer's cell."""
        answers = self.answer_cells(notebook).values()
        copied = set(map(cell_digest, answers))
        return [c for c in notebook.cells if self.is_work(c) and cell_digest(c) not in copied]

    def missing(self, notebook: Any) -> set[str]:
        return self.graded - set(map(cell_id, notebook.cells))

    def answer_digests(self, notebook: Any, other_files: list[Path]) -> dict[str, str]:
        """For each cell, a digest of what its mark depends on.

        Text outside the answers could belong to any of them. The handout's own text is left out,
        so that correcting it withdraws nobody's marks.
        """
        answers = self.answer_cells(notebook)
        rest = [c for c in notebook.cells if c is not answers.get(cell_id(c)) and c.source.strip()]
        shared = [*map(cell_digest, rest), files_digest(other_files)]
        digests, code = {}, []
        for key, cell in self.cells.items():
            own = [cell_digest(answers[key])] if key in answers else []
            if cell.cell_type == "code":
                code += own
            if key in self.graded or is_solution(cell):
                digests[key] = digest([shared, code if cell.cell_type == "code" else own])
        return digests


def _generate(root: Path, name: str, folder: str, *, gradebook: bool) -> dict[str, str]:
    """Write nbgrader's student version under `folder`, and return the whole code of each test."""
    tests: dict[str, str] = {}

    def keep_tests(notebook: Any) -> None:  # by now, nbgrader has expanded any AUTOTEST lines
        tests.update({cell_id(cell): cell.source for cell in notebook.cells if is_test(cell)})

    steps = [preprocessor(_fill_identity, name), *GenerateAssignment.preprocessors.default()]
    steps.insert(steps.index(SaveCells), preprocessor(keep_tests))
    settings: dict[str, Any] = {
        "CourseDirectory": {"release_directory": folder, "notebook_id": name},
        "GenerateAssignment": {"no_database": not gradebook, "preprocessors": steps},
        "ClearSolutions": {"text_stub": ANSWER_BOX},
        "SaveCells": {"enabled": gradebook},
    }
    try:
        run(GenerateAssignment, root, name, **settings)
    except CourseError as error:
        source = notebook_path(root, "source", name)
        raise CourseError(f"nbgrader refused {source}. {error}") from None
    return tests


def _remove_private_parts(notebook: Any) -> None:
    """Remove what nbgrader leaves in: notes, a model answer's pictures, and editors' metadata."""
    notebook.cells = [cell for cell in notebook.cells if not is_private(cell)]
    for cell in notebook.cells:
        for key in set(cell.metadata) - set(CELL_METADATA):
            del cell.metadata[key]
        links = unquote(cell.source)
        for picture, content in cell.pop("attachments", {}).items():
            if f"attachment:{unquote(picture)}" in links:
                cell.setdefault("attachments", {})[picture] = content
    for key in set(notebook.metadata) - {"kernelspec", "language_info"}:
        del notebook.metadata[key]


def is_private(cell: Any) -> bool:
    """Whether students do not get the cell. Grading needs every cell that is answered or marked."""
    is_needed = is_solution(cell) or is_grade(cell) or is_task(cell)
    return bool(cell_tags(cell) & PRIVATE_TAGS) and not is_needed


def _fill_identity(notebook: Any, name: str) -> None:
    """Fill in `homework.identify()`. New hints, inputs and wording leave the edition the same."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    solutions = "\n".join(cell.source for cell in code if is_solution(cell))
    edition = hashlib.sha256(solutions.encode()).hexdigest()[:12]
    call = f'homework.identify("{name}", "{edition}")'
    for cell in code:
        cell.source = re.sub(r"homework\.identify\([^)]*\)", call, cell.source)


def parse_submitted(content: bytes, name: str) -> Any:
    """A student's notebook. A damaged cell fails here, and not in the middle of grading."""
    notebook = parse_notebook(content, name)
    try:
        for cell in notebook.cells:
            cell_digest(cell)
            if cell_id(cell):
                compute_checksum(cell)
    except Exception as error:
        raise CourseError(f"{name} is damaged in one of its cells. Get it again.") from error
    return notebook


def read_submitted(path: Path) -> Any:
    return parse_submitted(path.read_bytes(), str(path))


def cell_id(cell: Any) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def is_test(cell: Any) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def cell_digest(cell: Any) -> str:
    """Editors change line endings and trailing spaces unasked, so those do not count."""
    lines = [line.rstrip() for line in cell.source.strip().splitlines()]
    return digest([lines, cell.get("attachments") or {}])
