"""The panel: a short drawing function, turned into controls and a live picture."""

import io
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from IPython import get_ipython

from lecturelib._common.checks import positive
from lecturelib._common.files import write_whole
from lecturelib.errors import NotSeparableError
from lecturelib.show._drawing import Drawing, Frame, Painter, styled
from lecturelib.show._live import LivePanel
from lecturelib.show._notices import PanelError, describe
from lecturelib.show._sheet import WIDTH
from lecturelib.show._still import STILL_DPI, display_still
from lecturelib.show.controls import Control, Slider
from lecturelib.show.points import Points

PART_OF_THE_LESSON = (NotSeparableError,)  # shown as a notice, even at the start


class Panel:
    """Show `draw(ax, **settings)` with one control for each setting.

    `draw` fits, plots on `ax`, and may return a dict of numbers to report. Whatever it labels goes
    in one legend beside or below the axes. `alt` describes the picture for readers who cannot see
    it. With `axes=2` or `axes=(rows, columns)`, `ax` is a list; `three_d` says which are 3-D.
    `height` is in inches, and a short window lowers it. With no controls, a panel is a figure.
    """

    _trains = False

    def __init__(
        self,
        draw: Callable[..., Any],
        /,
        *,
        alt: str = "",
        axes: int | tuple[int, int] = 1,
        three_d: Sequence[int] = (),
        height: float = 4.8,
        **controls: Control | Points,
    ) -> None:
        for name, control in controls.items():
            if not isinstance(control, Control | Points):
                raise ValueError(
                    f"{name}={control!r} is not a control. "
                    "Use Slider, LogSlider, Player, Menu or Points."
                )
        if sum(isinstance(control, Points) for control in controls.values()) > 1:
            raise ValueError("A panel can have only one Points control. Join the points into one.")
        self.alt = alt
        self.controls = controls
        self._height = positive("height", height)
        self._settings = {name: control.start for name, control in controls.items()}
        grid = (1, axes) if isinstance(axes, int) else axes
        self._painter = Painter(draw, controls, grid, three_d)

    @property
    def settings(self) -> dict[str, Any]:
        """Where the controls are now, in the panel as it was last displayed."""
        return dict(self._settings)

    def render(self, **settings: Any) -> Frame:
        """Draw the given settings, with the rest at their starts. Errors are raised."""
        drawing = self._draw(settings)
        print(drawing.printed, end="")
        return drawing.frame(drawing.margins())

    def sweep(self, settings: Iterable[Mapping[str, Any]]) -> Iterator[Frame]:
        """A frame for each of these settings, with the plots held in one place, as for a film.

        Classes that cannot be separated give a notice, as on screen. Other errors are raised.
        """
        margins = self._draw({}, PART_OF_THE_LESSON).margins()
        for setting in settings:
            drawing = self._draw(setting, PART_OF_THE_LESSON)
            yield drawing.frame(margins.at_least(drawing.margins()))

    def save(self, path: str | os.PathLike[str], **settings: Any) -> None:
        """Write the picture at these settings to a .png, .pdf or .svg file."""
        path = Path(path)
        if (kind := path.suffix.lower()[1:]) not in ("png", "pdf", "svg"):
            raise ValueError(f"Cannot save {path.name!r}. End its name with .png, .pdf or .svg.")
        if not path.parent.is_dir():
            raise FileNotFoundError(f"There is no folder {str(path.parent)!r}. Make it first.")
        drawing, file = self._draw(settings), io.BytesIO()
        if notice := drawing.frame(drawing.margins()).notice:
            warnings.warn(notice, stacklevel=2)
        with styled([]):
            drawing.sheet.figure.savefig(file, format=kind, dpi=STILL_DPI)
        write_whole(path, file.getvalue())

    def _draw(
        self, settings: Mapping[str, Any], explain: tuple[type[Exception], ...] = ()
    ) -> Drawing:
        if unknown := settings.keys() - self.controls.keys():
            raise ValueError(f"There is no control {min(unknown)!r}, only {list(self.controls)}.")
        return self._painter.draw(settings, self._height, explain)

    def _start(self) -> LivePanel:
        drawing = self._draw({}, PART_OF_THE_LESSON)
        margins = drawing.margins()
        live = LivePanel(self._painter, drawing, margins, drawing.frame(margins, STILL_DPI))
        self._settings = live.settings  # and no more, since IPython keeps each cell's result
        return live

    def _ipython_display_(self) -> None:
        try:
            live = self._start()
        except Exception as error:
            if (shell := get_ipython()) is None:
                raise
            notice = PanelError(describe(error, self.controls, self._settings))
            shell.showtraceback((PanelError, notice, None))
            return
        # Two outputs: a still that shows with no kernel, and the widget, which hides it.
        display_still(live.frame, self.controls, self.alt)
        if self.controls:
            controls = [{"name": name} | c._describe() for name, c in self.controls.items()]
            shape = WIDTH / self._height
            live.display("panel", controls=controls, shape=shape, alt=self.alt, trains=self._trains)


class TrainingPanel(Panel):
    """A `Panel` whose first control, a `Slider`, says how far to train. It has a train/stop button.

    `draw` should keep its runs, so that one more notch of that slider is quick. The panel never
    asks for more than one new notch at a time: it steps to wherever the slider is put, and when
    another control changes it steps there again from the start.
    """

    _trains = True  # panel.js does the stepping

    def __init__(self, draw: Callable[..., Any], /, **options: Any) -> None:
        super().__init__(draw, **options)
        controls = list(self.controls.values())
        if not controls or not isinstance(controls[0], Slider):
            raise ValueError("A TrainingPanel's first control must be a Slider of training steps.")
        if not all(isinstance(control, Control) for control in controls):
            raise ValueError("A TrainingPanel cannot have Points. Use sliders and menus.")
