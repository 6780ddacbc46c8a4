"""From a course site's download to one submission for each student."""

import re
from pathlib import Path

from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading import senders as identity
from lecturelib_tools.grading.download import Download, File
from lecturelib_tools.grading.folders import assignments
from lecturelib_tools.grading.hand_in import HandIn, OtherAssignment, WholeDownload, sort_files
from lecturelib_tools.grading.handout import Handout
from lecturelib_tools.grading.senders import Known, Sender
from lecturelib_tools.grading.store import record_refusal, store
from lecturelib_tools.grading.submissions import Submission, known_students


def collect(root: Path, name: str, path: Path, replace: bool, pattern: str | None = None) -> None:
    assignments(root, [name])
    form = None if pattern is None else identity.compile_pattern(pattern)
    download = Download(path)
    sent, unclaimed = _by_sender(download, form)
    handout, known = Handout(root, name), known_students(root)
    hand_ins, faults = _sort_all(sent, download, handout)
    students = identity.students_for(list(sent), name, known)
    unclaimed |= _loose_files(hand_ins, students, known)
    for sender in identity.clashing(students):
        faults[sender] = (
            f"{sent[sender][0].path} and another file's name give the same student, but may be "
            "two people's. Rename one or give --pattern, or put one person's in a folder STUDENT."
        )

    for file, cure in unclaimed.items():
        print(f"{file}: NOT COLLECTED. Whose is it? {cure}")
    refused = len(unclaimed)
    for sender, student in students.items():
        submission = Submission(root, name, student)
        try:
            if sender in faults:
                raise CourseError(faults[sender])
            print(f"{student}: {store(submission, sender, hand_ins[sender], handout, replace)}")
        except (CourseError, OSError) as error:
            print(f"{student}: NOT COLLECTED. {error}")
            record_refusal(submission, sender, str(error))
            refused += 1
    if refused:
        total = len(students) + len(unclaimed)
        raise CourseError(f"{refused} of {total} were not collected: see above.")


def _by_sender(
    download: Download, form: re.Pattern[str] | None
) -> tuple[dict[Sender, list[File]], dict[str, str]]:
    """Each sender's files, and what to do about each file that names no sender."""
    if not download.files:
        raise CourseError(f"{download.path} is empty. Name the download: a zip or a folder.")
    files, sent, unclaimed = download.files, dict[Sender, list[File]](), {}
    if download.path.is_file() and not form:
        files = _unwrapped(files)
    for file in files:
        sender = identity.sender_of(file.parts, form)
        if sender is None:
            unclaimed[file.path] = "--pattern does not match it."
        elif not identity.can_be_named(sender):
            unclaimed[file.path] = f"Rename it: a name takes 1 to {identity.LONGEST_NAME} bytes."
        else:
            sent.setdefault(sender, []).append(file)
    return sent, unclaimed


def _unwrapped(files: list[File]) -> list[File]:
    """Zipping a folder puts the folder's own name before every path."""
    top = files[0].parts[0]
    if identity.site_sender(top) or any(f.parts[0] != top or not f.parts[1:] for f in files):
        return files
    return [file._replace(parts=file.parts[1:]) for file in files]


def _sort_all(
    sent: dict[Sender, list[File]], download: Download, handout: Handout
) -> tuple[dict[Sender, HandIn], dict[Sender, str]]:
    hand_ins, faults, foreign = {}, {}, 0
    for sender, files in sent.items():
        try:
            unpacked = [part for file in files for part in download.unpacked(file)]
            hand_ins[sender] = sort_files(sender, unpacked, handout)
        except WholeDownload:
            raise
        except CourseError as error:
            faults[sender] = str(error)
            foreign += isinstance(error, OtherAssignment)
    if foreign > 1 and not any(hand_in.notebook for hand_in in hand_ins.values()):
        raise CourseError(
            f"No notebook in {download.path} has the cells of {handout.name}, so nothing was "
            "collected. Is it another assignment's download?"
        )
    return hand_ins, faults


def _loose_files(
    hand_ins: dict[Sender, HandIn], students: dict[Sender, str], known: list[Known]
) -> dict[str, str]:
    """Take out of `students` any name that is only a file's, as `notes` is for notes.pdf."""
    loose: dict[str, str] = {}
    enrolled = {one.student for one in known}
    for sender, hand_in in hand_ins.items():
        in_folder = any(file.parts[1:] for file in hand_in.others)
        if not (sender.site or hand_in.notebook or in_folder or students[sender] in enrolled):
            del students[sender]
            cure = "Put it in a folder STUDENT, with the rest of their work."
            loose |= {file.path: cure for file in hand_in.others}
    return loose
