"""A folder that takes a table's rows to predictions: its columns, their scaling, and the SVM."""

import csv
import io
import json
import os
import re
import warnings
from collections import Counter
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from lecturelib._common.checks import Array
from lecturelib._common.files import spreadsheet_text
from lecturelib.io import _table, _values
from lecturelib.io._features import Feature, as_text, features_after
from lecturelib.io._layout import Columns, read_columns
from lecturelib.io._libsvm_load import load_libsvm_model
from lecturelib.io._libsvm_save import save_libsvm_model
from lecturelib.io._libsvm_scaling import load_libsvm_scaling, save_ranges
from lecturelib.io._text import FilePath, listed, naming, quoted, read_text, write_lines

VERSION = 1


def save_model(pipeline: Pipeline, folder: FilePath, target: str = "target") -> None:
    """Write a pipeline, fitted to a DataFrame, into a new or empty folder, for `load_model`.

    Its steps fill gaps, code categories and scale, and the last is an SVClassifier or SVRegressor.
    """
    if not isinstance(pipeline, Pipeline) or not hasattr(pipeline, "feature_names_in_"):
        raise ValueError("Give save_model a pipeline, fitted to a DataFrame with named columns.")
    if (folder := Path(folder).expanduser()).exists() and os.listdir(folder):
        raise FileExistsError(f"{folder} is not empty. Name a new folder.")
    features = features_after(pipeline[:-1], list(map(Feature, pipeline.feature_names_in_)))
    machine, labels = copy(pipeline[-1]), {}
    if hasattr(machine, "classes_") and machine.classes_.dtype.kind not in "iu":
        labels = dict(enumerate(machine.classes_.tolist()))  # LIBSVM has only whole numbers
        machine.classes_ = np.array(list(labels))
    coded = [{"column": f.column, "fill": f.fill, "category": f.category} for f in features]
    about = {"version": VERSION, "target": str(target), "labels": labels, "features": coded}
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as draft:  # so that a refusal leaves nothing
        save_libsvm_model(machine, Path(draft, "model.txt"))
        save_ranges([f.scaled_from for f in features], Path(draft, "range.txt"))
        write_lines(Path(draft, "columns.json"), [json.dumps(about, indent=1, ensure_ascii=False)])
        folder.mkdir(exist_ok=True)
        for file in Path(draft).iterdir():
            file.rename(folder / file.name)


def load_model(folder: FilePath) -> "SavedModel":
    """What `save_model` wrote, or the folder with a columns.txt that release 0.1.0 saved."""
    old, new = (Path(folder, f"columns.{kind}").expanduser() for kind in ("txt", "json"))
    with naming(note := old if old.exists() and not new.exists() else new):
        try:
            about = json.loads(read_text(new, "utf-8")) if note == new else _from_notes(old)
            if about["version"] != VERSION:
                raise ValueError(f"It is of version {about['version']}. Upgrade lecturelib.")
            features = [Feature(**feature) for feature in about["features"]]
            target, labels = about["target"], {int(k): v for k, v in about["labels"].items()}
        except (json.JSONDecodeError, LookupError, TypeError, AttributeError):
            raise ValueError("It is cut short, or has been edited. Save the model again.") from None
    machine = load_libsvm_model(note.with_name("model.txt"))
    scaling = load_libsvm_scaling(note.with_name("range.txt"))
    fits = len(scaling.kw_args["low"]) == len(features) >= machine.n_features_in_
    if not fits or (labels and set(labels) != set(getattr(machine, "classes_", []))):
        raise ValueError(f"The files in {folder} are not of one model. Save it again.")
    return SavedModel(target, features, labels, scaling, machine, note.absolute().parent)


def _from_notes(path: Path) -> dict[str, Any]:
    text = read_text(path)
    return {
        "version": VERSION,
        "target": re.findall(r"(?m)^target: (.*)", text)[0],
        "labels": dict(re.findall(r"(?m)^label (\d+): (.*)", text)),
        "features": [{"column": name} for name in re.findall(r"(?m)^feature \d+: (.*)", text)],
    }


@dataclass(frozen=True)
class SavedModel:
    """What `load_model` returns. It finds its columns by name, and ignores any others."""

    target: str
    _features: list[Feature]
    _labels: dict[int, Any]
    _scaling: Any
    _machine: Any
    _folder: Path

    def __repr__(self) -> str:
        return f"the SVM for {self.target!r} in {self._folder.name}"

    def predict(self, rows: Any, **options: Any) -> Array:
        """A prediction for each row of a DataFrame, or of a file with `read_frame`'s options.

        A gap is filled as in training. A category that training never saw matches none of those
        that it did, with a warning.
        """
        if isinstance(rows, str | os.PathLike):
            return self._predict_file(rows, **options)[1]
        if not hasattr(rows, "columns") or not rows.columns.is_unique:
            raise ValueError("Give a file's path, or a DataFrame whose columns each have a name.")
        cells: Any = {str(name): list(map(as_text, column)) for name, column in rows.items()}
        return self._predict(Columns(cells, list(rows.index), True, ","), **options)[0]

    def save_predictions(self, rows: FilePath, path: FilePath, **options: Any) -> None:
        """Write a new CSV file: a column of predictions, and the cells of the file `rows`."""
        if Path(path).expanduser().exists():
            raise FileExistsError(f"{path} exists. Name a new file.")
        columns, predicted, mark = self._predict_file(rows, **options)
        table: list[Any] = [[f"predicted {self.target}", *columns.cells]]
        table += zip(predicted.tolist(), *columns.cells.values())
        file = io.StringIO()
        csv.writer(file, delimiter=";" if columns.separator == ";" else ",").writerows(
            [_for_a_spreadsheet(cell, mark) for cell in row] for row in table
        )
        # Without the byte-order mark, Excel would not take it for UTF-8.
        write_lines(path, ["\ufeff" + file.getvalue().removesuffix("\n")])

    def _predict_file(
        self,
        path: FilePath,
        decimal: str | None = None,
        as_typed: bool = False,
        gaps: _values.Gaps = (),
        **options: Any,
    ) -> tuple[Columns, Array, str]:
        with naming(path):
            columns = read_columns(path, **options)
            if not columns.has_header:
                warnings.warn(
                    "With no names, columns must be where they were in training.", stacklevel=3
                )
            return columns, *self._predict(columns, decimal, gaps)

    def _predict(
        self, columns: Columns, decimal: str | None = None, gaps: _values.Gaps = ()
    ) -> tuple[Array, str]:
        columns = columns.without(gaps)
        found: Any = {f.column: columns.find(f.column) for f in self._features}
        if lacking := [quoted(name) for name in found if not found[name]]:
            has = listed(map(quoted, columns.cells), 20)
            raise ValueError(f"The model needs the column {listed(lacking)}. The table has {has}.")
        amounts = {found[f.column]: f for f in self._features if f.category is None}
        values, mark = _table.read_numbers(columns, list(amounts), decimal)
        faults = dict(_table.not_numbers(columns, values))
        faults |= {name: np.isnan(values[name]) for name, f in amounts.items() if f.fill is None}
        if any(bad.any() for bad in faults.values()):
            raise ValueError(_table.describe(columns, faults, mark))
        if filled := [f"{n:,} in {quoted(c)}" for c in values if (n := np.isnan(values[c]).sum())]:
            warnings.warn(f"Filled gaps as in training: {listed(filled)}.", stacklevel=4)
        coded = {f.column for f in self._features if f.category is not None}
        texts = {c: self._categories(c, columns.cells[found[c]]) for c in found if c in coded}
        X = [
            np.nan_to_num(values[found[f.column]], nan=float(f.fill or 0))
            if f.category is None
            else texts[f.column] == f.category
            for f in self._features
        ]
        y = self._machine.predict(self._scaling.transform(np.column_stack(X).astype(float)))
        return np.array([self._labels[code] for code in y]) if self._labels else y, mark

    def _categories(self, name: str, cells: list[Any]) -> Array:
        """Each cell as training spelt it."""
        own = [f for f in self._features if f.column == name and f.category is not None]
        known = {str(f.category) for f in own}
        spelt = {_values.label_key(category): category for category in sorted(known)}

        def category(cell: str) -> str:
            if cell and cell in known:
                return cell
            gap = _values.is_missing(cell)
            return as_text(own[0].fill) if gap else spelt.get(_values.label_key(cell), cell)

        texts = [category(_values.tidy(cell)) for cell in cells]
        if unseen := Counter(text for text in texts if text not in known):
            which = listed(quoted(text) if text else "a gap" for text in unseen)
            warnings.warn(
                f"In {quoted(name)}, training never saw {which}. Each of those "
                f"{unseen.total():,} row(s) gets 0 for every category.",
                stacklevel=5,
            )
        return np.array(texts, dtype=object)


def _for_a_spreadsheet(cell: Any, mark: str) -> str:
    if not isinstance(cell, str):
        return as_text(cell).replace(".", mark)
    return cell if _values.looks_numeric(cell) else spreadsheet_text(cell)
