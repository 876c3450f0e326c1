"""The new-project page's recommendation of a neural model, against a mock hub."""

import pytest

from cat_tool.drafting.engines.ctranslate2.models import find_model
from cat_tool.services.editing.project_drafts import get_engine_choice
from cat_tool.services.projects.lifecycle import open_project
from cat_tool.services.training.model_installation import add_model
from cat_tool.ui.projects.new_project_page import NewProjectPage
from cat_tool.ui.widgets.preferences import Preferences
from cat_tool.ui.widgets.tasks import TaskExecutor
from testing.window_driver import click_button

TIMEOUT_MS = 60_000


@pytest.fixture
def page(qtbot, tmp_path, model_hub, model_directory):
    model_hub.repositories["Helsinki-NLP/opus-mt-en-es"] = model_directory
    (tmp_path / "job.txt").write_text("Open the cover.\n")
    tasks = TaskExecutor()
    qtbot.addWidget(page := NewProjectPage(Preferences(), tasks))
    page.show()
    page.add_paths([tmp_path / "job.txt"])
    page.source.setCurrentText("English")
    page.target.setCurrentText("Spanish")
    qtbot.waitUntil(lambda: tasks.is_idle)
    yield page
    tasks.close()


def start_project(qtbot, page):
    """Click the start button, and return the new project's engine selection."""
    with qtbot.waitSignal(page.project_created, timeout=TIMEOUT_MS) as signal:
        click_button(page, "Start translating")
    with open_project(signal.args[0]) as project:
        return get_engine_choice(project)


def test_page_proposes_model_without_network_access(qtbot, page, model_hub):
    description = page.model_offer.description.text()
    assert "Helsinki-NLP/opus-mt-en-es (about 320 MB, Apache-2.0 licence)" in description
    assert start_project(qtbot, page).engine_id == "phrase"
    assert model_hub.request_paths == []


def test_project_started_during_download_uses_model(qtbot, page):
    click_button(page, "Download the model")
    selection = start_project(qtbot, page)
    assert selection.engine_id == "neural"
    assert selection.model_path == str(find_model("", "en", "es").directory)


def test_stopped_download_installs_nothing(qtbot, page, model_hub):
    model_hub.transfer_allowed.clear()
    click_button(page, "Download the model")
    click_button(page, "Start translating")
    qtbot.waitUntil(lambda: bool(model_hub.weight_offsets), timeout=TIMEOUT_MS)
    click_button(page, "Stop")
    assert page.model_offer.download_button.isVisible()
    assert start_project(qtbot, page).engine_id == "phrase"


def test_failed_download_suggests_next_model(qtbot, page, model_hub):
    offer = page.model_offer
    page.target.setCurrentText("German")
    click_button(page, "Download the model")
    qtbot.waitUntil(offer.error_label.isVisible, timeout=TIMEOUT_MS)
    assert "--" not in offer.error_label.text()
    assert "google-t5/t5-small (about 240 MB" in offer.alternative_label.text()
    assert model_hub.request_paths == ["/api/models/Helsinki-NLP/opus-mt-en-de"]
    offer.alternative_button.click()
    qtbot.waitUntil(offer.error_label.isVisible, timeout=TIMEOUT_MS)
    assert offer.error_label.text().startswith("google-t5/t5-small: the download failed")
    assert not offer.alternative_button.isVisible()


def test_model_file_installs_offline(qtbot, page, model_hub, model_directory, monkeypatch):
    path = model_directory / "model.safetensors"
    monkeypatch.setattr("cat_tool.ui.widgets.dialogs.choose_file", lambda *_: path)
    click_button(page, "Use a model file…")
    assert start_project(qtbot, page).engine_id == "neural"
    assert model_hub.request_paths == []


@pytest.mark.parametrize(("is_checked", "expected"), [(True, "neural"), (False, "phrase")])
def test_installed_model_is_preselected(qtbot, page, model_directory, is_checked, expected):
    add_model(model_directory, "en", "es")
    page.target.setCurrentText("es-MX")
    qtbot.waitUntil(page.model_offer.use_model.isVisible)
    if not is_checked:
        page.model_offer.use_model.click()
    assert start_project(qtbot, page).engine_id == expected
