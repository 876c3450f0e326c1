import pytest

from cat_tool.core.errors import UserError
from cat_tool.drafting.engines.apertium import ApertiumEngine, find_mode_file
from cat_tool.drafting.model_builder import rebuild_model
from cat_tool.drafting.settings import EngineSelection
from translations_db.records.memory import UnitUpdate


@pytest.fixture(autouse=True)
def require_apertium():
    try:
        find_mode_file("en", "es")
    except UserError:
        pytest.skip("needs Apertium with its English-Spanish pair")


@pytest.fixture
def apertium():
    engine = ApertiumEngine("en-GB", "es")
    yield engine
    engine.release_resources()


def test_translate_text_preserves_reserved_characters_and_identifiers(apertium):
    for literal in "^ $ < > \\ @ [ ]", "/usr/share/house", "--force", "{name}", "%s", "red_car":
        assert apertium.translate_text(f"The dog\0\n{literal}") == f"El perro {literal}"


def test_missing_language_pair_is_named_in_error():
    with pytest.raises(UserError, match="language pair eng-jpn is not installed"):
        ApertiumEngine("en", "ja")


def test_learned_correction_overrides_only_corrected_word(create_memory, send_requests):
    request = {"op": "translate", "source": "You will need to install the files."}
    learn_request = {
        "op": "learn",
        "id": 1,
        "source": "Copy the files.",
        "target": "Copia los archivos.",
    }
    before, _, after = send_requests(
        create_memory("m"), request, learn_request, request, selection=EngineSelection("apertium")
    )
    assert (before["text"], before["origin"]) == ("Necesitarás instalar las limas.", "apertium")
    assert after["text"] == "Necesitarás instalar los archivos."


def test_translate_words_translates_each_word_separately(apertium):
    translations = apertium.translate_words(["old", "file", "etc", "zorbatin", "house"])
    assert [translation.lower() for translation in translations] == [
        "viejo",
        "lima",
        "etc",
        "zorbatin",
        "casa",
    ]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Open the file with the editor.", "Abre la carpeta con el editor."),
        ("Open the new file.", "Abre la carpeta nueva."),
    ],
)
def test_correction_replaces_aligned_word_despite_reordering(
    create_memory, send_requests, source, target
):
    memory, selection = create_memory("m"), EngineSelection("apertium")
    request = {"op": "translate", "source": "Delete the old file before the installation."}
    draft_request = {"op": "translate", "source": source}
    learn_request = {"op": "learn", "id": 1, "source": source, "target": target}
    before, _, _, after = send_requests(
        memory, request, draft_request, learn_request, request, selection=selection
    )
    assert "la lima vieja" in before["text"]
    assert after["text"] == before["text"].replace("lima", "carpeta")

    rebuild_model(memory.directory, progress=lambda *_: None)
    assert send_requests(memory, request, selection=selection)[0]["text"] == after["text"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("The dog eats. " * 39 + "The dog eats.", "El perro come. " * 39 + "El perro come."),
        (
            "The dog eats, " + "the dog eats, " * 39 + "the dog eats.",
            "El perro come, " + "el perro come, " * 39 + "el perro come.",
        ),
    ],
    ids=["sentences", "clauses"],
)
def test_long_segment_is_translated(create_memory, send_requests, source, expected):
    request = {"op": "translate", "source": source}
    [response] = send_requests(create_memory("m"), request, selection=EngineSelection("apertium"))
    assert (response["text"], response["origin"]) == (expected, "apertium")


def test_correction_confirmed_after_restart_replaces_aligned_word(create_memory, send_requests):
    memory, selection = create_memory("m"), EngineSelection("apertium")
    source, unconfirmed = "Open the new file.", "Delete the old file before the installation."
    draft, before = send_requests(
        memory,
        *({"op": "translate", "source": text} for text in (source, unconfirmed)),
        selection=selection,
    )
    translations_path = memory.directory / "engine" / "glosses.tsv"
    assert not translations_path.exists()
    memory.upsert_units([UnitUpdate("a", source, "Abre la carpeta nueva.", draft=draft["text"])])
    [after] = send_requests(memory, {"op": "translate", "source": unconfirmed}, selection=selection)
    assert after["text"] == before["text"].replace("lima", "carpeta")
    assert "lima" in translations_path.read_text()
    assert "installation" not in translations_path.read_text()
    send_requests(memory, {"op": "forget", "id": "a"})
    assert "lima" not in translations_path.read_text()
