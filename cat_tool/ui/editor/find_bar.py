"""Find and replace in the listed segments."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout

from cat_tool.services.editing import find_replace
from cat_tool.services.editing.find_replace import Replacement, SearchQuery, SearchResult
from cat_tool.ui.editor.binding import EditorBinding
from cat_tool.ui.editor.grid import SegmentGrid
from cat_tool.ui.editor.replace_preview import ReplacePreviewDialog
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_line_edit,
    create_row_layout,
    set_style_kind,
)
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace


class FindBar(QFrame):
    def __init__(self, workspace: Workspace, grid: SegmentGrid, binding: EditorBinding) -> None:
        super().__init__()
        self.setObjectName("find_bar")
        self._workspace = workspace
        self._grid = grid
        self._binding = binding
        self._session = workspace.session
        self._results: list[SearchResult] | None = None
        self.pattern_field = create_line_edit(self.tr("Find"))
        self.replacement_field = create_line_edit(self.tr("Replace with"))
        self.regex_checkbox = QCheckBox(self.tr("Regular expression"))
        self.match_case_checkbox = QCheckBox(self.tr("Match case"))
        self.whole_words_checkbox = QCheckBox(self.tr("Whole words"))
        self.in_source_checkbox = QCheckBox(self.tr("In the source"))
        self.message_label = create_label(kind="muted")
        self._create_layout()
        self._debounce_timer = create_single_shot_timer(self, 200, self._count_matches)
        self.pattern_field.textChanged.connect(self._restart_search)
        self.pattern_field.returnPressed.connect(self.find_next)
        self.replacement_field.returnPressed.connect(self.replace_all)
        for option in (
            self.regex_checkbox,
            self.match_case_checkbox,
            self.whole_words_checkbox,
            self.in_source_checkbox,
        ):
            option.toggled.connect(self._restart_search)
        workspace.signals.rows_changed.connect(self._invalidate_results)
        workspace.signals.listing_changed.connect(self._invalidate_results)
        self.hide()

    def _create_layout(self) -> None:
        replace_buttons = (
            create_button(self.tr("Replace in this segment"), self.replace_in_segment),
            create_button(self.tr("Replace all…"), self.replace_all),
        )
        for widget in self.replacement_field, *replace_buttons:
            self.in_source_checkbox.toggled.connect(widget.setDisabled)
        navigation_buttons = (
            create_button(self.tr("Previous"), partial(self.find_next, -1)),
            create_button(self.tr("Next"), self.find_next),
        )
        options = create_row_layout(
            self.match_case_checkbox,
            self.whole_words_checkbox,
            self.regex_checkbox,
            self.in_source_checkbox,
            spacing=14,
        )
        options.addWidget(self.message_label, 1)
        layout = QGridLayout(self)
        layout.setContentsMargins(12, 8, 12, 8)
        layout.addWidget(self.pattern_field, 0, 0)
        layout.addWidget(self.replacement_field, 1, 0)
        layout.addLayout(
            create_row_layout(
                *navigation_buttons, None, create_button(self.tr("Close"), self.close_bar, "link")
            ),
            0,
            1,
        )
        layout.addLayout(create_row_layout(*replace_buttons, None), 1, 1)
        layout.addLayout(options, 2, 0, 1, 2)
        layout.setColumnStretch(0, 1)

    def open_bar(self) -> None:
        if selected_text := self._grid.editor.get_selected_text():
            self.pattern_field.setText(selected_text)
        self.show()
        self.pattern_field.setFocus()
        self.pattern_field.selectAll()

    def close_bar(self) -> None:
        self.hide()
        self._grid.editor.setFocus()

    def find_next(self, direction: int = 1) -> None:
        if self.pattern_field.text():
            self._request_results(partial(self._select_next_match, direction))
        else:
            self.open_bar()

    def replace_in_segment(self) -> None:
        if segment := self._workspace.state.segment:
            self._request_replacements([segment.number], self._apply_replacements)

    def replace_all(self) -> None:
        self._request_replacements(self._get_listed_numbers(), self._show_preview)

    def _create_query(self) -> SearchQuery:
        options = self.regex_checkbox, self.match_case_checkbox, self.whole_words_checkbox
        return SearchQuery(self.pattern_field.text(), *(option.isChecked() for option in options))

    def _get_listed_numbers(self) -> list[int] | None:
        numbers = self._session.store.numbers
        return None if isinstance(numbers, range) else list(numbers)

    def _invalidate_results(self) -> None:
        self._results = None

    def _restart_search(self) -> None:
        self._invalidate_results()
        self._show_message("")
        self._debounce_timer.start()

    def _count_matches(self) -> None:
        if self.pattern_field.text():
            self._request_results(lambda _: None)

    def _request_results(self, callback: Callable[[list[SearchResult]], object]) -> None:
        def handle_results(results: list[SearchResult]) -> None:
            self._results = results
            match_count = sum(len(result.spans) for result in results)
            self._show_message(
                self.tr("Found: {:,}").format(match_count) if results else self.tr("Not found")
            )
            callback(results)

        def start_search() -> None:
            if self._results is not None:
                handle_results(self._results)
                return
            project, in_source = self._workspace.project, self.in_source_checkbox.isChecked()
            job = partial(
                find_replace.find_text,
                project,
                self._create_query(),
                in_source,
                self._get_listed_numbers(),
            )
            self._workspace.tasks.submit_lookup(self, job, handle_results, self._show_error)

        self._debounce_timer.stop()
        self._session.call_after_save(start_search)

    def _select_next_match(self, direction: int, results: list[SearchResult]) -> None:
        positions = [(result.number, span) for result in results for span in result.spans][
            ::direction
        ]
        if not positions or self._workspace.state.segment is None:
            return
        text_view = (
            self._grid.source_view if self.in_source_checkbox.isChecked() else self._grid.editor
        )
        current = self._workspace.state.segment.number, text_view.get_selected_span()
        remaining = (
            position
            for position in positions
            if (position > current if direction > 0 else position < current)
        )
        number, span = next(remaining, positions[0])
        row_index = self._session.store.find_nearest_row_index(number)
        self._binding.activate_row(row_index, take_focus=not self.pattern_field.hasFocus())
        text_view.setTextCursor(text_view.create_span_cursor(span))

    def _request_replacements(
        self, numbers: list[int] | None, callback: Callable[[list[Replacement]], object]
    ) -> None:
        def handle_replacements(replacements: list[Replacement]) -> None:
            if replacements:
                callback(replacements)
            else:
                self._show_message(self.tr("Nothing to replace"))

        if self.pattern_field.text():
            self._debounce_timer.stop()
            project, replacement_text = self._workspace.project, self.replacement_field.text()
            job = partial(
                find_replace.preview_replacements,
                project,
                self._create_query(),
                replacement_text,
                numbers,
            )
            submit_lookup = self._workspace.tasks.submit_lookup
            self._session.call_after_save(
                partial(submit_lookup, self, job, handle_replacements, self._show_error)
            )

    def _show_preview(self, replacements: list[Replacement]) -> None:
        dialog = ReplacePreviewDialog(replacements, self._workspace.target_lang, self)
        dialog.accepted.connect(
            lambda: self._apply_replacements(dialog.get_selected_replacements())
        )
        dialog.open()

    def _apply_replacements(self, replacements: list[Replacement]) -> None:
        def handle_commit(segment_ids: list[str]) -> None:
            self._workspace.invalidate_segments(segment_ids)
            self._workspace.emit_memory_changed()
            self._show_message(self.tr("Segments changed: {:,}").format(len(segment_ids)))

        job = partial(find_replace.apply_replacements, self._workspace.project, replacements)
        self._workspace.tasks.submit_write(job, handle_commit, self._show_error)

    def _show_message(self, text: str, kind: str = "muted") -> None:
        self.message_label.setText(text)
        set_style_kind(self.message_label, kind)

    def _show_error(self, text: str) -> None:
        self._show_message(text, "error")

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close_bar()
        else:
            super().keyPressEvent(event)
