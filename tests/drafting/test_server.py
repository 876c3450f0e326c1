import shutil

import pytest

from cat_engine.engine import Engine
from cat_tool.drafting.model_builder import get_model_store
from translations_db.records.memory import ImportedUnit, UnitUpdate, compute_context_hash

TRANSLATE_REQUEST = {"op": "translate", "source": "Move the box now."}
LEARN_REQUEST = {"op": "learn", "id": "a", "source": "Lift the box.", "target": "Lift la cesta."}


def build_translate_request(source, **fields):
    return {"op": "translate", "source": source, **fields}


def test_imported_memory_drafts_without_explicit_training(memory, send_requests):
    [response] = send_requests(memory, build_translate_request("Move the <1>box</1> now."))
    assert (response["text"], response["origin"]) == ("Mueva la <1>caja</1> ahora.", "phrase")
    assert [[9, 12], [9, 13]] in response["links"]


def test_empty_memory_learns_from_first_unit(create_memory, send_requests):
    learn_request = {"op": "learn", "id": 1, "source": "Open the cover.", "target": "Abra la tapa."}
    request = build_translate_request("Open the cover again.")
    before, _, after = send_requests(create_memory("empty"), request, learn_request, request)
    assert before["text"] == "Open the cover again."
    assert after["text"].startswith("Abra la tapa")


def test_learned_unit_is_persisted_replaced_and_deleted(memory, send_requests):
    before, _, learned = send_requests(memory, TRANSLATE_REQUEST, LEARN_REQUEST, TRANSLATE_REQUEST)
    assert "cesta" in learned["text"]
    assert [unit.target for unit in memory.stream_own_units() if unit.key == "a"] == [
        "Lift la cesta."
    ]
    update_request = LEARN_REQUEST | {"target": "Lift la urna."}
    restarted, _, replaced, _, forgotten = send_requests(
        memory,
        TRANSLATE_REQUEST,
        update_request,
        TRANSLATE_REQUEST,
        {"op": "forget", "id": "a"},
        TRANSLATE_REQUEST,
    )
    assert restarted["text"] == learned["text"]
    assert "urna" in replaced["text"]
    assert forgotten == before


def test_learn_request_updates_model_checkpoint(memory, send_requests):
    send_requests(memory, TRANSLATE_REQUEST)
    send_requests(memory, LEARN_REQUEST)
    assert Engine(get_model_store(memory.directory).get_current_directory()).lesson_count == 1


def test_deleted_unit_is_absent_from_drafts_matches_and_concordance(memory, send_requests):
    source = LEARN_REQUEST["source"]
    requests = (
        build_translate_request(source),
        {"op": "match", "source": source},
        {"op": "concordance", "query": "cesta", "in_target": True},
    )
    assert all(
        "cesta" in str(response) for response in send_requests(memory, LEARN_REQUEST, *requests)[1:]
    )
    memory.delete_units([unit.id for unit in memory.stream_own_units() if unit.key == "a"])
    assert "cesta" not in str(send_requests(memory, *requests))


@pytest.mark.parametrize(
    ("source", "previous", "text", "origin", "score"),
    [
        ("Wait <1>10</1> seconds.", "Stop.", "Espere <1>10</1> segundos.", "context", 101),
        ("Wait <1>10</1> seconds.", "Go.", "Espere <1>10</1> segundos.", "exact", 100),
        ("Wait <3>15</3> seconds.", None, "Espere <3>15</3> segundos.", "fuzzy", 99),
        ("Wait 10 seconds.", None, "Espere 10 segundos.", "fuzzy", 99),
        ("<1/>Open the door now.", None, "<1/>Abra la puerta ahora.", "fuzzy", 99),
    ],
)
def test_translate_returns_best_match(memory, send_requests, source, previous, text, origin, score):
    texts = "Wait <1>10</1> seconds.", "Espere <1>10</1> segundos."
    memory.upsert_units([UnitUpdate("w", *texts, context=compute_context_hash("Stop."))])
    [response] = send_requests(memory, build_translate_request(source, previous=previous))
    assert (response["text"], response["origin"], response["score"]) == (text, origin, score)


def test_translate_ignores_match_with_spelled_out_number(create_memory, send_requests):
    memory = create_memory("m", [("Wait 10 seconds.", "Espere diez segundos.")])
    [response] = send_requests(memory, build_translate_request("Wait 15 seconds."))
    assert response["origin"] == "phrase"
    assert "15" in response["text"]


def test_background_units_are_excluded_from_matches(memory, send_requests):
    memory.import_units([ImportedUnit("Public text.", "Texto público.")], background=True)
    draft, match_response = send_requests(
        memory, build_translate_request("Public text."), {"op": "match", "source": "Public text."}
    )
    assert (draft["origin"], match_response["matches"]) == ("phrase", [])


def test_matches_are_sorted_by_descending_score(memory, send_requests):
    [response] = send_requests(memory, {"op": "match", "source": "Open the door now."})
    scores = [match["score"] for match in response["matches"]]
    assert scores[:2] == [100, 75]
    assert response["matches"][0]["origin"] == "manual.tmx"


def test_reference_memory_is_searched_but_not_modified(memory, create_memory, send_requests):
    reference = create_memory("agency", [("Feed the paper.", "Cargue el papel.")])
    files = set(reference.directory.iterdir())
    requests = (
        build_translate_request("Feed the paper."),
        {"op": "match", "source": "Feed the thick paper."},
    )
    draft, match_response, _ = send_requests(
        memory, *requests, LEARN_REQUEST, reference_directories=(reference.directory,)
    )
    assert draft["text"] == "Cargue el papel."
    assert match_response["matches"][0]["memory"] == "agency"
    assert set(reference.directory.iterdir()) == files
    assert reference.get_counts().unit_count == 1


def test_translate_applies_glossary_terms(memory, send_requests):
    memory.upsert_term("box", "arca")
    assert "arca" in send_requests(memory, TRANSLATE_REQUEST)[0]["text"]


@pytest.mark.parametrize("prefix", ["", "Mue", "Mueva la <1>ca", "Xy  z\\", "Mueva <1", "語 "])
def test_completion_starts_with_exact_prefix(memory, send_requests, prefix):
    request = {"op": "complete", "source": "Move the <1>box</1> now.", "prefix": prefix}
    text = send_requests(memory, request)[0]["text"]
    assert text.startswith(prefix)
    if "Mueva la <1>caja".startswith(prefix):
        assert text == "Mueva la <1>caja</1> ahora."


def test_placeholder_separates_words_without_adding_space(memory, send_requests):
    assert (
        send_requests(memory, build_translate_request("Move the box<1/>now."))[0]["text"]
        == "Mueva la caja<1/>ahora."
    )


def test_concordance_returns_aligned_target_spans(memory, send_requests):
    hit = send_requests(memory, {"op": "concordance", "query": "tray"})[0]["hits"][0]
    assert [hit["target"][start:end] for start, end in hit["target_spans"]] == ["bandeja"]


def test_alternatives_include_unit_counts_and_examples(memory, send_requests):
    options = send_requests(memory, LEARN_REQUEST, {"op": "alternatives", "phrase": "box"})[1][
        "options"
    ]
    by_target = {option["target"]: option for option in options}
    assert by_target["caja"]["pairs"] == 16
    assert by_target["cesta"]["learned"]
    assert by_target["cesta"]["examples"][0]["source"] == "Lift the box."


def test_affected_returns_candidates_with_corrected_or_shared_words(memory, send_requests):
    request = {
        "op": "affected",
        "source": "Open the box now.",
        "draft": "Abra la caja ahora.",
        "target": "Abra la cesta ahora.",
        "candidates": ["Clean the door.", "Count all boxes.", "Open the tray now."],
    }
    assert send_requests(memory, request) == [{"positions": [1, 2]}]


@pytest.mark.parametrize(
    ("request_", "expected_error"),
    [
        (b"", "not valid UTF-8 JSON"),
        (b'{"op": "\xff"}', "not valid UTF-8 JSON"),
        pytest.param(b"[" * 100_000, "not valid UTF-8 JSON", id="deep"),
        pytest.param(b" " * (17 << 20), "exceeds the limit of 16 MB", id="long"),
        (b"[]", "not a JSON object"),
        ({"op": "dance"}, "expected one of"),
        ({"op": "translate"}, 'field "source": missing'),
        (build_translate_request(7), 'field "source": expected str, got int'),
        (build_translate_request("\ud800"), "surrogate"),
        (build_translate_request("a" * 50_001), "length <= 50000"),
        (LEARN_REQUEST | {"target": " "}, "empty"),
    ],
)
def test_invalid_request_returns_error_and_server_continues(
    memory, send_requests, request_, expected_error
):
    error_response, next_response = send_requests(
        memory, request_, build_translate_request("Open the door now.")
    )
    assert expected_error in error_response["error"]
    assert next_response["text"] == "Abra la puerta ahora."


@pytest.mark.parametrize("corruption", ["deleted", "truncated", "zeroed"])
def test_corrupt_derived_files_are_rebuilt(memory, send_requests, corruption):
    requests = TRANSLATE_REQUEST, {"op": "match", "source": "Open the lid now."}
    expected = send_requests(memory, *requests)
    for directory in memory.directory / "engine", memory.directory / "matches":
        for path in [path for path in directory.glob("*/**/*") if path.is_file()]:
            data = path.read_bytes()
            path.write_bytes(
                data[: len(data) // 2] if corruption == "truncated" else bytes(len(data))
            )
        if corruption == "deleted":
            shutil.rmtree(directory)
    assert send_requests(memory, *requests) == expected


def test_model_copied_from_other_memory_is_ignored(memory, create_memory, send_requests):
    send_requests(memory, TRANSLATE_REQUEST)
    other_memory = create_memory("other", [("Yes.", "Sí.")])
    shutil.copytree(memory.directory / "engine", other_memory.directory / "engine")
    assert "caja" not in send_requests(other_memory, TRANSLATE_REQUEST)[0]["text"]
    assert (
        get_model_store(other_memory.directory).get_current_directory().name
        != get_model_store(memory.directory).get_current_directory().name
    )
