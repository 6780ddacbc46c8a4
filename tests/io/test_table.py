import csv
import datetime
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pytest

from lecturelib import read_table
from lecturelib._common.files import COURSE_ROOT
from lecturelib.datasets import motorcycle, sonar
from lecturelib.io import _text

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HEAD, BODY = "size,café,kind\n", "1.5,-2,rock\n0.25,30,metal\n3,4.5,rock\n7,8,metal\n9,1,rock\n"
CLEAN = HEAD + BODY
X = [[1.5, -2], [0.25, 30], [3, 4.5], [7, 8], [9, 1]]
Y = ["rock", "metal", "rock", "metal", "rock"]
ROWS = [["size", "café", "kind"], *([*x, y] for x, y in zip(X, Y))]
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "spaces": "   "}


def assert_clean(table, names=("size", "café")):
    assert (table.X.tolist(), table.y.tolist(), table.feature_names) == (X, Y, list(names))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SAME = {
    **{name: CLEAN.replace(",", mark) for name, mark in SEPARATORS.items()},
    **{
        f"decimal commas, {name}": CLEAN.replace(",", mark).replace(".", ",")
        for name, mark in list(SEPARATORS.items())[1:]
    },
    **{
        code: CLEAN.encode(code)
        for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
    },
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n  "),
    "no-break spaces": CLEAN.replace("rock", "rock\xa0"),
    "tabs and spaces": HEAD.replace(",", " ") + BODY.replace(",", "\t", 3).replace(",", " "),
    "indented": "  " + CLEAN.replace(",", "  ").replace("\n", " \n\n "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "leading separators": "," + CLEAN.replace("\n", "\n,"),
    "all quoted": "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"')
    .replace("0.25", '"0,25"')
    .replace("4.5", '"4,5"'),
    "Excel's hint": "sep=|\n" + CLEAN.replace(",", "|"),
    "NumPy's header": "# " + CLEAN.replace(",", " "),
    "pasted with its fence": f"```csv\n{CLEAN}```\n",
    "other spellings": CLEAN.replace("-2", "−2.").replace("30", "+3E1").replace("0.25", ".25"),
    "separate accent": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_as_people_save_them(file, content):
    assert_clean(read_table(file(content)))


@pytest.mark.parametrize("mark", SEPARATORS.values(), ids=SEPARATORS)
@pytest.mark.parametrize("title", ["Samples\n", "Run 3, by Ann; 2 May\n\n", "# a: 1\n# b: 2\n\n"])
def test_a_title_is_skipped_with_a_warning(file, title, mark):
    with pytest.warns(UserWarning, match="Skipped row 1"):
        assert_clean(read_table(file(title + CLEAN.replace(",", mark))))


@pytest.mark.parametrize("mark", SEPARATORS.values(), ids=SEPARATORS)
def test_no_header(file, mark):
    path, names = file(BODY.replace(",", mark)), ["column 1", "column 2"]
    with pytest.warns(UserWarning, match="row 1 as data"):
        assert_clean(read_table(path), names)
    assert_clean(read_table(path, header_row=0), names)
    with pytest.warns(UserWarning, match="Skipped row 1"):
        assert_clean(read_table(file("Samples\n" + BODY.replace(",", mark)), header_row=0), names)


def test_numbers_as_names(file):
    assert_clean(read_table(file("400,500,kind\n" + BODY), header_row=1), ["400", "500"])


def test_an_unnamed_column_of_measurements_is_kept(file):
    assert_clean(read_table(file(CLEAN.replace("size", ""))), ["column 1", "café"])


@pytest.mark.parametrize("target", ["kind", " KIND ", 0, -3, np.int64(0)])
def test_target_by_name_or_position(file, target):
    table = read_table(file("".join(f"{c},{a},{b}\n" for a, b, c in ROWS)), target)
    assert_clean(table)
    assert table.target_name == "kind"


def test_columns_that_are_left_out_need_not_be_usable(file):
    path = file("who,x,gaps,y\nAnn,1,,0.5\nBo,2,3,1.5\n")
    table = read_table(path, features=["X"])
    assert (table.X.tolist(), table.y.tolist()) == ([[1], [2]], [0.5, 1.5])


@pytest.mark.parametrize(
    "cells, y, kind",
    [
        (["1", "+1", "-1.0"], [1, 1, -1], "i"),
        (["1", "2.5", "3"], [1, 2.5, 3], "f"),
        (["yes", "True", "Na"], ["yes", "True", "Na"], "U"),
        (["big rock", '"a, b"', "<b>$5$"], ["big rock", "a, b", "<b>$5$"], "U"),
    ],
)
def test_targets_keep_their_type(file, cells, y, kind):
    table = read_table(file("x,y\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))))
    assert (table.y.tolist(), table.y.dtype.kind) == (y, kind)


def test_thousands_need_the_decimal_mark_to_be_named(file):
    path = file("x;y\n1,200;1\n15,300;2\n")
    with pytest.raises(ValueError, match="Row 2, column 'x': '1,200' can be read in two ways"):
        read_table(path)
    assert read_table(path, decimal=",").X.tolist() == [[1.2], [15.3]]
    assert read_table(path, decimal=".").X.tolist() == [[1200], [15300]]
    assert read_table(file("x;y\n1.234,5;1\n2 000;2\n"), decimal=",").X.tolist() == [
        [1234.5],
        [2000],
    ]


@pytest.mark.parametrize(
    "content, options, message",
    [
        (CLEAN.replace("30", ""), {}, "Row 3, column 'café': The value is missing. Fill it in"),
        (CLEAN.replace("30", "n/a"), {}, "Row 3, column 'café': 'n/a' marks a missing value"),
        (CLEAN.replace("metal", "?"), {}, "Row 3, column 'kind': '.' marks a missing value"),
        (CLEAN.replace("30", "inf"), {}, "Row 3, column 'café': 'inf' is not a plain number"),
        (CLEAN.replace("30", "1e999"), {}, "Row 3, column 'café': '1e999' is too large"),
        ("\n" + CLEAN.replace("\n7", "\n\n7 kg"), {}, "Row 7, column 'size': '7 kg'"),
        (CLEAN, {"target": 0}, "Row 2, column 'kind': 'rock' is text.*leave it out"),
        (CLEAN + "1,2\n", {}, "Row 7, column 'kind': The value is missing"),
        (CLEAN + "1,2,rock,4\n", {}, "Row 7 has '4' past the table's last column, 3"),
        ("x,y\n1,5,2\n2,5,3\n", {}, "Row 2 has '2' past the table's last column"),
        ("x,y\n1,2\n2,3\n3,lots\n4,5\n", {}, "Row 4, column 'y': 'lots'"),
        ("x;y\n1.5;1\n2,5;2\n3.5;3\n", {}, "Row 3, column 'x': '2,5' .* lacks .* decimal mark"),
        ("x;y\n1.200;1\n15.300;2\n", {}, "two ways"),
        (HEAD + "cm,kg,\n" + BODY, {}, "Rows 1, 2 all look like column names"),
        ("400,500,kind\n" + BODY, {}, "header_row to 1 if it holds the column names"),
        ("0,1,y\n1,2,3\n4,5,6\n", {"header_row": 0}, "Row 1, column 'column 3'.*header_row to 1"),
        (",,rock\n" + BODY, {"header_row": 0}, "Row 1, column 'column 1': The value is missing"),
        (HEAD + "NA,NA,rock\n" + BODY, {}, "Row 2, column 'size': 'NA' marks a missing"),
        (CLEAN.replace("café", "size"), {}, "Two columns are named 'size'"),
        (CLEAN.replace("metal", '"metal', 1), {}, "Row 3 opens a quotation mark"),
        (CLEAN.replace("metal", '"metal'), {}, "Row 3, column 'kind'.*has a line break"),
        (CLEAN, {"target": "sort"}, "no column 'sort'.*'size', 'café', 'kind'"),
        (CLEAN, {"target": 3}, "position from 0 to 2"),
        (CLEAN, {"features": ["kind"]}, "not the target"),
        (CLEAN, {"features": []}, "at least one feature"),
        (CLEAN, {"header_row": 9}, "Row 9 is empty"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        ("1 1:0.5 2:3\n-1 1:2 2:4\n", {"header_row": 0, "target": 0}, "use read_libsvm"),
        ("x\n1\n2\n", {}, "only one column"),
        (HEAD, {}, "no rows of data"),
        (",,\n,,\n", {}, "Every cell is empty"),
        ("", {}, "empty"),
        pytest.param('x,y\n1,"' + "a" * 200_000 + '"', {}, "Row 2 has a cell of over", id="long"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "not text: its type is image/png"),
        (b"x,y\n1,2\n3,\0\n", {}, "not text"),
        (b"x,y\n1,\x81\n", {"encoding": "utf-8"}, "not utf-8 text. Set encoding"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "not text.*or as .xlsx"),
        (b"PK\x03\x04cut short", {}, "workbook cannot be read"),
    ],
)
def test_refusals_name_the_place_and_the_cause(file, content, options, message):
    with pytest.raises(ValueError, match=f"^data.txt: .*{message}"):
        read_table(file(content), **options)


@pytest.mark.parametrize("first", ["NA,rock", ",rock", "2,"])
def test_a_faulty_first_row_does_not_pass_for_a_header(file, first):
    with pytest.warns(match="row 1 as data"), pytest.raises(ValueError, match="Row 1, column"):
        read_table(file(first + "\n1,rock\n2,metal\n3,rock\n4,metal\n"))


def test_the_csv_modules_limit_is_left_alone(file):
    before = csv.field_size_limit(1000)
    try:
        assert_clean(read_table(file(CLEAN)))
    finally:
        assert csv.field_size_limit(before) == 1000


def test_wrong_paths(tmp_path):
    with pytest.raises(FileNotFoundError, match="no file .*absent.csv"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(FileNotFoundError, match="no file"):
        read_table(tmp_path)


def test_workbooks(tmp_path):
    path = tmp_path / "book.XLSX"
    assert_clean(read_table(workbook(path, a=ROWS, empty=[])))
    assert_clean(read_table(workbook(path, a=[[], *([None, *map(str, row)] for row in ROWS)])))
    workbook(path, notes=[["About this"]], data=ROWS, more=[["x", "y"], [1, 2]])
    with pytest.warns(UserWarning, match="Read the sheet 'data'"):
        assert_clean(read_table(path))
    assert read_table(path, sheet="more").y.tolist() == [2]
    with pytest.raises(ValueError, match="no sheet 'less'.*'notes', 'data', 'more'"):
        read_table(path, sheet="less")


@pytest.mark.parametrize("cell", [datetime.date(2024, 5, 1), "#DIV/0!", None, True])
def test_workbook_cells_that_are_not_numbers(tmp_path, cell):
    with pytest.raises(ValueError, match="Row 7, column 'size'"):
        read_table(workbook(tmp_path / "book.xlsx", a=[*ROWS, [cell, 1, "rock"]]))


def test_limits(file, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="200,001 columns, and the limit is 100,000"):
        read_table(file("1," * 200_000 + "1\n"))
    with pytest.raises(ValueError, match="cells, and the limit is 5,000,000"):
        read_table(file("1," * 9_999 + "1\n" + "1,2\n" * 1000))
    with pytest.raises(ValueError, match="cells, counting the empty ones"):
        read_table(workbook(tmp_path / "stray.xlsx", a=[[1, 2]] * 400 + [{"XFD": 1}]))
    monkeypatch.setattr(_text, "MAX_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("sheet.xml", "0" * 20_000)
    with pytest.raises(ValueError, match="20,000 bytes when unpacked"):
        read_table(tmp_path / "packed.xlsx")
    monkeypatch.setattr(_text, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match="bytes, and the limit is 10"):
        read_table(file(CLEAN))


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_come_back_exactly(file, seed):
    random = np.random.RandomState(seed)
    values = random.normal(size=random.randint(2, 9, 2)) * 10.0 ** random.randint(-9, 9)
    mark = list(SEPARATORS.values())[seed % 4]
    rows = [[f"v{i}" for i in range(values.shape[1])], *values.tolist()]
    text = "".join(mark.join(map(str, row)) + "\n" for row in rows)
    table = read_table(file(text.replace(".", ",") if seed > 5 and mark != "," else text))
    assert np.array_equal(np.column_stack([table.X, table.y]), values)


@pytest.mark.parametrize("loader", [motorcycle, sonar])
def test_shipped_tables(loader):
    table, (X, y) = read_table(COURSE_ROOT / "data" / f"{loader.__name__}.csv"), loader()
    assert np.array_equal(table.X, X) and np.array_equal(table.y, y)


def test_the_package_imports_without_the_table_libraries():
    blocked = "import sys; sys.modules.update(pandas=None, openpyxl=None); import lecturelib.io"
    assert subprocess.run([sys.executable, "-c", blocked]).returncode == 0
