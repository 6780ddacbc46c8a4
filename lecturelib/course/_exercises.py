"""The lessons' "Your turn" exercises: small inputs, the library's answer, and common mistakes."""

from collections.abc import Callable
from inspect import signature
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import inv, norm, slogdet, solve
from numpy.random import RandomState

from lecturelib._common.checks import Array
from lecturelib.course._checks import NOT_ATTEMPTED, Function, judge, make_check
from lecturelib.features import polynomial_features
from lecturelib.kernels import Gaussian
from lecturelib.losses import epsilon_insensitive, hinge
from lecturelib.perceptron import perceptron_steps
from lecturelib.qp import DualProblem
from lecturelib.ridge import dual_ridge
from lecturelib.rvm import rvm_prediction
from lecturelib.sbl import log_marginal
from lecturelib.svm import svm_dual

INPUTS = 5


class Exercise(NamedTuple):
    inputs: Callable[[RandomState], tuple[Any, ...]]
    reference: Function
    mistakes: dict[str, Function]  # a hint, and the mistake that it is for


def _numbers(random: RandomState, *shape: int) -> Array:
    return random.randint(-20, 21, shape) / 10  # round, so that a student can redo the sum


def _positive(random: RandomState, *shape: int) -> Any:
    return random.randint(2, 21, shape or None) / 10


def _labels(random: RandomState) -> Array:
    return random.permutation([1, 1, -1, -1])


def _gram(random: RandomState, size: int) -> Array:
    Phi = random.randint(-2, 3, (size, size))
    return Phi @ Phi.T + np.eye(size)


def _multipliers(random: RandomState) -> tuple[Array, Array]:
    """a and t, with Σaₙtₙ = 0."""
    order = random.permutation(4)
    return np.tile(_positive(random, 2), 2)[order], np.array([1, 1, -1, -1])[order]


def _in_the_box(random: RandomState) -> tuple[Array, ...]:
    """β, r and the box, with one variable at its lower bound and one at its upper."""
    beta, lower = np.array([0, 0.5, -0.5, 0]), np.array([0.0, 0, -1, -1])
    return beta, _numbers(random, 4), lower, lower + 1


def _lowest_lagrangian(lam: Array, p: Array, G: Array, h: Array) -> float:
    x = p + G.T @ lam
    return norm(x - p) ** 2 / 2 - lam @ (G @ x - h)


def _first_epoch(K: Array, t: Array) -> Array:
    return list(takewhile(lambda step: step.epoch == 1, perceptron_steps(K, t)))[-1].a


def _cost(Sigma_y: Array, y: Array) -> float:
    return slogdet(Sigma_y).logabsdet + y @ solve(Sigma_y, y)


# Students' notebooks call these by name, so the names are fixed.
EXERCISES = {
    "features": Exercise(
        lambda r: (_numbers(r, 2), _positive(r)),
        lambda x, c: polynomial_features([x], 2, c)[0],
        {
            "The cross term x₁x₂ comes twice in the square, so its feature needs a √2.": (
                lambda x, c: polynomial_features([x], 2, c)[0] / [1, 1, 1, 1, 2**0.5, 1]
            ),
            "The constant term of the kernel is c², so the constant feature is c, not √c.": (
                lambda x, c: polynomial_features([x], 2, c)[0] / [c**0.5, 1, 1, 1, 1, 1]
            ),
        },
    ),
    "ridge": Exercise(
        lambda r: (_gram(r, 3), _numbers(r, 3), _positive(r), _numbers(r, 3)),
        lambda K, t, lam, k: k @ dual_ridge(K, t, lam),
        {
            "K + lam adds λ to every entry. It belongs on the diagonal alone: use np.eye.": (
                lambda K, t, lam, k: k @ solve(K + lam, t)
            ),
        },
    ),
    "ARD": Exercise(
        lambda r: (_numbers(r, 3), _numbers(r, 3), 1 + _positive(r, 3)),
        lambda x, z, sigma: Gaussian.from_sigma(sigma)([x], [z])[0, 0],
        {
            "The exponent has a factor of ½.": (
                lambda x, z, sigma: np.exp(-(norm((x - z) / sigma) ** 2))
            ),
            "Divide each squared difference by σᵢ², not by σᵢ.": (
                lambda x, z, sigma: np.exp(-np.sum((x - z) ** 2 / sigma) / 2)
            ),
        },
    ),
    "dual function": Exercise(
        lambda r: (_positive(r, 3), _numbers(r, 2), _numbers(r, 3, 2), _numbers(r, 3)),
        _lowest_lagrangian,
        {
            "We are minimising, so the Lagrangian is f − Σλg, not f + Σλg.": (
                lambda lam, p, G, h: _lowest_lagrangian(-lam, p, G, h)
            ),
            "The gradient of f is x − p, so stationarity gives x = p + Gᵀλ.": (
                lambda lam, p, G, h: _lowest_lagrangian(lam, p, G, h) + p @ p / 2
            ),
        },
    ),
    "SVM dual": Exercise(
        lambda r: (*_multipliers(r), _gram(r, 4)),
        lambda a, t, K: svm_dual(K, t, a.max()).solution(a * t, t - K @ (a * t)).dual,
        {
            "Each multiplier in the double sum comes with its label: use a * t.": (
                lambda a, t, K: a.sum() - a @ K @ a / 2
            ),
            "The double sum has a factor of ½.": lambda a, t, K: a.sum() - (a * t) @ K @ (a * t),
        },
    ),
    "slack": Exercise(
        lambda r: (_labels(r), _numbers(r, 4)),
        lambda t, y: hinge(t * y),
        {
            "|t − y| also charges a point that is safely beyond the margin.": (
                lambda t, y: abs(t - y)
            ),
            "Slack is never negative. np.maximum(0, ...) works on each entry.": (
                lambda t, y: 1 - t * y
            ),
        },
    ),
    "SVM output": Exercise(
        lambda r: (_numbers(r, 2), _numbers(r, 4, 2), *_multipliers(r), _positive(r), _positive(r)),
        lambda x, X, a, t, b, gamma: Gaussian(gamma)([x], X)[0] @ (a * t) + b,
        {
            "No aₙ is negative: the sign of each term comes from its label tₙ.": (
                lambda x, X, a, t, b, gamma: Gaussian(gamma)([x], X)[0] @ a + b
            ),
            "The Gaussian kernel takes the squared distance.": (
                lambda x, X, a, t, b, gamma: np.exp(-gamma * norm(X - x, axis=1)) @ (a * t) + b
            ),
        },
    ),
    "violation": Exercise(
        _in_the_box,
        lambda beta, r, lower, upper: DualProblem(np.eye(4), r, lower, upper).violation(beta, r),
        {
            "A variable at its upper bound cannot rise, so compare with <, not <=.": (
                lambda beta, r, lower, upper: np.ptp(r)
            ),
            "A variable can rise if it is below its upper bound. Are the two sets exchanged?": (
                lambda beta, r, lower, upper: r[beta > lower].max() - r[beta < upper].min()
            ),
        },
    ),
    "SVR objective": Exercise(
        lambda r: (_numbers(r, 4), _numbers(r, 4), _numbers(r, 2), _positive(r), _positive(r)),
        lambda t, y, w, C, epsilon: C * epsilon_insensitive(t - y, epsilon).sum() + w @ w / 2,
        {
            "A point can miss the tube on either side: take the error's absolute value.": (
                lambda t, y, w, C, epsilon: C * np.maximum(0, t - y - epsilon).sum() + w @ w / 2
            ),
            "A point outside pays for its distance to the tube, |e| − ε, not to the curve.": (
                lambda t, y, w, C, epsilon: C * abs(t - y) @ (abs(t - y) >= epsilon) + w @ w / 2
            ),
        },
    ),
    "epoch": Exercise(
        lambda r: (_gram(r, 4) / 10, _labels(r)),  # small, so that the bias matters
        _first_epoch,
        {
            "Every y starts at 0, so a point with t·y = 0 must count as a mistake.": (
                lambda K, t: np.zeros(len(t))
            ),
            "Each correction moves the bias too: b = Σaₙtₙ.": lambda K, t: _first_epoch(K - 1, t),
        },
    ),
    "cost": Exercise(
        lambda r: (_numbers(r, 2, 3), _numbers(r, 2), _positive(r, 3), _positive(r)),
        lambda A, y, v, noise_var: -2 * log_marginal(A, y, v, noise_var) - 2 * np.log(2 * np.pi),
        {
            "The noise belongs on the diagonal of Σᵧ alone: use np.eye.": (
                lambda A, y, v, noise_var: _cost(noise_var + A * v @ A.T, y)
            ),
            "noise_var is already σ², so do not square it.": (
                lambda A, y, v, noise_var: _cost(noise_var**2 * np.eye(2) + A * v @ A.T, y)
            ),
        },
    ),
    "error bar": Exercise(
        lambda r: (_numbers(r, 2), inv(_gram(r, 2)).round(2), _positive(r)),
        lambda phi, Sigma, noise_var: rvm_prediction(phi[None], phi, Sigma, noise_var)[1][0] ** 0.5,
        {
            "That is the variance. The standard deviation is its square root.": (
                lambda phi, Sigma, noise_var: noise_var + phi @ Sigma @ phi
            ),
            "Variances add, but standard deviations do not. Take the root last.": (
                lambda phi, Sigma, noise_var: noise_var**0.5 + (phi @ Sigma @ phi) ** 0.5
            ),
        },
    ),
}


def your_turn(name: str, function: Function) -> None:
    """Try `function` as the answer to the task called `name`, and print how it did.

    A wrong answer raises nothing, so that Run All reaches the end of the lesson.
    """
    if name not in EXERCISES:
        raise ValueError(
            f"There is no task called {name!r}. The tasks are: {', '.join(EXERCISES)}."
        )
    if not callable(function):
        raise TypeError("Give your_turn the function itself, with no brackets after its name.")
    exercise = EXERCISES[name]
    draws = [exercise.inputs(np.random.RandomState(seed)) for seed in range(INPUTS)]
    fault = judge(
        function, make_check(draws, exercise.reference, exercise.mistakes, tolerance=1e-6)
    )
    if fault is None:
        print(f"✓ Right: it agrees with the library on all {INPUTS} inputs.")
    elif fault.message == NOT_ATTEMPTED:
        print("○ Not tried yet. Replace the `raise` line with your code, and run this cell again.")
    else:
        print(f"✗ Not yet: {fault.message}\n\nTo work through one by hand, take")
        arguments = draws[(fault.case or 1) - 1]
        for parameter, value in zip(signature(exercise.reference).parameters, arguments):
            print(f"  {parameter} = {np.asarray(value).tolist()}")
        print(f"The answer is {np.round(exercise.reference(*arguments), 4).tolist()}.")
