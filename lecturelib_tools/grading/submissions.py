"""What nbgrader does not keep about a submission: its sender, earlier versions and other files."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path

from lecturelib._common.files import write_whole
from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading.folders import notebook_in, students
from lecturelib_tools.grading.senders import Known, Sender, is_late, site_sender, upload_number

OTHER_FILES = "other_files"


@dataclass
class Receipt:
    sender: Sender
    upload: int = 0
    dated: str = ""
    late: bool = False
    refused: str = ""  # why the last thing that they handed in was not collected
    graded: str | None = None  # a digest of the files; None if only release 0.1.0 graded them
    answers: dict[str, str] | None = None  # a digest of what each mark was given for
    old_marks: dict[str, str] = field(default_factory=dict)  # those that were withdrawn


@dataclass(frozen=True)
class Submission:
    root: Path
    name: str
    student: str

    def notebook(self, step: str = "submitted") -> Path:
        return notebook_in(self.root, step, self.name, self.student)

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
            sender = site_sender(entry) or Sender(entry)
            return Receipt(sender, upload_number(entry), late=is_late(entry))
        try:
            stored = json.loads(self.receipt_path.read_bytes())
            return Receipt(**stored | {"sender": Sender(**stored["sender"])})
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(
                f"{self.receipt_path} is damaged. Restore it from a backup."
            ) from error

    def save(self, receipt: Receipt) -> None:
        write(self.receipt_path, json.dumps(dataclasses.asdict(receipt), indent=1).encode())


def submissions(root: Path, name: str) -> list[Submission]:
    """Everyone who handed something in, even if it was refused."""
    receipts = (root / "receipts" / name).glob("[!.]*.json")
    refused = [
        path.stem for path in receipts if Submission(root, name, path.stem).receipt().refused
    ]
    everyone = {*students(root, "submitted", name), *refused}
    return [Submission(root, name, student) for student in sorted(everyone)]


def known_students(root: Path) -> list[Known]:
    names = sorted(path.name for path in (root / "source").iterdir())
    everything = [one for name in names for one in submissions(root, name)]
    return [Known(one.name, one.student, one.receipt().sender) for one in everything]


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
