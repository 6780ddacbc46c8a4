"""What the prose of lesson 1 says about settings that no cell shows."""

import numpy as np
import pytest

from lecturelib import Polynomial
from lecturelib.datasets import blobs, ring
from lecturelib.features import count_polynomial_features, polynomial_features
from tests.lessons import lesson


@pytest.fixture
def names():
    return lesson("01").names


def numbers(name, **settings):
    return lesson("01").numbers(name, **settings)


def test_the_votes_change_hands():
    inside, outside = (numbers("voting", place=place)["y at the star"] for place in (0, 2))
    assert inside > 0 > outside


def test_as_the_bowl_flattens_the_plane_tips_and_the_circle_opens(names):
    assert [numbers("lift", h=h)["training errors"] for h in (0, 1)] == [18, 0]
    radii, tilts = [], []
    for h in (1, 0.3, 0.1, 0.05):
        w, b = names["halfway_plane"](names["bowl"](names["X"], h), names["t"])
        centre = w[:2] / (2 * h * w[2])
        radii.append(np.sqrt(centre @ centre - b / (h * w[2])))
        tilts.append(np.degrees(np.arccos(abs(w[2]) / np.linalg.norm(w))))
    assert radii == sorted(radii) and radii[-1] > 10
    assert tilts == sorted(tilts) and tilts[0] < 15


@pytest.mark.parametrize("seed", range(4))
def test_the_vote_needs_the_bias_to_be_the_nearer_mean(names, seed):
    X, t = (part[1:] for part in ring(40, noise=0.13, seed=seed))  # classes of unequal size
    k, Phi = names["kernels"]["the bowl's"], names["bowl"](X)
    plus, minus = (((Phi - Phi[t == c].mean(axis=0)) ** 2).sum(axis=1) for c in (1, -1))
    assert names["nearer_mean"](k, X, t)(X) == pytest.approx((minus - plus) / 2)
    assert np.mean(names["vote"](k, X, X, t) < 0) > 0.85


def test_without_the_bias_every_blue_point_is_lost(names):
    k = names["kernels"]["the bowl's"]
    assert np.all(names["vote"](k, names["X"], names["X"], names["t"]) < 0)
    assert numbers("with_bias", k=k)["with b"] == 0
    itself, orange = k(np.array([[0.5, 0]]), np.array([[0.5, 0], [0, 1.5]]))[0]
    assert orange > itself


def test_with_the_gaussian_blue_is_the_loud_class(names):
    X, t = names["X"], names["t"]
    blue, orange = (names["similarity"](X[t == c], X[t == c]).mean() for c in (1, -1))
    assert [round(blue, 2), round(orange, 2)] == [0.64, 0.24]
    shown = numbers("with_bias")
    assert round(shown["b"], 1) == -0.2 and shown["errors alone"] > shown["with b"] == 0


def test_the_offset_trades_an_ellipse_for_a_line(names):
    def terms(c):
        Phi = names["features"](names["X_arc"], c)
        assert Phi @ Phi.T == pytest.approx(Polynomial(2, c)(names["X_arc"], names["X_arc"]))
        assert numbers("offset", c=c)["training errors"] == 0
        w, _ = names["halfway_plane"](Phi, names["t_arc"])
        _, x1, x2, x11, x12, x22 = w * names["features"](np.ones((1, 2)), c)[0]
        return np.array([x1, x2]), np.array([[2 * x11, x12], [x12, 2 * x22]])

    slope, curvature = terms(0.01)
    assert np.linalg.det(curvature) > 0 and np.linalg.norm(np.linalg.solve(curvature, slope)) < 0.05
    slope, curvature = terms(1000)
    assert abs(curvature).max() < 0.01 * abs(slope).max()


def test_the_sizes_quoted():
    assert round(count_polynomial_features(1000, 2, c=0), -4) == 500_000
    assert round(8 * count_polynomial_features(784, 5) / 1e12) == 20


def test_a_high_degree_overfits(names):
    shown = [numbers("degree", p=p) for p in range(1, 11)]
    training = [each["training errors"] for each in shown]
    assert training[0] == 8 and training[2] > 1 and training[3:] == [1] * 7
    assert shown[9]["errors on new points"] > shown[0]["errors on new points"]
    line, cubic, tenth = (names["mean_error"](p, range(22, 42)) for p in (1, 3, 10))
    assert cubic < (line + cubic) / 2 < tenth


def test_exercise_1(names):
    X, t, x = np.array([[-2], [-1], [1], [2]]), np.array([-1, 1, 1, -1]), np.array([0, 0.5, 3])
    y = names["nearer_mean"](lambda A, B: A @ B.T + (A @ B.T) ** 2, X, t)
    assert y(x[:, None]) == pytest.approx(7.5 - 3 * x**2)


def test_exercise_2():
    x, z = polynomial_features([[1, 2], [3, 1]], degree=3, c=0)
    assert x * z == pytest.approx([27, 54, 36, 8])


def test_exercise_3(names):
    X, t = blobs(80, noise=0.4)
    assert names["errors_of"](Polynomial(2, c=1), X, t) == 0
    assert names["errors_of"](Polynomial(2, c=0), X + 3, t) <= 3


def test_exercise_4(names):
    words, agree = names["words"], names["agree"]
    y = names["nearer_mean"](lambda A, B: names["matches"](A, B) ** 2, words[:300], agree[:300])
    assert np.mean(np.sign(y(words[300:])) != agree[300:]) < 0.1


@pytest.mark.parametrize("c", [0, 1.5, -1])
def test_exercise_5(c):
    pair = [[1, 2], [-1, -2]]
    assert Polynomial(2, c)(pair, pair) @ [1, -1] @ [1, -1] == pytest.approx(8 * c * 5)
