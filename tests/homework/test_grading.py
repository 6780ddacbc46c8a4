"""The commands, end to end, with real nbgrader and real kernels."""

import contextlib
import copy
import csv
import html
import io
import re
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.utils import compute_checksum

from lecturelib.course import _checks
from lecturelib_tools.cli import main
from tests.homework.mistakes import MISTAKES
from tests.homework.submissions import (
    HOMEWORK,
    NAMES,
    answers,
    earlier,
    edited,
    filled,
    hard_coded,
    read,
    tag,
    tasks,
)

pytestmark = pytest.mark.homework
TRUST = () if sys.platform == "linux" else ("--trust",)  # only Linux can confine a kernel
PATIENT = ("--timeout", 600, *TRUST)


def homework(*words, fails=False):
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        code = main(["homework", *map(str, words)])
    assert code == fails, said.getvalue()
    return said.getvalue()


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def hand_in(root, name, notebooks, *options, fails=False):
    inbox = root.parent / f"inbox_{name}"
    for student, notebook in notebooks.items():
        save(notebook, inbox / f"{student}.ipynb")
    return homework("collect", name, inbox, "--root", root, *options, fails=fails)


def marks(root, name):
    rows = csv.DictReader(io.StringIO(homework("marks", name, "--root", root)))
    return {row["student"]: row for row in rows}


def page(root, name, student):
    """The text of a feedback page."""
    raw = (root / "feedback" / student / name / f"{name}.html").read_text(encoding="utf-8")
    return html.unescape(re.sub(r"<[^>]*>", "", raw))


def scores(root, name, student):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        grades = book.find_submission_notebook(name, name, student).grades
        return {grade.name: (grade.score, grade.max_score) for grade in grades}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("a course") / "homework"
    shutil.copytree(HOMEWORK / "source", root / "source")
    return root


@pytest.mark.parametrize("name", NAMES)
def test_release_is_not_stale(course, name):
    homework("release", name, "--root", course)
    cure = "Run: lecturelib homework release"
    assert read("release", name, course) == read("release", name), cure
    new, old = (
        _checks.loads((root / "release" / name / "checks.json").read_bytes())
        for root in (course, HOMEWORK)
    )

    def outline(records):
        return [(task, r["tolerance"], list(r["mistakes"])) for task, r in records.items()]

    def values(record):
        mistaken = [answer for answers in record["mistakes"].values() for answer in answers]
        return [part for parts in record["inputs"] for part in parts] + record["answers"] + mistaken

    assert outline(new) == outline(old), cure
    for task in new:
        for ours, theirs in zip(values(new[task]), values(old[task]), strict=True):
            close = _checks.same(ours, theirs, new[task]["tolerance"] / 10)
            assert close or repr(ours) == repr(theirs), cure


@pytest.mark.parametrize("name", NAMES)
def test_solutions_earn_every_automatic_mark(course, name):
    notebook = read("release", name)
    hand_in(course, name, {"solver": filled(notebook, answers(name))})
    homework("grade", name, "--root", course, *PATIENT)
    tags = [tag(cell) for cell in notebook.cells if tag(cell).get("grade")]
    row = marks(course, name)["solver"]
    assert int(row["automatic"]) == sum(t["points"] for t in tags if not t["solution"]) > 0
    assert int(row["unmarked"]) == sum(t["solution"] for t in tags) > 0
    assert (row["out_of"], row["status"]) == ("20", "to mark")
    graded = nbformat.read(course / "autograded/solver" / name / f"{name}.ipynb", as_version=4)
    outputs = [output for cell in graded.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]


def joined(step):
    """All six as one notebook, since starting a kernel takes longer than grading in it."""
    notebook = read("release", NAMES[0])
    notebook.cells = []
    for name in NAMES:
        for cell in (earlier(name) if step == "earlier" else read(step, name)).cells:
            cell.id = f"{name}-{cell.id}"
            if tag(cell).get("grade_id") == "setup":
                tag(cell)["grade_id"] = f"{name}_setup"
                tag(cell)["checksum"] = compute_checksum(cell)
            notebook.cells.append(cell)
    return notebook


RIGHT = {task: answers(name)[task] for name in NAMES for task in tasks(name)}
ROUNDS = range(max(map(len, MISTAKES.values())))


def mistaken(number):
    """Each task's mistake of this number. It is undone after its check, for later tasks' sake."""
    made = {task: slips[number] for task, slips in MISTAKES.items() if number < len(slips)}
    wrong = {task: edited(RIGHT[task], old, new) for task, (old, new, _) in made.items()}
    notebook = filled(joined("release"), RIGHT | wrong)
    cells, notebook.cells = notebook.cells, []
    for cell in filter(tag, cells):
        notebook.cells.append(cell)
        if tag(cell)["grade_id"].endswith("_check"):
            notebook.cells.append(nbformat.v4.new_code_cell(RIGHT[tag(cell)["grade_id"][:-6]]))
    return notebook


@pytest.fixture(scope="module")
def graded(course):
    save(joined("source"), course / "source/all/all.ipynb")
    parrots = {task: code for name in NAMES for task, code in hard_coded(name).items()}
    notebooks = {"blank": joined("release"), "parrot": filled(joined("release"), parrots)}
    notebooks["earlier"] = joined("earlier")
    hand_in(course, "all", notebooks | {f"slip{n}": mistaken(n) for n in ROUNDS})
    homework("grade", "all", "--root", course, *PATIENT)
    homework("feedback", "all", "--root", course)
    return course


def test_solved_copies_of_the_first_release_earn_every_automatic_point(graded):
    earned = scores(graded, "all", "earlier")
    assert [task for task in RIGHT if len(set(earned[f"{task}_check"])) > 1] == []
    row = marks(graded, "all")["earlier"]  # these copies have no written answers
    assert row["automatic"] == "62" and "outside the answer cells" not in row["notes"]


def test_a_blank_earns_nothing(graded):
    row = marks(graded, "all")["blank"]
    assert (row["total"], row["out_of"], row["status"]) == ("0", "120", "complete")
    assert re.findall(r"(\w+): not attempted yet", page(graded, "all", "blank")) == list(RIGHT)


def test_answers_copied_from_the_visible_checks_earn_nothing(graded):
    assert marks(graded, "all")["parrot"]["total"] == "0"
    caught = re.findall(r"(\w+): right on the inputs of your", page(graded, "all", "parrot"))
    assert caught == list(RIGHT)


@pytest.mark.parametrize("number", ROUNDS)
def test_each_mistake_loses_its_marks_and_gets_its_hint(graded, number):
    earned, text = scores(graded, "all", f"slip{number}"), page(graded, "all", f"slip{number}")
    for task, slips in MISTAKES.items():
        score, out_of = earned[f"{task}_check"]
        assert score == (0 if number < len(slips) else out_of), task
        if number < len(slips):
            assert re.search(rf"{task}: .*(\nHint: .*)?{re.escape(slips[number][2])}", text), task


def test_feedback_shows_no_hidden_test(graded):
    for student in marks(graded, "all"):
        assert not re.search(r"\b_right\b|\b_inputs\b|homework\.mark", page(graded, "all", student))


def test_the_guide_from_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root, source = Path("homework"), Path("homework/source/quiz/quiz.ipynb")
    homework("new", "quiz")
    public = answers("quiz", root)
    variant = edited(source.read_text("utf-8"), "np.exp(-rate *", "np.exp2(-rate *")
    source.write_text(variant, "utf-8")
    assert "6 points, 3 automatic" in homework("release")

    blank, right = read("release", "quiz", root), answers("quiz", root)
    untidy = filled(blank, right)
    untidy.cells[4:4] = [copy.deepcopy(untidy.cells[3])]  # a duplicated answer
    untidy.cells[4].id = "copy"
    untidy.cells[5].source = "pass"  # an edited test, which grading restores
    endless = "def laplacian(*arguments):\n    while True:\n        print('again')"
    notebooks = {
        "a loop": filled(blank, {"laplacian": endless}),
        "b crash": filled(blank, {"laplacian": "import os\nos._exit(1)"}),
        "c public": filled(blank, public),
        "d O'Right": untidy,
    }
    hand_in(root, "quiz", notebooks)
    assert "Not graded: b crash." in homework("grade", "quiz", "--timeout", 25, *TRUST, fails=True)
    assert [row["automatic"] for row in marks(root, "quiz").values()] == ["0", "", "0", "3"]
    assert "ran out of time" in marks(root, "quiz")["a loop"]["notes"]
    homework("feedback", "quiz")
    assert "took too long" in page(root, "quiz", "a loop")
    assert "_right" not in page(root, "quiz", "a loop")

    with Gradebook("sqlite:///homework/gradebook.db") as book:  # what the formgrader does
        book.find_grade("rate", "quiz", "quiz", "d O'Right").manual_score = 2.5
        book.db.commit()
    assert marks(root, "quiz")["d O'Right"]["total"] == "5.5"

    for student in ("a loop", "b crash", "c public"):
        shutil.rmtree(root / "submitted" / student)
        Path("inbox_quiz", f"{student}.ipynb").unlink()
    second = filled(blank, public | {"rate": "![My working](attachment:photo.png)"})
    second.cells[-1].attachments = {"photo.png": {"image/png": "cGhvdG8="}}
    del second.cells[4]  # the test
    assert "laplacian_check" in hand_in(root, "quiz", {"d O'Right": second}, "--replace")
    assert marks(root, "quiz")["d O'Right"]["status"] == "not graded"
    homework("grade", "quiz", *PATIENT)
    assert "1 graded before" in homework("grade", "quiz", *PATIENT)
    source.write_text(edited(variant, "np.exp2(", "np.exp("), "utf-8")  # a corrected test
    assert marks(root, "quiz")["d O'Right"]["status"] == "not graded"
    homework("grade", "quiz", *PATIENT)
    homework("marks", "--output", "marks.csv")
    row = Path("marks.csv").read_text("utf-8-sig").splitlines()[1]
    assert row.startswith("quiz,d O'Right,3,0,3,6,1,to mark,") and "the mark 2.5 of 3" in row
    assert "base64,cGhvdG8=" in Path(homework("feedback", "quiz").splitlines()[-1]).read_text(
        "utf-8"
    )
    assert "was kept" in homework("marks", "--output", "marks.csv", fails=True)


@pytest.fixture
def quiz(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    homework("new", "quiz")
    return read("source", "quiz", Path("homework"))


def test_collect_takes_what_it_can_and_overwrites_nothing(quiz):
    root, inbox = Path("homework"), Path("inbox_quiz")
    save(quiz, inbox / "in a folder/quiz (1).ipynb")
    save(quiz, inbox / "in a folder/.ipynb_checkpoints/old.ipynb")
    save(read("release", NAMES[0]), inbox / "another.ipynb")
    for path, text in {"cut.ipynb": '{"cells', "list.ipynb": "[]", "scan.pdf": "%PDF"}.items():
        (inbox / path).write_text(text)
    assert "4 of 6 were not collected" in hand_in(root, "quiz", {"first": quiz}, fails=True)
    assert sorted(path.name for path in (root / "submitted").iterdir()) == ["first", "in a folder"]

    kept = root / "submitted/first/quiz/quiz.ipynb"
    before, later = kept.read_bytes(), filled(quiz, {"rate": "Second thoughts."})
    assert "--replace takes it" in hand_in(root, "quiz", {"first": later}, fails=True)
    assert kept.read_bytes() == before
    hand_in(root, "quiz", {}, "--replace", fails=True)
    assert b"Second thoughts" in kept.read_bytes()
    assert (root / "replaced/first/quiz.1.ipynb").read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("### BEGIN HIDDEN TESTS", "### BEGIN HIDDEN TEST", "Students would see"),
        ("### END SOLUTION", "", "no end solution"),
        ('"solution": true', '"solution": false', "nbgrader refused"),
        (".sum(axis=2)", ".max(axis=2)", "laplacian: wrong on 5 of 5"),
    ],
)
def test_a_faulty_source_is_not_released(quiz, old, new, said):
    source = Path("homework/source/quiz/quiz.ipynb")
    source.write_text(edited(source.read_text("utf-8"), old, new), "utf-8")
    assert said in homework("release", fails=True)
    assert not Path("homework/release").exists()


def test_work_is_never_overwritten(quiz):
    assert "was kept" in homework("new", "quiz", fails=True)
    model = HOMEWORK / "source" / NAMES[0] / f"{NAMES[0]}.ipynb"
    homework("new", NAMES[0], "--from", model)
    worked = filled(read("release", NAMES[0]), {"periodic": "my work"})
    save(worked, Path("homework/release", NAMES[0], model.name))
    moved = Path("homework/withdrawn", NAMES[0], "1", model.name)
    assert f"Moved out of the folder: {moved}" in homework("release", NAMES[0])
    assert nbformat.read(moved, 4) == worked


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["new", "../up"], "cannot name an assignment"),
        (["new", "x", "--from", HOMEWORK / "release/hw5_svr/hw5_svr.ipynb"], "has no solutions"),
        (["release", "quizz"], "The assignments are: quiz"),
        (["release", "--root", "nowhere"], "There is no assignment in"),
        (["grade", "quiz"], "homework collect quiz"),
        (["grade", "quiz", "--timeout", "0"], "1 second or more"),
        (["feedback", "quiz"], "homework grade quiz"),
        (["marks"], "no marks yet"),
    ],
)
def test_a_step_out_of_turn_says_what_to_do(quiz, words, said):
    assert said in homework(*words, fails=True)
