"""The dialog for importing a public parallel corpus."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from cat_tool.ui.widgets.dialogs import ask_confirmation, choose_file, format_name_filter


def choose_corpus(parent: QWidget) -> Path | None:
    """Show download instructions, then a file dialog. Return `None` if the user cancels."""
    title = QCoreApplication.translate("Corpus", "Import public parallel text")
    instructions = QCoreApplication.translate(
        "Corpus",
        "OPUS, at opus.nlpl.eu, offers free collections of translations in most languages. In your "
        "browser, choose your two languages there and a corpus close to your field, and download "
        "it as “moses” (a .zip) or “tmx” (a .tmx.gz). A few hundred thousand pairs are plenty.\n\n"
        "Noisy pairs are left out. The rest trains the engine, ranks below your own pairs, and is "
        "never exported as yours. Each corpus has its own licence.",
    )
    if not ask_confirmation(
        parent, title, instructions, QCoreApplication.translate("Corpus", "Choose the file…")
    ):
        return None
    name_filter = format_name_filter(
        QCoreApplication.translate("Corpus", "OPUS corpora"), (".zip", ".gz", ".tmx")
    )
    return choose_file(parent, title, name_filter)
