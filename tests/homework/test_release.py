"""What `release` hands out, refuses and moves aside. test_leaks.py has what it keeps back."""

import io
import zipfile
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from lecturelib_tools.grading import release
from lecturelib_tools.grading.data_files import named_files
from tests.course.test_leaks import editing
from tests.course.test_update import files, put
from tests.homework.downloads import start_course
from tests.homework.test_grading import homework

pytestmark = pytest.mark.homework
SOURCE, RELEASE = Path("homework/source/quiz"), Path("homework/release/quiz")
ANSWER = 'The matrix "K" is diagonal, so each $\\alpha_n$ fits its own point.\nNothing generalises.'


@pytest.fixture
def quiz(tmp_path, monkeypatch):
    """An assignment that names notes.txt. No test here needs a kernel."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(release, "record_marks", lambda *_, **__: {})
    start_course(Path("homework"), "quiz")
    with editing(SOURCE / "quiz.ipynb") as source:
        source.cells[3].source, source.cells[4].source = "Read notes.txt.", ANSWER


@pytest.mark.parametrize(
    ("text", "handed_out"),
    [
        ("Load train.csv.", ["train.csv"]),
        ("pretrain.csv, train.csv.gz, my solutions, label='data'", []),
        ("np.load('data/a 1.npy'); ![](data/b%202.npy)", ["data/a 1.npy", "data/b 2.npy"]),
        ("FOLDER / 'a 1.npy'", ["data/a 1.npy"]),
        ("f'data/{name}.npy'", ["data/a 1.npy", "data/b 2.npy"]),
        ("They are in `data/`.", ["data/a 1.npy", "data/b 2.npy"]),
        ("open('./old/train.csv')", ["old/train.csv"]),
        ("open('solutions')", ["solutions"]),
        ("import numpy, helpers", ["helpers.py", "train.csv"]),
        ("from tools.plots import draw", ["tools/__init__.py", "tools/plots.py"]),
        ("Read quiz.csv, and hand in quiz.pdf.", ["quiz.csv"]),
    ],
)
def test_a_file_is_handed_out_if_the_notebook_names_it(text, handed_out):
    names = ["train.csv", "old/train.csv", "data/a 1.npy", "data/b 2.npy", "data/.x", "solutions"]
    names += ["quiz.csv", "quiz.pdf", "tools/__init__.py", "tools/plots.py"]
    beside = dict.fromkeys(map(Path, names), b"") | {Path("helpers.py"): b"open('train.csv')"}
    assert sorted(path.as_posix() for path in named_files(text, beside, "quiz")) == handed_out


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inside.txt", text)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [ANSWER.encode(), ANSWER[:-20].encode("utf-16"), zipped(ANSWER), b"\xff### BEGIN SOLUTION"],
    ids=["whole", "most", "zipped", "marker"],
)
def test_a_named_file_that_holds_an_answer_is_refused(quiz, content):
    (SOURCE / "notes.txt").write_bytes(content)
    assert "in notes.txt" in homework("release", fails=True)
    assert not RELEASE.exists()


def test_a_second_copy_of_an_answer_in_the_notebook_is_refused(quiz):
    with editing(SOURCE / "quiz.ipynb") as source:
        source.cells.append(new_markdown_cell(ANSWER))
    assert "the hidden part of why in quiz.ipynb" in homework("release", fails=True)


def test_a_graded_cell_cannot_be_private(quiz):
    with editing(SOURCE / "quiz.ipynb") as source:
        source.cells[2].metadata.tags = ["remove-cell"]
    assert "double_check in quiz is tagged as private" in homework("release", fails=True)


def test_what_is_no_longer_handed_out_is_moved_aside_and_all_is_listed(quiz):
    put(SOURCE / "notes.txt", "first")
    put(SOURCE / "key.txt", "private")
    said = homework("release")
    assert "Handed out: notes.txt" in said and "Kept back: key.txt" in said
    put(SOURCE / "notes.txt", "second")
    assert "Moved" not in homework("release")

    (SOURCE / "notes.txt").unlink()
    put(RELEASE / "mine/work.txt", "mine")
    with editing(RELEASE / "quiz.ipynb") as released:
        released.cells.append(new_code_cell("my trial"))
    before = files(RELEASE)
    assert homework("release").count("Moved") == 3
    assert {p.name for p in RELEASE.iterdir()} == {".released.json", "checks.json", "quiz.ipynb"}
    moved = {name: before[name] for name in ("notes.txt", "mine/work.txt", "quiz.ipynb")}
    assert files(Path("homework/withdrawn/quiz/1")) == moved


def test_a_variant_is_told_which_answers_are_still_the_originals(quiz):
    homework("new", "spring", "--from", SOURCE / "quiz.ipynb")
    with editing(Path("homework/source/spring/spring.ipynb")) as variant:
        variant.cells[4].source = "A new answer."
    assert "these are unchanged: double, how\n" in homework("release", "spring")
    assert "unchanged" not in homework("release", "quiz")
