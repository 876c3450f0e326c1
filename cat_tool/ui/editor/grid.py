"""The segment grid: source and target columns, with text widgets over the active row."""

from collections.abc import Sequence
from typing import NamedTuple, override

from PySide6.QtCore import QItemSelectionModel, QRect, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QHeaderView

from cat_tool.ui.editor.row_layout import PADDING_PIXELS, CellLayout, create_segment_layout
from cat_tool.ui.editor.row_renderer import GridRenderState, RowRenderState, render_row
from cat_tool.ui.editor.segment_editor import SegmentEditor
from cat_tool.ui.editor.segment_text_view import MARGIN_PIXELS, SegmentTextView
from cat_tool.ui.editor.table_model import (
    NUMBER_COLUMN,
    SOURCE_COLUMN,
    STATUS_COLUMN,
    TARGET_COLUMN,
    SegmentTableModel,
)
from cat_tool.ui.panels.annotations import AnnotationProvider
from cat_tool.ui.widgets.auto_height_table import AutoHeightTable
from cat_tool.ui.widgets.markup import Line, TextStyle
from cat_tool.ui.widgets.theme import get_colors
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.enums import Origin
from translations_db.records.project import Segment

_INSET_PIXELS = PADDING_PIXELS - MARGIN_PIXELS


class _RowLayout(NamedTuple):
    segment: Segment
    source: CellLayout
    target: CellLayout


class SegmentGrid(AutoHeightTable):
    style_changed = Signal()

    def __init__(self, workspace: Workspace, annotations: AnnotationProvider) -> None:
        super().__init__()
        self._session = workspace.session
        self._store = workspace.session.store
        self._model = SegmentTableModel(workspace, self)
        self.has_pending_drafts = False
        self.empty_text = ""
        self.text_font = QFont(self.font())
        self._annotations = annotations
        self._layouts: dict[int, _RowLayout] = {}
        self._row_states: dict[int, tuple[QRect, RowRenderState]] = {}
        self._pixmaps: dict[int, tuple[RowRenderState, QPixmap]] = {}
        self._active_cells = CellLayout(None, (), self.font()), CellLayout(None, (), self.font())
        self.source_view = SegmentTextView(workspace.source_lang, self.viewport())
        self.source_view.setAccessibleName(self.tr("Source text"))
        self.editor = SegmentEditor(workspace.target_lang, self.viewport())
        self._set_up_table()
        workspace.signals.rows_changed.connect(self.fit_rows)
        self._model.modelReset.connect(self._handle_model_reset)
        self.editor.content_size_changed.connect(self._handle_editor_resized)
        self.editor.cursorPositionChanged.connect(self._scroll_to_cursor)

    @property
    def active_row(self) -> int | None:
        return self._session.state.row_index

    def _set_up_table(self) -> None:
        self.setModel(self._model)
        self.setAccessibleName(self.tr("Segments"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setAutoScroll(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_bar = self.verticalScrollBar()
        scroll_bar.setEnabled(False)  # always visible, so the text width stays constant
        scroll_bar.rangeChanged.connect(lambda _, maximum: scroll_bar.setEnabled(maximum > 0))
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionsClickable(False)
        # With the table's selection model, each header paint would iterate over all selected rows.
        header.setSelectionModel(QItemSelectionModel(self._model, self))

    def set_font_size(self, pixels: int) -> None:
        self.text_font.setPixelSize(pixels)
        for text_view in self.source_view, self.editor:
            text_view.setStyleSheet(f"SegmentTextView {{ font-size: {pixels}px; }}")
            text_view.ensurePolished()
        self.set_active_notes((), ())
        self.style_changed.emit()
        self._update_column_widths()
        self.invalidate_layouts()

    def set_drafts_pending(self, is_pending: bool) -> None:
        if is_pending != self.has_pending_drafts:
            self.has_pending_drafts = is_pending
            self.editor.setPlaceholderText(
                self.tr("Type, or wait for the draft") if is_pending else ""
            )
            self.invalidate_layouts()

    def invalidate_layouts(self) -> None:
        self._layouts.clear()
        self.viewport().update()
        self.fit_rows()

    def show_active_row(self) -> None:
        """Select only the active row, or hide the text widgets if no row is active."""
        row = self.active_row
        if row is not None:
            flag = QItemSelectionModel.SelectionFlag
            selection_flags = flag.ClearAndSelect | flag.Rows
            self.selectionModel().setCurrentIndex(
                self._model.index(row, TARGET_COLUMN), selection_flags
            )
        for text_view in self.source_view, self.editor:
            text_view.setVisible(row is not None)

    def set_active_notes(self, source: Sequence[Line], target: Sequence[Line]) -> None:
        if (source, target) != tuple(cell.notes for cell in self._active_cells):
            font = self.text_font
            self._active_cells = CellLayout(None, source, font), CellLayout(None, target, font)
            self.fit_rows()

    def get_active_notes(self) -> Sequence[Line]:
        return self._active_cells[1].notes

    def get_selected_numbers(self) -> list[int]:
        numbers = self._store.numbers
        blocks = self.selectionModel().selection().toList()
        return sorted(
            {number for block in blocks for number in numbers[block.top() : block.bottom() + 1]}
        )

    def _get_pinned_row(self) -> int | None:
        return self.active_row

    def _measure_row(self, row: int) -> int:
        if row == self.active_row:
            for text_view, cell, column in self._get_active_views():
                text_view.resize(self.columnWidth(column) - 2 * _INSET_PIXELS, text_view.height())
                cell.text_height = (
                    text_view.get_content_height()
                    - 2 * MARGIN_PIXELS
                    + (MARGIN_PIXELS if cell.notes else 0)
                )
        cells = zip(self._get_cell_layouts(row), (SOURCE_COLUMN, TARGET_COLUMN), strict=True)
        return max(cell.wrap_to_width(self.columnWidth(column)) for cell, column in cells)

    def _get_active_views(self) -> list[tuple[SegmentTextView, CellLayout, int]]:
        source, target = self._active_cells
        return [(self.source_view, source, SOURCE_COLUMN), (self.editor, target, TARGET_COLUMN)]

    def _position_overlays(self) -> None:
        if self.active_row is not None:
            # Clamp the position, because widget coordinates have a limited range.
            top = max(-30000, min(self.rowViewportPosition(self.active_row), 30000))
            for text_view, _, column in self._get_active_views():
                left, width = self.columnViewportPosition(column), self.columnWidth(column)
                text_view.setGeometry(
                    left + _INSET_PIXELS,
                    top + _INSET_PIXELS,
                    width - 2 * _INSET_PIXELS,
                    text_view.get_content_height(),
                )
                text_view.verticalScrollBar().setValue(0)

    def _repaint_rows(self, rows: range) -> None:
        """Repaint each of the visible `rows` whose render state changed.

        Cache entries outside `rows` are evicted. One write emits several change signals, so
        comparing render states avoids redundant repaints.
        """
        self._layouts = {row: entry for row, entry in self._layouts.items() if row in rows}
        self._pixmaps = {row: entry for row, entry in self._pixmaps.items() if row in rows}
        old_states, self._row_states, grid_state = self._row_states, {}, self._get_grid_state()
        for row in rows:
            rect = self._get_row_rect(row)
            self._row_states[row] = rect, self._get_row_state(row, rect, grid_state)
            if self._row_states[row] != old_states.get(row):
                self.viewport().update(rect)

    def _get_row_pixmap(self, row: int, row_state: RowRenderState) -> QPixmap:
        if row not in self._pixmaps or self._pixmaps[row][0] != row_state:
            self._pixmaps[row] = row_state, render_row(row_state)
        return self._pixmaps[row][1]

    def _get_grid_state(self) -> GridRenderState:
        column_edges = (
            *map(self.columnViewportPosition, range(STATUS_COLUMN + 1)),
            self.viewport().width(),
        )
        fonts = self.viewport().font(), QFont(self.text_font)
        return GridRenderState(column_edges, *fonts, get_colors(), self.devicePixelRatio())

    def _get_row_state(self, row: int, rect: QRect, grid_state: GridRenderState) -> RowRenderState:
        segment, cells = self._store.get_segment_or_placeholder(row), self._get_cell_layouts(row)
        viewport_rect = self.viewport().rect()
        visible_rect = (
            rect.intersected(viewport_rect) if rect.height() > viewport_rect.height() else rect
        )
        return RowRenderState(
            grid_state,
            segment,
            cells,
            tuple(cell.text_height for cell in cells),
            rect.height(),
            visible_rect.translated(-rect.topLeft()),
            row == self.active_row
            or self.selectionModel().isSelected(self._model.index(row, NUMBER_COLUMN)),
            self._annotations.has_updated_draft(segment),
        )

    def _get_row_rect(self, row: int) -> QRect:
        return QRect(0, self.rowViewportPosition(row), self.width(), self.rowHeight(row))

    def _get_cell_layouts(self, row: int) -> tuple[CellLayout, CellLayout]:
        if row == self.active_row:
            return self._active_cells
        segment = self._store.get_segment_or_placeholder(row)
        layout = self._layouts.get(row)
        if layout is None or layout.segment != segment:
            layout = self._layouts[row] = self._create_row_layout(segment)
        return layout.source, layout.target

    def _create_row_layout(self, segment: Segment) -> _RowLayout:
        annotations, font, text = self._annotations, self.text_font, segment.target
        style = TextStyle.FAINT if segment.locked else TextStyle.PLAIN
        source = create_segment_layout(
            segment.source,
            segment,
            self.source_view.language,
            style,
            annotations.get_term_marks(segment),
            font,
        )
        marks, lines = annotations.get_draft_marks(segment), []
        if segment.is_untouched and segment.origin == Origin.WITHHELD:
            text, style = self.tr("No draft: typing should be quicker"), TextStyle.FAINT
        elif segment.is_untouched and not text and self.has_pending_drafts:
            text, style = self.tr("A draft is on its way…"), TextStyle.FAINT
        elif segment.is_untouched:
            style = TextStyle.MUTED
        elif not segment.locked:
            marks = annotations.get_spelling_marks(segment, text)
            lines = annotations.get_issue_notes(segment, text) + annotations.get_review_notes(
                segment, text
            )
        target = create_segment_layout(text, segment, self.editor.language, style, marks, font)
        return _RowLayout(segment, CellLayout(source, (), font), CellLayout(target, lines, font))

    def _handle_editor_resized(self) -> None:
        if self.editor.get_content_height() != self.editor.height():
            self.fit_rows()

    def _scroll_to_cursor(self) -> None:
        if self.active_row is not None and self.editor.hasFocus() and not self._is_fitting:
            cursor_rect = self.editor.cursorRect().translated(
                0, self.rowViewportPosition(self.active_row)
            )
            overflow = cursor_rect.bottom() + 2 * PADDING_PIXELS - self.viewport().height()
            scroll_bar = self.verticalScrollBar()
            scroll_bar.setValue(
                scroll_bar.value()
                + (max(0, overflow) or min(0, cursor_rect.top() - PADDING_PIXELS))
            )

    def _handle_model_reset(self) -> None:
        self.visible_rows = range(0)
        self._update_column_widths()

    def _update_column_widths(self) -> None:
        font_size = self.text_font.pixelSize()
        digit_count = len(str(self._store.numbers[-1])) if self._store.numbers else 0
        number_width, status_width = (
            24 + 9 * max(3, digit_count),
            56 + round(3.3 * max(font_size, 15)),
        )
        text_width = max(60, (self.viewport().width() - number_width - status_width) // 2)
        for column, width in enumerate([number_width, text_width, text_width, status_width + 1]):
            self.setColumnWidth(column, width)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        area, grid_state = event.rect(), self._get_grid_state()
        with QPainter(self.viewport()) as painter:
            if not self._store.numbers:
                painter.setPen(get_colors().muted)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.empty_text)
            first, last = self.rowAt(area.top()), self.rowAt(area.bottom())
            stop = last + 1 if last >= 0 else len(self._store.numbers)
            # Bottom to top: at a scale such as 125%, pixmaps overlap by the separator's pixel.
            for row in reversed(range(first, stop) if first >= 0 else ()):
                if event.region().intersects(rect := self._get_row_rect(row)):
                    row_state = self._get_row_state(row, rect, grid_state)
                    painter.drawPixmap(
                        rect.topLeft() + row_state.visible_rect.topLeft(),
                        self._get_row_pixmap(row, row_state),
                    )

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_column_widths()
        super().resizeEvent(event)
