import io

import pytest

from cat_tool.filters.entries import SkippedEntry, TermEntry, UnitEntry
from cat_tool.filters.imports import read_terms, read_units
from cat_tool.filters.memories.registry import load_formats

PLUGIN = """
from cat_tool.filters.entries import UnitEntry
from cat_tool.filters.memories.memory_format import MemoryFormat

def read_units(context):
    for line in context.file.read_bytes().decode().splitlines():
        yield UnitEntry(*line.split("="))

FORMAT = MemoryFormat(suffixes=(".pairs",), read_units=read_units)
"""
TMX = """<?xml version="1.0"?><tmx><body><tu {}><note>Checked</note>
<tuv xml:lang="en"><seg>Open <ph>%s</ph></seg></tuv>
<tuv xml:lang="es"><seg>Abra <ph>%s</ph></seg></tuv></tu></body></tmx>"""


@pytest.mark.parametrize(
    "suffix",
    [suffix for suffix, entry in load_formats().items() if entry.write_units or entry.write_terms],
)
def test_writable_format_round_trips_entry(read_entries, suffix):
    file_format, stream = load_formats()[suffix], io.BytesIO()
    if file_format.write_units:
        writer, reader, entry = file_format.write_units, read_units, UnitEntry("A year", "Un año")
    else:
        writer, reader, entry = file_format.write_terms, read_terms, TermEntry("a; b", "ñ", True)
    writer(stream, [entry], "en", "es")
    assert read_entries(f"a{suffix}", stream.getvalue(), reader=reader) == [entry]


def test_plugin_is_loaded_from_entry_point(read_entries, tmp_path, monkeypatch, request):
    (tmp_path / "pairs_plugin.py").write_text(PLUGIN)
    (metadata := tmp_path / "pairs_plugin-1.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text("[cat_tool.memory_formats]\np = pairs_plugin:FORMAT")
    monkeypatch.syspath_prepend(tmp_path)
    load_formats.cache_clear()
    request.addfinalizer(load_formats.cache_clear)
    assert read_entries("a.pairs", "One=Uno") == [UnitEntry("One", "Uno")]


def test_tmx_extras_use_stable_keys(read_entries):
    [unit] = read_entries("a.tmx", TMX.format('tuid="7" creationid="a" changeid="b"'))
    side = {"markup": {"<1/>": {"native": "%s"}}}
    assert unit.extras == {
        "attributes": {"tuid": "7"},
        "notes": [[None, "Checked"]],
        "creator": "a",
        "source": side,
        "target": side,
    }


def test_tmx_skips_unedited_machine_translation(read_entries):
    assert read_entries("a.tmx", TMX.format('creationid="MT!"')) == [
        SkippedEntry("not confirmed", "line 1")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tmx_reader_accepts_whitespace_before_declaration(read_entries, encoding):
    assert (
        read_entries("a.tmx", ("\r\n " + TMX.format("")).encode(encoding))[0].target == "Abra <1/>"
    )
