"""Opening the course in JupyterLab."""

import contextlib
import os
from pathlib import Path

from jupyter_server.serverapp import flags as server_flags
from jupyterlab.labapp import LabApp

from lecturelib_tools.common import CourseError
from lecturelib_tools.copies.init import FIRST_LESSON, default_folder, init
from lecturelib_tools.copies.update import is_out_of_date
from lecturelib_tools.notebooks import use_this_environment


def open_lab(folder: Path | None, jupyter_options: list[str]) -> None:
    folder = folder or default_folder()
    if not (folder / FIRST_LESSON).exists():
        init(folder)
    with contextlib.suppress(CourseError):  # a damaged record must not stop the course opening
        if is_out_of_date(folder):
            print(f'The course has changed. To get it: lecturelib update "{folder}"', flush=True)
    first = FIRST_LESSON if (folder / FIRST_LESSON).exists() else "notebooks"
    launch(folder, jupyter_options, first_page=f"/lab/tree/{first}")


def attach_values(argv: list[str], unknown: list[str]) -> list[str]:
    """Write Jupyter's `--port 8890` as `--port=8890`, or 8890 would be taken for the folder."""
    flags = {"--" + name for name in (*server_flags, *LabApp().flags) if isinstance(name, str)}
    options = {word for word in unknown if word.startswith("--") and "=" not in word} - flags
    words: list[str] = []
    for word in argv:
        if words and words[-1] in options and not word.startswith("-"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def launch(folder: Path, options: list[str], first_page: str = "/lab") -> None:
    """Start JupyterLab. It finds the save hook by itself, as a server extension."""
    use_this_environment()
    # Our labconfig draws all cells at once. Drawn lazily, they hold up a link to a section.
    searched = [str(Path(__file__).parent), os.getenv("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, searched))
    os.chdir(folder)
    defaults = {"--ServerApp.ip": "127.0.0.1", "--LabApp.default_url": first_page}
    given = {option.partition("=")[0] for option in options}
    if "--ip" in given:
        given.add("--ServerApp.ip")
    argv = [f"{name}={value}" for name, value in defaults.items() if name not in given] + options
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        argv.append("--allow-root")  # containers have no other user
    LabApp.launch_instance(argv)
