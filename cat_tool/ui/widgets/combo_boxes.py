"""Combo boxes that select a language or a translation memory."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QCompleter

from cat_tool.core import languages
from cat_tool.services.memories.memory_operations import list_memories
from cat_tool.ui.widgets.dialogs import choose_directory

_BROWSE_SENTINEL = "\0"  # not a valid path


class LanguageComboBox(QComboBox):
    """An editable combo box that accepts a language by list entry, partial name or code."""

    def __init__(self, name: str) -> None:
        super().__init__(editable=True, maxVisibleItems=16)
        self.setAccessibleName(name)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for code in languages.list_language_codes():
            self.addItem(languages.get_language_name(code), code)
        self.setCurrentIndex(-1)
        if (completer := self.completer()) and (line_edit := self.lineEdit()):
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            line_edit.setPlaceholderText(self.tr("Type a name or a code"))

    def get_code(self) -> str | None:
        text = self.currentText().strip()
        item_code = self.itemData(self.findText(text, Qt.MatchFlag.MatchFixedString))
        return (
            item_code or languages.parse_language_code(text) or languages.find_language_code(text)
        )

    def set_code(self, code: str) -> None:
        if self.findData(code) < 0:
            self.addItem(languages.get_language_name(code), code)
        self.setCurrentIndex(self.findData(code))


def list_compatible_memories(source_lang: str, target_lang: str) -> list[Path]:
    return [
        memory.directory
        for memory in list_memories()
        if languages.is_compatible(memory.source_lang, source_lang)
        and languages.is_compatible(memory.target_lang, target_lang)
    ]


class MemoryComboBox(QComboBox):
    """Selects a new memory, a registered memory, or a memory in any directory."""

    memory_selected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Memory"))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.set_directories([])
        self.activated.connect(self._handle_activation)

    def set_directories(self, directories: list[Path]) -> None:
        selected = self.get_directory()
        self.clear()
        self.addItem(self.tr("A new memory, for this client alone"))
        for directory in directories:
            self.addItem(directory.name, str(directory))
        self.addItem(self.tr("A memory in another folder…"), _BROWSE_SENTINEL)
        if selected:
            self.select_directory(selected)

    def get_directory(self) -> Path | None:
        """Return the selected directory, or `None` for a new memory."""
        selected = self.currentData()
        return Path(selected) if selected and selected != _BROWSE_SENTINEL else None

    def select_directory(self, directory: Path) -> None:
        directory = directory.resolve()
        if self.findData(str(directory)) < 0:
            self.insertItem(1, directory.name, str(directory))
        self.setCurrentIndex(self.findData(str(directory)))

    def _handle_activation(self) -> None:
        if self.currentData() == _BROWSE_SENTINEL:
            self.setCurrentIndex(0)
            if directory := choose_directory(self, self.tr("Choose a memory's folder")):
                self.select_directory(directory)
        self.memory_selected.emit()
