"""The base class of the unit and term lists: search field, table, Edit and Delete."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import override

import regex
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from cat_tool.core.languages import get_language_name
from cat_tool.core.tagged import strip_codes
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_line_edit,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.line_table import LineTable
from cat_tool.ui.widgets.markup import Line, Run, StyledSpan, TextStyle
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.memory.protocols import WritableMemory

_PAGE_SIZE = 200
_SEARCH_DEBOUNCE_MS = 200


class PaginatedList[Item](QWidget):
    """Loads items one page at a time on scrolling, and only while the widget is visible."""

    def __init__(self, workspace: Workspace, search_placeholder: str, last_column: str) -> None:
        super().__init__()
        self.workspace = workspace
        self._current_query = ""
        self._may_have_more = False
        titles = map(get_language_name, (workspace.source_lang, workspace.target_lang))
        columns = [*((title, None) for title in titles), (last_column, 260)]
        self.search_field = create_line_edit(search_placeholder)
        self.search_field.setClearButtonEnabled(True)
        self.table = set_accessible_name(LineTable(columns, self.create_cells), search_placeholder)
        self.message = create_label(kind="muted")
        self.edit_button = create_button(self.tr("Edit…"), self._edit_selected_item)
        self.delete_button = create_button(self.tr("Delete"), self._delete_selected_items, "danger")
        self.toolbar_layout = create_row_layout(
            self.search_field, self.edit_button, self.delete_button
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 0)
        layout.addLayout(self.toolbar_layout)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.message)
        self.setFocusProxy(self.search_field)
        debounce_timer = create_single_shot_timer(self, _SEARCH_DEBOUNCE_MS, self._reload_items)
        self.search_field.textChanged.connect(lambda: debounce_timer.start())
        self.table.item_activated.connect(self._edit_selected_item)
        self.table.delete_pressed.connect(self._delete_selected_items)
        self.table.end_reached.connect(self._load_next_page)
        self.table.selectionModel().selectionChanged.connect(self._update_buttons)
        workspace.memory_changed.connect(self._reload_items)
        self._update_buttons()

    def fetch_items(
        self, memory: WritableMemory, text: str, limit: int, offset: int
    ) -> Sequence[Item]:
        """Return up to `limit` items matching `text`, from `offset`. Runs on a worker thread."""
        raise NotImplementedError

    def create_cells(self, item: Item) -> list[Line]:
        raise NotImplementedError

    def edit_item(self, item: Item) -> None:
        raise NotImplementedError

    def prepare_deletion(
        self, memory: WritableMemory, items: list[Item]
    ) -> tuple[str, Callable[[], object]]:
        """Return a confirmation prompt and a function that deletes `items` from `memory`."""
        raise NotImplementedError

    def create_text_cell(self, text: str, language: str, tagged: bool = False) -> Line:
        """Create a cell for `text` in which matches of the current query are highlighted."""
        pattern = regex.escape(self._current_query)
        matches = regex.finditer(pattern, strip_codes(text) if tagged else text, regex.IGNORECASE)
        spans = (
            [StyledSpan(*match.span(), TextStyle.HIGHLIGHTED) for match in matches]
            if pattern
            else []
        )
        return Line([Run(text, spans=spans, tagged=tagged)], language)

    def _reload_items(self) -> None:
        def show_items(items: Sequence[Item]) -> None:
            is_same_query, self._current_query = text == self._current_query, text
            self.table.show_items(items, preserve_position=is_same_query)
            self._update_status(may_have_more=len(items) == limit)

        if not self.isVisible():
            return
        text = self.search_field.text().strip()
        limit = (
            max(_PAGE_SIZE, len(self.table.items)) if text == self._current_query else _PAGE_SIZE
        )
        self._read_page(text, limit, 0, show_items)

    def _load_next_page(self) -> None:
        def append_items(items: Sequence[Item]) -> None:
            self.table.add_items(items)
            self._update_status(may_have_more=len(items) == _PAGE_SIZE)

        if self._may_have_more:
            self._read_page(self._current_query, _PAGE_SIZE, len(self.table.items), append_items)

    def _read_page(
        self, text: str, limit: int, offset: int, on_success: Callable[[Sequence[Item]], None]
    ) -> None:
        self._may_have_more = False
        if memory := self.workspace.memory:
            work = partial(self.fetch_items, memory, text, limit, offset)
            self.workspace.tasks.submit_lookup(self, work, on_success, self.message.setText)
        else:
            self.message.setText(self.tr("This project's memory is missing."))

    def _update_status(self, may_have_more: bool) -> None:
        self._may_have_more = may_have_more
        count = len(self.table.items)
        if may_have_more:
            self.message.setText(self.tr("The first {:,}. Scroll down for more.").format(count))
        elif count or self._current_query:
            self.message.setText(self.tr("Found: {:,}").format(count))
        else:
            self.message.setText(self.tr("Nothing here yet. Import a file to begin with."))
        self._update_buttons()

    def _update_buttons(self) -> None:
        count = len(self.table.get_selected_items())
        self.edit_button.setEnabled(count == 1)
        self.delete_button.setEnabled(count > 0)

    def _edit_selected_item(self) -> None:
        if len(selected := self.table.get_selected_items()) == 1:
            self.edit_item(selected[0])

    def _delete_selected_items(self) -> None:
        workspace, selected = self.workspace, self.table.get_selected_items()
        if workspace.memory and selected:
            question, work = self.prepare_deletion(workspace.memory, selected)
            warning = self.tr("Drafts stop using it at once. This cannot be undone.")
            if dialogs.ask_confirmation(self, question, warning, self.tr("Delete")):
                workspace.tasks.submit_write(work, lambda _: workspace.emit_memory_changed())

    @override
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._reload_items()
