"""Models that a release saved or pickled load, and predict what they did."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from lecturelib.io import load_libsvm_model, load_libsvm_scaling, load_model
from tests.promises.stored import ARCHIVES, SINCE_0_2, stored, unpack

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def assert_same(now, released, what=""):
    assert np.shape(now) == np.shape(released), what
    if np.asarray(released).dtype.kind == "f":
        np.testing.assert_allclose(now, released, rtol=1e-7, atol=1e-9, err_msg=what)
    else:
        np.testing.assert_array_equal(now, released, err_msg=what)


def unpickle(release, name):
    unpack(release)
    return pickle.loads(Path(name).read_bytes())


def test_a_folder_with_columns_txt_predicts_the_same():
    unpack("0.1.0")
    rows = np.loadtxt("saved_model_rows.txt")
    X = load_libsvm_scaling("saved_model/range.txt").transform(rows[:, :-1])
    assert np.array_equal(load_libsvm_model("saved_model/model.txt").predict(X), rows[:, -1])
    notes = Path("saved_model/columns.txt").read_text().splitlines()
    named = dict(line.split(": ") for line in notes)
    frame = pd.DataFrame(rows[:, :-1], columns=[named[key] for key in named if "feature" in key])
    labels = [named[f"label {code:g}"] for code in rows[:, -1]]
    assert load_model("saved_model").predict(frame.iloc[:, ::-1]).tolist() == labels


@pytest.mark.filterwarnings("ignore::UserWarning")  # that gaps were filled
@pytest.mark.parametrize("name", ["classifier", "whole_number_labels", "regressor"])
@pytest.mark.parametrize("release", SINCE_0_2)
def test_a_folder_with_columns_json_predicts_the_same(release, name):
    unpack(release)
    released = json.loads(Path("saved/predictions.json").read_bytes())[name]
    model = load_model(f"saved/{name}")
    assert_same(model.predict("saved/rows.csv"), released)
    assert_same(model.predict(pd.read_csv("saved/rows.csv").iloc[:, ::-1]), released)


@pytest.mark.parametrize(("release", "name"), stored("pickles/*"))
def test_a_pickled_model_has_the_same_results_and_attributes(release, name):
    kept = unpickle(release, name)
    for method, released in kept["results"].items():
        assert_same(getattr(kept["model"], method)(kept["X_new"]), released, method)
    for attribute, released in kept["attributes"].items():
        assert_same(getattr(kept["model"], attribute), released, attribute)


# The patterns leave out loaded LIBSVM models, whose C is not known.
@pytest.mark.parametrize(
    ("release", "name"), stored("*_linear_*", "*_gaussian_*.pickle", "*_weighted_*")
)
def test_a_pickled_estimator_can_be_cloned_and_fitted_again(release, name):
    kept = unpickle(release, name)
    X, t, model = kept["X"], kept["t"], kept["model"]
    before = model.score(X, t)
    for refitted in (clone(model).fit(X, t), model.fit(X, t)):
        assert refitted.score(X, t) == pytest.approx(before, abs=0.1)


@pytest.mark.parametrize(("release", "name"), stored("pickles/RVRegressor*"))
def test_a_pickled_rvm_gives_error_bars(release, name):
    kept = unpickle(release, name)
    mean, std = kept["model"].predict(kept["X_new"], return_std=True)
    assert_same(mean, kept["results"]["predict"])
    # The released bars were too narrow, so a correction may widen them.
    assert np.all(std > 0.999 * kept["std"]) and np.all(std < 3 * kept["std"])


@pytest.mark.parametrize(("release", "name"), stored("pickles/*_three.pickle"))
def test_a_pickled_model_of_three_classes_scores_its_prediction_highest(release, name):
    kept = unpickle(release, name)
    scores = kept["model"].decision_function(kept["X_new"])
    assert_same(kept["model"].classes_[scores.argmax(axis=1)], kept["results"]["predict"])


@pytest.mark.parametrize(("release", "name"), stored("pickles/RVClassifier*"))
def test_a_pickled_rvm_gives_probabilities(release, name):
    kept = unpickle(release, name)
    p = kept["model"].predict_proba(kept["X_new"])
    assert p.min() >= 0 and p.sum(axis=1) == pytest.approx(1)
    assert_same(kept["model"].classes_[p.argmax(axis=1)], kept["results"]["predict"])


@pytest.mark.parametrize("release", ARCHIVES)
def test_pickled_kernels_give_the_same_gram_matrices(release):
    X, Z, kernels = unpickle(release, "kernels.pickle")
    for kernel, released in kernels:
        assert_same(kernel(X, Z), released, repr(kernel))
        assert_same(clone(kernel)(X, Z), released, repr(kernel))


def test_the_other_pickled_estimators_predict_the_same_and_can_be_fitted_again():
    X, models = unpickle("0.1.0", "models.pickle")
    for model, y in models:
        assert getattr(model, "decision_function", model.predict)(X) == pytest.approx(y)
        assert clone(model).fit(X, np.sign(y)).score(X, np.sign(y)) > -0.1
