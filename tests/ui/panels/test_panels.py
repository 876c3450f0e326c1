"""The side panels and the Memory page, tested in the main window with the demo project."""

import pytest
from PySide6.QtWidgets import QMenu

from cat_tool.drafting.registry import is_engine_origin
from cat_tool.services.editing.spell_checking import add_dictionary
from cat_tool.services.projects.demo import create_demo
from cat_tool.ui.memory.page import MemoryPage
from cat_tool.ui.panels.qa_controller import get_qa_controller
from testing.window_driver import (
    accept_dialog,
    click_button,
    create_file_dialog_handler,
    send_keys,
    wait_until,
)


@pytest.fixture
def demo_driver(launch_window):
    driver = launch_window()
    driver.open_project(create_demo())
    driver.wait_until_idle()
    return driver


def go_to_segment(driver, number):
    driver.page.go_to_number(number)
    driver.wait_until_idle()


def wait_for_text(panel, text):
    return wait_until(lambda: text in panel.text_view.toPlainText())


def open_memory_page(driver):
    driver.run_command("memory")
    return driver.window.findChild(MemoryPage)


def search_table(view, text, expected_count):
    view.search_field.setText(text)
    wait_until(lambda: len(view.table.items) == expected_count)


def test_inserted_match_uses_numbers_of_active_source(demo_driver):
    go_to_segment(demo_driver, 13)
    wait_for_text(demo_driver.page.sidebar.matches, "Load up to 150 250 sheets")
    assert demo_driver.page.sidebar.matches._matches[0].score == 99  # the score badge is an image
    wait_for_text(demo_driver.page.sidebar.matches, "earlier manuals")
    demo_driver.replace_text("x")
    demo_driver.run_command("match_1")
    assert demo_driver.editor.text == "Cargue hasta 250 hojas en la bandeja 2."


def test_term_added_from_selection_is_recognized_and_checked(demo_driver):
    def submit_term(dialog):
        assert dialog.source.text() == "feed roller"
        dialog.target.setText("rodillo de arrastre")
        accept_dialog(dialog)

    go_to_segment(demo_driver, 3)
    demo_driver.replace_text("Limpie el rodillo una vez al mes.")
    demo_driver.select_text("feed roller", demo_driver.page.grid.source_view)
    demo_driver.run_command("add_term", submit_term)
    wait_for_text(demo_driver.page.sidebar.terms, "feed roller → rodillo de arrastre")
    wait_until(lambda: "The glossary translates “feed roller”" in demo_driver.get_notes_text())


def test_concordance_falls_back_to_target_language(demo_driver):
    panel = demo_driver.page.sidebar.concordance
    panel.query_field.setText("bastoncillos")
    send_keys(panel.query_field, "Return")
    wait_for_text(panel, "cotton swab")
    assert panel.language_box.currentText() == "es"


def test_concordance_loads_more_hits_on_request(demo_driver):
    panel = demo_driver.page.sidebar.concordance
    demo_driver.workspace.concordance_requested.emit("the", True)
    wait_for_text(panel, "More")
    assert panel.text_view.document().blockCount() == 2 * 8 + 1
    send_keys(panel.text_view, "Tab", "Return")
    wait_until(lambda: panel.text_view.document().blockCount() == 2 * 50)


def test_matches_and_concordance_update_after_confirm_replace_and_undo(demo_driver):
    sidebar, find_bar = demo_driver.page.sidebar, demo_driver.page.find_bar
    go_to_segment(demo_driver, 3)
    assert is_engine_origin(demo_driver.workspace.state.segment.origin)
    demo_driver.workspace.concordance_requested.emit("hisopo", False)
    wait_for_text(sidebar.concordance, "no pair")
    demo_driver.confirm_targets("Limpie con un hisopo seco.")
    wait_for_text(sidebar.concordance, "hisopo seco")
    go_to_segment(demo_driver, 3)
    find_bar.open_bar()
    find_bar.pattern_field.setText("hisopo seco")
    find_bar.replacement_field.setText("hisopo limpio")
    demo_driver.expect_dialogs(accept_dialog)
    click_button(find_bar, "Replace all…")
    for text in "hisopo limpio", "hisopo seco":
        wait_for_text(sidebar.concordance, text)
        wait_for_text(sidebar.matches, text)
        demo_driver.wait_until_idle()
        demo_driver.editor.setFocus()
        demo_driver.run_command("undo")


def test_exact_match_ranks_before_machine_draft(demo_driver):
    go_to_segment(demo_driver, 3)
    draft = demo_driver.editor.text
    demo_driver.confirm_targets("Limpie con un hisopo.")
    go_to_segment(demo_driver, 3)
    demo_driver.run_command("match_2")
    assert demo_driver.editor.text == draft
    demo_driver.run_command("match_1")
    assert demo_driver.editor.text == "Limpie con un hisopo."


def test_panel_font_scales_with_grid_font(open_editor):
    driver = open_editor("Stop.")
    sidebar = driver.page.sidebar
    texts = [sidebar.matches.text_view, sidebar.concordance.text_view, sidebar.history.text_view]
    for _ in range(7):
        driver.run_command("larger")
    sidebar.show_panel(sidebar.history)
    assert [text.document().defaultFont().pixelSize() for text in texts] == [19] * 3


def test_memory_page_edits_and_deletes_unit(demo_driver):
    def edit_unit(dialog):
        dialog.target.selectAll()
        dialog.target.insertPlainText("<1>Limpie</1>")
        assert not dialog.accept_button.isEnabled()
        dialog.target.selectAll()
        dialog.target.insertPlainText("Use un\u00a0hisopo.")
        accept_dialog(dialog)

    page, concordance = open_memory_page(demo_driver), demo_driver.page.sidebar.concordance
    wait_until(lambda: len(page.units.table.items) == 200)
    page.units.table.scrollToBottom()
    wait_until(lambda: page.units.table.scrollToBottom() or len(page.units.table.items) > 500)
    search_table(page.units, "SWAB", 1)
    page.units.table.selectRow(0)
    demo_driver.expect_dialogs(edit_unit)
    send_keys(page.units.table, "Return")
    demo_driver.wait_until_idle()
    assert page.units.table.items[0].target == "Use un\u00a0hisopo."
    demo_driver.workspace.concordance_requested.emit("swab", True)
    wait_for_text(concordance, "hisopo")
    open_memory_page(demo_driver).units.table.selectRow(0)
    demo_driver.expect_dialogs(accept_dialog)
    send_keys(page.units.table, "Delete")
    wait_for_text(concordance, "no pair with these words")
    assert demo_driver.project.memory.search_units("swab") == []


def test_term_candidate_is_added_and_exported(demo_driver, tmp_path):
    page = open_memory_page(demo_driver)
    page.tabs.setCurrentWidget(page.candidates)
    demo_driver.wait_until_idle()
    page.candidates.table.selectRow(0)
    demo_driver.expect_dialogs(accept_dialog)
    click_button(page, "Add as a term…")
    demo_driver.wait_until_idle()
    page.tabs.setCurrentWidget(page.terms)
    search_table(page.terms, "roller", 1)
    assert page.terms.table.items[0].target == "rodillo de alimentación"
    demo_driver.expect_dialogs(create_file_dialog_handler(tmp_path / "terms.tbx"))
    menus = page.toolbar.findChildren(QMenu)
    next(action for menu in menus for action in menu.actions() if "TBX" in action.text()).trigger()
    demo_driver.wait_until_idle()
    assert "feed roller" in (tmp_path / "terms.tbx").read_text("utf-8")


def test_checks_panel_navigates_to_issue_and_removes_fixed_or_ignored_issues(open_editor):
    driver = open_editor("Load 250.", "Wait.", "Wait.", languages=("en", "haw"))
    driver.confirm_targets("Hoouka 205.", "Kali.")
    go_to_segment(driver, 3)
    driver.replace_text("E kali.")
    wait_until(lambda: "translated elsewhere as “Kali.”" in driver.get_notes_text())
    driver.run_command("check")
    panel = driver.page.sidebar.checks
    assert [issue.number for issue in panel.table.items] == [1, 3]
    assert "no Hunspell dictionary" in panel.spelling_status.toPlainText()
    panel.table.selectRow(1)
    send_keys(panel.table, "Delete")
    panel.table.selectRow(0)
    send_keys(panel.table, "Return")
    wait_until(lambda: driver.active_number == 1)
    driver.confirm_targets("Hoouka 250.")
    wait_until(lambda: not panel.table.items)
    driver.run_command("check")
    assert panel.summary_label.text() == "No faults found."


def test_spelling_menu_replaces_word_or_adds_to_word_list(open_editor, dictionary_path):
    def get_menu_actions(position):
        menu = QMenu(driver.window)
        text, replace = driver.editor.text, driver.editor.replace_span
        qa_controller.populate_menu(menu, driver.workspace.state.segment, text, position, replace)
        driver.wait_until_idle()
        return {action.text(): action for action in menu.actions()}

    add_dictionary(dictionary_path, "es")
    driver = open_editor("Open the blue cover")
    qa_controller = get_qa_controller(driver.workspace)
    driver.replace_text("Abra la cubierrta azul")
    driver.wait_until_idle()
    get_menu_actions(10)["cubierta"].trigger()
    assert driver.editor.text == "Abra la cubierta azul"
    get_menu_actions(19)["Add “azul” to my word list"].trigger()
    driver.wait_until_idle()
    assert qa_controller.find_misspellings(driver.editor.text) == []
