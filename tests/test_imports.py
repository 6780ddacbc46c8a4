"""Imports run one way, and `import lecturelib` loads a module only when it is used."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import lecturelib

ROOT = Path(__file__).parents[1]
FILES = sorted([*ROOT.glob("lecturelib/**/*.py"), *ROOT.glob("lecturelib_tools/**/*.py")])
MAY_IMPORT = {
    "tools": {"course", "show", "io", "maths"},
    "course": {"io", "maths"},
    "show": {"io", "maths"},
    "io": {"maths"},
    "maths": set(),
}
ENTRY_POINTS = {
    "lecturelib.__init__": {"io"},
    "lecturelib.__main__": {"tools"},
    "lecturelib.course.__init__": {"tools"},
}
FOR_THE_MATHS = {"lecturelib", "numpy", "psutil", "scipy", "sklearn", "threadpoolctl"}


def layer(module):
    package, _, rest = module.partition(".")
    part = rest.partition(".")[0]
    if package == "lecturelib_tools":
        return "tools"
    return part if part in ("course", "show", "io") else "maths"


def imported(source):
    """Every module that `source` imports, inside its functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "Use absolute imports."
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def forbidden(module, source):
    own = layer(module)
    allowed = {own} | MAY_IMPORT[own] | ENTRY_POINTS.get(module, set())
    for name in imported(source):
        package = name.partition(".")[0]
        if package.startswith("lecturelib"):
            if layer(name) not in allowed:
                yield name
        elif own == "maths" and package not in FOR_THE_MATHS | sys.stdlib_module_names:
            yield name


def test_imports_run_one_way_and_the_maths_imports_only_the_maths():
    found = {}
    for path in FILES:
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        found[module] = list(forbidden(module, path.read_text(encoding="utf-8")))
    assert "lecturelib.svm" in found and "lecturelib_tools.cli" in found
    assert {module: names for module, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("lecturelib.svm", "import pandas as pd"),
        ("lecturelib.qp.smo", "def plot():\n    from lecturelib import show"),
        ("lecturelib.io._table", "from lecturelib.show.panel import Panel"),
        ("lecturelib.course.homework", "import lecturelib_tools.cli"),
    ],
)
def test_a_wrong_import_is_noticed(module, source):
    assert list(forbidden(module, source))


def loaded_by(code):
    """The modules that a new Python has imported after running `code`."""
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    return set(printed.splitlines()[-1].split())


def test_help_imports_only_the_standard_library():
    loaded = loaded_by("import lecturelib_tools.cli as cli; cli.main(['--help'])")
    packages = {name.partition(".")[0] for name in loaded - loaded_by("pass")}
    assert packages - sys.stdlib_module_names == {"lecturelib", "lecturelib_tools"}


def test_a_module_is_an_attribute_and_fitting_loads_no_pictures_or_tables():
    loaded = loaded_by("import lecturelib as L; L.kernels.Gaussian, L.SVClassifier, L.RVRegressor")
    assert "lecturelib.svm" in loaded
    assert not loaded & {"lecturelib.io", "lecturelib.show", "matplotlib", "ipywidgets"}


def test_every_exported_name_resolves_and_no_other():
    for name in lecturelib.__all__:
        assert getattr(lecturelib, name).__name__ == name and name in dir(lecturelib)
    with pytest.raises(AttributeError, match="no attribute 'kernel'"):
        _ = lecturelib.kernel
