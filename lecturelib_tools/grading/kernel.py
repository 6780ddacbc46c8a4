"""The kernel that runs a submission: in a temporary folder, and confined by bubblewrap."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

import lecturelib
from lecturelib._common.files import COURSE_ROOT
from lecturelib_tools.common import CourseError
from lecturelib_tools.copies.contents import listed_names

PACKAGE = Path(lecturelib.__file__).parent
NO_SANDBOX = """\
Nothing was graded: the students' code cannot be confined here ({reason}).
It could read the solutions and your files, and change the marks. Choose a cure:
- On Linux, install bubblewrap: sudo apt install bubblewrap. Ubuntu 24.04 and later also need
    sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
- Anywhere, grade in a container. From the folder that holds homework/, run
    docker run --rm -it --privileged -v .:/course -w /course python:3.12 bash
  and in it (for a wheel, put its file in that folder, and its name in place of the dot)
    apt update && apt install -y bubblewrap && pip install ".[teach]"
  Then grade there. Without --privileged, Docker does not let bubblewrap start.
- If you trust every submission, add --trust, which runs them unconfined."""


def sandbox_command(root: Path) -> list[str]:
    """bubblewrap, with options that show Python read-only, and nothing of `root` or the marker."""
    if not (bwrap := shutil.which("bwrap")):
        raise CourseError(NO_SANDBOX.format(reason="there is no bubblewrap, which needs Linux"))
    # Never a whole prefix: a course may be in /usr/src, or beside an environment's lib.
    prefixes = ["/", "/usr", "/usr/local", sys.base_prefix, sys.prefix]
    parts = ["bin", "lib", "lib64", "share", "pyvenv.cfg"]
    sites = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    shown = [Path(prefix, part) for prefix in prefixes for part in parts] + [*sites, PACKAGE]
    shown += [Path("/etc", name) for name in ("alternatives", "fonts", "ld.so.cache", "localtime")]
    # An installed copy has the template's solution, and whatever the course held when it was built.
    ours = [site / name for site in sites for name in ("lecturelib_tools", "lecturelib/_bundled")]
    hidden = [path.resolve() for path in (root, *ours) if path.is_dir()]

    command = [bwrap, "--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent"]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    command += _read_only(shown)
    for folder in shown:  # through a link such as lib64, a folder may be shown twice
        for path in (path for path in hidden if path.is_relative_to(folder.resolve())):
            command += ["--tmpfs", str(folder / path.relative_to(folder.resolve()))]
    # Only the listed data sets, since an instructor may keep private tables in the same folder.
    data = [name for name in listed_names(COURSE_ROOT) if name.is_relative_to("data")]
    command += _read_only([COURSE_ROOT / name for name in data])
    trial = subprocess.run([*command, sys.executable, "-c", ""], capture_output=True, text=True)
    if trial.returncode:
        raise CourseError(NO_SANDBOX.format(reason=trial.stderr.strip()))
    return command


def _read_only(paths: list[Path]) -> list[str]:
    return [word for path in paths for word in ("--ro-bind-try", str(path), str(path))]


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    """The kernel may write in work/ and home/, and only read tests/. Nothing is copied back."""
    folder = Path(tempfile.mkdtemp()).resolve()
    try:
        for name in ("work", "home", "tests"):
            (folder / name).mkdir()
        for fonts in Path(matplotlib.get_cachedir()).glob("fontlist*.json"):
            shutil.copy(fonts, folder / "home")  # or every kernel would list the fonts again
        yield folder
    finally:
        # TemporaryDirectory would change the permissions of a link's target, before Python 3.11.8.
        shutil.rmtree(folder, ignore_errors=True)


class Kernel(AsyncKernelManager):
    """A kernel of this Python in a `temporary_folder`. With no `sandbox`, it is unconfined."""

    def __init__(self, folder: Path, sandbox: list[str]) -> None:
        super().__init__(connection_file=str(folder / "home/kernel.json"))
        work, home, tests = (str(folder / name) for name in ("work", "home", "tests"))
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        self._work, self._environment = work, dict(os.environ)
        self._spec = KernelSpec(argv=command, language="python")
        if sandbox:
            mounts = ["--bind", work, work, "--bind", home, home, "--ro-bind", tests, tests]
            self._spec.argv = [*sandbox, *mounts, "--remount-ro", "/", *command]
            self._spec.interrupt_mode = "message"  # a signal would stop bubblewrap itself
            self.transport = "ipc"  # sockets in home/, since the kernel has no network
            kept = [name for name in os.environ if name.endswith(("_THREADS", "LD_LIBRARY_PATH"))]
            self._environment = {name: os.environ[name] for name in kept}
            programs = f"{Path(sys.executable).parent}:/usr/bin:/bin"
            self._environment.update(HOME=home, USER="student", LANG="C.UTF-8", PATH=programs)
        imports = os.pathsep.join([tests, *sys.path, str(PACKAGE.parent)])
        self._environment.update(
            PYTHONPATH=imports, MPLCONFIGDIR=home, NBGRADER_EXECUTION="autograde"
        )

    @property
    def kernel_spec(self) -> KernelSpec:
        return self._spec

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        options.update(cwd=self._work, env=self._environment)
        options.update(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)  # not our terminal
        # In the sandbox the kernel cannot see its parent, and would take it for dead.
        await super().start_kernel(**options, independent=self.transport == "ipc")
