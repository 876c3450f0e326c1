"""Substitution of learned terms into a base draft before decoding.

The decoder would enforce them anyway, but with a phrase pair from the adaptation unit, whose
function words would replace those of the base draft.
"""

import numpy as np

from cat_engine.alignment.unaligned_words import get_alignment_matrix, set_alignment
from cat_engine.decoder.consistency import MIN_CONTENT, MIN_TERM_CONTENT
from cat_engine.kernels import Floats, Record, Records
from cat_engine.text.corpus import MAX_WORDS, UNALIGNED, Corpus, CorpusSide
from cat_engine.text.tokens import TokenKind
from cat_engine.text.vocabulary import LITERAL_COUNT, SOURCE, TARGET, has_same_stem

MIN_HEAD_CONTENT_RATIO = 0.6  # relative to the replaced word; excludes adjacent articles


def apply_term_constraints(
    source: Records,
    draft: Records,
    last_translations: Records,
    adaptation: Corpus,
    word_features: Records,
) -> Records:
    """Return `draft` with learned terms substituted, and realign `source` with it.

    `source` and `draft` must be aligned; `last_translations` has one record per source word.
    """
    is_term = last_translations["is_term"] & (last_translations["count"] > 0)
    if not is_term.any():
        return draft
    alignment = get_alignment_matrix(source, draft)
    is_other_content = ~is_term & (
        word_features["content"][source["word"], SOURCE] >= MIN_TERM_CONTENT
    )
    for i in np.flatnonzero(is_term).tolist():
        note = last_translations[i]
        unit_source, unit_target = (
            _get_tokens_from_sentence(side, note["sentence"])
            for side in (adaptation.source, adaptation.target)
        )
        term_tokens = unit_target[note["first"] : note["last"]].copy()
        replaced_span = _find_content_span(
            word_features["content"][draft["word"], TARGET] * alignment[i]
        )
        if replaced_span is None or _contains_term(
            word_features, draft, note["words"][: note["count"]].tolist()
        ):
            continue
        has_literal = (
            min(draft["word"][replaced_span].min(), term_tokens["word"].min()) < LITERAL_COUNT
        )
        if (
            has_literal
            or alignment[is_other_content, replaced_span].any()
            or len(draft) + len(term_tokens) > MAX_WORDS
        ):
            continue
        if replaced_span.start and note["first"]:
            draft_token, unit_token = draft[replaced_span.start - 1], unit_target[note["first"] - 1]
            same_source = (
                unit_source["word"][unit_token["low"]]
                in source["word"][alignment[:, replaced_span.start - 1]]
            )
            if (
                same_source
                and _is_aligned_function_word(word_features, draft_token)
                and _is_aligned_function_word(word_features, unit_token)
            ):
                draft_token["word"] = unit_token["word"]
        term_tokens["shape"][0] = draft["shape"][replaced_span.start]
        term_alignment = np.repeat(
            alignment[:, replaced_span].any(axis=1, keepdims=True), len(term_tokens), axis=1
        )
        alignment = np.hstack(
            (
                alignment[:, : replaced_span.start],
                term_alignment,
                alignment[:, replaced_span.stop :],
            )
        )
        draft = np.concatenate(
            (draft[: replaced_span.start], term_tokens, draft[replaced_span.stop :])
        )
    set_alignment(source, draft, alignment)
    return draft


def _get_tokens_from_sentence(side: CorpusSide, sentence: int) -> Records:
    return side.tokens[side.starts[sentence] :]


def _is_aligned_function_word(word_features: Records, token: Record) -> bool:
    """Return whether `token` is an aligned function word, such as an article.

    Such a word may have to agree grammatically with a following term.
    """
    word = word_features[token["word"]]
    is_function_word = word["kind"] == TokenKind.WORD and word["content"][TARGET] <= MIN_CONTENT
    return bool(is_function_word and token["low"] != UNALIGNED)


def _find_content_span(content: Floats) -> slice | None:
    """Return the span from the first to the last high-`content` word, or None."""
    positions = np.flatnonzero(
        content >= np.maximum(MIN_CONTENT, MIN_HEAD_CONTENT_RATIO * content.max())
    )
    return slice(positions[0], positions[-1] + 1) if len(positions) else None


def _contains_term(word_features: Records, draft: Records, term: list[int]) -> bool:
    words = draft["word"].tolist()
    return all(
        any(has_same_stem(word_features, term_word, word) for word in words) for term_word in term
    )
