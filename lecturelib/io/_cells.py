"""From a text table or a workbook to rows of cells, as they were typed."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lecturelib.io import _text
from lecturelib.io._text import FilePath, check_size, listed, warn
from lecturelib.io._values import Cell, is_number

Rows = dict[int, list[Cell]]  # by their numbers in a spreadsheet, from 1

MAX_CELLS = 5_000_000  # each is a Python object while it is read
ZIP_START = b"PK\x03\x04"


@dataclass(frozen=True)
class Options:
    """How to read a table. `read_frame` explains each option."""

    header_row: int | None = None
    decimal: str | None = None
    sheet: str | None = None
    sep: str | None = None
    encoding: str | None = None
    as_typed: bool = False
    gaps: Iterable[str | float] = ()


def read_rows(path: FilePath, options: Options) -> tuple[Rows, str]:
    """The rows, and the separator between their cells, which for a workbook is ""."""
    content = _text.read_bytes(path)
    if content.startswith(ZIP_START):
        return _workbook_rows(content, options.sheet), ""
    return _text_rows(_text.read_text(path, options.encoding), options.sep)


def _text_rows(text: str, sep: str | None) -> tuple[Rows, str]:
    if sep is not None and not (isinstance(sep, str) and re.fullmatch(r'[^"\r\n]', sep)):
        raise ValueError(f"sep must be one character, or ' ' for runs of spaces, not {sep!r}.")
    if re.match(r'(?i)\s*(\{\s*"|\[\s*[{\[]|<[!?]|<html|<table|(%.*\n+)*+@relation)', text):
        raise ValueError("It is JSON, HTML, XML or ARFF. Save the table as CSV or .xlsx.")
    # Excel's "sep=;" and the fences of a pasted block are blanked, which keeps the row numbers.
    hint = re.match(r'"?sep=([,;\t|])"?\n', text)
    text = re.sub(r"(?m)^```\w*$", "", text[hint.end() - 1 :] if hint else text)
    check_size(text.count("\n"), MAX_CELLS // 2, "lines")
    sep = sep or (hint[1] if hint else _separator(text))
    if sep == " ":
        text = re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]+", " ", text))
    lines = [f"{line}\n" for line in [*text.split("\n"), ""]]
    width = max(line.count(sep) for line in lines) + 1
    check_size(width, _text.MAX_FEATURES, "columns")
    check_size(width * text.count("\n"), MAX_CELLS, "cells")
    rows: Rows = {}
    try:
        for number, row in enumerate(csv.reader(lines, delimiter=sep, skipinitialspace=True), 1):
            rows[number] = list(row)
    except csv.Error:
        fault = f"has a cell of over {csv.field_size_limit():,} characters, or an unclosed quote"
        raise ValueError(f"Row {len(rows) + 1} {fault}. Correct it.") from None
    if rows[len(rows)]:  # it has swallowed the empty line that was added
        raise ValueError(f"Row {len(rows)} opens a quotation mark and never closes it. Close it.")
    return rows, sep


def _separator(text: str) -> str:
    """The one that cuts most lines into the same number of cells."""
    text = re.sub(r"(?m)^#.*\n", "", text).rstrip(",; \t\n") or text
    last_lines = "\n".join(text.strip("\n").rsplit("\n", 200)[-200:])  # titles are at the other end
    unquoted = re.sub(r'"[^"\n]*"', "q", last_lines)
    lines = [re.sub(" +", " ", line.strip()) for line in unquoted.split("\n") if line.strip()]

    def agreement(mark: str) -> int:
        return max(Counter(line.count(mark) for line in lines if mark in line).values(), default=0)

    best = max("\t;,", key=agreement)
    spaced = [line.split() for line in lines if len(line.split()) > 1]
    if not agreement(best):  # either spaces separate the cells, or there is one column of text
        numbers = sum(map(is_number, spaced[-1])) if spaced else 0
        is_table = numbers > 1 or agreement(" ") == len(lines) or (numbers and " " in lines[0])
        return " " if is_table else ","
    if best == ",":  # in "1,5 2,5" the commas are decimal
        words = [word for line in spaced[len(spaced) // 2 :] for word in line if "," in word]
        decimal = all(re.fullmatch(r"[-+−]?\d+,\d+([eE][-+]?\d+)?", word) for word in words)
        if decimal and len(spaced) >= agreement(","):
            return " "
    aligned = len(re.findall(r"\d\.?  +[-\d]", unquoted)) >= len(spaced) - 1
    if best == "\t" and (aligned or len(spaced) > agreement("\t")):  # tabs and spaces are mixed
        even = len({len(words) for words in spaced}) == 1 and not re.search(r"\t *\t", unquoted)
        return " " if even else best
    return best if 2 * agreement(best) > agreement(" ") else " "


def sheet_names(path: FilePath) -> list[str]:
    """The names of a workbook's sheets. Any other file has none."""
    content = _text.read_bytes(path)
    return list(_load_sheets(content, read_only=True)) if content.startswith(ZIP_START) else []


def _load_sheets(content: bytes, **options: bool) -> dict[str, Any]:
    """Not by pandas, which fills in the rectangle up to a stray cell before it can be refused."""
    import openpyxl

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        check_size(unpacked, _text.MAX_BYTES, "bytes when unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not used
            book = openpyxl.load_workbook(io.BytesIO(content), **options)
    except KeyError as error:
        raise ValueError("It is a zip, not a workbook. Unpack it, or save it as .xlsx.") from error
    except Exception as error:  # a broken workbook can fail in zlib, in the XML or in openpyxl
        cause = str(error).split("\n")[0].rstrip(".")
        raise ValueError(f"The workbook cannot be read: {cause}. Save it as CSV.") from error
    if not book.worksheets:
        raise ValueError("It is Strict Open XML, or has no sheets. Save it as plain .xlsx or CSV.")
    return {page.title: page for page in book.worksheets}


def _workbook_rows(content: bytes, sheet: str | None) -> Rows:
    """The named sheet, or else the first that holds a table."""
    pages = _load_sheets(content, data_only=True)
    if sheet is not None and sheet not in pages:
        raise ValueError(f"There is no sheet {sheet!r}. Set sheet to one of {list(pages)}.")
    sizes = {name: p.max_row * p.max_column for name, p in pages.items() if sheet in (None, name)}
    check_size(sum(sizes.values()), MAX_CELLS, "cells, counting the empty ones between them")
    used = [name for name in sizes if sizes[name] > 1] or list(sizes)
    chosen = next((name for name in used if _holds_a_table(pages[name])), used[0])
    if len(used) > 1:
        warn(f"Read the sheet {chosen!r}. To read another, set sheet to one of {used}.")
    page = pages[chosen]
    for row in _load_sheets(content, read_only=True)[chosen].iter_rows():
        for formula in (page[cell.coordinate] for cell in row if cell.data_type == "f"):
            if formula.value is None and formula.data_type == "n":
                cure = "Open the workbook in a spreadsheet program, and save it."
                raise ValueError(f"The formula in {formula.coordinate} has no value yet. {cure}")
    if hidden := [n for n, row in page.row_dimensions.items() if row.hidden]:
        warn(f"Read the hidden row {listed(hidden)} too. To leave a row out, delete it.")
    rows = {n: list(map(_workbook_cell, values)) for n, values in enumerate(page.values, 1)}
    for merged in page.merged_cells.ranges:  # downwards only, so that a title stays one cell
        for number, column in merged.left:
            rows[number][column - 1] = rows[merged.min_row][column - 1]
    return rows


def _workbook_cell(value: Any) -> Cell:
    from openpyxl.utils.escape import unescape  # Excel writes a carriage return as _x000D_

    if type(value) in (int, float):
        return float(value)
    return "" if value is None else unescape(str(value))


def _holds_a_table(page: Any) -> bool:
    wide = [row for row in page.values if len(row) - row.count(None) > 1]
    return len(wide) > 1 and any(type(value) in (int, float) for row in wide for value in row)
