"""QA checks of negation, terminology, untranslated text, length and reading speed."""

from collections.abc import Iterator

from cat_engine.text.negation_words import WEAK_NEGATORS
from cat_engine.text.tokens import TokenKind, tokenize_text
from cat_tool.core.languages import get_primary_language, is_east_asian
from cat_tool.core.meaning import find_negation_defect
from cat_tool.core.number_comparison import mask_spans
from cat_tool.core.tagged import strip_codes
from cat_tool.qa.issues import CheckInput, QAIssue, create_issue

# Spaces count. An East Asian character carries about twice the information.
MAX_CHARS_PER_SECOND, MAX_EAST_ASIAN_CHARS_PER_SECOND = 21, 12
_MAX_LISTED_TARGETS = 5


def check_negation(check_input: CheckInput) -> Iterator[QAIssue]:
    source, target = check_input.source, check_input.target
    languages = check_input.source_lang, check_input.target_lang
    if not (defect := find_negation_defect(source, target, *languages)):
        return
    if defect.source_spans:
        yield create_issue("negation-missing", source[slice(*defect.source_spans[0])])
        return
    weak_spans = [
        span for span in defect.target_spans if target[slice(*span)].lower() in WEAK_NEGATORS
    ]
    defect = find_negation_defect(source, mask_spans(target, weak_spans), *languages)
    if defect and defect.target_spans:
        yield create_issue("negation-extra", target[slice(*defect.target_spans[0])])


def check_terms(check_input: CheckInput) -> Iterator[QAIssue]:
    glossary = check_input.glossary
    hits = {hit.source: hit for hit in glossary.find_terms(check_input.source)}.values()
    spans_by_hit = [
        [
            span
            for target in hit.targets
            for span in glossary.find_translation_spans(target, check_input.target)
        ]
        for hit in hits
    ]
    approved_spans = [span for spans in spans_by_hit for span in spans]
    for hit, spans in zip(hits, spans_by_hit, strict=True):
        used_variants = [
            variant
            for variant in hit.forbidden
            if any(
                not any(
                    approved_start <= start and end <= approved_end
                    for approved_start, approved_end in approved_spans
                )
                for start, end in glossary.find_translation_spans(
                    variant, check_input.target, strict=True
                )
            )
        ]
        listed_targets = hit.targets[:_MAX_LISTED_TARGETS]
        omitted_count = len(hit.targets) - len(listed_targets)
        if used_variants:
            yield create_issue(
                "term-forbidden", used_variants[0], hit.source, omitted_count, *listed_targets
            )
        elif hit.targets and not spans:
            yield create_issue("term-missing", hit.source, omitted_count, *listed_targets)


def check_untranslated(check_input: CheckInput) -> Iterator[QAIssue]:
    """Yield an issue if `check_input.target` equals `check_input.source`, unless the text is a
    name, code or URL.
    """
    if check_input.source.split() != check_input.target.split():
        return
    if get_primary_language(check_input.source_lang) == get_primary_language(
        check_input.target_lang
    ):
        return
    tokens = tokenize_text(check_input.source)
    words = [
        token.text
        for token in tokens
        if token.kind in (TokenKind.WORD, TokenKind.UNSPACED) and token.text.isalpha()
    ]
    common_words = [word for word in words if word[1:] == word[1:].lower() and len(word) > 1]
    is_approved_term = any(
        check_input.target.strip() in hit.targets
        for hit in check_input.glossary.find_terms(check_input.source)
    )
    if common_words and not is_approved_term:
        yield create_issue("target-copied")


def check_length(check_input: CheckInput) -> Iterator[QAIssue]:
    max_length = check_input.segment.max_length
    if max_length and (length := len(strip_codes(check_input.segment.target))) > max_length:
        yield create_issue("length-exceeded", length, max_length)


def check_reading_speed(check_input: CheckInput) -> Iterator[QAIssue]:
    if not (seconds := check_input.segment.duration_seconds) or seconds < 0:
        return
    max_speed = (
        MAX_EAST_ASIAN_CHARS_PER_SECOND
        if is_east_asian(check_input.target_lang)
        else MAX_CHARS_PER_SECOND
    )
    length, max_length = len(check_input.target.replace("\n", "")), int(seconds * max_speed)
    if length > max_length:
        yield create_issue("reading-speed-exceeded", length, f"{seconds:.3g}", max_length)
