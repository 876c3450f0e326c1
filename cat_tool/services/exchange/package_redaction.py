"""Removal of reference memory text and superseded translations from a package."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise

import msgspec
import regex

from cat_tool.core.languages import is_unspaced
from cat_tool.core.tagged import strip_codes
from cat_tool.drafting.stored_drafts import get_draft_details
from cat_tool.metrics.bands import classify_draft
from cat_tool.services.projects.lifecycle import Project
from cat_tool.tm.glossary import Glossary
from translations_db.packages.builder import ConfirmationText
from translations_db.project.ignored_issues import IgnoredIssueKey
from translations_db.project.version_history import VersionHistory
from translations_db.records.enums import HistoryAction, Origin, Role, Status
from translations_db.records.memory import Term
from translations_db.records.project import Segment

_WORD_PATTERN = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_DOCUMENT_ORIGINS = (Origin.IMPORTED, Origin.PSEUDO)


class Redactor:
    """Removes the drafts that a package must not disclose.

    It compares text, since a draft does not record which memory it came from. A match is allowed if
    the package already contains its text or `find_project_matches` returns it. A machine draft is
    allowed unless it contains a reference memory's term, or a word that later confirmations have
    removed from the project.
    """

    def __init__(
        self,
        project: Project,
        history: VersionHistory,
        all_segments: Sequence[Segment],
        sent_texts: Iterable[str],
        find_project_matches: Callable[[str], Collection[str]],
    ) -> None:
        self._sent_texts = set(map(strip_codes, sent_texts))
        self._find_project_matches = find_project_matches
        self._is_unspaced = is_unspaced(project.target_lang)
        current_texts = {text for segment in all_segments for text in list_current_texts(segment)}
        confirmed_texts = {
            change.target for change in history.changes if change.status.is_confirmed
        }
        self._superseded_texts = set(map(strip_codes, confirmed_texts - current_texts))
        if self._superseded_texts:
            self._superseded_texts -= set(map(strip_codes, current_texts))
        self._superseded_tokens = self._tokenize_texts(self._superseded_texts)
        if self._superseded_tokens:
            self._superseded_tokens -= self._tokenize_texts(map(strip_codes, current_texts))
        self._joined_ids = {
            change.segment_id for change in history.changes if change.action == HistoryAction.JOIN
        }
        reference_terms = [term for memory in project.references for term in memory.get_terms()]
        if reference_terms and project.memory:
            project_terms = {(term.source, term.target) for term in project.memory.get_terms()}
            reference_terms = [
                term for term in reference_terms if (term.source, term.target) not in project_terms
            ]
        self._reference_glossary = Glossary(
            reference_terms, project.source_lang, project.target_lang
        )

    def is_superseded(self, tagged_text: str) -> bool:
        return strip_codes(tagged_text) in self._superseded_texts

    def redact_segment(self, segment: Segment, with_drafts: bool, with_effort: bool) -> Segment:
        """Return `segment` without its disallowed drafts.

        `with_drafts` retains the allowed drafts of unconfirmed segments; `with_effort` retains
        those of edited segments.
        """
        draft = segment.draft
        if not draft:  # `details` may hold a withheld draft
            has_origin = segment.edited or segment.origin != Origin.WITHHELD
            origin = segment.origin if has_origin else None
            return segment._replace(origin=origin, first_draft=None, details=None)
        if has_authored_target(segment):
            is_needed = with_effort or (with_drafts and not segment.status.is_confirmed)
            is_retained = draft == segment.target or (is_needed and self._is_draft_allowed(segment))
            if not is_retained:
                return segment._replace(draft=None, first_draft=None, details=None)
            return segment if segment.first_draft == draft else segment._replace(first_draft=None)
        if with_drafts and draft == segment.target and self._is_draft_allowed(segment):
            return segment._replace(first_draft=draft)
        return segment._replace(
            target="",
            status=Status.NEW,
            edited=False,
            draft=None,
            origin=None,
            score=None,
            engine_version=None,
            first_draft=None,
            details=None,
        )

    def redact_confirmation(self, row: ConfirmationText, segment: Segment) -> ConfirmationText:
        if row.text not in (segment.target, segment.tm_target):
            row = row._replace(text="")
        is_machine = row.role != Role.REVIEWER and classify_draft(row.origin, row.score).is_machine
        if row.base and not self._is_text_allowed(row.base, segment, is_machine):
            row = row._replace(base=None)
        return row

    def _is_draft_allowed(self, segment: Segment) -> bool:
        is_machine = classify_draft(segment.origin, segment.score).is_machine
        return self._is_text_allowed(segment.draft or "", segment, is_machine)

    def _is_text_allowed(self, tagged_text: str, segment: Segment, is_machine: bool) -> bool:
        text, source = strip_codes(tagged_text), strip_codes(segment.source)
        if text in self._superseded_texts:
            return False
        if text in self._sent_texts:
            return True
        # A joined segment has the origin of its first part, whatever the second part was.
        if not is_machine or segment.id in self._joined_ids:
            return text in self._find_project_matches(segment.source)
        if get_draft_details(segment).uses_references:
            return False
        if self._superseded_tokens:
            translated_tokens = self._tokenize_texts([text]) - self._tokenize_texts([source])
            if not translated_tokens.isdisjoint(self._superseded_tokens):
                return False
        glossary = self._reference_glossary
        return not any(
            glossary.find_translation_spans(target, text)
            for hit in glossary.find_terms(source)
            for target in hit.targets
        )

    def _tokenize_texts(self, texts: Iterable[str]) -> set[str]:
        """Return the words of `texts`, or character bigrams for a script without spaces."""
        words = {word for text in texts for word in _WORD_PATTERN.findall(text.casefold())}
        if not self._is_unspaced:
            return words
        return {first + second for word in words for first, second in pairwise(word)}


def redact_ignored_issues(
    keys: Iterable[IgnoredIssueKey], sent_segments: Iterable[Segment], sent_terms: Iterable[Term]
) -> list[IgnoredIssueKey]:
    """Return the ignored-issue `keys` that disclose no additional text.

    Every word in a key's fingerprint must occur in its segment in `sent_segments` or in
    `sent_terms`.
    """
    segments = {segment.id: segment for segment in sent_segments}
    term_text = " ".join(f"{term.source} {term.target}" for term in sent_terms)
    term_words = set(_WORD_PATTERN.findall(term_text.casefold()))

    def is_sendable(segment: Segment, fingerprint: str) -> bool:
        text = f"{strip_codes(segment.source)} {strip_codes(segment.target)}".casefold()
        words = _WORD_PATTERN.findall(_get_quoted_text(fingerprint).casefold())
        return all(word in text or word in term_words for word in words)

    return [key for key in keys if is_sendable(segments[key[0]], key[2])]


def _get_quoted_text(fingerprint: str) -> str:
    """Join the string parameters of the JSON `fingerprint`. Return a `fingerprint` in storage
    format 1 unchanged.
    """
    try:
        _, *parameters = msgspec.json.decode(fingerprint, type=list[object])
    except ValueError:
        return fingerprint
    return " ".join(parameter for parameter in parameters if isinstance(parameter, str))


def has_authored_target(segment: Segment) -> bool:
    """Return whether `segment.target` was typed or imported, and is not a draft or an inserted
    match.
    """
    if not segment.edited:
        return segment.draft is None or segment.origin in _DOCUMENT_ORIGINS
    is_inserted_match = segment.score is not None and segment.target == segment.draft
    return not (is_inserted_match and segment.status is Status.DRAFT)


def list_current_texts(segment: Segment) -> list[str]:
    """Return the authored target of `segment` and its last confirmed text, where present."""
    return list(
        filter(None, (segment.target if has_authored_target(segment) else None, segment.tm_target))
    )
