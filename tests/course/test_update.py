"""`lecturelib update`, on a small course whose editions the tests write."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from unittest import mock

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from lecturelib_tools.cli import main
from lecturelib_tools.copies import init
from lecturelib_tools.copies.contents import LIST
from lecturelib_tools.publish.sources import LESSONS

LESSON, NEW = "notebooks/00_start_here.ipynb", "notebooks/new_00_start_here.ipynb"
QUIZ, CHECKS = "homework/release/quiz/quiz.ipynb", "homework/release/quiz/checks.json"
DATA = "data/table.csv"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def write(path, *sources):
    cells = [new_code_cell(source, id=f"c{n}") for n, source in enumerate(sources)]
    put(path, nbformat.writes(new_notebook(cells=cells)))


def sources(path):
    return [cell.source for cell in nbformat.read(path, 4).cells]


def run_and_save(path):
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.99"}
    for cell in notebook.cells:
        cell.metadata.scrolled, cell.id = True, f"new{cell.id}"
        cell.metadata.setdefault("slideshow", {"slide_type": ""})  # as JupyterLab may add
        if cell.cell_type == "code":
            cell.update(execution_count=7, outputs=[new_output("stream", text="my result")])
    notebook.cells.append(new_code_cell())
    put(path, nbformat.writes(notebook).replace("\n", "\r\n"))


def set_quiz(top, task="area", arguments="w, h", answer=6):
    write(top / QUIZ, f"def {task}({arguments}): ...", f'homework.check("{task}", {task})')
    record = {"inputs": [{"$tuple": [2] * len(arguments.split(","))}], "answers": [answer]}
    put(top / CHECKS, json.dumps({"format": 1, "checks": {task: record}}))


def solve(path):
    put(path, path.read_text().replace("...", "return 6"))


def files(top):
    found = (path for path in top.rglob("*") if path.is_file())
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def package(tmp_path, monkeypatch):
    top = tmp_path / "package"
    write(top / LESSON, "edition = 1")
    put(top / DATA, "x\n1\n")
    set_quiz(top)
    put(
        top / LIST,
        "\n".join([LESSON, "notebooks/01_more.ipynb", DATA, "data/more.csv", QUIZ, CHECKS]),
    )
    put(tmp_path / "none.json", '{"format": 1, "version": "0.1.0", "latest": {}, "given": {}}')
    monkeypatch.setattr(init, "FIRST_RECORD", tmp_path / "none.json")
    monkeypatch.setattr(init, "COURSE_ROOT", top)
    return top


@pytest.fixture
def copy(package, tmp_path):
    assert main(["init", str(tmp_path / "copy")]) == 0
    return tmp_path / "copy"


@pytest.fixture
def update(capsys):
    """Returns the report. Nothing may be lost, and a second update may change nothing."""

    def update(copy):
        before = files(copy)
        before.pop(init.RECORD_FILE, None)
        capsys.readouterr()
        assert main(["update", str(copy)]) == 0
        after, report = files(copy), capsys.readouterr().out
        assert set(before.values()) <= set(after.values())
        assert main(["update", str(copy)]) == 0
        assert files(copy) == after and "already up to date" in capsys.readouterr().out
        return report

    return update


def test_a_notebook_that_was_only_run_is_replaced_in_each_edition(package, copy, update):
    for edition in (2, 3, 1):
        run_and_save(copy / LESSON)
        write(package / LESSON, f"edition = {edition}")
        assert f"Replaced {LESSON}" in update(copy)
        assert files(copy)[LESSON] == files(package)[LESSON] and not (copy / NEW).exists()
    assert "my result" in (copy / "replaced/3" / LESSON).read_text()


def test_with_nothing_new_outputs_and_edits_stay_as_they_are(copy, update):
    run_and_save(copy / LESSON)
    solve(copy / QUIZ)
    before = files(copy)
    assert "already up to date" in update(copy) and files(copy) == before


def test_a_corrected_picture_is_delivered_though_no_text_changed(package, copy, update):
    run_and_save(package / LESSON)
    update(copy)
    assert files(copy)[LESSON] == files(package)[LESSON]


def test_data_is_replaced_whatever_its_line_ends_and_missing_files_come(package, copy, update):
    put(copy / DATA, "x\r\n1\r\n")
    put(package / DATA, "x\n2\n")
    write(package / "notebooks/01_more.ipynb", "more")
    (copy / CHECKS).unlink()
    update(copy)
    (package / LIST).unlink()
    assert files(package).items() <= files(copy).items()


def test_what_was_deleted_stays_deleted_until_it_is_asked_for(
    package, copy, update, capsys, monkeypatch
):
    (copy / LESSON).unlink()
    shutil.rmtree((copy / QUIZ).parent)
    write(package / LESSON, "edition = 2")
    set_quiz(package, answer=4)
    monkeypatch.chdir(copy)
    with mock.patch("lecturelib_tools.copies.lab.launch") as launch:
        assert main(["lab"]) == main(["init", "."]) == 0
    assert launch.call_args.kwargs["first_page"] == "/lab/tree/notebooks"
    assert "The course has changed" not in capsys.readouterr().out
    assert f'lecturelib update "{copy}" --restore 00_start_here quiz\n' in update(copy)
    assert sorted(files(copy)) == [init.RECORD_FILE, DATA]

    assert main(["update", "--restore", "quiz", "quizz"]) == 1
    assert "no lesson or assignment called quizz" in capsys.readouterr().err
    assert main(["update", "--restore", "quiz"]) == 0
    assert files(copy / "homework") == files(package / "homework") and not (copy / LESSON).exists()
    assert main(["update", "--restore", LESSON]) == 0
    assert sources(copy / LESSON) == ["edition = 2"]


def test_homework_under_another_name_still_gets_its_checks(package, copy, update):
    (copy / QUIZ).rename((copy / QUIZ).with_name("mine.ipynb"))
    set_quiz(package, answer=4)
    update(copy)
    assert files(copy)[CHECKS] == files(package)[CHECKS] and not (copy / QUIZ).exists()


def test_a_lesson_that_is_handed_out_late_does_not_count_as_deleted(package, tmp_path, update):
    late = "notebooks/01_more.ipynb"
    put(init.FIRST_RECORD, init.FIRST_RECORD.read_text().replace("{}}", f'{{"{late}": []}}}}'))
    assert main(["init", str(tmp_path / "copy")]) == 0
    write(package / late, "more")
    assert f"Added {late}" in update(tmp_path / "copy")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("= 1", "= 1  # why?"),
        lambda text: text.replace('"code"', '"raw"'),
        lambda text: text.replace('"id"', '"attachments": {"a.png": {"image/png": "AA"}}, "id"'),
        lambda text: text.replace('"metadata": {}', '"metadata": {"tags": ["skip"]}'),
        lambda text: text.replace("{},", '{"slideshow": {"slide_type": "notes"}},', 1),
        lambda text: text[:-20],
        lambda text: '{"cells": []}',
    ],
)
def test_an_edited_lesson_is_kept_and_the_new_one_is_no_second_lesson(package, copy, update, edit):
    mine = edit((copy / LESSON).read_text())
    put(copy / LESSON, mine)
    write(package / LESSON, "edition = 2")
    assert f"Kept your {LESSON}. The new version is beside it: {Path(NEW).name}" in update(copy)
    assert (copy / LESSON).read_text() == mine and sources(copy / NEW) == ["edition = 2"]
    assert list(copy.glob(LESSONS)) == [copy / LESSON]


def test_a_new_version_is_renewed_until_it_too_is_edited(package, copy, update):
    write(copy / LESSON, "mine")
    for edition in (2, 3):
        write(package / LESSON, f"edition = {edition}")
        update(copy)
        assert sources(copy / NEW) == [f"edition = {edition}"]
        run_and_save(copy / NEW)
    write(copy / NEW, "mine too")
    write(package / LESSON, "edition = 4")
    update(copy)
    found = [sources(path) for path in sorted(copy.glob("notebooks/*"))]
    assert found == [["mine"], ["edition = 4"], ["mine too"]]


def test_init_does_not_hide_a_correction_from_update(package, copy, update):
    write(copy / LESSON, "mine")
    write(package / LESSON, "edition = 2")
    assert main(["init", str(copy)]) == 0
    update(copy)
    assert sources(copy / NEW) == ["edition = 2"]


def test_a_students_own_file_keeps_a_name_that_the_course_now_uses(package, copy, update):
    for name in ("data/more.csv", "data/new_more.csv"):
        put(copy / name, "mine")
    put(package / "data/more.csv", "ours")
    (package / DATA).unlink()
    assert f"Left {DATA}" in update(copy)
    assert files(copy / "data") == {
        "table.csv": b"x\n1\n",
        "more.csv": b"mine",
        "new_more.csv": b"mine",
        "new2_more.csv": b"ours",
    }


def test_nothing_is_written_through_a_link(package, copy, update, tmp_path):
    (copy / DATA).rename(tmp_path / "elsewhere")
    (copy / DATA).symlink_to(tmp_path / "elsewhere")
    put(package / DATA, "x\n2\n")
    update(copy)
    assert (tmp_path / "elsewhere").read_text() == "x\n1\n"
    assert (copy / "data/new_table.csv").read_text() == "x\n2\n"


@pytest.mark.parametrize("old_checks", ["as given", "damaged"])
def test_checks_are_renewed_under_begun_homework(package, copy, update, old_checks):
    write(copy / QUIZ, "def area(a, b): return 6", 'homework.check("area", area)')
    if old_checks == "damaged":
        put(copy / CHECKS, "{")
    set_quiz(package, answer=4)
    update(copy)
    assert files(copy)[CHECKS] == files(package)[CHECKS] and "return 6" in sources(copy / QUIZ)[0]


@pytest.mark.parametrize("work", ["quiz.ipynb", "quiz-Copy1.ipynb"])
def test_a_private_variant_under_the_same_name_keeps_its_checks(package, copy, update, work):
    set_quiz(copy, answer=12)
    put((copy / QUIZ).with_name(work), (copy / QUIZ).read_text())
    solve((copy / QUIZ).with_name(work))
    before = files((copy / QUIZ).parent)
    assert "your instructor's own" in update(copy)
    assert files((copy / QUIZ).parent) == before
    new = copy / "homework/release/new_quiz"
    assert files(new) == files((package / QUIZ).parent)
    solve(new / "quiz.ipynb")
    set_quiz(package, answer=4)
    update(copy)
    assert files((copy / QUIZ).parent) == before
    assert files(new)["checks.json"] == files(package)[CHECKS]


def test_homework_that_was_not_begun_is_replaced_with_its_checks(package, copy, update):
    run_and_save(copy / QUIZ)
    set_quiz(package, task="size")
    update(copy)
    assert files(copy / "homework") == files(package / "homework")


def test_an_update_that_was_cut_short_can_be_finished(package, copy, update):
    put(package / DATA, "x\n2\n")
    write(package / LESSON, "edition = 2")
    with mock.patch.object(init, "write_file", side_effect=OSError("No space left")):
        assert main(["update", str(copy)]) == 1
    update(copy)
    write(package / LESSON, "edition = 3")
    update(copy)
    assert sources(copy / LESSON) == ["edition = 3"]


def test_the_draft_that_a_killed_update_leaves_is_removed_by_the_next(package, copy):
    write(package / LESSON, "edition = 2")
    killed = f"""
import os, pathlib
from lecturelib_tools.copies import init, update
init.COURSE_ROOT = pathlib.Path({str(package)!r})
os.replace = lambda *_: os._exit(9)
update.update(pathlib.Path({str(copy)!r}))"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    assert len(list(copy.rglob("*.part"))) == 1 and sources(copy / LESSON) == ["edition = 1"]
    assert main(["update", str(copy)]) == 0
    assert not list(copy.rglob("*.part")) and sources(copy / LESSON) == ["edition = 2"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("lecturelib/course/homework.py", "", "not a git clone"),
        (".lecturelib.json", "[]", "is damaged. Delete it"),
        (".lecturelib.json", '{"format": 2}', "a later lecturelib"),
        (
            ".lecturelib.json",
            '{"format": 1, "version": "100.0", "latest": {}, "given": {}}',
            "Upgrade lecturelib",
        ),
    ],
)
def test_a_refusal_changes_nothing(package, copy, capsys, name, text, message):
    put(copy / name, text)
    write(package / LESSON, "edition = 2")
    before = files(copy)
    assert main(["update", str(copy)]) == 1
    assert message in capsys.readouterr().err and files(copy) == before


def test_the_folder_is_found_as_lab_finds_it(package, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["update"]) == 1 and "lecturelib init" in capsys.readouterr().err
    assert main(["init", "kernel-course"]) == 0
    for edition, place in enumerate([tmp_path, tmp_path / "kernel-course"]):
        monkeypatch.chdir(place)
        write(package / LESSON, str(edition))
        assert main(["update"]) == 0
        assert sources(tmp_path / "kernel-course" / LESSON) == [str(edition)]


def test_lab_says_when_there_is_something_to_update(package, copy, update, capsys):
    def hints():
        with mock.patch("lecturelib_tools.copies.lab.launch"):
            assert main(["lab", str(copy)]) == 0
        return "lecturelib update" in capsys.readouterr().out

    write(copy / LESSON, "mine")
    assert not hints()
    write(package / LESSON, "edition = 2")
    assert hints()
    update(copy)
    assert not hints()


def test_a_copy_with_no_record_is_recognised(tmp_path, update):
    put(tmp_path / LESSON, Path(__file__).with_name("first_lesson_0.1.0.json").read_text())
    run_and_save(tmp_path / LESSON)
    assert f"Replaced {LESSON}" in update(tmp_path)


def test_a_whole_copy_of_the_first_release_is_updated(tmp_path, update):
    command = ["git", "archive", "53a333d", "notebooks", "data", "homework/release"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("This clone has no history.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        for member in filter(tarfile.TarInfo.isfile, tar):
            put(tmp_path / member.name, tar.extractfile(member).read().decode())
    for path in tmp_path.rglob("*.ipynb"):
        run_and_save(path)
    write(tmp_path / LESSON, "mine")
    assert update(tmp_path).count("Kept") == 1
    assert sources(tmp_path / LESSON) == ["mine"] and (tmp_path / NEW).exists()
