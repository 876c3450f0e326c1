"""Case and spacing votes for the recaser, from adaptation units or the base draft.

A vote is an observed class that biases the recaser's prediction for one token. `votes[j, 0]` is the
case class of token j, and `votes[j, 1]` is its spacing class.
"""

from cat_engine.adaptation_index import (
    NOT_FOUND,
    AdaptationIndex,
    find_newest_ngram,
    find_older_ngram,
)
from cat_engine.hashing import EMPTY_KEY, extend_hash
from cat_engine.kernels import Bytes, Records, compile_kernel, inline_kernel
from cat_engine.text.corpus import get_sentence
from cat_engine.text.recaser import NO_VOTE, get_source_case
from cat_engine.text.shapes import TITLE, get_case, get_spacing
from cat_engine.text.vocabulary import LITERAL_COUNT, PUNCTUATION, TARGET

STRAIGHT_QUOTES = (ord('"'), ord("'"))
CONTEXT_MISMATCH_PENALTY = 10_000  # added to the distance if the preceding word differs
MAX_OCCURRENCES = 8  # inspected per word
MIN_CONTENT = 0.5  # a function word's case depends only on its position


@compile_kernel
def set_adaptation_case_votes(
    index: AdaptationIndex, word_features: Records, source: Records, target: Records, votes: Bytes
) -> None:
    """Set `votes[j]` to the case and spacing of `target[j]` in the adaptation units, if present."""
    for j in range(len(target)):
        word = target[j].word
        key = extend_hash(EMPTY_KEY, word)
        position = (
            find_newest_ngram(index, TARGET, extend_hash(key, target[j - 1].word), 2)
            if j
            else NOT_FOUND
        )
        is_at_bracket = j and (
            word_features[word].encloses or word_features[target[j - 1].word].encloses
        )
        if position != NOT_FOUND and not (
            is_at_bracket and _is_at_straight_quote(word_features, target, j)
        ):
            votes[j, 1] = get_spacing(index.corpus.target.tokens[position].shape)
        if word >= LITERAL_COUNT and word_features[word].content[TARGET] >= MIN_CONTENT:
            votes[j, 0] = _find_last_case(
                index, word_features, key, get_source_case(word_features, source, target[j].low)
            )


@compile_kernel
def set_base_draft_case_votes(
    base_draft: Records, word_features: Records, target: Records, votes: Bytes
) -> None:
    """Set `votes[j]` to the case and spacing of the nearest `target[j]` in `base_draft`.

    An existing case vote is not overwritten.
    """
    for j in range(len(target)):
        nearest, min_distance = NOT_FOUND, 0
        for k in range(len(base_draft)):
            distance = abs(k - j) + CONTEXT_MISMATCH_PENALTY * (
                not _has_same_predecessor(base_draft, k, target, j)
            )
            if base_draft[k].word == target[j].word and (
                nearest == NOT_FOUND or distance < min_distance
            ):
                nearest, min_distance = k, distance
        if nearest == NOT_FOUND:
            continue
        if min_distance < CONTEXT_MISMATCH_PENALTY:
            votes[j, 1] = get_spacing(base_draft[nearest].shape)
        is_initial = nearest == 0 or word_features[base_draft[nearest - 1].word].kind == PUNCTUATION
        if votes[j, 0] == NO_VOTE and (
            min_distance < CONTEXT_MISMATCH_PENALTY or not (is_initial or j == 0)
        ):
            votes[j, 0] = get_case(base_draft[nearest].shape)


@inline_kernel
def _has_same_predecessor(base_draft: Records, i: int, target: Records, j: int) -> bool:
    return bool(base_draft[i - 1].word == target[j - 1].word if i and j else i == j)


@inline_kernel
def _is_at_straight_quote(word_features: Records, target: Records, j: int) -> bool:
    """Return whether `target[j]` or the preceding token is a straight quote.

    The spacing of such a quote depends on whether it is an opening or a closing one.
    """
    return bool(
        word_features[target[j].word].letters[0] in STRAIGHT_QUOTES
        or word_features[target[j - 1].word].letters[0] in STRAIGHT_QUOTES
    )


@inline_kernel
def _find_last_case(
    index: AdaptationIndex, word_features: Records, key: int, source_case: int
) -> int:
    """Return the case of the target word with hash `key` in the adaptation units, or NO_VOTE.

    The newest occurrence whose aligned source word has the case `source_case` is used.
    """
    position, corpus = find_newest_ngram(index, TARGET, key, 1), index.corpus
    for _ in range(MAX_OCCURRENCES):
        if position == NOT_FOUND:
            break
        sentence, token = index.sentences[TARGET, position], corpus.target.tokens[position]
        is_initial = position == corpus.target.starts[sentence] or (
            word_features[corpus.target.tokens[position - 1].word].kind == PUNCTUATION
            and not word_features[corpus.target.tokens[position - 1].word].encloses
        )
        cached_source_case = get_source_case(
            word_features, get_sentence(corpus.source, sentence), token.low
        )
        if cached_source_case == source_case and not (
            is_initial and get_case(token.shape) == TITLE
        ):
            return get_case(token.shape)
        position = find_older_ngram(index, TARGET, position, 1)
    return NO_VOTE
