"""Each lesson's "Your turn": untouched, with its printed solution, and with each usual slip."""

import contextlib
import re
from typing import NamedTuple

import nbformat
import numpy as np
import pytest

from lecturelib.course import your_turn
from tests.lessons import NOTEBOOKS, lesson, run_cell


class Turn(NamedTuple):
    blank: str
    solution: str
    later: list  # the code cells below it

    @property
    def call(self):
        return self.blank.splitlines()[-1]

    @property
    def function_name(self):
        return re.match(r"def (\w+)", self.blank)[1]


def turns_of(path):
    cells = nbformat.read(path, as_version=4).cells
    tagged = [n for n, cell in enumerate(cells) if "your-turn" in cell.metadata.get("tags", [])]
    assert len(tagged) % 3 == 0
    for n in tagged[::3]:
        ask, blank, folded = (cell.source for cell in cells[n : n + 3])
        assert ask.startswith("**Your turn")
        assert folded.startswith("<details><summary>Solution</summary>")
        (solution,) = re.findall(r"```python\n(.*?)```", folded, re.S)
        assert solution.splitlines()[0] == blank.splitlines()[0]
        yield Turn(blank, solution, [cell for cell in cells[n + 3 :] if cell.cell_type == "code"])


def run(source, names):
    return run_cell(nbformat.v4.new_code_cell(source), names)[0]


def next_picture(turn, names):
    for cell in turn.later:
        if panels := run_cell(cell, names)[1]:
            return next(panels[0].sweep([{}]))
    raise AssertionError("No panel follows this task.")


WITH_TASKS = [path for path in NOTEBOOKS if "_task)" in path.read_text(encoding="utf-8")]
every_notebook = pytest.mark.parametrize("path", WITH_TASKS, ids=lambda path: path.stem)


@every_notebook
def test_the_solution_is_right_and_each_slip_gets_its_hint(path):
    for turn in turns_of(path):
        names = dict(lesson(path.stem).names)
        assert run(turn.blank, names).startswith("○ Not tried yet")
        assert run(f"{turn.solution}\n{turn.call}", names).startswith("✓ Right")
        task = names[re.search(r"\*\*(\w+)\)", turn.call)[1]]
        assert len(task["mistakes"]) >= 2
        for hint, mistake in task["mistakes"].items():
            printed = run(turn.call, names | {turn.function_name: mistake})
            assert printed.startswith("✗ Not yet") and f"Hint: {hint}" in printed


@every_notebook
def test_the_students_function_draws_the_next_picture_right_or_wrong(path):
    for turn in turns_of(path):
        names = dict(lesson(path.stem).names)
        with contextlib.chdir(path.parent):
            untouched = next_picture(turn, names)
            run(f"{turn.solution}\n{turn.call}", names)
            right = next_picture(turn, names)
            task = names[re.search(r"\*\*(\w+)\)", turn.call)[1]]
            names[turn.function_name] = next(iter(task["mistakes"].values()))
            run(turn.call, names)
            wrong = next_picture(turn, names)
        assert "the library" in untouched.numbers.values() and "you" in right.numbers.values()
        assert "you (not yet right)" in wrong.numbers.values()
        assert np.mean(right.pixels != untouched.pixels) < 1e-3
        assert np.mean(wrong.pixels != untouched.pixels) > 1e-3


SLACK = {
    "reference": lambda t, y: np.maximum(0, 1 - t * y),
    "inputs": lambda random: (random.choice([-1, 1], 4), random.normal(size=4)),
}


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("pass", "Is a `return` missing?"),
        ("return max(0, 1 - t * y)", "it stopped with ValueError"),
        ("return np.maximum(0, 1 - t * y).sum()", "should have shape (4,)"),
        ("y *= t; return np.maximum(0, 1 - y)", "changed one of its arguments"),
    ],
)
@pytest.mark.parametrize("task", [SLACK, {}], ids=["in the notebook", "by name"])
def test_a_function_that_cannot_draw_gets_an_example_and_raises_nothing(body, said, task):
    names = {"np": np, "your_turn": your_turn, "task": task}
    printed = run(f"def f(t, y):\n    {body}\nslack = your_turn('slack', f, **task)", names)
    assert said in printed
    assert re.search(r"  t = \[.*\n  y = \[.*\nThe answer is \[", printed)
    if task:
        assert names["slack"].author == "the library"
        assert names["slack"](np.array([1, -1]), y=np.array([3, 3])).tolist() == [0, 4]


def test_a_task_of_an_earlier_release_keeps_its_hints(capsys):
    assert your_turn("slack", lambda t, y: 1 - t * y) is None
    assert "Hint: Slack is never negative" in capsys.readouterr().out


def test_the_example_may_hold_strings_and_several_results(capsys):
    your_turn(
        "letters",
        lambda word: (0, [1, 1]),
        reference=lambda word: (len(word) / 3, np.array([1, 2])),
        inputs=lambda random: ("ab",),
    )
    assert "word = ab\nThe answer is (0.6667, [1, 2])." in capsys.readouterr().out


def test_a_wrong_call_names_the_cure():
    with pytest.raises(ValueError, match="needs both reference= and inputs="):
        your_turn("slak", max)
    with pytest.raises(ValueError, match="needs both reference= and inputs="):
        your_turn("slack", max, reference=max)
    with pytest.raises(ValueError, match=r"write \(x,\)"):
        your_turn("size", abs, reference=abs, inputs=lambda random: random.normal())
    with pytest.raises(TypeError, match="no brackets"):
        your_turn("slack", 3.0)
