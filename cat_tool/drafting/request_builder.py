"""Builds a `TranslationRequest` from the glossaries, the dictionary and the memories."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cat_tool.core.errors import UserError, format_error
from cat_tool.core.futures import Task, start_task
from cat_tool.core.tagged import serialize_tagged_text, strip_codes
from cat_tool.drafting.engine_api import (
    Capability,
    DocumentContext,
    FuzzyMatch,
    LanguagePair,
    TermConstraint,
    TermKind,
    TranslationRequest,
)
from cat_tool.tm.match_finder import MatchFinder
from translations_db.memory.protocols import ReadableMemory

if TYPE_CHECKING:
    from cat_tool.drafting.dictionary.index import Dictionary
    from cat_tool.tm.glossary import Glossary, TermHit


class RequestBuilder:
    """Builds translation requests.

    If a dictionary lookup fails, it sets `error_message` and returns no entries.
    """

    def __init__(
        self,
        memories: Sequence[ReadableMemory],
        match_finder: MatchFinder,
        dictionary_path: str,
        *,
        requires_dictionary: bool,
        blocking: bool,
    ) -> None:
        self.error_message = ""
        self.reference_use_count = 0  # terms and matches taken from reference memories
        self.language_pair = LanguagePair(memories[0].source_lang, memories[0].target_lang)
        self._memories = memories
        self._match_finder = match_finder
        self._dictionary_path = dictionary_path
        self._requires_dictionary = requires_dictionary
        self._blocking = blocking
        self._terms_revisions: list[int] = []
        self._reference_targets: set[str] = set()
        self._glossary: Glossary | None = None
        self._dictionary_task: Task[Dictionary | None] | None = None

    def build_request(self, source: str, *, is_small_memory: bool) -> TranslationRequest:
        """Return the request for the plain text `source`, with terms and dictionary entries."""
        uses_dictionary = is_small_memory or self._requires_dictionary or self._dictionary_path
        return TranslationRequest(
            source=source,
            language_pair=self.language_pair,
            terms=list(self.find_terms(source)),
            dictionary_entries=self.find_dictionary_entries(source) if uses_dictionary else (),
        )

    def apply_capabilities(
        self, request: TranslationRequest, capabilities: Capability, previous_source: str | None
    ) -> TranslationRequest:
        """Return `request` with only the optional fields that `capabilities` supports populated."""
        if Capability.TERMS not in capabilities:
            request = replace(request, terms=())
        if Capability.DICTIONARY not in capabilities:
            request = replace(request, dictionary_entries=())
        if Capability.PREFIX not in capabilities:
            request = replace(request, target_prefix="")
        if Capability.MATCHES in capabilities:
            matches = self._match_finder.find_matches(serialize_tagged_text([request.source]), None)
            self.reference_use_count += sum(bool(match.memory_name) for match in matches)
            request = replace(
                request,
                matches=[
                    FuzzyMatch(strip_codes(match.source), strip_codes(match.target), match.score)
                    for match in matches
                ],
            )
        if Capability.CONTEXT in capabilities and previous_source:
            match = self._match_finder.find_draft_match(previous_source, None)
            self.reference_use_count += bool(match and match.memory_name)
            context = DocumentContext(
                strip_codes(previous_source), strip_codes(match.adapted_target) if match else ""
            )
            request = replace(request, context=context)
        return request

    def find_terms(self, source: str) -> Iterator[TermConstraint]:
        for hit in glossary.find_terms(source) if (glossary := self._load_glossary()) else ():
            for target in hit.targets[:1]:
                self.reference_use_count += target in self._reference_targets
                yield TermConstraint(hit.span, target, TermKind.REQUIRED, hit.is_inflected)
            for target in hit.forbidden:
                yield TermConstraint(hit.span, target, TermKind.FORBIDDEN, hit.is_inflected)

    def find_dictionary_entries(self, source: str) -> list[TermConstraint]:
        """Return the first sense of each headword in `source` as a `PREFERRED` term."""
        return [
            TermConstraint(hit.span, hit.targets[0], TermKind.PREFERRED, hit.is_inflected)
            for hit in self.search_dictionary(source)
            if hit.targets
        ]

    def search_dictionary(self, source: str) -> list[TermHit]:
        self._dictionary_task = self._dictionary_task or start_task(self._open_dictionary)
        try:
            dictionary = self._dictionary_task.get_result(blocking=self._blocking)
            return dictionary.find_entries(source) if dictionary else []
        except (UserError, OSError) as error:
            self.error_message = format_error(error)
            return []

    def close(self) -> None:
        task = self._dictionary_task
        if task and task.done() and not task.exception() and (dictionary := task.result()):
            dictionary.close()

    def _load_glossary(self) -> Glossary | None:
        revisions = [memory.get_terms_revision() for memory in self._memories]
        if revisions != self._terms_revisions:
            self._terms_revisions, self._glossary = revisions, None
            project_terms = self._memories[0].get_terms()
            reference_terms = [term for memory in self._memories[1:] for term in memory.get_terms()]
            project_entries = {(term.source, term.target) for term in project_terms}
            self._reference_targets = {
                term.target
                for term in reference_terms
                if (term.source, term.target) not in project_entries
            }
            if terms := [*project_terms, *reference_terms]:
                from cat_tool.tm.glossary import Glossary

                self._glossary = Glossary(terms, *self.language_pair)
        return self._glossary

    def _open_dictionary(self) -> Dictionary | None:
        from cat_tool.drafting.dictionary.index import open_dictionary

        required = self._requires_dictionary and not self._memories[0].get_counts().term_count
        return open_dictionary(self._dictionary_path, *self.language_pair, required=required)
