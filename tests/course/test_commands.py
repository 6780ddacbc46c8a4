import os
import re
import runpy
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from unittest import mock

import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder

from lecturelib import __version__
from lecturelib_tools.cli import main
from lecturelib_tools.copies.init import FIRST_LESSON
from lecturelib_tools.notebooks import use_this_environment
from tests.lessons import NOTEBOOKS, ROOT

PANEL = """
from lecturelib.show import Panel, Slider
Panel(lambda ax, c: {"c": ax.axhline(c) and c}, c=Slider("offset c", 0, 2, 1))
"""


def notebook(folder, source):
    path = folder / "lesson.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)
    return path


def test_version_is_printed_and_heads_the_changelog(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"lecturelib {__version__}\n"
    changes = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.search(r"^## (\d\S*)", changes, re.MULTILINE)[1] == __version__


def test_init_keeps_changed_files_and_restores_missing_ones(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    (tmp_path / FIRST_LESSON).write_text("my work")
    (tmp_path / "data/sonar.csv").unlink()
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / FIRST_LESSON).read_text() == "my work"
    assert (tmp_path / "data/sonar.csv").exists()
    assert "00_start_here" in capsys.readouterr().out


def test_init_refuses_a_file(tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    assert main(["init", str(tmp_path / "file")]) == 1
    assert "is a file" in capsys.readouterr().err


def test_refresh_stores_a_picture_and_no_widget_and_is_repeatable(tmp_path):
    path = notebook(tmp_path, PANEL)
    cell_id = nbformat.read(path, 4).cells[0].id
    assert main(["refresh", str(path)]) == 0
    first = path.read_bytes()
    (cell,) = nbformat.read(path, 4).cells
    assert cell.id == cell_id
    assert [sorted(output.data) for output in cell.outputs] == [["image/png", "text/plain"]]
    assert main(["refresh", str(path)]) == 0
    assert path.read_bytes() == first


@pytest.mark.parametrize("broken", ["cell", "file"])
def test_a_failed_refresh_changes_nothing(tmp_path, capsys, broken):
    path = notebook(tmp_path, "1 / 0")
    if broken == "file":
        path.write_text("{ not a notebook")
    before = path.read_bytes()
    assert main(["refresh", str(path)]) == 1
    assert path.read_bytes() == before
    assert {"cell": "ZeroDivisionError", "file": "not a notebook"}[
        broken
    ] in capsys.readouterr().err


def test_a_wheel_carries_the_course_and_no_solutions(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "homework/source" in name]
        needed = {"lecturelib_tools/grading/template.ipynb", "_lecturelib_server.py"}
        assert needed <= set(archive.namelist())
        archive.extractall(tmp_path / "site")
    script = "import lecturelib.show, lecturelib.datasets as d; d.sonar(); print(d.__file__)"
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    where = subprocess.check_output([sys.executable, "-c", script], text=True, **away)
    assert where.startswith(str(tmp_path))
    subprocess.run([sys.executable, "-m", "lecturelib", "init", "copy"], check=True, **away)
    laid_out = sorted(path.name for path in (tmp_path / "copy/notebooks").iterdir())
    assert laid_out == [path.name for path in NOTEBOOKS]
    for pattern in ("*/*.ipynb", "*/checks.json"):
        assert len(list((tmp_path / "copy/homework/release").glob(pattern))) == 6


@pytest.mark.parametrize(
    ("words", "folder", "options"),
    [
        ("--port 8890", None, ["--port=8890"]),
        ("--port 8890 here", "here", ["--port=8890"]),
        ("here --ip 127.0.0.1 --no-browser", "here", ["--ip=127.0.0.1", "--no-browser"]),
        ("--no-browser here", "here", ["--no-browser"]),
        ("--expose-app-in-browser here", "here", ["--expose-app-in-browser"]),
    ],
)
def test_lab_tells_an_options_value_from_the_folder(words, folder, options):
    with mock.patch("lecturelib_tools.copies.lab.open_lab") as open_lab:
        assert main(["lab", *words.split()]) == 0
    open_lab.assert_called_once_with(folder=folder and Path(folder), jupyter_options=options)


def test_refresh_refuses_a_notebook_whose_panel_fails(tmp_path, capsys):
    path = notebook(tmp_path, PANEL.replace("and c}", "and 1 / (c - 1)}"))
    before = path.read_bytes()
    assert main(["refresh", str(path)]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err and path.read_bytes() == before


def test_programs_are_found_where_pip_puts_them(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {"PATH": "elsewhere"})
    monkeypatch.setattr(sysconfig, "get_path", {"scripts": str(tmp_path)}.get)
    use_this_environment()
    assert os.environ["PATH"].split(os.pathsep)[1:] == [str(tmp_path), "elsewhere"]


@pytest.mark.parametrize(
    ("words", "command"),
    [(["--version"], ["--version"]), (["--no-browser"], ["lab", str(ROOT), "--no-browser"])],
)
def test_run_py_gives_an_option_to_the_right_program(words, command):
    start, run = runpy.run_path(str(ROOT / "run.py"))["main"], mock.Mock()
    with mock.patch.dict(start.__globals__, install=mock.Mock(), run=run):
        start(words)
    assert list(run.call_args.args[1:]) == ["-m", "lecturelib", *command]
