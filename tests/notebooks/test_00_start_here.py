"""What the prose of the first notebook says, and that its map is the course's."""

import re

import numpy as np
import pytest

from lecturelib import Gaussian, Linear, SVClassifier
from lecturelib.datasets import moons
from tests.lessons import NOTEBOOKS, lesson


@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_wins_on_other_splits_and_fails_at_both_ends(seed):
    images, parity = (lesson("00").names[name] for name in ("images", "parity"))
    old, new = np.split(np.random.RandomState(seed).permutation(len(parity)), [600])
    models = [SVClassifier(Linear(), C=1)]
    models += [SVClassifier(Gaussian(gamma), C=10) for gamma in (0.001, 0.2, 2)]
    flat, tiny, best, large = (
        1 - model.fit(images[old], parity[old]).score(images[new], parity[new]) for model in models
    )
    assert 1 / 14 < flat < 1 / 8 and best < 0.02 and min(tiny, large) > 3 * best
    assert 370 < 600 - len(models[2].support_) < 430  # about 400 weights are zero


@pytest.mark.parametrize("seed", range(3))
def test_the_constant_makes_the_mistakes_at_a_large_gamma(seed):
    images, parity = (lesson("00").names[name] for name in ("images", "parity"))
    old, new = np.split(np.random.RandomState(seed).permutation(len(parity)), [600])
    model = SVClassifier(Gaussian(2), C=10).fit(images[old], parity[old])
    y = model.decision_function(images[new])
    wrong = np.sign(y) != parity[new]
    assert wrong.sum() > 100 and np.all(parity[new][wrong] == -1)
    assert np.sum(np.sign(y - model.intercept_) != parity[new]) < 20


def test_copying_the_closest_example_makes_11_mistakes():
    images, parity, old, new = map(lesson("00").names.get, ("images", "parity", "old", "new"))
    closest = old[Gaussian(0.2)(images[new], images[old]).argmax(axis=1)]
    assert np.sum(parity[closest] != parity[new]) == 11


def test_no_setting_rescues_the_machine_with_no_kernel():
    images, parity, old, new = map(lesson("00").names.get, ("images", "parity", "old", "new"))
    for C in (0.01, 0.1, 10, 100):
        model = SVClassifier(Linear(), C=C).fit(images[old], parity[old])
        assert model.score(images[new], parity[new]) < 0.93


def test_everything_looks_alike_at_a_tiny_gamma_and_almost_nothing_at_a_large_one():
    images, old, new = map(lesson("00").names.get, ("images", "old", "new"))
    tiny, large = (Gaussian(gamma)(images[new], images[old]) for gamma in (0.001, 2))
    assert tiny.min() > 0.97 and np.mean(large > 0.1) < 0.01
    assert lesson("00").numbers("resemblances")["test digits wrong"] == 13


def test_the_first_slider_stops_before_the_mistakes_rise_again():
    gammas = lesson("00").panels[0].controls["gamma"].values
    wrong = [
        lesson("00").numbers("resemblances", gamma=gamma)["test digits wrong"]
        for gamma in (gammas[0], 0.01, gammas[-1])
    ]
    assert 126 >= wrong[0] > wrong[1] > wrong[2] == 13  # the wall has room for 126


def test_the_machine_with_no_kernel_gets_104_wrong():
    images, parity, new, flat = map(lesson("00").names.get, ("images", "parity", "new", "flat"))
    assert np.sum(flat.predict(images[new]) != parity[new]) == 104


def test_a_large_gamma_memorises():
    assert all(
        lesson("00").numbers("first_svm", gamma=g)["errors on these points"] for g in (0.01, 1)
    )
    assert lesson("00").numbers("first_svm", gamma=100)["errors on these points"] == 0
    seen, fresh = moons(80, noise=0.2, seed=1), moons(4000, noise=0.2, seed=7)
    good, bad = (1 - SVClassifier(Gaussian(g), C=10).fit(*seen).score(*fresh) for g in (1, 100))
    assert 2.5 < bad / good < 3.7


def test_the_map_lists_every_lesson_in_the_order_of_their_links_onward():
    texts = {path.name: path.read_text(encoding="utf-8") for path in NOTEBOOKS}
    start, talk = NOTEBOOKS[0].name, NOTEBOOKS[18].name
    the_map = texts[start].partition("## The map")[2].partition("You are ready")[0]
    order = [start, *re.findall(r"\((\w+\.ipynb)\)", the_map)]
    assert sorted(order) == sorted(texts)
    order.remove(talk)
    onward = [re.search(r"\*\*Next:\*\*.*?\((\w+\.ipynb)", texts[name])[1] for name in order]
    assert onward == [*order[1:], start]


def test_the_map_gives_every_lesson_its_number():
    text = NOTEBOOKS[0].read_text(encoding="utf-8")
    listed = re.findall(r"\| \[[^]]+\]\((\w+\.ipynb)\).*\| (\d\d) \|", text)
    assert {int(n): name for name, n in listed} == {
        n: path.name for n, path in enumerate(NOTEBOOKS) if n
    }
