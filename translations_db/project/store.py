"""A project file: its documents, segments and settings."""

import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

from translations_db import database
from translations_db.connections import PROJECT_KIND, connect_file
from translations_db.errors import (
    ReadOnlyError,
    StorageError,
    convert_sqlite_error,
    create_corruption_error,
)
from translations_db.normalization import replace_invalid_bytes
from translations_db.project.filters import SegmentFilter
from translations_db.project.identity import ProjectIdentity
from translations_db.project.settings import SettingKey
from translations_db.project.unit_of_work import UnitOfWork
from translations_db.records.project import (
    Comment,
    DocumentInfo,
    HistoryEntry,
    OriginalDocument,
    ProjectTotals,
    Segment,
    SegmentDraft,
    generate_id,
)
from translations_db.schema import project_tables
from translations_db.snapshots import open_upgraded_snapshot
from translations_db.validation import raise_if_corrupt, validate_file


def create_project_file(path: Path, source_lang: str, target_lang: str) -> None:
    database.create_database(path, PROJECT_KIND, project_tables.metadata)
    with (
        closing(database.Database(path, PROJECT_KIND)) as new_database,
        new_database.begin_write() as connection,
    ):
        settings = UnitOfWork(connection).settings
        settings.set_value(SettingKey.UID, generate_id())
        settings.set_value(SettingKey.PACKAGE_ID, generate_id())
        settings.set_value(SettingKey.SOURCE_LANGUAGE, source_lang)
        settings.set_value(SettingKey.TARGET_LANGUAGE, target_lang)


class ProjectFile:
    """An open `.catproj` file. Thread-safe; each method runs its own query or transaction."""

    def __init__(self, path: Path, *, upgrade_file: bool = True) -> None:
        """Open `path`, upgrading an older format if `upgrade_file` and the file is writable.

        Otherwise an older format is read from an upgraded, read-only snapshot in memory.
        """
        try:
            version = validate_file(path, PROJECT_KIND, min_version=None if upgrade_file else 1)
        except ReadOnlyError:
            version = validate_file(path, PROJECT_KIND, min_version=1)
        self.path = path.resolve()
        self.name = replace_invalid_bytes(path.stem)
        self._version_lock = threading.Lock()
        with ExitStack() as resources:
            create_connection: Callable[[], sqlite3.Connection] = partial(
                connect_file, self.path, PROJECT_KIND
            )
            if version < PROJECT_KIND.version:
                create_connection = resources.enter_context(
                    open_upgraded_snapshot(self.path, PROJECT_KIND)
                )
            self.database = database.Database(
                self.path, PROJECT_KIND, raise_if_corrupt, create_connection
            )
            resources.callback(self.database.close)
            self._version_connection = resources.enter_context(closing(create_connection()))
            self._probe_connection = resources.enter_context(closing(create_connection()))
            self._probe_connection.execute("PRAGMA busy_timeout=25")
            self.uid = self._get_string_setting(SettingKey.UID)
            self.source_lang = self._get_string_setting(SettingKey.SOURCE_LANGUAGE)
            self.target_lang = self._get_string_setting(SettingKey.TARGET_LANGUAGE)
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        raise_if_corrupt(self.path, PROJECT_KIND, error)

    def close(self) -> None:
        with self._version_lock:
            self._resources.close()

    def get_identity(self) -> ProjectIdentity:
        values = self.get_setting(SettingKey.PACKAGE_ID), self.get_setting(SettingKey.COPY_IDS)
        return ProjectIdentity.from_settings(*values)

    @contextmanager
    def begin_read(self) -> Iterator[UnitOfWork]:
        """Yield repositories that read one consistent snapshot."""
        with self.database.begin_read() as connection:
            yield UnitOfWork(connection)

    @contextmanager
    def begin_write(self) -> Iterator[UnitOfWork]:
        """Acquire the write lock. Commit when the block ends, or roll back on an exception."""
        with self.database.open_connection() as connection:
            # Changed pages stay in memory, so that readers wait only during the commit.
            connection.exec_driver_sql("PRAGMA cache_spill=OFF")
            with database.begin_transaction(connection):
                yield UnitOfWork(connection)

    def is_committing(self) -> bool:
        """Return whether a writer blocks reads for more than 25 ms."""
        try:
            self._probe_connection.execute("PRAGMA data_version").fetchall()
        except sqlite3.Error as error:
            return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        return False

    def copy_file(self, path: Path) -> None:
        database.copy_database(self.path, PROJECT_KIND, path)
        validate_file(path, PROJECT_KIND)

    def get_data_version(self) -> int:
        """Return a number that changes after each commit, by any process."""
        try:
            with self._version_lock:
                return int(self._version_connection.execute("PRAGMA data_version").fetchone()[0])
        except sqlite3.Error as error:
            raise convert_sqlite_error(self.path, error) from error

    def get_setting(self, key: str, default: Any = None) -> Any:
        with self._open_repositories() as work:
            return work.settings.get_value(key, default)

    def set_setting(self, key: str, value: Any) -> None:
        with self.begin_write() as work:
            work.settings.set_value(key, value)

    def list_documents(self) -> list[DocumentInfo]:
        with self._open_repositories() as work:
            return work.documents.list_documents()

    def get_original(self, document_id: str) -> OriginalDocument:
        with self._open_repositories() as work:
            original = work.documents.find_original(document_id)
        if original is None:
            raise StorageError(f"{self.path}: document {document_id} no longer exists")
        if not original.data:  # a package of a segment range omits the file data
            raise StorageError(
                f"{self.path}: contains only a segment range of {original.name}; "
                "merge it into its original project and export from there"
            )
        return original

    def count_segments(self) -> int:
        with self._open_repositories() as work:
            return work.segments.count_segments()

    def get_totals(self) -> ProjectTotals:
        with self._open_repositories() as work:
            return work.segments.compute_totals()

    def get_segment(self, segment_id: str) -> Segment:
        if not (segments := self.list_segments_by_ids([segment_id])):
            raise StorageError(f"{self.path}: segment {segment_id} has been joined or removed")
        return segments[0]

    def get_segment_by_number(self, number: int) -> Segment:
        segment_count = self.count_segments()
        if not 1 <= number <= segment_count:
            raise StorageError(
                f"{self.path}: has no segment {number}; the range is 1 to {segment_count}"
            )
        if not (segments := self.list_segments(number, number)):
            raise create_corruption_error(self.path)
        return segments[0]

    def list_segments(self, first_number: int = 1, last_number: int | None = None) -> list[Segment]:
        with self._open_repositories() as work:
            return work.segments.list_range(first_number, last_number)

    def list_segments_by_ids(self, ids: Iterable[str]) -> list[Segment]:
        with self._open_repositories() as work:
            return work.segments.list_segments_by_ids(ids)

    def list_segments_by_numbers(self, numbers: Iterable[int]) -> list[Segment]:
        with self._open_repositories() as work:
            return work.segments.list_segments_by_numbers(numbers)

    def get_segment_ids(self, numbers: Iterable[int]) -> list[str]:
        with self._open_repositories() as work:
            return work.segments.find_ids(numbers)

    def find_next_unconfirmed_number(
        self, after_number: int = 0, reviewing: bool = False, numbers: Collection[int] | None = None
    ) -> int | None:
        """Return the first of `numbers` (None: all) above `after_number` that needs
        confirmation.

        The search wraps around, so the result may equal `after_number`. For `reviewing`, see
        `Segment.needs_confirmation`.
        """
        with self._open_repositories() as work:
            return work.segments.find_next_unconfirmed_number(after_number, reviewing, numbers)

    def find_segment_numbers(self, segment_filter: SegmentFilter) -> list[int]:
        with self._open_repositories() as work:
            return work.segments.find_numbers(segment_filter)

    def list_origins(self) -> list[str]:
        with self._open_repositories() as work:
            return work.segments.list_origins()

    def store_drafts(self, drafts: Mapping[str, SegmentDraft]) -> list[str]:
        """Store `drafts` (by segment id) in the untouched segments, and return their ids."""
        with self.begin_write() as work:
            # The first draft is the baseline for learning, which starts at the first confirmation.
            return work.targets.store_drafts(drafts, work.history.has_confirmation())

    def list_history(self, segment_id: str) -> list[HistoryEntry]:
        with self._open_repositories() as work:
            return work.history.list_changes(segment_id)

    def list_comments(self, segment_id: str | None = None) -> list[Comment]:
        with self._open_repositories() as work:
            return work.comments.list_comments(segment_id)

    def _get_string_setting(self, key: str) -> str:
        if not isinstance(value := self.get_setting(key), str):
            raise StorageError(f"{self.path}: setting {key} is corrupt: expected a string")
        return value

    @contextmanager
    def _open_repositories(self) -> Iterator[UnitOfWork]:
        """Yield repositories outside a transaction, for a single query."""
        with self.database.open_connection() as connection:
            yield UnitOfWork(connection)
