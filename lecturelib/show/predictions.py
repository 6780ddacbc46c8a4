"""A picture of how any fitted model does on some rows, however many features they have."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.metrics import confusion_matrix

from lecturelib._common.checks import Array
from lecturelib.io import Table
from lecturelib.show.plots import CLASS_LOOKS, as_fitted, padded_limits, plain, plot_regions
from lecturelib.show.style import BLACK, BLUE, GREY


def plot_predictions(
    ax: Axes,
    model: Any,
    X: Any,
    t: Any,
    table: Table | None = None,
    names: Mapping[Any, Any] | None = None,
) -> None:
    """Draw the fit itself if the features allow, and otherwise its answers against the targets.

    X and t are a DataFrame and a Series, or some rows of `table`, which then gives the axes their
    names and limits. If t holds codes for the classes, `names` says what each code stands for.
    """
    if table is None:
        frame = pd.DataFrame(X)
        drawable = frame.select_dtypes("number").dropna().shape == frame.shape
        points = frame.to_numpy(float) if drawable else np.empty((len(frame), 0))
        table = Table(points, np.asarray(t), list(frame), getattr(t, "name", "t"))
    t = np.asarray(t)
    if not is_classifier(model):
        return _amounts(ax, model, X, t, table)
    classes = np.union1d(model.classes_, t)
    if len(classes) > 2:
        return plot_confusion(ax, t, model.predict(X), names)
    index = np.searchsorted(classes, t)
    if table.X.shape[1] == 2:
        ax.set(xlim=padded_limits(table.X[:, 0]), ylim=padded_limits(table.X[:, 1]))
        plot_regions(ax, model, margins=False)
        xlabel, ylabel = (_short(name, 30) for name in table.feature_names)
        ax.set(xlabel=xlabel, ylabel=ylabel)
        places = np.asarray(X)
    else:
        spread = np.random.RandomState(0).uniform(-0.3, 0.3, len(X))  # so that points do not hide
        places = np.column_stack([model.decision_function(X), index + spread])
        reach = max(2.5, np.ceil(abs(places[:, 0]).max()))
        ax.set(xlim=(-reach, reach), ylim=(-0.6, 1.6), xlabel="model output $y(x)$", yticks=[])
        ax.set_ylabel(_short(table.target_name, 30))
        ax.axvline(0, color=BLACK, label="boundary y = 0")
    for n, (label, (colour, marker)) in enumerate(zip(classes, CLASS_LOOKS)):
        name = _short((names or {}).get(label, label), 20)
        ax.plot(*places[index == n].T, marker, color=colour, mec="white", mew=0.6, label=name)


def _amounts(ax: Axes, model: Any, X: Any, t: Array, table: Table) -> None:
    limits, target = padded_limits(table.y), _short(table.target_name, 30)
    if table.X.shape[1] == 1:
        x = np.linspace(*padded_limits(table.X), 200)
        ax.plot(np.ravel(X), t, "o", color=GREY, ms=6, label="rows")
        ax.plot(x, model.predict(as_fitted(model, x[:, None])), color=BLUE, label="fit")
        xlabel = _short(table.feature_names[0], 30)
        ax.set(xlim=x[[0, -1]], ylim=limits, xlabel=xlabel, ylabel=target)
    else:
        ax.plot(limits, limits, "--", color=GREY, lw=1.5, label="no error")
        ax.plot(t, model.predict(X), "o", color=BLUE, ms=6, label="rows")
        ax.set(xlim=limits, ylim=limits, xlabel=target, ylabel="predicted")


def plot_confusion(
    ax: Axes, t: ArrayLike, predicted: ArrayLike, names: Mapping[Any, Any] | None = None
) -> None:
    """Count the rows by true and predicted class. Shades are shares of the true class."""
    classes = np.union1d(np.asarray(t), np.asarray(predicted))
    counts = confusion_matrix(t, predicted, labels=classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=-0.2, vmax=1.8, aspect="auto")
    ax.set(xlabel="predicted class", ylabel="true class")
    labels = [_short((names or {}).get(label, label), 16) for label in classes]
    size, crowded = float(np.clip(150 / len(classes), 4, 14)), len("".join(labels)) > 16
    slant: Any = {"rotation": 30 if len(classes) < 6 else 90} if crowded else {}
    if slant:
        slant |= {"ha": "right", "va": "center", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(classes)), labels, size=size, **slant)
    ax.set_yticks(range(len(classes)), labels, size=size)
    for row, column in np.argwhere((counts > 0) | (len(classes) < 6)):
        ax.text(column, row, counts[row, column], ha="center", va="center", size=size)


def _short(name: Any, limit: int) -> str:
    text = str(name)
    return plain(text if len(text) <= limit else text[: limit - 1] + "…")
