from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QSpinBox

from testing.window_driver import send_keys, wait_until
from translations_db.records.project import SegmentDraft

SOURCES = "One cover.", "Two rollers.", "Three covers."
TARGETS = "Una tapa.", "Dos rodillos.", "Tres tapas y una tapa."


def test_find_next_selects_each_match_and_wraps_around(open_editor):
    driver = open_editor(*SOURCES)
    driver.confirm_targets(*TARGETS)
    driver.click_row(2)
    driver.press_keys("Ctrl+F")
    driver.type_text("TAPA")
    positions = []
    for _ in range(3):
        driver.press_keys("Return")
        driver.wait_until_idle()
        positions.append((driver.active_number, driver.editor.get_selected_span()))
    assert positions == [(3, (5, 9)), (3, (17, 21)), (1, (4, 8))]
    driver.press_keys("Esc")
    assert driver.editor.hasFocus()


def test_replace_all_shows_preview_and_supports_undo(open_editor):
    def exclude_first_row(preview):
        assert driver.get_displayed_targets() == list(TARGETS)
        preview.table.clicked.emit(preview.table.model().index(0, 1))
        send_keys(preview, "Return")

    driver = open_editor(*SOURCES)
    driver.confirm_targets(*TARGETS)
    find_bar = driver.page.find_bar
    driver.press_keys("Ctrl+H")
    driver.type_text(r"tapa(s?)")
    find_bar.regex_checkbox.click()
    find_bar.replacement_field.setText(r"cubierta\1")
    driver.expect_dialogs(exclude_first_row)
    find_bar.replace_all()
    assert driver.get_stored_values() == [*TARGETS[:2], "Tres cubiertas y una cubierta."]
    driver.editor.setFocus()
    driver.run_command("undo")
    assert driver.get_displayed_targets() == list(TARGETS)


def test_invalid_regex_shows_error_in_find_bar(open_editor):
    driver = open_editor(*SOURCES)
    driver.press_keys("Ctrl+F")
    driver.page.find_bar.regex_checkbox.click()
    driver.type_text("(tapa")
    wait_until(lambda: driver.page.find_bar.message_label.property("kind") == "error")
    assert not driver.error_message


def test_filters_combine_and_reset_on_navigation(open_editor):
    driver = open_editor(*SOURCES)
    driver.confirm_targets("Una tapa")
    filter_bar, store = driver.page.filter_bar, driver.page.store
    for preset, text, numbers in [
        ("Not confirmed", "", [2, 3]),
        ("Not confirmed", "COVER", [3]),
        ("Confirmed", "roller", []),
        ("With faults", "tapa", [1]),
    ]:
        filter_bar.preset_box.setCurrentText(preset)
        filter_bar.text_field.setText(text)
        wait_until(lambda numbers=numbers: list(store.numbers) == numbers)
    driver.workspace.navigation.go_to_segment(driver.project.get_segment_by_number(2).id)
    assert (driver.active_number, len(store.numbers), filter_bar.text_field.text()) == (2, 3, "")


def test_show_segments_filters_grid_by_ids(open_editor):
    driver = open_editor(*SOURCES)
    driver.workspace.navigation.show_segments(
        [driver.project.get_segment_by_number(3).id], "Costly"
    )
    driver.wait_until_idle()
    assert (list(driver.page.store.numbers), driver.page.filter_bar.preset_box.currentText()) == (
        [3],
        "Costly",
    )


def test_go_to_scrolls_row_into_view_and_measures_rows_lazily(open_editor):
    def create_number_dialog_handler(number):
        return lambda dialog: (dialog.findChild(QSpinBox).setValue(number), dialog.accept())

    driver = open_editor(*(f"Row {n} " + "has many words " * (n % 17) for n in range(1, 3001)))
    grid = driver.page.grid
    for number in 2000, 3000, 16:
        driver.run_command("go_to", create_number_dialog_handler(number))
        assert driver.active_number == number
        assert grid.viewport().rect().contains(driver.editor.geometry())
        assert grid.indexAt(driver.editor.pos() + QPoint(5, 5)).row() == number - 1
    default_height = grid.verticalHeader().defaultSectionSize()
    assert sum(grid.rowHeight(row) != default_height for row in range(3000)) < 100


def test_numbers_only_filter_lists_rows_without_words(open_editor):
    driver = open_editor("Total", "12", "3.5 × 2 €", "合計", "Итого 4")
    driver.page.filter_bar.preset_box.setCurrentText("Numbers only")
    wait_until(lambda: list(driver.page.store.numbers) == [2, 3])


def test_machine_draft_filter_includes_engines_that_are_not_installed(open_editor):
    driver = open_editor("Stop.", "Go.", "Wait.")
    project, filter_bar = driver.project, driver.page.filter_bar
    filter_bar.preset_box.setCurrentText("Machine drafts")
    wait_until(lambda: not driver.page.store.numbers)
    drafts = (
        SegmentDraft("Pare.", "phrase"),
        SegmentDraft("Siga.", "exact", 100),
        SegmentDraft("Espere.", "plugin"),
    )
    project.store_drafts(
        {row.id: draft for row, draft in zip(project.list_segments(), drafts, strict=True)}
    )
    filter_bar.filter_changed.emit()
    wait_until(lambda: list(driver.page.store.numbers) == [1, 3])
