"""The book in a real browser, hosted below a sub-path with the rest of the network blocked."""

import importlib
import inspect
import pkgutil
import re
import shutil

import pytest
from bs4 import BeautifulSoup

import lecturelib
from tests import published
from tests.lessons import ROOT
from tests.published import MATHS_FAULTS, PAGE_FAULTS, offline_page, open_chapter, shown_frame

pytestmark = pytest.mark.browser
PHONE = (360, 740)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    top = tmp_path_factory.mktemp("site")
    course = published.awkward_course(top / "course")
    shutil.copy(ROOT / "notebooks/05_hard_margin.ipynb", course / "notebooks")
    assert published.build(course, "site", top / "book") == 0
    return top / "book"


@pytest.fixture(scope="module")
def url(book):
    with published.hosted(book) as url:
        yield url


def test_links_lead_somewhere_and_never_to_the_solutions(book):
    assert published.broken_links(book) == []
    assert (book / ".nojekyll").exists()
    offered = {path.stem for path in (book / "files").rglob("*.*")}
    assert offered == {"small", "01_awkward", "02_other", "05_hard_margin"}


@pytest.mark.parametrize("name", ["index", "01_awkward", "05_hard_margin", "lecturelib-kernels"])
def test_a_page_fits_a_phone(browser, url, name):
    with offline_page(browser, url, *PHONE) as page:
        open_chapter(page, f"{url}{name}.html")
        assert page.evaluate(MATHS_FAULTS) == page.evaluate(PAGE_FAULTS) == []
        page.locator("article p").first.evaluate("p => p.style.width = '500px'")
        assert page.evaluate(PAGE_FAULTS)


def test_from_the_disk_a_slider_moves_and_an_answer_unfolds(browser, book):
    with offline_page(browser, book.as_uri()) as page:
        open_chapter(page, (book / "05_hard_margin.html").as_uri())
        assert page.locator("mjx-container").count() > 100
        panel = page.locator("figure:has(input)").first
        picture, text = shown_frame(panel)
        assert "(°) 30 shift 0 reset your margin: 0.298" in text
        height = panel.bounding_box()["height"]
        angle, shift = panel.locator("input").all()
        angle.fill("7")
        shift.fill("7")
        assert shown_frame(panel)[0] != picture
        assert "(°) 49 shift 0.2 reset your margin: 0.494" in shown_frame(panel)[1]
        assert panel.bounding_box()["height"] == height
        answer = page.locator("article details", has_text="Answer").first
        assert answer.inner_text().strip() == "Answer"
        answer.locator("summary").click()
        assert "half the distance between the points" in answer.inner_text()


def test_other_widgets_say_that_they_need_python(book):
    html = (book / "01_awkward.html").read_text("utf-8")
    assert (
        html.count("These controls need Python") == 2
    )  # the buttons, but no panel or progress bar
    assert "Button(style" not in html


@pytest.mark.parametrize(
    "word, found", [("periwinkle", "02_other"), ("SVClassifier", "lecturelib-svm")]
)
def test_search_on_a_phone(browser, url, word, found):
    with offline_page(browser, url, *PHONE) as page:
        open_chapter(page, url)
        page.locator(".search-button__button:visible").first.click()
        page.locator("input[type=search]:visible").fill(word)
        page.keyboard.press("Enter")
        page.locator(f"#search-results a[href^='{found}.html']").first.click()
        page.wait_for_url(f"**/{found}.html*")


def test_the_contents_open_on_a_phone(browser, url):
    with offline_page(browser, url, *PHONE) as page:
        open_chapter(page, f"{url}02_other.html")
        page.locator(".primary-toggle:visible").click()
        page.locator(".bd-sidenav").get_by_text("1. Awkward").click(timeout=20_000)
        page.locator("article").get_by_text("the end").click()
        page.wait_for_url("**/02_other.html#the-last-section")


def test_with_three_controls_each_moves_and_the_others_say_where_they_are(browser, url):
    with offline_page(browser, url) as page:
        fetched = set()
        page.on("request", lambda request: ".webp" in request.url and fetched.add(request.url))
        open_chapter(page, f"{url}02_other.html")
        panel = page.locator("figure.panel")
        panel.scroll_into_view_if_needed()
        assert "got: 01x" in shown_frame(panel)[1] and len(fetched) == 1
        panel.get_by_label("b", exact=True).fill("2")
        assert "got: 02x" in shown_frame(panel)[1] and "has reset" not in shown_frame(panel)[1]
        panel.locator("select").select_option("y")
        assert re.search("b 1 k.*got: 01y .* has reset “b”", shown_frame(panel)[1])
        panel.get_by_text("play").click()
        panel.locator(".chosen", has_text="got: 21x").wait_for()
        assert panel.locator("select").input_value() == "0"
        panel.get_by_text("reset").click()
        assert shown_frame(panel)[1].endswith("got: 01x")


def test_the_address_keeps_the_settings(browser, url):
    with offline_page(browser, url) as page:
        open_chapter(page, f"{url}01_awkward.html")
        panel = page.locator("figure.panel")
        panel.get_by_label("height").fill("6")
        panel.get_by_label("across").fill("0")
        page.wait_for_url("**/01_awkward.html?1.height=7&1.across=1#panel-1")
        address, seen = page.url, shown_frame(panel)
        page.goto("about:blank")
        open_chapter(page, address)
        assert shown_frame(panel) == seen
        page.wait_for_function(
            "Math.abs(document.querySelector(':target').getBoundingClientRect().y) < 300"
        )
        open_chapter(page, address.replace("=7", "=70"))
        assert "no picture for the settings in your link" in shown_frame(panel)[1]


def test_on_a_phone_a_picture_can_be_enlarged_and_still_moves(browser, url):
    with offline_page(browser, url, *PHONE) as page:
        open_chapter(page, f"{url}01_awkward.html")
        panel = page.locator("figure.panel")
        panel.get_by_text("Enlarge the picture").click()
        panel.get_by_label("height").fill("6")
        assert (
            ": 14" in shown_frame(panel)[1] and panel.locator("img").bounding_box()["width"] > 700
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
        panel.locator(".picture").click()
        assert panel.locator("img").bounding_box()["width"] < PHONE[0]


def test_a_search_for_a_name_in_the_code_gives_extracts(browser, url):
    with offline_page(browser, url) as page:
        open_chapter(page, f"{url}search.html?q=SVClassifier")
        page.locator("#search-results li", has_text="5. The hard").locator(
            ".context", has_text="SVClassifier"
        ).wait_for()


def test_a_picture_that_does_not_come_is_not_passed_off_with_new_numbers(browser, url):
    page = browser.new_page()
    open_chapter(page, f"{url}02_other.html")
    page.route("**/*.webp", lambda route: route.abort())
    page.get_by_label("b", exact=True).fill("2")
    page.get_by_text("could not be loaded").wait_for()
    assert "got: 02x" not in page.locator("figure.panel").inner_text()
    page.close()


def test_marked_cells_are_left_out(book):
    text = BeautifulSoup((book / "02_other.html").read_bytes(), "html.parser").article.text
    assert "it ran: 42" in text and "Imagine it." in text and "Never mind the cell." in text
    assert not re.search("remark|hidden|Drag", text)


def test_your_turn_does_not_ask_to_be_run(book):
    html = (book / "05_hard_margin.html").read_text("utf-8")
    assert "Write it on paper" in html and "run this cell" not in html


@pytest.mark.parametrize("medium", ["screen", "print"])
def test_long_lines_of_code_wrap(browser, url, medium):
    with offline_page(browser, url, 800) as page:
        page.emulate_media(media=medium)
        open_chapter(page, f"{url}02_other.html")
        code = page.locator("pre.code", has_text="def added")
        assert code.evaluate("pre => pre.scrollWidth <= pre.clientWidth")


def test_a_search_quotes_the_passage_and_leads_to_it(browser, url):
    with offline_page(browser, url) as page:
        open_chapter(page, f"{url}search.html?q=periwinkle+gamma")
        result = page.locator("#search-results li", has_text="2. Other")
        result.locator(".context mjx-container").wait_for()
        assert re.fullmatch(
            r"A periwinkle, \W*𝛾?\W* and a gamma ray\.", result.locator("p").inner_text()
        )
        result.locator("a").click()
        page.wait_for_function("scrollY > 1000")
        marks = page.locator("article .highlighted")
        assert marks.all_inner_texts() == ["periwinkle", "gamma"]
        assert 0 < marks.first.bounding_box()["y"] < 720
        assert page.evaluate(MATHS_FAULTS) == []


def test_choosing_a_section_closes_the_drawer_on_a_phone(browser, url):
    with offline_page(browser, url, *PHONE) as page:
        open_chapter(page, f"{url}02_other.html")
        page.locator(".secondary-toggle:visible").click()
        page.locator("dialog[open]").get_by_text("The last section").click()
        page.wait_for_function("scrollY > 1000")
        assert page.locator("dialog[open]").count() == 0


def public_names():
    """What each public module exports or defines, with the methods of its classes."""
    modules = [info.name for info in pkgutil.walk_packages(lecturelib.__path__, "lecturelib.")]
    for path in ["lecturelib", *(path for path in modules if "._" not in path)]:
        module = importlib.import_module(path)
        defined = [n for n, item in vars(module).items() if getattr(item, "__module__", "") == path]
        for name in getattr(module, "__all__", [n for n in defined if n[0] != "_"]):
            item = getattr(module, name)
            yield f"{path}:{name}"
            for base in item.__mro__ if inspect.isclass(item) else []:
                if base.__module__.startswith("lecturelib"):
                    keys = (key for key in vars(base) if key[0] != "_" and hasattr(item, key))
                    yield from (f"{path}:{name}.{key}" for key in keys)


def test_the_reference_has_every_public_name(book):
    pages = [BeautifulSoup(p.read_bytes(), "html.parser") for p in book.glob("lecturelib-*.html")]
    listed = {entry["id"] for page in pages for entry in page.select("dt[id]")}
    # A name may stand on the page of the module that defines it, or of one that exports it.
    not_ours_or_inner = re.compile(r"set_\w+_request|show\.\w+:")
    public = {key.partition(":")[2] for key in public_names() if not not_ours_or_inner.search(key)}
    assert {"posterior", "log_evidence", "spiral", "check", "BLUE"} <= public
    missing = {name for name in public if not any(i.endswith(f".{name}") for i in listed)}
    assert not missing
    text = "".join(page.article.text for page in pages)
    assert "Gaussian(gamma=1.0)" in text and "metadata_routing" not in text
    assert "relevance_, relevance_vectors_ (array)" in text and ">>> " in text
    assert " at 0x" not in text and not any(page.select(".problematic") for page in pages)
