"""The kernel's half of a live panel: it answers each of the browser's requests with a frame.

`panel.js` is the other half. It holds the controls, and sends one request at a time.
"""

import copy
import zlib
from typing import Any

import numpy as np

from lecturelib._common.checks import Array
from lecturelib.show._drawing import Drawing, Frame, Painter
from lecturelib.show._link import Link
from lecturelib.show._sheet import DPI, WIDTH, Margins
from lecturelib.show.controls import Control
from lecturelib.show.points import PointEditor, Points

MAX_DPI = 3 * DPI
MAX_PRINTED = 2000  # characters


class LivePanel(Link):
    def __init__(self, painter: Painter, drawing: Drawing, margins: Margins, frame: Frame) -> None:
        """`drawing`, `margins` and `frame` are those of the start."""
        super().__init__()
        self.painter = copy.copy(painter)  # so that its spare sheet is freed with this object
        self.drawing, self.frame, self._margins = drawing, frame, margins
        self.settings = dict(drawing.settings)
        controls = painter.controls.items()
        self.choices = {name: c.index for name, c in controls if isinstance(c, Control)}
        self.editors = {name: PointEditor(c) for name, c in controls if isinstance(c, Points)}
        self._describe_frame()

    def receive(self, _: Any, request: dict[str, Any], buffers: list[memoryview]) -> None:
        super().receive(_, request, buffers)
        if request["resting"]:  # sooner would hold up the reply
            self.painter.prepare(self.drawing.sheet.height)

    def answer(self, request: dict[str, Any], buffers: list[memoryview]) -> None:
        """`size` is the picture's in the page, and the screen has `sharpness` dots to its pixel."""
        size, resting, gestures = request["size"], request["resting"], request["gestures"]
        height = WIDTH * size[1] / size[0]
        dpi = min(size[0] / WIDTH * (request["sharpness"] if resting else 1), MAX_DPI)
        is_same = request["choices"] == self.choices and height == self.drawing.sheet.height
        self.choices = request["choices"]
        controls: Any = self.painter.controls
        self.settings.update({name: controls[name].values[n] for name, n in self.choices.items()})
        for name, editor in self.editors.items():
            for gesture in gestures:
                editor.apply(gesture, self.drawing.sheet.axes[0])
            self.settings[name] = editor.value
        try:
            if gestures or not (resting and is_same):
                self.drawing = self.painter.draw(self.settings, height)
            # Frames share the first one's layout as far as they can, so that nothing jumps.
            margins = self._margins.at_least(self.drawing.margins()) if resting else self._margins
            self.frame = self.drawing.frame(margins, dpi, quick=not resting)
        except (Exception, KeyboardInterrupt) as error:  # the browser waits for a reply
            self.drawing = self.painter.failure(self.settings, height, error)
            self.frame = self.drawing.frame(self._margins, dpi)
        self._describe_frame()

    def _describe_frame(self) -> None:
        frame, ax = self.frame, self.drawing.sheet.axes[0]
        self.state = {
            "choices": self.choices,
            "size": frame.pixels.shape[1::-1],
            "runs": pack(frame.pixels),
            "plot": [float(x) for x in ax.get_position().bounds],
            "selected": next((editor.selection(ax) for editor in self.editors.values()), None),
            "numbers": list(frame.numbers.items()),
            "printed": frame.printed[-MAX_PRINTED:].rstrip(),
            "notice": frame.notice,
            "failed": any(not isinstance(problem, Warning) for problem in frame.problems),
        }


def pack(pixels: Array) -> bytes:
    """The length of each run of one colour, then the colours. It is far quicker than a PNG."""
    colours = pixels.view(np.uint32).ravel()
    ends = np.append(np.flatnonzero(colours[1:] != colours[:-1]), len(colours) - 1)
    lengths = np.diff(ends, prepend=-1).astype("<u4")
    return zlib.compress(lengths.tobytes() + colours[ends].tobytes(), 1)
