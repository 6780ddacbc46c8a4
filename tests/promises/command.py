"""The one place where these tests import the `lecturelib` command."""

from lecturelib.course.cli import main

__all__ = ["main"]
