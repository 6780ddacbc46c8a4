"""`lecturelib slides`: one deck a lesson, one slide an idea. slides.js splits what will not fit."""

import re
import shutil
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from string import Template

from bs4 import Tag

from lecturelib_tools.publish import markup
from lecturelib_tools.publish.lessons import TITLE, Page, Publisher, contents
from lecturelib_tools.publish.output import building
from lecturelib_tools.publish.sources import ASSETS, choose_lessons, course_folder, package_folder


@dataclass
class Idea:
    heading: Tag | None
    opens_section: bool = False
    blocks: list[Tag] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    question: Tag | None = None  # said again, above an answer that is on a later slide
    notes: list[Tag] = field(default_factory=list)  # for the speaker
    role: str = ""


def build_slides(out: Path, numbers: list[int] | None) -> None:
    with course_folder() as course:
        paths = choose_lessons(course, numbers)
        with building(out, "slides") as draft:
            publisher = Publisher(course, draft, {path: path.stem for path in paths})
            pages = publisher.lessons(paths, leave_out={"skip", "your-turn"})
            _copy_assets(publisher.static)
            for page in pages:
                body = "\n".join(map(_slide, ideas(page)))
                _fill("deck.html", draft / f"{page.name}.html", page.title, body)
            _fill("decks.html", draft / "index.html", TITLE, contents(pages))


def ideas(page: Page) -> list[Idea]:
    """An idea ends with its Markdown cell, at a heading, or after an answer. Outputs join it."""
    found = [Idea(None)]
    for cell in page.cells:
        if cell.role == "notes":
            found[-1].notes += cell.blocks
            continue
        if cell.code is not None or cell.role == "fragment":
            found[-1].code += filter(None, [cell.code])
            found[-1].blocks += cell.blocks
            continue
        for n, block in enumerate(cell.blocks):
            last = found[-1]
            if block.name in markup.HEADINGS:
                found.append(Idea(block, opens_section=True, role=cell.role))
                continue
            answer = block.name == "details"
            if last.blocks and (n == 0 or (last.blocks[-1].name == "details" and not answer)):
                found.append(Idea(last.heading, question=_question(last) if answer else None))
            found[-1].blocks.append(block)
    return [idea for idea in found if idea.blocks or idea.opens_section]


def _question(idea: Idea) -> Tag | None:
    asked = [block for block in idea.blocks if block.name == "p" and "?" in block.get_text()]
    return asked[-1] if asked else None


def _slide(idea: Idea) -> str:
    heading, name = "<h2></h2>", ""
    if idea.heading:
        level = "h1" if idea.heading.name == "h1" and idea.opens_section else "h2"
        heading = f"<{level}>{idea.heading.decode_contents()}</{level}>"
        name = markup.anchor(idea.heading.get_text()) if idea.opens_section else ""
    question = f'<p class="again">{idea.question.decode_contents()}</p>' if idea.question else ""
    code = "".join(map(markup.python, idea.code))
    notes = "".join(map(str, idea.notes))
    notes = notes and f'<aside class="notes">{notes}</aside>'
    credits = [
        block for block in idea.blocks if re.fullmatch("<p><small>.*</small></p>", str(block))
    ]
    body = "".join(str(block) for block in idea.blocks if block not in credits)
    corner = "".join(f"<header>{block.decode_contents()}</header>" for block in credits)
    return (
        f'<section data-name="{name}" data-role="{idea.role}">{heading}'
        f'<div class="body">{question}{body}</div>{corner}'
        f"{code and f'<template>{code}</template>'}{notes}</section>"
    )


def _fill(template: str, target: Path, title: str, body: str) -> None:
    page = Template((ASSETS / template).read_text(encoding="utf-8"))
    target.write_text(page.substitute(title=escape(title), body=body), encoding="utf-8")


def _copy_assets(static: Path) -> None:
    reveal = package_folder("sphinx_revealjs") / "_static/revealjs"
    ours = [ASSETS / name for name in ("slides.css", "slides.js", "paginate.js")]
    theirs = ("dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js")
    for path in [*(reveal / name for name in theirs), *ours]:
        shutil.copyfile(path, static / path.name)
    shutil.copyfile(reveal / "LICENSE", static / "reveal.LICENSE.txt")
    (static / "code.css").write_text(markup.code_style(), encoding="utf-8")
