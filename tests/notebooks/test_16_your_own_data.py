"""What the prose of lesson 16 says, and the lesson on tables of other kinds."""

import io

import numpy as np
import pandas as pd
import pytest

from lecturelib import Gaussian, SVClassifier, SVRegressor
from lecturelib.io import load_model
from lecturelib.show import Predictor
from tests.forms import choose, download, said, upload
from tests.lessons import ROOT, Lesson, code_cells, drive, lesson, run_cell
from tests.show.test_picker import passengers

CELLS = code_cells(ROOT / "notebooks" / "16_your_own_data.ipynb")


def run(found, cells):
    for cell in cells:
        cell = cell.copy()  # on a smaller grid, to be quick
        cell.source = cell.source.replace("(-1, 3, 5)", "(0, 1, 2)").replace(
            "(-2, 2, 7)", "(0, 1, 2)"
        )
        found.panels += run_cell(cell, found.names)[1]
    return found


@pytest.fixture
def on_table(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "penguins.csv").write_text("x,species\n1,a\n2,b\n")
    (tmp_path / "lesson").mkdir()
    monkeypatch.chdir(tmp_path / "lesson")

    def work(content, **choices):
        found = run(Lesson({"__name__": "__main__"}, []), CELLS[:2])
        upload(found.names["picker"], content)
        choose(found.names["picker"], **choices)
        return run(found, CELLS[1:])

    return work


def test_a_weight_trades_one_error_for_the_other():
    patients, numbers = lesson("16").names["patients"], lesson("16").numbers
    X, t = patients(2000, seed=1)
    for weight, found, errors in [(1, 16, (0.045, 0.42)), (19, 76, (0.13, 0.18))]:
        ill = SVClassifier(class_weight={"ill": weight}).fit(*patients(300, 0)).predict(X) == "ill"
        assert (ill[t == "ill"].sum(), np.sum(t == "ill")) == (found, 100)
        assert tuple(numbers("rare_class", weight=weight).values()) == pytest.approx(
            errors, abs=5e-3
        )
    assert ill[t != "ill"].sum() == 238


def test_units_matter_without_the_scaler():
    names = lesson("16").names
    data, variances = names["data"], names["data"].unscaled.var().sort_values(ascending=False)
    assert "body_mass" in variances.index[0] and variances.iloc[0] > 0.999 * variances.sum()
    assert "flipper" in variances.index[1] and variances.iloc[1] > 0.8 * variances.iloc[1:].sum()
    errors = [lesson("16").numbers("change_units", factor=f)["unscaled"] for f in (1, 0.001)]
    assert np.round(errors, 2).tolist() == [0.31, 0.03] and round(data.standardised, 3) == 0.003
    in_kilos = data.X_train.assign(body_mass_g=data.X_train.body_mass_g / 1000)
    assert (
        names["cv_error"](names["pipeline"](names["svm"](1, 1 / 7)), in_kilos, 3)
        == data.standardised
    )


def test_leakage_finds_a_pattern_in_noise():
    names = lesson("16").names
    assert np.mean(names["leaky"] != names["coin"]) < 0.2
    assert np.mean(names["honest"] != names["coin"]) > 0.4


def test_overfitting_and_underfitting():
    names = lesson("16").names
    data = names["data"]
    over = lesson("16").numbers("explore", gamma=data.gammas[-1])
    assert np.round(list(over.values()), 2).tolist() == [0, 0.56]
    under = lesson("16").numbers("explore", gamma=data.gammas[0], C=0.1)
    assert round(under["training error"], 2) == 0.05
    model = names["pipeline"](names["svm"](data.C, data.gammas[-1]))
    fifth = np.arange(len(data.t_train)) % 5 == 4
    model.fit(data.X_train[~fifth], data.t_train[~fifth])
    y = model[-1].pairwise_decisions(model[0].transform(data.X_train[fifth]))
    assert np.median(abs(y - model[-1].intercept_)) < 0.01


def test_the_verdict_and_that_no_step_sees_the_test_set():
    data = lesson("16").names["data"]
    wrong = [np.sum(model.predict(data.X_test) != data.t_test) for model in data.models.values()]
    assert wrong[:3] == [2, 1, 2] and data.t_test.value_counts().tolist() == [38, 31, 17]
    for model in data.models.values():
        fill = model[0].named_transformers_["pipeline"][0]
        assert fill.statistics_.tolist() == data.X_train[data.numbers].median().tolist()
    assert data.X.body_mass_g.groupby(data.t).mean().idxmax() == "Gentoo"


def test_from_upload_to_predictions_and_then_another_table(on_table):
    names = on_table(passengers(), target="Survived").names
    data, predictor = names["data"], Predictor(names["last_saved"])
    new = "Embarked,Alone,Sex,Age,Name\nS,True,male,,=Al\nX,False,female,31,Bea\n"
    upload(predictor, new)
    assert "No model is saved yet" in said(predictor) and download(predictor) is None
    assert "saved_model_1" in names["save"](data.C, data.gamma)
    assert "saved_model_2" in names["save"](**data.explorer.settings)
    upload(predictor, new)
    table = pd.read_csv(io.BytesIO(download(predictor)))
    assert table[["predicted Survived", "Name"]].values.tolist() == [[False, "'=Al"], [True, "Bea"]]
    for words in ("in saved_model_2", "never saw 'X'", "Filled gaps as in training: 1 in 'Age'"):
        assert words in said(predictor)

    upload(names["picker"], "x,y\n1,a\n2,b\n")
    assert download(predictor) is None and "Run All" in said(predictor)
    with pytest.raises(ValueError, match="too few rows"):
        run(Lesson(names, []), CELLS[1:])
    with pytest.raises(AttributeError, match="Run All"):
        names["save"](1, 1)
    for cell in CELLS[4:]:
        if "data." in cell.source and "def save" not in cell.source and "class" not in cell.source:
            with pytest.raises(AttributeError, match="Run All"):
                [panel.render() for panel in run_cell(cell, names)[1]] or names["last_saved"]()


def test_fifteen_rows_in_twenty_thousand(on_table):
    rare = np.arange(20_000) < 15
    X = np.random.RandomState(0).normal(size=(20_000, 2)) + 3 * rare[:, None]
    table = pd.DataFrame(X, columns=["u", "v"]).assign(event=rare.astype(int))
    found = on_table(table.to_csv(index=False))
    data = found.names["data"]
    assert data.t_train.value_counts().tolist() == [500, 12] and data.guessing == 0.5
    for kind in ("ridge", "SVM", "RVM"):
        assert found.names["error"](data.t_test, data.models[kind].predict(data.X_test)) < 0.2
    drive(data.explorer)


@pytest.mark.parametrize(
    "file, target", [("motorcycle.csv", "acceleration (g)"), ("penguins.csv", "body_mass_g")]
)
def test_regression(on_table, file, target):
    found = on_table((ROOT / "data" / file).read_bytes(), target=target)
    data, error = found.names["data"], found.names["error"]
    assert not data.classify and data.t.name == target
    for kind in ("ridge", "SVM", "RVM"):
        assert error(data.t_test, data.models[kind].predict(data.X_test)) < 0.6 * data.guessing
    found.names["save"](data.C, data.gamma)
    predicted = load_model("saved_model_1").predict(data.X_test)
    assert predicted == pytest.approx(data.models["SVM"].predict(data.X_test))
    drive(data.explorer)
    drive(found.panels[-1])


def test_only_text_and_a_class_of_one(on_table):
    rows = [f"{'ab'[n % 2]},{'pqr'[n % 3]},{'xy'[n % 2]}" for n in range(30)]
    found = on_table("\n".join(["u,v,k", *rows, "c,p,z"]))
    assert set(found.names["data"].t_train) == set("xyz") and found.names["same"].all()
    assert not [problem for panel in found.panels for problem in panel.render().problems]


def test_exercises():
    t = pd.Series(np.arange(1000) < 10)
    predicted = (np.arange(1000) >= 4) & (np.arange(1000) < 109)
    assert np.mean(t != predicted) == 0.103
    assert lesson("16").names["error"](t, predicted) == pytest.approx(0.25)
    X = np.linspace(0, 5, 30)[:, None]
    t = np.sin(X[:, 0]) + np.random.RandomState(0).normal(0, 0.3, 30)
    small, large = (SVRegressor(Gaussian(), 2 * k, 0.1 * k).fit(X, k * t) for k in (1, 50))
    assert np.allclose(large.predict(X), 50 * small.predict(X))
