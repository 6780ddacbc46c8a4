"""A submission's grading status, and the reasons for it.

A blank answer or a failed test gets 0, unless it is flagged for review: some of the student's work
may have been missed. A flagged cell then needs a mark from a person.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from nbgrader.utils import is_grade, is_solution

from lecturelib_tools.common import CourseError
from lecturelib_tools.grading.folders import Submission, students
from lecturelib_tools.grading.handout import Handout, cell_digest, cell_id, is_test, read_submitted
from lecturelib_tools.grading.nbgrader_api import open_grades
from lecturelib_tools.grading.senders import parse_site_name

NOTICE_TAG = "for-the-marker"  # of the cell that shows the reasons in the formgrader
CODE = re.compile(r"^\s*(def|class|return|\w+ = lambda) ", re.MULTILINE)
PROSE = re.compile(r"""#.*\w|"{3}|'{3}|print\(|Markdown\(""")
# Errors that may be the fault of the grader's machine, and not of the student.
TOO_SLOW = re.compile(r"CellTimeoutError|KeyboardInterrupt|MemoryError")
MISSING_HERE = re.compile(r"(ModuleNotFound|Import|FileNotFound|StdinNotImplemented)Error.*")
Flag = tuple[str, set[str]]  # a reason, and the cells whose marks it may affect


@dataclass
class Status:
    state: str = "not graded"  # or "to mark", or "complete"
    reasons: list[str] = field(default_factory=list)
    unmarked: set[str] = field(default_factory=set)
    automatic: float = 0
    total: float = 0
    out_of: float = 0


def status_of(submission: Submission, handout: Handout) -> Status:
    receipt = submission.receipt()
    blockers = [f"Not collected: {receipt.refused}"] if receipt.refused else []
    blockers += _duplicate_students(submission)
    if not is_current(submission, handout):
        stale = ["The source has changed. Grade again."] if submission.is_graded() else []
        return Status(reasons=blockers + stale)
    gradebook = submission.root / "gradebook.db"
    if not gradebook.is_file():
        raise CourseError(f"{gradebook} is missing. Restore it, or grade with --again.")
    with open_grades(submission) as grades:
        if not grades:
            return Status(reasons=[*blockers, "It is not in the gradebook. Grade with --again."])
        flags = review_flags(submission, handout, grades)
        if receipt.graded:  # grading flagged the cells, and the formgrader unflags a settled one
            settled = {grade.name for grade in grades if not grade.needs_manual_grade}
            flags = [(reason, cells - settled) for reason, cells in flags]
        result = Status(
            unmarked=cells_to_mark(flags, grades),
            automatic=sum(grade.auto_score or 0 for grade in grades),
            total=sum(grade.score for grade in grades),
            out_of=sum(grade.max_score for grade in grades),
        )
    reasons = list(dict.fromkeys(reason for reason, cells in flags if cells))
    if reasons:
        keys = [key for key in handout.cells if key in result.unmarked]
        reasons.append(f"To mark: {', '.join(keys)}.")
    result.reasons = blockers + reasons
    result.state = "to mark" if blockers or result.unmarked else "complete"
    return result


def is_current(submission: Submission, handout: Handout) -> bool:
    """Whether the work that is there now was graded, by the tests that are there now."""
    if not submission.is_graded():
        return False
    if graded_by := submission.receipt().tests:
        return graded_by == handout.tests_digest
    graded = read_submitted(submission.notebook("autograded"))  # it has the tests of that time
    return _tests(graded) == _tests(handout.source)


def _tests(notebook: Any) -> dict[str, tuple[float, str]]:
    """The points of each graded cell, and the code of each test."""
    return {
        cell_id(cell): (cell.metadata.nbgrader.points, cell_digest(cell) if is_test(cell) else "")
        for cell in filter(is_grade, notebook.cells)
    }


def review_flags(submission: Submission, handout: Handout, grades: list[Any]) -> list[Flag]:
    """A written answer will be read anyway, so only a blank one or a failed test is flagged."""
    unmarked = [grade for grade in grades if grade.manual_score is None]
    lost = {grade.name for grade in unmarked if (grade.auto_score or 0) < grade.max_score}
    written = {grade.name for grade in unmarked if grade.auto_score is None}
    flags = [
        (reason, cells & (lost - written)) for reason, cells in _flag_work(submission, handout)
    ]
    if submission.other_files():  # the marker would not come across these
        others = ", ".join(path.name for path in submission.other_files())
        folder = submission.other_folder.relative_to(submission.root).as_posix()
        flags.insert(0, (f"Also handed in {others}: see {folder}.", lost))
    return [*flags, *_flag_marks(submission, handout, grades)]


def cells_to_mark(flags: list[Flag], grades: list[Any]) -> set[str]:
    waiting = {g.name for g in grades if g.manual_score is None and g.auto_score is None}
    return waiting.union(*(cells for _, cells in flags))


def changed_answers(submission: Submission, handout: Handout, grades: list[Any]) -> set[str]:
    """The cells whose work is no longer what was last graded."""
    now = handout.answer_digests(read_submitted(submission.notebook()), submission.other_files())
    before = submission.receipt().answers
    if before is not None:
        return {key for key in now if before.get(key) != now[key]}
    # Release 0.1.0 kept no record. But nbgrader flags a regraded mark until it is looked at again.
    earlier = [submission.notebook(), *submission.earlier_versions()]
    versions = [handout.answer_digests(read_submitted(path), []) for path in earlier]
    changed = {key for key in now for old in versions if old[key] != now[key]}
    if submission.notebook("autograded").is_file():
        changed &= {grade.name for grade in grades if grade.needs_manual_grade}
    return changed


def _duplicate_students(submission: Submission) -> list[str]:
    """Release 0.1.0 made a student of each Canvas upload. Only one of them can count."""
    sender = parse_site_name(submission.student)
    if not sender:
        return []
    return [
        f"The same student as {other}. Move the one that does not count out of submitted/."
        for other in students(submission.root, "submitted", submission.name)
        if other != submission.student and parse_site_name(other) == sender
    ]


def _flag_marks(submission: Submission, handout: Handout, grades: list[Any]) -> Iterator[Flag]:
    """Marks that were withdrawn, are too high, or were given to an earlier version."""
    receipt = submission.receipt()
    for grade in grades:
        if grade.manual_score is None and grade.name in receipt.old_marks:
            yield receipt.old_marks[grade.name], {grade.name}
        elif (grade.manual_score or 0) > grade.max_score:
            yield f"The mark for {grade.name} is more than its points.", {grade.name}
    if receipt.answers is None:  # graded by release 0.1.0, which withdrew no marks
        marked = {grade.name for grade in grades if grade.manual_score is not None}
        for key in sorted(marked & changed_answers(submission, handout, grades)):
            yield f"The mark for {key} was given to an earlier version.", {key}


def _flag_work(submission: Submission, handout: Handout) -> Iterator[Flag]:
    """Reasons why a blank answer or a failed test may not deserve its 0."""
    notebook = read_submitted(submission.notebook())
    yield from _flag_misplaced_work(notebook, handout)
    yield from _flag_dropped_work(submission, notebook, handout)
    last_copies = list(dict.fromkeys(map(cell_id, reversed(notebook.cells))))[::-1]
    order = [key for key in last_copies if key in handout.cells]
    if order != [key for key in handout.cells if key in order]:
        yield "Cells were moved, so a test may have run before its answer.", handout.tests
    for cell in notebook.cells:
        ticked = any("✓" in output.get("text", "") for output in cell.get("outputs", []))
        if ticked and cell_id(cell) in handout.tests:
            yield f"{cell_id(cell)} fails here, but showed the student a ✓.", {cell_id(cell)}
    for reason in _execution_problems(read_submitted(submission.notebook("autograded"))):
        yield reason, handout.tests


def _flag_misplaced_work(notebook: Any, handout: Handout) -> Iterator[Flag]:
    written = handout.graded - handout.tests
    if strays := handout.stray_cells(notebook):
        reason = f"There is work outside the answer cells: {_quoted_cells(strays)}."
        yield reason, _may_answer(strays, notebook, handout)
    for key, cell in handout.answer_cells(notebook).items():
        given = handout.cells[key]
        added = [line for line in cell.source.splitlines() if line.strip() not in given.source]
        if key not in written and any(map(PROSE.search, added)):
            yield f"The code of {key} has comments or text, which may be an answer.", written


def _flag_dropped_work(submission: Submission, notebook: Any, handout: Handout) -> Iterator[Flag]:
    """Work in an earlier version, which a student may have left out by mistake."""
    for path in submission.earlier_versions():
        earlier, where = read_submitted(path), path.relative_to(submission.root).as_posix()
        lost = handout.answered(earlier) - handout.answered(notebook)
        if lost:
            code = any(handout.cells[key].cell_type == "code" for key in lost)
            reason = f"Blank now, but answered in {where}: {', '.join(sorted(lost))}."
            yield reason, lost | handout.tests if code else lost
        kept = handout.work(notebook)
        if strays := [c for c in handout.stray_cells(earlier) if cell_digest(c) not in kept]:
            reason = f"Only {where} has {_quoted_cells(strays)}, outside its answer cells."
            yield reason, _may_answer(strays, notebook, handout)


def _may_answer(strays: list[Any], notebook: Any, handout: Handout) -> set[str]:
    """The cells that stray work may be meant for. Trying out one's function is no answer."""
    blank = set(handout.answer_cells(handout.notebook)) - handout.answered(notebook)
    no_code = any(handout.cells[key].cell_type == "code" for key in blank)
    code = any(CODE.search(c.source) or (no_code and c.cell_type == "code") for c in strays)
    return handout.graded if code else handout.graded - handout.tests


def _execution_problems(graded: Any) -> Iterator[str]:
    for cell in graded.cells:
        outputs = cell.get("outputs", [])
        errors = [f"{out.ename}: {out.evalue}" for out in outputs if out.output_type == "error"]
        for error in errors:
            if TOO_SLOW.search(error):
                yield "A cell ran out of time or memory."
            elif found := MISSING_HERE.search(error):
                yield f"The code needs something that is not here: {_quoted(found[0], 80)}."
            elif is_solution(cell) and not error.startswith("NotImplementedError"):
                yield f"The cell of {cell_id(cell)} stopped before its end: {_quoted(error, 80)}."
            elif is_test(cell) and error.startswith("NameError"):
                yield f"{cell_id(cell)} did not find its answer: {_quoted(error, 80)}."
        if is_test(cell) and not errors and any(out.get("name") == "stderr" for out in outputs):
            yield f"{cell_id(cell)} passed, but lost its points to a warning."


def _quoted_cells(cells: list[Any]) -> str:
    more = f" and {len(cells) - 1} more" if len(cells) > 1 else ""
    return _quoted(cells[0].source) + more


def _quoted(text: str, width: int = 40) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return f'"{line[:width]}…"' if len(line) > width else f'"{line}"'
