"""Finding the course's files, and writing files safely."""

import glob
import os
import shutil
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# The notebooks and data are inside an installed wheel, and beside the package in a clone.
COURSE_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent


def write_whole(path: Path, content: bytes) -> None:
    """Write all of `content` or nothing: a failure leaves any old file as it was."""
    path = path.resolve()
    for stale in path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.part"):
        stale.unlink(missing_ok=True)  # left by a process that was killed
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def spreadsheet_text(text: str) -> str:
    """Text for a CSV file, with an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
