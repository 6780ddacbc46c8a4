"""The figure that one frame is drawn on, and how its plots and legend share the room."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

WIDTH, DPI = 9.6, 100  # inches; dots an inch
PAD = 0.08  # inches of white beside a label


class Margins(NamedTuple):
    """The inches that labels need around and between the plots, and that the legend needs."""

    left: float = 0
    right: float = 0
    below: float = 0
    above: float = 0
    across: float = 0
    between: float = 0
    legend_beside: float = 0
    legend_below: float = 0

    def at_least(self, other: "Margins") -> "Margins":
        return Margins(*map(max, self, other))


class Sheet:
    """Every frame has a new one, so nothing can be left over from the frame before."""

    def __init__(self, grid: tuple[int, int], three_d: Sequence[int], height: float) -> None:
        self.grid, self.height = grid, height
        self.figure: Any = Figure((WIDTH, height), dpi=DPI)
        self.figure.set_layout_engine("none")
        FigureCanvasAgg(self.figure)
        self.axes: list[Any] = [
            self.figure.add_subplot(*grid, n + 1, projection="3d" if n in three_d else None)
            for n in range(grid[0] * grid[1])
        ]
        self.legend_is_beside = False
        self._legend: Any = None

    def renderer(self, dpi: float, use: str = "picture") -> RendererAgg:
        self.figure.set_dpi(dpi)
        self.figure.set_size_inches(WIDTH, self.height, forward=False)
        return _renderer(round(WIDTH * dpi), int(self.height * dpi + 1e-6), dpi, use)

    def measure(self) -> Margins:
        """What this frame needs. Twice over, because a plot's size decides its tick labels."""
        margins, renderer = Margins(), self.renderer(DPI)
        if labels := tuple(self.legend_entries()):
            width, height = _legend_size(labels, 1)
            margins = Margins(
                legend_beside=width if height < self.height else np.inf,
                legend_below=_legend_size(labels, _legend_columns(labels))[1],
            )
        for _ in range(2):
            self.arrange(margins)
            margins = margins.at_least(self._label_margins(renderer))
        return margins

    def _label_margins(self, renderer: RendererAgg) -> Margins:
        outer, inner = np.zeros(4), np.zeros(4)  # left, below, right, above
        for ax in self.figure.axes:
            if ax.get_subplotspec() and ax.get_visible():
                extras = [*ax.child_axes, *filter(None, [ax.get_legend()])]
                box = ax.get_tightbbox(renderer, bbox_extra_artists=extras, for_layout_only=True)
                reach = (box.extents - ax.bbox.extents) * [-1, -1, 1, 1] / DPI
                at = ax.get_subplotspec().get_topmost_subplotspec()
                is_outer = [
                    at.is_first_col(),
                    at.is_last_row(),
                    at.is_last_col(),
                    at.is_first_row(),
                ]
                outer = np.maximum(outer, np.where(is_outer, reach, 0))
                inner = np.maximum(inner, np.where(is_outer, 0, reach))
        if self.figure.get_suptitle():
            outer[3] += 0.4
        left, below, right, above = outer + PAD
        across, between = inner[:2] + inner[2:] + 2 * PAD
        return Margins(left, right, below, above, across, between)

    def arrange(self, margins: Margins) -> None:
        """Put the legend on the side that leaves the plots larger."""
        below = margins._replace(below=margins.below + margins.legend_below)
        beside = margins._replace(right=margins.right + margins.legend_beside)
        self.legend_is_beside = self._plotted_area(beside) > self._plotted_area(below)
        margins = beside if self.legend_is_beside else below
        width, height = self._cell(margins)
        most = 0.45  # of the figure for one side's labels, so that a plot always remains
        self.figure.subplots_adjust(
            left=min(margins.left / WIDTH, most),
            right=1 - min(margins.right / WIDTH, most),
            bottom=min(margins.below / self.height, most),
            top=1 - min(margins.above / self.height, most),
            wspace=margins.across / width,
            hspace=margins.between / height,
        )

    def _cell(self, margins: Margins) -> tuple[float, float]:
        rows, columns = self.grid
        width = (WIDTH - margins.left - margins.right - (columns - 1) * margins.across) / columns
        height = (self.height - margins.below - margins.above - (rows - 1) * margins.between) / rows
        return max(width, 0.3), max(height, 0.3)

    def _plotted_area(self, margins: Margins) -> float:
        width, height = self._cell(margins)
        area = 0.0
        for ax in self.axes:
            shape = height / width
            if ax.name == "3d":
                shape = 1.0
            elif ax.get_aspect() != "auto":
                shape = ax.get_aspect() * ax.get_data_ratio()
            area += min(width, height / shape) * min(height, width * shape)
        return area

    def legend_entries(self) -> dict[str, Any]:
        """Each label once, from all the axes that have no legend of their own."""
        entries: dict[str, Any] = {}
        for ax in self.figure.axes:
            if ax.get_legend() is None:
                for handle, label in zip(*ax.get_legend_handles_labels()):
                    entries.setdefault(label, handle)
        return entries

    def legend(self) -> Any:
        """Add the legend, outside the plots where it cannot cover data. None if it is empty."""
        if self._legend is not None:
            self._legend.remove()
        if entries := self.legend_entries():
            beside = self.legend_is_beside
            self._legend = self.figure.legend(
                entries.values(),
                entries.keys(),
                ncols=1 if beside else _legend_columns(tuple(entries)),
                loc="center right" if beside else "lower center",
                borderaxespad=0,
            )
        return self._legend


@lru_cache(maxsize=4)
def _renderer(width: int, height: int, dpi: float, use: str) -> RendererAgg:
    """Shared between sheets, because a renderer remembers the formulas that it has typeset."""
    return RendererAgg(width, height, dpi)


def _legend_columns(labels: tuple[str, ...]) -> int:
    """For the fewest rows that fit."""
    counts = (-(-len(labels) // rows) for rows in range(1, len(labels)))
    return next((count for count in counts if _legend_size(labels, count)[0] <= WIDTH), 1)


@lru_cache(maxsize=256)
def _legend_size(labels: tuple[str, ...], columns: int) -> tuple[float, float]:
    legend = Figure(dpi=DPI).legend([Line2D([], [])] * len(labels), labels, ncols=columns)
    box = legend.get_window_extent(_renderer(1, 1, DPI, "measuring"))
    return box.width / DPI, box.height / DPI
