"""Calling a panel's function, and turning all that it drew, printed and raised into a frame."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

import matplotlib
from IPython.utils.capture import capture_output
from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from PIL import Image

from lecturelib._common.checks import Array
from lecturelib._numerics.linalg import thread_pools
from lecturelib.show import _notices
from lecturelib.show._link import one_at_a_time
from lecturelib.show._pixels import exact_pixels, quick_pixels
from lecturelib.show._sheet import DPI, Margins, Sheet
from lecturelib.show.controls import Control
from lecturelib.show.plots import plot_points
from lecturelib.show.points import Points
from lecturelib.show.readout import as_text
from lecturelib.show.style import STYLE


@dataclass(frozen=True)
class Frame:
    """One setting of a panel: its picture, its numbers, and the warnings or the error it met."""

    pixels: Array
    numbers: dict[str, str]
    problems: tuple[BaseException, ...]
    notice: str
    printed: str

    @property
    def png(self) -> bytes:
        file = io.BytesIO()
        Image.fromarray(self.pixels[..., :3]).save(file, "PNG")
        return file.getvalue()


@dataclass
class Drawing:
    """The result of one call. It can become a frame at any sharpness, with no second call."""

    sheet: Sheet
    controls: Mapping[str, Any]
    settings: Mapping[str, Any]
    numbers: dict[str, str] = field(default_factory=dict)
    problems: list[BaseException] = field(default_factory=list)
    printed: str = ""

    def margins(self) -> Margins:
        with styled(self.problems):
            return self.sheet.measure()

    def frame(self, margins: Margins, dpi: float = DPI, quick: bool = False) -> Frame:
        with styled(self.problems):
            self.sheet.arrange(margins)
            pixels = (quick_pixels if quick else exact_pixels)(self.sheet, dpi)
        notices = (_notices.describe(p, self.controls, self.settings) for p in self.problems)
        notice = " ".join(dict.fromkeys(notices))
        return Frame(pixels, self.numbers, tuple(self.problems), notice, self.printed)


class Painter:
    """A panel's function, with the axes and the controls that it is given."""

    def __init__(
        self,
        draw: Callable[..., Any],
        controls: Mapping[str, Control | Points],
        grid: tuple[int, int],
        three_d: Sequence[int],
    ) -> None:
        self.function, self.controls = _with_own_globals(draw), controls
        self.grid, self.three_d = grid, three_d
        self._spare: Sheet | None = None

    def draw(
        self, settings: Mapping[str, Any], height: float, explain: tuple[type[Exception], ...] = ()
    ) -> Drawing:
        """Errors of the kinds in `explain` become part of the drawing. Others are raised."""
        drawing = self._blank(settings, height)
        axes = drawing.sheet.axes
        try:
            with (
                styled(drawing.problems),
                thread_pools().limit(limits=1),  # waking a thread costs more than it saves here
                capture_output(stderr=False) as output,
                _current_for_pyplot(drawing.sheet),
            ):
                result = _notices.call(
                    self.function, axes if len(axes) > 1 else axes[0], drawing.settings
                )
        except explain as error:
            return self.failure(settings, height, error)
        shown = [item.data for item in output.outputs]
        texts = [data.get("text/plain", "") + "\n" for data in shown if "image/png" not in data]
        if len(shown) - len(texts) > 1:  # plt.show() found another figure beside ours
            drawing.problems.append(UserWarning(_notices.OWN_FIGURE))
        drawing.numbers, drawing.printed = as_text(result), output.stdout + "".join(texts)
        return drawing

    def failure(self, settings: Mapping[str, Any], height: float, error: BaseException) -> Drawing:
        """What to show when there is no fit: the points, so that they can be dragged back."""
        drawing = self._blank(settings, height)
        drawing.problems.append(error)
        first = drawing.sheet.axes[0]
        with styled([]):
            for ax in drawing.sheet.axes:
                ax.set_axis_off()
            for name, control in self.controls.items():
                if isinstance(control, Points):
                    first.set_axis_on()
                    now = drawing.settings[name]
                    if control.t is not None:
                        plot_points(first, *now)
                    else:
                        first.plot(*(now if isinstance(now, tuple) else now.T), "o")
        return drawing

    def prepare(self, height: float) -> Sheet:
        """Make the next drawing's sheet ahead of time: that is a quarter of a frame's work."""
        if self._spare is None or self._spare.height != height:
            with styled([]):
                self._spare = Sheet(self.grid, self.three_d, height)
        return self._spare

    def _blank(self, settings: Mapping[str, Any], height: float) -> Drawing:
        sheet, self._spare = self.prepare(height), None
        for control in self.controls.values():
            if isinstance(control, Points):
                sheet.axes[0].set_xlim(control.xlim)
                sheet.axes[0].set_ylim(control.ylim)
        starts = {name: control.start for name, control in self.controls.items()}
        return Drawing(sheet, self.controls, starts | dict(settings))


@contextmanager
def styled(problems: list[BaseException]) -> Iterator[None]:
    """Apply the course's style for a while, and add any warnings to `problems`."""
    with one_at_a_time, matplotlib.rc_context(STYLE), warnings.catch_warnings(record=True) as met:
        warnings.simplefilter("always")
        yield
    hidden = (str, *_notices.HIDDEN_WARNINGS)
    problems += [w.message for w in met if not isinstance(w.message, hidden)]


@contextmanager
def _current_for_pyplot(sheet: Sheet) -> Iterator[None]:
    """Make `plt.title` and the like act on this sheet, and leave pyplot's own figures alone."""
    plt = sys.modules.get("matplotlib.pyplot")
    if plt is None:
        yield
        return
    before = set(plt.get_fignums())
    # pyplot has no public way to adopt a figure, so pyproject.toml caps Matplotlib's version.
    Gcf._set_new_active_manager(FigureManagerBase(sheet.figure.canvas, num=0))  # others start at 1
    plt.sca(sheet.axes[0])
    try:
        yield
    finally:
        plt.close(sheet.figure)
        strays = set(plt.get_fignums()) - before
        for number in strays:
            plt.close(number)
    if strays:
        warnings.warn(_notices.OWN_FIGURE, stacklevel=1)


def _with_own_globals(draw: Callable[..., Any]) -> Callable[..., Any]:
    """`draw` and its helpers, keeping the names that they see now, whatever later cells rebind."""
    if not isinstance(draw, FunctionType):
        return draw
    names = dict(draw.__globals__)

    def copy(old: FunctionType) -> FunctionType:
        new = FunctionType(old.__code__, names, old.__name__, old.__defaults__, old.__closure__)
        new.__kwdefaults__, new.__dict__ = old.__kwdefaults__, old.__dict__
        return new

    for name, value in list(names.items()):
        if isinstance(value, FunctionType) and value.__globals__ is draw.__globals__:
            names[name] = copy(value)
    return copy(draw)
