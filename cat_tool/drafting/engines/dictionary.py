"""Direct translation: each glossary term or dictionary headword is replaced in source order."""

from collections.abc import Callable, Sequence

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.messages import tr
from cat_tool.drafting.dictionary import freedict
from cat_tool.drafting.engine_api import (
    Capability,
    EngineFactory,
    TermConstraint,
    TermKind,
    TranslationRequest,
    TranslationResult,
)


class DictionaryEngine:
    capabilities = Capability.TERMS | Capability.DICTIONARY

    def __init__(self, find_entries: Callable[[str], Sequence[TermConstraint]]) -> None:
        self._find_entries = find_entries

    def translate_segment(
        self, request: TranslationRequest, cancellation: CancellationToken
    ) -> TranslationResult:
        cancellation.raise_if_cancelled()
        terms = [term for term in request.terms if term.kind is TermKind.REQUIRED]
        entries = [
            entry
            for entry in request.dictionary_entries
            if not any(
                term.span[0] < entry.span[1] and entry.span[0] < term.span[1] for term in terms
            )
        ]
        if not (terms or entries):
            return TranslationResult(text="")
        source, offset = request.source, 0
        pieces: list[str] = []
        for (start, end), target, *_ in sorted([*terms, *entries], key=lambda term: term.span):
            capitalized = target[0].upper() + target[1:] if source[start].isupper() else target
            pieces += source[offset:start], capitalized
            offset = end
        return TranslationResult(text="".join(pieces) + source[offset:])

    def translate_words(self, words: Sequence[str]) -> Sequence[str]:
        return [entries[0].target if entries else "" for entries in map(self._find_entries, words)]

    def release_resources(self) -> None:
        """Do nothing: the pipeline owns the dictionary."""


FACTORY = EngineFactory(
    engine_id="dictionary",
    display_name=tr("A dictionary"),
    description=tr("Rough drafts, word by word, from a FreeDict dictionary or a glossary."),
    create_engine=lambda _, services: DictionaryEngine(services.find_dictionary_entries),
    check_availability=lambda settings: freedict.get_dictionary_name(settings, required=True),
    base_draft_weight=0.5,
    is_pretrained=False,
    accepts_dictionary=True,
    requires_dictionary=True,
)
