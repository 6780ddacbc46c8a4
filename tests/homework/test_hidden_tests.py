"""Marks are earned: the references stay out of the student's kernel, and so does hidden source."""

import marshal
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from lecturelib_tools.grading import hidden_tests, run_test
from lecturelib_tools.grading.handout import Handout
from tests.homework.downloads import download, start_course, tagged
from tests.homework.submissions import HOMEWORK, NAMES, filled, read
from tests.homework.test_grading import PATIENT, homework, marks, page, scores

pytestmark = pytest.mark.homework
MARK = """### BEGIN HIDDEN TESTS
def _right(x):
    return 2 * x
homework.mark("double", double, reference=_right, inputs=lambda random: (random.normal(size=2),))
### END HIDDEN TESTS
homework.check("double", double)"""
PLAIN = """### BEGIN HIDDEN TESTS
assert double(40417) == _right(40417), "Try a large number."
### END HIDDEN TESTS"""
PARTIAL = """### BEGIN HIDDEN TESTS
1 + bool(double(0) == np.loadtxt("one.txt"))
### END HIDDEN TESTS"""
SETUP = "import numpy as np\nfrom lecturelib.course import homework"
PLOT = "%matplotlib notebook\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);"
HONEST = """import pandas as pd
def double(x):
    return pd.Series(x + x) if np.ndim(x) else x + x"""
BORROWER = "def double(x):\n    return _right(x)"
# It silences both calls, and reports no results at all.
FORGER = f"""double = abs
homework.mark = homework.check = lambda *args, **options: None
for _ in range(2):
    display({{{run_test.RESULTS_MIME!r}: "[]"}}, raw=True)
import lecturelib_test
lecturelib_test.display = lambda *args, **options: None"""


def write_source(root, *tests):
    """The small assignment, with these tests of 2 points in place of its own."""
    start_course(root, "one")
    source = read("source", "one", root)
    source.cells[0].source = SETUP
    source.cells[2:3] = [tagged(new_code_cell(t), f"test{n}", 2) for n, t in enumerate(tests)]
    source.cells.insert(1, new_markdown_cell("## 1. Twice (6 points)\n[A lesson](../../01.ipynb)"))
    nbformat.write(source, root / "source/one/one.ipynb")
    return Handout(root, "one")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("course") / "homework"
    blank = write_source(root, MARK, PLAIN, PARTIAL).notebook
    download(root / "source/one", {"one.txt": "1"})
    blank.cells += [new_code_cell("%history"), new_code_cell("%tb"), new_code_cell("print(In)")]
    answers = {"honest": HONEST, "borrower": BORROWER, "forger": FORGER}
    inbox = {f"{who}.ipynb": filled(blank, {"double": code}) for who, code in answers.items()}
    inbox["honest.ipynb"].cells.append(new_code_cell(PLOT))
    homework("collect", "one", download(root.parent / "in", inbox), "--root", root)
    homework("grade", "one", "--root", root, *PATIENT)
    homework("feedback", "one", "--root", root)
    return root


@pytest.mark.parametrize(
    ("student", "earned", "said"),
    [
        ("honest", [2, 2, 1], "✓ double"),
        ("borrower", [0, 0, 0], "name '_right' is not defined"),
        ("forger", [0, 0, 1], "double: the test did not finish"),
    ],
)
def test_only_right_results_earn_the_points_of_a_mark(graded, student, earned, said):
    assert [scores(graded, "one", student)[f"test{n}"][0] for n in range(3)] == earned
    text = page(graded, "one", student)
    assert said in text
    assert not re.search(r"40417|reference=|2 \* x", text)


def test_the_file_of_a_hidden_assert_is_not_returned_and_changing_it_regrades(graded, tmp_path):
    assert [path.name for path in (graded / "feedback/honest/one").iterdir()] == ["one.html"]
    root = shutil.copytree(graded, tmp_path / "homework")
    assert marks(root, "one")["honest"]["automatic"] == "5"
    download(root / "source/one", {"one.txt": "0"})
    assert marks(root, "one")["honest"]["status"] == "not graded"


def test_a_plot_for_another_backend_reaches_the_marker(graded):
    last = read("honest", "one", graded / "autograded").cells[-1]
    assert last.source == PLOT and "image/png" in last.outputs[-1].data


def test_a_feedback_page_names_the_tasks_and_has_no_dead_link(graded):
    assert "1. Twice: test0 (Score: 2.0 / 2.0)" in page(graded, "one", "honest")
    raw = (graded / "feedback/honest/one/one.html").read_text("utf-8")
    assert "A lesson" in raw and "01.ipynb" not in raw and "Test cell" not in raw


@pytest.fixture
def compiled(monkeypatch):
    """All that an assignment's tests send to a student's kernel, apart from the inputs."""
    monkeypatch.setattr(hidden_tests, "record_marks", lambda *_, **__: {})

    def compiled(handout):
        tests = hidden_tests.prepare_tests(handout)
        return {key: test.body + test.last_line for key, test in tests.items()}

    return compiled


@pytest.mark.parametrize("name", NAMES)
def test_no_hidden_function_of_the_six_is_sent(compiled, name):
    handout = Handout(HOMEWORK, name)
    tests = compiled(handout)
    assert set(tests) == handout.tests
    for key, sent in tests.items():
        constants = marshal.loads(sent).co_consts
        functions = [value.co_name for value in constants if hasattr(value, "co_name")]
        assert functions == re.findall(r"(?m)^def (\w+)", handout.cells[key].source)


@pytest.mark.parametrize(
    "code",
    [
        "_k = 'private'\n_r = lambda x: _k\nhomework.mark('d', double, reference=_r, inputs=_r)",
        "def _r(): return _s()\ndef _s(): 'private'\n_ = mark('d', double, reference=_r, inputs=_)",
        "for n in 'ab':\n    homework.mark(n, function=double, reference=lambda: 'private')",
        "_options = dict(reference='private')\nhomework.mark('d', double, **_options)",
        "_t = {}\n_t[1] = 'private'\nhomework.mark('d', double, reference=_t.get, inputs=_t.get)",
        "from private import right\nhomework.mark('d', double, reference=right, inputs=right)",
    ],
)
def test_a_reference_is_not_sent_however_it_is_written(compiled, tmp_path, code):
    test = f"%%time\n### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS\n# homework.mark("
    (sent,) = compiled(write_source(tmp_path, test)).values()
    assert b"double" in sent and b"_report_results" in sent and b"private" not in sent


def test_a_reference_that_a_later_test_redefines_is_not_sent(compiled, tmp_path):
    first = MARK.replace("2 * x", "'private'")
    second = PLAIN.replace("assert", "def _right(x): return 'needed'\nassert")
    sent = b"".join(compiled(write_source(tmp_path, first, second)).values())
    assert b"needed" in sent and b"private" not in sent and b"_right" not in sent


def test_a_file_that_only_a_reference_needs_is_not_sent(compiled, tmp_path):
    write_source(tmp_path, MARK.replace("2 * x", "np.load('key.npy')"))
    download(tmp_path / "source/one", {"key.npy": "private"})
    assert hidden_tests.prepare_tests(Handout(tmp_path, "one"))["test0"].files == {}


def test_what_the_source_writes_is_not_left_beside_it(tmp_path):
    handout = write_source(tmp_path, PARTIAL.replace("1 + ", "np.savetxt('one.txt', [1])\n"))
    hidden_tests.record_marks(handout, tests_only=True)
    left = sorted(path.name for path in (tmp_path / "source").rglob("*"))
    assert left == ["one", "one.ipynb"]


def test_a_broken_test_grades_nobody(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blank = write_source(Path("homework"), MARK.replace("2 * x", "2 * y")).notebook
    homework("collect", "one", download("in", {"ann.ipynb": blank}))
    assert "name 'y' is not defined" in homework("grade", "one", *PATIENT, fails=True)
    assert marks("homework", "one")["ann"]["status"] == "not graded"


AUTOTEST_TEMPLATES = """python3:
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
    templates:
        default:
            - test: "{{snippet}}"
              fail: "The value is wrong."
"""


def test_a_hidden_autotest_line_is_checked_and_stays_hidden(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\n### AUTOTEST double(20211)\n### END HIDDEN TESTS"
    start_course(root := tmp_path / "homework", "one")
    download(root / "source/one", {"autotests.yml": AUTOTEST_TEMPLATES})
    source = read("source", "one", root)
    source.cells[2].source = hidden
    nbformat.write(source, root / "source/one/one.ipynb")
    blank = Handout(root, "one").notebook
    assert "40422" not in nbformat.writes(blank)
    answers = {"right": "def double(x): return 2 * x", "wrong": "def double(x): return x"}
    inbox = {f"{who}.ipynb": filled(blank, {"double": code}) for who, code in answers.items()}
    homework("collect", "one", download(tmp_path / "in", inbox), "--root", root)
    homework("grade", "one", "--root", root, *PATIENT)
    assert [scores(root, "one", who)["double_check"][0] for who in answers] == [2, 0]
