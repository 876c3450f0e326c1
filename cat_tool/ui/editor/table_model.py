"""Presents the listed rows of a `SegmentStore` to Qt's views and to screen readers."""

from typing import override

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt

from cat_tool.core import tagged
from cat_tool.core.languages import get_language_name
from cat_tool.ui.editor.status_indicators import describe_segment
from cat_tool.ui.widgets.components import format_tooltip
from cat_tool.ui.widgets.styled_text import ModelIndex
from cat_tool.ui.workspace.workspace import Workspace

NUMBER_COLUMN, SOURCE_COLUMN, TARGET_COLUMN, STATUS_COLUMN = range(4)
_NO_PARENT = QModelIndex()


class SegmentTableModel(QAbstractTableModel):
    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._store = workspace.session.store
        languages = workspace.source_lang, workspace.target_lang
        self._titles = "", *map(get_language_name, languages), ""
        workspace.signals.listing_about_to_change.connect(self.beginResetModel)
        workspace.signals.listing_changed.connect(self.endResetModel)

    @override
    def rowCount(self, parent: ModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._store.numbers)

    @override
    def columnCount(self, parent: ModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._titles)

    @override
    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        has_title = orientation is Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self._titles[section] if has_title else None

    @override
    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        """Return the text for screen readers and tooltips. The grid paints from the store."""
        if role == Qt.ItemDataRole.ToolTipRole and index.column() == STATUS_COLUMN:
            return format_tooltip(describe_segment(self._store.get_segment(index.row())))
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        segment = self._store.get_segment(index.row())
        texts = (
            str(segment.number),
            tagged.strip_codes(segment.source),
            tagged.strip_codes(segment.target),
        )
        return (*texts, describe_segment(segment))[index.column()]
