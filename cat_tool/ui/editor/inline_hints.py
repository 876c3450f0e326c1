"""Highlights, live QA issues, shortcut hints and context menus of the active row."""

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu

from cat_tool.core import tagged
from cat_tool.drafting.stored_drafts import get_control_group_draft
from cat_tool.ui.editor.grid import SegmentGrid
from cat_tool.ui.editor.segment_text_view import SegmentTextView
from cat_tool.ui.panels.annotations import AnnotationProvider
from cat_tool.ui.panels.qa_controller import get_qa_controller
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.actions import ActionRegistry
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment

_CHECK_DELAY_MS = 450
_SOURCE_COMMANDS = "copy", "concordance", "add_term", "copy_source", "split", "join"
_TARGET_COMMANDS = "cut", "copy", "paste", "concordance", "add_term", "redraft", "comment"


class InlineHintController(QObject):
    def __init__(
        self,
        workspace: Workspace,
        grid: SegmentGrid,
        annotations: AnnotationProvider,
        commands: ActionRegistry,
    ) -> None:
        super().__init__(grid)
        self._workspace = workspace
        self._grid = grid
        self._editor = grid.editor
        self._annotations = annotations
        self._commands = commands
        self._issue_lines: list[Line] = []
        self._hint_lines: list[Line] = []
        self._checked_versions: tuple[Segment, Segment] | None = None
        self._check_timer = create_single_shot_timer(self, _CHECK_DELAY_MS, self._check_target)
        self._editor.text_edited.connect(self._schedule_check)
        self._editor.completion_changed.connect(self._show_notes)
        self._editor.hint_requested.connect(self._show_enter_hint)
        workspace.notifications.hint_posted.connect(self._show_hint)
        workspace.signals.segment_deactivated.connect(self._clear_hint)
        workspace.signals.rows_changed.connect(self._handle_rows_changed)
        for text_view in grid.source_view, self._editor:
            text_view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            text_view.customContextMenuRequested.connect(
                lambda point, text_view=text_view: self._open_menu(text_view, point)
            )

    def update_annotations(self) -> None:
        if segment := self._workspace.state.segment:
            self._grid.source_view.set_marks("terms", self._annotations.get_term_marks(segment))
            self._editor.set_marks("draft", self._annotations.get_draft_marks(segment))
            self._check_target()

    def open_suggestions(self) -> None:
        cursor_rect = self._editor.cursorRect()
        self._open_menu(self._editor, cursor_rect.center(), y_offset=cursor_rect.height() // 2 + 2)

    def _schedule_check(self) -> None:
        self._check_timer.start()
        if self._hint_lines:
            self._clear_hint()
            self._show_notes()

    def _show_hint(self, text: str) -> None:
        self._hint_lines = [Line([Run(text, TextStyle.LINK)])]
        self._show_notes()

    def _clear_hint(self) -> None:
        self._hint_lines = []

    def _handle_rows_changed(self) -> None:
        if (
            not self._check_timer.isActive()
            and self._checked_versions != self._get_segment_versions()
        ):
            self._check_target()

    def _get_segment_versions(self) -> tuple[Segment, Segment] | None:
        """Return the active segment as displayed and as stored, or None if no segment is active.

        Comparing the results detects whether a change affects the active row.
        """
        displayed = self._workspace.state.segment
        return displayed and (
            displayed,
            self._workspace.session.store.get_segment_by_number(displayed.number),
        )

    def _check_target(self) -> None:
        segment, text, annotations = (
            self._workspace.state.segment,
            self._editor.text,
            self._annotations,
        )
        if segment and not self._editor.is_composing:
            self._checked_versions = self._get_segment_versions()
            is_between_words = (
                self._editor.is_cursor_at_end and text[-1:] == " " != segment.source[-1:]
            )
            is_incomplete = self._editor.completion or is_between_words or segment.locked
            spelling_marks = [] if segment.locked else annotations.get_spelling_marks(segment, text)
            if self._editor.completion:  # the last word may be incomplete
                spelling_marks = [
                    mark for mark in spelling_marks if mark.end < len(tagged.strip_codes(text))
                ]
            self._editor.set_marks("spelling", spelling_marks)
            self._issue_lines = [] if is_incomplete else annotations.get_issue_notes(segment, text)
            self._issue_lines += annotations.get_review_notes(segment, text)
            self._show_notes()

    def _show_notes(self) -> None:
        if segment := self._workspace.state.segment:
            hint = Line([Run(" · ".join(self._get_shortcut_hints(segment)), TextStyle.MUTED)])
            notes = [*self._issue_lines, *(self._hint_lines or [hint])]
            self._grid.set_active_notes(self._annotations.get_source_notes(segment), notes)

    def _get_shortcut_hints(self, segment: Segment) -> list[str]:
        if segment.locked:
            return [self.tr("Locked · {} unlock").format(self._commands.get_shortcut_text("lock"))]
        hints = {"confirm": self.tr("confirm")}
        if self._workspace.state.is_reviewing:
            hints = {"confirm": self.tr("approve"), "reject": self.tr("reject")}
        if self._editor.completion:
            hints = {"accept_word": self.tr("next word"), "accept_offer": self.tr("all"), **hints}
        elif self._editor.find_missing_codes():
            hints["next_tag"] = self.tr("next tag")
        stored = self._workspace.session.store.get_segment_by_number(segment.number)
        if not self._editor.text and get_control_group_draft(segment):
            hints["redraft"] = self.tr("show the draft (likely poor)")
        elif (
            segment.is_untouched
            and stored.is_untouched
            and stored.target not in ("", segment.target)
        ):
            hints["redraft"] = self.tr("take the newer draft")
        return [
            f"{self._commands.get_shortcut_text(name)} {description}"
            for name, description in hints.items()
        ]

    def _show_enter_hint(self) -> None:
        template = self.tr("{} confirms the segment; Shift+Enter breaks the line")
        self._workspace.notifications.show_hint(
            template.format(self._commands.get_shortcut_text("confirm"))
        )

    def _open_menu(self, text_view: SegmentTextView, point: QPoint, y_offset: int = 0) -> None:
        menu = QMenu(text_view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        segment, qa_controller = self._workspace.state.segment, get_qa_controller(self._workspace)
        if text_view is self._editor and segment and not segment.locked:
            offset = text_view.snapshot.get_offset(text_view.cursorForPosition(point).position())
            edited_segment = segment._replace(target=self._editor.text)
            qa_controller.populate_menu(
                menu,
                edited_segment,
                text_view.snapshot.plain_text,
                offset,
                self._editor.replace_span,
            )
            menu.addSeparator()
        names = _TARGET_COMMANDS if text_view is self._editor else _SOURCE_COMMANDS
        menu.addActions([self._commands.actions[name] for name in names])
        menu.popup(text_view.viewport().mapToGlobal(point + QPoint(0, y_offset)))
