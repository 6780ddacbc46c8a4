"""Running a student's function on a record's inputs, and saying what is wrong with it."""

import contextlib
import copy
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lecturelib.course._record import Record

NOT_ATTEMPTED = "not attempted yet."
SMALLEST_SCALE = 1e-3  # so that rounding error passes for an answer of 0


class Fault(NamedTuple):
    """What to tell the student, and which input (counting from 1) shows it."""

    message: str
    case: int | None = None


def judge(function: Callable[..., Any], record: Record) -> Fault | None:
    answers, tolerance = [], record["tolerance"]
    for case, (inputs, right) in enumerate(zip(record["inputs"], record["answers"]), 1):
        given = copy.deepcopy(inputs)
        try:
            answers.append(_call(function, given))
        except NotImplementedError:
            return Fault(NOT_ATTEMPTED)
        except Exception as error:
            return Fault(_describe(error), case)
        if not all(map(_unchanged, given, inputs)):
            advice = "Work on a copy: `+=` and `a[n] = ...` change the caller's array too."
            return Fault(f"it changed one of its arguments. {advice}", case)
        if problem := _wrong_form(answers[-1], right):
            return Fault(problem, case)

    right_on = [same(*pair, tolerance) for pair in zip(answers, record["answers"])]
    if all(right_on):
        return None
    case = right_on.index(False) + 1
    message = f"wrong on {right_on.count(False)} of {len(right_on)} inputs."
    for hint, mistaken in record["mistakes"].items():
        if all(same(*pair, tolerance) for pair in zip(answers, mistaken)):
            return Fault(f"{message}\nHint: {hint}", case)
    return Fault(message + _clue(answers[case - 1], record["answers"][case - 1], tolerance), case)


def same(answer: Any, right: Any, tolerance: float) -> bool:
    """Whether each returned value is within `tolerance` times its own largest right entry."""
    if _wrong_form(answer, right):
        return False
    pairs = zip(_parts(answer, right), _parts(right, right))
    return all(_close(mine, theirs, tolerance) for mine, theirs in pairs)


def _call(function: Callable[..., Any], inputs: tuple[Any, ...]) -> Any:
    # nbgrader gives no marks to a cell that writes to stderr, even for a harmless warning.
    with contextlib.redirect_stderr(sys.stdout), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return copy.deepcopy(function(*inputs))


def _describe(error: Exception) -> str:
    """The error, and the last line of the notebook that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)[2:]  # past judge and _call
    libraries = ("site-packages", "dist-packages", "lecturelib/", "lecturelib\\")
    lines = [f.line for f in frames if f.line and not any(n in f.filename for n in libraries)]
    place = f"\nThe line was: {lines[-1]}" if lines else ""
    return f"it stopped with {type(error).__name__}: {error}{place}"


def _unchanged(now: Any, before: Any) -> bool:
    if isinstance(before, np.ndarray):
        return now.shape == before.shape and now.tobytes() == before.tobytes()
    return repr(now) == repr(before)


def _parts(answer: Any, right: Any) -> list[Any]:
    return list(answer) if isinstance(right, tuple) else [answer]


def _name(n: int, right: Any) -> str:
    return f"returned value {n} of {len(right)}" if isinstance(right, tuple) else "the result"


def _wrong_form(answer: Any, right: Any) -> str | None:
    if answer is None:
        return "it returned nothing. Is a `return` missing?"
    if isinstance(right, tuple) and not (
        isinstance(answer, tuple | list) and len(answer) == len(right)
    ):
        return f"it should return {len(right)} values, with commas between them."
    for n, (mine, theirs) in enumerate(zip(_parts(answer, right), _parts(right, right)), 1):
        try:
            mine = np.asarray(mine, dtype=complex)
        except (TypeError, ValueError):
            return f"{_name(n, right)} should be a number, or one array of numbers."
        if mine.shape != np.shape(theirs):
            wanted = f"have shape {np.shape(theirs)}" if np.ndim(theirs) else "be one number"
            advice = ""
            if mine.shape == np.shape(theirs)[::-1]:
                advice = " Are rows and columns exchanged?"
            elif mine.size == np.size(theirs):
                advice = " An axis of length 1 counts: look for a stray [:, None] or reshape."
            return f"{_name(n, right)} has shape {mine.shape}, but should {wanted}.{advice}"
        if not np.isfinite(mine).all():
            return (
                f"{_name(n, right)} holds NaN or infinity. Look for a division by 0, the mean of "
                "nothing, or the root or logarithm of a negative number."
            )
    return None


def _close(mine: Any, theirs: Any, tolerance: float) -> bool:
    mine, theirs = np.asarray(mine, dtype=complex), np.asarray(theirs, dtype=complex)
    return bool(np.all(abs(mine - theirs) <= tolerance * abs(theirs).max(initial=SMALLEST_SCALE)))


def _clue(answer: Any, right: Any, tolerance: float) -> str:
    """For a mistake that the author did not foresee: what can be said without the answer."""
    for n, (mine, theirs) in enumerate(zip(_parts(answer, right), _parts(right, right)), 1):
        mine, theirs = np.asarray(mine, dtype=complex), np.asarray(theirs, dtype=complex)
        if _close(mine, theirs, tolerance):
            continue
        name = _name(n, right)
        for changed, clue in (
            (-mine, "has the wrong sign"),
            (mine.conj(), "is the complex conjugate of the right one"),
            (2 * mine, "is out by a factor of 2"),
            (mine / 2, "is out by a factor of 2"),
        ):
            if _close(changed, theirs, tolerance):
                return f"\nHint: on the first of them, {name} {clue}."
        return f"\nOn the first of them, {name} is wrong." if isinstance(right, tuple) else ""
    return ""
