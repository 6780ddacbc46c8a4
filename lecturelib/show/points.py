"""Points that the reader can drag, add, relabel and delete in a panel's first axes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._common.checks import Array, as_points
from lecturelib.show.plots import padded_limits
from lecturelib.show.readout import readable

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
STEP, FINE_STEP = 0.02, 0.002  # of an arrow key, as fractions of the view
Limits = tuple[float, float]


class Points:
    """The panel's function receives `(X, t)`, or just X if there is no t.

    X has two columns and t holds labels ±1, or for regression, X has one column and t holds
    amounts. `xlim` and `ylim` fix the view, and points cannot leave it. `editable=False` leaves
    only dragging.
    """

    def __init__(
        self,
        X: ArrayLike,
        t: ArrayLike | None = None,
        *,
        xlim: Limits | None = None,
        ylim: Limits | None = None,
        editable: bool = True,
    ) -> None:
        self._regression = t is not None and np.shape(X) in (np.shape(t), (*np.shape(t), 1))
        if self._regression:  # the targets are the points' second coordinate
            X, t = np.column_stack([X, t]), None  # type: ignore[list-item]
        self.X = as_points("X", X).copy()
        self.t = None if t is None else np.array(t)
        if self.X.shape[1] != 2 or not len(self.X):
            raise ValueError(
                f"Points needs rows of two coordinates, not shape {self.X.shape}. "
                "For regression, give Points(X, t) one column in X, and a target for each row."
            )
        if self.t is not None and (self.t.shape != (len(self.X),) or not set(self.t) <= {-1, 1}):
            raise ValueError(
                "Points needs one label for each row of X, and each must be +1 or −1. "
                "For regression, X must have one column."
            )
        self.xlim = xlim or padded_limits(self.X[:, 0])
        self.ylim = ylim or padded_limits(self.X[:, 1])
        self.tools = ["move"]
        if editable:
            self.tools += ["add"] if t is None else ["add +1", "add −1", "relabel"]
            self.tools += ["delete"]

    @property
    def start(self) -> Any:
        return PointEditor(self).value

    def _describe(self) -> dict[str, Any]:
        keys = "N and P choose a point. Arrows move it, finely with Shift."
        if "delete" in self.tools:
            keys += " + adds one." if self.t is None else " + and − add one. R relabels."
            keys += " Delete removes."
        return {"kind": "points", "tools": self.tools, "keys": keys}


class PointEditor:
    """One panel's own copy of the points, and the edits made to it."""

    def __init__(self, points: Points) -> None:
        self.points = points
        self._reset()

    def _reset(self) -> None:
        self.X = self.points.X.copy()
        self.t = np.ones(len(self.X)) if self.points.t is None else self.points.t.copy()
        self._selected = 0  # the point that keys act on
        self._press_id: float | None = None
        self._grip: Array | None = None  # from the pointer to the point that it holds

    @property
    def value(self) -> Any:
        X = self.X.copy()
        if self.points._regression:
            return X[:, :1], X[:, 1]
        return X if self.points.t is None else (X, self.t.copy())

    def selection(self, ax: Any) -> dict[str, Any] | None:
        """Where the selected point is, as fractions of the figure and in words."""
        if not len(self.X):
            return None
        point = self.X[self._selected]
        place = (ax.transData - ax.figure.transFigure).transform(point)
        label = "" if self.points.t is None else f"with t = {self.t[self._selected]:+.0f} "
        words = f"The point {label}at {readable(point[0])}, {readable(point[1])}"
        return {"place": np.nan_to_num(place).tolist(), "words": words}

    def apply(self, gesture: dict[str, Any], ax: Any) -> None:
        """A gesture is a `key`, or a press of the pointer with a `tool`.

        A press has an `id`, and went `down` at one place and is `now` at another, as fractions of
        the axes. It picks a point within its `reach`, as a fraction of the figure's width.
        """
        view = ax.transScale + ax.transLimits  # from the data to fractions of the axes
        if "key" in gesture:
            return self._type(gesture["key"], FINE_STEP if gesture.get("fine") else STEP, view)
        down, now = gesture["down"], gesture["now"]
        if gesture["id"] != self._press_id:
            self._press_id, self._grip = gesture["id"], None
            reach = gesture["reach"] * ax.figure.bbox.width / ax.bbox.size
            if self._press(gesture["tool"], down, reach, view):
                self._grip = view.transform(self.X[self._selected]) - down
        if self._grip is not None and now != down:
            self.X[self._selected] = self._in_view(view.inverted().transform(self._grip + now))

    def _press(self, tool: str, down: Array, reach: Array, view: Any) -> bool:
        """Do what the tool does, and say whether the pointer now holds the selected point."""
        if tool.startswith("add"):
            place = view.inverted().transform(down)
            if is_inside := (self._in_view(place) == place).all():
                self._edit(tool, place)
            return is_inside
        distances = np.linalg.norm((view.transform(self.X) - down) / reach, axis=1)
        if distances.min(initial=np.inf) > 1:
            return False
        self._selected = int(distances.argmin())
        self._edit(tool)
        return tool == "move"

    def _type(self, key: str, step: float, view: Any) -> None:
        self._grip = None
        if key == "reset":
            self._reset()
        elif key in self.points.tools or (key == "add +1" and "add" in self.points.tools):
            self._edit(key, self._in_view(view.inverted().transform([0.5, 0.5])))
        elif len(self.X) and key in DIRECTIONS:
            moved = view.transform(self.X[self._selected]) + step * np.array(DIRECTIONS[key])
            self.X[self._selected] = self._in_view(view.inverted().transform(moved))
        elif len(self.X) and key in ("next", "previous"):
            order = np.lexsort(self.X.T[::-1]).tolist()  # from left to right
            rank = order.index(self._selected) + (1 if key == "next" else -1)
            self._selected = order[rank % len(order)]

    def _edit(self, tool: str, place: Any = None) -> None:
        if tool.startswith("add"):
            self.X = np.vstack([self.X, place])
            self.t = np.append(self.t, -1 if tool == "add −1" else 1)
            self._selected = len(self.X) - 1
        elif tool == "relabel" and len(self.X):
            self.t[self._selected] *= -1
        elif tool == "delete" and len(self.X):
            self.X = np.delete(self.X, self._selected, axis=0)
            self.t = np.delete(self.t, self._selected)
            self._selected = max(self._selected - 1, 0)

    def _in_view(self, place: Array) -> Array:
        low, high = np.transpose([self.points.xlim, self.points.ylim])
        return np.clip(place, low, high)
