"""Nothing private is in anything that we hand out or publish, and all that is meant to be is."""

import contextlib
import random
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from unittest import mock

import nbformat
import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from lecturelib_tools.cells import blank_your_turn
from lecturelib_tools.common import CourseError
from lecturelib_tools.copies import init
from lecturelib_tools.copies.contents import LIST, course_files, released_files
from lecturelib_tools.publish import downloads, present, reference
from tests.course.test_clone import git, publish
from tests.course.test_update import files, put
from tests.homework.downloads import start_course
from tests.lessons import ROOT
from tests.published import build, write_lesson

PROJECT = ["lecturelib", "lecturelib_tools", "pyproject.toml", "hatch_build.py", ".gitignore"]
HW = "hw1_kernels"  # a public assignment's name, on a tiny notebook
SOURCE, RELEASE = f"homework/source/{HW}", f"homework/release/{HW}"
LESSON, TALK = "notebooks/01_task.ipynb", "notebooks/02_the_lecture.ipynb"
TASK = """\
def my_double(x):
    raise NotImplementedError


double = your_turn("double", my_double, reference=lambda x: 2 * x, inputs=lambda r: (r.rand(),))"""
INSTALLED_ELSEWHERE = {
    "lecturelib_tools/copies/_lecturelib_server.py",
    "lecturelib_tools/copies/jupyter_server_config.json",
}
NOTES = {"slideshow": {"slide_type": "notes"}}


def known_to_git(*folders):
    """The project's files, with those that are not committed yet."""
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *folders]
    names = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()
    if not names:
        pytest.skip("This is not a git clone.")
    return {name for name in names if (ROOT / name).exists()}


@contextlib.contextmanager
def editing(path):
    notebook = nbformat.read(path, 4)
    yield notebook
    nbformat.write(notebook, path)


def unpacked(path):
    if path.suffix in (".whl", ".zip"):
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def packed(builder, root, out):
    # The build hook puts `root` on the path, where a later test's workers would find lecturelib.
    with mock.patch.object(sys, "path", sys.path.copy()):
        return Path(*builder(str(root)).build(directory=str(out), versions=["standard"]))


def test_every_file_of_the_course_is_listed():
    found = known_to_git("notebooks", "data", "homework/release")
    wanted = {name for name in found if "/." not in name}
    listed = {name.as_posix() for name in course_files(ROOT)}
    assert not wanted - listed, f"Students would not get these. Add a line for each to {LIST}."
    lines = (ROOT / LIST).read_text("utf-8").splitlines()
    gone = {line for line in lines if line and line[0] != "#"} - wanted
    assert not gone, f"{LIST} names these, which are not in git."


def test_the_course_is_stored_as_students_get_it():
    for name, content in course_files(ROOT).items():
        assert content == (ROOT / name).read_bytes(), (
            f'{name} has an answer or a comment in its "Your turn", or `notes` that are not both '
            "tagged `public` and committed."
        )
        if name.is_relative_to("homework"):
            assert name.name in released_files(ROOT / name.parent), "Release it again."


class Markers(dict):
    """A random word for each private place."""

    random = random.Random(23)

    def __missing__(self, place):
        self[place] = f"x{self.random.getrandbits(64):016x}"
        return self[place]


def make_clone(clone, marker):
    """A small course in a clone of the project, as it is committed."""
    for name in known_to_git(*PROJECT, "README.md", "LICENSE"):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    put(clone / "data/public.csv", "public data")
    links = ["data/public.csv", f"{RELEASE}/{HW}.ipynb", f"{RELEASE}/train.csv"]
    private = [f"{SOURCE}/{HW}.ipynb", f"{RELEASE}/{HW}-Copy1.ipynb"]
    write_lesson(
        clone,
        "01_task",
        "# A task\n\n" + " ".join(f"[a file](../{name})" for name in links + private),
        ">>> from lecturelib.course import your_turn",
        (f">>> {TASK}", {"tags": ["your-turn"]}),
        ">>> print('drawn by', double.author, double(21))",
    )
    notes = ("The course's own note.", NOTES | {"tags": ["public"]})
    write_lesson(clone, "02_the_lecture", "# A talk", notes, (marker["committed note"], NOTES))
    put(clone / LIST, "\n".join([LESSON, TALK, *links, f"{RELEASE}/checks.json"]))

    start_course(clone / "homework", HW)
    put(clone / SOURCE / "train.csv", "training data")
    with editing(clone / SOURCE / f"{HW}.ipynb") as source:
        _, solution, test, question, answer, *_ = source.cells
        solution.source = solution.source.replace("x + x", f"x + x  # {marker['solution']}")
        solution.outputs = [new_output("stream", text=marker["source's output"])]
        test.source = test.source.replace("== 8", f"== 8  # {marker['hidden test']} labels.csv")
        question.source = f"Why? See `train.csv`, and hand in {HW}.html. The solutions come later."
        question.attachments = {"old.png": {"image/png": marker["deleted picture"]}}
        question.metadata.remark = marker["cell's metadata"]
        answer.source = (
            "![](attachment:question.png)\nBEGIN SOLUTION\n"
            f"{marker['model answer']} ![](attachment:answer.png)\nEND SOLUTION"
        )
        pictures = {"question.png": "QUESTION", "answer.png": marker["model answer's picture"]}
        answer.attachments = {name: {"image/png": data} for name, data in pictures.items()}
        source.metadata.remark = marker["notebook's metadata"]
        source.cells += [
            new_markdown_cell(marker["source's notes"], metadata=NOTES),
            new_code_cell(f"# {marker['remove-cell']}", metadata={"tags": ["remove-cell"]}),
        ]
    beside = [f"{HW}.py", f"{HW}.html", f"{HW}.ipynb.bak", "solutions.md", "solutions"]
    for name in [*beside, "labels.csv", "old/train.csv", ".train.csv"]:
        put(clone / SOURCE / name, marker[f"{name} beside the source"])
    for name in ("earlier.md", f".ipynb_checkpoints/{HW}-checkpoint.ipynb"):
        put(clone / RELEASE / name, marker[f"{name} in the release"])


def work_in(clone, marker):
    """Return the markers of files that git must not take."""
    with editing(clone / RELEASE / f"{HW}.ipynb") as homework:
        homework.cells[1].source = f"# {marker['solved homework']}"
    with editing(clone / LESSON) as lesson:
        answer = f"print('{marker['answer']}')\n    return helper(x)"
        helper = f"def helper(x):\n    return 3 * x  # {marker['helper']}\n"
        lesson.cells[2].source = helper + TASK.replace("raise NotImplementedError", answer)
        lesson.cells[2].outputs = [new_output("stream", text=marker["verdict"])]
        lesson.cells[3].outputs = [new_output("stream", text=marker["answer's picture"])]
        lesson.cells.append(new_markdown_cell(marker["lesson's notes"], metadata=NOTES))
    with editing(clone / TALK) as talk:
        talk.cells[1].source += marker["added to the lecture's note"]
        talk.cells.append(new_markdown_cell(marker["new note"], metadata={"tags": ["notes"]}))
    write_lesson(clone, "01_task-Copy1", marker["copy of a lesson"])
    write_lesson(clone, "exam", marker["exam among the lessons"])
    for name in ("data/class_marks.csv", "lecturelib/marks.csv", "docs/solutions.md"):
        put(clone / name, marker[name])
    ignored = [
        *("marks.xlsx", "marks.csv", "submissions.zip", "Essay 4 download/bob.ipynb"),
        *("homework/source/exam/exam.ipynb", "homework/release/exam/checks.json"),
        *("homework/gradebook.db", f"homework/submitted/bob/{HW}/{HW}.ipynb"),
        *(f"{RELEASE}/{HW}-Copy1.ipynb", "notebooks/saved_model_1/model.txt"),
        "notebooks/.ipynb_checkpoints/01_task-checkpoint.ipynb",
    ]
    for name in ignored:
        put(clone / name, marker[name])
    return [marker[name] for name in ignored]


@pytest.mark.homework
def test_no_marker_is_in_anything_that_leaves(tmp_path, monkeypatch):
    clone, marker, sent = tmp_path / "clone", Markers(), {}
    make_clone(clone, marker)
    assert build(clone, "homework", "release") == 0
    sent["release"] = files(clone / RELEASE)
    git(clone, "init")
    publish(clone)
    never_in_git = work_in(clone, marker)
    planted = b"".join(files(clone).values())
    assert [place for place, word in marker.items() if word.encode() not in planted] == []

    for module in (init, downloads):
        monkeypatch.setattr(module, "COURSE_ROOT", clone)
    monkeypatch.setattr(reference, "pages", dict)  # which is slow, and reads only the library
    put(tmp_path / "update" / LESSON, "{}")
    for command in ("init", "update", "site", "slides"):
        assert build(clone, command, tmp_path / command) == 0
        sent[command] = files(tmp_path / command)
    sent["the book's archive"] = unpacked(tmp_path / "site/course.zip")
    sent["wheel"] = unpacked(packed(WheelBuilder, clone, tmp_path))
    sent["sdist"] = unpacked(packed(SdistBuilder, clone, tmp_path))
    leaks = [
        f"{route} has {place}, in {name}"
        for route, contents in sent.items()
        for name, content in contents.items()
        for place, word in marker.items()
        if word.encode() in content
    ]
    assert leaks == []
    git(clone, "add", "--all")
    staged = subprocess.check_output(["git", "diff", "--cached"], cwd=clone, text=True)
    assert marker["answer"] in staged and not [word for word in never_in_git if word in staged]

    blank = sent["release"][f"{HW}.ipynb"]
    assert b"QUESTION" in blank and sent["release"]["train.csv"] == b"training data"
    for route in ("site", "slides"):
        assert b"drawn by the library 42" in sent[route]["01_task.html"]
        assert sent[route]["files/data/public.csv"] == b"public data"
        assert nbformat.reads(sent[route][f"files/{RELEASE}/{HW}.ipynb"].decode(), 4) == (
            nbformat.reads(blank.decode(), 4)
        )
    copy = {name: content for name, content in sent["init"].items() if name != init.RECORD_FILE}
    assert sorted(copy) == sorted((clone / LIST).read_text().splitlines())
    assert nbformat.reads(copy[LESSON].decode(), 4).cells[2].source == TASK
    assert b"The course's own note." in copy[TALK]
    assert all(sent["wheel"][f"lecturelib/_bundled/{name}"] == copy[name] for name in copy)
    for name, content in sent["sdist"].items():
        put(tmp_path / "sdist" / name.partition("/")[2], content.decode())
    assert unpacked(packed(WheelBuilder, tmp_path / "sdist", tmp_path / "again")) == sent["wheel"]
    code = known_to_git("lecturelib", "lecturelib_tools")
    assert not code - sent["wheel"].keys() - INSTALLED_ELSEWHERE, "Add them to pyproject.toml."


def test_worked_homework_with_no_blank_to_be_had_is_refused(tmp_path):
    shutil.copytree(ROOT / RELEASE, tmp_path / RELEASE)
    put(tmp_path / LIST, f"{RELEASE}/{HW}.ipynb")
    with editing(tmp_path / RELEASE / f"{HW}.ipynb") as homework:
        homework.cells.append(new_code_cell("work in a cell of my own"))
    with pytest.raises(CourseError, match="holds someone's work"):
        course_files(tmp_path)


def test_a_copy_publishes_the_packages_homework_and_not_its_own(tmp_path):
    name = Path(RELEASE, f"{HW}.ipynb")
    for path in (name, name.with_name("mine.ipynb")):
        put(tmp_path / path, "my work")
    assert downloads.linked_file(tmp_path, name) == (ROOT / name).read_bytes()
    assert downloads.linked_file(tmp_path, name.with_name("mine.ipynb")) is None


STUB = "def f(x):\n    raise NotImplementedError"
OWN = "def right(x):\n    return SCALE * x\ny = your_turn('f', f, reference=right, inputs=draw)"


@pytest.mark.parametrize(
    ("filled", "blank"),
    [
        ("def f(x):\n    return x\nyour_turn('f', f)\nprint(f(1))", f"{STUB}\nyour_turn('f', f)"),
        (f"# x + x\n{STUB}  # 2 * x\n%time f(1)\nyour_turn('f', f)", f"{STUB}\nyour_turn('f', f)"),
        ("def f(x):\n    'Twice x.'\n    return 2 * x", STUB),
        ('def f(x):\n    """A hint."""\n    raise NotImplementedError', None),
        (
            "f = lambda x: x\nyour_turn('f', function=f)",
            STUB.replace("x", "*arguments") + "\nyour_turn('f', function=f)",
        ),
        (
            f"import math\nSCALE = 2\nMINE = 2\ndef f(x):\n    return MINE * x\n{OWN}",
            f"import math\nSCALE = 2\n{STUB}\n{OWN}",
        ),
    ],
)
def test_a_your_turn_is_blanked_however_it_was_answered(filled, blank):
    found = blank_your_turn(new_code_cell(filled), "a lesson")
    assert found.replace("\n\n\n", "\n") == (blank or filled)
    assert blank_your_turn(new_code_cell(found), "a lesson") == found


def test_a_half_written_answer_is_refused():
    with pytest.raises(CourseError, match="in a lesson has a syntax error in line 2"):
        blank_your_turn(new_code_cell("def f(x):\n    return (x"), "a lesson")


def test_the_projector_runs_a_task_blank_and_unseen_even_with_no_tag():
    filled = TASK.replace("raise NotImplementedError", "return x")
    notebook = nbformat.v4.new_notebook(cells=[new_code_cell(filled)])
    present._prepare(mock.Mock(**{"request.path": "/01_task.ipynb"}), notebook, "", [])
    assert notebook.cells[-1].source == f"%%capture\n{TASK}\n"
