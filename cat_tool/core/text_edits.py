"""Replacement of spans in plain text, and the mapping of other spans to the edited text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from cat_engine.drafts import Span


class TextEdit(NamedTuple):
    span: Span
    text: str


class EditedText:
    """The result of applying `edits` to `original`. An edit that overlaps an earlier edit is
    skipped.
    """

    def __init__(self, original: str, edits: Iterable[TextEdit]) -> None:
        self._old_spans: list[Span] = []
        self._new_spans: list[Span] = []
        pieces: list[str] = []
        old_end = new_end = 0
        for (start, end), text in sorted(edits, key=lambda edit: (edit.span[0], -edit.span[1])):
            if start >= old_end:
                pieces += original[old_end:start], text
                new_start = new_end + start - old_end
                old_end, new_end = end, new_start + len(text)
                self._old_spans.append((start, end))
                self._new_spans.append((new_start, new_end))
        self.text = "".join(pieces) + original[old_end:]

    def to_edited_span(self, span: Span) -> Span:
        """Map `span` from the original text to the edited text. If an endpoint is inside an
        edit, include that edit's whole replacement.
        """
        return _map_span(span, self._old_spans, self._new_spans)

    def to_original_span(self, span: Span) -> Span:
        return _map_span(span, self._new_spans, self._old_spans)


def _map_span(span: Span, from_spans: list[Span], to_spans: list[Span]) -> Span:
    start, end = span
    if (index := bisect_right(from_spans, start, key=lambda edit: edit[0]) - 1) >= 0:
        distance = start - from_spans[index][1]
        start = to_spans[index][0] if distance < 0 else to_spans[index][1] + distance
    if (index := bisect_left(from_spans, end, key=lambda edit: edit[0]) - 1) >= 0:
        end = to_spans[index][1] + max(end - from_spans[index][1], 0)
    return start, end
