"""Whether homework that a student has begun can be judged by a new `checks.json`."""

import re
from collections.abc import Iterable
from pathlib import Path

from lecturelib.course._record import FILE, loads
from lecturelib_tools.copies.record import written_cells

CHECK = re.compile(r"""\bcheck\(\s*["']([^"']+)["']""")
DEFINITION = re.compile(r"^def (\w+)\(([^)]*)\)", re.MULTILINE)


def changed_tasks(notebooks: list[Path], folder: Path, released: Path) -> list[str]:
    """The tasks of these notebooks in `folder` that `released` lacks, or calls in another way."""
    code, new = _code(notebooks), _argument_counts(released / FILE)
    tasks = set(CHECK.findall(code))
    if not is_readable(folder / FILE):
        return sorted(tasks - set(new))
    old = _argument_counts(folder / FILE)
    changed = {task for task in old if not new.get(task, set()) & old[task]}
    now = dict(_signatures(_code(released.glob("*.ipynb"))))
    for task, names in _signatures(code):
        # A student may rename an argument, so only the same names in a new order count.
        if task in now and names != now[task] and sorted(names) == sorted(now[task]):
            changed.add(task)
    return sorted(tasks & changed)


def is_readable(checks: Path) -> bool:
    try:
        return bool(_argument_counts(checks))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return False


def _argument_counts(checks: Path) -> dict[str, set[int]]:
    records = loads(checks.read_bytes())
    return {task: set(map(len, record["inputs"])) for task, record in records.items()}


def _code(notebooks: Iterable[Path]) -> str:
    cells = (cell for path in notebooks for cell in written_cells(path.read_bytes()) or [])
    return "\n".join(text for kind, text, _ in cells if kind == "code")


def _signatures(code: str) -> list[tuple[str, list[str]]]:
    return [(name, re.findall(r"\w+", arguments)) for name, arguments in DEFINITION.findall(code)]
