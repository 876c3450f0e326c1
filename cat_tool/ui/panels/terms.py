"""The panel with the active segment's terms and dictionary entries for the selection."""

from functools import partial

from cat_engine.drafts import Span
from cat_tool.core.tagged import escape_text, strip_codes
from cat_tool.drafting.messages import DictionaryEntry
from cat_tool.tm.glossary import TermHit
from cat_tool.ui.memory.term_dialog import TermDialog
from cat_tool.ui.panels.qa_controller import get_qa_controller
from cat_tool.ui.widgets.components import Card, create_button
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.workspace.workspace import Workspace

_MAX_LOOKUP_COUNT = 2
_MAX_TRANSLATION_COUNT = 6


class TermsPanel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.set_title(self.tr("Terms"))
        self.header.addWidget(
            create_button(self.tr("Add"), partial(workspace.request_command, "add_term"), "link")
        )
        self.text_view = StyledTextView()
        self.text_view.setAccessibleName(self.tr("Terms in this segment"))
        self.body.addWidget(self.text_view)
        self.setFocusProxy(self.text_view)
        self._workspace = workspace
        self._qa_controller = get_qa_controller(workspace)
        self._lookups: list[DictionaryEntry] = []
        self._qa_controller.results_changed.connect(self._show_terms)
        workspace.signals.segment_activated.connect(self._handle_segment_activated)
        workspace.phrase_highlighted.connect(self._request_lookups)
        workspace.term_requested.connect(self._open_term_dialog)
        self._show_terms()

    def _get_source_text(self) -> str:
        return (
            strip_codes(self._workspace.state.segment.source)
            if self._workspace.state.segment
            else ""
        )

    def _handle_segment_activated(self) -> None:
        self._workspace.tasks.cancel_pending(self)
        self._set_lookups([])

    def _request_lookups(self, span: Span) -> None:
        if self._workspace.memory and (phrase := self._get_source_text()[slice(*span)].strip()):
            engine = self._workspace.engine
            engine.watch_request(engine.client.look_up(phrase), self._set_lookups, key=self)

    def _set_lookups(self, lookups: list[DictionaryEntry]) -> None:
        self._lookups = lookups[:_MAX_LOOKUP_COUNT]
        self._show_terms()

    def _open_term_dialog(self, source: str, target: str) -> None:
        if self._workspace.memory is None:
            self._workspace.notifications.show_error(
                self.tr("Terms are kept in the memory, which is missing.")
            )
        else:
            TermDialog.create_for_new_term(self._workspace, self, source, target).open()

    def _show_terms(self) -> None:
        hits = {hit.source: hit for hit in self._qa_controller.find_terms(self._get_source_text())}
        lines = [self._build_term_line(hit) for hit in hits.values()]
        lines += [
            self._build_lookup_line(lookup) for lookup in self._lookups if lookup.source not in hits
        ]
        empty_message = self.tr("None in this segment. Select words and add them as a term.")
        self.text_view.show_lines(lines or [Line([Run(empty_message, TextStyle.SMALL)])])

    def _build_term_line(self, hit: TermHit) -> Line:
        warnings = [self.tr("never “{}”").format(variant) for variant in hit.forbidden]
        note = " · ".join(filter(None, [*warnings, hit.note]))
        targets = self._build_insert_links(hit.targets, TextStyle.STRONG)
        return Line(
            [Run(f"{hit.source} → "), *targets, Run(f" {note}", TextStyle.SMALL)], top_margin=2
        )

    def _build_lookup_line(self, lookup: DictionaryEntry) -> Line:
        targets = self._build_insert_links(
            tuple(lookup.targets[:_MAX_TRANSLATION_COUNT]), TextStyle.PLAIN
        )
        origin = Run(" " + self.tr("dictionary"), TextStyle.SMALL)
        return Line([Run(f"{lookup.source} → "), *targets, origin], top_margin=2)

    def _build_insert_links(self, words: tuple[str, ...], style: TextStyle) -> list[Run]:
        insert = self._workspace.insert_text
        runs = [Run(word, style, on_click=partial(insert, escape_text(word))) for word in words]
        return [part for run in runs for part in (Run(", "), run)][1:]
