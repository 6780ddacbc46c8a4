"""Uploading new rows, and downloading a saved model's predictions for them."""

import csv
import os
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lecturelib.show._upload import TableFile
from lecturelib.show.forms import Field, Form, collecting_warnings, text

ROWS_SHOWN, COLUMNS_SHOWN = 5, 8
CHANGED = (
    "The model or the file has changed. These are the new predictions: download them if you wish."
)


class Predictor:
    """A form for new rows. `model()` gives the result of `load_model` that is to predict them.

    It is called afresh for each download, which goes ahead only if it matches the preview.
    """

    def __init__(
        self, model: Callable[[], Any], path: str | os.PathLike[str] | None = None
    ) -> None:
        self._model, self._file = model, TableFile(Path(path).absolute() if path else None)
        self._previewed = b""
        self._form = Form(self._on_change)
        self._update()

    def _on_change(self, name: str, value: Any) -> None:
        if name == "upload":
            self._file.upload(*value)
        elif name != "download":
            self._file.choose(name, value)
        self._update(download=name == "download")

    def _update(self, download: bool = False) -> None:
        content, notes, results, file = b"", list[str](), list[Field](), None
        try:
            if self._file.name:
                with collecting_warnings(notes):
                    content, results = self._predict()
        except Exception as error:  # Jupyter would put it in a log that nobody opens
            results = [text(str(error), notice=True)]
        if download and content and content == self._previewed:
            file = [f"{Path(self._file.name).stem}_predictions.csv", content]
        elif download and content:
            notes.insert(0, CHANGED)
        self._previewed = content
        fields = self._file.fields("upload new rows", show_options=bool(results and not content))
        self._form.update(fields + results + [text(n, notice=True) for n in notes], file=file)

    def _predict(self) -> tuple[bytes, list[Field]]:
        model = self._model()
        cure = "Split it into smaller files, and upload each in turn."
        with TemporaryDirectory() as folder, self._file.reading(cure) as rows:
            path = Path(folder, "out.csv")
            model.save_predictions(rows, path, **self._file.options)
            content = path.read_bytes()
        lines = content.decode("utf-8-sig").splitlines(keepends=True)
        table = max((list(csv.reader(lines, delimiter=mark)) for mark in ",;"), key=_width)
        return content, [
            text(f"{self._file.name}: {len(table) - 1:,} prediction(s), by {model}."),
            {"kind": "table", "rows": [r[:COLUMNS_SHOWN] for r in islice(table, ROWS_SHOWN + 1)]},
            {"kind": "button", "name": "download", "label": "download the predictions"},
        ]

    def _ipython_display_(self) -> None:
        self._form.display_with_still("upload new rows")


def _width(table: list[list[str]]) -> int:
    return min(map(len, table))
