import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

from lecturelib import read_libsvm

CLEAN = "+1 1:0.5 3:-2\n-1.0 2:1e1\n1e0\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", " \r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", " \t "),
        "# made by hand\n" + CLEAN.replace("\n", " # a note\n\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
    ],
)
def test_forms_of_one_file(file, content):
    table = read_libsvm(file(content))
    assert table.X.tolist() == [[0.5, 0, -2], [0, 10, 0], [0, 0, 0]]
    assert (table.y.tolist(), table.y.dtype.kind) == ([1, -1, 1], "i")
    assert table.feature_names == ["feature 1", "feature 2", "feature 3"]


def test_a_test_file_narrower_than_its_training_file(file):
    assert read_libsvm(file("1 2:5\n"), n_features=3).X.tolist() == [[0, 5, 0]]


def test_indices_that_count_from_0(file):
    with pytest.warns(UserWarning, match="count from 0. Give zero_based=True"):
        assert read_libsvm(file("1 0:4 2:5\n2 1:6\n")).X.tolist() == [[4, 0, 5], [0, 6, 0]]
    assert read_libsvm(file("2 1:6\n"), 3, zero_based=True).X.tolist() == [[0, 6, 0]]


def test_against_another_writer(tmp_path):
    random = np.random.RandomState(0)
    X, y = random.normal(size=(30, 8)) * (random.rand(30, 8) < 0.4), random.normal(size=30)
    dump_svmlight_file(X, y, str(tmp_path / "data"), zero_based=False, comment="a comment")
    table = read_libsvm(tmp_path / "data", 8)
    assert np.allclose(table.X, X, rtol=1e-14) and np.allclose(table.y, y, rtol=1e-14)


@pytest.mark.parametrize(
    "line, message",
    [
        ("1 3:1 2:1", "2 follows 3"),
        ("1 2:1 2:3", "2 follows 2"),
        ("1 -1:1", "not a whole number"),
        ("1 qid:3 1:1", "'qid'"),
        ("1 2000000000:1", "limit of 100,000 features"),
        ("1 " + "9" * 5000 + ":1", "not a whole number"),
        ("1 1:nan", "not a finite number"),
        ("1 1:1_0", "not a finite number"),
        ("1 1:", "not a finite number"),
        ("1 1:0,5", "decimal point"),
        ("rock 1:1", "'rock'"),
        ("1:1 2:1", "plain number"),
        ("1 0.5 2", "read_table"),
        ("1,0.5,2", "read_table"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_the_line(file, line, message):
    with pytest.raises(ValueError, match=f"^data.txt: Line 3.*{message}"):
        read_libsvm(file(f"1 1:1\n\n{line}\n"))


@pytest.mark.parametrize(
    "content, n_features, message",
    [
        (CLEAN, 2, "It has 3 features. Raise n_features"),
        (CLEAN, 0, "n_features must be"),
        (CLEAN, 2 * 10**9, "limit is 100,000"),
        ("1 100000:1\n" * 600, None, "by line 501.*limit is 50,000,000"),
        ("1\n2\n", None, "No line has"),
        ("# nothing\n", None, "No line has"),
        ("", None, "empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_sizes(file, content, n_features, message):
    with pytest.raises(ValueError, match=message):
        read_libsvm(file(content), n_features)
