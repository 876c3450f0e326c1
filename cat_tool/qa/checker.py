"""Run all QA checks on a segment."""

from collections.abc import Collection

from cat_tool.core.tag_validation import CodeInfoMap
from cat_tool.core.tagged import TagKind, parse_tagged_text, strip_codes
from cat_tool.qa import content, literals, typography
from cat_tool.qa.issues import OBJECT_REPLACEMENT, CheckFunction, CheckInput, QAIssue, create_issue
from cat_tool.qa.spelling import SpellChecker
from cat_tool.tm.glossary import Glossary
from translations_db.records.project import Segment

CHECKS: tuple[CheckFunction, ...] = (
    literals.check_tags,
    literals.check_placeholders,
    literals.check_numbers,
    literals.check_signs,
    content.check_negation,
    content.check_terms,
    content.check_untranslated,
    content.check_length,
    content.check_reading_speed,
    typography.check_spacing,
    typography.check_final_punctuation,
    typography.check_doubled_words,
)

# Occurs in the context of gettext plural forms, which share one source.
_PLURAL_FORM_MARKER = "plural form"

IgnoredIssueKey = tuple[str, str, str]


def get_issue_key(segment_id: str, issue: QAIssue) -> IgnoredIssueKey:
    """Return the key that marks `issue` as ignored in `segment_id`. The key includes the issue's
    parameters.
    """
    return segment_id, issue.check_id, issue.fingerprint


class QAChecker:
    """Run the QA checks for one language pair, omitting the issues in `ignored_keys`."""

    def __init__(
        self,
        source_lang: str,
        target_lang: str,
        glossary: Glossary | None = None,
        ignored_keys: Collection[IgnoredIssueKey] = (),
    ) -> None:
        self._languages = source_lang, target_lang
        self.glossary = glossary or Glossary((), source_lang, target_lang)
        self.ignored_keys = set(ignored_keys)

    def check_segment(
        self,
        segment: Segment,
        reference_segment: Segment | None = None,
        spell_checker: SpellChecker | None = None,
    ) -> list[QAIssue]:
        """Return the issues of `segment`, errors first; a locked segment has none.

        `reference_segment` is the first confirmed segment with the same source.
        """
        if segment.locked:
            return []
        source, target = (
            get_checkable_text(text, segment.tags) for text in (segment.source, segment.target)
        )
        if not source.strip():
            return []
        if not strip_codes(segment.target).strip() and strip_codes(segment.source).strip():
            issues = [create_issue("target-empty")]
        else:
            check_input = CheckInput(
                segment, source, target or OBJECT_REPLACEMENT, *self._languages, self.glossary
            )
            issues = [issue for check in CHECKS for issue in check(check_input)]
            issues += _check_consistency(segment, reference_segment)
            issues += _check_spelling(check_input, spell_checker) if spell_checker else ()
        active_issues = [
            issue for issue in issues if get_issue_key(segment.id, issue) not in self.ignored_keys
        ]
        return sorted(active_issues, key=lambda issue: issue.severity != "error")


def get_checkable_text(tagged_text: str, code_infos: CodeInfoMap) -> str:
    """Strip paired tags from `tagged_text`; replace placeholders with a newline or U+FFFC.

    The replacement prevents the adjacent words from being concatenated.
    """
    if "<" not in tagged_text:
        return tagged_text
    text = ""
    for piece in parse_tagged_text(tagged_text):
        if isinstance(piece, str):
            text += piece
        elif piece.kind is TagKind.PLACEHOLDER:
            is_line_break = piece.number in code_infos and code_infos[piece.number].separates_words
            text += "\n" if is_line_break else OBJECT_REPLACEMENT
    return text


def _check_consistency(segment: Segment, reference_segment: Segment | None) -> list[QAIssue]:
    if (
        reference_segment is None
        or reference_segment.id == segment.id
        or reference_segment.target == segment.target
    ):
        return []
    if (
        segment.context != reference_segment.context
        and _PLURAL_FORM_MARKER in segment.context + reference_segment.context
    ):
        return []
    return [create_issue("target-inconsistent", strip_codes(reference_segment.target))]


def _check_spelling(check_input: CheckInput, spell_checker: SpellChecker) -> list[QAIssue]:
    spans = spell_checker.find_misspellings(
        check_input.target, check_input.source, check_input.glossary
    )
    words = dict.fromkeys(check_input.target[start:end] for start, end in spans)
    return [create_issue("word-misspelled", word) for word in words]
