"""Set up the course and open it. Needs only Python 3.11 or later.

python run.py             open the course in JupyterLab
python run.py test        run the tests (anything after it goes to pytest)
python run.py bench       time the solvers and panels against their peers
python run.py COMMAND     run `lecturelib COMMAND`; try --help
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
EXTRAS = {"test": "[dev]", "bench": "[bench]"} | dict.fromkeys(
    ["site", "slides", "present", "homework"], "[teach]"
)


def run(*command: str, cwd: Path | None = None) -> int:
    child = subprocess.Popen(command, cwd=cwd)
    for _ in range(5):
        try:
            return child.wait()
        except KeyboardInterrupt:  # the child got Ctrl-C too, and Jupyter asks before it stops
            pass
    child.terminate()
    return child.wait()


def install(extra: str) -> None:
    """Make .venv and install into it, unless that was done for this pyproject.toml and folder."""
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / f"installed{extra}.txt"
    if os.path.exists(PYTHON) and stamp.exists() and stamp.read_text() == state:
        return
    print("Installing into .venv. The first time takes a few minutes.", flush=True)
    usable = os.path.exists(PYTHON) and run(PYTHON, "-c", "import pip") == 0
    if not usable and run(sys.executable, "-m", "venv", "--clear", str(VENV)):
        sys.exit("Could not make .venv. On Debian or Ubuntu, install the package python3-venv.")
    if run(PYTHON, "-m", "pip", "install", "--quiet", "--editable", "." + extra, cwd=ROOT):
        sys.exit("The install failed: see pip's message above. Check the network, then run again.")
    for done in {stamp, VENV / "installed.txt"}:
        done.write_text(state)


def main(args: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file must explain itself to an old Python)
        sys.exit(f"The course needs Python 3.11 or later. This is {sys.version.split()[0]}.")
    command = args[0] if args else ""
    install(EXTRAS.get(command, ""))
    if command == "test":
        return run(PYTHON, "-m", "pytest", *args[1:], cwd=ROOT)
    if command == "bench":
        return run(PYTHON, "-m", "benchmarks", *args[1:], cwd=ROOT)
    if not args or (command.startswith("-") and command not in ("-h", "--help", "--version")):
        args = ["lab", str(ROOT), *args]
    return run(PYTHON, "-m", "lecturelib", *args)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
