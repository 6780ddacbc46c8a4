"""A mark is complete only if none of the student's work went unseen."""

import copy
import csv
import io
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell
from nbgrader.api import Gradebook
from nbgrader.utils import compute_checksum

from lecturelib_tools.grading.handout import Handout
from tests.homework.downloads import RIGHT, SOLVED, download, give, start_course, with_cell
from tests.homework.submissions import HOMEWORK, NAMES, answers, edited, filled, read, tag
from tests.homework.test_grading import PATIENT, homework, marks, page
from tests.lessons import ROOT
from tests.promises.stored import ARCHIVES, unpack

pytestmark = pytest.mark.homework
STORED = ROOT / "tests/promises/stored.zip"
ALL = "double_check, why, how"
# A student, their automatic points, a part of the reason, and the cells that it leaves to mark.
DOUBTFUL = [
    ("too low", "2", 'outside the answer cells: "<b>My</b> answer"', "why, how"),
    ("in the question", "2", '"Why? Because."', "why, how"),
    ("raw", "2", '"a <b"', "why, how"),
    ("photo", "2", "outside the answer cells", "why, how"),
    ("duplicated", "2", '"The first copy."', "why, how"),
    ("new code", "0", '"def double(x): return 2 * x"', ALL),
    ("in the test", "0", '"def double(x): return 2 * x"', ALL),
    ("moved", "0", "Cells were moved", "double_check"),
    ("package", "0", "No module named 'not_installed'", "double_check"),
    ("scan", "2", "Also handed in scan.pdf", "why, how"),
    ("only a scan", "0", "Also handed in scan.pdf", ALL),
    ("warned", "0", "lost its points to a warning", "double_check"),
    ("ticked", "0", "showed the student a ✓", "double_check"),
    ("comment", "2", "double has comments or text", "why, how"),
    ("helpers", "0", "stopped before its end", "double_check"),
    ("renamed", "0", "did not find its answer", "double_check"),
    ("emptied", "0", 'Only replaced/emptied/one.1.ipynb has "def double', ALL),
]


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    root = tmp_path_factory.mktemp("course") / "Kernels [2026]" / "homework"
    blank = start_course(root, "one")
    coded = filled(blank, {"double": RIGHT})
    asked, moved, colab, old = (filled(coded, {}) for _ in range(4))
    asked.cells[3].source += "\n\nBecause."
    moved.cells[1:3] = moved.cells[2:0:-1]
    first = copy.deepcopy(coded.cells[4]) | {"id": "copy", "source": "The first copy."}
    photo = new_markdown_cell("", attachments={"a.png": {"image/png": "cGhvdG8="}})
    old.cells[4].source, old.cells[6].source = "YOUR ANSWER HERE", "*An earlier placeholder*"
    tag(old.cells[6])["checksum"] = compute_checksum(old.cells[6])
    colab.nbformat_minor, colab.cells[4].source = 0, " \n"
    colab.cells[3].source += "  \r\n"
    colab.cells[6] = new_code_cell("")  # and so `how` was deleted
    for cell in colab.cells:
        del cell["id"]
    ticked = filled(blank, {"double": "double = lambda x: x"})
    ticked.cells[2].outputs = [new_output("stream", text="✓ double: right on all 5 inputs.")]
    chatty, scratch = f'{RIGHT}  # twice\nprint("ok")', new_code_cell("import os\nprint(double(2))")
    notebooks = {
        "ticked": ticked,
        "comment": filled(blank, {"double": f"{RIGHT}\n# Why? By symmetry."}),
        "helpers": filled(blank, {"double": f"%run helpers.py\n{RIGHT}"}),
        "renamed": filled(blank, {"double": RIGHT.replace("double", "twice")}),
        "lost picture": filled(coded, {"why": "See ![a.png](attachment:a.png)"}),
        "emptied": with_cell(blank, 3, new_code_cell(RIGHT)),
        "too low": with_cell(coded, 5, new_markdown_cell("<b>My</b> answer")),
        "in the question": asked,
        "raw": with_cell(coded, 7, new_raw_cell("a <b")),
        "photo": with_cell(coded, 5, photo),
        "duplicated": with_cell(coded, 4, nbformat.from_dict(first)),
        "new code": with_cell(blank, 3, new_code_cell(RIGHT)),
        "in the test": filled(blank, {"double_check": RIGHT}),
        "moved": moved,
        "package": filled(blank, {"double": f"import not_installed\n{RIGHT}"}),
        "warned": filled(blank, {"double": "double = lambda x: sys.stderr.write('!') * 0 + 2 * x"}),
        "ordinary": with_cell(filled(blank, SOLVED | {"double": chatty}), 3, scratch),
        "wrong": with_cell(filled(blank, SOLVED | {"double": "double = abs  # hmm"}), 3, scratch),
        "rewritten": filled(blank, {"double": chatty}),
        "scan/one": coded,
        "Łukasz": old,
        "007": colab,
    }
    files = {f"{student}.ipynb": notebook for student, notebook in notebooks.items()}
    files |= {"scan/scan.pdf": "%PDF", "only a scan/scan.pdf": "%PDF"}
    homework("collect", "one", download(root.parent / "in.zip", files), "--root", root)
    later = download(root.parent / "later", {"emptied.ipynb": blank, "rewritten.ipynb": coded})
    homework("collect", "one", later, "--root", root, "--replace")
    homework("grade", "one", "--root", root, *PATIENT)
    homework("feedback", "one", "--root", root)
    return root


@pytest.fixture(scope="module")
def table(untidy):
    return marks(untidy, "one")


@pytest.mark.parametrize(("student", "automatic", "reason", "cells"), DOUBTFUL)
def test_doubtful_work_is_to_mark(untidy, table, student, automatic, reason, cells):
    row, count = table[student], cells.count(",") + 1
    assert (row["automatic"], row["unmarked"], row["status"]) == (automatic, str(count), "to mark")
    assert reason in row["notes"] and row["notes"].endswith(f"To mark: {cells}.")
    with Gradebook(f"sqlite:///{untidy / 'gradebook.db'}") as book:
        grades = book.find_submission_notebook("one", "one", student).grades
        assert {grade.name for grade in grades if grade.needs_manual_grade} == {*cells.split(", ")}
    text = page(untidy, "one", student)
    assert f"{student}: one (No total yet" in text and text.count("Not marked yet") == 2 * count
    assert "Score: 0.0 / 3" not in text or "why" not in cells
    assert "To mark" not in text


@pytest.mark.parametrize(
    ("student", "automatic", "unmarked"),
    [("ordinary", "2", "2"), ("wrong", "0", "2"), ("lost picture", "2", "1")],
)
def test_an_ordinary_submission_gets_no_note(untidy, table, student, automatic, unmarked):
    row = table[student]
    assert (row["automatic"], row["unmarked"], row["notes"]) == (automatic, unmarked, "")
    assert read(student, "one", untidy / "autograded").cells[0].source == "import sys"
    assert "No total yet" in page(untidy, "one", student)


def test_a_flag_that_the_formgrader_resolves_is_settled(untidy, tmp_path):
    root = shutil.copytree(untidy, tmp_path / "homework")
    give(root, "one", "moved", double_check=None)  # what Resolve saves, with no mark typed
    assert [marks(root, "one")["moved"][key] for key in ("status", "notes")] == ["complete", ""]


@pytest.mark.parametrize("student", ["Łukasz", "007", "rewritten"])
def test_an_untouched_answer_is_a_final_0_whatever_its_placeholder(untidy, table, student):
    assert [table[student][key] for key in ("total", "status", "notes")] == ["2", "complete", ""]
    assert f"{student}: one (Score: 2 / 9)" in page(untidy, "one", student)


def test_the_marker_sees_the_reason_and_all_the_text(untidy):
    def shown(student):
        return "".join(cell.source for cell in read(student, "one", untidy / "autograded").cells)

    assert "&quot;&lt;b&gt;My&lt;/b&gt; answer&quot;" in shown("too low")
    assert "<pre>def double(x):&#10;    return 2 * x</pre>" in shown("in the test")
    assert "a <b" in page(untidy, "one", "raw")
    assert [path.name for path in (untidy / "feedback/scan/one").iterdir()] == ["one.html"]


def test_the_tables_keep_names_as_they_are(untidy, tmp_path):
    for name in ("m.xlsx", "m.csv"):
        homework("marks", "--wide", "--root", untidy, "--output", tmp_path / name)
    rows = {row[0]: row[1:3] for row in openpyxl.load_workbook(tmp_path / "m.xlsx").active.values}
    assert rows["student"] == ("one", "total")
    assert rows["007"] == rows["Łukasz"] == (2, 2) and rows["scan"] == ("to mark", "to mark")
    written = (tmp_path / "m.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbfstudent,") and "Łukasz,2,2,".encode() in written


@pytest.mark.parametrize(("step", "said"), [("marks", "one,Łukasz,2"), ("collect", "\\u0141ukasz")])
def test_a_windows_code_page_stops_nothing(untidy, step, said):
    submitted = untidy / "submitted/Łukasz/one/one.ipynb"
    inbox = download(untidy.parent / "again", {"Łukasz.ipynb": submitted.read_bytes()})
    words = [step, "one", *[inbox] * (step == "collect"), "--root", untidy]
    printed = subprocess.check_output(
        [sys.executable, "-m", "lecturelib", "homework", *words],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert said.encode() in printed


def test_a_root_with_brackets_releases_no_checkpoint(tmp_path):
    root = tmp_path / "Kernels [2026]"
    start_course(root, "one")
    download(root / "source/one", {".ipynb_checkpoints/one.ipynb": read("source", "one", root)})
    homework("release", "--root", root)
    released = sorted(path.name for path in (root / "release/one").iterdir())
    assert released == [".released.json", "checks.json", "one.ipynb"]
    assert "Take the ?" in homework(
        "release", "--root", root.rename(tmp_path / "what?"), fails=True
    )


@pytest.mark.parametrize("name", NAMES)
def test_the_six_as_released_hold_no_work(name):
    handout, blank = Handout(HOMEWORK, name), read("release", name)
    assert not handout.work(blank)
    assert handout.answered(filled(blank, answers(name))) == set(answers(name))


def test_the_questions_of_the_first_release_are_not_work():
    """The file has the opening and the first placeholder of hw4, from release 0.1.0."""
    handout = Handout(HOMEWORK, "hw4_soft_margin")
    for cell in nbformat.read(Path(__file__).with_name("first_hw4.ipynb"), as_version=4).cells:
        assert not handout.is_work(cell)
        cell.source += " My answer."
        assert handout.is_work(cell)


@pytest.mark.parametrize(
    ("first", "second", "student"),
    [
        (
            "smithbob_48214_9917802_hw4-1.ipynb",
            "smithbob_48214_9920001_hw4-2.ipynb",
            "smithbob_48214",
        ),
        (*["Bob O’Neil_71_assignsubmission_file/one.ipynb"] * 2, "Bob O'Neil"),
    ],
    ids=["Canvas", "Moodle"],
)
def test_from_a_download_to_final_marks_with_a_resubmission(
    tmp_path, monkeypatch, first, second, student
):
    monkeypatch.chdir(tmp_path)
    root = Path("homework")
    blank = start_course(root, "one")

    def row():
        (only,) = marks(root, "one").values()
        return only["total"], only["status"], only["notes"]

    homework("collect", "one", download("a.zip", {first: filled(blank, SOLVED)}))
    homework("grade", "one", *PATIENT)
    give(root, "one", student, "Well put.", why=3, how=2.5)
    assert row() == ("7.5", "complete", "")

    later = download("b.zip", {second: filled(blank, SOLVED | {"how": "By magic."})})
    homework("collect", "one", later, fails=True)
    assert row()[1] == "to mark" and "--replace takes it" in row()[2]
    homework("collect", "one", "a.zip")
    assert row()[1] == "to mark"
    homework("collect", "one", "a.zip", "--replace")
    assert row() == ("7.5", "complete", "")

    homework("collect", "one", later, "--replace")
    assert row() == ("", "not graded", "")
    homework("grade", "one", *PATIENT)
    old = 'Before the work changed, how had the mark 2.5 of 4 and the comment "Well put.".'
    assert row() == ("5", "to mark", f"{old} To mark: how.")
    homework("feedback", "one")
    assert page(root, "one", student).count("Well put.") == 1

    give(root, "one", student, how=1)
    homework("feedback", "one")
    assert f"{student}: one (Score: 6 / 9)" in page(root, "one", student)
    assert list(csv.reader(io.StringIO(homework("marks", "--wide"))))[1] == [student, "6", "6", ""]


def test_changed_points_or_tests_leave_no_stale_mark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = Path("homework")
    blank = start_course(root, "one")
    homework("collect", "one", download("in", {"ann.ipynb": filled(blank, SOLVED)}))
    homework("grade", "one", *PATIENT)
    give(root, "one", "ann", why=3, how=4)
    source = read("source", "one", root)
    tag(source.cells[2])["points"] = tag(source.cells[4])["points"] = 1
    nbformat.write(source, root / "source/one/one.ipynb")
    row = marks(root, "one")["ann"]
    assert row["status"] == "not graded" and "Grade again" in row["notes"]
    homework("grade", "one", *PATIENT)
    assert marks(root, "one")["ann"]["notes"].endswith("more than its points. To mark: why.")
    give(root, "one", "ann", why=1)
    row = marks(root, "one")["ann"]
    assert (row["total"], row["out_of"], row["status"]) == ("6", "6", "complete")

    give(root, "one", "ann", double_check=0.5)
    source.cells[2].source = source.cells[2].source.replace("== 8", "== 9")
    nbformat.write(source, root / "source/one/one.ipynb")
    assert "ann: 0 automatic points" in homework("grade", "one", *PATIENT)
    row = marks(root, "one")["ann"]
    assert (row["total"], row["status"]) == ("5", "to mark") and "the mark 0.5" in row["notes"]


@pytest.mark.parametrize("release", ARCHIVES)
def test_a_changed_test_outdates_the_marks_of_an_earlier_release(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unpack(release)
    source = Path("homework/source/quiz/quiz.ipynb")
    source.write_text(edited(source.read_text("utf-8"), "(0.2, 0.8)", "(0.2, 8)"), "utf-8")
    assert {row["status"] for row in marks("homework", "quiz").values()} == {"not graded"}


def test_what_withdraws_a_mark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = Path("homework")
    blank = start_course(root, "one")
    wrong = filled(blank, SOLVED | {"double": "double = abs"})
    after = {
        "blanked.ipynb": filled(blank, {"double": "double = abs", "why": SOLVED["why"]}),
        "fixed.ipynb": filled(blank, SOLVED),
        "added.ipynb": with_cell(wrong, 5, new_markdown_cell("Or rather, not.")),
        "scan.pdf": "%PDF",
        "unmarked.ipynb": blank,
    }
    students = [Path(file).stem for file in after] + ["by hand"]
    homework("collect", "one", download("a", {f"{one}.ipynb": wrong for one in students}))
    homework("grade", "one", *PATIENT)
    for student in set(students) - {"unmarked"}:
        give(root, "one", student, double_check=1, why=3, how=4)
    homework("collect", "one", download("b", after), "--replace")
    download(root / "submitted/by hand/one", {"one.ipynb": filled(wrong, {"why": "No."})})
    assert {row["status"] for row in marks(root, "one").values()} == {"not graded"}
    source = root / "source/one/one.ipynb"
    source.write_text(source.read_text().replace("Why?", "Why so?"))  # withdraws nothing
    homework("grade", "one", *PATIENT)
    rows = marks(root, "one")
    assert {one: (r["total"], r["notes"].split("To mark: ")[1]) for one, r in rows.items()} == {
        "added": ("0", f"{ALL}."),
        "blanked": ("4", "how."),
        "by hand": ("5", "why."),
        "fixed": ("9", "double_check."),
        "scan": ("0", f"{ALL}."),
        "unmarked": ("0", f"{ALL}."),
    }
    assert "answered in replaced/unmarked/one.1.ipynb" in rows["unmarked"]["notes"]


def test_a_folder_from_the_first_release_is_carried_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    zipfile.ZipFile(STORED).extractall()
    root = Path("homework")
    solved = read("solved", "quiz", root / "submitted")
    download(root / "replaced/solved", {"quiz.1.ipynb": filled(solved, {"rate": "At first."})})
    with Gradebook("sqlite:///homework/gradebook.db") as book:  # as its regrading left a mark
        book.find_grade("rate", "quiz", "quiz", "solved").needs_manual_grade = True
        book.db.commit()
    assert "given to an earlier version" in marks(root, "quiz")["solved"]["notes"]
    give(root, "quiz", "solved", rate=1)
    assert marks(root, "quiz")["solved"]["status"] == "complete"

    homework(
        "collect",
        "quiz",
        download("a", {"solved.ipynb": filled(solved, {"rate": "New."})}),
        "--replace",
    )
    homework("grade", "quiz", *PATIENT)
    assert "rate had the mark 1 of 3" in marks(root, "quiz")["solved"]["notes"]

    uploads = ["bob_LATE_48214_9917802_quiz-1", "bob_LATE_48214_9920001_quiz-2"]
    for student in uploads:
        download(root / "submitted" / student / "quiz", {"quiz.ipynb": solved})
    said = homework("collect", "quiz", download("b", {"bob_48214_9930000_q.ipynb": solved}))
    assert said == f"{uploads[1]}: collected before.\n"
    assert f"same student as {uploads[1]}" in marks(root, "quiz")[uploads[0]]["notes"]
    shutil.rmtree(root / "submitted" / uploads[0])
    assert "\nbob_48214,not graded," in homework("marks", "--wide")
