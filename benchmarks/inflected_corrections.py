"""Generate one-word noun corrections, each with a later sentence containing the same noun.

A case is included only if the memory confirms that the replaced word translates the source word.
This excludes cases in which an alignment error selects a different word.
"""

import random
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from benchmarks.term_corrections import contains_term

MAX_CASES_PER_KIND = 200
MAX_CASES_PER_NOUN = 3
MIN_NOUN_COUNT = 3  # occurrences of "the" and the plural in the training text
# Model-written replacements: the singular and the plural. The last two of each are invented.
REPLACEMENTS = {
    "es": (
        ("palanca", "palancas"),
        ("controlador", "controladores"),
        ("cubierta", "cubiertas"),
        ("hoja", "hojas"),
        ("rodillo", "rodillos"),
        ("cicatriz", "cicatrices"),
        ("almacén", "almacenes"),
        ("engranaje", "engranajes"),
        ("quelmador", "quelmadores"),
        ("trasgulación", "trasgulaciones"),
    ),
    "de": (
        ("Walze", "Walzen"),
        ("Abdeckung", "Abdeckungen"),
        ("Hebel", "Hebel"),
        ("Ventil", "Ventile"),
        ("Schublade", "Schubladen"),
        ("Behälter", "Behälter"),
        ("Schlauch", "Schläuche"),
        ("Kamera", "Kameras"),
        ("Quelmung", "Quelmungen"),
        ("Trasgulation", "Trasgulationen"),
    ),
}
# Case endings that a sentence may require after the form: the German dative and genitive.
CASE_ENDINGS = {"es": ("",), "de": ("", "n", "s", "es")}
_WORD = re.compile(r"(?<![^\s(“])[a-z]{4,}(?=[.,:;)”]*(?:\s|$))", re.IGNORECASE)


class InflectionCase(NamedTuple):
    source: str
    target: str  # as corrected
    later_source: str
    expected_forms: list[str]  # in the number of the noun in `later_source`
    all_forms: list[str]


def find_noun_forms(sources):
    """Map the singular and plural of each regular English noun in `sources` to `(singular,
    is_plural)`.
    """
    counts = Counter(re.findall(r"\bthe ([a-z]{4,})\b", "\n".join(sources).lower()))
    forms = {}
    for word in counts:
        for plural in (word + "s", word + "es", word.removesuffix("y") + "ies"):
            if min(counts[word], counts[plural]) >= MIN_NOUN_COUNT:
                forms |= {word: (word, False), plural: (word, True)}
    return forms


def find_translation_span(engine, word, text, points):
    """Return the span of the only word in `text` that `points` aligns with the source match
    `word` and that `engine` lists as its translation, or None.
    """
    translations = {
        translation.target.lower()
        for translation in engine.alternatives(word[0])
        if translation.pairs > 1
    }
    spans = [
        point.target
        for point in points
        if point.source[0] < word.end() and word.start() < point.source[1]
        if len(target := text[slice(*point.target)].lower()) > 3 and target in translations
    ]
    return spans[0] if len(spans) == 1 else None


def pair_occurrences(pairs, noun_forms, random_generator):
    """Return (occurrence, later occurrence) tuples of the `noun_forms` in `pairs`, grouped by
    (form, kind of corrected text).
    """
    occurrences = defaultdict(list)
    for pair in pairs:
        for word in _WORD.finditer(pair.source):
            lemma, is_plural = noun_forms.get(word[0].lower(), (None, False))
            if lemma and pair.source.lower().count(lemma[:-1]) == 1:
                occurrences[lemma].append((pair, word, is_plural))
    candidates = defaultdict(list)
    for noun_occurrences in occurrences.values():
        for first in random_generator.sample(noun_occurrences, len(noun_occurrences))[
            :MAX_CASES_PER_NOUN
        ]:
            for form in "same form", "other form":
                if others := [
                    other
                    for other in noun_occurrences
                    if other[0].source != first[0].source
                    and (other[2] == first[2]) == (form == "same form")
                ]:
                    later = random_generator.choice(others)
                    for text_kind in "draft", "reference":
                        candidates[form, text_kind].append((first, later))
    return candidates


def generate_inflection_cases(engine, pairs, noun_forms, language):
    """Return test cases from `pairs`, grouped by kind. Exclude a case if the later draft from
    `engine` already contains the replacement.
    """
    cases, random_generator = defaultdict(list), random.Random(1)
    candidates = pair_occurrences(pairs, noun_forms, random_generator)
    for (form, text_kind), kind_candidates in sorted(candidates.items()):
        kind_cases = cases[f"{form}, replaced in the {text_kind}"]
        random_generator.shuffle(kind_candidates)
        for (pair, word, is_plural), (later_pair, _, is_later_plural) in kind_candidates:
            if len(kind_cases) == MAX_CASES_PER_KIND:
                break
            if text_kind == "draft":
                text, points, *_ = engine.translate(pair.source)
            else:
                text, points = pair.target, engine.align(pair.source, pair.target)
            replacement = random_generator.choice(REPLACEMENTS[language])
            all_forms, expected_forms = (
                [word_form + ending for word_form in forms for ending in CASE_ENDINGS[language]]
                for forms in (replacement, [replacement[is_later_plural]])
            )
            span = find_translation_span(engine, word, text, points)
            if span and not contains_any_term(
                f"{text} {engine.translate(later_pair.source).text}", all_forms
            ):
                corrected = text[: span[0]] + replacement[is_plural] + text[span[1] :]
                kind_cases.append(
                    InflectionCase(
                        pair.source, corrected, later_pair.source, expected_forms, all_forms
                    )
                )
    return cases


def contains_any_term(text, terms):
    return any(contains_term(text, term) for term in terms)
