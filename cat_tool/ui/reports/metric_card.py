"""A clickable card that displays one summary metric."""

from typing import override

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from cat_tool.metrics.summary import SummaryMetric
from cat_tool.ui.widgets.components import Card, create_label


class MetricCard(Card):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.value_label = create_label(kind="metric")
        self.note_label = create_label(kind="muted")
        self.body.setSpacing(3)
        self.body.addWidget(self.value_label)
        self.body.addWidget(self.note_label)
        self.body.addStretch()
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_metric(self, metric: SummaryMetric) -> None:
        self.set_title(metric.title)
        self.value_label.setText(metric.value_text)
        self.note_label.setText(metric.note)
        self.setAccessibleDescription(f"{metric.value_text}, {metric.note}")

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.clicked.emit()
        else:
            super().keyPressEvent(event)
