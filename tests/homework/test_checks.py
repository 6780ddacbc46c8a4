"""The four calls that notebooks make, on a task of no importance."""

import subprocess
import sys
import warnings
from unittest import mock

import numpy as np
import pytest

from lecturelib.course import _checks, homework
from lecturelib_tools.grading.hidden_tests import checks_file
from tests.homework.submissions import HOMEWORK, fresh_kernel

# As the first release wrote it. Students hold files like this, so it must always be understood.
FIRST_FORMAT = """{"format": 1, "checks": {"split": {"tolerance": 1e-06,
"inputs": [{"$tuple": [{"$array": [{"$complex": [1.0, 2.0]}, 3.0], "shape": [2]}, 2]}],
"answers": [{"$tuple": [{"$array": [{"$complex": [2.0, 4.0]}, 6.0], "shape": [2]}, 0.0]}],
"mistakes": {"Times, not plus.": [{"$tuple": [
    {"$array": [{"$complex": [3.0, 2.0]}, 5.0], "shape": [2]}, 0.0]}]}}}}"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "checks.json").write_text(FIRST_FORMAT)
    with fresh_kernel(), mock.patch.dict(homework.IDENTITY, clear=True):
        yield tmp_path


def unfinished(x, k):
    raise NotImplementedError()


def in_place(x, k):
    x *= k
    return x, 0


def noisy(x, k):
    warnings.warn("harmless", RuntimeWarning, stacklevel=1)
    print("debugging", file=sys.stderr)
    return x * k, 0


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda x, k: (x * k, 0), "✓"),
        (lambda x, k: [list(x * k * (1 + 1e-9)), 1e-15], "✓"),
        (noisy, "✓"),
        (unfinished, "○ split: not attempted yet.\n"),
        (lambda x, k: (x + k, 0), "Hint: Times, not plus."),
        (lambda x, k: (x * k * 1.001, 0), "returned value 1 of 2 is wrong"),
        (lambda x, k: (x * k, 0.001), "returned value 2 of 2 is wrong"),
        (lambda x, k: (-x * k, 0), "wrong sign"),
        (lambda x, k: (x, 0), "factor of 2"),
        (lambda x, k: (x.conj() * k, 0), "complex conjugate"),
        (lambda x, k: None, "Is a `return` missing"),
        (lambda x, k: x * k, "should return 2 values"),
        (lambda x, k: (x[:, None] * k, 0), "has shape (2, 1), but should have shape (2,)"),
        (lambda x, k: (x * k, [0]), "should be one number"),
        (lambda x, k: ([1, [2, 3]], 0), "one array of numbers"),
        (lambda x, k: (x / 0, 0), "NaN or infinity"),
        (lambda x, k: x[9], "IndexError"),
        (in_place, "changed one of its arguments"),
    ],
)
def test_what_a_check_says(function, said, capsys):
    assert homework.check("split", function) is None  # nbgrader would read a value as the mark
    printed = capsys.readouterr()
    assert said in printed.out and not printed.err
    assert homework.passed("split") == (said == "✓")


def test_a_pass_is_forgotten_when_the_answer_is_spoilt(capsys):
    homework.check("split", lambda x, k: (x * k, 0))
    homework.check("split", lambda x, k: (x, 0))
    assert not homework.passed("split")
    assert "waits for split" in capsys.readouterr().out


def test_example_gives_the_arguments():
    x, k = homework.example("split", 1)
    assert x.tolist() == [1 + 2j, 3] and k == 2
    with pytest.raises(ValueError, match="inputs 1 to 1"):
        homework.example("split", 0)


def test_under_nbgrader_a_failed_check_is_an_error(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    with pytest.raises(AssertionError, match="not attempted"):
        homework.check("split", unfinished)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (None, "same folder as the notebook"),
        (FIRST_FORMAT[:50], "damaged"),
        (FIRST_FORMAT.replace('"format": 1', '"format": 2'), "Upgrade"),
        (FIRST_FORMAT.replace("split", "other"), "no check called 'split', only other"),
    ],
)
def test_a_bad_file_of_checks_is_explained(folder, text, said):
    (folder / "checks.json").unlink()
    if text:
        (folder / "checks.json").write_text(text)
    with pytest.raises(ValueError, match=said):
        homework.check("split", unfinished)


def draw(random):
    return (random.normal(size=3),)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"inputs": lambda random: random.normal(size=3)}, "must return a tuple"),
        ({"inputs": lambda random: (np.ones(3),)}, "every hidden input is also a visible one"),
        ({"inputs": lambda random: (abs,)}, "cannot store"),
        ({"reference": np.log}, "finite numbers"),
        ({"mistakes": {"Same.": np.fabs}}, "cannot be told from the right answer"),
        ({"mistakes": {"One.": np.sin, "Two.": np.sin}}, "cannot be told from 'One.'"),
        ({"tolerance": 0}, "greater than 0"),
    ],
)
def test_an_unsound_test_is_refused(changes, said):
    with pytest.raises(ValueError, match=said):
        homework.mark("size", abs, **({"reference": abs, "inputs": draw} | changes))


def test_only_the_visible_inputs_are_recorded():
    tried = []
    homework.mark("size", lambda x: tried.append(x[0]) or abs(x), reference=abs, inputs=draw)
    stored = checks_file([_checks.MARKS]).decode()
    assert [repr(float(x)) in stored for x in tried] == [True] * 5 + [False] * 15


@pytest.mark.parametrize(("count", "visible"), [(2, [0, 1, 0, 1, 0]), (7, list(range(7)))])
def test_every_case_is_visible_and_hidden_too(count, visible):
    tried = []
    homework.mark(
        "size",
        lambda x, case: tried.append(case) or x,
        reference=lambda x, case: x,
        inputs=lambda random, case: (random.normal(), case),
        cases=range(count),
    )
    assert [case for _, case in _checks.MARKS[0].visible["inputs"]] == visible
    hidden = tried[len(visible) :]
    assert len(hidden) == 15 and set(hidden) == set(visible)


def test_checks_need_no_nbgrader():
    script = """
import sys
sys.modules["nbgrader"] = None
from lecturelib.course import homework
from lecturelib_tools import cli
homework.check("primal", lambda *arguments: 0)
sys.exit(cli.main(["homework", "release"]))"""
    ran = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script],
        cwd=HOMEWORK / "release/hw4_soft_margin",
        capture_output=True,
        encoding="utf-8",
    )
    assert "✗ primal: wrong on 5 of 5" in ran.stdout
    assert ran.returncode == 1 and "the teach extra (missing: nbgrader)" in ran.stderr


def test_the_example_in_the_guide(capsys):
    guide = (HOMEWORK.parent / "docs/assignments.md").read_text(encoding="utf-8")
    cell = guide.partition("```python")[2].partition("```")[0]
    names = {"np": np, "homework": homework}
    exec(cell, names | {"bump": lambda x, z, g: np.exp(-g * (x - z) @ (x - z))})
    assert "✓ bump" in capsys.readouterr().out
    with pytest.raises(AssertionError, match="γ is not a width"):
        exec(cell, names | {"bump": lambda x, z, g: np.exp(-(x - z) @ (x - z) / (2 * g**2))})
