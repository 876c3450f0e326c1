"""Target spans for paired codes whose words have no alignment points."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from cat_engine.drafts import AlignmentPoint, Span

_MAX_FUNCTION_WORD_LENGTH = 3
_MAX_DISTANCE = 30  # characters between an unaligned word and the span's estimated position


class SpanEstimator:
    """Estimates target spans within `bounds`. All spans are offsets in the plain texts."""

    def __init__(self, source: str, target: str, alignment: Sequence[AlignmentPoint]) -> None:
        self._source, self._target, self._alignment = source, target, alignment

    def find_verbatim_span(self, source_span: Span, bounds: Span) -> Span | None:
        """Return the target span within `bounds` that has the text of `source_span`, or None.

        The text, typically a name or number, must occur exactly once in the source and once in
        the target, as whole words.
        """
        text = self._source[slice(*source_span)].strip()
        if text.isalpha() and len(text) <= _MAX_FUNCTION_WORD_LENGTH and not text[1:].isupper():
            return None  # "a" or "No" may be another word in the target language
        start = self._target.find(text, *bounds)
        if start < 0 or self._target.count(text) != 1 or self._source.count(text) != 1:
            return None
        end = start + len(text)
        splits_word = any(
            word[0] < offset < word[1]
            for offset in (start, end)
            for word in _select_spans(self._target_words, (offset, offset + 1))
        )
        return None if splits_word else (start, end)

    def estimate_span(self, source_span: Span, bounds: Span, default_span: Span) -> Span:
        """Return the likely target span of `source_span` within `bounds`.

        Use the corresponding run of capitalized words, else the unaligned content words nearest to
        `default_span`, else `default_span`.
        """
        span = self._match_capitalized_words(source_span)
        if span and bounds[0] <= span[0] and span[1] <= bounds[1]:
            return span
        if not self._alignment:
            return default_span
        start = max(bounds[0], default_span[0] - _MAX_DISTANCE)
        end = min(bounds[1], default_span[1] + _MAX_DISTANCE)
        runs: list[list[Span]] = [[]]
        for word in _select_spans(self._target_words, (start, end)):
            if word[0] in self._aligned_offsets:
                runs.append([])
            else:
                runs[-1].append(word)
        # Unaligned short words are mostly articles and prepositions.
        runs = [[word for word in run if self._is_content_word(word)] for run in runs]
        return min(
            ((run[0][0], run[-1][1]) for run in runs if run),
            key=lambda span: max(span[0] - default_span[1], default_span[0] - span[1]),
            default=default_span,
        )

    def _match_capitalized_words(self, source_span: Span) -> Span | None:
        """Return the n-th target run of capitalized words if `source_span` is the n-th source
        run.

        Return None if `source_span` is not a run, or if the source and target have different run
        counts.
        """
        source_runs, target_runs = self._capitalized_runs
        words = _select_spans(self._source_words, source_span)
        if not words or len(source_runs) != len(target_runs):
            return None
        index = bisect_left(source_runs, (words[0][0], words[-1][1]))
        is_run = source_runs[index : index + 1] == [(words[0][0], words[-1][1])]
        return target_runs[index] if is_run else None

    def _is_content_word(self, word: Span) -> bool:
        text = self._target[slice(*word)]
        return len(text) > _MAX_FUNCTION_WORD_LENGTH or not text.islower()

    @cached_property
    def _source_words(self) -> list[Span]:
        return _find_words(self._source)

    @cached_property
    def _target_words(self) -> list[Span]:
        return _find_words(self._target)

    @cached_property
    def _aligned_offsets(self) -> set[int]:
        return {offset for point in self._alignment for offset in range(*point.target)}

    @cached_property
    def _capitalized_runs(self) -> tuple[list[Span], list[Span]]:
        return (
            _find_capitalized_runs(self._source, self._source_words),
            _find_capitalized_runs(self._target, self._target_words),
        )


def expand_spans(
    text: str, bounds: Span, spans: Sequence[Span], min_word_counts: Sequence[int]
) -> Sequence[Span]:
    """Return the ordered, disjoint `spans`, adjusted to cover `min_word_counts` words of `text`.

    If `bounds` contains too few words, characters are counted instead. If it also contains too few
    characters, `spans` is returned unchanged.
    """
    if all(
        len(text[start:end].split(maxsplit=count)) >= count
        for (start, end), count in zip(spans, min_word_counts, strict=True)
    ):
        return spans
    units = [(bounds[0] + a, bounds[0] + b) for a, b in _find_words(text[slice(*bounds)])]
    if len(units) < sum(min_word_counts):
        units = [(offset, offset + 1) for offset in range(*bounds) if not text[offset].isspace()]
    if len(units) < sum(min_word_counts):
        return spans
    starts, ends = [unit[0] for unit in units], [unit[1] for unit in units]
    widened: list[Span] = []
    limit = bounds[0]
    for (start, end), count in zip(spans, min_word_counts, strict=True):  # extend to the right
        start, end = max(start, limit), max(end, limit)
        if len(text[start:end].split(maxsplit=count)) < count:
            index = bisect_right(ends, start)
            if index + count <= len(units):
                start = max(start, starts[index])
                end = max(end, ends[index + count - 1])
            else:
                start = end = bounds[1]
        widened.append((start, end))
        limit = end
    limit = bounds[1]
    for span_index in reversed(range(len(widened))):  # at the right edge, extend to the left
        start, end = (min(offset, limit) for offset in widened[span_index])
        count = min_word_counts[span_index]
        index = bisect_left(starts, end)
        if count and (start == end or index - bisect_right(ends, start) < count) and index >= count:
            start, end = starts[index - count], min(end, ends[index - 1])
        widened[span_index], limit = (start, end), start
    return widened


def _find_words(text: str) -> list[Span]:
    from cat_tool.core.words import find_tokens  # `regex` is slow to import

    return [token.span() for token in find_tokens(text) if token[0][0].isalnum()]


def _select_spans(spans: list[Span], bounds: Span) -> list[Span]:
    """Return the elements of the ordered, disjoint `spans` that overlap `bounds`."""
    first_index = bisect_right(spans, bounds[0], key=lambda span: span[1])
    return spans[first_index : bisect_left(spans, bounds[1], key=lambda span: span[0])]


def _find_capitalized_runs(text: str, words: list[Span]) -> list[Span]:
    """Return the runs of capitalized `words` in `text`, ignoring the sentence-initial word."""
    runs: list[Span] = []
    for start, end in words[1:]:
        if text[start].isupper():
            is_continuation = runs and text[runs[-1][1] : start].isspace()
            runs.append((runs.pop()[0] if is_continuation else start, end))
    return runs
