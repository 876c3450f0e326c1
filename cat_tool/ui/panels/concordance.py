"""The concordance panel: searches the source or target text of the translation memories."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from cat_engine.drafts import Span
from cat_tool.core.tagged import strip_codes
from cat_tool.tm.records import BRIEF_HIT_COUNT, ConcordanceHit
from cat_tool.ui.widgets.components import create_line_edit, create_row_layout, set_accessible_name
from cat_tool.ui.widgets.markup import Line, Run, StyledSpan, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment

_DEBOUNCE_MS = 250


class ConcordancePanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.query_field = create_line_edit(self.tr("Search the memory"))
        self.query_field.setClearButtonEnabled(True)
        self.language_box = set_accessible_name(QComboBox(), self.tr("Language to search in"))
        self.language_box.addItems([workspace.source_lang, workspace.target_lang])
        self.text_view = set_accessible_name(
            StyledTextView(scrollable=True), self.tr("Pairs with these words")
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(create_row_layout(self.query_field, self.language_box, spacing=6))
        layout.addWidget(self.text_view)
        self.setFocusProxy(self.query_field)
        self._workspace = workspace
        self._debounce_timer = create_single_shot_timer(self, _DEBOUNCE_MS, self._start_search)
        self.query_field.textEdited.connect(lambda: self._debounce_timer.start())
        self.query_field.returnPressed.connect(self._start_search)
        self.language_box.activated.connect(lambda: self._start_search(search_both=False))
        workspace.concordance_requested.connect(self._set_query)
        workspace.memory_changed.connect(self._start_search)
        workspace.signals.segment_confirmed.connect(self._handle_segment_confirmed)
        self._start_search()

    def _handle_segment_confirmed(self, segment: Segment) -> None:
        query = self.query_field.text().strip().casefold()
        if query and query in strip_codes(f"{segment.source}\n{segment.target}").casefold():
            self._debounce_timer.start()

    def _set_query(self, query: str, in_source: bool) -> None:
        if query.strip():
            self.query_field.setText(" ".join(query.split()))
            self.language_box.setCurrentIndex(0 if in_source else 1)
            self._start_search(search_both=False)

    def _start_search(self, search_both: bool = True) -> None:
        self._debounce_timer.stop()
        self._workspace.tasks.cancel_pending(self)
        if not self.query_field.text().strip():
            self._show_message(
                self.tr("Type or select words to see how they were translated before.")
            )
        elif self._workspace.memory is None:
            self._show_message(self.tr("The project's memory is missing."))
        else:
            selected_index = self.language_box.currentIndex()
            self._request_hits(
                [selected_index, 1 - selected_index] if search_both else [selected_index]
            )

    def _request_hits(self, language_indices: list[int], brief: bool = True) -> None:
        engine = self._workspace.engine
        request = engine.client.concordance(
            self.query_field.text(), bool(language_indices[0]), brief
        )
        callback = (
            partial(self._handle_first_hits, language_indices) if brief else self._handle_all_hits
        )
        engine.watch_request(request, callback, key=self, on_error=self._show_message)

    def _handle_first_hits(self, language_indices: list[int], hits: list[ConcordanceHit]) -> None:
        if hits:
            self.language_box.setCurrentIndex(language_indices[0])
            self._show_hits(
                hits,
                partial(self._request_hits, language_indices, False)
                if len(hits) >= BRIEF_HIT_COUNT
                else None,
            )
        elif language_indices[1:]:
            self._request_hits(language_indices[1:])
        else:
            self._show_message(self.tr("The memory has no pair with these words."))

    def _handle_all_hits(self, hits: list[ConcordanceHit]) -> None:
        scroll_position = self.text_view.verticalScrollBar().value()
        self._show_hits(hits)
        self.text_view.verticalScrollBar().setValue(scroll_position)

    def _show_hits(
        self, hits: list[ConcordanceHit], request_more: Callable[[], None] | None = None
    ) -> None:
        lines = [
            line for index, hit in enumerate(hits) for line in self._build_hit_lines(index, hit)
        ]
        if request_more:
            lines.append(
                Line([Run(self.tr("More"), TextStyle.LINK, on_click=request_more)], top_margin=6)
            )
        self.text_view.show_lines(lines)

    def _build_hit_lines(self, index: int, hit: ConcordanceHit) -> list[Line]:
        source = Run(
            hit.source, TextStyle.PLAIN, create_highlight_marks(hit.source_spans), tagged=True
        )
        target = Run(
            hit.target, TextStyle.MUTED, create_highlight_marks(hit.target_spans), tagged=True
        )
        origin = Run(f"  {hit.memory_name}" if hit.memory_name else "", TextStyle.SMALL)
        return [
            Line(
                [source],
                self._workspace.source_lang,
                top_margin=8 * bool(index),
                has_separator=bool(index),
            ),
            Line([target, origin], self._workspace.target_lang),
        ]

    def _show_message(self, message: str) -> None:
        self.text_view.show_lines([Line([Run(message, TextStyle.SMALL)])])


def create_highlight_marks(spans: Sequence[Span]) -> list[StyledSpan]:
    return [StyledSpan(*span, TextStyle.HIGHLIGHTED) for span in spans]
