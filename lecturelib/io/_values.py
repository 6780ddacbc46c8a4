"""From cells to numbers and labels."""

import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable

import numpy as np

from lecturelib._common.checks import Array
from lecturelib.io._cells import Cell
from lecturelib.io._text import listed, quoted

BOOLEANS: dict[Cell, float] = {
    **dict.fromkeys(["True", "TRUE", "true"], 1.0),
    **dict.fromkeys(["False", "FALSE", "false"], 0.0),
}
_UNIT = re.compile(r"\s?([$€£¥₹%])\s?")
_LOOKS_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,'\xa0\u202f ]*([eE][-+−]?\d+)?")
ONE_MARK = re.compile(r"[-+−]?\d*([.,])\d*([eE][-+−]?\d+)?")
MAY_BE_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234
_MISSING = re.compile(r"|\?|NA|na|(?i:n/a|nan|null|<na>|#n/a|#[a-z/0]+[!?])")
_NO_NUMBER = re.compile(r"(?i)[-–—.]+|none|-nan|n\.a\.?|#nv")
Gaps = Iterable[str | float]


def bare(cell: str) -> str:
    """Without its sign for a currency or for per cent."""
    return _UNIT.sub("", cell, count=1)


def looks_numeric(cell: Cell) -> bool:
    return isinstance(cell, float) or _LOOKS_NUMERIC.fullmatch(bare(cell)) is not None


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and _MISSING.fullmatch(cell) is not None


def without_gaps(column: list[Cell], gaps: Gaps) -> list[Cell]:
    """Empty the cells that `gaps` names, and among numbers, those that spell a gap."""
    named = set(map(_gap_key, [gaps] if isinstance(gaps, str | int | float) else gaps))
    column = ["" if named and _gap_key(cell) in named else cell for cell in column]
    emptied = ["" if _NO_NUMBER.fullmatch(str(cell)) else cell for cell in column]
    return emptied if mostly_numeric(emptied) else column


def _gap_key(cell: Cell) -> Cell:
    """A number matches however it is written: -999, -999.0 or −999,00."""
    try:
        return float(str(cell).replace("−", "-").replace(",", "."))
    except ValueError:
        return tidy(cell)


def mostly_numeric(cells: Iterable[Cell]) -> bool:
    found = [looks_numeric(cell) for cell in cells if not is_missing(cell)]
    return 2 * sum(found) >= len(found) > 0


def is_boolean(cells: Iterable[Cell]) -> bool:
    return {cell in BOOLEANS for cell in set(cells) if not is_missing(cell)} == {True}


def numbers(column: list[Cell], mark: str, grouped: bool) -> Array:
    """The column as floats, with NaN for any other cell. `grouped` allows marks for thousands."""
    if is_boolean(column):
        return np.array([BOOLEANS.get(cell, math.nan) for cell in column])
    gap = "[" + ".,".replace(mark, "") + "'\xa0\u202f ]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({gap}\d{{3}})+)" if grouped else r"\d+"
    pattern = re.compile(rf"[-+−]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+−]?\d+)?")
    plain = str.maketrans(dict.fromkeys(".,'\xa0\u202f ", "") | {mark: ".", "−": "-"})
    # One column has one unit: dollars beside euros, or 5% beside 5, would be wrong in silence.
    units = [_UNIT.findall(cell) if isinstance(cell, str) else [] for cell in column]
    present = ("".join(unit) for unit, cell in zip(units, column) if not is_missing(cell))
    usual = max((counts := Counter(present)), key=counts.__getitem__, default="")

    def number(cell: Cell, unit: list[str]) -> float:
        if isinstance(cell, float):
            return cell
        if "".join(unit) != usual or not pattern.fullmatch(digits := bare(cell) if unit else cell):
            return math.nan
        return float(digits.translate(plain)) / (100 if usual == "%" else 1)

    return np.nan_to_num(list(map(number, column, units)), nan=np.nan, posinf=np.nan, neginf=np.nan)


def complaint(cell: Cell, mark: str) -> str:
    """Why a cell is not a number."""
    if is_missing(cell):
        found = f"{quoted(cell)} marks a missing value" if cell else "The value is missing"
        return f"{found}. Fill it in, or delete the row."
    if not looks_numeric(cell):
        return f"{quoted(cell)} is not a plain number. Correct it, or add it to gaps."
    if re.search(r"[eE]\+?\d{3}|\d{309}", str(cell)):
        return f"{quoted(cell)} is too large. Use larger units."
    return (
        f"{quoted(cell)} is not a plain number with a decimal {'point' if mark == '.' else 'comma'}"
        " and its column's unit. Correct it, or if it has marks between the thousands, set "
        "decimal to '.' or ','."
    )


def labels(column: list[Cell], as_typed: bool) -> list[str | None]:
    """The column as text, with None for a gap. Spellings of one label become its commonest one."""
    tidied = {cell: tidy(cell) for cell in set(column)}
    if as_typed:
        return [tidied[cell] or None for cell in column]
    counts = Counter(tidied[cell] for cell in column if not is_missing(cell))
    groups: dict[str, list[str]] = {}
    for label in counts:
        groups.setdefault(label_key(label), []).append(label)
    usual: dict[str, str] = {}
    for group in groups.values():
        best = max(group, key=lambda label: (counts[label], -len(label), label.isascii(), label))
        usual |= dict.fromkeys(group, best)
    if merged := [f"{quoted(old)} as {quoted(new)}" for old, new in usual.items() if old != new]:
        message = f"Read the label {listed(merged)}. If they differ, set as_typed to True."
        warnings.warn(message, stacklevel=4)
    return [usual.get(tidied[cell]) for cell in column]


def whole_if_possible(y: Array) -> Array:
    """Whole numbers as integers, so that class labels stay labels."""
    return y.astype(np.int64) if np.all((y == y.round()) & (abs(y) < 2**53)) else y


def tidy(cell: Cell) -> str:
    """A name or label as typed, but with single spaces and one encoding of each accent."""
    text = cell if isinstance(cell, str) else repr(cell).removesuffix(".0")
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def label_key(label: str) -> str:
    return folded(label).removesuffix(".")
