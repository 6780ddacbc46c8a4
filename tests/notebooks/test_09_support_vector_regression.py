"""What the prose of lesson 9 says about settings that no cell shows."""

import numpy as np
import pytest

from lecturelib import DualRidge, Gaussian, SVRegressor
from lecturelib.datasets import motorcycle, sinc
from lecturelib.show import Panel, plot_regression
from tests.lessons import lesson


@pytest.mark.parametrize(("epsilon", "count"), [(0, 40), (0.2, 16), (0.4, 6), (0.96, 0)])
def test_a_wider_tube_has_fewer_support_vectors(epsilon, count):
    assert lesson("09").numbers("the_tube", epsilon=epsilon)["support vectors"] == count


def test_no_narrower_tube_holds_every_point():
    assert lesson("09").numbers("the_tube", epsilon=0.94)["support vectors"] > 0


def test_a_small_penalty_leaves_the_curve_nearly_level():
    X, t = sinc(40, noise=0.2, seed=4)
    low, high = (SVRegressor(Gaussian(0.1), C, 0.2).fit(X, t).predict(X) for C in (0.01, 1000))
    assert np.ptp(low) < 0.1 * np.ptp(high)


def test_a_large_penalty_bends_the_curve_toward_the_points():
    X, t = sinc(40, noise=0.2, seed=4)
    fits = [SVRegressor(Gaussian(0.1), C, 0.2).fit(X, t).predict(X) for C in (1, 1000)]
    usual, large = (np.maximum(0, abs(t - y) - 0.2).sum() for y in fits)
    assert large < 0.9 * usual


def test_the_outlier_and_not_the_missing_bias_makes_ridge_bulge():
    X, clean = sinc(30, noise=0.1)
    wild = lesson("09").names["t_wild"]
    svr, ridge = (
        model.fit(X, wild).predict(X)[22] - model.fit(X, clean).predict(X)[22]
        for model in (SVRegressor(Gaussian(0.1), 1, 0.15), DualRidge(Gaussian(0.1), 1))
    )
    assert ridge > 0.4 and ridge > 3 * svr


def test_svr_moves_only_while_the_point_is_on_an_edge():
    X, t = sinc(30, noise=0.1)
    seen = {1: [], 0: [], -1: []}
    for t[22] in np.linspace(-1, 1, 41):
        y = SVRegressor(Gaussian(0.1), 1, 0.15).fit(X, t).predict(X)[22]
        if abs(abs(t[22] - y) - 0.15) > 1e-6:
            seen[np.sign(t[22] - y) * (abs(t[22] - y) > 0.15)].append(y)
    assert all(len(ys) > 1 and np.ptp(ys) < 1e-5 for ys in seen.values())
    assert seen[-1][0] < seen[0][0] < seen[1][0]


def test_only_ridge_follows_the_outlier():
    X, t = sinc(30, noise=0.1)
    shown = []
    for t[22] in [1, 2.5, 3.2]:
        shown.append(lesson("09").numbers("outlier", points=(X, t)).values())
    svr, ridge = zip(*shown)
    assert len(set(svr)) == 1 and ridge[0] < ridge[1] < ridge[2]


def test_gamma_lowers_the_training_error_most():
    def error(**setting):
        return lesson("09").numbers("crash", **setting)["training error (g)"]

    assert (error(), error(gamma=10)) == (21.8, 17.0)
    others = [error(C=C) for C in (10, 1e3, 1e4)] + [error(epsilon=e) for e in (0, 4, 20)]
    assert min(others) > 21


def test_the_motorcycle_readings():
    X, t = motorcycle()
    early = X[:, 0] < 14
    assert (len(t), round(t.std())) == (133, 48)
    assert t[early].std() < 2 and np.diff(t[~early]).std() > 20
    held_out = lesson("09").names["held_out"]
    assert 0 < held_out["ε = 30"] - held_out["our guess"] < 2


def test_the_default_penalty_cannot_reach_the_readings():
    X, t = motorcycle()
    default = SVRegressor(Gaussian(0.02))
    assert (default.C, default.epsilon) == (1, 0.1)
    assert np.ptp(default.fit(X, t).predict(X)) < 0.3 * np.ptp(t)


def test_exercise_2():
    model = SVRegressor(epsilon=0.5).fit([[0], [1], [2], [3]], [1, 1, 1, 1.6])
    assert len(model.support_) == 0 and model.predict([[7]]) == pytest.approx(1.3)


def test_exercise_3():
    model = SVRegressor(C=0.25, epsilon=0.5).fit([[0], [1], [2]], [1, 2.7, 4])
    assert list(model.support_) == [0, 2]
    assert [*model.coef_, model.intercept_] == pytest.approx([0.5, 2.1])


def test_exercise_4():
    X, t = sinc(30)
    y, scaled = (SVRegressor(Gaussian(0.1), s, s / 10).fit(X, s * t).predict(X) for s in (1, 50))
    assert scaled == pytest.approx(50 * y, abs=1e-5)
    y, scaled = (DualRidge(Gaussian(0.1)).fit(X, s * t).predict(X) for s in (1, 50))
    assert scaled == pytest.approx(50 * y)


def test_exercise_5():
    X, t = sinc(31)
    model = SVRegressor(Gaussian(0.1), C=1e-6, epsilon=0).fit(X, t)
    assert model.predict(X) == pytest.approx(np.median(t), abs=1e-4)


def test_a_plot_of_two_features_is_refused():
    X, t = np.eye(2), np.arange(2)
    with pytest.raises(ValueError, match="one feature"):
        Panel(lambda ax: plot_regression(ax, SVRegressor().fit(X, t), X, t)).render()
