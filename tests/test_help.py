"""`help()` on each estimator explains every parameter, and has an example that works."""

import doctest
import inspect
import re

import pytest

from tests.test_inputs import ESTIMATORS


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_docstring(estimator):
    text = inspect.getdoc(estimator)
    for name in inspect.signature(estimator).parameters:
        assert re.search(rf"^{name} : .*\n    \w", text, re.MULTILINE), f"{name} is not explained"
    examples = doctest.DocTestParser().get_doctest(text, {}, estimator.__name__, None, None)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed
