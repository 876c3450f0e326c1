"""Splitting a long segment into chunks that the decoder can adapt, and joining their results."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from cat_engine.drafts import AlignmentPoint, Span
from cat_engine.text.corpus import MAX_WORDS
from cat_engine.text.tokens import TokenKind, tokenize_text
from cat_tool.core.sentences import find_sentence_starts, get_sentence_separator
from cat_tool.drafting.engine_api import TranslationResult

_CLAUSE_PUNCTUATION = {**dict.fromkeys(".!?;:。！？；：", 2), **dict.fromkeys(",，、،", 1)}


def is_within_decoder_limit(text: str) -> bool:
    """Return whether `text` has at most `MAX_WORDS` tokens, the limit for using a base draft."""
    return len(text) <= MAX_WORDS or len(tokenize_text(text)) <= MAX_WORDS


def has_words(text: str) -> bool:
    return any(token.kind in (TokenKind.WORD, TokenKind.UNSPACED) for token in tokenize_text(text))


def split_text(text: str, language: str, term_spans: Sequence[Span]) -> list[Span]:
    """Return the sentence spans of `text` or, for a single sentence, the spans of two parts.

    Split offsets avoid `term_spans`. Whitespace at a split offset belongs to no span.
    """
    term_offsets = {offset for start, end in term_spans for offset in range(start + 1, end)}
    split_offsets = [
        offset for offset in find_sentence_starts(text, language) if offset not in term_offsets
    ]
    spans = _split_at_offsets(text, split_offsets)
    return (
        spans
        if len(spans) > 1
        else _split_at_offsets(text, _find_clause_boundary(text, term_offsets))
    )


def _split_at_offsets(text: str, split_offsets: Sequence[int]) -> list[Span]:
    spans = [
        (end - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, end in pairwise([0, *split_offsets, len(text)])
        if (piece := text[start:end]).strip()
    ]
    if spans:
        spans[0] = 0, spans[0][1]
        spans[-1] = spans[-1][0], len(text)
    return spans


def _find_clause_boundary(text: str, term_offsets: set[int]) -> list[int]:
    """Return at most one split offset in the middle 60% of `text`. Prefer an offset outside
    `term_offsets`, then punctuation, then a space.
    """
    tokens = tokenize_text(text)

    def score_boundary(index: int) -> tuple[bool, int, bool, float]:
        left_token, right_token = tokens[index - 1], tokens[index]
        has_space = left_token.end < right_token.start
        is_break = (
            has_space or not left_token.text.isascii()
        ) and left_token.kind is TokenKind.MARK
        rank = _CLAUSE_PUNCTUATION.get(left_token.text, 0) if is_break else 0
        return right_token.start not in term_offsets, rank, has_space, -abs(index - len(tokens) / 2)

    margin = max(1, len(tokens) // 5)
    indexes = range(margin, len(tokens) - margin + 1)
    return [tokens[max(indexes, key=score_boundary)].start] if indexes else []


def measure_chunk_prefix(prefix: str, draft: str, language: str) -> int | None:
    """Return the length of the part of `prefix` that corresponds to `draft`, or None if the
    whole `prefix` corresponds to `draft`.
    """
    if prefix.startswith(draft):
        return len(prefix) - len(prefix[len(draft) :].lstrip()) if prefix != draft else None
    # The appended capital reveals a sentence boundary at the very end.
    window = prefix[: 2 * len(draft) + 20]
    boundaries = [
        offset
        for offset in find_sentence_starts(window + "A", language)
        if 2 * offset >= len(draft)
    ]
    if not boundaries and len(window) < len(prefix):
        boundaries = [token.start for token in tokenize_text(window)[1:]]
    return min(boundaries, key=lambda offset: abs(offset - len(draft)), default=None)


def join_results(
    source: str, spans: Sequence[Span], results: Sequence[TranslationResult], language: str
) -> TranslationResult:
    """Concatenate `results`, the translations of the `spans` of `source`, and shift their
    offsets.
    """
    pieces: list[str] = []
    alignment: list[AlignmentPoint] = []
    low_confidence_spans: list[Span] = []
    length = 0
    for index, (span, result) in enumerate(zip(spans, results, strict=True)):
        if index and pieces[-1].strip() and not pieces[-1][-1].isspace() and result.text:
            previous_span = spans[index - 1]
            sources = source[slice(*previous_span)], source[slice(*span)]
            gap = source[previous_span[1] : span[0]]
            pieces.append(get_sentence_separator(gap, sources, (pieces[-1], result.text), language))
            length += len(pieces[-1])
        alignment += (
            AlignmentPoint(_shift_span(point.source, span[0]), _shift_span(point.target, length))
            for point in result.alignment
        )
        low_confidence_spans += (_shift_span(word, length) for word in result.low_confidence_spans)
        continues_sentence = index and source[span[0]].islower()
        pieces.append(
            _remove_sentence_case(result.text, source[slice(*span)])
            if continues_sentence
            else result.text
        )
        length += len(result.text)
    return TranslationResult(
        text="".join(pieces),
        model_version=results[0].model_version,
        alignment=alignment,
        low_confidence_spans=low_confidence_spans,
    )


def _remove_sentence_case(text: str, source: str) -> str:
    """Lowercase the first letter of `text`, unless the first word is a name, such as a word
    copied from `source`, or an acronym such as "DNA".
    """
    word = "".join(takewhile(str.isalpha, text))
    is_name = word in source or f" {word}" in text or not word.istitle() or word == "I"
    return text if is_name else text[0].lower()[0] + text[1:]


def _shift_span(span: Span, offset: int) -> Span:
    return span[0] + offset, span[1] + offset
