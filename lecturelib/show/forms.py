"""Widgets that are not pictures. Python describes their fields, and `form.js` builds them."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from IPython.display import display

from lecturelib.show._link import Link

Field = dict[str, Any]
Item = TypeVar("Item")
RUN_HINT = "  Run this cell to use it."


class Form(Link):
    """`on_change(name, value)` is called for each change. An upload's value is (name, bytes)."""

    def __init__(self, on_change: Callable[[str, Any], None]) -> None:
        super().__init__()
        self.on_change = on_change

    def answer(self, request: dict[str, Any], buffers: list[memoryview]) -> None:
        name, value = request["name"], request["value"]
        if name == "upload":  # a file that is too large arrives as a name alone
            value = value, bytes(buffers[0]) if buffers else None
        self.on_change(name, value)

    def update(self, fields: list[Field], **extras: Any) -> None:
        """A new `revision` fades the cells below. A `file`, as (name, bytes), is downloaded."""
        self.state = {"fields": fields} | extras
        self.publish()

    def display_with_still(self, button: str, *lines: str) -> None:
        """Two outputs, as for a panel: text that shows with no kernel, and a form that hides it."""
        display({"text/plain": "\n".join([f"[{button}]{RUN_HINT}", *lines])}, raw=True)
        self.display("form", has_still=True)


def menu(name: str, options: list[str], chosen: str | None) -> Field:
    return {"kind": "menu", "name": name, "options": options, "chosen": chosen}


def text(words: str, notice: bool = False) -> Field:
    return {"kind": "text", "text": words, "notice": notice}


@contextmanager
def collecting_warnings(notes: list[str]) -> Iterator[None]:
    """Add warnings to `notes`: Jupyter would put them in a log that nobody opens."""
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        try:
            yield
        finally:
            notes += [str(w.message) for w in caught or [] if w.category is UserWarning]


def progress(items: Iterable[Item], label: str) -> Iterator[Item]:
    """The items, with a bar that fills as a loop takes them. Jupyter's stop button ends it."""
    todo, done = list(items), 0
    form = Form(lambda name, value: None)

    def show(ending: str = "") -> None:
        words = f"{label}: {done} of {len(todo)}{ending}"
        form.update([{"kind": "progress", "label": words, "value": done, "max": len(todo) or 1}])

    show()
    form.display("form", has_still=False)
    try:
        for item in todo:
            yield item
            done += 1
            show()
    finally:
        if done < len(todo):
            show(", stopped")


class Button:
    """Calls `action()` when pressed, and only then. It shows the text returned, or the error."""

    def __init__(self, label: str, action: Callable[[], object]) -> None:
        self._action = action
        self._button = {"kind": "button", "name": "press", "label": label}
        self._form = Form(self._press)
        self._form.update([self._button])

    def _press(self, name: str, value: None) -> None:
        try:
            report = text(str(self._action() or "Done."))
        except Exception as error:  # Jupyter would put it in a log that nobody opens
            report = text(f"{type(error).__name__}: {error}", notice=True)
        self._form.update([self._button, report])

    def _ipython_display_(self) -> None:
        self._form.display_with_still(self._button["label"])
