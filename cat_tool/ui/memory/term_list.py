"""The list of a memory's glossary terms, in alphabetical order."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QCoreApplication

from cat_tool.ui.memory.paginated_list import PaginatedList
from cat_tool.ui.memory.term_dialog import TermDialog
from cat_tool.ui.widgets.components import create_button
from cat_tool.ui.widgets.markup import Badge, BadgeStyle, Line, Run, TextStyle
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.memory.protocols import WritableMemory
from translations_db.records.memory import Term


class TermList(PaginatedList[Term]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace,
            QCoreApplication.translate("TermList", "Search the terms"),
            QCoreApplication.translate("TermList", "Note"),
        )
        self.toolbar_layout.insertWidget(1, create_button(self.tr("Add…"), self._add_term))

    def fetch_items(
        self, memory: WritableMemory, text: str, limit: int, offset: int
    ) -> Sequence[Term]:
        query = text.casefold()
        matching_terms = [
            term
            for term in memory.get_terms()
            if query in f"{term.source}\n{term.target}\n{term.note}".casefold()
        ]
        matching_terms.sort(key=lambda term: (term.source.casefold(), term.forbidden))
        return matching_terms[offset : offset + limit]

    def create_cells(self, item: Term) -> list[Line]:
        target = self.create_text_cell(item.target, self.workspace.target_lang)
        if item.forbidden:
            badge = Badge(self.tr("forbidden"), BadgeStyle.ERROR)
            target = target._replace(parts=[*target.parts, Run(" "), badge])
        source = self.create_text_cell(item.source, self.workspace.source_lang)
        return [source, target, Line([Run(item.note, TextStyle.SMALL)])]

    def edit_item(self, item: Term) -> None:
        TermDialog(self.workspace, self, item).open()

    def prepare_deletion(
        self, memory: WritableMemory, items: list[Term]
    ) -> tuple[str, Callable[[], object]]:
        plural_prompt = self.tr("Delete {:,} terms?").format(len(items))
        question = plural_prompt if len(items) > 1 else self.tr("Delete this term?")
        return question, partial(memory.delete_terms, [term.id for term in items])

    def _add_term(self) -> None:
        if self.workspace.memory:
            TermDialog.create_for_new_term(self.workspace, self).open()
