"""How a panel or a form talks to the browser, and when it is closed. `link.js` is the other half.

anywidget only delivers our script. Once a browser has taken two seconds to load that, anywidget
drops every message to it. So the messages go through a plain ipywidgets model, which has no timer.
"""

import itertools
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython import get_ipython
from IPython.display import display

one_at_a_time = threading.RLock()  # some JupyterLabs answer widgets while a cell runs
RUNS_KEPT_WITHOUT_IDS = 4  # known only by their code, these may be different cells


def _read(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


class Script(anywidget.AnyWidget):
    _esm = _read("link.js", "panel.js", "form.js")
    _css = _read("widgets.css")
    setup: Any = traitlets.Dict().tag(sync=True)


class Channel(ipywidgets.Widget):
    state: Any = traitlets.Dict().tag(sync=True)


class Link:
    """The browser shows `state`, and sends requests. `answer` takes one, and updates `state`."""

    def __init__(self) -> None:
        self.state: dict[str, Any] = {}
        self._channels: list[Channel] = []  # one for each time that it is displayed
        self._answered: deque[str] = deque(maxlen=1000)
        self._serial = itertools.count()

    def answer(self, request: dict[str, Any], buffers: list[memoryview]) -> None:
        raise NotImplementedError

    def receive(self, _: Any, request: dict[str, Any], buffers: list[memoryview]) -> None:
        with one_at_a_time:
            try:
                # After a dropped connection, the browser repeats each request that had no reply.
                if request["ticket"] not in self._answered:
                    self._answered.append(request["ticket"])
                    self.answer(request, buffers)
            finally:
                self.publish(request["ticket"])

    def publish(self, ticket: str = "") -> None:
        for channel in self._channels:  # the serial number makes each state count as a change
            channel.state = self.state | {"ticket": ticket, "serial": next(self._serial)}

    def display(self, kind: str, **setup: Any) -> None:
        """`kind` is "panel" or "form". It marks the output, so that saving can drop it."""
        channel = Channel(state=self.state)
        channel.on_msg(self.receive)
        self._channels.append(channel)
        script = Script(setup=setup | {"kind": kind, "channel": channel.model_id})
        bundle, metadata = script._repr_mimebundle_() or ({}, {})  # Colab needs this metadata
        bundle.pop("text/plain", None)
        display(bundle, metadata=metadata | {"lecturelib": kind}, raw=True)

        def close() -> None:
            self._channels.remove(channel)
            for widget in (script, script.layout, channel):
                widget.close()

        if shell := get_ipython():
            _closers_of_this_run(shell).append(close)


@cache
def _closers_of_this_run(shell: Any) -> list[Callable[[], None]]:
    """Each is called when its cell has been run again: ipywidgets would keep a widget for ever."""
    this_run: list[Callable[[], None]] = []
    runs: dict[str, list[list[Callable[[], None]]]] = defaultdict(list)

    def after_cell(result: Any) -> None:
        cell_id = getattr(result.info, "cell_id", None)
        kept = runs[cell_id or result.info.raw_cell]
        kept.append(this_run.copy())
        if len(kept) > (1 if cell_id else RUNS_KEPT_WITHOUT_IDS):
            with one_at_a_time:
                for close in kept.pop(0):
                    close()
        this_run.clear()

    shell.events.register("pre_run_cell", lambda _: this_run.clear())
    shell.events.register("post_run_cell", after_cell)
    return this_run
