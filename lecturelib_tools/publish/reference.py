"""The library's reference, by Sphinx's autodoc. To Sphinx, this module is an extension."""

import importlib
import inspect
import pkgutil
import re
from typing import Any

import lecturelib

SETTINGS = {
    "extensions": ["sphinx.ext.autodoc", "sphinx.ext.napoleon", __name__],
    "add_module_names": False,
    "autodoc_default_options": {"members": True, "undoc-members": True, "inherited-members": True},
    "autodoc_inherit_docstrings": False,
    "autodoc_member_order": "bysource",
    "autodoc_typehints": "none",  # those of arrays take several lines each
    "default_role": "literal",
    "highlight_language": "none",
    "maximum_signature_line_length": 80,
    "napoleon_custom_sections": [("Attributes", "params_style")],  # two may share an entry
    "toc_object_entries_show_parents": "hide",
}
PAGE = "{name}\n{line}\n\n.. automodule:: {name}\n"
NOT_LISTED = ("lecturelib.show.style",)  # its colours are on the page of lecturelib.show


def pages() -> dict[str, str]:
    """A page for each public module, unless its names are on the page of its subpackage."""
    names = (found.name for found in pkgutil.walk_packages(lecturelib.__path__, "lecturelib."))
    return {
        name.replace(".", "-"): PAGE.format(name=name, line="=" * len(name)) + _constants(name)
        for name in names
        if "._" not in name and name not in NOT_LISTED and not _is_exported(name)
    }


def _constants(name: str) -> str:
    """Autodoc skips a constant that a package only imports, such as a colour."""
    exported = getattr(importlib.import_module(name), "__all__", [])
    return "".join(f"\n.. py:data:: {key}\n" for key in exported if key.isupper())


def _is_exported(name: str) -> bool:
    parent = importlib.import_module(name.rpartition(".")[0])
    homes = {getattr(getattr(parent, key), "__module__", "") for key in parent.__all__}
    return parent is not lecturelib and name in homes


def setup(app: Any) -> None:
    app.connect("autodoc-process-docstring", _escape, priority=400)  # before napoleon adds markup
    app.connect("autodoc-skip-member", _skip_member)


def _skip_member(app: Any, what: str, name: str, item: Any, skip: bool, options: Any) -> bool:
    """Leave out what a class has from scikit-learn or from Python."""
    function = getattr(item, "fget", None) or getattr(item, "func", item)  # of a property
    home = getattr(function, "__module__", None) or ""
    is_member = inspect.isroutine(item) or inspect.isdatadescriptor(item)
    is_field = type(item).__name__ == "_tuplegetter"  # of a NamedTuple
    return skip or (is_member and not is_field and not home.startswith("lecturelib"))


def _escape(app: Any, what: str, name: str, item: Any, options: Any, lines: list[str]) -> None:
    """In our docstrings only `code` is markup: |x| is a modulus, and a_ is not a link."""
    prose, prompt, examples = "\n".join(lines).partition(">>>")
    lines[:] = (re.sub(r"(`[^`]+`)|([*|_\\])", _escaped, prose) + prompt + examples).split("\n")


def _escaped(match: re.Match[str]) -> str:
    """Escaped spaces let `code` touch its neighbours."""
    return rf"\ {match[1]}\ " if match[1] else rf"\{match[2]}"
