"""Training in a real browser: it shows its progress, and stop stops the kernel's work."""

import pytest
from playwright.sync_api import expect

from tests import browsing

pytestmark = pytest.mark.browser

# The run is far too long to finish, and a file records each stage that the kernel works on.
CELL = """
from functools import cache

from lecturelib.datasets.spiral import spiral
from lecturelib.neural import Training
from lecturelib.show import Menu, Slider, TrainingPanel, plot_points, plot_regions

X, t = spiral()
start = cache(lambda units: Training(X, t, (units,)))

def draw(ax, steps, units):
    with open("stages.txt", "a") as log:
        print(units, steps, file=log)
    plot_points(ax, X, t)
    plot_regions(ax, start(units).after(steps), margins=False)
    return {"stage": f"{units} units, {steps} steps"}

TrainingPanel(draw, steps=Slider("steps", 0, 500_000, 0, step=200), units=Menu("units", [4, 8]))
"""


def test_training_shows_progress_and_stops(browser, tmp_path):
    def stages(units):
        rows = [line.split() for line in (tmp_path / "stages.txt").read_text().splitlines()]
        return [int(steps) for size, steps in rows if int(size) == units]

    def wait_until(units, steps):
        page.wait_for_function(
            """([units, steps]) => {
                const text = document.querySelector('.lecturelib-numbers').textContent;
                const [u, s] = text.match(/\\d+/g);
                return +u === units && +s >= steps;
            }""",
            arg=[units, steps],
        )

    def stop(units):
        panel.get_by_role("button", name="stop", exact=True).click()
        panel.get_by_role("button", name="train").wait_for()
        panel.locator("canvas[data-resting]").wait_for()
        done = stages(units)
        page.wait_for_timeout(1500)
        assert stages(units) == done
        assert sorted(set(done)) == list(range(0, done[-1] + 1, 200))
        expect(panel.locator(".lecturelib-numbers")).to_contain_text(f"{units} units, {done[-1]} ")
        expect(panel.locator("output")).to_have_text(f"{done[-1]:,}")
        return done[-1]

    browsing.write_notebook(tmp_path / "run.ipynb", CELL)
    with browsing.lab(tmp_path) as server:
        page = browsing.open_notebook(browser, server, "run.ipynb")
        panel = browsing.run_all(page).first
        untrained = browsing.picture(panel)

        panel.get_by_role("button", name="train").click()
        wait_until(4, 600)
        assert browsing.picture(panel) != untrained
        paused = stop(4)

        panel.get_by_role("button", name="train").click()
        wait_until(4, paused + 400)
        panel.get_by_role("combobox").select_option("8")  # while it is training
        wait_until(8, 400)
        stop(8)

        # The slider jumps over the stages that are trained, and walks through new ones.
        slider = panel.get_by_role("slider")
        slider.press("Home")
        wait_until(8, 0)
        known = stages(8)
        slider.press("End")
        wait_until(8, max(known) + 200)
        assert [n for n in stages(8)[len(known) :] if n][0] == max(known)
        with browsing.new_frame(panel):
            panel.get_by_role("button", name="reset").click()
        assert panel.get_by_role("button", name="train").is_visible()
        assert browsing.picture(panel) == untrained
