import pytest

from cat_tool.core.errors import UserError
from cat_tool.filters.entries import UnitEntry
from cat_tool.services.exchange.memory_export import export_memory
from cat_tool.services.memories import memory_operations
from translations_db.records.memory import UnitUpdate


@pytest.fixture
def memory(tmp_path):
    with memory_operations.create_memory(tmp_path / "client", "EN_gb", "es") as memory:
        yield memory


@pytest.fixture
def table_path(tmp_path):
    path = tmp_path / "pairs.tsv"
    rows = "The door\tLa puerta\nThe year\tEl año\nThe door\tLa puerta\nThe end\t\n"
    path.write_text(rows, encoding="utf-8")
    return path


def test_import_reports_skipped_entries_and_deduplicates(memory, table_path):
    summary = memory_operations.import_units(memory, [table_path])
    assert (summary.added_count, summary.skipped_counts.total()) == (2, 2)
    assert str(summary).startswith("Added 2 pairs. Skipped 1: ")
    assert memory_operations.import_units(memory, [table_path]).added_count == 0


def test_import_rolls_back_on_invalid_file(memory, table_path, tmp_path):
    (tmp_path / "cut.tmx").write_text('<tmx version="1.4">\n<body><tu>')
    with pytest.raises(UserError, match=r"cut\.tmx"):
        memory_operations.import_units(memory, [table_path, tmp_path / "cut.tmx"])
    assert (memory.get_counts().unit_count, memory.get_revision()) == (0, 0)
    assert memory_operations.import_units(memory, [table_path]).added_count == 2


def test_import_rolls_back_on_cancellation(memory, table_path):
    def cancel_import(stage, fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        memory_operations.import_units(memory, [table_path], progress=cancel_import)
    assert memory.get_counts().unit_count == 0


def test_memory_stays_writable_while_import_reads(memory):
    def generate_entries():
        yield from (UnitEntry(f"row {number}", "fila") for number in range(3000))
        memory.upsert_units([UnitUpdate("key", "now", "ahora")], blocking=False)

    assert memory_operations.add_entries(memory, generate_entries(), "a.tsv").added_count == 3000
    assert memory.get_counts().unit_count == 3001


@pytest.mark.parametrize("name", ["out.tmx", "out.TSV"])
def test_export_excludes_background_units(memory, table_path, tmp_path, name):
    memory_operations.import_units(memory, [table_path])
    memory_operations.add_entries(
        memory, [UnitEntry("Public", "Público")], "corpus", background=True
    )
    assert export_memory(memory, tmp_path / name) == 2
    with memory_operations.create_memory(tmp_path / "other", "en", "es") as second_memory:
        memory_operations.import_units(second_memory, [tmp_path / name])
        assert [unit.target for unit in second_memory.stream_texts()] == ["La puerta", "El año"]


def test_terms_round_trip_through_tbx(memory, tmp_path):
    memory.upsert_term("sheet", "folio", forbidden=True, note="Not in this manual")
    export_memory(memory, tmp_path / "terms.tbx")
    assert memory_operations.import_terms(memory, [tmp_path / "terms.tbx"]).added_count == 0
    with memory_operations.create_memory(tmp_path / "other", "en", "es") as second_memory:
        memory_operations.import_terms(second_memory, [tmp_path / "terms.tbx"])
        assert second_memory.get_terms() == memory.get_terms()


def test_create_memory_requires_new_or_empty_directory(memory, tmp_path):
    with pytest.raises(UserError, match="already exists"):
        memory_operations.create_memory(memory.directory, "en", "de")
    (tmp_path / "empty").mkdir()
    memory_operations.create_memory(tmp_path / "empty", "en", "de").close()
    assert [info[1:] for info in memory_operations.list_memories()] == [
        ("client", "en-GB", "es"),
        ("empty", "en", "de"),
    ]


def test_open_client_memory_matches_name_and_languages():
    def get_name(client_name, target_lang):
        with memory_operations.open_client_memory(client_name, "en", target_lang) as memory:
            return memory.name

    assert get_name("Acme", "pt-BR") == "Acme"
    assert get_name(" acme ", "pt-BR") == "Acme"
    assert get_name("Acme", "pt-PT") == "Acme (en-pt-PT)"
    assert get_name("ACME", "pt-PT") == "Acme (en-pt-PT)"
    assert len(memory_operations.list_memories()) == 2


def test_import_describes_columns_with_sample_row(memory, tmp_path):
    (tmp_path / "a.csv").write_text("French,Spanish,English\ncapot,tapa,lid\n")
    assert memory_operations.import_terms(memory, [tmp_path / "a.csv"]).column_descriptions == [
        'a.csv: source (en-GB): column 3 "English"; target (es): column 2 "Spanish"; '
        'not imported: column 1 "French". Sample (line 2): "lid" = "tapa"'
    ]


def test_other_region_is_reported_and_preserved_on_export(tmp_path):
    (tmp_path / "a.csv").write_text("en,pt-BR\nThe screen,A tela\n")
    with memory_operations.create_memory(tmp_path / "client", "en", "pt-PT") as memory:
        summary = memory_operations.import_units(memory, [tmp_path / "a.csv"])
        export_memory(memory, tmp_path / "a.tmx")
    assert "Pairs in pt-BR, another region: 1; their matches lose 5 points." in str(summary)
    with memory_operations.create_memory(tmp_path / "other", "en", "pt-PT") as second_memory:
        memory_operations.import_units(second_memory, [tmp_path / "a.tmx"])
        assert [unit.extras for unit in second_memory.stream_own_units()] == [
            {"target_language": "pt-BR"}
        ]


@pytest.mark.parametrize("name", ["source.txt", "client.tmx", "terms.csv"])
def test_export_does_not_overwrite_user_file(memory, tmp_path, name):
    (tmp_path / name).write_text("The client's text")
    with pytest.raises(UserError, match="exists"):
        export_memory(memory, tmp_path / name)
    assert (tmp_path / name).read_text() == "The client's text"


def test_export_replaces_unchanged_previous_output(memory, table_path, tmp_path):
    assert export_memory(memory, tmp_path / "a.tmx") == 0
    memory_operations.import_units(memory, [table_path])
    assert export_memory(memory, tmp_path / "a.tmx") == 2


def test_import_terms_applies_forbidden_status_to_stored_term(memory, tmp_path):
    memory.import_terms([("file", "fichero", False, "old"), ("key", "llave", True, "")])
    path = tmp_path / "terms.csv"
    path.write_text("en,es,Status\nfile,fichero,Rejected\nkey,llave,Approved\n")
    assert str(memory_operations.import_terms(memory, [path])) == (
        "Added 0 terms. Terms that are now forbidden: 1. "
        "Skipped 1: forbidden in the memory or in another row (key = llave)."
    )
    assert sorted(term[1:] for term in memory.get_terms()) == [
        ("file", "fichero", True, "old"),
        ("key", "llave", True, ""),
    ]
