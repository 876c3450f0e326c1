"""METEOR with the parameters of Banerjee and Lavie (2005): exact and stem matches, no synonyms."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import Stemmer
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

ALPHA = 0.9  # the weight of recall against precision
BETA = 3.0  # the exponent of the fragmentation penalty
GAMMA = 0.5  # the maximum fragmentation penalty


class MeteorStatistics(NamedTuple):
    matches: float
    chunks: float  # runs of matches that are adjacent on both sides
    draft_words: float
    reference_words: float

    def compute_score(self) -> float:
        if not self.matches:
            return 0.0
        mean = self.matches / (ALPHA * self.reference_words + (1 - ALPHA) * self.draft_words)
        return float(100 * mean * (1 - GAMMA * (self.chunks / self.matches) ** BETA))


class Meteor:
    def __init__(self, language: str) -> None:
        self._tokenize = Tokenizer13a()  # type: ignore[no-untyped-call]
        try:
            self._stemmer = Stemmer.Stemmer(language)
        except KeyError:
            self._stemmer = None
        stages = f"exact+stem|stem:snowball-{language}" if self._stemmer else "exact"
        self.signature = (
            f"variant:banerjee-lavie-2005|match:{stages}|case:lc|tok:13a"
            f"|alpha:{ALPHA}|beta:{BETA}|gamma:{GAMMA}"
        )

    def compute_statistics(self, draft: str, references: Sequence[str]) -> MeteorStatistics:
        """Return the summable statistics of `draft` against the best of `references`."""
        words = self._split_words(draft)
        return max(
            (self._count_matches(words, self._split_words(text)) for text in references),
            key=MeteorStatistics.compute_score,
        )

    def _split_words(self, text: str) -> list[str]:
        return str(self._tokenize(text.lower())).split()

    def _count_matches(self, draft: list[str], reference: list[str]) -> MeteorStatistics:
        alignment: dict[int, int] = {}
        _align_equal_words(draft, reference, alignment)
        if self._stemmer:
            _align_equal_words(
                self._stemmer.stemWords(draft), self._stemmer.stemWords(reference), alignment
            )
        chunks = sum(alignment.get(i - 1) != j - 1 for i, j in alignment.items())
        return MeteorStatistics(len(alignment), chunks, len(draft), len(reference))


def _align_equal_words(draft: list[str], reference: list[str], alignment: dict[int, int]) -> None:
    """Add the equal unaligned words of `draft` and `reference` to `alignment`.

    The longest runs are added first, to minimize the chunk count.
    """
    aligned_positions = set(alignment.values())
    positions = defaultdict(list)
    for j, word in enumerate(reference):
        positions[word].append(j)
    runs: dict[tuple[int, int], int] = {}  # the length of the run that starts at each pair
    for i in reversed(range(len(draft))):
        for j in positions[draft[i]]:
            runs[i, j] = runs.get((i + 1, j + 1), 0) + 1
    for i, j in reversed(runs):  # propagate each run's full length to all its pairs
        runs[i, j] = runs.get((i - 1, j - 1), runs[i, j])
    for i, j in sorted(runs, key=lambda pair: (-runs[pair], abs(pair[0] - pair[1]), pair)):
        if i not in alignment and j not in aligned_positions:
            alignment[i] = j
            aligned_positions.add(j)
