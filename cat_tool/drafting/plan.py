"""The last pipeline stages: adaptation by the phrase-based engine, and tag projection."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import UNSET

from cat_engine.drafts import Span
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.separator_spaces import (
    SpacedText,
    remove_separator_spaces,
    to_unspaced_alignment,
)
from cat_tool.core.tag_projection import project_tags
from cat_tool.core.tag_validation import get_tag_error_messages
from cat_tool.core.tagged import strip_codes
from cat_tool.drafting.engine_api import BaseDraft, MTEngine, TranslationRequest, TranslationResult
from cat_tool.drafting.messages import DraftResult
from cat_tool.drafting.postprocessing import postprocess_result
from cat_tool.drafting.registry import DEFAULT_ENGINE_ID
from cat_tool.drafting.reranking import select_adaptation


class Chunk(NamedTuple):
    span: Span  # in the segment's plain text
    request: TranslationRequest  # for the adaptation stage
    base_result: TranslationResult | None = None
    nbest_list: Sequence[BaseDraft] = ()  # starts with `request.base_draft`
    is_small_memory: bool = True

    def adapt_base_draft(
        self, adapter: MTEngine, cancellation: CancellationToken
    ) -> TranslationResult:
        if len(self.nbest_list) > 1:
            return select_adaptation(
                adapter,
                self.request,
                self.nbest_list,
                cancellation,
                is_small_memory=self.is_small_memory,
            )
        return postprocess_result(
            self.request, adapter.translate_segment(self.request, cancellation)
        )


class TranslationPlan(NamedTuple):
    """The input of adaptation. It refers to no shared state, so any thread can run it."""

    source: SpacedText
    chunks: Sequence[Chunk]
    uses_references: bool = False

    def create_draft(self, adapter: MTEngine, cancellation: CancellationToken) -> DraftResult:
        result = self.merge_results(
            [chunk.adapt_base_draft(adapter, cancellation) for chunk in self.chunks]
        )
        base_result = next(
            (chunk.base_result for chunk in self.chunks if chunk.request.base_draft), None
        )
        origin, model_version = DEFAULT_ENGINE_ID, result.model_version
        if base_result and not self._is_draft_discarded(result, base_result):
            origin = base_result.engine_id
            model_version += f"+{base_result.model_version}" if base_result.model_version else ""
        target = remove_separator_spaces(self._project_tags(result, base_result), self.source)
        alignment = to_unspaced_alignment(result.alignment, self.source, target)
        low_confidence_spans = [
            target.to_unspaced_span(span) for span in result.low_confidence_spans
        ]
        return DraftResult(
            target.text,
            origin,
            None,
            model_version,
            alignment,
            low_confidence_spans,
            self.uses_references or UNSET,
        )

    def merge_results(self, results: Sequence[TranslationResult]) -> TranslationResult:
        if len(results) == 1:
            return results[0]
        from cat_tool.drafting.chunking import join_results  # imports numba

        spans = [chunk.span for chunk in self.chunks]
        language = self.chunks[0].request.language_pair.target
        return join_results(strip_codes(self.source.text), spans, results, language)

    def _is_draft_discarded(
        self, result: TranslationResult, base_result: TranslationResult
    ) -> bool:
        """Return whether `result` copies the source text although `base_result` translates it."""
        source_words = strip_codes(self.source.text).casefold().split()
        return result.text.casefold().split() == source_words and (
            base_result.text.casefold().split() != self.chunks[0].request.source.casefold().split()
        )

    def _project_tags(
        self, result: TranslationResult, base_result: TranslationResult | None
    ) -> str:
        """Return the text of `result` with the tags of the source segment.

        Reuse the tags of `base_result` if they are valid and adaptation did not change its text.
        """
        tagged_target = base_result.text if base_result else result.text
        has_engine_tags = tagged_target != result.text and strip_codes(tagged_target) == result.text
        if has_engine_tags and not get_tag_error_messages(self.source.text, tagged_target):
            return tagged_target
        return project_tags(self.source.text, result.text, result.alignment)
