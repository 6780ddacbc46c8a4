"""Which of the files beside an assignment's source belong to it: those that it names."""

import re
from pathlib import Path
from urllib.parse import unquote

# With the assignment's own name, these are exports or backups of the source.
EXPORTS = {".htm", ".html", ".ipynb", ".md", ".pdf", ".py", ".tex", ".zip"}
START = r"(?<![\w.-])(?<!\w/)"  # of a path: not in the middle of a longer one


def named_files(text: str, files: dict[Path, bytes], assignment: str) -> dict[Path, bytes]:
    """The files that `text` names, and those that its Python modules name in their turn."""
    found = {}
    for path, content in files.items():
        is_export = path.name.startswith(f"{assignment}.") and EXPORTS & set(path.suffixes)
        is_hidden = any(part.startswith(".") for part in path.parts)
        if not (is_export or is_hidden) and re.search(_mention(path, files), unquote(text)):
            found[path] = content
    modules = [content for path, content in found.items() if path.suffix == ".py"]
    if modules:
        rest = {path: content for path, content in files.items() if path not in found}
        found |= named_files(b"\n".join(modules).decode(errors="replace"), rest, assignment)
    return found


def _mention(path: Path, files: dict[Path, bytes]) -> str:
    """A pattern for the ways in which a notebook can name this file."""
    names = [path.as_posix()]
    if [other.name for other in files].count(path.name) == 1:
        names.append(path.name)  # as in FOLDER / "train.csv"
    before = START if path.suffix else "[\"'`]"  # or any "solutions" in the prose would count
    ways = [rf"{before}{re.escape(name)}(?![\w-]|\.\w)" for name in names]
    for folder in path.parents[:-1]:  # as in `images/`, "images/*.png" or f"images/{n}.png"
        ways.append(rf"{START}{re.escape(folder.as_posix())}/([\"'`)]|[\w-]*[*{{])")
    if path.suffix == ".py":
        module = re.escape(path.parts[0].removesuffix(".py"))
        ways.append(rf"(?m:^\s*(from |import ([\w.]+, *)*){module}\b)")
    return "|".join(ways)
