"""Detection of learned terms and corrections from the diff of a draft and its post-edit.

Enforcing every word of every unit degrades drafts, because translators paraphrase. A replacement
counts as a term only if most of the remaining text is unchanged.
"""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

import numpy as np

from cat_engine.alignment.unaligned_words import get_alignment_matrix, set_alignment
from cat_engine.kernels import Flags, Floats, Ints, Records
from cat_engine.text.corpus import UNALIGNED
from cat_engine.text.vocabulary import SOURCE, TARGET, UNRANKED, has_same_stem

MAX_OLD_LENGTH, MAX_NEW_LENGTH = 4, 6  # words
MIN_CONTENT = 0.3
MAX_DELETION_RATIO = 2.5  # deleted content words per inserted one
REPLACEMENT_PRIOR = 0.3  # alignment probability added for a replacement


class TermThreshold(NamedTuple):
    """The minimum values for a replacement to count as a learned term."""

    unchanged_ratio: float  # of the draft outside the replacement
    weight: float  # summed content of the source word, old word and new word

    def is_met(self, unchanged_ratio: float, weight: float) -> bool:
        return bool(unchanged_ratio >= self.unchanged_ratio and weight >= self.weight)


SINGLE_EDIT_THRESHOLD = TermThreshold(1.0, 1.4)
FEW_EDITS_THRESHOLD = TermThreshold(0.85, 1.9)
UNSEEN_WORD_THRESHOLD = TermThreshold(0.5, 1.2)  # the new word is not in the training corpus


class Replacement(NamedTuple):
    source: Ints  # source positions aligned to the old words
    old_words: Ints  # word ids
    new_span: slice  # positions in the confirmed text
    unchanged_ratio: float  # of the words outside the replacement
    old_anchors: Ints  # per old word: its first aligned source position


def find_replacements(draft: Records, confirmed: Ints, word_features: Records) -> list[Replacement]:
    old = draft["word"].tolist()
    new = _normalize_inflections(confirmed, draft["word"], word_features)
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    equal_count = sum(
        end - start for operation, start, end, _, _ in opcodes if operation == "equal"
    )
    replacements = []
    for operation, start, end, first, last in opcodes:
        if (
            operation == "replace"
            and end - start <= MAX_OLD_LENGTH
            and last - first <= MAX_NEW_LENGTH
        ):
            aligned_tokens = [t for t in draft[start:end].tolist() if t[1] != UNALIGNED]
            source = np.unique(
                [i for _, low, high, _, _ in aligned_tokens for i in range(low, high + 1)]
            )
            context_length = max(len(old) - (end - start), len(new) - (last - first))
            unchanged_ratio = min(equal_count / context_length, 1) if context_length else 1
            words = draft["word"][start:end]
            replacements.append(
                Replacement(
                    source.astype(np.int32),
                    words,
                    slice(first, last),
                    unchanged_ratio,
                    draft["low"][start:end].astype(np.int32),
                )
            )
    return replacements


def _normalize_inflections(confirmed: Ints, drafted: Ints, word_features: Records) -> list[int]:
    """Return the word ids of `confirmed`, with changes of inflection reverted.

    An inserted word is replaced by a deleted word of `drafted` that has the same stem.
    """
    deleted = np.setdiff1d(drafted, confirmed).tolist()
    inserted = np.setdiff1d(confirmed, drafted).tolist()
    initials = word_features["letters"][:, 0]
    forms = {
        new: old
        for new, old in product(inserted, deleted)
        if initials[new] == initials[old] and has_same_stem(word_features, new, old)
    }
    return [forms.get(word, word) for word in confirmed.tolist()]


def compute_alignment_prior(
    replacements: list[Replacement], word_features: Records, source: Ints, target: Ints
) -> Floats:
    """Return an alignment prior for `replacements`, indexed by [source position, target position].

    It favors aligning each new target word with the source words of the words that it replaces.
    """
    prior = np.zeros((len(source), len(target)), np.float32)
    for replacement in replacements:
        source_content = word_features["content"][source[replacement.source], SOURCE]
        target_content = word_features["content"][target[replacement.new_span], TARGET]
        similarity = (1.05 - np.abs(source_content[:, None] - target_content)) ** 2
        scale = REPLACEMENT_PRIOR * replacement.unchanged_ratio**3 / max(similarity.size, 1) ** 0.5
        prior[replacement.source, replacement.new_span] = scale * similarity
        if len(replacement.old_words) == len(target_content) > 1:
            # Without counts for a new word, assume that the old words were replaced in order.
            for j, i in enumerate(replacement.old_anchors.tolist(), replacement.new_span.start):
                if i != UNALIGNED and word_features["rank"][target[j], TARGET] == UNRANKED:
                    prior[i, j] += REPLACEMENT_PRIOR * replacement.unchanged_ratio**3
    return prior


def separate_ordered_replacements(
    replacements: list[Replacement], source: Records, target: Records
) -> None:
    """Align `source` and `target` one-to-one within each word-for-word item of `replacements`.

    Symmetrization joins adjacent replaced words, which would make them a single term.
    """
    alignment = get_alignment_matrix(source, target)
    for replacement in replacements:
        rows, columns = replacement.old_anchors, np.arange(len(target))[replacement.new_span]
        is_one_to_one = len(columns) == len(rows) == len(set(rows.tolist()) - {UNALIGNED}) > 1
        if is_one_to_one and alignment[rows, columns].all():
            alignment[rows[:, None], columns] = np.eye(len(rows), dtype=np.bool_)
            set_alignment(source, target, alignment)


def find_learned_terms(
    replacements: list[Replacement], word_features: Records, source: Records, target: Records
) -> Iterator[int]:
    """Yield the `source` positions whose new translations in `replacements` are terms.

    `source` and `target` must be aligned.
    """
    for replacement in replacements:
        for i in replacement.source.tolist():
            aligned_words = target["word"][replacement.new_span][
                (target["low"][replacement.new_span] <= i)
                & (i <= target["high"][replacement.new_span])
            ]
            if _is_term_replacement(
                replacement, word_features, source["word"][i], aligned_words.tolist()
            ):
                yield i


def _is_term_replacement(
    replacement: Replacement, word_features: Records, word: int, aligned_words: list[int]
) -> bool:
    old = replacement.old_words.tolist()
    new = [
        new_word
        for new_word in aligned_words
        if not any(has_same_stem(word_features, new_word, old_word) for old_word in old)
    ]
    if not new:
        return False
    content = word_features["content"]
    weight = content[word, SOURCE] + content[old, TARGET].max() + content[new, TARGET].max()
    is_known = word_features["rank"][word, SOURCE] != UNRANKED
    if is_known and len(old) <= 2 and (word_features["rank"][new, TARGET] == UNRANKED).any():
        return UNSEEN_WORD_THRESHOLD.is_met(replacement.unchanged_ratio, weight)
    return any(
        threshold.is_met(replacement.unchanged_ratio, weight)
        for threshold in (SINGLE_EDIT_THRESHOLD, FEW_EDITS_THRESHOLD)
    )


def find_corrected_words(
    draft: Records, word_features: Records, source: Records, target: Records
) -> list[int]:
    """Return the `source` content words aligned to a content word that `draft` lacks."""
    content = word_features["content"]
    if is_truncated(draft, target, word_features):
        return []
    inserted = _mask_missing_words(target, draft, word_features)
    inserted &= target["low"] != UNALIGNED
    positions = (
        i for _, low, high, _, _ in target[inserted].tolist() for i in range(low, high + 1)
    )
    return [i for i in positions if content[source["word"][i], SOURCE] >= MIN_CONTENT]


def is_truncated(draft: Records, target: Records, word_features: Records) -> bool:
    """Check whether `target` omits too much of `draft` to align its new words reliably."""
    deleted_count = _mask_missing_words(draft, target, word_features).sum()
    inserted_count = _mask_missing_words(target, draft, word_features).sum()
    return bool(deleted_count > MAX_DELETION_RATIO * (inserted_count + 1))


def _mask_missing_words(tokens: Records, reference: Records, word_features: Records) -> Flags:
    is_content: Flags = word_features["content"][tokens["word"], TARGET] >= MIN_CONTENT
    return is_content & ~np.isin(tokens["word"], reference["word"])


def find_inserted_words(draft: Ints, confirmed: Ints) -> list[int]:
    """Return the positions of the words that `confirmed` has more often than `draft`."""
    surplus = Counter(confirmed.tolist()) - Counter(draft.tolist())
    return [j for j, word in enumerate(confirmed.tolist()) if word in surplus]
