import importlib
import io
import itertools
import json
import os
import re
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

from cat_tool.drafting.registry import ENTRY_POINT_GROUP, discover_entry_points
from cat_tool.drafting.server.loop import serve_requests
from cat_tool.drafting.server.reader import RequestReader
from cat_tool.drafting.settings import PipelineConfig
from translations_db.memory.store import SQLiteMemory
from translations_db.records.memory import ImportedUnit

VERBS = {"Open": "Abra", "Close": "Cierre", "Clean": "Limpie", "Check": "Revise", "Move": "Mueva"}
NOUNS = {"cover": "tapa", "door": "puerta", "tray": "bandeja", "box": "caja", "lamp": "lámpara"}
TIMES = {"now": "ahora", "today": "hoy", "later": "luego", "often": "mucho"}


@pytest.fixture(autouse=True)
def no_system_dictionary(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path / "share"))


@pytest.fixture
def create_memory(tmp_path):
    with ExitStack() as stack:
        yield lambda name, units=(): import_texts(
            stack.enter_context(SQLiteMemory.create_empty_memory(tmp_path / name, "en", "es")),
            units,
        )


def import_texts(memory, units):
    memory.import_units(ImportedUnit(source, target, "manual.tmx") for source, target in units)
    return memory


@pytest.fixture
def memory(create_memory):
    """Return an untrained memory with every word combination except "Move the box ..."."""
    words = itertools.product(VERBS.items(), NOUNS.items(), TIMES.items())
    units = [
        (f"{verb[0]} the {noun[0]} {time[0]}.", f"{verb[1]} la {noun[1]} {time[1]}.")
        for verb, noun, time in words
    ]
    return create_memory(
        "client", [unit for unit in units if not unit[0].startswith("Move the box")]
    )


@pytest.fixture
def send_requests():
    """Return a function that serves requests (dicts or bytes) and returns the responses."""

    def run_server(memory, *requests, **config_fields):
        lines = [
            request if isinstance(request, bytes) else json.dumps(request).encode()
            for request in requests
        ]
        output = io.BytesIO()
        reader = RequestReader(io.BytesIO(b"\n".join(lines) + b"\n"))
        serve_requests(PipelineConfig(memory.directory, **config_fields), reader, output)
        return [json.loads(line) for line in output.getvalue().splitlines()]

    return run_server


@pytest.fixture
def install_plugin(tmp_path, monkeypatch):
    """Return a function that installs a module with entry points, also for child processes."""
    site_directory, module_names = tmp_path / "site-packages", []
    site_directory.mkdir()
    monkeypatch.syspath_prepend(site_directory)
    monkeypatch.setenv("PYTHONPATH", str(site_directory), prepend=os.pathsep)

    def install_module(module_name, code, entry_points):
        (site_directory / f"{module_name}.py").write_text(code, "utf-8")
        metadata = site_directory / f"{module_name}-1.0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Name: {module_name}\nVersion: 1.0\n")
        lines = [f"{name} = {value}" for name, value in entry_points.items()]
        (metadata / "entry_points.txt").write_text("\n".join([f"[{ENTRY_POINT_GROUP}]", *lines]))
        module_names.append(module_name)
        importlib.invalidate_caches()
        discover_entry_points.cache_clear()

    yield install_module
    discover_entry_points.cache_clear()
    for module_name in module_names:
        sys.modules.pop(module_name, None)


@pytest.fixture
def example_plugin(install_plugin):
    """Install the example engine from docs/plugins.md."""
    manual = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text("utf-8")
    code, metadata = (
        re.search(f"```{kind}\n(.*?)```", manual, re.S)[1] for kind in ("python", "toml")
    )
    entry_points = tomllib.loads(metadata)["project"]["entry-points"][ENTRY_POINT_GROUP]
    install_plugin("wordlist_engine", code, entry_points)


@pytest.fixture
def read_engine_calls(install_plugin, tmp_path):
    """Install the engines of plugin_engines.py; return a function that lists their calls."""
    code = Path(__file__).with_name("plugin_engines.py").read_text("utf-8")
    entry_points = {
        "scripted": "plugin_engines:SCRIPTED",
        "timeout": "plugin_engines:SHORT_TIMEOUT",
    }
    install_plugin("plugin_engines", code, entry_points)
    log_path = tmp_path / "calls.jsonl"
    log_path.touch()

    def read_calls(kind):
        calls = map(json.loads, log_path.read_text("utf-8").split("\n")[:-1])
        return [call[kind] for call in calls if kind in call]

    return read_calls
