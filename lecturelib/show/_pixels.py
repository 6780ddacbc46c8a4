"""A sheet as pixels: exactly, or quickly for a frame that is seen only while the hand moves.

Most of Matplotlib's time goes on ticks, labels and the legend, which seldom change. A quick frame
pastes cached pictures of them, found by how they look. An exact frame follows when the hand stops.
"""

import pickle
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from lecturelib._common.checks import Array
from lecturelib.show._sheet import Sheet

LOOKS = (
    "visible alpha color facecolor edgecolor hatch linestyle linewidth marker markersize "
    "markerfacecolor markeredgecolor markeredgewidth sizes text fontproperties rotation "
    "horizontalalignment"
)
CACHE_SIZE = 48
_cache: dict[bytes, tuple[int, int, Array]] = {}


def exact_pixels(sheet: Sheet, dpi: float) -> Array:
    sheet.legend()
    renderer = sheet.renderer(dpi)
    renderer.clear()
    sheet.figure.draw(renderer)
    return np.array(renderer.buffer_rgba())


def quick_pixels(sheet: Sheet, dpi: float) -> Array:
    """For a sheet that has not been drawn before."""
    renderer, scratch = sheet.renderer(dpi), sheet.renderer(dpi, "scratch")

    def paste(looks: list[Any], draw: Callable[[Any], None]) -> None:
        key = pickle.dumps([sheet.height, dpi, looks])
        _cache[key] = _cache.pop(key) if key in _cache else _cut_out(draw, scratch)
        if len(_cache) > CACHE_SIZE:
            del _cache[next(iter(_cache))]
        renderer.draw_image(renderer.new_gc(), *_cache[key])

    def paste_axis(axis: Any, _: Any) -> None:
        paste(_axis_looks(axis), partial(type(axis).draw, axis))

    plots = [ax for parent in sheet.figure.axes for ax in (parent, *parent.child_axes)]
    axes = [axis for ax in plots if ax.name == "rectilinear" for axis in (ax.xaxis, ax.yaxis)]
    for axis in axes:
        axis.draw = partial(paste_axis, axis)
    try:
        renderer.clear()
        sheet.figure.draw(renderer)
    finally:
        for axis in axes:
            del axis.draw
    if entries := sheet.legend_entries():
        parts = [handle.get_children()[:1] or [handle] for handle in entries.values()]
        looks = [sheet.legend_is_beside, list(entries), *map(_looks, parts)]
        paste(looks, lambda target: sheet.legend().draw(target))
    return np.array(renderer.buffer_rgba())


def _cut_out(draw: Callable[[Any], None], scratch: Any) -> tuple[int, int, Array]:
    """What `draw` draws, as the left, the bottom and the rows that `draw_image` takes."""
    scratch.clear()
    draw(scratch)
    pixels = np.asarray(scratch.buffer_rgba())[::-1]
    rows, columns = (np.flatnonzero(pixels[..., 3].any(axis=n)) for n in (1, 0))
    if not len(rows):
        return 0, 0, np.zeros((1, 1, 4), np.uint8)
    part = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return int(columns[0]), int(rows[0]), part.copy()


def _axis_looks(axis: Any) -> list[Any]:
    ax = axis.axes
    looks = [axis.axis_name, axis.get_scale(), ax.viewLim.bounds, ax.bbox.bounds, axis.labelpad]
    looks += [axis.get_label_position(), _looks([axis, axis.label])]
    looks += [ax.spines[side].get_position() for side in ("left", "bottom")]
    for kind, ticks in ((axis.major, axis.majorTicks), (axis.minor, axis.minorTicks)):
        places = kind.locator()
        looks += [list(places), kind.formatter.format_ticks(places)]
        looks += [(t.get_pad(), _looks(t.get_children())) for t in ticks if len(places)]
    return looks


def _looks(artists: Iterable[Any]) -> list[Any]:
    getters = (getattr(artist, f"get_{name}", None) for artist in artists for name in LOOKS.split())
    return [get() for get in getters if get]
