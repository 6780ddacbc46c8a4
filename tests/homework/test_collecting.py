"""From a course site's download to one submission for each student. Nothing here is graded."""

import codecs
import csv
import io
import shutil
import zipfile
from pathlib import Path

import pytest

from lecturelib_tools.grading.download import MAX_FILES
from tests.homework.downloads import SOLVED, as_bytes, download, start_course, zip_bytes
from tests.homework.submissions import HOMEWORK, filled, read
from tests.homework.test_grading import homework, marks

pytestmark = pytest.mark.homework
ROOT = Path("homework")
CHECKS = (HOMEWORK / "release/hw4_soft_margin/checks.json").read_bytes()
NO_TEXT = '<!DOCTYPE html><html><head><meta charset="utf-8"></head><body></body></html>'


@pytest.fixture
def blank(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return start_course(ROOT, "one", "two")


@pytest.fixture
def saying(blank):
    return lambda text: filled(blank, SOLVED | {"why": text})


def collect(path, files, *options, name="one", fails=False, **dated):
    return homework("collect", name, download(path, files, **dated), *options, fails=fails)


def stored(name="one"):
    """Each student's first written answer."""
    folders = sorted(path.parents[1] for path in ROOT.glob(f"submitted/*/{name}/{name}.ipynb"))
    return {path.name: read(path.name, name, path.parent).cells[4].source for path in folders}


def others(student):
    folder = ROOT / "submitted" / student / "one/other_files"
    return sorted(path.read_bytes() for path in folder.glob("*"))


def people():
    return [row[:3] for row in csv.reader(io.StringIO(homework("marks", "--wide")))][1:]


@pytest.mark.parametrize("path", ["in", "in.zip"])
@pytest.mark.parametrize(
    "names",
    [
        {
            "smithbob_LATE_48214_9917802_hw4+soft+margin-1.ipynb": "smithbob_48214",
            "smithbob_7_9917803_hw_4_2026_draft.ipynb": "smithbob_7",
            "o’briensiobhán_12_9917804_one.ipynb.json": "o'briensiobhán_12",
            "_13_9917805_作业.ipynb": "13",
            "anon_Ab3xY_9917806_a.ipynb": "anon_Ab3xY",
            "LATE_anon_12345_9917807_a.ipynb": "anon_12345",
            "lee_ann-marie501_question_123456_9917808_q.ipynb": "leeannmarie_501",
            "wu_bo502_question_123456_9917809_q.ipynb": "wubo_502",
        },
        {
            "Siobhán O’Brien_501_assignsubmission_file_/one.ipynb": "Siobhán O'Brien",
            "अनिल शर्मा_502_assignsubmission_file/work/one (1).IPYNB": "अनिल शर्मा",
            "Jose\u0301 Diaz Jr._503_assignsubmission_file_one.ipynb": "Jos\u00e9 Diaz Jr",
            ". Sari_506_assignsubmission_file/one.ipynb": "Sari",
            "Default group_assignsubmission_file/one.ipynb": "Default group",
            "Con_507_assignsubmission_file/one.ipynb": "Con_",
            "Con Aux_508_assignsubmission_file/one.ipynb": "Con Aux",
            "Wei Li_504_assignsubmission_file/one.ipynb": "Wei Li (504)",
            "Wei Li_505_assignsubmission_file/one.ipynb": "Wei Li (505)",
        },
        {
            "ann_2026_01_one.ipynb": "ann_2026_01_one",
            "J. Doe.ipynb": "J. Doe",
            "aux.b.ipynb": "aux_.b",
            "=Bo [b]/one.ipynb": "Bo _b_",
        },
    ],
    ids=["Canvas", "Moodle", "plain"],
)
def test_each_file_reaches_its_student(saying, names, path):
    files = {file: saying(student) for file, student in names.items()}
    collect(path, files | {"__MACOSX/._x.ipynb": "", ".DS_Store": ""})
    assert stored() == {student: student for student in names.values()}
    assert collect(path, files).count("collected before") == len(names)


def test_another_site_takes_a_pattern(saying):
    files = {f"HW 1_{who}_attempt_2026-03-01_one.ipynb": saying(who) for who in ("al7", "bo9")}
    said = collect("in.zip", files | {"x.pdf": "?"}, "--pattern", "_([^_]+)_attempt_", fails=True)
    assert stored() == {"al7": "al7", "bo9": "bo9"} and "x.pdf: NOT COLLECTED" in said
    assert "has 0 groups" in collect("in.zip", files, "--pattern", "x", fails=True)
    assert "not a regular expression" in collect("in.zip", files, "--pattern", "(", fails=True)


def test_canvas_keeps_one_student_through_uploads_assignments_and_a_new_name(saying):
    collect("a", {"smithbob_48214_9917802_two.ipynb": saying("first")}, name="two")
    collect("b", {"jonesbob_48214_9917900_one-1.ipynb": saying("first")})
    collect("c", {"jonesbob_LATE_48214_9920001_one-2.ipynb": saying("second")}, "--replace")
    assert stored() == {"smithbob_48214": "second"}
    assert people() == [["smithbob_48214", "not graded", "not graded"]]
    assert marks(ROOT, "two")["smithbob_48214"]["notes"] == ""


def test_a_known_number_with_a_new_name_may_be_a_group(saying):
    assert "group" not in collect("a", {"smithbob_48214_9000_a.ipynb": saying("a")}, name="two")
    assert "new name, teamalpha" in collect("b", {"teamalpha_48214_9001_a.ipynb": saying("b")})
    assert "Is this a group's work?" in marks(ROOT, "one")["smithbob_48214"]["notes"]


@pytest.mark.parametrize(
    ("first", "second", "student"),
    [
        ("anon_Ab3xY_9917802_a", "LATE_anon_Ab3xY_9917999_a-1", "anon_Ab3xY"),
        ("smith_bob48_question_123456_9917802_q", "smithbob_LATE_48_9917999_q", "smithbob_48"),
    ],
)
def test_other_forms_of_canvas_names_keep_one_student(saying, first, second, student):
    collect("a", {f"{first}.ipynb": saying("first")})
    collect("b", {f"{second}.ipynb": saying("second")}, "--replace")
    assert stored() == {student: "second"} and marks(ROOT, "one")[student]["notes"] == "Late."


def test_moodle_joins_a_name_across_assignments_until_two_people_have_it(saying):
    def folder(name, number):
        return {f"{name}_{number}_assignsubmission_file/x.ipynb": saying(str(number))}

    assert "?" not in collect("a", folder("Wei Li", 1) | folder("Jos\u00e9", 2))
    said = collect("b", folder("Wei Li", 3) | folder("jose\u0301", 4), name="two")
    assert "by name alone: Wei Li, Jos\u00e9.\nDo two of your students share" in said
    assert [row[0] for row in people()] == ["Jos\u00e9", "Wei Li"]
    collect("c", folder("Wei Li", 5), "--replace", name="two")
    assert stored("two") == {"Jos\u00e9": "4", "Wei Li": "3", "Wei Li (5)": "5"}
    assert people()[1:] == [
        ["Wei Li (1)", "not graded", ""],
        ["Wei Li (3)", "", "not graded"],
        ["Wei Li (5)", "", "not graded"],
    ]
    assert "This is Moodle's 3" in marks(ROOT, "two")["Wei Li"]["notes"]


def test_the_cure_for_namesakes_in_different_assignments_gives_two_rows(saying):
    collect("a", {"Wei Li_1_assignsubmission_file/x.ipynb": saying("a")})
    collect("b", {"Wei Li_2_assignsubmission_file/x.ipynb": saying("b")}, name="two")
    shutil.rmtree(ROOT / "submitted/Wei Li/two")
    collect("c", {"Wei Li physics_2_assignsubmission_file/x.ipynb": saying("b")}, name="two")
    assert people() == [["Wei Li", "not graded", ""], ["Wei Li physics", "", "not graded"]]


def test_a_moodle_student_may_go_back_but_no_download_undoes_a_repair(saying):
    def send(text, day, **options):
        files = {"b_1_assignsubmission_file/x.ipynb": saying(text)}
        return collect("in.zip", files, "--replace", dated=(2026, 3, day, 0, 0, 0), **options)

    for day, text in enumerate(["first", "second", "first"], 1):
        send(text, day)
        assert stored() == {"b": text}
    collect("fix", {"b.ipynb": saying("repaired")}, "--replace")
    assert "looks older" in send("first", 4, fails=True) and stored() == {"b": "repaired"}


@pytest.mark.parametrize("pair", [("ann", "Ann"), ("ann_101_2026_hw", "bob_101_2026_hw")])
def test_two_names_that_may_be_two_people_are_not_merged(saying, pair):
    said = collect("in.zip", {f"{name}.ipynb": saying(name) for name in pair}, fails=True)
    assert "may be two people's" in said and stored() == {}


@pytest.mark.parametrize(
    ("old", "new", "dated", "collected_first"),
    [
        ("b_1_9000_x.ipynb", "b_1_9001_x.ipynb", (2026, 3, 1, 12, 0, 0), False),
        (*["b_1_assignsubmission_file/x.ipynb"] * 2, (2026, 2, 1, 0, 0, 0), False),
        (*["b_1_assignsubmission_file/x.ipynb"] * 2, (2026, 3, 1, 12, 0, 0), True),
    ],
    ids=["by Canvas's number", "by the zip's date", "by having been replaced"],
)
def test_an_older_download_does_not_undo_a_resubmission(saying, old, new, dated, collected_first):
    if collected_first:
        collect("old.zip", {old: saying("old")})
    collect("new.zip", {new: saying("new")}, "--replace")
    said = collect("old.zip", {old: saying("old")}, "--replace", dated=dated, fails=True)
    ((student, answer),) = stored().items()
    assert "looks older" in said and answer == "new"
    collect("back", {f"{student}.ipynb": saying("old")}, "--replace")
    assert stored() == {student: "old"}


def test_a_year_in_a_name_joins_nobody(saying):
    for name in ("ann_2026_1105_one", "bob_2026_1106_one"):
        collect(name, {f"{name}.ipynb": saying(name[:3])}, "--replace")
    assert stored() == {"ann_2026": "ann", "bob_2026": "bob"}


def test_the_same_upload_does_not_undo_a_repair(saying):
    broken = {"b_1_9000_one.ipynb": saying("broken")}
    collect("first", broken)
    collect("fix", {"b_1.ipynb": saying("repaired")}, "--replace")
    collect("later", broken, "--replace")
    assert stored() == {"b_1": "repaired"}


def test_the_worked_notebook_is_taken_and_no_other_work_is_dropped(blank, saying):
    half, rival = filled(blank, {"why": "done"}), filled(blank, {"why": "rival"})
    collect(
        "in",
        {
            "copy/one.ipynb": blank,
            "copy/one-Copy1.ipynb": codecs.BOM_UTF8 + as_bytes(saying("done")),
            "copy/one-Copy2.ipynb": half,
            "copy/checks.json": CHECKS,
            "rivals/one.ipynb": rival,
            "rivals/z.ipynb": saying("done"),
            "rivals/cut.ipynb": '{"cells',
            "c_1_9000_one.zip": zip_bytes({"hw/one.ipynb": saying("done"), "hw/a.py": "a"}),
            "c_1_9001_checks.json": CHECKS,
            "d_2_9002_one.ipynb": saying("first"),
            "d_2_9003_one-1.ipynb": half,
            "e_3_9004_hw4_final.ipynb": saying("done"),
            "e_3_9005_hw4_draft.ipynb": rival,
            "M_3_assignsubmission_file/one.ipynb": saying("done"),
            "M_3_assignsubmission_file/a/scan.pdf": "page 1",
            "M_3_assignsubmission_file/b/scan.pdf": "page 2",
            "M_3_assignsubmission_onlinetext/onlinetext.html": NO_TEXT,
            "N_4_assignsubmission_file/one.ipynb": saying("done"),
            "N_4_assignsubmission_onlinetext_/onlinetext.html": "<p>2b: K = I</p>",
        },
    )
    assert set(stored().values()) == {"done"}
    assert {student: others(student) for student in stored()} == {
        "copy": [],
        "rivals": sorted([as_bytes(rival), b'{"cells']),
        "c_1": [b"a"],
        "d_2": [as_bytes(saying("first"))],
        "e_3": [as_bytes(rival)],
        "M": [b"page 1", b"page 2"],
        "N": [b"<p>2b: K = I</p>"],
    }


def test_a_later_upload_of_one_file_keeps_the_rest(saying):
    collect("a", {"b_1_9000_one.ipynb": saying("first"), "b_1_9001_a.pdf": "a"})
    collect("b", {"b_1_9002_b.pdf": "b"}, "--replace")
    assert stored() == {"b_1": "first"}
    collect("c", {"b_1_9003_one.ipynb": saying("second")}, "--replace")
    assert stored() == {"b_1": "second"} and others("b_1") == [b"a", b"b"]


@pytest.mark.parametrize(
    "content", ["", "[]", "[" * 5000, '{"cells": [1], "nbformat": 4}', b"\xff\xfe{"], ids=range(5)
)
def test_a_student_whose_notebook_is_refused_still_has_a_row(blank, content):
    collect("in", {"b_1_9000_one.ipynb": content}, fails=True)
    row = marks(ROOT, "one")["b_1"]
    assert row["status"] == "not graded" and "is damaged" in row["notes"]


def test_the_wrong_download_leaves_no_trace(saying):
    other = read("release", "hw5_svr")
    files = {"a_1_9000_x.ipynb": other, "b_2_9001_x.ipynb": other, "c_3_9002_x.pdf": "c"}
    assert "another assignment's download" in collect("in.zip", files, fails=True)
    inner = zip_bytes({f"a_{n}_9000_x.ipynb": saying("x") for n in (1, 2)})
    assert "several students' work" in collect("in", {"submissions.zip": inner}, fails=True)
    assert [path.name for path in ROOT.iterdir()] == ["source"]


def test_a_zip_made_by_hand(saying):
    """It has the folder's name in front, and macOS and Windows each spell paths their own way."""
    content = zip_bytes({"in/??ukasz.ipynb": saying("mac"), "in\\bo\\x.ipynb": saying("windows")})
    Path("in.zip").write_bytes(content.replace(b"??ukasz", "Łukasz".encode()))
    homework("collect", "one", "in.zip")
    assert stored() == {"bo": "windows", "Łukasz": "mac"}


def test_a_bad_zip_is_refused_whole(saying, monkeypatch):
    good = {"ann.ipynb": saying("x")}
    assert "points outside" in collect("in.zip", good | {"../bo.ipynb": saying("x")}, fails=True)
    Path("cut.zip").write_bytes(zip_bytes(good)[:-30])
    assert "cannot be read as a zip" in homework("collect", "one", "cut.zip", fails=True)
    with zipfile.ZipFile("odd.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("ann.ipynb", "")
    assert "compression" in homework("collect", "one", "odd.zip", fails=True)
    assert "There is no" in homework("collect", "one", "nowhere", fails=True)
    many = {f"{n}.txt": "" for n in range(MAX_FILES)}
    assert "10,000 files" in collect("many.zip", good | many, fails=True)
    monkeypatch.setattr("lecturelib_tools.grading.download.MAX_BYTES", 100_000)
    for path in ("big.zip", "big"):
        assert "limit" in collect(path, good | {"ann.pdf": bytes(100_000)}, fails=True)
    assert "limit" in collect("in", {"ann.zip": zip_bytes({"a": bytes(100_000)})}, fails=True)
    assert stored() == {} and not Path("../bo.ipynb").exists()
