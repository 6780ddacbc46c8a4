"""What a panel tells its reader: printed text, errors, and advice."""

import warnings
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from lecturelib import Sigmoid, SVClassifier
from lecturelib.datasets import blobs, moons
from lecturelib.qp import DualSolution
from lecturelib.show import LogSlider, Panel, Points, Slider, plot_classifier, svm_numbers
from lecturelib.svm import _margin
from tests.lessons import Reader

X, t = blobs(10, 0.3)
POINTS = Points(X, t, xlim=(-3, 3), ylim=(-2, 2))
SLIDER = Slider("offset c", 0, 2, 1)


def svm(ax, points, C=np.inf):
    model = SVClassifier(C=C).fit(*points)
    plot_classifier(ax, model, *points)
    return svm_numbers(model, *points)


def test_overlapping_classes_get_advice_that_the_panel_can_follow():
    reader, middle = Reader(Panel(svm, points=POINTS)), X[t < 0].mean(axis=0)
    first = reader.frame
    assert reader.press("add +1", middle).notice == (
        "The classes are not separable, so there is no hard margin. "
        "Move the classes apart, or press reset."
    )
    assert reader.press("delete", middle).notice == ""
    assert np.array_equal(reader.frame.pixels, first.pixels)
    C = LogSlider("penalty C", 1, 10, np.inf, infinity=True)
    assert "Lower C, move" in Reader(Panel(svm, C=C, points=POINTS)).press("add +1", middle).notice


def test_every_point_can_be_deleted_and_others_added():
    reader = Reader(Panel(svm, points=POINTS))
    for point in X:
        reader.press("delete", point)
    assert "no points" in reader.frame.notice
    assert "Add a point with t = −1" in reader.press("add +1", [1, 0]).notice
    assert reader.press("add −1", [-1, 0]).numbers["margin"] == "1"


def test_an_error_names_the_readers_own_line():
    def invert(matrix):
        return np.linalg.inv(matrix)

    def draw(ax, c):
        ax.imshow(invert(c * np.eye(2)))

    reader = Reader(Panel(draw, c=SLIDER))
    line = invert.__code__.co_firstlineno + 1
    assert reader.choose(c=0).notice == (
        f"LinAlgError: Singular matrix\nIn invert, line {line}: return np.linalg.inv(matrix)"
    )
    assert reader.rest().notice.startswith("LinAlgError")
    assert reader.choose(c=2).notice == ""


def test_a_formula_that_cannot_be_drawn_and_an_interrupt_still_get_a_reply():
    def draw(ax, c):
        ax.set_xlabel(r"$\oops$" if c == 0 else "x")
        if c == 2:
            raise KeyboardInterrupt

    reader = Reader(Panel(draw, c=SLIDER))
    assert r"\oops" in reader.choose(c=0).notice
    assert "interrupted" in reader.choose(c=2).notice and reader.live.state["choices"] == {"c": 2}


@pytest.mark.parametrize(
    ("code", "cause", "cure"),
    [
        ("ax.plot([1], color='gren')", "'gren' is not a valid value", "In draw, line 2: "),
        (r"ax.set_title(r'$\gama$')", r"Unknown symbol: \gama", "Check the text"),
        ("pass", "missing 1 required positional argument: 'gamma'", "must match: (ax, c)."),
    ],
)
def test_an_error_in_the_first_frame_is_two_lines(code, cause, cure):
    names = {}
    exec(f"def draw(ax, c{', gamma' if code == 'pass' else ''}):\n    {code}", names)
    with mock.patch("lecturelib.show.panel.get_ipython") as get_ipython:
        Panel(names["draw"], c=SLIDER)._ipython_display_()
    ((_, error, _),) = get_ipython().showtraceback.call_args.args
    first, second = error._render_traceback_()
    assert cause in first and cure in second


def test_printed_text_follows_the_slider(capsys):
    panel = Panel(lambda ax, c: print("c is", c), c=SLIDER)
    assert Reader(panel).choose(c=2).printed == "c is 2\n"
    assert capsys.readouterr().out == ""
    panel.render(c=0)
    assert capsys.readouterr().out == "c is 0\n"


@pytest.mark.parametrize(
    ("result", "shown"),
    [(0.12345, "0.123"), (np.int64(3), "3"), ("text", "text"), (np.array([1.0, -2]), "1, −2")],
)
def test_a_bare_result_is_shown(result, shown):
    assert Panel(lambda ax: result).render().numbers == {"result": shown}


def test_what_matplotlib_returns_is_not_a_result():
    assert Panel(lambda ax: ax.plot([1, 2])).render().numbers == {}


def test_pyplot_draws_on_the_panel_and_keeps_its_own_figure():
    own = plt.figure()
    by_pyplot = Panel(lambda ax: (plt.plot([1, 2]), plt.title("title"))).render()
    by_axes = Panel(lambda ax: (ax.plot([1, 2]), ax.set_title("title"))).render()
    assert np.array_equal(by_pyplot.pixels, by_axes.pixels) and by_pyplot.notice == ""
    assert "Draw on ax" in Panel(lambda ax: plt.subplots()).render().notice
    assert plt.get_fignums() == [own.number] and plt.gcf() is own and not own.axes
    plt.close(own)
    assert Panel(lambda ax: plt.close("all")).render().notice == ""  # as Jupyter's plt.show() does


def test_warnings_are_shown_unless_they_are_for_the_authors_of_libraries():
    def draw(ax, C):
        for kind in (DeprecationWarning, FutureWarning, PendingDeprecationWarning):
            warnings.warn("'oneOf' is deprecated", kind, stacklevel=1)
        warnings.warn("It hit its cap. Raise max_steps.", ConvergenceWarning, stacklevel=1)

    notice = Panel(draw, C=LogSlider("penalty C", 1, 10, 1)).render().notice
    assert notice == "It hit its cap. Lower C, or press reset."


@pytest.mark.parametrize("c", [-2, 1])
def test_an_indefinite_kernel_has_no_margin(c):
    data = moons(60)
    frame = Panel(lambda ax: svm_numbers(SVClassifier(Sigmoid(c=c), 10).fit(*data), *data)).render()
    assert (
        frame.numbers["margin"] == "none" and f"Sigmoid(c={c}) is not positive semi" in frame.notice
    )


def test_a_fit_that_stopped_short_has_no_margin():
    short = DualSolution(beta=np.array([1.0, -1]), b=0, primal=2.2, dual=2.1)
    assert Panel(lambda ax: _margin(short)).render().numbers == {"result": "undefined"}
