"""Edit distances from drafts to confirmed texts. TER is slow, so results are stored."""

import unicodedata
from collections.abc import Callable

from rapidfuzz.distance import Levenshtein

from cat_tool.core.tagged import strip_codes
from cat_tool.core.word_diff import find_replacements
from translations_db.effort.measurements import EditMetrics, EffortRepository
from translations_db.project.store import ProjectFile

MAX_CORRECTION_LENGTH = 60  # characters; longer replacements are rewrites and do not recur
_BATCH_SIZE = 500


def compute_edit_metrics(
    base: str | None, text: str, first_draft: str | None = None
) -> EditMetrics:
    """Return the edit distances from `base` and `first_draft` to `text`, ignoring inline codes."""
    final_text = strip_codes(text)
    if base is None:
        return EditMetrics(len(final_text))
    # Imported lazily: a report with no unmeasured confirmations does not need sacrebleu.
    from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

    from cat_engine.scoring.hter import (
        count_edits,
        count_published_edits,
        split_unspaced_characters,
    )

    TercomTokenizer.__call__.cache_clear()  # it caches 65,536 texts that never recur
    draft = strip_codes(base)
    edit_counts = count_edits(draft, final_text)
    frozen_counts = (
        edit_counts
        if first_draft in (None, base)
        else count_edits(strip_codes(first_draft or ""), final_text)
    )
    return EditMetrics(
        len(final_text),
        *edit_counts,
        *count_published_edits(draft, final_text),
        Levenshtein.distance(draft, final_text),
        Levenshtein.distance(
            split_unspaced_characters(draft).split(), split_unspaced_characters(final_text).split()
        ),
        frozen_counts.edits,
        serialize_corrections(base, text),
    )


def serialize_corrections(base: str, text: str) -> str:
    """Return the `EditMetrics.corrections` value for the tagged texts `base` and `text`."""
    return "\n".join(_find_corrections(strip_codes(base), strip_codes(text)))


def measure_confirmations(project: ProjectFile, progress: Callable[[float], object]) -> None:
    """Compute and store the metrics of the unmeasured confirmations in `project`. No database
    lock is held while TER is computed.
    """
    with project.begin_read() as work:
        rows = work.get_repository(EffortRepository).list_unmeasured_confirmations()
    for start in range(0, len(rows), _BATCH_SIZE):
        metrics_by_id = {}
        for index, row in enumerate(rows[start : start + _BATCH_SIZE], start):
            progress(index / len(rows))
            metrics_by_id[row.id] = compute_edit_metrics(row.base, row.text, row.first_draft)
        with project.begin_write() as work:
            work.get_repository(EffortRepository).store_edit_metrics(metrics_by_id)


def _find_corrections(draft: str, final_text: str) -> list[str]:
    """Return the distinct word replacements from `draft` to `final_text` as "old<TAB>new", after
    NFC normalization.
    """
    draft, final_text = (unicodedata.normalize("NFC", text) for text in (draft, final_text))
    pairs = (
        [" ".join(phrase.split()) for phrase in change]
        for change in find_replacements(draft, final_text)
        if all(
            len(phrase) <= MAX_CORRECTION_LENGTH and any(map(str.isalpha, phrase))
            for phrase in change
        )
    )
    return list(dict.fromkeys("\t".join(pair) for pair in pairs))
