import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cat_tool.core.user_profile import User
from cat_tool.metrics.settings import read_settings
from cat_tool.services.editing.segment_edits import confirm_segment
from cat_tool.services.exchange.package_creation import PackageOptions, plan_package, write_package
from cat_tool.services.projects.lifecycle import open_project
from cat_tool.ui.reports.playback_dialog import PlaybackDialog
from testing import effort_data
from testing.effort_data import LoggedSegment
from testing.window_driver import (
    accept_dialog,
    click_button,
    create_file_dialog_handler,
    send_keys,
    wait_until,
)
from translations_db.effort.measurements import IntervalTotals

CORRECTED_SEGMENT = LoggedSegment(
    totals=IntervalTotals(20_000), draft="Instale el conductor.", text="Instale el controlador."
)
RUSHED_SEGMENT = LoggedSegment(
    totals=IntervalTotals(500), author="<b>b</b>", source="Wait 15 s.", draft="10 s.", text="10 s."
)


@pytest.fixture
def driver(launch_window, tmp_path):
    """Return a driver for a project without a memory, so that no engine process starts."""
    unconfirmed = [LoggedSegment(text=None, source=f"Step {number}.") for number in range(10)]
    path = effort_data.create_logged_project(
        tmp_path / "job.catproj", [CORRECTED_SEGMENT] * 11 + [RUSHED_SEGMENT] + unconfirmed
    )
    with open_project(path) as project:
        memory_directory = project.memory.directory
    memory_directory.rename(tmp_path / "memory")
    driver = launch_window()
    driver.open_project(path)
    driver.window.view.recorder.set_paused(True)
    return driver


def open_effort_page(driver):
    driver.run_command("effort")
    return driver.window.view.get_page("effort")


def wait_for_dialog(driver):
    dialog = wait_until(QApplication.activeModalWidget)
    driver.wait_until_idle()
    return dialog


def click_cell(table, row, column):
    center = table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=center)


def attach_memory(driver, tmp_path):
    driver.project.switch_memory(tmp_path / "memory")


def test_empty_report_shows_insufficient_data_messages(open_editor):
    overview = open_effort_page(open_editor("Open the lid.")).overview
    assert overview.decisions.toPlainText().count("Too little data") == 7
    assert not overview.chart.isVisible()


def test_overview_shows_metrics_and_decisions(driver):
    overview = open_effort_page(driver).overview
    metric_texts = [card.value_label.text() for card in overview.metric_cards.values()]
    assert metric_texts[:3] == ["120 words", "1,959 words/h", "23%"]
    decisions = overview.decisions.toPlainText()
    assert "100 words take" in decisions
    assert "too fast to read: 1 row. Failing a check: 1 row." in decisions
    assert overview.review_table.model().index(0, 0).data() == "12"
    assert overview.breakdown.table.model().index(0, 0).data() == "<b>b</b>"


def test_toolbar_filters_by_person_project_and_date(driver, tmp_path):
    page = open_effort_page(driver)
    send_keys(page.toolbar.people, "Down")
    driver.wait_until_idle()
    assert page.overview.metric_cards["hter"].value_label.text() == "0%"
    page.toolbar.set_additional_projects(
        [effort_data.create_logged_project(tmp_path / "other.catproj", [RUSHED_SEGMENT])]
    )
    driver.wait_until_idle()
    assert page.overview.report.totals["confirmed_segments"] == 2
    send_keys(page.toolbar.dates, "Down")
    driver.wait_until_idle()
    assert page.overview.report.totals["confirmed_segments"] == 0


def test_clicking_metric_point_or_bar_lists_segments(driver):
    overview = open_effort_page(driver).overview
    triggers = [
        (12, lambda: QTest.mouseClick(overview.metric_cards["speed"], Qt.MouseButton.LeftButton)),
        (3, lambda: send_keys(overview.chart, "Right", "Return")),
        (11, lambda: click_cell(overview.corrections, 0, 0)),
        (1, overview.hter_histogram.buttons[0].click),
    ]
    for expected_count, trigger in triggers:
        trigger()
        dialog = wait_for_dialog(driver)
        assert dialog.table.model().rowCount() == expected_count
        dialog.accept() if expected_count > 1 else click_cell(dialog.table, 0, 1)
    driver.wait_until_idle()
    assert (driver.window.view.page_name, driver.active_number) == ("translate", 12)


def test_playback_dialog_replays_keystrokes(open_editor):
    driver = open_editor("Open the lid.", "Close it.")
    driver.type_text("Ax")
    driver.press_keys("Backspace", "Ctrl+Return")
    click_cell(open_effort_page(driver).overview.high_effort_table, 0, 5)
    playback = wait_for_dialog(driver)
    assert isinstance(playback, PlaybackDialog)
    wait_until(lambda: playback.slider.value() == playback.slider.maximum())
    assert [frame.text for frame in playback.frames][-4:] == ["", "A", "Ax", "A"]
    playback.slider.setValue(playback.slider.maximum() - 1)
    assert playback.text.toPlainText() == "Ax"
    playback.accept()


def test_correction_link_emits_term_requested(driver, qtbot):
    overview = open_effort_page(driver).overview
    with qtbot.waitSignal(driver.workspace.term_requested) as signal:
        click_cell(overview.corrections, 0, 2)
    assert signal.args[1] == "controlador"


def test_quote_dialog_computes_total_from_rates(driver, tmp_path):
    attach_memory(driver, tmp_path)
    page = open_effort_page(driver)
    page.open_quote_dialog()
    dialog = wait_for_dialog(driver)
    dialog.rates["repetition"].setValue(10)
    dialog.price.setValue(0.1)
    assert dialog.total.text() == "13.00"  # 120 new words and 100 in repetitions
    dialog.accept_button.click()
    wait_until(lambda: "weigh as 130 new ones: 13.00" in page.overview.decisions.toPlainText())


def test_settings_dialog_saves_control_group_and_idle_threshold(driver, tmp_path):
    attach_memory(driver, tmp_path)
    open_effort_page(driver).open_settings_dialog()
    dialog = wait_for_dialog(driver)
    dialog.spin_boxes["baseline_percent"].setValue(20)
    dialog.spin_boxes["idle_seconds"].setValue(90)
    dialog.accept_button.click()
    assert sum(driver.get_stored_values("in_control_group")) == 2
    assert read_settings(driver.project).idle_seconds == 90


def test_rating_dialog_records_keyboard_ratings(driver):
    page = open_effort_page(driver)
    page.open_rating_dialog()
    dialog = wait_for_dialog(driver)
    send_keys(dialog.focusWidget() or dialog, "1", "1", "Backspace", "5", "4", "3", "2", "Esc")
    wait_until(lambda: "2 ratings average 4.0 of 5" in page.overview.decisions.toPlainText())


def test_score_dialog_scores_project_and_files(driver, tmp_path):
    driver.run_command("score")
    dialog = wait_for_dialog(driver)
    assert [dialog.table.model().index(2, column).data() for column in (0, 1)] == ["TER", "31.4"]
    (text_path := tmp_path / "lines.txt").write_text("Abra la tapa del escáner.", encoding="utf-8")
    dialog.set_files("drafts", [text_path])
    dialog.set_files("references", [text_path])
    driver.wait_until_idle()
    assert dialog.table.model().index(0, 1).data() == "100.0"
    assert "snowball-es" in dialog.signature.text()
    dialog.accept()


def test_report_command_writes_pdf(driver, tmp_path):
    def select_pdf_format(dialog):
        send_keys(dialog.formats, "Down")
        QTimer.singleShot(0, dialog.accept_button.click)  # the click opens the file dialog

    driver.run_command(
        "report", select_pdf_format, create_file_dialog_handler(tmp_path / "out.pdf")
    )
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")


def test_package_merge_conflict_is_deferred_then_resolved(open_editor, tmp_path):
    driver = open_editor("Open the lid.", "Close it.")
    driver.run_command("package")
    dialog = wait_for_dialog(driver)
    assert "No key log" in dialog.preview.toPlainText()
    driver.expect_dialogs(create_file_dialog_handler(package_path := tmp_path / "out.catproj"))
    accept_dialog(dialog)
    driver.wait_until_idle()
    with open_project(package_path, User("translator-b")) as package:
        for segment in package.list_segments():
            confirm_segment(package, segment.id, "Suya.")
    driver.editor.setFocus()
    driver.confirm_targets("Mía.")
    driver.run_command("merge", create_file_dialog_handler(package_path))
    dialog = wait_for_dialog(driver)
    assert "Mía." in dialog.text.toPlainText()
    click_button(dialog, "Decide later")
    assert driver.get_stored_values() == ["Mía.", "Suya."]
    open_effort_page(driver).toolbar.conflicts_button.click()
    send_keys(wait_for_dialog(driver), "2")
    assert driver.get_stored_values() == driver.get_displayed_targets() == ["Suya.", "Suya."]


def test_conflicts_dialog_resolves_term_conflict(open_editor, tmp_path):
    driver = open_editor("Open the lid.", drafts=True)
    project = driver.workspace.project
    sent, returned = tmp_path / "sent.catproj", tmp_path / "returned.catproj"
    write_package(project, plan_package(project, PackageOptions()), sent)
    project.memory.upsert_term("lid", "cubierta")
    with open_project(sent, User("translator-b")) as package:
        package.memory.upsert_term("lid", "tapa")
        write_package(package, plan_package(package, PackageOptions()), returned)
    driver.run_command("merge", create_file_dialog_handler(returned))
    dialog = wait_for_dialog(driver)
    assert dialog.text.toPlainText().split() == [
        "Term",
        "lid",
        "Mine",
        "cubierta",
        "Returned",
        "tapa",
    ]
    send_keys(dialog, "2")
    driver.wait_until_idle()
    assert [term.target for term in project.memory.get_terms()] == ["tapa"]
