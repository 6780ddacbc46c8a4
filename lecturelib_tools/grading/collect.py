"""`lecturelib homework collect`: store each student's submission, and back up any earlier one."""

from pathlib import Path

import nbformat

from lecturelib_tools.common import CourseError, first_unused, write_file
from lecturelib_tools.grading import senders
from lecturelib_tools.grading.download import Download, HandIn, by_sender, sort_all
from lecturelib_tools.grading.folders import Receipt, Submission, assignments, known_students
from lecturelib_tools.grading.handout import Handout, read_submitted
from lecturelib_tools.grading.senders import KnownStudent, Sender


def collect(root: Path, name: str, path: Path, replace: bool, pattern: str | None) -> None:
    assignments(root, [name])
    download = Download(path)
    sent, unmatched = by_sender(download, pattern)
    handout, known = Handout(root, name), known_students(root)
    hand_ins, errors = sort_all(sent, download, handout)
    students = senders.students_for(list(sent), name, known)
    unmatched |= _loose_files(hand_ins, students, known)
    for sender in senders.clashing(students):
        errors[sender] = (
            f"{sent[sender][0].path} and another file's name give the same student, but may be "
            "two people's. Rename one or give --pattern, or put one person's in a folder STUDENT."
        )

    for file, cure in unmatched.items():
        print(f"{file}: NOT COLLECTED. Whose is it? {cure}")
    refused = len(unmatched)
    for sender, student in students.items():
        submission = Submission(root, name, student)
        try:
            if sender in errors:
                raise CourseError(errors[sender])
            print(f"{student}: {_store(submission, sender, hand_ins[sender], handout, replace)}")
        except (CourseError, OSError) as error:
            print(f"{student}: NOT COLLECTED. {error}")
            receipt = _receipt(submission, sender)
            receipt.refused = str(error)  # so that the marks show that there is unseen work
            submission.save(receipt)
            refused += 1
    _ask_about_namesakes(name, students, known)
    if refused:
        total = len(students) + len(unmatched)
        raise CourseError(f"{refused} of {total} were not collected: see above.")


def _ask_about_namesakes(name: str, students: dict[Sender, str], known: list[KnownStudent]) -> None:
    """Moodle's numbers change with each assignment, so no download can tell two namesakes apart."""
    elsewhere = {one.student for one in known} - {k.student for k in known if k.assignment == name}
    joined = [
        who for sender, who in students.items() if sender.site == "Moodle" and who in elsewhere
    ]
    if joined:
        print(
            f"Matched to other assignments by name alone: {', '.join(joined)}.\nDo two of your "
            f"students share one of those names? If so, delete submitted/STUDENT/{name}, add a "
            "word to the name on that student's folder in the download, and collect again."
        )


def _loose_files(
    hand_ins: dict[Sender, HandIn], students: dict[Sender, str], known: list[KnownStudent]
) -> dict[str, str]:
    """Remove from `students` a name that is only a file's, as for notes.pdf. Return those files."""
    loose: dict[str, str] = {}
    enrolled = {one.student for one in known}
    for sender, hand_in in hand_ins.items():
        in_folder = any(file.parts[1:] for file in hand_in.others)
        if not (sender.site or hand_in.notebook or in_folder or students[sender] in enrolled):
            del students[sender]
            cure = "Put it in a folder STUDENT, with the rest of their work."
            loose |= {file.path: cure for file in hand_in.others}
    return loose


def _store(
    submission: Submission, sender: Sender, hand_in: HandIn, handout: Handout, replace: bool
) -> str:
    """Write the hand-in and its receipt, and return a report for the instructor."""
    if not (hand_in.notebook or hand_in.others):
        raise CourseError("There is no notebook in it, and no other work. Ask for it again.")
    target, receipt = submission.notebook(), _receipt(submission, sender)
    old = target.read_bytes() if target.exists() else None
    # With no notebook, a blank one gives the formgrader somewhere to put the marks.
    blank = nbformat.writes(handout.notebook).encode()
    new = hand_in.notebook.content if hand_in.notebook else old or blank
    if old and 0 < hand_in.upload == receipt.upload and _was_replaced(submission, new):
        new = old  # the instructor's repaired copy
    stored = {path.read_bytes() for path in submission.other_files()}
    others = {file.content: file for file in hand_in.others if file.content not in stored}

    if old is None:
        report, receipt.refused = "collected.", ""
    elif old == new and not others:
        report = "collected before."
        if receipt.refused and not replace:
            report += " Another version was refused since. --replace makes this one count."
        elif receipt.refused:
            report, receipt.refused = f"{report} It counts, and the refused version does not.", ""
    else:
        if sender.site and old != new:
            _refuse_older(submission, receipt, hand_in, new)
        if not replace:
            raise CourseError(f"It differs from {target}, which was kept. --replace takes it.")
        report, receipt.refused = "replaced.", ""
        if old != new:
            folder = submission.root / "replaced" / submission.student
            kept = first_unused(_numbered(folder / target.name))
            write_file(kept, old)
            report = f"replaced; the old one is {kept}."
        submission.remove_results("autograded", "feedback")

    for content, file in others.items():  # before the notebook, which marks it as collected
        write_file(_other_file_path(submission, file.parts[-1]), content)
    if old != new:
        write_file(target, new)
        receipt.by_hand = not sender.site
    if sender.site and (old != new or others):
        receipt.sender, receipt.late = sender, hand_in.late
    receipt.upload = max(receipt.upload, hand_in.upload)
    receipt.dated = max(receipt.dated, hand_in.dated)
    submission.save(receipt)
    return report + _warnings(submission, hand_in, handout)


def _receipt(submission: Submission, sender: Sender) -> Receipt:
    receipt = submission.receipt()
    if sender.number and not receipt.sender.number:
        receipt.sender = sender
    return receipt


def _was_replaced(submission: Submission, content: bytes) -> bool:
    return any(path.read_bytes() == content for path in submission.earlier_versions())


def _refuse_older(submission: Submission, receipt: Receipt, hand_in: HandIn, new: bytes) -> None:
    if hand_in.upload and receipt.upload:
        older = hand_in.upload < receipt.upload
    elif hand_in.dated > receipt.dated > "" and not receipt.by_hand:
        older = False  # a student may go back to an earlier version
    else:
        older = _was_replaced(submission, new) or "" < hand_in.dated < receipt.dated
    if older:
        raise CourseError(
            "It looks older than the version that was collected, which was kept. Collect the "
            "latest download with --replace. To go back to this version, name its notebook "
            f"{submission.student}.ipynb and collect that with --replace."
        )


def _numbered(path: Path) -> list[Path]:
    """For a.pdf: a.1.pdf, a.2.pdf and so on, with more of them than its folder has files."""
    count = len(list(path.parent.glob("*"))) + 1
    return [path.with_name(f"{path.stem}.{n}{path.suffix}") for n in range(1, count + 1)]


def _other_file_path(submission: Submission, name: str) -> Path:
    path = submission.other_folder / (senders.safe_name(name[-60:]) or "file")
    return first_unused([path, *_numbered(path)])


def _warnings(submission: Submission, hand_in: HandIn, handout: Handout) -> str:
    note = senders.new_name_note(submission.receipt().sender, submission.student)
    text = f" {note}" if note else ""
    if hand_in.others:
        graded = hand_in.notebook.path if hand_in.notebook else "none"
        names = ", ".join(file.parts[-1] for file in hand_in.others)
        text += f" Notebook: {graded}. Also read {names}, in {submission.other_folder}."
    if missing := handout.missing(read_submitted(submission.notebook())):
        cells = ", ".join(sorted(missing))
        text += f" These cells were deleted, and grading puts them back: {cells}."
    return text
