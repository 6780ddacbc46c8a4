"""What the prose of lesson 15 says about settings that no cell shows.

Training magnifies rounding errors, so the bounds leave room for other machines.
"""

from types import SimpleNamespace

import numpy as np
import pytest

from lecturelib.datasets.spiral import seven_features
from lecturelib.neural import Network, Training
from tests.lessons import lesson


@pytest.fixture
def nb():
    return SimpleNamespace(**lesson("15").names)


def gain(before, after):
    return np.mean(after[1] - before[1])


def gap(trial):
    return np.mean(trial[0] - trial[1])


def test_the_stored_numbers_survive_rounding_errors(nb):
    runs = [(nb.start(*which), which[1], 20_000) for which in nb.NETWORKS.values()]
    runs.append((nb.start(250, (8, 8)), (8, 8), 30_000))
    runs.append((nb.start_playing(250, 0, 0.01, (8, 8), 7), (8, 8), 3000))
    for (run, train, test), hidden, steps in runs:
        nudged = Training(*train, hidden, lam=run._lam)
        for W, _ in nudged._kept[0]:
            W += 1e-14 * np.random.RandomState(0).normal(size=W.shape)
        y, y_nudged = (each.after(steps).decision_function(test[0]) for each in (run, nudged))
        assert abs(y - y_nudged).max() < 1e-7


def test_the_network_solves_the_spiral_by_its_features(nb):
    assert nb.line.score(nb.X_test, nb.t_test) < 0.6
    assert min(nb.svm.score(nb.X_test, nb.t_test), nb.network.accuracy(nb.X_test, nb.t_test)) > 0.99
    shown = lesson("15").numbers("hidden_units", steps=0)
    assert shown["test accuracy of a linear SVM on φ(x)"] == 60


def test_the_two_failures(nb):
    original, A, B = (lesson("15").numbers("two_failures", which=w) for w in nb.NETWORKS.values())
    assert [A["test accuracy"], B["test accuracy"]] == pytest.approx([73, 59], abs=1)
    assert B["training loss"] < 0.02 < original["training loss"] < 0.3 < A["training loss"]
    assert B["training accuracy"] == 100 and B["test loss"] > 0.5


def test_more_data_helps_only_the_network_that_overfits(nb):
    assert max(nb.A[1].mean(), nb.A_with_more[1].mean(), nb.B[1].mean()) < 70
    assert nb.original[1].mean() == pytest.approx(90, abs=3) and gain(nb.A, nb.A_with_more) < 6
    assert gap(nb.B) > 25 and max(gap(nb.A), gap(nb.original)) < 9
    assert np.ptp(nb.A[1]) > 14


def test_backpropagation_by_hand(nb):
    layers, X = [(np.array([[W]]), np.zeros((1, 1))) for W in (0.5, 2.0)], np.ones((1, 1))
    assert np.ravel(nb.forward(layers, X)).round(3).tolist() == [1, 0.462, 0.728]
    slopes = np.ravel(nb.gradients(layers, X, np.array([-1.0])))  # a bias's slope is its δ
    assert slopes.round(3).tolist() == [1.278, 1.278, 0.375, 0.812]
    nudged = Network([(np.array([[0.501]]), np.zeros((1, 1))), layers[1]])
    assert round(nudged.loss(X, [-1]) - Network(layers).loss(X, [-1]), 5) == 0.00128


def test_only_fresh_noise_helps(nb):
    assert gain(nb.B, nb.once) < 1 and max(nb.once[1] - nb.B[1]) > 2 and nb.once[0].mean() > 90
    assert gain(nb.B, nb.afresh) == pytest.approx(7, abs=2.5)
    assert nb.afresh[1].mean() == pytest.approx(75, abs=2.5)
    X, t = nb.spiral()
    outer = X[(t == 1) & (np.hypot(*X.T) > 2)]
    gaps = np.linalg.norm(outer[:, None] - X[t == -1], axis=2).min(axis=1)
    assert np.median(gaps) == pytest.approx(1.4, abs=0.05)


def test_a_small_penalty_gains_little_and_a_large_one_underfits(nb):
    assert gain(nb.B, nb.gentle) == pytest.approx(2, abs=1.5)
    assert max(gain(nb.B, nb.trial(50, (8, 8), lam=lam)) for lam in (0.001, 0.01)) < 3
    assert gain(nb.B, nb.harsh) < -6 and gap(nb.harsh) < 0.6 * gap(nb.B)
    assert nb.harsh[0].mean() < nb.B[0].mean() - 20


def test_the_network_that_finds_the_spiral_has_the_larger_weights(nb):
    def squares(run):
        return sum(np.sum(W**2, axis=(-2, -1)) for W, _ in run.after(20_000).layers)

    assert squares(nb.start(250, (8, 8))[0]) > squares(nb.start(50, (8, 8))[0])
    many, few = (squares(Training(*nb.twenty_splits(N)[:2], (8, 8))) for N in (250, 50))
    assert many.mean() > few.mean()


def test_the_svm_leads_on_few_points_and_a_tuned_network_ties_on_many(nb):
    few, many = (nb.svm_trial(nb.SVClassifier(nb.Gaussian(1), C=10), N).mean() for N in (50, 250))
    assert round(few) == 87 and nb.baseline[50].mean() < 56
    X, t, X_test, t_test = nb.twenty_splits(250)
    X, X_test = (np.array([seven_features(run) for run in runs]) for runs in (X, X_test))
    tuned = Training(X, t, (8, 8), lam=0.01).after(5000)
    assert 100 * tuned.accuracy(X_test, t_test).mean() > many - 4


def test_exercise_1(nb):
    layers = [nb.start(*which)[0].after(0).layers for which in nb.NETWORKS.values()]
    assert [sum(W.size + b.size for W, b in each) for each in layers] == [105, 25, 105]


def test_exercise_3(nb):
    assert abs(gain(nb.once, nb.trial(50, (8, 8, 8), noise=0.5))) < 2.5


def test_exercise_4(nb):
    assert nb.fresh_trial(noise=1.5)[1].mean() == pytest.approx(55, abs=3)
