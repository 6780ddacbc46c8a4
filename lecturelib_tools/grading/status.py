"""Where a submission stands. It is complete only if none of the student's work went unseen."""

from dataclasses import dataclass, field
from typing import Any

from nbgrader.api import MissingEntry

from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading.converters import open_gradebook
from lecturelib_tools.grading.doubts import find_doubts
from lecturelib_tools.grading.folders import students
from lecturelib_tools.grading.handout import Handout, cell_id, files_digest, is_test, read_submitted
from lecturelib_tools.grading.senders import site_sender
from lecturelib_tools.grading.submissions import Submission


@dataclass
class Standing:
    status: str = "not graded"
    reasons: list[str] = field(default_factory=list)
    unmarked: set[str] = field(default_factory=set)
    automatic: float = 0
    total: float = 0
    out_of: float = 0


def is_graded(submission: Submission) -> bool:
    """Whether the files that are there now were graded, and to the end."""
    if not (submission.notebook().is_file() and submission.notebook("autograded").is_file()):
        return False
    return submission.receipt().graded in (None, submitted_digest(submission))


def submitted_digest(submission: Submission) -> str:
    return files_digest([submission.notebook(), *submission.other_files()])


def grades_of(book: Any, submission: Submission) -> list[Any]:
    try:
        name, student = submission.name, submission.student
        return list(book.find_submission_notebook(name, name, student).grades)
    except MissingEntry:
        return []


def standing(submission: Submission, handout: Handout) -> Standing:
    receipt = submission.receipt()
    held = [f"Not collected: {receipt.refused}"] if receipt.refused else []
    held += _other_rows(submission)
    if not is_graded(submission):
        return Standing(reasons=held)
    if not (book_path := submission.root / "gradebook.db").is_file():
        raise CourseError(f"{book_path} is missing. Restore it, or grade with --again.")
    with open_gradebook(submission.root) as book:
        if not (grades := grades_of(book, submission)):
            return Standing(reasons=[*held, "It is not in the gradebook. Grade with --again."])
        if _points_changed(submission, grades):
            return Standing(reasons=[*held, "A test's points have changed. Grade with --again."])
        result = Standing(
            automatic=sum(grade.auto_score or 0 for grade in grades),
            total=sum(grade.score for grade in grades),
            out_of=sum(grade.max_score for grade in grades),
        )
        unseen = [grade for grade in grades if grade.manual_score is None]
        waiting = {grade.name for grade in unseen if grade.auto_score is None}
        short = {grade.name for grade in unseen if (grade.auto_score or 0) < grade.max_score}
        doubts = [(reason, cells & short) for reason, cells in find_doubts(submission, handout)]
        for key in (grade.name for grade in unseen if grade.name in receipt.old_marks):
            doubts.append((receipt.old_marks[key], {key}))
        for grade in (grade for grade in grades if (grade.manual_score or 0) > grade.max_score):
            doubts.append((f"The mark for {grade.name} is more than its points.", {grade.name}))
        if receipt.answers is None:
            marked = {grade.name for grade in grades if grade not in unseen}
            for key in sorted(marked & changed_answers(submission, handout, grades)):
                doubts.append((f"The mark for {key} was given to an earlier version.", {key}))
    result.unmarked = waiting.union(*(cells for _, cells in doubts))
    result.reasons = held + list(dict.fromkeys(reason for reason, cells in doubts if cells))
    if result.unmarked:
        cells = [key for key in handout.tagged if key in result.unmarked]
        result.reasons.append(f"To mark: {', '.join(cells)}.")
    result.status = "to mark" if held or result.unmarked else "complete"
    return result


def changed_answers(submission: Submission, handout: Handout, grades: list[Any]) -> set[str]:
    """The cells whose work is no longer what was last graded."""
    now = handout.answer_digests(read_submitted(submission.notebook()), submission.other_files())
    if (before := submission.receipt().answers) is not None:
        return {key for key in now if before.get(key) != now[key]}
    # Release 0.1.0 kept no record. But nbgrader flags a regraded mark until it is looked at again.
    earlier = [submission.notebook(), *submission.earlier_versions()]
    versions = [handout.answer_digests(read_submitted(path), []) for path in earlier]
    changed = {key for key in now for old in versions if old[key] != now[key]}
    if submission.notebook("autograded").is_file():
        changed &= {grade.name for grade in grades if grade.needs_manual_grade}
    return changed


def _points_changed(submission: Submission, grades: list[Any]) -> bool:
    cells = filter(is_test, read_submitted(submission.notebook("autograded")).cells)
    then = {cell_id(cell): cell.metadata.nbgrader.points for cell in cells}
    return any(then.get(grade.name, grade.max_score) != grade.max_score for grade in grades)


def _other_rows(submission: Submission) -> list[str]:
    """Release 0.1.0 made a student of each Canvas upload. Only one of them can count."""
    if not (sender := site_sender(submission.student)):
        return []
    return [
        f"The same student as {other}. Move the one that does not count out of submitted/."
        for other in students(submission.root, "submitted", submission.name)
        if other != submission.student and site_sender(other) == sender
    ]
