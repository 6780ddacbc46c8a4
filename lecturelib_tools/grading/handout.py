"""Telling a student's work from what was handed out."""

import hashlib
import json
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.utils import compute_checksum, is_grade, is_solution, is_task

from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading.folders import notebook_in
from lecturelib_tools.grading.release import generate
from lecturelib_tools.notebooks import read_notebook

NBGRADERS_PLACEHOLDER = "YOUR ANSWER HERE"
# Digests of the questions and experiments as they stand in students' copies of earlier releases.
EARLIER_CELLS = Path(__file__).with_name("earlier_cells.txt")


class Handout:
    """An assignment as students got it."""

    def __init__(self, root: Path, name: str, *, gradebook: bool = False) -> None:
        self.name = name
        with tempfile.TemporaryDirectory() as draft:
            generate(root, name, draft, gradebook=gradebook)
            self.notebook = read_notebook(Path(draft, name, f"{name}.ipynb"))
            self.files = {path.read_bytes() for path in Path(draft).rglob("*") if path.is_file()}
        for cell in self.notebook.cells:
            if is_solution(cell) and "attachment:" not in cell.source:
                cell.pop("attachments", None)  # a model answer's pictures
        self.tagged = {cell_id(cell): cell for cell in self.notebook.cells if cell_id(cell)}
        self.graded = {key for key, cell in self.tagged.items() if is_grade(cell) or is_task(cell)}
        self.tests = {key for key in self.graded if is_test(self.tagged[key])}
        self._given = self._given_cells(root)

    def _given_cells(self, root: Path) -> set[str]:
        source = read_notebook(notebook_in(root, "source", self.name))
        cells = self.notebook.cells + [cell for cell in source.cells if not is_solution(cell)]
        if (released := notebook_in(root, "release", self.name)).is_file():
            cells += [cell for cell in read_notebook(released).cells if not cell_id(cell)]
        return {*map(cell_digest, cells), *EARLIER_CELLS.read_text(encoding="ascii").split()}

    def is_work(self, cell: Any) -> bool:
        if cell.source.strip() in ("", NBGRADERS_PLACEHOLDER) and not cell.get("attachments"):
            return False
        # A tagged cell carries the checksum that it was released with, whichever release that was.
        if cell_id(cell) and compute_checksum(cell) == cell.metadata.nbgrader.get("checksum"):
            return False
        return cell_digest(cell) not in self._given

    def work(self, notebook: Any) -> set[str]:
        return {cell_digest(cell) for cell in notebook.cells if self.is_work(cell)}

    def answer_cells(self, notebook: Any) -> dict[str, Any]:
        """Of a cell that was duplicated, the last copy counts."""
        wanted = [key for key, cell in self.tagged.items() if is_solution(cell)]
        return {cell_id(cell): cell for cell in notebook.cells if cell_id(cell) in wanted}

    def answered(self, notebook: Any) -> set[str]:
        return {key for key, cell in self.answer_cells(notebook).items() if self.is_work(cell)}

    def strays(self, notebook: Any) -> list[Any]:
        """Work that is not in an answer's cell."""
        answers = self.answer_cells(notebook).values()
        copied = set(map(cell_digest, answers))
        return [c for c in notebook.cells if self.is_work(c) and cell_digest(c) not in copied]

    def missing(self, notebook: Any) -> set[str]:
        return self.graded - set(map(cell_id, notebook.cells))

    def answer_digests(self, notebook: Any, other_files: list[Path]) -> dict[str, str]:
        """What each mark rests on. Text outside the answers could belong to any of them.

        The handout's text plays no part, so that correcting it withdraws nobody's marks.
        """
        answers = self.answer_cells(notebook)
        rest = [c for c in notebook.cells if c is not answers.get(cell_id(c)) and c.source.strip()]
        shared = [*map(cell_digest, rest), files_digest(other_files)]
        digests, code = {}, []
        for key, cell in self.tagged.items():
            own = [cell_digest(answers[key])] if key in answers else []
            if cell.cell_type == "code":
                code += own
            if key in self.graded or is_solution(cell):
                digests[key] = _digest([shared, code if cell.cell_type == "code" else own])
        return digests


def parse_notebook(content: bytes, name: str) -> Any:
    try:
        notebook = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
        for cell in notebook.cells:  # a damaged cell fails here, and not later
            cell_digest(cell)
            if cell_id(cell):
                compute_checksum(cell)
    except Exception as error:  # nbformat lets all kinds through, and the class must go on
        raise CourseError(f"{name} is damaged, or not a notebook. Ask for it again.") from error
    return notebook


def read_submitted(path: Path) -> Any:
    return parse_notebook(path.read_bytes(), str(path))


def cell_id(cell: Any) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def is_test(cell: Any) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def cell_digest(cell: Any) -> str:
    """Editors change line endings and trailing spaces unasked, so those do not count."""
    lines = [line.rstrip() for line in cell.source.strip().splitlines()]
    return _digest([lines, cell.get("attachments") or {}])


def files_digest(paths: list[Path]) -> str:
    return _digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths])


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
