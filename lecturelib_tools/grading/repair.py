"""Steps added to nbgrader's own. Each takes and returns a notebook and its resources."""

import copy
import html
import re
import uuid
from typing import Any
from urllib.parse import unquote

import nbformat
from nbgrader.utils import is_grade, is_locked, is_solution

from lecturelib_tools.grading.handout import Handout, cell_id, is_test
from lecturelib_tools.notebooks import clean

NOTICE = "for-the-marker"
PICTURE = re.compile(r"(!\[[^\]]*\]\(attachment:([^)\s]+)[^)]*\))")


def sort_out_cells(handout: Handout, notebook: Any, resources: Any) -> tuple[Any, Any]:
    """Leave one cell with each of the handout's tags, and keep all the student's text in sight."""
    last, cells = {cell_id(cell): cell for cell in notebook.cells}, []
    for cell in notebook.cells:
        given, is_work = handout.tagged.get(cell_id(cell)), handout.is_work(cell)
        if given is None or cell is not last[cell_id(cell)]:
            cell.metadata.pop("nbgrader", None)
            cells.append(_shown(notebook, cell) if cell.cell_type == "raw" else cell)
            continue
        if is_solution(given) and is_work:
            cell.metadata.nbgrader = copy.deepcopy(given.metadata.nbgrader)
            cells.append(cell)
            continue
        if is_work:  # typed into a cell that grading restores
            cells.append(_shown(notebook, cell))
        # nbgrader knows a blank answer only if it is today's placeholder, to the letter.
        cells.append(_copy_for(notebook, given))
    notebook.cells = cells
    return notebook, resources


def restore_deleted(released: Any, notebook: Any, resources: Any) -> tuple[Any, Any]:
    """Put back deleted tests, imports and written answers, or they could not be marked.

    Each goes as late as it can, since the student may have answered in a cell of their own.
    """
    place = len(notebook.cells)
    for cell in reversed(released.cells):
        present = [cell_id(other) for other in notebook.cells]
        if cell_id(cell) and cell_id(cell) in present:
            place = present.index(cell_id(cell))
        elif is_grade(cell) or is_locked(cell):
            notebook.cells.insert(place, _copy_for(notebook, cell))
    return notebook, resources


def missing_pictures(notebook: Any, resources: Any) -> tuple[Any, Any]:
    """Copying a cell's text leaves its pictures behind, and nbconvert then makes no page at all."""
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        for link, name in PICTURE.findall(cell.source):
            if picture := cell.get("attachments", {}).get(unquote(name)):
                cell.attachments[name] = picture
            else:
                cell.source = cell.source.replace(link, "*(A picture is missing here.)*")
    return notebook, resources


def still_pictures(notebook: Any, resources: Any) -> tuple[Any, Any]:
    clean(notebook)
    return notebook, resources


def plain_errors(notebook: Any, resources: Any) -> tuple[Any, Any]:
    """A test's traceback quotes its hidden lines, so keep only the message."""
    for cell in notebook.cells:
        if is_test(cell):
            for error in (out for out in cell.outputs if out.output_type == "error"):
                said = re.sub(r"^AssertionError: (?=.)", "", f"{error.ename}: {error.evalue}")
                slow = error.ename in ("CellTimeoutError", "KeyboardInterrupt")
                error.traceback = [
                    "Stopped: this took too long. An endless loop?" if slow else said
                ]
    return notebook, resources


def add_notice(notebook: Any, lines: list[str]) -> None:
    """For the marker, at the top of the formgrader's page."""
    text = "".join(f"<p>{_as_text(' '.join(line.split()))}</p>" for line in lines)
    notebook.cells.insert(0, _new_cell(notebook, f'<div class="alert alert-warning">{text}</div>'))
    notebook.cells[0].metadata.tags = [NOTICE]


def remove_notice(notebook: Any, resources: Any) -> tuple[Any, Any]:
    notebook.cells = [c for c in notebook.cells if NOTICE not in c.metadata.get("tags", [])]
    return notebook, resources


def _shown(notebook: Any, cell: Any) -> Any:
    return _new_cell(notebook, f"<pre>{_as_text(cell.source)}</pre>")


def _as_text(text: str) -> str:
    return html.escape(text).replace("$", "<span>$</span>").replace("\n", "&#10;")


def _new_cell(notebook: Any, source: str) -> Any:
    return _copy_for(notebook, nbformat.v4.new_markdown_cell(source))


def _copy_for(notebook: Any, cell: Any) -> Any:
    """Ids must be unique, and notebooks in the older format that Colab saves have none."""
    cell = copy.deepcopy(cell)
    cell.pop("id", None)
    if notebook.nbformat_minor >= 5:
        cell.id = uuid.uuid4().hex[:8]
    return cell
