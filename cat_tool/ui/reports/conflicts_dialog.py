"""The dialog that resolves merge conflicts between local and incoming segments or terms."""

from collections.abc import Sequence
from functools import partial
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from cat_tool.core.tagged import strip_codes
from cat_tool.core.word_diff import find_inserted_spans
from cat_tool.services.exchange.merge_conflicts import (
    SegmentConflict,
    list_conflicts,
    resolve_conflicts,
)
from cat_tool.services.exchange.term_changes import (
    TermConflict,
    format_terms,
    list_term_conflicts,
    resolve_term_conflicts,
)
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.markup import Line, Run, StyledSpan, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.workspace.task_dialog import TaskDialog
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment


class ConflictsDialog(TaskDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, self.tr("Choose between two versions"))
        self.resize(760, 400)
        self.segment_conflicts: list[SegmentConflict] = []
        self.term_conflicts: list[TermConflict] = []  # shown after the segments
        self._count_label = create_label(kind="muted")
        self.text = set_accessible_name(
            StyledTextView(scrollable=True), self.tr("The two versions")
        )
        self._apply_to_all = QCheckBox(self.tr("The same for all the rest"))
        self._local_button = create_button(
            self.tr("1  Keep mine"), partial(self.resolve_conflict, False)
        )
        self._incoming_button = create_button(
            self.tr("2  Take the returned one"), partial(self.resolve_conflict, True)
        )
        defer_button = create_button(self.tr("Decide later"), self.reject)
        for button in self._local_button, self._incoming_button, defer_button:
            button.setAutoDefault(False)
        self.body.addWidget(self._count_label)
        self.body.addWidget(self.text, 1)
        self.body.addLayout(
            create_row_layout(
                self._local_button, self._incoming_button, self._apply_to_all, None, defer_button
            )
        )
        self._load_conflicts()

    def resolve_conflict(self, accept_incoming: bool) -> None:
        if (
            self.progress_bar.isVisible()
            or not (self._incoming_button if accept_incoming else self._local_button).isEnabled()
        ):
            return
        project, applies_to_all = self.workspace.project, self._apply_to_all.isChecked()

        def handle_resolution(_: object) -> None:
            self.workspace.invalidate_segments()
            self.workspace.emit_memory_changed()
            self._load_conflicts()

        if not self.segment_conflicts:
            terms = self.term_conflicts if applies_to_all else self.term_conflicts[:1]
            self.run_task(
                lambda _: resolve_term_conflicts(project, terms, accept_incoming), handle_resolution
            )
            return
        first, *remaining = self.segment_conflicts
        # Conflicts without a local segment are never batched: dismissing one hides its text.
        batch = (
            [conflict for conflict in remaining if conflict.block.local] if applies_to_all else []
        )
        ids = [conflict.id for conflict in (first, *batch)]
        self.run_task(lambda _: resolve_conflicts(project, ids, accept_incoming), handle_resolution)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_1, Qt.Key.Key_2) and (
            self.segment_conflicts or self.term_conflicts
        ):
            self.resolve_conflict(event.key() == Qt.Key.Key_2)
        else:
            super().keyPressEvent(event)

    def _load_conflicts(self) -> None:
        project = self.workspace.project
        self.run_task(
            lambda _: (list_conflicts(project), list_term_conflicts(project)),
            self._show_next_conflict,
        )

    def _show_next_conflict(
        self, conflicts: tuple[list[SegmentConflict], list[TermConflict]]
    ) -> None:
        self.segment_conflicts, self.term_conflicts = conflicts
        if self.segment_conflicts:
            self._show_segment_conflict(self.segment_conflicts)
        elif self.term_conflicts:
            self._show_term_conflict(self.term_conflicts[0])
        else:
            self.accept()

    def _show_term_conflict(self, conflict: TermConflict) -> None:
        self._count_label.setText(
            self.tr("Terms left to choose: {:,}").format(len(self.term_conflicts))
        )
        self._incoming_button.setEnabled(True)
        self._local_button.setText(self.tr("1  Keep mine"))
        lines = [
            Line([Run(self.tr("Term"), TextStyle.SMALL)]),
            Line([Run(conflict.change.source)], self.workspace.source_lang),
        ]
        for caption, terms in (
            (self.tr("Mine"), conflict.local_terms),
            (self.tr("Returned"), conflict.change.new_terms),
        ):
            lines += (
                Line([Run(caption, TextStyle.SMALL)], top_margin=20, has_separator=True),
                Line([Run(format_terms(terms))], self.workspace.target_lang),
            )
        self.text.show_lines(lines)

    def _show_segment_conflict(self, conflicts: list[SegmentConflict]) -> None:
        local, incoming = conflicts[0].block
        count_template = self.tr(
            "Left to choose: {:,}. The other version stays in the segment's history."
        )
        self._count_label.setText(count_template.format(len(conflicts)))
        self._incoming_button.setEnabled(bool(local))
        self._local_button.setText(self.tr("1  Keep mine") if local else self.tr("1  Dismiss"))
        missing_source_text = self.tr(
            "This source is no longer in the project. Copy what you need of its translation."
        )
        lines = [
            Line(
                [
                    Run(
                        self.tr("Segment {}").format(local[0].number)
                        if local
                        else missing_source_text,
                        TextStyle.SMALL,
                    )
                ]
            )
        ]
        lines += (
            Line([Run(segment.source, tagged=True)], self.workspace.source_lang)
            for segment in local or incoming
        )
        lines += self._format_version(self.tr("Mine"), local, incoming)
        lines += self._format_version(self.tr("Returned"), incoming, local)
        self.text.show_lines(lines)

    def _format_version(
        self, name: str, segments: Sequence[Segment], compared_segments: Sequence[Segment]
    ) -> list[Line]:
        compared_text = " ".join(strip_codes(segment.target) for segment in compared_segments)
        lines: list[Line] = []
        for segment in segments:
            caption = " · ".join(filter(None, (name, segment.author, segment.status)))
            spans = [
                StyledSpan(*span, TextStyle.CHANGED)
                for span in find_inserted_spans(compared_text, strip_codes(segment.target))
            ]
            lines += (
                Line([Run(caption, TextStyle.SMALL)], top_margin=20, has_separator=True),
                Line([Run(segment.target, spans=spans, tagged=True)], self.workspace.target_lang),
            )
        return lines
