import sys
from unittest import mock

import pytest

from lecturelib.course import before_save
from lecturelib.show import Panel, Slider, TablePicker, actions
from lecturelib.show.actions import Button, progress
from tests.lessons import ROOT


@pytest.fixture
def shown():
    with mock.patch.object(actions, "display_live") as display:
        yield lambda: display.call_args.args[0].children


def test_the_bar_follows_the_loop(shown):
    seen = [(item, shown()[0].value) for item in progress(iter("abc"), "<fits>")]
    assert seen == [("a", 0), ("b", 1), ("c", 2)]
    assert shown()[0].bar_style == "success" and "&lt;fits&gt;: 3 of 3" in shown()[1].value


def test_a_loop_that_ends_early_says_so(shown):
    for item in progress(range(5), "fits"):
        if item == 2:
            break
    assert "2 of 5, stopped" in shown()[1].value


def test_a_button_acts_only_when_pressed(shown):
    action = mock.Mock(side_effect=["Saved <here>", PermissionError("read-only")])
    Button("save", action)._ipython_display_()
    button, report, _ = shown()
    assert not action.called
    button.click()
    assert "Saved &lt;here&gt;" in report.value
    button.click()
    assert "PermissionError: read-only" in report.value


def test_a_saved_notebook_keeps_the_still_and_drops_the_widget():
    with mock.patch.object(actions, "display") as display:
        Button("save", print)._ipython_display_()
    outputs = [
        {"data": call.args[0], "metadata": call.kwargs.get("metadata", {})}
        for call in display.call_args_list
    ]
    cell = {"outputs": outputs}
    before_save({"type": "notebook", "content": {"cells": [cell]}})
    assert len(outputs) == 2
    assert [list(output["data"]) for output in cell["outputs"]] == [["text/plain"]]


@pytest.mark.parametrize(
    "show",
    [
        lambda: Panel(lambda ax, c: None, c=Slider("c", 0, 2, 1))._ipython_display_(),
        lambda: TablePicker(ROOT / "data" / "penguins.csv")._ipython_display_(),
        lambda: Button("save", print)._ipython_display_(),
        lambda: list(progress("ab", "fits")),
    ],
    ids=["panel", "form", "button", "bar"],
)
def test_colab_is_told_which_widget_manager_to_load(show):
    output = mock.Mock(**{"_widgets._installed_url": "manager.js"})
    with (
        mock.patch.dict(sys.modules, {"google.colab": mock.Mock(), "google.colab.output": output}),
        mock.patch.object(TablePicker, "_last", None),
        mock.patch.object(actions, "display") as display,
    ):
        show()
    (mime,), metadata = display.call_args.args[0], display.call_args.kwargs["metadata"]
    assert metadata[mime] == {"colab": {"custom_widget_manager": {"url": "manager.js"}}}
    assert "lecturelib" in metadata
