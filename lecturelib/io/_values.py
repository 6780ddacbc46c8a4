"""What a cell holds: a number, a gap or a label."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np

from lecturelib._common.checks import Array

Cell = str | float  # only workbooks and DataFrames give floats; an empty cell is ""

BOOLEANS = {"True": 1, "TRUE": 1, "true": 1, "False": 0, "FALSE": 0, "false": 0}
# In a column of text, only the first kind is certainly a gap. "NA" can be Namibia, and "-" a grade.
CERTAIN_GAP = re.compile(r"|\?|NaN|(?i:n/a|<na>|#n/a|#nv|#[a-z/0]+[!?])")
_OTHER_GAP = re.compile(r"NA|na|[-–—.]+|(?i:-?nan|null|none|n\.a\.?)")
_UNIT = re.compile(r"(?<![\d.,])[$€£¥₹%]\s?|\s?[$€£¥₹%]$")
_NUMBER = {  # by decimal mark. The thousands may be grouped, with one mark throughout.
    mark: re.compile(
        rf"[-+−]?((\d+|[1-9]\d?\d?(?P<group>[{other}' ])\d{{3}}((?P=group)\d{{3}})*)"
        rf"([{mark}]\d*)?|[{mark}]\d+)([eE][-+−]?\d+)?"
    )
    for mark, other in [(".", ","), (",", ".")]
}


def without_unit(cell: Cell) -> str:
    """The cell without its sign for a currency or for per cent."""
    return _UNIT.sub("", str(cell), count=1)


def number(cell: Cell, mark: str) -> float:
    """The cell's value with this decimal mark, or NaN if it is not a number."""
    if isinstance(cell, float):
        return cell
    if not _NUMBER[mark].fullmatch(without_unit(cell)):
        return math.nan
    value = float(re.sub(rf"[^-+\deE{mark}]", "", cell.replace("−", "-")).replace(",", "."))
    return value / 100 if "%" in cell else value


def marks_that_fit(cell: Cell) -> str:
    """The decimal marks with which the cell is a number: ".", ",", both or neither."""
    digits = without_unit(cell)
    return "".join(mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(digits))


def is_number(cell: Cell) -> bool:
    return isinstance(cell, float) or bool(marks_that_fit(cell))


def is_gap(cell: Cell) -> bool:
    """Whether the cell marks a missing value, if it is among numbers."""
    return isinstance(cell, str) and bool(CERTAIN_GAP.fullmatch(cell) or _OTHER_GAP.fullmatch(cell))


def mostly_numeric(cells: Iterable[Cell]) -> bool:
    found = [is_number(cell) for cell in cells if not is_gap(cell)]
    return 2 * sum(found) >= len(found) > 0


def is_boolean(cells: Iterable[Cell]) -> bool:
    return {cell in BOOLEANS for cell in set(cells) if not is_gap(cell)} == {True}


def numbers(column: list[Cell], mark: str) -> Array:
    """The column as floats, with NaN for each cell that is not a finite number."""
    if is_boolean(column):
        return np.array([BOOLEANS.get(str(cell), math.nan) for cell in column], dtype=float)
    values = np.array([number(cell, mark) for cell in column])
    # One column has one unit: dollars beside euros, or 5% beside 5, would be wrong in silence.
    units = np.array(["".join(re.findall("[$€£¥₹%]", str(cell))[:1]) for cell in column])
    usual = max(counts := Counter(units[np.isfinite(values)]), key=counts.__getitem__, default="")
    return np.where(np.isfinite(values) & (units == usual), values, np.nan)


def whole_if_possible(y: Array) -> Array:
    """Whole numbers as integers, so that class labels stay labels."""
    return y.astype(np.int64) if np.all((y == y.round()) & (abs(y) < 2**53)) else y


def tidy(cell: Cell) -> str:
    """A name or label as typed, but with single spaces and one encoding of each accent."""
    text = cell if isinstance(cell, str) else repr(cell).removesuffix(".0")
    visible = text.strip().strip("\u200b\u200e\u200f\u2060")
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def folded(name: str) -> str:
    """The same for names that differ only in letter case, character width or a final full stop."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold().removesuffix(".")
