"""Checks of parameters and data, with messages that name the cause and the cure."""

import warnings
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from numbers import Integral, Number, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
KernelFunction = Callable[[Array, Array], Array]
SEQUENCES = (list, tuple, np.ndarray)
TIMES = (date, timedelta, np.datetime64, np.timedelta64)
MANY_CLASSES = 20  # more than this, with under three rows each, look like a regression target
MAX_TINY_CLASSES = 300  # and more than this would need over 40,000 machines, for no purpose


def finite(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not np.isfinite(float(value)):
        raise ValueError(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def positive(name: str, value: Any) -> float:
    if finite(name, value) <= 0:
        raise ValueError(f"{name} must be greater than 0, not {value!r}.")
    return float(value)


def non_negative(name: str, value: Any) -> float:
    if finite(name, value) < 0:
        raise ValueError(f"{name} must be 0 or greater, not {value!r}.")
    return float(value)


def whole(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or greater, not {value!r}.")
    return int(value)


def unmasked(name: str, values: Any) -> Array:
    """As an array. NumPy would drop a mask, and use the fill values under it as data."""
    parts = values if isinstance(values, list | tuple) else [values]
    if any(np.ma.isMaskedArray(part) and np.ma.is_masked(part) for part in parts):
        raise ValueError(f"{name} has masked values. Remove those rows, or fill them in.")
    return np.asarray(values)


def undated(name: str, values: Any) -> Array:
    """As an array, with no mask and no dates. A date's number would depend on its unit."""
    array = unmasked(name, values)
    if any(issubclass(kind, TIMES) for kind in _types(array)):
        raise ValueError(
            f"{name} holds dates or durations. Convert them to numbers in a unit that you choose, "
            'such as (dates - np.datetime64("2020-01-01")) / np.timedelta64(1, "D") for days.'
        )
    return array


def as_floats(values: ArrayLike, name: str = "The input") -> Array:
    """In double precision: products of booleans or small integers would overflow in silence."""
    array = undated(name, values)
    return array.astype(complex if np.iscomplexobj(array) else float, copy=False)


def as_real(values: ArrayLike, name: str) -> Array:
    array = as_floats(values, name)
    if np.iscomplexobj(array):
        raise ValueError(f"{name} is complex. Use its absolute value, or its two parts separately.")
    return array


def as_points(name: str, X: ArrayLike) -> Array:
    """X as a real matrix with one row a point."""
    X = as_real(X, name)
    if X.ndim != 2:
        raise ValueError(
            f"{name} must have one row a point and one column a feature, but its shape is "
            f"{X.shape}. Use {name}[:, None] for one feature, or {name}[None, :] for one point."
        )
    if not np.isfinite(X).all():
        row = np.argwhere(~np.isfinite(X))[0, 0]
        raise ValueError(f"{name}[{row}] holds NaN or infinity. Remove that row or fill it in.")
    return X


def holds_objects(X: Any) -> bool:
    """Are X's points strings, sets, graphs or the like, and not equally long rows of numbers?"""
    if isinstance(X, list | tuple):  # NumPy would unpack a list of graphs into their nodes
        rows = [row for row in X if not isinstance(row, Number)]
        if not all(isinstance(row, SEQUENCES) and len(row) == len(rows[0]) for row in rows):
            return True
        X = np.fromiter((value for row in rows for value in row), dtype=object)
    array = np.asarray(X)
    numeric = all(issubclass(kind, Number | np.bool_) for kind in _types(array))
    return array.ndim > 2 or (array.ndim > 0 and not numeric)  # a sparse matrix gives 0 dimensions


def _types(array: Array) -> set[type]:
    return set(map(type, array.flat)) if array.dtype == object else {array.dtype.type}


def as_objects(X: Any) -> Array:
    """An array whose items are X's points, just as they are."""
    return np.fromiter(X, dtype=object) if isinstance(X, list | tuple) else unmasked("X", X)


def as_signs(t: ArrayLike) -> Array:
    t = as_floats(t, "t")
    if not (abs(t) == 1).all():
        raise ValueError("Each label in t must be +1 or −1. The estimators take any labels.")
    return t


def as_weights(sample_weight: ArrayLike | None, N: int) -> Array:
    weights = as_real(1 if sample_weight is None else sample_weight, "sample_weight")
    if weights.shape not in ((), (N,)) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"sample_weight must hold {N} finite numbers, and none below 0.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero. Give some rows a weight above zero.")
    return np.broadcast_to(weights, N)


def symmetric(K: Array) -> None:
    if abs(K - K.T).max() > 1e-6 * abs(K).max():
        raise ValueError("The kernel is not symmetric. k(x, z) must equal k(z, x).")


def as_classes(labels: Array, weights: Array | None = None) -> Array:
    """The distinct labels of the rows that have any weight, in order."""
    classes = np.unique(labels if weights is None else labels[weights > 0])
    if len(classes) < 2:
        which = "y" if weights is None or weights.all() else "Without its rows of weight 0, y"
        found = f"only one class ({classes[0]})" if len(classes) else "no class"
        raise ValueError(f"{which} holds {found}. Add points of another.")
    if classes.dtype == object and not isinstance(classes[0], str):
        raise ValueError("Unknown label type: y holds objects. Convert them to int or to str.")
    fractional = classes.dtype.kind == "f" and bool((classes % 1).any())
    if fractional or len(classes) > max(MANY_CLASSES, len(labels) / 3):
        message = (
            f"y has {len(classes):,} classes in {len(labels):,} rows, and looks like continuous "
            "amounts. To predict an amount, use a regressor such as SVRegressor."
        )
        if fractional or len(classes) > MAX_TINY_CLASSES:
            raise ValueError(f"Unknown label type: {message}")
        warnings.warn(message, stacklevel=3)
    return classes


def class_weights(class_weight: Mapping[Any, float] | str | None, labels: Array) -> Array:
    """Each row's weight, from its class."""
    classes, index, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if class_weight == "balanced":
        return len(labels) / (len(classes) * counts[index])
    given, names = {} if class_weight is None else class_weight, classes.tolist()
    if not isinstance(given, Mapping):
        raise ValueError(f'class_weight must be "balanced", a dict or None, not {class_weight!r}.')
    # A fold may lack a class. But a class with no weight, beside a spare key, is a misspelling.
    spare = given.keys() - names
    if spare and set(names) - given.keys():
        raise ValueError(f"class_weight names {list(spare)}, but the classes are {names}.")
    return np.array([non_negative("A class's weight", given.get(name, 1)) for name in names])[index]
