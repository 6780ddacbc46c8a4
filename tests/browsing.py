"""A real Chromium, and a real JupyterLab started by the course's own command."""

import contextlib
import io
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import nbformat
import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from lecturelib.show import Points

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 120_000
LAPTOP = {"width": 1366, "height": 650}  # what a 1366 × 768 screen leaves inside the browser
# anywidget loads a widget's script from a blob, and gives up on its model after two seconds.
SLOW_SCRIPTS = """{
    const create = URL.createObjectURL, wait = "await new Promise((go) => setTimeout(go, 2500));";
    URL.createObjectURL = (blob) =>
        create(blob.type == "text/javascript" ? new Blob([wait, blob], {type: blob.type}) : blob);
}
0"""
KERNEL_IS_IDLE = (
    "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
)
# Cells with one of each kind of widget.
POINTS = Points([[-1, 0], [1, 0]], [-1, 1], xlim=(-3, 3), ylim=(-2, 2))
PANEL_AND_FORMS = [
    """import warnings
from lecturelib.show import *

def draw(ax, c, shape, points):
    plot_points(ax, *points)
    print("Printed text")
    if c == 4:
        warnings.warn("A warning at 4.")
    X, t = points
    return {"c": c, "points": len(t), "first x": X[0, 0].round(1), "sum of t": t.sum()}

points = Points([[-1, 0], [1, 0]], [-1, 1], xlim=(-3, 3), ylim=(-2, 2))
Panel(draw, c=Player("c", 4, 1), shape=Menu("shape", "ab"), points=points, alt="Two points.")""",
    "TablePicker('data/penguins.csv', 'species')",
    "Button('a button', lambda: 1 / 0)",
    "Predictor(print)",
    "list(progress('abc', 'letters'))",
]
expect.set_options(timeout=PATIENCE_MS)


def find_browser():
    return os.getenv("LECTURELIB_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=QUIET)
        yield browser
        browser.close()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def listening(module, *arguments, port, ready=lambda: True, **variables):
    """Run `python -m MODULE`, with Jupyter settings of its own. Wait for its port and `ready`."""
    with tempfile.TemporaryDirectory() as home, open(Path(home, "log"), "w") as log:
        private = {f"JUPYTER_{kind}_DIR": home for kind in ("CONFIG", "DATA", "RUNTIME")}
        server = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            env=os.environ | private | variables,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0 and ready():
                        break
                assert server.poll() is None, Path(home, "log").read_text()
                time.sleep(0.2)
            else:
                raise TimeoutError(f"No server after two minutes:\n{Path(home, 'log').read_text()}")
            yield server
        finally:
            server.terminate()
            server.wait(60)


@contextlib.contextmanager
def serve(*command, port=None, module="lecturelib", **variables):
    """Run `lecturelib COMMAND`, or another module's, on a free port. Yields (url, token)."""
    port, token = port or free_port(), secrets.token_hex(16)
    options = ["--no-browser", f"--port={port}"]
    with listening(module, *command, *options, port=port, JUPYTER_TOKEN=token, **variables):
        yield f"http://127.0.0.1:{port}", token


def get(url):
    """The status of a request that goes straight to the server, past any proxy."""
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status
    except urllib.error.HTTPError as error:
        return error.code


def write_lab_settings(folder, **more):
    no_news = {
        "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}'
    }
    for plugin, settings in (no_news | more).items():
        path = Path(folder, "@jupyterlab", f"{plugin}.jupyterlab-settings")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(settings)


def lab(folder, port=None):
    write_lab_settings(Path(folder, ".settings"))
    return serve(
        "lab",
        folder,
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
        f"--LabApp.user_settings_dir={Path(folder, '.settings')}",
        port=port,
    )


def open_notebook(browser, server, name, screen=LAPTOP, script="", **options):
    url, token = server
    page = browser.new_page(viewport=screen, **options)
    page.add_init_script(script or ";")
    page.set_default_timeout(PATIENCE_MS)
    page.goto(f"{url}/lab/workspaces/w{secrets.token_hex(4)}/tree/{name}?token={token}")
    wait_for_kernel(page)
    return page


def wait_for_kernel(page):
    page.wait_for_selector(".jp-Notebook .jp-Cell:visible")
    page.wait_for_function(KERNEL_IS_IDLE)
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def write_notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)


def command(page, name):
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)


def run_all(page):
    """Run the notebook, wait until every widget is live, and return the panels."""
    command(page, "notebook:run-all-cells")
    page.wait_for_function(
        """() => [...document.querySelectorAll('.jp-OutputArea-output.lm-Panel')].every(
               output => output.querySelector('[data-resting], .lecturelib-form, .widget-vbox'))"""
    )
    return page.locator(".lecturelib-panel")


@contextlib.contextmanager
def new_frame(panel):
    """Wait, on leaving the block, until the panel has drawn again and come to rest."""
    canvas = panel.locator("canvas")
    seen = canvas.get_attribute("data-frame")
    yield
    panel.locator(f"canvas[data-resting]:not([data-frame='{seen}'])").wait_for()


def drag_slider(panel, fraction, nth=0):
    """Drag a slider from its middle to this fraction of its length."""
    track = panel.get_by_role("slider").nth(nth)
    track.hover()
    box, mouse = track.bounding_box(), panel.page.mouse
    mouse.down()
    mouse.move(box["x"] + fraction * box["width"], box["y"] + box["height"] / 2, steps=3)
    mouse.up()
    panel.locator("canvas[data-resting]").wait_for()


def move_a_control(panel):
    """By keyboard: the first slider to its far end, the next option, or else a point."""
    before = picture(panel)
    with new_frame(panel):
        if (sliders := panel.get_by_role("slider")).count():
            sliders.first.press("End" if sliders.first.input_value() == "0" else "Home")
        elif (menus := panel.get_by_role("combobox")).count():
            menus.first.select_option(index=int(menus.first.input_value() == "0"))
        else:
            panel.locator("canvas").press("ArrowUp")
    assert picture(panel) != before


def upload(form, name, content):
    with form.page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="upload").click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})


def picture(panel):
    return panel.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def on_screen(panel, points, place):
    """Where a place in the view of these `Points` is on the page, found from the plot's frame."""
    canvas = panel.locator("canvas")
    canvas.scroll_into_view_if_needed()
    pixels = np.asarray(Image.open(io.BytesIO(canvas.screenshot())).convert("L"))
    spine = pixels < 90
    left, bottom = spine.sum(axis=0).argmax(), spine.sum(axis=1).argmax()
    width, height = spine[bottom, left:].argmin(), spine[bottom::-1, left].argmin()
    low, high = np.transpose([points.xlim, points.ylim])
    x, y = (np.asarray(place) - low) / (high - low)
    box = canvas.bounding_box()
    return box["x"] + left + x * width, box["y"] + bottom - y * height


def close(page):
    """With its kernel, which would otherwise last as long as the server."""
    page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.close()
