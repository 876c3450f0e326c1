import os
import signal
import sys
import time

import pytest

from cat_tool.core.errors import UserError
from cat_tool.drafting.client import DraftClient
from cat_tool.drafting.settings import PipelineConfig
from translations_db.records.memory import UnitUpdate

TIMEOUT_SECONDS = 600  # the first run on a machine compiles the kernels


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def states():
    return []


@pytest.fixture
def client(memory, states):
    client = DraftClient(PipelineConfig(memory.directory), states.append)
    yield client
    client.close(wait=True)


def get_draft_text(client):
    return client.draft("Move the box now.").result(TIMEOUT_SECONDS).text


def test_foreground_requests_bypass_startup_and_background_queue(client):
    completion_order = []
    drafts = [
        client.draft(f"Move the box now, {letter}.", background=True) for letter in "abcdefgh" * 20
    ]
    for draft in drafts:
        draft.add_done_callback(lambda _: completion_order.append("draft"))
    assert client.matches("Open the door now.").result(TIMEOUT_SECONDS)[0].score == 100
    assert not completion_order
    drafts[0].result(TIMEOUT_SECONDS)
    client.complete("Move the box now.", "Mu").add_done_callback(
        lambda _: completion_order.append("completion")
    )
    finished_count = len(completion_order)
    wait_until(lambda: len(completion_order) > len(drafts))
    assert completion_order.index("completion") <= finished_count + 1


def test_units_from_other_process_persist_across_rebuild_and_crash(client, memory, states):
    assert get_draft_text(client) == "Mueva la caja ahora."
    client.train(tune=False)
    wait_until(lambda: states[-1].activity == "training")
    memory.upsert_units([UnitUpdate("a", "Lift the box.", "Lift la cesta.")])
    version = states[-1].model_version
    while states[-1].model_version == version:
        assert get_draft_text(client) == "Mueva la cesta ahora."
        time.sleep(0.1)
    os.kill(client.process.pid, signal.SIGTERM)
    assert get_draft_text(client) == "Mueva la cesta ahora."


def test_training_starts_automatically_and_can_be_cancelled(client, memory, states):
    get_draft_text(client)
    # Enough units that training takes longer than the state polling interval.
    source, target = "Move the box and open the lid, " * 4, "Mueva la caja y abra la tapa, " * 4
    memory.upsert_units([UnitUpdate(str(i), f"{source}{i}.", f"{target}{i}.") for i in range(1000)])
    wait_until(lambda: states[-1].activity == "training")
    version = states[-1].model_version
    client.cancel_training()
    wait_until(lambda: not states[-1].activity)
    assert (states[-1].model_version, states[-1].warning_message) == (version, "")


@pytest.mark.skipif(sys.platform == "win32", reason="stops the process with a POSIX signal")
def test_unresponsive_process_is_restarted(memory):
    client = DraftClient(PipelineConfig(memory.directory), timeout_seconds=3)
    try:
        client.matches("Open the door now.").result(TIMEOUT_SECONDS)
        os.kill(stopped_pid := client.process.pid, signal.SIGSTOP)
        assert client.matches("Open the door now.").result(TIMEOUT_SECONDS)
        assert client.process.pid != stopped_pid
    finally:
        client.close(wait=True)


def test_missing_memory_is_named_in_error(tmp_path):
    client = DraftClient(PipelineConfig(tmp_path / "gone"))
    with pytest.raises(UserError, match="gone: there is no such memory"):
        client.draft("Hello.").result(TIMEOUT_SECONDS)
    client.close(wait=True)
