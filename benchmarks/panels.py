"""Panels against the usual way: `interact`, SVC, and a new `contourf` figure each time."""

import itertools
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import psutil

from benchmarks.common import header, race, row, seconds
from lecturelib.show import _pixels
from tests import browsing, lessons

SETUP = """
import matplotlib.pyplot as plt, numpy as np
from ipywidgets import FloatLogSlider, interact
from sklearn.svm import SVC
from lecturelib import Gaussian, SVClassifier
from lecturelib.datasets import moons
from lecturelib.show import LogSlider, Panel, Points, plot_classifier, svm_numbers
X, t = moons(200, 0.3)

def usual_figure(C):
    model = SVC(gamma=1, C=C).fit(X, t)
    x1, x2 = np.meshgrid(np.linspace(-2.8, 2.8, 150), np.linspace(-1.7, 1.7, 150))
    y = model.decision_function(np.c_[x1.ravel(), x2.ravel()]).reshape(x1.shape)
    figure, ax = plt.subplots(figsize=(9.6, 4.8), dpi=100)
    ax.contourf(x1, x2, y)
    ax.scatter(*X.T, c=t)
    return figure

def usual(C):
    usual_figure(C)
    plt.show()

def ours(ax, C):
    model = SVClassifier(Gaussian(1), C).fit(X, t)
    plot_classifier(ax, model, X, t)
    return svm_numbers(model, X, t)
"""
CELLS = [
    SETUP,
    "Panel(ours, C=LogSlider('penalty C', 0.01, 1e6, 0.1))",
    "_ = interact(usual, C=FloatLogSlider(0.1, min=-2, max=6, step=0.1))",
]
# Move a slider one notch, and wait until the new picture is decoded and in the page.
ONE_STEP = """async box => {
    const canvas = box.querySelector('canvas');
    const picture = () => canvas?.dataset.frame ?? box.querySelector('img')?.src;
    const before = picture(), start = performance.now();
    await new Promise(done => {
        const watch = new MutationObserver(() => {
            if (picture() && picture() !== before) { watch.disconnect(); done(); }
        });
        watch.observe(box, {subtree: true, childList: true, attributes: true});
        const ours = box.querySelector('input[type=range]');
        ours?.stepUp();
        ours?.dispatchEvent(new Event('input'));
        box.querySelector('.noUi-handle')?.dispatchEvent(
            new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));
    });
    await box.querySelector('img')?.decode();
    return performance.now() - start;
}"""


def _in_the_browser(work: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        browsing.write_notebook(Path(folder, "b.ipynb"), *CELLS)
        with browsing.lab(folder) as server, browsing.chromium() as browser:
            page = browsing.open_notebook(
                browser, server, "b.ipynb", {"width": 1500, "height": 1500}
            )
            panel = browsing.run_all(page).first
            page.locator(".widget-interact img").wait_for()
            work(panel, page.locator(".widget-interact"))


def slider_to_picture() -> None:
    def step(box: Any) -> float:
        box.page.locator("canvas[data-resting]").wait_for()
        box.page.wait_for_timeout(250)
        return box.evaluate(ONE_STEP)

    def work(panel: Any, usual: Any) -> None:
        a, b = np.median([(step(panel), step(usual)) for _ in range(40)], axis=0)
        header("Slider to picture in Chromium", "ours, ms", "interact, ms", "ratio")
        row("Gaussian SVM, 200 points, C from 0.1 to 1,000", a, b, a / b)

    _in_the_browser(work)


def _megabytes(kind: str) -> float:
    children = psutil.Process().children(recursive=True)
    return sum(p.memory_info().rss for p in children if kind in " ".join(p.cmdline())) / 1e6


def many_runs() -> None:
    def work(panel: Any, _: Any) -> None:
        header("Runs of a panel's cell", "kernel, MB")
        panel.page.locator(".jp-CodeCell .cm-content").nth(1).click()
        for run in range(1, 101):
            browsing.command(panel.page, "notebook:run-cell")
            panel.locator("canvas[data-resting]").wait_for()
            if run == 1 or run % 20 == 0:
                row(run, _megabytes("ipykernel_launcher"))

    _in_the_browser(work)


def long_drag(minutes: int = 5) -> None:
    def work(panel: Any, _: Any) -> None:
        header("Minutes of dragging", "frames", "kernel, MB", "page's heap, MB")
        track, mouse = panel.get_by_role("slider").bounding_box(), panel.page.mouse
        devtools = panel.page.context.new_cdp_session(panel.page)
        panel.get_by_role("slider").hover()
        mouse.down()
        for minute in range(1, minutes + 1):
            end = time.monotonic() + 60
            while (now := time.monotonic()) < end:
                mouse.move(track["x"] + track["width"] * abs(now % 2 - 1), track["y"])
            devtools.send("HeapProfiler.collectGarbage")  # or garbage would pass for a leak
            heap = devtools.send("Runtime.getHeapUsage")
            held = (heap["usedSize"] + heap.get("backingStorageSize", 0)) / 1e6
            frames = panel.locator("canvas").get_attribute("data-frame")
            row(minute, frames, _megabytes("ipykernel_launcher"), held)

    _in_the_browser(work)


def slowest_settings() -> None:
    """From new values to the bytes for the browser, over five stops of every control."""
    matplotlib.use("agg")
    names: dict[str, Any] = {}
    exec(SETUP, names)

    def usual() -> None:
        figure = names["usual_figure"](1.0)
        with tempfile.TemporaryFile() as file:
            figure.savefig(file, format="png", bbox_inches="tight")  # as the notebook does
        names["plt"].close(figure)

    header("Notebook", "slowest panel", "ms", "usual way, ms", "ratio")
    for path in lessons.NOTEBOOKS:
        results = []
        for panel in lessons.lesson(path.stem).panels:
            if panel.controls:
                results.append((*_slowest(panel, usual), lessons.name_of(panel)))
        a, b, name = max(results, key=lambda result: result[0] / result[1])
        row(path.stem, f"`{name}`", 1e3 * a, 1e3 * b, a / b)


def _slowest(panel: Any, usual: Any) -> tuple[float, float]:
    reader = lessons.Reader(panel)
    start = dict(reader.choices)
    stops = [{round(f * (len(panel.controls[n].values) - 1) / 4) for f in range(5)} for n in start]
    grid = [dict(zip(start, indices)) for indices in itertools.product(*stops)]
    sample = [grid[n] for n in np.random.RandomState(0).permutation(len(grid))[:40]]
    suspects = sorted(sample, key=lambda choices: seconds(partial(reader.choose, **choices)))[-3:]

    def arrive_at(settings: dict[str, int]) -> float:
        _pixels._cache.clear()
        reader.choose(**start)  # come from elsewhere, so that new ticks and labels are paid for
        return seconds(partial(reader.choose, **settings))

    slowest = max(np.median([arrive_at(settings) for _ in range(3)]) for settings in suspects)
    return float(slowest), race(lambda: None, usual, 1)[1]
