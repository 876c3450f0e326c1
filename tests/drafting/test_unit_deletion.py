import pytest

from cat_tool.drafting.model_builder import rebuild_model
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.settings import PipelineConfig
from cat_tool.services.projects.backups import create_memory_backup, list_backups, restore_backup
from cat_tool.services.training.phrase_table import export_phrase_table
from translations_db.memory.store import SQLiteMemory
from translations_db.records.memory import ImportedUnit, UnitUpdate

SOURCE, TARGET = "Call the manager now.", "Llame a Zorbatinez ahora."
REQUESTS = (
    {"op": "translate", "source": "Call the manager today."},
    {"op": "complete", "source": "Call the manager today.", "prefix": "Llame a Zorb"},
    {"op": "complete", "source": "Move the box now.", "prefix": "Zorba"},
    {"op": "alternatives", "phrase": "call the manager"},
)


@pytest.mark.parametrize("is_confirmed", [False, True])
@pytest.mark.parametrize("is_trained", [False, True])
def test_deleted_unit_is_absent_from_responses_and_phrase_table(
    memory, send_requests, tmp_path, is_confirmed, is_trained
):
    send_requests(memory, REQUESTS[0])
    if is_confirmed:
        memory.upsert_units([UnitUpdate("a", SOURCE, TARGET)])
    else:
        memory.import_units([ImportedUnit(SOURCE, TARGET)])
    if is_trained:
        rebuild_model(memory.directory, progress=lambda *_: None)
    [unit] = memory.find_exact_matches(SOURCE)
    before, _, *after = send_requests(
        memory, REQUESTS[1], {"op": "forget", "pair": unit.id}, *REQUESTS
    )
    assert "Zorbatinez" in before["text"]
    assert "zorbatinez" not in str([after, send_requests(memory, *REQUESTS)]).lower()
    export_phrase_table(memory.directory, tmp_path / "phrase-table")
    assert "zorbatinez" not in (tmp_path / "phrase-table").read_text("utf-8").lower()


@pytest.mark.parametrize("is_trained", [False, True])
def test_idle_rebuild_is_required_only_if_model_has_deleted_unit(memory, send_requests, is_trained):
    send_requests(memory, REQUESTS[0])
    memory.import_units([ImportedUnit(SOURCE, TARGET)])
    if is_trained:
        rebuild_model(memory.directory, progress=lambda *_: None)
    memory.delete_units([unit.id for unit in memory.find_exact_matches(SOURCE)])
    with TranslationPipeline(PipelineConfig(memory.directory)) as pipeline:
        pipeline.engine_manager.get_live_engine()
        pipeline.engine_manager.run_maintenance()
        assert pipeline.engine_manager.get_state().activity == ("training" if is_trained else "")


def restore_newest_backup(memory):
    memory.close()
    restore_backup(list_backups(memory.directory)[0], memory.directory)
    return SQLiteMemory(memory.directory)


@pytest.mark.parametrize("is_corrupt", [False, True])
def test_restore_backup_reapplies_later_unit_deletion(memory, send_requests, is_corrupt):
    memory.upsert_units([UnitUpdate("a", SOURCE, TARGET), UnitUpdate("b", SOURCE, "Llame ya.")])
    memory.import_units([ImportedUnit(SOURCE, "Llame a Quibble.")])
    create_memory_backup(memory.directory)
    memory.upsert_units([UnitUpdate("c", "Stop.", "Pare.")])
    ids = {unit.key: unit.id for unit in memory.find_exact_matches(SOURCE)}
    requests = {"id": "a"}, {"id": "c"}, {"pair": ids[None]}
    send_requests(memory, *({"op": "forget"} | fields for fields in requests))
    memory.delete_units([ids["b"]])  # a deletion on the Memory page stays recoverable
    if is_corrupt:
        memory.close()
        memory.path.write_bytes(b"corrupt")
    with restore_newest_backup(memory) as restored:
        assert [unit.target for unit in restored.find_exact_matches(SOURCE)] == ["Llame ya."]
        assert restored.find_suppressed_keys([("c", "Stop.", "Pare.")]) == {"c"}


def test_restore_backup_keeps_relearned_unit(memory, send_requests):
    memory.upsert_units([UnitUpdate("a", SOURCE, TARGET)])
    create_memory_backup(memory.directory)
    send_requests(memory, {"op": "forget", "id": "a"})
    memory.upsert_units([UnitUpdate("a", SOURCE, TARGET)])
    with restore_newest_backup(memory) as restored:
        assert [unit.target for unit in restored.find_exact_matches(SOURCE)] == [TARGET]
