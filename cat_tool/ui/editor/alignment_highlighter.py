"""Highlights the words at the cursor and the words aligned to them in the other language."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject

from cat_engine.drafts import AlignmentPoint, Span
from cat_tool.ui.editor.grid import SegmentGrid
from cat_tool.ui.panels.annotations import AnnotationProvider
from cat_tool.ui.widgets.markup import StyledSpan, TextStyle
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment

_DEBOUNCE_MS = 120


class AlignmentHighlighter(QObject):
    def __init__(
        self, workspace: Workspace, grid: SegmentGrid, annotations: AnnotationProvider
    ) -> None:
        super().__init__(grid)
        self._workspace = workspace
        self._annotations = annotations
        self._source_view, self._editor = grid.source_view, grid.editor
        self._aligned_texts: tuple[str, str] | None = None
        self._points: list[AlignmentPoint] = []
        self._debounce_timer = create_single_shot_timer(self, _DEBOUNCE_MS, self._request_alignment)
        for text_view in self._source_view, self._editor:
            text_view.cursorPositionChanged.connect(self._debounce_timer.start)
            text_view.selectionChanged.connect(self._debounce_timer.start)
        for signal in (
            workspace.signals.segment_activated,
            workspace.signals.target_edited,
            workspace.signals.draft_shown,
        ):
            signal.connect(self._invalidate_alignment)
        self._editor.completion_changed.connect(self._invalidate_alignment)

    def _invalidate_alignment(self) -> None:
        self._aligned_texts, self._points = None, []
        self._debounce_timer.start()

    def _get_texts(self, segment: Segment) -> tuple[str, str]:
        """Return the source of `segment`, and the editor's text including its inline completion.

        An incomplete target would be wrongly aligned to the entire source.
        """
        return segment.source, self._editor.completed_text

    def _request_alignment(self) -> None:
        segment, engine = self._workspace.state.segment, self._workspace.engine
        if segment is None or self._workspace.memory is None or segment.in_control_group:
            return
        texts = self._get_texts(segment)
        if texts == self._aligned_texts or not self._editor.text:
            self._update_highlights()
        else:
            callback = partial(self._handle_alignment, texts)
            engine.watch_request(
                engine.client.align(*texts),
                callback,
                self,
                self._workspace.notifications.show_status,
            )

    def _handle_alignment(self, texts: tuple[str, str], points: list[AlignmentPoint]) -> None:
        segment = self._workspace.state.segment
        if segment and texts == self._get_texts(segment):
            self._aligned_texts, self._points = texts, points
            self._update_highlights()

    def _update_highlights(self) -> None:
        segment, source_text = self._workspace.state.segment, self._source_view.snapshot.plain_text
        points = [
            point
            for point in self._points
            if any(map(str.isalnum, source_text[slice(*point.source)]))
        ]
        if self._source_view.hasFocus():
            selection = self._source_view.get_selected_span()
            sources = _find_selected_spans(
                selection, (point.source for point in points)
            ) or _filter_empty_span(selection)
        else:
            selection = self._editor.get_selected_span()
            selected_spans = _find_selected_spans(selection, (point.target for point in points))
            sources = [point.source for point in points if point.target in selected_spans]
        if segment and selection[0] == selection[1]:
            terms = [mark[:2] for mark in self._annotations.get_term_marks(segment)]
            sources += [term for term in terms if any(_has_overlap(term, span) for span in sources)]
        target_length = len(self._editor.snapshot.plain_text)
        targets = [
            (point.target[0], min(point.target[1], target_length))
            for point in points
            if point.target[0] < target_length
            and any(_has_overlap(point.source, span) for span in sources)
        ]
        for text_view, spans in (self._source_view, sources), (self._editor, targets):
            text_view.set_marks(
                "highlight",
                [StyledSpan(*span, TextStyle.HIGHLIGHTED) for span in _merge_adjacent_spans(spans)],
            )
        if sources:
            self._workspace.phrase_highlighted.emit(
                _get_bounding_span(sources), _get_bounding_span(targets) if targets else None
            )


def _find_selected_spans(selection: Span, spans: Iterable[Span]) -> list[Span]:
    """Return the `spans` that overlap `selection`.

    An empty `selection` matches the following character, or else the preceding one.
    """
    start, end = selection
    spans = list(spans)
    probes = [selection] if start < end else [(start, start + 1), (start - 1, start)]
    return next(
        (
            matches
            for probe in probes
            if (matches := [span for span in spans if _has_overlap(span, probe)])
        ),
        [],
    )


def _filter_empty_span(selection: Span) -> list[Span]:
    return [selection] if selection[0] < selection[1] else []


def _has_overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _get_bounding_span(spans: list[Span]) -> Span:
    return min(start for start, _ in spans), max(end for _, end in spans)


def _merge_adjacent_spans(spans: Iterable[Span]) -> list[Span]:
    """Merge the `spans` that overlap or are at most one character apart."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span[0] <= merged[-1][1] + 1:
            merged.append(_get_bounding_span([merged.pop(), span]))
        else:
            merged.append(span)
    return merged
