"""Isolates the pipeline from an MT engine that is slow, hangs or raises."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, wait
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import EngineUnavailableError, UserError
from cat_tool.core.futures import Task
from cat_tool.core.messages import tr
from cat_tool.drafting.engine_api import (
    AdaptiveEngine,
    BatchTranslator,
    Capability,
    EngineFactory,
    MTEngine,
    TranslationRequest,
    TranslationResult,
    WordTranslator,
)
from cat_tool.drafting.model_builder import to_engine_unit
from cat_tool.drafting.registry import format_engine_error
from translations_db.memory.protocols import ReadableMemory

_LOAD_TIMEOUT_SECONDS = 600
_RELEASE_TIMEOUT_SECONDS = 3
_POLL_SECONDS = 0.05
_logger = logging.getLogger(__name__)


class EngineHost:
    """A thread-safe wrapper that runs every call of one engine on one daemon thread.

    A failed call sets `error_message` and returns an empty result. A load failure, a timeout, a
    `UserError` or an `OSError` also disables the engine; other exceptions affect one call.
    `keep_alive` is called repeatedly while a caller waits for the engine.
    """

    def __init__(
        self,
        factory: EngineFactory,
        create_engine: Callable[[], MTEngine],
        memory: ReadableMemory,
        keep_alive: Callable[[], None],
    ) -> None:
        self.factory = factory
        self.error_message = ""
        self._memory = memory
        self._keep_alive = keep_alive
        self._learned_revision = 0
        self._is_disabled = False
        self._engine: MTEngine | None = None
        self._tasks: SimpleQueue[Task[Any] | None] = SimpleQueue()
        threading.Thread(target=self._run_tasks, name="MT engine", daemon=True).start()
        self._load_task = self._submit_task(lambda: self._load_engine(create_engine))

    def get_capabilities(self, *, blocking: bool) -> Capability | None:
        """Return the engine's capabilities, or None if the engine is disabled.

        While the engine loads, wait if `blocking`; otherwise raise `BusyError`.
        """
        if self._is_disabled:
            return None
        if not blocking and self._load_task.age_seconds < _LOAD_TIMEOUT_SECONDS:
            self._load_task.raise_if_busy()
        try:
            self._wait_for_task(self._load_task, _LOAD_TIMEOUT_SECONDS, CancellationToken())
            return self._load_task.result()
        except (Exception, SystemExit) as error:
            self._record_failure(error)
            self.close()
            return None

    def translate_segment(
        self, request: TranslationRequest, cancellation: CancellationToken
    ) -> TranslationResult:
        def call_translate_segment(
            engine: MTEngine, call_cancellation: CancellationToken
        ) -> TranslationResult:
            self._apply_memory_changes(engine)
            result = engine.translate_segment(request, call_cancellation)
            if not (isinstance(result, TranslationResult) and isinstance(result.text, str)):
                raise TypeError(
                    "translate_segment must return a TranslationResult with a str `text`"
                )
            for text in result.text, *result.alternatives:
                text.encode()  # a lone surrogate could not be stored
            return replace(result, engine_id=self.factory.engine_id)

        return self._call_engine(call_translate_segment, cancellation) or TranslationResult(text="")

    def translate_words(
        self, words: Sequence[str], cancellation: CancellationToken
    ) -> Sequence[str]:
        def call_translate_words(engine: MTEngine, _: CancellationToken) -> list[str]:
            if not isinstance(engine, WordTranslator):
                return []
            return list(map(str, engine.translate_words(words)))

        return self._call_engine(call_translate_words, cancellation) or []

    def prefetch_translations(
        self, sources: Sequence[str], cancellation: CancellationToken
    ) -> None:
        def call_prefetch(engine: MTEngine, call_cancellation: CancellationToken) -> None:
            if isinstance(engine, BatchTranslator):
                engine.prefetch_translations(sources, call_cancellation)

        self._call_engine(call_prefetch, cancellation)

    def has_interface(self, interface: type) -> bool:
        """Wait for the engine to load, and return whether it implements the optional
        `interface`.
        """
        is_available = self.get_capabilities(blocking=True) is not None
        return is_available and isinstance(self._engine, interface)

    def close(self) -> None:
        if not self._is_disabled:
            self._is_disabled = True
            release_task = self._submit_task(self._release_engine)
            self._tasks.put(None)
            wait([release_task], _RELEASE_TIMEOUT_SECONDS if self._load_task.done() else 0)

    def _submit_task[Result](self, function: Callable[[], Result]) -> Task[Result]:
        task = Task(function)
        self._tasks.put(task)
        return task

    def _run_tasks(self) -> None:
        while task := self._tasks.get():
            task.run_function()

    def _load_engine(self, create_engine: Callable[[], MTEngine]) -> Capability:
        self._engine = create_engine()
        self._apply_memory_changes(self._engine)
        return Capability(self._engine.capabilities)

    def _release_engine(self) -> None:
        if self._engine is not None:
            self._engine.release_resources()

    def _apply_memory_changes(self, engine: MTEngine) -> None:
        if (
            isinstance(engine, AdaptiveEngine)
            and self._memory.get_revision() != self._learned_revision
        ):
            changes = self._memory.read_changes(self._learned_revision)
            engine.forget_units(changes.deleted_ids)
            engine.learn_units(list(map(to_engine_unit, changes.units)))
            self._learned_revision = changes.revision

    def _call_engine[Result](
        self,
        function: Callable[[MTEngine, CancellationToken], Result],
        cancellation: CancellationToken,
    ) -> Result | None:
        if self.get_capabilities(blocking=True) is None or (engine := self._engine) is None:
            return None
        call_cancellation = CancellationToken()  # also set on a timeout
        task = self._submit_task(lambda: function(engine, call_cancellation))
        try:
            self._wait_for_task(task, self.factory.timeout_seconds, cancellation)
            return task.result()
        except (Exception, SystemExit) as error:
            task.cancel()
            call_cancellation.cancel()
            if isinstance(error, CancelledError) and cancellation.is_cancelled:
                raise
            self._record_failure(error)
            if isinstance(error, UserError | OSError):
                self.close()
            return None

    def _wait_for_task(
        self, task: Task[Any], timeout_seconds: float, cancellation: CancellationToken
    ) -> None:
        while not wait([task], _POLL_SECONDS).done:
            cancellation.raise_if_cancelled()
            if task.age_seconds > timeout_seconds:
                message = tr("{}: timed out after {} seconds")
                raise EngineUnavailableError(
                    message.format(self.factory.display_name, timeout_seconds)
                )
            self._keep_alive()

    def _record_failure(self, error: BaseException) -> None:
        _logger.warning("An MT engine failed", exc_info=error)
        self.error_message = format_engine_error(self.factory, error)
