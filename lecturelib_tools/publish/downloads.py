"""The files that a build offers. They are in its folder `files`, laid out as in the course."""

import re
import symtable
import zipfile
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager

from lecturelib._common.files import COURSE_ROOT
from lecturelib_tools.cells import cell_role
from lecturelib_tools.common import holds, write_file
from lecturelib_tools.copies.contents import for_students, listed_names, released_files
from lecturelib_tools.notebooks import notebook_bytes

ARCHIVE = "course.zip"


def linked_file(course: Path, name: Path) -> bytes | None:
    """What a link to this file publishes: a data file, or homework as it was handed out."""
    if name.is_relative_to("data"):
        return (course / name).read_bytes()
    if not name.is_relative_to("homework/release"):
        return None
    assignment = Path(*name.parts[:3])
    released = released_files(course / assignment)
    if not released:  # a copy that `init` made has no record, but the package has the original
        return for_students(COURSE_ROOT, name) if name in listed_names(COURSE_ROOT) else None
    is_released = name.relative_to(assignment).as_posix() in released
    return for_students(course, name) if is_released else None


def add_lesson(draft: Path, name: str, notebook: Any) -> None:
    """With no outputs or comments. Of the skipped cells, only code that others need is kept."""
    shown = [cell for cell in notebook.cells if cell_role(cell) not in ("skip", "notes")]
    defined = {name for cell in shown for name in _defined_names(cell)}
    kept: list[Any] = []
    needed: set[str] = set()
    for cell in reversed(notebook.cells):
        if cell in shown or (cell_role(cell) == "skip" and _defined_names(cell) & needed):
            if cell.cell_type == "code":
                needed |= set(re.findall(r"\w+", cell.source)) - defined
                kept.insert(0, {**cell, "outputs": [], "execution_count": None})
            else:
                kept.insert(0, {**cell, "source": re.sub(r"(?s)<!--.*?-->", "", cell.source)})
    metadata = {key: notebook.metadata[key] for key in notebook.metadata if key == "kernelspec"}
    public = nbformat.from_dict({**notebook, "cells": kept, "metadata": metadata})
    write_file(draft / "files/notebooks" / name, notebook_bytes(public))


def _defined_names(cell: Any) -> set[str]:
    if cell.cell_type != "code":
        return set()
    code = TransformerManager().transform_cell(cell.source)  # magics become Python
    try:
        table = symtable.symtable(code, "cell", "exec")
    except SyntaxError:  # a cell may be meant to fail
        return set()
    return {symbol.get_name() for symbol in table.get_symbols() if symbol.is_local()}


def add_archive(draft: Path, course: Path) -> None:
    """Zip `files`, with the listed data and homework that the course still has."""
    for name in listed_names(COURSE_ROOT):
        checks = name.with_name("checks.json")  # a private variant has its own
        ours = COURSE_ROOT / checks
        is_variant = ours.exists() and not holds(course / checks, ours.read_bytes())
        is_wanted = (course / name).exists() and not name.is_relative_to("notebooks")
        if is_wanted and not is_variant and not (draft / "files" / name).exists():
            write_file(draft / "files" / name, for_students(COURSE_ROOT, name))
    with zipfile.ZipFile(draft / ARCHIVE, "w") as archive:
        for path in sorted(filter(Path.is_file, (draft / "files").rglob("*"))):
            undated = zipfile.ZipInfo(f"course/{path.relative_to(draft / 'files').as_posix()}")
            archive.writestr(undated, path.read_bytes(), zipfile.ZIP_DEFLATED)
