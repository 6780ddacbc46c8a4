"""The lecture's shape as a talk, and what its slides and notes say."""

import re

import nbformat
import numpy as np
import pytest
from scipy.signal import find_peaks

from lecturelib import Gaussian, Polynomial, SVClassifier, solve_sbl
from lecturelib.datasets import blobs
from lecturelib.datasets.arrays import array_snapshots
from lecturelib.features import count_polynomial_features
from lecturelib_tools.cells import cell_role
from tests.lessons import NOTEBOOKS, lesson, name_of

CELLS = nbformat.read(NOTEBOOKS[18], as_version=4).cells


def shown(panel, **settings):
    return lesson("18").numbers(panel, **settings)


def test_every_slide_has_few_words_a_link_and_its_minutes():
    slides = [cell.source for cell in CELLS if cell_role(cell) == "slide"]
    notes = [cell.source for cell in CELLS if cell_role(cell) == "notes"]
    times = np.array([re.search(r"minutes (\d+) to (\d+)", n).groups() for n in notes], dtype=int)
    assert len(slides) == len(notes)
    assert [*times[:, 0], 80] == [0, *times[:, 1]]
    assert all(re.search(r"\[Lesson \d+\]\(", slide) for slide in slides[1:])
    prose = [re.sub(r"(?s)<small>.*</small>|\$\$.+?\$\$|\$.+?\$", "", slide) for slide in slides]
    assert max(len(re.findall(r"[\w']+", text)) for text in prose) <= 70


def test_kernels():
    names = lesson("18").names
    assert count_polynomial_features(100, degree=2, c=0) == 5050
    assert {shown("with_offset", c=c)["training errors"] for c in (0.01, 1, 1000)} == {0}
    along = np.c_[np.full(9, 1.3), np.linspace(-1, 1, 9)]

    def bend(c):
        model = SVClassifier(Polynomial(2, c), C=np.inf).fit(names["X_arc"], names["t_arc"])
        return abs(np.polyfit(along[:, 1], model.decision_function(along), 2)[0])

    assert bend(1000) < bend(0.01) / 20
    assert {shown("sum_of_bumps", lam=x)["terms that are not zero"] for x in (0.01, 100)} == {12}


def test_the_lift_ends_with_no_errors():
    assert [shown("lifted", h=h)["errors"] for h in (0, 1)] == [18, 0]


def test_the_widest_line_beats_most_and_not_all():
    names, beaten = lesson("18").names, []
    for seed in range(1, 5):
        X, t = blobs(10, noise=0.5, seed=seed)
        lines = names["widest_and_others"](SVClassifier(C=np.inf).fit(X, t), X, t)
        errors = names["percent_wrong"](lines, names["X_new"], names["t_new"])
        beaten.append(np.mean(errors[0] < errors[1:]))
    assert 0.5 < min(beaten) < 1


def test_the_landscape_has_eight_bumps():
    X, t = (lesson("18").names[name] for name in ("X_few", "t_few"))
    model = SVClassifier(Gaussian(1.5), C=10).fit(X, t)
    assert len(model.support_) == 8 and min(t * model.decision_function(X)) > 0.999


@pytest.mark.parametrize("seed", range(5))
def test_only_sbl_parts_sources_six_degrees_apart(seed):
    A, angles = (lesson("18").names[name] for name in ("A", "angles"))
    Y = array_snapshots([0, 6], snapshots=20, noise=0.3, sensors=10, seed=seed)
    variances = solve_sbl(A, Y, noise_var=0.3**2, tol=0.01).prior_var
    assert angles[find_peaks(variances, height=0.2)[0]] == pytest.approx([0, 6], abs=1)
    assert len(find_peaks(np.mean(abs(A.conj().T @ Y / 10) ** 2, axis=1), height=0.5)[0]) == 1


def test_margins():
    (panel,) = [panel for panel in lesson("18").panels if name_of(panel) == "any_line"]
    angle, shift = panel.controls.values()
    X, t = (lesson("18").names[name] for name in ("X_apart", "t_apart"))
    turns = np.radians(angle.values)
    along = X @ [np.cos(turns), np.sin(turns)]
    best = max((t[:, None] * (along - s)).min(axis=0).max() for s in shift.values)
    assert shown("any_line", angle=14, shift=-0.08)["margin"] == round(best, 3) == 0.627
    assert shown("hard_margin")["margin"] == 0.63
    assert [shown("soft_margin", C=C)["support vectors"] for C in (100, 0.1, 0.01)] == [6, 16, 30]


@pytest.mark.parametrize("setting", [{"gamma": 100}, {"C": 1e6}])
def test_either_setting_overfits(setting):
    start, now = shown("both_settings"), shown("both_settings", **setting)
    assert now["training error"] < start["training error"] / 2
    assert now["test error"] > 1.5 * start["test error"]


def test_the_lowest_training_error_has_a_poor_test_error():
    names = lesson("18").names
    fits = [fit for row in names["fits"] for fit in row]
    train, test = (
        np.array([1 - f.score(*names[data]) for f in fits]) for data in ("seen", "unseen")
    )
    assert test[train == train.min()].min() > 1.4 * test.min()


def test_sparsity():
    kept = [shown("tube", epsilon=epsilon)["support vectors"] for epsilon in (0, 0.2, 0.4, 1)]
    assert kept == [40, 16, 6, 0]
    assert [[*shown("svr_and_rvm", N=N).values()] for N in (100, 200)] == [[37, 4], [67, 5]]
    for z in (0.9, 1.8):
        solved = solve_sbl([[1], [0]], [z, 0.5], noise_var=1, tol=1e-12).prior_var[0]
        assert shown("prune", z=z)["best v"] == pytest.approx(solved, abs=0.005)
