"""The command line. A command's module is imported only when it runs, so `--help` is quick.

Each command names its function as "module:function", and its arguments are that function's.
"""

import argparse
import io
import pkgutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lecturelib import __version__
from lecturelib_tools.common import CourseError

TITLE = "Kernel methods"


def main(argv: list[str] | None = None) -> int:
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's code page lacks must not stop a command half way.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _require_installed(arguments.pop("needs", []))
        function = pkgutil.resolve_name(f"lecturelib_tools.{arguments.pop('run')}")
        function(**arguments)
    except (CourseError, OSError) as error:
        print(f"lecturelib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parse(argv: list[str]) -> dict[str, Any]:
    parser = _parser()
    args, unknown = parser.parse_known_args(argv)
    if unknown and "jupyter_options" not in args:
        parser.error(f"unrecognised arguments: {' '.join(unknown)}")
    if unknown:
        from lecturelib_tools.copies.lab import attach_values

        args, unknown = parser.parse_known_args(attach_values(argv, unknown))
        args.jupyter_options = unknown
    return vars(args)


def _require_installed(packages: list[str]) -> None:
    missing = [name for name in packages if find_spec(name) is None]
    if missing:
        raise CourseError(
            f"This command needs the teach extra (missing: {', '.join(missing)}).\n"
            'Install it with pip install ".[teach]" in a clone, or pip install "WHEEL[teach]".\n'
            "Or start the same command with `python run.py`, which installs it for you."
        )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lecturelib", description="A course on kernel methods.")
    parser.add_argument("--version", action="version", version=f"lecturelib {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_copy_commands(commands)
    _add_publishing_commands(commands)
    homework = _add(commands, "homework", "write, release and grade assignments")
    _add_homework_commands(homework.add_subparsers(required=True, metavar="STEP"))
    return parser


def _add(commands: Any, name: str, summary: str, **defaults: Any) -> Any:
    """Add a command. `defaults` has its function (`run`), and the packages that it `needs`."""
    description = f"{summary[0].upper()}{summary[1:]}."
    command = commands.add_parser(name, help=summary, description=description)
    command.set_defaults(**defaults)
    return command


def _add_copy_commands(commands: Any) -> None:
    init = _add(commands, "init", "make a student's copy of the course", run="copies.init:init")
    init.add_argument("folder", type=Path, metavar="DIR")

    summary = "open the course in JupyterLab, making a copy first if needed"
    lab = _add(commands, "lab", summary, run="copies.lab:open_lab", jupyter_options=[])
    lab.epilog = "Other options, such as --no-browser or --port 8890, go to JupyterLab."

    summary = "bring corrections into a copy or a clone of the course, and keep your work"
    update = _add(commands, "update", summary, run="copies.update:update")
    update.epilog = (
        "For a copy, upgrade the package first. A new version goes beside an edited file."
    )
    restore = "lessons or assignments to bring back, which you deleted"
    update.add_argument("--restore", nargs="+", default=[], metavar="NAME", help=restore)
    for command in (lab, update):
        default = "default: this folder if it holds the course, otherwise ./kernel-course"
        command.add_argument("folder", type=Path, nargs="?", metavar="DIR", help=default)

    summary = "run notebooks, and store them with still pictures and no widgets"
    refresh = _add(commands, "refresh", summary, run="notebooks:refresh")
    refresh.add_argument(
        "paths", type=Path, nargs="*", metavar="NOTEBOOK", help="default: all in ./notebooks"
    )


def _add_publishing_commands(commands: Any) -> None:
    for name, summary, theme in [
        ("slides", "build a deck of slides for each lesson", "sphinx_revealjs"),
        ("site", "build the course as a static book", "sphinx_book_theme"),
    ]:
        needs = ["markdown_it", "sphinx", "sphinx-mathjax-offline", theme]
        build = _add(commands, name, summary, run=f"publish.{name}:build_{name}", needs=needs)
        build.add_argument(
            "out", type=Path, metavar="OUT", help="a new folder, or one that this command made"
        )
        build.add_argument("--lessons", type=int, nargs="+", metavar="N", help="default: all")
        build.add_argument(
            "--title", type=_title, default=TITLE, metavar="TEXT", help=f"default: {TITLE}"
        )
        if name == "slides":
            build.add_argument("--notes", action="store_true", help="include the speaker's notes")

    summary = "show a lesson with live panels and no code"
    present = _add(commands, "present", summary, run="publish.present:present", needs=["voila"])
    present.add_argument("number", type=int, metavar="N", help="the lesson's number")
    present.add_argument("--port", type=_port, default=8866, help="default: 8866, or one near it")
    present.add_argument(
        "--no-browser", dest="open_browser", action="store_false", help="only print the address"
    )


def _title(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("the title is empty. Give one, in quotation marks.")
    return text


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65536):
        raise argparse.ArgumentTypeError(f"there is no port {text}. Choose from 1024 to 65535.")
    return int(text)


def _add_homework_commands(steps: Any) -> None:
    def add_step(name: str, summary: str, run: str) -> Any:
        needs = {"new": [], "lab": ["nbgrader", "nh3"]}.get(name, ["nbgrader"])
        step = _add(steps, name, summary, run=f"grading.{run}", needs=needs)
        root = "the folder that holds source/ (default: ./homework)"
        step.add_argument("--root", type=Path, default="homework", metavar="DIR", help=root)
        return step

    new = add_step("new", "start an assignment from the template, or from another", "folders:new")
    release = add_step("release", "run the solutions, and make the handouts", "release:release")
    collect = add_step("collect", "copy in what the students handed in", "collect:collect")
    grade = add_step("grade", "autograde new work, or all if a test has changed", "grade:grade")
    lab = add_step("lab", "open JupyterLab, to edit sources and to mark", "formgrader:open_lab")
    feedback = add_step("feedback", "write each student a page of marks", "feedback:feedback")
    marks = add_step("marks", "print the marks as CSV", "marks:marks")
    for step in (new, collect, grade, feedback):
        step.add_argument("name", metavar="NAME", help="the assignment")
    for step in (release, marks):
        step.add_argument("names", nargs="*", metavar="NAME", help="assignments (default: all)")

    new.add_argument("--from", dest="model", type=Path, metavar="NOTEBOOK", help="a source to copy")
    download = "a zip or folder from Canvas or Moodle; or STUDENT.ipynb, or a folder of those"
    collect.add_argument("path", type=Path, metavar="DOWNLOAD", help=download)
    collect.add_argument(
        "--replace", action="store_true", help="accept changed work, and keep the old version"
    )
    pattern = "for other sites: its one group finds the student in each file's path"
    collect.add_argument("--pattern", metavar="REGEX", help=pattern)
    grade.add_argument("--again", action="store_true", help="also those that are graded already")
    trust = "run the students' code unconfined: it can read and change your files"
    grade.add_argument("--trust", action="store_true", help=trust)
    grade.add_argument(
        "--timeout", type=int, default=60, metavar="SECONDS", help="for each cell (default: 60)"
    )
    lab.set_defaults(jupyter_options=[])
    marks.add_argument("--output", type=Path, metavar="FILE", help="a new .csv or .xlsx file")
    marks.add_argument("--wide", action="store_true", help="one row for each student")
