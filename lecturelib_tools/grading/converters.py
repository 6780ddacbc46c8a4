"""Running one of nbgrader's steps, with its log turned into a short error."""

import glob
import logging
import logging.handlers
import re
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nbgrader.apps.api
import nbgrader.converters.base
import nbgrader.utils
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import make_url
from traitlets.config import Config

from lecturelib_tools.errors import CourseError


def run(step: Any, root: Path, name: str, student: str = "*", **settings: dict[str, Any]) -> None:
    """`step` is a converter class. `settings` are nbgrader's, by the class that they configure."""
    take_literally(root)
    config = Config(settings)
    config.BaseConverter.force = True
    config.BaseConverter.permissions = 644  # Windows cannot delete a file that is read-only
    folders = CourseDirectory(
        config=config,
        root=str(root.resolve()),
        assignment_id=name,
        student_id=student,
    )
    log, errors = logging.Logger("nbgrader", logging.ERROR), logging.handlers.BufferingHandler(9999)
    log.addHandler(errors)
    try:
        with warnings.catch_warnings():
            # nbgrader's database code sets this off for every submission, to no harm.
            warnings.filterwarnings("ignore", "Object of type .* not in session")
            step(coursedir=folders, config=config, log=log).start()
    except NbGraderException as error:
        told = [record.getMessage().strip() for record in errors.buffer]
        tracebacks = [text for text in told if text.startswith("Traceback")]
        raise CourseError(_cause(tracebacks[0]) if tracebacks else str(error)) from error


def open_gradebook(root: Path) -> Any:
    return Gradebook(_address(root))


def take_literally(root: Path) -> None:
    """nbgrader globs its own folder's path, so under `Kernels [2026]` it finds nothing.

    Nor does it then find what it should leave out of a release, such as the source's checkpoints.
    """
    _address(root)
    folder = str(root.resolve())

    def search(pattern: str) -> list[str]:
        if pattern.startswith(folder):
            pattern = glob.escape(folder) + pattern.removeprefix(folder)
        return glob.glob(pattern)

    for module in (nbgrader.apps.api, nbgrader.converters.base, nbgrader.utils):
        vars(module)["glob"] = SimpleNamespace(glob=search)


def _address(root: Path) -> str:
    """nbgrader names the gradebook by a URL, and would make it elsewhere if that is misread."""
    path = str(root.resolve() / "gradebook.db")
    if make_url(f"sqlite:///{path}").database != path:
        raise CourseError(
            f"nbgrader cannot keep a gradebook in {root.resolve()}. Take the ? or % out of the "
            "folder's name."
        )
    return f"sqlite:///{path}"


def _cause(traceback: str) -> str:
    """The first line of the first error: the first line that is not part of the stack."""
    line = next(line for line in traceback.splitlines()[1:] if not line.startswith(" "))
    return re.sub(r"^(\w+\.)+(?=\w+:)", "", line)
