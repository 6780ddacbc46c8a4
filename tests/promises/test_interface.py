"""A program that follows the released docs and notebooks keeps working: see interface.txt."""

import argparse
import importlib
import inspect
import json
import tomllib
from operator import attrgetter
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lecturelib
from lecturelib.datasets import blobs
from lecturelib.io import save_model
from tests.promises.command import main

ROOT = Path(__file__).resolve().parents[2]


def read_interface():
    """The members under each heading, and the commands."""
    members, commands = {}, []
    for line in Path(__file__).with_name("interface.txt").read_text("utf-8").splitlines():
        text = line.strip()
        if not text or text.startswith("#"):
            continue
        if text.startswith("$"):
            commands.append(text.removeprefix("$ lecturelib "))
        elif line == text:
            current = members[text] = []
        else:
            current += [text] if "(" in text else text.split()
    return members, commands


MEMBERS, COMMANDS = read_interface()


def breaks(arguments, function):
    """The ways in which a call with the promised arguments could go wrong with this function."""
    promised = inspect.signature(eval(f"lambda {arguments}: None")).parameters.values()
    actual = inspect.signature(function)
    kinds = [p.kind for p in actual.parameters.values()]
    variadic = [p for p in promised if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    unnamed = [p for p in promised if p.kind is p.POSITIONAL_ONLY]
    either = [p for p in promised if p.kind is p.POSITIONAL_OR_KEYWORD]
    keywords = [p for p in promised if p.kind is p.KEYWORD_ONLY]

    def bind(by_position, by_name):
        """Each argument's value is its promised name, which shows where it lands."""
        call = actual.bind(*[p.name for p in by_position], **{p.name: p.name for p in by_name})
        return call.arguments

    def required(parameters):
        return [p for p in parameters if p.default is p.empty]

    try:
        landed = bind(unnamed + either, keywords)
        bind(unnamed, either + keywords)
        bind(required(unnamed + either), required(keywords))
    except TypeError as error:
        return [str(error)]
    faults = [f"{p} has gone" for p in variadic if p.kind not in kinds]
    faults += [f"{p.name} has moved" for p in either if landed.get(p.name) != p.name]
    for p in either + keywords:
        now = actual.parameters.get(p.name)
        if p.default not in (p.empty, ...) and (now is None or now.default != p.default):
            faults.append(f"{p.name} has another default")
    return faults


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    """What a heading's expression may use: every listed function, and a little data."""
    X, t = blobs(20, noise=0.3)
    saved = tmp_path_factory.mktemp("saved")
    pipeline = make_pipeline(StandardScaler(), lecturelib.SVClassifier())
    save_model(pipeline.fit(pd.DataFrame(X, columns=["a", "b"]), t), saved)
    found = {"np": np, "X": X, "t": t, "saved": saved}
    for heading, members in MEMBERS.items():
        if heading.startswith("import "):
            module = importlib.import_module(heading.removeprefix("import "))
            listed = (member.partition("(")[0] for member in members)
            found |= {name: getattr(module, name) for name in listed if hasattr(module, name)}
    return found


@pytest.mark.parametrize("heading", MEMBERS)
def test_each_name_is_there_and_takes_the_same_arguments(heading, names, monkeypatch):
    monkeypatch.chdir(ROOT)
    if heading.startswith("import "):
        owner = importlib.import_module(heading.removeprefix("import "))
    else:
        owner = eval(heading, names)
    for member in MEMBERS[heading]:
        name, bracket, arguments = member.partition("(")
        item = attrgetter(name)(owner)
        if bracket:
            assert breaks(arguments.removesuffix(")"), item) == [], member


@pytest.mark.parametrize(
    ("function", "is_broken"),
    [
        (lambda renamed, b, c=1, d=5, added=0, **more: 0, False),
        (lambda a, b, *, d=5, **more: 0, True),
        (lambda a, renamed, c=1, d=5, **more: 0, True),
        (lambda a, b, d=5, c=1, **more: 0, True),
        (lambda a, b, c=2, d=5, **more: 0, True),
        (lambda a, b, c=1, *, d, **more: 0, True),
        (lambda a, b, c=1, d=5: 0, True),
    ],
)
def test_a_break_is_told_from_a_harmless_change(function, is_broken):
    assert bool(breaks("a, /, b, c=1, *, d=..., **more", function)) == is_broken


@pytest.fixture(scope="module")
def parser():
    """The parser that `main` builds, caught before it can run a command."""
    stop = {"autospec": True, "side_effect": SystemExit}
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_known_args", **stop) as parse,
        pytest.raises(SystemExit),
    ):
        main(["--help"])
    return parse.call_args.args[0]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_understood(command, parser):
    _, unknown = parser.parse_known_args(command.split())
    assert unknown == []


def test_the_command_prints_its_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert lecturelib.__version__ in capsys.readouterr().out


def test_the_server_extension_keeps_the_name_by_which_a_hub_turns_it_off():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    shared = project["tool"]["hatch"]["build"]["targets"]["wheel"]["shared-data"]
    (source,) = [ROOT / path for path in shared if "jupyter_server_config.d" in shared[path]]
    (config,) = [source] if source.is_file() else source.glob("*.json")
    extensions = json.loads(config.read_bytes())["ServerApp"]["jpserver_extensions"]
    assert list(extensions) == ["_lecturelib_server"]
