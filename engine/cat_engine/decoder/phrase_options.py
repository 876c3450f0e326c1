"""Translation options for one source span from all corpora, with their phrase-level features."""

import math

from cat_engine.adaptation_index import compute_recency
from cat_engine.decoder.buffers import (
    ADAPTATION_CORPUS,
    BASE_DRAFT_CORPUS,
    MAX_OPTIONS_PER_SPAN,
    DecoderModels,
    OptionCollection,
    ScratchBuffers,
)
from cat_engine.decoder.lookup import has_prefix
from cat_engine.kernels import Record, Records, compile_kernel, inline_kernel
from cat_engine.lm.kneser_ney import LOG_COUNT_SCALE, ORDER
from cat_engine.phrase_table.extraction import (
    extract_target_spans,
    find_literal_source,
    get_orientation,
    hash_target_phrase,
)
from cat_engine.phrase_table.sampling import (
    get_phrase_fingerprint,
    sample_translations,
    sum_lexical_costs,
)
from cat_engine.text.corpus import COST_SCALE, UNALIGNED, Corpus, get_anchor, get_sentence
from cat_engine.text.shapes import UNCERTAIN_FLAG
from cat_engine.text.vocabulary import LITERAL_COUNT, SOURCE, TARGET
from cat_engine.vectors import fill_vector


@compile_kernel
def collect_phrase_options(
    models: DecoderModels,
    phrase: Records,
    start: int,
    matches: Records,
    collection: OptionCollection,
    scratch: ScratchBuffers,
    first: int,
    table_limit: int,
) -> int:
    """Write the options of `phrase` into `collection` from index `first`; return the end index."""
    span = collection.spans[start, len(phrase) - 1]
    phrase_table = models.phrase_table
    word_features = models.word_features
    translation_count, sample_size, last = 0, 0.0, first
    if span.low < span.high:
        translation_count, sample_size = sample_translations(
            phrase_table, span.low, span.high, len(phrase), scratch.sampler
        )
    for rank in range(min(translation_count, table_limit)):
        phrase_count, option = scratch.sampler.phrase_counts[rank], collection.options[last]
        initialize_option(collection, last, start, start + len(phrase), phrase_count.check)
        example = (
            phrase_count.sentence + 0,
            phrase_count.start + 0,
            phrase_count.first + 0,
            phrase_count.last + 0,
        )
        _copy_example(phrase_table.corpus, word_features, example, option, collection.values[last])
        _apply_phrase_count(models, phrase_count, option)
        last += 1

    adaptation_total = match_total = best_match_weight = 0.0
    for occurrence_index in range(span.adaptation_count + len(matches)):
        is_adaptation = occurrence_index < span.adaptation_count
        corpus_id, sentence, offset, weight = _get_occurrence(
            models, phrase, span, matches, occurrence_index
        )
        if offset < 0:
            continue
        corpus, spans = models.corpora[corpus_id], scratch.sampler.spans
        source = get_sentence(corpus.source, sentence)
        target = get_sentence(corpus.target, sentence)
        span_count = extract_target_spans(source, target, offset, offset + len(phrase), spans)
        if is_adaptation:
            adaptation_total += weight
        elif corpus_id != BASE_DRAFT_CORPUS and span_count:
            match_total, best_match_weight = match_total + weight**2, max(best_match_weight, weight)
        for row in range(span_count):
            example = (sentence, offset, spans[row, 0] + 0, spans[row, 1] + 0)
            check = get_phrase_fingerprint(
                hash_target_phrase(source, target, offset, example[2], example[3])
            )
            index = find_option(collection, first, last, check)
            if index == first + MAX_OPTIONS_PER_SPAN:
                break
            option, values = collection.options[index], collection.values[index]
            if index == last:
                last += 1
                initialize_option(collection, index, start, start + len(phrase), check)
                _copy_example(corpus, word_features, example, option, values)
                _apply_matching_count(
                    models, scratch.sampler.phrase_counts[table_limit:translation_count], option
                )
            if is_adaptation or option.count + option.adaptation_count == 0:
                _add_orientations(source, target, example, option)
            _score_alignment_uncertainty(source[offset : offset + len(phrase)], option, values)
            _accumulate_occurrence(option, values, is_adaptation, corpus_id, weight)

    for index in range(first, last):
        _score_phrase_probabilities(
            collection.options[index], collection.values[index], span, sample_size
        )
        _normalize_occurrence_features(
            collection.options[index],
            collection.values[index],
            adaptation_total,
            match_total,
            best_match_weight,
        )
    return last


@inline_kernel
def _get_occurrence(
    models: DecoderModels, phrase: Records, span: Record, matches: Records, occurrence_index: int
) -> tuple[int, int, int, float]:
    """Return (corpus id, sentence, offset, weight) for one occurrence of `phrase`.

    `occurrence_index` enumerates the adaptation occurrences of `span`, then `matches`. The offset
    is negative if the match does not contain `phrase`.
    """
    if occurrence_index < span.adaptation_count:
        adaptation, position = models.adaptation, span.positions[occurrence_index]
        sentence = adaptation.sentences[SOURCE, position] + 0
        offset = position - adaptation.corpus.source.starts[sentence]
        return ADAPTATION_CORPUS, sentence, offset, compute_recency(adaptation.ages[sentence])
    match = matches[occurrence_index - span.adaptation_count]
    source = get_sentence(models.corpora[match.corpus].source, match.sentence)
    offset = len(source) - len(phrase)
    while offset >= 0 and not has_prefix(source[offset:], phrase):
        offset -= 1
    return match.corpus + 0, match.sentence + 0, offset, match.similarity**2


@inline_kernel
def find_option(collection: OptionCollection, first: int, last: int, check: int) -> int:
    """Return the index in [`first`, `last`) of the option with fingerprint `check`, else `last`."""
    while first < last and collection.options[first].check != check:
        first += 1
    return first


@inline_kernel
def initialize_option(
    collection: OptionCollection, index: int, start: int, end: int, check: int
) -> None:
    option = collection.options[index]
    option.start, option.end, option.check = start, end, check
    option.count = option.adaptation_count = option.log_target_count = 0
    fill_vector(option.orientations, 0.0)
    fill_vector(collection.vectors[index], 0.0)


@inline_kernel
def _copy_example(
    corpus: Corpus,
    word_features: Records,
    example: tuple[int, int, int, int],
    option: Record,
    values: Record,
) -> None:
    sentence, start, first, last = example
    source, target = get_sentence(corpus.source, sentence), get_sentence(corpus.target, sentence)
    end, shift = start + option.end - option.start, option.start - start
    option.length = last - first
    for j in range(first, last):
        token, k = target[j], j - first
        option.words[k] = token.word
        option.anchors[k] = get_anchor(target[first:last], k) + shift
        option.low[k], option.high[k] = token.low + shift, token.high + shift
        if token.low == UNALIGNED:
            option.low[k] = option.high[k] = UNALIGNED
            values.unaligned_target_words += 1
            values.unaligned_target_content += word_features[token.word].content[TARGET]
        elif token.word < LITERAL_COUNT:
            option.low[k] = option.high[k] = find_literal_source(source, target, j) + shift
    for i in range(start, end):
        if source[i].low == UNALIGNED:
            values.unaligned_source_words += 1
            values.unaligned_source_content += word_features[source[i].word].content[SOURCE]
    values.direct_lexical_weight = -sum_lexical_costs(target, first, last) / COST_SCALE
    values.inverse_lexical_weight = -sum_lexical_costs(source, start, end) / COST_SCALE


@inline_kernel
def _apply_phrase_count(models: DecoderModels, phrase_count: Record, option: Record) -> None:
    option.count = phrase_count.count
    for orientation in range(6):
        option.orientations[orientation] = phrase_count.orientations[orientation]
    # The count of a phrase longer than ORDER is bounded by that of its rarest n-gram.
    start = models.phrase_table.corpus.target.starts[phrase_count.sentence]
    n, min_log_count = min(phrase_count.last - phrase_count.first, ORDER), 127
    for end in range(start + phrase_count.first + n - 1, start + phrase_count.last):
        min_log_count = min(min_log_count, models.language_model.log_counts[end, n - 1])
    option.log_target_count = min_log_count / LOG_COUNT_SCALE


@inline_kernel
def _apply_matching_count(models: DecoderModels, phrase_counts: Records, option: Record) -> None:
    for rank in range(len(phrase_counts)):
        if phrase_counts[rank].check == option.check:
            _apply_phrase_count(models, phrase_counts[rank], option)


@inline_kernel
def _add_orientations(
    source: Records, target: Records, example: tuple[int, int, int, int], option: Record
) -> None:
    _, start, first, last = example
    end = start + option.end - option.start
    option.orientations[get_orientation(source, target, start, end, first - 1, -1)] += 1
    option.orientations[3 + get_orientation(source, target, start, end, last, 1)] += 1


@inline_kernel
def _score_alignment_uncertainty(phrase: Records, option: Record, values: Record) -> None:
    """Update `values.uncertain_alignment` for one occurrence of `phrase`.

    The feature counts the uncertain alignments of the first and last word. One occurrence with none
    resets it to 0.
    """
    uncertain_edge_count = (phrase[0].shape & UNCERTAIN_FLAG != 0) + (
        phrase[-1].shape & UNCERTAIN_FLAG != 0
    )
    is_first_occurrence = option.count + option.adaptation_count == 0
    values.uncertain_alignment = (
        uncertain_edge_count
        if is_first_occurrence
        else min(uncertain_edge_count, values.uncertain_alignment) / 2
    )


@inline_kernel
def _accumulate_occurrence(
    option: Record, values: Record, is_adaptation: bool, corpus: int, weight: float
) -> None:
    if is_adaptation:
        option.adaptation_count += 1
        values.adaptation_probability += weight
        values.adaptation_recency = max(values.adaptation_recency, weight)
    elif corpus == BASE_DRAFT_CORPUS:
        values.base_draft_pair = option.end - option.start
    else:
        values.match_probability += weight**2
        values.match_similarity = max(values.match_similarity, weight)


@inline_kernel
def _score_phrase_probabilities(
    option: Record, values: Record, span: Record, sample_size: float
) -> None:
    count = max(option.count + option.adaptation_count, 0.5)
    total = max(sample_size + span.adaptation_count, count)
    values.direct_phrase_probability = math.log(count / (total + 0.5))
    pair_count = (
        option.count * (span.high - span.low) / max(sample_size, 1) + option.adaptation_count
    )
    target_count = math.exp(option.log_target_count) + option.adaptation_count
    values.inverse_phrase_probability = min(
        math.log(max(pair_count, 0.5) / (target_count + 0.5)), 0
    )
    values.inverse_pair_count, values.inverse_source_count = 1 / max(count, 1), 1 / max(total, 1)


@inline_kernel
def _normalize_occurrence_features(
    option: Record,
    values: Record,
    adaptation_total: float,
    match_total: float,
    best_match_weight: float,
) -> None:
    """Normalize the match and adaptation features of `option` in `values`, in place.

    They are scaled by source length, so that splitting a phrase does not double their sum.
    """
    source_length = option.end - option.start
    values.match_conflict = source_length * (best_match_weight - values.match_similarity)
    values.match_similarity *= source_length
    values.match_probability *= source_length / (match_total + 0.05)
    values.adaptation_pair = source_length * (option.adaptation_count > 0)
    values.adaptation_only = option.adaptation_count > 0 and option.count == 0
    values.adaptation_probability *= source_length / (adaptation_total + 0.05)
    values.adaptation_recency *= source_length
    values.adaptation_conflict = source_length * (
        adaptation_total > 0 and option.adaptation_count == 0
    )
    values.base_draft_only = (
        values.base_draft_pair > 0 and option.count + option.adaptation_count == 0
    )
