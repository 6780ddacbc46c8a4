"""Kernel methods, written to be read. Equation numbers are Bishop's (PRML, 2006)."""

import importlib
import importlib.util
from typing import TYPE_CHECKING

__version__ = "0.3.0"

__all__ = [
    "DualRidge",
    "Gaussian",
    "IndefiniteKernelWarning",
    "Kernel",
    "KernelPerceptron",
    "Linear",
    "NarrowKernelWarning",
    "NotSeparableError",
    "Polynomial",
    "RVClassifier",
    "RVRegressor",
    "SVClassifier",
    "SVRegressor",
    "Sigmoid",
    "load_libsvm_model",
    "read_libsvm",
    "read_table",
    "save_libsvm_model",
    "solve_sbl",
]

# A module is imported on first use, so that the command starts without loading scikit-learn.
_NAMES_IN = {
    "errors": ["IndefiniteKernelWarning", "NarrowKernelWarning", "NotSeparableError"],
    "io": ["load_libsvm_model", "read_libsvm", "read_table", "save_libsvm_model"],
    "kernels": ["Gaussian", "Kernel", "Linear", "Polynomial", "Sigmoid"],
    "perceptron": ["KernelPerceptron"],
    "ridge": ["DualRidge"],
    "rvm": ["RVClassifier", "RVRegressor"],
    "sbl": ["solve_sbl"],
    "svm": ["SVClassifier"],
    "svr": ["SVRegressor"],
}

if TYPE_CHECKING:
    from lecturelib.errors import IndefiniteKernelWarning, NarrowKernelWarning, NotSeparableError
    from lecturelib.io import load_libsvm_model, read_libsvm, read_table, save_libsvm_model
    from lecturelib.kernels import Gaussian, Kernel, Linear, Polynomial, Sigmoid
    from lecturelib.perceptron import KernelPerceptron
    from lecturelib.ridge import DualRidge
    from lecturelib.rvm import RVClassifier, RVRegressor
    from lecturelib.sbl import solve_sbl
    from lecturelib.svm import SVClassifier
    from lecturelib.svr import SVRegressor
else:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_IN.items():
            if name in names:
                return getattr(importlib.import_module(f"lecturelib.{module}"), name)
        if name.isalpha() and importlib.util.find_spec(f"lecturelib.{name}"):  # never __main__
            return importlib.import_module(f"lecturelib.{name}")
        raise AttributeError(f"module 'lecturelib' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, *_NAMES_IN})
