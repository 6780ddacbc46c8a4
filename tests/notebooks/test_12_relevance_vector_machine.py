"""What the prose of lesson 12 says about settings that no cell shows."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit

from lecturelib import (
    Gaussian,
    NarrowKernelWarning,
    RVClassifier,
    RVRegressor,
    SVClassifier,
    SVRegressor,
)
from lecturelib.datasets import ripley, sinc
from lecturelib.rvm import fit_rvm, rvm_prediction, with_bias
from lecturelib.sbl import fit_by_em, mean_and_covariance, solve_sbl
from tests.lessons import lesson


@pytest.mark.parametrize("N, noise, counts", [(100, 0.1, (37, 4)), (200, 0.1, (67, 5))])
def test_only_svr_keeps_more_as_the_data_grow(N, noise, counts):
    models = SVRegressor(Gaussian(0.1)), RVRegressor(Gaussian(0.1))
    assert tuple(len(model.fit(*sinc(N, noise)).dual_coef_) for model in models) == counts


def test_wide_kernels_have_about_a_dozen_directions():
    sizes = np.linalg.svd(lesson("12").names["K"], compute_uv=False)
    assert 10 <= np.sum(sizes > 1e-3 * sizes[0]) <= 14


def test_the_twins_act_as_one_bump_and_the_bias_makes_the_troughs():
    kernel, (grid, _) = Gaussian(0.1), sinc(400, noise=0)
    model = RVRegressor(kernel).fit(*sinc())
    centres, w = model.relevance_vectors_, model.dual_coef_
    assert centres[:, 0] == pytest.approx([-8, -0.1, 0.1, 8], abs=0.03)
    assert [*w, model.intercept_] == pytest.approx([0.84, 0.19, 1.46, 0.79, -0.67], abs=0.01)
    twins, total = slice(1, 3), w[1:3].sum()
    one = total * kernel(grid, [w[twins] @ centres[twins] / total])[:, 0]
    assert kernel(grid, centres[twins]) @ w[twins] == pytest.approx(one, abs=0.002)


def test_noise_and_width():
    assert len(SVRegressor(Gaussian(0.1)).fit(*sinc(100, 0.3)).support_) == 81
    assert lesson("12").numbers("side_by_side", noise=0.3)["RVM's RMS residual"] == 0.292
    wide, right, narrow = (lesson("12").numbers("side_by_side", gamma=g) for g in (0.01, 0.1, 3))
    assert wide["SVR's RMS error"] > 1.5 * right["SVR's RMS error"]
    for name in ("SVR's RMS error", "RVM's RMS error"):
        assert narrow[name] > 1.5 * right[name]
    weights = RVRegressor(Gaussian(0.01)).fit(*sinc()).dual_coef_
    assert len(weights) == 14 and abs(weights).max() > 1e6


def test_error_bars_shrink_beyond_the_data():
    (X, t), (grid, truth) = sinc(), sinc(400, noise=0)
    model = RVRegressor(Gaussian(1.5)).fit(X[:50], t[:50])
    mean, std = model.predict(grid, return_std=True)
    assert grid[std.argmax(), 0] == pytest.approx(model.relevance_vectors_.max(), abs=0.3)
    assert np.max(abs(truth - mean) / std) > 4
    shown = lesson("12").numbers("error_bars")
    assert shown["std at x = 10"] < 0.6 * shown["largest std of the curve"]

    mean, std = RVRegressor(Gaussian(0.1)).fit(X[:50], t[:50]).predict(grid, return_std=True)
    assert std[-1] > std[:200].max() and std[-1] == pytest.approx(std[-20], rel=0.01)
    assert np.max(abs(truth - mean) / std) > 2


@pytest.mark.parametrize("gamma", [0.1, 1.5])
def test_far_away_only_the_variance_of_the_bias_is_left(gamma):
    X, t = (values[:50] for values in sinc())
    model = RVRegressor(Gaussian(gamma)).fit(X, t)
    Phi = with_bias(model.kernel_(X, model.relevance_vectors_))
    _, Sigma = mean_and_covariance(Phi, t, np.r_[np.inf, model.prior_var_], model.noise_var_)
    far = lesson("12").numbers("error_bars", gamma=gamma)["std at x = 10"]
    assert far == pytest.approx(np.sqrt(Sigma[0, 0]), rel=0.01)
    correlations = Sigma[0] / np.sqrt(Sigma[0, 0] * Sigma.diagonal())
    assert (correlations.min() < -0.9) == (gamma == 0.1)  # wide bumps trade against the bias


def test_relevance_vectors_are_seldom_near_the_boundary():
    X_all, t_all, _, _ = ripley()
    points, relevance, support, explained = [], [], [], []
    for seed in range(25):
        rows = np.random.RandomState(seed).permutation(250)[:100]
        X, t = X_all[rows], t_all[rows]
        model = RVClassifier(Gaussian(4)).fit(X, t)
        near = abs(expit(model.decision_function(X)) - 0.5) < 0.4
        points.extend(near)
        relevance.extend(near[model.relevance_])
        support.extend(near[SVClassifier(Gaussian(4)).fit(X, t).support_])
        explained.extend(np.corrcoef(t, Gaussian(4)(X, X))[0, 1:] ** 2)
    assert [np.mean(points), np.mean(relevance)] == pytest.approx([0.37, 0.09], abs=0.015)
    assert np.mean(support) > 0.6
    explained, points = np.array(explained), np.array(points)
    assert explained[points].mean() < 0.6 * explained[~points].mean()


def test_the_heaviest_relevance_vectors_are_isolated_and_ignore_C():
    names = lesson("12").names
    X, t = names["X_train"][names["some"]], names["t_train"][names["some"]]
    model = RVClassifier(Gaussian(4)).fit(X, t)
    heaviest = model.relevance_[np.argsort(abs(model.dual_coef_))[-2:]]
    to_nearest = np.sort(cdist(X, X))[:, 1]
    assert set(heaviest) <= set(np.argsort(to_nearest)[-4:])
    assert set(heaviest) == {X[:, 0].argmin(), X[:, 0].argmax()}
    svm, overfitted = (SVClassifier(Gaussian(4), C=C).fit(X, t) for C in (1, 1000))
    assert np.isin(model.relevance_, svm.support_).sum() == 3
    assert overfitted.score(X, t) > svm.score(X, t)
    mild, harsh = (lesson("12").numbers("two_machines", C=C) for C in (1, 1000))
    assert (mild["SVM's test error"], harsh["SVM's test error"]) == (10.4, 17.0)
    assert mild["RVM's test error"] == harsh["RVM's test error"]


def test_beside_tipping():
    means = {name: np.mean(runs, axis=0) for name, runs in lesson("12").names["runs"].items()}
    for problem, most in [("sinc", 0.038), ("Ripley", 0.11)]:
        (svm_error, svm_count), (error, count) = means[f"{problem} SVM"], means[f"{problem} RVM"]
        assert error <= most and count < min(8, svm_count / 6)
        assert error == pytest.approx(svm_error, rel=0.15)
    assert means["sinc RVM"][0] / means["sinc SVM"][0] == pytest.approx(0.9, abs=0.03)
    errors = np.array(lesson("12").names["runs"]["Ripley RVM"])[:, 0]
    assert errors.std() == pytest.approx(0.01, abs=0.003)


def test_exercise_1():
    t, Phi = np.array([1.0, 2, 6, 7]), np.ones((4, 1))
    mu, Sigma = mean_and_covariance(Phi, t, np.array([np.inf]), 2)
    assert np.ravel(rvm_prediction(Phi[:1], mu, Sigma, 2)) == pytest.approx([4, 2 * (1 + 1 / 4)])


def test_exercise_2():
    (X, t), (_, truth) = sinc(), sinc(noise=0)
    K = np.tanh(X - X.T + 0.3)  # not symmetric
    kept, mu, _, _ = fit_rvm(K, t)
    assert np.std(with_bias(K[:, kept]) @ mu - truth) < 0.06


def test_exercises_3_and_4():
    X, t = sinc(40)
    with pytest.warns(NarrowKernelWarning):
        model = RVRegressor(Gaussian(1e4)).fit(X, t)
    assert len(model.relevance_) >= 36 and model._noise_var < 0.01**2  # the evidence's estimate
    assert model.predict(X + 0.25) == pytest.approx(model.intercept_)
    v = solve_sbl(np.eye(40), t, 0.2**2, tol=1e-10).prior_var
    assert v == pytest.approx(np.maximum(0, t**2 - 0.2**2), abs=1e-4)
    v, noise_var = fit_by_em(np.eye(40), t, np.ones(40), 0.1, 3000)
    assert noise_var < 1.1 * np.min(t**2)
    y = np.array([0, 5])
    assert 1 / (expit(y) * expit(-y)) == pytest.approx([4, 150], rel=0.01)
