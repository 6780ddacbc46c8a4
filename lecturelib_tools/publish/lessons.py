"""Running the lessons, and turning each into HTML whose pictures and links work with no Python."""

import hashlib
import json
import shutil
from base64 import b64decode
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import nbformat
from bs4 import Tag
from joblib import Parallel, cpu_count, delayed

from lecturelib_tools.notebooks import WIDGET_MIME, execute, read_notebook
from lecturelib_tools.publish import markup, sources
from lecturelib_tools.publish.frames import FRAMES_MIME
from lecturelib_tools.publish.sources import ASSETS, package_folder

TITLE = "Kernel methods"
MATHJAX = "sphinx-mathjax-offline"
RECORD = "import lecturelib_tools.publish.frames as _publish\n_publish.record_panels(**{!r})"
MOST_KERNELS = 4  # at once: each may hold a gigabyte of frames
# A link never publishes anything else: homework/source has the solutions.
DOWNLOADS = ("data", "homework/release")
PICTURES = {"image/png": "png", "image/jpeg": "jpg"}
NEEDS_PYTHON = '<p class="aside">These controls need Python. Open the notebook to use them.</p>'
ON_PAPER = '<p class="aside">Write it on paper. In the notebook, this cell checks your answer.</p>'


@dataclass
class Cell:
    """Prose if `code` is None. Otherwise `blocks` is what the code displayed."""

    blocks: list[Tag]
    code: str | None = None
    role: str = ""  # see sources.cell_role


@dataclass
class Page:
    name: str
    cells: list[Cell]

    @property
    def title(self) -> str:
        headings = (block for cell in self.cells for block in cell.blocks if block.name == "h1")
        return next((heading.get_text() for heading in headings), self.name)


class Publisher:
    """Makes pages for the top of `out`, and puts the files that they need below it."""

    def __init__(self, course: Path, out: Path, names: dict[Path, str]) -> None:
        """`names` has the name of the page for each file that will have one."""
        self.course, self.out, self.names = course, out, names
        self.static = out / "_static"
        self.static.mkdir()
        for name in ("lesson.css", "lesson.js", "frames.js"):
            shutil.copyfile(ASSETS / name, self.static / name)
        mathjax = package_folder(MATHJAX) / "static/mathjax/tex-svg-full.js"  # needs no fonts
        shutil.copyfile(mathjax, self.static / "mathjax.js")

    def lessons(self, paths: list[Path], leave_out: set[str]) -> list[Page]:
        """`leave_out` has the roles of the cells that are not wanted."""
        print(f"Running {len(paths)} lesson(s), and drawing their frames ...", flush=True)
        kernels = Parallel(min(len(paths), cpu_count(), MOST_KERNELS), return_as="generator")
        pages = []
        for n, cells in enumerate(kernels(delayed(run)(path) for path in paths)):
            path = paths[n]
            print(f"[{n + 1}/{len(paths)}] {path.name}", flush=True)
            kept = [cell for cell in cells if sources.cell_role(cell) not in leave_out]
            made = [replace(self._cell(cell, path), role=sources.cell_role(cell)) for cell in kept]
            pages.append(Page(self.names[path], made))
        return pages

    def prose(self, text: str, path: Path) -> Cell:
        blocks = markup.markdown(text)
        for block in blocks:
            for link in block.select("a[href]"):
                self._link(link, path)
            for image in [block] if block.name == "img" else block.select("img[src]"):
                self._image(image, path)
        return Cell(blocks)

    def _cell(self, cell: Any, path: Path) -> Cell:
        if cell.cell_type == "code":
            html = "".join(self._output(output) for output in cell.outputs)
            if _lost_controls(cell.outputs):
                html += NEEDS_PYTHON
            if sources.cell_role(cell) == "your-turn":
                html = ON_PAPER
            return Cell(markup.blocks(html), cell.source)
        text = sources.without_python(cell) if cell.cell_type == "markdown" else ""
        for name, bundle in cell.get("attachments", {}).items():
            for mime, content in bundle.items():
                text = text.replace(f"attachment:{name}", f"data:{mime};base64,{content}")
        return self.prose(text, path)

    def _output(self, output: Any) -> str:
        data = output.get("data", {})
        if FRAMES_MIME in data:
            return self._panel(data[FRAMES_MIME])
        for mime, suffix in PICTURES.items():
            if mime in data:
                alt = escape(output.metadata.get(mime, {}).get("alt", ""))
                source = self._store(b64decode(data[mime]), suffix)
                return f'<figure class="panel"><img src="{source}" alt="{alt}"></figure>'
        if WIDGET_MIME in data:
            return ""
        if "text/html" in data:
            return str(data["text/html"])
        if text := data.get("text/markdown") or data.get("text/latex"):
            return "".join(map(str, markup.markdown(text)))
        text = output.get("text") or data.get("text/plain", "")
        return markup.printed(text) if text.strip() else ""

    def _panel(self, panel: dict[str, Any]) -> str:
        """The first picture. frames.js adds the controls and the numbers."""
        frames = [
            {key: value for key, value in frame.items() if key != "webp"}
            | {"src": self._store(b64decode(frame["webp"]), "webp")}
            for frame in panel["frames"]
        ]
        width, height = panel["size"]
        return (
            f'<figure class="panel" data-panel="{escape(json.dumps(panel | {"frames": frames}))}">'
            f'<img src="{frames[0]["src"]}" alt="{escape(panel["alt"])}" '
            f'width="{width}" height="{height}"></figure>'
        )

    def _store(self, content: bytes, suffix: str) -> str:
        """Named by content, so that a browser never shows a stale picture."""
        name = f"pictures/{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"
        (self.out / name).parent.mkdir(exist_ok=True)
        (self.out / name).write_bytes(content)
        return name

    def _image(self, image: Tag, page: Path) -> None:
        target = _local(str(image.get("src")), page)
        if target and target.is_file():
            image["src"] = self._store(target.read_bytes(), target.suffix[1:])

    def _link(self, link: Tag, page: Path) -> None:
        """Point at a page or a download. Failing that, keep the words and say where the file is."""
        href = str(link["href"])
        if not (target := _local(href, page)):
            return
        inside = target.is_relative_to(self.course)
        place = target.relative_to(self.course).as_posix() if inside else href
        if target in self.names:
            section = markup.anchor(unquote(urlsplit(href).fragment))
            link["href"] = quote(self.names[target]) + ".html" + (section and f"#{section}")
        elif target.is_file() and any(target.is_relative_to(self.course / d) for d in DOWNLOADS):
            (self.out / "files" / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(target, self.out / "files" / place)
            link.attrs = {"href": quote(f"files/{place}"), "download": ""}
        else:
            link.name, link.attrs = "span", {"title": f"{place}, in the course's folder"}


def _lost_controls(outputs: list[Any]) -> bool:
    """Is there a widget to miss? A panel has its frames, and a progress bar has done its job."""
    for n, output in enumerate(outputs):
        if WIDGET_MIME in output.get("data", {}):
            kind = output.metadata.get("lecturelib")
            has_still = n > 0 and "text/plain" in outputs[n - 1].get("data", {})
            if kind is None or (kind == "form" and has_still):
                return True
    return False


def _local(href: str, page: Path) -> Path | None:
    parts = urlsplit(href)
    if parts.scheme or parts.netloc:
        return None
    return (page.parent / unquote(parts.path)).resolve() if parts.path else page


def run(path: Path) -> list[Any]:
    """The notebook's cells, freshly run. The file is not changed."""
    notebook = read_notebook(path)
    cells, notebook.cells = notebook.cells, []
    for cell in cells:
        if cell.cell_type == "code":
            notebook.cells += [nbformat.v4.new_code_cell(RECORD.format(sources.plan(cell))), cell]
    execute(notebook, path)
    return list(cells)


def contents(pages: list[Page]) -> str:
    """A list of the lessons, each with the question that opens it."""
    items = []
    for page in pages:
        opening = [block for cell in page.cells[:1] for block in cell.blocks if block.name == "p"]
        question = opening[0].strong.get_text() if opening and opening[0].strong else ""
        link = f'<a href="{quote(page.name)}.html">{escape(page.title)}</a>'
        items.append(f"<li>{link}<br>{escape(question)}</li>")
    return f'<ul class="lessons">{"".join(items)}</ul>'
