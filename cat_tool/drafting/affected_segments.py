"""Finds the segments whose drafts a confirmation may change."""

from collections.abc import Sequence

from cat_engine.drafts import AlignmentPoint, Span
from cat_engine.matching.similarity import WORD_PATTERN, MatchAnalyzer, find_word_spans
from cat_engine.morphology.source_forms import are_possible_forms, create_stemmer
from cat_engine.text.word_forms import MIN_STEM_LENGTH
from cat_tool.core.word_diff import find_inserted_spans
from cat_tool.tm.match_finder import AlignFunction, project_spans

_MIN_SIMILARITY = 0.7  # word overlap at which the engine repairs a fuzzy match


def find_affected_indexes(
    source: str,
    draft: str,
    target: str,
    candidates: Sequence[str],
    align: AlignFunction,
    analyzer: MatchAnalyzer,
) -> list[int]:
    """Return the indexes of the `candidates` that contain the lemma of a `source` word whose
    translation differs between `draft` and `target`, or whose stem overlap with `source` reaches
    `_MIN_SIMILARITY`.
    """
    spans = _find_corrected_spans(source, draft, target, align)
    corrected_text = " ".join(source[start:end] for start, end in spans)
    forms = _find_other_forms(corrected_text, candidates, analyzer)
    corrected_stems = set(analyzer.encode_text(" ".join([corrected_text, *forms])))
    source_stems = set(analyzer.encode_text(source))
    indexes = []
    for index, candidate in enumerate(candidates):
        candidate_stems = set(analyzer.encode_text(candidate))
        min_overlap = _MIN_SIMILARITY * max(len(candidate_stems), len(source_stems))
        if candidate_stems & corrected_stems or len(candidate_stems & source_stems) >= min_overlap:
            indexes.append(index)
    return indexes


def _find_other_forms(text: str, candidates: Sequence[str], analyzer: MatchAnalyzer) -> set[str]:
    """Return the words of `candidates` that may be inflected forms of a word in `text`, and to
    which the engine may therefore propagate a correction.
    """
    words = set(WORD_PATTERN.findall(text.lower()))
    prefixes = tuple(word[:MIN_STEM_LENGTH] for word in words)
    get_stem = create_stemmer(analyzer)
    chunks = " ".join(set(" ".join(candidates).lower().split()))
    return {
        form
        for form in WORD_PATTERN.findall(chunks)
        if form.startswith(prefixes) and any(are_possible_forms(form, w, get_stem) for w in words)
    }


def _find_corrected_spans(source: str, draft: str, target: str, align: AlignFunction) -> list[Span]:
    """Return the spans of `source` aligned with words that differ between `draft` and `target`."""
    spans: list[Span] = []
    for old, new in (draft, target), (target, draft):
        if changed_spans := find_inserted_spans(old, new):
            alignment = align(source, new)
            source_spans = project_spans(
                changed_spans, [AlignmentPoint(b, a) for a, b in alignment]
            )
            # An unaligned change may belong to any source word.
            spans += source_spans or find_word_spans(source)
    return spans
