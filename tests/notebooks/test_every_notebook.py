"""What nbval cannot do: move the controls, and look at how each notebook is stored."""

import contextlib
import re
import symtable
from collections import Counter

import nbformat
import pytest

from lecturelib.show import LogSlider, Panel
from lecturelib_tools.publish.frames import choose_frames
from tests.lessons import NOTEBOOKS, code_cells, drive, lesson, name_of, run_cell, summary

every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@every_notebook
def test_every_control_works_at_its_ends(path):
    panels = lesson(path.stem).panels
    assert any(panel.controls for panel in panels)
    for panel in panels:
        assert len(panel.alt) > 20, f"{name_of(panel)} needs alt text"
        drive(panel)


@every_notebook
def test_each_panel_has_the_settings_that_its_cell_asks_the_book_for(path):
    panels = {name_of(panel): panel for panel in lesson(path.stem).panels}
    for cell in code_cells(path):
        if plan := cell.metadata.get("lecturelib", {}).get("frames"):
            (name,) = re.findall(r"Panel\(\s*(\w+)", cell.source)
            assert len(choose_frames(panels[name].controls, **plan)[1]) > 1


@every_notebook
def test_stored_cleanly(path):
    raw = path.read_text(encoding="utf-8")
    notebook = nbformat.reads(raw, as_version=4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert "widget-view+json" not in raw
    assert "widgets" not in notebook.metadata
    assert not re.search(r"(?<![\w+/=.])/(home|Users|root|tmp|work)/", raw)
    for cell in code:
        is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
        assert len(cell.source.splitlines()) <= 25, cell.source
        assert cell.source.startswith("# ") or not is_folded, "JupyterLab shows the first line"
    notes = [cell for cell in notebook.cells if "notes" in cell.metadata.get("tags", [])]
    # They give answers away, and Run All would open a Markdown cell that was only collapsed.
    assert all(re.fullmatch("(?s)<details>.*</details>", cell.source) for cell in notes)
    assert len(raw) < 1_000_000


@every_notebook
def test_links_lead_somewhere(path):
    cells = nbformat.read(path, as_version=4).cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for target, section in re.findall(r"\]\((?!https?:|#)([^)#\s]+)#?([^)]*)", text):
        assert (path.parent / target).exists(), target
        if section:
            linked = (path.parent / target).read_text(encoding="utf-8")
            assert f"##-{section}" in linked.replace(" ", "-"), (target, section)


def test_the_right_answer_to_a_prediction_cannot_be_guessed_from_its_place():
    text = "\n".join(path.read_text(encoding="utf-8") for path in NOTEBOOKS)
    right = Counter(re.findall(r"<summary>\((\w)\).*\n.*\n *\"(?:Yes|Right)\b", text))
    assert right.total() > 50 and max(right.values()) < 0.55 * right.total()


@pytest.mark.parametrize("end", [0.01, 100])
def test_a_fault_at_one_end_of_a_slider_is_caught(end):
    def faulty(ax, C):
        ax.axhline(1 / (C - end))

    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        drive(Panel(faulty, C=LogSlider("penalty C", 0.01, 100, 1)))


def test_a_slider_that_does_nothing_is_caught():
    with pytest.raises(AssertionError, match="changes nothing"):
        drive(Panel(lambda ax, C: ax.axhline(1), C=LogSlider("penalty C", 0.01, 100, 1)))


@every_notebook
def test_each_name_is_bound_in_one_cell_and_a_panel_shares_its_functions_cell(path):
    bound = Counter()
    for cell in code_cells(path):
        symbols = symtable.symtable(cell.source, "cell", "exec").get_symbols()
        bound.update(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
        for function in re.findall(r"Panel\(\s*(\w+)", cell.source):
            assert f"def {function}(" in cell.source
    assert [name for name, count in bound.items() if count > 1 and name != "_"] == []


@every_notebook
def test_any_cell_can_be_run_again(path):
    first = lesson(path.stem)
    with contextlib.chdir(path.parent):
        # Backwards, so that each cell comes after all the later ones.
        for cell, expected in reversed(list(zip(code_cells(path), first.shown))):
            same = summary(*run_cell(cell, first.names)) == expected
            assert same, f"This cell changes when it is run again:\n{cell.source}"
