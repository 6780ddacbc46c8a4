import os
import shutil
import subprocess

import pytest

from tests import browsing


def missing(advice):
    """A program that a test needs is not installed."""
    (pytest.fail if os.getenv("CI") else pytest.skip)(advice)


@pytest.fixture(scope="module")
def browser():
    if not browsing.find_browser():
        missing(
            "No Chromium or Chrome on PATH. Install one, or set LECTURELIB_BROWSER to its path."
        )
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def libsvm():
    """Runs one of LIBSVM's own programs, and returns what it prints."""
    if not all(map(shutil.which, ["svm-train", "svm-predict", "svm-scale"])):
        missing("LIBSVM is not on PATH. Install libsvm-tools (Debian) or libsvm (conda-forge).")

    def run(*command):
        words = [str(word) for word in command]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    return run
