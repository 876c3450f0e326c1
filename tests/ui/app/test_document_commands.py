import pytest
from PySide6.QtCore import QObject, QUrl, Slot
from PySide6.QtGui import QDesktopServices

from cat_tool.services.editing.segment_edits import reject_segment
from cat_tool.ui.widgets.encodings import EncodingComboBox
from testing.window_driver import (
    accept_dialog,
    click_button,
    create_export_dialog_handler,
    create_file_dialog_handler,
    send_keys,
    wait_until,
)

HTML_DOCUMENT = "<p>Stop.</p><p>Open <b>Settings</b> now.</p>"
XLIFF = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" datatype="plaintext" source-language="de-CH" target-language="fr"><body>
<trans-unit id="1"><source>Halt.</source></trans-unit></body></file></xliff>"""


class FakeUrlHandler(QObject):
    def __init__(self):
        super().__init__()
        self.opened_paths = []

    @Slot(QUrl)
    def open_url(self, url):
        self.opened_paths.append(url.toLocalFile())


@pytest.fixture
def output_directory(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def test_new_project_page_reads_languages_from_xliff(launch_window, tmp_path):
    (tmp_path / "a.xlf").write_text(XLIFF)
    driver = launch_window()
    driver.drop_files(tmp_path / "a.xlf")
    driver.wait_until_idle()
    page = driver.window.new_project_page
    assert (page.source.get_code(), page.target.get_code(), page.memory.get_directory()) == (
        "de-CH",
        "fr",
        None,
    )
    assert page.setup_card.isVisible()


@pytest.mark.parametrize(
    ("name", "content", "language", "expected_message"),
    [
        ("a.pdf", "%PDF-1.4", "es", "a.pdf"),
        ("a.txt", "", "es", "a.txt"),
        ("a.xlf", XLIFF[:200], "es", "line"),
        ("a.txt", "Stop.", "Elvish", "Elvish"),
    ],
)
def test_invalid_input_shows_error_and_creates_no_files(
    launch_window, home_directory, name, content, language, expected_message
):
    (home_directory / name).write_text(content)
    driver = launch_window()
    driver.drop_files(home_directory / name)
    driver.wait_until_idle()
    page = driver.window.new_project_page
    page.source.setCurrentText("english")
    page.target.setCurrentText(language)
    click_button(page, "Start translating")
    driver.wait_until_idle()
    assert expected_message in page.error_label.text()
    assert not [*home_directory.rglob("*.catproj"), *home_directory.rglob("memory.sqlite")]


def test_missing_tag_blocks_export_and_links_to_segment(open_editor, output_directory):
    driver = open_editor(HTML_DOCUMENT, name="page.html")
    driver.confirm_targets("Pare.", "Abra Ajustes ya.")
    driver.click_row(1)
    driver.run_command("export", create_export_dialog_handler(output_directory))
    assert "<1>" in driver.error_message
    assert not list(output_directory.iterdir())
    click_button(driver.window.error_banner, "Go to segment 2")
    driver.select_text("Ajustes")
    driver.press_keys("F9", "Ctrl+Return")
    driver.run_command("export", create_export_dialog_handler(output_directory))
    assert "<p>Abra <b>Ajustes</b> ya.</p>" in (output_directory / "page.html").read_text()


def test_export_defaults_to_language_directory_and_warns_of_overwrite(open_editor, tmp_path):
    def inspect_dialog(dialog):
        observed.append((dialog.accept_button.text(), dialog.warning.isVisible()))
        accept_dialog(dialog)

    driver, observed = open_editor("Stop."), []
    driver.run_command("export", inspect_dialog)
    driver.confirm_targets("Pare.")
    driver.run_command("export", inspect_dialog)
    assert observed == [("Export unfinished", False), ("Replace", True)]
    assert (tmp_path / "es" / "guide.txt").read_text() == "Pare.\n"


def test_export_dialog_links_to_errors_and_rejections(open_editor):
    def inspect_dialog(dialog):
        wait_until(lambda: "with errors" in dialog.issues.toPlainText())
        observed.extend(dialog.issues.toPlainText().splitlines())
        send_keys(dialog.issues, "Tab", "Tab", "Return")

    driver, observed = open_editor("Load 250.", "Stop.", "Go.", "Wait."), []
    driver.confirm_targets("Cargue 205.", "Pare.", "Siga.")
    reject_segment(driver.project, driver.project.get_segment_by_number(2).id, "")
    driver.run_command("export", inspect_dialog)
    assert observed == ["⚠ Rejected segments: 1  Show them", "⚠ Segments with errors: 1  Show them"]
    wait_until(lambda: driver.get_displayed_targets() == ["Cargue 205."])


def test_pseudo_translation_is_previewed_and_removed(open_editor):
    driver, url_handler = open_editor(HTML_DOCUMENT, name="page.html"), FakeUrlHandler()
    driver.run_command("pseudo")
    QDesktopServices.setUrlHandler("file", url_handler, "open_url")
    driver.run_command("preview")
    QDesktopServices.unsetUrlHandler("file")
    with open(url_handler.opened_paths[0], encoding="utf-8") as preview:  # noqa: PTH123
        assert "OPEN <b>SETTINGS</b> NOW." in preview.read()
    assert driver.editor.text == "STOP."
    click_button(driver.window.info_banner, "Remove the pseudo-translation")
    driver.wait_until_idle()
    assert (driver.editor.text, driver.get_displayed_targets(), driver.editor.hasFocus()) == (
        "",
        ["", ""],
        True,
    )


def test_commands_add_update_and_remove_documents(open_editor, tmp_path, output_directory):
    driver = open_editor("Stop.", "Go.")
    driver.confirm_targets("Pare.")
    (output_directory / "more.txt").write_text("Wait.\n")
    driver.run_command("add_folder", create_file_dialog_handler(output_directory))
    (tmp_path / "v2.txt").write_text("Look.\n\nStop.\n")
    driver.run_command("new_version", create_file_dialog_handler(tmp_path / "v2.txt"))
    assert driver.get_displayed_targets() == ["", "Pare.", ""]
    driver.page.filter_bar.document_box.setCurrentText("more.txt")
    wait_until(lambda: driver.active_number == 3)
    driver.run_command("remove_document", accept_dialog)
    assert driver.get_displayed_targets() == ["", "Pare."]


def test_commands_export_xliff_and_round_trip_review_table(open_editor, output_directory):
    driver = open_editor("Stop.")
    driver.confirm_targets("Pare.")
    driver.run_command("export_xliff", create_file_dialog_handler(output_directory / "all"))
    driver.run_command("export_review", create_file_dialog_handler(output_directory / "table.docx"))
    driver.run_command("import_review", create_file_dialog_handler(output_directory / "table.docx"))
    assert "Pare.</target>" in (output_directory / "all.xlf").read_text()
    assert (driver.error_message, driver.get_displayed_targets()) == ("", ["Pare."])


def test_ambiguous_encoding_prompts_user(open_editor, tmp_path):
    def select_encoding(dialog):
        dialog.findChild(EncodingComboBox).setCurrentText("cp852")
        dialog.accept()

    driver = open_editor("Stůj.", languages=("cs", "en"))
    (tmp_path / "b.txt").write_text("Přečtěte si to.", "cp852")
    driver.run_command(
        "add_documents",
        create_file_dialog_handler(tmp_path / "b.txt"),
        lambda dialog: dialog.reject(),
    )
    assert ("specify its encoding" in driver.error_message, driver.project.count_segments()) == (
        True,
        1,
    )
    driver.run_command(
        "add_documents", create_file_dialog_handler(tmp_path / "b.txt"), select_encoding
    )
    assert driver.get_stored_values("source") == ["Stůj.", "Přečtěte si to."]
