"""The part of a form that takes a file, and the menus that say how to read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lecturelib.io import sheet_names
from lecturelib.show.forms import Field, menu

MAX_BYTES = 10_000_000  # Jupyter drops the connection over a message of more than 10 MiB
AUTOMATIC = "automatic"
CODE_PAGES = [
    *("utf-8", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("mac_roman", "cp932", "gb18030", "cp949", "big5"),
]
# For each option of `read_frame`, what the menu shows and what that passes.
MENUS: dict[str, dict[str, Any]] = {
    "decimal": {"'.' as in 1,234.5": ".", "',' as in 1.234,5": ","},
    "header_row": {str(row): row for row in range(21)},
    "sep": {"comma": ",", "semicolon": ";", "tab": "\t", "spaces": " ", "|": "|"},
    "encoding": {name: name for name in CODE_PAGES},
    "as_typed": {"True": True},
}


class TableFile:
    """A named or uploaded file. An upload is kept in a temporary folder, under a name of ours."""

    def __init__(self, path: Path | None) -> None:
        self.path, self.name = path, path.name if path else ""
        self._shown: dict[str, str] = {}  # what each option's field shows
        self._sheets: list[str] = []
        self._folder = TemporaryDirectory()

    def upload(self, name: str, content: bytes | None) -> None:
        """The menus start again, since one file's sheet or decimal mark is not another's."""
        self.name, self._shown, self._sheets = name, {}, []
        self.path = None if content is None else Path(self._folder.name, "upload")
        if self.path:
            self.path.write_bytes(content or b"")

    def choose(self, name: str, shown: str) -> None:
        self._shown[name] = shown

    @property
    def options(self) -> dict[str, Any]:
        """The arguments for `read_frame`."""
        menus, shown = self._menus(), self._shown
        options = {
            name: menus[name][shown[name]] for name in menus if shown.get(name) in menus[name]
        }
        gaps = [gap.strip() for gap in shown.get("gaps", "").split(";")]
        return options | {"gaps": list(filter(None, gaps))}

    @contextmanager
    def reading(self, cure_if_large: str) -> Iterator[Path]:
        """Yields the path to read. Errors about it get the name that the reader knows."""
        if self.path is None:
            limit = f"the upload's limit of {MAX_BYTES / 1e6:g} MB"
            raise ValueError(f"{self.name} is over {limit}. {cure_if_large}")
        try:
            self._sheets = sheet_names(self.path)
            yield self.path
        except ValueError as error:
            complaint = str(error).removeprefix(f"{self.path.name}: ")
            raise ValueError(f"{self.name}: {complaint}") from None

    def fields(self, label: str, show_options: bool) -> list[Field]:
        menus = [
            menu(name, [AUTOMATIC, *choices], self._shown.get(name, AUTOMATIC))
            for name, choices in self._menus().items()
        ]
        sheets = [field for field in menus if field["name"] == "sheet"]
        gaps = {"kind": "entry", "name": "gaps", "placeholder": "unknown; -999"}
        options = [*menus[len(sheets) :], gaps | {"value": self._shown.get("gaps", "")}]
        return [
            {"kind": "upload", "label": label, "maxBytes": MAX_BYTES},
            *sheets,
            {"kind": "more", "label": "how to read it", "open": show_options, "fields": options},
        ]

    def _menus(self) -> dict[str, dict[str, Any]]:
        sheets = {"sheet": {name: name for name in self._sheets}} if len(self._sheets) > 1 else {}
        return sheets | MENUS
