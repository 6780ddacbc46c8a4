"""What every estimator takes, and what it refuses: objects, masks, dates and careless kernels."""

import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import is_regressor
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.svm import SVC

from lecturelib import (
    DualRidge,
    Gaussian,
    Kernel,
    KernelPerceptron,
    RVClassifier,
    RVRegressor,
    SVClassifier,
    SVRegressor,
)
from lecturelib.features import gaussian_features, polynomial_features
from lecturelib.losses import hinge
from lecturelib.perceptron import perceptron_steps
from lecturelib.qp import DualProblem
from lecturelib.ridge import dual_ridge, primal_ridge
from lecturelib.svm import fit_svm, svm_output
from lecturelib.svr import svr_dual

ESTIMATORS = [DualRidge, SVClassifier, SVRegressor, KernelPerceptron, RVRegressor, RVClassifier]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS)
X = np.linspace(0, 3, 12)[:, None]
T = np.repeat([-1, 1], 6)
WORDS = ["ACG", "ACT", "ACC", "AAC", "ACA", "CAC", "TTG", "TTA", "GTT", "TGT", "TTT", "GGT"]
LETTERS = np.array([[letter in word for letter in "ACGT"] for word in WORDS], dtype=float)


def output(model, X):
    return model.predict(X) if is_regressor(model) else model.decision_function(X)


class Graph:
    """Like networkx's, it has a length and items, so NumPy would take it for a row of numbers."""

    def __init__(self, word):
        self.labels = word

    def __len__(self):
        return 3

    def __getitem__(self, node):
        return range(3)[node]


def shared_letters(A, B):
    A, B = ([set(getattr(item, "labels", item)) for item in items] for items in (A, B))
    return [[len(a & b) for b in B] for a in A]


class Shared(Kernel):
    def __init__(self, power=1):
        self.power = power

    def gram(self, X, Z):
        return np.array(shared_letters(X, Z)) ** self.power


OBJECTS = {
    "strings": WORDS,
    "array": np.array(WORDS),
    "series": pd.Series(WORDS, index=range(50, 62)),
    "digits": [word.translate(str.maketrans("ACGT", "0123")) for word in WORDS],
    "sets": [set(word) for word in WORDS],
    "tokens": [list(word) for word in WORDS],
    "ragged": [[ord(letter) for letter in word] * (n + 1) for n, word in enumerate(WORDS)],
    "table": pd.DataFrame(map(list, WORDS), columns=["first", "second", "third"]),
    "graphs": [Graph(word) for word in WORDS],
}


@each_estimator
@pytest.mark.parametrize("kind", OBJECTS)
def test_objects_give_what_their_features_give(estimator, kind):
    points = OBJECTS[kind]
    model = estimator(shared_letters).fit(points, T)
    expected = output(estimator(lambda X, Z: X @ Z.T).fit(LETTERS, T), LETTERS)
    assert output(model, points) == pytest.approx(expected, abs=1e-6)
    assert output(model, points[:1]) == pytest.approx(expected[:1], abs=1e-6)


@each_estimator
@pytest.mark.parametrize("kind", ["strings", "graphs"])
def test_objects_go_through_cross_validation_and_kernel_algebra(estimator, kind):
    predicted = cross_val_predict(estimator(2 * Shared() + shared_letters), OBJECTS[kind], T, cv=6)
    expected = cross_val_predict(estimator(lambda X, Z: 3 * X @ Z.T), LETTERS, T, cv=6)
    assert predicted == pytest.approx(expected, abs=1e-6)


def test_strings_as_in_libsvm_with_a_grid_search_and_a_pickle():
    search = GridSearchCV(SVClassifier(Shared()), {"kernel__power": [0, 1]}, cv=2).fit(WORDS, T)
    model = pickle.loads(pickle.dumps(search.best_estimator_))
    oracle = SVC(kernel=Shared(), tol=1e-9).fit(WORDS, T)
    assert model.decision_function(["CAT", "G"]) == pytest.approx(
        oracle.decision_function(["CAT", "G"]), abs=1e-5
    )
    assert list(model.support_vectors_) == [WORDS[n] for n in model.support_]


def test_a_model_can_go_from_vectors_to_objects_and_back():
    model = SVClassifier(Gaussian()).fit(X, T).set_params(kernel=Shared()).fit(WORDS, T)
    assert not hasattr(model, "n_features_in_") and model.score(WORDS, T) == 1
    assert model.set_params(kernel=Gaussian()).fit(X, T).n_features_in_ == 1


def test_points_may_still_be_row_numbers():
    K, rows = Gaussian()(X, X), np.arange(12)[:, None]
    model = SVClassifier(lambda i, j: K[np.ix_(i[:, 0].astype(int), j[:, 0].astype(int))])
    expected = SVClassifier(Gaussian()).fit(X, T).decision_function(X)
    assert model.fit(rows, T).decision_function(rows) == pytest.approx(expected)


@each_estimator
def test_a_kernel_may_change_its_arguments(estimator):
    def halving(A, B):
        A /= 2
        B /= 2
        return np.exp(-cdist(A, B, "sqeuclidean"))

    def emptying(A, B):
        K = shared_letters(A, B)
        A[0].clear()
        return K

    points, sets = X.copy(), [set(word) for word in WORDS]
    expected = output(estimator(Gaussian(0.25)).fit(X, T), X)
    assert output(estimator(halving).fit(points, T), points) == pytest.approx(expected, abs=1e-6)
    output(estimator(emptying).fit(sets, T), sets)
    assert np.array_equal(points, X) and sets == OBJECTS["sets"]


def masked(values):
    return np.ma.array(values, mask=np.arange(np.size(values)) == 1)


@each_estimator
def test_masked_values_are_refused(estimator):
    model = estimator().fit(np.ma.array(X, mask=False), np.ma.array(T))
    assert np.array_equal(output(model, X), output(estimator().fit(X, T), X))
    for name, attempt in [
        ("X", lambda: model.predict(masked(X))),
        ("X", lambda: model.fit(masked(X), T)),
        ("X", lambda: model.fit(list(masked(X)), T)),
        ("X", lambda: estimator(Shared()).fit(masked(WORDS), T)),
        ("y", lambda: model.fit(X, masked(T))),
    ]:
        with pytest.raises(ValueError, match=f"{name} has masked values"):
            attempt()


DAYS = np.datetime64("2020-01-01", "s") + np.arange(12) * np.timedelta64(1, "D")


@pytest.mark.parametrize(
    ("spoil", "cause"), [(masked, "masked"), (lambda a: a.astype("datetime64[s]"), "dates")]
)
@pytest.mark.parametrize(
    "call",
    [
        lambda bad: Gaussian()(bad(X), X),
        lambda bad: (2 * Gaussian())(X, bad(X)),
        lambda bad: Gaussian.from_data(bad(X)),
        lambda bad: polynomial_features(bad(X)),
        lambda bad: gaussian_features(bad(X)),
        lambda bad: hinge(bad(T)),
        lambda bad: primal_ridge(bad(X), T, 1),
        lambda bad: primal_ridge(X, bad(T), 1),
        lambda bad: dual_ridge(bad(X @ X.T), T, 1),
        lambda bad: dual_ridge(X @ X.T, bad(T), 1),
        lambda bad: fit_svm(bad(X @ X.T), T, 1),
        lambda bad: fit_svm(X @ X.T, bad(T), 1),
        lambda bad: fit_svm(X @ X.T, T, bad(abs(T))),
        lambda bad: svm_output(bad(X @ X.T), fit_svm(X @ X.T, T, 1)),
        lambda bad: svr_dual(X @ X.T, bad(T), 1, 0.1),
        lambda bad: svr_dual(X @ X.T, T, bad(abs(T)), 0.1),
        lambda bad: DualProblem(X @ X.T, bad(T), -abs(T), abs(T)),
        lambda bad: next(perceptron_steps(bad(X @ X.T), T)),
        lambda bad: DualRidge().fit(X, bad(T)),
        lambda bad: SVRegressor().fit(X, T, sample_weight=bad(abs(T))),
    ],
)
def test_the_plain_functions_refuse_masks_and_dates(call, spoil, cause):
    with pytest.raises(ValueError, match=cause):
        call(spoil)


@each_estimator
def test_dates_are_refused(estimator):
    for dates in [
        DAYS[:, None],
        (DAYS - DAYS[0])[:, None],
        pd.DataFrame({0: DAYS, 1: T}),
        pd.DataFrame({0: pd.to_datetime(DAYS, utc=True)}),
        [[day, 1.0] for day in DAYS.astype("datetime64[ns]")],
        [[date(2020, 1, 1)]] * 12,
    ]:
        with pytest.raises(ValueError, match="X holds dates.*Convert them to numbers"):
            estimator().fit(dates, T)
    with pytest.raises(ValueError, match="X holds dates"):
        estimator().fit(X, T).predict(DAYS[:, None])
