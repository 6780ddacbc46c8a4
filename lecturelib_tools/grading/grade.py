"""`lecturelib homework grade`: autograding, into nbgrader's gradebook, homework/gradebook.db."""

import copy
import html
import re
import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbgrader import preprocessors
from nbgrader.converters import Autograde
from nbgrader.utils import is_grade, is_locked, is_solution

from lecturelib_tools.common import CourseError, write_file
from lecturelib_tools.grading import status
from lecturelib_tools.grading.folders import Submission, assignments, students
from lecturelib_tools.grading.handout import Handout, cell_id, read_submitted
from lecturelib_tools.grading.hidden_tests import prepare_tests, run_notebook
from lecturelib_tools.grading.kernel import sandbox_command
from lecturelib_tools.grading.nbgrader_api import open_grades, preprocessor, run_on
from lecturelib_tools.notebooks import clean, notebook_bytes, use_this_environment

PICTURE = re.compile(r"(!\[[^\]]*\]\(attachment:([^)\s]+)[^)]*\))")


def grade(root: Path, name: str, again: bool, timeout: int, trust: bool) -> None:
    assignments(root, [name])
    if timeout < 1:
        raise CourseError(f"--timeout must be 1 second or more, not {timeout}.")
    everyone = [Submission(root, name, student) for student in students(root, "submitted", name)]
    if not everyone:
        raise CourseError(f"Nobody's {name} is in. Run: lecturelib homework collect {name} FOLDER")
    sandbox = [] if trust else sandbox_command(root)
    use_this_environment()  # for the source's kernel, and for alembic, which a new gradebook runs
    handout = Handout(root, name, gradebook=True)
    due = [one for one in everyone if again or not status.is_current(one, handout)]
    tests, failed = prepare_tests(handout) if due else {}, []
    execute = preprocessor(run_notebook, handout, tests, sandbox, timeout)
    for one in due:
        try:
            result = _grade_one(one, handout, execute)
            counts = f"{result.automatic:g} automatic points, {len(result.unmarked)} to mark."
            print(f"{one.student}: {counts}", *result.reasons, sep="\n  ", flush=True)
        except CourseError as error:
            print(f"{one.student}: NOT GRADED. {error}", flush=True)
            failed.append(one.student)
    done = len(everyone) - len(due)
    if done:
        print(f"{done} graded before, by the same tests. --again regrades them.")
    if failed:
        raise CourseError(
            f"Not graded: {', '.join(failed)}. If a notebook stops its kernel, remove the cause "
            "in a copy named STUDENT.ipynb, collect that with --replace, and grade again."
        )


def _grade_one(submission: Submission, handout: Handout, execute: Any) -> status.Status:
    with open_grades(submission) as grades:
        before = {grade.name: grade.auto_score for grade in grades}
        if grades:
            changed = status.changed_answers(submission, handout, grades)
            _withdraw_marks(submission, grades, changed, "the work")
    receipt, notebook = submission.receipt(), read_submitted(submission.notebook())
    receipt.answers = handout.answer_digests(notebook, submission.other_files())
    receipt.graded, digest = "", submission.digest()  # in case this run is cut short
    submission.save(receipt)
    submission.remove_results("feedback")
    _autograde(submission, handout, execute)
    with open_grades(submission) as grades:
        # A mark that overruled a test is out of date if the test now gives another score.
        changed = {g.name for g in grades if g.auto_score not in (before.get(g.name), g.score)}
        _withdraw_marks(submission, grades, changed & handout.tests, "the test's result")
        flagged = status.cells_to_mark(status.review_flags(submission, handout, grades), grades)
        for grade in grades:
            grade.needs_manual_grade = grade.name in flagged
    receipt = submission.receipt()
    receipt.graded, receipt.tests = digest, handout.tests_digest
    submission.save(receipt)
    result = status.status_of(submission, handout)
    _show_in_formgrader(submission, result.reasons)
    return result


def _autograde(submission: Submission, handout: Handout, execute: Any) -> None:
    """Repair the notebook, run it with the hidden tests, and put its scores in the gradebook."""
    repair = [
        preprocessors.ClearOutput,
        preprocessor(_deduplicate_cells, handout),
        preprocessor(_restore_deleted_cells, handout),
        preprocessors.OverwriteKernelspec,
        preprocessors.OverwriteCells,
        preprocessors.CheckCellMetadata,
    ]
    default = Autograde.autograde_preprocessors.default()
    score = [execute if step is preprocessors.Execute else step for step in default]
    score += [preprocessor(clean), preprocessor(_fix_missing_pictures)]
    settings = {"sanitize_preprocessors": repair, "autograde_preprocessors": score}
    run_on(submission, Autograde, "autograded", handout.files, Autograde=settings)


def _withdraw_marks(submission: Submission, grades: list[Any], keys: set[str], what: str) -> None:
    """Move these cells' marks and comments from the gradebook to the receipt."""
    receipt, old = submission.receipt(), defaultdict(list)
    for grade in grades:
        if grade.name in keys and (grade.manual_score is not None or grade.extra_credit):
            old[grade.name].append(f"the mark {grade.score:g} of {grade.max_score:g}")
            grade.manual_score = grade.extra_credit = None
    for comment in grades[0].notebook.comments if keys else []:
        if comment.name in keys and comment.manual_comment:
            old[comment.name].append(f'the comment "{comment.manual_comment}"')
            comment.manual_comment = None
    for key, given in old.items():
        latest = f"Before {what} changed, {key} had {' and '.join(given)}."
        receipt.old_marks[key] = f"{latest} {receipt.old_marks.get(key, '')}".strip()
    submission.save(receipt)  # before the gradebook, so that a failure here loses no mark


def _show_in_formgrader(submission: Submission, reasons: list[str]) -> None:
    """Put the reasons for review at the top of the page."""
    lines = dict.fromkeys([*reasons, *submission.receipt().old_marks.values()])
    if lines:
        notebook = read_submitted(submission.notebook("autograded"))
        text = "".join(f"<p>{_escape(' '.join(line.split()))}</p>" for line in lines)
        notice = _new_cell(notebook, f'<div class="alert alert-warning">{text}</div>')
        notice.metadata.tags = [status.NOTICE_TAG]
        notebook.cells.insert(0, notice)
        write_file(submission.notebook("autograded"), notebook_bytes(notebook))


def _deduplicate_cells(notebook: Any, handout: Handout) -> None:
    """Leave one cell with each of the handout's keys, and keep all the student's text visible."""
    last, cells = {cell_id(cell): cell for cell in notebook.cells}, []
    for cell in notebook.cells:
        given, is_work = handout.cells.get(cell_id(cell)), handout.is_work(cell)
        if given is None or cell is not last[cell_id(cell)]:
            cell.metadata.pop("nbgrader", None)
            cells.append(_as_quotation(notebook, cell) if cell.cell_type == "raw" else cell)
            continue
        if is_solution(given) and is_work:
            cell.metadata.nbgrader = copy.deepcopy(given.metadata.nbgrader)
            cells.append(cell)
            continue
        if is_work:  # typed into a cell that grading restores
            cells.append(_as_quotation(notebook, cell))
        # nbgrader recognises a blank answer only if it is exactly the current placeholder.
        cells.append(_copy_for(notebook, given))
    notebook.cells = cells


def _restore_deleted_cells(notebook: Any, handout: Handout) -> None:
    """Put back deleted tests, imports and written answers, or they could not be marked.

    Each goes as late as it can, since the student may have answered in a cell of their own.
    """
    place = len(notebook.cells)
    for cell in reversed(handout.notebook.cells):
        present = [cell_id(other) for other in notebook.cells]
        if cell_id(cell) and cell_id(cell) in present:
            place = present.index(cell_id(cell))
        elif is_grade(cell) or is_locked(cell):
            notebook.cells.insert(place, _copy_for(notebook, cell))


def _fix_missing_pictures(notebook: Any) -> None:
    """Copying a cell's text leaves its pictures behind, and nbconvert then makes no page at all."""
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        for link, name in PICTURE.findall(cell.source):
            if picture := cell.get("attachments", {}).get(unquote(name)):
                cell.attachments[name] = picture
            else:
                cell.source = cell.source.replace(link, "*(A picture is missing here.)*")


def _as_quotation(notebook: Any, cell: Any) -> Any:
    return _new_cell(notebook, f"<pre>{_escape(cell.source)}</pre>")


def _escape(text: str) -> str:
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
