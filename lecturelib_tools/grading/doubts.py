"""Reasons why a blank answer or a failed test may not deserve its 0."""

import re
from collections.abc import Iterator
from typing import Any

from nbgrader.utils import is_solution

from lecturelib_tools.grading.handout import Handout, cell_id, is_test, read_submitted
from lecturelib_tools.grading.submissions import Submission

CODE = re.compile(r"^\s*(def|class|return|import) ", re.MULTILINE)
PROSE = re.compile(r"""#.*\w|"{3}|'{3}|print\(|Markdown\(""")
# Errors that may be the fault of the grader's machine, and not of the student.
TOO_SLOW = re.compile(r"CellTimeoutError|KeyboardInterrupt|MemoryError")
NOT_HERE = re.compile(r"(ModuleNotFound|Import|FileNotFound|StdinNotImplemented)Error.*")
Doubt = tuple[str, set[str]]  # a reason, and the cells whose marks it bears on


def find_doubts(submission: Submission, handout: Handout) -> Iterator[Doubt]:
    notebook = read_submitted(submission.notebook())
    if others := [path.name for path in submission.other_files()]:
        folder = submission.other_folder.relative_to(submission.root).as_posix()
        yield f"Also handed in {', '.join(others)}: see {folder}.", handout.graded
    yield from _misplaced(notebook, handout)
    yield from _dropped(submission, notebook, handout)
    last_copies = list(dict.fromkeys(map(cell_id, reversed(notebook.cells))))[::-1]
    order = [key for key in last_copies if key in handout.tagged]
    if order != [key for key in handout.tagged if key in order]:
        yield "Cells were moved, so a test may have run before its answer.", handout.tests
    for cell in (cell for cell in notebook.cells if cell_id(cell) in handout.tests):
        if any("✓" in output.get("text", "") for output in cell.get("outputs", [])):
            yield f"{cell_id(cell)} fails here, but showed the student a ✓.", {cell_id(cell)}
    for reason in dict.fromkeys(_mishaps(read_submitted(submission.notebook("autograded")))):
        yield reason, handout.tests


def _misplaced(notebook: Any, handout: Handout) -> Iterator[Doubt]:
    written = handout.graded - handout.tests
    if strays := handout.strays(notebook):
        code = any(cell.cell_type == "code" or CODE.search(cell.source) for cell in strays)
        more = f" and {len(strays) - 1} more" * (len(strays) > 1)
        reason = f"There is work outside the answer cells: {_quoted(strays[0].source)}{more}."
        yield reason, handout.graded if code else written
    for key, cell in handout.answer_cells(notebook).items():
        given = handout.tagged[key]
        added = [line for line in cell.source.splitlines() if line.strip() not in given.source]
        if key not in written and any(map(PROSE.search, added)):
            yield f"The code of {key} has comments or text, which may be an answer.", written


def _dropped(submission: Submission, notebook: Any, handout: Handout) -> Iterator[Doubt]:
    """Work in an earlier version, which a student may have left out by mistake."""
    for path in submission.earlier_versions():
        earlier, where = read_submitted(path), path.relative_to(submission.root).as_posix()
        if lost := handout.answered(earlier) - handout.answered(notebook):
            code = any(handout.tagged[key].cell_type == "code" for key in lost)
            reason = f"Blank now, but answered in {where}: {', '.join(sorted(lost))}."
            yield reason, lost | handout.tests if code else lost
        for _, cells in _misplaced(earlier, handout):
            yield f"{where} may have work outside its answer cells.", cells


def _mishaps(graded: Any) -> Iterator[str]:
    for cell in graded.cells:
        outputs = cell.get("outputs", [])
        errors = [f"{out.ename}: {out.evalue}" for out in outputs if out.output_type == "error"]
        for error in errors:
            if TOO_SLOW.search(error):
                yield "A cell ran out of time or memory."
            elif found := NOT_HERE.search(error):
                yield f"The code needs something that is not here: {_quoted(found[0], 80)}."
            elif is_solution(cell) and not error.startswith("NotImplementedError"):
                yield f"The cell of {cell_id(cell)} stopped before its end: {_quoted(error, 80)}."
            elif is_test(cell) and error.startswith("NameError"):
                yield f"{cell_id(cell)} did not find its answer: {_quoted(error, 80)}."
        if is_test(cell) and not errors and any(out.get("name") == "stderr" for out in outputs):
            yield f"{cell_id(cell)} passed, but lost its points to a warning."


def _quoted(text: str, most: int = 40) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return f'"{line[:most]}{"…" * (len(line) > most)}"'
