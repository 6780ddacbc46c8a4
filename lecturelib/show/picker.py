"""Uploading a table, and choosing its target and features."""

import os
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

import pandas as pd
from pandas.api.types import is_numeric_dtype

from lecturelib.io import Table, read_frame, read_table
from lecturelib.show import _columns
from lecturelib.show._link import one_at_a_time
from lecturelib.show._upload import TableFile
from lecturelib.show.forms import Field, Form, collecting_warnings, menu, text

MAX_CLASSES = 100  # each pair of them needs an SVM of its own
IF_LARGE = "Put it in the notebook's folder, and write its name between the quotes of TablePicker."


class Results(SimpleNamespace):
    """The chosen columns, and whatever a notebook works out from them."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"There is no {name} for the file and the choices that are now on the form. "
            "Choose Run ▸ Run All Cells."
        )


class TablePicker:
    """A form that starts on the file `path`, with the column `target` as the one to predict.

    A new picker on the same path takes over the last one's upload and choices, so that running a
    notebook again does not lose them.
    """

    _last: ClassVar["TablePicker | None"] = None

    def __init__(self, path: str | os.PathLike[str], target: str | None = None) -> None:
        self._path, self._first_target = Path(path).absolute(), target or ""
        self._file = TableFile(self._path)
        self._target, self._task = "", ""
        self._ticks: dict[str, bool] = {}  # those that the reader has changed
        self._data, self._chosen = Results(), dict[str, Any]()
        self._form = Form(self._on_change)
        with one_at_a_time:
            last = TablePicker._last
            if last and last._path == self._path:
                self._take_over(last)
            self._read()
            self._update()
            TablePicker._last = self

    @property
    def data(self) -> Any:
        """What is chosen: `X`, `t`, `classify`, `title`, and the names in `numbers` and `texts`.

        Keep results in it too. It is emptied when the form changes, so none can outlive its table.
        """
        if not self._chosen:
            raise ValueError(self._summary)
        return self._data

    @property
    def classify(self) -> bool:
        """True if the target is a class, and False if it is an amount."""
        return self._task == "classify"

    @property
    def table(self) -> Table:
        """The target and the chosen columns of numbers, as `read_table` gives them."""
        if self.data.texts:
            warnings.warn(f"A Table holds no text. Left out: {self.data.texts}.", stacklevel=2)
        with (
            self._file.reading(IF_LARGE) as path,
            collecting_warnings([]),
        ):  # the form has shown them
            return read_table(path, self._target, features=self.data.numbers, **self._file.options)

    def _take_over(self, last: "TablePicker") -> None:
        self._file, self._data, self._chosen = last._file, last._data, last._chosen
        self._task, self._ticks = last._task, last._ticks
        self._target = last._target if last._first_target == self._first_target else ""
        self._form = last._form  # a change may still be on its way to it
        self._form.on_change = self._on_change

    def _on_change(self, name: str, value: Any) -> None:
        if name == "ticks":
            self._ticks |= value
        elif name == "task":
            self._task = value
        elif name == "target":
            self._target, self._task = value, ""
        else:
            if name == "upload":
                self._file.upload(*value)
                self._target, self._ticks = "", {}
            else:
                self._file.choose(name, value)
            self._task = ""
            self._read()
        self._update()

    def _read(self) -> None:
        self._frame, self._notes, self._summary = pd.DataFrame(), list[str](), ""
        try:
            with self._file.reading(IF_LARGE) as path, collecting_warnings(self._notes):
                self._frame = read_frame(path, **self._file.options)
        except ValueError as error:
            self._summary = str(error)
        self._reasons = {name: _columns.reason_to_leave_out(c) for name, c in self._frame.items()}

    def _default_target(self) -> str:
        """The one asked for, or else the last column that is not an id, a name or a date."""
        if self._first_target in self._frame:
            return self._first_target
        usable = [
            n for n, c in self._frame.items() if not self._reasons[n] or _columns.stray_text(c)
        ]
        return (usable or list(self._frame))[-1]

    def _update(self) -> None:
        chosen, revision = {}, self._form.state.get("revision", 0)
        if not self._frame.empty:
            if self._target not in self._frame:
                self._target, self._task = self._default_target(), ""
            target = self._frame[self._target]
            self._copies = [n for n, c in self._frame.items() if _columns.copies(c, target)]
            guess = "classify" if _columns.holds_classes(target) else "regress"
            self._task = self._task or guess
            try:
                chosen = self._choose()
            except ValueError as error:
                self._summary = f"{self._file.name}: {error}"
        if not _same(chosen, self._chosen):
            vars(self._data).clear()
            self._chosen, self._data = chosen, Results(**chosen)
            revision += 1
        self._form.update(self._fields(), revision=revision)

    def _objection(self, name: str) -> str:
        return "a copy of the target" if name in self._copies else self._reasons[name]

    def _is_ticked(self, name: str) -> bool:
        return name != self._target and self._ticks.get(name, not self._objection(name))

    def _choose(self) -> dict[str, Any]:
        target, features = self._target, list(filter(self._is_ticked, self._frame))
        rows = self._frame[self._frame[target].notna()]
        if self._frame.shape[1] == 1:
            raise ValueError("It has only one column. If it should have more, set sep.")
        if stray := _columns.stray_text(rows[target]):
            raise ValueError(
                f"{target} is numbers, but for {stray!r}. If that marks a missing value, add it to "
                "gaps. Otherwise choose another target."
            )
        if not self.classify and not is_numeric_dtype(rows[target]):
            raise ValueError(f"{target} is text. Classify it, or choose another target.")
        X, t = _columns.as_features(rows[features]), _columns.as_target(rows[target], self.classify)
        if (values := t.nunique()) < 2:
            raise ValueError(f"{target} is the same in every row. Choose another target.")
        if self.classify and values > MAX_CLASSES:
            raise ValueError(
                f"{target} has {values:,} classes, and the limit is {MAX_CLASSES}. "
                "Choose another target, or if it is an amount, the task regress."
            )
        if not (X.nunique(dropna=False) > 1).any():
            raise ValueError("Tick at least one feature that is not the same in every row.")
        what = f"with {values} classes" if self.classify else "an amount"
        self._summary = (
            f"{self._file.name}: {len(X):,} rows, {len(features)} feature(s). "
            f"The target is {target!r}, {what}."
        )
        if lacking := len(self._frame) - len(rows):
            self._summary += f" Left out {lacking:,} row(s) whose target is empty or NA."
        if copies := [name for name in self._copies if name not in (target, *features)]:
            self._summary += f" Left out, as a copy of the target: {', '.join(copies)}."
        numbers = [name for name in features if is_numeric_dtype(X[name])]
        texts = [name for name in features if not is_numeric_dtype(X[name])]
        title = f"{target} in {self._file.name}"
        return dict(X=X, t=t, classify=self.classify, title=title, numbers=numbers, texts=texts)

    def _column_rows(self) -> list[tuple[str, bool, str]]:
        rows = []
        for name, column in self._frame.items():
            if self._is_ticked(name):
                rows.append((name, True, _columns.treatment(column)))
            elif name != self._target:
                rows.append((name, False, f"left out: {self._objection(name) or 'your choice'}"))
        return rows

    def _fields(self) -> list[Field]:
        needs_options = self._frame.shape[1] < 2 or any("gaps" in n for n in self._notes)
        fields = self._file.fields("upload a table", show_options=needs_options)
        if not self._frame.empty:
            fields += [
                menu("target", list(self._frame), self._target),
                menu("task", ["classify", "regress"], self._task),
                {"kind": "ticks", "rows": self._column_rows()},
            ]
        notes = [text(note, notice=True) for note in self._notes]
        return [*fields, text(self._summary, notice=not self._chosen), *notes]

    def _ipython_display_(self) -> None:
        rows = [f"  {name}: {what}" for name, _, what in self._column_rows()]
        shown = rows if len(rows) <= 20 else []
        summary = f"When the cell last ran, it read {self._summary}"
        self._form.display_with_still("upload a table", summary, *shown, *self._notes)


def _same(new: dict[str, Any], old: dict[str, Any]) -> bool:
    return new.keys() == old.keys() and all(
        value.equals(old[key]) if hasattr(value, "equals") else value == old[key]
        for key, value in new.items()
    )
