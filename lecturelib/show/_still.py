"""A panel as a stored picture, which shows with no kernel and on GitHub."""

import io
import textwrap
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from lecturelib._common.checks import Array
from lecturelib.show._drawing import Frame, styled
from lecturelib.show._sheet import DPI, WIDTH
from lecturelib.show.controls import Control
from lecturelib.show.style import GREY

STILL_DPI = 2 * DPI  # sharp on a 2× screen
LINE = 92  # characters
HINT = "A still picture. Run the notebook's cells to get its controls."


def display_still(frame: Frame, controls: Mapping[str, Any], alt: str) -> None:
    chosen = {c.label: c.names[c.index] for c in controls.values() if isinstance(c, Control)}
    lines = _wrap(chosen, " = ") + _wrap(frame.numbers, ": ") + textwrap.wrap(frame.notice, LINE)
    if controls:
        lines += frame.printed.splitlines()[-4:]
    else:
        print(frame.printed, end="")
    pixels = frame.pixels
    if lines or controls:
        pixels = np.vstack([pixels, _caption(lines, HINT if controls else "")])
    file = io.BytesIO()
    # A palette keeps the notebook as small as a picture of half the sharpness would.
    image = Image.fromarray(pixels[..., :3]).quantize(256, Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) > 250] = 255  # averaging has dulled the white
    image.putpalette(palette.ravel().tolist())
    image.save(file, "PNG")
    # nbval cannot compare pictures, but it does compare this text.
    text = "\n".join([alt, *lines]).replace("\xa0", " ")
    bundle = {"image/png": b64encode(file.getvalue()).decode(), "text/plain": text}
    display(bundle, metadata={"image/png": {"alt": alt, "width": round(WIDTH * DPI)}}, raw=True)


def _wrap(pairs: Mapping[str, str], joint: str) -> list[str]:
    glued = [f"{name}{joint}{value}".replace(" ", "\xa0") for name, value in pairs.items()]
    return textwrap.wrap("     ".join(glued), LINE, break_on_hyphens=False)


def _caption(lines: list[str], hint: str) -> Array:
    height = 0.25 * len(lines) + (0.28 if hint else 0.08)
    with styled([]):
        strip = Figure((WIDTH, height), dpi=STILL_DPI)
        strip.text(0.5, 0.96, "\n".join(lines), ha="center", va="top", parse_math=False)
        strip.text(0.5, 0.02, hint, ha="center", va="bottom", size=10, color=GREY)
        canvas = FigureCanvasAgg(strip)
        canvas.draw()
    return np.asarray(canvas.buffer_rgba())
