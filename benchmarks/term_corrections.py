"""Generate term corrections from a dev set, each with a later sentence that should apply it."""

import random
import re
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from cat_engine.drafts import Pair

MAX_CASES_PER_KIND = 100
FUNCTION_WORD_COUNT = 60
# Model-written replacements: words with other senses in the Spanish manuals, and invented words.
IN_VOCABULARY_TERMS = (
    "palanca",
    "controlador",
    "cubierta",
    "rodillo de arrastre",
    "bandeja superior",
    "hoja",
)
OUT_OF_VOCABULARY_TERMS = "zorbatín", "quelmador", "brindelo", "trasgulación"
_WORD = re.compile(r"[^\W\d_]+")


class CorrectionCase(NamedTuple):
    source: str
    target: str  # as corrected
    later_source: str  # another source with the term
    expected_term: str


class TermOccurrence(NamedTuple):
    pair: Pair
    span: tuple[int, int]


def contains_term(text, term):
    return bool(re.search(rf"(?<!\w){re.escape(term)}(?!\w)", text, re.IGNORECASE))


def find_repeated_terms(pairs):
    """Map each repeated term of one or two content words to its occurrences in `pairs`."""
    counts = Counter(word for pair in pairs for word in _WORD.findall(pair.source.lower()))
    function_words = {word for word, _ in counts.most_common(FUNCTION_WORD_COUNT)}
    occurrences = defaultdict(list)
    for pair in pairs:
        words = [
            word
            for word in _WORD.finditer(pair.source)
            if word[0].lower() not in function_words and word[0][3:]
        ]
        for first, last in (*zip(words, words, strict=True), *pairwise(words)):
            term = pair.source[first.start() : last.end()].lower()
            is_unique = pair.source.lower().count(term) == 1
            if is_unique and term in (first[0].lower(), f"{first[0]} {last[0]}".lower()):
                occurrences[term].append(TermOccurrence(pair, (first.start(), last.end())))
    return {
        term: term_occurrences
        for term, term_occurrences in occurrences.items()
        if len(term_occurrences) > 1
    }


def find_target_span(occurrence, text, points):
    """Return the span of `text` that the alignment `points` link to `occurrence`.

    Return None if there is no such span, or if it is too short or has too many words.
    """
    start, end = occurrence.span
    spans = [point.target for point in points if point.source[0] < end and start < point.source[1]]
    if not spans:
        return None
    first, last = min(spans)[0], max(spans)[1]
    max_word_count = 2 * len(occurrence.pair.source[start:end].split()) + 1
    return (
        (first, last)
        if last - first > 3 and len(text[first:last].split()) <= max_word_count
        else None
    )


def generate_cases(engine, pairs):
    """Return term correction test cases from `pairs`, grouped by kind.

    A case is excluded if `engine` already produces the expected term in the later sentence.
    """
    cases, random_generator = defaultdict(list), random.Random(1)
    drafts = {pair.id: engine.translate(pair.source) for pair in pairs}
    references = {pair.id: (pair.target, engine.align(pair.source, pair.target)) for pair in pairs}
    for term, (occurrence, *_, later_occurrence) in find_repeated_terms(pairs).items():
        size, pair = "several words" if " " in term else "one word", occurrence.pair
        for kind, (text, points, *_), words in (
            (f"{size}, replaced in the draft", drafts[pair.id], IN_VOCABULARY_TERMS),
            ("out of vocabulary, replaced in the draft", drafts[pair.id], OUT_OF_VOCABULARY_TERMS),
            (
                f"{size}, replaced in the reference",
                references[pair.id],
                IN_VOCABULARY_TERMS + OUT_OF_VOCABULARY_TERMS,
            ),
        ):
            expected_term, span = (
                random_generator.choice(words),
                find_target_span(occurrence, text, points),
            )
            if span and not contains_term(drafts[later_occurrence.pair.id].text, expected_term):
                corrected = text[: span[0]] + expected_term + text[span[1] :]
                cases[kind].append(
                    CorrectionCase(
                        pair.source, corrected, later_occurrence.pair.source, expected_term
                    )
                )
    return {
        kind: random_generator.sample(candidates, min(len(candidates), MAX_CASES_PER_KIND))
        for kind, candidates in sorted(cases.items())
    }
