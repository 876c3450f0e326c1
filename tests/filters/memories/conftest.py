import pytest

from cat_tool.filters.entries import ImportOptions
from cat_tool.filters.imports import read_units


@pytest.fixture
def read_entries(tmp_path):
    """Return a function that writes `content` to file `name` and lists its imported entries."""

    def read_entries_from_content(name, content, langs=("en", "es"), reader=read_units, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(reader(path, ImportOptions(*langs, **options)))

    return read_entries_from_content
