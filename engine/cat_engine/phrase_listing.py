"""Phrase table lookup as text, and export in the Moses format."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.decoder.buffers import SPAN, DecoderModels
from cat_engine.decoder.decoder import NO_BASE_DRAFT
from cat_engine.decoder.lookup import locate_phrases
from cat_engine.drafts import PhraseTranslation
from cat_engine.kernels import Records
from cat_engine.phrase_table.extraction import MAX_SPANS, extract_target_spans
from cat_engine.phrase_table.suffix_array import MAX_PHRASE_LENGTH
from cat_engine.text.corpus import COST_SCALE, UNALIGNED, Corpus, CorpusSide
from cat_engine.text.detokenizer import Detokenizer, assemble_draft
from cat_engine.text.sentence import encode_sentence
from cat_engine.text.vocabulary import LITERAL_COUNT, normalize_source_token

SAMPLE_SIZE = 300
MAX_TRANSLATION_COUNT = 12
MAX_EXAMPLE_COUNT = 5
MAX_MOSES_PHRASE_LENGTH = 7
_MOSES_ESCAPES = str.maketrans(
    {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
)


class _Occurrence(NamedTuple):
    corpus: Corpus
    position: int
    unit_id: int
    learned: bool


def list_phrase_translations(adaptive_model: AdaptiveModel, text: str) -> list[PhraseTranslation]:
    """Return the translations of the phrase `text`.

    Learned translations are first; trained translations follow, ordered by count.
    """
    phrase = encode_sentence(text, normalize_source_token, adaptive_model.vocabulary)
    if not 0 < len(phrase.tokens) <= MAX_PHRASE_LENGTH:
        return []
    source = phrase.to_records()
    source["word"] = adaptive_model.vocabulary.mask_literals(phrase.ids)
    occurrences, scale = _sample_occurrences(adaptive_model, source)
    detokenizer = Detokenizer(
        adaptive_model.metadata.target_lang,
        adaptive_model.vocabulary.words,
        adaptive_model.spellings,
    )
    spans = np.zeros((MAX_SPANS, 2), np.int32)
    by_translation: dict[str, list[tuple[str, _Occurrence]]] = defaultdict(list)
    for occurrence in occurrences:
        sentence = _find_sentence_index(occurrence.corpus.source, occurrence.position)
        source_tokens, target_tokens = (
            _get_sentence_tokens(side, sentence) for side in occurrence.corpus[:2]
        )
        start = occurrence.position - int(occurrence.corpus.source.starts[sentence])
        if extract_target_spans(source_tokens, target_tokens, start, start + len(source), spans):
            target = target_tokens[slice(*spans[0])].copy()
            for end in ("low", "high"):
                target[end] -= np.where(target[end] == UNALIGNED, 0, start).astype(np.int8)
            translation = assemble_draft(
                detokenizer.render_tokens(phrase, target), "", ""
            ).text.strip()
            by_translation[translation.lower()].append((translation, occurrence))
    translations = [
        _summarize_translation(examples, scale, text) for examples in by_translation.values()
    ]
    return sorted(
        translations,
        key=lambda source_tokens: 0 if source_tokens.learned else 1 / source_tokens.pairs,
    )[:MAX_TRANSLATION_COUNT]


def _sample_occurrences(
    adaptive_model: AdaptiveModel, source: Records
) -> tuple[list[_Occurrence], float]:
    """Return occurrences of the phrase `source`, adaptation units first, and a scale factor.

    The occurrences in the trained corpus are a sample; the factor is the inverse sampling rate.
    """
    model = adaptive_model.model
    adaptation = adaptive_model.adaptation
    trained_corpus = adaptive_model.model.phrase_table.corpus
    corpora = (trained_corpus, adaptation.index.corpus, NO_BASE_DRAFT)
    spans = np.zeros((len(source), MAX_PHRASE_LENGTH), SPAN)
    word_features = adaptive_model.vocabulary.word_features
    locate_phrases(
        DecoderModels(
            model.phrase_table, adaptation.index, corpora, model.language_model, word_features
        ),
        source,
        spans,
    )
    span = spans[0, len(source) - 1]
    occurrences = [
        _Occurrence(
            corpora[1],
            position,
            adaptation.unit_ids[_find_sentence_index(corpora[1].source, position)],
            True,
        )
        for position in span["positions"][: span["adaptation_count"]].tolist()
    ]
    positions = np.sort(model.phrase_table.suffix_array.positions[span["low"] : span["high"]])[::-1]
    sentences = np.searchsorted(trained_corpus.source.starts, positions, "right") - 1
    live = np.flatnonzero(trained_corpus.live[sentences])
    sample = live[:: len(live) // SAMPLE_SIZE + 1]
    for position, unit_id in zip(positions[sample], model.unit_ids[sentences[sample]], strict=True):
        occurrences.append(_Occurrence(trained_corpus, int(position), int(unit_id), False))
    return occurrences, len(live) / max(len(sample), 1)


def _summarize_translation(
    examples: list[tuple[str, _Occurrence]], scale: float, phrase: str
) -> PhraseTranslation:
    units = {occurrence.unit_id: occurrence.learned for _, occurrence in examples}
    learned_count = sum(units.values())
    # max() prefers lowercase, which discards sentence-initial capitals.
    spelling = max(translation for translation, _ in examples)
    if phrase[:1].isupper():
        spelling = spelling[:1].upper() + spelling[1:]
    count = learned_count + round((len(units) - learned_count) * scale)
    return PhraseTranslation(spelling, count, list(units)[:MAX_EXAMPLE_COUNT], learned_count > 0)


def export_moses_table(adaptive_model: AdaptiveModel) -> Iterator[str]:
    """Yield the phrase table of `adaptive_model` as lines in the Moses text format.

    With source phrase f and target phrase e, a line is:
    `f ||| e ||| p(f|e) lex(f|e) p(e|f) lex(e|f) ||| alignment ||| c(e) c(f) c(f,e)`

    Lines are lowercase and sorted by f. Phrases that contain a literal are omitted.
    """
    words = [word.translate(_MOSES_ESCAPES) for word in adaptive_model.vocabulary.words]
    table: dict[str, dict[str, tuple[int, float, float, str]]] = defaultdict(dict)
    target_counts: dict[str, int] = defaultdict(int)
    for corpus in (
        adaptive_model.model.phrase_table.corpus,
        adaptive_model.adaptation.index.corpus,
    ):
        for sentence in np.flatnonzero(corpus.live).tolist():
            for phrase, translation, example in _extract_phrase_pairs(corpus, sentence, words):
                count, *first_example = table[phrase].get(translation, (0, *example))
                table[phrase][translation] = (count + 1, *first_example)  # type: ignore[assignment]
                target_counts[translation] += 1
    for phrase in sorted(table):
        total = sum(entry[0] for entry in table[phrase].values())
        for translation, (count, inverse_weight, direct_weight, alignment) in sorted(
            table[phrase].items()
        ):
            scores = (
                count / target_counts[translation],
                inverse_weight,
                count / total,
                direct_weight,
            )
            formatted_scores = " ".join(f"{score:.6g}" for score in scores)
            counts = f"{target_counts[translation]} {total} {count}"
            yield f"{phrase} ||| {translation} ||| {formatted_scores} ||| {alignment} ||| {counts}"


def _extract_phrase_pairs(
    corpus: Corpus, sentence: int, words: list[str]
) -> Iterator[tuple[str, str, tuple[float, float, str]]]:
    source = _get_sentence_tokens(corpus.source, sentence)
    target = _get_sentence_tokens(corpus.target, sentence)
    f, e = source.tolist(), target.tolist()
    spans = np.zeros((MAX_SPANS, 2), np.int32)
    for start in range(len(f)):
        for end in range(start + 1, min(start + MAX_MOSES_PHRASE_LENGTH, len(f)) + 1):
            if f[end - 1][0] < LITERAL_COUNT:
                break
            for first, last in spans[
                : extract_target_spans(source, target, start, end, spans)
            ].tolist():
                if last - first > MAX_MOSES_PHRASE_LENGTH:
                    continue
                alignment = " ".join(
                    f"{i - start}-{j}"
                    for j, token in enumerate(e[first:last])
                    for i in sorted({token[1], token[2]} - {UNALIGNED})
                )
                sides = f[start:end], e[first:last]
                phrase, translation = (" ".join([words[t[0]] for t in side]) for side in sides)
                inverse_weight, direct_weight = (
                    math.exp(-sum(t[3] for t in side) / COST_SCALE) for side in sides
                )
                yield phrase, translation, (inverse_weight, direct_weight, alignment)


def _find_sentence_index(side: CorpusSide, position: int) -> int:
    return int(np.searchsorted(side.starts, position, "right")) - 1


def _get_sentence_tokens(side: CorpusSide, sentence: int) -> Records:
    return side.tokens[side.starts[sentence] : side.starts[sentence + 1] - 1]
