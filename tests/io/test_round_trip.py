"""A saved model predicts what its pipeline does, row for row, or saving refuses."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from lecturelib import Gaussian, SVRegressor
from lecturelib.io import load_model, read_frame, save_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# How a file may spell the values of one column.
AMOUNTS = [
    ["1.5", "-2", "3e2", "0.1234567890123456789"],
    ["01", "02", "11"],
    ["1", "1.0", "+2"],
    ["TRUE", "FALSE"],
]
CATEGORIES = [
    *AMOUNTS,
    ["red", "red ", "blue"],
    [" Private", " State", " ?"],
    ["AA", "Aa", "aa", "aa."],
    ["NA", "DE", "FR"],
    ["None", "null", "-", "mild"],
    ["038.1", "038.10", "38.1", "V01"],
    ["1234567890123456789", "1234567890123456788"],
    ["2024-05-01", "2024-05-02"],
    ["New York", "New  York", '"Washington, DC"', "Łódź"],
    ["$5", "$7.50"],
    ["1", "2", "3", "more"],
    ["#ff0000", "#00ff00"],
]
GAPS = [None, "", "NA", "n/a", "NaN", "null", "#N/A"]


def one_hot(fill=None):
    imputer = [] if fill is None else [SimpleImputer(strategy="constant", fill_value=fill)]
    return make_pipeline(*imputer, OneHotEncoder(handle_unknown="ignore", sparse_output=False))


def fitted(step, frame, t):
    return make_pipeline(step, SVRegressor(C=100, epsilon=0)).fit(frame, t)


def reloaded(pipeline, tmp_path):
    save_model(pipeline, tmp_path / "saved")
    return load_model(tmp_path / "saved")


@pytest.mark.parametrize("reader", [pd.read_csv, read_frame])
@pytest.mark.parametrize("seed", range(40))
def test_random_tables(tmp_path, file, reader, seed):
    random = np.random.RandomState(seed)

    def pick(choices):
        return choices[random.randint(len(choices))]

    table, amounts = {}, []
    for name in ["a", "b c", "7" if reader is pd.read_csv else "d"][: random.randint(1, 4)]:
        is_amount, gap = random.rand() < 0.3, pick(GAPS)
        amounts += [name] * is_amount
        spellings = pick(AMOUNTS if is_amount else CATEGORIES)
        cells = [pick(spellings) for _ in range(12)]
        for row in random.randint(11, size=3) if gap is not None else []:
            cells[row] = gap
        table[name] = cells
    lines = [",".join(row) or '""' for row in [table, *zip(*table.values())]]
    path = file("\n".join(lines) + "\n")
    frame = reader(path)
    frame = frame.astype({name: float for name in amounts if frame[name].dtype.kind in "bO"})

    steps = []
    for name in frame:
        if name in amounts:
            steps.append((make_pipeline(SimpleImputer(), StandardScaler()), [name]))
        else:
            is_text = {type(value) for value in frame[name].dropna()} == {str}
            steps.append((one_hot(pick([None, "", "missing"]) if is_text else None), [name]))
    pipeline = make_pipeline(make_column_transformer(*steps), SVRegressor(Gaussian(0.5), C=100))
    expected = pipeline.fit(frame, 10 * random.normal(size=len(frame))).predict(frame)
    model = reloaded(pipeline, tmp_path)
    assert len(expected) == 12
    assert model.predict(frame) == pytest.approx(expected, abs=1e-8)
    assert model.predict(path) == pytest.approx(expected, abs=1e-8)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "cells", [["red", "red ", "blue"], ["01", "02", "11"], ["1", "2", ""], ["TRUE", "FALSE", ""]]
)
def test_each_category_keeps_its_own_prediction(tmp_path, file, cells):
    path = file("k,t\n" + "".join(f"{cell},{t}\n" for cell, t in zip(cells, [10, 20, 0])))
    frame = pd.read_csv(path)[["k"]]
    model = reloaded(fitted(one_hot(), frame, [10, 20, 0]), tmp_path)
    assert [*model.predict(frame), *model.predict(path)] == pytest.approx([10, 20, 0] * 2, abs=1e-4)


@pytest.mark.parametrize(
    "values, fill, message, cure",
    [
        (["red", "", np.nan], None, "look alike", lambda k: k.replace("", np.nan)),
        (["red", None, np.nan], None, "look alike", lambda k: k.fillna(np.nan)),
        (["red", None, np.nan], "red", "look alike", lambda k: k.fillna(np.nan)),
        (["red", " red", "blue"], None, "Strip the spaces", lambda k: k.str.strip()),
        (pd.date_range("2024-05-01", periods=3), None, "Make it text", lambda k: k.astype(str)),
    ],
)
def test_categories_that_a_file_cannot_tell_apart(tmp_path, values, fill, message, cure):
    k = pd.Series(values, dtype=object if isinstance(values, list) else None, name="k")
    with pytest.raises(ValueError, match=message):
        reloaded(fitted(one_hot(fill), k.to_frame(), [10, 12, 0]), tmp_path)
    pipeline = fitted(one_hot(fill), cured := cure(k).to_frame(), [10, 12, 0])
    assert reloaded(pipeline, tmp_path).predict(cured) == pytest.approx(pipeline.predict(cured))


@pytest.mark.parametrize(
    "content", ["x,z\n1,1\n,\n3,2\n", "x\n1\n\n3\n", 'x\n1\n""\n3\n', "x\n1\nNA\n3\n\n"]
)
def test_a_row_of_gaps_gets_a_prediction(tmp_path, file, content):
    model = reloaded(fitted(SimpleImputer(), pd.DataFrame({"x": [1, 3]}), [1, 3]), tmp_path)
    assert model.predict(file(content)) == pytest.approx([1, 2, 3], abs=1e-4)


def test_a_column_with_no_name(tmp_path, file):
    path = file(",x\n0.5,1\n2.5,0\n1.5,7\n")
    model = reloaded(fitted(StandardScaler(), pd.read_csv(path), [10, 20, 0]), tmp_path)
    assert model.predict(path) == pytest.approx([10, 20, 0], abs=1e-4)


def test_one_column_that_is_coded_twice(tmp_path):
    frame = pd.DataFrame({"k": ["red", np.nan, "blue"]}, dtype=object)
    both = make_column_transformer((one_hot("red"), ["k"]), (one_hot(), ["k"]))
    model = reloaded(fitted(both, frame, [10, 20, 0]), tmp_path)
    assert model.predict(frame) == pytest.approx([10, 20, 0], abs=1e-4)


@pytest.mark.parametrize(
    "keys", [["b"], [1], [-2], slice("b", "b"), slice(1, 2), [False, True, False]]
)
def test_each_way_of_choosing_columns(tmp_path, keys):
    frame = pd.DataFrame(np.random.RandomState(0).normal(size=(6, 3)), columns=list("abc"))
    step = make_column_transformer(
        (StandardScaler(), keys), (StandardScaler(), []), remainder="passthrough"
    )
    pipeline = fitted(step, frame, np.arange(6))
    assert reloaded(pipeline, tmp_path).predict(frame) == pytest.approx(pipeline.predict(frame))


def test_only_version_1_matches_categories_in_any_letter_case(tmp_path):
    frame = pd.DataFrame({"k": ["red", "blue", "green"]}, dtype=object)
    pipeline, shouted = fitted(one_hot(), frame, [10, 20, 0]), pd.DataFrame({"K": ["BLUE."]})
    with pytest.warns(UserWarning, match="never saw 'BLUE.'"):
        found = reloaded(pipeline, tmp_path).predict(shouted)
    assert found == pytest.approx(pipeline.predict(shouted.rename(columns=str.lower)))
    about = tmp_path / "saved" / "columns.json"
    about.write_text(json.dumps(json.loads(about.read_text()) | {"version": 1}))
    assert load_model(about.parent).predict(shouted) == pytest.approx([20], abs=1e-4)


def test_a_subclass_may_predict_otherwise_and_is_refused(tmp_path):
    class Clipped(SVRegressor):
        def predict(self, X):
            return super().predict(X).clip(0)

    with pytest.raises(ValueError, match="not a Clipped"):
        reloaded(make_pipeline(Clipped()).fit(pd.DataFrame({"x": [1, 3]}), [-1, 3]), tmp_path)


def test_saving_touches_nothing_outside_its_folder(tmp_path):
    """So the folder may be a mount point, and a killed process leaves nothing beside it."""
    (tmp_path / "saved").mkdir()
    before = tmp_path.stat().st_mtime_ns
    reloaded(fitted(SimpleImputer(), pd.DataFrame({"x": [1, 3]}), [1, 3]), tmp_path)
    assert tmp_path.stat().st_mtime_ns == before
