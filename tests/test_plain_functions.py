"""The functions that teach and the estimators that run arrive at the same place."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import multivariate_normal

from lecturelib import Gaussian, RVClassifier, RVRegressor, SVClassifier, solve_sbl
from lecturelib.datasets import moons, ripley, sinc
from lecturelib.perceptron import perceptron_steps
from lecturelib.qp import solve_dual
from lecturelib.ridge import dual_ridge, primal_ridge
from lecturelib.rvm import fit_rvm, fit_rvm_classifier, laplace_step, rvm_prediction, with_bias
from lecturelib.sbl import (
    em_update,
    fit_by_em,
    fixed_point_update,
    log_marginal,
    mean_and_covariance,
    posterior,
)
from lecturelib.svm import fit_svm, svm_dual, svm_output
from lecturelib.svr import svr_dual

KERNEL = Gaussian(1.0)


def test_the_svm_by_hand():
    x = np.array([1.0, 3, 5])
    fit = fit_svm(np.outer(x, x), np.array([-1, 1, 1]), np.inf)
    assert fit.beta == pytest.approx([-0.5, 0.5, 0])
    assert svm_output(np.outer([0, 4], x), fit) == pytest.approx([-2, 2])


def test_the_svm_and_its_estimator():
    (X, t), (new, _) = moons(80, 0.3), moons(20, seed=1)
    y = svm_output(KERNEL(new, X), fit_svm(KERNEL(X, X), t, 3))
    assert y == pytest.approx(SVClassifier(KERNEL, 3).fit(X, t).decision_function(new))


def test_labels_that_are_not_signs_are_refused():
    with pytest.raises(ValueError, match="must be \\+1 or −1"):
        svm_dual(np.eye(2), np.array([0, 1]), 1)


def sparse_system(N, M):
    random = np.random.RandomState(0)
    A = random.normal(size=(N, M))
    return A, A[:, 0] - 2 * A[:, 1] + 0.1 * random.normal(size=N), np.linspace(0.1, 2, M)


@pytest.mark.parametrize("shape", [(8, 14), (14, 6)])
def test_the_textbook_posterior_and_em_are_the_librarys(shape):
    A, y, v = sparse_system(*shape)
    now, (mu, Sigma) = posterior(A, y, v, 0.3), mean_and_covariance(A, y, v, 0.3)
    assert np.allclose(mu, now.mean) and np.allclose(Sigma, now.covariance)
    expected = multivariate_normal(cov=0.3 * np.eye(len(y)) + A * v @ A.T).logpdf(y)
    assert [log_marginal(A, y, v, 0.3), now.log_evidence] == pytest.approx([expected] * 2)
    for _ in range(5):
        now = posterior(A, y, *em_update(A, y, now))
    assert np.allclose(np.hstack(fit_by_em(A, y, v, 0.3, 5)), [*now.prior_var, now.noise_var])


def test_plain_em_ends_where_solve_sbl_does():
    A, y, v = sparse_system(30, 6)
    found, (v, noise_var) = solve_sbl(A, y, tol=1e-10), fit_by_em(A, y, v, 1.0, 3000)
    assert [*v, noise_var] == pytest.approx([*found.prior_var, found.noise_var], abs=1e-4)


def test_the_rvms_posterior_and_error_bars_are_the_textbooks():
    (X, t), new = sinc(60), np.linspace(-12, 12, 30)[:, None]
    model = RVRegressor(Gaussian(0.1)).fit(X, t)
    Phi, Phi_new = (with_bias(model.kernel_(Z, model.relevance_vectors_)) for Z in (X, new))
    mu, Sigma = mean_and_covariance(Phi, t, np.r_[np.inf, model.prior_var_], model.noise_var_)
    mean, var = rvm_prediction(Phi_new, mu, Sigma, model.noise_var_)
    assert np.allclose([mean, np.sqrt(var)], model.predict(new, return_std=True))


@pytest.mark.parametrize("seed", range(3))
def test_fit_rvm_and_its_estimator_give_nearly_the_same_curve(seed):
    (X, t), kernel = sinc(100, 0.1, seed), Gaussian(1 / 9)
    kept, mu, Sigma, noise_var = fit_rvm(kernel(X, X), t + 5)
    model = RVRegressor(kernel).fit(X, t + 5)
    mean, _ = rvm_prediction(with_bias(kernel(X, X[kept])), mu, Sigma, noise_var)
    assert len(kept) < 12 and np.std(mean - model.predict(X)) < 0.02
    assert noise_var == pytest.approx(model._noise_var, rel=0.05)  # before cross-validation


def test_fit_rvm_classifier_and_its_estimator_give_nearly_the_same_probabilities():
    X, t, X_test, _ = ripley()
    X, t, kernel = X[::2], t[::2], Gaussian(4)
    model = RVClassifier(kernel).fit(X, t)
    w = np.r_[model.intercept_, model.dual_coef_]
    Phi = with_bias(kernel(X, model.relevance_vectors_))
    assert laplace_step(Phi, t, np.r_[np.inf, model.prior_var_], w)[0] == pytest.approx(w, abs=1e-4)
    p = expit(with_bias(kernel(X_test, X)) @ fit_rvm_classifier(kernel(X, X), t, 1000))
    assert abs(p - expit(model.decision_function(X_test))).mean() < 0.03


@pytest.mark.parametrize(
    "function, names",
    [
        (mean_and_covariance, "K t v noise"),
        (log_marginal, "K t v noise"),
        (fit_by_em, "K t v noise steps"),
        (posterior, "K t v noise"),
        (em_update, "K t now"),
        (fixed_point_update, "K t now"),
        (with_bias, "K"),
        (fit_rvm, "K t"),
        (rvm_prediction, "K t K noise"),
        (laplace_step, "K t v t"),
        (fit_rvm_classifier, "K t steps"),
    ],
)
def test_the_bayesian_functions_refuse_masked_values(function, names):
    given = {"K": np.eye(3), "t": np.array([1.0, -1, 1]), "v": np.ones(3), "noise": 1, "steps": 2}
    given["now"] = posterior(given["K"], given["t"], given["v"], 1)
    arguments = [given[name] for name in names.split()]
    function(*arguments)
    for n, values in enumerate(arguments):
        if isinstance(values, np.ndarray):
            with pytest.raises(ValueError, match="masked"):
                function(*arguments[:n], np.ma.masked_equal(values, 1), *arguments[n + 1 :])


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.float32])
def test_small_types_give_what_doubles_give(dtype):
    P = np.random.default_rng(0).random((50, 3)) < 0.5
    K, t = P @ P.T * 127.0, P @ [1.0, 2, 3]
    assert primal_ridge(P.astype(dtype), t, 1.0) == pytest.approx([1.01, 1.96, 2.89], abs=0.005)
    signs, count = np.where(P[:, 0], 1, -1), P.sum(axis=1)
    for method in [
        lambda P, K, n: primal_ridge(np.tile(P, (20, 1)), np.tile(n, 20), 1),
        lambda P, K, n: dual_ridge(K, n, 1),
        lambda P, K, n: mean_and_covariance(P, n, np.ones(3), 1)[0],
        lambda P, K, n: log_marginal(P, n, np.ones(3), 1),
        lambda P, K, n: solve_sbl(P, n).mean,
        lambda P, K, n: solve_dual(svr_dual(np.eye(50), n, 1, 1)).dual,
        lambda P, K, n: solve_dual(svm_dual(np.diag(K.diagonal()), signs, 1)).dual,
        lambda P, K, n: next(perceptron_steps(K, signs)).a,
    ]:
        small = [part.astype(dtype) for part in (P, np.diag(K.diagonal()), count)]
        assert method(*small) == pytest.approx(method(*(part.astype(float) for part in small)))
