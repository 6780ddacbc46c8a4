"""Reading and running notebooks, and storing them so that every picture shows with no kernel."""

import os
import re
import sys
import sysconfig
import time
from pathlib import Path
from typing import Any

import nbformat
from jupyter_core.utils import ensure_event_loop
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from lecturelib_tools.common import CourseError, write_file

CELL_SECONDS = 600
WIDGET_MIME = "application/vnd.jupyter.widget-view+json"
# As the course stores it. Jupyter writes much more, so it tells our notebooks from other people's.
LANGUAGE_INFO = {"name": "python", "pygments_lexer": "ipython3"}


def parse_notebook(content: bytes, name: str) -> Any:
    try:
        return nbformat.reads(content.decode("utf-8-sig"), as_version=4)
    except Exception as error:  # nbformat raises all kinds
        raise CourseError(f"{name} is damaged, or not a notebook. Get it again.") from error


def read_notebook(path: Path) -> Any:
    return parse_notebook(path.read_bytes(), str(path))


def notebook_bytes(notebook: Any) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def strip_colours(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def use_this_environment() -> None:
    """Prefer this Python's kernel and programs to any of the same name that are elsewhere."""
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    ours = [str(Path(sys.executable).parent), sysconfig.get_path("scripts")]
    os.environ["PATH"] = os.pathsep.join([*ours, os.getenv("PATH", "")])
    ensure_event_loop(prefer_selector_loop=True)  # on Windows, zmq warns about the default loop


def execute(notebook: Any, path: Path, folder: Path | None = None) -> None:
    """Run every cell in a fresh kernel, in `folder` or else beside `path`, and keep the outputs."""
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
        resources={"metadata": {"path": str(folder or path.parent)}},
    )
    try:
        with client.setup_kernel():  # client.execute() would turn Ctrl-C into a traceback
            for index, cell in enumerate(notebook.cells):
                client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
                may_fail = "raises-exception" in cell.metadata.get("tags", [])
                for output in cell.get("outputs", []):  # a panel that fails does not stop its cell
                    if output.output_type == "error" and not may_fail:
                        raise CellExecutionError.from_cell_and_msg(cell, output)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        reason = strip_colours(str(error))
        raise CourseError(f"{path} failed, and was left as it was.\n{reason}") from error


def clean(notebook: Any) -> None:
    """Remove what belongs to one run. A stored widget would open as "model not found"."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if WIDGET_MIME not in out.get("data", {})]
    clean_metadata(notebook)


def clean_metadata(notebook: Any) -> None:
    """Remove Python's version, the cells' timings, and the state of widgets if none is shown."""
    notebook["metadata"]["language_info"] = dict(LANGUAGE_INFO)
    for cell in notebook["cells"]:
        cell.get("metadata", {}).pop("execution", None)
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    if not any(WIDGET_MIME in output.get("data", {}) for output in outputs):
        notebook["metadata"].pop("widgets", None)


def refresh(paths: list[Path]) -> None:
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
        write_file(path, notebook_bytes(notebook))
        print(f"{path}: {time.perf_counter() - started:.0f} s", flush=True)
