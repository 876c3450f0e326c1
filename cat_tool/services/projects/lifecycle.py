"""Creating and opening projects, with their user, memories and undo stack."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from cat_tool.core.atomic import create_atomically
from cat_tool.core.errors import ConflictError, InvalidInputError, NotFoundError, format_error
from cat_tool.core.languages import normalize_language_code
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.user_profile import (
    User,
    get_current_user,
    get_data_directory,
    get_memories_directory,
)
from cat_tool.services.memories.memory_operations import (
    choose_memory_directory,
    create_memory,
    open_client_memory,
    register_memory,
)
from cat_tool.services.projects.backup_series import resolve_series_directory
from cat_tool.services.projects.local_settings import LocalKey, LocalProjectSettings, hash_identity
from cat_tool.services.projects.memory_link import (
    MemoryLink,
    build_link_paths,
    open_link,
    plan_link_settings,
    validate_memory_languages,
)
from cat_tool.services.projects.memory_sync import MemorySynchronizer
from cat_tool.services.projects.project_copies import (
    change_links,
    get_link_revision,
    record_location,
    resolve_identity,
)
from cat_tool.services.projects.undo_stack import UndoStack
from translations_db.connections import MEMORY_KIND
from translations_db.errors import StorageError
from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.memory.store import SQLiteMemory
from translations_db.project.identity import ProjectIdentity
from translations_db.project.settings import SettingKey
from translations_db.project.store import ProjectFile, create_project_file
from translations_db.records.memory import ImportedUnit
from translations_db.validation import raise_if_corrupt

PROJECT_SUFFIX = ".catproj"
_REPLAY_PENDING = "pending"  # equals no memory epoch, so a replay follows even after a crash


class Project(ProjectFile):
    """An open project file with its user, linked memories, local settings and undo stack."""

    def __init__(self, path: Path, user: User) -> None:
        super().__init__(path)
        self.user = user
        self.undo_stack = UndoStack()
        self.memory: SQLiteMemory | None = None
        self.references: list[SQLiteMemoryReader] = []
        self.warning_message: str | None = None  # shown to the user after opening
        # Also retains unlinked memories, which a thread may still be reading.
        self._memory_resources = ExitStack()
        self._memory_resources.callback(super().close)
        self._link_revision: str | None = None  # the file's revision when `memory` was opened
        self._set_identity(self.get_identity())

    def __exit__(
        self, exception_type: object, error: BaseException | None, traceback: object
    ) -> None:
        super().__exit__(exception_type, error, traceback)
        for memory in filter(None, (self.memory, *self.references)):
            raise_if_corrupt(memory.path, MEMORY_KIND, error)

    def close(self) -> None:
        self._memory_resources.close()

    def acquire_lock(self) -> None:
        """Lock the project against other windows. The OS releases the lock if the process exits."""
        from filelock import FileLock, Timeout

        # If the data directory is full or read-only, continue without the lock.
        with log_and_suppress(OSError):
            path = get_data_directory("locks") / hash_identity(self.path)
            try:
                self._memory_resources.enter_context(FileLock(path, timeout=0, thread_local=False))
            except Timeout as error:
                message = tr("{}: is already open in another window")
                raise ConflictError(message.format(self.path)) from error

    @property
    def has_private_memory(self) -> bool:
        """Whether the linked memory was created automatically for this received project file."""
        link = self._get_link()
        if link and link.is_private is None:
            directory = link.directory
            return (
                directory.parent == get_memories_directory().resolve()
                and directory.name.startswith(self.name)
            )
        return bool(link and link.is_private)

    def open_memories(self) -> None:
        """Open the linked and reference memories. A failure only sets `warning_message`."""
        identity, original_path = resolve_identity(self)
        self._set_identity(identity)
        try:
            if not self._get_link():
                self._create_private_memory()
            self._open_linked_memory()
            self._replay_units_if_restored()
            self.flush_outbox(wait=self.warning_message is not None)
            self._run_pending_deletions()
        except OSError as error:
            if self.memory is None:
                self.warning_message = tr(
                    "{}. Confirmations are kept in the project "
                    "until its memory is available or another is selected"
                ).format(format_error(error))
        if original_path and self.memory:
            warning_template = tr(
                "{} is a copy of {}, and now a separate project. Its memory is {}"
            )
            self.warning_message = warning_template.format(
                self.path.name, original_path, self.memory.directory
            )
        for directory in self.local_settings.get_value(LocalKey.REFERENCES, []):
            try:
                self.references.append(
                    self._memory_resources.enter_context(SQLiteMemoryReader(Path(directory)))
                )
            except StorageError as error:
                self.warning_message = self.warning_message or tr(
                    "{}, so it is not consulted"
                ).format(format_error(error))

    def switch_memory(self, directory: Path, withdraw: bool | None = None) -> None:
        """Link the project to the memory in `directory` and copy all confirmed segments into it.

        `withdraw=True` removes the project's units from the previous memory. `withdraw=None`
        removes them unless the previous memory is the project's initial one.
        """
        with SQLiteMemory(directory) as memory, self.begin_write():  # fails early if read-only
            validate_memory_languages(memory, self.source_lang, self.target_lang)
            settings = plan_link_settings(self.local_settings, self.path, memory, withdraw)
        with change_links(self, self.local_settings):
            self.local_settings.update_values(settings | {LocalKey.RESTORATION: _REPLAY_PENDING})
        register_memory(directory)
        self.warning_message = None
        linked_memory = self._open_linked_memory()
        self._replay_units_if_restored()
        self.flush_outbox()
        if (link := self._get_link()) and not (link.is_initial or link.origin):
            updated_link = replace(
                link, copied_revision=linked_memory.get_revision(), origin=self.name
            )
            self.local_settings.set_value(LocalKey.MEMORY, updated_link)
        self._run_pending_deletions()

    def set_references(self, directories: Sequence[Path]) -> None:
        references = [
            self._memory_resources.enter_context(SQLiteMemoryReader(directory))
            for directory in directories
        ]
        for reference in references:
            validate_memory_languages(reference, self.source_lang, self.target_lang)
        with change_links(self, self.local_settings):
            self.local_settings.set_value(
                LocalKey.REFERENCES, [str(memory.directory) for memory in references]
            )
        self.references = references

    def has_outbox_entries(self) -> bool:
        with self.begin_read() as work:
            return bool(work.outbox.list_entries(1))

    def flush_outbox(self, wait: bool = True) -> bool:
        """Write the outbox entries to the memory: all entries if `wait`, else one batch. Return
        whether the outbox is empty.
        """
        if wait:
            while self.memory and self.has_outbox_entries():
                self._send_outbox_batch(5000, wait)
        elif self.memory and self.has_outbox_entries():
            with suppress(StorageError):  # e.g. locked by an import; the entries remain queued
                self._send_outbox_batch(200, wait)
        return not self.has_outbox_entries()

    def _send_outbox_batch(self, limit: int, wait: bool) -> None:
        revision, memory = self._link_revision, self.memory
        if memory is None or revision != get_link_revision(self):  # switched by another process
            memory, revision = self._open_linked_memory(), self._link_revision
        self.synchronizer.send_outbox_batch(
            memory, limit, wait, lambda: revision == get_link_revision(self)
        )

    def _set_identity(self, identity: ProjectIdentity) -> None:
        self.local_settings = LocalProjectSettings(identity.to_string())
        self.synchronizer = MemorySynchronizer(self, identity)

    def _get_link(self) -> MemoryLink | None:
        return self.local_settings.get_record(LocalKey.MEMORY, MemoryLink)

    def _open_linked_memory(self) -> SQLiteMemory:
        revision = get_link_revision(self)
        if not (link := self._get_link()):
            raise StorageError(f"{self.path}: has no linked memory")
        memory = self._memory_resources.enter_context(open_link(link, self.path))
        self.memory, self._link_revision = memory, revision
        if (paths := build_link_paths(self.path, memory.directory)) != link.paths:
            self.local_settings.set_value(LocalKey.MEMORY, replace(link, paths=paths))
        return memory

    def _replay_units_if_restored(self) -> None:
        memory = self.memory
        if memory and (epoch := memory.get_epoch()) != self.local_settings.get_value(
            LocalKey.RESTORATION
        ):
            self.synchronizer.enqueue_replay(memory)
            self.local_settings.set_value(LocalKey.RESTORATION, epoch)

    def _run_pending_deletions(self) -> None:
        """Remove the project's units from the previous memories listed in `PENDING_WITHDRAWALS`.

        A failed removal is retried when the project is reopened.
        """
        pending_links = (
            self.local_settings.get_record(LocalKey.PENDING_WITHDRAWALS, list[MemoryLink]) or []
        )
        for link in list(pending_links):
            with log_and_suppress(StorageError), open_link(link, self.path) as memory:
                self.synchronizer.delete_written_units(memory, link)
                pending_links.remove(link)
                self.local_settings.set_value(LocalKey.PENDING_WITHDRAWALS, pending_links)

    def _create_private_memory(self) -> None:
        with self.begin_read() as work:
            units, terms = work.packed_memory.list_units(), work.packed_memory.list_terms()
        directory = choose_memory_directory(self.name)
        with create_memory(directory, self.source_lang, self.target_lang) as memory:
            memory.import_units(ImportedUnit(source, target, self.name) for source, target in units)
            memory.import_terms(terms)
        link = MemoryLink(
            memory.uid, build_link_paths(self.path, memory.directory), is_private=True
        )
        self.local_settings.update_values(
            {LocalKey.MEMORY: link, LocalKey.RESTORATION: _REPLAY_PENDING}
        )
        warning_template = tr("{} is new on this computer, and has a new memory: {}")
        self.warning_message = warning_template.format(self.path.name, directory)


def open_project(path: Path, user: User | None = None, exclusive: bool = False) -> Project:
    """Open the project at `path` with its memories. If `exclusive`, acquire the project's lock."""
    with ExitStack() as cleanup_on_error:
        project = cleanup_on_error.enter_context(Project(path, user or get_current_user()))
        if exclusive:
            project.acquire_lock()
        project.open_memories()
        if not project.count_segments():
            warning_template = tr("{} has no text to translate; text in pictures is not read")
            project.warning_message = warning_template.format(path.name)
        cleanup_on_error.pop_all()
    return project


def create_project(
    path: Path,
    files: Sequence[Path],
    source_lang: str | None = None,
    target_lang: str | None = None,
    memory: Path | None = None,
    encoding: str | None = None,
    by_paragraph: bool = False,
    progress: ProgressCallback = ignore_progress,
    memory_name: str = "",
) -> Path:
    """Create a project at `path`. Omitted languages come from `files`, or else from `memory`."""
    # Imported lazily: opening a project does not need the file filters.
    from cat_tool.services.projects.document_import import store_documents
    from cat_tool.services.projects.source_files import read_sources, resolve_languages

    validate_new_path(path)
    if not path.parent.is_dir():
        raise NotFoundError(tr("{}: directory does not exist").format(path.parent))
    requested_languages = (
        source_lang and normalize_language_code(source_lang),
        target_lang and normalize_language_code(target_lang),
    )
    with ExitStack() as resources:
        linked_memory = resources.enter_context(SQLiteMemory(memory)) if memory else None
        sources = read_sources(files, *requested_languages, encoding, progress)
        memory_languages = (
            (linked_memory.source_lang, linked_memory.target_lang)
            if linked_memory
            else (None, None)
        )
        languages = resolve_languages(sources, requested_languages, memory_languages)
        if linked_memory:
            validate_memory_languages(linked_memory, *languages)
        if languages != requested_languages:  # units can depend on the languages, e.g. plural forms
            sources = read_sources(files, *languages, encoding, progress)
        with create_atomically(path) as temporary_path:
            create_project_file(temporary_path, *languages)
            with Project(temporary_path, get_current_user()) as project:
                project.set_setting(SettingKey.BY_PARAGRAPH, by_paragraph)
                store_documents(project, project.local_settings, sources, progress)
                if not project.count_segments() and all(source.is_blank for source in sources):
                    message = tr("{}: is empty; it has no text to translate")
                    raise InvalidInputError(message.format(files[0]))
                linked_memory = linked_memory or resources.enter_context(
                    open_client_memory(memory_name, *languages)
                    if memory_name
                    else create_memory(choose_memory_directory(path.stem), *languages)
                )
                link = MemoryLink(
                    linked_memory.uid,
                    build_link_paths(path, linked_memory.directory),
                    is_private=False,
                )
                project.local_settings.set_value(LocalKey.MEMORY, link)
                register_memory(linked_memory.directory)
        record_location(project.local_settings, path)
        # Detach the backups of a deleted memory that had the same path.
        resolve_series_directory(linked_memory.path, MEMORY_KIND)
    return path


def validate_new_path(path: Path) -> None:
    if path.exists():
        raise ConflictError(tr("{}: already exists; choose another name").format(path))
