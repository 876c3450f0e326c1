"""The names in window.ini are stored data: a changed name resets the user's setting."""

from pathlib import Path

from cat_tool.ui.widgets.preferences import Preferences

RELEASED_COMMAND_NAMES = """
about accept_offer accept_word add_documents add_folder add_term align analyse check close comment
completion concordance confirm confirm_alone confirm_everywhere confirm_selected copy copy_source
cut demo dismiss_offer draft_source effort export export_review export_xliff filter find find_next
find_previous forget go_to history import_corpus import_memory import_parallel import_review
import_terms join larger lock memories memory merge new new_version next next_pane next_tag
next_unconfirmed no_break_space open package paste pause preview previous pseudo quit rate redo
redraft reject remove_document remove_pseudo replay report restore_memory restore_project review
save_elsewhere score select_all select_next settings shortcuts show_folder sidebar smaller split
suggestions swap train translate undo match_1 match_2 match_3 match_4 match_5 match_6 match_7
match_8 match_9
"""
RELEASED_SETTINGS = """[General]
completion=false
font_size=19
recent=earlier.catproj
scheme=light
sidebar=false
tracking_paused=true

[keys]
confirm=F12
export=Ctrl+F12
"""


def test_released_command_names_exist(launch_window):
    assert set(RELEASED_COMMAND_NAMES.split()) <= launch_window().window.commands.actions.keys()


def test_released_settings_are_applied(open_editor):
    settings_path = Path(Preferences().fileName())
    settings_path.parent.mkdir(parents=True, exist_ok=True)
    settings_path.write_text(RELEASED_SETTINGS, encoding="utf-8")
    driver = open_editor("Stop.")
    commands, settings = driver.window.commands, driver.window.settings
    assert [commands.get_shortcut_text(name) for name in ("confirm", "export")] == [
        "F12",
        "Ctrl+F12",
    ]
    assert (settings.scheme, settings.recent_projects[1]) == ("light", Path("earlier.catproj"))
    assert driver.editor.font().pixelSize() == 19
    assert driver.window.view.recorder.is_paused
    assert not commands.actions["completion"].isChecked()
    assert not driver.page.sidebar.isVisible()
