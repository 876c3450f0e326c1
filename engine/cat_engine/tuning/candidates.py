"""N-best lists sampled from the search lattice, with features and metric statistics."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cat_engine.adaptation_index import AdaptationIndex
from cat_engine.decoder.buffers import HypothesisStacks, OptionCollection
from cat_engine.decoder.features import FEATURES
from cat_engine.decoder.lattice import (
    MAX_OUTPUT_LENGTH,
    Derivation,
    backtrack_derivation,
    create_derivation,
)
from cat_engine.decoder.translator import SentenceTranslator
from cat_engine.drafts import DecoderConstraints, Pair
from cat_engine.hashing import EMPTY_KEY, extend_hash
from cat_engine.kernels import Flags, Floats, Ints, Longs, compile_kernel, inline_kernel
from cat_engine.text.sentence import encode_sentence
from cat_engine.text.vocabulary import LITERAL_COUNT, normalize_target_token
from cat_engine.vectors import copy_vector, fill_vector

SAMPLE_COUNT = 120  # per sentence and iteration
MAX_TEMPERATURE = 1.5
BLEU_ORDER = 4
# Statistics columns: matches and totals per n-gram order, then these.
EDITS, REFERENCE_WORDS, RECALLED, REPEATED = range(2 * BLEU_ORDER, 2 * BLEU_ORDER + 4)


class NBestList(NamedTuple):
    features: Floats
    statistics: Floats
    keys: Longs


class _Reference(NamedTuple):
    words: Ints
    repeated_words: Ints  # those that occur exactly once in the adaptation corpus


def sample_nbest_list(
    translator: SentenceTranslator, unit: Pair, constraints: DecoderConstraints, beam_size: int
) -> NBestList | None:
    """Return the best translation of `unit.source`, and distinct samples from its lattice.

    Return None unless the source is exactly one chunk and `unit.target` has tokens.
    """
    chunks = translator.read_chunks(unit.source, constraints)
    reference = encode_sentence(
        unit.target, normalize_target_token, translator.adaptive_model.vocabulary
    ).ids
    if len(chunks) != 1 or not len(reference):
        return None
    translator.decode_recased_words(translator.create_input(chunks[0], constraints), beam_size)
    candidates = NBestList(
        np.empty((SAMPLE_COUNT, len(FEATURES)), np.float32),
        np.zeros((SAMPLE_COUNT, REPEATED + 1), np.float32),
        np.empty(SAMPLE_COUNT, np.int64),
    )
    buffer = np.empty((2, max(MAX_OUTPUT_LENGTH, len(reference) + 1)), np.int32)
    words = np.unique(reference)
    reference_data = _Reference(
        reference,
        words[_find_adaptation_singletons(translator.adaptive_model.adaptation.index, words)],
    )
    _sample_candidates(
        *translator.decoder.get_lattice(),
        create_derivation(),
        chunks[0].ids,
        reference_data,
        candidates,
        buffer,
    )
    return merge_nbest_lists([candidates])


def _find_adaptation_singletons(adaptation: AdaptationIndex, words: Ints) -> Flags:
    side = adaptation.corpus.target
    target_words = side.tokens["word"][: side.starts[-1]]
    is_singleton: Flags = np.bincount(target_words, minlength=words[-1] + 1)[words] == 1
    return is_singleton


def merge_nbest_lists(lists: Iterable[NBestList]) -> NBestList:
    """Concatenate `lists`. Of candidates with identical words, only the first is included."""
    features, statistics, keys = (np.concatenate(column) for column in zip(*lists, strict=True))
    first_indexes = np.sort(np.unique(keys, return_index=True)[1])
    return NBestList(features[first_indexes], statistics[first_indexes], keys[first_indexes])


@compile_kernel
def _sample_candidates(
    collection: OptionCollection,
    stacks: HypothesisStacks,
    best: int,
    derivation: Derivation,
    source: Ints,
    reference_data: _Reference,
    candidates: NBestList,
    buffer: Ints,
) -> None:
    for row in range(SAMPLE_COUNT):
        tokens = derivation.tokens[
            backtrack_derivation(
                collection, stacks, best, MAX_TEMPERATURE * row / SAMPLE_COUNT, row, derivation
            ) :
        ]
        words, key = buffer[0, : len(tokens)], EMPTY_KEY
        for j in range(len(tokens)):
            words[j] = source[tokens[j].low] if tokens[j].word < LITERAL_COUNT else tokens[j].word
            key = extend_hash(key, words[j])
        candidates.keys[row] = key
        copy_vector(candidates.features[row], derivation.features)
        statistics, repeated = candidates.statistics[row], reference_data.repeated_words
        compute_metric_statistics(words, reference_data.words, statistics, buffer[1])
        statistics[RECALLED] = _count_ngram_matches(words, repeated, 1, buffer[1, : len(repeated)])
        statistics[REPEATED] = len(repeated)


@compile_kernel
def compute_metric_statistics(
    words: Ints, reference: Ints, statistics: Floats, buffer: Ints
) -> None:
    for n in range(1, BLEU_ORDER + 1):
        statistics[n - 1] = _count_ngram_matches(words, reference, n, buffer[: len(reference)])
        statistics[BLEU_ORDER + n - 1] = max(len(words) - n + 1, 0)
    statistics[EDITS] = _compute_edit_distance(words, reference, buffer)
    statistics[REFERENCE_WORDS] = len(reference)


@inline_kernel
def _count_ngram_matches(words: Ints, reference: Ints, n: int, is_matched: Ints) -> int:
    fill_vector(is_matched, 0)
    match_count = 0
    for j in range(len(words) - n + 1):
        for k in range(len(reference) - n + 1):
            length = 0
            while length < n and words[j + length] == reference[k + length]:
                length += 1
            if length == n and not is_matched[k]:
                is_matched[k] = 1
                match_count += 1
                break
    return match_count


@inline_kernel
def _compute_edit_distance(words: Ints, reference: Ints, row: Ints) -> int:
    """Return the Levenshtein distance of `words` and `reference`; `row` is a scratch buffer.

    It is a fast approximation of the TER edit count.
    """
    for k in range(len(reference) + 1):
        row[k] = k
    for j in range(len(words)):
        diagonal, row[0] = row[0], j + 1
        for k in range(len(reference)):
            best = min(diagonal + (words[j] != reference[k]), min(row[k], row[k + 1]) + 1)
            diagonal, row[k + 1] = row[k + 1], best
    return int(row[len(reference)])
