"""What is in the homework folder: assignments, submissions, and a receipt for each submission."""

import hashlib
import json
import re
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lecturelib_tools.common import CourseError, write_file
from lecturelib_tools.grading import senders
from lecturelib_tools.grading.senders import KnownStudent, Sender
from lecturelib_tools.notebooks import notebook_bytes, read_notebook

TEMPLATE = Path(__file__).with_name("template.ipynb")
OTHER_FILES = "other_files"


def notebook_path(root: Path, step: str, name: str, student: str = "") -> Path:
    return root / step / student / name / f"{name}.ipynb"


def assignments(root: Path, names: list[str]) -> list[str]:
    """Check that these assignments exist, and return them. With no names, return them all."""
    folders = sorted(path.name for path in (root / "source").glob("*"))
    known = [name for name in folders if notebook_path(root, "source", name).is_file()]
    if not known:
        raise CourseError(
            f"There is no assignment in {root / 'source'}. Go to the folder that holds "
            "homework/source, give --root, or start one with `lecturelib homework new NAME`."
        )
    for name in names or known:
        if name not in known:
            path = notebook_path(root, "source", name)
            raise CourseError(f"There is no {path}. The assignments are: {', '.join(known)}.")
        _check_name(name)
    return names or known


def students(root: Path, step: str, name: str) -> list[str]:
    folders = sorted(path.name for path in (root / step).glob("*"))
    return [student for student in folders if notebook_path(root, step, name, student).is_file()]


def new(root: Path, name: str, model: Path | None) -> None:
    _check_name(name)
    target, notebook = notebook_path(root, "source", name), read_notebook(model or TEMPLATE)
    if target.exists():
        raise CourseError(f"{target} exists, and was kept. Choose another name.")
    if not any("BEGIN SOLUTION" in cell.source for cell in notebook.cells):
        raise CourseError(f"{model} has no solutions. Name a notebook under source/, not release/.")
    for cell in notebook.cells:
        if model and cell.metadata.get("nbgrader", {}).get("solution"):
            cell.metadata.copied = digest(cell.source)  # `release` names those that stay the same
    write_file(target, notebook_bytes(notebook))
    print(f"Made {target}. Edit it, then run: lecturelib homework release {name}")


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w-]*", name):  # nbgrader puts names into glob patterns
        raise CourseError(f"{name!r} cannot name an assignment. Use letters, digits, - and _.")


@dataclass
class Receipt:
    """What nbgrader does not store about a submission. The fields' names are on disk."""

    sender: Sender
    upload: int = 0  # the number that Canvas gave the latest upload
    dated: str = ""  # the latest date in a zip
    late: bool = False
    by_hand: bool = False  # the instructor supplied the notebook, and not the course site
    refused: str = ""  # why the last thing that they handed in was not collected
    graded: str | None = None  # a digest of the files; None if only release 0.1.0 graded them
    tests: str = ""  # a digest of the source that graded them; releases up to 0.2.0 kept none
    answers: dict[str, str] | None = None  # a digest of what each mark was given for
    old_marks: dict[str, str] = field(default_factory=dict)  # withdrawn marks, by cell


@dataclass(frozen=True)
class Submission:
    root: Path
    name: str
    student: str

    def notebook(self, step: str = "submitted") -> Path:
        return notebook_path(self.root, step, self.name, self.student)

    @property
    def other_folder(self) -> Path:
        return self.notebook().with_name(OTHER_FILES)

    def other_files(self) -> list[Path]:
        return sorted(path for path in self.other_folder.glob("[!.]*") if path.is_file())

    def earlier_versions(self) -> list[Path]:
        return sorted((self.root / "replaced" / self.student).glob(f"{self.name}.*.ipynb"))

    @property
    def receipt_path(self) -> Path:
        return self.root / "receipts" / self.name / f"{self.student}.json"

    def receipt(self) -> Receipt:
        if not self.receipt_path.exists():  # release 0.1.0 named a student after the file
            entry = self.student
            sender = senders.parse_site_name(entry) or Sender(entry)
            return Receipt(sender, senders.upload_number(entry), late=senders.is_late(entry))
        try:
            stored = json.loads(self.receipt_path.read_bytes())
            return Receipt(**stored | {"sender": Sender(**stored["sender"])})
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(f"{self.receipt_path} is damaged. Restore a backup.") from error

    def save(self, receipt: Receipt) -> None:
        write_file(self.receipt_path, json.dumps(asdict(receipt), indent=1).encode())

    def digest(self) -> str:
        return files_digest([self.notebook(), *self.other_files()])

    def is_graded(self) -> bool:
        """Whether grading ran to its end on the files that are there now."""
        if not (self.notebook().is_file() and self.notebook("autograded").is_file()):
            return False
        return self.receipt().graded in (None, self.digest())

    def remove_results(self, *steps: str) -> None:
        for step in steps:
            if self.notebook(step).parent.exists():
                shutil.rmtree(self.notebook(step).parent)


def submissions(root: Path, name: str) -> list[Submission]:
    """Everyone who handed something in, even if it was refused."""
    with_receipt = [path.stem for path in (root / "receipts" / name).glob("[!.]*.json")]
    refused = [who for who in with_receipt if Submission(root, name, who).receipt().refused]
    everyone = {*students(root, "submitted", name), *refused}
    return [Submission(root, name, student) for student in sorted(everyone)]


def known_students(root: Path) -> list[KnownStudent]:
    names = sorted(path.name for path in (root / "source").iterdir())
    everything = [one for name in names for one in submissions(root, name)]
    return [KnownStudent(one.name, one.student, one.receipt().sender) for one in everything]


def files_digest(paths: list[Path]) -> str:
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths])


def digest(value: Any) -> str:
    """Receipts store these, so the method is fixed."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
