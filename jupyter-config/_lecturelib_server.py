"""A Jupyter Server extension that adds `lecturelib.course.before_save` to the server's save hooks.

It is installed beside the package, since importing any part of that would load NumPy and
scikit-learn into every user's server. If it fails, Jupyter logs a warning and starts without it.
"""

from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    package = find_spec("lecturelib")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("lecturelib is not installed in the server's environment.")
    path = Path(package.origin).parent / "course" / "_saving.py"
    spec: Any = spec_from_file_location("_lecturelib_saving", path)
    spec.loader.exec_module(saving := module_from_spec(spec))
    # Unlike the setting `pre_save_hook`, this leaves the owner's own hook in place.
    server.contents_manager.register_pre_save_hook(saving.before_save)
