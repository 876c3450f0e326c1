"""Lookup of the learned terms of a source text, including terms learned for a different
inflection.
"""

from collections.abc import Iterator
from itertools import pairwise, product, takewhile
from math import prod
from typing import NamedTuple

import numpy as np

from cat_engine.adaptation.corpus_statistics import CorpusStatistics
from cat_engine.decoder.consistency import MIN_CONTENT, MIN_TERM_CONTENT
from cat_engine.decoder.translator import SentenceTranslator
from cat_engine.drafts import DecoderConstraints, PhraseConstraint, Span, WordTranslations
from cat_engine.matching.similarity import MatchAnalyzer
from cat_engine.morphology.inflection import FormChange, Inflection, Inflector
from cat_engine.morphology.source_forms import are_possible_forms, create_stemmer
from cat_engine.text.corpus import CorpusSide
from cat_engine.text.sentence import Sentence
from cat_engine.text.shapes import CORRECTED_FLAG, LEARNED_TERM_FLAG
from cat_engine.text.tokens import TokenKind, strip_accents
from cat_engine.text.vocabulary import SOURCE, TARGET
from cat_engine.text.word_forms import count_common_prefix, differs_only_in_ending

MIN_CORRECTION_WEIGHT = 0.5  # a correction that is no term carries only from the newest unit
MIN_TRANSLATION_COUNT = 5  # for the memory to show that two source words are unrelated
ROOT_LENGTH = 5
MAX_INFLECTED_WORDS = 3


class LearnedTerm(NamedTuple):
    source: Span
    words: list[str]  # the target, inflected for `source`
    change: FormChange | None  # None if the term was learned in this form
    is_term: bool  # False for a correction that binds only the next draft
    is_certain: bool
    unit_source: np.ndarray  # the tokens of the unit that taught the term
    unit_target: np.ndarray
    unit_span: slice  # the term in `unit_target`

    def to_constraint(self) -> PhraseConstraint:
        return PhraseConstraint(self.source, " ".join(self.words))


class TermFinder:
    def __init__(
        self,
        translator: SentenceTranslator,
        statistics: CorpusStatistics,
        inflector: Inflector,
        word_translations: WordTranslations,
    ) -> None:
        self._translator, self._model = translator, translator.adaptive_model
        self._statistics, self._inflector = statistics, inflector
        self._word_translations = word_translations
        self._get_stem = create_stemmer(MatchAnalyzer(self._model.metadata.source_lang))
        # Entries of forgotten units remain; they have no last translation, so they are ignored.
        self._terms_by_stem: dict[str, set[int]] = {}
        self._newest_corrections_by_stem: dict[str, set[int]] = {}
        self._indexed_token_count = 0

    def find_terms(self, text: str, constraints: DecoderConstraints) -> list[LearnedTerm]:
        """Return the learned terms of `text` that overlap no termbase entry of `constraints`."""
        self._index_corrected_words()
        if not (self._terms_by_stem or self._newest_corrections_by_stem):
            return []
        spans = [term.source for term in constraints.terms]
        terms = []
        for source in self._translator.read_chunks(text, constraints):
            for term in self._find_chunk_terms(source):
                if not any(start < term.source[1] and term.source[0] < end for start, end in spans):
                    terms.append(term)
                    spans += [term.source] if term.change else []
        return terms

    def _index_corrected_words(self) -> None:
        index = self._model.adaptation.index
        side = index.corpus.source
        tokens = side.tokens[self._indexed_token_count : side.starts[-1]]
        self._indexed_token_count += len(tokens)
        self._add_words(self._terms_by_stem, tokens, LEARNED_TERM_FLAG)
        self._newest_corrections_by_stem = {}
        for sentence in np.flatnonzero(index.ages == 0).tolist():
            self._add_words(
                self._newest_corrections_by_stem, _get_sentence(side, sentence), CORRECTED_FLAG
            )

    def _add_words(self, word_index: dict[str, set[int]], tokens: np.ndarray, flag: int) -> None:
        words = self._model.vocabulary.words
        for word_id in tokens["word"][tokens["shape"] & flag != 0].tolist():
            for key in self._get_stem(words[word_id]), words[word_id][:-1]:
                word_index.setdefault(key, set()).add(word_id)

    def _find_corrected_forms(self, word: str) -> list[int]:
        """Return the ids of the corrected source words that equal `word` or may be inflections
        of it.
        """
        words, stem = self._model.vocabulary.words, self._get_stem(word)
        word_ids = {
            word_id
            for key in (stem, word, self._get_stem(word[:-1]))
            for word_index in (self._terms_by_stem, self._newest_corrections_by_stem)
            for word_id in word_index.get(key, ())
            if words[word_id] == word or are_possible_forms(word, words[word_id], self._get_stem)
        }
        return sorted(word_ids, key=words.__getitem__)

    def _find_chunk_terms(self, source: Sentence) -> Iterator[LearnedTerm]:
        own_records = None
        for i, (token, word) in enumerate(zip(source.tokens, source.keys, strict=True)):
            word_ids = self._find_corrected_forms(word)
            if not word_ids or token.kind.is_literal:
                continue
            if own_records is None:
                own_records = self._get_last_translations(source, source.ids)
            word_id, record = int(source.ids[i]), own_records[i]
            for form_id in word_ids:
                if token.kind is TokenKind.WORD and form_id != source.ids[i]:
                    variant = source.ids.copy()
                    variant[i] = form_id
                    form_record = self._get_last_translations(source, variant)[i]
                    if _is_enforced_term(form_record) and (
                        not record["count"] or form_record["sentence"] > record["sentence"]
                    ):
                        word_id, record = form_id, form_record
            term = (
                self._create_term(source, i, word_id, record) if _is_enforced_term(record) else None
            )
            if term and (term.change or term.is_term):
                yield term

    def _get_last_translations(self, source: Sentence, word_ids: np.ndarray) -> np.ndarray:
        vocabulary, tokens = self._model.vocabulary, source.to_records()
        tokens["word"] = vocabulary.mask_literals(word_ids)
        return self._translator.decoder.get_last_translations(
            tokens, self._model.adaptation.index, vocabulary.word_features
        ).copy()

    def _create_term(
        self, source: Sentence, i: int, word_id: int, record: np.ndarray
    ) -> LearnedTerm | None:
        """Return the translation `record` of the source word `word_id`, inflected for word `i`."""
        vocabulary, corpus = self._model.vocabulary, self._model.adaptation.index.corpus
        unit_target = _get_sentence(corpus.target, int(record["sentence"]))
        unit_source = _get_sentence(corpus.source, int(record["sentence"]))
        unit_span = slice(int(record["first"]), int(record["last"]))
        target_ids = unit_target["word"][unit_span]
        words = [vocabulary.words[target_id] for target_id in target_ids]
        span = source.tokens[i].start, source.tokens[i].end
        is_term = bool(record["is_term"])
        if word_id == source.ids[i]:
            return LearnedTerm(
                span, words, None, is_term, True, unit_source, unit_target, unit_span
            )
        change = self._describe_change(vocabulary.words[word_id], source.keys[i])
        features = vocabulary.word_features[target_ids]
        if not change or (features["kind"] != TokenKind.WORD).any():
            return None
        content_count = len(list(takewhile(bool, features["content"][:, TARGET] >= MIN_CONTENT)))
        inflections = self._inflect_term(words, content_count, change, is_term)
        if not inflections:
            return None
        first, last = self._find_source_range(
            source, i, word_id, unit_source, unit_target[unit_span]
        )
        return LearnedTerm(
            (source.tokens[first].start, source.tokens[last].end),
            [inflection.word for inflection in inflections],
            change,
            is_term,
            all(inflection.is_certain for inflection in inflections),
            unit_source,
            unit_target,
            unit_span,
        )

    def _inflect_term(
        self, words: list[str], content_count: int, change: FormChange, is_term: bool
    ) -> list[Inflection] | None:
        """Return `words` inflected for `change`, or None if the corpus evidence is insufficient."""
        is_usual = self._is_attested_translation(change.old_source, words[0])
        if is_usual and (not is_term or _has_same_root(words[0], change.new_target)):
            return None
        # Other rules, such as tense, map to many target forms, so they need stronger evidence.
        statistics = self._statistics
        is_secondary = statistics.is_large and not statistics.is_primary_rule(change.source_rule)
        if (is_secondary and (is_usual or not is_term)) or words == [change.old_source]:
            return None
        inflections = self._inflect_phrase(words, content_count, change)
        if not inflections or ((is_usual or is_secondary) and not inflections[0].is_certain):
            return None
        if is_secondary and inflections[0].word == words[0]:
            return None
        return inflections

    def _is_attested_translation(self, source_word: str, target_word: str) -> bool:
        """Return whether the memory translates `source_word` with the root of `target_word`.

        Such a correction may be a paraphrase rather than a term.
        """
        translations = self._statistics.count_translations(source_word)
        return any(_has_same_root(target_word, translation) for translation in translations)

    def _describe_change(self, old_source: str, new_source: str) -> FormChange | None:
        """Return the `FormChange` from `old_source` to `new_source`.

        Return None if the memory has only unrelated translations for them.
        """
        old_counts, new_counts = map(self._statistics.count_translations, (old_source, new_source))
        old_targets, new_targets = (
            [self._word_translations.get(word, "").lower().rpartition(" ")[2], *counts]
            for word, counts in (
                (old_source, dict(old_counts.most_common(5))),
                (new_source, dict(new_counts.most_common(5))),
            )
        )
        for new_target, old_target in product(new_targets, old_targets):
            if differs_only_in_ending(old_target, new_target):
                return FormChange(old_source, new_source, old_target, new_target)
        is_attested = min(old_counts.total(), new_counts.total()) >= MIN_TRANSLATION_COUNT
        if is_attested or self._get_stem(old_source) != self._get_stem(new_source):
            return None
        return FormChange(old_source, new_source, "", next(filter(None, new_targets), new_source))

    def _inflect_phrase(
        self, words: list[str], content_count: int, change: FormChange
    ) -> list[Inflection] | None:
        """Inflect the mutually agreeing words in `words[:content_count]` for `change`."""
        choices = [[Inflection(word, True)] for word in words]
        for index, word in enumerate(words[: min(content_count, MAX_INFLECTED_WORDS)]):
            if inflection := self._inflector.inflect_word(word, change):
                choices[index].insert(0, inflection)
        phrases = [list(phrase) for phrase in product(*choices)][:-1]  # the last is uninflected
        if len(phrases) <= 1:
            return phrases[0] if phrases else None
        best = max(phrases, key=self._score_phrase)
        return [inflection._replace(is_certain=False) for inflection in best]

    def _score_phrase(self, phrase: list[Inflection]) -> float:
        return prod(
            self._statistics.compute_association(first.word, second.word, 1)
            for first, second in pairwise(phrase)
        )

    def _find_source_range(
        self, source: Sentence, i: int, word_id: int, unit_source: np.ndarray, term: np.ndarray
    ) -> tuple[int, int]:
        """Return the first and last index of the content words at `source[i]` that `term`
        translates.
        """
        low, high = max(int(term["low"].min()), 0), int(term["high"].max())
        word_ids = unit_source["word"][low : high + 1].tolist()
        first = i - word_ids.index(word_id) if word_id in word_ids else -1
        last = first + len(word_ids) - 1
        content = self._model.vocabulary.word_features["content"][word_ids, SOURCE]
        if first < 0 or last >= len(source.ids) or content.min() < MIN_TERM_CONTENT:
            return i, i
        word_ids[i - first] = source.ids[i]
        return (first, last) if source.ids[first : last + 1].tolist() == word_ids else (i, i)


def _has_same_root(first: str, second: str) -> bool:
    first, second = strip_accents(first), strip_accents(second)
    return count_common_prefix(first, second) >= min(
        ROOT_LENGTH, len(first), len(second) or ROOT_LENGTH
    )


def _is_enforced_term(record: np.ndarray) -> bool:
    is_newest_correction = record["correction_weight"] >= MIN_CORRECTION_WEIGHT
    return bool(record["count"] and (record["is_term"] or is_newest_correction))


def _get_sentence(side: CorpusSide, sentence: int) -> np.ndarray:
    return side.tokens[side.starts[sentence] : side.starts[sentence + 1] - 1]
