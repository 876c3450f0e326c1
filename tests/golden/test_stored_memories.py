"""Memories and models that release 0.1.0 stored are read to the same values."""

import json
from pathlib import Path

import pytest

from cat_engine import kernels, weights
from cat_engine.decoder.features import CORPUS, FEATURES
from cat_tool.drafting.engines.ctranslate2.models import find_model
from cat_tool.drafting.model_builder import get_model_store, read_build_record
from cat_tool.drafting.word_translations import WordTranslationStore
from cat_tool.services.alignment.alignment_review import load_review_rows
from translations_db.memory.reader import SQLiteMemoryReader


@pytest.fixture
def current_feature_names():
    return json.loads(Path(weights.__file__).with_name("renamed_features.json").read_bytes())


def test_tuned_weights_are_preserved_by_load_and_rebuild(
    run_command, workspace, current_feature_names
):
    model_store = get_model_store(workspace / "memory")
    stored = json.loads((model_store.get_current_directory() / "weights.json").read_bytes())
    expected = {current_feature_names.get(name, name): value for name, value in stored.items()}
    assert not expected.items() <= weights.load_default_weights().items()
    assert expected.items() <= weights.load_weights(model_store.get_current_directory()).items()
    for _ in range(2):  # the second build reads the record that the current code wrote
        previous_directory = model_store.get_current_directory()
        run_command("train memory --no-tune")
        assert model_store.get_current_directory() != previous_directory
        assert expected.items() <= weights.load_weights(model_store.get_current_directory()).items()


def test_build_record_is_preserved(workspace):
    directory = get_model_store(workspace / "memory").get_current_directory()
    stored = json.loads((directory / "build.json").read_bytes())
    record = read_build_record(directory)
    assert (record.memory_uid, record.revision) == (stored["memory"], stored["revision"])
    assert record.unit_count == stored["pairs"] == 43


def test_fixed_weights_are_excluded_from_tuning(stored_values, current_feature_names):
    names = [current_feature_names.get(name, name) for name in stored_values["fixed_features"]]
    assert [name for name in names if FEATURES[name] is CORPUS] == []


def test_kernel_cache_key_covers_modules_with_kernels(monkeypatch):
    original_directory = kernels.get_cache_directory()
    read_bytes = Path.read_bytes
    import_statement = f"from {kernels.__name__} import".encode()

    def read_edited_bytes(path):
        data = read_bytes(path)
        is_edited = import_statement in data and path != Path(kernels.__file__)
        return data + b"# edited" if is_edited else data

    monkeypatch.setattr(Path, "read_bytes", read_edited_bytes)
    assert kernels.get_cache_directory.__wrapped__() != original_directory


def test_tmx_metadata_and_markup_are_exported(run_command, workspace, golden_directory):
    run_command("memory export memory exported.tmx")
    expected = (golden_directory / "unit.tmx").read_text("utf-8").strip()
    assert expected in (workspace / "exported.tmx").read_text("utf-8")


def test_terms_are_preserved(workspace):
    with SQLiteMemoryReader(workspace / "memory") as memory:
        actual = {
            (term.source, term.target, term.forbidden, term.note) for term in memory.get_terms()
        }
    assert actual == {("lid", "tapa", False, "of the scanner"), ("lid", "tapadera", True, "")}


def test_alignment_review_is_preserved(workspace):
    with SQLiteMemoryReader(workspace / "memory") as memory:
        rows = load_review_rows(memory)
    assert [row.status for row in rows] == ["sure", "likely", "doubtful", "accepted", "dropped"]
    row = rows[1]
    actual = row.document, row.source, row.target, row.is_prioritized
    assert actual == ("old.txt", ("One.", "Two."), ("Uno y dos.",), True)


def test_word_translations_are_preserved(workspace):
    assert WordTranslationStore(workspace / "reference")["lid"] == "tapa"


def test_neural_model_record_is_preserved(workspace):
    pytest.importorskip("ctranslate2")
    model = find_model(str(workspace / "neural-model"), "en", "es")
    actual = model.name, model.language_pair, model.prefix_tokens, model.suffix_tokens
    assert actual == ("example-model", "en-es", [">>spa<<"], ["</s>"])
