"""The Align page: aligns documents, lets the user correct the rows, and imports them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from cat_tool.core.errors import UserError
from cat_tool.core.languages import get_language_name
from cat_tool.filters.registry import list_extensions
from cat_tool.services.alignment.alignment_review import (
    AlignmentReview,
    load_review_rows,
    save_review_rows,
)
from cat_tool.services.alignment.sentence_alignment import (
    AlignmentResult,
    AlignmentRow,
    align_documents,
    convert_rows,
)
from cat_tool.services.memories.memory_operations import add_entries
from cat_tool.ui.alignment.table import AlignmentTable
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import (
    Card,
    Page,
    create_button,
    create_label,
    create_row_layout,
)
from cat_tool.ui.widgets.encodings import wrap_with_encoding_prompt
from cat_tool.ui.widgets.localization import localize_error
from cat_tool.ui.widgets.tasks import Task
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace

_SAVE_DELAY_MS = 500


class AlignPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._save_timer = create_single_shot_timer(self, _SAVE_DELAY_MS, self._save_rows)
        self._selection_card, self._review_card = (
            self._create_selection_card(),
            self._create_review_card(),
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 14, 16, 14)
        layout.setSpacing(12)
        layout.addWidget(self._selection_card, 0, Qt.AlignmentFlag.AlignTop)
        layout.addWidget(self._review_card, 1)
        self._review_card.hide()
        workspace.closing.connect(self._flush_pending_save)
        if workspace.memory:
            workspace.tasks.submit_lookup(
                self, partial(load_review_rows, workspace.memory), self._show_rows
            )

    def start_alignment(self, source: Path, target: Path) -> None:
        """Align `source` with `target` (two files or two directories) in a background task."""
        memory = self._workspace.memory
        if memory is None:
            self._workspace.notifications.show_error(self.tr("This project's memory is missing."))
            return
        self._workspace.tasks.cancel_pending(self)
        work = wrap_with_encoding_prompt(self, partial(align_documents, source, target, memory))
        task = self._workspace.tasks.start_task(
            self.tr("Aligning"), work, self._handle_alignment_result
        )
        self._disable_page_during_task(task)

    def _create_selection_card(self) -> Card:
        card = Card(self.tr("Align past translations"))
        explanation = self.tr(
            "Choose a document and its translation, in any supported format, or two folders whose "
            "documents have matching names. Their sentences are paired for you to check, and then "
            "go into the memory."
        )
        card.body.addWidget(create_label(explanation))
        documents_button = create_button(
            self.tr("Choose two documents…"), self._choose_documents, "primary"
        )
        directories_button = create_button(self.tr("Choose two folders…"), self._choose_directories)
        card.body.addLayout(create_row_layout(documents_button, directories_button, None))
        return card

    def _create_review_card(self) -> Card:
        card = Card()
        self.table = AlignmentTable(self._workspace.source_lang, self._workspace.target_lang)
        self.doubtful_first = QCheckBox(self.tr("Doubtful first"))
        self.doubtful_first.setChecked(True)
        self.doubtful_first.toggled.connect(
            lambda: self._refresh_table(self.table.current_row_index)
        )
        self.summary = create_label(kind="muted")
        self.import_button = create_button("", self._import_rows, "primary")
        discard_button = create_button(self.tr("Discard"), self._discard_alignment)
        actions = [
            self._create_action_button(
                self.tr("Accept"),
                "Return; Enter",
                partial(self._set_row_status, AlignmentReview.accept_row),
            ),
            self._create_action_button(
                self.tr("Drop"),
                "Del; Backspace",
                partial(self._set_row_status, AlignmentReview.discard_row),
            ),
            self._create_action_button(
                self.tr("Merge with next"),
                "M",
                partial(self._apply_correction, AlignmentReview.merge_rows),
            ),
            self._create_action_button(
                self.tr("Split"), "S", partial(self._apply_correction, AlignmentReview.split_row)
            ),
            self._create_action_button(
                self.tr("Move up"), "Shift+Up", partial(self._move_sentence, -1)
            ),
            self._create_action_button(
                self.tr("Move down"), "Shift+Down", partial(self._move_sentence, 1)
            ),
            self._create_action_button(
                self.tr("Undo"),
                "U",
                partial(self._apply_correction, lambda review, _: review.undo_edit()),
            ),
        ]
        card.body.addLayout(create_row_layout(*actions, None, self.doubtful_first, spacing=6))
        card.body.addWidget(self.table, 1)
        footer = create_row_layout(self.summary, discard_button, self.import_button)
        footer.setStretch(0, 1)
        card.body.addLayout(footer)
        return card

    def _create_action_button(
        self, title: str, shortcuts: str, callback: Callable[[], None]
    ) -> QWidget:
        """Bind `shortcuts` on the table to `callback` and return a button for the same action."""
        sequences = QKeySequence.listFromString(shortcuts)
        shortcut = QShortcut(self.table)
        shortcut.setKeys(sequences)
        shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        shortcut.activated.connect(callback)
        return create_button(
            f"{title}  ({sequences[0].toString(QKeySequence.SequenceFormat.NativeText)})", callback
        )

    def _choose_documents(self) -> None:
        name_filter = dialogs.format_name_filter(self.tr("Documents"), list_extensions())
        self._choose_inputs(lambda title: dialogs.choose_file(self, title, name_filter))

    def _choose_directories(self) -> None:
        self._choose_inputs(partial(dialogs.choose_directory, self))

    def _choose_inputs(self, choose_path: Callable[[str], Path | None]) -> None:
        source_name, target_name = map(
            get_language_name, (self._workspace.source_lang, self._workspace.target_lang)
        )
        source = choose_path(self.tr("The original, in {}").format(source_name))
        if source and (
            target := choose_path(self.tr("Its translation, in {}").format(target_name))
        ):
            self.start_alignment(source, target)

    def _confirm_discard(self) -> bool:
        return not self.table.review.is_corrected or dialogs.ask_confirmation(
            self,
            self.tr("Discard this alignment?"),
            self.tr("Your corrections have not been imported."),
            self.tr("Discard"),
        )

    def _discard_alignment(self) -> None:
        if self._confirm_discard():
            self._show_rows([])
            self._save_rows()

    def _handle_alignment_result(self, result: AlignmentResult) -> None:
        if result.skipped_documents:
            names = ", ".join(skipped.location for skipped in result.skipped_documents[:20])
            message = self.tr("Documents left out, with no counterpart or no text: {}")
            self._workspace.notifications.show_result(
                message.format(names + "…" * (len(result.skipped_documents) > 20))
            )
        self._show_rows(result.rows)
        self._save_rows()

    def _show_rows(self, rows: list[AlignmentRow]) -> None:
        self.table.review = AlignmentReview(rows)
        self._selection_card.setVisible(not rows)
        self._review_card.setVisible(bool(rows))
        self._refresh_table(None)
        self.table.setFocus()
        self.table.select_next_uncertain_row(0)

    def _set_row_status(self, set_status: Callable[[AlignmentReview, int], int]) -> None:
        self._apply_correction(set_status)
        self.table.select_next_uncertain_row(self.table.currentIndex().row() + 1)

    def _move_sentence(self, direction: Literal[-1, 1]) -> None:
        self._apply_correction(
            lambda review, row_index: review.move_sentence(
                row_index, self.table.current_side, direction
            )
        )

    def _apply_correction(self, correction: Callable[[AlignmentReview, int], int]) -> None:
        try:
            row_index = correction(self.table.review, self.table.current_row_index)
        except UserError as error:
            self._workspace.notifications.show_status(localize_error(error))
        else:
            self._refresh_table(row_index)
            self._save_timer.start()

    def _refresh_table(self, row_index: int | None) -> None:
        self.table.reload_rows(self.doubtful_first.isChecked(), row_index)
        rows = self.table.review.rows
        importable_count = sum(not row.skip_reason for row in rows)
        uncertain_count = sum(row.is_uncertain for row in rows)
        summary = self.tr(
            "Rows to check: {:,} of {:,}. Grey rows are not imported. "
            "Move shifts one sentence of the selected cell."
        )
        self.summary.setText(summary.format(uncertain_count, len(rows)))
        self.import_button.setText(self.tr("Import pairs ({:,})").format(importable_count))
        self.import_button.setEnabled(importable_count > 0)

    def _import_rows(self) -> None:
        memory, rows = self._workspace.memory, list(self.table.review.rows)
        if memory is None:
            return
        entries = convert_rows(rows, (memory.source_lang, memory.target_lang))
        origin = rows[0].document if rows[0].document == rows[-1].document else self.tr("aligned")
        task = self._workspace.tasks.start_task(
            self.tr("Importing"),
            lambda _: add_entries(memory, entries, origin),
            self._handle_import_result,
        )
        self._disable_page_during_task(task)

    def _handle_import_result(self, summary: object) -> None:
        self._workspace.notifications.show_result(str(summary))
        self._workspace.emit_memory_changed()
        self._show_rows([])
        self._save_rows()

    def _disable_page_during_task(self, task: Task) -> None:
        self.setEnabled(False)
        task.finished.connect(lambda: self.setEnabled(True))

    def _save_rows(self) -> None:
        self._save_timer.stop()
        if memory := self._workspace.memory:
            self._workspace.tasks.submit_write(
                partial(save_review_rows, memory, list(self.table.review.rows))
            )

    def _flush_pending_save(self) -> None:
        if self._save_timer.isActive():
            self._save_rows()
