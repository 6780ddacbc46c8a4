"""Made-up submissions: the released notebooks, with answers written into them."""

import contextlib
import copy
import io
import pickle
import zipfile
from functools import cache

import nbformat

from lecturelib.course import _checks, homework
from tests.lessons import ROOT

HOMEWORK = ROOT / "homework"
NAMES = sorted(path.name for path in (HOMEWORK / "source").glob("hw*"))


def read(step, name, root=HOMEWORK):
    return nbformat.read(root / step / name / f"{name}.ipynb", as_version=4)


def earlier(name):
    """A solved notebook from release 0.1.0."""
    with zipfile.ZipFile(ROOT / "tests/promises/stored.zip") as archive:
        return nbformat.reads(archive.read(f"students/{name}/{name}.ipynb").decode(), 4)


def tag(cell):
    return cell.metadata.get("nbgrader", {})


def answers(name, root=HOMEWORK):
    """The source's answer to each task, without nbgrader's markers."""
    return {
        tag(cell)["grade_id"]: "\n".join(
            line for line in cell.source.splitlines() if not line.endswith(" SOLUTION")
        )
        for cell in read("source", name, root).cells
        if tag(cell).get("solution")
    }


def tasks(name):
    cells = (cell for cell in read("source", name).cells if cell.cell_type == "code")
    return [tag(cell)["grade_id"] for cell in cells if tag(cell).get("solution")]


def filled(notebook, written):
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = written.get(tag(cell).get("grade_id"), cell.source)
    return notebook


def edited(code, old, new):
    assert old in code, f"{old!r} is no longer in:\n{code}"
    return code.replace(old, new)


@contextlib.contextmanager
def fresh_kernel():
    _checks.MARKS.clear()
    homework.PASSED.clear()
    try:
        yield
    finally:
        _checks.MARKS.clear()
        homework.PASSED.clear()


def as_student(name, written, *, only_checks=True):
    """Run the released notebook with these answers. Returns what it printed, and its names."""
    names, printed = {}, io.StringIO()
    with (
        fresh_kernel(),
        contextlib.chdir(HOMEWORK / "release" / name),
        contextlib.redirect_stdout(printed),
    ):
        for cell in filled(read("release", name), written).cells:
            if cell.cell_type == "code" and (tag(cell) or not only_checks):
                exec(cell.source, names)
    return printed.getvalue(), names


# Rounded, since a 0 on one processor is 1e-17 on another.
KEY = """
import numpy
def _key(args):
    return repr([a.round(7) + 0 if isinstance(a, numpy.ndarray) else a for a in args])
"""
SPY = """
def _spy(function, table):
    def spy(*args):
        table[_key(args)] = function(*args)
        return table[_key(args)]
    return spy
_seen_{task} = {{}}
{target} = _spy({target}, _seen_{task})
"""
PARROT = """
import pickle
def _parrot(table):
    return lambda *args: table.get(_key(args), next(iter(table.values())))
{start}
{target} = _parrot(pickle.loads({table!r}))
"""


@cache
def hard_coded(name):
    """For each task, an answer that only looks up what was right for the visible check."""
    right, parrots = answers(name), {}
    for task in tasks(name):
        is_class = right[task].startswith("class")
        target = f"{task}.predict" if is_class else task
        spy = KEY + SPY.format(task=task, target=target)
        _, names = as_student(name, right | {task: right[task] + spy})
        start = right[task] + f"\n{task}.fit = lambda self, X, t: self" if is_class else ""
        table = pickle.dumps(names[f"_seen_{task}"])
        parrots[task] = KEY + PARROT.format(start=start, target=target, table=table)
    return parrots
