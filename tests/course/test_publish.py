"""Publishing, with no browser: the output folder, the Markdown and the division into slides."""

import io
import sys
from base64 import b64decode

import numpy as np
import pytest
from PIL import Image

from lecturelib.show import Panel
from lecturelib_tools.common import CourseError
from lecturelib_tools.publish import markup, present
from lecturelib_tools.publish.frames import _webp, frames_of
from lecturelib_tools.publish.lessons import Cell, Page
from lecturelib_tools.publish.output import MANIFEST, building
from lecturelib_tools.publish.slides import split_into_slides
from lecturelib_tools.publish.sources import course_folder, find_lessons
from tests.published import CHOICES, broken_links, build, write_lesson


def deliver(out, kind="site", **files):
    with building(out, kind) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def listing(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name[0] != "."}


def test_a_rebuild_replaces_only_its_own_files(tmp_path):
    (tmp_path / ".git").mkdir()
    deliver(tmp_path, kept="1", dropped="1")
    (tmp_path / "CNAME").write_text("mine")
    deliver(tmp_path, kept="2")
    assert listing(tmp_path) == {"kept": "2", "CNAME": "mine"}
    with pytest.raises(CourseError, match="CNAME is not from a build"):
        deliver(tmp_path, kept="3", CNAME="theirs")
    with pytest.raises(CourseError, match="`lecturelib slides` did not make"):
        deliver(tmp_path, "slides", kept="3")
    assert listing(tmp_path) == {"kept": "2", "CNAME": "mine"}
    assert (tmp_path / ".git").is_dir()


@pytest.mark.parametrize("record", [None, "not JSON", "[]", '{"site": ["../outside"]}'])
def test_a_folder_of_the_users_is_left_alone(tmp_path, record):
    (tmp_path / "thesis").write_text("mine")
    if record:
        (tmp_path / MANIFEST).write_text(record)
    with pytest.raises(CourseError, match="left alone"):
        deliver(tmp_path, thesis="theirs")
    with pytest.raises(CourseError, match="is a file"):
        deliver(tmp_path / "thesis")
    assert listing(tmp_path) == {"thesis": "mine"}


def test_a_failing_lesson_is_named_and_keeps_the_old_build(tmp_path, capsys):
    deliver(tmp_path / "out", "slides", old="1")
    write_lesson(tmp_path, "03_faulty", ">>> 1 / 0")
    assert build(tmp_path, "slides", "out") == 1
    said = capsys.readouterr()
    assert "Running 1 lesson" in said.out
    assert "03_faulty.ipynb failed" in said.err and "ZeroDivisionError" in said.err
    assert listing(tmp_path / "out") == {"old": "1"}


def test_a_failure_among_lessons_that_run_side_by_side_is_named(tmp_path, capsys):
    write_lesson(tmp_path, "02_sound", ">>> 1")
    write_lesson(tmp_path, "03_faulty", ">>> 1 / 0")
    assert build(tmp_path, "slides", "out") == 1
    assert "03_faulty.ipynb failed" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["site", "out", "--lessons"], ["present"]])
def test_an_unknown_lesson(tmp_path, capsys, command):
    write_lesson(tmp_path, "03_only", "# Only")
    assert build(tmp_path, *command, 4) == 1
    assert "There is no lesson 4. Choose from 3." in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "command, package",
    [("site", "sphinx_book_theme"), ("slides", "sphinx_revealjs"), ("present", "voila")],
)
def test_a_missing_extra_gets_the_install_command(tmp_path, capsys, monkeypatch, command, package):
    monkeypatch.setitem(sys.modules, package, None)
    assert build(tmp_path, command, 5) == 1
    assert 'pip install ".[teach]"' in capsys.readouterr().err


def test_the_course_at_hand_is_preferred_to_the_packaged_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with course_folder() as copy:
        assert find_lessons(copy)[0].name == "00_start_here.ipynb"
    assert not copy.exists() and not list(tmp_path.iterdir())
    write_lesson(tmp_path, "03_mine", "# Mine")
    for place in (tmp_path, tmp_path / "notebooks"):
        monkeypatch.chdir(place)
        with course_folder() as course:
            assert course == tmp_path.resolve()


def test_the_projector_is_private_whatever_voila_is_configured_to_do(tmp_path, monkeypatch):
    write_lesson(tmp_path, "03_mine", "# Mine")
    (tmp_path / "voila.json").write_text('{"Voila": {"ip": "", "token": ""}}')
    started = []
    monkeypatch.setattr(present.Projector, "start", lambda app: started.append(app))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("os.environ", {"JUPYTER_TOKEN": "", "HOME": str(tmp_path)})
    assert build(tmp_path, "present", 3) == 0
    (app,) = started
    assert len(app.token) >= 32
    assert app.display_url == f"http://127.0.0.1:8866/voila/render/03_mine.ipynb?token={app.token}"


def test_a_training_panel_is_recorded_like_any_other(tmp_path):
    code = """>>>
from lecturelib.show import Slider
from lecturelib.show import TrainingPanel
TrainingPanel(lambda ax, steps: ax.axhline(steps), steps=Slider("steps", 0, 2, 1))"""
    write_lesson(tmp_path, "03_training", "# Training", code)
    assert build(tmp_path, "slides", "out") == 0
    assert len(list((tmp_path / "out/pictures").iterdir())) == 3


def test_a_frame_is_a_small_likeness():
    def draw(ax):
        ax.set(xlim=(0, 1), ylim=(0, 1))
        ax.fill([0, 1, 1, 0], [0, 0, 1, 1], color="#0072B2")

    made = frames_of(Panel(draw))
    (content,) = [b64decode(frame["webp"]) for frame in made["frames"]]
    image = Image.open(io.BytesIO(content))
    assert image.size == made["size"] and len(content) < 10_000 and not made["controls"]
    assert np.allclose(image.getpixel((400, 150)), (0, 0x72, 0xB2), atol=4)


def stored(pixels):
    content = b64decode(_webp(pixels))
    return content, np.asarray(Image.open(io.BytesIO(content)).convert("RGB")).astype(int)


def test_a_plot_is_smaller_and_truer_than_in_a_lossy_file():
    def draw(ax):
        ax.axhspan(0, 0.5, color="#f6f6f6")
        ax.plot(np.sin(np.arange(30)), "o-", label="a wave")

    pixels, lossy = Panel(draw).render().pixels[..., :3], io.BytesIO()
    Image.fromarray(pixels).save(lossy, "WEBP", quality=82, method=2)
    content, seen = stored(pixels)
    assert len(content) < 0.7 * lossy.tell()
    assert np.std(seen - pixels) < np.std(np.asarray(Image.open(lossy)).astype(int) - pixels)
    assert (seen[(pixels == 0xF6).all(axis=2)] == 0xF6).all()


def test_smooth_shading_gets_no_bands():
    ramp = np.add.outer(np.arange(200), np.arange(400))
    pixels = Panel(lambda ax: ax.imshow(ramp) and None).render().pixels
    assert np.abs(np.diff(stored(pixels)[1][240, 300:650], axis=0)).max() <= 6


@pytest.mark.parametrize(
    "text, expected",
    [
        ("$a*b$ and $c*d$", r"\(a*b\) and \(c*d\)"),
        ("`$HOME` and `$PATH`", "$HOME and $PATH"),
        (r"\$5 or \$6", "$5 or $6"),
        ("$a<b>c$.", r"\(a<b>c\)."),
        ("> $$a\n> b$$", r"\[a b\]"),
        (r"$$a \\ b \tag{7.5}$$", r"\[a \\ b \](7.5)"),
        ("| a |\n|---|\n| $|x|$ |", r"a \(|x|\)"),
        ("<details><summary>$x$</summary></details>", r"\(x\)"),
        ("    $z$ and $$w$$", "$z$ and $$w$$"),
        ("a <!-- private --> b", "a b"),
        ("~~~\n$z$\n~~~", "$z$"),
        ("- a\n\n    $z$", r"a \(z\)"),
        ("- a\n\n      $z$", "a $z$"),
    ],
)
def test_maths_survives_markdown(text, expected):
    (block,) = markup.markdown(text)
    assert " ".join(block.get_text().split()) == expected
    assert "private" not in str(block)


def test_where_one_slide_ends_and_the_next_begins():
    answer = "<details><summary>Answer</summary>\n\nYes.\n\n</details>"
    cells = [
        Cell(markup.markdown("## One")),
        Cell(markup.markdown("Will it?")),
        Cell(markup.blocks(markup.printed("output")), code="print('output')"),
        Cell(markup.markdown(f"{answer}\n\nMore.\n\n## Two\n\nLast.")),
    ]
    found = split_into_slides(Page("page", cells))
    assert [(slide.heading.text, [block.name for block in slide.blocks]) for slide in found] == [
        ("One", ["p", "pre"]),
        ("One", ["details"]),
        ("One", ["p"]),
        ("Two", ["p"]),
    ]
    assert found[1].question.text == "Will it?"


def test_a_picture_joins_its_question_and_the_replies_follow():
    picture = Cell(markup.blocks("<figure></figure>"), code="")
    note = "<details><summary>For the speaker</summary>\n\nWait for the vote.\n\n</details>"
    cells = [
        *(Cell(markup.markdown(f"First.\n\nWill it?{CHOICES}")), picture),
        Cell(markup.markdown(note), role="notes"),
        *(Cell(markup.markdown("**Why?**\n\nThink first.")), picture),
        Cell(markup.markdown("<details><summary>Answer</summary>So.</details>")),
    ]
    asking, replies, plain, answer = split_into_slides(Page("page", cells))
    assert [b.get_text("|") for b in asking.blocks] == [
        "First.",
        "Will it?|(a) A guess.|(b) A guess.|(c) A guess.",
    ]
    assert asking.blocks[1].figure and len(replies.blocks) == 3
    assert [(b.name, b.text.strip()) for b in asking.notes] == [("div", "Wait for the vote.")]
    assert [block.text for block in plain.blocks] == ["Why?", "Think first.", "Why?"]
    assert (replies.question.text, answer.question.text) == ("Will it?", "Why?")


def test_the_link_check_notices_what_is_broken(tmp_path):
    links = ["a.html#here", "a.html#gone", "b.html", "/a.html"]
    (tmp_path / "a.html").write_text("".join(f'<a id="here" href="{to}"></a>' for to in links))
    assert broken_links(tmp_path) == [f"a.html: {to}" for to in links[1:]]
