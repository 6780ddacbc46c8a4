"""Checking a student's function against stored inputs and answers, and the file that holds them."""

import contextlib
import copy
import json
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypedDict

import numpy as np

FILE = "checks.json"
FORMAT = 1
NOT_ATTEMPTED = "not attempted yet."
SMALLEST_SCALE = 1e-3  # so that rounding error passes for an answer of 0
Function = Callable[..., Any]


class Check(TypedDict):
    """Some inputs for a task, and what right and mistaken code return for them."""

    tolerance: float
    inputs: list[tuple[Any, ...]]
    answers: list[Any]
    mistakes: dict[str, list[Any]]  # a hint, and the wrong answers that it is for


class Fault(NamedTuple):
    """What to tell the student, and which input (counting from 1) shows it."""

    message: str
    case: int | None = None


class Mark(NamedTuple):
    """One call of `homework.mark`: the check that students get, and the one that they do not."""

    name: str
    visible: Check
    hidden: Check

    def failure(self, visible: Iterable[Any], hidden: Iterable[Any]) -> str | None:
        """What is wrong with a function that gave these `attempts`, if anything."""
        if fault := _first_fault(visible, self.visible):
            return f"{self.name}: {fault.message}"
        if fault := _first_fault(hidden, self.hidden):
            summary = "right on the inputs of your check, but not on others like them"
            return f"{self.name}: {summary}: {fault.message}"
        return None


# Filled by `mark`, so it is empty in a student's copy, where the checks come from FILE.
MARKS: list[Mark] = []


def make_check(
    draws: list[Any], reference: Function, mistakes: Mapping[str, Function], tolerance: float
) -> Check:
    def answers(function: Function) -> list[Any]:
        with np.errstate(all="ignore"):
            return [as_stored(function(*copy.deepcopy(draw))) for draw in draws]

    wrong = {hint: answers(mistake) for hint, mistake in mistakes.items()}
    return Check(tolerance=tolerance, inputs=draws, answers=answers(reference), mistakes=wrong)


def loads(text: str | bytes) -> dict[str, Check]:
    try:
        stored = from_json(text)
        version, checks = stored["format"], stored["checks"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{FILE} is damaged. Get a new copy of it.") from error
    if version != FORMAT:
        raise ValueError(f"{FILE} was made by a later lecturelib. Upgrade yours.")
    return checks


def as_stored(value: Any) -> Any:
    """A copy of `value`, as it will come back from the file."""
    return from_json(to_json(value))


def to_json(value: Any) -> str:
    return json.dumps(_encode(value))


def from_json(text: str | bytes) -> Any:
    return json.loads(text, object_hook=_decode)


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"$array": _encode(value.ravel().tolist()), "shape": value.shape}
    if isinstance(value, np.generic):
        return _encode(value.item())
    if isinstance(value, tuple):
        return {"$tuple": _encode(list(value))}
    if isinstance(value, complex):
        return {"$complex": _encode([value.real, value.imag])}
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _encode(item) for key, item in value.items()}
    if isinstance(value, float):
        return float(f"{value:.12g}")  # later digits differ from machine to machine
    if value is None or isinstance(value, int | str):
        return value
    raise ValueError(
        f"A check cannot store a {type(value).__name__}. Use numbers, strings, arrays, lists and "
        "tuples, and build anything else from them in a small function around the student's."
    )


def _decode(stored: dict[str, Any]) -> Any:
    if "$array" in stored:
        return np.array(stored["$array"]).reshape(stored["shape"])
    if "$tuple" in stored:
        return tuple(stored["$tuple"])
    if "$complex" in stored:
        return complex(*stored["$complex"])
    return stored


def judge(function: Function, check: Check) -> Fault | None:
    """What is wrong with `function`, or None if it passes."""
    return _first_fault(attempts(function, check["inputs"]), check)


def attempts(function: Function, draws: list[Any]) -> Iterator[Any]:
    """What `function` returns for each draw, or a Fault if the call itself goes wrong."""
    for case, inputs in enumerate(draws, 1):
        given = copy.deepcopy(inputs)
        try:
            result = _call(function, given)
            if not all(map(_unchanged, given, inputs)):
                advice = "Work on a copy: `+=` and `a[n] = ...` change the caller's array too."
                result = Fault(f"it changed one of its arguments. {advice}", case)
        except NotImplementedError:
            result = Fault(NOT_ATTEMPTED)
        except Exception as error:
            result = Fault(_describe(error), case)
        yield result


def _first_fault(results: Iterable[Any], check: Check) -> Fault | None:
    answers, tolerance = [], check["tolerance"]
    for case, (right, answer) in enumerate(zip(check["answers"], results), 1):
        if isinstance(answer, Fault):
            return answer
        if problem := _wrong_form(answer, right):
            return Fault(problem, case)
        answers.append(answer)

    right_on = [same(*pair, tolerance) for pair in zip(answers, check["answers"])]
    if all(right_on):
        return None
    case = right_on.index(False) + 1
    message = f"wrong on {right_on.count(False)} of {len(right_on)} inputs."
    for hint, mistaken in check["mistakes"].items():
        if all_same(answers, mistaken, tolerance):
            return Fault(f"{message}\nHint: {hint}", case)
    hint = _general_hint(answers[case - 1], check["answers"][case - 1], tolerance)
    return Fault(message + hint, case)


def same(answer: Any, right: Any, tolerance: float) -> bool:
    """Whether each returned value is within `tolerance` times its own largest right entry."""
    if _wrong_form(answer, right):
        return False
    return all(_close(mine, theirs, tolerance) for _, mine, theirs in _pairs(answer, right))


def all_same(answers: list[Any], others: list[Any], tolerance: float) -> bool:
    return all(same(answer, other, tolerance) for answer, other in zip(answers, others))


def _call(function: Function, inputs: tuple[Any, ...]) -> Any:
    # nbgrader gives no marks to a cell that writes to stderr, even for a harmless warning.
    with contextlib.redirect_stderr(sys.stdout), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return copy.deepcopy(function(*inputs))


def _describe(error: Exception) -> str:
    """The error, and the last line of the notebook that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)[2:]  # past attempts and _call
    libraries = ("site-packages", "dist-packages", "lecturelib/", "lecturelib\\")
    lines = [f.line for f in frames if f.line and not any(n in f.filename for n in libraries)]
    place = f"\nThe line was: {lines[-1]}" if lines else ""
    return f"it stopped with {type(error).__name__}: {error}{place}"


def _unchanged(now: Any, before: Any) -> bool:
    if isinstance(before, np.ndarray):
        return now.shape == before.shape and now.tobytes() == before.tobytes()
    return repr(now) == repr(before)


def _pairs(answer: Any, right: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each returned value's name for a message, the student's value, and the right one."""
    if isinstance(right, tuple):
        for n, (mine, theirs) in enumerate(zip(answer, right), 1):
            yield f"returned value {n} of {len(right)}", mine, theirs
    else:
        yield "the result", answer, right


def _wrong_form(answer: Any, right: Any) -> str | None:
    """What is wrong with the answer's type or shape, if anything, or that it is not finite."""
    if answer is None:
        return "it returned nothing. Is a `return` missing?"
    count = len(answer) if isinstance(answer, tuple | list) else None
    if isinstance(right, tuple) and count != len(right):
        return f"it should return {len(right)} values, with commas between them."
    for name, mine, theirs in _pairs(answer, right):
        try:
            mine = np.asarray(mine, dtype=complex)
        except (TypeError, ValueError):
            return f"{name} should be a number, or one array of numbers."
        if mine.shape != np.shape(theirs):
            wanted = f"have shape {np.shape(theirs)}" if np.ndim(theirs) else "be one number"
            advice = ""
            if mine.shape == np.shape(theirs)[::-1]:
                advice = " Are rows and columns exchanged?"
            elif mine.size == np.size(theirs):
                advice = " An axis of length 1 counts: look for a stray [:, None] or reshape."
            return f"{name} has shape {mine.shape}, but should {wanted}.{advice}"
        if not np.isfinite(mine).all():
            return (
                f"{name} holds NaN or infinity. Look for a division by 0, the mean of "
                "nothing, or the root or logarithm of a negative number."
            )
    return None


def _close(mine: Any, theirs: Any, tolerance: float) -> bool:
    mine, theirs = np.asarray(mine, dtype=complex), np.asarray(theirs, dtype=complex)
    return bool(np.all(abs(mine - theirs) <= tolerance * abs(theirs).max(initial=SMALLEST_SCALE)))


def _general_hint(answer: Any, right: Any, tolerance: float) -> str:
    """For a mistake that the author did not foresee: what can be said without the answer."""
    wrong = ((name, a, b) for name, a, b in _pairs(answer, right) if not _close(a, b, tolerance))
    name, mine, theirs = next(wrong)
    mine = np.asarray(mine, dtype=complex)
    for changed, hint in (
        (-mine, "has the wrong sign"),
        (mine.conj(), "is the complex conjugate of the right one"),
        (2 * mine, "is out by a factor of 2"),
        (mine / 2, "is out by a factor of 2"),
    ):
        if _close(changed, theirs, tolerance):
            return f"\nHint: on the first of them, {name} {hint}."
    return f"\nOn the first of them, {name} is wrong." if isinstance(right, tuple) else ""
