"""Agreement of the determiners and adjectives adjacent to a learned term.

The n-gram model has no data on a rare term's gender or number, and a base draft agrees with the
word that the term replaced. A neighbor that rarely co-occurs in the corpus with the term's
ending is replaced with an inflected form that frequently does. If the corpus is too small,
neighbors are inflected by analogy with the unit from which the term was learned.
"""

from collections.abc import Iterator
from typing import NamedTuple

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.adaptation.corpus_statistics import CorpusStatistics
from cat_engine.morphology.inflection import Inflector
from cat_engine.morphology.learned_terms import LearnedTerm
from cat_engine.phrase_listing import list_phrase_translations
from cat_engine.text.shapes import INSERTED_FLAG
from cat_engine.text.word_forms import SuffixRule, count_common_suffix, differs_only_in_ending

MAX_DISTANCE = 2  # words from the term
MIN_FREQUENT_COUNT = 1000  # the n-gram model knows what agrees with such a word
MIN_REGULAR_ASSOCIATION = 0.6
MAX_DISAGREEING_ASSOCIATION = 2
MIN_ASSOCIATION_RATIO = 6  # of the replacement to the replaced word
MAX_CONTRACTED_ASSOCIATION = 0.2
MIN_UNLISTED_FORM_LENGTH = 5  # a shorter word is too easily turned into an unrelated one
SAME_INITIAL_BONUS = 10  # prefers "de la" to "la" as the replacement of "del"
MAX_FORM_LENGTH_DIFFERENCE = 2


class Neighbor(NamedTuple):
    word: str
    offset: int  # from the nearest end of the term; negative before it
    source: str  # the aligned source text, in lowercase
    precedes_in_source: bool


class AgreementModel:
    def __init__(
        self, model: AdaptiveModel, statistics: CorpusStatistics, inflector: Inflector
    ) -> None:
        self._model, self._statistics, self._inflector = model, statistics, inflector

    def select_forms(
        self, term: LearnedTerm, neighbors: list[Neighbor]
    ) -> Iterator[tuple[range, str]]:
        """Yield the offsets of the `neighbors` that disagree with `term`, and their replacement.

        `neighbors` either all precede or all follow `term`, nearest first.
        """
        statistics = self._statistics
        if not statistics.is_large:
            for neighbor in neighbors[:MAX_DISTANCE]:
                if (form := self._select_analogous_form(term, neighbor)) and form != neighbor.word:
                    yield range(neighbor.offset, neighbor.offset + 1), form
            return
        is_frequent = statistics.count_target_word(term.words[0]) >= MIN_FREQUENT_COUNT
        if (
            (is_frequent and not term.change)
            or not neighbors
            or self._has_irregular_determiner(term)
        ):
            return
        for neighbor in neighbors[:MAX_DISTANCE]:
            is_function_word = statistics.is_function_word(neighbor.word)
            if is_function_word and (
                neighbor.offset > 0 or not statistics.is_determiner(neighbor.word)
            ):
                return
            if not term.change and neighbor.word == self._get_example(term, neighbor.offset).word:
                continue
            form = self._select_associated_form(term, neighbor, is_function_word)
            if form and (contraction := self._find_contraction(neighbors, neighbor, form)):
                yield range(neighbor.offset - 1, neighbor.offset + 1), contraction
                return
            if form:
                yield range(neighbor.offset, neighbor.offset + 1), form
            elif neighbor.offset > 0:
                return

    def _find_contraction(self, neighbors: list[Neighbor], neighbor: Neighbor, form: str) -> str:
        """Return the corpus's contraction of the word before `neighbor` and `form`, or ""."""
        statistics = self._statistics
        previous = next((n.word for n in neighbors if n.offset == neighbor.offset - 1 < 0), "")
        if (
            not all(map(statistics.is_function_word, (previous, form)))
            or statistics.compute_association(form, previous, -1) > MAX_CONTRACTED_ASSOCIATION
        ):
            return ""
        source = " ".join(map(statistics.find_usual_source, (previous, form)))
        for translation in list_phrase_translations(self._model, source):
            word = translation.target.lower()
            if word.isalpha() and word != previous and word[0] + word[-1] == previous[0] + form[-1]:
                return word
        return ""

    def _has_irregular_determiner(self, term: LearnedTerm) -> bool:
        """Return whether the determiner in the unit of `term` is atypical for the term's ending."""
        determiner = self._get_example(term, -1).word
        word = self._model.vocabulary.words[term.unit_target["word"][term.unit_span.start]]
        return (
            self._statistics.is_determiner(determiner)
            and self._statistics.compute_association(word, determiner, -1) < MIN_REGULAR_ASSOCIATION
        )

    def _select_associated_form(
        self, term: LearnedTerm, neighbor: Neighbor, is_function_word: bool
    ) -> str | None:
        statistics, head, offset = self._statistics, term.words[0], -1
        if not is_function_word:
            # The determiner shows the same features as the term, and is far more frequent.
            if determiner := statistics.find_determiner(head):
                head, offset = determiner, 1 + (neighbor.offset > 0)
            elif neighbor.offset > 0:
                offset = 1

        def compute_association(text: str) -> float:
            return statistics.compute_association(head, text.split()[-1], offset)

        association = compute_association(neighbor.word)
        if association > MAX_DISAGREEING_ASSOCIATION:
            return None
        priors = (
            self._compute_function_word_weights(neighbor)
            if is_function_word
            else self._compute_content_form_weights(neighbor)
        )
        scores = {
            form: prior * compute_association(form)
            for form, prior in priors.items()
            if compute_association(form) >= max(MIN_ASSOCIATION_RATIO * association, 1)
        }
        return max(scores, key=scores.__getitem__, default=None)

    def _compute_function_word_weights(self, neighbor: Neighbor) -> dict[str, float]:
        """Return weighted alternative translations of the most frequent source phrase of
        `neighbor`.
        """
        source = self._statistics.find_usual_source(neighbor.word)
        weights: dict[str, float] = {}
        for phrase in dict.fromkeys((neighbor.source, source)):
            for translation in list_phrase_translations(self._model, phrase):
                words = (form := translation.target.lower()).split()
                has_same_initial = form[:1] == neighbor.word[0]
                if (
                    0 < len(words) <= 1 + has_same_initial
                    and neighbor.word not in words
                    and all(map(str.isalpha, words))
                    and (has_same_initial or self._statistics.find_usual_source(form) == source)
                ):
                    bonus = SAME_INITIAL_BONUS if has_same_initial else 1
                    weights.setdefault(form, translation.pairs * bonus)
        return weights

    def _compute_content_form_weights(self, neighbor: Neighbor) -> dict[str, float]:
        """Return the forms of `neighbor` that the memory has for its source word, with counts."""
        if neighbor.offset < 0 and not neighbor.precedes_in_source:
            return {}
        counts = self._statistics.count_translations(neighbor.source)
        weights = {}
        forms = [form for form in counts if differs_only_in_ending(neighbor.word, form)]
        is_modifier = neighbor.offset > 0 and neighbor.precedes_in_source
        if is_modifier:
            forms += self._inflector.list_forms(neighbor.word)
        for form in forms:
            rule = SuffixRule.from_forms(neighbor.word, form)
            is_letter_change = len(rule.old) == len(rule.new)
            # A verb may precede a determiner, and a modifier may have no counts.
            if neighbor.offset < -1:
                is_allowed = counts[form] > 1 and is_letter_change
            else:
                is_allowed = counts[form] > 0 or (is_modifier and is_letter_change)
            is_close = max(map(len, rule)) <= MAX_FORM_LENGTH_DIFFERENCE
            if is_allowed and is_close and self._inflector.is_known_word(form):
                weights[form] = counts[form] + 0.1
        return weights

    def _select_analogous_form(self, term: LearnedTerm, neighbor: Neighbor) -> str | None:
        """Return the form of `neighbor` that is analogous to the neighbors in the term's unit."""
        examples = [self._get_example(term, offset) for offset in (-1, -2, 1)]
        examples = [example for example in examples if example.is_inserted]
        if not examples or not neighbor.precedes_in_source:
            return None
        head = term.words[0]
        unit_head = self._model.vocabulary.words[term.unit_target["word"][term.unit_span.start]]
        rule = SuffixRule.from_forms(unit_head, head)
        same_source = [example for example in examples if example.source == neighbor.source]
        for example in same_source:
            if not any(rule):
                return example.word
            form = rule.apply_to_word(example.word)
            if form and count_common_suffix(example.word, unit_head) and self._is_valid_word(form):
                return form
        # Change one letter, so that the neighbor ends like the term: "viejos" becomes "viejas".
        length = 1 + (neighbor.word[-1] == head[-1])
        form = neighbor.word[:-length] + head[-length:]
        if same_source:
            return form if 1 < length < len(form) and self._is_valid_word(form) else None
        if length > 1 and len(form) >= MIN_UNLISTED_FORM_LENGTH:
            return form if self._inflector.is_known_word(form) else None
        is_modifier = neighbor.offset > 0 or length > 1
        return form if is_modifier and form in self._inflector.list_forms(neighbor.word) else None

    def _is_valid_word(self, word: str) -> bool:
        return not self._inflector.has_dictionary or self._inflector.is_known_word(word)

    def _get_example(self, term: LearnedTerm, offset: int) -> _Example:
        """Return the word at `offset` from `term` in `term.unit_target`."""
        position = (term.unit_span.start if offset < 0 else term.unit_span.stop - 1) + offset
        if not 0 <= position < len(term.unit_target):
            return _Example("", "", is_inserted=False)
        words = self._model.vocabulary.words
        word_id, low, high, _, shape = term.unit_target[position].tolist()
        source_ids = term.unit_source["word"][max(low, 0) : high + 1]  # empty if unaligned
        source = " ".join(words[source_id] for source_id in source_ids)
        return _Example(words[word_id], source, bool(shape & INSERTED_FLAG))


class _Example(NamedTuple):
    word: str
    source: str
    is_inserted: bool  # the draft lacked the word
