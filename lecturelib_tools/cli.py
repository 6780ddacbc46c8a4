"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from lecturelib import __version__
from lecturelib_tools.errors import CourseError
from lecturelib_tools.grading.cli import add_commands as add_homework_commands


def main(argv: list[str] | None = None) -> int:
    parser, argv = _parser(), sys.argv[1:] if argv is None else argv
    args, extra = parser.parse_known_args(argv)
    if extra and "jupyter_options" not in args:
        parser.error(f"unrecognised arguments: {' '.join(extra)}")
    if extra:
        from lecturelib_tools.copies.lab import attach_values

        args, extra = parser.parse_known_args(attach_values(argv, extra))
    args.jupyter_options = extra
    try:
        return args.run(args) or 0
    except (CourseError, OSError) as error:
        print(f"lecturelib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lecturelib", description="A course on kernel methods.")
    parser.add_argument("--version", action="version", version=f"lecturelib {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    init = commands.add_parser("init", help="lay out a student's copy of the course")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(run=_init)

    lab = commands.add_parser(
        "lab",
        help="open the course in JupyterLab, laying it out first if needed",
        epilog="Other options, such as --no-browser or --port 8890, go to JupyterLab.",
    )
    lab.set_defaults(run=_lab, jupyter_options=[])

    update = commands.add_parser(
        "update",
        help="bring corrections into a copy of the course, and keep your work",
        description="Replace the files that you have not edited with this package's, and put the "
        "new version beside each that you have. Upgrade the package first.",
    )
    update.set_defaults(run=_update)
    for command in (lab, update):
        command.add_argument(
            "folder",
            type=Path,
            nargs="?",
            metavar="DIR",
            help="default: this folder if it holds the course, otherwise ./kernel-course",
        )

    refresh = commands.add_parser("refresh", help="run notebooks and store them cleanly")
    refresh.add_argument(
        "notebooks", type=Path, nargs="*", metavar="NOTEBOOK", help="default: all in ./notebooks"
    )
    refresh.set_defaults(run=_refresh)

    for name, run, product in [
        ("slides", _slides, "a deck of slides for each lesson"),
        ("site", _site, "the course as a static book"),
    ]:
        build = commands.add_parser(name, help=f"build {product}", description=f"Build {product}.")
        build.add_argument(
            "out", type=Path, metavar="OUT", help="a new folder, or one that this command made"
        )
        build.add_argument("--lessons", type=int, nargs="+", metavar="N", help="default: all")
        build.set_defaults(run=run)

    present = commands.add_parser("present", help="show a lesson with live panels and no code")
    present.add_argument("lesson", type=int, metavar="N", help="the lesson's number")
    present.add_argument("--port", type=int, default=8866, help="default: 8866, or one near it")
    present.add_argument("--no-browser", action="store_true", help="only print the address")
    present.set_defaults(run=_present)

    add_homework_commands(commands)
    return parser


def _init(args: argparse.Namespace) -> None:
    from lecturelib_tools.copies.init import lay_out

    lay_out(args.folder)


def _lab(args: argparse.Namespace) -> None:
    from lecturelib_tools.copies.lab import open_lab

    open_lab(args.folder, args.jupyter_options)


def _update(args: argparse.Namespace) -> None:
    from lecturelib_tools.copies.update import update

    update(args.folder)


def _refresh(args: argparse.Namespace) -> None:
    from lecturelib_tools.notebooks import refresh_all

    refresh_all(args.notebooks)


def _slides(args: argparse.Namespace) -> None:
    _require_teach("docutils", "markdown_it", "sphinx-mathjax-offline", "sphinx_revealjs")
    from lecturelib_tools.publish.slides import build_slides

    build_slides(args.out, args.lessons)


def _site(args: argparse.Namespace) -> None:
    _require_teach("markdown_it", "sphinx", "sphinx-mathjax-offline", "sphinx_book_theme")
    from lecturelib_tools.publish.site import build_site

    build_site(args.out, args.lessons)


def _present(args: argparse.Namespace) -> None:
    _require_teach("voila")
    from lecturelib_tools.publish.present import present

    if not 0 < args.port < 65536:
        raise CourseError(f"There is no port {args.port}. Choose one from 1024 to 65535.")
    present(args.lesson, args.port, open_browser=not args.no_browser)


def _require_teach(*packages: str) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        raise CourseError(
            f"This command needs the teach extra (missing: {', '.join(missing)}).\n"
            'In a clone of the course, install it with: pip install ".[teach]"\n'
            "Or start the same command with `python run.py`, which installs it for you."
        )
