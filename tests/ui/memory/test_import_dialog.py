import pytest
from PySide6.QtWidgets import QWidget

from cat_tool.filters.entries import UnitEntry
from cat_tool.filters.imports import read_units
from cat_tool.ui.memory.import_dialog import ImportDialog


@pytest.fixture
def open_preview(qtbot, tmp_path):
    parent = QWidget()
    qtbot.addWidget(parent)
    dialogs = []

    def open_dialog(name, text, encoding="utf-8", target_lang="es"):
        (tmp_path / name).write_text(text, encoding)
        dialog = ImportDialog(tmp_path / name, "en", target_lang, is_glossary=False, parent=parent)
        dialogs.append(dialog)
        dialog.show()
        qtbot.waitUntil(lambda: "Reading" not in dialog.message.text())
        return dialog

    yield open_dialog
    for dialog in dialogs:
        dialog.reject()


def test_ambiguous_columns_require_selection(open_preview, qtbot, tmp_path):
    dialog = open_preview("a.csv", "menu,Abrir,Open\nbar,Guardar,Save\n")
    assert "3 columns of text" in dialog.message.text()
    assert not dialog.accept_button.isEnabled()
    dialog.source_column.setCurrentIndex(2)
    dialog.source_column.activated.emit(2)
    qtbot.waitUntil(dialog.accept_button.isEnabled)
    assert next(read_units(tmp_path / "a.csv", dialog.get_options())) == UnitEntry("Open", "Abrir")
    assert dialog.message.text() == (
        "a.csv: source (en): column 3; target (es): column 2; not imported: column 1. "
        'Sample (line 1): "Open" = "Abrir"'
    )


def test_header_checkbox_overrides_header_detection(open_preview, qtbot, tmp_path):
    dialog = open_preview("a.csv", "en,es\nOpen,Abrir\n")
    assert dialog.has_header.isChecked()

    dialog.has_header.click()

    qtbot.waitUntil(dialog.confirm_columns.isVisible)  # without titles, the columns are ambiguous
    dialog.confirm_columns.click()
    qtbot.waitUntil(dialog.accept_button.isEnabled)
    assert next(read_units(tmp_path / "a.csv", dialog.get_options())) == UnitEntry("en", "es")


def test_unknown_status_disables_import(open_preview):
    dialog = open_preview("a.csv", "en,es,Status\nOpen,Abrir,B2\n")
    assert 'line 2: unknown status "B2"' in dialog.message.text()
    assert not dialog.accept_button.isEnabled()


def test_selecting_encoding_enables_import(open_preview, qtbot):
    text = "Read it.\tPřečtěte si všechny pokyny a uložte je.\n"
    dialog = open_preview("a.tsv", text, "iso8859-2", "cs")
    assert "specify its encoding" in dialog.message.text()
    assert dialog.encoding.isVisible()
    dialog.encoding.setCurrentText("iso8859-2")
    dialog.encoding.activated.emit(dialog.encoding.currentIndex())
    qtbot.waitUntil(dialog.accept_button.isEnabled)


TMX = '<tmx><body><tu><tuv xml:lang="en"><seg>One</seg></tuv><tuv xml:lang="{}"><seg>Uno</seg>'
TMX += "</tuv></tu></body></tmx>"


def test_tmx_preview_shows_languages_and_first_units(open_preview):
    dialog = open_preview("a.tmx", TMX.format("es-MX"))
    assert dialog.message.text() == "Languages in the file: English, Spanish (Mexico)."
    assert dialog.table.model().index(0, 1).data() == "Uno"


def test_language_mismatch_disables_import(open_preview):
    dialog = open_preview("a.tmx", TMX.format("it"))
    assert "the file's languages are: en, it" in dialog.message.text()
    assert not dialog.accept_button.isEnabled()
