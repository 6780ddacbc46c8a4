"""A progress bar and a button: widgets that are not part of a picture."""

import html
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import ipywidgets
from IPython.display import display

Item = TypeVar("Item")
_HIDE_STILL = (
    "<style>.jp-OutputArea-child:has(+ .jp-OutputArea-child .lecturelib-form), "
    ".output_area:has(+ .output_area .lecturelib-form) { display: none !important; }</style>"
)


def display_live(widget: Any, kind: str) -> None:
    """Display a widget, marked as a "panel" or a "form", so that saving can drop it."""
    reference = {"model_id": widget.model_id, "version_major": 2, "version_minor": 0}
    bundle = {"application/vnd.jupyter.widget-view+json": reference}
    display(bundle, metadata={"lecturelib": kind} | _colab_metadata(), raw=True)


def _colab_metadata() -> dict[str, Any]:
    """What anywidget attaches to its own outputs, so that Colab loads their browser code."""
    if "google.colab" not in sys.modules:
        return {}
    from anywidget._util import get_repr_metadata  # private, so only Colab depends on it

    return get_repr_metadata()


def progress(items: Iterable[Item], label: str) -> Iterator[Item]:
    """The items, with a bar that fills as a loop takes them. Jupyter's stop button ends it."""
    todo = list(items)
    bar, count = ipywidgets.IntProgress(max=len(todo)), ipywidgets.HTML()
    display_live(ipywidgets.HBox([bar, count]), "form")
    try:
        for item in todo:
            count.value = _as_html(f"{label}: {bar.value} of {len(todo)}")
            yield item
            bar.value += 1
    finally:
        stopped = bar.value < len(todo)
        bar.bar_style = "warning" if stopped else "success"
        count.value = _as_html(f"{label}: {bar.value} of {len(todo)}" + ", stopped" * stopped)


class Button:
    """Calls `action()` when pressed, and only then. It shows the text returned, or the error."""

    def __init__(self, label: str, action: Callable[[], object]) -> None:
        self._action = action
        self._button = ipywidgets.Button(description=label, layout={"width": "max-content"})
        self._button.on_click(self._press)
        self._report = ipywidgets.HTML()

    def _press(self, _: Any) -> None:
        try:
            self._report.value = _as_html(str(self._action() or "Done."))
        except Exception as error:  # Jupyter would put it in a log that nobody opens
            self._report.value = _as_html(f"{type(error).__name__}: {error}", notice=True)

    def _ipython_display_(self) -> None:
        still = f"[{self._button.description}]  Run this cell to get the button."
        display_form([self._button, self._report], still)


def _as_html(text: str, notice: bool = False) -> str:
    look = "; color: #5c3800; background: #fff3d6" * notice
    return f'<div style="font-size: 16px; line-height: 24px{look}">{html.escape(text)}</div>'


def display_form(widgets: list[Any], still: str) -> None:
    """Two outputs, as for a panel: text that shows with no kernel, and widgets that hide it."""
    form = ipywidgets.VBox([*widgets, ipywidgets.HTML(_HIDE_STILL, layout={"display": "none"})])
    form.add_class("lecturelib-form")
    display({"text/plain": still}, raw=True)
    display_live(form, "form")
