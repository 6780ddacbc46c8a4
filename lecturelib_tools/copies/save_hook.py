"""Jupyter's save hook, which keeps what belongs to one run out of the course's notebooks.

This loads in every user's server, so it must not import NumPy.
"""

from pathlib import Path
from typing import Any

from lecturelib_tools.common import CourseError
from lecturelib_tools.notebooks import LANGUAGE_INFO, clean_metadata, read_notebook


def _load_jupyter_server_extension(server: Any) -> None:
    # Unlike the setting `pre_save_hook`, this leaves the owner's own hook in place.
    server.contents_manager.register_pre_save_hook(before_save)


def before_save(model: Any, path: str = "", contents_manager: Any = None, **_: Any) -> None:
    """Keep each panel's still picture, and drop its link to the live one.

    In the course's own notebooks, also undo what a run alone would change, so that git sees no
    change. On a hub this gets every notebook of every user, and leaves the others as they are.
    """
    if model.get("type") != "notebook":
        return
    notebook = model.get("content") or {}
    for cell in notebook.get("cells", []):
        if "outputs" in cell:  # a stored link would open as "model not found"
            outputs = cell["outputs"]
            cell["outputs"] = [o for o in outputs if "lecturelib" not in o.get("metadata", {})]
    stored = _stored_lesson(notebook, contents_manager, path)
    if stored:
        clean_metadata(notebook)
        kernel = stored.metadata.get("kernelspec", {})
        if notebook["metadata"]["kernelspec"].get("name") == kernel.get("name"):
            notebook["metadata"]["kernelspec"] = kernel  # but keep one that the student chose
        _undo_run(notebook["cells"], stored.cells)


def _stored_lesson(notebook: Any, manager: Any, path: str) -> Any:
    """The file that is about to be replaced, if it is one of the course's and still in Python."""
    language = notebook.get("metadata", {}).get("kernelspec", {}).get("language")
    sources = ("".join(cell.get("source", "")) for cell in notebook.get("cells", []))
    if not (path and language == "python" and any("lecturelib" in text for text in sources)):
        return None
    try:
        stored = read_notebook(Path(manager.root_dir, path.strip("/")))
        return stored if stored.metadata.language_info == LANGUAGE_INFO else None
    except (OSError, CourseError, AttributeError):
        return None


def _undo_run(cells: list[Any], stored: list[Any]) -> None:
    """If the text and outputs are as stored, restore the stored execution counts too."""
    added = cells[len(stored) :]  # Shift-Enter in the last cell adds an empty one
    if not any(c["source"] or c.get("outputs") or c.get("attachments") for c in added):
        del cells[len(stored) :]
    if list(map(_without_counts, cells)) == list(map(_without_counts, stored)):
        for cell, old in zip(cells, stored):
            if "outputs" in cell:
                cell.update(execution_count=old["execution_count"], outputs=old["outputs"])


def _without_counts(cell: Any) -> Any:
    outputs = [{**output, "execution_count": None} for output in cell.get("outputs", [])]
    return cell["cell_type"], cell["source"], outputs
