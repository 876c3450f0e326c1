"""SQLite-specific memory behavior. `test_memory_contract.py` tests the protocols."""

import shutil
from pathlib import Path

import pytest

from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.memory.store import SQLiteMemory
from translations_db.records.memory import UnitUpdate


@pytest.fixture
def format_1_directory(tmp_path):
    return shutil.copytree(Path(__file__).parent / "released/format-1/memory", tmp_path / "old")


def test_copy_of_open_memory_is_complete_and_independent(tmp_path):
    with SQLiteMemory.create_empty_memory(tmp_path / "original", "en", "es") as memory:
        memory.upsert_units([UnitUpdate("k", "a", "b")])
        with SQLiteMemory(shutil.copytree(memory.directory, tmp_path / "copy")) as copy:
            copy.upsert_units([UnitUpdate("l", "c", "d")])
            assert (memory.get_counts().unit_count, copy.get_counts().unit_count) == (1, 2)


def test_reader_does_not_upgrade_format_1(format_1_directory):
    original_bytes = (format_1_directory / "memory.sqlite").read_bytes()
    with SQLiteMemoryReader(format_1_directory) as memory:
        assert memory.find_exact_matches("Open the lid.")[0].target == "Abra la <1>tapa</1>."
    assert (format_1_directory / "memory.sqlite").read_bytes() == original_bytes


def test_writer_upgrades_format_1(format_1_directory):
    with SQLiteMemory(format_1_directory) as memory:
        [unit] = memory.find_exact_matches("Open the lid.")
        memory.delete_units([unit.id])
        assert memory.find_suppressed_keys([(unit.key, unit.source, unit.target)]) == {unit.key}


def test_read_only_format_1_opens(format_1_directory):
    format_1_directory.chmod(0o555)
    try:
        with SQLiteMemory(format_1_directory) as memory:
            assert memory.find_exact_matches("Open the lid.")[0].author == "translator-a"
            assert memory.find_suppressed_keys([("k", "a", "b")]) == set()
    finally:
        format_1_directory.chmod(0o755)
