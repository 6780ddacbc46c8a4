"""What an author has marked on a cell, in its tags and metadata. See docs/publishing.md."""

from typing import Any


def role(cell: Any) -> str:
    """One of "skip", "notes", "your-turn", "slide" and "fragment", or "" for an ordinary cell."""
    marks = {*cell.metadata.get("tags", []), cell.metadata.get("slideshow", {}).get("slide_type")}
    if "remove-cell" in marks:
        return "skip"
    return next((m for m in ("skip", "notes", "your-turn", "slide", "fragment") if m in marks), "")


def plan(cell: Any) -> dict[str, Any]:
    """Which frames a panel's cell asks for, as the arguments of `stops.choose`."""
    return dict(cell.metadata.get("lecturelib", {}).get("frames", {}))


def without_python(cell: Any) -> str:
    """The cell's text, with other words in place of those that need a running notebook."""
    text = str(cell.source)
    for words, instead in cell.metadata.get("lecturelib", {}).get("without_python", {}).items():
        text = text.replace(words, instead)
    return text
