import doctest
import inspect

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal
from sklearn.exceptions import ConvergenceWarning

from lecturelib import solve_sbl
from lecturelib.datasets.arrays import array_snapshots, steering_vectors
from lecturelib.sbl import (
    em_update,
    fixed_point_update,
    log_evidence,
    log_marginal,
    mean_and_covariance,
    posterior,
)

shapes = pytest.mark.parametrize("N, M", [(8, 14), (14, 6)], ids=["wide", "tall"])
kinds = pytest.mark.parametrize("kind", [float, complex])
snapshots = pytest.mark.parametrize("L", [(), (3,)], ids=["one", "three"])
methods = pytest.mark.parametrize("method", ["fixed_point", "em"])


def problem(N, M, kind=float, L=(), noise=0.1, used=2, seed=0):
    random = np.random.RandomState(seed)

    def draw(*shape):
        return random.normal(size=shape) + (
            1j * random.normal(size=shape) if kind is complex else 0
        )

    A, x = draw(N, M), draw(M, *L)
    x[used:] = 0
    return A, x, A @ x + noise * draw(N, *L)


def data_covariance(A, v, noise_var):
    return noise_var * np.eye(len(A)) + (A * v) @ A.conj().T


@shapes
@kinds
@snapshots
def test_posterior_and_evidence_match_the_dense_formulas(N, M, kind, L):
    A, _, y = problem(N, M, kind, L)
    v = np.linspace(0, 2, M)
    C = data_covariance(A, v, 0.3)
    gain = v[:, None] * A.conj().T @ np.linalg.inv(C)
    covariance = np.diag(v) - gain @ A * v
    found = posterior(A, y, v, 0.3)
    assert found.mean.shape == (M, *L)
    assert np.allclose(found.mean, gain @ y)
    assert np.allclose(found.covariance, covariance)
    assert np.allclose(found.var, covariance.diagonal())
    assert np.allclose(found.determined, (gain @ A).diagonal())
    if kind is complex:  # a complex Gaussian is a real one of twice the size
        C, y = np.block([[C.real, -C.imag], [C.imag, C.real]]) / 2, np.r_[y.real, y.imag]
    expected = np.sum(multivariate_normal(cov=C).logpdf(y.T))
    assert found.log_evidence == pytest.approx(expected)


@methods
@pytest.mark.parametrize(
    "y, v, mean", [([2, 4], 8.5, 17 / 6), ([1, 0], 0, 0), ([2j, 2j], 3.5, 1.75j)]
)
def test_one_column_by_hand(method, y, v, mean):
    found = solve_sbl([[1], [1]], y, 1, method=method, tol=1e-12)  # v = (|q|² − s)/s², with s = 2
    assert found.prior_var == pytest.approx([v], rel=1e-5, abs=0)
    assert found.mean == pytest.approx([mean], rel=1e-5, abs=0)


@shapes
@kinds
@snapshots
def test_every_em_step_raises_the_evidence(N, M, kind, L):
    A, _, y = problem(N, M, kind, L)
    now = posterior(A, y, np.ones(M), 1)
    for _ in range(50):
        now, old = posterior(A, y, *em_update(A, y, now)), now
        assert now.log_evidence > old.log_evidence


@shapes
@kinds
@snapshots
@methods
def test_the_climb_never_falls_and_ends_at_a_maximum(N, M, kind, L, method):
    A, _, y = problem(N, M, kind, L)
    found = solve_sbl(A, y, 0.05, method=method, tol=1e-8)
    assert (np.diff(found.log_evidence) > -1e-12).all()
    assert found.noise_var == 0.05
    assert found.log_evidence[-1] == pytest.approx(log_evidence(A, y, found.prior_var, 0.05))
    # The evidence's slope in vₘ is |Q|² − S: zero for a column in use, and not above 0 otherwise.
    CA = np.linalg.solve(data_covariance(A, found.prior_var, 0.05), A)
    ratio = (abs(CA.conj().T @ y.reshape(N, -1)) ** 2).mean(axis=1) / (A.conj() * CA).sum(0).real
    assert ratio[found.prior_var > 0] == pytest.approx(1, abs=0.01)
    assert 0 < ratio[found.prior_var == 0].max() < 1.001


@methods
def test_a_general_optimiser_finds_the_same_variances(method):
    A, _, y = problem(30, 5, noise=0.5)

    def cost(p):
        return -multivariate_normal(cov=data_covariance(A, p[1:], p[0])).logpdf(y)

    bounds = [(0.01, None)] + [(0, None)] * 5
    best = minimize(cost, np.ones(6), bounds=bounds, method="SLSQP", options={"ftol": 1e-12})
    found = solve_sbl(A, y, method=method, tol=1e-10)
    assert [found.noise_var, *found.prior_var] == pytest.approx(best.x, abs=1e-3)
    now = found.posterior
    for update in (em_update, fixed_point_update):
        assert np.hstack(update(A, y, now)[::-1]) == pytest.approx(best.x, abs=1e-3)


@kinds
@pytest.mark.parametrize("noise_var", [None, 1e-20])
def test_exact_recovery_from_fewer_equations_than_unknowns(kind, noise_var):
    A, x, y = problem(20, 60, kind, noise=0, used=4)
    found = solve_sbl(A, y, noise_var)
    assert np.allclose(found.mean, x, atol=1e-8)
    assert list(np.flatnonzero(found.prior_var)) == [0, 1, 2, 3]
    assert (found.posterior.var[:4] > 0).all()


def test_the_noise_is_found_when_there_are_rows_to_spare():
    A, _, y = problem(2000, 10, complex, noise=0.5)
    assert solve_sbl(A, y).noise_var == pytest.approx(2 * 0.5**2, rel=0.05)


def noise_ratio(name, L, seed):
    """The estimate of the noise variance, over the truth."""
    if name in ("on the grid", "off the grid"):
        sources = [-3, 2, 40] if name == "on the grid" else [-20.5, 12.3, 40.7]
        A, y = steering_vectors(np.arange(-90, 90)), array_snapshots(sources, L, 0.5, seed=seed)
        return solve_sbl(A, y, tol=0.01).noise_var / 0.25
    N, M, kind, used = {
        "real": (30, 80, float, 4),
        "complex": (20, 50, complex, 3),
        "no signal": (20, 50, float, 0),
        "tall, and not sparse": (60, 20, float, 20),
    }[name]
    A, _, y = problem(N, M, kind, (L,), 0.3, used, seed)
    return solve_sbl(A, y, tol=0.01).noise_var / (0.18 if kind is complex else 0.09)


@pytest.mark.parametrize(
    "name", ["on the grid", "off the grid", "real", "complex", "no signal", "tall, and not sparse"]
)
def test_the_noise_is_found_although_the_columns_could_fit_it(name):
    assert all(0.7 < noise_ratio(name, 10, seed) < 1.4 for seed in range(3))
    assert 0.7 < np.median([noise_ratio(name, 1, seed) for seed in range(9)]) < 1.7


@shapes
@pytest.mark.parametrize("unit", [1e-30, 1e-6, 1e6])
def test_units_of_y_and_of_the_columns_do_not_matter(N, M, unit):
    A, _, y = problem(N, M)
    columns = np.logspace(-6, 6, M)
    plain, scaled = solve_sbl(A, y), solve_sbl(A * columns, unit * y)
    assert np.array_equal(plain.prior_var > 0, scaled.prior_var > 0)
    assert np.allclose(scaled.mean * columns / unit, plain.mean, atol=1e-5)


@methods
def test_zero_and_repeated_columns_and_no_signal(method):
    A, _, y = problem(10, 2, noise=0)
    A = np.c_[A, A, np.zeros(10)]
    found = solve_sbl(A, y, method=method)
    assert np.allclose(A @ found.mean, y) and found.prior_var[-1] == 0
    assert np.linalg.eigvalsh(found.posterior.covariance).min() > -1e-15
    for nothing in (solve_sbl(A, 0 * y, method=method), solve_sbl(0 * A, y, method=method)):
        assert not nothing.mean.any() and not nothing.prior_var.any()
        assert nothing.noise_var > 0 and np.isfinite(nothing.log_evidence).all()
        assert not nothing.posterior.covariance.any()


def test_the_cap_is_reported_and_progress_is_shown(capsys):
    A, _, y = problem(8, 14)
    with pytest.warns(ConvergenceWarning, match="cap of 3"):
        assert len(solve_sbl(A, y, 0.01, max_iter=3, verbose=True).log_evidence) == 4
    assert len(capsys.readouterr().out.splitlines()) == 3


@pytest.mark.parametrize(
    "change, message",
    [
        ({"A": [1, 2]}, r"A must be \(N, M\)"),
        ({"A": np.ones((2, 0))}, "no size of 0"),
        ({"A": [["a"], ["b"]]}, "array of numbers"),
        ({"y": [1, 2, 3]}, "one row for each measurement"),
        ({"y": np.ma.masked_equal([1, -9999], -9999)}, "y has masked"),
        ({"A": np.ma.masked_equal(np.eye(2), 0)}, "A has masked"),
        ({"y": [1, np.nan]}, "y holds NaN"),
        ({"y": [1, 1e200]}, "Rescale"),
        ({"noise_var": 0}, "noise_var must be greater than 0"),
        ({"noise_var": 1e-300}, "noise_var is too small"),
        ({"method": "newton"}, "method must be"),
        ({"max_iter": 0}, "max_iter"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        solve_sbl(**{"A": np.eye(2), "y": [1, 2]} | change)


@pytest.mark.parametrize("prior_var", [[1], [1, -1], [1, 1j], [1, np.inf]])
def test_bad_prior_variances_are_named(prior_var):
    with pytest.raises(ValueError, match="prior_var"):
        posterior(np.eye(2), [1, 2], prior_var, 1)


def test_the_docstring_explains_every_parameter_and_its_example_works():
    text = inspect.getdoc(solve_sbl)
    assert all(f"\n{name} : " in text for name in inspect.signature(solve_sbl).parameters)
    example = doctest.DocTestParser().get_doctest(text, {}, "solve_sbl", None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


def test_the_formulas_for_real_data_refuse_complex_data():
    for formula in (mean_and_covariance, log_marginal):
        with pytest.raises(ValueError, match="A is complex"):
            formula(1j * np.eye(2), np.ones(2), np.ones(2), 1)


def test_steering_vectors_by_hand():
    assert np.allclose(steering_vectors([0, 30], 4).T, [[1, 1, 1, 1], [1, 1j, -1, -1j]])
    with pytest.raises(ValueError, match="degrees"):
        steering_vectors([0, np.nan])


def test_snapshots_have_the_stated_covariance():
    Y, A = array_snapshots([0, 30], 20_000, noise=0.5, sensors=4), steering_vectors([0, 30], 4)
    assert np.allclose(Y @ Y.conj().T / 20_000, data_covariance(A, 1, 0.25), atol=0.05)
    assert np.allclose(Y[:, :3], array_snapshots([0, 30], 3, noise=0.5, sensors=4))
