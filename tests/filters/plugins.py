"""Install a filter plug-in as pip does: a module and a dist-info directory on `sys.path`."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from cat_tool.filters.registry import get_registry


def read_manual_example():
    manual = (Path(__file__).parents[2] / "docs/formats.md").read_text("utf-8")
    return re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]


@contextmanager
def install_plugin(parent_directory, module_name, source_code):
    """Install `source_code` as the filter plug-in `module_name`; yield its `sys.path` directory."""
    directory = parent_directory / f"site-{module_name}"
    dist_info = directory / f"{module_name}-1.0.dist-info"
    dist_info.mkdir(parents=True)
    (dist_info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module_name}\nVersion: 1.0")
    entry_points = f"[cat_tool.filters]\n{module_name} = {module_name}:FILTER\n"
    (dist_info / "entry_points.txt").write_text(entry_points)
    (directory / f"{module_name}.py").write_text(source_code, "utf-8")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.syspath_prepend(directory)
        get_registry.cache_clear()
        try:
            yield directory
        finally:
            get_registry.cache_clear()
            sys.modules.pop(module_name, None)
