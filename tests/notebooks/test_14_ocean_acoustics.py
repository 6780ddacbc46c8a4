"""What the prose of lesson 14 says about settings that no cell shows."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from lecturelib import Gaussian, Linear, SVClassifier, SVRegressor
from lecturelib.datasets.waveguide import Waveguide, covariance_features
from tests.lessons import lesson


@pytest.fixture
def nb():
    return SimpleNamespace(**lesson("14").names)


def clean(nb, ranges):
    return covariance_features(nb.sea.pressure(ranges, nb.array))


def test_how_fast_the_pattern_changes(nb):
    X = clean(nb, nb.ranges)
    ten_metres, hundred_metres = (np.sum(X[n:] * X[:-n], axis=1).mean() for n in (2, 20))
    assert ten_metres > 0.95 and hundred_metres < 0.2
    _, kappa = nb.sea.wavenumbers()
    assert 2 * np.pi / (kappa[0] - kappa[5]) == pytest.approx(170, abs=5)
    with pytest.raises(ValueError, match="Only 13 modes"):
        Waveguide(modes=14)


def test_products_can_be_averaged_and_pressures_cannot(nb):
    P = nb.sea.record(np.full(100, 2000), nb.array, snr=0, snapshots=200)
    Q = nb.covariance(nb.sea.pressure(2000, nb.array))
    assert abs(nb.covariance(P[0]) - (Q / 2 + np.eye(16) / 32)).max() < 0.02
    one, short_cut = (covariance_features(p) @ clean(nb, 2000)[0] for p in (P[:, 0], P.mean(1)))
    assert short_cut.mean() < one.mean() + 0.02


def test_a_wrong_depth_scales_the_range_and_keeps_the_match():
    shown = lesson("14").numbers("wrong_chart", model_depth=103)
    assert shown == {"estimate (m)": 2125, "best match": 0.89}


@pytest.mark.parametrize("seed", [2, 3])
def test_what_wins_on_which_day(nb, seed):
    def medians(*day):
        found = nb.estimates(*day, seed=seed).values()
        return np.array([np.median(abs(each - nb.truth)) for each in found])

    mfp, look_up, svm, svr = medians(10, 100, 100)
    assert mfp < look_up < 4 < svm < svr
    assert svm == pytest.approx(np.median(abs(nb.truth % 50 - 25)), abs=0.2)
    assert medians(10, 103, 100)[0] > 5 * svr
    assert medians(10, 100, 102).min() > 70 and medians(10, 102, 102)[0] < 3
    noisy = medians(0, 100, 100)
    assert noisy[3] > 200 and noisy[:3].max() < 15


def test_a_weaker_pattern_alone_shrinks_the_regression(nb):
    weak = clean(nb, nb.truth) / 2
    weak[:, :16] += 1 / 32  # what 0 dB gives with endless snapshots, so nothing here is random
    for found in (nb.svr.predict(weak), nb.estimates(0, 100, 100)["SVR"]):
        assert np.polyfit(nb.truth, found, 1)[0] < 0.6 and abs(found.mean() - 2000) < 150
    for found in (nb.svm.predict(weak), nb.run[nb.look_up(weak, nb.X)]):
        assert abs(found - nb.truth).max() < 40


def test_with_the_pump_the_svm_beats_the_look_up(nb):
    shares = [each[nb.levels == 2][0] for each in nb.trials["with the pump"].values()]
    assert shares == pytest.approx([80, 20, 5], abs=3)
    assert all(0 < nb.trials["with the pump"][name][0] < 6 for name in ("look-up", "SVM"))
    loudness = np.random.RandomState(4).uniform(0, 3, 400)
    X = covariance_features(nb.with_pump(nb.run, loudness, seed=4))
    again = nb.pump_trial(X, SVClassifier(Linear(), C=1000).fit(X, nb.bins), [1, 2])
    assert np.all(again["SVM"] < again["look-up"] / 2)


def test_the_look_up_matches_the_pumps_loudness(nb):
    X_test = covariance_features(nb.with_pump(nb.truth, 2, seed=2))
    picked = nb.loud_and_soft[nb.look_up(X_test, nb.X_pump)]
    assert np.median(abs(picked - 2)) < np.median(abs(nb.loud_and_soft - 2)) / 2


def test_the_look_up_jumps_to_side_peaks(nb):
    X_test = covariance_features(nb.with_pump(nb.truth, 2, seed=2))
    found = nb.run[nb.look_up(X_test, nb.X_pump)]
    B = np.sum(clean(nb, nb.truth) * clean(nb, found), axis=1)
    assert np.median(B[abs(found - nb.truth) > 100]) > 0.5


def test_the_pump_slides_a_recording_toward_its_own_features(nb):
    X = covariance_features(nb.with_pump(nb.truth, 2, seed=2))
    ship, pump = clean(nb, nb.truth), covariance_features([nb.pump])
    left_over = np.linalg.norm(X - (0.2 * ship + 0.8 * pump), axis=1)
    assert np.median(left_over / np.linalg.norm(X - ship, axis=1)) < 0.2


@pytest.mark.parametrize("loudness", np.arange(0, 3.1, 0.25))
def test_in_the_wedge_the_look_up_jumps_and_the_svm_holds(nb, loudness):
    shown = lesson("14").numbers("one_jump", loudness=loudness)
    assert shown["SVM's bin (m)"] == 2525
    assert shown["look-up's bin (m)"] == (1075 if loudness in (1.5, 2.75, 3) else 2525)


def test_the_match_is_a_quadratic_kernel(nb):
    P = nb.sea.record([2000, 2540], nb.array, snr=10)[:, 0]
    (u, v), (x, z) = nb.unit_rows(P), covariance_features(P)
    assert x @ z == pytest.approx(abs(np.sum(u * v.conj())) ** 2)


def test_linear_regression_has_three_times_the_error(nb):
    X_test = covariance_features(nb.sea.record(nb.truth, nb.array, 10, seed=2))
    linear = SVRegressor(Linear(), C=1000, epsilon=10).fit(nb.X, nb.run)
    errors = [np.median(abs(model.predict(X_test) - nb.truth)) for model in (linear, nb.svr)]
    assert errors[0] / errors[1] == pytest.approx(3, abs=0.4)


def test_the_boundaries_pass_close_to_the_pump_and_to_pure_noise(nb):
    def over_ship(svm, x):
        plus, _ = np.triu_indices(40, 1)
        ship = svm.pairwise_decisions(clean(nb, svm.classes_))[plus, np.arange(780)]
        return np.median(abs(svm.pairwise_decisions(x[None])[0] / ship))

    assert over_ship(nb.svm_pump, nb.x_pump) < 0.1 < over_ship(nb.svm, nb.x_pump) / 2
    assert over_ship(nb.svm, covariance_features([np.eye(16)])[0]) < 0.1


@pytest.mark.parametrize("seed", [2, 3])
def test_the_look_up_is_much_like_matching_against_the_recordings(nb, seed):
    X = covariance_features(nb.sea.record(nb.truth, nb.array, 10, seed=seed))
    by_match = nb.run[(X @ nb.X.T).argmax(axis=1)]
    assert abs(by_match - nb.run[nb.look_up(X, nb.X)]).max() <= 25


def test_pure_noise_matches_every_pattern_equally(nb):
    assert np.allclose(nb.match(covariance_features([np.eye(16)]), 100), 1 / 16)


def test_the_tide_shortens_the_answers_and_can_be_undone(nb):
    found = nb.estimates(10, 100, 102)
    for each in found.values():
        assert np.median(each / nb.truth) == pytest.approx(0.96, abs=0.01)
    assert np.median(abs(found["SVM"] * 1.02**2 - nb.truth)) == pytest.approx(14, abs=0.5)


def test_neighbouring_rows_hold_similar_echoes(nb):
    distances = np.linalg.norm(nb.echoes[:, None] - nb.echoes, axis=2)
    np.fill_diagonal(distances, np.inf)
    assert round(100 * np.mean(abs(distances.argmin(axis=1) - np.arange(208)) == 1)) == 40


def test_the_match_is_the_bartlett_processor(nb):
    P, V = nb.sea.record(2000, nb.array, snr=10), nb.sea.pressure(nb.ranges, nb.array)
    V = V / np.linalg.norm(V, axis=1, keepdims=True)
    bartlett = np.einsum("rl,lm,rm->r", V.conj(), nb.covariance(P[0]), V)
    assert np.allclose(bartlett, nb.match(covariance_features(P), 100)[0])


def test_wild_answers_are_those_whose_peak_is_outside_the_candidates(nb):
    wild = abs(nb.estimates(10, 103, 100)["MFP"] - nb.truth) > 300
    assert wild.any() and np.all(nb.truth[wild] * 1.03**2 > 3000)
    for name in ("MFP", "look-up", "SVM"):
        wild = abs(nb.estimates(10, 100, 102)[name] - nb.truth) > 300
        assert np.all(nb.truth[wild] / 1.02**2 < 1000)


def test_noise_takes_a_recording_away_from_every_bump(nb):
    assert nb.svr.intercept_ == pytest.approx(2000, abs=50)
    for snr, largest in [(10, 0.9), (0, 0.5)]:
        X = covariance_features(nb.sea.record(nb.truth, nb.array, snr, seed=2))
        assert np.median(Gaussian(3)(X, nb.X).max(axis=1)) == pytest.approx(largest, abs=0.03)


def test_the_match_is_the_share_of_the_power_that_is_signal(nb):
    assert np.allclose(np.linalg.norm(clean(nb, nb.ranges), axis=1), 1)
    assert np.sum(nb.X * clean(nb, nb.run), axis=1).mean() == pytest.approx(10 / 11, abs=0.015)


@pytest.mark.parametrize("seed", [0, 1])
def test_the_large_errors_are_on_side_peaks(nb, seed):
    X = covariance_features(nb.sea.record(np.full(400, 2000), nb.array, -10, seed=seed))
    best = nb.match(X, 100).argmax(axis=1)
    B, far = nb.match(clean(nb, 2000), 100)[0], abs(nb.ranges - 2000) > 100
    assert far[best].mean() == pytest.approx(1 / 6, abs=0.05)
    assert B[best[far[best]]].mean() > 1.6 * B[far].mean()


def test_snapshots_cure_the_jumps():
    assert lesson("14").numbers("jumps", snapshots=40)["over 100 m out"] == 0


def test_the_kernels_lead_on_the_echoes_needs_shuffled_folds(nb):
    def accuracy(kernel, C, folds):
        return 100 * np.mean(nb.t * nb.held_out(kernel, C, folds) > 0)

    def both(folds):
        return np.array([accuracy(Linear(), 0.01, folds), accuracy(Gaussian(0.015), 10, folds)])

    blocks = nb.FOLDS["in blocks"]
    assert both(blocks) == pytest.approx([57, 57], abs=1.5)
    assert max(accuracy(Gaussian(g), 10, blocks) for g in (0.001, 0.003, 0.01, 0.03, 0.1)) < 63
    assert round(100 * np.mean(nb.t == -1)) == 53
    for other in (1, 2):
        assert np.diff(both(StratifiedKFold(4, shuffle=True, random_state=other))) > 7
    assert all(60 < both(StratifiedKFold(blocks))[1] < 80 for blocks in (5, 9))
    assert max(abs(nb.held_out(Linear(), 0.01, f)).max() for f in nb.FOLDS.values()) < 5


def test_exercise_1():
    x = covariance_features([[[3, 4j], [-6, -8j]]])[0]
    assert x == pytest.approx([0.36, 0.64, 0, -0.48 * np.sqrt(2)])


def test_exercise_3(nb):
    assert nb.far_out(lambda P: P - (P @ nb.q.conj())[..., None] * nb.q) < 0.01


def test_exercise_4(nb):
    def far_out(found):
        return np.mean(abs(found - nb.truth) > 100)

    assert far_out(nb.five.mean(axis=0)) > far_out(nb.five[0]) > 0.2
    assert far_out(np.median(nb.five, axis=0)) < 0.1
    X = covariance_features(nb.sea.record(nb.truth, nb.array, -10, snapshots=50))
    assert far_out(nb.ranges[nb.match(X, 100).argmax(axis=1)]) < 0.02


def test_exercise_5():
    X = covariance_features([[1, 0], [1, 1j]])  # B = ½
    assert Gaussian(3)(X, X)[0, 1] == pytest.approx(np.exp(-3)) == pytest.approx(0.05, abs=1e-3)
