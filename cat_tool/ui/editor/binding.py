"""Connects the grid's widgets to the editor session, in both directions. Holds no state."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from cat_tool.services.editing.segment_edits import PropagationMode
from cat_tool.ui.editor.grid import SegmentGrid
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment


class EditorBinding(QObject):
    texts_loaded = Signal()  # the widgets' documents were replaced, which clears their marks

    def __init__(self, workspace: Workspace, grid: SegmentGrid) -> None:
        super().__init__(grid)
        self._session = session = workspace.session
        self._notifications = workspace.notifications
        self._grid = grid
        self._editor = editor = grid.editor
        editor.text_edited.connect(session.edit_target)
        editor.composing_changed.connect(session.set_composing)
        editor.cursorPositionChanged.connect(session.register_interaction)
        editor.row_move_requested.connect(self.move_active_row)
        grid.style_changed.connect(self._reload_widgets)
        workspace.insertion_requested.connect(editor.insert_text)
        workspace.replacement_requested.connect(editor.replace_span)
        signals = workspace.signals
        signals.target_loaded.connect(self._load_widgets)
        signals.suggestion_applied.connect(self._show_suggestion)
        signals.cursor_advanced.connect(self._show_advanced_row)
        signals.suspension_changed.connect(self._update_read_only)
        signals.composition_commit_requested.connect(self._commit_composition)
        signals.empty_target_rejected.connect(self._show_empty_target_hint)

    def activate_row(self, row_index: int, take_focus: bool = True) -> None:
        with self._grid.defer_fitting(row_index):
            self._session.activate_row(row_index)
            self._grid.ensure_row_visible(row_index)
        if take_focus:
            self._editor.setFocus()

    def resume_editing(self, take_focus: bool = True) -> None:
        with self._grid.defer_fitting():
            self._session.resume_editing()
            if (row_index := self._session.state.row_index) is not None:
                self.activate_row(row_index, take_focus)

    def move_active_row(self, row_count: int) -> None:
        if (row_index := self._session.state.row_index) is not None:
            last_index = len(self._session.store.numbers) - 1
            self.activate_row(max(0, min(row_index + row_count, last_index)))

    def confirm_segment(self, propagation: PropagationMode = PropagationMode.DEPENDENT) -> None:
        with self._grid.defer_fitting():
            self._session.confirm_segment(propagation)

    def _load_widgets(self, segment: Segment, is_activation: bool) -> None:
        with self._grid.defer_fitting():
            if is_activation:
                self._grid.show_active_row()
                self._grid.source_view.load_text(segment.source, segment)
            self._editor.load_text(segment.target, segment)
            self._update_read_only()
            self.texts_loaded.emit()

    def _reload_widgets(self) -> None:
        """Reload the source and target: a font or color scheme change invalidates tag images."""
        self._session.save_target()
        if segment := self._session.state.segment:
            selection = self._editor.get_selected_span()
            self._grid.source_view.load_text(segment.source, segment)
            self._editor.load_text(self._session.state.target, segment)
            self._editor.setTextCursor(self._editor.create_span_cursor(selection))
            self.texts_loaded.emit()

    def _show_suggestion(self, target: str) -> None:
        self._editor.replace_text(target)
        self._editor.setFocus()

    def _show_advanced_row(self, row_index: int) -> None:
        self._grid.ensure_row_visible(row_index)
        self._editor.setFocus()

    def _update_read_only(self) -> None:
        is_editable = self._session.state.is_editable
        if is_editable == self._editor.isReadOnly():
            self._editor.set_editable(is_editable)

    def _commit_composition(self) -> None:
        QGuiApplication.inputMethod().commit()

    def _show_empty_target_hint(self) -> None:
        self._notifications.show_hint(self.tr("Type a translation before confirming"))
