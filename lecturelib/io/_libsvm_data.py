"""LIBSVM's data files, and the range files that say how svm-scale scales them."""

import io
import math
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from lecturelib._common.checks import Array, as_points, whole
from lecturelib.io import _text
from lecturelib.io._table import Table
from lecturelib.io._text import MAX_FEATURES, FilePath, check_size, quoted
from lecturelib.io._values import whole_if_possible

MAX_VALUES = 50_000_000  # in a matrix made from a file: 400 MB
Line = tuple[int, list[str]]  # its number from 1, and its words


def read_libsvm(path: FilePath, n_features: int | None = None, zero_based: bool = False) -> Table:
    """Read lines of `label index:value index:value …`. An index that is left out means 0.

    The file does not record its width, so give a test file the `n_features` of its training file.
    Indices count from 1, unless the file has an index 0 or `zero_based` is true.
    """
    with _text.name_in_errors(path):
        width = 0 if n_features is None else whole("n_features", n_features)
        check_size(width, MAX_FEATURES, "features")
        labels, X = sparse_rows(split_lines(_text.read_text(path)), 1, width, zero_based)
        if not X.size:
            raise ValueError("No line has an index:value pair. For a table, use read_table.")
        if 0 < width < X.shape[1]:
            raise ValueError(f"It has {X.shape[1]} features. Raise n_features, or leave it out.")
    names = [f"feature {index}" for index in range(1, X.shape[1] + 1)]
    return Table(X, whole_if_possible(labels[:, 0]), names, "label")


def split_lines(text: str) -> Iterator[Line]:
    """Each line that holds more than a comment."""
    for number, line in enumerate(io.StringIO(text), 1):
        pairs = re.sub(r":\s+", ":", line.partition("#")[0])  # svm-train allows "3: .5"
        if fields := pairs.split(maxsplit=2 * MAX_FEATURES):
            yield number, fields


def sparse_rows(
    lines: Iterable[Line], leading: int, width: int, zero_based: bool
) -> tuple[Array, Array]:
    """Two matrices: the `leading` plain numbers of each line, and its index:value pairs."""
    heads, counts, indices, values = array("d"), array("i"), array("i"), array("d")
    largest = 0
    for line, fields in lines:
        if len(fields) < leading or ":" in fields[leading - 1]:
            raise ValueError(f"Line {line} must have {leading} plain number(s) first. Add them.")
        heads.extend(number(line, word) for word in fields[:leading])
        index = -1
        for word in fields[leading:]:
            start, colon, value = word.partition(":")
            if not colon:
                cure = "Correct it, or for a table, use read_table."
                raise ValueError(f"Line {line}: {quoted(word)} is not index:value. {cure}")
            index = feature_index(line, start, index)
            indices.append(index)
            values.append(number(line, value))
        counts.append(len(fields) - leading)
        largest = max(largest, index)
        size = len(counts) * max(width, largest)
        check_size(size, MAX_VALUES, f"values by line {line}, zeros included")
    if 0 in indices and not zero_based:
        _text.warn("The indices count from 0. Give zero_based=True for the data and the model.")
    first = 0 if zero_based or 0 in indices else 1
    X = np.zeros((len(counts), max(width, largest + 1 - first)))
    X[np.repeat(np.arange(len(counts)), counts), np.asarray(indices) - first] = values
    return np.reshape(heads, (len(counts), leading)), X


def feature_index(line: int, word: str, last: int) -> int:
    """The index that follows `last` on a line."""
    if not (word.isascii() and word.isdigit() and len(word) < 100):
        fault = f"{quoted(word)} is not a whole number. Correct it"
    elif int(word) <= last:
        fault = f"{word} follows {last}. Put the indices in rising order, each once"
    elif int(word) > MAX_FEATURES:
        fault = f"{word} is past the limit of {MAX_FEATURES:,} features. Renumber those in use"
    else:
        return int(word)
    raise ValueError(f"Line {line}: the index {fault}.")


def number(line: int, word: str) -> float:
    with suppress(ValueError):
        if math.isfinite(float(word)) and "_" not in word:
            return float(word)
    cure = "Use a decimal point, or for a table, read_table" if "," in word else "Correct it"
    raise ValueError(f"Line {line}: {quoted(word)} is not a finite number. {cure}.")


def words(values: Iterable[Any]) -> str:
    """The shortest text that reads back as the very same numbers."""
    return " ".join(repr(float(value) + 0.0).removesuffix(".0") for value in values)


def save_libsvm_scaling(scaler: StandardScaler | MinMaxScaler, path: FilePath) -> None:
    """Write a scaler for `svm-scale -r` or `load_libsvm_scaling`. It replaces an old file."""
    if type(scaler) not in (StandardScaler, MinMaxScaler) or getattr(scaler, "clip", False):
        raise ValueError(f"Give a StandardScaler, or a MinMaxScaler with no clip, not {scaler!r}.")
    check_is_fitted(scaler)
    _text.write_lines(path, range_lines(ranges_of(scaler)))


def ranges_of(scaler: StandardScaler | MinMaxScaler) -> Array:
    """A row for each feature: the two values that go to −1 and +1."""
    return scaler.inverse_transform(np.outer([-1.0, 1.0], np.ones(scaler.n_features_in_))).T


def range_lines(ranges: Iterable[tuple[float, float]]) -> list[str]:
    return ["x", "-1 1", *(f"{index} {words(ends)}" for index, ends in enumerate(ranges, 1))]


def load_libsvm_scaling(path: FilePath) -> Any:
    """A scikit-learn transformer that scales as `svm-scale -r` does, but keeps every digit."""
    with _text.name_in_errors(path):
        text = _text.read_text(path)
        lines = split_lines(text)
        (_, first), (line, ends) = next(lines, (1, [])), next(lines, (2, []))
        if first == ["y"]:
            raise ValueError("It scales the target too. Run svm-scale again without -y.")
        if first != ["x"] or len(ends) != 2:
            raise ValueError("A range file starts with x, then two limits. Use svm-scale -s.")
        lower, upper = (number(line, word) for word in ends)
        ranges, index = {}, 0
        for line, fields in lines:
            if len(fields) != 3:
                raise ValueError(f"Line {line} must be `index min max`. Save the file again.")
            index = feature_index(line, fields[0], index)
            ranges[index - 1] = [number(line, word) for word in fields[1:]]
        if not ranges or not text.rstrip(" \t").endswith("\n"):
            raise ValueError("It seems to be truncated. Copy it again, with its last line end.")
    low, high = np.array([ranges.get(i, [0, 0]) for i in range(index)]).T
    settings = {"low": low, "high": high, "lower": lower, "upper": upper}
    return FunctionTransformer(_scale, kw_args=settings)


def _scale(X: ArrayLike, low: Array, high: Array, lower: float, upper: float) -> Array:
    """A feature with no range was constant in training, and becomes 0."""
    X = as_points("X", X)
    if X.shape[1] < len(low):
        cure = f"If X is from read_libsvm, pass it n_features={len(low)}."
        raise ValueError(f"X has {X.shape[1]} features, but the scaling is for {len(low)}. {cure}")
    if X.shape[1] > len(low):
        _text.warn(f"The scaling has no range past feature {len(low)}, so the rest of X becomes 0.")
    used, scaled = np.flatnonzero(low != high), np.zeros_like(X)
    scaled[:, used] = lower + (upper - lower) * (X[:, used] - low[used]) / (high - low)[used]
    return scaled
