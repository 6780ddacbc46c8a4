"""`lecturelib homework lab`: JupyterLab, with nbgrader's formgrader for marking only."""

from pathlib import Path
from typing import Any

import jinja2
import nh3
from nbconvert.exporters import HTMLExporter
from nbgrader.server_extensions.formgrader import apihandlers, formgrader, handlers

from lecturelib_tools.copies.lab import launch
from lecturelib_tools.grading.folders import assignments
from lecturelib_tools.grading.nbgrader_api import escape_globs

# nbgrader's own steps would run submissions unconfined, and hand out the hidden tests.
STEPS = ("assign", "release", "collect", "autograde", "_feedback")
OUTPUTS = ["image/png", "image/jpeg", "image/svg+xml", "text/markdown", "text/latex", "text/plain"]


class _Exporter(HTMLExporter):
    """Show a submission without its scripts, which could use the marker's Jupyter server."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.config.NbConvertBase.display_data_priority = OUTPUTS

    @jinja2.pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        return nh3.clean(
            super().markdown2html(context, source),
            attributes=nh3.ALLOWED_ATTRIBUTES | {"*": {"class"}},
            url_schemes={"data", "http", "https"},  # a pasted picture is data
        )


def open_lab(root: Path, jupyter_options: list[str]) -> None:
    assignments(root, [])
    escape_globs(root)
    routes = apihandlers.default_handlers
    routes[:] = [route for route in routes if not route[0].endswith(STEPS)]
    for page in ("manage_assignments/?", "manage_submissions/.*"):  # these have the steps' buttons
        handlers.default_handlers.insert(
            0, (f"/formgrader/{page}", handlers.GradebookAssignmentsHandler)
        )
    vars(formgrader)["HTMLExporter"] = _Exporter
    launch(root, jupyter_options)  # the formgrader works in the folder that it starts in
