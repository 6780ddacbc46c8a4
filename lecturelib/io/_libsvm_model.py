"""LIBSVM's model files. Its own loader trusts a file's counts, and this one checks them."""

from collections.abc import Iterator
from copy import copy
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from lecturelib._base import SupportVectorModel
from lecturelib._common.checks import Array, non_negative
from lecturelib.io._libsvm_data import MAX_VALUES, Line, number, sparse_rows, split_lines, words
from lecturelib.io._text import FilePath, check_size, name_in_errors, quoted, read_text, write_lines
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
            cure = f"If X is from read_libsvm, pass it n_features={width}."
            raise ValueError(f"X has {shape[1]} features, but the model uses {width}. {cure}")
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


def load_libsvm_model(path: FilePath, zero_based: bool = False) -> SVClassifier | SVRegressor:
    """A fitted model that predicts as LIBSVM does. What a file does not record, such as C, is NaN.

    Two classes are sorted, and y(x) > 0 means the larger label. More keep the file's order.
    `zero_based` is as for `read_libsvm`.
    """
    with name_in_errors(path):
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
            raise _damaged("Its last line has no line end, so it seems to be truncated")
        columns, vectors = sparse_rows(lines, max(k - 1, 1), 0, zero_based)
        if len(vectors) != total:
            raise _damaged(f"total_sv is {total}, but {len(vectors)} follow, as if it is truncated")
        model: SVClassifier | SVRegressor
        if regression:
            model, coef, b = LoadedRegressor(kernel, np.nan, np.nan), columns[:, 0], b[0]
        else:
            model, coef, b = _classifier(header, kernel, k, columns, b)
    model._store(copy(kernel), vectors, coef, b, np.zeros(vectors.shape[1]))
    model.n_features_in_, model.duality_gap_ = vectors.shape[1], np.nan
    return model


def _damaged(fault: str) -> ValueError:
    return ValueError(f"{fault}. Copy the whole model file again, or save the model again.")


def _classifier(
    header: "_Header", kernel: Kernel, k: int, columns: Array, b: Array
) -> tuple[SVClassifier, Array, Array]:
    labels = np.array(header.counts("label", k, -(2**31), 2**31 - 1))
    sizes = header.counts("nr_sv", k, 0, MAX_VALUES)
    if len(set(labels)) < k:
        raise _damaged("The label line names a class twice")
    if sum(sizes) != len(columns):
        raise _damaged(f"nr_sv adds up to {sum(sizes)}, but total_sv is {len(columns)}")
    owner = np.repeat(np.arange(k), sizes)
    coef = np.zeros((len(b), len(columns)))
    for row, (i, j) in zip(coef, combinations(range(k), 2)):
        # A vector has one column for each class but its own.
        row[owner == i], row[owner == j] = columns[owner == i, j - 1], columns[owner == j, i]
        if k > 2 and ((row[owner == i] < 0).any() or (row[owner == j] > 0).any()):
            raise _damaged("The coefficients' signs do not fit nr_sv")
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
        for line, (keyword, *values) in lines:
            if keyword == "SV" and not values:
                return
            if keyword not in KEYWORDS or keyword in self.fields:
                fault = "is repeated" if keyword in self.fields else "is not a keyword of LIBSVM's"
                raise _damaged(f"Line {line}: {quoted(keyword)} {fault}")
            self.fields[keyword] = line, values
        raise _damaged("There is no SV line, so the file is truncated")

    def _words(self, keyword: str, count: int) -> Line:
        if keyword not in self.fields:
            raise _damaged(f"There is no {keyword} line")
        line, values = self.fields[keyword]
        if len(values) != count:
            raise _damaged(f"Line {line}: {keyword} should have {count} value(s)")
        return line, values

    def choice(self, keyword: str, allowed: list[str]) -> str:
        _, (word,) = self._words(keyword, 1)
        if word not in allowed:
            raise ValueError(f"{keyword} {quoted(word)} cannot be loaded. Use one of {allowed}.")
        return word

    def numbers(self, keyword: str, count: int) -> Array:
        line, values = self._words(keyword, count)
        return np.array([number(line, word) for word in values])

    def counts(self, keyword: str, count: int, least: int, most: int) -> list[int]:
        values = self.numbers(keyword, count)
        if any(value != round(value) or not least <= value <= most for value in values):
            raise ValueError(f"{keyword} must be whole, and from {least:,} to {most:,}.")
        return [int(value) for value in values]


def save_libsvm_model(model: SVClassifier | SVRegressor, path: FilePath) -> None:
    """Write a fitted model for `svm-predict` or `load_libsvm_model`. It replaces any old file.

    The format holds whole-number labels and four kernels: Linear, Polynomial, Sigmoid, and
    Gaussian with one γ. Anything else is refused before the file is touched.
    """
    write_lines(path, model_lines(model))


def model_lines(model: SVClassifier | SVRegressor) -> list[str]:
    # By exact type, here and for kernels, since a subclass may compute something else.
    if type(model) not in (SVClassifier, SVRegressor, LoadedClassifier, LoadedRegressor):
        raise ValueError(
            f"A LIBSVM file holds an SVClassifier or SVRegressor, not a {type(model).__name__}. "
            "Fit one of those. For a pipeline, use save_model, or save_libsvm_scaling too."
        )
    check_is_fitted(model, "dual_coef_")
    kernel, vectors = _kernel_lines(model.kernel_), _vectors(model)
    coef, b = np.atleast_2d(model.dual_coef_), np.atleast_1d(model.intercept_)
    if isinstance(model, SVRegressor):
        kind, k, columns, classes = "epsilon_svr", 2, coef.T, []
    else:
        kind, k, labels = "c_svc", len(model.classes_), _labels(model.classes_)
        if getattr(model, "_negated", False) and np.isnan(model.duality_gap_):
            coef, b = -coef, -b  # back to the file that it was loaded from
        elif k == 2:
            labels.reverse()  # y > 0 is our second class, and LIBSVM's first
        owner, columns = _by_class(coef, k)
        order = np.argsort(owner, kind="stable")
        vectors, columns = vectors[order], columns[order]
        classes = [f"label {words(labels)}", f"nr_sv {words(np.bincount(owner, minlength=k))}"]
    lines = [f"svm_type {kind}", *kernel, f"nr_class {k}", f"total_sv {len(vectors)}"]
    lines += [f"rho {words(-b)}", *classes, "SV"]
    return lines + [f"{words(row)} {_sparse(vector)} " for row, vector in zip(columns, vectors)]


def _sparse(vector: Array) -> str:
    """The last feature is written even if it is 0, so that the file keeps the width."""
    last = len(vector)
    return " ".join(f"{i}:{words([x])}" for i, x in enumerate(vector, 1) if x != 0 or i == last)


def _by_class(coef: Array, k: int) -> tuple[Array, Array]:
    """Each vector's class, which its signs give away, and its k − 1 coefficients."""
    owner, columns = np.zeros(coef.shape[1], dtype=int), np.zeros((coef.shape[1], k - 1))
    for row, (i, j) in zip(coef, combinations(range(k), 2)):
        owner[row > 0], columns[row > 0, j - 1] = i, row[row > 0]
        owner[row < 0], columns[row < 0, i] = j, row[row < 0]
    return owner, columns


def _vectors(model: SVClassifier | SVRegressor) -> Array:
    """Far from the origin, LIBSVM's Σ coefₙ xᵀxₙ would cancel away its digits.

    Since Σ coefₙ = 0, shifting all the vectors of a linear model leaves y(x) as it is.
    """
    shifted = model.support_vectors_ - model._origin
    far = abs(model._origin) > 1e3 * abs(shifted).max(initial=0)
    return np.where(far, shifted, model.support_vectors_)


def _labels(classes: Array) -> list[int]:
    for label in classes.tolist():
        if not isinstance(label, Real) or float(label) % 1 or abs(float(label)) >= 2**31:
            raise ValueError(
                f"A LIBSVM file holds only whole-number labels below 2³¹, not {label!r}. "
                "Fit on codes instead: names, codes = np.unique(y, return_inverse=True)."
            )
    return [int(label) for label in classes]


def _kernel_lines(kernel: Any) -> list[str]:
    if type(kernel) is Linear:
        return ["kernel_type linear"]
    if type(kernel) is Gaussian and np.ndim(kernel.gamma) == 0:
        return ["kernel_type rbf", f"gamma {words([kernel.gamma])}"]
    if type(kernel) not in (Polynomial, Sigmoid):
        raise ValueError(
            f"A LIBSVM file cannot hold the kernel {getattr(kernel, '__name__', kernel)!r}. "
            "Fit with Linear, Polynomial, Sigmoid, or Gaussian with one gamma."
        )
    shared = [f"gamma {words([kernel.scale])}", f"coef0 {words([kernel.c])}"]
    if type(kernel) is Sigmoid:
        return ["kernel_type sigmoid", *shared]
    return ["kernel_type polynomial", f"degree {int(kernel.degree)}", *shared]
