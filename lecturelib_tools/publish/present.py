"""`lecturelib present`: a lesson with live panels and no code, served by Voilà."""

import functools
import os
import re
import secrets
import threading
import webbrowser
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import nbformat
from traitlets.config import Config
from voila.app import Voila

from lecturelib_tools.cells import cell_role
from lecturelib_tools.notebooks import read_notebook, use_this_environment
from lecturelib_tools.publish import sources

PRELUDE = "from lecturelib_tools.publish import frames as _publish\n_publish.fold_source()"
SLIDE_START = '<div class="lecturelib-slide"></div>\n\n'  # the template's keys go to these


class Projector(Voila):
    """Voilà, opening at one lesson. It serves the others too, so that links to them work."""

    lesson = ""

    @property
    def display_url(self) -> str:
        return f"{self.connection_url}voila/render/{quote(self.lesson)}?token={self.token}"

    def launch_browser(self) -> None:
        # Through a private file: other users of the machine can read a browser's command line.
        page = Path(self.connection_dir, "open.html")
        redirect = f'<meta http-equiv="refresh" content="0;url={escape(self.display_url)}">'
        page.write_text(redirect, encoding="utf-8")
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def present(number: int, port: int, open_browser: bool) -> None:
    with sources.course_folder() as course:
        lessons = sources.find_lessons(course)
        path = sources.choose_lessons(lessons, [number])[0]
        sources.make_public(read_notebook(path), path.name, lessons)  # if this fails, say why here
        use_this_environment()
        searched = [str(sources.ASSETS), os.getenv("JUPYTER_PATH")]  # for our template
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, searched))
        prepare = functools.partial(_prepare, lessons=lessons)
        app = Projector(config=Config(VoilaConfiguration={"prelaunch_hook": prepare}))
        app.lesson = path.name
        app.initialize([str(path.parent), "--template=lecturelib"])
        # Set last, so that no configuration file can open the server to others.
        app.ip, app.port, app.open_browser = "127.0.0.1", port, open_browser
        app.token = os.getenv("JUPYTER_TOKEN") or secrets.token_hex(24)
        app.tornado_settings = {"allow_remote_access": False}
        print("Press Ctrl-C to stop.", flush=True)
        app.start()


def _prepare(request: Any, notebook: Any, cwd: str, lessons: list[Path]) -> None:
    # Reading this sets the cookie that a page needs to stop its kernel when it closes.
    _ = request.xsrf_token
    sources.make_public(notebook, unquote(request.request.path.rpartition("/")[2]), lessons)
    cells = [nbformat.v4.new_code_cell(PRELUDE)]
    for cell in notebook.cells:
        role = cell_role(cell)
        if role in ("notes", "skip", "your-turn"):
            if cell.cell_type != "code":
                continue
            cell.source = f"%%capture\n{cell.source}\n"  # later cells may need it
        if cell.cell_type == "markdown":
            text = sources.reworded(cell, ("without_code",))
            # Only the notebooks' folder is served, so a link that leaves it becomes plain text.
            text = re.sub(r"(?<!!)\[([^][]+)\]\(\.\./[^)]*\)", r"\1", text)
            cell.source = SLIDE_START + text if role == "slide" else text
        cells.append(cell)
    notebook.cells = cells
