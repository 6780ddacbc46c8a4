"""Finding a file's sender from its name in the download, and matching senders to students."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from lecturelib_tools.common import CourseError

# Moodle's default group has no number.
MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_")
# Four digits at least in the upload's number, so that `ann_2026_01_quiz` is only a name.
UPLOAD = r"_(?:(?P<upload>\d{4,})_|(?:text|link)\.html$)"
CANVAS_FORMS = (
    r"(?P<name>[-\w]*?)(?P<late>)(?P<number>\d+)_question_\d+" + UPLOAD,  # from a quiz
    r"(?P<late>late_)?(?P<name>anon)_(?P<number>[a-z\d]{5})" + UPLOAD,  # anonymous grading
    r"(?:(?P<name>.*?)_)??(?P<late>late_)?(?P<number>\d+)" + UPLOAD,
)
WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?= *\.|$)", re.IGNORECASE)
# ann_2026_1105_quiz and bob_2026_1106_quiz look like Canvas's names for one student, renamed.
WEEK_OR_YEAR = re.compile(r"\d\d?|20\d\d")
MAX_NAME_BYTES = 200  # bytes; file systems stop at 255


@dataclass(frozen=True)
class Sender:
    name: str
    site: str = ""  # "Canvas", "Moodle", "other" for --pattern, or "" for a plain STUDENT.ipynb
    number: str = ""  # Canvas's is permanent; Moodle's changes with each assignment


@dataclass(frozen=True)
class KnownStudent:
    """A student, with the sender of their submission for one assignment."""

    assignment: str
    student: str
    sender: Sender


def parse_site_name(entry: str) -> Sender | None:
    """The sender of a file or folder that Moodle or Canvas named. None for any other name."""
    if found := MOODLE.match(entry):
        return Sender(found["name"], "Moodle", found["number"] or "")
    if found := _match_canvas(entry):
        name = found["name"] or ""
        if "_question_" in found[0]:  # a quiz writes smith_bob, where an assignment has smithbob
            name = re.sub("[-_]", "", name)
        return Sender(name, "Canvas", found["number"])
    return None


def _match_canvas(entry: str) -> re.Match[str] | None:
    matches = (re.match(form, entry, re.IGNORECASE) for form in CANVAS_FORMS)
    return next(filter(None, matches), None)


def sender_of(parts: tuple[str, ...], pattern: re.Pattern[str] | None) -> Sender | None:
    if pattern:
        found = pattern.search("/".join(parts))
        return Sender(found[1], "other") if found and found[1] else None
    plain = parts[0] if parts[1:] else re.sub(r"(?i)\.ipynb$", "", PurePosixPath(parts[0]).stem)
    return parse_site_name(parts[0]) or Sender(plain)


def compile_pattern(text: str) -> re.Pattern[str]:
    cure = "Put one pair of brackets round the student's part, as in '_([^_]+)_attempt_'."
    try:
        pattern = re.compile(text)
    except re.error as error:
        raise CourseError(f"--pattern is not a regular expression ({error}). {cure}") from error
    if pattern.groups != 1:
        raise CourseError(f"--pattern has {pattern.groups} groups. {cure}")
    return pattern


def upload_number(entry: str) -> int:
    """Canvas numbers its uploads in order. 0 for any other name."""
    found = _match_canvas(entry)
    return int(found["upload"] or 0) if found else 0


def is_resubmission(entry: str, earlier: str) -> bool:
    """Canvas names a second upload of hw.ipynb hw-1.ipynb."""
    titles = {re.sub(r"^.*_\d{4,}_|-\d+(?=\.)", "", name) for name in (entry, earlier)}
    return len(titles) == 1 and upload_number(entry) > upload_number(earlier)


def is_late(entry: str) -> bool:
    found = _match_canvas(entry)
    return bool(found and found["late"])


def safe_name(name: str) -> str:
    """The name, in any script, made safe for every file system, nbgrader's globs and a URL."""
    name = " ".join(unicodedata.normalize("NFC", name).replace("’", "'").split())
    name = re.sub(r'[/\\:*?"<>|\[\]#%\x00-\x1f\x7f\ud800-\udfff]', "_", name)
    return WINDOWS_DEVICE.sub(r"\1_", name.lstrip(" .=+-@_").rstrip(" ."))


@cache
def comparable_name(name: str) -> str:
    """The name without case, which Windows and macOS ignore in a folder's name."""
    return safe_name(name).casefold()


def namesakes(known: Iterable[KnownStudent]) -> set[str]:
    """The names that Moodle has given to two people in one assignment."""
    numbers: dict[tuple[str, str], set[str]] = {}
    for one in known:
        if one.sender.site == "Moodle":
            key = (one.assignment, comparable_name(one.sender.name))
            numbers.setdefault(key, set()).add(one.sender.number)
    return {name for (_, name), theirs in numbers.items() if len(theirs) > 1}


def is_namesake(sender: Sender, shared: set[str]) -> bool:
    return sender.site == "Moodle" and comparable_name(sender.name) in shared


def person_name(sender: Sender, known: list[KnownStudent], shared: set[str]) -> str:
    """The sender's name across all assignments. `shared` has the names of namesakes."""
    name = safe_name(sender.name)
    if sender.site == "Canvas":  # the number stays the same if the name changes
        theirs = [one for one in known if same_account(one.sender, sender)]
        given = (one.student for one in theirs if not parse_site_name(one.student))
        return next(given, safe_name(f"{sender.name}_{sender.number}"))
    if is_namesake(sender, shared):
        return f"{name} ({sender.number})"
    spellings = [
        one.student for one in known if comparable_name(one.student) == comparable_name(name)
    ]
    return name if name in spellings else next(iter(spellings), name)


def new_name_note(sender: Sender, student: str) -> str:
    """Canvas puts a group's name on its file, with the number of one member."""
    expected = comparable_name(f"{sender.name}_{sender.number}")
    if sender.site != "Canvas" or comparable_name(student) == expected or parse_site_name(student):
        return ""
    return f"Canvas's {sender.number} has a new name, {sender.name}. Is this a group's work?"


def students_for(
    senders: list[Sender], assignment: str, known: list[KnownStudent]
) -> dict[Sender, str]:
    """Each sender's folder under submitted/, which is also their id in the gradebook."""
    shared = namesakes([*known, *(KnownStudent(assignment, "", sender) for sender in senders)])
    known, students = list(known), {}
    for sender in senders:
        here = (one for one in known if one.assignment == assignment)
        theirs = [one for one in here if same_account(one.sender, sender)]
        exact = [one for one in theirs if one.sender == sender]
        before = [one.student for one in exact or theirs]
        # Release 0.1.0 made a student of each Canvas upload. Use the last of them.
        student = max(before, key=upload_number) if before else person_name(sender, known, shared)
        known.append(KnownStudent(assignment, student, sender))
        students[sender] = student
    return students


def clashing(students: dict[Sender, str]) -> list[Sender]:
    """The senders who would share a student's folder with another."""
    claims = Counter(students.values())
    return [sender for sender, student in students.items() if claims[student] > 1]


def has_usable_name(sender: Sender) -> bool:
    name = safe_name(sender.name)
    if not name and sender.site == "Canvas":
        name = sender.number
    return 0 < len(name.encode()) <= MAX_NAME_BYTES


def same_account(one: Sender, other: Sender) -> bool:
    if one.site == "Canvas" and WEEK_OR_YEAR.fullmatch(one.number) and one != other:
        return False
    return bool(one.number) and (one.site, one.number) == (other.site, other.number)
