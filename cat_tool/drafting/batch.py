"""Parallel batch translation, with ordered results that do not depend on the core count."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import batched

from cat_engine.engine import Engine
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.separator_spaces import insert_separator_spaces
from cat_tool.core.tagged import strip_codes
from cat_tool.drafting.engine_api import BatchTranslator, MTEngine
from cat_tool.drafting.engines.phrase_based import PhraseBasedEngine
from cat_tool.drafting.live_engine import LiveEngine
from cat_tool.drafting.messages import MAX_TEXT_LENGTH, DraftResult
from cat_tool.drafting.model_builder import get_model_store
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.plan import TranslationPlan

_MAX_PENDING_SEGMENTS = 256
_MAX_PREFETCH_LENGTH = 60_000  # characters per engine call, which must end within the timeout
_WORD_PREFETCH_SEGMENT_COUNT = 8
_MIN_THREADED_BEAM_SIZE = 8  # a smaller beam is bound by the GIL


def draft_segments(
    pipeline: TranslationPipeline,
    segments: Iterable[tuple[str, str | None]],
    beam_size: int | None = None,
    *,
    sequential: bool = False,
    fast_mode: bool = True,
) -> Iterator[DraftResult]:
    """Yield a draft for each `(source, previous_source)` in `segments`, in order.

    `previous_source` is None if unknown. `sequential=True` disables the thread pool and
    reads no segment ahead. `fast_mode=False` disables a `BatchTranslator`'s prefetching, so that
    its drafts equal those of the editor.
    """
    cancellation = CancellationToken()
    if fast_mode and not sequential:
        segments = _prefetch_base_drafts(pipeline, segments, cancellation)
    plans = (
        pipeline.plan_draft(source, previous_source, cancellation)
        for source, previous_source in segments
    )

    def create_draft(plan: DraftResult | TranslationPlan, adapter: MTEngine) -> DraftResult:
        return plan if isinstance(plan, DraftResult) else plan.create_draft(adapter, cancellation)

    is_small_beam = beam_size and beam_size < _MIN_THREADED_BEAM_SIZE
    if sequential or os.process_cpu_count() == 1 or is_small_beam:
        adapter = PhraseBasedEngine(
            lambda: pipeline.engine_manager.get_live_engine().engine, beam_size
        )
        yield from (create_draft(plan, adapter) for plan in plans)
        return

    # Threads, because the kernels release the GIL and processes are slow to start.
    adapter = PhraseBasedEngine(_create_thread_local_getter(pipeline), beam_size)
    pool = ThreadPoolExecutor(os.process_cpu_count())
    pending: deque[Future[DraftResult]] = deque()
    try:
        for plan in plans:
            pending.append(pool.submit(create_draft, plan, adapter))
            if len(pending) == _MAX_PENDING_SEGMENTS:
                # Collect results in batches to reduce GIL contention with the workers.
                pending[_MAX_PENDING_SEGMENTS // 2].result()
                yield from (pending.popleft().result() for _ in range(_MAX_PENDING_SEGMENTS // 2))
        yield from (future.result() for future in pending)
    finally:
        cancellation.cancel()
        pool.shutdown(cancel_futures=True)


def _prefetch_base_drafts(
    pipeline: TranslationPipeline,
    segments: Iterable[tuple[str, str | None]],
    cancellation: CancellationToken,
) -> Iterator[tuple[str, str | None]]:
    """Yield `segments` in windows. If the engine of `pipeline` is a `BatchTranslator`, prefetch
    the translations of each window first.
    """
    host = pipeline.engine_host
    if host is None or not host.has_interface(BatchTranslator):
        yield from segments
        return
    for window in _split_into_windows(segments):
        texts = [
            strip_codes(insert_separator_spaces(source).text)
            for source, previous_source in window
            if len(source) <= MAX_TEXT_LENGTH
            and not pipeline.find_draft_match(source, previous_source)
        ]
        host.prefetch_translations(texts, cancellation)
        if pipeline.is_memory_small():
            for group in batched(texts, _WORD_PREFETCH_SEGMENT_COUNT, strict=False):
                pipeline.word_translations.collect_translations(" ".join(group), cancellation)
        yield from window


def _split_into_windows(
    segments: Iterable[tuple[str, str | None]],
) -> Iterator[list[tuple[str, str | None]]]:
    window, length = [], 0
    for segment in segments:
        window.append(segment)
        length += len(segment[0])
        if length >= _MAX_PREFETCH_LENGTH:
            yield window
            window, length = [], 0
    if window:
        yield window


def _create_thread_local_getter(pipeline: TranslationPipeline) -> Callable[[], Engine]:
    """Return a function that opens the current model of `pipeline` once per thread."""
    # Each thread's model loads this checkpoint.
    pipeline.engine_manager.get_live_engine().save_checkpoint()
    model_store = get_model_store(pipeline.memory.directory)
    thread_state = threading.local()

    def get_model() -> Engine:
        if not hasattr(thread_state, "live_engine"):
            thread_state.live_engine = LiveEngine(
                pipeline.memory, model_store.get_current_directory(), pipeline.word_translations
            )
        model: Engine = thread_state.live_engine.engine
        return model

    return get_model
