"""The translation option collection: options per source span, pruning and the future cost table."""

import math

from cat_engine.decoder.buffers import (
    BASE_DRAFT_CORPUS,
    DICTIONARY,
    MAX_EXTERNAL_OPTIONS,
    MAX_OPTIONS,
    MAX_OPTIONS_PER_SPAN,
    PREFIX_FALLBACK,
    DecoderModels,
    HypothesisStacks,
    OptionCollection,
    ScoringContext,
    ScratchBuffers,
)
from cat_engine.decoder.consistency import is_allowed_by_terms, score_consistency
from cat_engine.decoder.phrase_options import collect_phrase_options, find_option, initialize_option
from cat_engine.decoder.stateful_features import score_target_words
from cat_engine.hashing import EMPTY_KEY, extend_hash
from cat_engine.kernels import Record, Records, compile_kernel, inline_kernel
from cat_engine.lm.kneser_ney import NO_WORD
from cat_engine.phrase_table.extraction import MAX_TARGET_PHRASE_LENGTH
from cat_engine.phrase_table.sampling import get_phrase_fingerprint
from cat_engine.phrase_table.suffix_array import MAX_PHRASE_LENGTH
from cat_engine.text.corpus import MAX_WORDS, UNALIGNED, get_anchor, get_sentence
from cat_engine.text.shapes import LOWER, get_case
from cat_engine.text.vocabulary import LITERAL_COUNT, PUNCTUATION
from cat_engine.vectors import compute_dot_product, fill_vector

IMPOSSIBLE_SCORE = -1e6
ORIENTATION_PRIOR = (0.65, 0.1, 0.25)  # also the distribution of an unseen phrase pair
_MULTIWORD_OPTION_LIMIT = (
    MAX_OPTIONS - MAX_WORDS * (MAX_OPTIONS_PER_SPAN + 3) - 2 * MAX_EXTERNAL_OPTIONS
)


@compile_kernel
def collect_options(
    models: DecoderModels,
    context: ScoringContext,
    source: Records,
    external_options: Records,
    matches: Records,
    collection: OptionCollection,
    scratch: ScratchBuffers,
    table_limit: int,
) -> int:
    """Fill `collection` with options and their stateless scores; return the option count."""
    option_count = 0
    for start in range(len(source)):
        for end in range(start + 1, min(start + MAX_PHRASE_LENGTH, len(source)) + 1):
            span, first = collection.spans[start, end - start - 1], option_count
            has_occurrences = (
                span.low < span.high
                or span.adaptation_count
                or len(models.corpora[BASE_DRAFT_CORPUS].live)
            )
            if has_occurrences and (end == start + 1 or option_count < _MULTIWORD_OPTION_LIMIT):
                phrase = source[start:end]
                option_count = collect_phrase_options(
                    models, phrase, start, matches, collection, scratch, first, table_limit
                )
            option_count = _add_external_options(
                external_options, start, end, collection, first, option_count
            )
            if end == start + 1:
                option_count = _add_learned_term_option(
                    models, scratch.last_translations[start], start, collection, first, option_count
                )
                option_count = _add_pass_through_option(
                    models, source, start, collection, first, option_count
                )
            span.first = first
            for index in range(first, option_count):
                if is_allowed_by_terms(
                    models.word_features, external_options, collection.options[index]
                ):
                    collection.ranked[first + span.option_count] = index
                    span.option_count += 1
    for k in range(len(external_options)):
        if external_options[k].origin == PREFIX_FALLBACK:
            _copy_external_option(external_options[k], collection, option_count, 0)
            option_count += 1
    for index in range(option_count):
        option, values = collection.options[index], collection.values[index]
        _score_surface_features(models.word_features, source, option, values)
        score_consistency(models.word_features, source, scratch.last_translations, option, values)
        if context.base_draft_weight:
            _score_base_draft_overlap(models, context.base_draft_weight, option, values)
        option.estimate = option.score = compute_dot_product(
            collection.vectors[index], context.weights.option
        )
    return option_count


@inline_kernel
def _add_external_options(
    external_options: Records,
    start: int,
    end: int,
    collection: OptionCollection,
    first: int,
    option_count: int,
) -> int:
    for k in range(len(external_options)):
        entry = external_options[k]
        if entry.start == start and entry.end == end and entry.origin != PREFIX_FALLBACK:
            key = EMPTY_KEY
            for j in range(entry.length):
                key = extend_hash(key, entry.words[j])
            index = find_option(collection, first, option_count, get_phrase_fingerprint(key))
            if index == option_count:
                _copy_external_option(entry, collection, option_count, get_phrase_fingerprint(key))
                option_count += 1
    return option_count


@inline_kernel
def _copy_external_option(
    entry: Record, collection: OptionCollection, index: int, check: int
) -> None:
    initialize_option(collection, index, entry.start, entry.end, check)
    option, values = collection.options[index], collection.values[index]
    option.length, is_aligned = entry.length, entry.start < entry.end
    for k in range(entry.length):
        option.words[k], option.anchors[k] = entry.words[k], entry.start
        option.low[k] = entry.start if is_aligned else UNALIGNED
        option.high[k] = entry.end - 1 if is_aligned else UNALIGNED
    if entry.origin == PREFIX_FALLBACK:
        values.prefix_word_aligned, values.prefix_word_unaligned = is_aligned, not is_aligned
        values.prefix_word_affinity = entry.affinity
    else:
        _set_rare_pair_features(values)
        values.dictionary_entry = entry.origin == DICTIONARY


@inline_kernel
def _set_rare_pair_features(values: Record) -> None:
    """Set the features in `values` to those of a phrase pair that occurs once.

    An inflected form that occurs in the corpus then scores higher than this option.
    """
    values.direct_phrase_probability = values.inverse_phrase_probability = (
        values.direct_lexical_weight
    ) = values.inverse_lexical_weight = -2
    values.inverse_pair_count = 1


@inline_kernel
def _add_learned_term_option(
    models: DecoderModels,
    last_translation: Record,
    i: int,
    collection: OptionCollection,
    first: int,
    option_count: int,
) -> int:
    """Add the learned term of source word `i` to `collection`; return the new `option_count`.

    The term is copied from `last_translation`, because an alignment error can prevent its
    extraction as a phrase pair.
    """
    if (
        not (last_translation.count and (last_translation.is_term or last_translation.is_corrected))
        or last_translation.last - last_translation.first > MAX_TARGET_PHRASE_LENGTH
    ):
        return option_count
    target = get_sentence(models.adaptation.corpus.target, last_translation.sentence)[
        last_translation.first : last_translation.last
    ]
    key = EMPTY_KEY
    for k in range(len(target)):
        if target[k].word < LITERAL_COUNT:
            return option_count
        key = extend_hash(key, target[k].word)
    if find_option(collection, first, option_count, get_phrase_fingerprint(key)) < option_count:
        return option_count
    initialize_option(collection, option_count, i, i + 1, get_phrase_fingerprint(key))
    option = collection.options[option_count]
    option.length = len(target)
    for k in range(len(target)):
        option.words[k] = target[k].word
        option.anchors[k] = option.low[k] = option.high[k] = i
    _set_rare_pair_features(collection.values[option_count])
    collection.values[option_count].adaptation_conflict = 1
    return option_count + 1


@inline_kernel
def _add_pass_through_option(
    models: DecoderModels,
    source: Records,
    i: int,
    collection: OptionCollection,
    first: int,
    option_count: int,
) -> int:
    """Add an option that copies `source[i]` to `collection`; return the new `option_count`.

    This guarantees that every sentence has a translation.
    """
    word, word_features = source[i].word, models.word_features
    key = extend_hash(EMPTY_KEY, word)
    check = get_phrase_fingerprint(extend_hash(key, 0) if word < LITERAL_COUNT else key)
    if find_option(collection, first, option_count, check) < option_count:
        return option_count
    initialize_option(collection, option_count, i, i + 1, check)
    option, values = collection.options[option_count], collection.values[option_count]
    option.length, option.words[0] = 1, word
    option.anchors[0] = option.low[0] = option.high[0] = i
    if word >= LITERAL_COUNT and word_features[word].kind != PUNCTUATION:
        max_count = 0.0
        for index in range(first, option_count):
            max_count = max(
                max_count,
                collection.options[index].count + collection.options[index].adaptation_count,
            )
        values.unknown_word_penalty = 1
        values.base_draft_word_copied = len(models.corpora[BASE_DRAFT_CORPUS].live)
        values.copied_known_word = math.log(1 + max_count) + (option_count > first)
        values.copied_name = option_count > first and i > 0 and get_case(source[i].shape) != LOWER
    else:
        values.copied_known_word = option_count > first
    return option_count + 1


@inline_kernel
def _score_surface_features(
    word_features: Records, source: Records, option: Record, values: Record
) -> None:
    bracket_balance = punctuation_balance = 0
    for i in range(option.start, option.end):
        bracket_balance += word_features[source[i].word].encloses
        punctuation_balance += word_features[source[i].word].kind == PUNCTUATION
    for k in range(option.length):
        bracket_balance -= word_features[option.words[k]].encloses
        punctuation_balance -= word_features[option.words[k]].kind == PUNCTUATION
    values.bracket_mismatch = abs(bracket_balance)
    values.punctuation_mismatch = abs(punctuation_balance - bracket_balance)
    values.word_penalty, values.phrase_penalty = option.length, 1
    for offset in (0, 3):
        orientations = option.orientations[offset : offset + 3]
        total = orientations[0] + orientations[1] + orientations[2] + 1
        for orientation in range(3):
            orientations[orientation] = math.log(
                (orientations[orientation] + ORIENTATION_PRIOR[orientation]) / total
            )


@inline_kernel
def _score_base_draft_overlap(
    models: DecoderModels, base_draft_weight: float, option: Record, values: Record
) -> None:
    """Add `base_draft_weight` to `values.base_draft_words_lost` per word that `option` omits.

    Only the base draft words that are anchored in the source span of `option` are counted, each
    once.
    """
    draft, matched_mask = get_sentence(models.corpora[BASE_DRAFT_CORPUS].target, 0), 0
    for j in range(len(draft)):
        if option.start <= get_anchor(draft, j) < option.end:
            k = _find_unmatched_word(option, draft[j].word, matched_mask)
            if k < option.length:
                matched_mask |= 1 << k
            else:
                values.base_draft_words_lost += base_draft_weight


@inline_kernel
def _find_unmatched_word(option: Record, word: int, matched_mask: int) -> int:
    k = 0
    while k < option.length and (option.words[k] != word or matched_mask >> k & 1):
        k += 1
    return k


@compile_kernel
def rank_options(
    context: ScoringContext,
    source_length: int,
    collection: OptionCollection,
    stacks: HypothesisStacks,
    table_limit: int,
) -> None:
    """Sort and prune the options of each span in `collection`; fill `collection.future_costs`.

    Options are sorted by estimated score, and pruned to `table_limit` per span.
    """
    for start in range(source_length - 1, -1, -1):
        fill_vector(collection.future_costs[start, start : source_length + 1], IMPOSSIBLE_SCORE)
        collection.future_costs[start, start] = collection.future_costs[
            source_length, source_length
        ] = 0
        for length in range(1, min(MAX_PHRASE_LENGTH, source_length - start) + 1):
            span = collection.spans[start, length - 1]
            if not span.option_count:
                continue
            _sort_span_options(collection, span)
            span.option_count = min(span.option_count, table_limit)
            for rank in range(span.first, span.first + span.option_count):
                estimate_option_score(context, collection.options[collection.ranked[rank]], stacks)
            _sort_span_options(collection, span)
            collection.options[collection.ranked[span.first + span.option_count - 1]].is_last = True
            best = collection.options[collection.ranked[span.first]].estimate
            for end in range(start + length, source_length + 1):
                remaining_cost = collection.future_costs[start + length, end]
                collection.future_costs[start, end] = max(
                    collection.future_costs[start, end], best + remaining_cost
                )


@inline_kernel
def estimate_option_score(
    context: ScoringContext, option: Record, stacks: HypothesisStacks
) -> None:
    state = stacks.hypotheses[0]
    fill_vector(state.history, NO_WORD)
    fill_vector(state.backoffs, 0.0)
    fill_vector(stacks.vectors[0], 0.0)
    score_target_words(context, option, state, stacks.values[0], False)
    option.estimate = option.score + compute_dot_product(
        stacks.vectors[0], context.weights.stateful
    )
    option.is_last = False


@inline_kernel
def _sort_span_options(collection: OptionCollection, span: Record) -> None:
    for rank in range(span.first + 1, span.first + span.option_count):
        index, k = collection.ranked[rank], rank
        estimate = collection.options[index].estimate
        while k > span.first and collection.options[collection.ranked[k - 1]].estimate < estimate:
            collection.ranked[k] = collection.ranked[k - 1]
            k -= 1
        collection.ranked[k] = index
