"""Running one test cell. Grading copies this file to where the student's kernel can import it."""

import contextlib
import marshal
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

TEST_FILE = "test.pickle"
RESULTS_MIME = "application/vnd.lecturelib.results"
STAND_IN = "_report_results"  # what a compiled test calls in place of homework.mark


def run() -> Any:
    """Run the compiled test. nbgrader takes the value of its last line for partial credit."""
    body, last_line, inputs = pickle.loads(Path(__file__).with_name(TEST_FILE).read_bytes())

    def report(name: str, function: Callable[..., Any]) -> None:
        from lecturelib.course import _checks  # slow, and plain asserts do not need it

        for draws in inputs.pop(0):  # the visible ones, and then the hidden
            # An endless loop that prints would otherwise fill the grader's memory.
            with open(os.devnull, "w", encoding="utf-8") as sink, contextlib.redirect_stdout(sink):
                results = []
                for result in _checks.attempts(function, draws):
                    if isinstance(result, _checks.Fault):
                        results.append(result._asdict())
                        break
                    results.append(_plain(result))
            display({RESULTS_MIME: _checks.to_json(results)}, raw=True)

    names = get_ipython().user_ns
    names[STAND_IN] = report
    exec(marshal.loads(body), names)
    return eval(marshal.loads(last_line), names)


def _plain(answer: Any) -> Any:
    """The answer as lists and arrays, which a check judges just as it would the answer itself."""
    import numpy as np

    if isinstance(answer, tuple | list):
        return [_plain(part) for part in answer]
    try:
        return None if answer is None else np.real_if_close(np.asarray(answer, dtype=complex))
    except (TypeError, ValueError):
        return "not numbers"
