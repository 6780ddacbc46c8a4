"""Buttons and progress bars, and how any widget is displayed and closed."""

import gc
import sys
from unittest import mock

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from lecturelib.course import before_save
from lecturelib.show import Button, Panel, Slider, TablePicker, progress
from lecturelib.show._link import Channel
from lecturelib.show._live import LivePanel
from lecturelib.show.forms import Form
from tests.forms import choose, fields, said
from tests.lessons import ROOT

WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def shell():
    yield InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    InteractiveShell.clear_instance()


def outputs_of(show):
    with capture_output() as captured:
        show()
    return [{"data": output.data, "metadata": output.metadata} for output in captured.outputs]


@pytest.fixture
def bar():
    with mock.patch.object(Form, "display", autospec=True) as display:
        yield lambda: display.call_args.args[0].state["fields"][0]


def test_the_bar_follows_the_loop(bar):
    seen = [(item, bar()["value"]) for item in progress(iter("abc"), "fits")]
    assert seen == [("a", 0), ("b", 1), ("c", 2)] and bar()["label"] == "fits: 3 of 3"


def test_a_loop_that_ends_early_says_so(bar):
    for item in progress(range(5), "fits"):
        if item == 2:
            break
    assert bar()["label"] == "fits: 2 of 5, stopped"


def test_a_button_acts_only_when_pressed():
    action = mock.Mock(side_effect=["Saved here", PermissionError("read-only")])
    button = Button("save", action)
    assert not action.called and fields(button, "button")[0]["label"] == "save"
    choose(button, press=None)
    assert said(button) == "Saved here"
    choose(button, press=None)
    assert said(button) == "PermissionError: read-only"


@pytest.mark.parametrize(
    "make", [lambda: Button("save", print), lambda: TablePicker(ROOT / "data" / "sonar.csv")]
)
def test_a_saved_notebook_drops_the_form_and_says_how_to_get_it_back(shell, make):
    cell = {"outputs": outputs_of(make()._ipython_display_)}
    assert WIDGET in cell["outputs"][1]["data"]
    before_save({"type": "notebook", "content": {"cells": [cell]}})
    (still,) = cell["outputs"]
    assert "Run this cell" in still["data"]["text/plain"]


@pytest.mark.parametrize(
    "show",
    [
        lambda: Panel(lambda ax, c: None, c=Slider("c", 0, 2, 1))._ipython_display_(),
        lambda: Button("save", print)._ipython_display_(),
        lambda: list(progress("ab", "fits")),
    ],
    ids=["panel", "form", "bar"],
)
def test_colab_is_told_which_widget_manager_to_load(shell, show):
    output = mock.Mock(**{"_widgets._installed_url": "manager.js"})
    with mock.patch.dict(sys.modules, {"google.colab": mock.Mock(), "google.colab.output": output}):
        metadata = outputs_of(show)[-1]["metadata"]
    assert metadata[WIDGET] == {"colab": {"custom_widget_manager": {"url": "manager.js"}}}
    assert "lecturelib" in metadata


@pytest.mark.parametrize(("has_ids", "kept"), [(True, 2), (False, 5)])
def test_running_a_cell_again_frees_its_old_panel_and_no_other(shell, has_ids, kept):
    def count(kind):
        gc.collect()
        return sum(type(item) is kind for item in gc.get_objects())

    before = count(LivePanel), count(Channel)
    shell.run_cell("from lecturelib.show import Panel, Slider")
    for start in [0, 1, 1, 1, 1, 1, 1]:
        code = f"Panel(lambda ax, c: None, c=Slider('c', 0, 2, {start}))"
        shell.run_cell(code, store_history=True, cell_id=f"cell {start}" if has_ids else None)
    assert (count(LivePanel), count(Channel)) == (before[0] + kept, before[1] + kept)
