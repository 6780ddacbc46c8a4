"""The commands of docs/updating.md, in a clone whose notebooks were run and edited."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.course.test_update import files, run_and_save, write

PAGE = Path(__file__).parents[2] / "docs/updating.md"
NAMES = ("run", "same_cell", "only_mine", "only_theirs", "removed")


def git(folder, *words):
    author = ["-c", "user.name=Author", "-c", "user.email=author@example.org"]
    subprocess.run(["git", *author, *words], cwd=folder, check=True, capture_output=True)


def publish(course):
    git(course, "add", "--all")
    git(course, "commit", "--message", "An edition")


def follow_the_page(clone, folder="my-work-1"):
    block = re.search(r"## A clone.*?```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)[1]
    for line in block.replace("my-work-1", folder).splitlines():
        subprocess.run(shlex.split(line), cwd=clone, check=True)


@pytest.fixture
def repositories(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)  # a student may not have set a name
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    course = tmp_path / "course"
    for name in NAMES:
        write(course / f"notebooks/{name}.ipynb", name, "C = 1")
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

        follow_the_page(clone, f"my-work-{edition}")
        del theirs["only_mine.ipynb"]
        assert files(clone / "notebooks") == mine | theirs
        kept = files(clone / f"my-work-{edition}/notebooks")
        assert kept["same_cell.ipynb"] == mine["same_cell.ipynb"]
        assert kept["run.ipynb"] == mine["run.ipynb"] and "only_mine.ipynb" not in kept

    follow_the_page(clone, "my-work-3")
    assert files(clone / "notebooks") == mine | theirs and not (clone / "my-work-3").exists()
