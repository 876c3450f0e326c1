"""The pipeline stage that requests base drafts from the selected MT engine."""

from dataclasses import dataclass, replace

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.tagged import serialize_tagged_text, strip_codes
from cat_tool.drafting.chunking import has_words, is_within_decoder_limit, split_text
from cat_tool.drafting.engine_api import BaseDraft, Capability, TermConstraint, TranslationRequest
from cat_tool.drafting.engine_host import EngineHost
from cat_tool.drafting.plan import Chunk
from cat_tool.drafting.request_builder import RequestBuilder
from cat_tool.drafting.word_translations import WordTranslationStore

_MIN_RETRY_LENGTH = 300  # characters; splitting a shorter failed source does not help
_MAX_ALTERNATIVE_COUNT = 7  # each costs one phrase-based search
_MAX_FALSE_FRIEND_LENGTH = 3  # a source word this short may occur in the target by coincidence


@dataclass(frozen=True, kw_only=True)
class BaseDrafter:
    """Requests the base drafts for the chunks of one segment."""

    host: EngineHost
    capabilities: Capability
    builder: RequestBuilder
    word_translations: WordTranslationStore
    is_small_memory: bool
    previous_source: str | None
    cancellation: CancellationToken

    def draft_chunks(
        self, request: TranslationRequest, offset: int = 0, tagged_source: str = ""
    ) -> list[Chunk] | None:
        """Return the chunks of `request` with their base drafts, splitting the source as needed.

        Return None if any chunk has no base draft, because a partly drafted segment would be
        attributed to the wrong engine.
        """
        source = request.source
        if is_within_decoder_limit(source):
            chunk = self.draft_chunk(request, offset, tagged_source)
            if chunk.request.base_draft or not has_words(source):
                return [chunk]
            if not chunk.base_result and len(source) < _MIN_RETRY_LENGTH:
                return None
        term_spans = [term.span for term in request.terms]
        spans = split_text(source, request.language_pair.source, term_spans)
        if len(spans) < 2:
            return None
        chunks: list[Chunk] = []
        for start, end in spans:
            chunk_request = self.builder.build_request(
                source[start:end], is_small_memory=self.is_small_memory
            )
            if (subchunks := self.draft_chunks(chunk_request, offset + start)) is None:
                return None
            chunks += subchunks
        return chunks

    def draft_chunk(
        self, request: TranslationRequest, offset: int, tagged_source: str = ""
    ) -> Chunk:
        """Translate `request` with the base engine, and return it as the chunk at `offset`.

        The chunk's `request.base_draft` is set only if the translation is not blank and is within
        the decoder's length limit.
        """
        span = offset, offset + len(request.source)
        if self.is_small_memory:
            self.word_translations.collect_translations(request.source, self.cancellation)
        engine_request = self.builder.apply_capabilities(
            request, self.capabilities, self.previous_source
        )
        if is_tagged := Capability.INLINE_CODES in self.capabilities:
            engine_request = replace(
                engine_request, source=tagged_source or serialize_tagged_text([request.source])
            )
        result = self.host.translate_segment(engine_request, self.cancellation)
        text = strip_codes(result.text) if is_tagged else result.text
        if not text.strip():
            return Chunk(span, request)
        if not is_within_decoder_limit(text):
            return Chunk(span, request, result)
        entries = request.dictionary_entries
        if Capability.DICTIONARY not in self.capabilities:
            # Prefer the engine's in-context translation to the dictionary's first sense.
            entries = [entry for entry in entries if _is_untranslated(request.source, entry, text)]
        base_draft = BaseDraft(text, self.host.factory.base_draft_weight)
        alternatives = [
            base_draft._replace(text=alternative)
            for alternative in result.alternatives[:_MAX_ALTERNATIVE_COUNT]
            if alternative.strip() and is_within_decoder_limit(alternative)
        ]
        request = replace(request, dictionary_entries=entries, base_draft=base_draft)
        return Chunk(span, request, result, [base_draft, *alternatives], self.is_small_memory)


def _is_untranslated(source: str, entry: TermConstraint, draft: str) -> bool:
    word = source[slice(*entry.span)]
    return len(word) > _MAX_FALSE_FRIEND_LENGTH and word in draft
