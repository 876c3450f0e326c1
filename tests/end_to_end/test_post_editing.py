"""The post-editing workflow from file import to effort report, with the real engine."""

from PySide6.QtWidgets import QLabel

from cat_tool.services.projects.demo import SAMPLE_DIRECTORY
from cat_tool.ui.widgets.markup import TextStyle
from testing.window_driver import (
    accept_dialog,
    click_button,
    create_export_dialog_handler,
    create_file_dialog_handler,
    wait_until,
)


def find_term_segments(driver):
    return [
        segment for segment in driver.project.list_segments() if "feed roller" in segment.source
    ]


def test_post_editing_adapts_drafts_and_exports_document(launch_window, tmp_path):
    driver = launch_window()
    driver.drop_files(SAMPLE_DIRECTORY / "scanner-guide.html")
    page = driver.window.new_project_page
    page.source.setCurrentText("English")
    page.target.setCurrentText("es")
    click_button(page, "Import a translation memory from another tool or a client")
    driver.expect_dialogs(
        create_file_dialog_handler(SAMPLE_DIRECTORY / "memory.tsv"), accept_dialog
    )
    click_button(page, "Start translating")
    driver.wait_for_project()
    driver.wait_until_idle()
    assert (
        str(driver.workspace.memory.get_counts().unit_count)
        in driver.window.info_banner.message.text()
    )
    wait_until(
        lambda: all("de alimentación" in segment.target for segment in find_term_segments(driver)),
        300,
    )

    driver.confirm_targets("Guía de cuidado del escáner", "Limpieza del escáner")
    edited_segment = find_term_segments(driver)[3]
    driver.click_row(edited_segment.number)
    driver.replace_text("Pase un paño por el rodillo de alimentación")
    driver.click_row(3)
    driver.select_text("alimentación")
    driver.type_text("arrastre")
    driver.press_keys("Ctrl+Return")
    driver.wait_until_idle()
    updated = [
        segment for segment in find_term_segments(driver)[1:] if segment.id != edited_segment.id
    ]
    assert all("rodillo de arrastre" in segment.target for segment in updated), updated
    assert not any("arrastre una" in segment.target for segment in updated), updated
    assert driver.project.get_segment(edited_segment.id).target.endswith(
        "por el rodillo de alimentación"
    )
    marks = driver.page.annotations.get_draft_marks(updated[-1])
    changed = [
        updated[-1].target[start:end] for start, end, style in marks if style is TextStyle.CHANGED
    ]
    assert any("arrastre" in text for text in changed)
    assert driver.window.status_bar.message_label.text().startswith("Learned from segment 3 · ")

    driver.run_command("export", create_export_dialog_handler(tmp_path))
    exported = (tmp_path / "scanner-guide.html").read_text(encoding="utf-8")
    assert "<h1>Limpieza del escáner</h1>" in exported
    assert exported.count("rodillo de arrastre") == len(updated) + 1

    driver.run_command("effort")
    labels = driver.window.view.get_page("effort").findChildren(QLabel)
    totals = driver.project.get_totals()
    wait_until(
        lambda: (
            f"{totals.word_count - totals.remaining_word_count} words"
            in [label.text() for label in labels]
        )
    )
    assert not driver.error_message


def test_demo_shows_instructions_alignment_and_completions(launch_window):
    driver = launch_window()
    driver.run_command("demo")
    driver.wait_for_project()
    driver.wait_until_idle()
    assert "segment 3" in driver.window.info_banner.message.text()
    assert all(driver.get_displayed_targets())

    driver.click_row(3)
    draft = driver.editor.text
    driver.select_text("rodillo")
    source = driver.page.grid.source_view

    def get_highlighted_text():
        spans = [
            decoration[:2]
            for decoration in source.get_decorations()
            if decoration.style is TextStyle.HIGHLIGHTED
        ]
        return " ".join(source.snapshot.plain_text[slice(*span)] for span in spans)

    wait_until(lambda: get_highlighted_text() and get_highlighted_text() in "feed roller")

    driver.replace_text(draft[:3])
    wait_until(lambda: driver.editor.completion)
    assert (driver.editor.text + driver.editor.completion, driver.get_stored_values()[2]) == (
        draft,
        draft[:3],
    )
    driver.press_keys("Tab")
    assert driver.editor.text == draft.split()[0]
    driver.press_keys("Esc", "Tab")
    assert (driver.editor.text, driver.editor.hasFocus()) == (draft.split()[0], True)
    driver.type_text(" ")
    wait_until(lambda: driver.editor.completion)
    driver.press_keys("Shift+Tab")
    assert driver.editor.text == draft

    driver.press_keys("Ctrl+Shift+G")
    driver.replace_text(draft[:3])
    driver.wait_until_idle()
    assert driver.editor.completion == ""
