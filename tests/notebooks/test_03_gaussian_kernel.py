"""What the prose of lesson 3 says about settings that no cell shows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lecturelib import DualRidge, Gaussian, NarrowKernelWarning
from lecturelib.features import gaussian_features
from tests.lessons import lesson

ERROR = "rms error against the truth"
POINTS = np.linspace(-2, 3, 7)[:, None]


def numbers(name, **settings):
    return lesson("03").numbers(name, **settings)


def error_of(kernel, X, truth):
    names = lesson("03").names
    y = DualRidge(kernel, lam=0.01).fit(X, truth(X)).predict(names["plane"])
    return names["rms"](y - truth(names["plane"]))


def test_a_middling_gamma_fits_best():
    shown = {g: numbers("width", gamma=g) for g in (0.005, 0.05, 0.1, 0.2, 50)}
    assert [shown[g]["width σ"] for g in (0.005, 50)] == [10, 0.1]
    assert min(shown, key=lambda g: shown[g][ERROR]) == 0.1
    assert Gaussian.from_sigma(2)([[2], [6]], [[0]]).round(2).tolist() == [[0.61], [0.01]]


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_bump_drops_to_zero_and_a_wide_one_misses_the_wave(seed):
    X = lesson("03").names["X"]
    t = np.sin(0.7 * X[:, 0]) + np.random.RandomState(seed).normal(0, 0.15, 30)
    with pytest.warns(NarrowKernelWarning):
        spiky = DualRidge(Gaussian(50), 0.1).fit(X, t)
    assert abs(spiky.predict((X[1:] + X[:-1]) / 2)).max() < 0.01
    stiff = DualRidge(Gaussian(0.005), 0.1).fit(X, t)
    assert np.std(stiff.predict(X) - t) > 0.8 * np.std(t)


def test_the_errors_that_the_text_quotes_for_the_stripes():
    assert [round(numbers("relevance", sigma_2=s)[ERROR], 2) for s in (0.8, 20)] == [0.33, 0.06]


@pytest.mark.parametrize("seed", range(4))
def test_the_long_axis_belongs_along_the_stripes(seed):
    X, names = np.random.RandomState(seed).uniform(-3, 3, size=(25, 2)), lesson("03").names
    stripes, diagonal = names["stripes"], names["diagonal_stripes"]
    round_bumps = [Gaussian.from_sigma(s) for s in np.geomspace(0.4, 10, 12)]
    assert min(error_of(kernel, X, stripes) for kernel in round_bumps) > 0.3
    assert error_of(Gaussian.from_sigma([0.8, 20]), X, stripes) < 0.1

    def turned(sign):
        U = np.array([[1, -sign], [sign, 1]]) / np.sqrt(2)
        return error_of(Gaussian.from_covariance(U @ np.diag([9, 0.64]) @ U.T), X, diagonal)

    assert turned(+1) < 0.3 and turned(-1) > names["rms"](diagonal(names["plane"]))


@pytest.mark.parametrize("x", [-2.5, -0.5, 1, 3])
def test_close_sensors_give_the_gaussian_since_their_products_keep_their_shape(x):
    shown = numbers("overlap", spacing=0.2, x=x)
    assert shown["inner product"] == shown["Gaussian kernel"]
    readings, s = lesson("03").names["readings"], np.linspace(-4, 4, 81)
    height, shape = np.exp(-((x - 1) ** 2) / 2), np.exp(-2 * (s - (x + 1) / 2) ** 2)
    assert_allclose(readings(x, s) * readings(1, s), height * shape)


def test_the_series():
    assert numbers("series", terms=10)["largest error"] < 0.01
    features = lesson("03").names["power_features"]
    assert_allclose(features(-1.3, 0.7, 12), gaussian_features([[-1.3]], 0.7, 12)[0])
    assert features(3, 0.5, 10) @ features(3, 0.5, 10) == pytest.approx(0.6, abs=0.02)
    x = np.linspace(0, 6, 601)[:, None]
    assert np.all(np.diff(gaussian_features(x, 0.5, 20).argmax(axis=0)) > 0)


def test_late_features_peak_beyond_the_data_and_share_a_total_of_one():
    x = np.linspace(0, 23, 2301)[:, None]
    peaks = x[gaussian_features(x, 0.1, 100).argmax(axis=0), 0]
    assert_allclose(peaks, np.sqrt(np.arange(100)) / np.sqrt(2 * 0.1), atol=0.01)
    Phi = lesson("03").names["Phi_X"]
    assert 0.005 < abs(Phi[:, 40]).max() < 0.006
    assert_allclose((Phi**2).sum(axis=1), 1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("dropped", [[], [12]])
def test_the_charge_is_what_keeps_100_features_from_overfitting(seed, dropped):
    names, rows = lesson("03").names, np.delete(np.arange(30), dropped)
    X, on_grid, truth = names["X"][rows], names["Phi_grid"], names["truth"]
    t = np.sin(0.7 * X[:, 0]) + np.random.RandomState(seed).normal(0, 0.15, 30)[rows]

    def fit(M, lam):
        Phi = names["Phi_X"][rows, :M]
        w = np.linalg.solve(Phi.T @ Phi + lam * np.eye(M), Phi.T @ t)
        return w, on_grid[:, :M] @ w

    by_kernel = DualRidge(Gaussian(0.1), 0.1).fit(X, t).predict(names["grid"])
    (w, y), (free_w, free_y) = fit(100, 0.1), fit(100, 1e-12)
    assert abs(fit(32, 0.1)[1] - by_kernel).max() < 0.01 and abs(w[40:]).max() < 0.02
    assert_allclose(y, by_kernel, atol=1e-9)
    assert names["rms"](free_y - truth) > 2 * names["rms"](y - truth)
    assert 1e4 < abs(free_w).max() < 1e5


def test_there_is_a_place_for_b_exactly_when_no_eigenvalue_is_negative():
    for s in (0, 0.24, 0.28, 0.64, 0.96):
        K = np.array([[1, 0.8, s], [0.8, 1, 0.8], [s, 0.8, 1]])
        fits = numbers("three_arrows", similarity=s)["a place for B"] == "yes"
        assert fits == (np.linalg.eigvalsh(K)[0] > -1e-12) == (s >= 0.28)


def test_the_eigenvalues():
    names, n = lesson("03").names, np.arange(20)

    def eigenvalues(name, sigma):
        return np.linalg.eigvalsh(names[name](abs(n[:, None] - n), sigma))

    usable = [np.sum(eigenvalues("gaussian", sigma) > 0.1) for sigma in (0.2, 3, 50)]
    assert usable == [20, 7, 2]
    assert_allclose(eigenvalues("gaussian", 0.2), 1, atol=1e-4)
    assert [eigenvalues("box", sigma)[0] < 0 for sigma in (0.5, 1, 3)] == [False, True, True]


def test_only_the_sum_follows_the_wave_and_keeps_climbing():
    names = lesson("03").names
    X, t = names["X_slope"], names["t_slope"]
    fits = {name: DualRidge(k, lam=0.1).fit(X, t) for name, k in names["kernels"].items()}
    assert {name for name in fits if names["rms"](fits[name].predict(X) - t) > 0.15} == {"linear"}
    assert {name for name in fits if fits[name].predict([[10]]) > 0.01} == {"linear", "sum"}


def test_whitening():
    X = np.random.RandomState(0).normal(size=(50, 2)) @ [[3, 1], [0, 0.5]]
    variances, U = np.linalg.eigh(np.cov(X.T))
    white = X @ U / np.sqrt(variances)
    assert_allclose(np.cov(white.T), np.eye(2), atol=1e-12)
    assert_allclose(Gaussian.from_covariance(np.cov(X.T))(X, X), Gaussian(0.5)(white, white))


def test_the_two_approximations():
    names = lesson("03").names
    line, cloud = names["line"][:, None], np.random.RandomState(0).uniform(-1, 1, size=(161, 4))

    def error(method, M, gamma=2, X=line, seeds=10):
        draws = [names[method](X, gamma, M, seed) for seed in range(seeds)]
        K = Gaussian(gamma)(X, X)
        return np.sqrt(np.mean([(Phi @ Phi.T - K) ** 2 for Phi in draws]))

    few, many = (error("fourier", M, X=line[::8], seeds=300) for M in (24, 96))
    assert few / many == pytest.approx(2, rel=0.1)
    assert 5 * error("nystrom", 48) < error("fourier", 48)
    for harder in [{"gamma": 50}, {"X": cloud}]:
        assert error("nystrom", 48, **harder) > 2 * error("nystrom", 48)
        assert error("fourier", 48, **harder) < 1.1 / np.sqrt(48)  # whatever the data


def test_exercise_1():
    assert Gaussian.from_sigma(0.5).gamma == 2
    assert_allclose(Gaussian(0.0002)(100 * POINTS, 100 * POINTS), Gaussian(2)(POINTS, POINTS))


def test_exercise_2():
    K = Gaussian(-np.log(0.8))([[0], [1], [2]], [[0], [1], [2]])
    assert K[0].round(2).tolist() == [1, 0.8, 0.41] and np.linalg.matrix_rank(K) == 3
    assert round(np.degrees(np.arccos(K[0, 2]))) == 66


def test_exercise_4():
    smallest = lesson("03").names["smallest_eigenvalue"]
    assert smallest(lambda x, z: np.exp(-abs(x - z))) > 0
    assert smallest(lambda x, z: np.exp(-((x - z) ** 4))) < -0.1
    assert smallest(lambda x, z: np.tanh(x * z - 1)) < -0.1


def test_exercise_5():
    product = Gaussian.from_sigma(3) * Gaussian.from_sigma(4)
    assert_allclose(product(POINTS, POINTS), Gaussian.from_sigma(2.4)(POINTS, POINTS))
