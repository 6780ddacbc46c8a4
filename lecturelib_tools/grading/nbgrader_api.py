"""Calling nbgrader: running its converters, and opening its gradebook."""

import contextlib
import glob
import logging.handlers
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nbgrader.apps.api
import nbgrader.converters.base
import nbgrader.utils
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import make_url
from traitlets.config import Config

from lecturelib_tools.common import CourseError, write_file
from lecturelib_tools.grading.folders import Submission


def run(step: Any, root: Path, name: str, student: str = "*", **settings: dict[str, Any]) -> None:
    """Run the converter class `step`. `settings` has a dict for each class that it configures."""
    escape_globs(root)
    config = Config(settings)
    config.BaseConverter.force = True
    config.BaseConverter.permissions = 644  # Windows cannot delete a file that is read-only
    config.CourseDirectory.update(root=str(root.resolve()), assignment_id=name, student_id=student)
    log, errors = logging.Logger("nbgrader", logging.ERROR), logging.handlers.BufferingHandler(9999)
    log.addHandler(errors)
    try:
        with warnings.catch_warnings():
            # nbgrader's database code sets this off for every submission, to no harm.
            warnings.filterwarnings("ignore", "Object of type .* not in session")
            step(coursedir=CourseDirectory(config=config), config=config, log=log).start()
    except NbGraderException as error:
        messages = [record.getMessage().strip() for record in errors.buffer]
        tracebacks = [text for text in messages if text.startswith("Traceback")]
        raise CourseError(_error_line(tracebacks[0]) if tracebacks else str(error)) from error


def run_on(
    submission: Submission, step: Any, output: str, files: dict[Path, bytes], **settings: Any
) -> None:
    """Run `step` on one submission. Beside its output go the handout's `files`, such as pictures.

    nbgrader itself would copy every file from the source's folder, and pass it on to the student.
    """
    settings["CourseDirectory"] = {"ignore": ["*", ".*"]}
    run(step, submission.root, submission.name, submission.student, **settings)
    for path, content in files.items():
        write_file(submission.notebook(output).parent / path, content)


def preprocessor(edit: Callable[..., None], *arguments: Any) -> Any:
    """An nbconvert preprocessor that calls `edit(notebook, *arguments)`."""

    def preprocess(notebook: Any, resources: Any) -> tuple[Any, Any]:
        edit(notebook, *arguments)
        return notebook, resources

    return preprocess


@contextlib.contextmanager
def open_grades(submission: Submission) -> Iterator[list[Any]]:
    """The gradebook's Grade for each cell, if it has the submission. Changes to them are saved."""
    name, student = submission.name, submission.student
    with Gradebook(_gradebook_url(submission.root)) as book:
        try:
            grades = list(book.find_submission_notebook(name, name, student).grades)
        except MissingEntry:
            grades = []
        yield grades
        book.db.commit()


def escape_globs(root: Path) -> None:
    """Patch nbgrader, which globs its own folder's path: under `Kernels [2026]` it finds nothing.

    Nor does it then find what it should leave out of a release, such as the source's checkpoints.
    """
    _gradebook_url(root)  # refuses the paths that the patch cannot help
    folder = str(root.resolve())

    def search(pattern: str) -> list[str]:
        if pattern.startswith(folder):
            pattern = glob.escape(folder) + pattern.removeprefix(folder)
        return glob.glob(pattern)

    for module in (nbgrader.apps.api, nbgrader.converters.base, nbgrader.utils):
        vars(module)["glob"] = SimpleNamespace(glob=search)


def _gradebook_url(root: Path) -> str:
    """nbgrader names the gradebook by a URL, and would make it elsewhere if that is misread."""
    path = str(root.resolve() / "gradebook.db")
    if make_url(f"sqlite:///{path}").database != path:
        raise CourseError(
            f"nbgrader cannot keep a gradebook in {root.resolve()}. Take the ? or % out of the "
            "folder's name."
        )
    return f"sqlite:///{path}"


def _error_line(traceback: str) -> str:
    """The first line that is not part of the stack, without the exception's module."""
    line = next(line for line in traceback.splitlines()[1:] if not line.startswith(" "))
    return re.sub(r"^(\w+\.)+(?=\w+:)", "", line)
