"""An instructor's homework folders and builds from each release can be carried on."""

import csv
import zipfile
from pathlib import Path

import nbformat
import pytest

from tests.homework.test_grading import TRUST
from tests.promises.command import main
from tests.promises.stored import ARCHIVES, unpack

COLUMNS = ["assignment", "student", "automatic", "manual", "total", "out_of", "unmarked", "status"]


def read_marks(path):
    rows = csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())
    return {row["student"]: row for row in rows}


def marks_now():
    Path("now.csv").unlink(missing_ok=True)
    assert main(["homework", "marks", "--output", "now.csv"]) == 0
    return read_marks("now.csv")


def without_notes(marks):
    return {student: [row[column] for column in COLUMNS] for student, row in marks.items()}


def collect(file_name, notebook, day):
    """Collect a course site's download of one notebook, made on this day of March 2026."""
    with zipfile.ZipFile("download.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo(file_name, (2026, 3, day, 12, 0, 0)), notebook)
    return main(["homework", "collect", "quiz", "download.zip", "--replace"])


@pytest.mark.slow
@pytest.mark.homework
@pytest.mark.parametrize("release", ARCHIVES)
def test_a_gradebook_keeps_its_marks_when_it_is_graded_again(release):
    unpack(release)
    released = without_notes(read_marks("marks.csv"))
    assert without_notes(marks_now()) == released
    assert main(["homework", "grade", "quiz", "--again", "--timeout", "600", *TRUST]) == 0
    assert without_notes(marks_now()) == released


@pytest.mark.homework
def test_receipts_keep_lateness_withdrawn_marks_and_refusals():
    unpack("0.2.0")
    marks = marks_now()
    assert without_notes(marks) == without_notes(read_marks("marks.csv"))
    notes = marks["smithbob_48214"]["notes"]
    assert "Late" in notes and "the mark 1 of 3" in notes and "Say why." in notes
    assert "It differs from" in marks["Wei Li"]["notes"]


@pytest.mark.homework
@pytest.mark.parametrize(
    ("student", "older", "later"),
    [
        # Canvas's number identifies a student under a new name, and its upload numbers rise.
        ("smithbob_48214", "jonesbob_48214_9917900_quiz.ipynb", "jonesbob_48214_9930000_q.ipynb"),
        # Moodle gives only the dates in the zip.
        ("Wei Li", *["Wei Li_7301_assignsubmission_file/quiz.ipynb"] * 2),
    ],
)
def test_receipts_tell_an_older_download_from_a_later_one(student, older, later):
    unpack("0.2.0")
    path = Path("homework/submitted", student, "quiz/quiz.ipynb")
    collected, notebook = path.read_bytes(), nbformat.read(path, as_version=4)
    notebook.cells[-1].source = "Another answer."
    other = nbformat.writes(notebook).encode()
    assert collect(older, other, day=1) == 1 and path.read_bytes() == collected
    assert collect(later, other, day=20) == 0 and path.read_bytes() == other


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "command", "folder"), [("0.1.0", "site", "book"), ("0.2.0", "slides", "slides")]
)
def test_a_build_can_be_built_over(release, command, folder, monkeypatch):
    unpack(release)
    out = Path(folder).resolve()
    (out / "CNAME").write_text("mine")
    Path("course/notebooks").mkdir(parents=True)
    monkeypatch.chdir("course")
    lesson = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# Margins\n\nWide.")])
    nbformat.write(lesson, "notebooks/01_margins.ipynb")
    assert main([command, str(out)]) == 0
    assert "Margins" in (out / "index.html").read_text("utf-8")
    assert (out / "CNAME").read_text() == "mine" and not (out / "old.html").exists()
