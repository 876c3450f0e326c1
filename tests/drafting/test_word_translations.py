import pytest

from cat_tool.core.cancellation import CancellationToken
from cat_tool.drafting.word_translations import WordTranslationStore

SPANISH = {"old": "Viejo", "file": "lima", "zorbatin": "Zorbatin", "before": "antes\tde\n"}


@pytest.fixture
def translations_path(tmp_path):
    (tmp_path / "engine").mkdir()
    return tmp_path / "engine" / "glosses.tsv"


def collect_translations(directory, *sources, engine_id="first", dictionary=SPANISH):
    store, requested_words = WordTranslationStore(directory), []

    def translate_words(words, _):
        requested_words.extend(words)
        return [dictionary.get(word, "") for word in words]

    store.set_translator(engine_id, translate_words)
    for source in sources:
        store.collect_translations(source, CancellationToken())
    return store, requested_words


def test_store_persists_only_words_of_confirmed_sources(tmp_path, translations_path):
    reader = WordTranslationStore(tmp_path)
    store, _ = collect_translations(tmp_path, "An OLD file, before 2020")
    assert dict(store) == {"old": "viejo", "file": "lima", "before": "antes de"}
    assert not translations_path.exists()
    store.store_translations(["The file before."])
    assert dict(reader) == {"file": "lima", "before": "antes de"}
    store, _ = collect_translations(
        tmp_path, "file", engine_id="second", dictionary={"file": "archivo"}
    )
    store.store_translations(["A file"])
    assert reader["file"] == "lima archivo"


def test_word_is_requested_once_and_identity_translation_is_ignored(tmp_path):
    store, requested_words = collect_translations(
        tmp_path, "Zorbatin file file", "Zorbatin: old file"
    )
    assert requested_words == ["zorbatin", "file", "old"]
    assert "zorbatin" not in store


def test_corrupt_and_truncated_lines_are_skipped(tmp_path, translations_path):
    translations_path.write_bytes(b"\xff\x00\napertium\told\tviejo\napertium\tfile\tli")
    assert dict(WordTranslationStore(tmp_path)) == {"old": "viejo"}


def test_unconfirmed_words_are_deleted_from_legacy_file(memory, send_requests):
    send_requests(memory, {"op": "learn", "id": 1, "source": "Old box.", "target": "Caja vieja."})
    path = memory.directory / "engine" / "glosses.tsv"
    path.parent.mkdir(exist_ok=True)
    path.write_text("apertium\told\tviejo\napertium\tmerger\tfusion\n")
    send_requests(memory, {"op": "translate", "source": "Move the box now."})
    assert dict(WordTranslationStore(memory.directory)) == {"old": "viejo"}
