"""A slider, a dragged point and a form in Firefox, and in WebKit, which is Safari's engine."""

import contextlib
import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests import browsing
from tests.conftest import missing
from tests.lessons import ROOT

pytestmark = pytest.mark.browser


def firefox(stack):
    if not (shutil.which("firefox") and shutil.which("geckodriver")):
        missing("Install Firefox and geckodriver.")
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def webkit(stack):
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        missing("Install Debian's webkit2gtk-driver and xvfb.")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(screen.terminate)
    variables = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=variables)
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@pytest.fixture(params=[firefox, webkit])
def driver(request):
    with contextlib.ExitStack() as stack, request.param(stack) as driver:
        driver.set_window_size(1366, 950)
        yield driver


def test_a_slider_a_point_and_a_form(driver, server, folder):
    def find(selector):
        element = wait(lambda _: driver.find_element("css selector", selector))
        driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def wait_for_text(text):
        wait(lambda _: text in driver.execute_script("return document.body.textContent"), text)

    wait, (url, token) = WebDriverWait(driver, browsing.PATIENCE_MS / 1000).until, server
    browsing.write_notebook(folder / f"{driver.name}.ipynb", *browsing.PANEL_AND_FORMS)
    driver.get(f"{url}/lab/workspaces/{driver.name}/tree/{driver.name}.ipynb?token={token}")
    wait(lambda _: driver.execute_script(f"return {browsing.KERNEL_IS_IDLE}"))
    wait(lambda _: not driver.find_elements("id", "jupyterlab-splash"))
    driver.execute_script("jupyterapp.commands.execute('notebook:run-all-cells')")
    find(".lecturelib-form progress")

    picture = "return document.querySelector('.lecturelib-panel canvas').toDataURL()"
    find("canvas[data-resting]")
    before = driver.execute_script(picture)
    find(".lecturelib-panel input").send_keys(Keys.ARROW_RIGHT)
    wait_for_text("c: 2")

    find("canvas[data-resting]").send_keys(Keys.ARROW_UP)  # which puts a ring on the first point
    wait_for_text("at −1, 0.08")
    middle = """const {x, y, width, height} = arguments[0].getBoundingClientRect();
        return [x + width / 2, y + height / 2].map(Math.round)"""
    x, y = driver.execute_script(middle, find(".lecturelib-ring"))
    mouse = ActionBuilder(driver)
    mouse.pointer_action.move_to_location(x, y).pointer_down()
    mouse.pointer_action.move_to_location(x - 260, y).pointer_up()
    mouse.perform()
    wait_for_text("first x: −3")
    assert driver.execute_script(picture) != before

    Select(find("select[name=target]")).select_by_visible_text("island")
    wait_for_text("The target is 'island'")
    upload = find("input[type=file]")
    driver.execute_script("arguments[0].hidden = false", upload)  # WebKit's driver needs to see it
    upload.send_keys(str(ROOT / "data" / "motorcycle.csv"))
    wait_for_text("motorcycle.csv: 133 rows")
