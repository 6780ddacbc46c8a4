"""The output folder of a build. Its manifest lists the files that the next build may replace."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lecturelib_tools.common import CourseError, holds, write_file

MANIFEST = ".lecturelib-build.json"


@contextlib.contextmanager
def building(out: Path, kind: str) -> Iterator[Path]:
    """An empty folder to build in. Its files go to `out` only if the whole build succeeds."""
    _read_manifest(out, kind)  # refuse now, not after minutes of work
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        draft = Path(name)
        yield draft
        (draft / ".nojekyll").touch()  # or GitHub Pages drops folders such as _static
        _copy_out(draft, out, kind)
    print(f"Done. Open {out.resolve() / 'index.html'}")


def _read_manifest(out: Path, kind: str) -> set[str]:
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file. Name a new folder.")
    if not out.exists() or all(path.name == ".git" for path in out.iterdir()):
        return set()
    with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        names = set(json.loads((out / MANIFEST).read_text(encoding="utf-8"))[kind])
        if all((out / name).resolve().is_relative_to(out.resolve()) for name in names):
            return names
    raise CourseError(
        f"{out} holds files that `lecturelib {kind}` did not make, so it was left alone. "
        "Name a new or empty folder."
    )


def _copy_out(draft: Path, out: Path, kind: str) -> None:
    def write_manifest(names: set[str]) -> None:
        write_file(out / MANIFEST, json.dumps({kind: sorted(names)}, indent=0).encode())

    old = _read_manifest(out, kind)
    new = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
    for name in sorted(new - old):
        if (out / name).exists():
            raise CourseError(f"{out / name} is not from a build. Move it away, and build again.")
    write_manifest(old | new)  # so that an interrupted build can be run again
    for name in new:
        content = (draft / name).read_bytes()
        if not holds(out / name, content):  # so that only what has changed needs uploading
            write_file(out / name, content)
    for name in old - new:
        (out / name).unlink(missing_ok=True)
    write_manifest(new)
