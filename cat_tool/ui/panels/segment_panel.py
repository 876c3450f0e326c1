"""Base class for panels that load data of the active segment only while visible."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from cat_tool.ui.widgets.markup import Line
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment


class SegmentPanel(QWidget):
    def __init__(self, workspace: Workspace, load_lines: Callable[[Segment], list[Line]]) -> None:
        """Create the panel. `load_lines` is called on a worker thread."""
        super().__init__()
        self.text_view = StyledTextView(scrollable=True)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.addWidget(self.text_view)
        self.setFocusProxy(self.text_view)
        self._workspace = workspace
        self._load_lines = load_lines
        workspace.signals.segment_activated.connect(self._refresh_lines)
        workspace.signals.segments_changed.connect(self._refresh_lines)

    def _refresh_lines(self) -> None:
        segment = self._workspace.state.segment
        if segment is None:
            self.text_view.show_lines([])
        elif self.isVisible():
            self._workspace.tasks.submit_lookup(
                self, partial(self._load_lines, segment), self.text_view.show_lines
            )

    def _modify_segment(self, job: Callable[[], object], segment: Segment) -> None:
        self._workspace.tasks.submit_write(
            job, lambda _: self._workspace.invalidate_segments([segment.id])
        )

    @override
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh_lines()
