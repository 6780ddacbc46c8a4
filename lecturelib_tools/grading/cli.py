"""`lecturelib homework …`. nbgrader is imported only by the commands that need it."""

import argparse
import io
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lecturelib_tools.errors import CourseError


def add_commands(commands: Any) -> None:
    """Add `lecturelib homework …` to the command line."""
    homework = commands.add_parser("homework", help="write, release and grade assignments")
    steps = homework.add_subparsers(required=True, metavar="STEP")

    def step(name: str, run: Any, does: str, **assignments: Any) -> Any:
        parser = steps.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")
        if name != "lab":
            parser.add_argument(
                "name", metavar="NAME", **({"help": "the assignment"} | assignments)
            )
        parser.add_argument(
            "--root",
            type=Path,
            default=Path("homework"),
            metavar="DIR",
            help="the folder that holds source/ (default: ./homework)",
        )
        parser.set_defaults(run=partial(_with_any_name, run))
        return parser

    several = {"nargs": "*", "help": "assignments (default: all)"}
    new = step("new", _new, "start an assignment from the template, or from another")
    new.add_argument("--from", dest="model", type=Path, metavar="NOTEBOOK", help="a source to copy")
    step("release", _release, "run the solutions, and make the students' versions", **several)
    collect = step("collect", _collect, "copy in the notebooks that students handed in")
    collect.add_argument(
        "folder",
        type=Path,
        metavar="DOWNLOAD",
        help="a zip or folder from Canvas or Moodle; or STUDENT.ipynb, or a folder of those",
    )
    collect.add_argument(
        "--replace", action="store_true", help="accept changed work, and keep the old version"
    )
    collect.add_argument(
        "--pattern",
        metavar="REGEX",
        help="for other sites: its one group finds the student in each file's path",
    )
    grade = step("grade", _grade, "autograde new submissions; this runs the students' code")
    grade.add_argument("--again", action="store_true", help="also those that are graded already")
    grade.add_argument(
        "--timeout", type=int, default=60, metavar="SECONDS", help="for each cell (default: 60)"
    )
    lab = step("lab", _lab, "open JupyterLab, to edit sources and to mark written answers")
    lab.set_defaults(jupyter_options=[])
    step("feedback", _feedback, "write a page of marks and hints for each student")
    marks = step("marks", _marks, "print the marks as CSV", **several)
    marks.add_argument(
        "--output", type=Path, metavar="FILE", help="write them to a new .csv or .xlsx file"
    )
    marks.add_argument("--wide", action="store_true", help="one row for each student")


def _with_any_name(run: Any, args: argparse.Namespace) -> None:
    """A name that the terminal's code page lacks must not stop a step half way."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    run(args)


def _need_nbgrader() -> None:
    if find_spec("nbgrader") is None:
        raise CourseError(
            'This step needs nbgrader. In a clone, run: pip install -e ".[teach]". '
            "Otherwise run: pip install nbgrader"
        )


def _new(args: argparse.Namespace) -> None:
    from lecturelib_tools.grading.folders import new

    new(args.root, args.name, args.model)


def _release(args: argparse.Namespace) -> None:
    _need_nbgrader()
    from lecturelib_tools.grading.release import release

    release(args.root, args.name)


def _collect(args: argparse.Namespace) -> None:
    _need_nbgrader()
    from lecturelib_tools.grading.collect import collect

    collect(args.root, args.name, args.folder, args.replace, args.pattern)


def _grade(args: argparse.Namespace) -> None:
    _need_nbgrader()
    from lecturelib_tools.grading.grade import grade

    grade(args.root, args.name, args.again, args.timeout)


def _lab(args: argparse.Namespace) -> None:
    _need_nbgrader()
    from lecturelib_tools.grading.grade import open_formgrader

    open_formgrader(args.root, args.jupyter_options)


def _feedback(args: argparse.Namespace) -> None:
    _need_nbgrader()
    from lecturelib_tools.grading.feedback import feedback

    feedback(args.root, args.name)


def _marks(args: argparse.Namespace) -> None:
    _need_nbgrader()
    from lecturelib_tools.grading.marks import marks

    marks(args.root, args.name, args.output, args.wide)
