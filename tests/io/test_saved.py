import csv
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from lecturelib import DualRidge, Gaussian, SVClassifier, SVRegressor
from lecturelib._common.files import COURSE_ROOT
from lecturelib.io import load_model, read_frame, save_model

pytestmark = pytest.mark.filterwarnings("ignore:Filled gaps")
PENGUINS = COURSE_ROOT / "data" / "penguins.csv"
FRAME = read_frame(PENGUINS).astype({"island": object, "sex": object})
NUMBERS, TEXTS = ["bill_length_mm", "flipper_length_mm"], ["island", "sex"]
X = FRAME[TEXTS + NUMBERS + ["year"]]


def one_hot():
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False)


def usual():
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return [make_column_transformer((numbers, NUMBERS), (one_hot(), TEXTS))]


def unusual():
    texts = make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot())
    numbers = make_pipeline(SimpleImputer(), MinMaxScaler((2, 5)))
    gappy = make_column_selector("_mm")
    steps = make_column_transformer((texts, [0, 1]), (numbers, gappy), remainder="passthrough")
    return [steps, StandardScaler()]


def numbered_categories():
    return [make_column_transformer((one_hot(), ["year", "island"]), ("drop", NUMBERS))]


@pytest.fixture
def saved(tmp_path):
    pipeline = make_pipeline(*usual(), SVClassifier(Gaussian(0.3))).fit(X, FRAME.species)
    save_model(pipeline, tmp_path / "saved", "species")
    return pipeline, load_model(tmp_path / "saved")


@pytest.mark.parametrize("steps", [usual, unusual, numbered_categories])
@pytest.mark.parametrize(
    "t", [FRAME.species, FRAME.species == "Adelie", FRAME.year, FRAME.body_mass_g.fillna(0) / 1e3]
)
def test_it_predicts_as_the_pipeline_does_from_a_frame_or_a_file(tmp_path, steps, t):
    machine = SVRegressor if t.dtype.kind == "f" else SVClassifier
    pipeline = make_pipeline(*steps(), machine(Gaussian(0.3))).fit(X, t)
    save_model(pipeline, tmp_path / "new" / "folder")
    expected = pipeline.predict(X).tolist()
    for rows in (X.iloc[:, ::-1], PENGUINS):
        found = load_model(tmp_path / "new" / "folder").predict(rows).tolist()
        assert found == (pytest.approx(expected) if machine is SVRegressor else expected)
        assert type(found[0]) is type(expected[0])


def test_a_missing_column_and_a_bad_cell_are_named(saved):
    with pytest.raises(ValueError, match="needs the column 'island', 'sex'.*has 'bill_length_mm'"):
        saved[1].predict(X[NUMBERS])
    with pytest.raises(ValueError, match="Row 0, column 'bill_length_mm': 'long'.*344 cells"):
        saved[1].predict(X.assign(bill_length_mm="long"))
    with pytest.raises(ValueError, match="DataFrame"):
        saved[1].predict(X.to_numpy())


def test_an_unseen_category_gets_zeros_and_a_warning(saved):
    rows = X.assign(island="Atlantis")
    with pytest.warns(UserWarning, match="'island', training never saw 'Atlantis'.*344 row"):
        assert saved[1].predict(rows).tolist() == saved[0].predict(rows).tolist()


@pytest.mark.filterwarnings("error")
def test_names_match_in_any_letter_case(saved):
    rows = X.dropna()
    shouted = rows.rename(columns=str.upper)
    assert saved[1].predict(shouted).tolist() == saved[0].predict(rows).tolist()


def test_named_gaps_are_filled_too(saved, file):
    rows = X.fillna({"bill_length_mm": -999, "sex": "unknown"})
    for new in (rows, file(rows.to_csv(index=False))):
        found = saved[1].predict(new, gaps=["unknown", "-999"])
        assert found.tolist() == saved[0].predict(X).tolist()


def test_filled_gaps_are_counted(saved):
    with pytest.warns(UserWarning, match="Filled gaps as in training: 2 in 'bill_length_mm'"):
        saved[1].predict(X)


@pytest.mark.parametrize("sep, mark", [",.", ";,"])
def test_the_predictions_file_keeps_the_cells_and_runs_no_formula(tmp_path, file, sep, mark):
    rows = pd.DataFrame({"x": [0.0, 1.0]})
    save_model(
        make_pipeline(StandardScaler(), SVRegressor(C=9)).fit(rows, [0, 1]), tmp_path / "m", "y"
    )
    lines = ["=id,x,note", "007,-1.5,=1+1", "NA,0.5,@Łukasz"]
    new = file("\n".join(lines).translate(str.maketrans(",.", sep + mark)))
    load_model(tmp_path / "m").save_predictions(new, out := tmp_path / "out.csv")
    assert out.read_bytes().startswith(b"\xef\xbb\xbf")
    header, *found = csv.reader(out.read_text("utf-8-sig").splitlines(), delimiter=sep)
    assert header == ["predicted y", "'=id", "x", "note"]
    assert [row[1:] for row in found] == [
        ["007", f"-1{mark}5", "'=1+1"],
        ["NA", f"0{mark}5", "'@Łukasz"],
    ]
    assert [float(row[0].replace(mark, ".")) for row in found] == pytest.approx([-1.1, 0.5])
    with pytest.raises(FileExistsError):
        load_model(tmp_path / "m").save_predictions(new, new)


@pytest.mark.parametrize(
    "steps, message",
    [
        ([SimpleImputer(), PCA(), SVRegressor()], "cannot hold the step PCA"),
        ([StandardScaler(), SimpleImputer(), SVRegressor()], "cannot hold the step SimpleImputer"),
        ([SimpleImputer(add_indicator=True), SVRegressor()], "cannot hold the step"),
        ([OneHotEncoder(drop="first", sparse_output=False), SVRegressor()], "cannot hold the step"),
        ([SimpleImputer(), DualRidge()], "not a DualRidge"),
    ],
)
def test_what_cannot_be_saved_leaves_nothing(tmp_path, steps, message):
    with pytest.raises(ValueError, match=message):
        save_model(make_pipeline(*steps).fit(X[NUMBERS][:20], np.arange(20.0)), tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_a_folder_in_use_is_left_alone(saved, tmp_path):
    (tmp_path / "saved" / "model.txt").write_text("mine")
    with pytest.raises(FileExistsError, match="Name a new folder"):
        save_model(saved[0], tmp_path / "saved")
    assert (tmp_path / "saved" / "model.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "edit, message",
    [
        (lambda about: about | {"version": 3}, "version 3. Upgrade"),
        (lambda about: about | {"features": about["features"][1:]}, "not of one model"),
        (lambda about: about | {"labels": {"0": "Adelie"}}, "not of one model"),
        (lambda about: [about], "has been edited"),
    ],
)
def test_a_folder_that_does_not_fit_together_is_refused(saved, tmp_path, edit, message):
    path = tmp_path / "saved" / "columns.json"
    path.write_text(json.dumps(edit(json.loads(path.read_text()))))
    with pytest.raises(ValueError, match=message):
        load_model(path.parent)


def test_libsvm_can_use_the_folder(saved, tmp_path, file, libsvm):
    folder, rows = tmp_path / "saved", X.dropna()
    about = json.loads((folder / "columns.json").read_text())
    coded = np.column_stack(
        [
            rows[f["column"]] if f["category"] is None else rows[f["column"]] == f["category"]
            for f in about["features"]
        ]
    )
    lines = ("0 " + " ".join(f"{i}:{x}" for i, x in enumerate(row, 1)) + "\n" for row in coded)
    scaled = libsvm("svm-scale", "-r", folder / "range.txt", file("".join(lines)))
    libsvm("svm-predict", file(scaled), folder / "model.txt", tmp_path / "codes")
    found = [about["labels"][code] for code in (tmp_path / "codes").read_text().split()]
    assert found == saved[0].predict(rows).tolist()
