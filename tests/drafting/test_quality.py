"""Quality estimates, their calibration, and the choice between a match and MT."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import CHRF

from cat_tool.drafting.messages import DraftResult
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.quality.observations import measure_similarity, read_observation
from cat_tool.drafting.settings import EngineSelection, PipelineConfig

PUMP = (
    "Always close the red valve before cleaning the pump.",
    "Cierre siempre la válvula roja antes de limpiar la bomba.",
)
SIMILAR_SOURCE = "Always close the red valve before cleaning the filter."  # an 88% match
UNKNOWN_SOURCE = "Several witnesses described what happened yesterday."


def build_translate_request(source):
    return {"op": "translate", "source": source}


def build_learn_request(key, source, target):
    return {"op": "learn", "id": key, "source": source, "target": target}


@pytest.mark.parametrize("source", [UNKNOWN_SOURCE, "Getting Started", "Hello."])
def test_untranslated_draft_is_withheld(create_memory, send_requests, source):
    [draft] = send_requests(create_memory("m"), build_translate_request(source))
    assert (draft["withheld"], draft["text"]) == (True, source)


def test_min_quality_zero_withholds_nothing(create_memory, send_requests):
    request, selection = build_translate_request(UNKNOWN_SOURCE), EngineSelection(min_quality=0)
    [draft] = send_requests(create_memory("m"), request, selection=selection)
    assert not draft["withheld"]


def test_draft_without_words_is_shown(create_memory, send_requests):
    [draft] = send_requests(create_memory("m"), build_translate_request("4.2 / 17"))
    assert not draft["withheld"]


def test_draft_from_known_phrases_is_shown(memory, send_requests):
    [draft] = send_requests(memory, build_translate_request("Move the box now."))
    assert (draft["text"], draft["withheld"]) == ("Mueva la caja ahora.", False)


def test_sentence_similar_to_confirmation_is_shown(create_memory, send_requests):
    requests = build_learn_request(1, *PUMP), build_translate_request(SIMILAR_SOURCE)
    _, draft = send_requests(create_memory("m"), *requests)
    assert draft["text"].startswith("Cierre siempre la válvula roja antes de limpiar")
    assert not draft["withheld"]


def test_calibration_persists_across_restart_and_is_reverted_by_forget(memory, send_requests):
    probe = build_translate_request("Move the box and the lamp and the cover today.")
    source = "Check the door and the tray and the box later."
    before, _, _, after = send_requests(
        memory,
        probe,
        build_translate_request(source),
        build_learn_request(1, source, "Inspecciónese todo."),
        probe,
    )
    assert after["quality"] < after["raw_quality"]
    restarted, _, restored = send_requests(memory, probe, {"op": "forget", "id": 1}, probe)
    assert (restarted, restored) == (after, before)


@pytest.mark.parametrize(
    ("machine_text", "expected_text", "expected_origin"),
    [
        ("Siempre cerca el rojo valve antes limpieza el filtro.", PUMP[1], "fuzzy"),
        (
            PUMP[1].replace("la bomba", "el filtro"),
            PUMP[1].replace("la bomba", "el filtro"),
            "phrase",
        ),
    ],
)
def test_match_ranks_above_lower_quality_mt_and_below_repaired_match(
    create_memory, machine_text, expected_text, expected_origin
):
    with TranslationPipeline(PipelineConfig(create_memory("m", [PUMP]).directory)) as pipeline:
        machine_draft = DraftResult(machine_text, "phrase")
        draft = pipeline.reviewer.review_draft(SIMILAR_SOURCE, machine_draft)
        assert (draft.text, draft.origin, draft.is_withheld) == (
            expected_text,
            expected_origin,
            False,
        )
        assert pipeline.reviewer.choose_text(SIMILAR_SOURCE, machine_draft) == expected_text


def test_match_with_opposite_polarity_ranks_below_mt(create_memory):
    source = "Never close the red valve before cleaning the pump."
    with TranslationPipeline(PipelineConfig(create_memory("m", [PUMP]).directory)) as pipeline:
        draft = DraftResult("Nunca cerca el rojo valve antes limpieza el pump.", "phrase")
        assert pipeline.reviewer.review_draft(source, draft).origin == "phrase"


@pytest.mark.parametrize(("min_score", "expected_origin"), [(88, "fuzzy"), (89, "phrase")])
def test_min_match_score_selects_match(create_memory, send_requests, min_score, expected_origin):
    request = build_translate_request(SIMILAR_SOURCE)
    selection = EngineSelection(min_match_score=min_score)
    [draft] = send_requests(create_memory("m", [PUMP]), request, selection=selection)
    assert draft["origin"] == expected_origin


def test_engine_none_drafts_and_completes_from_matches_only(create_memory, send_requests):
    responses = send_requests(
        create_memory("m", [PUMP]),
        build_translate_request(SIMILAR_SOURCE),
        build_translate_request("Close the valve."),
        {"op": "complete", "source": SIMILAR_SOURCE, "prefix": "Cierre s"},
        {"op": "complete", "source": "Close the valve.", "prefix": "Cierre"},
        selection=EngineSelection("none"),
    )
    assert [response["text"] for response in responses] == [PUMP[1], "", PUMP[1], "Cierre"]


@settings(derandomize=True, max_examples=50)
@given(*[st.text("abcé ", max_size=30)] * 2)
def test_similarity_equals_sacrebleu_chrf(draft, target):
    expected = CHRF().sentence_score(draft, [target]).score
    assert measure_similarity(draft, target, "es") == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "extras", [None, {}, {"draft_quality": 3}, {"draft_quality": {"engine": 1}}]
)
def test_read_observation_ignores_invalid_extras(extras):
    assert read_observation(extras) is None
