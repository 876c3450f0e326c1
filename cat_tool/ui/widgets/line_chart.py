"""A line chart whose points can be selected with the mouse or keyboard."""

from collections.abc import Sequence
from typing import NamedTuple, override

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from cat_tool.metrics.axes import compute_ticks, format_tick_label
from cat_tool.ui.widgets.theme import get_colors

_INDEX_DELTA_BY_KEY: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_Align = Qt.AlignmentFlag


class Curve(NamedTuple):
    name: str
    xs: Sequence[float]
    ys: Sequence[float | None]  # None omits a point
    dashed: bool = False

    def get_points(self) -> list[tuple[float, float]]:
        return [(x, y) for x, y in zip(self.xs, self.ys, strict=True) if y is not None]


class LineChart(QWidget):
    point_selected = Signal(int)  # the index of a point of the first curve

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._highlighted_index: int | None = None
        self.setMinimumHeight(150)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.show_curves([])

    def show_curves(self, curves: Sequence[Curve], percent: bool = False) -> None:
        """Display `curves`; with `percent=True`, format their y values as percentages."""
        self._curves, self._percent, self._highlighted_index = curves, percent, None
        points = [point for curve in curves for point in curve.get_points()]
        self._max_x = max((x for x, _ in points), default=0) or 1
        self._y_ticks = compute_ticks(max((y for _, y in points), default=0))
        self.update()

    def map_to_pixel(self, x: float, y: float) -> QPointF:
        area = QRectF(self.rect()).adjusted(44, 24, -16, -22)
        return QPointF(
            area.left() + area.width() * x / self._max_x,
            area.bottom() - area.height() * y / self._y_ticks[-1],
        )

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._curves:
            return
        with QPainter(self) as painter:
            font = self.font()
            font.setPixelSize(11)
            painter.setFont(font)
            self._paint_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            right = self.width() - 16.0
            for curve in reversed(self._curves):
                right = self._paint_curve(painter, curve, right)

    def _paint_axes(self, painter: QPainter) -> None:
        for y in self._y_ticks:
            left = self.map_to_pixel(0, y)
            painter.setPen(get_colors().separator)
            painter.drawLine(left, self.map_to_pixel(self._max_x, y))
            painter.setPen(get_colors().muted)
            rect = QRectF(0, left.y() - 8, 38, 16)
            painter.drawText(rect, _Align.AlignRight | _Align.AlignVCenter, self._format_value(y))
        for x in compute_ticks(self._max_x):
            if x <= self._max_x:
                axis_point = self.map_to_pixel(x, 0)
                rect = QRectF(axis_point.x() - 30, axis_point.y() + 4, 60, 16)
                painter.drawText(rect, _Align.AlignCenter, format_tick_label(x))

    def _paint_curve(self, painter: QPainter, curve: Curve, right: float) -> float:
        """Paint `curve` and its legend entry, whose right edge is at the x coordinate `right`.

        Return the right edge for the next legend entry.
        """
        color = get_colors().muted if curve.dashed else get_colors().accent
        style = Qt.PenStyle.DashLine if curve.dashed else Qt.PenStyle.SolidLine
        painter.setPen(QPen(color, 2, style, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline(QPolygonF([self.map_to_pixel(*point) for point in curve.get_points()]))
        name = curve.name
        if (
            self._highlighted_index is not None
            and (y := curve.ys[self._highlighted_index]) is not None
        ):
            painter.setBrush(color)
            painter.drawEllipse(self.map_to_pixel(curve.xs[self._highlighted_index], y), 3, 3)
            name += f" {self._format_value(y)}"
        left = right - painter.fontMetrics().horizontalAdvance(name)
        painter.drawText(QPointF(left, 13), name)
        painter.drawLine(QPointF(left - 22, 9), QPointF(left - 6, 9))
        return left - 36

    def _format_value(self, y: float) -> str:
        return f"{y:.0%}" if self._percent else f"{y:.3g}"

    def _highlight_point(self, index: int | None) -> None:
        self._highlighted_index = index
        self.update()

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        xs = self._curves[0].xs if self._curves else ()
        distances = [abs(self.map_to_pixel(x, 0).x() - event.position().x()) for x in xs]
        self._highlight_point(distances.index(min(distances)) if distances else None)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self._highlighted_index is not None:
            self.point_selected.emit(self._highlighted_index)

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self._highlight_point(None)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        point_count = len(self._curves[0].xs) if self._curves else 0
        if event.key() in _INDEX_DELTA_BY_KEY and point_count:
            delta = _INDEX_DELTA_BY_KEY[event.key()]
            self._highlight_point(
                0
                if self._highlighted_index is None
                else (self._highlighted_index + delta) % point_count
            )
        elif (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and self._highlighted_index is not None
        ):
            self.point_selected.emit(self._highlighted_index)
        else:
            super().keyPressEvent(event)
