"""What the commands ask of git, in a clone."""

import io
import subprocess
import tarfile
from pathlib import Path

from lecturelib_tools.common import CourseError


def run(folder: Path, *words: str, given: bytes = b"") -> bytes:
    if not (folder / ".git").exists():  # or git would use a repository further up
        raise CourseError(
            f"{folder.resolve()} is the project, but not a git clone. Download it again into "
            "another folder, or name a copy of the course."
        )
    command = ["git", "--literal-pathspecs", *words]
    done = subprocess.run(command, cwd=folder, input=given, capture_output=True)
    if done.returncode:
        raise CourseError(f"`git {words[0]}` failed.\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def committed(folder: Path, name: Path) -> bytes | None:
    """The file as it is in the last commit, if there is one."""
    try:
        return run(folder, "cat-file", "blob", f"HEAD:{name.as_posix()}")
    except (CourseError, FileNotFoundError):  # git may not be installed
        return None


def fetch(folder: Path) -> str:
    """Download the course's new commits, and return the one that the branch can move to."""
    run(folder, "fetch")
    head, latest = run(folder, "rev-parse", "HEAD", "@{upstream}").decode().split()
    shared = run(folder, "merge-base", head, latest).decode().strip()
    if shared not in (head, latest):
        raise CourseError(
            "This clone has commits of your own, so nothing was changed. Merge with `git pull "
            f"--no-rebase`. Or turn them into plain edits with `git reset {shared[:10]}`, which "
            "changes no file, and update again."
        )
    for line in run(folder, "status", "--porcelain").decode(errors="replace").splitlines():
        if line[0] not in " ?" and line[1] != " ":  # staged, and then changed again
            raise CourseError(
                f"Git has staged another version of {line[3:]}, so nothing was changed. To keep "
                "the version that is in the folder, run `git reset`, and update again."
            )
    return latest if shared == head else head


def files_at(folder: Path, commit: str) -> dict[Path, bytes]:
    with tarfile.open(fileobj=io.BytesIO(run(folder, "archive", commit))) as archive:
        opened = {Path(member.name): archive.extractfile(member) for member in archive}
        return {name: file.read() for name, file in opened.items() if file}


def restore(folder: Path, commit: str, names: list[Path]) -> None:
    """Make these files as they are in `commit`, and remove those that it lacks."""
    if names:
        paths = "\0".join(name.as_posix() for name in names).encode()
        from_input = ["--pathspec-from-file=-", "--pathspec-file-nul"]
        run(folder, "restore", f"--source={commit}", *from_input, given=paths)
