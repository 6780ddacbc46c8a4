import nbformat
import pytest
from playwright.sync_api import expect

from lecturelib_tools.cli import main
from tests import browsing

pytestmark = pytest.mark.browser
PANEL = """from lecturelib.show import Panel, Slider
Panel(lambda ax, c: {"c": ax.axhline(c) and c}, c=Slider("offset c", 0, 2, 1))"""


def test_running_and_saving_a_lesson_leaves_git_nothing_to_see(browser, server, folder):
    path = folder / "notebooks/run_only.ipynb"
    browsing.write_notebook(path, PANEL, "print('one\\ntwo')\n6 * 7")
    notebook = nbformat.read(path, 4)
    notebook.metadata.kernelspec.language = "python"
    nbformat.write(notebook, path)
    assert main(["refresh", str(path)]) == 0
    content, written = path.read_bytes(), path.stat().st_mtime_ns

    page = browsing.open_notebook(browser, server, "notebooks/run_only.ipynb")
    browsing.run_all(page)
    browsing.run_all(page)
    browsing.command(page, "notebook:run-cell-and-select-next")
    expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(3)
    browsing.command(page, "docmanager:save")
    browsing.close(page)
    assert path.stat().st_mtime_ns > written and path.read_bytes() == content
