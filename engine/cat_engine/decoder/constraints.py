"""Conversion of termbase and dictionary entries to external translation options."""

from collections.abc import Iterable, Sequence

import numpy as np

from cat_engine.decoder.buffers import DICTIONARY, EXTERNAL_OPTION, INFLECTED_TERM, TERM
from cat_engine.drafts import DecoderConstraints, PhraseConstraint, Span
from cat_engine.kernels import Records
from cat_engine.phrase_table.extraction import MAX_TARGET_PHRASE_LENGTH
from cat_engine.phrase_table.suffix_array import MAX_PHRASE_LENGTH
from cat_engine.text.detokenizer import OutputWord
from cat_engine.text.sentence import Sentence, encode_sentence, encode_tokens
from cat_engine.text.tokens import Token, TokenKind, tokenize_text
from cat_engine.text.vocabulary import Vocabulary, normalize_source_token, normalize_target_token

MAX_CONSTRAINT_COUNT = 300  # per source chunk


def tokenize_source(
    text: str, terms: Sequence[PhraseConstraint], vocabulary: Vocabulary
) -> Sentence:
    """Tokenize and encode `text`.

    Each of `terms` that exceeds the phrase length limits becomes one literal token with the term's
    target text, which the decoder copies verbatim.
    """
    tokens = tokenize_text(text)
    for term in terms:
        first, last = find_token_range(tokens, term.source)
        is_too_long = (
            last - first > MAX_PHRASE_LENGTH
            or len(tokenize_text(term.target)) > MAX_TARGET_PHRASE_LENGTH
        )
        if first < last and is_too_long:
            literal = Token(
                term.target, tokens[first].start, tokens[last - 1].end, TokenKind.ADDRESS
            )
            tokens[first:last] = [literal]
    return encode_tokens(text, tokens, normalize_source_token, vocabulary)


def find_token_range(tokens: Sequence[Token], span: Span) -> tuple[int, int]:
    """Return the range of `tokens` that `span` overlaps, or (0, 0) if it splits a literal."""
    overlapping = [k for k, t in enumerate(tokens) if t.start < span[1] and span[0] < t.end]
    if not overlapping or any(
        tokens[k].kind.is_literal and (tokens[k].start < span[0] or span[1] < tokens[k].end)
        for k in overlapping
    ):
        return 0, 0
    return overlapping[0], overlapping[-1] + 1


def build_external_options(
    source: Sentence, constraints: DecoderConstraints, vocabulary: Vocabulary
) -> Records:
    """Return EXTERNAL_OPTION records for `constraints`.

    If two terms overlap, only the longer one is included.
    """
    rows: list[tuple[object, ...]] = []
    covered: set[int] = set()
    longest_first = sorted(constraints.terms, key=lambda term: term.source[0] - term.source[1])
    origins = [INFLECTED_TERM if term.inflected else TERM for term in longest_first]
    origins += [DICTIONARY] * len(constraints.dictionary)
    for constraint, origin in zip([*longest_first, *constraints.dictionary], origins, strict=True):
        first, last = find_token_range(source.tokens, constraint.source)
        words = encode_sentence(constraint.target, normalize_target_token, vocabulary).ids.tolist()
        is_within_limits = (
            0 < last - first <= MAX_PHRASE_LENGTH and 0 < len(words) <= MAX_TARGET_PHRASE_LENGTH
        )
        if not is_within_limits or not covered.isdisjoint(range(first, last)):
            continue
        if origin != DICTIONARY:
            covered.update(range(first, last))
        elif any(token.kind.is_literal for token in source.tokens[first:last]):
            continue
        rows.append(
            (
                origin,
                first,
                last,
                len(words),
                0,
                words + [0] * (MAX_TARGET_PHRASE_LENGTH - len(words)),
            )
        )
    return np.array(rows[:MAX_CONSTRAINT_COUNT], EXTERNAL_OPTION)


def restore_term_spelling(words: list[OutputWord], terms: Iterable[PhraseConstraint]) -> None:
    """Apply the termbase's case and spacing to each occurrence of `terms` in `words`."""
    lowercase_words = [word.text.lower() for word in words]
    for term in terms:
        tokens = tokenize_text(term.target)
        keys = list(map(normalize_target_token, tokens))
        for first in range(len(words) - len(keys) + 1):
            if lowercase_words[first : first + len(keys)] != keys:
                continue
            for k, token in enumerate(tokens):
                word = words[first + k]
                word.is_low_confidence = False
                if not token.text.islower():
                    word.text = token.text
                if k:
                    word.space = term.target[tokens[k - 1].end : token.start]
