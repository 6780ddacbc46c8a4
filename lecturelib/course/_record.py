"""What a check knows about a task: some inputs, and what right and mistaken code return."""

import json
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from lecturelib._common.files import COURSE_ROOT

FILE = "checks.json"
FORMAT = 1
INSTALLED = COURSE_ROOT / "homework" / "release"


class Record(TypedDict):
    tolerance: float
    inputs: list[tuple[Any, ...]]
    answers: list[Any]
    mistakes: dict[str, list[Any]]  # a hint, and the answers that earn it


# Filled by `mark`, so it is empty in a student's copy, where the records come from FILE.
RECORDS: dict[str, Record] = {}
IDENTITY: dict[str, str] = {}  # filled by `identify`


def find(name: str) -> Record:
    records = RECORDS if name in RECORDS else loads(_read_file())
    if name not in records:
        raise ValueError(
            f"{FILE} has no check called {name!r}, only {', '.join(records)}. "
            f"Use the {FILE} that came with this notebook."
        )
    return records[name]


def _read_file() -> bytes:
    if Path(FILE).is_file():
        return Path(FILE).read_bytes()
    name, edition = IDENTITY.get("assignment"), IDENTITY.get("edition")
    if name and edition:
        # Names are not enough: a private variant may share all of them with a public assignment.
        twin = INSTALLED / name / f"{name}.ipynb"
        if twin.is_file() and edition in twin.read_text(encoding="utf-8"):
            return twin.with_name(FILE).read_bytes()
    raise ValueError(
        f"There is no {FILE} in {Path.cwd()}, and lecturelib has no copy that is known to fit this "
        "notebook. It comes with the assignment: keep it in the same folder as the notebook, or "
        "on Colab, upload it under Files. (The author makes it by calling homework.mark before "
        "each check, and then running `lecturelib homework release`.)"
    )


def dumps(records: dict[str, Record]) -> str:
    """One line for each task."""
    lines = (f"{json.dumps(name)}: {json.dumps(_encode(r))}" for name, r in records.items())
    return f'{{"format": {FORMAT}, "checks": {{\n' + ",\n".join(lines) + "\n}}\n"


def loads(text: str | bytes) -> dict[str, Record]:
    try:
        stored = json.loads(text, object_hook=_decode)
        version, records = stored["format"], stored["checks"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{FILE} is damaged. Get a new copy of it.") from error
    if version != FORMAT:
        raise ValueError(f"{FILE} was made by a later lecturelib. Upgrade yours.")
    return records


def as_stored(value: Any) -> Any:
    """A copy of `value`, as it will come back from the file."""
    return json.loads(json.dumps(_encode(value)), object_hook=_decode)


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"$array": _encode(value.ravel().tolist()), "shape": value.shape}
    if isinstance(value, np.generic):
        return _encode(value.item())
    if isinstance(value, tuple):
        return {"$tuple": _encode(list(value))}
    if isinstance(value, complex):
        return {"$complex": _encode([value.real, value.imag])}
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _encode(item) for key, item in value.items()}
    if isinstance(value, float):
        return float(f"{value:.12g}")  # later digits differ from machine to machine
    if value is None or isinstance(value, int | str):
        return value
    raise ValueError(
        f"A check cannot store a {type(value).__name__}. Use numbers, strings, arrays, lists and "
        "tuples, and build anything else from them in a small function around the student's."
    )


def _decode(stored: dict[str, Any]) -> Any:
    if "$array" in stored:
        return np.array(stored["$array"]).reshape(stored["shape"])
    if "$tuple" in stored:
        return tuple(stored["$tuple"])
    if "$complex" in stored:
        return complex(*stored["$complex"])
    return stored
