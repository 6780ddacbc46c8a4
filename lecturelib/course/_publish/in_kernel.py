"""What runs in a lesson's kernel between its cells, to change how things are displayed."""

import functools
import io
from base64 import b64encode
from collections.abc import Callable
from typing import Any

import numpy as np
from IPython import get_ipython
from IPython.display import display
from PIL import Image

from lecturelib._common.checks import Array
from lecturelib.course._publish import stops
from lecturelib.show import Panel
from lecturelib.show.source import Source

FRAMES_MIME = "application/vnd.lecturelib.frames+json"


def record_panels(**plan: Any) -> None:
    """From now on a panel displays its frames. `plan` is what `stops.choose` takes."""
    _display_as(Panel, lambda panel: {FRAMES_MIME: frames_of(panel, **plan)})


def fold_source() -> None:
    """From now on `show_source` keeps its code folded."""
    folded = "<details><summary>Code</summary>\n\n{}\n\n</details>"
    _display_as(Source, lambda source: {"text/markdown": folded.format(source._repr_markdown_())})


def _display_as(kind: type, bundle: Callable[[Any], dict[str, Any]]) -> None:
    formatter = get_ipython().display_formatter.ipython_display_formatter
    formatter.for_type(kind, lambda shown: display(bundle(shown), raw=True))


def frames_of(panel: Panel, **plan: Any) -> dict[str, Any]:
    """A page's controls, and its pictures, each with the place of every control."""
    tracks, places = stops.choose(panel.controls, **plan)
    drawn = list(panel.sweep(stops.settings(tracks, place) for place in places))
    pictures = _trimmed([frame.pixels for frame in drawn])
    frames = [
        {"at": place, "webp": _webp(pixels), "numbers": [*frame.numbers.items()]}
        | {"notice": frame.notice, "printed": frame.printed}
        for place, pixels, frame in zip(places, pictures, drawn)
    ]
    return {
        "alt": panel.alt,
        "size": pictures[0].shape[1::-1],
        "controls": [track.describe() for track in tracks],
        "frames": frames,
    }


def _trimmed(pictures: list[Array]) -> list[Array]:
    """Without the border that is white in all of them, which a phone has no room for."""
    ink = functools.reduce(np.minimum, pictures).min(axis=2) < 255
    if not ink.any():
        return pictures
    rows, columns = (slice(max(used.min() - 6, 0), used.max() + 7) for used in ink.nonzero())
    return [pixels[rows, columns] for pixels in pictures]


def _webp(pixels: Array) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).convert("RGB").save(file, "WEBP", quality=82, method=2)
    return b64encode(file.getvalue()).decode()
