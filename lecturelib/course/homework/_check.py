"""What a student's notebook calls. None of it needs nbgrader."""

import copy
import os
from collections.abc import Callable
from typing import Any

from lecturelib.course.homework._judge import NOT_ATTEMPTED, judge
from lecturelib.course.homework._record import IDENTITY, find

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
