"""Marking a written answer as the guide says, in a real browser."""

from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests import browsing
from tests.homework.submissions import filled, read
from tests.homework.test_grading import PATIENT, hand_in, homework, marks


@pytest.mark.browser
def test_a_mark_typed_into_the_formgrader_reaches_the_csv(tmp_path, monkeypatch, browser):
    (tmp_path / "Kernels [2026]").mkdir()
    monkeypatch.chdir(tmp_path / "Kernels [2026]")
    homework("new", "quiz")
    root = Path("homework")
    notebook = filled(read("source", "quiz", root), {"rate": ""})
    notebook.cells.append(new_markdown_cell("<i>Because</i>, one cell too low."))
    script = "window.ran = true"
    notebook.cells.append(new_markdown_cell(f'<img src="x" onerror="{script}">'))
    notebook.cells.append(new_code_cell(f"%%html\n<script>{script}</script>"))
    hand_in(root, "quiz", {"student": notebook})
    homework("grade", "quiz", *PATIENT)
    with browsing.serve("homework", "lab") as (url, token):
        tab = browser.new_page()
        tab.set_default_timeout(browsing.PATIENCE_MS)
        tab.route("**", lambda r: r.continue_() if r.request.url.startswith(url) else r.abort())
        tab.goto(f"{url}/lab?token={token}")
        tab.get_by_role("menuitem", name="Nbgrader").click()
        tab.get_by_role("menuitem", name="Formgrader").click()
        tab.frame_locator("iframe").get_by_role("link", name="quiz").wait_for()
        assert "Generate" not in tab.frame_locator("iframe").locator("body").inner_text()
        for step in (
            "assignment/quiz/assign",
            "assignment/quiz/generate_feedback",
            "submission/quiz/student/autograde",
        ):
            assert not tab.request.post(f"{url}/formgrader/api/{step}?token={token}").ok
        tab.goto(f"{url}/formgrader/gradebook/quiz/quiz")
        tab.goto(url + tab.locator("a[href*='/submissions/']").first.get_attribute("href"))
        tab.wait_for_function("window.formgrader?.grades?.loaded")
        assert '"<i>Because</i>, one' in tab.locator(".rendered_html .alert-warning").inner_text()
        assert not tab.evaluate("window.ran")
        tab.locator("input#rate").fill("2")
        with tab.expect_response(lambda response: response.request.method == "PUT"):
            tab.locator("input#rate").press("Tab")
    row = marks(root, "quiz")["student"]
    assert (row["total"], row["status"]) == ("5", "complete")
    assert not (root / "release").exists() and not (root / "feedback").exists()
