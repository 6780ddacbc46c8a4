"""Who sent a file, by its name in the download, and which student of the course that is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from lecturelib_tools.errors import CourseError

MOODLE = re.compile(r"(?P<name>.*?)_(?P<number>\d+)_assignsubmission_")
# Four digits at least in the upload's number, so that `ann_2026_01_quiz` is only a name.
CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>late_)?(?P<number>\d+)_"
    r"(?:(?P<upload>\d{4,})_|(?:text|link)\.html$)",
    re.IGNORECASE,
)
# ann_2026_1105_quiz and bob_2026_1106_quiz look like Canvas's names for one student, renamed.
WEEK_OR_YEAR = re.compile(r"\d\d?|20\d\d")
LONGEST_NAME = 200  # bytes; file systems stop at 255


@dataclass(frozen=True)
class Sender:
    name: str
    site: str = ""  # "Canvas", "Moodle", "other" for --pattern, or "" for a plain STUDENT.ipynb
    number: str = ""  # Canvas's lasts; Moodle's holds for one assignment


@dataclass(frozen=True)
class Known:
    """A student who has handed in this assignment."""

    assignment: str
    student: str
    sender: Sender


def site_sender(entry: str) -> Sender | None:
    for site, form in (("Moodle", MOODLE), ("Canvas", CANVAS)):
        if found := form.match(entry):
            return Sender(found["name"] or "", site, found["number"])
    return None


def sender_of(parts: tuple[str, ...], pattern: re.Pattern[str] | None) -> Sender | None:
    if pattern:
        found = pattern.search("/".join(parts))
        return Sender(found[1], "other") if found and found[1] else None
    plain = parts[0] if parts[1:] else re.sub(r"(?i)\.ipynb$", "", PurePosixPath(parts[0]).stem)
    return site_sender(parts[0]) or Sender(plain)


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
    found = CANVAS.match(entry)
    return int(found["upload"] or 0) if found else 0


def is_late(entry: str) -> bool:
    found = CANVAS.match(entry)
    return bool(found and found["late"])


def tidy(name: str) -> str:
    """A name in any script, as every file system, nbgrader's globs and a web page can take it."""
    name = " ".join(unicodedata.normalize("NFC", name).replace("’", "'").split())
    name = re.sub(r'[/\\:*?"<>|\[\]#%\x00-\x1f\x7f\ud800-\udfff]', "_", name)
    return name.lstrip(" .=+-@_").rstrip(" .")


@cache
def folded(name: str) -> str:
    """Windows and macOS keep names that differ only in case in one folder."""
    return tidy(name).casefold()


def shared_names(known: Iterable[Known]) -> set[str]:
    """The names that Moodle has given to two people in one assignment."""
    numbers: dict[tuple[str, str], set[str]] = {}
    for one in known:
        if one.sender.site == "Moodle":
            key = (one.assignment, folded(one.sender.name))
            numbers.setdefault(key, set()).add(one.sender.number)
    return {name for (_, name), theirs in numbers.items() if len(theirs) > 1}


def is_namesake(sender: Sender, shared: set[str]) -> bool:
    return sender.site == "Moodle" and folded(sender.name) in shared


def person(sender: Sender, known: list[Known], shared: set[str]) -> str:
    """What to call the sender in every assignment."""
    name = tidy(sender.name)
    if sender.site == "Canvas":  # the number outlasts a change of name
        theirs = [one for one in known if same_account(one.sender, sender)]
        given = (one.student for one in theirs if not site_sender(one.student))
        return next(given, tidy(f"{sender.name}_{sender.number}"))
    if is_namesake(sender, shared):
        return f"{name} ({sender.number})"
    spellings = [one.student for one in known if folded(one.student) == folded(name)]
    return name if name in spellings else next(iter(spellings), name)


def students_for(senders: list[Sender], assignment: str, known: list[Known]) -> dict[Sender, str]:
    """Each sender's folder under submitted/, which is also their id in the gradebook."""
    shared = shared_names([*known, *(Known(assignment, "", sender) for sender in senders)])
    known, students = list(known), {}
    for sender in senders:
        here = (one for one in known if one.assignment == assignment)
        theirs = [one for one in here if same_account(one.sender, sender)]
        before = [one.student for one in [o for o in theirs if o.sender == sender] or theirs]
        # Release 0.1.0 made a student of each Canvas upload. The last of them carries on.
        student = max(before, key=upload_number) if before else person(sender, known, shared)
        known.append(Known(assignment, student, sender))
        students[sender] = student
    return students


def clashing(students: dict[Sender, str]) -> list[Sender]:
    claims = Counter(students.values())
    return [sender for sender, student in students.items() if claims[student] > 1]


def can_be_named(sender: Sender) -> bool:
    name = tidy(sender.name) or sender.number * (sender.site == "Canvas")
    return 0 < len(name.encode()) <= LONGEST_NAME


def same_account(one: Sender, other: Sender) -> bool:
    if one.site == "Canvas" and WEEK_OR_YEAR.fullmatch(one.number) and one != other:
        return False
    return bool(one.number) and (one.site, one.number) == (other.site, other.number)
