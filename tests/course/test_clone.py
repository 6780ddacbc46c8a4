"""`lecturelib update` in a git clone whose notebooks were run and edited."""

import os
import shutil
import subprocess
from unittest import mock

import pytest

from lecturelib_tools.cli import main
from lecturelib_tools.copies.update import _Update
from tests.course.test_update import CHECKS, QUIZ, files, put, run_and_save, set_quiz, solve, write

NAMES = ("run", "same_cell", "only_mine", "only_theirs", "removed")


def git(folder, *words):
    author = ["-c", "user.name=Author", "-c", "user.email=author@example.org"]
    subprocess.run(["git", *author, *words], cwd=folder, check=True, capture_output=True)


def publish(course):
    git(course, "add", "--all")
    git(course, "commit", "--message", "An edition")


def work(clone):
    return {name: content for name, content in files(clone).items() if not name.startswith(".git/")}


def update(clone):
    """Nothing that git lacks may be lost, and a second update may change nothing."""
    status = ["git", "ls-files", "--modified", "--others"]
    before, mine = work(clone), subprocess.check_output(status, cwd=clone, text=True).split()
    assert main(["update", str(clone)]) == 0
    after = work(clone)
    assert {before[name] for name in mine if name in before} <= set(after.values())
    assert main(["update", str(clone)]) == 0 and work(clone) == after


@pytest.fixture
def repositories(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)  # a student may not have set a name
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    course = tmp_path / "course"
    for name in NAMES:
        write(course / f"notebooks/{name}.ipynb", name, "C = 1")
    put(course / "lecturelib/course/code.py", "first")
    set_quiz(course)
    git(course, "init")
    publish(course)
    git(tmp_path, "clone", "course", "clone")
    return course, tmp_path / "clone"


def test_every_correction_arrives_and_every_edit_is_kept(repositories):
    course, clone = repositories
    for edition in (1, 2):
        run_and_save(clone / "notebooks/run.ipynb")
        for name in ("same_cell", "only_mine", "removed", "my_own"):
            write(clone / f"notebooks/{name}.ipynb", name, f"C = {edition}  # mine")
        for name in ("run", "same_cell", "only_theirs"):
            write(course / f"notebooks/{name}.ipynb", name, f"C = {edition}00")
        (course / "notebooks/removed.ipynb").unlink(missing_ok=True)
        publish(course)
        mine, theirs = files(clone / "notebooks"), files(course / "notebooks")

        update(clone)
        expected = mine | theirs | {"new_same_cell.ipynb": theirs["same_cell.ipynb"]}
        expected |= {name: mine[name] for name in ("same_cell.ipynb", "only_mine.ipynb")}
        assert files(clone / "notebooks") == expected
        assert files(clone / f"replaced/{edition}")["notebooks/run.ipynb"] == mine["run.ipynb"]


def test_finished_homework_stays_in_place_and_gets_the_new_checks(repositories):
    course, clone = repositories
    solve(clone / QUIZ)
    git(clone, "add", "--all")
    solved = work(clone)[QUIZ]
    for answer in (4, 5):
        set_quiz(course, arguments=f"w, h{answer}", answer=answer)
        publish(course)
        update(clone)
        assert work(clone)[QUIZ] == solved and work(clone)[CHECKS] == work(course)[CHECKS]


def test_what_was_deleted_stays_deleted_until_it_is_asked_for(repositories):
    course, clone = repositories
    (clone / "notebooks/run.ipynb").unlink()
    shutil.rmtree((clone / QUIZ).parent)
    before = work(clone)
    write(course / "notebooks/run.ipynb", "corrected")
    put((course / QUIZ).with_name("new.csv"), "1")
    publish(course)
    update(clone)
    assert work(clone) == before
    assert main(["update", str(clone), "--restore", "run", "quiz"]) == 0
    assert work(clone) == work(course)


def test_an_untouched_clone_ends_as_after_a_pull_even_if_it_is_interrupted(repositories):
    course, clone = repositories
    put(course / "lecturelib/course/code.py", "second")
    put(course / "new [1] é.sh", "new")
    (course / "new [1] é.sh").chmod(0o755)
    (course / "notebooks/removed.ipynb").unlink()
    publish(course)
    with mock.patch.object(_Update, "run", side_effect=KeyboardInterrupt):
        assert main(["update", str(clone)]) == 130
    update(clone)
    assert work(clone) == work(course)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""


@pytest.mark.parametrize(
    ("case", "message"),
    [("commit", "commits of your own"), ("stage", "staged another"), ("offline", "git fetch")],
)
def test_a_refusal_changes_nothing(repositories, capsys, case, message):
    course, clone = repositories
    put(course / "lecturelib/course/code.py", "second")
    publish(course)
    solve(clone / QUIZ)
    if case == "commit":
        publish(clone)
    elif case == "stage":
        git(clone, "add", "--all")
        write(clone / QUIZ, "second thoughts")
    else:
        course.rename(course.with_name("gone"))
    before = work(clone)
    assert main(["update", str(clone)]) == 1
    assert message in capsys.readouterr().err and work(clone) == before
