"""Markdown as HTML, read the way JupyterLab reads it.

nbconvert's parser will not do: it breaks a table at the | of $|x|$, and skips maths inside HTML.
"""

import re
from html import escape

from bs4 import BeautifulSoup, Comment, Tag
from docutils.nodes import make_id
from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lecturelib_tools.notebooks import strip_colours

CODE_OR_MATHS = re.compile(
    r"""(?P<ticks>`+|~{3,}).+?(?P=ticks) | \\[\\$]
      | \$\$(?P<display>.+?)\$\$
      | (?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\})
      | \$(?P<inline>(?:\\.|(?!\n\s*\n)[^$\\])+)\$(?P<stop>[.,;:?]*)""",
    re.DOTALL | re.VERBOSE,
)
PLACEHOLDER = re.compile("\ue000(\\d+)\ue001")  # private-use characters, which no text has
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def markdown(text: str) -> list[Tag]:
    """The blocks of `text`. The maths is set aside first, so that its * and | stay as they are."""
    sources: list[str] = []
    maths: list[str] = []  # "nohighlight" keeps the book's search from cutting into the TeX

    def set_aside(match: re.Match[str]) -> str:
        tex = match["display"] or match["environment"] or match["inline"]
        if not tex:
            return match[0]
        if text[text.rfind("\n", 0, match.start()) + 1 :].startswith(">"):
            tex = tex.replace("\n>", "\n")
        if match["inline"]:  # with its punctuation, which must not start a line
            inline = rf"\({escape(tex)}\){match['stop']}"
            maths.append(f'<span class="maths nohighlight">{inline}</span>')
        else:
            maths.append(_equation(tex))
        sources.append(match[0])
        return f"\ue000{len(maths) - 1}\ue001"

    parser = MarkdownIt("commonmark", {"highlight": _fence}).enable(["table", "strikethrough"])
    tokens = parser.parse(CODE_OR_MATHS.sub(set_aside, text))
    for token in tokens:
        if token.type == "code_block":  # only the parser can tell that a block is indented code
            token.content = PLACEHOLDER.sub(lambda match: sources[int(match[1])], token.content)
    html = parser.renderer.render(tokens, parser.options, {})
    return blocks(PLACEHOLDER.sub(lambda match: maths[int(match[1])], html))


def blocks(html: str) -> list[Tag]:
    """The top-level elements of `html`. Tables get a wrapper, which can scroll on a phone."""
    soup = BeautifulSoup(html, "html.parser")
    for comment in soup.find_all(string=lambda text: isinstance(text, Comment)):
        comment.extract()  # an author's remark, which readers of the page's source would see
    for table in soup.find_all("table"):
        table.wrap(soup.new_tag("div", attrs={"class": "table-box"}))
    for node in list(soup.children):
        if not isinstance(node, Tag) and node.get_text().strip():
            node.wrap(soup.new_tag("p"))
    return [node.extract() for node in list(soup.children) if isinstance(node, Tag)]


def python(code: str) -> str:
    return _lines(highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)), "code highlight")


def printed(text: str) -> str:
    return _lines(escape(strip_colours(text)), "printed")


def code_style() -> str:
    return "\n".join(HtmlFormatter(style="default").get_token_style_defs(".highlight"))


def anchor(heading: str) -> str:
    """One id for a heading's text and for Jupyter's link to it. It is the id that Sphinx gives."""
    return str(make_id(heading))


def _equation(tex: str) -> str:
    """Set a single equation number as text. MathJax would leave as much room on the other side."""
    number = ""
    if tex.count(r"\tag") == 1 and (tag := re.search(r"\\tag\{([\w.]+)\}", tex)):
        tex, number = tex.replace(tag[0], ""), f'<span class="number">({tag[1]})</span>'
    formula = rf'<span class="formula nohighlight">\[{escape(tex)}\]</span>'
    return f'<span class="equation">{formula}{number}</span>'


def _fence(code: str, language: str, _: str) -> str:
    return python(code) if language == "python" else printed(code)


def _lines(html: str, kind: str) -> str:
    """Each line is an element, so that a slide can break between any two."""
    lines = "".join(f"<span>{line}\n</span>" for line in html.strip("\n").split("\n"))
    return f'<pre class="{kind}">{lines}</pre>'
