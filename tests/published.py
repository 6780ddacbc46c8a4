"""Made-up courses to publish, and the checks that a browser makes of a book or a deck."""

import contextlib
import functools
import http.server
import threading
from urllib.parse import unquote, urlsplit

import nbformat
from bs4 import BeautifulSoup

from lecturelib_tools.cli import main

MATHS_FAULTS = r"""() => {
  const errors = [...document.querySelectorAll('[data-mjx-error]')].map(e => e.dataset.mjxError);
  const prose = document.body.cloneNode(true);
  prose.querySelectorAll('pre, code, script, mjx-container').forEach(e => e.remove());
  return [...errors, ...prose.textContent.match(/(\\[(\[a-z]|\$).{0,30}/g) ?? []];
}"""

# Every step and answer is shown, and everything on the slide is measured against the screen.
SLIDE_FAULTS = """() => Reveal.getSlides().flatMap((slide, n) => {
  Reveal.slide(n, 0, 99);
  slide.querySelectorAll('details').forEach(answer => answer.open = true);
  const faults = [];
  for (const element of slide.querySelectorAll('*:not(svg *, mjx-assistive-mml *)')) {
    const box = element.getBoundingClientRect();
    const wider = element.matches('pre, p') && element.scrollWidth > element.clientWidth + 2;
    if (wider || box.left < 0 || box.right > innerWidth || box.bottom > innerHeight - 30)
      faults.push(`slide ${n + 1}: <${element.localName}> overflows`);
    const size = parseFloat(getComputedStyle(element).fontSize);
    if (element.matches('p, li, td, pre, .equation') && size < 16)
      faults.push(`slide ${n + 1}: <${element.localName}> is ${size}px`);
  }
  slide.querySelectorAll('details').forEach(answer => answer.open = false);
  return faults.slice(0, 1);
})"""

# Code, tables and equations may scroll within their own box. Nothing else may pass the edge.
PAGE_FAULTS = """() => {
  document.querySelectorAll('article details').forEach(answer => answer.open = true);
  const width = document.documentElement.clientWidth;
  const unboxed = 'article *:not(pre *, .formula *, .table-box *, mjx-container *)';
  const faults = [...document.querySelectorAll(unboxed)]
    .filter(element => element.getBoundingClientRect().right > width + 1)
    .map(element => element.outerHTML.slice(0, 80));
  return document.documentElement.scrollWidth > width ? ['the page scrolls', ...faults] : faults;
}"""

MARKED = [
    ("A remark for the speaker.", {"slideshow": {"slide_type": "notes"}}),
    ("Another remark.", {"tags": ["notes"]}),
    ("A hidden aside.", {"slideshow": {"slide_type": "skip"}}),
    ("A hidden draft.", {"tags": ["skip"]}),
    (">>> needed = 6 * 7\nprint('hidden output')", {"tags": ["remove-cell"]}),
    ">>> print('it ran:', needed)",
    ("Drag it.", {"lecturelib": {"without_python": {"Drag": "Imagine"}}}),
    ("Edit the cell.", {"lecturelib": {"without_code": {"Edit": "Never mind"}}}),
]


CHOICES = "".join(
    f"\n\n<details><summary>({letter}) A guess.</summary>\n\nThe reply to {letter}.\n\n</details>"
    for letter in "abc"
)


def write_lesson(course, name, *cells):
    """Cells that start with ">>>" are code. A cell may be a pair of its text and its metadata."""
    pairs = [cell if isinstance(cell, tuple) else (cell, {}) for cell in cells]
    made = [
        nbformat.v4.new_code_cell(text[3:].strip(), metadata=metadata)
        if text.startswith(">>>")
        else nbformat.v4.new_markdown_cell(text, metadata=metadata)
        for text, metadata in pairs
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=made, metadata={"kernelspec": kernel})
    (course / "notebooks").mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, course / "notebooks" / f"{name}.ipynb")


def build(course, *command):
    with contextlib.chdir(course):
        return main([*map(str, command)])


def broken_links(folder):
    """Links, pictures, scripts and styles that are absolute or missing, and missing sections."""
    pages = {p: BeautifulSoup(p.read_bytes(), "html.parser") for p in folder.glob("*.html")}
    broken = []
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            url = urlsplit(tag.get("href") or tag.get("src") or "")
            if url.scheme == "data" or (url.scheme and tag.name == "a"):
                continue
            target = folder / unquote(url.path) if url.path else path
            found = not url.netloc and not url.path.startswith("/") and target.is_file()
            if found and url.fragment:
                found = pages[target].select(f'[id="{url.fragment}"], [data-name="{url.fragment}"]')
            if not found:
                broken.append(f"{path.name}: {url.geturl()}")
    return broken


class _QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def hosted(folder):
    """Serve the folder below a sub-path, as GitHub Pages does. Yields its address."""
    handler = functools.partial(_QuietHandler, directory=folder.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        server.shutdown()


@contextlib.contextmanager
def offline_page(browser, base, width=1280, height=720):
    """A page that can load only what is below `base`. Other requests and errors fail the test."""
    page, faults = browser.new_page(viewport={"width": width, "height": height}), []

    def guard(route):
        if route.request.url.startswith(base):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    page.set_default_timeout(120_000)
    page.route("**/*", guard)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
    try:
        yield page
    finally:
        page.close()
    assert not faults, faults


def open_deck(page, url):
    page.goto(url)
    page.wait_for_selector(".reveal.ready")


def open_chapter(page, url):
    page.goto(url)
    page.evaluate("async () => { await MathJax.startup.promise }")


def shown_frame(panel):
    """The picture's address once it has loaded, and the text that can be seen with it."""
    image = panel.locator("img")
    panel.and_(panel.page.locator(":not([data-loading])")).wait_for()
    return image.get_attribute("src"), " ".join(panel.inner_text().split())


def awkward_course(course):
    """Two lessons with all that is hard to lay out: long, wide and tall things, and widgets."""
    words = "These words fill a line or two of a slide, and say nothing else of any use. "
    rows = "".join(f"| row {n} | $|x_{{{n}}}|$ |\n" for n in range(30))
    write_lesson(
        course,
        "01_awkward",
        "# 1. Awkward\n\n**Does it fit?** See [the end](02_other.ipynb#The-last-section).",
        "## Steps\n\nFirst step.\n\n$$a*b*c < d \\tag{1.1}$$\n\nThird step.",
        "## Asking\n\nWhat is it?\n\n<details><summary>Answer</summary>\n\n"
        + "".join(f"Reason {n}. {words * 2}\n\n" for n in range(9))
        + "</details>",
        "## Long, with $\\gamma$\n\n" + "".join(f"1. Item {n}. {words}\n" for n in range(20)),
        f"| name | size |\n|---|---|\n{rows}",
        "$$" + " + ".join(f"x_{{{n}}}" for n in range(20)) + "$$",
        ">>> for n in range(50): print('line', n, '<b>' * 30)",
        f"## Moving\n\n{words * 4}\n\n{words * 2} Which way?{CHOICES}",
        """>>>
from lecturelib.show import Panel, Slider
def level(ax, y, x):
    ax.set(xlim=(0, 9), ylim=(0, 9))
    ax.plot(x, y, "o")
    return {"<i>twice</i>": 2 * y}
Panel(level, y=Slider("height", 1, 8, 3), x=Slider("across", 1, 8, 5), height=8, alt='A "dot".')""",
        ">>> import ipywidgets\nipywidgets.Button()",
        ">>> from lecturelib.show import Button, progress\nButton('save', print)",
        ">>> sum(progress(range(3), 'adding'))",
        "[data](../data/small.csv), [guide](../docs/guide.md), [gone](../docs/gone.md), "
        "[solutions](../homework/source/one.txt)",
    )
    write_lesson(
        course,
        "02_other",
        "# 2. Other",
        *MARKED,
        "## Three controls",
        """>>>
from lecturelib.show import Menu, Panel, Player, Slider
def added(ax, a, b, k):
    ax.set_title(f"{a} {b} {k}")  # LONG
    return {"got": f"{a}{b}{k}"}
Panel(added, a=Player("a", 2, seconds=0.1), b=Slider("b", 0, 2, 1), k=Menu("k", "xy"), height=2)
""".replace("LONG", words * 3),
        "## Filler\n\n" + f"{words}\n\n" * 40,
        "## The last section\n\nA periwinkle, $\\gamma$ and a gamma ray.",
    )
    for name, text in {
        "data/small.csv": "1,2\n",
        "docs/guide.md": "# A guide",
        "homework/source/one.txt": "the solution",
    }.items():
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text(text)
    return course
