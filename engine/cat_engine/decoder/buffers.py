"""The decoder's record types and buffers, allocated once and reused for every sentence."""

from typing import NamedTuple

import numpy as np

from cat_engine.adaptation_index import AdaptationIndex
from cat_engine.decoder.features import OPTION_VALUES, STATEFUL_VALUES, Weights
from cat_engine.decoder.heap import HEAP_ENTRY
from cat_engine.hashing import create_hash_table
from cat_engine.kernels import Flags, Floats, Ints, Records
from cat_engine.lm.joint import HIDDEN_SIZE, SOURCE_INPUT_COUNT, JointModel
from cat_engine.lm.kneser_ney import HISTORY_LENGTH, ORDER, LanguageModel
from cat_engine.phrase_table.extraction import MAX_TARGET_PHRASE_LENGTH
from cat_engine.phrase_table.sampling import PhraseTable, Sampler, create_sampler
from cat_engine.phrase_table.suffix_array import MAX_PHRASE_LENGTH
from cat_engine.text.corpus import MAX_WORDS, Corpus

TRAINED_CORPUS, ADAPTATION_CORPUS, BASE_DRAFT_CORPUS = range(3)  # corpus ids
TERM, INFLECTED_TERM, DICTIONARY, PREFIX_FALLBACK = range(4)  # origins of external options

MAX_MATCHES = 8
ADAPTATION_SAMPLE_SIZE = 16
MAX_POSTINGS = 64  # a more frequent phrase is useless for fuzzy match retrieval
MAX_OPTIONS_PER_SPAN = 64
MAX_EXTERNAL_OPTIONS = 1500
MAX_OPTIONS = 20_000
MAX_PREFIX_LENGTH = 2 * MAX_WORDS
MAX_OPTIONS_PER_PREFIX_WORD = 400
POP_LIMIT_FACTOR = 3  # the cube pruning pop limit, as a multiple of the beam size
EXPANSIONS_PER_HYPOTHESIS = 40
MAX_LEARNED_WORDS = 3

SPAN = np.dtype(
    [
        ("low", "i4"),  # range in the suffix array
        ("high", "i4"),
        ("first", "i4"),  # range in `OptionCollection.ranked`
        ("option_count", "i4"),
        ("adaptation_count", "i4"),
        ("positions", "i4", ADAPTATION_SAMPLE_SIZE),  # occurrences in the adaptation corpus
    ]
)
MATCH_CANDIDATE = np.dtype([("check", "i4"), ("corpus", "i4"), ("sentence", "i4"), ("score", "f4")])
FUZZY_MATCH = np.dtype([("corpus", "i4"), ("sentence", "i4"), ("similarity", "f4")])
MATCH_NGRAM = np.dtype([("check", "i4"), ("similarity", "f4"), ("in_base_draft", "f4")])
LAST_TRANSLATION = np.dtype(
    [
        ("count", "i4"),
        ("words", "i4", MAX_LEARNED_WORDS),  # the content words of a source word's last translation
        ("sentence", "i4"),  # its location in the adaptation corpus
        ("first", "i2"),
        ("last", "i2"),
        ("recency", "f4"),
        ("correction_weight", "f4"),  # 1 in the newest unit; decays quadratically
        ("is_corrected", "?"),
        ("is_term", "?"),
    ]
)
EXTERNAL_OPTION = np.dtype(
    [
        ("origin", "i2"),
        ("start", "i2"),
        ("end", "i2"),
        ("length", "i2"),
        ("affinity", "f4"),
        ("words", "i4", MAX_TARGET_PHRASE_LENGTH),
    ]
)
TRANSLATION_OPTION = np.dtype(
    [
        ("check", "i4"),
        ("start", "i1"),
        ("end", "i1"),
        ("length", "i1"),
        ("is_last", "i1"),  # among its span's ranked options
        ("score", "f4"),  # of the stateless features
        ("estimate", "f4"),  # plus the stateful features without context
        ("orientations", "f4", 6),  # counts, then log probabilities
        ("words", "i4", MAX_TARGET_PHRASE_LENGTH),
        ("anchors", "i1", MAX_TARGET_PHRASE_LENGTH),
        ("low", "i1", MAX_TARGET_PHRASE_LENGTH),
        ("high", "i1", MAX_TARGET_PHRASE_LENGTH),
        ("count", "f4"),
        ("adaptation_count", "f4"),
        ("log_target_count", "f4"),  # of the target phrase in the corpus
    ]
)
HYPOTHESIS = np.dtype(
    [
        ("coverage", "i8"),  # bit vector of covered source words, from the first gap
        ("score", "f4"),
        ("future_cost", "f4"),  # estimated score of the uncovered source words
        ("parent", "i4"),
        ("option", "i4"),
        ("next_recombined", "i4"),  # linked list of worse hypotheses with this state
        ("history", "i4", HISTORY_LENGTH),
        ("backoffs", "f4", HISTORY_LENGTH),
        ("first_gap", "i2"),  # the first uncovered source position
        ("covered_count", "i2"),
        ("prefix_position", "i2"),  # prefix words generated
        ("start", "i2"),  # source span of the last phrase
        ("end", "i2"),
        ("anchor", "i2"),  # source position of the last target word
    ]
)
RECOMBINATION_ENTRY = np.dtype([("check", "i4"), ("hypothesis", "i4")])


class DecoderModels(NamedTuple):
    phrase_table: PhraseTable
    adaptation: AdaptationIndex
    corpora: tuple[Corpus, Corpus, Corpus]
    language_model: LanguageModel
    word_features: Records


class ScoringContext(NamedTuple):
    """The inputs of the stateful feature functions."""

    ngrams: Records
    joint_model: JointModel
    adaptation: AdaptationIndex
    word_features: Records
    weights: Weights
    base_draft_weight: float  # 0 without a base draft
    match_ngrams: Records
    hidden: Floats  # the joint model's hidden layer per source word, plus a work row
    inputs: Ints


class OptionCollection(NamedTuple):
    """The translation options of one sentence, by source span."""

    spans: Records  # [start, length - 1]
    options: Records
    values: Records
    vectors: Floats  # a matrix view of `values`
    ranked: Ints  # option indexes: per span, best first; then the prefix matches
    future_costs: Floats  # [start, end]: the best estimated score for covering the span


class ScratchBuffers(NamedTuple):
    sampler: Sampler
    matches: Records
    candidates: Records
    slots: Ints
    heap: Records
    row: Floats
    last_translations: Records


class PrefixConstraint(NamedTuple):
    """The target prefix that every hypothesis must generate."""

    words: Ints
    literal_matches: Flags  # [t, i]: prefix word t equals, or starts, source word i
    is_completion: Flags  # by word id; empty unless the prefix ends mid-word


class HypothesisStacks(NamedTuple):
    hypotheses: Records
    values: Records
    vectors: Floats
    queues: Records  # [stack]
    thresholds: Floats  # [stack]: the best priority minus BEAM_THRESHOLD
    states: Records
    survivors: Records
    prefix_options: Ints  # [t]: a count, then the options that match from prefix word t
    punctuation_counts: Ints  # [i]: punctuation marks before source word i


def create_option_collection() -> OptionCollection:
    values = np.zeros(MAX_OPTIONS, OPTION_VALUES)
    return OptionCollection(
        np.zeros((MAX_WORDS, MAX_PHRASE_LENGTH), SPAN),
        np.zeros(MAX_OPTIONS, TRANSLATION_OPTION),
        values,
        _view_as_vectors(values),
        np.zeros(2 * MAX_OPTIONS, np.int32),
        np.zeros((MAX_WORDS + 1, MAX_WORDS + 1), np.float32),
    )


def create_scratch_buffers() -> ScratchBuffers:
    posting_count = MAX_WORDS * (MAX_POSTINGS + ADAPTATION_SAMPLE_SIZE)
    return ScratchBuffers(
        create_sampler(),
        np.zeros(MAX_MATCHES + 1, FUZZY_MATCH),
        create_hash_table(posting_count, MATCH_CANDIDATE),
        np.zeros(posting_count, np.int32),
        np.zeros(posting_count + 1, HEAP_ENTRY),
        np.zeros(MAX_WORDS + 1, np.float32),
        np.zeros(MAX_WORDS, LAST_TRANSLATION),
    )


def create_context_arrays() -> tuple[Records, Floats, Ints]:
    return (
        create_hash_table((MAX_MATCHES + 1) * (MAX_WORDS + 1) * ORDER, MATCH_NGRAM),
        np.zeros((MAX_WORDS + 1, HIDDEN_SIZE), np.float32),
        np.zeros(SOURCE_INPUT_COUNT, np.int32),
    )


def create_stacks(beam_size: int) -> HypothesisStacks:
    stack_count = MAX_PREFIX_LENGTH + MAX_WORDS + 1
    values = np.zeros(stack_count * beam_size * POP_LIMIT_FACTOR + 1, STATEFUL_VALUES)
    return HypothesisStacks(
        np.zeros(len(values), HYPOTHESIS),
        values,
        _view_as_vectors(values),
        np.zeros((stack_count, (beam_size + 10) * EXPANSIONS_PER_HYPOTHESIS), HEAP_ENTRY),
        np.zeros(stack_count, np.float32),
        create_hash_table(2 * beam_size * POP_LIMIT_FACTOR, RECOMBINATION_ENTRY),
        np.zeros(beam_size * POP_LIMIT_FACTOR + 1, HEAP_ENTRY),
        np.zeros((MAX_PREFIX_LENGTH, MAX_OPTIONS_PER_PREFIX_WORD + 1), np.int32),
        np.zeros(MAX_WORDS + 1, np.int32),
    )


def _view_as_vectors(values: Records) -> Floats:
    return values.view(np.float32).reshape(len(values), -1)
