"""Putting one student's hand-in into nbgrader's folders. Nothing that was there is lost."""

import shutil
from pathlib import Path, PurePosixPath

import nbformat

from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading.hand_in import HandIn
from lecturelib_tools.grading.handout import Handout, read_submitted
from lecturelib_tools.grading.senders import Sender, tidy
from lecturelib_tools.grading.submissions import Receipt, Submission, write


def store(
    submission: Submission, sender: Sender, hand_in: HandIn, handout: Handout, replace: bool
) -> str:
    """Returns what to tell the instructor."""
    if not (hand_in.notebook or hand_in.others):
        raise CourseError("There is no notebook in it, and no other work. Ask for it again.")
    target, receipt = submission.notebook(), _receipt(submission, sender)
    old = target.read_bytes() if target.exists() else None
    # With no notebook, a blank one gives the formgrader a place for the marks.
    blank = nbformat.writes(handout.notebook).encode()
    new = hand_in.notebook.content if hand_in.notebook else old or blank
    if old and 0 < hand_in.upload == receipt.upload and _was_replaced(submission, new):
        new = old  # the instructor's repaired copy
    have = {path.read_bytes() for path in submission.other_files()}
    others = {file.content: file for file in hand_in.others if file.content not in have}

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
            _require_later(submission, receipt, hand_in, new)
        if not replace:
            raise CourseError(f"It differs from {target}, which was kept. --replace takes it.")
        report, receipt.refused = "replaced.", ""
        if old != new:
            kept = _free(submission.root / "replaced" / submission.student, submission.name)
            write(kept, old)
            report = f"replaced; the old one is {kept}."
        remove_results(submission, "autograded", "feedback")

    for content, file in others.items():  # before the notebook, which marks it as collected
        write(_place_for(submission, file.parts[-1]), content)
    if old != new:
        write(target, new)
    if sender.site and (old != new or others):
        receipt.late = hand_in.late
    receipt.upload = max(receipt.upload, hand_in.upload)
    receipt.dated = max(receipt.dated, hand_in.dated)
    submission.save(receipt)
    return report + _remarks(submission, hand_in, handout)


def record_refusal(submission: Submission, sender: Sender, reason: str) -> None:
    """The table must show that there is work which nobody has seen."""
    receipt = _receipt(submission, sender)
    receipt.refused = reason
    submission.save(receipt)


def remove_results(submission: Submission, *steps: str) -> None:
    for step in steps:
        if (folder := submission.notebook(step).parent).exists():
            shutil.rmtree(folder)


def _receipt(submission: Submission, sender: Sender) -> Receipt:
    receipt = submission.receipt()
    if sender.number and not receipt.sender.number:
        receipt.sender = sender
    return receipt


def _was_replaced(submission: Submission, content: bytes) -> bool:
    return any(path.read_bytes() == content for path in submission.earlier_versions())


def _require_later(submission: Submission, receipt: Receipt, hand_in: HandIn, new: bytes) -> None:
    if hand_in.upload and receipt.upload:
        older = hand_in.upload < receipt.upload
    else:
        older = _was_replaced(submission, new) or "" < hand_in.dated < receipt.dated
    if older:
        raise CourseError(
            "It looks older than the version that was collected, which was kept. Collect the "
            "latest download with --replace. To go back to this version, name its notebook "
            f"{submission.student}.ipynb and collect that with --replace."
        )


def _free(folder: Path, stem: str, suffix: str = ".ipynb") -> Path:
    """The first of STEM.1.SUFFIX, STEM.2.SUFFIX … that is not taken."""
    taken = len(list(folder.glob("*")))
    places = (folder / f"{stem}.{n}{suffix}" for n in range(1, taken + 2))
    return next(path for path in places if not path.exists())


def _place_for(submission: Submission, name: str) -> Path:
    safe = PurePosixPath(tidy(name[-60:]) or "file")
    place = submission.other_folder / safe
    return _free(place.parent, safe.stem, safe.suffix) if place.exists() else place


def _remarks(submission: Submission, hand_in: HandIn, handout: Handout) -> str:
    remarks = ""
    if hand_in.others:
        graded = hand_in.notebook.path if hand_in.notebook else "none"
        names = ", ".join(file.parts[-1] for file in hand_in.others)
        remarks += f" Notebook: {graded}. Also read {names}, in {submission.other_folder}."
    if missing := handout.missing(read_submitted(submission.notebook())):
        cells = ", ".join(sorted(missing))
        remarks += f" These cells were deleted, and grading puts them back: {cells}."
    return remarks
