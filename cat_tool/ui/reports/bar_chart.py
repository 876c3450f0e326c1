"""A horizontal bar chart with clickable bars."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QVBoxLayout, QWidget

from cat_tool.ui.widgets.components import create_label
from cat_tool.ui.widgets.theme import get_colors

_NAME_WIDTH, _VALUE_WIDTH = 124, 56


class Bar(NamedTuple):
    name: str
    value: float
    value_text: str
    on_click: Callable[[], object]


class _BarButton(QAbstractButton):
    def __init__(self, bar: Bar, fraction: float) -> None:
        super().__init__()
        self._bar, self._fraction = bar, fraction
        self.setAccessibleName(f"{bar.name}: {bar.value_text}")
        self.setFixedHeight(30)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: bar.on_click())

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        length = max(2, self._fraction * (self.width() - _NAME_WIDTH - _VALUE_WIDTH))
        alignment = Qt.AlignmentFlag.AlignVCenter
        name = self.fontMetrics().elidedText(
            self._bar.name, Qt.TextElideMode.ElideRight, _NAME_WIDTH - 6
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(get_colors().accent if self.hasFocus() else get_colors().text)
            painter.drawText(QRectF(0, 0, _NAME_WIDTH, 30), alignment, name)
            painter.setPen(get_colors().muted)
            rect = QRectF(_NAME_WIDTH + length + 8, 0, _VALUE_WIDTH, 30)
            painter.drawText(rect, alignment, self._bar.value_text)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(get_colors().accent)
            painter.drawRoundedRect(QRectF(_NAME_WIDTH, 6, length, 18), 3, 3)


class BarChart(QWidget):
    def __init__(self, empty_text: str) -> None:
        super().__init__()
        self.buttons: list[QAbstractButton] = []
        self._empty_label = create_label(empty_text, "muted")
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(2)
        self._layout.addWidget(self._empty_label)
        self._layout.addStretch()

    def show_bars(self, bars: Sequence[Bar]) -> None:
        for old_button in self.buttons:
            old_button.hide()
            old_button.deleteLater()
        max_value = max((bar.value for bar in bars), default=0)
        self.buttons = [_BarButton(bar, bar.value / max_value) for bar in bars] if max_value else []
        for index, button in enumerate(self.buttons):
            self._layout.insertWidget(index, button)
        self._empty_label.setVisible(not self.buttons)
