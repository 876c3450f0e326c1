"""Manages the life cycle of a memory's phrase-based engine: loading, rebuilding and replacement."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cat_engine.drafts import EngineError
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import EngineUnavailableError, UserError, format_error
from cat_tool.core.futures import BusyError, Task, start_task
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback
from cat_tool.drafting.messages import EngineState
from cat_tool.drafting.model_builder import (
    BuildRecord,
    build_empty_model,
    get_model_store,
    rebuild_model,
)
from cat_tool.drafting.word_translations import WordTranslationStore
from translations_db.memory.protocols import ReadableMemory

if TYPE_CHECKING:
    from cat_tool.drafting.live_engine import LiveEngine

_MAX_INLINE_BUILD_UNIT_COUNT = 3000
_RETRY_DELAY_SECONDS = 30


def should_rebuild_model(change_count: int, trained_unit_count: int) -> bool:
    """Return whether `change_count` reaches 20% of `trained_unit_count`, clamped to 100-5000."""
    return change_count >= min(max(100, trained_unit_count // 5), 5000)


class TrainingJob:
    """A model rebuild that runs in a subprocess."""

    def __init__(self, memory_directory: Path, tune: bool) -> None:
        from cat_tool.drafting.subprocess_runner import run_in_subprocess
        from cat_tool.drafting.training import train_memory

        self.fraction = 0.0
        self._cancellation = CancellationToken()
        job = partial(train_memory, memory_directory, tune=tune)
        self.task: Task[BuildRecord] = start_task(
            partial(run_in_subprocess, job, self._report_progress)
        )

    def cancel(self) -> None:
        self._cancellation.cancel()

    def _report_progress(self, stage: str, fraction: float) -> None:
        self._cancellation.raise_if_cancelled()
        self.fraction = fraction


class EngineManager:
    """Loads, rebuilds and replaces the `LiveEngine` of one memory.

    Unless `blocking`, methods raise `BusyError` instead of waiting for a build or a load.
    """

    def __init__(
        self,
        memory: ReadableMemory,
        word_translations: WordTranslationStore,
        blocking: bool,
        progress: ProgressCallback,
    ) -> None:
        self._word_translations = word_translations
        self._memory = memory
        self._blocking = blocking
        self._progress = progress
        self._model_store = get_model_store(memory.directory)
        self._live_engine: LiveEngine | None = None
        self._load_task: Task[LiveEngine] | None = None
        self._training_job: TrainingJob | None = None
        self._aborted_revision: int | None = None  # of the last failed or cancelled rebuild
        self._deletion_check: tuple[object, bool] = None, False
        self._warning_message = ""

    def get_live_engine(self) -> LiveEngine:
        """Return the newest engine, synchronized with the memory's change log."""
        self._collect_training_result()
        if self._live_engine:
            self._live_engine.apply_memory_changes()
        if self._live_engine and self._live_engine.needs_rebuild and self._should_build_inline():
            self._live_engine = None
        if not self._load_task and self._should_load_model():
            self._load_task = start_task(self._load_engine)
        if self._load_task and (self._blocking or self._load_task.done() or not self._live_engine):
            self._collect_load_result(self._load_task)
        assert self._live_engine
        if self._live_engine.needs_rebuild:
            self._start_import_training(self._live_engine)
        return self._live_engine

    def apply_memory_changes(self) -> None:
        """Apply the memory's pending changes to the engine.

        A large backlog of changes would force a rebuild at the next start.
        """
        if self._live_engine:
            self._live_engine.apply_memory_changes()
        elif self._blocking and self._model_store.get_current_directory():
            with suppress(UserError):  # the next draft reports it
                self.get_live_engine()

    def start_training(self, tune: bool) -> None:
        if not self._training_job:
            self._warning_message = ""
            self._training_job = TrainingJob(self._memory.directory, tune)

    def cancel_training(self) -> None:
        if self._training_job:
            self._training_job.cancel()

    def run_maintenance(self) -> None:
        """Save a checkpoint, and start training if a rebuild is due or the model is missing."""
        self._collect_training_result()
        if not self._live_engine or self._load_task or self._training_job:
            return
        self._live_engine.save_checkpoint()
        build_record = self._live_engine.build_record
        since_revision = (
            build_record.revision if self._aborted_revision is None else self._aborted_revision
        )
        current_directory = self._model_store.get_current_directory()
        is_model_missing = current_directory is None and self._aborted_revision is None
        is_rebuild_due = should_rebuild_model(
            self._memory.count_changes_since(since_revision), build_record.unit_count
        )
        is_rebuild_due = is_rebuild_due or self._has_deleted_trained_unit(
            build_record, since_revision
        )
        if is_model_missing or (
            is_rebuild_due and current_directory == self._live_engine.directory
        ):
            self.start_training(tune=False)

    def get_state(self) -> EngineState:
        try:
            live_engine = self.get_live_engine()
        except BusyError:
            is_slow = self._load_task and self._load_task.age_seconds > 3
            state = EngineState(activity="compiling" if is_slow else "starting")
        except UserError as error:
            return EngineState(activity="", warning_message=format_error(error))
        else:
            state = EngineState(
                is_ready=True,
                activity="",
                model_version=live_engine.directory.name,
                unit_count=live_engine.build_record.unit_count,
                learned_unit_count=live_engine.engine.lesson_count,
                warning_message=self._warning_message,
            )
        if self._training_job:
            return replace(state, activity="training", progress=self._training_job.fraction)
        # Report activity until the rebuilt model has been loaded.
        return replace(state, activity="starting") if state.is_ready and self._load_task else state

    def close(self) -> None:
        self.cancel_training()
        self._collect_training_result(wait=True)
        if self._live_engine:
            self._live_engine.save_checkpoint()

    def _has_deleted_trained_unit(self, build_record: BuildRecord, since_revision: int) -> bool:
        """Return whether the model of `build_record` contains the text of a unit deleted after
        `since_revision`.
        """
        key = since_revision, self._memory.get_revision()
        if self._deletion_check[0] != key:
            deleted_ids = self._memory.read_changes(since_revision).deleted_ids
            self._deletion_check = (
                key,
                any(unit_id <= build_record.max_unit_id for unit_id in deleted_ids),
            )
        return self._deletion_check[1]

    def _should_load_model(self) -> bool:
        if not self._live_engine:
            return True
        return self._model_store.get_current_directory() not in (None, self._live_engine.directory)

    def _should_build_inline(self) -> bool:
        return self._blocking or self._memory.count_changes_since(0) <= _MAX_INLINE_BUILD_UNIT_COUNT

    def _start_import_training(self, live_engine: LiveEngine) -> None:
        if self._aborted_revision is None and not self._load_task:
            self.start_training(tune=False)
        if not live_engine.build_record.unit_count and (self._training_job or self._load_task):
            raise BusyError  # an untrained model would only copy the source

    def _collect_load_result(self, load_task: Task[LiveEngine]) -> None:
        try:
            self._live_engine = load_task.get_result(blocking=self._blocking)
        except (UserError, OSError, EngineError) as error:
            if load_task.age_seconds > _RETRY_DELAY_SECONDS:
                self._load_task = None
            template = tr("{}: cannot build the translation model: {}")
            self._warning_message = template.format(self._memory.name, format_error(error))
            if not self._live_engine:
                raise EngineUnavailableError(self._warning_message) from error
        else:
            self._load_task, self._aborted_revision, self._warning_message = None, None, ""
            self._live_engine.apply_memory_changes()

    def _collect_training_result(self, wait: bool = False) -> None:
        if not self._training_job or not (wait or self._training_job.task.done()):
            return
        training_job, self._training_job = self._training_job, None
        try:
            training_job.task.get_result(blocking=True)
        except (CancelledError, UserError, OSError) as error:
            self._aborted_revision = self._memory.get_revision()
            if not isinstance(error, CancelledError):
                template = tr("Training failed; the previous model remains active: {}")
                self._warning_message = template.format(format_error(error))

    def _load_engine(self) -> LiveEngine:
        from cat_tool.drafting.live_engine import LiveEngine  # imports numba, which is slow
        from cat_tool.drafting.warm_up import compile_kernels_in_subprocess, warm_up_kernels

        def open_engine() -> LiveEngine:
            return LiveEngine(
                self._memory, self._model_store.get_current_directory(), self._word_translations
            )

        if not self._blocking:
            compile_kernels_in_subprocess()
        live_engine = _try_open_engine(open_engine)
        if not live_engine or live_engine.needs_rebuild:
            if self._should_build_inline():
                rebuild_model(self._memory.directory, progress=self._progress)
            elif not live_engine:
                build_empty_model(self._memory)
            live_engine = open_engine()
        if not self._blocking:
            warm_up_kernels(live_engine.engine)
        return live_engine


def _try_open_engine(open_engine: Callable[[], LiveEngine]) -> LiveEngine | None:
    try:
        return open_engine()
    except EngineError:
        return None
