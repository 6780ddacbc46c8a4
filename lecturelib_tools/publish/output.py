"""Delivering a build. A list of the files that it made says which ones the next may replace."""

import contextlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lecturelib._common.files import write_whole
from lecturelib_tools.errors import CourseError

RECORD = ".lecturelib-build.json"


@contextlib.contextmanager
def building(out: Path, kind: str) -> Iterator[Path]:
    """An empty folder to build in. Its files go to `out` only if the whole build succeeds."""
    _made_before(out, kind)  # refuse now, not after minutes of work
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        draft = Path(name)
        yield draft
        (draft / ".nojekyll").touch()  # or GitHub Pages drops folders such as _static
        _deliver(draft, out, kind)
    print(f"Done. Open {out.resolve() / 'index.html'}")


def _made_before(out: Path, kind: str) -> set[str]:
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file. Name a new folder.")
    if not out.exists() or all(path.name == ".git" for path in out.iterdir()):
        return set()
    with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        names = set(json.loads((out / RECORD).read_text(encoding="utf-8"))[kind])
        if all((out / name).resolve().is_relative_to(out.resolve()) for name in names):
            return names
    raise CourseError(
        f"{out} holds files that `lecturelib {kind}` did not make, so it was left alone. "
        "Name a new or empty folder."
    )


def _deliver(draft: Path, out: Path, kind: str) -> None:
    def record(names: set[str]) -> None:
        write_whole(out / RECORD, json.dumps({kind: sorted(names)}, indent=0).encode())

    old = _made_before(out, kind)
    new = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
    for name in sorted(new - old):
        if (out / name).exists():
            raise CourseError(f"{out / name} is not from a build. Move it away, and build again.")
    record(old | new)  # so that a delivery cut short can be done again
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(draft / name, out / name)
    for name in old - new:
        (out / name).unlink(missing_ok=True)
    record(new)
