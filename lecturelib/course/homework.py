"""What a student's notebook calls. None of it needs nbgrader."""

import contextlib
import copy
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from lecturelib._common.checks import positive
from lecturelib.course._judge import NOT_ATTEMPTED, judge, same
from lecturelib.course._record import IDENTITY, RECORDS, Record, as_stored, find

__all__ = ["check", "example", "identify", "mark", "passed"]

PASSED: set[str] = set()


def identify(assignment: str = "", edition: str = "") -> None:
    """Say which notebook this is, so that it can use lecturelib's copy of its `checks.json`.

    The author leaves the brackets empty, and `lecturelib homework release` fills them.
    """
    IDENTITY.update(assignment=assignment, edition=edition)


def check(name: str, function: Callable[..., Any]) -> None:
    """Try `function` on the inputs of the check called `name`, and say how it did.

    A wrong answer raises nothing, so that Run All reaches the end of the notebook.
    """
    PASSED.discard(name)
    record = find(name)
    fault = judge(function, record)
    if fault is None:
        PASSED.add(name)
        print(f"✓ {name}: right on all {len(record['inputs'])} inputs.")
    elif os.getenv("NBGRADER_EXECUTION"):  # nbgrader sees a failure only if it is an error
        raise AssertionError(f"{name}: {fault.message}")
    elif fault.message == NOT_ATTEMPTED:
        print(f"○ {name}: {fault.message}")
    else:
        print(f"✗ {name}: {fault.message}")
        print(f'To try it yourself, homework.example("{name}", {fault.case}) gives the arguments.')


def example(name: str, number: int = 1) -> tuple[Any, ...]:
    """The arguments of one of a check's inputs, counting from 1."""
    inputs = find(name)["inputs"]
    if number not in range(1, len(inputs) + 1):
        raise ValueError(f"{name} has inputs 1 to {len(inputs)}, and no input {number!r}.")
    return copy.deepcopy(inputs[number - 1])


def passed(*names: str) -> bool:
    """Whether these checks passed when they last ran. If not, it says which are awaited."""
    waiting = [name for name in names if name not in PASSED]
    if waiting:
        print(f"○ This cell waits for {', '.join(waiting)}. Pass the checks, then run it again.")
    return not waiting


VISIBLE, HIDDEN = 5, 15
Function = Callable[..., Any]


def mark(
    name: str,
    function: Function,
    *,
    reference: Function,
    inputs: Callable[..., tuple[Any, ...]],
    cases: Iterable[Any] = (),
    mistakes: Mapping[str, Function] | None = None,
    tolerance: float = 1e-6,
) -> None:
    """Raise AssertionError unless `function` agrees with `reference` on every draw of `inputs`.

    `inputs(random)` returns a tuple of arguments. `mistakes` maps a hint to a function that makes
    the mistake. The first 5 draws become the student's `check(name, ...)`; 15 more stay hidden.
    With `cases`, `inputs(random, case)` gets each in turn, and the student's check has them all.
    """
    PASSED.discard(name)
    tolerance = positive("tolerance", tolerance)
    extras = [(case,) for case in cases] or [()]
    shown = max(VISIBLE, len(extras))
    draws = [
        as_stored(inputs(np.random.RandomState(n), *extras[n % len(extras)]))
        for n in range(shown + HIDDEN)
    ]
    if not all(isinstance(draw, tuple) for draw in draws):
        raise ValueError(f"{name}: inputs must return a tuple. For one argument, write (x,).")
    visible = make_record(draws[:shown], reference, mistakes or {}, tolerance)
    hidden = make_record(draws[shown:], reference, {}, tolerance)
    _require_sound(name, visible, hidden)
    RECORDS[name] = visible

    # An endless loop that prints would otherwise fill the grader's memory.
    with open(os.devnull, "w", encoding="utf-8") as nowhere, contextlib.redirect_stdout(nowhere):
        if fault := judge(function, visible):
            raise AssertionError(f"{name}: {fault.message}")
        if fault := judge(function, hidden):
            raise AssertionError(
                f"{name}: right on the inputs of your check, but not on others like them: "
                + fault.message
            )


def make_record(
    draws: list[Any], reference: Function, mistakes: Mapping[str, Function], tolerance: float
) -> Record:
    def answers(function: Function) -> list[Any]:
        with np.errstate(all="ignore"):
            return [as_stored(function(*copy.deepcopy(draw))) for draw in draws]

    wrong = {hint: answers(mistake) for hint, mistake in mistakes.items()}
    return Record(tolerance=tolerance, inputs=draws, answers=answers(reference), mistakes=wrong)


def _require_sound(name: str, visible: Record, hidden: Record) -> None:
    """Refuse a test that nothing could pass, a hint that could never show, or nothing hidden."""
    tolerance, right = visible["tolerance"], visible["answers"]
    seen = {"the right answer": right}
    if not all(same(answer, answer, tolerance) for answer in right + hidden["answers"]):
        raise ValueError(f"{name}: reference must return finite numbers, or a tuple of them.")
    for hint, answers in visible["mistakes"].items():
        if not all(same(answer, answer, tolerance) for answer in answers):
            raise ValueError(f"{name}: the mistake {hint!r} must return finite numbers.")
        for other, theirs in seen.items():
            if all(same(*pair, tolerance) for pair in zip(answers, theirs)):
                raise ValueError(
                    f"{name}: on the visible inputs, the mistake {hint!r} cannot be told "
                    f"from {other}. Change inputs so that the mistake shows."
                )
        seen[repr(hint)] = answers
    if all(repr(draw) in map(repr, visible["inputs"]) for draw in hidden["inputs"]):
        raise ValueError(
            f"{name}: every hidden input is also a visible one, so copied answers would earn "
            "full marks. Make inputs draw from `random`."
        )
