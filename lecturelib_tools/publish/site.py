"""`lecturelib site`: the course as a book. Sphinx adds the contents, the search and the theme."""

import io
import re
import tempfile
import textwrap
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from lecturelib_tools.publish import markup, reference
from lecturelib_tools.publish.downloads import ARCHIVE
from lecturelib_tools.publish.lessons import Cell, Page, contents, copy_assets, publishing

WELCOME = f"""<p>Each lesson derives a method one step at a time, checks it in a few lines of NumPy,
and gives you a picture to move. Here the sliders move over pictures that were drawn in advance, so
they take larger steps. In the notebooks you can also drag the points and change the code.</p>
<p><a href="{ARCHIVE}" download>Download the notebooks</a>, with their data and the homework. They
need Jupyter and the package <code>lecturelib</code>.</p>"""
DOWNLOAD = f"""<p class="aside">Download <a href="files/notebooks/{{}}.ipynb" download>this
notebook</a>, or <a href="{ARCHIVE}" download>all of them, with the data and homework</a>.</p>"""
FOLDED_CODE = '<details class="folded-code"><summary>Supporting code</summary>{}</details>'
THEME_OPTIONS = {"use_download_button": False, "footer_content_items": [], "navbar_persistent": []}
SETTINGS = {
    "html_theme": "sphinx_book_theme",
    "html_context": {"default_mode": "light"},
    "html_css_files": ["lesson.css"],
    "html_js_files": ["lesson.js", "frames.js", "book.js", ("mathjax.js", {"defer": "defer"})],
    "html_copy_source": False,
    "html_use_index": False,
    "smartquotes": False,
    **reference.SETTINGS,
}


def build_site(out: Path, lessons: list[int] | None, title: str) -> None:
    with publishing(out, "site", lessons, leave_out={"skip", "notes"}) as (draft, pages):
        print("Writing the pages and the search index ...", flush=True)
        copy_assets(draft, "book.js")
        front = Page(title, [Cell(markup.blocks(WELCOME + contents(pages)))])
        chapters = {page.name: _rst(page, DOWNLOAD.format(quote(page.name))) for page in pages}
        _run_sphinx(front, {"Lessons": chapters, "Library reference": reference.pages()}, draft)
        for source_map in draft.glob("_static/**/*.map"):  # 3 MB, of use only to debug the theme
            source_map.unlink()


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
        options = THEME_OPTIONS | {"logo": {"text": escape(front.title)}}
        settings = SETTINGS | {"html_title": front.title, "html_theme_options": options}
        app = Sphinx(source, None, out, source / ".doctrees", "html", settings, io.StringIO())
        app.connect("html-page-context", _escape_title, priority=900)
        app.build()


def _escape_title(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The theme would print it as HTML."""
    context["pagetitle"] = escape(context.get("pagetitle", ""))


def _rst(page: Page, opening: str = "") -> str:
    """Sphinx needs to see the headings. All the rest passes through it as HTML."""
    parts, depth = [_heading(page.title, 0), opening and _raw(opening)], 0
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
