"""The contract of `TranslationMemoryStore` and `TermbaseStore`, run against every backend."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from translations_db.errors import StorageError
from translations_db.memory.store import SQLiteMemory
from translations_db.records.memory import TARGET_LANGUAGE_KEY, ImportedUnit, UnitUpdate

YEAR_2009, YEAR_2015, YEAR_2020 = 1_240_000_000, 1_430_000_000, 1_590_000_000


def create_sqlite_memory(tmp_path):
    directory = tmp_path / "a #1 100%?"
    SQLiteMemory.create_empty_memory(directory, "en", "es").close()
    return partial(SQLiteMemory, directory)


# Each function creates an empty en-es memory and returns a function that connects to it.
BACKENDS = {"sqlite": create_sqlite_memory}


@pytest.fixture(params=BACKENDS)
def open_memory(request, tmp_path):
    return BACKENDS[request.param](tmp_path)


@pytest.fixture
def memory(open_memory):
    with closing(open_memory()) as memory:
        yield memory


def get_exact_targets(memory, source):
    return [unit.target for unit in memory.find_exact_matches(source)]


def test_change_log_replays_from_any_revision(memory):
    copies = []
    for change in (
        lambda: memory.import_units([ImportedUnit("a", "1"), ImportedUnit("b", "2")]),
        lambda: memory.upsert_units([UnitUpdate("k", "c", "3")]),
        lambda: memory.upsert_units([UnitUpdate("k", "c", "4")]),
        lambda: memory.update_unit(1, "a", "5", "translator-a"),
        lambda: memory.upsert_units([UnitUpdate("k", "", None)]),
        lambda: memory.upsert_units([UnitUpdate("k", "c", "6")]),
        lambda: memory.delete_units([2]),
    ):
        copies.append(
            (memory.get_revision(), {unit.id: unit.target for unit in memory.stream_texts()})
        )
        change()
    for revision, copy in copies:
        changes = memory.read_changes(revision)
        copy |= {unit.id: unit.target for unit in changes.units}
        assert sorted(copy[key] for key in copy.keys() - set(changes.deleted_ids)) == ["5", "6"]


def test_upsert_is_idempotent(memory):
    memory.upsert_units([UnitUpdate("k", "a", "b")])
    revision = memory.get_revision()
    memory.upsert_units([UnitUpdate("k", "a", "b")])
    assert memory.count_changes_since(revision) == 0


def test_exact_matches_ignore_codes_and_rank_background_last(memory):
    memory.import_units([ImportedUnit("Open <1>it</1>", "old"), ImportedUnit("Open it.", "other")])
    memory.upsert_units([UnitUpdate("k", "Open it", "new")])
    memory.import_units([ImportedUnit("Open it", "public")], background=True)
    assert [unit.target for unit in memory.find_exact_matches("Open it")] == [
        "new",
        "old",
        "public",
    ]


def test_background_duplicate_does_not_block_import(memory):
    memory.import_units([ImportedUnit("a", "b")], background=True)
    assert memory.import_units([ImportedUnit("a", "b")]) == 1
    assert memory.import_units([ImportedUnit("a", "b")], background=True) == 0
    assert memory.get_counts() == (1, 1, 0)


def test_search_folds_case_in_any_script(memory):
    memory.import_units([ImportedUnit("Door", "ДВЕРЬ"), ImportedUnit("Year", "AÑO")])
    assert [unit.source for text in ("дверь", "año") for unit in memory.search_units(text)] == [
        "Door",
        "Year",
    ]


def test_update_term_rejects_duplicate(memory):
    memory.import_terms([("sheet", "hoja", False, ""), ("sheet", "folio", True, "")])
    with pytest.raises(StorageError, match="already exists"):
        memory.update_term(memory.get_terms()[1]._replace(target="hoja"))


def test_concurrent_writers_get_distinct_revisions(memory, open_memory):
    def upsert_units(writer_index):
        with closing(open_memory()) as writer:
            for index in range(10):
                writer.upsert_units([UnitUpdate(f"{writer_index}-{index}", "a", "b")])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(upsert_units, range(3)))
    assert (memory.get_counts().unit_count, memory.get_revision()) == (30, 30)


def test_upsert_consumes_units_under_write_lock(memory, open_memory):
    def generate_units():
        with closing(open_memory()) as writer, pytest.raises(StorageError):
            writer.upsert_units([UnitUpdate("k", "a", "concurrent")], blocking=False)
        yield UnitUpdate("k", "a", "b")

    memory.upsert_units(generate_units())
    memory.upsert_units([])
    assert (get_exact_targets(memory, "a"), memory.get_revision()) == (["b"], 1)


def test_exact_matches_are_ordered_by_change_date(memory):
    memory.upsert_units([UnitUpdate("k", "a", "confirmed")])
    memory.import_units([ImportedUnit("a", "2020", created=YEAR_2009, changed=YEAR_2020)])
    memory.import_units(
        [ImportedUnit("a", "2009", changed=YEAR_2009), ImportedUnit("a", "undated")]
    )
    memory.import_units([ImportedUnit("a", "2015", created=YEAR_2015)])
    assert get_exact_targets(memory, "a") == ["confirmed", "2020", "2015", "2009", "undated"]


@pytest.mark.parametrize("import_sizes", [(3,), (2, 1)])
def test_duplicate_import_keeps_latest_date(memory, import_sizes):
    units = [
        ImportedUnit("a", "restored", changed=YEAR_2009),
        ImportedUnit("a", "interim", changed=YEAR_2015),
        ImportedUnit("a", "restored", changed=YEAR_2020),
    ]
    for size in import_sizes:
        memory.import_units(units[:size])
        del units[:size]
    assert memory.import_units([ImportedUnit("a", "restored", changed=YEAR_2009)]) == 0
    assert [(unit.target, unit.changed) for unit in memory.find_exact_matches("a")] == [
        ("restored", YEAR_2020),
        ("interim", YEAR_2015),
    ]


def test_duplicate_in_own_region_clears_other_region(memory):
    memory.import_units(
        [ImportedUnit("a", "b", extras={TARGET_LANGUAGE_KEY: "es-MX", "creator": "x"})]
    )
    memory.import_units([ImportedUnit("a", "b")])
    assert [unit.extras for unit in memory.find_exact_matches("a")] == [{"creator": "x"}]


def test_failed_import_adds_nothing(memory):
    def read_units():
        yield ImportedUnit("a", "b")
        raise ValueError("line 2")

    with pytest.raises(ValueError, match="line 2"):
        memory.import_units(read_units())
    assert (memory.get_counts().unit_count, memory.get_revision()) == (0, 0)


def test_stream_reads_one_snapshot(memory):
    memory.import_units([ImportedUnit("a", "1"), ImportedUnit("b", "2")])
    stream = memory.stream_texts()
    first = next(stream)
    memory.delete_units([first.id + 1])
    assert [unit.target for unit in stream] == ["2"]
    assert [unit.target for unit in memory.get_units([first.id + 1, first.id])] == ["1"]


@pytest.mark.parametrize(
    "remove_text",
    [
        lambda memory: memory.delete_units([1]),
        lambda memory: memory.delete_units_by_key(["k"]),
        lambda memory: memory.update_unit(1, "a", "edited", None),
        lambda memory: (memory.update_unit(1, "a", "edited", None), memory.delete_units([1])),
    ],
)
def test_removed_confirmation_is_suppressed_until_confirmed_again(memory, remove_text):
    memory.upsert_units([UnitUpdate("k", "a", "b")])
    remove_text(memory)
    assert "b" not in get_exact_targets(memory, "a")
    assert memory.find_suppressed_keys([("k", "a", "b"), ("other", "a", "b")]) == {"k"}
    assert memory.find_suppressed_keys([("k", "a", "revised")]) == set()
    memory.upsert_units([UnitUpdate("k", "a", "b")])
    assert memory.find_suppressed_keys([("k", "a", "b")]) == set()


def test_confirmation_deleted_by_upsert_is_not_suppressed(memory):
    memory.upsert_units([UnitUpdate("k", "a", "b")])
    memory.upsert_units([UnitUpdate("k", "", None)])
    assert memory.find_suppressed_keys([("k", "a", "b")]) == set()


def test_term_writes_increment_only_terms_revision(memory):
    term_id = memory.upsert_term("sheet", "hoja")
    assert memory.upsert_term("sheet", "hoja", True, "avoid") == term_id
    assert memory.import_terms([("sheet", "hoja", False, ""), ("lid", "tapa", False, "")]) == 1
    memory.delete_terms([memory.get_terms()[1].id])
    assert memory.get_terms() == [(term_id, "sheet", "hoja", True, "avoid")]
    assert (memory.get_terms_revision(), memory.get_revision()) == (4, 0)
