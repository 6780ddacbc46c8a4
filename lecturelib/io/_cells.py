"""From a text table or a workbook to rows of cells. Nothing is interpreted yet."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lecturelib.io._text import MAX_BYTES, MAX_FEATURES, FilePath, check_size, read_bytes, read_text

Cell = str | float  # only a workbook gives floats; an empty cell is ""
Rows = dict[int, list[Cell]]  # the rows that are not blank, by their numbers from 1

MAX_CELLS = 5_000_000  # each is a Python object while it is read
WORKBOOK = b"PK\x03\x04"
NOT_TABLES = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"%PDF": "a PDF",
    rb"\x1f\x8b|BZh\d|\xfd7zXZ|7z\xbc\xaf": "a compressed file",
    rb"PAR1|\x93NUMPY|\x89HDF|SQLite format|MATLAB \d|\x80[\x02-\x05]": "another program's data",
    rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[{\[])': "JSON",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml)": "a web page or XML",
}


def read_rows(
    path: FilePath, sheet: str | None, sep: str | None, encoding: str | None
) -> tuple[Rows, str]:
    """The rows, and the separator between their cells, which for a workbook is ""."""
    content = read_bytes(path)
    for start, kind in NOT_TABLES.items():
        if re.match(start, content):
            raise ValueError(f"It is {kind}, and not a table. Save the table as CSV or .xlsx.")
    if content.startswith(WORKBOOK):
        return _workbook_rows(content, sheet), ""
    return _text_rows(read_text(path, encoding), sep)


def _text_rows(text: str, sep: str | None) -> tuple[Rows, str]:
    if sep is not None and not (isinstance(sep, str) and re.fullmatch(r'[^"\r\n]', sep)):
        raise ValueError(f"sep must be one character, or ' ' for runs of spaces, not {sep!r}.")
    # Excel's "sep=;" and the fences of a pasted block are blanked, which keeps the row numbers.
    hint = re.match(r'"?sep=([,;\t|])"?\n', text)
    text = re.sub(r"(?m)^```\w*$", "", text[hint.end() - 1 :] if hint else text)
    check_size(text.count("\n"), MAX_CELLS // 2, "lines")
    sep = sep or (hint[1] if hint else _separator(text))
    if sep == " ":
        text = re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]+", " ", text))
    text = re.sub(r"(?m)^# (?!of )", "", text) if text[0] == "#" else text  # NumPy's header
    lines = text.removesuffix("\n").split("\n")
    width = max(line.count(sep) for line in lines) + 1
    check_size(width, MAX_FEATURES, "columns")
    check_size(width * len(lines), MAX_CELLS, "cells")
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(
        (f"{line}\n" for line in [*lines, ""]), delimiter=sep, skipinitialspace=True
    )
    *found, last = ([_cell(cell) for cell in row] for row in reader)
    if last:  # it has swallowed the empty line that was added
        raise ValueError(f"Row {len(found) + 1} opens a quotation mark and never closes it.")
    rows = {number: row for number, row in enumerate(found, 1) if any(row)}
    return _without_row_names(rows, text, sep), sep


def _separator(text: str) -> str:
    """The one that cuts most lines into the same number of cells. Titles are at the other end."""
    unquoted = re.sub(r'"[^"\n]*"', "q", "\n".join(text.rstrip(",; \t\n").rsplit("\n", 200)[-200:]))
    lines = [" ".join(filter(None, line.strip().split(" "))) for line in unquoted.split("\n")]

    def agreement(mark: str) -> int:
        return max(Counter(line.count(mark) for line in lines if mark in line).values(), default=0)

    best = max("\t;,", key=agreement)
    spaced = [line.split() for line in lines if len(line.split()) > 1]
    if not agreement(best) and len(spaced) < min(len(lines), 2):
        return ","  # one column, whose name may hold a space
    if best == ",":  # in "1,5 2,5" the commas are decimal
        words = [word for line in spaced[len(spaced) // 2 :] for word in line if "," in word]
        decimal = all(re.fullmatch(r"[-+−]?\d+,\d+([eE][-+]?\d+)?", word) for word in words)
        if decimal and len(spaced) >= agreement(","):
            return " "
    aligned = len(re.findall(r"\d\.?  +[-\d]", unquoted)) >= len(spaced) - 1
    if best == "\t" and (aligned or len(spaced) > agreement("\t")):  # tabs and spaces mixed
        even = len({len(words) for words in spaced}) == 1 and not re.search(r"\t *\t", unquoted)
        if even or agreement("\t"):
            return " " if even else best
    return best if 2 * agreement(best) > agreement(" ") else " "


def _without_row_names(rows: Rows, text: str, sep: str) -> Rows:
    """R starts each row with a name, in quotes or counted from 1, that the header leaves out."""
    header, *data = rows.values() or [[]]
    if {len(row) for row in data} != {len(header) + 1} or not any(row[-1] for row in data):
        return rows
    names = [row[0] for row in data]
    counted = sep != "," and names == [str(n + 1) for n in range(len(data))]
    if not (counted or text.count('\n"') == len(set(names)) == len(data)):
        return rows
    warnings.warn("Left out the first value of each row, which is R's name for it.", stacklevel=6)
    return {number: row[-len(header) :] for number, row in rows.items()}


def sheet_names(path: FilePath) -> list[str]:
    """The names of a workbook's sheets. Any other file has none."""
    if not (content := read_bytes(path)).startswith(WORKBOOK):
        return []
    with _workbook(content) as pages:
        return list(pages)


@contextmanager
def _workbook(content: bytes) -> Iterator[dict[str, Any]]:
    """Not by pandas, which fills in the rectangle up to a stray cell before it can be refused."""
    import openpyxl

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked <= MAX_BYTES:
            with warnings.catch_warnings(action="ignore"):  # about styles, which are not used
                book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
                yield {page.title: page for page in book.worksheets}
    except Exception as error:  # a broken workbook can fail in zlib, in the XML or in openpyxl
        cure = "Unpack it, or save the table as .xlsx or CSV."
        raise ValueError(f"It is a zip and not a table, or a damaged workbook. {cure}") from error
    check_size(unpacked, MAX_BYTES, "bytes when unpacked")


def _workbook_rows(content: bytes, sheet: str | None) -> Rows:
    """The named sheet, or else the first that holds a table."""
    sheets, size = {}, 0
    with _workbook(content) as pages:
        for name, page in pages.items():
            if sheet in (None, name) and size <= MAX_CELLS:
                sheets[name], cells = _sheet_rows(page, MAX_CELLS - size)
                size += cells
    check_size(size, MAX_CELLS, "cells or more, counting the empty ones between them")
    if not sheets:
        raise ValueError(f"There is no sheet {sheet!r}. Set sheet to one of {list(pages)}.")
    used = [name for name, rows in sheets.items() if rows] or list(sheets)[:1]
    chosen = next((name for name in used if _holds_a_table(sheets[name])), used[0])
    if len(used) > 1:
        message = f"Read the sheet {chosen!r}. To read another, set sheet to one of {used}."
        warnings.warn(message, stacklevel=5)
    return sheets[chosen]


def _sheet_rows(page: Any, most: int) -> tuple[Rows, int]:
    """The rows, all of one width, and their count of cells. It gives up past `most`."""
    page.reset_dimensions()  # some programs record them wrongly
    rows, width = {}, 0
    for number, values in enumerate(page.iter_rows(values_only=True), 1):
        row = [_cell(value) for value in values]
        while row and row[-1] == "":
            row.pop()
        if row:
            rows[number], width = row, max(width, len(row))
        if width * len(rows) > most:
            return {}, width * len(rows)
    return {n: row + [""] * (width - len(row)) for n, row in rows.items()}, width * len(rows)


def _cell(value: Any) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return "" if value is None else str(value).strip().strip("\u200b\u200e\u200f\u2060\ufeff")


def _holds_a_table(rows: Rows) -> bool:
    wide = [row for row in rows.values() if len(row) - row.count("") > 1]
    return len(wide) > 1 and any(isinstance(cell, float) for row in wide for cell in row)
