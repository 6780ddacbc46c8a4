"""`lecturelib homework feedback`: nbgrader's page, with the student's name and only final marks."""

import re
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from nbconvert.preprocessors import CSSHTMLHeaderPreprocessor
from nbgrader.converters import GenerateFeedback
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, GetGrades

from lecturelib_tools.common import CourseError, write_file
from lecturelib_tools.grading.folders import Submission, assignments, submissions
from lecturelib_tools.grading.handout import Handout, cell_id, is_test
from lecturelib_tools.grading.nbgrader_api import preprocessor, run_on
from lecturelib_tools.grading.status import NOTICE_TAG, Status, status_of

NOT_MARKED = "Not marked yet"
HEADING = re.compile(r"^#+ (.*?)(?: \(\d.*\))? *$", re.MULTILINE)  # without its points
LESSON_LINK = re.compile(r"^[^:]*\.ipynb(#|$)")


def feedback(root: Path, name: str) -> None:
    assignments(root, [name])
    everyone = submissions(root, name)
    if not any(one.is_graded() for one in everyone):
        raise CourseError(f"Nobody's {name} is graded. Run: lecturelib homework grade {name}")
    handout, failed = Handout(root, name), []
    for one in everyone:
        one.remove_results("feedback")
        status = status_of(one, handout)
        if status.state == "not graded":
            print(f"{one.student}: not graded, so there is no page.")
            continue
        try:
            _write_page(one, status, handout)
        except CourseError as error:
            print(f"{one.student}: NO PAGE. {error}")
            failed.append(one.student)
    if failed:
        raise CourseError(f"No page for {', '.join(failed)}: see above.")


def _write_page(submission: Submission, status: Status, handout: Handout) -> None:
    steps = [GetGrades, ClearHiddenTests, ClearMarkScheme, preprocessor(_hide_details, status)]
    steps.append(CSSHTMLHeaderPreprocessor)
    settings = {"preprocessors": steps}
    run_on(submission, GenerateFeedback, "feedback", handout.files, GenerateFeedback=settings)
    page = submission.notebook("feedback").with_suffix(".html")
    write_file(page, _edit_page(page.read_text("utf-8"), submission, status, handout).encode())
    print(page)


def _hide_details(notebook: Any, status: Status) -> None:
    """Remove the notice for the marker, "No response." on an unmarked cell, and tracebacks."""
    notebook.cells = [c for c in notebook.cells if NOTICE_TAG not in c.metadata.get("tags", [])]
    for cell in notebook.cells:
        grading = cell.metadata.get("nbgrader", {})
        if cell_id(cell) in status.unmarked and grading.get("comment") == "No response.":
            grading.comment = None
        for output in cell.get("outputs", []):
            if is_test(cell) and output.output_type == "error":
                output.traceback = [_error_message(output)]  # it would quote the hidden tests


def _error_message(error: Any) -> str:
    if error.ename in ("CellTimeoutError", "KeyboardInterrupt"):
        return "Stopped: this took too long. An endless loop?"
    return re.sub(r"^AssertionError: (?=.)", "", f"{error.ename}: {error.evalue}")


def _edit_page(html: str, submission: Submission, status: Status, handout: Handout) -> str:
    page: Any = BeautifulSoup(html, "html.parser")
    page.title.string = title = f"{submission.student}: {submission.name}"
    style = "img { max-width: 100%; height: auto } #toc ol { list-style: none; padding: 0 }"
    page.head.append(page.new_tag("style", string=style))
    if status.state == "complete":
        page.h4.string = f"{title} (Score: {status.total:g} / {status.out_of:g})"
    else:
        page.h4.string = f"{title} (No total yet: marking is not finished)"
    for key in status.unmarked:
        if link := page.find(id="toc").find("a", href=f"#{key}"):
            link.next_sibling.replace_with(f" ({NOT_MARKED})")
        # nbgrader gives a task cell an anchor only for its comment.
        if anchor := page.find("a", attrs={"name": [key, f"comment-{key}"]}):
            anchor.find_next("span", class_="pull-right").string = NOT_MARKED
    for key, name in _task_names(handout).items():
        if link := page.find(id="toc").find("a", href=f"#{key}"):
            link.string = name
    for link in page.find_all("a", href=LESSON_LINK):
        link.unwrap()  # the page is sent alone
    return str(page)


def _task_names(handout: Handout) -> dict[str, str]:
    """Each graded cell's name, after the heading above it."""
    names, heading = {}, ""
    for cell in handout.notebook.cells:
        if cell.cell_type == "markdown" and (found := HEADING.findall(cell.source)):
            heading = f"{found[-1]}: "
        if cell_id(cell) in handout.graded:
            names[cell_id(cell)] = heading + cell_id(cell).removesuffix("_check")
    return names
