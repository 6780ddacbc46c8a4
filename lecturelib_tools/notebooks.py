"""Running notebooks, and storing them so that every picture shows with no kernel."""

import os
import re
import sys
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from lecturelib._common.files import write_whole
from lecturelib_tools.copies.save_hook import LANGUAGE_INFO, WIDGET_MIME
from lecturelib_tools.errors import CourseError

CELL_SECONDS = 600


def read_notebook(path: Path) -> Any:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a notebook ({error}). Name an .ipynb file.") from error
    return notebook


def use_this_environment() -> None:
    """Prefer this Python's kernel to one that the user installed elsewhere under the same name."""
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.getenv("PATH", "")])


def execute(notebook: Any, path: Path) -> None:
    """Run every cell in a fresh kernel, in the folder of `path`, and keep the outputs."""
    use_this_environment()
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=CELL_SECONDS,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        shutdown_kernel="immediate",
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        resources={"metadata": {"path": str(path.parent)}},
    )
    try:
        with client.setup_kernel():  # client.execute() would turn Ctrl-C into a traceback
            for index, cell in enumerate(notebook.cells):
                client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
                for output in cell.get("outputs", []):  # a panel that fails does not stop its cell
                    if output.output_type == "error" and not _may_fail(cell):
                        raise CellExecutionError.from_cell_and_msg(cell, output)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        reason = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        raise CourseError(f"{path} failed, and was left as it was.\n{reason}") from error


def _may_fail(cell: Any) -> bool:
    return "raises-exception" in cell.metadata.get("tags", [])


def clean(notebook: Any) -> None:
    """Remove what is tied to one run. A stored widget would open as "model not found"."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata["language_info"] = dict(LANGUAGE_INFO)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if WIDGET_MIME not in out.get("data", {})]


def refresh_all(paths: list[Path]) -> None:
    paths = paths or sorted(Path("notebooks").glob("*.ipynb"))
    if not paths:
        raise CourseError("There is nothing in ./notebooks. Go to the course, or name a notebook.")
    for path in paths:
        started, before = time.perf_counter(), path.read_bytes()
        notebook = read_notebook(path)
        execute(notebook, path)
        clean(notebook)
        if path.read_bytes() != before:
            raise CourseError(f"{path} was edited while it ran, so it was kept. Refresh it again.")
        write_whole(path, (nbformat.writes(notebook) + "\n").encode())
        print(f"{path}: {time.perf_counter() - started:.0f} s", flush=True)
