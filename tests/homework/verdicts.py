"""Running an assignment's answers and checks in the current folder, with no kernel."""

import contextlib
import io
from types import SimpleNamespace
from unittest import mock

from lecturelib.course import _checks, homework
from lecturelib.course._checks import judge
from tests.homework.submissions import answers, fresh_kernel, read, tag, tasks


def run_checks(notebook):
    """What the checks print."""
    names, printed = {}, io.StringIO()
    with fresh_kernel(), contextlib.redirect_stdout(printed):
        for cell in notebook.cells:
            if cell.cell_type == "code" and tag(cell):
                exec(cell.source, names)
    return printed.getvalue()


def examiner(name, task, checks):
    """A function from code for `task` to its first fault on the inputs in `checks`, or None."""
    record = _checks.loads(checks)[task]
    pairs = zip(record["inputs"], record["answers"])
    singly = [record | {"inputs": [x], "answers": [y], "mistakes": {}} for x, y in pairs]
    cells = {tag(cell).get("grade_id"): cell.source for cell in read("release", name).cells}
    right = answers(name)
    start = {}
    with mock.patch.dict(homework.IDENTITY):
        exec("\n".join([cells["setup"], *(right[other] for other in tasks(name))]), start)
    check = compile(cells[f"{task}_check"], "check", "exec")

    def examine(code):
        checked = {}
        names = start | {"homework": SimpleNamespace(check=checked.__setitem__)}
        exec(code, names)
        exec(check, names)
        return next(filter(None, (judge(checked[task], one) for one in singly)), None)

    return examine
