"""Homework checks: `check` for students, and `mark` for an author's hidden tests.

Notebooks that students already have call these names and read `checks.json`, so neither may
change. None of this needs nbgrader.
"""

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lecturelib._common.checks import positive
from lecturelib._common.files import COURSE_ROOT
from lecturelib.course import _checks
from lecturelib.course._checks import FILE, MARKS, Check, Function, all_same, attempts, judge

__all__ = ["check", "example", "identify", "mark", "passed"]

VISIBLE, HIDDEN = 5, 15  # numbers of inputs
PASSED: set[str] = set()
IDENTITY: dict[str, str] = {}  # filled by `identify`


def identify(assignment: str = "", edition: str = "") -> None:
    """Say which notebook this is, so that it can use lecturelib's copy of its `checks.json`.

    The author leaves the brackets empty, and `lecturelib homework release` fills them.
    """
    IDENTITY.update(assignment=assignment, edition=edition)


def check(name: str, function: Function) -> None:
    """Try `function` on the inputs of the check called `name`, and say how it did.

    A wrong answer raises nothing, so that Run All reaches the end of the notebook.
    """
    PASSED.discard(name)
    stored = _find(name)
    fault = judge(function, stored)
    if fault is None:
        PASSED.add(name)
        print(f"✓ {name}: right on all {len(stored['inputs'])} inputs.")
    elif os.getenv("NBGRADER_EXECUTION"):  # nbgrader sees a failure only if it is an error
        raise AssertionError(f"{name}: {fault.message}")
    elif fault.message == _checks.NOT_ATTEMPTED:
        print(f"○ {name}: {fault.message}")
    else:
        print(f"✗ {name}: {fault.message}")
        print(f'To try it yourself, homework.example("{name}", {fault.case}) gives the arguments.')


def example(name: str, number: int = 1) -> tuple[Any, ...]:
    """The arguments of one of a check's inputs, counting from 1."""
    inputs = _find(name)["inputs"]
    if number not in range(1, len(inputs) + 1):
        raise ValueError(f"{name} has inputs 1 to {len(inputs)}, and no input {number!r}.")
    return copy.deepcopy(inputs[number - 1])


def passed(*names: str) -> bool:
    """Whether these checks passed when they last ran. If not, it says which have not."""
    waiting = [name for name in names if name not in PASSED]
    if waiting:
        print(f"○ This cell waits for {', '.join(waiting)}. Pass the checks, then run it again.")
    return not waiting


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
    In grading, only the source notebook calls this. A student's kernel gets just the inputs.
    """
    PASSED.discard(name)
    tolerance = positive("tolerance", tolerance)
    extras = [(case,) for case in cases] or [()]
    shown = max(VISIBLE, len(extras))
    draws = [
        _checks.as_stored(inputs(np.random.RandomState(n), *extras[n % len(extras)]))
        for n in range(shown + HIDDEN)
    ]
    if not all(isinstance(draw, tuple) for draw in draws):
        raise ValueError(f"{name}: inputs must return a tuple. For one argument, write (x,).")
    visible = _checks.make_check(draws[:shown], reference, mistakes or {}, tolerance)
    hidden = _checks.make_check(draws[shown:], reference, {}, tolerance)
    _validate(name, visible, hidden)
    MARKS.append(_checks.Mark(name, visible, hidden))
    results = attempts(function, draws[:shown]), attempts(function, draws[shown:])
    if failure := MARKS[-1].failure(*results):
        raise AssertionError(failure)


def _find(name: str) -> Check:
    recorded = {mark.name: mark.visible for mark in MARKS}
    checks = recorded if name in recorded else _checks.loads(_read_file())
    if name not in checks:
        raise ValueError(
            f"{FILE} has no check called {name!r}, only {', '.join(checks)}. "
            f"Use the {FILE} that came with this notebook."
        )
    return checks[name]


def _read_file() -> bytes:
    if Path(FILE).is_file():
        return Path(FILE).read_bytes()
    name, edition = IDENTITY.get("assignment"), IDENTITY.get("edition")
    if name and edition:
        # Names are not enough: a private variant may share all of them with a public assignment.
        installed = COURSE_ROOT / "homework/release" / name / f"{name}.ipynb"
        if installed.is_file() and edition in installed.read_text(encoding="utf-8"):
            return installed.with_name(FILE).read_bytes()
    raise ValueError(
        f"There is no {FILE} in {Path.cwd()}, and lecturelib has no copy that is known to fit this "
        "notebook. It comes with the assignment: keep it in the same folder as the notebook, or "
        "on Colab, upload it under Files. (The author makes it by calling homework.mark before "
        "each check, and then running `lecturelib homework release`.)"
    )


def _validate(name: str, visible: Check, hidden: Check) -> None:
    """Refuse a test that nothing could pass, a hint that could never show, or nothing hidden."""
    tolerance, right = visible["tolerance"], visible["answers"]
    seen, everything = {"the right answer": right}, right + hidden["answers"]
    if not all_same(everything, everything, tolerance):  # NaN and infinity equal nothing
        raise ValueError(f"{name}: reference must return finite numbers, or a tuple of them.")
    for hint, answers in visible["mistakes"].items():
        if not all_same(answers, answers, tolerance):
            raise ValueError(f"{name}: the mistake {hint!r} must return finite numbers.")
        for other, theirs in seen.items():
            if all_same(answers, theirs, tolerance):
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
