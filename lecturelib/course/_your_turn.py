"""A lesson's "Your turn": a verdict on the student's function, which then draws the next panel."""

from collections.abc import Callable, Mapping
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lecturelib.course._checks import NOT_ATTEMPTED, Check, Function, judge, loads, make_check

INPUTS = 5
# Students hold notebooks of release 0.2.0, which give only the name of their task.
NAMED_TASKS = Path(__file__).with_name("named_tasks.json")


class Drawer(NamedTuple):
    """The function that a panel should call, and whose it is."""

    function: Function
    author: str

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)

    def _ipython_display_(self) -> None:
        """Show nothing: the verdict is already printed."""


def your_turn(
    name: str,
    function: Function,
    *,
    reference: Function | None = None,
    inputs: Callable[[np.random.RandomState], tuple[Any, ...]] | None = None,
    mistakes: Mapping[str, Function] | None = None,
) -> Drawer | None:
    """Compare `function` with `reference` on five draws of `inputs`, and print a verdict.

    `inputs(random)` returns a tuple of arguments. `mistakes` maps a hint to a function that makes
    the mistake. A wrong answer raises nothing, so that Run All reaches the end of the lesson.

    Returns a function to draw with: the student's, right or wrong, or `reference` until theirs
    gives a result of the right shape. Its `author` says which.
    """
    if not callable(function):
        raise TypeError("Give your_turn the function itself, with no brackets after its name.")
    check = _make_check(name, reference, inputs, mistakes or {})
    fault = judge(function, check)
    if fault is None:
        print(f"✓ Right on all {INPUTS} inputs.")
    elif fault.message == NOT_ATTEMPTED:
        print("○ Not tried yet. Replace the `raise` line with your code, and run this cell again.")
    else:
        print(f"✗ Not yet: {fault.message}\n\nTo work through one by hand, take")
        case = (fault.case or 1) - 1
        for parameter, value in zip(signature(function).parameters, check["inputs"][case]):
            print(f"  {parameter} = {_rounded(value)}")
        print(f"The answer is {_rounded(check['answers'][case])}.")

    if reference is None:
        return None
    if fault is None or fault.message.startswith("wrong on"):
        print("Run the code below again, and your function will draw the next picture.")
        return Drawer(function, "you (not yet right)" if fault else "you")
    return Drawer(reference, "the library")


def _make_check(
    name: str, reference: Function | None, inputs: Function | None, mistakes: Mapping[str, Function]
) -> Check:
    if reference and inputs:
        draws = [inputs(np.random.RandomState(seed)) for seed in range(INPUTS)]
        if not all(isinstance(draw, tuple) for draw in draws):
            raise ValueError(f"{name}: inputs must return a tuple. For one argument, write (x,).")
        return make_check(draws, reference, mistakes, tolerance=1e-6)
    named = loads(NAMED_TASKS.read_bytes())
    if reference or inputs or name not in named:
        raise ValueError(f"The task {name!r} needs both reference= and inputs=.")
    return named[name]


def _rounded(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_rounded, value))
    array = np.asarray(value)
    return (array.round(4) if np.issubdtype(array.dtype, np.inexact) else array).tolist()
