"""Putting a panel's errors and warnings into words that its reader can act on."""

import traceback
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from lecturelib.errors import NarrowKernelWarning, NotSeparableError
from lecturelib.show.controls import Control, Menu
from lecturelib.show.points import Points

# These are for the authors of libraries. A student can do nothing about them.
HIDDEN_WARNINGS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning)
OWN_FIGURE = "The function opened a figure of its own, which a panel cannot show. Draw on ax."


class PanelError(Exception):
    """An error in a panel's first frame. IPython shows its notice in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def describe(
    problem: BaseException, controls: Mapping[str, Any], settings: Mapping[str, Any]
) -> str:
    if isinstance(problem, KeyboardInterrupt):
        return "Drawing was interrupted. Move a control to draw again."
    if isinstance(problem, NotSeparableError):
        return f"The classes are not separable, so there is no hard margin. {_advice(controls)}"
    if isinstance(problem, ConvergenceWarning | NarrowKernelWarning) and controls:
        cause = str(problem).partition(". ")[0].rstrip(".")
        if isinstance(problem, NarrowKernelWarning) and isinstance(controls.get("gamma"), Control):
            return f"{cause}. Lower γ."
        return f"{cause}. {_advice(controls)}"
    if isinstance(problem, Warning):
        return str(problem)
    return _what_the_points_lack(controls, settings) or _error_and_line(problem, controls)


def _error_and_line(error: BaseException, controls: Mapping[str, Any]) -> str:
    what = " ".join(f"{type(error).__name__}: {error}".split())
    steps = list(traceback.walk_tb(error.__traceback__))
    codes = [frame.f_code for frame, _ in steps]
    if call.__code__ not in codes:
        return f"{what}\nMatplotlib could not draw the result. Check the text and colours in it."
    steps = steps[codes.index(call.__code__) + 1 :]
    if not steps:
        names = ", ".join(["ax", *controls])
        return f"{what}\nThe function's arguments and the panel's controls must match: ({names})."
    module = steps[0][0].f_globals.get("__name__")
    own = [step for step in steps if step[0].f_globals.get("__name__") == module]
    place = traceback.StackSummary.extract(iter(own))[-1]
    return f"{what}\nIn {place.name}, line {place.lineno}: {place.line}"


def call(draw: Any, ax: Any, settings: Mapping[str, Any]) -> Any:
    """Marks the place in a traceback where the reader's code begins."""
    return draw(ax, **settings)


def _advice(controls: Mapping[str, Any]) -> str:
    """Only what this panel has the controls for."""
    ways = []
    for name, control in controls.items():
        if isinstance(control, Points):
            ways.append("move the classes apart")
        elif name == "C" and not isinstance(control, Menu):
            ways.append("lower C")
        elif isinstance(control, Control):
            ways.append(f"change “{control.label}”")
    advice = ", ".join(ways) + ", or press reset." if ways else "Change the code, and run it again."
    return advice[0].upper() + advice[1:]


def _what_the_points_lack(controls: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    for name, points in controls.items():
        if isinstance(points, Points):
            now = settings[name]
            if not len(now[0] if isinstance(now, tuple) else now):
                return "There are no points. Add some, or press reset."
            if points.t is not None and len(set(points.t)) > len(labels := np.unique(now[1])):
                has, lacks = ("+1", "−1") if labels[0] > 0 else ("−1", "+1")
                return (
                    f"Every point has t = {has}, and one class is not enough. "
                    f"Add a point with t = {lacks}, or press reset."
                )
    return ""
