"""Reading a cell's tags and code, and blanking a "Your turn". The wheel's build uses this too."""

import ast
import re
from typing import Any

from lecturelib_tools.common import CourseError

ROLES = ("skip", "notes", "your-turn", "slide", "fragment")
CALLS_YOUR_TURN = re.compile(r"^(\w+ *= *)?[\w.]*\byour_turn\(", re.MULTILINE)
MAGIC = re.compile(r"^(%|!).*", re.MULTILINE)


def cell_text(cell: Any) -> str:
    return "".join(cell["source"])  # a file has a list of lines, and nbformat has one string


def cell_tags(cell: Any) -> set[str]:
    """Its tags and its slide type."""
    metadata = cell.get("metadata", {})
    slide_type = metadata.get("slideshow", {}).get("slide_type")
    return {*metadata.get("tags", []), slide_type} - {None, "", "-"}


def cell_role(cell: Any) -> str:
    """One of ROLES, or "" for an ordinary cell."""
    tags = cell_tags(cell)
    if "remove-cell" in tags:
        return "skip"
    if is_your_turn(cell):
        tags.add("your-turn")
    return next((role for role in ROLES if role in tags), "")


def is_your_turn(cell: Any) -> bool:
    """Whether this is the code cell in which a student answers, with or without its tag."""
    is_task = "your-turn" in cell_tags(cell) or CALLS_YOUR_TURN.search(cell_text(cell))
    return cell["cell_type"] == "code" and bool(is_task)


def blank_your_turn(cell: Any, lesson: str) -> str:
    """The cell's code as it was before anyone answered in it.

    That is its imports, the function with no body, and the call of `your_turn` with whatever its
    other arguments need. Helpers, trials and comments may all be part of an answer.
    """
    code = MAGIC.sub("", cell_text(cell))
    try:
        statements = ast.parse(code).body
    except SyntaxError as error:
        raise CourseError(
            f'The "Your turn" in {lesson} has a syntax error in line {error.lineno}, so its answer '
            "cannot be taken out. Correct that line, and try again."
        ) from error
    functions = {node.name for node in statements if isinstance(node, ast.FunctionDef)}
    answers = set(filter(None, map(_checked_function, statements))) or functions
    needed: set[str] = set()
    parts = []
    for node in reversed(statements):
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        if isinstance(node, ast.FunctionDef) and node.name in answers:
            parts.append(_stub(node, code))
        elif is_import or _checked_function(node) or defined_names(node) & needed:
            parts.append(ast.get_source_segment(code, node) or "")
            needed |= used_names(node) - answers
    for name in answers - functions:  # answered with a lambda, or in another cell
        parts.insert(1, f"def {name}(*arguments):\n    raise NotImplementedError")
    return "\n\n\n".join(reversed(parts))


def _checked_function(statement: ast.stmt) -> str | None:
    """The name of the function that this statement gives to `your_turn`, if it does."""
    call = getattr(statement, "value", None)
    if not (isinstance(call, ast.Call) and ast.unparse(call.func).endswith("your_turn")):
        return None
    given = [*call.args[1:], *(named.value for named in call.keywords if named.arg == "function")]
    return given[0].id if given and isinstance(given[0], ast.Name) else None


def _stub(function: ast.FunctionDef, code: str) -> str:
    """The function with no body. It keeps its docstring only if it has not been begun."""
    lines = [f"def {function.name}({ast.unparse(function.args)}):", "raise NotImplementedError"]
    if ast.get_docstring(function) and [type(node) for node in function.body[1:]] == [ast.Raise]:
        lines.insert(1, ast.get_source_segment(code, function.body[0]) or "")
    return "\n    ".join(lines)


def used_names(*nodes: ast.AST) -> set[str]:
    return {name.id for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)}


def defined_names(statement: ast.stmt) -> set[str]:
    """What a definition, an import or an assignment gives a value to, or to a part of."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).split(".")[0] for alias in statement.names}
    if isinstance(statement, ast.AnnAssign | ast.AugAssign):
        return used_names(statement.target)
    if isinstance(statement, ast.Assign):
        return used_names(*statement.targets)
    return {statement.name} if isinstance(statement, ast.FunctionDef | ast.ClassDef) else set()
