"""Prefix-constrained decoding: matching of translation options against the target prefix."""

from bisect import bisect_left

import numpy as np

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.decoder.buffers import (
    EXTERNAL_OPTION,
    MAX_OPTIONS_PER_PREFIX_WORD,
    PREFIX_FALLBACK,
    HypothesisStacks,
    OptionCollection,
    PrefixConstraint,
    ScoringContext,
)
from cat_engine.decoder.option_collection import estimate_option_score
from cat_engine.kernels import Flags, Ints, Record, Records, compile_kernel, inline_kernel
from cat_engine.text.sentence import Sentence
from cat_engine.text.vocabulary import LITERAL_COUNT, TARGET, UNKNOWN, UNRANKED

MAX_ALIGNMENT_CANDIDATES = 3  # source words per prefix word
MAX_COMPLETION_CANDIDATES = 400  # the most frequent completions of a partial word
TOP_AFFINITY_COUNT, TOP_FREQUENCY_COUNT = 25, 12  # completions that become options


def build_prefix_constraint(
    source: Sentence,
    prefix: Sentence,
    ends_mid_word: bool,
    adaptive_model: AdaptiveModel,
    extra_words: Ints,
) -> tuple[PrefixConstraint, Records]:
    """Return the constraint for `prefix`, and fallback options for each of its words.

    The fallback options guarantee that the search succeeds. `extra_words` are completion
    candidates that the trained target vocabulary may lack.
    """
    vocabulary = adaptive_model.vocabulary
    extra_words = _deduplicate_words(extra_words[extra_words > UNKNOWN])
    literal_matches = np.array(
        [[word == source_key for source_key in source.keys] for word in prefix.keys], np.bool_
    )
    is_completion = np.zeros(0, np.bool_)
    completions = np.zeros(0, np.int32)
    if ends_mid_word:
        literal_matches[-1] = [source_key.startswith(prefix.keys[-1]) for source_key in source.keys]
        is_completion = _find_word_completions(adaptive_model, prefix.keys[-1], extra_words)
        matching_words = np.flatnonzero(is_completion[: vocabulary.trained_size]).astype(np.int32)
        is_completion[source.ids[literal_matches[-1]]] = is_completion[prefix.ids[-1]] = True
        by_frequency = np.argsort(
            vocabulary.word_features["rank"][matching_words, TARGET], kind="stable"
        )
        extra_completions = np.concatenate(
            (source.ids[literal_matches[-1]], extra_words[is_completion[extra_words]])
        )
        completions = _deduplicate_words(
            np.concatenate(
                (matching_words[by_frequency[:MAX_COMPLETION_CANDIDATES]], extra_completions)
            )
        )
        completions = completions[vocabulary.mask_literals(completions) >= LITERAL_COUNT]

    words = np.concatenate((prefix.ids, completions))
    emissions = adaptive_model.aligner.compute_emissions(
        source.ids, words, adaptive_model.adaptation.index, is_complete=False
    )
    affinity = np.log(emissions.forward * emissions.backward) / 2
    candidates = np.arange(len(prefix.ids))
    if len(completions):
        by_affinity = np.argsort(-affinity[:, len(candidates) :].max(axis=0), kind="stable")[
            :TOP_AFFINITY_COUNT
        ]
        selected = np.concatenate(
            (by_affinity, np.arange(min(len(completions), TOP_FREQUENCY_COUNT)))
        )
        candidates = np.concatenate((candidates, len(candidates) + np.unique(selected)))
    options = _build_fallback_options(
        vocabulary.mask_literals(words[candidates]), affinity[:, candidates]
    )
    return PrefixConstraint(
        vocabulary.mask_literals(prefix.ids), literal_matches, is_completion
    ), options


def _find_word_completions(
    adaptive_model: AdaptiveModel, partial_word: str, extra_words: Ints
) -> Flags:
    vocabulary = adaptive_model.vocabulary
    words, trained_size = vocabulary.words, vocabulary.trained_size
    is_completion = np.zeros(len(words), np.bool_)
    low = bisect_left(words, partial_word, hi=trained_size)
    high = bisect_left(words, partial_word + "\U0010ffff", hi=trained_size)
    is_completion[low:high] = vocabulary.word_features["rank"][low:high, TARGET] != UNRANKED
    is_completion &= (
        adaptive_model.get_live_target_words()
    )  # the vocabulary retains deleted units' words
    is_completion[extra_words] = [
        words[word].startswith(partial_word) for word in extra_words.tolist()
    ]
    return is_completion


def _deduplicate_words(words: Ints) -> Ints:
    return words[np.sort(np.unique(words, return_index=True)[1])]


def _build_fallback_options(words: Ints, affinity: np.ndarray) -> Records:
    """Return options for each of `words`: one unaligned, and one per high-`affinity` source
    word.
    """
    source_positions = np.argsort(-affinity, axis=0, kind="stable")[:MAX_ALIGNMENT_CANDIDATES]
    options = np.zeros((len(source_positions) + 1, len(words)), EXTERNAL_OPTION)
    options["origin"], options["length"], options["words"][:, :, 0] = PREFIX_FALLBACK, 1, words
    options["start"][1:], options["end"][1:] = source_positions, source_positions + 1
    options["start"][0] = options["end"][0] = source_positions[0]
    options["affinity"][1:] = np.take_along_axis(affinity, source_positions, axis=0)
    return options.ravel()


@compile_kernel
def match_prefix_options(
    context: ScoringContext,
    prefix: PrefixConstraint,
    collection: OptionCollection,
    stacks: HypothesisStacks,
    option_count: int,
) -> None:
    """Fill `stacks.prefix_options[t]` with the options that match `prefix` from position t.

    Options are iterated in reverse, so that the fallback options, which were added last, are
    included before MAX_OPTIONS_PER_PREFIX_WORD is reached.
    """
    for t in range(len(prefix.words)):
        stacks.prefix_options[t, 0] = 0
    for index in range(option_count - 1, -1, -1):
        option, rank = collection.options[index], option_count + index
        collection.ranked[rank] = index
        for t in range(len(prefix.words)):
            matching = stacks.prefix_options[t]
            if matching[0] < MAX_OPTIONS_PER_PREFIX_WORD and _is_prefix_match(prefix, option, t):
                if option.estimate == option.score:
                    estimate_option_score(context, option, stacks)
                matching[0] += 1
                matching[matching[0]] = rank


@inline_kernel
def _is_prefix_match(prefix: PrefixConstraint, option: Record, t: int) -> bool:
    for k in range(min(option.length, len(prefix.words) - t)):
        word, source_position = option.words[k], option.low[k]
        if word < LITERAL_COUNT and source_position >= 0:
            is_match = prefix.literal_matches[t + k, source_position]
        elif word >= LITERAL_COUNT and len(prefix.is_completion) and t + k == len(prefix.words) - 1:
            is_match = prefix.is_completion[word]
        else:
            is_match = word == prefix.words[t + k]
        if not is_match:
            return False
    return True
