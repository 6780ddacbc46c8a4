"""A folder that takes a table's rows to predictions: its columns, their scaling, and the SVM."""

import csv
import io
import json
import os
import re
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from lecturelib._common.checks import Array
from lecturelib._common.files import spreadsheet_text
from lecturelib.io import _table, _text, _values
from lecturelib.io._cells import Options
from lecturelib.io._features import Feature, features_after, plain
from lecturelib.io._header import Columns, read_columns
from lecturelib.io._libsvm_data import load_libsvm_scaling, range_lines
from lecturelib.io._libsvm_model import load_libsvm_model, model_lines
from lecturelib.io._text import FilePath, listed, quoted, read_text, warn, write_lines

VERSION = 2  # version 1 holds every category as text, which matches in any letter case


def save_model(pipeline: Pipeline, folder: FilePath, target: str = "target") -> None:
    """Write a pipeline, fitted to a DataFrame, into a new or empty folder, for `load_model`.

    Its steps fill gaps, code categories and scale, and the last is an SVClassifier or SVRegressor.
    """
    if not isinstance(pipeline, Pipeline) or not hasattr(pipeline, "feature_names_in_"):
        raise ValueError("Give save_model a pipeline, fitted to a DataFrame with named columns.")
    folder = Path(folder).expanduser()
    if folder.exists() and os.listdir(folder):
        raise FileExistsError(f"{folder} is not empty. Name a new folder.")
    features = features_after(pipeline[:-1], list(map(Feature, pipeline.feature_names_in_)))
    machine, labels = copy(pipeline[-1]), {}
    if hasattr(machine, "classes_") and machine.classes_.dtype.kind not in "iu":
        labels = dict(enumerate(map(plain, machine.classes_)))  # LIBSVM has only whole numbers
        machine.classes_ = np.array(list(labels))
    coded = [{"column": f.column, "fill": f.fill, "category": f.category} for f in features]
    about = {"version": VERSION, "target": str(target), "labels": labels, "features": coded}
    model = model_lines(machine)  # it may refuse, so it comes before anything is written
    folder.mkdir(parents=True, exist_ok=True)
    write_lines(folder / "model.txt", model)
    write_lines(folder / "range.txt", range_lines(f.scaled_from for f in features))
    # Last, so that a folder whose saving was interrupted does not load.
    write_lines(folder / "columns.json", [json.dumps(about, indent=1, ensure_ascii=False)])


def load_model(folder: FilePath) -> "SavedModel":
    """What `save_model` wrote, or the folder with a columns.txt that release 0.1.0 saved."""
    folder = Path(folder).expanduser().absolute()
    old, new = folder / "columns.txt", folder / "columns.json"
    path = old if old.exists() and not new.exists() else new
    with _text.name_in_errors(path):
        try:
            about = json.loads(read_text(new, "utf-8")) if path == new else _read_columns_txt(old)
            if about["version"] not in (1, VERSION):
                raise ValueError(f"It is of version {about['version']}. Upgrade lecturelib.")
            features = [Feature(**feature) for feature in about["features"]]
            target, labels = about["target"], {int(k): v for k, v in about["labels"].items()}
        except (json.JSONDecodeError, LookupError, TypeError, AttributeError):
            raise ValueError("It is cut short, or has been edited. Save the model again.") from None
    machine = load_libsvm_model(folder / "model.txt")
    scaling = load_libsvm_scaling(folder / "range.txt")
    fits = len(scaling.kw_args["low"]) == len(features) >= machine.n_features_in_
    if not fits or (labels and set(labels) != set(getattr(machine, "classes_", []))):
        raise ValueError(f"The files in {folder} are not of one model. Save it again.")
    return SavedModel(target, features, labels, scaling, machine, folder, about["version"])


def _read_columns_txt(path: Path) -> dict[str, Any]:
    text = read_text(path)
    return {
        "version": 1,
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
    _version: int = 1

    def __repr__(self) -> str:
        return f"the SVM for {self.target!r} in {self._folder.name}"

    def predict(self, rows: Any, **options: Any) -> Array:
        """A prediction for each row of a DataFrame, or of a file. The options are `read_frame`'s.

        A gap is filled as in training. A category that training never saw matches none of those
        that it did, with a warning.
        """
        if isinstance(rows, str | os.PathLike):
            return self._predict_file(rows, Options(**options))[1]
        if not hasattr(rows, "columns") or not rows.columns.is_unique:
            raise ValueError("Give a file's path, or a DataFrame whose columns each have a name.")
        table = rows.astype(object).where(rows.notna(), "").to_numpy().T
        cells = [[x if isinstance(x, float) else str(x) for x in column] for column in table]
        named = dict(zip(map(str, rows.columns), cells))
        return self._predict(Columns(named, list(rows.index), Options(**options)))[0]

    def save_predictions(self, rows: FilePath, path: FilePath, **options: Any) -> None:
        """Write a new CSV file: a column of predictions, and the cells of the file `rows`."""
        if Path(path).expanduser().exists():
            raise FileExistsError(f"{path} exists. Name a new file.")
        columns, predicted, mark = self._predict_file(rows, Options(**options))
        table: list[Any] = [[f"predicted {self.target}", *columns.typed]]
        table += zip(predicted.tolist(), *columns.typed.values())
        file = io.StringIO()
        writer = csv.writer(file, delimiter=";" if columns.separator == ";" else ",")
        writer.writerows([_for_a_spreadsheet(cell, mark) for cell in row] for row in table)
        # Without the byte-order mark, Excel would not take it for UTF-8.
        write_lines(path, ["\ufeff" + file.getvalue().removesuffix("\n")])

    def _predict_file(self, path: FilePath, options: Options) -> tuple[Columns, Array, str]:
        with _text.name_in_errors(path):
            columns = read_columns(path, options, names={f.column for f in self._features})
            return columns, *self._predict(columns)

    def _predict(self, columns: Columns) -> tuple[Array, str]:
        found: Any = {f.column: columns.find(f.column) for f in self._features}
        if lacking := [quoted(name) for name in found if not found[name]]:
            has = listed(map(quoted, columns.cells), 20)
            raise ValueError(f"The model needs the column {listed(lacking)}. The table has {has}.")
        numeric = [found[f.column] for f in self._features if not isinstance(f.category, str)]
        values, mark = _table.read_numbers(columns, numeric)
        X, faults, filled, categories = [], {}, {}, {}
        for f in self._features:
            name = found[f.column]
            if f.category is None:
                gaps = np.isnan(values[name])
                faults[name] = gaps if f.fill is None else _table.not_numbers(columns, name, gaps)
                filled[name] = gaps.sum()
                X.append(np.where(gaps, float(f.fill or 0), values[name]))
                continue
            if (name, f.fill) not in categories:
                categories[name, f.fill] = self._categories(f, columns, name, values.get(name))
            X.append(categories[name, f.fill] == f.category)
        if any(bad.any() for bad in faults.values()):
            raise ValueError(_table.describe(columns, faults))
        if counts := [f"{n:,} in {quoted(name)}" for name, n in filled.items() if n]:
            warn(f"Filled gaps as in training: {listed(counts)}.")
        y = self._machine.predict(self._scaling.transform(np.column_stack(X).astype(float)))
        return np.array([self._labels[code] for code in y]) if self._labels else y, mark

    def _categories(self, feature: Feature, columns: Columns, name: str, values: Any) -> Array:
        """Each cell's category: the one spelt just so, or else the one with its text or number."""
        known = {f.category for f in self._features if f.column == feature.column} - {None}
        loosely = _values.folded if self._version == 1 else _values.tidy

        def key(value: Any) -> Any:  # to 13 digits, since pandas may misread a number's last
            return loosely(value) if isinstance(value, str) else float(f"{value:.13g}")

        exact: dict[Any, Any] = {str(category).lstrip(" "): category for category in known}
        close = {key(category): category for category in sorted(known, key=str)}
        found = []
        for i, (typed, cell) in enumerate(zip(columns.typed[name], columns.cells[name])):
            text = typed.lstrip(" ") if isinstance(typed, str) else _values.tidy(typed)
            is_number = values is not None and np.isfinite(values[i])
            nearest = exact.get(cell, close.get(key(values[i] if is_number else text)))
            category = exact.get(text, nearest)
            if cell == "" or (category is None and _values.is_gap(cell)):
                category = "" if feature.fill is None else feature.fill
            found.append(text if category is None else category)
        if unseen := [quoted(text) if text else "a gap" for text in found if text not in known]:
            warn(
                f"In {quoted(name)}, training never saw {listed(dict.fromkeys(unseen))}. Each of "
                f"those {len(unseen):,} row(s) gets 0 for every category."
            )
        return np.array(found, dtype=object)


def _for_a_spreadsheet(cell: Any, mark: str) -> str:
    if not isinstance(cell, str):
        return _values.tidy(cell).replace(".", mark)
    return cell if _values.is_number(_values.tidy(cell)) else spreadsheet_text(cell)
