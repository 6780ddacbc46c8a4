"""Reading LIBSVM's model files. Its own loader trusts a file's counts; this one checks them."""

from collections.abc import Iterator
from copy import copy
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._base import SupportVectorModel
from lecturelib._common.checks import Array, non_negative
from lecturelib.io._libsvm_data import MAX_VALUES, Line, number, sparse_rows, split_lines
from lecturelib.io._text import FilePath, check_size, naming, quoted, read_text
from lecturelib.kernels import Gaussian, Kernel, Linear, Polynomial, Sigmoid
from lecturelib.svm import SVClassifier
from lecturelib.svr import SVRegressor

KEYWORDS = {
    *("svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv", "rho"),
    *("label", "nr_sv", "probA", "probB", "prob_density_marks"),
}
MAX_CLASSES = 500
MAX_DEGREE = 1000


class _Loaded(SupportVectorModel):
    """A file omits zeros, so its vectors may be narrower than the points that they came from."""

    duality_gap_: float

    def _y(self, X: ArrayLike) -> Array:
        shape = np.shape(X)
        if len(shape) != 2 or not self._is_from_file():
            return super()._y(X)
        width = self.support_vectors_.shape[1]
        if shape[1] < width:
            raise ValueError(
                f"X has {shape[1]} features, but the model uses {width}. "
                f"If X is from read_libsvm, pass it n_features={width}."
            )
        wide = copy(self)
        wide.support_vectors_ = np.pad(self.support_vectors_, [(0, 0), (0, shape[1] - width)])
        wide.n_features_in_, wide._origin = shape[1], np.zeros(shape[1])
        return SupportVectorModel._y(wide, X)

    def _is_from_file(self) -> bool:
        return bool(np.isnan(getattr(self, "duality_gap_", 0)))  # until it is fitted afresh


class LoadedRegressor(_Loaded, SVRegressor):
    """An `SVRegressor` from a file."""


class LoadedClassifier(_Loaded, SVClassifier):
    """An `SVClassifier` from a file."""

    _negated = False  # y(x) is minus LIBSVM's, so that y > 0 means the larger of two labels

    def _votes(self, decisions: Array) -> Array:
        if self._negated and self._is_from_file():
            return super()._votes(-decisions)[:, ::-1]  # y = 0 then goes the way it does in LIBSVM
        return super()._votes(decisions)


def load_libsvm_model(path: FilePath) -> SVClassifier | SVRegressor:
    """A fitted model that predicts as LIBSVM does. What a file does not record, such as C, is NaN.

    Two classes are sorted, and y(x) > 0 means the larger label. More keep the file's order.
    """
    with naming(path):
        text = read_text(path)
        lines = split_lines(text)
        header = _Header(lines)
        kind = header.choice("svm_type", ["c_svc", "nu_svc", "epsilon_svr", "nu_svr"])
        kernel = _kernel(header)
        regression = kind.endswith("svr")
        (k,) = header.counts("nr_class", 1, *((2, 2) if regression else (1, MAX_CLASSES)))
        (total,) = header.counts("total_sv", 1, 0, MAX_VALUES)
        b = -header.numbers("rho", k * (k - 1) // 2)
        check_size(len(b) * total, MAX_VALUES, "coefficients, one for each pair and vector")
        if not text.rstrip(" \t").endswith("\n"):
            raise ValueError(
                "Its last line has no line end, so it seems to be truncated. "
                "Copy it again, or if it is whole, add the line end."
            )
        columns, vectors = sparse_rows(lines, max(k - 1, 1), None)
        if len(vectors) != total:
            raise ValueError(
                f"total_sv is {total}, but {len(vectors)} support vectors follow. "
                "The file is truncated or has been edited. Save it again."
            )
        model: SVClassifier | SVRegressor
        if regression:
            model, coef, b = LoadedRegressor(kernel, np.nan, np.nan), columns[:, 0], b[0]
        else:
            model, coef, b = _classifier(header, kernel, k, columns, b)
    model._store(copy(kernel), vectors, coef, b, np.zeros(vectors.shape[1]))
    model.n_features_in_, model.duality_gap_ = vectors.shape[1], np.nan
    return model


def _classifier(
    header: "_Header", kernel: Kernel, k: int, columns: Array, b: Array
) -> tuple[SVClassifier, Array, Array]:
    labels = np.array(header.counts("label", k, -(2**31), 2**31 - 1))
    sizes = header.counts("nr_sv", k, 0, MAX_VALUES)
    if len(set(labels)) < k:
        raise ValueError("The label line names a class twice. Save the model again.")
    if sum(sizes) != len(columns):
        raise ValueError(
            f"nr_sv adds up to {sum(sizes)}, but total_sv is {len(columns)}. Save the model again."
        )
    owner = np.repeat(np.arange(k), sizes)
    coef = np.zeros((len(b), len(columns)))
    for row, (i, j) in zip(coef, combinations(range(k), 2)):
        # A vector has one column for each class but its own.
        row[owner == i], row[owner == j] = columns[owner == i, j - 1], columns[owner == j, i]
        if k > 2 and ((row[owner == i] < 0).any() or (row[owner == j] > 0).any()):
            raise ValueError("The coefficients' signs do not fit nr_sv. Save the model again.")
    model = LoadedClassifier(kernel, np.nan)
    if k != 2:
        model.classes_ = labels
        return model, coef, b
    model.classes_, model._negated = np.sort(labels), bool(labels[0] < labels[1])
    model.a_, model.margin_ = abs(coef[0]), np.nan
    sign = -1 if model._negated else 1
    return model, sign * coef[0], sign * b[0]


def _kernel(header: "_Header") -> Kernel:
    kind = header.choice("kernel_type", ["linear", "polynomial", "rbf", "sigmoid"])
    if kind == "linear":
        return Linear()
    gamma = non_negative("gamma", float(header.numbers("gamma", 1)[0]))
    if kind == "rbf":
        return Gaussian(gamma)
    c = float(header.numbers("coef0", 1)[0])
    if kind == "sigmoid":
        return Sigmoid(scale=gamma, c=c)
    return Polynomial(header.counts("degree", 1, 0, MAX_DEGREE)[0], c=c, scale=gamma)


class _Header:
    """The lines above `SV`, by their first words."""

    def __init__(self, lines: Iterator[Line]) -> None:
        self.fields: dict[str, Line] = {}
        for line, (keyword, *words) in lines:
            if keyword == "SV" and not words:
                return
            if keyword not in KEYWORDS or keyword in self.fields:
                fault = "is repeated" if keyword in self.fields else "is not a keyword of LIBSVM's"
                raise ValueError(
                    f"Line {line}: {quoted(keyword)} {fault}. Name a whole model file, "
                    "as svm-train or save_libsvm_model writes it."
                )
            self.fields[keyword] = line, words
        raise ValueError("There is no SV line, so the file is truncated. Save the model again.")

    def _words(self, keyword: str, count: int) -> Line:
        if keyword not in self.fields:
            raise ValueError(f"There is no {keyword} line. Save the model again.")
        line, words = self.fields[keyword]
        if len(words) != count:
            raise ValueError(
                f"Line {line}: {keyword} should have {count} value(s), but has {len(words)}. "
                "Save the model again."
            )
        return line, words

    def choice(self, keyword: str, allowed: list[str]) -> str:
        line, (word,) = self._words(keyword, 1)
        if word not in allowed:
            raise ValueError(
                f"Line {line}: {keyword} {quoted(word)} cannot be loaded. "
                f"Train with one of {', '.join(allowed)}."
            )
        return word

    def numbers(self, keyword: str, count: int) -> Array:
        line, words = self._words(keyword, count)
        return np.array([number(line, word) for word in words])

    def counts(self, keyword: str, count: int, least: int, most: int) -> list[int]:
        values = self.numbers(keyword, count)
        if wrong := [v for v in values if v != round(v) or not least <= v <= most]:
            raise ValueError(
                f"Line {self.fields[keyword][0]}: {keyword} must be whole and from {least:,} "
                f"to {most:,}, not {wrong[0]:.12g}."
            )
        return [int(value) for value in values]
