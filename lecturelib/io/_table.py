"""A user's table: as a DataFrame with gaps and text, or as the arrays that a model takes."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lecturelib._common.checks import Array
from lecturelib.io import _values
from lecturelib.io._layout import Columns, read_columns
from lecturelib.io._text import FilePath, listed, naming, quoted

if TYPE_CHECKING:
    from pandas import DataFrame

Faults = Mapping[str, Array]  # for each column, which of its cells cannot be used


@dataclass(frozen=True, eq=False)
class Table:
    """`X` has one row a point and one column a feature. `y` holds numbers or text labels."""

    X: Array
    y: Array
    feature_names: list[str]
    target_name: str


def read_frame(
    path: FilePath,
    *,
    header_row: int | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    as_typed: bool = False,
    gaps: _values.Gaps = (),
) -> "DataFrame":
    """Read a CSV, TSV or .xlsx file. Each column is numbers, booleans or text, and may have gaps.

    The options are worked out from the file, and a message asks for one if the file leaves doubt.
    `header_row` is the row of the names, from 1, or 0 for none; `decimal` is "." or ",".
    With `as_typed`, "aa" and "AA" stay different labels, and "NA" is a label and not a gap.
    `gaps` lists more texts or numbers that mark a missing value, such as ["unknown", -999].
    """
    import pandas as pd

    with naming(path):
        columns = read_columns(path, header_row, sheet, sep, encoding).without(gaps)
        cells = columns.cells
        numeric = [name for name in cells if _values.mostly_numeric(cells[name])]
        values, mark = read_numbers(columns, numeric, decimal)
        for name, bad in not_numbers(columns, values).items():
            cured = (_values.numbers(cells[name], m, grouped=True)[bad] for m in ".,")
            if not decimal and any(np.isfinite(found).all() for found in cured):
                raise ValueError(describe(columns, {name: bad}, mark))
            row, cell = columns.row_numbers[bad.argmax()], quoted(cells[name][bad.argmax()])
            why = f"{bad.sum():,} of its cells are not numbers, such as {cell} in row {row}"
            cure = "If that marks a missing value, add it to gaps."
            warnings.warn(f"Read the column {quoted(name)} as text: {why}. {cure}", stacklevel=2)
            del values[name]
    typed: dict[str, Any] = {}
    for name, column in cells.items():
        if name in values:
            typed[name] = _values.whole_if_possible(values[name])
        elif _values.is_boolean(column):
            truths = pd.Series(_values.numbers(column, mark, grouped=False))
            typed[name] = truths.astype("boolean" if truths.hasnans else bool)
        else:
            typed[name] = [label or np.nan for label in _values.labels(column, as_typed)]
            if columns.separator and (long := _over_a_line_end(column)).any():
                place = f"Row {columns.row_numbers[long.argmax()]}, column {quoted(name)}"
                warnings.warn(f"{place} runs over a line end. Check its quotes.", stacklevel=2)
    return pd.DataFrame(typed)


def read_table(
    path: FilePath,
    target: str | int | None = None,
    *,
    features: Iterable[str | int] | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    as_typed: bool = False,
    gaps: _values.Gaps = (),
) -> Table:
    """Read a table with no gaps, whose features are numbers. The options are `read_frame`'s.

    `target` and `features` are columns' names, or their positions from 0. By default the target
    is the last column, and the features are all the others.
    """
    with naming(path):
        columns = read_columns(path, header_row, sheet, sep, encoding, allow_gaps=False).without(
            gaps
        )
        cells = columns.cells
        if len(cells) < 2:
            raise ValueError("There is only one column. Add a target, or set sep to the separator.")
        target = _find(columns, -1 if target is None else target)
        wanted = [features] if isinstance(features, str | int) else features
        chosen = [name for name in cells if name != target]
        chosen = chosen if wanted is None else [_find(columns, feature) for feature in wanted]
        if not chosen or target in chosen:
            raise ValueError(f"Choose at least one feature, and not the target, {quoted(target)}.")
        numeric = chosen + [target] * _values.mostly_numeric(cells[target])
        values, mark = read_numbers(columns, numeric, decimal)
        faults = {name: np.isnan(found) for name, found in values.items()}
        if target not in values:
            labels = _values.labels(cells[target], as_typed)
            # NumPy gives every label the room of the longest.
            unfit = [label is None or len(label) > 200 for label in labels]
            faults[target] = unfit | _over_a_line_end(cells[target])
        if any(bad.any() for bad in faults.values()):
            way = "To keep gaps and text, use read_frame, as lesson 16 does."
            raise ValueError(f"{describe(columns, faults, mark, target)} {way}")
    for name in chosen if wanted is None and columns.has_header else []:
        counts = len(chosen) > 1 and len(values[name]) > 9 and set(np.diff(values[name])) == {1}
        if (unnamed := re.fullmatch(r"(column|Unnamed:) \d+", name)) or counts:
            place = f"Column {list(cells).index(name) + 1}"
            what = f"{place} has no name" if unnamed else f"{quoted(name)} counts up by 1"
            warnings.warn(f"{what}. If it only numbers the rows, leave it out.", stacklevel=2)
    y = _values.whole_if_possible(values[target]) if target in values else np.array(labels)
    return Table(np.column_stack([values[name] for name in chosen]), y, chosen, target)


def read_numbers(
    columns: Columns, names: list[str], decimal: str | None
) -> tuple[dict[str, Array], str]:
    """These columns as floats, with NaN for any cell that is no number; and the decimal mark."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    mark = decimal or _decimal_mark(columns, names)
    return {name: _values.numbers(columns.cells[name], mark, bool(decimal)) for name in names}, mark


def _decimal_mark(columns: Columns, names: list[str]) -> str:
    """The mark that most cells use. It must show itself: 1,234 could be read either way."""
    sure, doubts = {".": 0, ",": 0}, dict[tuple[str, str], tuple[int, str]]()
    for name in names:
        for row, cell in zip(columns.row_numbers, columns.cells[name]):
            if isinstance(cell, str) and (found := _values.ONE_MARK.fullmatch(_values.bare(cell))):
                if _values.MAY_BE_GROUPED.fullmatch(found[0]):
                    doubts.setdefault((name, found[1]), (row, cell))
                else:
                    sure[found[1]] += 1
    for (name, mark), (row, cell) in doubts.items() if not any(sure.values()) else []:
        message = (
            f"Row {row}, column {quoted(name)}: {quoted(cell)} can be read in two ways. Set "
            f"decimal to {mark!r} if the {mark!r} is decimal, or to {'.,'.replace(mark, '')!r} "
            "if it marks thousands."
        )
        # Semicolons and workbooks come from places where 1.234 may be over a thousand. Among tabs,
        # the sign of that is a 950 beside it, where three decimals would have given 950.000.
        if mark == "," or columns.separator in (";", ""):
            raise ValueError(message)
        if columns.separator != ",":
            if any(_values.bare(str(cell)).isdigit() for cell in columns.cells[name]):
                raise ValueError(message)
            warnings.warn(f"{message} It was read as decimal.", stacklevel=4)
    return max(sure, key=sure.__getitem__)


def not_numbers(columns: Columns, values: Mapping[str, Array]) -> Faults:
    """The cells that are neither numbers nor gaps, in those columns that have any."""
    gaps = {name: np.array(list(map(_values.is_missing, columns.cells[name]))) for name in values}
    return {n: bad for n in values if (bad := np.isnan(values[n]) & ~gaps[n]).any()}


def describe(columns: Columns, faults: Faults, mark: str, target: str = "") -> str:
    """What is wrong with the first of these cells, and how many there are."""
    faults = {name: bad for name, bad in faults.items() if bad.any()}
    name = min(faults, key=lambda name: faults[name].argmax())
    index, column = faults[name].argmax(), columns.cells[name]
    row, cell = columns.row_numbers[index], column[index]
    if _values.is_missing(cell) or _values.mostly_numeric(column):
        why = _values.complaint(cell, mark)
    elif name == target:
        why = f"{quoted(cell)} runs over a line end, or past 200 characters. Shorten it."
    else:
        why = f"{quoted(cell)} is text, and not a number. Code it as one, or leave it out."
        why += " If this is a LIBSVM data file, use read_libsvm." * bool(
            re.match(r"\d+:", str(cell))
        )
    if _values.is_missing(cell) and cell and not _values.mostly_numeric(column):
        why += " If it is a label, set as_typed to True."
    if not columns.has_header and index < 10 and cell != "":
        why += f" If this row holds the column names, set header_row to {row}."
    if (total := sum(bad.sum() for bad in faults.values())) > 1:
        rows = np.any(list(faults.values()), axis=0).sum()
        each = listed(f"{bad.sum():,} in {quoted(name)}" for name, bad in faults.items())
        why += f" In all, {total:,} cells in {rows:,} row(s) cannot be used: {each}."
    return f"Row {row}, column {quoted(name)}: {why}"


def _over_a_line_end(column: list[Any]) -> Array:
    """A stray quotation mark can swallow whole rows."""
    return np.array(["\n" in str(cell) for cell in column])


def _find(columns: Columns, column: str | int) -> str:
    if name := columns.find(column):
        return name
    raise ValueError(
        f"There is no column {column!r}. Give a position from 0 to {len(columns.cells) - 1}, "
        f"or one of {listed(map(quoted, columns.cells), 20)}."
    )
