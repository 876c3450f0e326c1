import subprocess
import sysconfig
from pathlib import Path
from shutil import which

import pytest
from lxml import etree
from PySide6.QtCore import QTranslator

import cat_tool
from testing.window_driver import wait_until


def run_tool(tool, *arguments):
    program = which(tool, path=sysconfig.get_path("scripts"))
    subprocess.run([program, *arguments], check=True, capture_output=True)


@pytest.fixture
def bracket_translation(qapp, tmp_path):
    """Install a UI translation that encloses every string in brackets, built as in the manual."""
    ts_path = tmp_path / "cat-tool.ts"
    run_tool("pyside6-lupdate", "-extensions", "py", Path(cat_tool.__file__).parent, "-ts", ts_path)
    tree = etree.parse(ts_path)
    for message in tree.iter("message"):
        message.find("translation").text = f"[{message.findtext('source')}]"
    tree.write(ts_path, encoding="utf-8")
    run_tool("pyside6-lrelease", ts_path)
    translator = QTranslator()
    assert translator.load(str(ts_path.with_suffix(".qm")))
    qapp.installTranslator(translator)
    yield
    qapp.removeTranslator(translator)


def test_translation_applies_to_menus_qa_issues_and_errors(bracket_translation, open_editor):
    driver = open_editor("Load 250 sheets.", "Stop.")
    titles = [action.text() for action in driver.window.commands.actions.values()]
    assert [title for title in titles if not title.startswith("[")] == []

    driver.type_text("Cargue 205 {hojas}")
    wait_until(lambda: "[The source says 250, the target 205]" in driver.get_notes_text())
    assert "[The placeholder {hojas} is not in the source]" in driver.get_notes_text()
    driver.replace_text("Cargue 250 hojas")
    wait_until(lambda: "[Only the source ends with [a full stop]]" in driver.get_notes_text())

    driver.run_command("join")
    assert driver.error_message.startswith("[Segment 1 ends its paragraph")
