"""The drafting pipeline: memory lookup, base engine, adaptation and tag projection."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from cat_engine.drafts import AlignmentPoint
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import LimitExceededError, UserError, format_error
from cat_tool.core.futures import BusyError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.separator_spaces import insert_separator_spaces, remove_separator_spaces
from cat_tool.core.tag_projection import project_remaining_tags
from cat_tool.core.tagged import strip_codes
from cat_tool.drafting.engine_api import EngineServices, MTEngine, TranslationResult
from cat_tool.drafting.engine_host import EngineHost
from cat_tool.drafting.engine_manager import EngineManager
from cat_tool.drafting.messages import MAX_TEXT_LENGTH, DraftResult
from cat_tool.drafting.plan import Chunk, TranslationPlan
from cat_tool.drafting.postprocessing import complete_localized_prefix
from cat_tool.drafting.quality.observations import add_draft_feedback
from cat_tool.drafting.quality.review import DraftReviewer, convert_match
from cat_tool.drafting.registry import DEFAULT_ENGINE_ID, NO_ENGINE_ID, get_factory
from cat_tool.drafting.request_builder import RequestBuilder
from cat_tool.drafting.settings import (
    DEFAULT_MIN_MATCH_SCORE,
    PipelineConfig,
    build_engine_settings,
)
from cat_tool.drafting.word_translations import SMALL_MEMORY_UNIT_COUNT, WordTranslationStore
from cat_tool.tm.indexed_memory import IndexedMemory
from cat_tool.tm.match_finder import MatchFinder
from cat_tool.tm.records import Match
from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.records.memory import UnitUpdate

if TYPE_CHECKING:
    from cat_tool.drafting.base_drafts import BaseDrafter

_MAX_RECENT_DRAFTS = 1000


class TranslationPipeline:
    """Drafts a segment from a memory match, or else with the selected MT engine.

    Not thread-safe. Unless `blocking`, methods raise `BusyError` instead of waiting for a build.
    """

    def __init__(
        self,
        config: PipelineConfig,
        *,
        blocking: bool = True,
        progress: ProgressCallback = ignore_progress,
        keep_alive: Callable[[], None] = lambda: None,
    ) -> None:
        self._resources = ExitStack()
        self._blocking = blocking
        self._reference_error = ""
        self._recent_drafts: deque[tuple[str, DraftResult]] = deque(maxlen=_MAX_RECENT_DRAFTS)
        self._chunk_cache: dict[object, Sequence[Chunk]] = {}
        self.memory = self._resources.enter_context(SQLiteMemoryReader(config.memory_directory))
        memories = self._open_memories(config)
        self.match_finder = MatchFinder(memories, self._try_align_texts, config.target_lang)
        factory = get_factory(config.selection.engine_id)
        self.builder = RequestBuilder(
            [indexed_memory.memory for indexed_memory in memories],
            self.match_finder,
            config.selection.dictionary_path,
            requires_dictionary=factory.requires_dictionary,
            blocking=blocking,
        )
        self._resources.callback(self.builder.close)
        services = EngineServices(
            memory_directory=self.memory.directory,
            find_dictionary_entries=self.builder.find_dictionary_entries,
            get_phrase_model=lambda: self.engine_manager.get_live_engine().engine,
        )

        def create_engine(engine_id: str) -> MTEngine:
            factory = get_factory(engine_id)
            language_pair = self.builder.language_pair
            if config.target_lang:  # the project's variant, such as pt-BR with a pt memory
                language_pair = language_pair._replace(target=config.target_lang)
            settings = build_engine_settings(factory, config.selection, language_pair)
            return factory.create_engine(settings, services)

        self._adapter = create_engine(DEFAULT_ENGINE_ID)
        self.engine_host: EngineHost | None = None
        self.word_translations = WordTranslationStore(self.memory.directory)
        self._is_mt_enabled = factory.engine_id != NO_ENGINE_ID
        self._min_match_score = config.selection.min_match_score
        if self._min_match_score is None and not self._is_mt_enabled:
            self._min_match_score = DEFAULT_MIN_MATCH_SCORE
        if factory.engine_id not in (DEFAULT_ENGINE_ID, NO_ENGINE_ID):
            self.engine_host = EngineHost(
                factory, lambda: create_engine(factory.engine_id), self.memory, keep_alive
            )
            self._resources.callback(self.engine_host.close)
            self.word_translations.set_translator(
                factory.engine_id, self.engine_host.translate_words
            )
        self.engine_manager: EngineManager = self._resources.enter_context(
            closing(EngineManager(self.memory, self.word_translations, blocking, progress))
        )
        self.reviewer = DraftReviewer(
            self.memory, self.match_finder, config.selection, self.engine_manager.get_live_engine
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def warning_message(self) -> str:
        if (
            message := (self.engine_host and self.engine_host.error_message)
            or self.builder.error_message
        ):
            return tr("{}. Falling back to the phrase-based engine.").format(message)
        return self._reference_error

    def draft_segment(
        self,
        source: str,
        previous_source: str | None = None,
        cancellation: CancellationToken | None = None,
    ) -> DraftResult:
        cancellation = cancellation or CancellationToken()
        plan = self.plan_draft(source, previous_source, cancellation)
        if isinstance(plan, DraftResult):
            return plan
        draft = self.reviewer.review_draft(source, plan.create_draft(self._adapter, cancellation))
        self._recent_drafts.appendleft((source, draft))
        return draft

    def add_recent_draft(self, update: UnitUpdate) -> UnitUpdate:
        """Return `update` with the feedback on the latest draft of its source, if there is one."""
        draft = next(
            (draft for source, draft in self._recent_drafts if source == update.source), None
        )
        return add_draft_feedback(update, draft, self.memory.target_lang) if draft else update

    def plan_draft(
        self, source: str, previous_source: str | None, cancellation: CancellationToken
    ) -> DraftResult | TranslationPlan:
        """Return a finished draft if `source` is blank or has a memory match, else a plan.

        The `TranslationPlan` contains the output of all stages before adaptation.
        """
        text = strip_codes(source)
        if len(text) > MAX_TEXT_LENGTH:
            message = tr("segment length exceeds the drafting limit of {:,} characters")
            raise LimitExceededError(message.format(MAX_TEXT_LENGTH))
        if not text.strip():
            return DraftResult(source, DEFAULT_ENGINE_ID if self._is_mt_enabled else NO_ENGINE_ID)
        if match := self.find_draft_match(source, previous_source):
            return convert_match(match)
        if not self._is_mt_enabled:
            return DraftResult("", NO_ENGINE_ID)
        spaced_source = insert_separator_spaces(source)
        drafter = self._create_base_drafter(previous_source, cancellation)
        reference_use_count = self.builder.reference_use_count
        chunks = self._create_chunks(spaced_source.text, drafter)
        uses_references = self.builder.reference_use_count > reference_use_count
        return TranslationPlan(spaced_source, chunks, uses_references)

    def complete_prefix(
        self, source: str, prefix: str, previous_source: str | None, cancellation: CancellationToken
    ) -> str:
        """Return a tagged translation of `source` that starts with exactly `prefix`."""
        match = self.find_draft_match(source, None)
        if match and match.adapted_target.startswith(prefix):
            return match.adapted_target
        if not self._is_mt_enabled:
            targets = (
                match.adapted_target for match in self.match_finder.find_matches(source, None)
            )
            return next((target for target in targets if target.startswith(prefix)), prefix)
        spaced_source = insert_separator_spaces(source)
        tagged_prefix = insert_separator_spaces(prefix).text
        plain_prefix = strip_codes(tagged_prefix)
        drafter = self._create_base_drafter(previous_source, cancellation)
        # Splitting a long segment calls the engine for every chunk: too slow for each keystroke.
        key = source, previous_source, self.memory.get_revision(), self.memory.get_terms_revision()
        chunks = self._chunk_cache.get(key) or self._create_chunks(
            spaced_source.text, drafter, plain_prefix
        )
        self._chunk_cache = {key: chunks} if len(chunks) > 1 else {}
        if len(chunks) > 1:
            results = self._complete_chunks(chunks, plain_prefix, drafter, cancellation)
        else:
            results = [complete_localized_prefix(self._adapter, chunks[0].request, cancellation)]
        result = TranslationPlan(spaced_source, chunks).merge_results(results)
        text = plain_prefix + result.text[len(plain_prefix) :]  # preserve the prefix's case
        tagged_target = project_remaining_tags(
            spaced_source.text, tagged_prefix, text, result.alignment
        )
        return (
            prefix
            + remove_separator_spaces(tagged_target[len(tagged_prefix) :], spaced_source).text
        )

    def find_draft_match(self, source: str, previous_source: str | None) -> Match | None:
        """Return the memory match for `source` after `previous_source` that is used as the draft
        regardless of MT quality, or None.
        """
        match = self.match_finder.find_draft_match(source, previous_source)
        if match or self._min_match_score is None:
            return match
        return self.match_finder.find_fuzzy_match(source, self._min_match_score)

    def _open_memories(self, config: PipelineConfig) -> list[IndexedMemory]:
        memories = [IndexedMemory(self.memory, read_only=False, blocking=self._blocking)]
        for directory in config.reference_directories:
            try:
                reference = self._resources.enter_context(SQLiteMemoryReader(directory))
            except OSError as error:
                message = tr("Skipped a reference memory: {}")
                self._reference_error = message.format(format_error(error))
            else:
                memories.append(IndexedMemory(reference, read_only=True, blocking=self._blocking))
        return memories

    def is_memory_small(self) -> bool:
        return (
            self.engine_manager.get_live_engine().build_record.unit_count < SMALL_MEMORY_UNIT_COUNT
        )

    def _create_base_drafter(
        self, previous_source: str | None, cancellation: CancellationToken
    ) -> BaseDrafter | None:
        if self.engine_host is None:
            return None
        is_small_memory = self.is_memory_small()
        if (capabilities := self.engine_host.get_capabilities(blocking=self._blocking)) is None:
            return None
        from cat_tool.drafting.base_drafts import BaseDrafter  # imports numba

        return BaseDrafter(
            host=self.engine_host,
            capabilities=capabilities,
            builder=self.builder,
            word_translations=self.word_translations,
            is_small_memory=is_small_memory,
            previous_source=previous_source,
            cancellation=cancellation,
        )

    def _create_chunks(
        self, tagged_source: str, drafter: BaseDrafter | None, prefix: str | None = None
    ) -> Sequence[Chunk]:
        text = strip_codes(tagged_source)
        request = self.builder.build_request(text, is_small_memory=self.is_memory_small())
        if prefix is not None:
            request = replace(request, target_prefix=prefix, is_completion=True)
        chunks = drafter.draft_chunks(request, 0, tagged_source) if drafter else None
        return chunks or [Chunk((0, len(text)), request)]

    def _complete_chunks(
        self,
        chunks: Sequence[Chunk],
        prefix: str,
        drafter: BaseDrafter | None,
        cancellation: CancellationToken,
    ) -> list[TranslationResult]:
        """Return one result per chunk, such that their concatenation starts with `prefix`.

        A chunk that `prefix` covers receives its part of `prefix`. The chunk in which `prefix` ends
        is completed, and later chunks are translated without a prefix.
        """
        from cat_tool.drafting.chunking import measure_chunk_prefix

        results = []
        for chunk in chunks:
            result = complete_localized_prefix(self._adapter, chunk.request, cancellation)
            if prefix:
                language = chunk.request.language_pair.target
                length = measure_chunk_prefix(prefix, result.text, language)
                if length is None or chunk is chunks[-1]:
                    length, request = len(prefix), replace(chunk.request, target_prefix=prefix)
                    if drafter:
                        request = drafter.draft_chunk(request, chunk.span[0]).request
                    result = complete_localized_prefix(self._adapter, request, cancellation)
                else:
                    alignment = result.alignment if prefix.startswith(result.text) else ()
                    result = TranslationResult(text=prefix[:length], alignment=alignment)
                prefix = prefix[length:]
            results.append(result)
        return results

    def _try_align_texts(self, source: str, target: str) -> Sequence[AlignmentPoint]:
        """Return the word alignment of `source` and `target`, or `()` if the engine is unavailable.

        A match lookup must not wait for the engine.
        """
        try:
            return self.engine_manager.get_live_engine().engine.align(source, target)
        except BusyError, UserError:
            return ()
