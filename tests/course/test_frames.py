"""Which settings get a picture in the book and the slides, and what the text there asks for."""

import itertools
import re

import nbformat
import numpy as np
import pytest

from lecturelib.show import LogSlider, Menu, Panel, Player, Points, Slider
from lecturelib_tools.publish import frames, sources
from lecturelib_tools.publish.frames import frames_of
from tests.lessons import NOTEBOOKS

GAMMA, C = LogSlider("γ", 0.01, 100, 1), LogSlider("C", 0.01, 1e6, 10)
EPSILON = Slider("ε", 0, 1, 0.2, step=0.01)


def drawn(controls, **plan):
    """The shown value of every control, for each picture."""
    tracks, places = frames.choose_frames(controls, **plan)
    return [tuple(t.describe()["names"][n] for t, n in zip(tracks, place)) for place in places]


@pytest.mark.parametrize(
    "control",
    [
        Slider("x", -1, 1, 0.37, step=0.01),
        Slider("x", 1, 3, 3),
        Player("x", 48, start=1),
        LogSlider("x", 0.01, 1e6, 1, infinity=True),
        Menu("x", range(40), 7),
    ],
)
def test_a_control_has_both_ends_and_begins_at_its_start(control):
    names = [name for (name,) in drawn({"x": control})]
    assert names[0] == control.names[control.index]
    assert {control.names[0], control.names[-1]} <= set(names)
    assert len(set(names)) == len(names)
    assert len(names) == 40 if isinstance(control, Menu) else len(names) <= frames.MAX_STOPS + 2


def test_each_frame_is_drawn_at_the_settings_that_the_page_shows():
    controls = {"x": Slider("x", 1, 3, 2), "k": Menu("k", ["a", "b"], "b")}
    made = frames_of(Panel(lambda ax, x, k: {"x": x, "k": k}, height=2, **controls))
    shown = [[c["names"][n] for c, n in zip(made["controls"], f["at"])] for f in made["frames"]]
    assert shown == [[value for _, value in frame["numbers"]] for frame in made["frames"]]
    assert len(shown) == 6


def test_two_controls_move_together_over_round_values():
    pairs = drawn({"gamma": GAMMA, "C": C})
    gammas, Cs = map(set, zip(*pairs))
    assert set(pairs) == set(itertools.product(gammas, Cs))
    assert 80 < len(pairs) <= frames.MAX_GRID_SIZE
    assert {"0.01", "0.1", "1", "10", "100"} <= gammas & Cs


def test_of_more_controls_each_moves_from_the_start():
    start, *others = drawn({"gamma": GAMMA, "C": C, "epsilon": EPSILON})
    moved = np.array(others) != start
    assert (moved.sum(axis=1) == 1).all() and (moved.sum(axis=0) > 10).all()


def test_a_cell_can_ask_for_stops_and_for_a_grid():
    controls = {"gamma": GAMMA, "C": C, "epsilon": EPSILON}
    found = drawn(controls, together=["C", "epsilon"], stops={"epsilon": ["0.37"]})
    assert ("1", "100", "0.37") in found and ("100", "10", "0.2") in found
    with pytest.raises(ValueError, match="names 'c', not one of"):
        drawn(controls, together=["c"])
    with pytest.raises(ValueError, match="the stop '7', but “C” shows only 0.01, "):
        drawn(controls, stops={"C": ["7"]})


@pytest.mark.parametrize("t, count", [([1, 1, -1, -1], 4), (None, 4), (None, 1)])
def test_with_only_points_one_of_them_moves_within_the_view(t, count):
    X, seen = np.array([[0.0, 0.0], [-1, 1], [1, 1], [1.5, -2]])[:count], []
    points = Points(X, t, xlim=(-2, 2), ylim=(-2, 2))
    frames_of(Panel(lambda ax, p: seen.append(p[0] if t else p), p=points, height=2))
    assert np.array_equal(seen[0], X)
    assert (np.ptp(seen, axis=0).max(axis=1) > 0).sum() == 1
    assert np.ptp(seen, axis=0).max() > 2 and np.abs(seen).max() <= 2


def test_a_cell_can_name_the_points_to_move():
    X = np.array([[0.0, 0.0], [1, 1]])
    tracks, places = frames.choose_frames(
        {"p": Points(X)}, drags={"up": [0, [0, 1]], "on": [1, [1, 0]]}
    )
    moved = [frames._arguments(tracks, place)["p"] != X for place in places[1:]]
    assert {tuple(map(tuple, np.argwhere(each))) for each in moved} == {((0, 1),), ((1, 0),)}


NEEDS_A_NOTEBOOK = re.compile(
    r"(?i)\b(run all|run (the|this|its) cell|shift\+enter|upload|untick|stop button|press \*\*"
    r"|delete (a|the two)|drag (a|the|it)\b(?! slider)|edit the)"
)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_no_published_sentence_asks_for_what_needs_a_notebook(path):
    for cell in nbformat.read(path, as_version=4).cells:
        marks = cell.metadata.get("lecturelib", {})
        for words in [*marks.get("without_python", {}), *marks.get("without_code", {})]:
            assert words in cell.source, "The text has changed, but not its version for the book."
        if cell.cell_type == "markdown":
            assert not NEEDS_A_NOTEBOOK.search(sources.reworded(cell))
