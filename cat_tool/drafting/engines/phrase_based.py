"""The phrase-based engine, which is the default engine and also adapts the drafts of base
engines.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from cat_engine.drafts import DecoderConstraints, Pair, PhraseConstraint
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.messages import tr
from cat_tool.drafting.dictionary import freedict
from cat_tool.drafting.engine_api import (
    BaseDraft,
    Capability,
    EngineFactory,
    TermConstraint,
    TermKind,
    TranslationRequest,
    TranslationResult,
)

if TYPE_CHECKING:
    from cat_engine.engine import Engine

_NO_BASE_DRAFT = BaseDraft("", 0)


class PhraseBasedEngine:
    capabilities = (
        Capability.TERMS
        | Capability.DICTIONARY
        | Capability.PREFIX
        | Capability.BASE_DRAFT
        | Capability.ALIGNMENT
    )

    def __init__(self, get_model: Callable[[], Engine], beam_size: int | None = None) -> None:
        self._get_model = get_model
        self._beam_size = beam_size

    def translate_segment(
        self, request: TranslationRequest, cancellation: CancellationToken
    ) -> TranslationResult:
        cancellation.raise_if_cancelled()
        model, base_draft = self._get_model(), request.base_draft or _NO_BASE_DRAFT
        constraints = DecoderConstraints(
            _convert_terms(term for term in request.terms if term.kind is TermKind.REQUIRED),
            _convert_terms(request.dictionary_entries),
            base_draft.text,
            base_draft.weight,
        )
        if request.is_completion or request.target_prefix:
            draft = model.complete(request.source, request.target_prefix, constraints)
        else:
            draft = model.translate(request.source, constraints, self._beam_size)
        return TranslationResult(
            text=draft.text,
            model_version=model.version,
            alignment=draft.alignment,
            low_confidence_spans=draft.low_confidence_spans,
        )

    def learn_units(self, units: Sequence[Pair]) -> None:
        for unit in units:
            self._get_model().learn(unit)

    def forget_units(self, unit_ids: Sequence[int]) -> None:
        for unit_id in unit_ids:
            self._get_model().forget(unit_id)

    def release_resources(self) -> None:
        """Do nothing: the provider of `get_model` owns the model."""


def _convert_terms(terms: Iterable[TermConstraint]) -> list[PhraseConstraint]:
    return [PhraseConstraint(term.span, term.target, term.is_inflected) for term in terms]


FACTORY = EngineFactory(
    engine_id="phrase",
    display_name=tr("My memory"),
    description=tr(
        "Builds drafts from phrases of your own translations, and needs nothing else. "
        "While the memory is small, a dictionary can fill in the words that it lacks."
    ),
    create_engine=lambda _, services: PhraseBasedEngine(services.get_phrase_model),
    check_availability=lambda settings: freedict.get_dictionary_name(settings, required=False),
    is_pretrained=False,
    accepts_dictionary=True,
)
