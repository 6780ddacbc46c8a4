"""Kernel methods, written to be read. Equation numbers are Bishop's (PRML, 2006)."""

from lecturelib.errors import IndefiniteKernelWarning, NarrowKernelWarning, NotSeparableError
from lecturelib.io import load_libsvm_model, read_libsvm, read_table, save_libsvm_model
from lecturelib.kernels import Gaussian, Kernel, Linear, Polynomial, Sigmoid
from lecturelib.perceptron import KernelPerceptron
from lecturelib.ridge import DualRidge
from lecturelib.rvm import RVClassifier, RVRegressor
from lecturelib.sbl import solve_sbl
from lecturelib.svm import SVClassifier
from lecturelib.svr import SVRegressor

__version__ = "0.2.0"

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
