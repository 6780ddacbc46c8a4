"""Data as it really comes: in any units, far from zero, in small types, or unfit for the model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_digits
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from lecturelib import (
    DualRidge,
    Gaussian,
    KernelPerceptron,
    NarrowKernelWarning,
    RVClassifier,
    RVRegressor,
    SVClassifier,
    SVRegressor,
    solve_sbl,
)
from lecturelib.datasets import blobs, moons, sinc
from lecturelib.show import Panel, plot_classifier, plot_regression

MACHINES = [DualRidge, SVClassifier, SVRegressor, KernelPerceptron, RVRegressor, RVClassifier]
every_machine = pytest.mark.parametrize("machine", MACHINES)
seeds = pytest.mark.parametrize("seed", range(5))
pytestmark = pytest.mark.filterwarnings("error")


def output(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def test_linear_rvms_learn_from_columns_in_mixed_units():
    r = np.random.default_rng(0)
    X = np.column_stack([r.uniform(2e4, 1e5, 200), r.uniform(20, 70, 200)])
    y = X[:, 1] + r.normal(size=200)
    assert RVRegressor().fit(X, y).score(X, y) == pytest.approx(0.995, abs=0.002)
    assert RVClassifier().fit(X, y > 45).score(X, y > 45) == pytest.approx(0.97, abs=0.015)


@seeds
@pytest.mark.parametrize("machine", [RVRegressor, RVClassifier])
def test_linear_rvms_ignore_each_columns_unit_and_zero(machine, seed):
    r = np.random.default_rng(seed)
    X = np.column_stack([r.normal(size=(80, 4)), np.full(80, 0.1)])
    t = np.sign(X[:, :4] @ r.normal(size=4) + r.normal(size=80))
    moved = (X + r.choice([0, 10, -1e5], 5)) * 10 ** r.uniform(-6, 6, 5)
    expected = output(machine().fit(X, t), X)
    assert output(machine().fit(moved, t), moved) == pytest.approx(expected, abs=1e-4)


@seeds
@every_machine
def test_a_gaussian_from_the_data_ignores_a_shared_unit_and_zero(machine, seed):
    r, (X, t) = np.random.default_rng(seed), blobs(40, 0.4, seed)
    moved = (X + r.choice([100, -1e6])) * 10 ** r.uniform(-6, 6)
    plain, other = (output(machine(Gaussian.from_data(Z)).fit(Z, t), Z) for Z in (X, moved))
    assert other == pytest.approx(plain, abs=1e-4)


@every_machine
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int16, np.float32, object])
def test_types_do_not_matter(machine, dtype):
    X = (np.random.default_rng(0).random((40, 3)) < 0.5) * (1 if dtype is bool else 200)
    t, kernel = X[:, 0] > 0, Gaussian.from_data(X)
    for model in (machine(), machine(kernel)):
        expected = output(clone(model).fit(X.astype(float), t.astype(float)), X)
        small = X.astype(dtype)
        assert output(model.fit(small, t.astype(np.uint8)), small) == pytest.approx(expected)


@every_machine
@pytest.mark.parametrize("classes", [2, 3])
def test_every_linear_model_has_its_weights(machine, classes):
    labels = np.arange(60) % classes
    X = 9 * np.eye(3)[labels] + np.random.default_rng(0).normal(size=(60, 3)) + [5, 0, -3]
    model = machine().fit(X, labels)
    y = model.pairwise_decisions(X).squeeze() if machine is SVClassifier else output(model, X)
    assert X @ model.coef_.T + getattr(model, "intercept_", 0) == pytest.approx(y)
    assert not hasattr(machine(Gaussian(0.05)).fit(X, labels), "coef_")


def test_from_data_is_scikit_learns_scale():
    X, t = moons(50)
    assert Gaussian.from_data(3 * X).gamma == pytest.approx(SVC().fit(3 * X, t)._gamma)
    assert Gaussian.from_data(np.full((3, 2), 0.1)).gamma == 1
    with pytest.raises(ValueError, match=r"Gaussian\.from_data\(X\)"):
        SVClassifier(Gaussian("scale")).fit(X, t)


@pytest.mark.parametrize("gamma", [0.1, 0.5, 1])
def test_the_rvms_error_bars_cover_new_targets_even_if_it_fits_the_noise(gamma):
    X, y = load_diabetes(return_X_y=True)
    X, X_test, y, y_test = train_test_split(scale(X), y, train_size=150, random_state=0)
    mean, std = RVRegressor(Gaussian(gamma)).fit(X, y).predict(X_test, return_std=True)
    assert np.mean(abs(mean - y_test) < 1.96 * std) > 0.92
    assert np.median(std) < 2 * np.std(mean - y_test)  # a fit through every point can err wide


@seeds
@pytest.mark.parametrize("noise_var", [None, 0.01])
@pytest.mark.parametrize("shape", [(100, 10), (30, 60)])
@pytest.mark.parametrize("offset", [3, 10, 100, 1000, 1e6])
def test_sbl_with_uncentred_columns(offset, shape, noise_var, seed):
    r = np.random.default_rng(seed)
    A, x = r.normal(size=shape) + offset, np.r_[2, -2, np.zeros(shape[1] - 2)]
    found = solve_sbl(A, A @ x + 0.1 * r.normal(size=len(A)), noise_var, tol=1e-3)
    assert found.mean == pytest.approx(x, abs=0.15)
    assert len(A) < 100 or found.log_evidence[-1] > 45


@every_machine
def test_a_kernel_under_which_no_point_resembles_another_is_reported(machine):
    X, y = load_digits(return_X_y=True)
    X, y = scale(X)[:100], y[:100] % 2
    with pytest.warns(NarrowKernelWarning) as caught:
        machine(Gaussian()).fit(X, y)
    assert "from_data(X), which here has gamma=0.018" in str(caught[0].message)
    assert SVClassifier(Gaussian.from_data(X)).fit(X, y).score(X, y) > 0.9


@pytest.mark.parametrize("machine", [SVClassifier, KernelPerceptron, RVClassifier])
def test_amounts_are_not_taken_for_classes(machine):
    with pytest.raises(UserWarning, match="214 classes in 442 rows.*regressor"):  # before any work
        machine().fit(*load_diabetes(return_X_y=True))
    with pytest.raises(ValueError, match="1,000 classes in 2,000 rows.*regressor"):
        machine().fit(np.zeros((2000, 1)), np.arange(2000) // 2)
    with pytest.raises(ValueError, match="regressor"):
        machine().fit(*sinc(10))


def test_the_perceptron_makes_each_row_of_k_once_at_any_size():
    for N in (512, 513):
        made, (X, t) = [], moons(N, 0.12)
        model = KernelPerceptron(lambda X, Z, made=made: made.append(len(X)) or Gaussian(0.3)(X, Z))
        assert model.fit(X, t).a_.max() > 1 and sum(made) == len(model.support_)


def test_plots_take_a_data_frame():
    def draw(ax, named):
        (X, t), (x, y) = moons(30), sinc(30)
        if named:
            X, x, y = (
                pd.DataFrame(X, columns=["a", "b"]),
                pd.DataFrame({"c": x[:, 0]}),
                pd.Series(y),
            )
        plot_classifier(ax[0], SVClassifier().fit(X, t), X, t)
        plot_regression(ax[1], SVRegressor().fit(x, y), x, y)
        assert ax[0].get_xlabel() == ("a" if named else "$x_1$")
        ax[0].set(xlabel="", ylabel="")

    plain, named = (Panel(lambda ax, n=n: draw(ax, n), axes=2).render() for n in (False, True))
    assert np.array_equal(plain.pixels, named.pixels) and not named.problems
