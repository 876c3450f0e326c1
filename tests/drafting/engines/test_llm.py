import json
import os
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import EngineUnavailableError, InvalidInputError
from cat_tool.drafting.engine_api import FuzzyMatch, LanguagePair, TranslationRequest
from cat_tool.drafting.engines.llm.chat_client import API_KEY_VARIABLE, ChatClient
from cat_tool.drafting.engines.llm.engine import LLMEngine
from cat_tool.drafting.engines.llm.options import LLMOptions, parse_server_url
from cat_tool.drafting.engines.llm.prompt import RESPONSE_FORMAT, build_messages
from testing.llm_server import STALL, run_mock_server

SOURCE, TARGET = "Move the box now.", "Mueva la caja ahora."
REAL_SERVER_URL = os.environ.get("CAT_TOOL_TEST_LLM_URL", "")
requires_real_server = pytest.mark.skipif(
    not REAL_SERVER_URL, reason="CAT_TOOL_TEST_LLM_URL does not give a llama-server's URL"
)


@pytest.fixture
def server():
    with run_mock_server() as server:
        yield server


@pytest.fixture
def engine(server):
    return LLMEngine(LLMOptions(server.url))


def create_request(source=SOURCE, **fields):
    return TranslationRequest(source=source, language_pair=LanguagePair("en", "es"), **fields)


def translate_source(engine, source=SOURCE, **fields):
    return engine.translate_segment(create_request(source, **fields), CancellationToken()).text


def test_engine_reads_streaming_and_non_streaming_responses(server, engine):
    assert translate_source(engine) == TARGET
    server.set_answers(b'{"choices": [{"message": {"content": "Abra la tapa."}}]}')
    assert translate_source(engine, "Open the cover.") == "Abra la tapa."


def test_truncated_response_is_discarded(server, engine):
    server.set_answers("Mueva la caja")
    server.finish_reason = "length"
    assert translate_source(engine) == ""


def test_completion_and_repeated_request_use_cache(server, engine):
    assert translate_source(engine, is_completion=True) == ""
    for is_completion in False, True, False:
        assert translate_source(engine, is_completion=is_completion) == TARGET
    assert len(server.bodies) == 1


def test_copied_match_with_other_polarity_is_retried_without_matches(server, engine):
    server.set_answers(TARGET, "No mueva la caja ahora.")
    matches = [FuzzyMatch(SOURCE, TARGET, 75)]
    text = translate_source(engine, "Do not move the box now.", matches=matches)
    assert text == "No mueva la caja ahora."
    assert [TARGET in body["messages"][1]["content"] for body in server.bodies] == [True, False]


def test_cancellation_disconnects_during_generation(server, engine):
    server.set_answers(STALL, TARGET)
    cancellation = CancellationToken()
    with ThreadPoolExecutor() as pool:
        future = pool.submit(engine.translate_segment, create_request(), cancellation)
        assert server.stalled.wait(30)
        cancellation.cancel()
        assert isinstance(future.exception(30), CancelledError)
    assert server.disconnected.wait(30)
    assert translate_source(engine) == TARGET


def test_busy_server_and_rejected_parameters_are_retried(server, engine):
    server.set_answers(503, 400, TARGET)
    assert translate_source(engine) == TARGET
    assert ["response_format" in body for body in server.bodies] == [True, True, False]
    server.set_answers(400)
    assert translate_source(engine, "Open the cover.") == ""


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (400, "status 400: scripted failure"),
        (401, API_KEY_VARIABLE),
        (b"<html>", "expected an OpenAI-compatible server"),
        (b'{"error": "out of memory"}', "out of memory"),
    ],
)
def test_server_failure_names_origin_and_cause(server, engine, answer, message):
    server.set_answers(answer)
    with pytest.raises(EngineUnavailableError, match=f"{server.url}.*{message}"):
        translate_source(engine)


def test_stopped_server_is_reported():
    with run_mock_server() as server:
        engine = LLMEngine(LLMOptions(server.url))
    with pytest.raises(EngineUnavailableError, match=f"No LLM server responds at {server.url}"):
        translate_source(engine)


def test_proxy_and_redirect_are_not_used(server, engine, monkeypatch):
    with run_mock_server() as other_server:
        for name in "http_proxy", "HTTP_PROXY", "all_proxy":
            monkeypatch.setenv(name, other_server.url)
        for name in "no_proxy", "NO_PROXY":
            monkeypatch.delenv(name, raising=False)
        server.redirect_url = other_server.url
        server.set_answers(307)
        with pytest.raises(EngineUnavailableError, match="status 307"):
            translate_source(engine)
        assert other_server.request_count == 0


def test_api_key_is_read_from_environment(server, engine, monkeypatch):
    monkeypatch.setenv(API_KEY_VARIABLE, "example")
    translate_source(engine)
    assert server.authorization == "Bearer example"


def test_model_name_must_resolve_to_one_local_model(server):
    server.model_names = ["small:latest", "large:7b"]
    for name in "", "missing":
        with pytest.raises(EngineUnavailableError, match="small:latest, large:7b"):
            LLMEngine(LLMOptions(server.url, name))
    assert LLMEngine(LLMOptions(server.url, "small")).model_name == "small"
    server.model_names = ["/models/small.gguf"]
    assert LLMEngine(LLMOptions(server.url)).model_name == "small.gguf"
    server.model_names = ["large:cloud"]
    with pytest.raises(InvalidInputError, match="not on this computer"):
        LLMEngine(LLMOptions(server.url))


@requires_real_server
def test_real_server_accepts_prompt_and_schema():
    client = ChatClient(parse_server_url(REAL_SERVER_URL))
    body = {
        "model": client.list_models()[0],
        "messages": build_messages(create_request(), "Be formal."),
        "response_format": RESPONSE_FORMAT,
        "temperature": 0,
        "max_tokens": 100,
    }
    assert json.loads(client.complete_chat(body, CancellationToken()))["translation"]


@requires_real_server
def test_real_server_is_usable_after_cancellation():
    engine, cancellation = LLMEngine(LLMOptions(REAL_SERVER_URL)), CancellationToken()
    source = " ".join(f"Move box {number} now." for number in range(20))
    threading.Timer(0.1, cancellation.cancel).start()
    start_time = time.monotonic()
    with pytest.raises(CancelledError):
        engine.translate_segment(create_request(source), cancellation)
    assert time.monotonic() - start_time < 2
    assert translate_source(engine) != SOURCE  # a translation, or "" for an implausible answer
