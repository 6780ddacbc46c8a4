import os
import pickle

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_diabetes, load_iris, make_friedman1
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from lecturelib import Gaussian, NarrowKernelWarning, Polynomial, RVClassifier, RVRegressor, Sigmoid
from lecturelib._numerics import memory, rvm_search
from lecturelib.datasets import moons, motorcycle, ripley, sinc
from lecturelib.rvm import laplace_step

GRID, TRUTH = sinc(500, noise=0)
FRIEDMAN = make_friedman1(1000, noise=1, random_state=0)
both = pytest.mark.parametrize("machine", [RVRegressor, RVClassifier])


@parametrize_with_checks(
    [RVRegressor(), RVClassifier(), RVRegressor(Gaussian(0.1)), RVClassifier(Gaussian(0.5))]
)
def test_the_estimator_contract(estimator, check):
    check(estimator)


def rms(model, X=GRID, truth=TRUTH):
    return np.sqrt(np.mean((model.predict(X) - truth) ** 2))


def best_gain(model, X, targets, noise_vars, prior_var):
    """The most that one prior variance can add to the log evidence, by dense algebra."""
    K = model.kernel_(X, X)
    used = K[:, model.relevance_]
    P = np.linalg.inv(np.diag(noise_vars) + (used * prior_var) @ used.T)
    P -= np.outer(P.sum(axis=0), P.sum(axis=0)) / P.sum()  # the bias, with its flat prior
    ratio = (K.T @ P @ targets) ** 2 / (K * (P @ K)).sum(axis=0)
    unused = np.setdiff1d(np.arange(len(X)), model.relevance_)
    ratio[unused] = np.maximum(ratio[unused], 1)
    return np.max(ratio - 1 - np.log(ratio)) / 2


@pytest.mark.parametrize(
    "data, kernel",
    [
        (sinc(), Gaussian(1 / 9)),
        (sinc(60, 0.3, seed=1), Gaussian(2)),
        (motorcycle(), Gaussian(0.02)),
        ((scale(FRIEDMAN[0][:150]), FRIEDMAN[1][:150]), Polynomial(2)),
        (sinc(), lambda X, Z: np.exp(-abs(X - Z.T - 0.3))),  # not symmetric
    ],
)
def test_regression_ends_at_a_maximum_with_the_exact_posterior(data, kernel):
    X, t = data
    model = RVRegressor(kernel).fit(X, t)
    noise_var, prior_var = model._noise_var, model._prior_var  # before cross-validation scales them
    assert best_gain(model, X, t, np.full(len(t), noise_var), prior_var) < 1.1e-3
    Phi = np.c_[np.ones(len(X)), kernel(X, X[model.relevance_])]
    alpha = np.r_[0, 1 / model.prior_var_]
    Sigma = np.linalg.inv(Phi.T @ Phi / model.noise_var_ + np.diag(alpha))
    mean, std = model.predict(X, return_std=True)
    assert np.allclose(mean, Phi @ Sigma @ Phi.T @ t / model.noise_var_, atol=1e-5 * t.std())
    assert np.allclose(std**2, model.noise_var_ + (Phi @ Sigma * Phi).sum(axis=1))
    spare = len(t) - np.sum(1 - alpha * Sigma.diagonal())
    assert noise_var == pytest.approx(np.sum((t - mean) ** 2) / spare, rel=0.005)


@pytest.mark.parametrize("kernel", [None, Gaussian(1), Polynomial(3), Sigmoid()])
def test_classification_ends_at_the_mode_and_a_maximum(kernel):
    X, t = moons(120, 0.3)
    model = RVClassifier(kernel).fit(X, t)
    y = model.decision_function(X)
    pull, B = (t + 1) / 2 - expit(y), expit(y) * expit(-y)
    assert pull.sum() == pytest.approx(0, abs=1e-4)
    K = model.kernel_(X, model.relevance_vectors_)
    assert np.allclose(K.T @ pull, model.dual_coef_ / model.prior_var_, atol=1e-4)
    assert best_gain(model, X, y + pull / B, 1 / B, model.prior_var_) < 1.1e-3


@pytest.mark.parametrize("start", [0, 50])
def test_laplace_finds_what_logistic_regression_finds(start):
    X, t = moons(80)
    Phi = np.c_[np.ones(80), X]
    v = np.array([np.inf, 2, 2])
    w = rvm_search.TwoClasses(t, laplace_step, Phi.T).mode(Phi, v, np.full(3, start))
    peer = LogisticRegression(C=2, tol=1e-10).fit(X, t)
    assert w == pytest.approx([*peer.intercept_, *peer.coef_[0]], abs=1e-5)
    B = peer.predict_proba(X).prod(axis=1)
    precision = np.linalg.inv(laplace_step(Phi, t, v, w)[1])
    assert np.allclose(precision, (Phi.T * B) @ Phi + np.diag([0, 0.5, 0.5]), atol=1e-4)


def test_everything_pruned():
    t = [5.1, 4.9, 5, 4.9, 5.1]
    model = RVRegressor().fit(np.arange(-2, 3)[:, None], t)
    mean, std = model.predict([[0], [100]], return_std=True)
    assert model.relevance_.shape == (0,) and model.relevance_vectors_.shape == (0, 1)
    assert mean == pytest.approx(5)
    assert std == pytest.approx(np.std(t, ddof=1) * np.sqrt(1 + 1 / 5))


@pytest.mark.parametrize("level", [3, 0, 0.1])
@pytest.mark.parametrize("N", [5, 2])
def test_constant_target(level, N):
    model = RVRegressor(Gaussian(1)).fit(np.arange(N)[:, None], np.full(N, level))
    mean, std = model.predict([[0.5], [9]], return_std=True)
    assert mean == pytest.approx(level) and len(model.relevance_) == 0
    assert ((std > 0) & (std < 1e-3)).all()


@pytest.mark.parametrize("unit, zero", [(1e-6, 0), (1e6, 0), (-1, 1e4)])
def test_units_of_the_target(unit, zero):
    X, t = sinc(30, noise=0)
    t += 0.05 * (-1) ** np.arange(30)
    plain, scaled = (RVRegressor(Gaussian(1 / 9)).fit(X, y) for y in (t, unit * t + zero))
    assert np.array_equal(plain.relevance_, scaled.relevance_)
    mean, std = scaled.predict(GRID, return_std=True)
    assert np.allclose([(mean - zero) / unit, std / abs(unit)], plain.predict(GRID, True))


@both
def test_the_linear_kernel_ignores_the_zero_and_the_units_of_x(machine):
    X, t = moons(60)
    plain, moved = machine().fit(X, t), machine().fit(1e3 * X + 1e9, t)
    assert np.array_equal(plain.relevance_, moved.relevance_)
    assert np.allclose(plain.predict(X), moved.predict(1e3 * X + 1e9), atol=1e-6)


@pytest.mark.parametrize("gamma", [1e-6, 1e-3, 0.1, 1, 1e3])
def test_no_noise_and_repeated_rows_leave_the_spread_positive(gamma):
    X, t = sinc(40, noise=0)
    model = RVRegressor(Gaussian(gamma)).fit(np.r_[X, X], np.r_[t, t])
    std = model.predict(GRID, return_std=True)[1]
    assert np.isfinite(std).all() and std.min() >= np.sqrt(model.noise_var_) > 0
    assert rms(model, X, t) < (0.01 if gamma >= 0.1 else 1.001 * t.std())


def test_separable_and_conflicting_labels():
    X, t = moons(100, 0.02)
    assert RVClassifier(Gaussian(2)).fit(X, t).score(X, t) == 1
    model = RVClassifier(Gaussian()).fit([[1]] * 4, ["a", "b", "b", "b"])
    assert model.predict_proba([[7]])[0] == pytest.approx([0.25, 0.75])


def test_three_classes_are_one_against_the_rest():
    X, t = load_iris(return_X_y=True)
    model = RVClassifier(Gaussian(0.5)).fit(X, t)
    each = [RVClassifier(Gaussian(0.5)).fit(X, t == label) for label in range(3)]
    y = np.column_stack([machine.decision_function(X) for machine in each])
    assert np.allclose(model.decision_function(X), y)
    p = expit(model._scale() * y)
    assert np.allclose(model.predict_proba(X), p / p.sum(axis=1, keepdims=True))
    assert set(model.relevance_) == {n for machine in each for n in machine.relevance_}
    assert model.score(X, t) > 0.95


def bumpy(X):
    return np.sin(X[:, 0] * X[:, 1]) + X[:, 2] ** 2 / 2 + X[:, 3]


@pytest.mark.parametrize(
    "N, D, f, kernel",
    [
        (100, 10, bumpy, None),  # (7.91) alone covers 70%
        (60, 25, lambda X: X[:, :5].sum(axis=1), None),  # the noise estimate collapses
        (60, 8, lambda X: 0 * X[:, 0], None),
        (100, 1, lambda X: np.sinc(X[:, 0]), None),
        (100, 2, lambda X: np.sin(2 * X[:, 0]), Gaussian(0.002)),
    ],
)
def test_the_error_bars_cover_95_percent_of_new_targets(N, D, f, kernel):
    covered = []
    for seed in range(10):
        random = np.random.RandomState(seed)
        X = random.normal(size=(N + 500, D))
        t = f(X) + 0.5 * random.normal(size=len(X))
        model = RVRegressor(kernel or Gaussian.from_data(X[:N])).fit(X[:N], t[:N])
        mean, std = model.predict(X[N:], return_std=True)
        covered.append(abs(t[N:] - mean) < 1.96 * std)
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("classes, strength", [(2, 2), (2, 0), (3, 2)])
def test_the_probabilities_are_as_sure_as_they_are_right(classes, strength):
    sure, right = [], []
    for seed in range(10):
        random = np.random.RandomState(seed)
        X = random.normal(size=(600, 10))
        t = np.argmax(strength * X[:, :classes] + random.gumbel(size=(600, classes)), axis=1)
        model = RVClassifier(Gaussian.from_data(X[:100])).fit(X[:100], t[:100])
        p = model.predict_proba(X[100:])
        assert np.array_equal(p.argmax(axis=1), model.predict(X[100:]))
        sure.append(p.max(axis=1))
        right.append(p.argmax(axis=1) == t[100:])
    assert np.mean(sure) == pytest.approx(np.mean(right), abs=0.035)


def uncertainty(model, X):
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X, True)[1]


@both
def test_cross_validation_runs_once_when_asked_and_on_the_data_of_the_last_fit(machine, capsys):
    random = np.random.RandomState(0)
    X, t = random.normal(size=(60, 8)), random.choice([-1.0, 1.0], 60)
    expected = uncertainty(machine(Gaussian(0.1)).fit(X, t), X)

    def searches():
        return capsys.readouterr().out.count("round 0:")

    model = machine(Gaussian(0.1), verbose=True).fit(*moons(40))
    uncertainty(model, [[0, 0]])
    searches()
    edited_X, edited_t = X.copy(), t.copy()
    before = model.fit(edited_X, edited_t).predict(X)
    assert searches() == 1
    edited_X[:], edited_t[:], model.kernel = 0, 1, None
    restored = pickle.loads(pickle.dumps(model))
    assert np.allclose(uncertainty(model, X), expected) and searches() == 5 and model._scale() != 1
    assert np.allclose(uncertainty(model, X), expected) and searches() == 0
    assert np.allclose(uncertainty(restored, X), expected)
    assert np.array_equal(model.predict(X), before)


@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 1], [0, 1, 2], [0, 0, 0, 1, 1, 2], [0, 0, 1, 1]])
@both
def test_uncertainty_from_too_few_rows_for_five_folds(machine, labels):
    X = np.arange(len(labels))[:, None]
    values = uncertainty(machine(Gaussian()).fit(X, labels), X)
    assert np.isfinite(values).all() and len(values) == len(X)


@pytest.mark.parametrize("kernel", [Polynomial(2), Polynomial(4), lambda X, Z: (X @ Z.T + 1) ** 2])
def test_a_polynomial_of_years(kernel):
    x = np.arange(1990, 2021)
    t = (x - 2005) ** 2 + np.random.RandomState(0).normal(size=31)
    assert RVRegressor(kernel).fit(x[:, None], t).score(x[:, None], t) > 0.999


@both
@pytest.mark.parametrize("unit, zero", [(1, 1e9), (1e-6, 0), (1e6, 0), ([1e4, 0.1], [5e4, 3])])
def test_a_polynomial_of_unscaled_inputs(machine, unit, zero):
    X = np.random.RandomState(0).normal(size=(400, 2))
    t = X[:, 0] ** 3 - 2 * X[:, 0] + X[:, 1] ** 2 - 1
    X, t = X * unit + zero, np.sign(t) if machine is RVClassifier else t
    assert machine(Polynomial(3)).fit(X[:150], t[:150]).score(X[150:], t[150:]) > 0.93


def test_a_polynomial_of_scaled_inputs_is_used_as_it_is():
    X, t = moons(40)
    kernel = Polynomial(3, c=2, scale=0.5)
    assert np.array_equal(RVRegressor(kernel).fit(X, t).kernel_(X, X), kernel(X, X))


@pytest.mark.parametrize("gamma", [0.001, 0.003, 0.01])
def test_a_very_wide_kernel(gamma):
    model = RVRegressor(Gaussian(gamma)).fit(*sinc())
    assert model.score(GRID, TRUTH) > 0.97 and len(model.relevance_) < 20
    assert model.predict(GRID, return_std=True)[1].mean() == pytest.approx(0.11, abs=0.015)
    X, t = moons(600)
    assert RVClassifier(Gaussian(gamma)).fit(X[:150], t[:150]).score(X[150:], t[150:]) > 0.9


@pytest.mark.parametrize("kernel", [Polynomial(2), Gaussian(0.02)])
def test_nearly_parallel_columns_in_ten_dimensions(kernel):
    X, t = FRIEDMAN  # single steps stall at the linear terms, which score 0.7
    assert RVRegressor(kernel).fit(X[:400], t[:400]).score(X[400:], t[400:]) > 0.82


@both
@pytest.mark.parametrize("kind", ["".join, set, lambda word: dict.fromkeys(word, ["x"])])
def test_strings_sets_and_graphs(machine, kind):
    def shared(X, Z):
        return [[len(set(x) & set(z)) for z in Z] for x in X]

    random = np.random.RandomState(0)
    X = [kind(random.choice(list("abcdef"), random.randint(1, 5))) for _ in range(80)]
    t = np.array([float("a" in x) for x in X])
    model = machine(shared).fit(X[:60], t[:60])
    assert model.score(X[60:], t[60:]) > 0.99 and len(uncertainty(model, X[60:])) == 20


def test_tippings_benchmarks():
    models = [RVRegressor(Gaussian(1 / 9)).fit(*sinc(seed=seed)) for seed in range(25)]
    assert np.mean([rms(model) for model in models]) <= 0.038
    assert np.mean([len(model.relevance_) for model in models]) < 8
    X, t, X_test, t_test = ripley()
    model = RVClassifier(Gaussian(4)).fit(X, t)
    assert model.score(X_test, t_test) >= 0.89 and len(model.relevance_) < 8


def test_agrees_with_fastrvm():
    if not os.getenv("CI"):  # it has no wheel for some machines
        pytest.importorskip("fastrvm")
    import fastrvm

    X, t = sinc(400)
    peer = fastrvm.RVR(gamma=1 / 9, fit_intercept=True).fit(X, t)
    assert rms(RVRegressor(Gaussian(1 / 9)).fit(X, t), truth=peer.predict(GRID)) < 0.01
    X, t, X_test, _ = ripley()
    peer = fastrvm.RVC(gamma=4.0, fit_intercept=True).fit(X, t)
    ours = RVClassifier(Gaussian(4)).fit(X, t)
    assert abs(ours.predict_proba(X_test) - peer.predict_proba(X_test)).mean() < 0.03


def test_the_spread_is_the_same_in_blocks():
    model = RVRegressor(Gaussian(1)).fit(*sinc())
    many = model.predict(np.tile(GRID, (200, 1)), return_std=True)[1]
    assert np.allclose(many.reshape(200, -1), model.predict(GRID, return_std=True)[1])


@both
def test_the_cap_is_reported_and_progress_is_shown(machine, monkeypatch, capsys):
    monkeypatch.setattr(rvm_search, "MAX_ROUNDS", 2)
    X, t = moons()
    with pytest.warns(ConvergenceWarning, match="cap of 2"):
        assert machine(Gaussian(), verbose=True).fit(X, t).score(X, t) > 0.5
    rounds = [line.split(":")[0] for line in capsys.readouterr().out.splitlines()]
    assert rounds[:2] == ["round 0", "round 1"] and "round 2" not in rounds


def test_a_large_search_that_fits_the_noise_is_stopped(monkeypatch):
    monkeypatch.setattr(rvm_search, "MANY_VECTORS", 30)
    X, t = load_diabetes(return_X_y=True)
    with pytest.warns(NarrowKernelWarning, match="fit the noise"):
        assert len(RVRegressor(Gaussian(1)).fit(scale(X[:120]), t[:120]).relevance_) < 100


@both
def test_too_many_points_are_refused_and_leave_no_model(machine, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 10**6)
    model = machine()
    with pytest.raises(MemoryError, match="2,000 points.*subset"):
        model.fit(*moons(2000))
    with pytest.raises(NotFittedError):
        model.predict([[0, 0]])


@pytest.mark.parametrize(
    "model, t, message",
    [
        (RVClassifier(), [1, 1], "only one class"),
        (RVRegressor(), [1, np.nan], "NaN"),
        (RVRegressor(), [1, 1e200], "Rescale"),
        (RVRegressor("rbf"), [0, 1], "kernel must be"),
        (RVRegressor(Gaussian(-1)), [0, 1], "gamma"),
        (RVRegressor(1e200 * Gaussian()), [0, 1], "too large"),
        (RVClassifier(lambda X, Z: X), [0, 1], "shape"),
    ],
)
def test_bad_input_is_named(model, t, message):
    with pytest.raises(ValueError, match=message):
        model.fit([[0], [1]], t)
