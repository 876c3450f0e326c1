from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from cat_tool.services.editing.project_drafts import get_engine_choice
from cat_tool.services.editing.segment_edits import confirm_segment
from cat_tool.services.projects.lifecycle import create_project, open_project
from cat_tool.ui.memory.engine_settings_dialog import EngineSettingsDialog
from cat_tool.ui.panels.translation_options import TranslationOptionsPanel
from cat_tool.ui.reports.replay_page import ReplayPage
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.memory import UnitUpdate

TIMEOUT_MS = 600_000  # the first run on a machine compiles the kernels


@pytest.fixture
def workspace(qapp, memory, tmp_path):
    document = tmp_path / "job.txt"
    document.write_text("Move the box now.\n\nMove the box today.\n", "utf-8")
    path = create_project(tmp_path / "job.catproj", [document], "en", "es", memory.directory)
    with open_project(path) as project:
        workspace = Workspace(project)
        yield workspace
        workspace.close()


def click_link(qtbot, browser, link_text):
    cursor = browser.document().find(link_text)
    cursor.setPosition(cursor.selectionStart() + 2)
    qtbot.mouseClick(
        browser.viewport(), Qt.MouseButton.LeftButton, pos=browser.cursorRect(cursor).center()
    )


def test_options_panel_lists_swaps_and_deletes_translations(qtbot, workspace, memory):
    memory.upsert_units([UnitUpdate("a", "Lift the box.", "Lift la cesta.")])
    qtbot.addWidget(sidebar := QScrollArea(widgetResizable=True))
    sidebar.setWidget(panel := TranslationOptionsPanel(workspace))
    sidebar.show()
    workspace.session.activate_row(0)
    workspace.session.edit_target("Mueva la cesta ahora.")
    workspace.phrase_highlighted.emit((9, 12), (9, 14))
    qtbot.waitUntil(lambda: "16 pairs" in panel.text_view.toPlainText(), timeout=TIMEOUT_MS)
    with qtbot.waitSignal(workspace.replacement_requested) as signal:
        panel.apply_next_option()
    assert signal.args == [(9, 14), "caja"]
    click_link(qtbot, panel.text_view, "your correction")
    assert "Lift la cesta." in panel.text_view.toPlainText()
    click_link(qtbot, panel.text_view, "forget")
    qtbot.waitUntil(lambda: "cesta" not in panel.text_view.toPlainText(), timeout=TIMEOUT_MS)
    assert "a" not in [unit.key for unit in memory.stream_own_units()]
    unit_count = memory.get_counts().unit_count
    workspace.session.edit_target("Mueva la caja ahora.")
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().accept())
    panel.delete_current_example()  # deleting an imported unit requires confirmation
    qtbot.waitUntil(lambda: memory.get_counts().unit_count == unit_count - 1, timeout=TIMEOUT_MS)
    qtbot.waitUntil(
        lambda: workspace.tasks.is_idle, timeout=TIMEOUT_MS
    )  # the panel reloads its options


def test_replay_page_shows_edit_rates_with_and_without_adaptation(qtbot, workspace):
    qtbot.addWidget(page := ReplayPage(workspace))
    page.replay_project()
    qtbot.waitUntil(lambda: "no confirmed" in page.status.text())
    for number, time in (1, "ahora"), (2, "hoy"):
        confirm_segment(
            workspace.project,
            workspace.project.get_segment_by_number(number).id,
            f"Mueva la cesta {time}.",
        )
    page.replay_project()
    qtbot.waitUntil(lambda: "Segments replayed" in page.status.text(), timeout=TIMEOUT_MS)
    assert [figure.text() for figure in page.metric_labels] == ["20%", "10%", "1 of 2", "1 of 2"]


def test_engine_dialog_reports_missing_dictionary_and_saves_selection(qtbot, workspace, tmp_path):
    qtbot.addWidget(parent := QWidget())
    dialog = EngineSettingsDialog(workspace, parent)
    dialog.engine_buttons["dictionary"].click()
    qtbot.waitUntil(lambda: "No dictionary from en to es" in dialog.status.text())
    assert "--" not in dialog.status.text()
    assert not dialog.accept_button.isEnabled()
    dialog.add_dictionary(tmp_path / "words.tsv")
    qtbot.waitUntil(lambda: "words.tsv: " in dialog.status.text(), timeout=TIMEOUT_MS)
    (tmp_path / "words.tsv").write_text("dog\tperro\n", "utf-8")
    dialog.add_dictionary(tmp_path / "words.tsv")
    qtbot.waitUntil(lambda: dialog.status.text() == "Ready, with words.", timeout=TIMEOUT_MS)
    dialog.accept_button.click()
    assert get_engine_choice(workspace.project).engine_id == "dictionary"
    assert Path(get_engine_choice(workspace.project).dictionary_path).is_file()


def test_engine_dialog_lists_plugins_and_activates_selected_plugin(
    qtbot, workspace, example_plugin, read_engine_calls, install_plugin
):
    install_plugin("broken_engine", "import missing_module", {"broken": "broken_engine:FACTORY"})
    qtbot.addWidget(parent := QWidget())
    dialog = EngineSettingsDialog(workspace, parent)
    dialog.engine_buttons["broken"].click()
    qtbot.waitUntil(lambda: "No module named 'missing_module'" in dialog.status.text())
    assert not dialog.accept_button.isEnabled()
    dialog.engine_buttons["scripted"].click()
    dialog.option_fields["capabilities"].setText("many")
    qtbot.waitUntil(lambda: "invalid option" in dialog.status.text())
    assert dialog.engine_buttons["wordlist"].text() == "Word list"
    dialog.engine_buttons["wordlist"].click()
    qtbot.waitUntil(dialog.accept_button.isEnabled)
    dialog.accept_button.click()
    future = workspace.engine.client.draft("The dog eats.")
    qtbot.waitUntil(future.done, timeout=TIMEOUT_MS)
    assert future.result().origin == "wordlist"
    assert "perro come" in future.result().text
