"""Tables as they are published: with gaps, text, booleans, signs and an index."""

import gzip

import numpy as np
import pandas as pd
import pytest

from lecturelib._common.files import COURSE_ROOT
from lecturelib.io import read_frame, read_libsvm, read_table, sheet_names
from tests.io.test_table import workbook

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
PENGUINS = COURSE_ROOT / "data" / "penguins.csv"


def columns(frame):
    return {name: [None if pd.isna(x) else x for x in frame[name]] for name in frame}


def test_penguins_read_as_pandas_reads_them():
    pd.testing.assert_frame_equal(read_frame(PENGUINS), pd.read_csv(PENGUINS))


def test_a_refusal_counts_every_bad_cell_and_names_the_way_forward():
    wanted = ["bill_length_mm", "body_mass_g"]
    with pytest.raises(ValueError, match="Row 5.*4 cells in 2 row.*2 in 'body_mass_g'.*read_frame"):
        read_table(PENGUINS, "species", features=wanted)


def test_each_column_gets_its_type(file):
    frame = read_frame(file("n,x,yes,maybe,word,none\n1,0.5,TRUE,false,a,\n2,?,FALSE,,n/a,\n"))
    assert [frame[name].dtype.kind for name in ("n", "x", "yes", "maybe")] == list("ifbb")
    assert columns(frame) == {
        "n": [1, 2],
        "x": [0.5, None],
        "yes": [True, False],
        "maybe": [False, None],
        "word": ["a", None],
        "none": [None, None],
    }


@pytest.mark.parametrize(
    "content, options, expected",
    [
        ("# a,b,y\n1,2,3\n", {}, {"a": [1], "b": [2], "y": [3]}),
        ("# of rooms,y\n1,2\n", {}, {"# of rooms": [1], "y": [2]}),
        ("k,x\na,1\nb,2\n\ufeffa,3\nb\u200b,4\n", {}, {"k": list("abab"), "x": [1, 2, 3, 4]}),
        ("x,y\n1,$120.50\n2,-$3\n3,\n", {}, {"x": [1, 2, 3], "y": [120.5, -3, None]}),
        ("x;y\n1,5 €;12,5%\n2 €;50 %\n", {}, {"x": [1.5, 2], "y": [0.125, 0.5]}),
        ('x,y\n"$354,000",1\n$950,2\n', {"decimal": "."}, {"x": [354000, 950], "y": [1, 2]}),
        ("x\ty\n1.200\t1\n950\t2\n", {"decimal": ","}, {"x": [1200, 950], "y": [1, 2]}),
        (
            "g,r\nAA,EU\nAa,NA\naa,\n",
            {"as_typed": True},
            {"g": ["AA", "Aa", "aa"], "r": ["EU", "NA", None]},
        ),
        (
            "x,y\n1,-\n-,.\nNone,-nan\nn.a.,2\n#NV,3\n",
            {"header_row": 1},
            {"x": [1, *[None] * 4], "y": [None, None, None, 2, 3]},
        ),
        (
            "x;k\n1,5;a\n-999,0;unknown\nunknown;b\n",
            {"gaps": ["unknown", -999]},
            {"x": [1.5, None, None], "k": ["a", None, "b"]},
        ),
        ("a|b c\n1|2\n", {"sep": "|"}, {"a": [1], "b c": [2]}),
        ("вес,y\n1,2\n".encode("cp1251"), {"encoding": "cp1251"}, {"вес": [1], "y": [2]}),
        ("é,y\n1,2\n".encode("utf-8-sig"), {"encoding": "utf-8-sig"}, {"é": [1], "y": [2]}),
        ("size (µm),λ,m²\n€3.6,9,1\n", {}, {"size (µm)": [3.6], "λ": [9], "m²": [1]}),
        ("k,x\na,\nb,3\n", {}, {"k": ["a", "b"], "x": [None, 3]}),
        ("time (ms)\n1.5\n2\n", {}, {"time (ms)": [1.5, 2]}),
        ("a\ty\n?\tb\n", {"header_row": 1}, {"a": [None], "y": ["b"]}),
    ],
)
def test_hard_files(file, content, options, expected):
    assert columns(read_frame(file(content), **options)) == expected


@pytest.mark.parametrize("options", [{}, {"sep": " "}])
def test_spaces_and_then_a_tab(file, options):
    path = file('18.0   8   307.0\t"car one"\n15.0   6   350.0\t"car two"\n')
    frame = read_frame(path, header_row=0, **options)
    assert frame.to_numpy().tolist() == [[18, 8, 307, "car one"], [15, 6, 350, "car two"]]


@pytest.mark.parametrize(
    "content, message, expected",
    [
        ('"u" "k"\n"1" 1.5 "a"\n"7" 2 "b"\n', "R's name", {"u": [1.5, 2], "k": ["a", "b"]}),
        ("u\tk\n1\t1.5\ta\n2\t2\tb\n", "R's name", {"u": [1.5, 2], "k": ["a", "b"]}),
        ("x,k\n1,a\nx,k\n2,b\n", "row 3, the names again", {"x": [1, 2], "k": ["a", "b"]}),
        ("x,y\n1,2\n3\n", "Row 3: empty or short", {"x": [1, 3], "y": [2, None]}),
        (
            "x,y\n1,2\n2,A/5\n3,4\n",
            "'y' as text. Row 3",
            {"x": [1, 2, 3], "y": ["2", "A/5", "4"]},
        ),
        ("x,y\n$1,2\n€2,3\n$3,4\n", "'x' as text", {"x": ["$1", "€2", "$3"], "y": [2, 3, 4]}),
        ('x,k\n1,"a\n2,b"\n', "Row 2, column 'k' has a line break", {"x": [1], "k": ["a 2,b"]}),
    ],
)
def test_what_is_doubtful_comes_with_a_warning(file, content, message, expected):
    with pytest.warns(UserWarning, match=message):
        assert columns(read_frame(file(content))) == expected


@pytest.mark.parametrize("read", [read_frame, read_table])
@pytest.mark.parametrize(
    "content, message",
    [
        (
            "x\ty\n1.200\t1\n950\t2\n2.300\t3\n",
            "Row 2, column 'x': '1.200' can be read in two ways",
        ),
        ('x,y\n"354,000",1\n"1,200",2\n', "Set decimal to ',' if"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not text: its type is image/png"),
        (b"%PDF-1.7\n1 0 obj\n", "not text: its type is application/pdf"),
        (gzip.compress(PENGUINS.read_bytes(), mtime=0), "gzip. Unpack it"),
        ('[\n {"x": 1, "y": 2},\n {"x": 3, "y": 4}\n]', "It is JSON"),
        ("\n<!DOCTYPE html>\n<p>1,2</p>\n", "HTML, XML"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusals(file, read, content, message):
    with pytest.raises(ValueError, match=message):
        read(file(content))


@pytest.mark.parametrize("options", [{"sep": ", "}, {"sep": ""}, {"encoding": "klingon"}])
def test_a_wrong_option_is_named(file, options):
    with pytest.raises(ValueError, match="sep must be|not klingon text"):
        read_frame(file("x,y\n1,2\n"), **options)


def test_booleans_are_1_and_0_as_features_and_labels_as_targets(file, tmp_path):
    book = workbook(tmp_path / "b.xlsx", only=[["x", "y"], [True, False], [False, True]])
    for path in (file("x,y\nTrue,False\nFalse,True\n"), book):
        table = read_table(path)
        assert (table.X.tolist(), table.y.tolist()) == ([[1], [0]], ["False", "True"])
    assert (sheet_names(book), sheet_names(PENGUINS)) == (["only"], [])


def test_labels_as_typed(file):
    path = file("x,y\n1,AA\n2,?\n3,n/a\n")
    with pytest.raises(ValueError, match="set as_typed to True"):
        read_table(path)
    assert read_table(path, as_typed=True).y.tolist() == ["AA", "?", "n/a"]


def test_numpys_header_answers_to_both_names(file):
    assert read_table(file("# a,b\n1,2\n"), "b", features=["# a"]).feature_names == ["a"]


def test_a_space_after_a_colon_in_libsvm_data(file):
    assert np.array_equal(read_libsvm(file("0 1:1 3: .50\n")).X, [[1, 0, 0.5]])
