"""Morphological evidence from the trained corpus, computed on demand and cached.

Nothing here depends on adaptation units, so learning and forgetting never invalidate a cache.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from cat_engine.model import Model
from cat_engine.text.corpus import UNALIGNED
from cat_engine.text.tokens import TokenKind
from cat_engine.text.vocabulary import SOURCE, TARGET, Vocabulary
from cat_engine.text.word_forms import SuffixRule, differs_only_in_ending

SAMPLE_SIZE = 60  # occurrences per source word
MAX_ANALOGY_RANK = 5000  # rarer source words are aligned unreliably
MAX_CLASS_SUFFIX_LENGTH = 5
MIN_CLASS_COUNT, MAX_CLASS_COUNT = 40, 1000  # occurrences
MAX_NEIGHBOR_SAMPLE_SIZE = 4000
MIN_CORPUS_SIZE = 20_000  # target words
MIN_TYPICAL_ASSOCIATION, MIN_TYPICAL_SHARE, MIN_TYPICAL_COUNT = 5, 0.05, 10
MAX_FUNCTION_CONTENT = 0.25
ENDING_LENGTH = 2
SMOOTHING_COUNT = 0.5


class _NeighborCounts(NamedTuple):
    counts: Counter[str]  # by function word, or by "-" and the ending of a content word
    total: int


class CorpusStatistics:
    def __init__(self, model: Model, vocabulary: Vocabulary) -> None:
        self._table = model.phrase_table
        self._vocabulary = vocabulary
        self._words = vocabulary.words[: vocabulary.trained_size]  # sorted, after reserved ids
        self._word_features = model.word_features
        self.count_translations = lru_cache(1 << 15)(self._count_translations)
        self.list_analogies = lru_cache(64)(self._list_analogies)
        self.find_usual_source = lru_cache(256)(self._find_most_frequent_source)
        self._count_neighbors = lru_cache(1024)(self._count_neighbors_uncached)

    def find_word_id(self, word: str) -> int | None:
        """Return the id of `word` if the trained corpus has it."""
        word_id = self._vocabulary.find_word_id(word)
        return word_id if word_id is not None and word_id < len(self._words) else None

    def list_target_words(self, prefix: str) -> list[str]:
        """Return the words of the trained targets that start with `prefix`."""
        span = _find_prefix_range(self._words, prefix)
        return list(compress(self._words[span], self._target_counts[span]))

    def count_target_word(self, word: str) -> int:
        word_id = self.find_word_id(word)
        return 0 if word_id is None else int(self._target_counts[word_id])

    def is_function_word(self, word: str) -> bool:
        word_id = self.find_word_id(word)
        return word_id is not None and word.isalpha() and not self._is_content_word[word_id]

    @property
    def is_large(self) -> bool:
        """Whether the corpus has the `MIN_CORPUS_SIZE` target tokens that agreement requires."""
        return len(self._target_text) >= MIN_CORPUS_SIZE

    def is_primary_rule(self, rule: SuffixRule) -> bool:
        """Check that `rule` adds or removes the source language's most productive suffix letter."""
        shorter, longer = sorted(rule, key=len)
        return len(shorter) < len(longer) and longer[-1] == self._primary_letter

    def is_determiner(self, word: str) -> bool:
        """Return whether `word` is a function word that predicts the next content word's ending."""
        return self.is_function_word(word) and any(
            neighbor_class.startswith("-")
            for neighbor_class in self._list_frequent_classes(self._count_neighbors(word, 1))
        )

    def find_determiner(self, word: str) -> str | None:
        """Return the function word most associated with the position before `word` or its class."""
        return self._find_determiner(self._count_neighbors(word, -1))

    def compute_association(self, word: str, neighbor: str, offset: int) -> float:
        """Return the observed-to-expected frequency ratio of `neighbor` at `offset` from `word`.

        A rare `word` backs off to all words with its suffix. A `neighbor` that is a content word
        backs off to all words with its ending. Without counts, the ratio is near 1.
        """
        counts = self._count_neighbors(word, offset)
        return self._compute_ratio(counts, self._get_class(neighbor))

    def _compute_ratio(self, neighbors: _NeighborCounts, neighbor_class: str) -> float:
        expected = neighbors.total * self._class_frequencies.get(neighbor_class, 0.0)
        return (neighbors.counts[neighbor_class] + SMOOTHING_COUNT) / (expected + SMOOTHING_COUNT)

    def _list_frequent_classes(self, neighbors: _NeighborCounts) -> list[str]:
        min_count = max(MIN_TYPICAL_SHARE * neighbors.total, MIN_TYPICAL_COUNT)
        return [
            neighbor_class
            for neighbor_class, count in neighbors.counts.most_common(20)
            if count >= min_count
            and self._compute_ratio(neighbors, neighbor_class) >= MIN_TYPICAL_ASSOCIATION
        ]

    def _find_determiner(self, neighbors: _NeighborCounts) -> str | None:
        return next(filter(self.is_function_word, self._list_frequent_classes(neighbors)), None)

    def _count_translations(self, word: str) -> Counter[str]:
        """Count the content words aligned to a sample of the occurrences of the source `word`."""
        if (word_id := self.find_word_id(word)) is None:
            return Counter()
        (source, target, live), (positions, offsets) = self._table.corpus, self._table.suffix_array
        positions = positions[offsets[word_id] : offsets[word_id + 1]]
        positions = positions[:: len(positions) // SAMPLE_SIZE + 1]
        positions = positions[source.tokens["low"][positions] != UNALIGNED]
        sentences = np.searchsorted(source.starts, positions, "right") - 1
        positions, starts = positions[live[sentences]], target.starts[sentences[live[sentences]]]
        first, last = (
            target.tokens["word"][starts + source.tokens[end][positions]] for end in ("low", "high")
        )
        content = self._word_features["content"][:, TARGET]
        word_ids = np.where(content[first] >= content[last], first, last)
        return Counter(self._words[target_id] for target_id in word_ids.tolist())

    def _find_most_frequent_source(self, word: str) -> str:
        """Return the source phrase most often aligned to the target `word`, or ""."""
        source, target, _ = self._table.corpus
        if (word_id := self.find_word_id(word)) is None:
            return ""
        positions = np.flatnonzero(self._target_text == word_id)
        positions = positions[:: len(positions) // (4 * SAMPLE_SIZE) + 1]
        starts = source.starts[np.searchsorted(target.starts, positions, "right") - 1].tolist()
        counts = Counter(
            " ".join(self._words[k] for k in source.tokens["word"][start + low : start + high + 1])
            for start, (_, low, high, _, _) in zip(
                starts, target.tokens[positions].tolist(), strict=True
            )
            if low != UNALIGNED
        )
        return max(counts, key=counts.__getitem__, default="")

    def _list_analogies(self, rule: SuffixRule) -> list[tuple[str, str]]:
        """Return the translations of the source word pairs that `rule` relates."""
        analogies = []
        for word in self._frequent_source_words:
            form = rule.apply_to_word(word)
            if not form or not (form_translations := self.count_translations(form)):
                continue
            for translation, _ in self.count_translations(word).most_common(1):
                analogies += [
                    (translation, form_translation)
                    for form_translation, _ in form_translations.most_common(3)
                    if differs_only_in_ending(translation, form_translation)
                    and (translation, form_translation) != (word, form)
                ][:1]
        return analogies

    def _count_neighbors_uncached(self, word: str, offset: int) -> _NeighborCounts:
        """Count the word classes at `offset` from `word`.

        If `word` has too few occurrences, back off to its longest suffix with sufficient counts.
        """
        neighbors = _NeighborCounts(Counter(), 0)
        for word_ids in self._iterate_groups(word):
            if self._target_counts[word_ids].sum() >= max(MIN_CLASS_COUNT, neighbors.total + 1):
                neighbors = self._count_group_neighbors(word_ids, offset)
                # A word that occurs only in a few fixed phrases does not show its determiner.
                if (
                    offset > 0
                    or neighbors.total > MAX_CLASS_COUNT
                    or self._find_determiner(neighbors)
                ):
                    break
        return neighbors

    def _iterate_groups(self, word: str) -> Iterator[list[int]]:
        """Yield the id of `word`, then content word ids per suffix of `word`, longest first."""
        if (word_id := self.find_word_id(word)) is not None:
            yield [word_id]
        if not self.is_function_word(word):
            reversed_words, word_ids = self._content_words_by_suffix
            for length in range(MAX_CLASS_SUFFIX_LENGTH, 0, -1):
                yield word_ids[_find_prefix_range(reversed_words, word[::-1][:length])]

    def _count_group_neighbors(self, word_ids: list[int], offset: int) -> _NeighborCounts:
        is_member = np.zeros(len(self._words), np.bool_)
        is_member[word_ids] = True
        positions = np.flatnonzero(is_member.take(self._target_text))
        positions = positions[:: len(positions) // MAX_NEIGHBOR_SAMPLE_SIZE + 1]
        neighbor_ids = self._target_text.take(positions + offset, mode="clip").tolist()
        return _NeighborCounts(Counter(map(self._get_class_by_id, neighbor_ids)), len(positions))

    def _get_class(self, word: str) -> str:
        word_id = self.find_word_id(word)
        return "-" + word[-ENDING_LENGTH:] if word_id is None else self._get_class_by_id(word_id)

    def _get_class_by_id(self, word_id: int) -> str:
        word = self._words[word_id]
        return "-" + word[-ENDING_LENGTH:] if self._is_content_word[word_id] else word

    @cached_property
    def _frequent_source_words(self) -> list[str]:
        ranks = self._word_features["rank"][: len(self._words), SOURCE]
        return list(compress(self._words, ranks < MAX_ANALOGY_RANK))

    @cached_property
    def _primary_letter(self) -> str:
        words = set(self._frequent_source_words)
        counts = Counter(word[-1] for word in self._frequent_source_words if word[:-1] in words)
        return max(counts, key=counts.__getitem__, default="")

    @cached_property
    def _target_text(self) -> np.ndarray:
        return np.ascontiguousarray(self._table.corpus.target.tokens["word"])

    @cached_property
    def _target_counts(self) -> np.ndarray:
        return np.bincount(self._target_text, minlength=len(self._words))

    @cached_property
    def _is_content_word(self) -> list[bool]:
        features = self._word_features[: len(self._words)]
        is_content = features["content"][:, TARGET] > MAX_FUNCTION_CONTENT
        return list((is_content & (features["kind"] == TokenKind.WORD)).tolist())

    @cached_property
    def _content_words_by_suffix(self) -> tuple[list[str], list[int]]:
        """The reversed content words of the targets in sorted order, and their ids."""
        entries = sorted(
            (self._words[word_id][::-1], word_id)
            for word_id in np.flatnonzero(self._target_counts).tolist()
            if self._is_content_word[word_id]
        )
        return [word for word, _ in entries], [word_id for _, word_id in entries]

    @cached_property
    def _class_frequencies(self) -> dict[str, float]:
        counts: Counter[str] = Counter()
        for word_id, count in enumerate(self._target_counts.tolist()):
            if count:
                counts[self._get_class_by_id(word_id)] += count
        return {key: count / len(self._target_text) for key, count in counts.items()}


def _find_prefix_range(sorted_words: list[str], prefix: str) -> slice:
    return slice(*(bisect_left(sorted_words, key) for key in (prefix, prefix + "\U0010ffff")))
