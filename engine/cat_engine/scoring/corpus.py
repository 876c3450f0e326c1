"""Corpus-level BLEU, chrF, TER and METEOR, with paired significance tests."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from cat_engine.scoring.hter import UNSPACED_CHARACTER, split_unspaced_characters
from cat_engine.scoring.meteor import Meteor, MeteorStatistics

RESAMPLE_COUNT = 1000
_BATCH_SIZE = 100  # segments per progress report

Statistics = dict[str, NDArray[np.float64]]  # per metric: one row of counts per segment
ProgressCallback = Callable[[float], None]


class Scores(NamedTuple):
    """Metric scores from 0 to 100. TER can exceed 100, and is the only metric where lower is
    better.
    """

    bleu: float
    chrf: float
    ter: float
    meteor: float
    signature: str


class Difference(NamedTuple):
    """The second system's score minus the first system's score, with a 95% confidence interval."""

    change: float
    low: float
    high: float
    p_value: float


class Scorer:
    """Scores drafts against `references`: one or more sets, each with one line per draft."""

    def __init__(self, references: Sequence[Sequence[str]], language: str = "en") -> None:
        text = "".join("".join(references[0]).split())
        self._is_unspaced = 3 * len(UNSPACED_CHARACTER.findall(text)) > len(text)
        self._references = [self._preprocess_lines(lines) for lines in references]
        self._sacrebleu = {"bleu": BLEU(force=True), "chrf": CHRF(), "ter": TER()}
        self._meteor = Meteor(language)

    def compute_statistics(
        self, drafts: Sequence[str], progress: ProgressCallback | None = None
    ) -> Statistics:
        drafts = self._preprocess_lines(drafts)
        rows: dict[str, list[Sequence[float]]] = {name: [] for name in (*self._sacrebleu, "meteor")}
        for start in range(0, len(drafts), _BATCH_SIZE):
            batch = drafts[start : start + _BATCH_SIZE]
            references = [lines[start : start + _BATCH_SIZE] for lines in self._references]
            for name, metric in self._sacrebleu.items():
                # Resampling needs per-segment statistics, which have no public sacrebleu API.
                rows[name] += metric._extract_corpus_statistics(batch, references)
            rows["meteor"] += map(
                self._meteor.compute_statistics, batch, zip(*references, strict=True), strict=True
            )
            if progress:
                progress((start + len(batch)) / len(drafts))
        return {name: np.array(counts, dtype=np.float64) for name, counts in rows.items()}

    def compute_scores(self, statistics: Statistics) -> Scores:
        signatures = [
            f"{name}|{metric.get_signature()}" for name, metric in self._sacrebleu.items()
        ]
        signatures.append(f"meteor|{self._meteor.signature}")
        if self._is_unspaced:
            signatures.append("spaceless:characters")
        scores = {
            name: self._compute_score(name, rows.sum(axis=0)) for name, rows in statistics.items()
        }
        return Scores(**scores, signature=" ".join(signatures))

    def compare_systems(self, first: Statistics, second: Statistics) -> dict[str, Difference]:
        """Compare `first` and `second` by paired bootstrap resampling (Koehn 2004).

        The p-values are two-sided.
        """
        random_generator = np.random.default_rng(12345)
        size = len(first["bleu"])

        def compute_differences(weights: NDArray[np.int64]) -> list[float]:
            return [
                self._compute_score(name, weights @ second[name])
                - self._compute_score(name, weights @ rows)
                for name, rows in first.items()
            ]

        observed = np.array(compute_differences(np.ones(size, dtype=np.int64)))
        samples = (random_generator.integers(size, size=size) for _ in range(RESAMPLE_COUNT))
        resampled = np.array(
            [compute_differences(np.bincount(sample, minlength=size)) for sample in samples]
        )
        extreme_counts = (abs(resampled - resampled.mean(axis=0)) >= abs(observed)).sum(axis=0)
        low, high = np.percentile(resampled, [2.5, 97.5], axis=0)
        columns = np.column_stack(
            [observed, low, high, (extreme_counts + 1) / (RESAMPLE_COUNT + 1)]
        )
        return {name: Difference(*row) for name, row in zip(first, columns.tolist(), strict=True)}

    def _preprocess_lines(self, lines: Sequence[str]) -> Sequence[str]:
        return [split_unspaced_characters(line) for line in lines] if self._is_unspaced else lines

    def _compute_score(self, name: str, sums: NDArray[np.float64]) -> float:
        if name == "meteor":
            return MeteorStatistics(*sums).compute_score()
        return float(self._sacrebleu[name]._compute_score_from_stats(sums.tolist()).score)


def score_corpus(
    drafts: Sequence[str], references: Sequence[Sequence[str]], language: str = "en"
) -> Scores:
    scorer = Scorer(references, language)
    return scorer.compute_scores(scorer.compute_statistics(drafts))
