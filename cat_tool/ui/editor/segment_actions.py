"""Command handlers for the active segment and the selected segments."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter

from PySide6.QtCore import QItemSelectionModel, QObject
from PySide6.QtWidgets import QInputDialog

from cat_tool.drafting.messages import DraftResult
from cat_tool.drafting.stored_drafts import convert_requested_draft, get_control_group_draft
from cat_tool.services.editing import segment_edits, split_join, undo_redo
from cat_tool.services.editing.segment_edits import PropagationMode
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.undo_stack import UndoStack
from cat_tool.ui.editor.binding import EditorBinding
from cat_tool.ui.editor.grid import SegmentGrid
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.workspace.actions import ActionRegistry, CommandHandlers
from cat_tool.ui.workspace.menus import MATCH_NUMBERS
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment


class SegmentActions(QObject):
    def __init__(
        self,
        workspace: Workspace,
        grid: SegmentGrid,
        binding: EditorBinding,
        commands: ActionRegistry,
    ) -> None:
        super().__init__(grid)
        self._workspace = workspace
        self._project = workspace.project
        self._grid = grid
        self._editor = grid.editor
        self._binding = binding
        self._session = workspace.session
        self._commands = commands

    def get_handlers(self) -> CommandHandlers:
        binding, editor = self._binding, self._editor
        segment_handlers: dict[str, Callable[[Segment], object]] = {
            "copy_source": lambda segment: editor.replace_text(segment.source),
            "next_tag": self._insert_tag,
            "no_break_space": lambda _: editor.insert_text("\u00a0"),
            "redraft": self._request_new_draft,
            "reject": self._reject_segment,
            "split": self._split_segment,
            "join": lambda segment: self._modify_segments(
                partial(split_join.join_segments, self._project, segment.id)
            ),
            "lock": self._toggle_lock,
            "confirm_selected": self._confirm_selection,
            "select_next": self._extend_selection,
            "select_all": self._select_all_rows,
            "add_term": self._add_term,
        }
        request_match = self._workspace.match_requested.emit
        return {
            "confirm": binding.confirm_segment,
            "confirm_alone": partial(binding.confirm_segment, PropagationMode.NONE),
            "confirm_everywhere": partial(binding.confirm_segment, PropagationMode.ALL),
            "next": partial(binding.move_active_row, 1),
            "previous": partial(binding.move_active_row, -1),
            "next_unconfirmed": self._session.advance_to_unconfirmed_row,
            "undo": self._undo_edit,
            "redo": self._redo_edit,
            "cut": editor.cut,
            "copy": self._copy_selection,
            "paste": editor.paste,
            "concordance": self._search_concordance,
            **{f"match_{number}": partial(request_match, number) for number in MATCH_NUMBERS},
            **{
                name: partial(self._call_with_active_segment, handler)
                for name, handler in segment_handlers.items()
            },
        }

    def _call_with_active_segment(self, handler: Callable[[Segment], object]) -> None:
        if self._workspace.state.segment:
            handler(self._workspace.state.segment)

    def _modify_segments(self, job: Callable[[], Sequence[str]], status_template: str = "") -> None:
        def handle_commit(segment_ids: Sequence[str]) -> None:
            self._workspace.invalidate_segments(segment_ids)
            self._workspace.emit_memory_changed()
            if status_template:
                self._workspace.notifications.show_status(
                    status_template.format(f"{len(segment_ids):,}")
                )

        self._submit_write(job, handle_commit)

    def _submit_write(
        self, job: Callable[[], Sequence[str]], callback: Callable[[Sequence[str]], None]
    ) -> None:
        resume = self._session.suspend_editing()
        self._workspace.tasks.submit_write(job, callback)
        self._workspace.tasks.call_after_writes(resume)

    def _insert_tag(self, _: Segment) -> None:
        if not self._editor.insert_missing_tag():
            self._workspace.notifications.show_status(self.tr("No tag is missing"))

    def _copy_selection(self) -> None:
        source = self._grid.source_view
        (source if source.hasFocus() else self._editor).copy()

    def _search_concordance(self) -> None:
        source, target = (
            self._grid.source_view.get_selected_text(),
            self._editor.get_selected_text(),
        )
        in_source = not target or (bool(source) and not self._editor.hasFocus())
        self._workspace.concordance_requested.emit(source if in_source else target, in_source)

    def _add_term(self, _: Segment) -> None:
        selected_texts = (
            self._grid.source_view.get_selected_text(),
            self._editor.get_selected_text(),
        )
        self._workspace.term_requested.emit(*selected_texts)

    def _request_new_draft(self, segment: Segment) -> None:
        def apply_draft(draft: DraftResult) -> None:
            is_active = (
                self._workspace.state.segment and self._workspace.state.segment.id == segment.id
            )
            if is_active and self._editor.text == original_text and draft.text:
                self._session.apply_suggestion(convert_requested_draft(draft))

        original_text, engine = self._editor.text, self._workspace.engine
        if segment.is_untouched and (withheld_draft := get_control_group_draft(segment)):
            apply_draft(withheld_draft)
        elif self._workspace.memory and not segment.in_control_group:
            request = engine.client.draft(segment.source, self._workspace.state.previous_source)
            engine.watch_request(request, apply_draft, self)

    def _reject_segment(self, segment: Segment) -> None:
        title = self.tr("Reject segment {}").format(segment.number)
        note, is_accepted = QInputDialog.getText(
            self._grid, title, self.tr("Note for the translator")
        )
        if is_accepted:
            self._modify_segments(
                partial(segment_edits.reject_segment, self._project, segment.id, note)
            )
            self._session.advance_to_unconfirmed_row()

    def _split_segment(self, segment: Segment) -> None:
        source = self._grid.source_view
        offset = source.get_selected_span()[0]
        if offset:
            self._modify_segments(
                partial(split_join.split_segment, self._project, segment.id, offset)
            )
        else:
            source.setFocus()
            hint = self.tr("Put the caret where the source is to be split, then press {}")
            self._workspace.notifications.show_hint(
                hint.format(self._commands.get_shortcut_text("split"))
            )

    def _toggle_lock(self, segment: Segment) -> None:
        status_template = (
            self.tr("Segments unlocked: {}") if segment.locked else self.tr("Segments locked: {}")
        )
        job = partial(segment_edits.set_locked, self._project, locked=not segment.locked)
        self._modify_selection(job, status_template)

    def _confirm_selection(self, _: Segment) -> None:
        job = partial(segment_edits.confirm_segments, self._project)
        self._modify_selection(job, self.tr("Segments confirmed: {}"))

    def _modify_selection(
        self, job: Callable[[list[str]], Sequence[str]], status_template: str
    ) -> None:
        if numbers := self._grid.get_selected_numbers():
            self._modify_segments(
                lambda: job(self._project.get_segment_ids(numbers)), status_template
            )

    def _extend_selection(self, _: Segment) -> None:
        row = self._session.store.find_nearest_row_index(
            max(self._grid.get_selected_numbers(), default=0) + 1
        )
        flags = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
        self._grid.selectionModel().select(self._grid.model().index(row, 0), flags)
        self._grid.ensure_row_visible(row)

    def _select_all_rows(self, _: Segment) -> None:
        self._grid.selectAll()
        self._workspace.notifications.show_status(
            self.tr("Segments selected: {:,}").format(len(self._session.store.numbers))
        )

    def _undo_edit(self) -> None:
        if self._editor.document().isUndoAvailable():
            self._editor.undo()
        else:
            self._run_undo_job(
                undo_redo.undo_operation, self.tr("Undone: {}"), attrgetter("redo_title")
            )

    def _redo_edit(self) -> None:
        if self._editor.document().isRedoAvailable():
            self._editor.redo()
        else:
            self._run_undo_job(
                undo_redo.redo_operation, self.tr("Redone: {}"), attrgetter("undo_title")
            )

    def _run_undo_job(
        self,
        job: Callable[[Project], Sequence[str]],
        status_template: str,
        get_title: Callable[[UndoStack], str | None],
    ) -> None:
        def handle_commit(segment_ids: Sequence[str]) -> None:
            if segment_ids:
                self._workspace.invalidate_segments(segment_ids)
                self._workspace.emit_memory_changed()
                operation_title = localize_message(get_title(self._project.undo_stack) or "")
                self._workspace.notifications.show_status(status_template.format(operation_title))
                self._workspace.tasks.call_after_writes(
                    partial(activate_changed_segment, segment_ids)
                )

        def activate_changed_segment(segment_ids: Sequence[str]) -> None:
            if not (
                self._workspace.state.segment and self._workspace.state.segment.id in segment_ids
            ):
                self._workspace.navigation.go_to_segment(segment_ids[0])

        self._submit_write(partial(job, self._project), handle_commit)
