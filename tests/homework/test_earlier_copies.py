"""Solved notebooks from release 0.1.0. tests/promises runs them with their own checks.json."""

import re

import pytest

from tests.homework.submissions import HOMEWORK, NAMES, earlier, tasks
from tests.homework.verdicts import run_checks


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_the_renewed_checks(name, monkeypatch):
    monkeypatch.chdir(HOMEWORK / "release" / name)
    assert re.findall(r"✓ (\w+):", run_checks(earlier(name))) == tasks(name)
