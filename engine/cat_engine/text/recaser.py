"""The recaser: predicts case and spacing for lowercase decoder output.

Two linear classifiers over hashed features predict a token's case and its preceding space.
Without training data, they copy the case and spacing of the source.
"""

import math

import numpy as np

from cat_engine.hashing import EMPTY_KEY, extend_hash
from cat_engine.kernels import Bytes, Floats, Longs, Records, compile_kernel, inline_kernel
from cat_engine.text.corpus import UNALIGNED, Corpus, get_sentence
from cat_engine.text.shapes import (
    CLASS_COUNT,
    JOINED,
    LOWER,
    MIXED,
    SPACED,
    TITLE,
    get_case,
    get_spacing,
)
from cat_engine.text.vocabulary import BEGIN, END, PUNCTUATION, TARGET, UNRANKED, UNSPACED

FEATURE_COUNT = 10
DEFAULT_LOGIT, VOTE_LOGIT = 2.5, 7.0  # biases for the source's class and for a vote
NO_VOTE = -1
MAX_SENTENCES = 400_000
INITIAL, NO_SOURCE = CLASS_COUNT, CLASS_COUNT + 1  # extra case classes of source words


def train_recaser(corpus: Corpus, word_features: Records) -> Floats:
    weights = np.zeros((min(2**18, 4 * len(corpus.target.tokens) + 1), CLASS_COUNT), np.float32)
    generator = np.random.default_rng(0)
    for learning_rate in (0.15, 0.04):
        sentences = generator.permutation(len(corpus.live))[:MAX_SENTENCES]
        _train_epoch(
            weights, word_features, corpus, sentences, learning_rate, *create_recaser_buffers()
        )
    return weights


def create_recaser_buffers() -> tuple[Longs, Floats, Bytes]:
    """Allocate the `features`, `logits` and empty `votes` arguments of `recase_sentence`."""
    return (
        np.zeros(FEATURE_COUNT, np.int64),
        np.zeros(CLASS_COUNT, np.float32),
        np.full((0, 2), 0, np.int8),
    )


@compile_kernel
def _train_epoch(
    weights: Floats,
    word_features: Records,
    corpus: Corpus,
    sentences: Longs,
    learning_rate: float,
    features: Longs,
    logits: Floats,
    votes: Bytes,
) -> None:
    for sentence in sentences:
        source = get_sentence(corpus.source, sentence)
        target = get_sentence(corpus.target, sentence)
        recase_sentence(
            weights, word_features, source, target, learning_rate, features, logits, votes
        )


@compile_kernel
def recase_sentence(
    weights: Floats,
    word_features: Records,
    source: Records,
    target: Records,
    learning_rate: float,
    features: Longs,
    logits: Floats,
    votes: Bytes,
) -> None:
    """Set the `shape` (case and spacing) of each `target` token in place, or train the recaser.

    If `learning_rate` is not 0, update `weights` from the existing shapes instead. `votes` biases
    the predictions; `features` and `logits` are scratch buffers.
    """
    quote_count, is_initial = 0, True
    for j in range(len(target)):
        token, shape = target[j], 0
        is_unknown = word_features[token.word].rank[TARGET] == UNRANKED
        for classifier, radix in enumerate((1, CLASS_COUNT)):
            if classifier == 0:
                default = _extract_case_features(
                    word_features, source, target, j, is_initial, features
                )
            else:
                default = _extract_spacing_features(
                    word_features, source, target, j, quote_count, features
                )
            vote = votes[j, classifier] if len(votes) else NO_VOTE
            label = _predict_class(weights, features, default, vote, logits)
            # The classifier has no evidence for mixed-case or unknown words.
            is_vote_binding = vote == MIXED or (vote != NO_VOTE and is_unknown)
            shape += radix * (vote if classifier == 0 and is_vote_binding else label)
            if learning_rate:
                _update_weights(
                    weights, features, logits, token.shape // radix % CLASS_COUNT, learning_rate
                )
        if not learning_rate:
            token.shape = shape
        quote_count += word_features[token.word].encloses
        is_initial = is_initial and word_features[token.word].kind == PUNCTUATION


@inline_kernel
def get_source_case(word_features: Records, source: Records, i: int) -> int:
    """Return the case class of `source[i]`: INITIAL for a sentence-initial capital."""
    if not 0 <= i < len(source):
        return NO_SOURCE
    previous_word = source[i - 1].word if i else BEGIN
    is_initial = i == 0 or (
        word_features[previous_word].kind == PUNCTUATION
        and not word_features[previous_word].encloses
    )
    is_title_case = get_case(source[i].shape) == TITLE
    return (
        INITIAL
        if is_title_case and is_initial and (i < 2 or get_spacing(source[i].shape))
        else get_case(source[i].shape)
    )


@inline_kernel
def _extract_case_features(
    word_features: Records,
    source: Records,
    target: Records,
    j: int,
    is_initial: bool,
    features: Longs,
) -> int:
    i, previous_alignment = target[j].low + 0, target[j - 1].low if j else UNALIGNED
    word, previous_word, next_word = _get_context_ids(word_features, target, j)
    source_case = get_source_case(word_features, source, i)
    previous_case = get_case(target[j - 1].shape) if j else NO_SOURCE
    source_word = source[i].word if i != UNALIGNED else BEGIN
    is_copy = source_word == target[j].word
    adjacent_cases = (
        get_source_case(word_features, source, i - 1),
        get_source_case(word_features, source, i + 1),
    )
    previous = get_source_case(word_features, source, previous_alignment)
    second_previous_word = _get_feature_id(word_features, target[j - 2].word) if j > 1 else BEGIN
    base = extend_hash(EMPTY_KEY, 1 if is_initial else 0)
    features[0] = _hash_feature(base, 0, word, 0, 0)
    features[1] = _hash_feature(base, 1, word, source_case, 0)
    features[2] = _hash_feature(base, 2, previous_word, source_case, 0)
    features[3] = _hash_feature(base, 3, word, previous_word, previous_case)
    features[4] = _hash_feature(base, 4, word, next_word, source_case)
    features[5] = _hash_feature(
        base,
        5,
        source_case * 2 + is_copy,
        previous * 8 + previous_case,
        adjacent_cases[0] * 8 + adjacent_cases[1],
    )
    features[6] = _hash_feature(
        base, 6, source_case * 2 + is_copy, word_features[target[j].word].ending, 0
    )
    features[7] = _hash_feature(base, 7, source_case, previous_word, second_previous_word)
    features[8] = _hash_feature(
        base, 8, source_case * 8 + previous, _get_capitalization_state(source, target, j), is_copy
    )
    features[9] = _hash_feature(
        base, 9, source_case, get_case(source[0].shape), get_case(source[-1].shape) * 2 + is_copy
    )
    if source_case == INITIAL:
        return (
            TITLE
            if is_initial or (j and word_features[target[j - 1].word].kind == PUNCTUATION)
            else LOWER
        )
    return LOWER if source_case == NO_SOURCE else source_case


@inline_kernel
def _get_capitalization_state(source: Records, target: Records, j: int) -> int:
    """Return a code for the target words before `j` that translate the same capitalized run.

    The run is the capitalized `source` words around the one aligned to `target[j]`. The code is 0
    if `target[j]` is unaligned, 1 if there is no such target word, 2 if all are lowercase, else 3.
    Many languages capitalize only the first word of a multiword name.
    """
    low = high = target[j].low + 0
    if low == UNALIGNED:
        return 0
    while low > 0 and get_case(source[low - 1].shape) != LOWER:
        low -= 1
    while high + 1 < len(source) and get_case(source[high + 1].shape) != LOWER:
        high += 1
    state = 1
    for k in range(j):
        if low <= target[k].low <= high:
            state = max(state, 2 if get_case(target[k].shape) == LOWER else 3)
    return state


@inline_kernel
def _extract_spacing_features(
    word_features: Records,
    source: Records,
    target: Records,
    j: int,
    quote_count: int,
    features: Longs,
) -> int:
    if j == 0:
        for k in range(FEATURE_COUNT):
            features[k] = EMPTY_KEY
        return JOINED
    word, previous_word, next_word = _get_context_ids(word_features, target, j)
    current, previous = word_features[target[j].word], word_features[target[j - 1].word]
    i, h = target[j].low + 0, target[j - 1].high + 0
    space_before = get_spacing(source[i].shape) if i > 0 else NO_SOURCE
    space_after = get_spacing(source[h + 1].shape) if 0 <= h < len(source) - 1 else NO_SOURCE
    is_adjacent = h != UNALIGNED and i == h + 1
    attaches_left = current.kind == PUNCTUATION and (
        space_before == JOINED or (i == UNALIGNED and not current.encloses)
    )
    attaches_right = previous.kind == PUNCTUATION and space_after == JOINED
    default = SPACED
    if current.kind == UNSPACED or previous.kind == UNSPACED or attaches_left or attaches_right:
        default = JOINED
    elif is_adjacent and source[i].word == target[j].word and source[h].word == target[j - 1].word:
        default = space_before
    source_spacing = (space_before * 8 + space_after) * 2 + is_adjacent
    kinds = current.kind * 8 + previous.kind
    base = extend_hash(EMPTY_KEY, 2)
    features[0] = _hash_feature(base, 0, word, 0, 0)
    features[1] = _hash_feature(base, 1, previous_word, 0, 0)
    features[2] = _hash_feature(base, 2, word, previous_word, 0)
    features[3] = _hash_feature(base, 3, kinds, source_spacing, default)
    features[4] = _hash_feature(base, 4, word, space_before, previous.kind)
    features[5] = _hash_feature(base, 5, previous_word, space_after, current.kind)
    features[6] = _hash_feature(
        base, 6, word if current.encloses else 0, quote_count % 2, current.encloses
    )
    features[7] = _hash_feature(
        base, 7, previous_word if previous.encloses else 0, quote_count % 2, previous.encloses
    )
    features[8] = (
        _hash_feature(base, 8, word, next_word, 0)
        if current.kind == PUNCTUATION
        else _hash_feature(base, 8, kinds, 0, 0)
    )
    features[9] = _hash_feature(
        base, 9, previous_word, get_spacing(target[j - 1].shape), current.kind
    )
    return default


@inline_kernel
def _get_context_ids(word_features: Records, target: Records, j: int) -> tuple[int, int, int]:
    previous_word = target[j - 1].word if j else BEGIN
    next_word = target[j + 1].word if j + 1 < len(target) else END
    return (
        _get_feature_id(word_features, target[j].word),
        _get_feature_id(word_features, previous_word),
        _get_feature_id(word_features, next_word),
    )


@inline_kernel
def _get_feature_id(word_features: Records, word: int) -> int:
    """Return `word` or, if it is unknown, a negative id for its token kind.

    The id of an unknown word depends on insertion order, which must not affect the output.
    """
    return (
        -1 - word_features[word].kind if word_features[word].rank[TARGET] == UNRANKED else word + 0
    )


@inline_kernel
def _hash_feature(base: int, template: int, a: int, b: int, c: int) -> int:
    return extend_hash(extend_hash(extend_hash(extend_hash(base, template), a), b), c)


@inline_kernel
def _predict_class(
    weights: Floats, features: Longs, default: int, vote: int, logits: Floats
) -> int:
    """Fill `logits`, biased toward the classes `default` and `vote`; return the best class.

    `features` is overwritten with row indexes into `weights`.
    """
    for k in range(FEATURE_COUNT):
        features[k] = ((features[k] >> 33) & 0x7FFFFFFF) * len(weights) >> 31
    best = 0
    for label in range(CLASS_COUNT):
        logits[label] = DEFAULT_LOGIT * (label == default) + VOTE_LOGIT * (label == vote)
        for k in range(FEATURE_COUNT):
            logits[label] += weights[features[k], label]
        if logits[label] > logits[best]:
            best = label
    return best


@inline_kernel
def _update_weights(
    weights: Floats, rows: Longs, logits: Floats, true_label: int, learning_rate: float
) -> None:
    total = 0.0
    for label in range(CLASS_COUNT):
        logits[label] = math.exp(min(logits[label], 60))
        total += logits[label]
    for label in range(CLASS_COUNT):
        error = (label == true_label) - logits[label] / total
        for k in range(FEATURE_COUNT):
            weights[rows[k], label] += learning_rate * error
