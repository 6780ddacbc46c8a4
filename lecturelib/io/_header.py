"""Finding the table among a file's rows: its column names, its data, and the rows to skip."""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from lecturelib._common.checks import whole
from lecturelib.io._cells import Options, Rows, read_rows
from lecturelib.io._text import FilePath, listed, quoted, warn
from lecturelib.io._values import Cell, folded, is_gap, is_number, mostly_numeric, number, tidy

MAX_TITLE_ROWS = 100
TOTAL = re.compile(r"(?i)\b(totale?s?|totaal|sums?|summ[ae]|somme|gesamt|итого)\b|合計")


@dataclass
class Columns:
    """Each column's cells by its name, and the row of the file that each cell is from."""

    typed: dict[str, list[Cell]]  # exactly as in the file
    row_numbers: list[int]
    options: Options
    has_header: bool = True
    separator: str = ","

    @cached_property
    def cells(self) -> dict[str, list[Cell]]:
        return {name: _cleaned(column, self.options.gaps) for name, column in self.typed.items()}

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        counts = Counter(map(folded, self.typed))
        return {folded(name): name for name in self.typed if counts[folded(name)] == 1}

    def find(self, column: str | int) -> str | None:
        """The name of a column that is given by its position, or by its name in any letter case."""
        if not isinstance(column, str):
            names = list(self.typed)
            return names[column] if column in range(-len(names), len(names)) else None
        # NumPy's "# x" is our "x", and pandas' "Unnamed: 0" is our "column 1".
        ours = re.sub(r"^Unnamed: (\d+)$", lambda found: f"column {int(found[1]) + 1}", column)
        close = self._by_folded_name.get(folded(ours.removeprefix("# ")))
        return column if column in self.typed else close

    def place(self, name: str, index: Any) -> str:
        return f"Row {self.row_numbers[index]}, column {quoted(name)}"


def read_columns(
    path: FilePath, options: Options, allow_gaps: bool = True, names: Collection[str] = ()
) -> Columns:
    """The table in a file. A first row that has all of `names` is certainly the header."""
    typed, separator = read_rows(path, options)
    ragged = {n: row for n, row in typed.items() if any(map(tidy, row))}
    ragged = _without_row_names(_without_comments(ragged, separator), separator)
    if not ragged:
        raise ValueError("Every cell is empty. Save the file again.")
    width = max(map(len, ragged.values()))
    padded = {n: row + [""] * (width - len(row)) for n, row in ragged.items()}
    rows = {n: _cleaned(row, options.gaps) for n, row in padded.items()}
    # Judged by the lower rows, so that a title and a name do not outvote short data.
    lower = list(rows.values())[len(rows) // 2 :][-100:]
    numeric = [i for i, cells in enumerate(zip(*lower)) if mostly_numeric(cells)]

    header_row = options.header_row
    if header_row is None and names and set(names) <= set(rows[min(rows)]):
        header, start = min(rows), min(rows) + 1
    else:
        header, start = _find_start(rows, numeric, header_row)
    data = {n: row for n, row in rows.items() if n >= start}
    if not data:
        raise ValueError("There are no rows of data below the column names. Add some.")
    _warn_skipped({n: padded[n] for n in rows if n < start and n != header}, "above the data")
    names_again = {n: row for n, row in data.items() if numeric and row == rows.get(header)}
    _warn_skipped(names_again, "the names again")
    totals = _totals_row(data, numeric)
    _warn_skipped(totals, "the sums of the rows above")
    kept = [n for n in data if n not in names_again and n not in totals]
    short = _check_lengths({n: ragged[n] for n in kept}, rows.get(header))
    if allow_gaps:
        # An empty row is a row of gaps. A blank line is one only if the table has one column.
        end = max([*data, *(n for n in typed if width == 1 and separator and typed[n])])
        blank = [n for n in range(start, end + 1) if not any(map(tidy, typed[n]))]
        empty = [n for n in blank if len(typed[n]) >= width or width == 1]
        if short or empty:
            warn(f"Row {listed(sorted(short + empty))}: empty or short. Its cells are gaps.")
        kept = sorted(kept + empty)
    named = _named([padded.get(n, [""] * width) for n in [header, *kept]])
    return Columns(named, kept, options, bool(header), separator)


def _cleaned(cells: list[Cell], gaps: Any) -> list[Cell]:
    """Without stray spaces, and empty where `gaps` says. -999 there also matches "−999,00"."""

    def key(cell: Cell) -> Cell:
        value = number(str(cell).replace(",", "."), ".")
        return tidy(cell) if math.isnan(value) else value

    named = set(map(key, [gaps] if isinstance(gaps, str | int | float) else gaps or ()))
    cells = [cell if isinstance(cell, float) else tidy(cell) for cell in cells]
    return ["" if named and key(cell) in named else cell for cell in cells]


def _warn_skipped(rows: Rows, why: str) -> None:
    if rows:
        first = " ".join(map(tidy, rows[min(rows)])).strip()
        warn(f"Skipped row {listed(rows)}, {why}: {quoted(first)}.")


def _filled(row: list[Cell]) -> int:
    return len(row) - row.count("")


def _without_comments(rows: Rows, separator: str) -> Rows:
    """A row that starts with # is a comment, unless it fits the table, as "#ff0000,3" does."""
    first, top = next(((n, row) for n, row in rows.items() if str(row[0])[:1] != "#"), (0, []))
    comments = {}
    for n, row in rows.items():
        misfit = len(row) != len(top) and str(row[0]).startswith("#") and not is_gap(row[0])
        if top and (misfit or re.match("#+ ", separator.join(map(str, row[:2])))):
            comments[n] = row
    # NumPy writes the column names as a comment, just above the numbers.
    if first - 1 in comments and any(map(is_number, top)):
        marked, *rest = rows[first - 1]
        names = rest if marked == "#" else [re.sub("^# (?!of )", "", str(marked)), *rest]
        if len(names) == len(top):
            rows = rows | {first - 1: names}
            del comments[first - 1]
    _warn_skipped(comments, "a comment")
    return {n: row for n, row in rows.items() if n not in comments}


def _without_row_names(rows: Rows, separator: str) -> Rows:
    """R starts each row with a name of its own, for which the header has no cell."""
    header, *data = rows.values() or [[]]
    if {len(row) for row in data} != {len(header) + 1} or not any(row[-1] for row in data):
        return rows
    names = [str(row[0]) for row in data]
    # Among commas, a number before the first comma may be half of a decimal number.
    numbered = any(is_number(name) and (separator == "," or not name.isdigit()) for name in names)
    counted = len(names) > 2 and names == [str(n) for n in range(1, len(names) + 1)]
    if len(set(names)) < len(names) or (numbered and not counted):
        return rows
    warn("Left out the first value of each row, which is R's name for it.")
    return {n: row[-len(header) :] for n, row in rows.items()}


def _find_start(rows: Rows, numeric: list[int], header_row: int | None) -> tuple[int, int]:
    """The row of the column names, or 0 if there is none, and the row where the data start."""
    top = list(islice(rows, MAX_TITLE_ROWS))
    header = _find_header(rows, top, numeric) if header_row is None else header_row
    if whole("header_row", header, least=0) and header not in rows:
        raise ValueError(f"Row {header} is empty. Set header_row to the row of the column names.")
    if header and len(numeric) < 2:  # a word in a single column of numbers may be a faulty value
        return header, header + 1
    below = [n for n in top if n > header]  # the first of them may hold units, or a title
    start = next((n for n in below if _may_be_data(n, rows, numeric, bool(header))), header + 1)
    if not header and header_row is None:
        _check_first_row_is_data({n: row for n, row in rows.items() if n >= start}, numeric)
    return header, start


def _may_be_data(n: int, rows: Rows, numeric: list[int], below_names: bool) -> bool:
    """Even a row without numbers may be data, if it has gaps or a label that later rows share."""
    cells = [rows[n][i] for i in numeric]
    only_gaps = bool(cells) and all(map(is_gap, cells))
    later = islice((row for m, row in rows.items() if m > n and row != rows[n]), 200)
    shared = (a == b != "" for row in later for a, b in zip(row, rows[n]))
    if only_gaps and (below_names or any(cells)):
        return True
    return any(map(is_number, cells)) or ((only_gaps or below_names) and any(shared))


def _find_header(rows: Rows, top: list[int], numeric: list[int]) -> int:
    """The widest in the last run of wide rows of words above the numbers, or 0 if there is none."""
    usual = Counter(map(_filled, reversed(rows.values()))).most_common(1)[0][0]
    run: list[int] = []
    for n in top:
        below_names = bool(run) and _filled(rows[run[-1]]) >= usual
        if _may_be_data(n, rows, numeric, below_names) or (run and not numeric):
            # But a title, such as "Run 3 of 9", can have a number too.
            if below_names or all(is_number(rows[n][i]) or is_gap(rows[n][i]) for i in numeric):
                break
        elif _filled(rows[n]) >= max(usual - 1, min(usual, 2)) or "" not in rows[n][1:]:
            run = [*run, n] if n - 1 in run else [n]
    header = max(run, key=lambda n: _filled(rows[n]), default=0)
    if len(numeric) > 1 and run and header != run[-1]:
        raise ValueError(
            f"Rows {listed(run)} all look like column names. Set header_row to the one that holds "
            f"them, such as {header}. The others are then skipped."
        )
    return header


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
    warn(f"Read row {first} as data. If it holds the column names, set header_row to {first}.")


def _totals_row(data: Rows, numeric: list[int]) -> Rows:
    """The last row, if it holds sums. Without a word such as "Total", every sum must be there."""
    *above, last = data.values()

    def is_sum(i: int, mark: str) -> bool:
        values = (number(row[i], mark) for row in above)
        total = sum(value for value in values if not math.isnan(value))
        return total != 0 and math.isclose(total, number(last[i], mark), rel_tol=1e-3)

    labelled = any(TOTAL.search(str(cell)) for cell in last)
    sums = (is_sum(i, ".") or is_sum(i, ",") for i in numeric)
    is_total = any(sums) if labelled else len(above) >= 10 and len(numeric) > 1 and all(sums)
    return {max(data): last} if is_total else {}


def _check_lengths(data: Rows, header: list[Cell] | None) -> list[int]:
    """Refuse a row that is too long, and return those that are too short."""
    width = Counter(map(len, data.values())).most_common(1)[0][0]
    if header:
        width = max(place for place, name in enumerate(header, 1) if name != "")
    for n, row in data.items():
        if extra := "".join(map(tidy, row[width:])):
            raise ValueError(
                f"Row {n} has {quoted(extra)} past the table's last column, {width}. Remove it, "
                "quote a value that holds the separator, or set sep to the right one."
            )
    return [n for n, row in data.items() if len(row) < width]


def _named(table: list[list[Cell]]) -> dict[str, list[Cell]]:
    """The columns by the names in the first row, but for those that are wholly empty."""
    columns: dict[str, list[Cell]] = {}
    for place, column in enumerate(zip(*table), 1):
        name = tidy(column[0]) or f"column {place}"
        if name in columns:
            raise ValueError(f"Two columns are named {quoted(name)}. Rename one.")
        if any(map(tidy, column)):
            columns[name] = list(column[1:])
    return columns
