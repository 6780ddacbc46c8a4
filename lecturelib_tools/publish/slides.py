"""`lecturelib slides`: a deck for each lesson. paginate.js splits a slide that does not fit."""

import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from string import Template

from bs4 import Tag

from lecturelib_tools.publish import markup
from lecturelib_tools.publish.lessons import Cell, Page, contents, copy_assets, publishing
from lecturelib_tools.publish.sources import ASSETS, package_folder

REVEAL = package_folder("sphinx_revealjs") / "_static/revealjs"
REVEAL_FILES = ("dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js")


@dataclass
class Slide:
    heading: Tag | None
    opens_section: bool = False
    blocks: list[Tag] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    question: Tag | None = None  # repeated above an answer that is on a later slide
    notes: list[Tag] = field(default_factory=list)  # for the speaker
    role: str = ""


def build_slides(out: Path, lessons: list[int] | None, title: str, notes: bool) -> None:
    leave_out = {"skip", "your-turn"} if notes else {"skip", "your-turn", "notes"}
    with publishing(out, "slides", lessons, leave_out) as (draft, pages):
        copy_assets(draft, "slides.css", "slides.js", "paginate.js")
        copy_assets(draft, *(REVEAL / name for name in REVEAL_FILES))
        (draft / "_static/reveal.LICENSE.txt").write_bytes((REVEAL / "LICENSE").read_bytes())
        (draft / "_static/code.css").write_text(markup.code_style(), encoding="utf-8")
        for page in pages:
            body = "\n".join(map(_html, split_into_slides(page)))
            _fill("deck.html", draft / f"{page.name}.html", page.title, body)
        _fill("decks.html", draft / "index.html", title, contents(pages))
    if notes:
        print("Anyone who has these decks can read the speaker's notes in them.")
    else:
        print("The decks have no speaker's notes. For your own lectern, add --notes.")


def split_into_slides(page: Page) -> list[Slide]:
    """A slide ends with its Markdown cell, at a heading, or after an answer. Outputs join it."""
    found = [Slide(None)]
    for cell in page.cells:
        if cell.role == "notes":
            found[-1].notes += map(_unfolded, cell.blocks)
            continue
        if cell.code is not None or cell.role == "fragment":
            found[-1].code += filter(None, [cell.code])
            found += _add_outputs(found[-1], cell)
            continue
        for n, block in enumerate(cell.blocks):
            last = found[-1]
            if block.name in markup.HEADINGS:
                found.append(Slide(block, opens_section=True, role=cell.role))
                continue
            answer = block.name == "details"
            if last.blocks and (n == 0 or (last.blocks[-1].name == "details" and not answer)):
                found.append(Slide(last.heading, question=_question(last) if answer else None))
            found[-1].blocks.append(block)
    return [slide for slide in found if slide.blocks or slide.opens_section]


def _add_outputs(slide: Slide, cell: Cell) -> list[Slide]:
    """Join a picture to its question. The replies to any choices follow, on the slide returned."""
    figure = next((block for block in cell.blocks if block.name == "figure"), None)
    answers = [block for block in slide.blocks if block.name == "details"]
    choices = answers if len(answers) > 1 and slide.blocks[-1] is answers[-1] else []
    lead = _question(slide)
    if not (lead and (answers or lead.strong)):  # any other question is rhetorical
        lead = slide.blocks[-1] if slide.blocks else None
    is_prose = lead and lead.name == "p" and not lead.select(".equation")
    has_layout = (slide.role == "slide" and not choices) or any(map(_has_picture, slide.blocks))
    if not (figure and lead and is_prose) or has_layout:
        slide.blocks += cell.blocks
        return []
    del slide.blocks[len(slide.blocks) - len(choices) :]
    if slide.blocks[-1] is lead:  # otherwise it is repeated
        slide.blocks.pop()
    options = "".join(
        f"<li>{each.summary.decode_contents()}</li>" for each in choices if each.summary
    )
    pair = f'<div class="pair"><div>{lead}{options and f"<ul>{options}</ul>"}</div>{figure}</div>'
    slide.blocks += [markup.blocks(pair)[0] if block is figure else block for block in cell.blocks]
    return (
        [Slide(slide.heading, blocks=choices, question=lead, notes=slide.notes)] if choices else []
    )


def _unfolded(note: Tag) -> Tag:
    """A note is folded in the notebook, where students see it. The speaker needs it open."""
    if note.name == "details" and note.summary:
        note.summary.decompose()
        note.name = "div"
    return note


def _has_picture(block: Tag) -> bool:
    return block.name == "figure" or bool(block.figure)


def _question(slide: Slide) -> Tag | None:
    paragraphs = [
        block.p if "pair" in block.get_attribute_list("class") else block for block in slide.blocks
    ]
    asked = [
        block for block in paragraphs if block and block.name == "p" and "?" in block.get_text()
    ]
    return asked[-1] if asked else None


def _html(slide: Slide) -> str:
    heading, name = "<h2></h2>", ""
    if slide.heading:
        level = "h1" if slide.heading.name == "h1" and slide.opens_section else "h2"
        heading = f"<{level}>{slide.heading.decode_contents()}</{level}>"
        name = markup.anchor(slide.heading.get_text()) if slide.opens_section else ""
    question = f'<p class="again">{slide.question.decode_contents()}</p>' if slide.question else ""
    code = "".join(map(markup.python, slide.code))
    notes = "".join(map(str, slide.notes))
    notes = notes and f'<aside class="notes">{notes}</aside>'
    credits = [b for b in slide.blocks if re.fullmatch("<p><small>.*</small></p>", str(b))]
    body = "".join(str(block) for block in slide.blocks if block not in credits)
    corner = "".join(f"<header>{block.decode_contents()}</header>" for block in credits)
    return (
        f'<section data-name="{name}" data-role="{slide.role}">{heading}'
        f'<div class="body">{question}{body}</div>{corner}'
        f"{code and f'<template>{code}</template>'}{notes}</section>"
    )


def _fill(template: str, target: Path, title: str, body: str) -> None:
    page = Template((ASSETS / template).read_text(encoding="utf-8"))
    target.write_text(page.substitute(title=escape(title), body=body), encoding="utf-8")
