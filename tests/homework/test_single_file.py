"""A notebook opened alone, as on Colab: lecturelib is installed, and there is no checks.json."""

import re
import shutil
from unittest import mock

import nbformat
import pytest

from lecturelib.course import homework
from lecturelib_tools.cli import main
from tests.homework.submissions import HOMEWORK, NAMES, answers, edited, filled, read, tasks
from tests.homework.test_checks import FIRST_FORMAT
from tests.homework.verdicts import run_checks


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(homework.IDENTITY, clear=True):
        yield


@pytest.mark.parametrize("name", NAMES)
def test_each_of_the_six_checks_itself(name):
    notebook = read("release", name)
    assert re.findall(r"○ (\w+): not", run_checks(notebook)) == tasks(name)
    assert re.findall(r"✓ (\w+):", run_checks(filled(notebook, answers(name)))) == tasks(name)
    assert homework.example(tasks(name)[0], 5)


def test_a_file_beside_the_notebook_wins(tmp_path):
    (tmp_path / "checks.json").write_text(FIRST_FORMAT)
    with pytest.raises(ValueError, match="no check called 'tilted_loss', only split"):
        run_checks(read("release", "hw5_svr"))


def test_no_other_assignment_is_searched_for_a_task():
    run_checks(read("release", "hw5_svr"))
    with pytest.raises(ValueError, match="no check called 'bias'"):
        homework.check("bias", abs)


@pytest.mark.homework
@pytest.mark.parametrize("name", ["spring", "hw1_kernels"])
def test_a_variant_is_never_judged_by_the_public_checks(name, tmp_path):
    public = HOMEWORK / "source/hw1_kernels/hw1_kernels.ipynb"
    assert main(["homework", "new", name, "--from", str(public)]) == 0
    root = tmp_path / "homework"
    source = read("source", name, root)
    solution, test = (c for c in source.cells if c.id in ("periodic", "periodic_check"))
    solution.source = edited(solution.source, "np.exp(-gamma", "3 * np.exp(-gamma")
    test.source = edited(test.source, "np.exp(-gamma", "3 * np.exp(-gamma")
    nbformat.write(source, root / "source" / name / f"{name}.ipynb")
    assert main(["homework", "release"]) == 0

    solved = filled(read("release", name, root), answers(name, root))
    with pytest.raises(ValueError, match="same folder as the notebook"):
        run_checks(solved)
    shutil.copy(root / "release" / name / "checks.json", tmp_path)
    assert run_checks(solved).count("✓") == 3
