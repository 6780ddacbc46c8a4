import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from lecturelib import (
    Gaussian,
    IndefiniteKernelWarning,
    Linear,
    NotSeparableError,
    Polynomial,
    Sigmoid,
    SVClassifier,
)
from lecturelib.datasets import blobs, moons

PENALTIES = 10.0 ** np.arange(-2, 7)


def fit(x, t, C, kernel=None):
    X = np.array(x, dtype=float)[:, None]
    model = SVClassifier(kernel, C).fit(X, t)
    return model, model.decision_function(X)


def assert_kkt(model, X, t, tol=1e-4):
    a, C, ty = model.a_, model.C, t * model.decision_function(X)
    assert 0 <= a.min() <= a.max() <= C
    assert abs(a @ t) <= 1e-12 * a.sum()
    # These fail for a multiplier that is near its bound without being on it.
    assert ty[a < C].min(initial=1) >= 1 - tol
    assert ty[a > 0].max(initial=1) <= 1 + tol


def assert_optimal(model, X, t):
    """KKT, and the duality gap worked out afresh from (7.21) and (7.32)."""
    assert_kkt(model, X, t)
    coef = model.a_ * t
    norm = coef @ model.kernel_(X, X) @ coef
    primal = norm / 2 + model.C * np.maximum(0, 1 - t * model.decision_function(X)).sum()
    assert abs(primal - (model.a_.sum() - norm / 2)) <= 1e-6 * primal
    assert abs(model.duality_gap_) <= 1e-6


@parametrize_with_checks([SVClassifier(), SVClassifier(Gaussian(0.5))])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "kernel",
    [Linear(), Polynomial(2), Polynomial(3), *map(Gaussian, [0.01, 1, 100]), Linear() + Gaussian()],
    ids=repr,
)
def test_exact_at_every_penalty(kernel, seed):
    X, t = moons(200, 0.35, seed)
    for C in PENALTIES:
        assert_optimal(SVClassifier(kernel, C).fit(X, t), X, t)


@pytest.mark.parametrize("kernel", [Sigmoid(1, -1), Sigmoid(0.05), Polynomial(2, c=-1)], ids=repr)
def test_an_indefinite_kernel_reaches_a_kkt_point_and_says_so(kernel):
    X, t = moons(200, 0.35)
    for C in PENALTIES:
        with pytest.warns(IndefiniteKernelWarning, match="not positive semidefinite"):
            assert_kkt(SVClassifier(kernel, C).fit(X, t), X, t)


@pytest.mark.parametrize("seed", range(60))
def test_awkward_little_problems(seed):
    """Points on a coarse grid: repeats, conflicts, ties and lopsided classes."""
    random = np.random.RandomState(seed)
    n = random.randint(2, 40)
    X = random.randint(-2, 3, size=(n, random.randint(1, 4))).astype(float)
    t = np.r_[1, -1, np.where(random.uniform(size=n - 2) < random.uniform(), 1, -1)]
    kernel = [Linear(), Polynomial(2), Gaussian(0.5)][seed % 3]
    assert_optimal(SVClassifier(kernel, 10.0 ** random.randint(-3, 6)).fit(X, t), X, t)


@pytest.mark.parametrize(
    ("n", "features", "kernel", "C"),
    [
        (1500, 2, Gaussian(1), 1e4),  # low rank
        (1500, 10, Linear(), 1e4),
        (900, 5, Gaussian(0.2), 1e5),  # SMO crawls
        (900, 20, Polynomial(3, scale=0.05), 100),
        (5000, 20, Gaussian(0.05), 1),  # more than one working set
    ],
)
def test_larger_problems(n, features, kernel, C):
    X, y = make_classification(n, features, n_redundant=0, flip_y=0.1, random_state=0)
    assert_optimal(SVClassifier(kernel, C).fit(X, 2 * y - 1), X, 2 * y - 1)


@pytest.mark.parametrize("seed", [1, 3, 7])
def test_repeated_rows_with_no_signal(seed, capsys):
    """With w = 0, a thousand multipliers are free. The active set would pin one at a time."""
    random = np.random.RandomState(seed)
    distinct, t = random.normal(size=(2000, 8)), 2 * random.randint(2, size=2000) - 1
    X = 10 * distinct[random.randint(500, size=2000)]
    assert_optimal(SVClassifier(C=5e5, verbose=True).fit(X, t), X, t)
    assert "active set" not in capsys.readouterr().out


def test_no_full_gram_matrix_is_held():
    X, t = blobs(12_000, 0.6)
    tracemalloc.start()
    SVClassifier(Polynomial(2)).fit(X, t).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 10


@pytest.mark.parametrize("C", [0.1, 10])
def test_agrees_with_libsvm(C):
    X, t = moons(150, 0.3)
    ours, theirs = SVClassifier(Gaussian(2), C).fit(X, t), SVC(C=C, gamma=2, tol=1e-9).fit(X, t)
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)
    assert list(ours.support_) == sorted(theirs.support_)


@pytest.mark.parametrize("s", [1, 100, 1e4])
def test_unscaled_features(s):
    _, y = fit(s * np.arange(4), [-1, 1, -1, 1], C=1)
    assert y == pytest.approx([-1, -1 / 3, 1 / 3, 1], abs=1e-6)


@pytest.mark.parametrize("offset", [5e4, 1.7e9])
def test_large_offset(offset):
    assert fit(offset + np.arange(4), [-1, -1, 1, 1], C=10)[1] == pytest.approx([-3, -1, 1, 3])


@pytest.mark.parametrize(
    ("x", "t", "C", "w", "b"),
    [
        ([0, 1, 2, 6], [-1, -1, 1, 1], 0.01, 0.07, -0.21),  # no free vector
        ([0, 1, 2, 4, 5, 6, 0.5], [-1, -1, -1, 1, 1, 1, 1], 1, 2 / 3, -5 / 3),  # b from free ones
        ([0, 0, 2, 2], [-1, -1, 1, 1], 10, 1, -1),  # repeated rows
    ],
)
def test_worked_by_hand(x, t, C, w, b):
    model, _ = fit(x, t, C)
    assert [*model.coef_, model.intercept_] == pytest.approx([w, b], abs=1e-9)


def test_conflicting_rows():
    model, y = fit([1, 1], [-1, 1], C=3, kernel=Gaussian())
    assert list(model.a_) == [3, 3]
    assert list(y) == [0, 0]


def test_the_sigmoid_on_a_line():
    x = np.arange(-5, 5.1, 0.5)
    t = np.where(abs(x) < 2, 1, -1)
    with pytest.warns(IndefiniteKernelWarning):
        assert_kkt(fit(x, t, C=1, kernel=Sigmoid(1, -1))[0], x[:, None], t, tol=1e-9)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("gap", [1, 1e-3, 1e-5])
def test_the_hard_margin_in_any_units(scale, gap):
    model, _ = fit(scale * np.array([-3, 0, gap, 2]), [-1, -1, 1, 1], C=np.inf)
    assert model.margin_ == pytest.approx(scale * gap / 2, rel=1e-5)


def test_the_hard_margin_with_a_kernel():
    X, t = moons(200, 0.3)
    assert_kkt(SVClassifier(Gaussian(10), np.inf).fit(X, t), X, t)


@pytest.mark.parametrize(
    ("X", "t", "kernel"),
    [
        ([[0], [1], [2], [3]], [-1, 1, -1, 1], Linear()),
        ([[1], [1]], [-1, 1], Gaussian()),
        ([[0], [1], [1], [2]], [-1, -1, 1, 1], Linear()),
        (*moons(200, 0.4), Polynomial(3)),
        (*moons(2000, 0.4), Linear()),
    ],
)
def test_not_separable(X, t, kernel):
    with pytest.raises(NotSeparableError, match="finite C, or another kernel"):
        SVClassifier(kernel, np.inf).fit(X, t)


@pytest.mark.parametrize(
    ("model", "X", "t", "cause"),
    [
        (SVClassifier(), [[0], [1]], [1, 1], "one class"),
        (SVClassifier(), [[0], [np.nan]], [0, 1], "NaN"),
        (SVClassifier(), [[0], [np.inf]], [0, 1], "infinity"),
        (SVClassifier(), np.zeros((0, 1)), [], "0 sample"),
        (SVClassifier(C=0), [[0], [1]], [0, 1], "C must be greater than 0"),
        (SVClassifier(C=np.nan), [[0], [1]], [0, 1], "C must be"),
        (SVClassifier(Gaussian(-1)), [[0], [1]], [0, 1], "gamma"),
        (SVClassifier("rbf"), [[0], [1]], [0, 1], "such as Gaussian"),
        (SVClassifier(Gaussian), [[0], [1]], [0, 1], "such as Gaussian"),
        (SVClassifier(lambda X, Z: X), [[0], [1]], [0, 1], "shape"),
        (SVClassifier(lambda X, Z: X - Z.T), [[0], [1]], [0, 1], "not symmetric"),
    ],
)
def test_bad_input_names_its_cause(model, X, t, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X, t)


def test_several_classes_agree_with_libsvm():
    X, y = make_blobs(120, centers=4, cluster_std=2.5, random_state=0)
    labels = np.array(["d", "b", "a", "c"])[y]
    ours = SVClassifier(Gaussian(0.1)).fit(X, labels)
    theirs = SVC(gamma=0.1, tol=1e-9, decision_function_shape="ovo").fit(X, labels)
    assert ours.pairwise_decisions(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)
    assert list(ours.predict(X)) == list(theirs.predict(X))


def test_a_tie_goes_to_the_first_class_whatever_the_order_of_the_rows():
    X, y = make_blobs(30, centers=3, cluster_std=3, random_state=1)
    grid = np.random.RandomState(0).uniform(-30, 30, size=(20_000, 2))
    tied = grid[SVClassifier().fit(X, y).decision_function(grid).max(axis=1).round() == 1]
    assert len(tied)
    for order in (np.argsort(y), np.argsort(-y)):
        model = SVClassifier().fit(X[order], y[order])
        assert set(model.predict(tied)) == set(model.decision_function(tied).argmax(axis=1)) == {0}


def test_scores_for_several_classes_are_scikit_learns():
    X, y = make_blobs(150, centers=3, cluster_std=2.5, random_state=0)
    ours, theirs = SVClassifier(Gaussian(0.1)).fit(X, y), SVC(gamma=0.1, tol=1e-9).fit(X, y)
    scores, expected = ours.decision_function(X), theirs.decision_function(X)
    untied = expected.max(axis=1).round() == 2
    assert untied.mean() > 0.9 and scores[untied] == pytest.approx(expected[untied], abs=1e-4)
    assert list(scores.argmax(axis=1)) == list(ours.predict(X))


def test_grid_search_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), SVClassifier(Gaussian()))
    search = GridSearchCV(pipeline, {"svclassifier__kernel__gamma": [1e-4, 1, 1e4]}, cv=3)
    assert search.fit(*moons(90, 0.2)).best_params_ == {"svclassifier__kernel__gamma": 1}


def test_a_fit_does_not_follow_later_edits_of_its_kernel():
    X, t = moons(40)
    model = SVClassifier(Gaussian(1)).fit(X, t)
    before = model.decision_function(X)
    model.kernel.gamma = 50
    assert np.array_equal(model.decision_function(X), before)


def test_progress_and_an_interrupted_fit(capsys):
    X, t = moons(40)
    model = SVClassifier(Gaussian(1), verbose=True).fit(X, t)
    assert "duality gap" in capsys.readouterr().out
    before = model.decision_function(X)

    def interrupt(X, Z):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.set_params(kernel=interrupt).fit(X, -t)
    assert np.array_equal(model.decision_function(X), before)


def test_importing_the_maths_loads_no_plotting_and_limits_no_threads():
    code = """
import sys, sklearn.svm, threadpoolctl
before, threads = set(sys.modules), threadpoolctl.threadpool_info()
import lecturelib
assert not {"matplotlib", "ipywidgets", "pandas"} & (set(sys.modules) - before)
import lecturelib.show
assert threadpoolctl.threadpool_info() == threads
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
