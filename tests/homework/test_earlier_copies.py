"""Solved notebooks from release 0.1.0. tests/promises runs them with their own checks.json."""

import csv
import re
import shutil
import zipfile

import nbformat
import pytest

from lecturelib_tools.cli import main
from tests.homework.submissions import HOMEWORK, NAMES, read, tag, tasks
from tests.homework.verdicts import run_checks
from tests.lessons import ROOT

every_assignment = pytest.mark.parametrize("name", NAMES)


def earlier(name):
    with zipfile.ZipFile(ROOT / "tests/promises/stored.zip") as archive:
        return nbformat.reads(archive.read(f"students/{name}/{name}.ipynb").decode(), 4)


@every_assignment
def test_it_passes_the_renewed_checks(name, monkeypatch):
    monkeypatch.chdir(HOMEWORK / "release" / name)
    assert re.findall(r"✓ (\w+):", run_checks(earlier(name))) == tasks(name)


@pytest.mark.homework
@every_assignment
def test_it_earns_every_automatic_point(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(HOMEWORK / "source" / name, tmp_path / "homework/source" / name)
    (tmp_path / "inbox").mkdir()
    nbformat.write(earlier(name), tmp_path / "inbox/ada.ipynb")
    assert main(["homework", "collect", name, "inbox"]) == 0
    assert main(["homework", "grade", name, "--timeout", "600"]) == 0
    assert main(["homework", "marks", "--output", "marks.csv"]) == 0
    (row,) = csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines())
    tests = (cell for cell in read("source", name).cells if cell.cell_type == "code")
    assert float(row["automatic"]) == sum(tag(cell).get("points", 0) for cell in tests)
