"""The save hook in a real Jupyter server."""

import json
import shutil
import tomllib
import urllib.request

import nbformat
import pytest
from jupyter_server.extension.config import ExtensionConfigManager
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tests import browsing
from tests.lessons import ROOT

OWNERS_CONFIG = """
import sys

def stamp(model, **_):
    model["content"]["metadata"]["loaded"] = sorted({"numpy", "sklearn"} & set(sys.modules))

c.ContentsManager.pre_save_hook = stamp
"""
WIDGET = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}}
OURS = new_output("display_data", WIDGET, metadata={"lecturelib": "panel"})
ANOTHERS = new_output("display_data", WIDGET)


def saved_by_a_server(folder, program="jupyter_server", **variables):
    (folder / "config.py").write_text(OWNERS_CONFIG)
    options = [folder, "--ip=127.0.0.1", "--allow-root", f"--config={folder / 'config.py'}"]
    notebook = new_notebook(cells=[new_code_cell(outputs=[OURS, ANOTHERS])])
    body = json.dumps({"type": "notebook", "content": notebook}).encode()
    module, *command = program.split()
    with browsing.serve(*command, *options, module=module, **variables) as (url, token):
        address = f"{url}/api/contents/a.ipynb?token={token}"
        assert browsing.get(urllib.request.Request(address, body, method="PUT")) == 201
    return nbformat.read(folder / "a.ipynb", as_version=4)


@pytest.mark.parametrize("program", ["jupyter_server", "lecturelib lab"])
def test_it_runs_beside_the_owners_hook_and_loads_no_numpy(tmp_path, program):
    notebook = saved_by_a_server(tmp_path, program)
    assert notebook.cells[0].outputs == [ANOTHERS]
    assert notebook.metadata.loaded == []


def test_a_server_starts_and_saves_when_the_package_is_broken(tmp_path):
    (tmp_path / "lecturelib_tools").mkdir()
    (tmp_path / "lecturelib_tools" / "__init__.py").touch()
    notebook = saved_by_a_server(tmp_path, PYTHONPATH=str(tmp_path), PYTHONSAFEPATH="1")
    assert notebook.cells[0].outputs == [OURS, ANOTHERS]


def test_jupyters_disable_command_turns_it_off(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    ((source, target),) = project["tool"]["hatch"]["build"]["targets"]["wheel"][
        "shared-data"
    ].items()
    installed = tmp_path / target
    installed.parent.mkdir(parents=True)
    shutil.copy(ROOT / source, installed)
    config = ExtensionConfigManager(
        read_config_path=[str(tmp_path / "etc/jupyter")], write_config_dir=str(installed.parent)
    )
    assert config.enabled("_lecturelib_server")
    config.disable("_lecturelib_server")
    assert not config.enabled("_lecturelib_server")
