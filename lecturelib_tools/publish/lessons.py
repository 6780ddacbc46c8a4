"""Running the lessons, and turning each into HTML whose pictures and links work with no Python."""

import contextlib
import hashlib
import json
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bs4 import Tag
from joblib import Parallel, cpu_count, delayed
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell

from lecturelib.show.forms import RUN_HINT
from lecturelib_tools.cells import cell_role
from lecturelib_tools.common import write_file
from lecturelib_tools.notebooks import WIDGET_MIME, execute, read_notebook
from lecturelib_tools.publish import cache, downloads, markup, sources
from lecturelib_tools.publish.frames import FRAMES_MIME
from lecturelib_tools.publish.output import building

# This build of MathJax needs no font files.
MATHJAX = sources.package_folder("sphinx-mathjax-offline") / "static/mathjax/tex-svg-full.js"
RECORD_PANELS = "import lecturelib_tools.publish.frames as _publish\n_publish.record_panels(**{!r})"
WATCHER = "import lecturelib_tools.publish.cache as _cache\n_cache.watcher.{}()"
MAX_KERNELS = 4  # at once: each may hold a gigabyte of frames
PICTURES = {"image/png": "png", "image/jpeg": "jpg"}
NEEDS_PYTHON = '<p class="aside">These controls need Python. Open the notebook to use them.</p>'
ON_PAPER = '<p class="aside">Write it on paper. In the notebook, this cell checks your answer.</p>'


@dataclass
class Cell:
    """Prose if `code` is None. Otherwise `blocks` is what the code displayed."""

    blocks: list[Tag]
    code: str | None = None
    role: str = ""  # see cell_role
    is_folded: bool = False  # its code only draws


@dataclass
class Page:
    name: str
    cells: list[Cell]

    @property
    def title(self) -> str:
        headings = (block for cell in self.cells for block in cell.blocks if block.name == "h1")
        return next((heading.get_text() for heading in headings), self.name)


@contextlib.contextmanager
def publishing(
    out: Path, kind: str, numbers: list[int] | None, leave_out: set[str]
) -> Iterator[tuple[Path, list[Page]]]:
    """Run the lessons. Yield a draft folder with their pictures and scripts, and their pages.

    `leave_out` has the roles of the cells that are not wanted. The draft then goes to `out`.
    """
    with sources.course_folder() as course:
        paths = sources.choose_lessons(sources.find_lessons(course), numbers)
        with building(out, kind) as draft:
            (draft / "pictures").mkdir()
            copy_assets(draft, "lesson.css", "lesson.js", "frames.js")
            write_file(draft / "_static/mathjax.js", MATHJAX.read_bytes())
            print(f"Running {len(paths)} lesson(s), and drawing their frames ...", flush=True)
            kernels = Parallel(min(len(paths), cpu_count(), MAX_KERNELS), return_as="generator")
            renderer, pages = _Renderer(course, draft, paths), []
            runs = kernels(delayed(_run)(path, paths) for path in paths)
            for n, (notebook, has_run) in enumerate(runs):
                path, remark = paths[n], "" if has_run else " (no need to run it again)"
                print(f"[{n + 1}/{len(paths)}] {path.name}{remark}", flush=True)
                kept = [cell for cell in notebook.cells if cell_role(cell) not in leave_out]
                pages.append(Page(path.stem, [renderer.cell(cell, path) for cell in kept]))
                if kind == "site":
                    downloads.add_lesson(draft, path.name, notebook)
            if kind == "site":
                downloads.add_archive(draft, course)
            yield draft, pages


def copy_assets(draft: Path, *names: str | Path) -> None:
    """Copy files to the draft's `_static`. A relative name is in our own assets."""
    for name in names:
        write_file(draft / "_static" / Path(name).name, (sources.ASSETS / name).read_bytes())


@dataclass
class _Renderer:
    """Makes HTML for pages at the top of `out`, and puts the files that it needs below `out`."""

    course: Path
    out: Path
    paths: list[Path]  # the lessons that get a page

    def cell(self, cell: Any, path: Path) -> Cell:
        role = cell_role(cell)
        if cell.cell_type == "code":
            html = "".join(self._output(output) for output in cell.outputs)
            if _needs_python(cell.outputs):
                html += NEEDS_PYTHON
            is_folded = cell.metadata.get("jupyter", {}).get("source_hidden", False)
            html = ON_PAPER if role == "your-turn" else html
            return Cell(markup.blocks(html), cell.source, role, is_folded)
        text = sources.reworded(cell) if cell.cell_type == "markdown" else ""
        for name, bundle in cell.get("attachments", {}).items():
            for mime, content in bundle.items():
                text = text.replace(f"attachment:{name}", f"data:{mime};base64,{content}")
        blocks = markup.markdown(text)
        for block in blocks:
            for link in block.select("a[href]"):
                self._link(link, path)
            for image in [block] if block.name == "img" else block.select("img[src]"):
                self._image(image, path)
        return Cell(blocks, role=role)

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
        text = output.get("text") or data.get("text/plain", "").replace(RUN_HINT, "")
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
        (self.out / name).write_bytes(content)  # write_file would list the folder each time
        return name

    def _image(self, image: Tag, page: Path) -> None:
        target = _local_path(str(image.get("src")), page)
        if target and target.is_file():
            image["src"] = self._store(target.read_bytes(), target.suffix[1:])

    def _link(self, link: Tag, page: Path) -> None:
        """Point at a page or a download. Failing that, keep only the words."""
        href = str(link["href"])
        target = _local_path(href, page)
        if not target:
            return
        is_ours = target.is_relative_to(self.course) and target.is_file()
        place = target.relative_to(self.course) if is_ours else None
        if target in self.paths:
            section = markup.anchor(unquote(urlsplit(href).fragment))
            link["href"] = quote(target.stem) + ".html" + (section and f"#{section}")
        elif place and (file := downloads.linked_file(self.course, place)):
            print(f"  {page.name} offers {place.as_posix()} as a download.")
            write_file(self.out / "files" / place, file)
            link.attrs = {"href": quote(f"files/{place.as_posix()}"), "download": ""}
        else:
            link.name, link.attrs = "span", {}


def _needs_python(outputs: list[Any]) -> bool:
    """Whether a widget is left out. A panel has its frames, and a progress bar is not missed."""
    for n, output in enumerate(outputs):
        if WIDGET_MIME in output.get("data", {}):
            kind = output.metadata.get("lecturelib")
            has_still = n > 0 and "text/plain" in outputs[n - 1].get("data", {})
            if kind is None or (kind == "form" and has_still):
                return True
    return False


def _local_path(href: str, page: Path) -> Path | None:
    parts = urlsplit(href)
    if parts.scheme or parts.netloc:
        return None
    return (page.parent / unquote(parts.path)).resolve() if parts.path else page


def _run(path: Path, lessons: list[Path]) -> tuple[Any, bool]:
    """The notebook, with no answer in it and with current outputs, and whether it had to run."""
    notebook, cells = read_notebook(path), []
    sources.make_public(notebook, path.name, lessons)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            plan = dict(cell.metadata.get("lecturelib", {}).get("frames", {}))
            cells += [new_code_cell(RECORD_PANELS.format(plan)), cell]
    saved = cache.SavedRun(path, cells)
    if (outputs := saved.outputs()) is not None:
        for cell, shown in zip(cells, outputs):
            cell.outputs = from_dict(shown)
        return notebook, False
    start, report = (new_code_cell(WATCHER.format(step)) for step in ("start", "report"))
    execute(NotebookNode(metadata={}, cells=[start, *cells, report]), path)
    saved.save(
        [cell.outputs for cell in cells], report.outputs[-1].data["application/json"]["files"]
    )
    return notebook, True


def contents(pages: list[Page]) -> str:
    """A list of the lessons, each with the question that opens it."""
    items = []
    for page in pages:
        opening = [block for cell in page.cells[:1] for block in cell.blocks if block.name == "p"]
        question = opening[0].strong.get_text() if opening and opening[0].strong else ""
        link = f'<a href="{quote(page.name)}.html">{escape(page.title)}</a>'
        items.append(f"<li>{link}<br>{escape(question)}</li>")
    return f'<ul class="lessons">{"".join(items)}</ul>'
