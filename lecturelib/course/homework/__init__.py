"""Homework: instant checks for students, and the commands that release and grade it.

Notebooks that students already hold call these names and read `checks.json`, so neither may
change. Nothing here knows about any one assignment.
"""

from lecturelib.course.homework._check import check, example, identify, passed
from lecturelib.course.homework._mark import mark

__all__ = ["check", "example", "identify", "mark", "passed"]
