"""A live panel when its kernel is busy, restarted or gone, and when its code is wrong."""

import pytest
from playwright.sync_api import expect

from tests import browsing
from tests.browsing import POINTS

pytestmark = pytest.mark.browser

PANEL = """\
import matplotlib.pyplot as plt
from lecturelib.show import Panel, Points, Slider, plot_points

def draw(ax, c, points):
    print(f"<b>c is {c}</b>")
    plot_points(ax, *points)
    plt.title("A title")
    plt.show()
    return {"points": len(points[0]), "first x": round(points[0][0, 0]), "1/c": 1 / c}

points = Points([[-1, 0], [1, 0]], [-1, 1], xlim=(-3, 3), ylim=(-2, 2))
Panel(draw, c=Slider("offset c", 0, 4, 1), points=points)
"""
BUSY = """
import os, time
for _ in range(2400):
    if os.path.exists("go"):
        break
    time.sleep(0.05)
"""


@pytest.fixture
def panel(browser, server, folder, request):
    browsing.write_notebook(folder / f"{request.node.name}.ipynb", PANEL)
    page = browsing.open_notebook(browser, server, f"{request.node.name}.ipynb")
    yield browsing.run_all(page).first
    browsing.close(page)


def keep_busy(page):
    page.evaluate(
        """code => { window.jupyterapp.shell.currentWidget.sessionContext.session.kernel
            .requestExecute({code}) }""",
        BUSY,
    )


def test_prints_and_errors_follow_the_slider(panel):
    assert panel.page.locator(".jp-OutputArea-child:visible").count() == 1
    slider = panel.get_by_role("slider")
    slider.press("ArrowRight")
    expect(panel).to_contain_text("<b>c is 2</b>")
    slider.press("Home")
    expect(panel).to_contain_text("ZeroDivisionError: division by zero In draw, line 9: return {")
    slider.press("End")
    expect(panel).to_contain_text("1/c: 0.25")
    assert "Error" not in panel.inner_text()


def test_an_error_at_the_start_names_the_readers_line(browser, server, folder):
    browsing.write_notebook(folder / "wrong.ipynb", PANEL.replace("0, 4, 1", "0, 4, 0"))
    page = browsing.open_notebook(browser, server, "wrong.ipynb")
    browsing.run_all(page)
    output = page.locator(".jp-OutputArea")
    expect(output).to_contain_text("ZeroDivisionError: division by zero In draw, line 9: return")
    assert "lecturelib/" not in output.inner_text() and "0x" not in output.inner_text()
    browsing.close(page)


def test_tools_are_right_while_the_kernel_is_busy(panel, folder):
    page = panel.page
    first, second, away = (browsing.on_screen(panel, POINTS, [x, 0]) for x in (-1, 1, -2))
    panel.get_by_role("button", name="delete").click()
    keep_busy(page)
    panel.get_by_role("button", name="move").click()
    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(*away, steps=5)
    page.mouse.up()
    panel.get_by_role("button", name="delete").click()
    page.mouse.click(*second)
    expect(panel).to_contain_text("Waiting for Python")
    with browsing.new_frame(panel):
        (folder / "go").touch()
    expect(panel.locator(".lecturelib-numbers")).to_contain_text("points: 1first x: −2")
    assert "Waiting" not in panel.inner_text()

    with browsing.new_frame(panel):
        panel.get_by_role("button", name="reset").click()
    expect(panel.get_by_role("button", name="move")).to_have_attribute("aria-pressed", "true")
    expect(panel.locator(".lecturelib-numbers")).to_contain_text("points: 2first x: −1")


@pytest.mark.parametrize("action", ["restartKernel", "shutdown"])
def test_a_panel_says_when_its_kernel_has_gone(panel, action):
    panel.page.evaluate(f"() => window.jupyterapp.shell.currentWidget.sessionContext.{action}()")
    expect(panel).to_contain_text("Run the cells again")
    expect(panel.get_by_role("slider")).to_be_disabled()
    if action == "restartKernel":
        again = browsing.run_all(panel.page).first
        again.get_by_role("slider").press("End")
        expect(again).to_contain_text("c is 4")


def test_a_panel_says_when_its_server_has_gone_and_does_not_wake_with_the_next(browser, tmp_path):
    browsing.write_notebook(tmp_path / "panel.ipynb", PANEL)
    with browsing.lab(tmp_path) as server:
        page = browsing.open_notebook(browser, server, "panel.ipynb")
        panel = browsing.run_all(page).first
    expect(panel).to_contain_text("The connection to Jupyter is lost")
    with browsing.lab(tmp_path, port=int(server[0].rpartition(":")[2])):
        page.wait_for_timeout(3000)
        panel.get_by_role("slider").press("End")
        page.wait_for_timeout(1000)
        expect(panel.locator(".lecturelib-status")).to_contain_text("the cells again")
    page.close()


def test_running_a_panels_cell_again_closes_its_old_widgets(panel):
    for _ in range(3):
        browsing.run_all(panel.page)
    browsing.move_a_control(panel)
    count = panel.page.evaluate(
        """async () => {
            const {kernel} = window.jupyterapp.shell.currentWidget.sessionContext.session;
            const reply = await kernel.requestCommInfo({target_name: "jupyter.widget"});
            return Object.keys(reply.content.comms).length;
        }"""
    )
    assert count == 3  # the script, its layout and the channel


def test_a_picture_at_rest_has_the_screens_own_pixels(browser, server, folder):
    browsing.write_notebook(folder / "sharp.ipynb", PANEL)
    page = browsing.open_notebook(browser, server, "sharp.ipynb", device_scale_factor=2)
    panel = browsing.run_all(page).first
    with browsing.new_frame(panel):
        panel.get_by_role("slider").press("End")
    box = panel.locator("canvas").bounding_box()
    dots = panel.locator("canvas").evaluate("canvas => [canvas.width, canvas.height]")
    assert dots == [2 * box["width"], 2 * box["height"]]
    browsing.close(page)
