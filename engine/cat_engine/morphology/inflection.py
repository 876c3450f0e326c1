"""Inflection of a target word by proportional analogy.

If the memory translates "printer : printers" as "impresora : impresoras", then "computer :
computers" maps "computadora" to "computadoras". If the memory has no such pairs, the only
analogy
is the base engine's translations of the two source forms.
"""

from collections import defaultdict
from typing import NamedTuple

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.adaptation.corpus_statistics import CorpusStatistics
from cat_engine.text.tokens import strip_accents
from cat_engine.text.word_forms import (
    MAX_ENDING_LENGTH,
    MIN_STEM_LENGTH,
    FormDictionary,
    SuffixRule,
    count_common_suffix,
    differs_only_in_ending,
)

MIN_ANALOGY_COUNT = 8
SUFFIX_WEIGHT_BASE = 4  # an analogy's vote is this to the power of the shared suffix length
MAX_WEIGHTED_SUFFIX_LENGTH = 4
UNRELATED_WEIGHT = 0.05  # of an analogy that shares no suffix with the word
MIN_VOTE_SHARE = 0.05  # for a form that is a known word
MIN_UNCHANGED_VOTE_SHARE = 0.2  # noisy alignments also vote for no change
MIN_UNCHANGED_ANALOGY_SHARE = 0.15
MIN_CERTAIN_VOTE_SHARE = 0.5
_VOWELS = frozenset("aeiouyаеиоуыэюяіαεηιουω")


class FormChange(NamedTuple):
    """Two forms of a source word, with their uncorrected translations ("" if unknown)."""

    old_source: str
    new_source: str
    old_target: str
    new_target: str

    @property
    def source_rule(self) -> SuffixRule:
        return SuffixRule.from_forms(self.old_source, self.new_source)


class Inflection(NamedTuple):
    word: str
    is_certain: bool


class Inflector:
    def __init__(
        self, model: AdaptiveModel, statistics: CorpusStatistics, dictionary: FormDictionary | None
    ) -> None:
        self._model, self._statistics, self._dictionary = model, statistics, dictionary

    @property
    def has_dictionary(self) -> bool:
        return bool(self._dictionary and self._dictionary.is_available)

    def inflect_word(self, word: str, change: FormChange) -> Inflection | None:
        """Return `word` inflected according to `change`, or None if it has no such form."""
        is_checkable = bool(self._find_lemmas(word))
        shares = self._count_votes(word, change.source_rule)
        inflection = self._select_top_voted_form(word, shares, is_checkable)
        if inflection and self._is_valid_inflection(word, inflection, change):
            return inflection
        if inflection := _select_form(word, self.list_forms(word), change):
            return inflection
        if is_checkable:
            return None
        guess = shares[0][0] if shares else _infer_form(word, change)
        return Inflection(guess, False) if guess and _is_regular_change(change) else None

    def is_known_word(self, word: str) -> bool:
        """Return whether the dictionary or the target of a non-deleted unit contains `word`."""
        return bool(self._find_lemmas(word)) or self._model.is_live_target_word(word)

    def list_forms(self, word: str) -> list[str]:
        """Return the inflected forms of `word`, excluding `word` itself.

        The forms come from the dictionary or, if it has none, from the translation memory.
        """
        forms = self._dictionary.list_forms(word) if self._dictionary else []
        if not forms:
            prefix = word[: max(MIN_STEM_LENGTH, len(word) - MAX_ENDING_LENGTH)]
            forms = [
                form
                for form in self._statistics.list_target_words(prefix)
                if differs_only_in_ending(word, form) and self.is_known_word(form)
            ]
        return [form for form in forms if form != word]

    def _is_valid_inflection(self, word: str, inflection: Inflection, change: FormChange) -> bool:
        """Return False if `inflection` applies a non-noun rule, as in "file : filed", to a noun."""
        analogies = self._statistics.list_analogies(change.source_rule)
        if inflection.word == word:
            unchanged_count = sum(example == form for example, form in analogies)
            return _has_related_targets(change) and (
                unchanged_count >= MIN_UNCHANGED_ANALOGY_SHARE * len(analogies)
            )
        if inflection.is_certain:
            return True
        rule = SuffixRule.from_forms(word, inflection.word)
        is_longer = len(change.new_source) > len(change.old_source)
        return len(rule.new) > len(rule.old) if is_longer else len(rule.new) <= len(rule.old)

    def _find_lemmas(self, word: str) -> frozenset[str]:
        return self._dictionary.find_lemmas(word) if self._dictionary else frozenset()

    def _select_top_voted_form(
        self, word: str, shares: list[tuple[str, float]], is_checkable: bool
    ) -> Inflection | None:
        # Inflection can move an accent, which a suffix rule from another word does not know.
        spellings = {strip_accents(lemma): lemma for lemma in sorted(self._find_lemmas(word))}
        known: defaultdict[str, float] = defaultdict(float)
        for form, share in shares:
            if self.is_known_word(form):
                known[form] += share
            elif spelling := spellings.get(strip_accents(form)):
                known[spelling] += share
            elif self._find_lemmas(strip_accents(form)) & self._find_lemmas(word):
                known[strip_accents(form)] += share
        if known.get(word, 0.0) < MIN_UNCHANGED_VOTE_SHARE:
            known.pop(word, None)
        best = max(known, key=known.__getitem__, default="")
        if not is_checkable and shares and shares[0][1] >= MIN_CERTAIN_VOTE_SHARE > known[best]:
            return Inflection(shares[0][0], False)
        if known[best] < MIN_VOTE_SHARE:
            return None
        # Of homographs, prefer the commoner paradigm: "almacenes" is more often a noun than a verb.
        lemmas, count = self._find_lemmas(best), self._statistics.count_target_word
        for lemma in sorted(self._find_lemmas(word) & known.keys() - lemmas):
            if best not in lemmas and lemma != word and count(lemma) >= count(best):
                return Inflection(lemma, False)
        return Inflection(best, known[best] >= MIN_CERTAIN_VOTE_SHARE)

    def _count_votes(self, word: str, rule: SuffixRule) -> list[tuple[str, float]]:
        """Return (form of `word`, vote fraction) pairs from the analogies of `rule`, highest
        first.
        """
        analogies = self._statistics.list_analogies(rule)
        if len(rule.new) != len(rule.old):
            # "y : ies" is rare, and means the same as the frequent rule that adds its last letter.
            is_longer = len(rule.new) > len(rule.old)
            general = SuffixRule("", rule.new[-1]) if is_longer else SuffixRule(rule.old[-1], "")
            if analogies and general != rule:
                analogies = analogies + self._statistics.list_analogies(general)
        if len(analogies) < MIN_ANALOGY_COUNT:
            return []
        votes: defaultdict[str, float] = defaultdict(float)
        total = 0.0
        for example, example_form in analogies:
            length = min(count_common_suffix(word, example), MAX_WEIGHTED_SUFFIX_LENGTH)
            weight = SUFFIX_WEIGHT_BASE**length if length else UNRELATED_WEIGHT
            total += weight
            if form := SuffixRule.from_forms(example, example_form).apply_to_word(word):
                votes[form] += weight
        return sorted(((form, vote / total) for form, vote in votes.items()), key=lambda x: -x[1])


def _has_related_targets(change: FormChange) -> bool:
    return differs_only_in_ending(change.old_target, change.new_target)


def _is_regular_change(change: FormChange) -> bool:
    """Return whether the targets in `change` are forms of one word, or have the source suffix."""
    rule = change.source_rule
    source, target = (
        (rule.new, change.new_target) if len(rule.new) > len(rule.old) else (rule.old, "")
    )
    return _has_related_targets(change) or bool(count_common_suffix(source, target))


def _select_form(word: str, forms: list[str], change: FormChange) -> Inflection | None:
    """Return the entry of `forms` whose suffix change from `word` matches `change`."""
    if _has_related_targets(change):
        rule = SuffixRule.from_forms(*map(strip_accents, (change.old_target, change.new_target)))
    else:
        rule = change.source_rule  # a form must then have the source's own ending
    if not any(rule):
        rule = change.source_rule
    rules = {
        form: SuffixRule.from_forms(strip_accents(word), strip_accents(form)) for form in forms
    }
    if len(rule.new) < len(rule.old) and not (rule.new and _has_related_targets(change)):
        is_comparable = _has_related_targets(change) or count_common_suffix(word, rule.old)
        candidates = [form for form in forms if is_comparable and len(form) < len(word)]
    else:
        candidates = [form for form in forms if count_common_suffix(rules[form].new, rule.new)]
    if not _has_related_targets(change):
        is_mirrored = _is_regular_change(change) or len(rule.new) < len(rule.old)
        candidates = [form for form in candidates if is_mirrored and not all(rules[form])]
    if not candidates:
        return None

    def rank_form(form: str) -> tuple[bool, int, int]:
        # A rule that only appends or only truncates calls for a form that does the same.
        has_same_shape = not all(rule) and not all(rules[form])
        suffix_length = count_common_suffix(rules[form].new, rule.new)
        return not has_same_shape, -suffix_length, len("".join(rules[form]))

    return Inflection(min(candidates, key=rank_form), len(candidates) == 1)


def _infer_form(word: str, change: FormChange) -> str | None:
    """Apply the target suffix rule of `change` to the out-of-dictionary `word`."""
    if not _has_related_targets(change):
        return word
    rule = SuffixRule.from_forms(change.old_target, change.new_target)
    ends_in_vowel, example_ends_in_vowel = (
        strip_accents(text)[-1:] in _VOWELS for text in (word, change.old_target)
    )
    if ends_in_vowel == example_ends_in_vowel:
        return rule.apply_to_word(word) or word
    if ends_in_vowel and not rule.old and rule.new[:1] in _VOWELS:
        return word + rule.new[1:]  # the rule's linking vowel is redundant
    return word
