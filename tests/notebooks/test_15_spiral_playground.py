"""What the prose of lesson 15 says about settings that no cell shows.

Training magnifies rounding errors, so the bounds leave room for other machines.
"""

from types import SimpleNamespace

import numpy as np
import pytest

from lecturelib.neural import Training
from tests.lessons import lesson


@pytest.fixture
def nb():
    return SimpleNamespace(**lesson("15").names)


def gain(before, after):
    return np.mean(after[1] - before[1])


def gap(trial):
    return np.mean(trial[0] - trial[1])


def test_the_stored_numbers_survive_rounding_errors(nb):
    for settings, hidden, steps in [
        ((250, 2), (4, 2), 20_000),
        ((250, 7, 0, (8, 8), 0.01), (8, 8), 3000),
        (None, (8, 8), 30_000),
    ]:
        run, train, test = nb.start(*settings) if settings else (nb.training, *2 * [(nb.X, nb.t)])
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


def test_the_two_failures():
    A, B = (lesson("15").numbers("two_failures", which=which) for which in [(250, 2), (50, 7)])
    assert [A["test accuracy"], B["test accuracy"]] == pytest.approx([73, 59], abs=1)
    assert A["training loss"] > 0.3 and B["training accuracy"] >= 90
    assert B["training loss"] < 0.2 < 0.5 < B["test loss"]


def test_more_data_helps_only_the_network_that_overfits(nb):
    assert [*nb.A[1:].mean(1), *nb.A_with_more[1:].mean(1)] == pytest.approx(4 * [60], abs=3)
    assert [nb.B[1].mean(), nb.B_with_more[1].mean()] == pytest.approx([70, 88], abs=3)
    assert gap(nb.B) > 20 and max(gap(nb.A), gap(nb.B_with_more)) < 7
    X, t, X_test, t_test = nb.twenty_splits(450)
    assert Training(X, t).after(40_000).accuracy(X_test, t_test).mean() < 0.7


def test_the_panels_run_is_lucky_for_a_and_unlucky_for_b(nb):
    def mean_accuracy(N, count):
        X, t, X_test, t_test = nb.twenty_splits(N)
        networks = Training(nb.inputs(X, count), t).after(20_000)
        return networks.accuracy(nb.inputs(X_test, count), t_test).mean()

    assert mean_accuracy(250, 2) < 0.66 < mean_accuracy(50, 7)


def test_backpropagation_by_hand(nb):
    layers, X = [(np.array([[W]]), np.zeros((1, 1))) for W in (0.5, 2.0)], np.ones((1, 1))
    assert np.ravel(nb.forward(layers, X)).round(3).tolist() == [1, 0.462, 0.728]
    slopes = np.ravel(nb.gradients(layers, X, np.array([-1.0])))  # a bias's slope is its δ
    assert slopes.round(3).tolist() == [1.278, 1.278, 0.375, 0.812]


def test_only_fresh_noise_helps(nb):
    assert gain(nb.B, nb.once) < 1 and max(nb.once[1] - nb.B[1]) > 5 and nb.once[0].mean() > 90
    assert gain(nb.B, nb.afresh) == pytest.approx(6, abs=2.5)
    assert nb.afresh[1].mean() == pytest.approx(76, abs=2.5)
    X, t = nb.spiral()
    outer = X[(t == 1) & (np.hypot(*X.T) > 2)]
    gaps = np.linalg.norm(outer[:, None] - X[t == -1], axis=2).min(axis=1)
    assert np.median(gaps) == pytest.approx(1.4, abs=0.05)


def test_nine_times_the_data_does_not_help_network_a(nb):
    X, t = map(np.array, zip(*[nb.spiral(2500, 0.0, seed) for seed in range(20)]))
    networks = Training(X[:, :2250], t[:, :2250]).after(10_000)
    assert networks.accuracy(X[:, 2250:], t[:, 2250:]).mean() == pytest.approx(0.6, abs=0.04)


def test_a_small_penalty_helps_and_a_large_one_underfits(nb):
    assert gain(nb.B, nb.gentle) == pytest.approx(4, abs=2) and gap(nb.gentle) > 0.7 * gap(nb.B)
    assert gain(nb.B, nb.harsh) < -6 and gap(nb.harsh) < gap(nb.gentle)
    assert nb.harsh[0].mean() < nb.B[0].mean() - 10


def test_another_layer(nb):
    deep, penalised = (nb.trial(50, 7, 0.5, (4, 4, 2), lam) for lam in (0.0, 0.03))
    assert abs(gain(nb.once, deep)) < 3
    assert [deep[1].mean(), penalised[1].mean()] == pytest.approx([67, 72], abs=3)


def test_a_tuned_network_ties_with_the_svm_on_many_points(nb):
    few, many = ([runs.mean() for runs in nb.results[N].values()] for N in (50, 450))
    assert few[1:] == pytest.approx([77, 87], abs=3) and max(few[0], many[0]) < 62
    assert min(many[1:]) > 97  # the network's figure varies with the processor's rounding


def test_the_svm_underfits_and_overfits():
    under, over = (lesson("15").numbers("svm_failures", gamma=gamma) for gamma in (0.01, 30))
    assert max(under.values()) < 65
    assert over["training accuracy"] == 100 > 70 > over["test accuracy"]


def test_exercise_1(nb):
    layers = [nb.start(*which)[0].after(0).layers for which in [(250, 2), (50, 7)]]
    assert [sum(W.size + b.size for W, b in each) for each in layers] == [25, 45]


def test_exercise_3(nb):
    assert gain(nb.A, nb.trial(250, 2, hidden=(8, 8))) == pytest.approx(17, abs=4)


def test_exercise_4(nb):
    too_much = nb.fresh_trial(noise=1.5)
    assert gain(nb.B, too_much) < -10 and too_much[1].mean() < 58
