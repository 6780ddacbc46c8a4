"""An instructor's own course: its title, order, links and downloads, and building it again."""

import os
import shutil
import sys
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup

from lecturelib._common.files import COURSE_ROOT
from lecturelib_tools.publish import cache, reference, sources
from tests.course.test_update import files, put
from tests.published import broken_links, build, write_lesson

SKIP = {"tags": ["skip"]}


def leading_to(name):
    return f"**Next:** [Onward]({name}.ipynb), which\nfollows from this."


def test_lessons_are_in_the_order_of_their_links(tmp_path, monkeypatch):
    for course in (tmp_path / "ours", tmp_path / "mine"):
        for name, following in ["ad", "de", "ec", "cf", "fa"]:
            write_lesson(course, numbered(name), leading_to(numbered(following)))
    write_lesson(course, numbered("b"), "No link leads here.")
    monkeypatch.setattr(sources, "COURSE_ROOT", tmp_path / "ours")
    assert [path.stem[-1] for path in sources.find_lessons(course)] == [*"adecfb"]
    (course / f"notebooks/{numbered('d')}.ipynb").unlink()
    assert [path.stem[-1] for path in sources.find_lessons(course)] == [*"aecfb"]


def numbered(letter):
    return f"{ord(letter) - ord('a'):02}_{letter}"


def test_a_book_has_my_title_my_lessons_their_downloads_and_no_dead_link(tmp_path, monkeypatch):
    course, book, title = tmp_path / "course", tmp_path / "book", "Kernels & <b>*you*"
    write_lesson(
        course,
        "40_first",
        "# First\n\n[Deleted](41_gone.ipynb#A-part), [unchosen](42_later.ipynb). <!-- SECRET -->",
        (">>> import math\nSIDE = 3", SKIP),
        (">>> task = SIDE**2", SKIP),
        (">>> for n in range(2): key = 'SECRET'", SKIP),
        ("SECRET", SKIP),
        ("SECRET", {"tags": ["notes"]}),
        ">>> for n in range(1): print(task)",
        leading_to("41_gone"),
    )
    write_lesson(course, "42_later", "# SECRET")
    write_lesson(course, "43_my own", "# Mine", leading_to("44_gone"))
    for name in ("hw1_kernels", "hw2_dual_ridge"):
        shutil.copytree(COURSE_ROOT / "homework/release" / name, course / "homework/release" / name)
    put(course / "homework/release/hw2_dual_ridge/checks.json", "SECRET")
    put(course / "homework/release/exam/exam.ipynb", "SECRET")
    put(course / "data/marks.csv", "SECRET")
    monkeypatch.setattr(reference, "pages", dict)
    for command, out in [("site", book), ("slides", book / "slides")]:
        assert build(course, command, out, "--title", title, "--lessons", 40, 43) == 0
        front, first, last = (
            BeautifulSoup((out / f"{name}.html").read_bytes(), "html.parser")
            for name in ("index", "40_first", "43_my own")
        )
        assert title in front.title.text and any(title in h.text for h in front.select("h1"))
        assert "Kernel methods" not in front.text + first.text and not front.select("b")
        assert "&amp;" not in front.text + first.text
        assert "Next: Mine." in first.text and "Next:" not in last.text
        assert "Deleted, unchosen." in first.text and broken_links(out) == []

    assert 'href="files/notebooks/40_first.ipynb"' in (book / "40_first.html").read_text("utf-8")
    with zipfile.ZipFile(book / "course.zip") as archive:
        zipped = {name.removeprefix("course/"): archive.read(name) for name in archive.namelist()}
    assert zipped == files(book / "files")
    assert [name.rpartition("/")[2] for name in zipped] == [
        *("checks.json", "hw1_kernels.ipynb", "40_first.ipynb", "43_my own.ipynb")
    ]
    assert not [name for name, content in files(book).items() if b"SECRET" in content]
    notebook = nbformat.read(book / "files/notebooks/40_first.ipynb", 4)
    nbformat.validate(notebook)
    assert "_gone" not in str(notebook) and "_later" not in str(notebook)
    exec("\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code"), {})


@pytest.fixture
def rebuild(tmp_path, capsys):
    """Builds the slides. Returns the numbers of the lessons that ran, and the text of the first."""

    def rebuild(*options):
        assert build(tmp_path, "slides", tmp_path / "out", *options) == 0
        lines = [line for line in capsys.readouterr().out.splitlines() if line.endswith(".ipynb")]
        ran = [int(line.split()[1][:2]) for line in lines]
        return ran, (tmp_path / "out/01_one.html").read_text("utf-8")

    return rebuild


def test_only_a_lesson_whose_code_changed_runs_again(tmp_path, rebuild):
    code = ">>> from lecturelib.show import Panel\nPanel(lambda ax: {'n': 6 * 7}, height=2)"
    private = (">>> print('PRI' + 'VATE')", {"tags": ["notes"]})
    write_lesson(tmp_path, "01_one", "# One\n\n[Two](02_two.ipynb)", code, private)
    write_lesson(tmp_path, "02_two", ">>> 1")
    assert rebuild("--notes")[0] == [1, 2]
    first = files(tmp_path / "out")
    assert rebuild("--notes")[0] == [] and files(tmp_path / "out") == first
    write_lesson(tmp_path, "02_two", ">>> 2")
    assert rebuild()[0] == [2]
    assert not any(b"PRIVATE" in content for content in files(tmp_path / "out").values())
    assert (tmp_path / cache.FOLDER / ".gitignore").read_text() == "*\n"

    write_lesson(tmp_path, "01_one", "# Reworded\n\n[Two](02_two.ipynb)", code, private)
    ran, page = rebuild("--lessons", 1)
    assert ran == [] and "Reworded" in page and "42" in page and "02_two" not in page
    put(tmp_path / cache.FOLDER / "01_one.json", '{"key":')
    assert rebuild("--lessons", 1) == ([1], page)


def test_a_lesson_runs_again_when_anything_that_it_used_has_changed(tmp_path, rebuild, monkeypatch):
    used = ["library/helper.py", "data/table1.txt", "notebooks/tables/a", "notebooks/flag"]
    code = """>>> import os, helper
print("=", helper.n, open(f"../data/table{1}.txt").read(), os.listdir("tab" + "les"))
print(os.path.exists("flag"))"""
    for name in [*used[:2], "notebooks/tables/first"]:
        put(tmp_path / name, "n = 1")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path / "library"), *sys.path]))
    write_lesson(tmp_path, "01_one", code)
    _, page = rebuild()
    for name in used:
        assert rebuild() == ([], page)
        put(tmp_path / name, "n = 2")
        before, (ran, page) = page, rebuild()
        assert ran == [1] and page != before, name


@pytest.mark.parametrize(
    "code",
    [
        "import subprocess, sys\nsubprocess.run([sys.executable, '-c', ''])",
        "open('log', 'a').write('changed while it ran')",
    ],
)
def test_a_lesson_that_cannot_be_traced_always_runs(tmp_path, rebuild, code):
    write_lesson(tmp_path, "01_one", f">>> {code}")
    assert rebuild()[0] == rebuild()[0] == [1]
