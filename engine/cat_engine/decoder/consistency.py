"""Consistency features for learned terms and corrections, and hard termbase constraints.

In pooled counts, hundreds of old units outweigh one correction. So an option that omits a source
word's last translation is penalized: slightly by default, and prohibitively if that translation is
a learned term or the latest correction.
"""

from cat_engine.adaptation_index import AdaptationIndex, compute_recency
from cat_engine.decoder.buffers import INFLECTED_TERM, MAX_LEARNED_WORDS, DecoderModels
from cat_engine.kernels import Record, Records, compile_kernel, inline_kernel
from cat_engine.text.corpus import get_sentence
from cat_engine.text.shapes import CORRECTED_FLAG, LEARNED_TERM_FLAG, UNCERTAIN_FLAG
from cat_engine.text.vocabulary import LITERAL_COUNT, SOURCE, TARGET, has_same_stem

MIN_CONTENT = 0.25  # words with less content are not tracked
MIN_TERM_CONTENT = 0.45
INFLECTION_COST_RATIO = 1 / 8  # relative to omitting the word


@compile_kernel
def find_last_translations(
    models: DecoderModels, source: Records, spans: Records, last_translations: Records
) -> None:
    adaptation, word_features = models.adaptation, models.word_features
    for i in range(len(source)):
        record, word = last_translations[i], source[i].word
        record.count = 0
        if (
            not spans[i, 0].adaptation_count
            or word < LITERAL_COUNT
            or word_features[word].content[SOURCE] < MIN_CONTENT
        ):
            continue
        start, depth = _select_context_span(word_features, source, spans, i)
        span, offset = spans[start, depth], i - start
        for occurrence in range(span.adaptation_count):
            if not record.count:
                _record_translation(
                    adaptation,
                    word_features,
                    source,
                    i,
                    span.positions[occurrence] + offset,
                    record,
                )


@inline_kernel
def _select_context_span(
    word_features: Records, source: Records, spans: Records, i: int
) -> tuple[int, int]:
    """Return the index (start, length - 1) into `spans` of the context for `source[i]`.

    The context is a bigram with an adjacent content word if the adaptation units contain one, else
    the word alone.
    """
    for start, adjacent in ((i, i + 1), (i - 1, i - 1)):
        is_attested = 0 <= adjacent < len(source) and spans[start, 1].adaptation_count
        if is_attested and word_features[source[adjacent].word].content[SOURCE] >= MIN_TERM_CONTENT:
            return start, 1
    return i, 0


@inline_kernel
def _record_translation(
    adaptation: AdaptationIndex,
    word_features: Records,
    source: Records,
    i: int,
    position: int,
    record: Record,
) -> None:
    """Write the translation of `source[i]` at the adaptation corpus `position` into `record`."""
    sentence = adaptation.sentences[SOURCE, position]
    unit_source = get_sentence(adaptation.corpus.source, sentence)
    target = get_sentence(adaptation.corpus.target, sentence)
    unit_position = position - adaptation.corpus.source.starts[sentence]
    record.count, record.first, record.last = 0, len(target), 0
    for j in range(max(unit_source[unit_position].low, 0), unit_source[unit_position].high + 1):
        weight = word_features[target[j].word].content[TARGET]
        is_aligned = (
            target[j].low <= unit_position <= target[j].high and target[j].word >= LITERAL_COUNT
        )
        if not is_aligned or weight < MIN_CONTENT or record.count == MAX_LEARNED_WORDS:
            continue
        if _has_same_source_words(word_features, source, i - unit_position, unit_source, target[j]):
            record.words[record.count] = target[j].word
            record.count += 1
            record.first, record.last = min(record.first, j), j + 1
    record.sentence, record.recency = sentence, compute_recency(adaptation.ages[sentence])
    record.is_term = unit_source[unit_position].shape & LEARNED_TERM_FLAG != 0
    record.is_corrected = unit_source[unit_position].shape & CORRECTED_FLAG != 0
    discount = 1 + (unit_source[unit_position].shape & UNCERTAIN_FLAG != 0)
    record.correction_weight = record.is_corrected / (1 + adaptation.ages[sentence]) ** 2 / discount


@inline_kernel
def _has_same_source_words(
    word_features: Records, source: Records, shift: int, unit_source: Records, token: Record
) -> bool:
    """Return whether `source` has every content word to which `token` is aligned in `unit_source`.

    Position k in `unit_source` corresponds to position k + `shift` in `source`.
    """
    for k in range(token.low, token.high + 1):
        is_equal = 0 <= k + shift < len(source) and source[k + shift].word == unit_source[k].word
        if not is_equal and word_features[unit_source[k].word].content[SOURCE] >= MIN_TERM_CONTENT:
            return False
    return True


@inline_kernel
def score_consistency(
    word_features: Records,
    source: Records,
    last_translations: Records,
    option: Record,
    values: Record,
) -> None:
    for i in range(option.start, option.end):
        record = last_translations[i]
        for k in range(record.count):
            if _contains_word(word_features, option, record.words[k], False):
                continue
            weight = word_features[source[i].word].content[SOURCE] / record.count
            values.last_form_ignored += weight
            values.learned_term_inflected += record.is_term
            values.correction_inflected += record.is_corrected
            values.last_correction_ignored += record.correction_weight * INFLECTION_COST_RATIO
            if not _contains_word(word_features, option, record.words[k], True):
                values.last_translation_ignored += weight
                values.recent_translation_ignored += weight * record.recency
                values.learned_term_ignored += record.is_term
                values.correction_ignored += record.is_corrected
                values.last_correction_ignored += record.correction_weight


@inline_kernel
def is_allowed_by_terms(word_features: Records, external_options: Records, option: Record) -> bool:
    """Return whether `option` satisfies each term in `external_options` that it overlaps.

    It must cover the term's whole source span and contain the term's target.
    """
    for k in range(len(external_options)):
        term = external_options[k]
        if term.origin > INFLECTED_TERM or term.end <= option.start or option.end <= term.start:
            continue
        if term.start < option.start or option.end < term.end:
            return False
        if not _contains_term(word_features, option, term):
            return False
    return True


@inline_kernel
def _contains_term(word_features: Records, option: Record, term: Record) -> bool:
    for first in range(option.length - term.length + 1):
        matched_count, inflected = 0, term.origin == INFLECTED_TERM
        while matched_count < term.length and _is_same_word(
            word_features, option.words[first + matched_count], term.words[matched_count], inflected
        ):
            matched_count += 1
        if matched_count == term.length:
            return True
    return False


@inline_kernel
def _contains_word(
    word_features: Records, option: Record, word: int, allow_inflection: bool
) -> bool:
    k = 0
    while k < option.length and not _is_same_word(
        word_features, option.words[k], word, allow_inflection
    ):
        k += 1
    return bool(k < option.length)


@inline_kernel
def _is_same_word(
    word_features: Records, word: int, other_word: int, allow_inflection: bool
) -> bool:
    return word == other_word or (
        allow_inflection and has_same_stem(word_features, word, other_word)
    )
