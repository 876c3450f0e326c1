"""The Translate and Review pages, which are two modes of one grid."""

from collections.abc import Sequence
from functools import partial
from typing import override

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QInputDialog, QSplitter, QVBoxLayout, QWidget

from cat_tool.core.progress import ignore_progress
from cat_tool.core.user_profile import User
from cat_tool.drafting.messages import EngineState
from cat_tool.editor.draft_scheduler import DraftScheduler
from cat_tool.editor.state import EditorMode
from cat_tool.ui.editor.alignment_highlighter import AlignmentHighlighter
from cat_tool.ui.editor.binding import EditorBinding
from cat_tool.ui.editor.completion import CompletionController
from cat_tool.ui.editor.filter_bar import FilterBar
from cat_tool.ui.editor.find_bar import FindBar
from cat_tool.ui.editor.grid import SegmentGrid
from cat_tool.ui.editor.inline_hints import InlineHintController
from cat_tool.ui.editor.mouse_handler import GridMouseHandler
from cat_tool.ui.editor.review_bar import ReviewBar
from cat_tool.ui.editor.segment_actions import SegmentActions
from cat_tool.ui.editor.sidebar import Sidebar
from cat_tool.ui.panels.annotations import AnnotationProvider
from cat_tool.ui.panels.qa_controller import QAController
from cat_tool.ui.widgets.components import create_button, create_row_layout
from cat_tool.ui.widgets.tasks import Task
from cat_tool.ui.workspace.actions import ActionRegistry, CommandHandlers
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.project.filters import SegmentFilter

_SLOW_ENGINE_ACTIVITIES = "compiling", "training"


class EditorPage(QSplitter):
    def __init__(self, workspace: Workspace, commands: ActionRegistry) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._workspace = workspace
        self._commands = commands
        self._session = workspace.session
        self._filter_task: Task | None = None
        self.store = workspace.session.store
        self.scheduler = DraftScheduler(
            workspace.session, workspace.engine.start_client, workspace.clock, workspace.tasks
        )
        qa_controller = QAController(workspace)
        self.annotations = AnnotationProvider(workspace, qa_controller, self.scheduler.changes)
        self.grid = SegmentGrid(workspace, self.annotations)
        self.grid.empty_text = self.tr("No segments to list")
        self._binding = EditorBinding(workspace, self.grid)
        self.filter_bar = FilterBar(workspace.project)
        self.find_bar = FindBar(workspace, self.grid, self._binding)
        self.review_bar = ReviewBar(workspace)
        self.sidebar = Sidebar(workspace)
        self._hint_controller = InlineHintController(
            workspace, self.grid, self.annotations, commands
        )
        self._actions = SegmentActions(workspace, self.grid, self._binding, commands)
        GridMouseHandler(self.grid, self._binding)
        CompletionController(workspace, self.grid.editor, commands)
        AlignmentHighlighter(workspace, self.grid, self.annotations)
        self._create_layout()
        self._connect_signals(qa_controller)

    def _create_layout(self) -> None:
        request = self._workspace.request_command
        check_button = create_button(self.tr("Check"), partial(request, "check"))
        export_button = create_button(self.tr("Export"), partial(request, "export"), "primary")
        self.toolbar = QWidget()
        self.toolbar.setLayout(create_row_layout(self.filter_bar, check_button, export_button))
        central_widget = QWidget()
        layout = QVBoxLayout(central_widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for widget in self.find_bar, self.grid, self.review_bar:
            layout.addWidget(widget)
        self.addWidget(central_widget)
        self.addWidget(self.sidebar)
        self.setStretchFactor(0, 1)
        settings = self._workspace.settings
        saved_state = settings.value("splitter")
        if not (isinstance(saved_state, QByteArray) and self.restoreState(saved_state)):
            self.setSizes([1000, 370])
        self.splitterMoved.connect(lambda: settings.setValue("splitter", self.saveState()))
        self.sidebar.setVisible(settings.is_enabled("sidebar"))
        self.set_font_size(settings.font_size)

    def set_font_size(self, pixels: int) -> None:
        self.grid.set_font_size(pixels)
        self.sidebar.set_font_size(pixels)

    def _connect_signals(self, qa_controller: QAController) -> None:
        workspace = self._workspace
        signals = workspace.signals
        self._binding.texts_loaded.connect(self._hint_controller.update_annotations)
        self.grid.visible_rows_changed.connect(
            lambda: self.scheduler.set_viewport(self.grid.visible_rows)
        )
        self.filter_bar.filter_changed.connect(
            lambda: self._session.call_after_save(self._apply_filter)
        )
        signals.cursor_advanced.connect(self._show_end_status)
        signals.drafts_adapted.connect(self._show_adaptation_status)
        signals.segments_renumbered.connect(self._reload_listing)
        workspace.memory_changed.connect(self.scheduler.invalidate_drafts)
        workspace.engine.state_changed.connect(self._update_engine_state)
        self._commands.command_toggled.connect(self._handle_command_toggled)
        qa_controller.results_changed.connect(self._refresh_annotations)
        workspace.navigation.segment_requested.connect(self._go_to_segment)
        workspace.navigation.listing_requested.connect(self._set_id_filter)
        workspace.concordance_requested.connect(self._show_concordance)

    def _get_handlers(self) -> CommandHandlers:
        return {
            **self._actions.get_handlers(),
            "suggestions": self._hint_controller.open_suggestions,
            "find": self.find_bar.open_bar,
            "find_next": self.find_bar.find_next,
            "find_previous": partial(self.find_bar.find_next, -1),
            "filter": self.filter_bar.text_field.setFocus,
            "go_to": self._prompt_for_number,
            "swap": self.sidebar.translation_options.apply_next_option,
            "forget": self.sidebar.translation_options.delete_current_example,
            "comment": partial(self._open_panel, self.sidebar.comments),
            "history": partial(self._open_panel, self.sidebar.history),
            "next_pane": self._focus_next_pane,
        }

    def switch_mode(self, mode: EditorMode, user: User) -> None:
        """Set `mode` and `user`, and reactivate the segment so that effort is recorded per user."""
        if (mode, user) == (self._session.state.mode, self._workspace.project.user):
            return
        self._deactivate_row()
        self._session.switch_mode(mode, user)
        self.review_bar.setVisible(mode is EditorMode.REVIEW)
        self.grid.invalidate_layouts()
        if self.isVisible():
            self._binding.resume_editing()

    def run_checks(self) -> None:
        self._open_panel(self.sidebar.checks)
        self._session.call_after_save(self.sidebar.checks.run_checks)

    def go_to_number(self, number: int) -> None:
        self.store.call_when_readable(partial(self._activate_number, number))

    def _activate_number(self, number: int) -> None:
        if self.store.find_row_index(number) is None:
            self.filter_bar.reset_filters()
            self._list_segments(None)
        self._session.move_cursor(number)
        if not self.isVisible():
            self._workspace.navigation.show_page("translate")
        self._binding.resume_editing()

    def _go_to_segment(self, segment_id: str) -> None:
        for number in self._workspace.project.find_segment_numbers(SegmentFilter(ids=[segment_id])):
            self.go_to_number(number)

    def _prompt_for_number(self) -> None:
        title, prompt = self.tr("Go to"), self.tr("Segment number")
        current, maximum = self._session.state.cursor_number, self.store.segment_count
        number, is_accepted = QInputDialog.getInt(self, title, prompt, current, 1, maximum)
        if is_accepted:
            self.go_to_number(number)

    def _set_id_filter(self, segment_ids: Sequence[str], title: str) -> None:
        if not self.isVisible():
            self._workspace.navigation.show_page("translate")
        self.filter_bar.set_id_filter(segment_ids, title)

    def _apply_filter(self) -> None:
        def show_results(numbers: Sequence[int] | None) -> None:
            self.store.call_when_readable(partial(self._list_segments, numbers))

        tasks = self._workspace.tasks
        tasks.cancel_pending(self.filter_bar)
        if self._filter_task:
            self._filter_task.discard_result()
        if not (query := self.filter_bar.create_query()):
            show_results(None)
        elif self.filter_bar.is_slow:
            self._filter_task = tasks.start_task(self.tr("Checking"), query, show_results)
        else:
            tasks.submit_lookup(self.filter_bar, partial(query, ignore_progress), show_results)

    def _list_segments(self, numbers: Sequence[int] | None) -> None:
        """Display the segments with `numbers`, or all segments if `numbers` is None.

        The active row retains its viewport position if it is still displayed.
        """
        active_row = self.grid.active_row
        top = None if active_row is None else self.grid.rowViewportPosition(active_row)
        has_filter_focus = self.filter_bar.isAncestorOf(QApplication.focusWidget() or self)
        self._deactivate_row()
        self._session.list_segments(numbers)
        if self.isVisible():
            self._binding.resume_editing(take_focus=not has_filter_focus)
        if top is not None and self.grid.active_row is not None:
            self.grid.scroll_to_row(self.grid.active_row, top)

    def _deactivate_row(self) -> None:
        self._session.deactivate_segment()
        self.grid.show_active_row()

    def _reload_listing(self) -> None:
        self.filter_bar.reload_documents()
        self._list_segments(None)
        if self.filter_bar.create_query():
            self._apply_filter()
        self.scheduler.request_missing_drafts()

    def _refresh_annotations(self) -> None:
        self._hint_controller.update_annotations()
        self.grid.invalidate_layouts()

    def _update_engine_state(self, state: EngineState) -> None:
        self.grid.set_drafts_pending(
            not state.is_ready and state.activity in _SLOW_ENGINE_ACTIVITIES
        )
        self.scheduler.update_engine_state(state)

    def _show_adaptation_status(self, segment_number: int, draft_count: int) -> None:
        message = self.tr("Learned from segment {}").format(segment_number)
        if draft_count == 1:
            message += self.tr(" · 1 draft updated")
        elif draft_count:
            message += self.tr(" · {} drafts updated").format(draft_count)
        self._workspace.notifications.show_status(message)

    def _show_end_status(self, _row_index: int, reached_end: bool) -> None:
        if not reached_end:
            return
        if self._session.state.is_reviewing:
            self._workspace.notifications.show_status(self.tr("No more to review here"))
        else:
            template = self.tr("No more to confirm here · {} exports")
            self._workspace.notifications.show_status(
                template.format(self._commands.get_shortcut_text("export"))
            )

    def _handle_command_toggled(self, name: str, is_checked: bool) -> None:
        if name == "sidebar":
            self.sidebar.setVisible(is_checked)

    def _show_concordance(self, query: str, _in_source: bool) -> None:
        self._open_panel(self.sidebar.concordance, focus=not query)

    def _open_panel(self, panel: QWidget, focus: bool = True) -> None:
        self._commands.actions["sidebar"].setChecked(True)
        self.sidebar.show_panel(panel)
        if focus:
            panel.setFocus()

    def _focus_next_pane(self) -> None:
        if self.grid.editor.hasFocus():
            self.grid.source_view.setFocus()
        elif self.grid.source_view.hasFocus() and self.sidebar.isVisible():
            self.sidebar.tabs.setFocus()
        else:
            self.grid.editor.setFocus()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.grid.editor.setFocus()
        elif self.grid.source_view.hasFocus() and event.text() and event.text().isprintable():
            self.grid.editor.setFocus()
            QApplication.sendEvent(self.grid.editor, event.clone())
        else:
            super().keyPressEvent(event)

    @override
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._commands.register_handlers(self._get_handlers())
            self._binding.resume_editing()
            if (segment := self._workspace.state.segment) and segment.edited:
                self.grid.editor.moveCursor(QTextCursor.MoveOperation.End)

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._commands.unregister_handlers(self._get_handlers())
            self._deactivate_row()
