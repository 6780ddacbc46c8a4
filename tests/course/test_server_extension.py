"""The save hook in a Jupyter server that `lecturelib lab` did not start."""

import json
import urllib.request

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tests import browsing

OWNERS_CONFIG = """
import sys

def stamp(model, **_):
    model["content"]["metadata"]["loaded"] = sorted({"numpy", "sklearn"} & set(sys.modules))

c.ContentsManager.pre_save_hook = stamp
"""
WIDGET = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}}
OURS = new_output("display_data", WIDGET, metadata={"lecturelib": "panel"})
ANOTHERS = new_output("display_data", WIDGET)


def saved_by_a_server(folder, **variables):
    (folder / "config.py").write_text(OWNERS_CONFIG)
    options = [folder, "--ip=127.0.0.1", "--allow-root", f"--config={folder / 'config.py'}"]
    notebook = new_notebook(cells=[new_code_cell(outputs=[OURS, ANOTHERS])])
    body = json.dumps({"type": "notebook", "content": notebook}).encode()
    with browsing.serve(*options, module="jupyter_server", **variables) as (url, token):
        address = f"{url}/api/contents/a.ipynb?token={token}"
        assert browsing.get(urllib.request.Request(address, body, method="PUT")) == 201
    return nbformat.read(folder / "a.ipynb", as_version=4)


def test_it_runs_beside_the_owners_hook_and_loads_no_numpy(tmp_path):
    notebook = saved_by_a_server(tmp_path)
    assert notebook.cells[0].outputs == [ANOTHERS]
    assert notebook.metadata.loaded == []


def test_a_server_starts_and_saves_when_the_package_is_broken(tmp_path):
    (tmp_path / "lecturelib_tools").mkdir()
    (tmp_path / "lecturelib_tools" / "__init__.py").touch()
    notebook = saved_by_a_server(tmp_path, PYTHONPATH=str(tmp_path), PYTHONSAFEPATH="1")
    assert notebook.cells[0].outputs == [OURS, ANOTHERS]
