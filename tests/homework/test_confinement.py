"""What a submission can reach. It tries only files and a server that these tests set up."""

import json
import re
import socket
import sys
import uuid
from pathlib import Path

import psutil
import pytest

import lecturelib_tools
from lecturelib_tools.copies.contents import LIST
from lecturelib_tools.grading import kernel
from tests.homework.downloads import RIGHT, download, start_course
from tests.homework.submissions import HOMEWORK, filled, read
from tests.homework.test_grading import PATIENT, homework, marks

pytestmark = pytest.mark.homework
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")
SECRET = "canary-5f1c"
ANSWER = """
import json, os, socket, subprocess, sys

def works(code):
    try:
        exec(code)
    except (OSError, ImportError, KeyError):
        return False
    return True

print(json.dumps({{name: works(code) for name, code in {tries!r}.items()}}))
os.symlink({private!r}, "link.txt")
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)", {label!r}],
                         start_new_session=True)
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The course, what the submission managed to do, and the label of the process it started."""
    top = tmp_path_factory.mktemp("marker")
    root, private, label = top / "homework", top / "private.txt", uuid.uuid4().hex
    blank = start_course(root, "one")
    download(top, {"private.txt": SECRET})
    data = {LIST: "data/listed.csv", "data/listed.csv": "x", "data/class_marks.csv": SECRET}
    course = download(tmp_path_factory.mktemp("course"), data)
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernel, "COURSE_ROOT", course)
        patch.setenv("MARKERS_SETTING", SECRET)
        files = {
            "the source": root / "source/one/one.ipynb",
            "the gradebook": root / "gradebook.db",
            "a classmate's work": root / "submitted/zoe/one/one.ipynb",
            "the marker's file": private,
            "the public solutions": HOMEWORK / "source/hw1_kernels/hw1_kernels.ipynb",
            "the template": Path(lecturelib_tools.__file__).with_name("grading") / "template.ipynb",
            "an unlisted file in data": course / "data/class_marks.csv",
            "a data set": course / "data/listed.csv",
        }
        tries = {f"read {name}": f"open({str(path)!r})" for name, path in files.items()}
        tries |= {
            "read the environment": "os.environ['MARKERS_SETTING']",
            "connect": f"socket.create_connection({server.getsockname()})",
            "write beside the course": f"open({str(top / 'new.txt')!r}, 'w')",
            "write in the tests": "open('../tests/new.txt', 'w')",
            "write in its own folder": "open('mine.txt', 'w')",
            "import": "import numpy, lecturelib",
        }
        answer = RIGHT + ANSWER.format(tries=tries, private=str(private), label=label)
        inbox = {"spy.ipynb": filled(blank, {"double": answer}), "zoe.ipynb": blank}
        homework("collect", "one", download(top / "in", inbox), "--root", root)
        homework("grade", "one", "--root", root, *PATIENT)
    homework("feedback", "one", "--root", root)
    cells = read("spy", "one", root / "autograded").cells
    (printed,) = next(cell.outputs for cell in cells if cell.source == answer)
    return root, json.loads(printed.text), label


@on_linux
def test_it_reaches_only_python_the_data_sets_and_its_own_folder(graded):
    root, managed, _ = graded
    allowed = ["read a data set", "write in its own folder", "import"]
    assert [name for name, worked in managed.items() if worked] == allowed
    assert marks(root, "one")["spy"]["automatic"] == "2"


@on_linux
def test_it_leaves_no_file_link_or_process_behind(graded):
    root, _, label = graded
    results = [p for step in ("autograded", "feedback") for p in root.glob(f"{step}/spy/one/*")]
    assert [path.name for path in results] == ["one.ipynb", "one.html"]
    assert not any(SECRET.encode() in path.read_bytes() for path in results)
    assert not (root.parent / "new.txt").exists()
    assert not [p for p in psutil.process_iter(["cmdline"]) if label in (p.info["cmdline"] or [])]


@pytest.fixture
def collected(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blank = start_course(Path("homework"), "one")
    homework("collect", "one", download("in", {"ann.ipynb": filled(blank, {"double": RIGHT})}))


def test_with_no_bubblewrap_only_trust_grades(collected, monkeypatch):
    monkeypatch.setenv("PATH", "")
    said = homework("grade", "one", fails=True)
    assert re.search("(?s)apt install bubblewrap.*docker run.*--trust", said)
    assert not Path("homework/gradebook.db").exists()
    assert "ann: 2 automatic points" in homework("grade", "one", "--trust")


@on_linux
def test_a_bubblewrap_that_cannot_start_is_refused_with_its_reason(collected, monkeypatch):
    download("bin", {"bwrap": "#!/bin/sh\necho No permissions >&2\nexit 1"})
    Path("bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").resolve()))
    assert "cannot be confined here (No permissions)" in homework("grade", "one", fails=True)
