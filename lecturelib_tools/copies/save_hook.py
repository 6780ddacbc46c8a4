"""Keeping what belongs to one run, or to one machine, out of the course's stored notebooks."""

from pathlib import Path
from typing import Any

WIDGET_MIME = "application/vnd.jupyter.widget-view+json"
# As the course stores it. Jupyter writes much more, so it tells our notebooks from other people's.
LANGUAGE_INFO = {"name": "python", "pygments_lexer": "ipython3"}


def _load_jupyter_server_extension(server: Any) -> None:
    # Unlike the setting `pre_save_hook`, this leaves the owner's own hook in place.
    server.contents_manager.register_pre_save_hook(before_save)


def before_save(model: dict[str, Any], **_: Any) -> None:
    """Jupyter's save hook: keep each panel's still picture, and drop its link to the live one.

    In the course's own notebooks, it also undoes what a run alone would change, so that git sees
    no change. A hub gives it every notebook of every user, and it leaves the others' as they are.
    """
    if model.get("type") != "notebook":
        return
    notebook = model.get("content") or {}
    for cell in notebook.get("cells", []):
        if "outputs" in cell:  # a stored link would open as "model not found"
            outputs = cell["outputs"]
            cell["outputs"] = [o for o in outputs if "lecturelib" not in o.get("metadata", {})]
    if stored := _stored_lesson(notebook, _.get("contents_manager"), _.get("path")):
        _forget_machine(notebook, stored)
        _forget_run(notebook["cells"], stored["cells"])


def _stored_lesson(notebook: Any, manager: Any, path: str | None) -> Any:
    """The file that is about to be replaced, if it is one of the course's and still in Python."""
    language = notebook.get("metadata", {}).get("kernelspec", {}).get("language")
    sources = ("".join(cell.get("source", "")) for cell in notebook.get("cells", []))
    if not (path and language == "python" and any("lecturelib" in text for text in sources)):
        return None
    import nbformat  # slow to import, and a lesson's kernel does not need it

    try:
        text = Path(manager.root_dir, path.strip("/")).read_text(encoding="utf-8")
        stored = nbformat.v4.reads(text)
        return stored if stored.metadata.language_info == LANGUAGE_INFO else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def _forget_machine(notebook: Any, stored: Any) -> None:
    metadata, kernel = notebook["metadata"], stored["metadata"].get("kernelspec", {})
    metadata["language_info"] = dict(LANGUAGE_INFO)
    if metadata["kernelspec"].get("name") == kernel.get("name"):  # another is the student's choice
        metadata["kernelspec"] = kernel
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    if not any(WIDGET_MIME in output.get("data", {}) for output in outputs):
        metadata.pop("widgets", None)


def _forget_run(cells: list[Any], stored: list[Any]) -> None:
    for cell in cells:
        cell.get("metadata", {}).pop("execution", None)  # timings
    # Shift-Enter in the last cell adds an empty one.
    added = cells[len(stored) :]
    if not any(c["source"] or c.get("outputs") or c.get("attachments") for c in added):
        del cells[len(stored) :]
    if list(map(_shown, cells)) == list(map(_shown, stored)):
        for cell, old in zip(cells, stored):
            if "outputs" in cell:
                cell.update(execution_count=old["execution_count"], outputs=old["outputs"])


def _shown(cell: Any) -> Any:
    outputs = [{**output, "execution_count": None} for output in cell.get("outputs", [])]
    return cell["cell_type"], cell["source"], outputs
