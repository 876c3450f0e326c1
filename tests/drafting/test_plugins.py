import json
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group
from cat_tool.drafting.client import DraftClient
from cat_tool.drafting.engine_api import Capability
from cat_tool.drafting.registry import get_factory, list_engine_ids
from cat_tool.drafting.settings import EngineSelection, PipelineConfig

TIMEOUT_SECONDS = 600  # the first run on a machine compiles the kernels


def create_selection(engine_id="scripted", capabilities=Capability.NONE, failure=""):
    options = {"capabilities": str(capabilities.value), "failure": failure}
    return EngineSelection(engine_id, options=options)


def build_translate_request(source, **fields):
    return {"op": "translate", "source": source, **fields}


def run_command(*arguments, text=None):
    return CliRunner().invoke(root_group, list(map(str, arguments)), text, catch_exceptions=False)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_example_plugin_drafts_project_and_adapts_to_correction(
    example_plugin, create_memory, tmp_path
):
    memory, project, document = create_memory("m"), tmp_path / "a.catproj", tmp_path / "a.txt"
    assert "wordlist" in run_command("translate", "--help").stdout
    result = run_command(
        "translate", memory.directory, "--engine", "wordlist", text="The dog eats."
    )
    assert result.stdout == "El perro come.\n"
    document.write_text("The dog eats.\n\nThe cat sees the dog.\n")
    run_command(
        "new", project, "--from", "en", "--to", "es", "--memory", memory.directory, document
    )
    run_command("draft", project, "--engine", "wordlist")
    run_command("confirm", project, 1, "El chucho come.")
    run_command("draft", project)
    rows = json.loads(run_command("segments", project, "--json").stdout)
    assert (rows[1]["draft"], rows[1]["origin"]) == ("El gato ve el chucho.", "wordlist")


@pytest.mark.parametrize("name", ["NONE", "TERMS", "MATCHES", "CONTEXT", "PREFIX"])
def test_request_has_fields_of_declared_capabilities_only(
    read_engine_calls, create_memory, send_requests, name
):
    memory = create_memory("m", [("The dog eats meat here.", "El can come carne.")])
    memory.upsert_term("dog", "can")
    source = "The dog eats meat now."
    request = {"op": "complete", "source": source, "prefix": "El "}
    request["previous"] = "The dog eats meat here."
    send_requests(memory, request, selection=create_selection(capabilities=Capability[name]))
    [received] = read_engine_calls("request")
    actual = {
        "TERMS": [term[:2] for term in received["terms"]],
        "MATCHES": [match[1] for match in received["matches"]],
        "CONTEXT": [text for text in received["context"] if text],
        "PREFIX": [received["target_prefix"]] if received["target_prefix"] else [],
    }
    expected = {
        "TERMS": [[[4, 7], "can"]],
        "MATCHES": ["El can come carne."],
        "CONTEXT": ["The dog eats meat here.", "El can come carne."],
        "PREFIX": ["El "],
    }
    assert actual == {key: value if key == name else [] for key, value in expected.items()}


def test_inline_codes_capability_preserves_engine_tag_positions(
    read_engine_calls, create_memory, send_requests
):
    selection = create_selection(capabilities=Capability.INLINE_CODES)
    [response] = send_requests(
        create_memory("m"), build_translate_request("The <1>dog</1> eats."), selection=selection
    )
    assert read_engine_calls("request")[0]["source"] == "The <1>dog</1> eats."
    assert response["text"] == "El <1>perro</1> come."


def test_adaptive_engine_receives_memory_changes(read_engine_calls, create_memory, send_requests):
    learn = {"op": "learn", "id": "a", "source": "No.", "target": "Nunca."}
    request, forget = build_translate_request("The dog eats."), {"op": "forget", "id": "a"}
    memory = create_memory("m", [("Yes.", "Sí.")])
    send_requests(memory, request, learn, request, forget, request, selection=create_selection())
    assert read_engine_calls("learned") == [["Sí."], ["Nunca."], []]
    assert read_engine_calls("forgotten") == [[], [], [2]]


@pytest.mark.parametrize(
    ("selection", "warning", "next_origin"),
    [
        (create_selection(), "", "scripted"),
        (create_selection(failure="exception"), "Scripted: failed (ValueError: bad", "scripted"),
        (create_selection(failure="exit"), "Scripted: failed (SystemExit", "scripted"),
        (create_selection(failure="type"), "Scripted: failed (TypeError", "scripted"),
        (create_selection(failure="user_error"), "Start the server.", "phrase"),
        (create_selection("timeout", failure="wait"), "Timeout: timed out after 1", "phrase"),
        (EngineSelection("scripted", options={"capabilities": "x"}), "Scripted: invalid", "phrase"),
        (EngineSelection("removed"), "The engine removed is not installed", "phrase"),
    ],
)
def test_engine_failure_falls_back_to_phrase_origin(
    read_engine_calls, memory, send_requests, selection, warning, next_origin
):
    requests = (
        build_translate_request("Move the boom now."),
        {"op": "state"},
        build_translate_request("The dog eats."),
    )
    fallback, state, next_response = send_requests(memory, *requests, selection=selection)
    assert (fallback["text"], fallback["origin"]) == ("Mueva la boom ahora.", "phrase")
    assert state["notice"].startswith(warning) if warning else not state["notice"]
    assert next_response["origin"] == next_origin


@pytest.mark.parametrize(
    "code", ["import missing_module", "raise SystemExit", "FACTORY = 1", "def"]
)
def test_plugin_load_error_is_reported_and_isolated(install_plugin, memory, code):
    names = "broken", "exact", "dictionary"
    install_plugin("broken_engine", code, dict.fromkeys(names, "broken_engine:FACTORY"))
    assert "exact" not in list_engine_ids()
    assert get_factory("dictionary").display_name == "A dictionary"
    result = run_command(
        "translate", memory.directory, "--engine", "broken", text="Move the box now."
    )
    assert result.stdout == "Mueva la caja ahora.\n"
    assert result.stderr.startswith("The engine broken cannot be loaded")


def test_unknown_engine_option_is_usage_error(read_engine_calls, memory):
    result = run_command("translate", memory.directory, "--engine=scripted", "--engine-option=a=1")
    assert result.exit_code == 2
    assert "scripted expects capabilities=VALUE, failure=VALUE" in result.stderr


LONG_SOURCE = "The dog eats. " * 20 + "The <1>dog</1> sleeps. " + "The dog eats. " * 19 + "The dog."
LONG_TARGET = (
    "El perro come. " * 20 + "El <1>perro</1> duerme. " + "El perro come. " * 19 + "El perro."
)


def test_long_segment_keeps_tags_and_alignment(read_engine_calls, create_memory, send_requests):
    [response] = send_requests(
        create_memory("m"), build_translate_request(LONG_SOURCE), selection=create_selection()
    )
    assert (response["text"], response["origin"]) == (LONG_TARGET, "scripted")
    assert [[284, 287], [303, 308]] in response["links"]


@pytest.mark.parametrize(
    ("prefix", "replaced"),
    [
        ("", ""),
        ("El perro come. El per", "El perro come. El per"),
        ("El perro come. ", "El perro come. "),
        ("El perro come.", "El perro come."),
        ("Come el can.  El pe", "El perro come. El pe"),
        (LONG_TARGET[:400], LONG_TARGET[:400]),
    ],
)
def test_long_segment_is_completed(
    read_engine_calls, create_memory, send_requests, prefix, replaced
):
    request = {"op": "complete", "source": LONG_SOURCE, "prefix": prefix}
    [response] = send_requests(create_memory("m"), request, selection=create_selection())
    assert response["text"] == prefix + LONG_TARGET.removeprefix(replaced)


def test_long_segment_has_phrase_origin_if_any_chunk_fails(
    read_engine_calls, create_memory, send_requests
):
    source = LONG_SOURCE.replace("sleeps", "boom")
    [response] = send_requests(
        create_memory("m"), build_translate_request(source), selection=create_selection()
    )
    assert (response["text"], response["origin"]) == (source, "phrase")


def test_cancel_message_interrupts_running_request(read_engine_calls, memory):
    code = "from cat_tool.cli.main import main; main()"
    arguments = "serve", memory.directory, "--engine=scripted", "--engine-option=failure=wait"
    command = [sys.executable, "-c", code, *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        print(
            json.dumps(build_translate_request("boom", request_id=7)), file=server.stdin, flush=True
        )
        wait_until(lambda: read_engine_calls("request"))
        requests = {"op": "cancel", "request_id": 7}, build_translate_request("The dog eats.")
        output, _ = server.communicate("".join(json.dumps(line) + "\n" for line in requests))
    cancelled, acknowledgement, next_response = map(json.loads, output.splitlines())
    assert (cancelled, acknowledgement) == ({"error": "the request was cancelled"}, {})
    assert next_response["origin"] == "scripted"
    assert read_engine_calls("cancelled") == [True]


def test_client_cancels_slow_request_without_restarting_process(read_engine_calls, memory):
    client = DraftClient(
        PipelineConfig(memory.directory, selection=create_selection(failure="wait")), None, 5
    )
    try:
        future = client.draft("boom")
        wait_until(lambda: read_engine_calls("request"))
        process_id = client.process.pid
        time.sleep(6)
        assert future.cancel()
        assert client.draft("The dog eats.").result(TIMEOUT_SECONDS).origin == "scripted"
        assert (read_engine_calls("cancelled"), client.process.pid) == ([True], process_id)
    finally:
        client.close(wait=True)
