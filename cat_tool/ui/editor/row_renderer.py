"""Renders a grid row to a cacheable pixmap.

Moving to the next segment scrolls all rows but changes only two, so the other pixmaps are reused.
"""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPixmap

from cat_tool.ui.editor.row_layout import PADDING_PIXELS, CellLayout
from cat_tool.ui.editor.status_indicators import (
    create_origin_badge,
    paint_comment_icon,
    paint_status_icon,
)
from cat_tool.ui.editor.table_model import (
    NUMBER_COLUMN,
    SOURCE_COLUMN,
    STATUS_COLUMN,
    TARGET_COLUMN,
)
from cat_tool.ui.widgets.text_layout.badges import render_badge
from cat_tool.ui.widgets.theme import ThemeColors
from translations_db.records.project import Segment


class GridRenderState(NamedTuple):
    """The rendering inputs that all rows share."""

    column_edges: tuple[int, ...]  # x of each column, then the viewport width
    number_font: QFont
    text_font: QFont
    palette: ThemeColors
    scale: float


class RowRenderState(NamedTuple):
    """The rendering inputs of one row, and the cache key of its pixmap."""

    grid: GridRenderState
    segment: Segment
    cells: tuple[CellLayout, CellLayout]
    text_heights: tuple[int, ...]  # in the active row, these change while `cells` does not
    height: int
    visible_rect: QRect  # the entire row, unless it is taller than the viewport
    is_selected: bool
    has_updated_draft: bool


def render_row(state: RowRenderState) -> QPixmap:
    pixmap = QPixmap(state.visible_rect.size() * state.grid.scale)
    pixmap.setDevicePixelRatio(state.grid.scale)
    pixmap.fill(state.grid.palette.active_row if state.is_selected else state.grid.palette.surface)
    with QPainter(pixmap) as painter:
        painter.translate(-state.visible_rect.topLeft())
        _paint_texts(painter, state)
        if state.segment.id:
            _paint_icons(painter, state)
    return pixmap


def _paint_texts(painter: QPainter, state: RowRenderState) -> None:
    edges, palette = state.grid.column_edges, state.grid.palette
    if state.is_selected:
        painter.fillRect(0, 0, 3, state.height, palette.accent)
    painter.fillRect(0, state.height - 1, edges[-1], 1, palette.separator)
    painter.setPen(palette.faint)
    painter.setFont(state.grid.number_font)
    painter.drawText(
        QRect(
            0,
            PADDING_PIXELS,
            edges[NUMBER_COLUMN + 1] - 12,
            QFontMetrics(state.grid.text_font).height(),
        ),
        Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
        str(state.segment.number),
    )
    for cell, column in zip(state.cells, (SOURCE_COLUMN, TARGET_COLUMN), strict=True):
        cell.wrap_to_width(edges[column + 1] - edges[column])
        cell.paint_cell(painter, edges[column])


def _paint_icons(painter: QPainter, state: RowRenderState) -> None:
    edges, font, segment = state.grid.column_edges, state.grid.text_font, state.segment
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    icon_origin = QPointF(
        edges[STATUS_COLUMN] + 6, PADDING_PIXELS + QFontMetrics(font).height() / 2 - 7
    )
    paint_status_icon(painter, icon_origin, segment)
    if badge := create_origin_badge(segment, state.has_updated_draft):
        painter.drawPixmap(int(icon_origin.x()) + 19, PADDING_PIXELS, render_badge(badge, font))
    if segment.comment_count:
        paint_comment_icon(painter, QPointF(edges[-1] - 20, icon_origin.y()))
