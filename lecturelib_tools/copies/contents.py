"""What `init`, `update` and the wheel hand out: the listed files, with nobody's work or notes.

The wheel's build imports this, so it needs only the standard library.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from lecturelib_tools.cells import blank_your_turn, cell_tags, cell_text, is_your_turn
from lecturelib_tools.common import CourseError
from lecturelib_tools.copies import git

LIST = "course_files.txt"
RELEASED = ".released.json"  # in an assignment's folder: the fingerprints of what `release` wrote


def course_files(root: Path) -> dict[Path, bytes]:
    """The content of each file of a student's copy. A file that was deleted is left out."""
    return {name: for_students(root, name) for name in listed_names(root)}


def listed_names(root: Path) -> list[Path]:
    lines = map(str.strip, (root / LIST).read_text(encoding="utf-8-sig").splitlines())
    return [Path(line) for line in lines if not line.startswith("#") and (root / line).is_file()]


def for_students(root: Path, name: Path) -> bytes:
    content = (root / name).read_bytes()
    if name.suffix != ".ipynb":
        return content
    blank = _blank_assignment if name.is_relative_to("homework") else _blank_lesson
    try:
        notebook = blank(root, name, content)
        if notebook == json.loads(content):
            return content
        notebook["metadata"].pop("widgets", None)
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{root / name} is damaged, or not a notebook. Get it again.") from error
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def released_files(folder: Path) -> dict[str, str]:
    """The fingerprint of each file that `release` last wrote to an assignment's folder."""
    try:
        return dict(json.loads((folder / RELEASED).read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise CourseError(
            f"{folder / RELEASED} is damaged. Delete it, and release again."
        ) from error


def _blank_assignment(root: Path, name: Path, content: bytes) -> Any:
    released = released_files(root / name.parent).get(name.name)  # a wheel has no such record
    if released not in (None, fingerprint(name, content)):
        content = git.committed(root, name) or b""
        if fingerprint(name, content) != released:
            raise CourseError(
                f"{root / name} holds someone's work, so it was not handed out. Move it away, "
                f"and run: lecturelib homework release {name.stem}"
            )
    notebook = json.loads(content)
    _clear_outputs(notebook["cells"])
    return notebook


def _blank_lesson(root: Path, name: Path, content: bytes) -> Any:
    # Only notes tagged `public` go out, and without what has been added since the last commit.
    notebook, committed = json.loads(content), json.loads(git.committed(root, name) or content)
    public = {cell.get("id"): cell for cell in committed["cells"] if "public" in cell_tags(cell)}
    kept = (public.get(c.get("id")) if "notes" in cell_tags(c) else c for c in notebook["cells"])
    notebook["cells"] = cells = list(filter(None, kept))
    for n, cell in enumerate(cells):
        if is_your_turn(cell):
            blank = blank_your_turn(cell, str(root / name))
            has_verdict = any(sign in str(cell["outputs"]) for sign in "✓✗")
            if has_verdict or blank.split() != cell_text(cell).split():
                cell["source"] = blank
                _clear_outputs(cells[n:])  # the answer may have drawn any later picture
    return notebook


def _clear_outputs(cells: list[Any]) -> None:
    for cell in cells:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)


def fingerprint(name: Path, content: bytes) -> str:
    """A digest that running and saving a notebook do not change. Copies store it, so it is fixed.

    It covers the type, text, pasted pictures and tags of each cell that is not empty.
    """
    if name.suffix != ".ipynb":
        return content_digest(content)
    try:
        cells = []
        for cell in json.loads(content)["cells"]:
            text, pictures = cell_text(cell).replace("\r\n", "\n"), cell.get("attachments") or {}
            tags = sorted(cell_tags(cell) - {"your-turn"})  # as in the records of release 0.2.0
            if text.strip() or pictures:
                cells.append((cell["cell_type"], text, pictures, *tags))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return content_digest(content)
    return content_digest(json.dumps(cells, sort_keys=True).encode())


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:20]
