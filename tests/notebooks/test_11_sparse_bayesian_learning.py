"""What the prose of lesson 11 says about settings that no cell shows."""

import numpy as np
import pytest
from scipy import integrate, linalg, stats
from sklearn.linear_model import Lasso

from lecturelib import solve_sbl
from lecturelib.datasets.arrays import array_snapshots, steering_vectors
from lecturelib.sbl import em_update, fixed_point_update, log_marginal, posterior
from tests.lessons import lesson


def test_one_column_is_pruned_from_60_degrees():
    for angle in (0, 55, 60, 65, 90):
        shown = lesson("11").numbers("one_column", angle=angle)
        assert shown["solver's v"] == pytest.approx(shown["max(0, z² − σ²)"], abs=1e-4)
        assert (shown["solver's v"] > 0) == (angle < 60)


def test_the_ellipses_tip_stops_at_z():
    for angle in np.radians([0, 30, 55]):
        a, y = np.array([np.cos(angle), np.sin(angle)]), np.array([2.0, 0])
        (v,) = solve_sbl(a[:, None], y, 1, tol=1e-12).prior_var
        tip = (a @ y) * a
        assert tip @ np.linalg.solve(np.eye(2) + v * np.outer(a, a), tip) == pytest.approx(1, 1e-4)


def test_whitening_changes_the_cost_by_the_log_determinant():
    A, _, y = lesson("11").names["sparse_problem"](5, 0.03)
    others = np.linspace(0.1, 1, 79)
    C = 0.1 * np.eye(30) + A[:, 1:] * others @ A[:, 1:].T
    whiten = np.linalg.inv(linalg.sqrtm(C))
    for v in (0, 0.3, 20):
        whole = log_marginal(A, y, np.r_[v, others], 0.1)
        one_column = log_marginal(whiten @ A[:, :1], whiten @ y, np.array([v]), 1)
        assert -2 * (whole - one_column) == pytest.approx(np.linalg.slogdet(C)[1])


def test_a_gamma_precision_gives_a_student_t_prior():
    shape, rate = 0.5, 0.2

    def joint(precision, x):
        weight = stats.gamma.pdf(precision, shape, scale=1 / rate)
        return weight * stats.norm.pdf(x, scale=precision**-0.5)

    for x in (0, 0.5, 3):
        mixture, _ = integrate.quad(joint, 0, np.inf, args=(x,))
        assert mixture == pytest.approx(stats.t.pdf(x, 2 * shape, scale=np.sqrt(rate / shape)))


def test_both_columns_are_used_only_in_the_middle():
    for angle in (0, 10, 12, 20, 28, 30, 40):
        both = min(lesson("11").numbers("two_columns", angle=angle).values()) > 0
        assert both == (12 <= angle <= 28)
    a2, y = [[np.cos(np.radians(40))], [np.sin(np.radians(40))]], np.radians(10)
    assert solve_sbl(a2, [2 * np.cos(y), 2 * np.sin(y)], 0.25).prior_var > 0


def test_pruning_step_by_step():
    names = lesson("11").names
    true = names["sparse_problem"](5, 0.03)[1] != 0
    for path in (names["em"], names["fixed_point"]):
        assert path[30].prior_var[true].min() > 10 * path[30].prior_var[~true].max()
    left = lesson("11").numbers("pruning", step=100)
    assert left["above 1e-8 with EM"] == 80 and 5 < left["above 1e-8 with fixed point"] < 20
    assert 0.1 < names["fixed_point"][100].prior_var[~true].max() / 0.03**2 < 10


def test_where_recovery_fails():
    names = lesson("11").names
    for count in range(1, 14):
        A, x, y = names["sparse_problem"](count, 0.02)
        assert abs(names["three_estimates"](A, x, y, 0.02)["SBL"] - x).max() < 0.15
    for count in (6, 10, 13, 14):
        shown = lesson("11").numbers("recovery", non_zeros=count)
        assert shown["ridge error"] > 0.6
        assert shown["SBL error"] < 0.06 if count <= 13 else shown["SBL error"] > 0.6
    assert lesson("11").numbers("recovery", non_zeros=10, noise=0.2)["SBL error"] > 1
    assert round(lesson("11").numbers("recovery", non_zeros=2, noise=0.2)["SBL error"], 1) == 0.7
    counts, medians = lesson("11").names["counts"], lesson("11").names["medians"]
    _, lasso, sbl = medians[0.01][counts.index(10)]
    assert sbl < 0.05 and lasso > 0.3 and medians[0.01][counts.index(13)].min() > 0.4
    assert (medians[0.2][:, 1] < medians[0.2][:, 2]).all()


def test_the_lasso_shrinks_most_of_the_true_weights():
    names = lesson("11").names
    A, x, y = names["sparse_problem"](12, 0.02)
    lasso = names["three_estimates"](A, x, y, 0.02)["lasso"]
    assert np.sum(abs(lasso) < abs(x)) >= 10


@pytest.mark.parametrize(
    ("count", "noise", "search_at_fault"), [(14, 0.02, True), (15, 0.02, True), (10, 0.2, False)]
)
def test_whether_the_search_or_the_evidence_is_at_fault(count, noise, search_at_fault):
    found, near_the_truth = lesson("11").names["compare_evidence"](count, noise).split()[2:]
    assert (float(near_the_truth) > float(found)) == search_at_fault


def test_at_14_weights_even_the_true_columns_alone_have_more_evidence():
    A, x, y = lesson("11").names["sparse_problem"](14, 0.02)
    found, true = (solve_sbl(columns, y, 0.02**2, tol=1e-3) for columns in (A, A[:, x != 0]))
    assert [found.log_evidence[-1], true.log_evidence[-1]] == pytest.approx([15.7, 18.4], abs=0.1)


def test_too_few_peaks_leave_signal_and_too_many_fit_the_noise():
    names = lesson("11").names
    A, x, y, v = names["A"], names["x"], names["y"], names["unknown"].prior_var
    assert set(np.argsort(v)[-5:]) == set(np.flatnonzero(x))
    assert names["noise_from_peaks"](A, A @ x, v, 3) > 0.15  # with no noise at all
    assert names["noise_from_peaks"](A, y - A @ x, v, 10) < 0.022  # with no signal at all


def test_the_arrays_noise_collapses_once_the_columns_cover_every_direction():
    def by_the_fixed_point(A):
        now = posterior(A, Y, np.full(A.shape[1], 0.1), 0.1)
        for _ in range(300):
            now = posterior(A, Y, *fixed_point_update(A, Y, now))
        return np.sqrt(now.noise_var)

    names, Y = lesson("11").names, array_snapshots([0, 3], snapshots=10, noise=0.3)
    shown = np.sqrt(names["heard"].noise_var)
    assert by_the_fixed_point(names["A_array"]) == pytest.approx(shown, abs=0.002)
    assert by_the_fixed_point(steering_vectors(np.linspace(-90, 90, 61))) < 0.15


def test_directions():
    def shown(**settings):
        return [str(v) for v in lesson("11").numbers("directions", **settings).values()]

    assert "," not in shown(gap=5)[0] and "," in shown(gap=5.25)[0]
    assert shown(gap=2)[1] == "0°, 2°"
    assert shown(gap=1.5)[1] == "0°, 1°, 1.5°"
    assert shown(gap=3.25)[1] == "0°, 3°, 3.5°"
    assert shown(snapshots=1, noise=1)[1] == "-1.5°, 3°"
    null = np.degrees(np.arcsin(2 / 20))
    assert round(null, 1) == 5.7 and abs(steering_vectors(null).sum()) < 1e-9


def test_exercises_1_and_2():
    found = solve_sbl([[1], [1]], [2, 4], 1, tol=1e-12)
    assert [*found.prior_var, *found.posterior.var, *found.mean] == pytest.approx(
        [8.5, 17 / 36, 17 / 6], rel=1e-4
    )
    noise = np.random.RandomState(0).normal(size=300)  # each entry is a one-column problem
    kept = solve_sbl(np.eye(300), noise, 1, tol=0.01).prior_var > 0
    assert np.array_equal(kept, abs(noise) > 1) and kept.mean() == pytest.approx(0.32, abs=0.05)


def test_exercise_3():
    def after(steps, update):
        A, y, v = np.ones((1, 1)), np.sqrt([0.5]), [1.0]
        for _ in range(steps):
            v, _ = update(A, y, posterior(A, y, v, 1))
        return v[0]

    assert after(17, fixed_point_update) > 1e-6 > after(21, fixed_point_update)
    assert after(1000, em_update) == pytest.approx(2 / 1000, rel=0.02)


def test_exercise_4():
    A, x, y = lesson("11").names["sparse_problem"](5, 0.03)
    scale = np.where(np.arange(80) == np.flatnonzero(x)[0], 1000, 1)
    plain, scaled = solve_sbl(A, y, 0.03**2), solve_sbl(A * scale, y, 0.03**2)
    assert np.allclose(scaled.mean * scale, plain.mean)
    assert np.allclose(scaled.prior_var * scale**2, plain.prior_var)
    lasso, m = Lasso(0.005, fit_intercept=False), scale.argmax()
    before, after = lasso.fit(A, y).coef_[m], 1000 * lasso.fit(A * scale, y).coef_[m]
    assert after > before + 0.05
