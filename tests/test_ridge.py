import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import LinAlgWarning, cho_factor
from sklearn.exceptions import NotFittedError
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_info, threadpool_limits

from lecturelib import (
    DualRidge,
    Gaussian,
    IndefiniteKernelWarning,
    Linear,
    Polynomial,
    Sigmoid,
)
from lecturelib._numerics import linalg, memory
from lecturelib.datasets import sinc
from lecturelib.features import polynomial_features
from lecturelib.ridge import dual_ridge, primal_ridge


def data(N, D=3, seed=0):
    random = np.random.RandomState(seed)
    X = random.normal(size=(N, D))
    return X, np.sin(X[:, 0]) + 0.1 * random.normal(size=N)


@parametrize_with_checks([DualRidge(), DualRidge(Gaussian(0.1), lam=0.1)])
def test_scikit_learns_contract(estimator, check):
    check(estimator)


def test_two_points_by_hand():
    X, t = np.array([[1.0], [2.0]]), np.array([1.0, 3.0])
    assert_allclose(primal_ridge(X, t, 1), [7 / 6])
    assert_allclose(dual_ridge(X @ X.T, t, 1), [-1 / 6, 2 / 3])
    model = DualRidge().fit(X, t)
    assert_allclose([model.a_, model.dual_coef_], [[-1 / 6, 2 / 3]] * 2)
    assert_allclose(model.predict([[6]]), [7])


@pytest.mark.parametrize("N", [5, 60])  # fewer points than features, and more
@pytest.mark.parametrize("lam", [0.01, 10])
def test_primal_and_dual_are_one_model(N, lam):
    X, t = data(N)
    Phi = polynomial_features(X, 3)
    w, a = primal_ridge(Phi, t, lam), dual_ridge(Phi @ Phi.T, t, lam)
    assert_allclose(Phi.T @ (Phi @ w - t) + lam * w, 0, atol=1e-9)  # the gradient of (6.2)
    assert_allclose(Phi.T @ a, w, atol=1e-8)
    assert_allclose(DualRidge(Polynomial(3), lam).fit(X, t).a_, (t - Phi @ w) / lam, atol=1e-7)


@pytest.mark.parametrize("N", [1, 40, 512, 513])  # one block of K, and two
@pytest.mark.parametrize("lam", [0.01, 100])
@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [
        (Linear(), {"kernel": "linear"}),
        (Polynomial(3, 0.5, 0.2), {"kernel": "poly", "degree": 3, "coef0": 0.5, "gamma": 0.2}),
        (Gaussian(0.7), {"kernel": "rbf", "gamma": 0.7}),
    ],
)
def test_agrees_with_kernel_ridge(kernel, theirs, lam, N):
    (X, t), (new, _) = data(N), data(20, seed=1)
    model, oracle = DualRidge(kernel, lam).fit(X, t), KernelRidge(alpha=lam, **theirs).fit(X, t)
    assert_allclose(model.dual_coef_, oracle.dual_coef_, rtol=0, atol=1e-8)
    assert_allclose(model.predict(new), oracle.predict(new), rtol=0, atol=1e-8)


def test_no_penalty_interpolates():
    X, t = data(30)
    assert_allclose(DualRidge(Gaussian(), lam=0).fit(X, t).predict(X), t, atol=1e-10)


def test_a_singular_gram_matrix_gives_least_squares_and_a_warning():
    with pytest.warns(LinAlgWarning, match="rank 2 of 3.*Raise lam"):
        model = DualRidge(Gaussian(1), lam=0).fit([[0], [0], [1]], [1, 3, 5])
    assert_allclose(model.predict([[0], [1]]), [2, 5])


@pytest.mark.parametrize(("N", "D"), [(2, 1), (3, 2), (6, 5), (300, 4)])
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_singularity_is_caught_even_when_rounding_hides_it(N, D, scale):
    for seed in range(40 if N < 10 else 1):
        X, t = data(N, D, seed)
        with pytest.warns(LinAlgWarning, match=f"rank {D} of {N}"):
            model = DualRidge(lam=0).fit(scale * X, t)
        assert_allclose(model.predict(scale * X), X @ np.linalg.lstsq(X, t)[0], atol=1e-8)


def test_a_large_offset_costs_no_digits():
    X, t = np.array([[0.0], [1], [2]]), [1, 3, 2]
    near, far = (DualRidge(Gaussian(), 0.1).fit(X + s, t).predict(X + s) for s in (0, 1.7e9))
    assert_allclose(far, near, rtol=1e-12)


@pytest.mark.filterwarnings("error")
def test_a_feature_in_huge_units_does_not_hide_the_others():
    X, _ = data(50, 2)
    t = X @ [2, 3]
    X[:, 0] *= 1e12
    assert_allclose(DualRidge(lam=1e-6).fit(X, t).coef_, [2e-12, 3], rtol=1e-6)


def test_an_indefinite_kernel_is_solved_with_a_warning():
    X, kernel = np.linspace(-5, 5, 21)[:, None], Sigmoid(1, -1)
    t = np.cos(X[:, 0])
    with pytest.warns(IndefiniteKernelWarning, match="saddle"):
        model = DualRidge(kernel, 0.1).fit(X, t)
    assert_allclose(kernel(X, X) @ model.a_ + 0.1 * model.a_, t, atol=1e-9)


def test_holds_one_square_array():
    X, t = data(2000)
    tracemalloc.start()
    DualRidge(Gaussian()).fit(X, t).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * 8 * 2000**2


def test_too_many_points_are_refused_before_any_work():
    def kernel(X, Z):
        pytest.fail("The kernel was called.")

    with pytest.raises(MemoryError, match="2,000,000 points.* 32 TB.*subset.*Nystroem"):
        DualRidge(kernel).fit(np.zeros((2_000_000, 1)), np.zeros(2_000_000))


def test_the_linear_kernel_needs_no_gram_matrix():
    X, t = data(100_000, 2)
    model, oracle = DualRidge().fit(X, t), Ridge(fit_intercept=False).fit(X, t)
    assert_allclose(model.coef_, oracle.coef_)
    assert_allclose(model.predict(X[:9]), X[:9] @ X.T @ model.a_, rtol=1e-6)


def test_the_singular_route_asks_for_its_second_array(monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", iter([10**9, 10**6]).__next__)
    with pytest.raises(MemoryError, match="not positive definite.*Raise lam"):
        DualRidge(lam=0).fit(*data(1500))


def test_progress_and_interruption(capsys):
    def impatient(X, Z):
        if len(X) < 300:
            raise KeyboardInterrupt
        return X @ Z.T

    model = DualRidge(impatient, verbose=True)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*data(600))
    assert capsys.readouterr().out.splitlines()[-1] == "made 384 of the Gram matrix's 600 rows"
    with pytest.raises(NotFittedError):
        model.predict(np.zeros((1, 3)))


def test_the_fit_and_the_callers_arrays_do_not_share_anything():
    X, t = data(10)
    K, kernel, new = X @ X.T, Gaussian(), X.copy()
    DualRidge(lambda X, Z: K).fit(X, t)
    assert_allclose(K, X @ X.T)
    model = DualRidge(kernel).fit(X, t)
    before = model.predict(new)
    X[:], kernel.gamma = 0, 9
    assert_allclose(model.predict(new), before)


def test_grid_search_over_the_kernel():
    folds = KFold(4, shuffle=True, random_state=0)
    grid = {"kernel__gamma": [1e-4, 0.1, 100]}
    search = GridSearchCV(DualRidge(Gaussian(), 0.1), grid, cv=folds).fit(*sinc(60))
    assert search.best_params_ == {"kernel__gamma": 0.1}


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (DualRidge(lam=-1), "lam must be 0 or greater"),
        (DualRidge(lam=np.nan), "lam must be a finite"),
        (DualRidge("rbf"), "kernel must be"),
        (DualRidge(Gaussian(-1)), "gamma"),
        (DualRidge(lambda X, Z: X), "shape"),
        (DualRidge(lambda X, Z: X @ Z.T + X[:, :1]), "not symmetric"),
    ],
)
def test_bad_parameters_name_the_cause(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(*data(10))


def test_a_large_system_is_factorised_on_one_thread(monkeypatch):
    """On two, OpenBLAS crashes the process at 16,000 rows, which is too large for a test."""
    threads = []

    def counting(*args, **options):
        threads.append(max(p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"))
        return cho_factor(*args, **options)

    monkeypatch.setattr(linalg, "MOST_THREADED_ROWS", 30)
    monkeypatch.setattr(linalg, "cho_factor", counting)
    with threadpool_limits(2):
        for N in (30, 31):
            DualRidge(Gaussian()).fit(*data(N))
    assert threads == [2, 1]
