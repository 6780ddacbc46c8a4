"""A page for each student: nbgrader's own, with their name, and no mark that is not final."""

from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from nbconvert.exporters import HTMLExporter
from nbconvert.preprocessors import CSSHTMLHeaderPreprocessor
from nbgrader.converters import GenerateFeedback
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, GetGrades

from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading.converters import run
from lecturelib_tools.grading.folders import assignments
from lecturelib_tools.grading.handout import Handout, cell_id
from lecturelib_tools.grading.repair import plain_errors, remove_notice
from lecturelib_tools.grading.status import Standing, is_graded, standing
from lecturelib_tools.grading.store import remove_results
from lecturelib_tools.grading.submissions import OTHER_FILES, Submission, submissions

NOT_MARKED = "Not marked yet"


def feedback(root: Path, name: str) -> None:
    assignments(root, [name])
    everyone = submissions(root, name)
    if not any(map(is_graded, everyone)):
        raise CourseError(f"Nobody's {name} is graded. Run: lecturelib homework grade {name}")
    handout, failed = Handout(root, name), []
    for one in everyone:
        remove_results(one, "feedback")
        result = standing(one, handout)
        if result.status == "not graded":
            print(f"{one.student}: not graded, so there is no page.")
            continue
        try:
            _write_page(one, result)
            print(one.notebook("feedback").with_suffix(".html"))
        except CourseError as error:
            print(f"{one.student}: NO PAGE. {error}")
            failed.append(one.student)
    if failed:
        raise CourseError(f"No page for {', '.join(failed)}: see above.")


def _write_page(submission: Submission, result: Standing) -> None:
    def drop_no_response(notebook: Any, resources: Any) -> tuple[Any, Any]:
        for cell in (cell for cell in notebook.cells if cell_id(cell) in result.unmarked):
            if cell.metadata.nbgrader.get("comment") == "No response.":
                cell.metadata.nbgrader.comment = None
        return notebook, resources

    class Page(HTMLExporter):
        def from_notebook_node(self, *args: Any, **options: Any) -> Any:
            page, resources = super().from_notebook_node(*args, **options)
            return _amended(page, submission, result), resources

    steps = [remove_notice, GetGrades, drop_no_response, ClearHiddenTests, ClearMarkScheme]
    run(
        GenerateFeedback,
        submission.root,
        submission.name,
        submission.student,
        GenerateFeedback={
            "preprocessors": [*steps, plain_errors, CSSHTMLHeaderPreprocessor],
            "exporter_class": Page,
        },
        CourseDirectory={"ignore": [".ipynb_checkpoints", "__pycache__", OTHER_FILES]},
    )


def _amended(html: str, submission: Submission, result: Standing) -> str:
    page: Any = BeautifulSoup(html, "html.parser")
    page.title.string = title = f"{submission.student}: {submission.name}"
    page.head.append(page.new_tag("style", string="img { max-width: 100%; height: auto }"))
    if result.status == "complete":
        page.h4.string = f"{title} (Score: {result.total:g} / {result.out_of:g})"
    else:
        page.h4.string = f"{title} (No total yet: marking is not finished)"
    for key in result.unmarked:
        if link := page.find(id="toc").find("a", href=f"#{key}"):
            link.next_sibling.replace_with(f" ({NOT_MARKED})")
        # nbgrader gives a task cell an anchor only for its comment.
        if anchor := page.find("a", attrs={"name": [key, f"comment-{key}"]}):
            anchor.find_next("span", class_="pull-right").string = NOT_MARKED
    return str(page)
