"""Panels and forms with no mouse, with no sight, and in the dark theme."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import browsing
from tests.browsing import PANEL_AND_FORMS, POINTS

pytestmark = pytest.mark.browser


@pytest.fixture
def page(browser, server, folder, request):
    name = f"{request.node.originalname}.ipynb"
    browsing.write_notebook(folder / name, *PANEL_AND_FORMS)
    page = browsing.open_notebook(browser, server, name, has_touch=True)
    browsing.run_all(page)
    yield page
    browsing.close(page)


def test_the_keyboard_edits_points_and_a_screen_reader_hears_the_result(page):
    panel, keys = page.locator(".lecturelib-panel"), page.keyboard
    heard = panel.get_by_role("status")
    panel.get_by_role("slider").press("End")
    expect(heard).to_have_text("c: 4. points: 2. first x: −1. sum of t: 0. A warning at 4.")
    panel.get_by_role("slider").press("Home")
    panel.get_by_role("button", name="reset").focus()
    keys.press("Tab")
    expect(panel.get_by_role("application")).to_be_focused()
    expect(panel.locator(".lecturelib-keys")).to_be_visible()
    for key in ["ArrowLeft"] * 5 + ["n", "r", "+", "-", "Delete", "Shift+ArrowUp"]:
        keys.press(key)
    expect(heard).to_have_text(
        "The point with t = +1 at 0, 0.008. c: 0. points: 3. first x: −1.6. sum of t: −1"
    )
    ring = panel.locator(".lecturelib-ring").bounding_box()
    centre = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
    assert centre == pytest.approx(browsing.on_screen(panel, POINTS, [0, 0]), abs=4)
    assert page.locator(".jp-CodeCell").count() == len(PANEL_AND_FORMS)  # R makes a raw cell

    form = page.locator(".lecturelib-form").first
    form.get_by_label("year", exact=True).press("Space")
    expect(form.get_by_role("status")).to_contain_text("6 feature(s)")
    expect(form.get_by_label("year", exact=True)).to_be_focused()


def test_a_finger_drags_adds_relabels_and_deletes(page):
    panel, devtools = page.locator(".lecturelib-panel"), page.context.new_cdp_session(page)
    numbers = panel.locator(".lecturelib-numbers")
    # It lands 0.3 beside the point, which is further than a mouse may be.
    start, end = (browsing.on_screen(panel, POINTS, [x, 0.3]) for x in (-1, -2))
    for kind, places in [("Start", [start]), ("Move", [end]), ("End", [])]:
        page.wait_for_timeout(300)  # a flick would make Chromium swallow the next tap
        touches = [{"x": float(x), "y": float(y)} for x, y in places]
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    expect(numbers).to_contain_text("first x: −2")
    for tool, expected in [("add +1", "t: 1"), ("relabel", "t: −1"), ("delete", "points: 2")]:
        panel.get_by_role("button", name=tool).tap()
        page.touchscreen.tap(*browsing.on_screen(panel, POINTS, [2, 1]))
        expect(numbers).to_contain_text(expected)


def test_axe_finds_nothing_serious_in_either_theme(page):
    page.locator(".lecturelib-panel").get_by_role("slider").press("End")
    page.get_by_role("button", name="a button").click()
    page.get_by_text("how to read it").first.click()
    expect(page.locator("p.lecturelib-notice")).to_contain_text("ZeroDivisionError")
    page.locator("canvas[data-resting]").wait_for()
    for theme in ("Dark", "Light"):
        change = "theme => jupyterapp.commands.execute('apputils:change-theme', {theme})"
        page.evaluate(change, f"JupyterLab {theme}")
        page.locator(f"body[data-jp-theme-name='JupyterLab {theme}']").wait_for(state="attached")
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        found = Axe().run(page, ".lecturelib-panel, .lecturelib-form", options={}).response
        assert "color-contrast" in [rule["id"] for rule in found["passes"]]
        serious = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == [], theme
