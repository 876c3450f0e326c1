"""Postprocessing for all engines: repetition and number repair, localization, defect spans."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from cat_engine.drafts import AlignmentPoint, Span
from cat_engine.text.tokens import PLACEHOLDER
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.localization import SCALE_WORD, find_source_literals, localize_target
from cat_tool.core.meaning import DefectKind, MeaningDefect, find_meaning_defects
from cat_tool.core.text_edits import EditedText, TextEdit
from cat_tool.drafting.engine_api import (
    MTEngine,
    TermConstraint,
    TranslationRequest,
    TranslationResult,
)

_TRAILING_NUMBER = regex.compile(r"(?r)\d[\d.,/]*$")
_WORD = regex.compile(r"\S+")
_MYRIAD = regex.compile(r"\d\s?[万萬亿億만억]")
_CONTEXT_LENGTH = 12  # source characters around a dropped word, whose translations are marked


def postprocess_result(request: TranslationRequest, result: TranslationResult) -> TranslationResult:
    """Repair and localize the plain text of `result`, and add low-confidence spans.

    `request.target_prefix` is never edited. The alignment and spans are mapped to the edited
    text.
    """
    defects = find_meaning_defects(request.source, result.text, *request.language_pair)
    for create_repair in _remove_repetitions, _restore_number:
        if edits := [edit for defect in defects for edit in create_repair(request, result, defect)]:
            result = _apply_edits(request, result, edits)
            defects = find_meaning_defects(request.source, result.text, *request.language_pair)
    localization = localize_target(request.source, result.text, *request.language_pair)
    spans = [span for defect in defects for span in _locate_defect(defect, result)]
    if spans := spans + localization.ambiguous_spans:
        result = replace(result, low_confidence_spans=[*result.low_confidence_spans, *spans])
    return (
        _apply_edits(request, result, localization.edits) if spans or localization.edits else result
    )


def complete_localized_prefix(
    engine: MTEngine, request: TranslationRequest, cancellation: CancellationToken
) -> TranslationResult:
    """Complete `request.target_prefix`, whose numbers may be in source or target format.

    Localize `request.source` first, because the decoder matches typed numbers against it.
    """
    prefix = request.target_prefix
    partial_number = match[0] if (match := _TRAILING_NUMBER.search(prefix)) else ""
    edits = [
        TextEdit(literal.span, literal.localized_text)
        for literal in find_source_literals(request.source, *request.language_pair)
        if literal.text not in prefix
        and (
            literal.localized_text.startswith(partial_number)
            or not literal.text.startswith(partial_number)
        )
    ]
    source = EditedText(request.source, edits)
    localized_request = replace(
        request,
        source=source.text,
        terms=_shift_terms(request.terms, source),
        dictionary_entries=_shift_terms(request.dictionary_entries, source),
    )
    result = engine.translate_segment(localized_request, cancellation)
    alignment = [
        AlignmentPoint(source.to_original_span(point.source), point.target)
        for point in result.alignment
    ]
    return postprocess_result(request, replace(result, alignment=alignment))


def _shift_terms(terms: Sequence[TermConstraint], source: EditedText) -> list[TermConstraint]:
    return [term._replace(span=source.to_edited_span(term.span)) for term in terms]


def _remove_repetitions(
    request: TranslationRequest, result: TranslationResult, defect: MeaningDefect
) -> list[TextEdit]:
    if defect.kind is not DefectKind.LOOP:
        return []
    edits = [TextEdit(span, "") for span in defect.target_spans]
    text = EditedText(result.text, edits).text
    # Different source words can have one translation, so a repetition may be needed.
    kinds_before, kinds_after = (
        {defect.kind for defect in find_meaning_defects(request.source, t, *request.language_pair)}
        for t in (result.text, text)
    )
    has_placeholders = len(PLACEHOLDER.findall(text)) >= len(PLACEHOLDER.findall(request.source))
    return edits if has_placeholders and kinds_after <= kinds_before else []


def _restore_number(
    request: TranslationRequest, result: TranslationResult, defect: MeaningDefect
) -> list[TextEdit]:
    """Return the edit that restores the single changed number of `defect` in `result`.

    Return no edit if the number was rescaled, as in "3 billion" to "3.000 millones".
    """
    if (
        defect.kind is not DefectKind.NUMBER
        or not len(defect.source_spans) == len(defect.target_spans) == 1
        or SCALE_WORD.match(request.source, defect.source_spans[0][1])
        or SCALE_WORD.match(result.text, defect.target_spans[0][1])
        or _MYRIAD.search(request.source + result.text)
    ):
        return []
    return [TextEdit(defect.target_spans[0], request.source[slice(*defect.source_spans[0])])]


def _locate_defect(defect: MeaningDefect, result: TranslationResult) -> Iterable[Span]:
    """Return the target spans of `defect`, or all word spans of `result` if it has no location."""
    return (
        defect.target_spans
        or [
            point.target
            for start, end in defect.source_spans
            for point in result.alignment
            if point.source[0] < end + _CONTEXT_LENGTH and start < point.source[1]
        ]
        or [word.span() for word in _WORD.finditer(result.text)]
    )


def _apply_edits(
    request: TranslationRequest, result: TranslationResult, edits: Sequence[TextEdit]
) -> TranslationResult:
    prefix_length = len(request.target_prefix)
    target = EditedText(result.text, (edit for edit in edits if edit.span[0] >= prefix_length))
    points = (
        AlignmentPoint(point.source, target.to_edited_span(point.target))
        for point in result.alignment
    )
    return replace(
        result,
        text=target.text,
        alignment=[point for point in points if point.target[0] < point.target[1]],
        low_confidence_spans=list(
            _merge_spans(map(target.to_edited_span, result.low_confidence_spans))
        ),
    )


def _merge_spans(spans: Iterable[Span]) -> Iterator[Span]:
    """Yield `spans` in order, without empty spans and overlaps."""
    previous_end = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if max(start, previous_end) < end:
            yield max(start, previous_end), end
            previous_end = end
