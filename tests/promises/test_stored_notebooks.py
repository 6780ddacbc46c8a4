"""Students' copies of released lessons and homework run, and `update` keeps their work."""

import hashlib
import json
import shutil
from pathlib import Path

import nbformat
import pytest

from tests.homework.submissions import fresh_kernel
from tests.lessons import ROOT, run_cell
from tests.promises.command import main
from tests.promises.stored import SINCE_0_2, stored, unpack

# The ids of cells that print a fit by solve_sbl or an RVM. Corrections change those numbers, so
# these cells must run, and pass their own assertions, but may print something else.
CORRECTED = {
    "11": {"69c25864", "629f7ac8", "616c5756", "4266b3e3"},
    "12": {"dfd05962", "413e59ac", "f612ad6c", "52474685", "7bdf7baa", "6b8a08a3", "d7b9e1d8"},
    "16": {"e957901f", "7a8215a5"},
    "17": {"6b807c8c"},
}


def code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def our_code(cells):
    return [cell.source for cell in cells if "your-turn" not in cell.metadata.get("tags", [])]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::lecturelib.NarrowKernelWarning")
@pytest.mark.parametrize(("release", "name"), stored("notebooks/*.ipynb"))
def test_a_lesson_prints_the_same_and_draws(release, name, monkeypatch):
    unpack(release)
    if release == "0.1.0":
        shutil.copytree(ROOT / "data", "data")
    cells, names = code_cells(name), {"__name__": "__main__"}
    if our_code(cells) == our_code(code_cells(ROOT / "notebooks" / Path(name).name)):
        pytest.skip("This is still today's lesson, which tests/notebooks runs.")
    corrected = CORRECTED.get(Path(name).name[:2], set()) if release < "0.3" else set()
    monkeypatch.chdir(Path(name).parent)
    for cell in cells:
        printed, panels = run_cell(cell, names)
        if "your-turn" in cell.metadata.get("tags", []):
            assert printed.startswith("✓"), printed
        elif cell.outputs and cell.id not in corrected:
            assert printed == "".join(output.text for output in cell.outputs), cell.id
        assert all(panel.render().pixels.min() < 100 for panel in panels), cell.id


def assert_every_check_passes(cells):
    names = {}
    with fresh_kernel():
        results = [run_cell(cell, names) for cell in cells]
    printed = "".join(text for text, _ in results)
    assert printed.count("✓") == sum("homework.check(" in cell.source for cell in cells) > 0
    return [panel for _, panels in results for panel in panels]


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), stored("students/*/*.ipynb"))
def test_solved_homework_passes_its_checks_and_draws(release, name, monkeypatch):
    unpack(release)
    cells = code_cells(name)
    monkeypatch.chdir(Path(name).parent)
    for panel in assert_every_check_passes(cells):
        assert panel.render().pixels.min() < 100


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for release, name in stored("students/*/*.ipynb") if release == "0.2.0"]
)
def test_solved_homework_with_no_checks_json_finds_the_installed_checks(name):
    unpack("0.2.0")  # the working directory is not the notebook's, so its file is out of sight
    assert_every_check_passes([cell for cell in code_cells(name) if "nbgrader" in cell.metadata])


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def beside(name):
    return Path(name).with_name(f"new_{Path(name).name}").as_posix()


def sources(notebook):
    return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]


@pytest.mark.parametrize("release", SINCE_0_2)
def test_update_reads_the_record_of_a_copy(release):
    unpack(release)
    edited, before = json.loads(Path("edited.json").read_bytes()), contents("copy")
    assert main(["init", "fresh"]) == main(["update", "copy"]) == 0
    fresh, after = contents("fresh"), contents("copy")

    for name, given in edited.items():
        assert after[name] == before[name], name
        # Only the record's `latest` digest can show that there is nothing new for an edited file.
        if name in fresh and hashlib.sha256(fresh[name]).hexdigest() == given:
            assert beside(name) not in after
    lesson = "notebooks/05_hard_margin.ipynb"
    assert after[beside(lesson)] == fresh[lesson]

    # Only its `given` digest can show that an old notebook was run, but not edited.
    for name in fresh.keys() - edited.keys():
        assert beside(name) not in after
        if name.endswith(".ipynb"):
            assert sources(after[name]) == sources(fresh[name]), name
    lesson = "notebooks/00_start_here.ipynb"
    assert after[lesson] == fresh[lesson] and after[f"replaced/1/{lesson}"] == before[lesson]

    assert main(["update", "copy"]) == 0
    assert contents("copy") == after
