"""The six assignments as a student meets them, with no nbgrader and no kernel."""

import re
from functools import cache
from unittest import mock

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from lecturelib import Gaussian, SVRegressor
from lecturelib.course import _checks
from lecturelib_tools.grading.folders import TEMPLATE
from tests.homework.mistakes import MISTAKES
from tests.homework.other_methods import OTHER_METHODS
from tests.homework.submissions import (
    HOMEWORK,
    NAMES,
    answers,
    as_student,
    edited,
    fresh_kernel,
    hard_coded,
    read,
    tag,
    tasks,
)
from tests.lessons import ROOT, drive, run_notebook

every_assignment = pytest.mark.parametrize("name", NAMES)
HOME_OF = {task: name for name in NAMES for task in tasks(name)}


def solve(path):
    with fresh_kernel(), mock.patch("IPython.display.display"):
        return run_notebook(path)


@cache
def solved(number):
    name = NAMES[number - 1]
    return solve(HOMEWORK / "source" / name / f"{name}.ipynb")


@every_assignment
def test_untouched_notebook_runs_to_its_end_and_says_so(name):
    printed, _ = as_student(name, {}, only_checks=False)
    assert re.findall(r"○ (\w+): not attempted yet\.", printed) == tasks(name)
    assert "This cell waits for" in printed
    assert "✓" not in printed and "✗" not in printed


@every_assignment
@pytest.mark.parametrize("written", [answers, hard_coded])
def test_right_values_pass_the_visible_checks(name, written):
    printed, _ = as_student(name, written(name))
    assert re.findall(r"✓ (\w+):", printed) == tasks(name)


@pytest.mark.parametrize("task", HOME_OF)
def test_each_mistake_gets_its_hint_and_each_hint_has_a_mistake(task):
    name, said = HOME_OF[task], ""
    for old, new, hint in MISTAKES[task]:
        printed, _ = as_student(name, answers(name) | {task: edited(answers(name)[task], old, new)})
        assert hint in re.search(rf"✗ {task}: (.*?)To try it", printed, re.DOTALL)[1]
        said += printed
    records = _checks.loads((HOMEWORK / "release" / name / "checks.json").read_bytes())
    assert [hint for hint in records[task]["mistakes"] if hint not in said] == []


@pytest.mark.parametrize("task", OTHER_METHODS)
def test_other_methods_pass_the_hidden_tests_too(task):
    names = {}
    with fresh_kernel():
        for cell in read("source", HOME_OF[task]).cells:
            if tag(cell).get("grade_id") in ("setup", f"{task}_check"):
                exec(cell.source + "\n" + OTHER_METHODS[task], names)
        assert names["homework"].passed(task)


@every_assignment
def test_release_holds_no_solution_and_no_hidden_test(name):
    folder = HOMEWORK / "release" / name
    files = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    assert files == {f"{name}.ipynb", "checks.json"}
    released = read("release", name).cells
    assert not any(cell.get("outputs") or cell.get("attachments") for cell in released)
    files = [*ROOT.glob("lecturelib/course/*.py"), *ROOT.glob("lecturelib_tools/**/*.py")]
    code = [path.read_text("utf-8") for path in files]
    shipped = "\n".join([*(cell.source for cell in released), *code])

    secrets = []
    for cell in read("source", name).cells:
        if cell.cell_type == "markdown" and tag(cell).get("solution"):
            secrets += cell.source.splitlines()
        for region in re.findall(r"### BEGIN .*?\n(.*?)### END", cell.source, re.DOTALL):
            secrets += region.splitlines()
    secrets = [line.strip() for line in secrets if len(line.strip()) > 25]
    secrets = [line for line in secrets if not line.startswith("from lecturelib")]  # no answer
    assert len(secrets) > 30
    assert [line for line in secrets if line in shipped] == []


@every_assignment
def test_the_place_for_a_written_answer_is_a_box_that_says_how_to_type_in_it(name):
    cells = [cell for cell in read("release", name).cells if cell.cell_type == "markdown"]
    places = [cell.source for cell in cells if tag(cell).get("solution")]
    assert places and all('class="alert' in text and "Double-click" in text for text in places)


@every_assignment
def test_points_times_and_links_are_as_stated(name):
    notebook = read("source", name)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    stated, earned = [], []
    for cell in notebook.cells:
        if heading := re.match(r"## .*\((\d+) points, (\d+) minutes\)", cell.source):
            stated.append([int(number) for number in heading.groups()])
            earned.append(0)
        elif earned:
            earned[-1] += tag(cell).get("points", 0)
    points, minutes = np.sum(stated, axis=0)
    assert earned == [row[0] for row in stated]
    assert f"**{points} points, about {minutes} minutes.**" in text and 60 <= minutes <= 120
    for target in re.findall(r"\]\(([^)]+\.ipynb)\)", text):
        assert (HOMEWORK / "release" / name / target).exists(), target


@pytest.mark.parametrize("number", range(len(NAMES) + 1))
def test_every_control_works_at_its_ends(number):
    panels = (solved(number) if number else solve(TEMPLATE)).panels
    assert panels
    for panel in panels:
        assert len(panel.alt) > 20
        drive(panel)


def reported(number, panel, name, control, values, **settings):
    """One of a panel's numbers, at each of these values of a control."""
    return [solved(number).numbers(panel, **settings, **{control: v})[name] for v in values]


def test_model_answers_of_1():
    assert reported(1, "hidden_word", "training error", "p", [1, 4, 14]) == [27, 0, 0]
    assert reported(1, "hidden_word", "test error", "p", [1, 4, 14]) == [44, 0, 50]
    names = solved(1).names
    K = names["spectrum"](names["strings"], names["strings"][:60], 14)
    assert np.array_equal(K, 17 * np.eye(160, 60))
    assert names["spectrum"](["GAAAT"], ["AA", "GA", "AT", "TA"], 2).tolist() == [[2, 1, 1, 0]]


def test_model_answers_of_2():
    lams = [1e-5, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6]
    names, errors = solved(2).names, {}
    for copies in (1, 2):
        groups = np.repeat(np.arange(25), copies)
        X, t = (part[groups] for part in names["sinc"](25, noise=0.15, seed=0))
        errors[copies] = {lam: names["rms_errors"](X, t, groups, lam) for lam in lams}

    def chosen(copies, by):
        return min(lams, key=lambda lam: errors[copies][lam][by])

    assert [chosen(1, "training"), chosen(1, "leave one out")] == [1e-5, 0.2]
    assert [chosen(2, "leave one out"), chosen(2, "leave a group out")] == [1e-5, 0.4]
    best = errors[1][0.2]
    found = [best["leave one out"], best["test"], errors[1][chosen(1, "test")]["test"]]
    found += [errors[1][1e-5]["test"], errors[2][1e-5]["leave one out"]]
    assert np.round(found, 3).tolist() == [0.175, 0.163, 0.163, 0.2, 0.002]
    assert errors[2][0.4]["leave a group out"] == pytest.approx(best["leave one out"])


def test_model_answers_of_3():
    gammas = [0.1, 2, 4, 5, 6, 8, 10, 100, 1000]
    seen = {gamma: solved(3).numbers("radius_and_margin", gamma=gamma) for gamma in gammas}
    assert min(gammas, key=lambda gamma: seen[gamma]["R²/margin²"]) == 6
    assert min(gammas, key=lambda gamma: seen[gamma]["test error"]) == 5
    assert seen[6]["R²/margin²"] == 12.7
    assert [seen[gamma]["test error"] for gamma in (6, 5, 0.1, 1000)] == [2.0, 1.8, 9.7, 38]
    assert [seen[1000][name] for name in ("R²", "margin", "R²/margin²")] == [0.975, 0.158, 39]
    bridge = solved(3).numbers("show_bridge")
    assert bridge["length of the bridge"] == pytest.approx(2 * bridge["margin"], rel=0.01)


def test_model_answers_of_4():
    seen = [solved(4).numbers("weighted", C_plus=C) for C in (0.1, 1, 10)]
    rates = [[row[n] for n in ("rare class found", "false alarms", "accuracy")] for row in seen]
    assert rates == [[0, 0, 90], [39, 2, 92], [82, 13, 87]]
    assert [round(100 - found + 0.9 * false) for found, false, _ in rates] == [100, 63, 30]
    assert all(row["primal"] == pytest.approx(row["dual"], rel=0.01) for row in seen)
    X, t, train = (solved(4).names[name] for name in ("X", "t", "train"))
    assert (sum(t > 0), sum(t < 0)) == (8, 72)
    a, _ = train(Gaussian(0.05)(X, X), t, np.where(t > 0, 100.0, 1.0))
    assert 10 < a.max() < 20


def test_model_answers_of_5():
    X, t, QuantileSVR = (solved(5).names[name] for name in ("X", "t", "QuantileSVR"))
    low, high = (QuantileSVR(Gaussian(0.01), 200, tau).fit(X, t) for tau in (0.1, 0.9))
    assert high.predict([[5], [35]]) - low.predict([[5], [35]]) == pytest.approx([2, 100], rel=0.2)
    assert np.mean(t > high.predict(X) + 1e-3) <= 0.1 >= np.mean(t < low.predict(X) - 1e-3)
    supple = solved(5).numbers("band", gamma=1, C=1e4)
    assert (supple["training points outside"], supple["test points outside"]) == (0, 83)
    assert reported(5, "band", "test points outside", "C", [200, 1]) == [26, 26]
    assert reported(5, "band", "test loss, upper curve", "C", [200, 1]) == [4.59, 8.09]

    search = GridSearchCV(QuantileSVR(Gaussian(0.01), epsilon=5), {"C": [1, 200]}, cv=3).fit(X, t)
    svr = SVRegressor(Gaussian(0.01), C=100, epsilon=5).fit(X, t)  # τ = ½ halves the loss
    assert search.predict(X) == pytest.approx(svr.predict(X), abs=1e-3)


def test_model_answers_of_6():
    def both(name):
        return reported(6, "faulty_sensor", name, "faulty_var", [0.1, 100])

    assert np.round(both("shared: weak source"), 2).tolist() == [0.21, 0.04]
    assert np.round(both("yours: weak source"), 2).tolist() == [0.21, 0.21]
    sound, faulty = both("shared: largest false one")
    assert max(sound, *both("yours: largest false one")) < 0.01 and round(faulty, 1) == 1.4
    noise, *bars = solved(6).numbers("error_bars").values()
    assert np.round(bars, 2).tolist() == [0.11, 0.1, 0.1, 0.38]
    names = solved(6).names
    X, t = names["sinc"](40, noise=0.1, seed=0)
    bias = names["RVRegressor"](Gaussian(0.3)).fit(X, t).intercept_
    assert bars[-1] ** 2 == pytest.approx(noise**2 + np.mean((t - bias) ** 2), rel=0.01)


def test_model_answer_of_the_template():
    assert solve(TEMPLATE).numbers("boundary", rate=30)["support vectors"] == 30
