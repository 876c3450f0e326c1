"""Executes the requests of the line protocol."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import UNSET, Struct
from msgspec.structs import replace

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.separator_spaces import insert_separator_spaces, to_unspaced_alignment
from cat_tool.core.tagged import strip_codes
from cat_tool.drafting import protocol
from cat_tool.drafting.messages import DictionaryEntry, ExampleUnit, PhraseTranslation
from cat_tool.drafting.pipeline import TranslationPipeline
from translations_db.records.memory import UnitUpdate, compute_context_hash

if TYPE_CHECKING:
    from cat_engine.matching.similarity import MatchAnalyzer
    from translations_db.memory.store import SQLiteMemory


class RequestHandler:
    def __init__(self, pipeline: TranslationPipeline) -> None:
        self._pipeline = pipeline
        self._writable_memory: SQLiteMemory | None = None

    def handle_request(  # noqa: C901 (one case for each operation)
        self, request: protocol.AnyRequest, cancellation: CancellationToken
    ) -> Struct:
        pipeline = self._pipeline
        match request:
            case protocol.TranslateRequest():
                return pipeline.draft_segment(request.source, request.previous_source, cancellation)
            case protocol.CompleteRequest(source, prefix, previous_source):
                text = pipeline.complete_prefix(source, prefix, previous_source, cancellation)
                return protocol.CompleteResponse(text)
            case protocol.MatchRequest(source, previous_source):
                return protocol.MatchResponse(
                    pipeline.match_finder.find_matches(source, previous_source)
                )
            case protocol.ConcordanceRequest(query, in_target, brief):
                hits = pipeline.match_finder.search_concordance(query, in_target, brief)
                return protocol.ConcordanceResponse(hits)
            case protocol.AlignRequest():
                return self._align_texts(request)
            case protocol.AlternativesRequest():
                return self._list_alternatives(request)
            case protocol.LookUpRequest(text):
                entries = pipeline.builder.search_dictionary(text)
                return protocol.LookUpResponse(
                    [DictionaryEntry(hit.source, hit.targets) for hit in entries]
                )
            case protocol.AffectedRequest():
                return self._find_affected_segments(request)
            case protocol.StateRequest():
                state = pipeline.engine_manager.get_state()
                return replace(
                    state, warning_message=state.warning_message or pipeline.warning_message
                )
            case protocol.LearnRequest():
                self._learn_unit(request)
            case protocol.ForgetRequest():
                self._forget_unit(request)
            case protocol.TrainRequest():
                pipeline.engine_manager.start_training(request.tune)
            case protocol.CancelRequest():
                if request.request_id is UNSET:  # else the reader has already cancelled it
                    pipeline.engine_manager.cancel_training()
        return protocol.EmptyResponse()

    def close(self) -> None:
        if self._writable_memory:
            self._writable_memory.close()

    def _learn_unit(self, request: protocol.LearnRequest) -> None:
        source, target, previous_source = request.source, request.target, request.previous_source
        if not (source.strip() and target.strip()):
            raise InvalidInputError('fields "source" and "target": must not be empty')
        context = (
            None if previous_source is None else compute_context_hash(strip_codes(previous_source))
        )
        update = UnitUpdate(str(request.key), source, target, request.author, context=context)
        self._open_memory().upsert_units([self._pipeline.add_recent_draft(update)])
        self._pipeline.engine_manager.apply_memory_changes()

    def _forget_unit(self, request: protocol.ForgetRequest) -> None:
        from cat_tool.drafting.forget_log import forget_units  # imports SQLAlchemy

        if (request.key is UNSET) == (request.unit_id is UNSET):
            raise InvalidInputError('expected exactly one of the fields "id" and "pair"')
        if request.unit_id is UNSET:
            forget_units(self._open_memory(), keys=[str(request.key)])
        else:
            forget_units(self._open_memory(), ids=[request.unit_id])
        self._pipeline.engine_manager.apply_memory_changes()

    def _align_texts(self, request: protocol.AlignRequest) -> protocol.AlignResponse:
        source, target = map(insert_separator_spaces, (request.source, request.target))
        alignment = self._pipeline.engine_manager.get_live_engine().engine.align(
            strip_codes(source.text), strip_codes(target.text)
        )
        return protocol.AlignResponse(to_unspaced_alignment(alignment, source, target))

    def _list_alternatives(
        self, request: protocol.AlternativesRequest
    ) -> protocol.AlternativesResponse:
        options = []
        engine = self._pipeline.engine_manager.get_live_engine().engine
        for option in engine.alternatives(request.phrase):
            examples = [
                ExampleUnit(unit.id, unit.source, unit.target, unit.origin or "")
                for unit in self._pipeline.memory.get_units(list(option.examples))
            ]
            options.append(PhraseTranslation(option.target, option.pairs, option.learned, examples))
        return protocol.AlternativesResponse(options)

    def _find_affected_segments(
        self, request: protocol.AffectedRequest
    ) -> protocol.AffectedResponse:
        from cat_tool.drafting.affected_segments import find_affected_indexes

        source, draft, target = map(strip_codes, (request.source, request.draft, request.target))
        align = self._pipeline.engine_manager.get_live_engine().engine.align
        candidates = list(map(strip_codes, request.candidates))
        return protocol.AffectedResponse(
            find_affected_indexes(source, draft, target, candidates, align, self._analyzer)
        )

    def _open_memory(self) -> SQLiteMemory:
        """Return the writable memory, opened lazily because importing SQLAlchemy costs 0.3 s."""
        from translations_db.memory.store import SQLiteMemory

        self._writable_memory = self._writable_memory or SQLiteMemory(
            self._pipeline.memory.directory
        )
        return self._writable_memory

    @cached_property
    def _analyzer(self) -> MatchAnalyzer:
        from cat_engine.matching.similarity import MatchAnalyzer

        return MatchAnalyzer(self._pipeline.memory.source_lang)
