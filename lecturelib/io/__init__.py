"""Users' tables, saved models, and LIBSVM's data, model and range files."""

import sys

from lecturelib.io._cells import sheet_names
from lecturelib.io._libsvm_data import load_libsvm_scaling, read_libsvm, save_libsvm_scaling
from lecturelib.io._libsvm_model import load_libsvm_model, save_libsvm_model
from lecturelib.io._saved import load_model, save_model
from lecturelib.io._table import Table, read_frame, read_table

# Pickles of loaded models and scalings from releases 0.1.0 and 0.2.0 name these modules.
sys.modules[f"{__name__}._libsvm_load"] = sys.modules[load_libsvm_model.__module__]
sys.modules[f"{__name__}._libsvm_scaling"] = sys.modules[load_libsvm_scaling.__module__]

__all__ = [
    "Table",
    "load_libsvm_model",
    "load_libsvm_scaling",
    "load_model",
    "read_frame",
    "read_libsvm",
    "read_table",
    "save_libsvm_model",
    "save_libsvm_scaling",
    "save_model",
    "sheet_names",
]
