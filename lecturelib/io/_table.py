"""A user's table: as a DataFrame with gaps and text, or as the arrays that a model takes."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lecturelib._common.checks import Array
from lecturelib.io import _values
from lecturelib.io._cells import Options
from lecturelib.io._header import Columns, read_columns
from lecturelib.io._text import FilePath, listed, name_in_errors, quoted, warn

if TYPE_CHECKING:
    from pandas import DataFrame

CODE = re.compile(r"0\d[\d.]*|\d{16,}")  # as a number, it would lose a zero or its last digits
IF_GAP = "If it marks a missing value, add it to gaps."
AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d?\d?([.,])\d{3}")  # 1,234 could be read either way


@dataclass(frozen=True, eq=False)
class Table:
    """`X` has one row a point and one column a feature. `y` holds numbers or text labels."""

    X: Array
    y: Array
    feature_names: list[str]
    target_name: str


def read_frame(path: FilePath, **options: Any) -> "DataFrame":
    """Read a CSV, TSV or .xlsx file. Each column is numbers, booleans or text, and may have gaps.

    The options are worked out from the file, and a message asks for one if the file leaves doubt.

    header_row: the row of the column names, from 1, or 0 for none.
    decimal: "." or ",".
    sheet: a worksheet's name.
    sep: the character between cells, where " " means runs of spaces and tabs.
    encoding: such as "cp1251".
    as_typed: if true, every text in a column of text is a label, even "NA" or "?".
    gaps: more texts or numbers that mark a missing value, such as ["unknown", -999].
    """
    import pandas as pd

    with name_in_errors(path):
        columns = read_columns(path, Options(**options))
        numeric = [name for name in columns.cells if _holds_amounts(columns, name)]
        values, _ = read_numbers(columns, numeric)
    for name in numeric:
        bad = not_numbers(columns, name, np.isnan(values[name]))
        if bad.any():
            warn(f"Read the column {quoted(name)} as text. {describe(columns, {name: bad})}")
            del values[name]
    frame: dict[str, Any] = {}
    for name, cells in columns.cells.items():
        if _is_saved_index(columns, name):
            warn(f"Left out {quoted(name)}, a saved index. To keep it, give it a name in the file.")
        elif name in values:
            frame[name] = _values.whole_if_possible(values[name])
        elif _values.is_boolean(cells):
            truths = pd.Series(_values.numbers(cells, "."))
            frame[name] = truths.astype("boolean" if truths.hasnans else bool)
        else:
            frame[name] = [label or np.nan for label in _labels(columns, name)]
            broken = _has_line_break(columns.typed[name])
            if columns.separator and broken.any():
                warn(f"{columns.place(name, broken.argmax())} has a line break. Check its quotes.")
    return pd.DataFrame(frame)


def read_table(
    path: FilePath,
    target: str | int | None = None,
    *,
    features: Iterable[str | int] | None = None,
    **options: Any,
) -> Table:
    """Read a table with no gaps, whose features are numbers. The options are `read_frame`'s.

    `target` and `features` are columns' names, or their positions from 0. By default the target
    is the last column, and the features are all the others, but for an index.
    """
    with name_in_errors(path):
        columns = read_columns(path, Options(**options), allow_gaps=False)
        if len(columns.cells) < 2:
            raise ValueError("There is only one column. Add a target, or set sep to the separator.")
        target = _find(columns, -1 if target is None else target)
        wanted = [features] if isinstance(features, str | int) else features
        if wanted is None:
            wanted = _default_features(columns, target)
        chosen = [_find(columns, feature) for feature in wanted]
        if not chosen or target in chosen:
            raise ValueError(f"Choose at least one feature, and not the target, {quoted(target)}.")
        numeric = [*chosen, target] if _holds_amounts(columns, target) else chosen
        values, _ = read_numbers(columns, numeric)
        faults = {name: np.isnan(found) for name, found in values.items()}
        if target not in values:
            labels = _labels(columns, target)
            # NumPy gives every label the room of the longest.
            unfit = [not 0 < len(label) <= 200 for label in labels]
            faults[target] = unfit | _has_line_break(columns.typed[target])
        if any(bad.any() for bad in faults.values()):
            way = "To keep gaps and text, use read_frame, as lesson 16 does."
            raise ValueError(f"{describe(columns, faults, target)} {way}")
    y = _values.whole_if_possible(values[target]) if target in values else np.array(labels)
    return Table(np.column_stack([values[name] for name in chosen]), y, chosen, target)


def _find(columns: Columns, column: str | int) -> str:
    if name := columns.find(column):
        return name
    raise ValueError(
        f"There is no column {column!r}. Give a position from 0 to {len(columns.cells) - 1}, "
        f"or one of {listed(map(quoted, columns.cells), 20)}."
    )


def _is_saved_index(columns: Columns, name: str) -> bool:
    """Whole numbers under no name, or under the one that pandas gives them on a second reading."""
    unnamed = columns.has_header and re.fullmatch(r"column 1|Unnamed: \d+(\.\d+)*", name)
    return bool(unnamed) and all(_values.tidy(cell).isdigit() for cell in columns.cells[name])


def _default_features(columns: Columns, target: str) -> list[str]:
    """In a table that is sorted by class, the row's number would give the answer away."""
    others = [name for name in columns.cells if name != target]
    indices = [name for name in others if _is_saved_index(columns, name)]
    if len(others) > len(indices) + 1 and len(columns.row_numbers) >= 10:
        indices = [n for n in others if n in indices or _counts_rows(n, columns.cells[n])]
    if indices:
        warn(f"Left out {listed(map(quoted, indices))}, an index. To use it, name it in features.")
    return [name for name in others if name not in indices]


def _counts_rows(name: str, cells: list[_values.Cell]) -> bool:
    """Whether it counts up by 1. So do years, so it must start at 0 or 1, or be named as an id."""
    first = _values.number(cells[0], ".")
    plausible = first in (0, 1) or bool(re.search(r"(?i)(\b|_)(id|index)$", name))
    return plausible and all(_values.number(c, ".") == first + n for n, c in enumerate(cells))


def _holds_amounts(columns: Columns, name: str) -> bool:
    cells = columns.cells[name]
    if not _values.mostly_numeric(cells):
        return False
    code = next((cell for cell in cells if isinstance(cell, str) and CODE.fullmatch(cell)), None)
    if code:
        warn(f"Read the column {quoted(name)} as text, since it has codes such as {quoted(code)}.")
    return not code


def _labels(columns: Columns, name: str) -> list[str]:
    """The column as text, with "" for a gap."""
    texts = [_values.tidy(cell) for cell in columns.cells[name]]
    if columns.options.as_typed:
        return texts
    gaps = {text for text in set(texts) if _values.is_gap(text)}
    labels = sorted(set(texts) - gaps)
    for word in sorted(gaps):
        if labels and not _marks_gaps(word, labels, columns):
            gaps.remove(word)
            warn(f"Read {quoted(word)} in the column {quoted(name)} as a label. {IF_GAP}")
    spellings = Counter(map(_values.folded, labels))
    if alike := [quoted(label) for label in labels if spellings[_values.folded(label)] > 1]:
        cure = "If some are the same, spell them alike in the file."
        warn(f"The column {quoted(name)} has the separate labels {listed(alike)}. {cure}")
    return ["" if text in gaps else text for text in texts]


def _marks_gaps(word: str, labels: list[str], columns: Columns) -> bool:
    """A word such as "NA" is a gap if the table's numbers have it too, unless it is beside "DE"."""
    if word == "NA" and all(re.fullmatch("[A-Z]{2}", label) for label in labels):
        return False
    having_it = (cells for cells in columns.cells.values() if word in cells)
    among_numbers = (_values.mostly_numeric(c) or _values.is_boolean(c) for c in having_it)
    return bool(_values.CERTAIN_GAP.fullmatch(word)) or any(among_numbers)


def _has_line_break(cells: list[_values.Cell]) -> Array:
    """A stray quotation mark can swallow whole rows."""
    return np.array(["\n" in str(cell).strip() for cell in cells])


def read_numbers(columns: Columns, names: list[str]) -> tuple[dict[str, Array], str]:
    """These columns as floats, with NaN for any cell that is no number; and the decimal mark."""
    decimal = columns.options.decimal
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    shown = {name: decimal or _mark_shown(columns.cells[name]) for name in names}
    marks = set(shown.values()) - {""}
    usual = marks.pop() if len(marks) == 1 else ""
    values = {}
    for name, mark in shown.items():
        if not mark:
            _check_unambiguous(columns, name, usual)
        values[name] = _values.numbers(columns.cells[name], mark or usual or ".")
        _warn_of_nines(name, values[name])
    return values, usual or "."


def _mark_shown(cells: list[_values.Cell]) -> str:
    """The decimal mark of most cells that can be read in only one way, or "" if there are none."""
    votes = Counter(_values.marks_that_fit(cell) for cell in cells if isinstance(cell, str))
    return max(".,", key=votes.__getitem__) if votes["."] or votes[","] else ""


def _check_unambiguous(columns: Columns, name: str, usual: str) -> None:
    """Refuse a number such as 1.200, unless the other columns or the separator settle it.

    A decimal comma elsewhere does. A point proves less, since 1.1 can be the number of a chapter.
    """
    digits = [_values.without_unit(c) if isinstance(c, str) else "" for c in columns.cells[name]]
    index = next((i for i, text in enumerate(digits) if AMBIGUOUS.fullmatch(text)), None)
    if index is None or usual == ",":
        return
    mark, other = (".", ",") if "." in digits[index] else (",", ".")
    if columns.separator == ",":
        settled = "." in (mark, usual)
    else:  # a program that wrote 1.200 for 1.2 would write 950 as 950.000
        fixed_point = mark == usual and not any(map(str.isdigit, digits))
        settled = fixed_point and columns.separator not in (";", "")
    if not settled:
        raise ValueError(
            f"{columns.place(name, index)}: {quoted(digits[index])} can be read in two ways. Set "
            f"decimal to {mark!r} if that mark is decimal, or to {other!r} if it marks thousands."
        )


def _warn_of_nines(name: str, values: Array) -> None:
    """Instruments and surveys mark a missing value by nines, such as -999."""
    found = np.unique(values[np.isfinite(values)])
    for end, rest in [(found[0], found[1:]), (found[-1], found[:-1])] if len(found) > 2 else []:
        if re.fullmatch(r"-?99[9.]*", f"{end:.12g}") and abs(rest - end).min() > np.ptp(rest):
            warn(f"In the column {quoted(name)}, {end:.12g} is far from the rest. {IF_GAP}")


def not_numbers(columns: Columns, name: str, unread: Array) -> Array:
    """Which of a column's cells that gave no number are not gaps either."""
    return unread & ~np.array(list(map(_values.is_gap, columns.cells[name])), dtype=bool)


def describe(columns: Columns, faults: dict[str, Array], target: str = "") -> str:
    """What is wrong with the first of these cells, and how many there are."""
    faults = {name: bad for name, bad in faults.items() if bad.any()}
    name = min(faults, key=lambda name: faults[name].argmax())
    index, cells = faults[name].argmax(), columns.cells[name]
    cell, numeric = cells[index], _values.mostly_numeric(cells)
    if cell == "":
        why = "The value is missing. Fill it in, or delete the row."
    elif _values.is_gap(cell):
        cure = "Fill it in, or delete the row." if numeric else "If not, set as_typed to True."
        why = f"{quoted(cell)} marks a missing value. {cure}"
    elif _values.is_number(cell):
        why = f"{quoted(cell)} is too large, or lacks its column's unit or decimal mark. Fix it."
    elif numeric:
        why = f"{quoted(cell)} is not a plain number. Correct it, or add it to gaps."
    elif name == target:
        why = f"{quoted(cell)} has a line break or over 200 characters. Check its quotes."
    elif re.match(r"\d+:", str(cell)):
        why = f"{quoted(cell)} is not a number. If this is a LIBSVM data file, use read_libsvm."
    else:
        why = f"{quoted(cell)} is text, and not a number. Code it as one, or leave it out."
    if not columns.has_header and index < 10 and cell != "":
        why += f" If this row holds the names, set header_row to {columns.row_numbers[index]}."
    total = sum(bad.sum() for bad in faults.values())
    if total > 1:
        rows = np.any(list(faults.values()), axis=0).sum()
        each = listed(f"{bad.sum():,} in {quoted(name)}" for name, bad in faults.items())
        why += f" In all, {total:,} cells in {rows:,} row(s) cannot be used: {each}."
    return f"{columns.place(name, index)}: {why}"
