import copy
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from lecturelib.course import before_save
from lecturelib_tools.notebooks import WIDGET_MIME, clean

PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}
R = {"name": "ir", "display_name": "R", "language": "R"}


def result(count, text="1"):
    output = new_output("execute_result", {"text/plain": text}, execution_count=count)
    return {"execution_count": count, "outputs": [output]}


def lesson(source="import lecturelib\n1"):
    notebook = new_notebook(cells=[new_code_cell(source, **result(1))])
    notebook.metadata.kernelspec = PYTHON
    clean(notebook)
    return notebook


def run(stored):
    notebook = copy.deepcopy(stored)
    notebook.metadata.kernelspec.display_name = "Python 3 (here)"
    notebook.metadata.language_info.version = "3.99"
    notebook.metadata.widgets = {}
    notebook.cells[0].update(result(5), metadata={"execution": {}})
    notebook.cells.append(new_code_cell())
    return notebook


@pytest.fixture
def save(tmp_path):
    def save(notebook, over):
        if over:
            nbformat.write(over, tmp_path / "a.ipynb")
        model = {"type": "notebook", "content": copy.deepcopy(notebook)}
        before_save(model, path="/a.ipynb", contents_manager=SimpleNamespace(root_dir=tmp_path))
        return model["content"]

    return save


def test_a_run_alone_changes_nothing(save):
    stored = lesson()
    assert save(run(stored), over=stored) == stored


def test_new_cells_results_widgets_and_a_chosen_kernel_are_saved(save):
    stored = lesson()
    notebook = run(stored)
    notebook.metadata.kernelspec.name = "my-environment"
    notebook.cells[0].update(result(5, "2"), metadata={})
    widget = new_output("display_data", {WIDGET_MIME: {}})
    notebook.cells.append(new_code_cell("mine", outputs=[widget]))
    saved = save(notebook, over=stored)
    assert saved.cells == notebook.cells and "widgets" in saved.metadata
    assert saved.metadata.kernelspec.name == "my-environment"


def test_a_new_result_of_the_same_code_is_saved(save):
    stored = lesson()
    notebook = run(stored)
    notebook.cells[0].update(result(5, "2"))
    assert save(notebook, over=stored).cells[0].outputs == notebook.cells[0].outputs


@pytest.mark.parametrize("kind", ["R", "no lecturelib", "saved by Jupyter", "new"])
def test_other_peoples_notebooks_are_untouched(save, kind):
    stored = lesson("1" if kind == "no lecturelib" else "import lecturelib")
    if kind == "saved by Jupyter":
        stored.metadata.language_info.version = "3.12"
    notebook = run(stored)
    if kind == "R":
        notebook.metadata.update(kernelspec=R, language_info={"name": "R"})
    assert save(notebook, over=None if kind == "new" else stored) == notebook
