"""Running a submission's tests, with no reference and no hidden source in its kernel.

The source notebook runs once, and records the inputs and answers of each `homework.mark`. A
student's kernel gets those inputs, and reports what the function returns, which is judged here.
The rest of a hidden test, such as a plain `assert`, has to run in that kernel. It goes as bytecode.
"""

import ast
import copy
import json
import marshal
import pickle
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager
from nbformat.v4 import new_code_cell, new_output
from nbgrader.preprocessors import Execute

from lecturelib.course import _checks
from lecturelib_tools.cells import defined_names, used_names
from lecturelib_tools.common import CourseError, write_file
from lecturelib_tools.grading import run_test
from lecturelib_tools.grading.handout import Handout, cell_id, is_private, is_test
from lecturelib_tools.grading.kernel import Kernel, temporary_folder
from lecturelib_tools.notebooks import execute

BEGIN, END = "BEGIN HIDDEN TESTS", "END HIDDEN TESTS"
# Displayed, because nbclient's time to tidy a printed line grows with the square of its length.
SHOW_MARKS = """from lecturelib.course import _checks
__import__("IPython").display.display({"text/plain": _checks.to_json(_checks.MARKS)}, raw=True)"""
UNFINISHED = _checks.Fault("the test did not finish.")
# With no browser or screen, any other backend draws nothing.
BACKEND = re.compile(r"(?m)^(%matplotlib\b|(matplotlib|mpl)\.use\(|plt\.switch_backend\().*")


class Test(NamedTuple):
    """A test cell: two compiled parts for the kernel, and what its calls of `mark` recorded."""

    body: bytes
    last_line: bytes
    marks: list[_checks.Mark]
    files: dict[Path, bytes]  # those that the compiled parts name


def prepare_tests(handout: Handout) -> dict[str, Test]:
    """Each test cell that has a hidden part, by its key."""
    texts = {key: _python(code) for key, code in handout.test_code.items() if BEGIN in code}
    trees = {key: _parse(text, key) for key, text in texts.items()}
    has_marks = any(_is_mark(node) for tree in trees.values() for node in ast.walk(tree))
    marks = record_marks(handout, tests_only=True) if has_marks else {}
    hidden = {key: _hidden_statements(tree, texts[key]) for key, tree in trees.items()}
    _remove_references(trees, hidden)
    _rename_functions(trees, hidden, handout)
    tests = {}
    for key, tree in trees.items():
        files = handout.files_named_in([ast.unparse(tree)])
        tests[key] = Test(*_compile(tree, texts[key]), marks.get(key, []), files)
    return tests


def record_marks(handout: Handout, *, tests_only: bool) -> dict[str, list[_checks.Mark]]:
    """Run the source, which proves that its solutions pass, and keep what each test recorded.

    With `tests_only`, other cells may fail, and those after the last test do not run.
    """
    notebook = copy.deepcopy(handout.source)
    reports: dict[str, Any] = {}
    cells, notebook.cells = notebook.cells, []
    for cell in cells:
        if is_private(cell) or (tests_only and reports.keys() == handout.tests):
            continue
        notebook.cells.append(cell)
        if is_test(cell):
            reports[cell_id(cell)] = new_code_cell(SHOW_MARKS)
            notebook.cells.append(reports[cell_id(cell)])
        elif tests_only:
            cell.metadata.tags = ["raises-exception"]
    # In a copy, so that no file that a solution writes can be taken for the assignment's data.
    source = handout.source_path.parent
    with tempfile.TemporaryDirectory("", ".", source.parent, ignore_cleanup_errors=True) as folder:
        shutil.copytree(source, folder, dirs_exist_ok=True, ignore_dangling_symlinks=True)
        execute(notebook, handout.source_path, Path(folder))
    marks, earlier = {}, 0
    for key, cell in reports.items():
        shown = next(out.data["text/plain"] for out in cell.outputs if "data" in out)
        marks[key] = [_checks.Mark(*mark) for mark in _checks.from_json(shown)[earlier:]]
        earlier += len(marks[key])
    return marks


def checks_file(marks: Iterable[list[_checks.Mark]]) -> bytes:
    """The students' checks.json, from the marks of each test. It has one line for each task."""
    checks = {mark.name: mark.visible for of_test in marks for mark in of_test}
    lines = (f"{json.dumps(name)}: {_checks.to_json(check)}" for name, check in checks.items())
    body = ",\n".join(lines)
    return f'{{"format": {_checks.FORMAT}, "checks": {{\n{body}\n}}}}\n'.encode()


def run_notebook(
    notebook: Any, handout: Handout, tests: dict[str, Test], sandbox: list[str], timeout: int
) -> None:
    """Run every cell, and keep the outputs. A test that fails has an error as its first output."""
    with temporary_folder() as folder:
        files = {path: content for test in tests.values() for path, content in test.files.items()}
        files |= handout.files
        files[Path(_checks.FILE)] = checks_file(test.marks for test in tests.values())
        for path, content in files.items():
            write_file(folder / "work" / path, content)
        shutil.copy(run_test.__file__, folder / "tests/lecturelib_test.py")
        client = _Client(timeout=timeout, iopub_timeout=20, shutdown_kernel="immediate")
        client.store_widget_state, client.kernel = False, Kernel(folder, sandbox)
        client.tests, client.test_file = tests, folder / "tests" / run_test.TEST_FILE
        client.preprocess(notebook, {})


class _Client(Execute):
    tests: dict[str, Test]
    test_file: Path
    kernel: Kernel

    def create_kernel_manager(self) -> Kernel:
        return self.kernel

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        source, test = cell.source, self.tests.get(cell_id(cell))
        self.reported: list[Any] = []
        cell.source = BACKEND.sub("%matplotlib inline", source)
        if test:
            inputs = [(mark.visible["inputs"], mark.hidden["inputs"]) for mark in test.marks]
            self.test_file.write_bytes(pickle.dumps((test.body, test.last_line, inputs)))
            cell.source = '__import__("lecturelib_test").run()'
        super().preprocess_cell(cell, resources, index)
        cell.source = source
        if test:
            self.test_file.unlink()
            errors = [output for output in cell.outputs if output.output_type == "error"]
            cell.outputs = _failure(test, self.reported, errors) or cell.outputs
        return cell, resources

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        if msg["msg_type"] == "display_data" and run_test.RESULTS_MIME in msg["content"]["data"]:
            return self.reported.append(msg["content"]["data"][run_test.RESULTS_MIME])
        return super().process_message(msg, cell, cell_index)


def _failure(test: Test, reported: list[str], errors: list[Any]) -> list[Any]:
    """The error that `mark` would have raised, if any. Missing results never pass."""
    reports = iter(reported)

    def next_results() -> list[Any]:
        results = _checks.from_json(next(reports, "[]"))
        return [_checks.Fault(**r) if isinstance(r, dict) else r for r in results] + [UNFINISHED]

    for mark in test.marks:
        if message := mark.failure(next_results(), next_results()):
            if errors and message.endswith(UNFINISHED.message):
                return errors  # they say why, such as a timeout
            error = new_output("error", ename="AssertionError", evalue=message, traceback=[message])
            return [error]
    return []


def _python(source: str) -> str:
    """The cell as plain Python. A cell magic such as %%time would hide its calls in a string."""
    if "homework.mark(" in source:
        source = re.sub(r"\A\s*%%.*", "", source)
    return TransformerManager().transform_cell(source)


def _parse(text: str, key: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError as error:
        raise CourseError(f"The test {key} is not Python: {error}. Correct the source.") from error


def _is_mark(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or ast.unparse(node.func).split(".")[-1] != "mark":
        return False
    return any(keyword.arg in ("reference", None) for keyword in node.keywords)  # None is **options


def _hidden_statements(tree: ast.Module, text: str) -> set[ast.stmt]:
    above = {node: "\n".join(text.split("\n")[: node.lineno]) for node in tree.body}
    return {node for node in tree.body if above[node].count(BEGIN) > above[node].count(END)}


def _remove_references(trees: dict[str, ast.Module], hidden: dict[str, set[ast.stmt]]) -> None:
    """Leave each `mark` its name and function, and drop what only its other arguments need."""
    private: set[str] = set()
    needed: set[str] = set()
    for key, tree in reversed(trees.items()):  # a test may use what an earlier one defined
        for call in filter(_is_mark, list(ast.walk(tree))):
            assert isinstance(call, ast.Call)
            dropped = [word for word in call.keywords if word.arg not in ("name", "function")]
            call.keywords = [word for word in call.keywords if word not in dropped]
            call.func = ast.Name(run_test.STAND_IN, ast.Load())
            private |= used_names(*dropped)
        unmarked = {node for node in hidden[key] if run_test.STAND_IN not in used_names(node)}
        references = _definitions(private, unmarked)
        needed |= used_names(*set(tree.body) - references)
        references -= _definitions(needed, references)
        functions = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
        tree.body = [node for node in tree.body if node not in references]
        private |= used_names(*references)
        needed = (needed | used_names(tree)) - functions


def _definitions(names: set[str], statements: set[ast.stmt]) -> set[ast.stmt]:
    """The statements that define these names, and those that they need in their turn."""
    found = {node for node in statements if defined_names(node) & names}
    return found | _definitions(used_names(*found), statements - found) if found else found


def _rename_functions(
    trees: dict[str, ast.Module], hidden: dict[str, set[ast.stmt]], handout: Handout
) -> None:
    """A plain assert may need a function such as `_right`. No answer should be able to call it."""
    code = "\n".join(cell.source for cell in handout.notebook.cells if cell.cell_type == "code")
    functions = (n for nodes in hidden.values() for n in nodes if isinstance(n, ast.FunctionDef))
    private = {node.name for node in functions} - set(re.findall(r"\w+", code))
    new = {name: f"_{secrets.token_hex(8)}" for name in private}
    for tree in trees.values():
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                node.id = new.get(node.id, node.id)
            elif isinstance(node, ast.FunctionDef) and node.name in new and node.col_offset == 0:
                node.name = new[node.name]


def _compile(tree: ast.Module, text: str) -> tuple[bytes, bytes]:
    """As in IPython, an expression at the end of the cell is the cell's value."""
    ast.fix_missing_locations(tree)
    last: Any = tree.body[-1] if tree.body else None
    value = ast.parse("None", mode="eval")
    if isinstance(last, ast.Expr) and not DisplayHook.semicolon_at_end_of_expression(text):
        tree.body, value.body = tree.body[:-1], last.value
    body, last_line = compile(tree, "<test>", "exec"), compile(value, "<test>", "eval")
    return marshal.dumps(body), marshal.dumps(last_line)
