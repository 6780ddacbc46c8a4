"""Running an assignment's answers and checks in the current folder, with no kernel."""

import contextlib
import io

from tests.homework.submissions import fresh_kernel, tag


def run_checks(notebook):
    """What the checks print."""
    names, printed = {}, io.StringIO()
    with fresh_kernel(), contextlib.redirect_stdout(printed):
        for cell in notebook.cells:
            if cell.cell_type == "code" and tag(cell):
                exec(cell.source, names)
    return printed.getvalue()
