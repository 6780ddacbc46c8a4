"""Tables that tempt a reader into a wrong answer. Each refusal's cure is followed."""

import bz2
import io
import re
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lecturelib.io import read_frame, read_libsvm, read_table
from tests.io.test_frame import columns
from tests.io.test_table import workbook

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def read(path, warning=None, **options):
    """The frame's columns. There must be this warning, or else none."""
    with pytest.warns(UserWarning, match=warning) if warning else warnings.catch_warnings():
        return columns(read_frame(path, **options))


def beside_numbers(cells, sep=","):
    return f"x{sep}k\n" + "".join(f"{n}.5{sep}{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    "labels, warning",
    [
        (["AA", "Aa", "aa"], "separate labels 'AA', 'Aa', 'aa'"),
        (["mW", "MW", "kW"], "separate labels 'MW', 'mW'"),
        (["038.1", "038.10", "38.1"], "codes such as '038.1'"),
        (["02134", "2134", "94110"], "codes such as '02134'"),
        (["1234567890123456789", "1234567890123456788"], "codes"),
        (["NA", "DE", "FR"], "'NA' in the column 'k' as a label"),
        (["null", "alt", "null"], "'null' in the column 'k' as a label"),
        (["+", "-", "+"], "'-' in the column 'k' as a label"),
        (["None", "mild", "Na"], "'None' in the column 'k' as a label"),
    ],
)
def test_distinct_labels_stay_distinct(file, labels, warning):
    path = file(beside_numbers(labels))
    assert read(path, warning)["k"] == labels
    with pytest.warns(UserWarning, match=warning):
        assert read_table(path).y.tolist() == labels


def test_na_among_labels_is_a_gap_if_the_numbers_have_it_too_or_gaps_names_it(file):
    assert read(file("x,k\n1,oak\nNA,elm\n3,NA\n"))["k"] == ["oak", "elm", None]
    assert read(file("x,k\n1,DE\nNA,FR\n3,NA\n"), "as a label")["k"] == ["DE", "FR", "NA"]
    assert read(file("x,k\n1,oak\n3,NA\n"), gaps=["NA"])["k"] == ["oak", None]


def test_a_padded_feature_is_a_number(file):
    assert read_table(file("month,y\n01,2\n11,3\n")).X.tolist() == [[1], [11]]


@pytest.mark.parametrize("savings", [1, 3])
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_saved_index_is_no_feature(file, savings, shuffled):
    frame = pd.DataFrame({"a": np.arange(12) % 5 / 4, "k": ["x"] * 6 + ["y"] * 6})
    text = frame.sample(frac=1, random_state=0).to_csv() if shuffled else frame.to_csv()
    for _ in range(savings - 1):
        text = pd.read_csv(io.StringIO(text)).to_csv()
    assert list(read(file(text), "saved index")) == ["a", "k"]
    with pytest.warns(UserWarning, match="Left out 'column 1'.*name it in features"):
        assert read_table(file(text)).feature_names == ["a"]
    assert read_table(file(text), features=["column 1", "a"]).X.shape == (12, 2)


def test_the_index_of_a_single_column(file):
    assert read(file(pd.Series([1.5, 2], name="x").to_csv()), "saved index") == {"x": [1.5, 2]}


@pytest.mark.parametrize("name, first, kept", [("n", 1, 0), ("Case ID", 501, 0), ("year", 1990, 1)])
def test_a_column_that_counts_the_rows_is_no_feature_but_years_are(file, name, first, kept):
    path = file(f"{name},a,k\n" + "".join(f"{first + n},{n % 3},x\n" for n in range(12)))
    with warnings.catch_warnings() if kept else pytest.warns(UserWarning, match="an index"):
        assert read_table(path).feature_names == [name] * kept + ["a"]


@pytest.mark.parametrize("gap", ["-", "–", ".", "None", "-nan", "n.a.", "#NV", "NULL", "#DIV/0!"])
@pytest.mark.parametrize("row", [0, 1, 2])
def test_spellings_of_a_gap_among_numbers(file, gap, row):
    cells = [gap if n == row else n for n in range(3)]
    expected = [None if n == row else n for n in range(3)]
    assert read(file(beside_numbers(cells)))["k"] == expected
    assert read(file("k\n" + "\n".join(map(str, cells))))["k"] == expected


@pytest.mark.parametrize("nines", [-999, -99.99, 9999])
def test_nines_far_from_the_other_numbers_are_named(file, nines):
    path = file(beside_numbers([11.8, nines, 13.4]))
    assert read(path, f"'k', {nines} is far.*add it to gaps")["k"] == [11.8, nines, 13.4]
    assert read(path, gaps=[nines])["k"] == read(path, gaps=str(nines))["k"] == [11.8, None, 13.4]
    assert read(file(beside_numbers([3, 99, 61])))["k"] == [3, 99, 61]


def test_a_word_among_numbers_is_cured_by_gaps(file):
    path = file("age,k\nunknown,a\n30,b\n40,c\n")
    assert read(path, "'age' as text. Row 2.*add it to gaps")["age"] == ["unknown", "30", "40"]
    assert read(path, gaps=["unknown"])["age"] == [None, 30, 40]


@pytest.mark.parametrize(
    "content, thousands",
    [
        ("Kapitel;k\n1.1;1.200\n1.2;950\n2.1;12.000\n", [1200, 950, 12000]),
        ("Kapitel\tk\n1.1\t1.200\n1.2\t950\n", [1200, 950]),
        ("x\tk\n1\t1.200\n2\t12.000\n", [1200, 12000]),
    ],
)
def test_a_point_that_may_mark_thousands_is_asked_about(file, content, thousands):
    with pytest.raises(ValueError, match="'1.200' can be read in two ways. Set decimal"):
        read_frame(file(content))
    assert read(file(content), decimal=".")["k"][0] == 1.2
    with warnings.catch_warnings(action="ignore"):  # that the chapters are text
        assert read(file(content), decimal=",")["k"] == thousands


@pytest.mark.parametrize(
    "cells, sep, values",
    [
        (['"$1,200.50"', "$3"], ",", [1200.5, 3]),
        (['"1,234,567"', '"1,200"'], ",", [1234567, 1200]),
        (['"1,200"', "950"], ",", [1200, 950]),
        (["1.200", "950"], ",", [1.2, 950]),
        (["1.200", "2.350"], "\t", [1.2, 2.35]),
        (["1.250,5", "1.200"], ";", [1250.5, 1200]),
        (["1 250,5", "1\u202f200"], ";", [1250.5, 1200]),
        (["1'250.5", "3"], ";", [1250.5, 3]),
    ],
)
def test_thousands_that_are_not_in_doubt(file, cells, sep, values):
    assert read(file(beside_numbers(cells, sep)))["k"] == values


@pytest.mark.parametrize("last", ["Total,3,30", "Grand total,,30", "SUM,3,30\n,,"])
def test_a_totals_row_is_left_out(file, last):
    found = read(file(f"k,a,b\nx,1,10\ny,2,20\n{last}\n"), "Skipped row 4, the sums")
    assert found == {"k": ["x", "y"], "a": [1, 2], "b": [10, 20]}


def test_sums_with_no_label_are_left_out_but_chance_and_a_name_are_not(file):
    assert len(read(file("a;b\n" + "1,5;2\n" * 10 + "15;20\n"), "the sums")["a"]) == 10
    assert read(file("k,a,b\nx,1,10\ny,2,20\nz,3,30\n"))["a"] == [1, 2, 3]
    assert read(file("k,a\nShell,1\nBP,2\nTotal,7\n"))["a"] == [1, 2, 7]


@pytest.mark.parametrize(
    "word, encoding, warning",
    [
        ("Москва", "cp1251", "1251"),
        ("Łódź", "cp1250", "1250"),
        ("Αθήνα", "cp1253", "1253"),
        ("größe", "cp1252", None),
        ("λ", "utf-8", None),
    ],
)
def test_code_pages(file, word, encoding, warning):
    path = file(f"city,n\n{word},1\nOslo,2\n".encode(encoding))
    with warnings.catch_warnings(action="ignore"):
        assert read(path, warning)["city"] == [word, "Oslo"]
    assert read(path, encoding=encoding)["city"] == [word, "Oslo"]


def test_the_bytes_decide_the_encoding_wherever_they_are(file):
    assert read(file("# encoding: cp1252\ncafé,y\n1,2\n"), "a comment") == {"café": [1], "y": [2]}
    late = "k,x\n" + f"{'a' * 999},1\n" * 300 + "café,2\n"
    assert read(file(late))["k"][-1] == read(file(late.encode("cp1252")))["k"][-1] == "café"


@pytest.mark.parametrize("sep", [",", ";", "\t", " "])
@pytest.mark.parametrize(
    "lines",
    [
        ["# made by Ann, 2 May", "#", "a|b", "1|2", "3|4"],
        ["a|b", "1|2", "# pause, resume", "#calibrated", "3|4", "# 5|6"],
        ["# run 7 of 9; windy", "# a|b", "1|2", "3|4"],
    ],
)
def test_comments(file, sep, lines):
    path = file("\n".join(lines).replace("|", sep))
    assert read(path, "a comment") == {"a": [1, 3], "b": [2, 4]}


def test_several_header_rows(file):
    path = file('Q1,Q2,Q3\nYour age?,Your height?,Your town?\n"id:1","id:2","id:3"\n30,1.7,Oslo\n')
    with pytest.raises(ValueError, match="Rows 1, 2, 3 .*Set header_row .*such as 1"):
        read_frame(path)
    found = read(path, "Skipped row 2, 3", header_row=1)
    assert found == {"Q1": [30], "Q2": [1.7], "Q3": ["Oslo"]}


@pytest.mark.parametrize(
    "content, expected",
    [
        ("smoker,age\nsmoker,30\nnon-smoker,40\n", {"smoker": ["smoker", "non-smoker"]}),
        ("smoker\nsmoker\nnon-smoker\n", {"smoker": ["smoker", "non-smoker"]}),
        ("PAR1,PAR2\n1,2\n", {"PAR1": [1]}),
        ("city\nNew York\nLos Angeles\n", {"city": ["New York", "Los Angeles"]}),
        ("home town\nNew York\nOslo\n", {"home town": ["New York", "Oslo"]}),
        ("room\nRoom 1\nRoom 2\n", {"room": ["Room 1", "Room 2"]}),
        ("#,colour\n1,red\n", {"#": [1]}),
        ("colour,x\n#ff0000,1\n#00ff00,2\n", {"colour": ["#ff0000", "#00ff00"]}),
    ],
)
def test_names_and_cells_that_look_like_something_else(file, content, expected):
    assert expected.items() <= read(file(content)).items()


@pytest.mark.parametrize("sep", ["\t", ",", " "])
def test_row_names_of_r_without_quotes(file, sep):
    path = file("u|v\nfirst|1.5|2\nsecond|3|4\n".replace("|", sep))
    assert read(path, "R's name") == {"u": [1.5, 3], "v": [2, 4]}


def test_an_empty_row_is_a_row_of_gaps_unless_it_is_at_the_end(file):
    path = file("a,b\n1,1\n,\n\n3,2\n,\n")
    assert read(path, "Row 3: empty") == {"a": [1, None, 3], "b": [1, None, 2]}
    assert read_table(path).y.tolist() == [1, 2]


def test_merged_cells_escapes_and_hidden_rows(tmp_path):
    rows = [
        ["region", "tree", "x"],
        ["North", "oak", 1],
        [None, "oak_x000D_", 2],
        ["East", "elm", 3],
    ]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "book.xlsx", a=rows))
    book["a"].merge_cells("A2:A3")
    book["a"].row_dimensions[4].hidden = True
    book.save(path)
    found = read(path, "hidden row 4")
    assert (found["region"], found["tree"]) == (["North", "North", "East"], ["oak", "oak", "elm"])


def edited(path, part, old, new):
    """The workbook, with a change to the XML of its parts whose names hold `part`."""
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    changed = {name: re.sub(old, new, xml) for name, xml in parts.items() if part in name}
    assert parts | changed != parts
    with zipfile.ZipFile(path, "w") as book:
        for name, xml in (parts | changed).items():
            book.writestr(name, xml)
    return path


def test_a_formula_is_refused_until_it_has_a_value(tmp_path):
    path = workbook(tmp_path / "book.xlsx", a=[["x", "y"], [1, "=A2+1"], [3, 4]])
    with pytest.raises(ValueError, match="formula in B2 has no value.*save it"):
        read_frame(path)
    assert read(edited(path, "sheet1", rb"<v ?/>|<v></v>", b"<v>2</v>"))["y"] == [2, 4]
    empty_text = edited(path, "sheet1", rb'<c r="B2">(.*?)<v>2</v>', rb'<c r="B2" t="str">\1<v/>')
    assert read(empty_text)["y"] == [None, 4]


@pytest.mark.parametrize(
    "part, old, new, message",
    [
        (
            "xl/",
            rb"schemas.openxmlformats.org/(\w+)/2006/(main|relationships)(?=\")",
            rb"purl.oclc.org/ooxml/\1/\2",
            "Strict Open XML",
        ),
        ("styles", b'patternType="gray125"', b'patternType="plaid"', "stylesheet.*as CSV"),
    ],
)
def test_workbooks_that_cannot_be_read_give_the_true_cause(tmp_path, part, old, new, message):
    path = edited(workbook(tmp_path / "book.xlsx", a=[["x", "y"], [1, 2]]), part, old, new)
    with pytest.raises(ValueError, match=message):
        read_frame(path)


def test_other_files_give_the_true_cause(file, tmp_path):
    with pytest.raises(ValueError, match="ARFF"):
        read_frame(file("% Iris\n\n@RELATION iris\n@ATTRIBUTE x NUMERIC\n@DATA\n1,2\n"))
    with pytest.raises(ValueError, match="bzip2. Unpack it"):
        read_libsvm(file(bz2.compress(b"1 1:2\n")))
    with zipfile.ZipFile(tmp_path / "tables.zip", "w") as archive:
        archive.writestr("table.csv", "x,y\n1,2\n")
    with pytest.raises(ValueError, match="a zip, not a workbook. Unpack it"):
        read_frame(tmp_path / "tables.zip")


def test_a_warning_points_at_the_callers_line(file):
    with pytest.warns(UserWarning) as caught:
        read_frame(file("Title\nx,y\n1,2\n"))
    assert [warning.filename for warning in caught] == [__file__]
