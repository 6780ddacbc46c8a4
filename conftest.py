"""Which tests are slow, and which must share a process. It covers the notebooks too."""

import re

import pytest

SLOW_FOLDERS = (
    "notebooks/",
    "tests/notebooks/",
    "tests/browser/",
    "tests/course/",
    "tests/homework/",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        file = item.nodeid.partition("::")[0]
        if file.startswith(SLOW_FOLDERS):
            item.add_marker(pytest.mark.slow)
        # All the tests of one lesson share one run of it. Any other file stays together.
        lesson = re.match(r"tests/notebooks/.*?[_\[](\d\d)_", item.nodeid)
        item.add_marker(pytest.mark.xdist_group(lesson[1] if lesson else file))
