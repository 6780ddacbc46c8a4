import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from lecturelib import Gaussian, NotSeparableError, SVRegressor
from lecturelib.datasets import moons, sinc
from lecturelib.qp import DualProblem, _newton, _solver, smo_steps, solve_dual
from lecturelib.svm import svm_dual
from lecturelib.svr import svr_dual


def gram(X):
    return Gaussian(1)(X, X)


PROBLEMS = [
    svm_dual(gram(moons(40)[0]), moons(40)[1], C=3),
    svr_dual(gram(sinc(30)[0]), sinc(30)[1], C=3, epsilon=0.1),
]


@pytest.mark.parametrize("problem", PROBLEMS)
def test_smo_climbs_two_variables_at_a_time_to_the_optimum(problem):
    beta, dual = np.zeros(len(problem.targets)), 0
    for i, j, solution in smo_steps(problem, tol=1e-7, max_steps=20_000):
        assert set(np.flatnonzero(solution.beta != beta)) == {i, j}
        assert dual - 1e-12 <= solution.dual <= solution.primal
        beta, dual = solution.beta, solution.dual
    assert dual == pytest.approx(solve_dual(problem).dual, rel=1e-9)


def test_smo_says_when_it_meets_its_cap():
    with pytest.warns(ConvergenceWarning, match="cap of 3 steps"):
        assert len(list(smo_steps(PROBLEMS[0], max_steps=3))) == 3


def test_the_solver_says_when_it_meets_its_cap(monkeypatch):
    monkeypatch.setattr(_solver, "MAX_ROUNDS", 1)
    X = np.random.RandomState(0).normal(size=(2500, 20))
    K = Gaussian(0.05)(X, X)
    with pytest.raises(ValueError, match="cap of 1 rounds"):
        solve_dual(svm_dual(K, np.sign(X[:, 0] * X[:, 1]), C=1))


@pytest.mark.parametrize("N", [200, 600])
def test_rounding_errors_give_a_warning_and_then_a_refusal(N):
    X = np.random.RandomState(0).normal(size=(N, 3))
    with pytest.warns(ConvergenceWarning, match="limit of floating point"):
        SVRegressor().fit(X * [1e6, 1, 1], X[:, 0] + 2 * X[:, 1])
    with pytest.raises(ValueError, match="limit of floating point.*Scale the features"):
        SVRegressor().fit(X * [1e9, 1, 1], X[:, 0] + 2 * X[:, 1])


@pytest.mark.parametrize("seed", range(10))
def test_any_boxes_against_a_general_optimiser(seed):
    random = np.random.RandomState(seed)
    K, targets = gram(random.normal(size=(12, 2))), random.normal(size=12)
    lower, upper = -random.choice([0, 0.5, 2], 12), random.choice([0, 1, 3.0], 12)
    theirs = minimize(
        lambda beta: beta @ K @ beta / 2 - targets @ beta,
        np.zeros(12),
        bounds=list(zip(lower, upper)),
        constraints={"type": "eq", "fun": np.sum},
        tol=1e-13,
    )
    assert solve_dual(DualProblem(K, targets, lower, upper)).dual == pytest.approx(-theirs.fun)


def test_two_variables_a_point_with_any_boxes():
    random = np.random.RandomState(0)
    K, t = gram(random.normal(size=(500, 3))), random.normal(size=500)
    targets = np.r_[t, t + 0.1 * random.normal(size=500)]
    problem = DualProblem(K, targets, -100 * random.rand(1000), 100 * random.rand(1000))
    beta = solve_dual(problem).beta
    assert problem.violation(beta, problem.residual(beta)) < 1e-4


def test_bad_problems_are_refused():
    ones = np.ones(2)
    with pytest.raises(ValueError, match="contain 0"):
        DualProblem(np.eye(2), ones, ones, 2 * ones)
    with pytest.raises(ValueError, match="one length"):
        DualProblem(np.eye(2), np.ones(3), -ones, ones)
    with pytest.raises(ValueError, match="finite"):
        solve_dual(DualProblem(np.eye(2), np.nan * ones, -ones, ones))


def test_infinite_bounds():
    free = DualProblem(np.eye(2), [3e9, 1e9], [-np.inf] * 2, [np.inf] * 2)
    assert solve_dual(free).beta == pytest.approx([1e9, -1e9])
    with pytest.raises(NotSeparableError):
        solve_dual(svm_dual(np.ones((2, 2)), [1, -1], np.inf))


@pytest.mark.parametrize("largest", [6000, 200])  # all points in play, and too many to hold
@pytest.mark.parametrize("C", [1, 1000])
@pytest.mark.parametrize("regress", [False, True])
def test_newtons_method_alone_reaches_the_interior_points_optimum(regress, C, largest, monkeypatch):
    monkeypatch.setattr(_newton, "LARGEST", largest)
    X, t = moons(300, 0.3)
    K = Gaussian(5)(X, X)
    problem = svr_dual(K, X[:, 0] * t, C, 0.1) if regress else svm_dual(K, t, C)
    search = _solver.Search(problem, verbose=False)
    search.try_smo()
    search.newton()
    assert search.is_done()
    assert search.best.dual == pytest.approx(solve_dual(problem).dual, rel=1e-6)
