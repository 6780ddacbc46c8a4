"""`lecturelib homework`: releasing, collecting and grading assignments, with nbgrader."""
