"""Penalty descriptions in the Matches panel."""

from cat_tool.services.memories.memory_operations import create_memory
from cat_tool.services.projects.lifecycle import create_project
from testing.window_driver import wait_until
from translations_db.records.memory import TARGET_LANGUAGE_KEY, ImportedUnit


def test_matches_panel_displays_each_penalty(launch_window, tmp_path):
    source = "Tighten the bolt to 80 lb-ft."
    units = [
        ImportedUnit(source, "Aperte o parafuso a 80 lb-ft.", "new.tmx", changed=1_590_000_000),
        ImportedUnit(source, "Aperte o perno a 80 lb-ft.", "old.tmx", changed=1_240_000_000),
        ImportedUnit(
            "Tighten the bolt to 20 lb-ft.",
            "Aperte o parafuso com 27 N·m (20 lb-ft).",
            "brazil.tmx",
            extras={TARGET_LANGUAGE_KEY: "pt-BR"},
        ),
    ]
    with create_memory(tmp_path / "memory", "en", "pt-PT") as memory:
        memory.import_units(units)
    document = tmp_path / "manual.txt"
    document.write_text(source)
    driver = launch_window()
    driver.open_project(
        create_project(tmp_path / "a.catproj", [document], memory=tmp_path / "memory")
    )
    driver.wait_until_idle()
    panel_text = driver.page.sidebar.matches.text_view
    wait_until(lambda: "Another region (pt-BR): 5 points less" in panel_text.toPlainText())
    assert panel_text.toPlainText().count("One of 2 different translations") == 2
    assert "Numbers not updated" in panel_text.toPlainText()
    assert driver.editor.text == "Aperte o parafuso a 80 lb-ft."
