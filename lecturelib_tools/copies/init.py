"""Laying out a student's copy of the course. A file that exists is never touched."""

from pathlib import Path

from lecturelib._common.files import COURSE_ROOT, write_whole
from lecturelib_tools.copies.record import read_editions
from lecturelib_tools.errors import CourseError

FIRST_LESSON = "notebooks/00_start_here.ipynb"
PARTS = ("notebooks", "data", "homework/release")


def course_files() -> list[Path]:
    """The files of a student's copy, relative to its top."""
    found = (path for part in PARTS for path in (COURSE_ROOT / part).rglob("*") if path.is_file())
    relative = (path.relative_to(COURSE_ROOT) for path in found)
    return sorted(
        p for p in relative if not any(n.startswith((".", "__", "saved_model_")) for n in p.parts)
    )


def default_folder() -> Path:
    return Path() if Path(FIRST_LESSON).exists() else Path("kernel-course")


def is_project(folder: Path) -> bool:
    """Whether this is a clone, or the installed package, and so not a student's copy."""
    return (folder / "lecturelib/course").is_dir() or folder.resolve() == COURSE_ROOT


def is_behind(folder: Path) -> bool:
    """Whether this package has files that the copy was never given."""
    editions = read_editions(folder)
    given = (editions.is_latest(name, (COURSE_ROOT / name).read_bytes()) for name in course_files())
    return not (is_project(folder) or editions.is_ahead() or all(given))


def lay_out(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the course.")
    added, changed, editions = 0, [], read_editions(folder)
    for name in course_files():
        content, target = (COURSE_ROOT / name).read_bytes(), folder / name
        if not (target.exists() or target.is_symlink()):
            target.parent.mkdir(parents=True, exist_ok=True)
            write_whole(target, content)
            added += 1
        elif not target.is_file() or target.read_bytes() != content:
            changed.append(name)
            continue
        editions.add(name, content)
    if not is_project(folder):
        editions.save(folder)
    print(f"Added {added} files to {folder}.")
    if changed:
        print("These differ from the course's, and were kept:")
        print("\n".join(f"  {name}" for name in changed))
        print("`lecturelib update` brings corrections. For a fresh copy, rename yours first.")
