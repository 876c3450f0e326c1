"""Automatic MT scores of drafts, from files or from a project."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cat_engine.scoring.corpus import Difference, Scorer, Scores
from cat_engine.scoring.hter import split_unspaced_characters
from cat_tool.core.errors import InvalidInputError, LimitExceededError, NotFoundError
from cat_tool.core.languages import get_primary_language, normalize_language_code
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.tagged import strip_codes
from cat_tool.filters.memories.parallel import read_aligned_lines

if TYPE_CHECKING:
    from translations_db.project.store import ProjectFile

MAX_LINE_WORDS = 2000
METRIC_LABELS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "meteor": "METEOR"}


def serialize_scores(scores: Scores) -> dict[str, Any]:
    return {
        "bleu": scores.bleu,
        "chrf": scores.chrf,
        "ter": scores.ter,
        "meteor": scores.meteor,
        "signature": scores.signature,
    }


def serialize_difference(difference: Difference) -> dict[str, float]:
    return dict(zip(("change", "low", "high", "p_value"), difference, strict=True))


class ScoreReport(NamedTuple):
    segment_count: int
    scores: Scores
    baseline: Scores | None = None
    differences: dict[str, Difference] | None = None  # draft minus baseline, by metric
    warning_message: str = ""

    def describe_difference(self, metric: str) -> str:
        """Format the difference from the baseline in `metric`, with its p-value."""
        if not self.differences:
            return ""
        change, _, _, p_value = self.differences[metric]
        is_better = change < 0 if metric == "ter" else change > 0
        label = "no clear difference" if p_value >= 0.05 else "better" if is_better else "worse"
        return f"{label} ({change:+.1f}, p = {p_value:.3f})"


def score_files(
    drafts: Path,
    references: Sequence[Path],
    baseline: Path | None = None,
    language: str | None = None,
    encoding: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> ScoreReport:
    """Score the file `drafts` against the line-aligned files `references`.

    If `language` is None, METEOR uses the English stemmer.
    """
    language = language and normalize_language_code(language)
    paths = [drafts, *filter(None, [baseline]), *references]
    texts = read_aligned_lines(paths, language, encoding)
    if not any(line.strip() for text in texts for line in text):
        raise InvalidInputError(tr("{}: has no text").format(drafts))
    for path, text in zip(paths, texts, strict=True):
        _validate_line_lengths(path, text)
    draft_lines, *reference_texts = texts
    baseline_lines = reference_texts.pop(0) if baseline else None
    report = _score_drafts(draft_lines, reference_texts, baseline_lines, language or "en", progress)
    return report._replace(warning_message=_get_normalization_warning(paths, texts))


def score_project(
    project: ProjectFile, progress: ProgressCallback = ignore_progress
) -> ScoreReport:
    """Score the displayed drafts of `project` against its confirmed targets.

    The baseline is each segment's `first_draft`.
    """
    from translations_db.records.project import PROTECTED_ORIGINS

    rows = [
        [strip_codes(text) for text in (row.draft, row.first_draft or row.draft, row.target)]
        for row in project.list_segments()
        if row.status.is_confirmed and row.draft and row.origin not in PROTECTED_ORIGINS
    ]
    if not rows:
        message = tr("{}: no segment with a draft has been confirmed yet")
        raise NotFoundError(message.format(project.name))
    drafts, first_drafts, references = zip(*rows, strict=True)
    return _score_drafts(drafts, [references], first_drafts, project.target_lang, progress)


def _score_drafts(
    drafts: Sequence[str],
    references: Sequence[Sequence[str]],
    baseline: Sequence[str] | None,
    language: str,
    progress: ProgressCallback,
) -> ScoreReport:
    scorer = Scorer(references, get_primary_language(language))
    counts = scorer.compute_statistics(
        drafts, lambda fraction: progress(tr("Scoring the drafts"), fraction)
    )
    if baseline is None:
        return ScoreReport(len(drafts), scorer.compute_scores(counts))
    baseline_counts = scorer.compute_statistics(
        baseline, lambda fraction: progress(tr("Scoring the baseline"), fraction)
    )
    differences = scorer.compare_systems(baseline_counts, counts)
    return ScoreReport(
        len(drafts),
        scorer.compute_scores(counts),
        scorer.compute_scores(baseline_counts),
        differences,
    )


def _validate_line_lengths(path: Path, lines: list[str]) -> None:
    for line_number, line in enumerate(lines, 1):
        if (
            len(line) > MAX_LINE_WORDS
            and len(split_unspaced_characters(line).split()) > MAX_LINE_WORDS
        ):
            message = tr("{}, line {}: has over {:,} words; expected one segment per line")
            raise LimitExceededError(message.format(path, line_number, MAX_LINE_WORDS))


def _get_normalization_warning(paths: Sequence[Path], texts: Sequence[list[str]]) -> str:
    """Return a warning for the first non-NFC line in `texts`, the contents of `paths`.

    The lines are not normalized, so that the scores match those of sacrebleu.
    """
    for path, text in zip(paths, texts, strict=True):
        for line_number, line in enumerate(text, 1):
            if not unicodedata.is_normalized("NFC", line):
                return tr(
                    "{}, line {}: has decomposed accents (combining characters). "
                    "As in sacrebleu, such words differ from the same words in Unicode's NFC"
                ).format(path, line_number)
    return ""
