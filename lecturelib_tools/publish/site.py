"""`lecturelib site`: the course as a book. Sphinx adds the contents, the search and the theme."""

import io
import re
import tempfile
import textwrap
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from lecturelib_tools.publish import markup, reference
from lecturelib_tools.publish.lessons import TITLE, Cell, Page, contents, copy_assets, publishing

WELCOME = f"""<h1>{TITLE}</h1>
<p>Each lesson derives a method one step at a time, checks it in a few lines of NumPy, and gives
you a picture to move. In this book the sliders and menus move over pictures that were drawn in
advance, so they take larger steps. In the notebooks you can also drag the points and change the
code.</p>"""
FOLDED_CODE = '<details class="folded-code"><summary>Supporting code</summary>{}</details>'
SETTINGS = {
    "project": TITLE,
    "html_title": TITLE,
    "html_theme": "sphinx_book_theme",
    "html_theme_options": {
        "use_download_button": False,
        "footer_content_items": [],
        "navbar_persistent": [],
    },
    "html_context": {"default_mode": "light"},
    "html_css_files": ["lesson.css"],
    "html_js_files": ["lesson.js", "frames.js", "book.js", ("mathjax.js", {"defer": "defer"})],
    "html_copy_source": False,
    "html_use_index": False,
    "smartquotes": False,
    **reference.SETTINGS,
}


def build_site(out: Path, lessons: list[int] | None) -> None:
    with publishing(out, "site", lessons, leave_out={"skip", "notes"}) as (draft, pages):
        print("Writing the pages and the search index ...", flush=True)
        copy_assets(draft, "book.js")
        front = Page("index", [Cell(markup.blocks(WELCOME + contents(pages)))])
        chapters = {page.name: _rst(page) for page in pages}
        _run_sphinx(front, {"Lessons": chapters, "Library reference": reference.pages()}, draft)


def _run_sphinx(front: Page, parts: dict[str, dict[str, str]], out: Path) -> None:
    """`parts` has, under each caption, the reStructuredText of each page by its name."""
    with tempfile.TemporaryDirectory() as name, docutils_namespace():
        source, index = Path(name), _rst(front)
        for caption, pages in parts.items():
            index += f"\n.. toctree::\n   :hidden:\n   :caption: {caption}\n\n"
            for page, text in pages.items():
                index += f"   {page}\n"
                (source / f"{page}.rst").write_text(text, encoding="utf-8")
        (source / "index.rst").write_text(index, encoding="utf-8")
        settings = "\n".join(f"{key} = {value!r}" for key, value in SETTINGS.items())
        (source / "conf.py").write_text(settings, encoding="utf-8")
        Sphinx(source, source, out, source / ".doctrees", "html", status=io.StringIO()).build()


def _rst(page: Page) -> str:
    """Sphinx needs to see the headings. All the rest passes through it as HTML."""
    parts, depth = [_heading(page.title, 0)], 0
    for cell in page.cells:
        if cell.code and cell.code.strip():
            code = markup.python(cell.code)
            parts.append(_raw(FOLDED_CODE.format(code) if cell.is_folded else code))
        for block in cell.blocks:
            if block.name not in markup.HEADINGS:
                parts.append(_raw(str(block)))
            elif (text := block.get_text()) != page.title and text.strip():
                depth = min(depth + 1, max(1, markup.HEADINGS.index(block.name)))
                parts.append(_heading(text, depth))
    return "\n".join(parts)


def _heading(text: str, depth: int) -> str:
    escaped = re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(text.split()))
    return f"{escaped}\n{'=-~^+*'[depth] * (2 * len(escaped) + 4)}\n"


def _raw(html: str) -> str:
    return f".. raw:: html\n\n{textwrap.indent(html, '   ')}\n"
