import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cat_tool.drafting.engine_api import DocumentContext, LanguagePair, TranslationRequest
from cat_tool.drafting.engines.llm.answers import extract_translation, is_plausible_translation
from cat_tool.drafting.engines.llm.prompt import build_messages

SOURCE, TARGET = "Open the valve.", "Abra la válvula."
FRAGMENTS = st.sampled_from(
    ["<|im_end|>", "</s>", "[INST]", "<think>", "</think>", '{"translation":', "```", *'"\\\n<[:']
)
TEXTS = st.lists(FRAGMENTS | st.text(max_size=5), max_size=8).map("".join)


def create_request(source, target_lang="es", **fields):
    return TranslationRequest(
        source=source, language_pair=LanguagePair("en", target_lang), **fields
    )


@pytest.mark.parametrize(
    "answer",
    [
        " Abra la válvula.\n",
        '{"translation": "Abra la v\\u00e1lvula."}',
        'Sure!\n```json\n{ "translation": "Abra la válvula." }\n```\nAnything else?',
        "```\nAbra la válvula.\n```",
        '<think>Perhaps {"translation": "No."}</think>\n\nAbra la válvula.',
        "It is an imperative.</think>Abra la válvula.",
        'Sure! Here is the Spanish translation: "Abra la válvula."',
        "In Spanish:\n\n«Abra la válvula.»\n\nNote: this is formal.",
        "**Traducción:** Abra la válvula.",
        "Abra la válvula. (Note: formal register.)",
    ],
)
def test_extraction_removes_wrappers(answer):
    assert extract_translation(answer, SOURCE) == TARGET


@pytest.mark.parametrize(
    "answer",
    [
        "<think>The user wants",
        '{"translation": "Abra la',
        '{"translation": ["Abra"]}',
        '{"source": "Open the valve."}',
        "Abra la válvula.\nAbre la válvula.",
    ],
)
def test_extraction_rejects_incomplete_or_ambiguous_response(answer):
    assert extract_translation(answer, SOURCE) == ""


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ('"Open it."', "«Ábrala.»"),
        ("Translation: two days", "Traducción: dos días"),
        ("Open it (note the arrow)", "Ábrala (note la flecha)"),
        ("Type </think> here.", "Escriba </think> aquí."),
        ("One\nTwo", "Uno\nDos"),
        ("{name} left.", "{name} salió."),
        ("Yes or no", '"Sí" o "no"'),
    ],
)
def test_extraction_keeps_document_content(source, target):
    assert extract_translation(target, source) == target


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Abra la válvula antes de arrancar la bomba.", True),
        ("Open the valve before you start the pump!", False),
        ("I'm sorry, but I cannot help you with that request.", False),
        ("Cierre primero todas las puertas.", False),
        ("Abra la válvula. " * 10, False),
        ("Sí.", False),
    ],
)
def test_plausibility_rejects_copies_refusals_and_wrong_lengths(text, expected):
    context = DocumentContext("Close all doors first.", "Cierre primero todas las puertas.")
    request = create_request("Open the valve before you start the pump.", context=context)
    assert is_plausible_translation(text, request) is expected


def test_plausibility_rejects_reply_to_question():
    request = create_request("What is the capital of France?")
    assert not is_plausible_translation("París", request)
    assert is_plausible_translation("¿Cuál es la capital de Francia?", request)


def test_plausibility_accepts_names_and_dense_scripts():
    assert is_plausible_translation("Visual Studio", create_request("Visual Studio"))
    source = "Open the valve completely before you start the circulation pump again."
    assert is_plausible_translation("重启循环泵前请完全打开阀门。", create_request(source, "zh"))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS)
def test_source_round_trips_as_data_without_control_tokens(source):
    system_message, user_message = build_messages(create_request(source), "")
    assert system_message == build_messages(create_request(SOURCE), "")[0]
    assert json.loads(user_message["content"]) == {"source": source}
    assert not any(token in user_message["content"] for token in ("<|", "</s>", "[INST]"))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS)
def test_extraction_returns_one_printable_line(answer):
    assert not {*"\n\r\0"} & {*extract_translation(answer, SOURCE)}
