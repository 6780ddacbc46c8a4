"""Each lesson's "Your turn": untouched, with its printed solution, and with each usual slip."""

import re

import nbformat
import numpy as np
import pytest

from lecturelib.course import your_turn
from lecturelib.course._exercises import EXERCISES
from tests.lessons import NOTEBOOKS

# For each lesson, the edits that turn its solution into each slip, in the order of the hints.
SLIPS = {
    1: [("np.sqrt(2) * x1", "x1"), ("[c,", "[np.sqrt(c),")],
    2: [("lam * np.eye(len(t))", "lam")],
    3: [(") / 2)", "))"), ("sigma**2", "sigma")],
    4: [("x = p +", "lam = -lam; x = p +"), ("x = p +", "x =")],
    5: [("(a * t)", "a"), (" / 2", "")],
    6: [("np.maximum(0, 1 - t * y)", "abs(t - y)"), ("np.maximum(0, ", "(")],
    7: [("(a * t)", "a"), ("np.sum((X - x) ** 2,", "np.linalg.norm(X - x,")],
    8: [
        ("< upper, beta >", "<= upper, beta >="),
        ("can_rise, can_fall =", "can_fall, can_rise ="),
    ],
    9: [
        ("abs(t - y)", "t - y"),
        ("np.maximum(0, abs(t - y) - epsilon)", "abs(t - y) * (abs(t - y) >= epsilon)"),
    ],
    10: [("<= 0", "< 0"), (" + a @ t", "")],
    11: [(" * np.eye(len(y))", ""), ("noise_var * np", "noise_var**2 * np")],
    12: [("np.sqrt", ""), ("noise_var + phi", "noise_var) + np.sqrt(phi")],
}
every_turn = pytest.mark.parametrize("number", SLIPS)


def turn_of(number):
    """The task's name, the cell as the student finds it, and the cell with the solution in it."""
    cells = nbformat.read(NOTEBOOKS[number], as_version=4).cells
    ask, code, folded = [c.source for c in cells if "your-turn" in c.metadata.get("tags", [])]
    assert ask.startswith("**Your turn.**")
    assert folded.startswith("<details><summary>Solution</summary>")
    (solution,) = re.findall(r"```python\n(.*?)```", folded, re.S)
    assert solution.splitlines()[0] == code.splitlines()[0]
    call = code.splitlines()[-1]
    return re.search(r'"(.+)"', call)[1], code, f"{solution}\n{call}"


@pytest.fixture
def verdict(capsys):
    def run(source):
        exec(source, {"np": np, "your_turn": your_turn})
        return capsys.readouterr().out

    return run


@every_turn
def test_untouched_it_says_so_and_the_solution_is_right(number, verdict):
    _, untouched, solved = turn_of(number)
    assert verdict(untouched).startswith("○ Not tried yet")
    assert verdict(solved).startswith("✓ Right")


@every_turn
def test_each_slip_gets_its_hint(number, verdict):
    name, _, solved = turn_of(number)
    for (right, wrong), hint in zip(SLIPS[number], EXERCISES[name].mistakes, strict=True):
        assert right in solved
        printed = verdict(solved.replace(right, wrong))
        assert printed.startswith("✗ Not yet") and f"Hint: {hint}" in printed


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("pass", "Is a `return` missing?"),
        ("return max(0, 1 - t * y)", "it stopped with ValueError"),
        ("return np.maximum(0, 1 - t * y).sum()", "should have shape (4,)"),
        ("y *= t; return np.maximum(0, 1 - y)", "changed one of its arguments"),
    ],
)
def test_any_other_mistake_is_named_with_an_example_and_raises_nothing(body, said, verdict):
    printed = verdict(f"def mine(t, y):\n    {body}\nyour_turn('slack', mine)")
    assert said in printed
    assert re.search(r"  t = \[.*\n  y = \[.*\nThe answer is \[", printed)


def test_a_wrong_call_names_the_cure():
    with pytest.raises(ValueError, match="The tasks are: features, ridge"):
        your_turn("slak", max)
    with pytest.raises(TypeError, match="no brackets"):
        your_turn("slack", 3.0)
