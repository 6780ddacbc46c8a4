"""What users stored with release 0.1.0 still opens. That release made all that is in stored.zip."""

import csv
import pickle
import shutil
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from lecturelib.io import load_libsvm_model, load_libsvm_scaling, load_model
from lecturelib_tools.publish.output import building
from tests.homework.submissions import fresh_kernel
from tests.lessons import ROOT, run_cell
from tests.promises.command import main

ARCHIVE = zipfile.ZipFile(Path(__file__).with_name("stored.zip"))


def notebooks(folder):
    names = [name for name in ARCHIVE.namelist() if name.endswith(".ipynb")]
    return [name for name in names if name.startswith(folder)]


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    ARCHIVE.extractall(tmp_path)
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", notebooks("notebooks"))
def test_a_copy_of_a_lesson_prints_the_same_and_draws(name, monkeypatch):
    cells, names = nbformat.read(name, as_version=4).cells, {"__name__": "__main__"}
    monkeypatch.chdir("notebooks")
    for cell in cells:
        printed, panels = run_cell(cell, names)
        if cell.outputs:
            assert printed == "".join(output.text for output in cell.outputs)
        assert all(panel.render().pixels.min() < 100 for panel in panels)


@pytest.mark.slow
@pytest.mark.parametrize("name", notebooks("students"))
def test_a_students_solved_homework_passes_its_checks(name, monkeypatch):
    cells, names = nbformat.read(name, as_version=4).cells, {}
    monkeypatch.chdir(Path(name).parent)
    with fresh_kernel():
        printed = "".join(run_cell(cell, names)[0] for cell in cells)
    assert printed.count("✓") == sum("homework.check(" in cell.source for cell in cells) > 0


def test_a_saved_model_predicts_the_same():
    rows = np.loadtxt("saved_model_rows.txt")
    X = load_libsvm_scaling("saved_model/range.txt").transform(rows[:, :-1])
    assert np.array_equal(load_libsvm_model("saved_model/model.txt").predict(X), rows[:, -1])
    notes = Path("saved_model/columns.txt").read_text().splitlines()
    named = dict(line.split(": ") for line in notes)
    frame = pd.DataFrame(rows[:, :-1], columns=[named[key] for key in named if "feature" in key])
    labels = [named[f"label {code:g}"] for code in rows[:, -1]]
    assert load_model("saved_model").predict(frame.iloc[:, ::-1]).tolist() == labels


@pytest.mark.slow
@pytest.mark.homework
def test_a_gradebook_keeps_its_marks_when_it_is_graded_again(capsys):
    def marks():
        capsys.readouterr()
        assert main(["homework", "marks"]) == 0
        return [row[:-1] for row in csv.reader(capsys.readouterr().out.splitlines())]  # no notes

    released = list(csv.reader(Path("marks.csv").read_text().splitlines()))
    assert marks() == released
    assert main(["homework", "grade", "quiz", "--again", "--timeout", "600"]) == 0
    assert marks() == released


def test_a_built_book_can_be_built_over():
    with building(Path("book"), "site") as draft:
        (draft / "index.html").write_text("new")
    assert Path("book/index.html").read_text() == "new" and not Path("book/old.html").exists()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_pickled_estimators_predict_the_same_and_can_be_fitted_again():
    X, models = pickle.loads(Path("models.pickle").read_bytes())
    for model, y in models:
        assert getattr(model, "decision_function", model.predict)(X) == pytest.approx(y)
        assert clone(model).fit(X, np.sign(y)).score(X, np.sign(y)) > -0.1
