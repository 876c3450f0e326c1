"""The LLM engine through the pipeline, the command line and the draft source dialog."""

import json

import pytest
from click.testing import CliRunner
from PySide6.QtWidgets import QWidget

from cat_tool.cli.draft import run_draft
from cat_tool.drafting.client import DraftClient
from cat_tool.drafting.engines.llm.options import LLMOptions
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.settings import EngineSelection, PipelineConfig
from cat_tool.services.editing.project_drafts import get_engine_choice
from cat_tool.services.projects.lifecycle import create_project, open_project
from cat_tool.services.training.llm_profiles import load_llm_options
from cat_tool.ui.memory.engine_settings_dialog import EngineSettingsDialog
from cat_tool.ui.memory.llm_settings_form import LLMSettingsForm
from cat_tool.ui.workspace.workspace import Workspace
from testing.llm_server import STALL, run_mock_server

TIMEOUT_MS = 600_000  # the first run on a machine compiles the kernels


@pytest.fixture
def server():
    with run_mock_server() as server:
        yield server


@pytest.fixture
def create_job(tmp_path):
    def create_project_file(name, memory):
        (document := tmp_path / "job.txt").write_text("Move the box now.\n", "utf-8")
        return create_project(
            tmp_path / f"{name}.catproj", [document], "en", "es", memory.directory
        )

    return create_project_file


@pytest.fixture
def workspace(qapp, memory, create_job):
    with open_project(create_job("job", memory)) as project:
        workspace = Workspace(project)
        yield workspace
        workspace.close()


@pytest.fixture
def pipeline(memory, server):
    selection = EngineSelection("llm", options={"url": server.url, "instructions": "Be formal."})
    with TranslationPipeline(PipelineConfig(memory.directory, selection=selection)) as pipeline:
        yield pipeline


def test_pipeline_sends_context_and_enforces_terms_and_tags(memory, server, pipeline):
    memory.upsert_term("box", "arca")
    draft = pipeline.draft_segment("Move the <1>box</1> now.", "Open the door today.")
    assert (draft.origin, draft.text) == ("llm", "Mueva la <1>arca</1> ahora.")
    system_message, user_message = (message["content"] for message in server.bodies[0]["messages"])
    assert system_message.endswith("Be formal.")
    data = json.loads(user_message)
    assert len(data.pop("matches")) == 3
    assert data == {
        "required_terms": [{"source": "box", "target": "arca"}],
        "previous_segment": {"source": "Open the door today.", "target": "Abra la puerta hoy."},
        "source": "Move the box now.",
    }


def test_rejected_response_falls_back_for_one_segment(server, pipeline):
    server.set_answers("I'm sorry, but I cannot help you with that request.")
    assert pipeline.draft_segment("Move the box now.").origin == "phrase"
    server.set_answers("Mueva la caja hoy.")
    assert pipeline.draft_segment("Move the box today.").origin == "llm"


def test_foreground_request_preempts_background_generation(memory, server):
    server.set_answers(STALL, "Mueva la caja ahora.")
    selection = EngineSelection("llm", options={"url": server.url})
    client = DraftClient(PipelineConfig(memory.directory, selection=selection))
    try:
        draft = client.draft("Move the box now.", background=True)
        while not server.stalled.wait(0.1):
            assert not draft.done()
        assert client.complete("Open the door now.", "Ab").result(30) == "Abra la puerta ahora."
        assert server.disconnected.wait(30)
        assert (draft.result(30).origin, len(server.bodies)) == ("llm", 2)
    finally:
        client.close(wait=True)


def test_draft_command_stores_server_outside_project_file(memory, server, create_job):
    path = create_job("job", memory)
    arguments = [str(path), "--engine", "llm", "--llm-url", server.url, "--llm-model", "small"]
    assert CliRunner().invoke(run_draft, arguments, catch_exceptions=False).exit_code == 0
    with open_project(path) as project:
        segment = project.get_segment_by_number(1)
        assert (segment.origin, segment.draft) == ("llm", "Mueva la caja ahora.")
        assert get_engine_choice(project).options == {"url": server.url, "model": "small"}
    assert server.url.encode() not in path.read_bytes()


def test_dialog_lists_models_and_saves_options_for_one_client(
    qtbot, workspace, server, memory, create_memory, create_job
):
    server.model_names = ["large", "small"]
    qtbot.addWidget(parent := QWidget())
    dialog = EngineSettingsDialog(workspace, parent)
    dialog.engine_buttons["llm"].click()
    form = dialog.llm_form
    qtbot.keyClicks(form.url_field, server.url)
    qtbot.waitUntil(lambda: "Enter the address" in dialog.status.text())
    assert server.request_count == 0
    form.connect_button.click()
    qtbot.waitUntil(lambda: form.model_box.count() == 2 and "Choose one" in dialog.status.text())
    assert not dialog.accept_button.isEnabled()
    form.model_box.setCurrentIndex(1)
    form.model_box.activated.emit(1)
    qtbot.waitUntil(lambda: dialog.status.text() == "Ready, with small.")
    form.instructions_field.setPlainText("Be formal.")
    dialog.accept_button.click()
    future = workspace.engine.client.draft("Move the box now.")
    qtbot.waitUntil(future.done, timeout=TIMEOUT_MS)
    assert (future.result().origin, server.bodies[0]["model"]) == ("llm", "small")
    with open_project(create_job("same_client", memory)) as project:
        assert load_llm_options(project) == LLMOptions(server.url, "small", "Be formal.")
    with open_project(create_job("other_client", create_memory("other"))) as project:
        assert load_llm_options(project) == LLMOptions()


def test_form_discards_confirmation_when_address_changes(qtbot, workspace, server):
    server.model_names = ["large:cloud"]
    qtbot.addWidget(form := LLMSettingsForm(workspace))
    qtbot.keyClicks(form.url_field, server.url)
    form.connect_button.click()
    qtbot.waitUntil(lambda: not form.remote_checkbox.isHidden())
    assert "confirmed_origin" not in form.get_options()
    form.remote_checkbox.click()
    assert form.get_options()["confirmed_origin"] == server.url
    qtbot.keyClicks(form.url_field, "/")
    assert form.get_options() == {}
    qtbot.waitUntil(lambda: workspace.tasks.is_idle)
