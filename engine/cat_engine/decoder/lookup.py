"""Lookup of the source's phrases in the corpora, and retrieval of its fuzzy matches.

Fuzzy matches share the source's topic, so their phrase pairs and n-grams get extra features. At
high similarity, decoding approaches fuzzy-match repair.
"""

import math

from cat_engine.adaptation_index import (
    MAX_INDEXED_ORDER,
    NOT_FOUND,
    AdaptationIndex,
    find_newest_ngram,
    find_older_ngram,
)
from cat_engine.decoder import heap
from cat_engine.decoder.buffers import (
    ADAPTATION_CORPUS,
    ADAPTATION_SAMPLE_SIZE,
    BASE_DRAFT_CORPUS,
    MAX_MATCHES,
    MAX_POSTINGS,
    TRAINED_CORPUS,
    DecoderModels,
    ScratchBuffers,
)
from cat_engine.hashing import EMPTY_KEY, extend_hash, insert_key
from cat_engine.kernels import Floats, Record, Records, compile_kernel, inline_kernel
from cat_engine.lm.kneser_ney import ORDER
from cat_engine.phrase_table.suffix_array import MAX_PHRASE_LENGTH, narrow_range
from cat_engine.text.corpus import find_sentence_index, get_sentence
from cat_engine.text.vocabulary import BEGIN, END, SOURCE
from cat_engine.vectors import fill_vector

MAX_RESCORED_CANDIDATES = 24  # by longest common subsequence
MAX_LIST_STEPS = 300
ADAPTATION_BONUS = 0.02  # breaks similarity ties in favor of recent units


@compile_kernel
def locate_phrases(models: DecoderModels, source: Records, spans: Records) -> None:
    """Fill `spans` with each source span's suffix array range and adaptation occurrences."""
    phrase_table = models.phrase_table
    for start in range(len(source)):
        low, high, adaptation_count = 0, 1, 1
        for depth in range(min(MAX_PHRASE_LENGTH, len(source) - start)):
            span, word = spans[start, depth], source[start + depth].word
            if low < high:
                low, high = narrow_range(
                    phrase_table.suffix_array,
                    phrase_table.corpus.source.tokens,
                    low,
                    high,
                    depth,
                    word,
                )
            if adaptation_count:
                adaptation_count = _locate_adaptation_phrases(
                    models.adaptation, source[start:][: depth + 1], span
                )
            span.low, span.high, span.adaptation_count, span.option_count = (
                low,
                high,
                adaptation_count,
                0,
            )


@inline_kernel
def _locate_adaptation_phrases(index: AdaptationIndex, phrase: Records, span: Record) -> int:
    key, order = EMPTY_KEY, min(len(phrase), MAX_INDEXED_ORDER)
    for back in range(order):
        key = extend_hash(key, phrase[-1 - back].word)
    position, occurrence_count = find_newest_ngram(index, SOURCE, key, order), 0
    for _ in range(MAX_LIST_STEPS):
        if position == NOT_FOUND or occurrence_count == ADAPTATION_SAMPLE_SIZE:
            break
        start = position + 1 - len(phrase)
        if start >= 0 and has_prefix(index.corpus.source.tokens[start:], phrase):
            span.positions[occurrence_count] = start
            occurrence_count += 1
        position = find_older_ngram(index, SOURCE, position, order)
    return occurrence_count


@inline_kernel
def has_prefix(text: Records, phrase: Records) -> bool:
    k = 0
    while k < len(phrase) and k < len(text) and text[k].word == phrase[k].word:
        k += 1
    return k == len(phrase)


@compile_kernel
def find_fuzzy_matches(
    models: DecoderModels, source: Records, spans: Records, scratch: ScratchBuffers
) -> int:
    """Fill `scratch.matches` with the matches of `source`, most similar first; return the count."""
    candidate_count = _collect_candidates(models, source, spans, scratch)
    queue = scratch.heap
    heap.clear_entries(queue)
    for k in range(candidate_count):
        candidate = scratch.candidates[scratch.slots[k]]
        candidate_source = get_sentence(models.corpora[candidate.corpus].source, candidate.sentence)
        priority = candidate.score / (2 * len(source) + len(candidate_source))
        heap.push_entry(queue, priority, candidate.sentence, candidate.corpus)
        candidate.check, candidate.score = 0, 0
    match_count = 0
    for _ in range(min(MAX_RESCORED_CANDIDATES, candidate_count)):
        _, sentence, corpus = heap.pop_entry(queue)
        candidate_source = get_sentence(models.corpora[corpus].source, sentence)
        similarity = _compute_similarity(
            models.word_features, source, candidate_source, scratch.row
        )
        if corpus == ADAPTATION_CORPUS:
            similarity += ADAPTATION_BONUS * (1 + 1 / (1 + models.adaptation.ages[sentence]))
        k = match_count
        while k and scratch.matches[k - 1].similarity < similarity:
            scratch.matches[k] = scratch.matches[k - 1]
            k -= 1
        match = scratch.matches[k]
        match.corpus, match.sentence, match.similarity = corpus, sentence, similarity
        match_count = min(match_count + 1, MAX_MATCHES)
    return match_count


@inline_kernel
def _collect_candidates(
    models: DecoderModels, source: Records, spans: Records, scratch: ScratchBuffers
) -> int:
    """Fill `scratch.candidates` and `scratch.slots` with fuzzy match candidates; return the count.

    A candidate is a sentence that contains the shortest rare phrase at some position of `source`.
    Its score is the sum of the inverse document frequencies of those phrases.
    """
    phrase_table, candidate_count = models.phrase_table, 0
    for start in range(len(source)):
        max_length = min(MAX_PHRASE_LENGTH, len(source) - start)
        trained_depth = adaptation_depth = 0
        while (
            trained_depth + 1 < max_length
            and spans[start, trained_depth].high - spans[start, trained_depth].low > MAX_POSTINGS
        ):
            trained_depth += 1
        while (
            adaptation_depth + 1 < max_length
            and spans[start, adaptation_depth].adaptation_count == ADAPTATION_SAMPLE_SIZE
        ):
            adaptation_depth += 1
        span, adaptation_span = spans[start, trained_depth], spans[start, adaptation_depth]
        posting_count = min(span.high - span.low, MAX_POSTINGS)
        for k in range(posting_count + adaptation_span.adaptation_count):
            if k < posting_count:
                position = phrase_table.suffix_array.positions[span.low + k]
                corpus = TRAINED_CORPUS
                sentence = find_sentence_index(phrase_table.corpus.source, position)
            else:
                position = adaptation_span.positions[k - posting_count]
                corpus, sentence = ADAPTATION_CORPUS, models.adaptation.sentences[SOURCE, position]
            if not models.corpora[corpus].live[sentence]:
                continue
            slot = insert_key(
                scratch.candidates, extend_hash(extend_hash(EMPTY_KEY, corpus), sentence)
            )
            candidate = scratch.candidates[slot]
            if candidate.score == 0:
                scratch.slots[candidate_count] = slot
                candidate.corpus = corpus
                candidate.sentence = sentence
                candidate_count += 1
            candidate.score += math.log(
                8
                * MAX_POSTINGS
                / (posting_count if k < posting_count else adaptation_span.adaptation_count)
            )
    return candidate_count


@inline_kernel
def _compute_similarity(
    word_features: Records, source: Records, candidate_source: Records, row: Floats
) -> float:
    """Return the similarity of `source` and `candidate_source`, from 0 to 1.

    It is their longest common subsequence divided by their mean length, with each word weighted by
    its content score. `row` is a scratch buffer.
    """
    fill_vector(row[: len(candidate_source) + 1], 0.0)
    total = 0.0
    for j in range(len(candidate_source)):
        total += _get_word_weight(word_features, candidate_source[j].word)
    for i in range(len(source)):
        weight, diagonal = _get_word_weight(word_features, source[i].word), 0.0
        total += weight
        for j in range(len(candidate_source)):
            is_equal = source[i].word == candidate_source[j].word
            best = diagonal + weight if is_equal else max(row[j], row[j + 1])
            diagonal, row[j + 1] = row[j + 1], best
    return float(2 * row[len(candidate_source)] / total)


@inline_kernel
def _get_word_weight(word_features: Records, word: int) -> float:
    return float(0.5 + word_features[word].content[SOURCE])


@compile_kernel
def index_match_ngrams(models: DecoderModels, matches: Records, match_ngrams: Records) -> None:
    """Fill `match_ngrams` with the target n-grams of `matches`, including the base draft."""
    for slot in range(len(match_ngrams)):
        (
            match_ngrams[slot].check,
            match_ngrams[slot].similarity,
            match_ngrams[slot].in_base_draft,
        ) = 0, 0, 0
    for k in range(len(matches)):
        match = matches[k]
        target = get_sentence(models.corpora[match.corpus].target, match.sentence)
        for end in range(len(target) + 1):
            key = EMPTY_KEY
            for j in range(end, max(end - ORDER, -2), -1):
                key = extend_hash(
                    key, BEGIN if j < 0 else END if j == len(target) else target[j].word
                )
                ngram = match_ngrams[insert_key(match_ngrams, key)]
                if match.corpus == BASE_DRAFT_CORPUS:
                    ngram.in_base_draft = 1
                else:
                    ngram.similarity = max(ngram.similarity, match.similarity)
