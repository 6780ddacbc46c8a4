"""Drawing a panel at a grid of settings, for pages that have no Python.

This runs in the lesson's kernel. A slider's stops are the values that get a picture.
"""

import functools
import io
import itertools
import math
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from IPython import get_ipython
from IPython.display import display
from PIL import Image

from lecturelib._common.checks import Array
from lecturelib.show import Panel
from lecturelib.show.controls import DECADE, Control, LogSlider, Menu, Player
from lecturelib.show.points import PointEditor, Points
from lecturelib.show.readout import readable
from lecturelib.show.source import Source

FRAMES_MIME = "application/vnd.lecturelib.frames+json"
MAX_STOPS = 26  # of a slider, before the stops that the lesson names
MAX_GRID_SIZE = 160  # pictures, for controls that move together
MAX_BANDED = 0.005  # the share of a picture in which rounding its colours may show


class Track(NamedTuple):
    """A control on the page: a few of its values, for the argument called `name`."""

    name: str
    control: Control
    stops: list[int]

    @property
    def start(self) -> int:
        return self.stops.index(self.control.index)

    def describe(self) -> dict[str, Any]:
        control = self.control
        return {
            "label": control.label,
            "names": [control.names[stop] for stop in self.stops],
            "start": self.start,
            "menu": isinstance(control, Menu),
            "seconds": control.seconds if isinstance(control, Player) else None,
        }


def choose_frames(
    controls: Mapping[str, Control | Points],
    stops: Mapping[str, Sequence[str]] = {},
    together: Sequence[str] = (),
    drags: Mapping[str, Sequence[Any]] = {},
) -> tuple[list[Track], list[tuple[int, ...]]]:
    """The page's controls, and for each picture the index of each one's stop. The start is first.

    The other arguments come from the cell's metadata: see docs/publishing.md.
    """
    sliders = {name: control for name, control in controls.items() if isinstance(control, Control)}
    if unknown := {*stops, *together} - sliders.keys():
        raise ValueError(f"The cell's metadata names {min(unknown)!r}, not one of {[*sliders]}.")
    together = together or ([*sliders] if len(sliders) == 2 else [])

    def track(name: str, max_stops: int = MAX_STOPS) -> Track:
        slider = sliders[name]
        return Track(name, slider, _choose_stops(slider, max_stops, stops.get(name, ())))

    for max_stops in range(MAX_STOPS, 1, -1):
        grid = {name: track(name, max_stops) for name in together}
        if math.prod(len(each.stops) for each in grid.values()) <= MAX_GRID_SIZE:
            break
    tracks = [grid.get(name) or track(name) for name in sliders]
    for name, points in controls.items():
        if isinstance(points, Points):
            lines = drags or ({} if sliders else {"move one point": _default_drag(points)})
            tracks += [_drag(name, points, label, *line) for label, line in lines.items()]

    groups = [[n for n, each in enumerate(tracks) if each.name in grid]]
    groups += [[n] for n in range(len(tracks))]
    places = [tuple(each.start for each in tracks)]
    for group in groups:
        ranges = [range(len(t.stops)) if n in group else [t.start] for n, t in enumerate(tracks)]
        places += itertools.product(*ranges)
    return tracks, list(dict.fromkeys(places))


def _arguments(tracks: list[Track], place: tuple[int, ...]) -> dict[str, Any]:
    """Only the arguments that have moved, since several tracks may move the same points."""
    moved = [(track, n) for track, n in zip(tracks, place) if n != track.start]
    return {track.name: track.control.values[track.stops[n]] for track, n in moved}


def _choose_stops(control: Control, max_stops: int, named: Sequence[str] = ()) -> list[int]:
    """Evenly spaced stops, with both ends, the start and those named. A menu keeps them all."""
    if unknown := set(named) - set(control.names):
        raise ValueError(
            f"The cell's metadata names the stop {min(unknown)!r}, but “{control.label}” shows "
            f"only {', '.join(control.names)}."
        )
    last, anchor = len(control.values) - 1, control.index
    stride = 1 if isinstance(control, Menu) else max(1, math.ceil(last / (max_stops - 1)))
    if isinstance(control, LogSlider):  # so that the stops are the same in every decade
        decade = len(DECADE)
        stride = next(n for n in itertools.count(stride) if decade % n == 0 or n % decade == 0)
        powers = (n for n, value in enumerate(control.values) if f"{value:e}".startswith("1.00"))
        anchor = next(powers, anchor)
    wanted = {0, last, control.index, *map(control.names.index, named)}
    return sorted(wanted.union(range(anchor % stride, last, stride)))


def _drag(name: str, points: Points, label: str, n: int, direction: Any) -> Track:
    """Point n, moved along a straight line from one edge of the view to another."""
    low, high = np.transpose([points.xlim, points.ylim])
    heading = np.divide(direction, high - low)  # the view is now the unit square
    steps = np.outer(np.arange(-200, 201) / 140, heading / np.linalg.norm(heading))
    line = (points.X[n] - low) / (high - low) + steps
    inside = (np.abs(line - 0.5) <= 0.47).all(axis=1)
    inside[200] = True
    places, start = low + line[inside] * (high - low), int(inside[:200].sum())
    editor, values = PointEditor(points), []
    for place in places:
        editor.X[n] = place
        values.append(editor.value)
    names = [f"({readable(round(x, 2))}, {readable(round(y, 2))})" for x, y in places]
    control = Control(label, values, start, names)
    return Track(name, control, _choose_stops(control, MAX_STOPS))


def _default_drag(points: Points) -> tuple[int, Array]:
    """A point that is likely to matter, and the direction in which it matters."""
    low, high = np.transpose([points.xlim, points.ylim])
    X, t = (points.X - low) / (high - low), points.t
    apart = np.linalg.norm(X[:, None] - X, axis=2)
    if t is not None and len(set(t)) == 2:  # the one nearest the other class, towards that class
        n = int(np.where(t[:, None] != t, apart, np.inf).min(axis=1).argmin())
        direction = X[t != t[n]].mean(axis=0) - X[n]
    elif len(X) > 3:  # data for regression: the most isolated point, upwards
        n, direction = int(np.sort(apart)[:, 1].argmax()), np.array([0.0, 1.0])
    else:  # a handle: through the middle of the view
        n, direction = 0, 0.5 - X[0]
    return n, (high - low) * (direction if np.linalg.norm(direction) > 1e-6 else [1.0, 0.0])


def record_panels(**plan: Any) -> None:
    """From now on a panel displays its frames. `plan` is what `choose_frames` takes."""
    _display_as(Panel, lambda panel: {FRAMES_MIME: frames_of(panel, **plan)})


def fold_source() -> None:
    """From now on `show_source` keeps its code folded."""
    folded = "<details><summary>Code</summary>\n\n{}\n\n</details>"
    _display_as(Source, lambda source: {"text/markdown": folded.format(source._repr_markdown_())})


def _display_as(kind: type, bundle: Callable[[Any], dict[str, Any]]) -> None:
    formatter = get_ipython().display_formatter.ipython_display_formatter
    formatter.for_type(kind, lambda shown: display(bundle(shown), raw=True))


def frames_of(panel: Panel, **plan: Any) -> dict[str, Any]:
    """A page's controls, and its pictures, each with the index of every control's stop."""
    tracks, places = choose_frames(panel.controls, **plan)
    drawn = list(panel.sweep(_arguments(tracks, place) for place in places))
    pictures = _crop([frame.pixels for frame in drawn])
    with ThreadPoolExecutor(2) as pool:  # when one lesson is rebuilt, another core is free
        files = list(pool.map(_webp, pictures))
    frames = [
        {"at": place, "webp": file, "numbers": [*frame.numbers.items()]}
        | {"notice": frame.notice, "printed": frame.printed}
        for place, file, frame in zip(places, files, drawn)
    ]
    return {
        "alt": panel.alt,
        "size": pictures[0].shape[1::-1],
        "controls": [track.describe() for track in tracks],
        "frames": frames,
    }


def _crop(pictures: list[Array]) -> list[Array]:
    """Remove the border that is white in all of them, which a phone has no room for."""
    ink = functools.reduce(np.minimum, pictures).min(axis=2) < 255
    if not ink.any():
        return pictures
    rows, columns = (slice(max(used.min() - 6, 0), used.max() + 7) for used in ink.nonzero())
    return [pixels[rows, columns] for pixels in pictures]


def _webp(pixels: Array) -> str:
    """A plot has few colours. Rounded to 256 and stored exactly, it is sharper than a lossy file
    and half the size. Smooth shading would show bands, so it gets the lossy file."""
    rgb, file = pixels[..., :3], io.BytesIO()
    rounded = _round_colours(rgb)
    is_smooth = _difference(rgb, np.roll(rgb, (1, 1), axis=(0, 1))) <= 4
    if np.mean(is_smooth & (_difference(rgb, rounded) > 4)) < MAX_BANDED:
        Image.fromarray(rounded).save(file, "WEBP", lossless=True, quality=40, method=2)
    else:
        Image.fromarray(rgb).save(file, "WEBP", quality=80, method=4)
    return b64encode(file.getvalue()).decode()


def _round_colours(rgb: Array) -> Array:
    """The colours of large areas stay exact, or a pale one would merge with the white."""
    codes = rgb @ np.array([1 << 16, 1 << 8, 1], np.int32)
    colours, counts = np.unique(codes[::4, ::4], return_counts=True)
    is_common = np.isin(codes, colours[counts > counts.sum() / 500])
    rounded = Image.fromarray(rgb).quantize(128, Image.Quantize.FASTOCTREE).convert("RGB")
    return np.where(is_common[..., None], rgb, np.asarray(rounded))


def _difference(first: Array, second: Array) -> Array:
    red, green, blue = np.moveaxis(np.abs(first.astype(np.int16) - second), 2, 0)
    return np.maximum(np.maximum(red, green), blue)
