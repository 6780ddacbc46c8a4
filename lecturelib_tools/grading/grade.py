"""Autograding. Marks live in nbgrader's gradebook, homework/gradebook.db."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import Autograde
from nbgrader.preprocessors import (
    CheckCellMetadata,
    ClearOutput,
    OverwriteCells,
    OverwriteKernelspec,
)

from lecturelib._common.files import write_whole
from lecturelib_tools.copies.lab import launch, use_this_environment
from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading import repair
from lecturelib_tools.grading.converters import open_gradebook, run, take_literally
from lecturelib_tools.grading.folders import assignments, students
from lecturelib_tools.grading.handout import Handout, read_submitted
from lecturelib_tools.grading.status import (
    Standing,
    changed_answers,
    grades_of,
    is_graded,
    standing,
    submitted_digest,
)
from lecturelib_tools.grading.store import remove_results
from lecturelib_tools.grading.submissions import Submission


def grade(root: Path, name: str, again: bool, timeout: int) -> None:
    assignments(root, [name])
    if timeout < 1:
        raise CourseError(f"--timeout must be 1 second or more, not {timeout}.")
    everyone = [Submission(root, name, student) for student in students(root, "submitted", name)]
    if not everyone:
        raise CourseError(f"Nobody's {name} is in. Run: lecturelib homework collect {name} FOLDER")
    use_this_environment()  # for the kernel, and for alembic, which a new gradebook runs
    handout = Handout(root, name, gradebook=True)
    due, failed = [one for one in everyone if again or not is_graded(one)], []
    for one in due:
        try:
            result = _grade_one(one, handout, timeout)
            counts = f"{result.automatic:g} automatic points, {len(result.unmarked)} to mark."
            print(f"{one.student}: {counts}", *result.reasons, sep="\n  ", flush=True)
        except CourseError as error:
            print(f"{one.student}: NOT GRADED. {error}", flush=True)
            failed.append(one.student)
    if done := len(everyone) - len(due):
        print(f"{done} graded before. --again regrades them, and keeps manual marks.")
    if failed:
        raise CourseError(
            f"Not graded: {', '.join(failed)}. If a notebook stops its kernel, remove the cause "
            "in a copy named STUDENT.ipynb, collect that with --replace, and grade again."
        )


def open_formgrader(root: Path, options: list[str]) -> None:
    assignments(root, [])
    take_literally(root)
    launch(root, options)  # the formgrader takes the folder that it starts in for the course


def _grade_one(submission: Submission, handout: Handout, timeout: int) -> Standing:
    _withdraw_outdated(submission, handout)
    receipt, notebook = submission.receipt(), read_submitted(submission.notebook())
    receipt.answers = handout.answer_digests(notebook, submission.other_files())
    receipt.graded, digest = "", submitted_digest(submission)  # in case this run is cut short
    submission.save(receipt)
    remove_results(submission, "feedback")
    run(Autograde, submission.root, submission.name, submission.student, **_steps(handout, timeout))
    receipt.graded = digest
    submission.save(receipt)
    result = standing(submission, handout)
    _show_in_formgrader(submission, result)
    return result


def _steps(handout: Handout, timeout: int) -> dict[str, Any]:
    return {
        "Autograde": {
            "sanitize_preprocessors": [
                ClearOutput,
                partial(repair.sort_out_cells, handout),
                partial(repair.restore_deleted, handout.notebook),
                OverwriteKernelspec,
                OverwriteCells,
                CheckCellMetadata,
            ],
            "autograde_preprocessors": [
                *Autograde.autograde_preprocessors.default(),
                repair.still_pictures,
                repair.missing_pictures,
            ],
        },
        "Execute": {
            "timeout": timeout,
            "store_widget_state": False,
            "iopub_timeout": 20,
            "extra_arguments": ["--IPKernelApp.log_level=ERROR"],
        },
    }


def _withdraw_outdated(submission: Submission, handout: Handout) -> None:
    """Move the marks and comments of work that has changed from the gradebook to the receipt."""
    receipt = submission.receipt()
    with open_gradebook(submission.root) as book:
        if not (grades := grades_of(book, submission)):
            return
        changed, old = changed_answers(submission, handout, grades), defaultdict(list)
        for grade in (grade for grade in grades if grade.name in changed):
            if grade.manual_score is not None or grade.extra_credit:
                old[grade.name].append(f"the mark {grade.score:g} of {grade.max_score:g}")
                grade.manual_score = grade.extra_credit = None
        for comment in grades[0].notebook.comments:
            if comment.name in changed and comment.manual_comment:
                old[comment.name].append(f'the comment "{comment.manual_comment}"')
                comment.manual_comment = None
        for key, given in old.items():
            latest = f"Before the work changed, {key} had {' and '.join(given)}."
            receipt.old_marks[key] = f"{latest} {receipt.old_marks.get(key, '')}".strip()
        submission.save(receipt)  # first, so that a failure here loses no mark
        book.db.commit()


def _show_in_formgrader(submission: Submission, result: Standing) -> None:
    with open_gradebook(submission.root) as book:
        for grade in grades_of(book, submission):
            grade.needs_manual_grade = grade.name in result.unmarked
        book.db.commit()
    if lines := list(dict.fromkeys([*result.reasons, *submission.receipt().old_marks.values()])):
        path = submission.notebook("autograded")
        notebook = read_submitted(path)
        repair.add_notice(notebook, lines)
        write_whole(path, nbformat.writes(notebook).encode())
