"""Panels and forms in a browser that stalls, and over a connection that drops."""

import pytest
from playwright.sync_api import expect

from tests import browsing

pytestmark = pytest.mark.browser

PANEL = """\
import time
from lecturelib.show import Button, Panel, Points, Slider

def draw(ax, c, points):
    time.sleep(1 if c == 1 else 0)
    return {"c": c, "points": len(points)}

panel = Panel(draw, c=Slider("offset c", 0, 9, 0), points=Points([[0, 0], [1, 1]]))
panel
"""
BUTTON = """\
saved = []
Button("save", lambda: saved.append(panel.settings["c"]) or f"Saved {saved}")
"""
# The kernel's socket, which a test can make lose what goes in either direction, and then close.
LOSSY_SOCKET = """
window.losing = "";
window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
        const refused = `${url.split("/api/")[0]}/nothing`;
        super(window.losing === "the connection" ? refused : url, protocols);
        if (url.includes("/channels")) window.socket = this;
        this.addEventListener("message", (event) => {
            if (window.losing === "replies") event.stopImmediatePropagation();
        });
    }
    send(data) {
        if (window.losing !== "requests") super.send(data);
    }
};"""


@pytest.fixture
def page(browser, server, folder, request):
    name = f"{request.node.originalname}.ipynb"
    browsing.write_notebook(folder / name, PANEL, BUTTON)
    page = browsing.open_notebook(browser, server, name, script=LOSSY_SOCKET)
    yield page
    browsing.close(page)


def save(page, expected):
    page.get_by_role("button", name="save", exact=True).last.click()
    expect(page.locator(".lecturelib-form")).to_contain_text(expected)


def test_a_stall_as_they_start_does_not_stop_a_panel_or_a_form(page):
    page.evaluate(browsing.SLOW_SCRIPTS)
    panel = browsing.run_all(page).first
    panel.get_by_role("slider").press("End")
    expect(panel).to_contain_text("c: 9")
    save(page, "Saved [9]")


def test_a_button_sees_the_sliders_as_they_are_shown_though_the_picture_lags(page):
    slider = browsing.run_all(page).first.get_by_role("slider")
    slider.press("ArrowRight")  # a slow frame
    slider.press("End")
    save(page, "Saved [9]")


@pytest.mark.parametrize("lost", ["requests", "replies", "the connection"])
def test_each_change_is_made_once_when_a_dropped_connection_returns(page, lost):
    panel = browsing.run_all(page).first
    page.evaluate("lost => { losing = lost; if (lost == 'the connection') socket.close() }", lost)
    panel.locator("canvas").press("+")
    panel.get_by_role("slider").press("End")
    save(page, "connection" if lost == "the connection" else "Waiting for Python")
    page.evaluate("() => { losing = ''; socket.close() }")
    expect(panel.locator(".lecturelib-numbers")).to_have_text("c: 9points: 3")
    expect(page.locator(".lecturelib-form")).to_contain_text("Saved [9]")
    panel.get_by_role("slider").press("Home")
    save(page, "Saved [9, 0]")
