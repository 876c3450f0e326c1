from testing.window_driver import accept_dialog, create_file_dialog_handler, wait_until
from tests.filters.plugins import install_plugin, read_manual_example


def test_export_reports_backup_path_of_edited_file(open_editor, tmp_path):
    driver = open_editor("Stop.")
    driver.confirm_targets("Pare.")
    driver.run_command("export", accept_dialog)
    (tmp_path / "es/guide.txt").write_text("Edited")
    driver.run_command("export", accept_dialog)
    [backup_path] = (tmp_path / "es").glob("guide (backup*")
    assert backup_path.read_text() == "Edited"
    assert str(backup_path) in driver.window.info_banner.message.text()


def test_file_dialog_filter_includes_plugin_format(open_editor, tmp_path):
    def choose_document(dialog):
        name_filters.extend(dialog.nameFilters())
        create_file_dialog_handler(tmp_path / "app.kv")(dialog)

    driver, name_filters = open_editor("Stop."), []
    (tmp_path / "app.kv").write_text("open=Open\n")
    with install_plugin(tmp_path, "keyvalue_filter", read_manual_example()):
        driver.run_command("add_documents", choose_document)
        wait_until(lambda: driver.project.count_segments() == 2)
    assert "*.kv" in name_filters[0]
