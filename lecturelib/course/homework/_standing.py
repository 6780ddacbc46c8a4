"""Where a submission stands. It is complete only if none of the student's work went unseen."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from nbgrader.api import MissingEntry

from lecturelib.course._errors import CourseError
from lecturelib.course.homework._folders import students
from lecturelib.course.homework._identity import site_sender
from lecturelib.course.homework._nbgrader import open_gradebook
from lecturelib.course.homework._receipts import Submission
from lecturelib.course.homework._work import (
    Handout,
    cell_id,
    files_digest,
    is_test,
    read_submitted,
)

CODE = re.compile(r"^\s*(def|class|return|import) ", re.MULTILINE)
# Errors that may be the fault of the grader's machine, and not of the student.
TOO_SLOW = re.compile(r"CellTimeoutError|KeyboardInterrupt|MemoryError")
NOT_HERE = re.compile(r"(ModuleNotFound|Import|FileNotFound)Error.*")
Doubt = tuple[str, set[str]]  # a reason, and the cells whose marks it bears on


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
        result = Standing(
            automatic=sum(grade.auto_score or 0 for grade in grades),
            total=sum(grade.score for grade in grades),
            out_of=sum(grade.max_score for grade in grades),
        )
        unseen = [grade for grade in grades if grade.manual_score is None]
        waiting = {grade.name for grade in unseen if grade.auto_score is None}
        short = {grade.name for grade in unseen if (grade.auto_score or 0) < grade.max_score}
        doubts = [(reason, cells & short) for reason, cells in _doubts(submission, handout)]
        for key in (grade.name for grade in unseen if grade.name in receipt.old_marks):
            doubts.append((receipt.old_marks[key], {key}))
        if receipt.answers is None:
            marked = {grade.name for grade in grades if grade not in unseen}
            for key in sorted(marked & changed_answers(submission, handout, grades)):
                doubts.append((f"The mark for {key} was given to an earlier version.", {key}))
    result.unmarked = waiting.union(*(cells for _, cells in doubts))
    result.reasons = held + [reason for reason, cells in doubts if cells]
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


def _other_rows(submission: Submission) -> list[str]:
    """Release 0.1.0 made a student of each Canvas upload. Only one of them can count."""
    if not (sender := site_sender(submission.student)):
        return []
    return [
        f"The same student as {other}. Move the one that does not count out of submitted/."
        for other in students(submission.root, "submitted", submission.name)
        if other != submission.student and site_sender(other) == sender
    ]


def _doubts(submission: Submission, handout: Handout) -> Iterator[Doubt]:
    notebook, written = read_submitted(submission.notebook()), handout.graded - handout.tests
    if others := [path.name for path in submission.other_files()]:
        folder = submission.other_folder.relative_to(submission.root).as_posix()
        yield f"Also handed in {', '.join(others)}: see {folder}.", handout.graded
    if strays := handout.strays(notebook):
        code = any(cell.cell_type == "code" or CODE.search(cell.source) for cell in strays)
        more = f" and {len(strays) - 1} more" * (len(strays) > 1)
        reason = f"There is work outside the answer cells: {quoted(strays[0].source)}{more}."
        yield reason, handout.graded if code else written
    last_copies = list(dict.fromkeys(map(cell_id, reversed(notebook.cells))))[::-1]
    order = [key for key in last_copies if key in handout.tagged]
    if order != [key for key in handout.tagged if key in order]:
        yield "Cells were moved, so a test may have run before its answer.", handout.tests
    for cell in (cell for cell in notebook.cells if cell_id(cell) in handout.tests):
        if any("✓" in output.get("text", "") for output in cell.get("outputs", [])):
            yield f"{cell_id(cell)} fails here, but showed the student a ✓.", {cell_id(cell)}
    answered = handout.answered(notebook)
    for path in submission.earlier_versions():
        if lost := handout.answered(read_submitted(path)) - answered:
            code = any(handout.tagged[key].cell_type == "code" for key in lost)
            where = path.relative_to(submission.root).as_posix()
            reason = f"Blank now, but answered in {where}: {', '.join(sorted(lost))}."
            yield reason, lost | handout.tests if code else lost
    for reason in dict.fromkeys(_mishaps(read_submitted(submission.notebook("autograded")))):
        yield reason, handout.tests


def _mishaps(graded: Any) -> Iterator[str]:
    for cell in graded.cells:
        outputs = cell.get("outputs", [])
        errors = [f"{out.ename}: {out.evalue}" for out in outputs if out.output_type == "error"]
        for error in errors:
            if TOO_SLOW.search(error):
                yield "A cell ran out of time or memory."
            elif found := NOT_HERE.search(error):
                yield f"The code needs something that is not here: {quoted(found[0], 80)}."
        if is_test(cell) and not errors and any(out.get("name") == "stderr" for out in outputs):
            yield f"{cell_id(cell)} passed, but lost its points to a warning."


def quoted(text: str, most: int = 40) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return f'"{line[:most]}{"…" * (len(line) > most)}"'
