class CourseError(Exception):
    """Something the user can put right. The command prints the message, with no traceback."""
