"""The line of numbers under a picture."""

from collections.abc import Mapping
from numbers import Integral, Number, Real
from typing import Any

import numpy as np

from lecturelib._common.checks import Array

NEGLIGIBLE = 1e-9  # smaller numbers are rounding error, and differ from machine to machine


def svm_numbers(model: Any, X: Array, t: Array) -> dict[str, Any]:
    """What every two-class SVM panel reports."""
    gap = model.duality_gap_
    return {
        "support vectors": f"{len(model.support_)} of {len(X)}",
        "margin": "none" if np.isnan(model.margin_) else model.margin_,
        "training errors": int((model.predict(X) != t).sum()),
        "duality gap": "< 1e-6" if gap < 1e-6 else gap,
    }


def readable(value: Any) -> str:
    """A number to three significant figures, with no exponent unless it is extreme."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    if isinstance(value, Integral) or 1000 <= abs(number) < 1e10:
        text = f"{number:,.0f}"
    elif 1e-6 <= abs(number) < 1000:
        text = np.format_float_positional(number, 3, fractional=False, trim="-")
    else:
        text = f"{number + 0.0:.3g}".replace("inf", "∞").replace("nan", "undefined")
    return text.replace("-", "−")


def as_text(result: Any) -> dict[str, str]:
    """What a panel's function returned: a dict of numbers, or some numbers with no names."""

    def text(value: Any) -> str:
        return "0" if isinstance(value, float) and abs(value) < NEGLIGIBLE else readable(value)

    if isinstance(result, Mapping):
        return {str(name): text(value) for name, value in result.items()}
    values = result.ravel().tolist() if isinstance(result, np.ndarray | np.generic) else result
    values = values if isinstance(values, list | tuple) else [values]
    if values and all(isinstance(value, Number | str) for value in values):  # and not, say, a line
        return {"result": ", ".join(map(text, values[:8])) + (", …" if len(values) > 8 else "")}
    return {}
