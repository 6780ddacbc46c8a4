"""Keeping a lesson's outputs until its code, or any file that it used, has changed.

Modules count as files, so this covers the library and the installed packages, as well as data.
The outputs include those of private cells, so they are kept with the course and never in a build.
"""

import contextlib
import json
import os
import re
import sys
import sysconfig
import time
from pathlib import Path
from typing import Any

from IPython.display import JSON, display

import lecturelib
from lecturelib_tools.common import write_file

FOLDER = ".lecturelib-cache"
# Audit events after which we cannot tell what a lesson has read.
UNTRACEABLE = {"subprocess.Popen", "os.system", "os.forkpty", "http.client.connect"}
QUOTED = re.compile(r"""(?<=["'])[^"'\n]+(?=["'])""")


class Watcher:
    """In the lesson's kernel, notes each file that Python reads and each folder that it lists."""

    def __init__(self) -> None:
        self.files: set[str] = set()
        self.is_complete = True

    def start(self) -> None:
        sys.addaudithook(self.note)

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in UNTRACEABLE:
            self.is_complete = False
        is_read = event == "open" and not arguments[2] & os.O_WRONLY
        is_listed = event in ("os.listdir", "os.scandir") and not _is_importing()
        if (is_read or is_listed) and not isinstance(arguments[0], int):
            self.files.add(os.path.abspath(os.fsdecode(arguments[0] or ".")))

    def report(self) -> None:
        """Display the files, or None if there may be others."""
        modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
        files = self.files | {str(module.get("__file__")) for module in modules}
        wanted = [name for name in files if not re.search("^/(proc|sys|dev)/|__pycache__", name)]
        display(JSON({"files": wanted if self.is_complete else None}))


watcher = Watcher()


def _is_importing() -> bool:
    """An import lists the lessons' folder, which changes whenever any lesson is saved."""
    return "importlib" in sys._getframe(2).f_globals.get("__name__", "")


class SavedRun:
    """The last run of the lesson at `path`. `cells` are the code cells that would run now."""

    def __init__(self, path: Path, cells: list[Any]) -> None:
        self.file = path.parents[1] / FOLDER / f"{path.stem}.json"
        self.started = time.time_ns()
        code = [[cell.source, cell.metadata.get("tags")] for cell in cells]
        self.key = [str(path), sys.executable, lecturelib.__file__, os.getenv("PYTHONPATH"), code]
        # Python does not see compiled code open a file, so any quoted name may be one.
        quoted = {name for cell in cells for name in QUOTED.findall(cell.source)}
        folders = (path.parent, path.parents[1] / "data")
        named = {os.path.join(folder, name) for folder in folders for name in quoted}
        self.files = {name for name in named if not os.path.isdir(name)}
        self.files.add(sysconfig.get_path("purelib"))  # which changes when a package is installed

    def outputs(self) -> list[Any] | None:
        """Each cell's outputs, unless they may be out of date."""
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(self.file.read_bytes())
            if saved["key"] == self.key and all(_stamp(name) == was for name, was in saved["read"]):
                return list(saved["outputs"])
        return None

    def save(self, outputs: list[Any], read: list[str] | None) -> None:
        stamps = {name: _stamp(name) for name in self.files.union(read or ())}
        if read is None or any(stamp and stamp[0] > self.started for stamp in stamps.values()):
            return  # the second: a file changed while the lesson ran
        saved = {"key": self.key, "read": list(stamps.items()), "outputs": outputs}
        with contextlib.suppress(OSError):  # the course may be read-only
            write_file(self.file.with_name(".gitignore"), b"*\n")
            write_file(self.file, json.dumps(saved).encode())


def _stamp(name: str) -> list[int] | None:
    try:
        status = os.stat(name)
    except (OSError, ValueError):
        return None
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_size]
