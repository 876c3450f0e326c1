"""The list of term candidates, with translations from the engine."""

from functools import partial
from typing import override

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from cat_tool.core.languages import get_language_name
from cat_tool.drafting.messages import PhraseTranslation
from cat_tool.services.editing.term_candidates import find_term_candidates
from cat_tool.tm.term_extraction import TermCandidate
from cat_tool.ui.memory.term_dialog import TermDialog
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.line_table import LineTable
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.workspace.workspace import Workspace

_MAX_TRANSLATION_COUNT = 3


class CandidateList(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._translations: dict[str, list[str]] = {}
        titles = map(get_language_name, (workspace.source_lang, workspace.target_lang))
        columns = [*((title, None) for title in titles), (self.tr("Segments"), 200)]
        self.table = set_accessible_name(
            LineTable(columns, self._create_cells), self.tr("Suggested terms")
        )
        self.message = create_label(kind="muted")
        self.add_button = create_button(self.tr("Add as a term…"), self._add_selected_term)
        heading = create_row_layout(self.message, self.add_button)
        heading.setStretch(0, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 0)
        layout.addLayout(heading)
        layout.addWidget(self.table, 1)
        self.setFocusProxy(self.table)
        self.table.item_activated.connect(self._add_selected_term)
        self.table.selectionModel().selectionChanged.connect(self._update_buttons)
        self._update_buttons()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self.message.setText(self.tr("Looking for phrases that recur…"))
            work = partial(find_term_candidates, self._workspace.project)
            self._workspace.tasks.start_task(
                self.tr("Suggesting terms"), work, self._show_candidates
            )

    def _show_candidates(self, candidates: list[TermCandidate]) -> None:
        self.table.show_items(candidates)
        description = self.tr("Phrases that recur in this project and are not in the glossary.")
        self.message.setText(
            description if candidates else self.tr("No new phrase recurs in this project.")
        )
        self._update_buttons()
        self._request_translations(candidates)

    def _request_translations(self, pending: list[TermCandidate]) -> None:
        """Request translations for `pending` sequentially, so editor requests are not delayed."""

        def store_translations(options: list[PhraseTranslation]) -> None:
            targets = dict.fromkeys(option.target for option in options)
            self._translations[pending[0].text] = list(targets)[:_MAX_TRANSLATION_COUNT]
            self.table.invalidate_cells()
            self._request_translations(pending[1:])

        if pending and self._workspace.memory:
            engine = self._workspace.engine
            request = engine.client.alternatives(pending[0].text)
            engine.watch_request(
                request, store_translations, key=self, on_error=self.message.setText
            )

    def _create_cells(self, candidate: TermCandidate) -> list[Line]:
        best_translation, *other_translations = self._translations.get(candidate.text) or [""]
        alternatives = Run(
            "".join(f" · {translation}" for translation in other_translations), TextStyle.SMALL
        )
        return [
            Line([Run(candidate.text)], self._workspace.source_lang),
            Line([Run(best_translation), alternatives], self._workspace.target_lang),
            Line([Run(f"{candidate.segment_count:,}", TextStyle.MUTED)]),
        ]

    def _update_buttons(self) -> None:
        self.add_button.setEnabled(len(self.table.get_selected_items()) == 1)

    def _add_selected_term(self) -> None:
        if len(selected := self.table.get_selected_items()) == 1 and self._workspace.memory:
            source = selected[0].text
            target = (self._translations.get(source) or [""])[0]
            dialog = TermDialog.create_for_new_term(self._workspace, self, source, target)
            dialog.accepted.connect(partial(self._remove_candidate, selected[0]))
            dialog.open()

    def _remove_candidate(self, added: TermCandidate) -> None:
        self.table.show_items(
            [candidate for candidate in self.table.items if candidate != added], True
        )
