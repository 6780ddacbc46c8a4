"""The course on JupyterHub, through nbgitpuller, where `lecturelib lab` has set nothing up."""

import os

import nbformat
import pytest
from playwright.sync_api import expect

from tests import browsing, hubs
from tests.class_page import block_with
from tests.homework.submissions import answers

pytestmark = pytest.mark.browser
FIRST_LESSON = "notebooks/00_start_here.ipynb"


@pytest.fixture(scope="module")
def hub():
    if not hubs.find_proxy():
        (pytest.fail if os.getenv("CI") else pytest.skip)(hubs.NO_PROXY)
    with hubs.hub(["ada"]) as hub:
        every_cell = {"notebook-extension/tracker": '{"windowingMode": "none"}'}
        browsing.write_lab_settings(hub.home("ada") / ".jupyter/lab/user-settings", **every_cell)
        yield hub


@pytest.fixture
def page(browser, hub):
    page = browser.new_page(viewport=browsing.LAPTOP)
    page.set_default_timeout(browsing.PATIENCE_MS)
    page.goto(f"{hub.url}/hub/login")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(hub.secret)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_selector("#jp-main-dock-panel")
    yield page
    page.close()


def follow_the_link(page, hub, notebook):
    link = block_with("git-pull").replace("https://HUB", hub.url).replace(FIRST_LESSON, notebook)
    page.goto(link.replace("REPOSITORY_URL", hub.repository.as_uri()))
    page.wait_for_function(
        "path => window.jupyterapp?.shell.currentWidget?.context?.path == path",
        arg=f"course/{notebook}",
    )
    browsing.wait_for_kernel(page)


def rewrite_cell(page, cell_id, source):
    page.evaluate(
        """([id, source]) => [...window.jupyterapp.shell.currentWidget.model.cells]
            .find(cell => cell.id == id).sharedModel.setSource(source)""",
        [cell_id, source],
    )


def save_and_close(page):
    browsing.command(page, "docmanager:save")
    page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    browsing.command(page, "application:close-all")


def test_a_lesson_is_run_edited_saved_and_then_corrected(page, hub):
    theirs, mine = hub.repository / FIRST_LESSON, hub.home("ada") / "course" / FIRST_LESSON
    lesson = nbformat.read(theirs, as_version=4)
    cell = next(cell for cell in lesson.cells if "Panel(" in cell.source and "outputs" in cell)
    edited = f"# My note\n{cell.source}"

    follow_the_link(page, hub, FIRST_LESSON)
    rewrite_cell(page, cell.id, edited)
    panel = browsing.run_all(page).first
    first = browsing.picture(panel)
    with browsing.new_frame(panel):
        browsing.drag_slider(panel, 0.3)
    assert browsing.picture(panel) != first
    save_and_close(page)
    assert "widget-view+json" not in mine.read_text(encoding="utf-8")

    lesson.cells[0].source += "\n\nA correction."
    cell.source = f"# A correction in the same place\n{cell.source}"
    nbformat.write(lesson, theirs)
    hubs.publish(hub.repository)
    follow_the_link(page, hub, FIRST_LESSON)
    expect(page.locator("p", has_text="A correction.")).to_be_visible()
    expect(page.locator(".jp-RenderedImage img").first).to_be_visible()
    assert "model not found" not in page.inner_text(".jp-Notebook")
    merged = nbformat.read(mine, as_version=4)
    nbformat.validate(merged)
    assert edited in [cell.source for cell in merged.cells]
    save_and_close(page)


def test_homework_checks_a_right_answer_and_a_missing_one(page, hub):
    follow_the_link(page, hub, "homework/release/hw1_kernels/hw1_kernels.ipynb")
    rewrite_cell(page, "periodic", answers("hw1_kernels")["periodic"])
    browsing.run_all(page)
    expect(page.locator(".jp-OutputArea", has_text="✓")).to_contain_text("✓ periodic")
    expect(page.locator(".jp-OutputArea", has_text="○").first).to_be_visible()

    processes = [hub.process, *hub.process.children(recursive=True)]
    sockets = [s for process in processes for s in process.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
    kernel = next(p for p in processes if "ipykernel_launcher" in p.cmdline())
    assert kernel.environ()["OMP_NUM_THREADS"] == "1"
    assert any("cull_idle_timeout" in word for word in kernel.parent().cmdline())
    save_and_close(page)
