"""Finding the table among a file's rows: its title, its column names and its data."""

import warnings
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

from lecturelib._common.checks import whole
from lecturelib.io._cells import Cell, Rows, read_rows
from lecturelib.io._text import FilePath, listed, quoted
from lecturelib.io._values import (
    Gaps,
    folded,
    is_missing,
    looks_numeric,
    mostly_numeric,
    tidy,
    without_gaps,
)

MAX_TITLE_ROWS = 100


@dataclass(frozen=True)
class Columns:
    """Each column's cells by its name, and the row of the file that each cell is from."""

    cells: dict[str, list[Cell]]
    row_numbers: list[int]
    has_header: bool
    separator: str

    def without(self, gaps: Gaps) -> "Columns":
        return replace(self, cells={n: without_gaps(c, gaps) for n, c in self.cells.items()})

    def find(self, column: str | int) -> str | None:
        """The name of a column that is given by its position, or by its name in any letter case."""
        names = list(self.cells)
        if not isinstance(column, str):
            return names[column] if column in range(-len(names), len(names)) else None
        close = [name for name in names if folded(name) == folded(column.removeprefix("# "))]
        return column if column in self.cells else close[0] if len(close) == 1 else None


def read_columns(
    path: FilePath,
    header_row: int | None = None,
    sheet: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    allow_gaps: bool = True,
) -> Columns:
    ragged, separator = read_rows(path, sheet, sep, encoding)
    if not ragged:
        raise ValueError("Every cell is empty. Save the file again.")
    width = max(map(len, ragged.values()))
    rows = {n: row + [""] * (width - len(row)) for n, row in ragged.items()}

    numeric = [i for i, cells in enumerate(zip(*list(rows.values())[-200:])) if _numeric(cells)]
    if header_row is None:
        header = _find_header(rows, numeric)
    elif (header := whole("header_row", header_row, least=0)) and header not in rows:
        raise ValueError(f"Row {header} is empty. Set header_row to the row of the column names.")
    start = header + 1 if header else _first_data_row(rows, numeric)
    data = {n: row for n, row in rows.items() if n >= start}
    if repeats := [n for n in data if data[n] == rows.get(header)]:  # as in files that were joined
        warnings.warn(f"Skipped row {listed(map(str, repeats))}: the names again.", stacklevel=3)
        data = {n: row for n, row in data.items() if row != rows[header]}
    if not data:
        raise ValueError("There are no rows of data below the column names. Add some.")
    if not header and header_row is None:
        _check_first_row_is_data(data, numeric)
    if skipped := [n for n in rows if n < (header or start)]:
        which = f"row {skipped[0]}" if len(skipped) == 1 else f"rows {skipped[0]} to {skipped[-1]}"
        title = quoted(" ".join(tidy(cell) for cell in rows[skipped[0]]).strip())
        warnings.warn(f"Skipped {which}, above the table: {title}.", stacklevel=3)
    if (short := _check_lengths({n: ragged[n] for n in data}, rows.get(header))) and allow_gaps:
        message = f"Row {listed(map(str, short))}: too few cells. The last ones count as missing."
        warnings.warn(message, stacklevel=3)
    names = rows.get(header) or [""] * width
    return Columns(_named(names, data, header), list(data), bool(header), separator)


def _numeric(cells: tuple[Cell, ...]) -> bool:
    """Judged by the column's lower half, so that a title and a name do not outvote short data."""
    return mostly_numeric(cells[len(cells) // 2 :])


def _filled(row: list[Cell]) -> int:
    return len(row) - row.count("")


def _length(row: list[Cell]) -> int:
    return next(i + 1 for i in reversed(range(len(row))) if row[i] != "")


def _is_faulty_data(n: int, rows: Rows, numeric: list[int]) -> bool:
    """A row with no numbers may still be data, which must not pass for a title or for names."""
    cells = [rows[n][i] for i in numeric]
    lacking = bool(cells) and all(map(is_missing, cells))
    if lacking and any(cells):
        return True
    below = islice((row for number, row in rows.items() if number > n and row != rows[n]), 200)
    shares_a_label = (a == b != "" for row in below for a, b in zip(row, rows[n]))
    return (lacking or len(cells) == 1) and any(shares_a_label)


def _first_data_row(rows: Rows, numeric: list[int]) -> int:
    for n, row in islice(rows.items(), MAX_TITLE_ROWS):
        if any(map(looks_numeric, row)) or _is_faulty_data(n, rows, numeric):
            return n
    return min(rows)


def _find_header(rows: Rows, numeric: list[int]) -> int:
    """The last wide row of words above the first full row of numbers, or 0 if there is none."""
    usual = Counter(map(_filled, reversed(rows.values()))).most_common(1)[0][0]
    found: list[int] = []
    for n, row in islice(rows.items(), MAX_TITLE_ROWS):
        is_number = [looks_numeric(row[i]) for i in numeric]
        all_gaps = found and all(rows[found[-1]][i] != "" == row[i] for i in numeric)
        if (numeric and (all(is_number) or all_gaps)) or _is_faulty_data(n, rows, numeric):
            break
        if not any(is_number) and _filled(row) >= max(usual - 1, min(usual, 2)):
            found.append(n)
            if not numeric:
                break
    if found[-2:-1] and found[-2] == found[-1] - 1:
        above, last = found[-2:]
        if _filled(rows[above]) == usual >= _filled(rows[last]):
            raise ValueError(
                f"Rows {above} and {last} both look like column names. If row {last} holds units "
                f"or faulty data, delete it. If it holds the names, set header_row to {last}."
            )
    return found[-1] if found else 0


def _check_first_row_is_data(data: Rows, numeric: list[int]) -> None:
    """Names can be numbers, as in "400,500,class". Then "class" is a label that no row shares."""
    first = min(data)
    for i, cells in enumerate(zip(*data.values())):
        counts = Counter(cells[1:])
        repeated = len(counts) > 1 and min(counts.values()) > 1
        if i not in numeric and repeated and cells[0] != "" and cells[0] not in counts:
            raise ValueError(
                f"Row {first} has numbers, but no other row has its {quoted(cells[0])}. Set "
                f"header_row to {first} if it holds the column names, or to 0 if it is data."
            )
    message = f"Read row {first} as data. If it holds the column names, set header_row to {first}."
    warnings.warn(message, stacklevel=4)


def _check_lengths(data: Rows, header: list[Cell] | None) -> list[int]:
    """Refuse a row that is too long, and return those that are too short."""
    lengths = {n: _length(row) for n, row in data.items()}
    usual = Counter(map(len, data.values())).most_common(1)[0][0]
    width = _length(header) if header else min(usual, max(lengths.values()))
    for n, length in lengths.items():
        if length > width:
            raise ValueError(
                f"Row {n} runs to column {length} ({quoted(tidy(data[n][length - 1]))}), but "
                f"{'the names' if header else 'most rows'} stop at column {width}. Remove the "
                "extra value, quote a value that holds the separator, or set sep to the right one."
            )
    return [n for n, row in data.items() if len(row) < width]


def _named(names: list[Cell], data: Rows, header: int) -> dict[str, list[Cell]]:
    columns: dict[str, list[Cell]] = {}
    for place, (typed, cells) in enumerate(zip(names, map(list, zip(*data.values()))), 1):
        if typed != "" or _filled(cells):
            if (name := tidy(typed) or f"column {place}") in columns:
                raise ValueError(f"Row {header} names two columns {quoted(name)}. Rename one.")
            columns[name] = cells
    return columns
