"""Running a notebook inside the test process, to get at its panels and its variables."""

import contextlib
import io
import itertools
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from unittest import mock
from zlib import crc32

import nbformat
import numpy as np

from lecturelib import IndefiniteKernelWarning, NarrowKernelWarning, NotSeparableError
from lecturelib.show import Menu, Panel

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
PART_OF_THE_LESSON = (NotSeparableError, IndefiniteKernelWarning, NarrowKernelWarning)


@dataclass
class Lesson:
    names: dict
    panels: list
    shown: list = field(default_factory=list)  # by each cell, when it was first run

    def numbers(self, function_name, **settings):
        """What the panel over this function reports, with plain numbers as floats."""
        (panel,) = [p for p in self.panels if name_of(p) == function_name]
        return {name: _number(text) for name, text in panel.render(**settings).numbers.items()}


def name_of(panel):
    return panel._painter.function.__name__


def _number(text):
    try:
        return float(text.partition(" of ")[0].replace("−", "-").replace(",", "").rstrip("%"))
    except ValueError:
        return text


def lesson(number):
    (path,) = [path for path in NOTEBOOKS if path.name.startswith(number)]
    return _run_once(path)


@cache
def _run_once(path):
    found = Lesson({"__name__": "__main__"}, [])
    with contextlib.chdir(path.parent):
        for cell in code_cells(path):
            printed, panels = run_cell(cell, found.names)
            found.panels += panels
            found.shown.append(summary(printed, panels))
    return found


def summary(printed, panels):
    """What a cell printed, and each of its panels at its start and at every menu option."""
    frames = []
    for panel in panels:
        menus = {name: c for name, c in panel.controls.items() if isinstance(c, Menu)}
        options = [{name: value} for name, menu in menus.items() for value in menu.values]
        frames += [(crc32(f.pixels), f.numbers, f.notice) for f in panel.sweep(options or [{}])]
    return printed, frames


def code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def run_notebook(path):
    found = Lesson({"__name__": "__main__"}, [])
    with contextlib.chdir(path.parent):
        for cell in code_cells(path):
            found.panels += run_cell(cell, found.names)[1]
    return found


def run_cell(cell, names):
    """Returns what the cell printed, and the panels that it made."""
    panels, build = [], Panel.__init__

    def record(panel, *args, **kwargs):
        build(panel, *args, **kwargs)
        panels.append(panel)

    with (
        mock.patch.object(Panel, "__init__", record),
        contextlib.redirect_stdout(io.StringIO()) as printed,
    ):
        exec(compile(cell.source, f"cell {cell.id}", "exec"), names)
    # Outside Jupyter a widget is printed, with an id that is new each time.
    return re.sub(r".*(widget-view|Button object).*\n", "", printed.getvalue()), panels


class Reader:
    """Works a panel by the requests that the browser would send."""

    def __init__(self, panel):
        self.panel, self.live = panel, panel._start()
        self.choices = dict(self.live.choices)
        self.tickets = itertools.count(1)
        self.ask()

    @property
    def frame(self):
        return self.live.frame

    @property
    def points(self):
        (editor,) = self.live.editors.values()
        return editor.value

    def ask(self, *gestures, resting=False, size=(934, 420), sharpness=1):
        request = dict(choices=dict(self.choices), gestures=gestures, size=size, resting=resting)
        self.live.receive(None, request | dict(ticket=next(self.tickets), sharpness=sharpness), [])
        return self.frame

    def choose(self, **indices):
        self.choices |= indices
        return self.ask()

    def rest(self):
        return self.ask(resting=True)

    def press(self, tool, down, now=None):
        """Use the pointer, with places given in the data's coordinates."""
        ax = self.live.drawing.sheet.axes[0]
        places = (ax.transScale + ax.transLimits).transform([down, down if now is None else now])
        down, now = places.tolist()
        return self.ask(dict(id=next(self.tickets), tool=tool, down=down, now=now, reach=0.023))

    def type(self, *keys):
        return self.ask(*({"key": key} for key in keys))

    def reset(self):
        self.choices = {name: self.panel.controls[name].index for name in self.choices}
        return self.type("reset")


def drive(panel):
    """Take each control to its ends, choose each option and use each tool."""
    if not panel.controls:
        assert not panel.render().problems
        return
    reader = Reader(panel)

    def check(frame, what):
        where = f"{name_of(panel)}, {what}"
        faults = [p for p in frame.problems if not isinstance(p, PART_OF_THE_LESSON)]
        assert not faults, f"{where}: {faults!r}"
        assert "undefined" not in frame.numbers.values(), f"{where}: {frame.numbers}"
        return frame.pixels

    def reset():
        assert np.array_equal(check(reader.reset(), "reset"), first), f"{name_of(panel)}: bad reset"

    first, stops = check(reader.frame, "at the start"), {}
    for name in reader.choices:
        control, seen = panel.controls[name], [first]
        last = len(control.values) - 1
        stops[name] = range(last + 1) if isinstance(control, Menu) else (0, last)
        for index in sorted(set(stops[name]) - {control.index}):
            what = f"{name} = {control.names[index]}"
            pixels = check(reader.choose(**{name: index}), what)
            assert not any(np.array_equal(pixels, old) for old in seen), f"{what} changes nothing"
            seen.append(pixels)
        reset()

    corners = list(itertools.product(*stops.values())) if len(stops) > 1 else []
    for n in np.random.RandomState(0).permutation(len(corners))[:12]:
        check(reader.choose(**dict(zip(stops, corners[n]))), f"corner {corners[n]}")

    for name, editor in reader.live.editors.items():
        reset()
        points = editor.points
        target = np.array([points.xlim, points.ylim]) @ [0.37, 0.63]
        for tool in points.tools:
            frame = reader.press(tool, target if tool.startswith("add") else points.X[0], target)
            assert not np.array_equal(check(frame, tool), first), f"{name}: {tool} changes nothing"
            reset()
