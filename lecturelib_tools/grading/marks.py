"""`lecturelib homework marks`: a table with a row for each submission, or for each student."""

import csv
import io
import sys
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from lecturelib._common.files import spreadsheet_text
from lecturelib_tools.common import CourseError, write_file
from lecturelib_tools.grading import senders
from lecturelib_tools.grading.folders import Submission, assignments, known_students, submissions
from lecturelib_tools.grading.handout import Handout
from lecturelib_tools.grading.status import Status, status_of

NUMBERS = ("automatic", "manual", "total", "out_of", "unmarked")
Row = list[str | float]
Entry = tuple[Submission, str, Status]  # with the person, who is the same in every assignment


def marks(root: Path, names: list[str], output: Path | None, wide: bool) -> None:
    names = list(dict.fromkeys(assignments(root, names)))
    if output is not None and output.exists():
        raise CourseError(f"{output} exists, and was kept. Name a new file.")
    if output is not None and not output.parent.is_dir():
        raise CourseError(f"There is no folder {output.parent}. Make it, or name another.")
    entries = [entry for name in names for entry in _entries(root, name)]
    if not entries:
        raise CourseError("There are no marks yet. Collect and grade some submissions first.")
    rows = _by_student(entries) if wide else _by_submission(entries)
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # Windows redirects in a code page
            sys.stdout.reconfigure(encoding="utf-8")
        print(_csv(rows), end="")
    elif output.suffix.lower() == ".xlsx":
        write_file(output, _workbook(rows))
    else:  # Without the byte-order mark, Excel would not take it for UTF-8.
        write_file(output, _csv(rows).encode("utf-8-sig"))


def _entries(root: Path, name: str) -> list[Entry]:
    everyone = submissions(root, name)
    if not everyone:
        return []
    handout, known = Handout(root, name), known_students(root)
    shared, entries = senders.namesakes(known), []
    people = [senders.person_name(one.receipt().sender, known, shared) for one in everyone]
    for one, person in zip(everyone, people):
        receipt, result = one.receipt(), status_of(one, handout)
        if senders.is_namesake(receipt.sender, shared):
            number = receipt.sender.number
            result.reasons.append(f"Two students have this name. This is Moodle's {number}.")
        if note := senders.new_name_note(receipt.sender, one.student):
            result.reasons.append(note)
        if receipt.late:
            result.reasons.append("Late.")
        entries.append((one, person if people.count(person) == 1 else one.student, result))
    return entries


def _by_submission(entries: list[Entry]) -> list[Row]:
    """`manual` is what a person added: the written answers, and any change to the rest."""
    rows: list[Row] = [["assignment", "student", *NUMBERS, "status", "notes"]]
    for one, _, result in entries:
        manual, unmarked = result.total - result.automatic, len(result.unmarked)
        numbers: Row = [result.automatic, manual, result.total, result.out_of, unmarked]
        if result.state == "not graded":
            numbers = [""] * len(numbers)
        rows.append([one.name, one.student, *numbers, result.state, " ".join(result.reasons)])
    return rows


def _by_student(entries: list[Entry]) -> list[Row]:
    """Only a final mark is a number, so that no sum looks final too early."""
    names = list(dict.fromkeys(one.name for one, _, _ in entries))
    rows: list[Row] = [["student", *names, "total", "notes"]]
    for person in sorted({person for _, person, _ in entries}, key=lambda p: (p.casefold(), p)):
        theirs = [(one.name, result) for one, whose, result in entries if whose == person]
        cells = {name: r.total if r.state == "complete" else r.state for name, r in theirs}
        final = all(result.state == "complete" for _, result in theirs)
        total = sum(result.total for _, result in theirs) if final else "to mark"
        notes = [f"{name}: {' '.join(result.reasons)}" for name, result in theirs if result.reasons]
        rows.append([person, *(cells.get(name, "") for name in names), total, " ".join(notes)])
    return rows


def _csv(rows: list[Row]) -> str:
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(
        [spreadsheet_text(v) if isinstance(v, str) else f"{round(v, 9) + 0:g}" for v in row]
        for row in rows
    )
    return table.getvalue()


def _workbook(rows: list[Row]) -> bytes:
    book, content = Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "marks", "A2"
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if not isinstance(value, str):
                sheet.cell(number, column, round(value, 9))
            elif value:
                cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", value))
                cell.data_type, cell.number_format = "s", "@"  # never a formula, date or number
    for cells in sheet.columns:
        longest = max(len(str(cell.value or "")) for cell in cells)
        sheet.column_dimensions[cells[0].column_letter].width = min(longest + 2, 80)
    book.save(content)
    return content.getvalue()
