"""What the prose of the first notebook says."""

import re

import nbformat

from lecturelib import Gaussian, SVClassifier
from lecturelib.datasets import moons
from tests.lessons import NOTEBOOKS, ROOT, lesson


def test_a_large_gamma_memorises():
    shown = lesson("00").numbers("first_svm", gamma=100)
    assert shown["support vectors"] >= 72
    assert shown["training errors"] == 0
    seen, fresh = moons(80, noise=0.2, seed=1), moons(4000, noise=0.2, seed=7)
    good, bad = (1 - SVClassifier(Gaussian(g), C=10).fit(*seen).score(*fresh) for g in (1, 100))
    assert 2.5 < bad / good < 3.7


def test_the_map_links_every_lesson():
    text = NOTEBOOKS[0].read_text(encoding="utf-8")
    assert [path.name for path in NOTEBOOKS[1:] if f"]({path.name})" not in text] == []


def test_the_teaching_plan_has_every_panel():
    plan = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    planned = re.findall(r"(?m)^\| (\d+) \| `(\w+)` \|", plan)
    found = []
    for number, path in enumerate(NOTEBOOKS[:18]):  # the lecture has notes of its own
        for cell in nbformat.read(path, as_version=4).cells:
            if re.search(r"=(LogSlider|Slider|Menu|Player|Points)\(", cell.source):
                found += [
                    (str(number), name) for name in re.findall(r"Panel\(\s*(\w+)", cell.source)
                ]
    assert planned == found
