"""Sorting one student's files into the notebook to grade, and the rest."""

import codecs
import re
from dataclasses import dataclass
from typing import Any

from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading.download import File
from lecturelib_tools.grading.handout import Handout, parse_notebook
from lecturelib_tools.grading.senders import Sender, is_late, site_sender, upload_number

CHECKS = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"checks":')
EMPTY_PAGE = re.compile(
    rb"(?:\s|&nbsp;|<(?:!doctype|/?(?:html|head|meta|body|p|br))\b[^>]*>)*+", re.I
)


class WholeDownload(CourseError):
    pass


class OtherAssignment(CourseError):
    pass


@dataclass
class HandIn:
    notebook: File | None
    others: list[File]
    upload: int  # the number that Canvas gave the last file, or 0
    dated: str
    late: bool


def sort_files(sender: Sender, files: list[File], handout: Handout) -> HandIn:
    """Only what is sure to hold no work of its own is left out."""
    main = [file for file in files if file.path.lower().endswith((".ipynb", ".zip"))]
    inside = {site_sender(part) for file in main for part in file.parts} - {None}
    if not sender.site and len(inside) > 1:
        raise WholeDownload(
            f"{files[0].parts[0]} holds several students' work, so nothing was collected. "
            "Give that to collect, in place of the folder that it is in."
        )
    notebook, others = _choose(files, handout)
    entries = [file.parts[0] for file in files if sender.site == "Canvas"]
    last = max(entries, key=upload_number, default="")
    dated = max((file.dated for file in files if sender.site), default="")
    return HandIn(notebook, others, upload_number(last), dated, is_late(last))


def _choose(files: list[File], handout: Handout) -> tuple[File | None, list[File]]:
    notebooks, faults = {}, []
    for file in files:
        if ".ipynb" in file.parts[-1].lower():  # browsers add .json or .txt
            try:
                notebooks[file] = _read(file, handout)
            except CourseError as error:
                faults.append(error)
    if faults and not notebooks:
        raise faults[0]
    others = [file for file in files if file not in notebooks and _may_be_work(file, handout)]
    if not notebooks:
        return None, others

    work = {file: handout.work(notebook) for file, notebook in notebooks.items()}

    def rank(file: File) -> tuple[bool, int, int, int]:
        answers = len(handout.answered(notebooks[file]))
        return bool(work[file]), upload_number(file.parts[0]), answers, len(work[file])

    best = max(notebooks, key=rank)
    others += [file for file in notebooks if work[file] - work[best]]
    # nbgrader cannot read a byte-order mark.
    return best._replace(content=best.content.removeprefix(codecs.BOM_UTF8)), others


def _read(file: File, handout: Handout) -> Any:
    notebook = parse_notebook(file.content, file.path)
    if 2 * len(handout.missing(notebook)) > len(handout.graded):
        raise OtherAssignment(
            f"{file.path} lacks most of the cells of {handout.name}. It is another assignment, or "
            "the answers were pasted into a new notebook: paste them into the released one."
        )
    return notebook


def _may_be_work(file: File, handout: Handout) -> bool:
    """Moodle makes a page of online text even for a student who typed none."""
    content = file.content
    return not (content in handout.files or CHECKS.match(content) or EMPTY_PAGE.fullmatch(content))
