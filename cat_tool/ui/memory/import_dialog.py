"""The dialog that previews a memory or glossary file before import."""

from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from cat_tool.core.languages import get_language_name
from cat_tool.filters.entries import ImportOptions
from cat_tool.filters.previews import ImportPreview, preview_import
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_row_layout,
    set_style_kind,
)
from cat_tool.ui.widgets.dialogs import Dialog
from cat_tool.ui.widgets.encodings import EncodingComboBox
from cat_tool.ui.widgets.line_table import LineTable
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.widgets.tasks import TaskExecutor

_MAX_CELL_LENGTH = 200
_MIN_COLUMN_WIDTH = 130
_MAX_DESCRIBED_SHEETS = 4


class _PreviewTable(LineTable[int]):
    """Displays the first rows of a file, with the columns that are not imported muted."""

    def __init__(self, source_lang: str, target_lang: str) -> None:
        super().__init__([], self._create_cells)
        self._langs = source_lang, target_lang
        self.setAccessibleName(self.tr("The first rows of the file"))
        self.horizontalHeader().setMinimumSectionSize(_MIN_COLUMN_WIDTH)

    def show_preview(self, file_preview: ImportPreview) -> None:
        layout = file_preview.layout
        langs_by_column = dict(
            zip((layout.source, layout.target) if layout else (0, 1), self._langs, strict=True)
        )
        self._rows = file_preview.rows
        self._header_index = (
            -1 if layout is None or layout.header_index is None else layout.header_index
        )
        self._column_langs = [
            langs_by_column.get(index, "")
            for index in range(max([2, *map(len, file_preview.rows)]))
        ]
        self.set_columns(
            [
                (get_language_name(lang) if lang else self.tr("Column {}").format(number), None)
                for number, lang in enumerate(self._column_langs, 1)
            ]
        )
        self.show_items(range(len(file_preview.rows)))

    def _create_cells(self, index: int) -> list[Line]:
        cells = []
        for text, lang in zip_longest(self._rows[index], self._column_langs, fillvalue=""):
            style = TextStyle.PLAIN if lang and index > self._header_index else TextStyle.MUTED
            display_text = text[:_MAX_CELL_LENGTH] + "…" * (len(text) > _MAX_CELL_LENGTH)
            run = Run(
                display_text,
                TextStyle.STRONG if index == self._header_index else style,
                tagged=True,
            )
            cells.append(Line([run], lang))
        return cells


class ImportDialog(Dialog):
    def __init__(
        self, path: Path, source_lang: str, target_lang: str, *, is_glossary: bool, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setAttribute(
            Qt.WidgetAttribute.WA_DeleteOnClose, False
        )  # options are read after closing
        self.setWindowTitle(
            self.tr("Import a glossary") if is_glossary else self.tr("Import pairs")
        )
        self.resize(860, 560)
        self._path, self._is_glossary = path, is_glossary
        self._options = ImportOptions(source_lang, target_lang)
        self._tasks = TaskExecutor(self)
        self.finished.connect(self._tasks.close)

        self.table = _PreviewTable(source_lang, target_lang)
        self.message = create_label(self.tr("Reading the file…"), "muted")
        self._background = QCheckBox(
            self.tr("This is public text: filter out noise, and rank it below my own pairs")
        )
        self._column_controls = self._create_column_controls()
        self.body.addWidget(create_label(path.name, "heading"))
        self.body.addWidget(self.message)
        self.body.addLayout(create_row_layout(self._column_controls, None, self.encoding))
        self.body.addWidget(self.table)
        self.body.addWidget(self._background)
        self._background.setVisible(not is_glossary)
        self._column_controls.hide()
        self.add_buttons(self.tr("Import"))
        self._load_preview()

    def get_options(self) -> ImportOptions:
        return self._options

    def is_background_corpus(self) -> bool:
        return self._background.isChecked()

    def _create_column_controls(self) -> QWidget:
        self.source_column = QComboBox()
        self.source_column.setAccessibleName(self.tr("Source column"))
        self.target_column = QComboBox()
        self.target_column.setAccessibleName(self.tr("Target column"))
        self.has_header = QCheckBox(self.tr("Has a header"))
        self.confirm_columns = create_button(self.tr("Use these columns"), self._choose_columns)
        self.encoding = EncodingComboBox()
        self.encoding.hide()
        self.source_column.activated.connect(self._choose_columns)
        self.target_column.activated.connect(self._choose_columns)
        self.has_header.clicked.connect(lambda checked: self._load_preview(has_header=checked))
        self.encoding.activated.connect(
            lambda: self._load_preview(encoding=self.encoding.currentData())
        )
        source, target = (
            create_label(get_language_name(lang), word_wrap=False) for lang in self._options[:2]
        )
        columns = source, self.source_column, target, self.target_column
        controls = QWidget()
        controls.setLayout(create_row_layout(*columns, self.has_header, self.confirm_columns))
        return controls

    def _choose_columns(self) -> None:
        self._load_preview(
            columns=(self.source_column.currentIndex(), self.target_column.currentIndex())
        )

    def _load_preview(self, **option_changes: Any) -> None:
        self._options = self._options._replace(**option_changes)
        self.accept_button.setEnabled(False)
        work = partial(preview_import, self._path, self._options, is_glossary=self._is_glossary)
        self._tasks.submit_lookup("preview", work, self._show_preview, self._show_error)

    def _show_preview(self, file_preview: ImportPreview) -> None:
        self.table.show_preview(file_preview)
        layout = file_preview.layout
        if layout:
            self._populate_column_selectors(
                file_preview.rows[layout.header_index or 0], layout.source, layout.target
            )
            self.has_header.setChecked(layout.header_index is not None)
            self.confirm_columns.setVisible(file_preview.is_ambiguous)
            self._column_controls.show()
            self._show_encoding_selector()
        if layout and layout.source == layout.target:
            self._show_error(self.tr("Choose two different columns."))
        elif file_preview.is_ambiguous:
            text = self.tr("{}. Choose the source and target columns.")
            self._show_error(text.format(localize_message(file_preview.problem)))
        elif file_preview.problem:
            self._show_error(localize_message(file_preview.problem))
        else:
            self._show_description(file_preview)

    def _show_description(self, file_preview: ImportPreview) -> None:
        if file_preview.layout:
            text = "\n".join(
                map(localize_message, file_preview.column_descriptions[:_MAX_DESCRIBED_SHEETS])
            )
        elif file_preview.langs:
            names = ", ".join(map(get_language_name, file_preview.langs))
            text = self.tr("Languages in the file: {}.").format(names)
        else:
            text = self.tr("The file names no languages. Check that the sides are the right ones.")
        self.message.setText(text)
        set_style_kind(self.message, "muted")
        self.accept_button.setEnabled(True)

    def _show_error(self, message: str) -> None:
        self.message.setText(message)
        set_style_kind(self.message, "error")
        self._show_encoding_selector()

    def _show_encoding_selector(self) -> None:
        self.encoding.setVisible(not self._path.suffix.lower().startswith(".xls"))

    def _populate_column_selectors(self, titles: list[str], source: int, target: int) -> None:
        column_count = self.table.model().columnCount()
        names = [
            f"{index + 1}: {title[:24]}"
            for index, title in enumerate([*titles, *[""] * column_count])
        ]
        for combo_box, selected_index in (
            (self.source_column, source),
            (self.target_column, target),
        ):
            combo_box.clear()
            combo_box.addItems(names[:column_count])
            combo_box.setCurrentIndex(selected_index)
