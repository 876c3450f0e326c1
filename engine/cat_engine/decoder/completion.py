"""Interactive translation prediction: completion of a target prefix."""

import numpy as np

from cat_engine.decoder.buffers import MAX_PREFIX_LENGTH
from cat_engine.decoder.prefix import build_prefix_constraint
from cat_engine.decoder.translator import SentenceTranslator
from cat_engine.drafts import AlignmentPoint, DecoderConstraints, Draft
from cat_engine.text.detokenizer import OutputWord, assemble_draft
from cat_engine.text.sentence import Sentence, encode_tokens
from cat_engine.text.tokens import Token, tokenize_text
from cat_engine.text.vocabulary import normalize_target_token

BEAM_SIZE = 40
FAST_BEAM_SIZE = 4
RECENT_SENTENCE_COUNT = 300  # whose target words are completion candidates


def complete_prefix(
    translator: SentenceTranslator, text: str, prefix: str, constraints: DecoderConstraints
) -> Draft:
    """Return a translation of `text` that starts with exactly `prefix`."""
    chunks = translator.read_chunks(text, constraints)
    tokens = tokenize_text(prefix)
    if not chunks:
        return Draft(prefix)
    # Skip the leading chunks whose translations the prefix already covers.
    while len(chunks) > 1:
        length = len(
            translator.decode_recased_words(
                translator.create_input(chunks[0], constraints, is_whole_text=False), FAST_BEAM_SIZE
            )
        )
        if length >= len(tokens):
            break
        chunks = chunks[1:]
        tokens = tokens[length:]
        constraints = constraints._replace(base_draft="")

    words, alignment = _complete_first_chunk(
        translator, chunks, prefix, tokens[-MAX_PREFIX_LENGTH:], constraints
    )
    for source in chunks[1:]:
        target = translator.decode_recased_words(
            translator.create_input(source, constraints, is_whole_text=False), FAST_BEAM_SIZE
        )
        words += translator.render_words(source, target, constraints, is_continuation=True)
    if words and (prefix[-1:].isspace() or not prefix):
        words[0].space = ""
    draft = assemble_draft(words, prefix, text[chunks[-1].tokens[-1].end :] if words else "")
    return draft._replace(alignment=[*alignment, *draft.alignment])


def _complete_first_chunk(
    translator: SentenceTranslator,
    chunks: list[Sentence],
    prefix: str,
    tokens: list[Token],
    constraints: DecoderConstraints,
) -> tuple[list[OutputWord], list[AlignmentPoint]]:
    """Return the words after `prefix` in `chunks[0]`, and the alignment of the prefix words."""
    source, adaptive_model = chunks[0], translator.adaptive_model
    task = translator.create_input(source, constraints, is_whole_text=len(chunks) == 1)
    if not tokens:
        return translator.render_words(
            source,
            translator.decode_recased_words(task, BEAM_SIZE),
            constraints,
            is_continuation=False,
        ), []
    ends_mid_word = tokens[-1].end == len(prefix)
    if ends_mid_word:
        tokens = _merge_partial_literal(prefix, tokens, source)
    prefix_sentence = encode_tokens(
        prefix, tokens, normalize_target_token, adaptive_model.vocabulary
    )
    base_draft_words = task.base_draft.target.tokens["word"]
    extra_words = np.concatenate(
        (
            adaptive_model.adaptation.get_live_target_words(RECENT_SENTENCE_COUNT),
            base_draft_words,
            task.external_options["words"].ravel(),
        )
    )
    constraint, fallback_options = build_prefix_constraint(
        source, prefix_sentence, ends_mid_word, adaptive_model, extra_words
    )
    task = task._replace(
        external_options=np.concatenate((task.external_options, fallback_options)),
        prefix=constraint,
    )
    words = translator.render_words(
        source,
        translator.decode_recased_words(task, BEAM_SIZE),
        constraints,
        False,
        prefix_length=len(tokens),
    )

    alignment = [
        AlignmentPoint(word.source, (token.start, token.end))
        for word, token in zip(words, tokens, strict=False)
        if word.source
    ]
    last_word, continuation = words[len(tokens) - 1], words[len(tokens) :]
    partial_text = tokens[-1].text
    if (
        ends_mid_word
        and len(last_word.text) > len(partial_text)
        and last_word.text.lower().startswith(partial_text.lower())
    ):
        continuation.insert(
            0, OutputWord("", last_word.text[len(partial_text) :], last_word.source)
        )
    return continuation, alignment


def _merge_partial_literal(prefix: str, tokens: list[Token], source: Sentence) -> list[Token]:
    """Merge the trailing `tokens` of `prefix` that start a `source` literal, such as a path."""
    for first in range(max(len(tokens) - 8, 0), len(tokens)):
        partial_text = prefix[tokens[first].start :]
        for source_token in source.tokens:
            spans_tokens = first < len(tokens) - 1
            if (
                spans_tokens
                and source_token.kind.is_literal
                and source_token.text.startswith(partial_text)
            ):
                return [
                    *tokens[:first],
                    Token(partial_text, tokens[first].start, len(prefix), source_token.kind),
                ]
    return tokens
