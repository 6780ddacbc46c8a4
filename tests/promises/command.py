"""The one place where these tests import the `lecturelib` command."""

from lecturelib_tools.cli import main

__all__ = ["main"]
