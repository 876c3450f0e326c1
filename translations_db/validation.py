"""Format validation when a file is opened, and corruption diagnosis when a query fails.

SQLAlchemy and Alembic are imported only for an upgrade or a diagnosis, to keep startup fast.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from translations_db.connections import FileKind, connect_file, disable_wal_on_network_share
from translations_db.errors import (
    CorruptFileError,
    QueryError,
    StorageError,
    convert_sqlite_error,
    create_corruption_error,
)

# Raised by a corrupt value or schema, but also by a programming error.
_AMBIGUOUS_ERRORS = (
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
    QueryError,
)


def validate_file(path: Path, kind: FileKind, *, min_version: int | None = None) -> int:
    """Return the format version of `path`, upgrading it in place if below `min_version`.

    `min_version` defaults to `kind.version`. Raise `StorageError` if the file is not of `kind`
    or has a newer format.
    """
    if not path.is_file():
        raise StorageError(f"{path}: there is no such {kind.name}")
    version = _read_format_version(path, kind)
    if version > kind.version:
        raise StorageError(
            f"{path}: was written by a newer version of cat-tool ({kind.name} format {version}; "
            f"this version reads format {kind.version}). Update cat-tool to open it"
        )
    disable_wal_on_network_share(path, kind)
    if version >= (min_version or kind.version):
        return version
    from translations_db.migrations.upgrades import upgrade_file

    try:
        upgrade_file(path, kind)
    except Exception as error:
        raise_if_corrupt(path, kind, error)
        raise
    return kind.version


def raise_if_corrupt(path: Path, kind: FileKind, error: BaseException | None) -> None:
    """Raise `CorruptFileError` if `error` suggests corruption and a scan of `path` finds it."""
    if not isinstance(error, _AMBIGUOUS_ERRORS):
        return
    from translations_db.integrity import is_corrupt

    try:
        is_file_corrupt = is_corrupt(path, kind)
    except StorageError as scan_error:  # a failed scan must not replace `error`
        is_file_corrupt = isinstance(scan_error, CorruptFileError)
    if is_file_corrupt:
        raise create_corruption_error(path) from error


def diagnose_error(path: Path, kind: FileKind, error: sqlite3.Error) -> StorageError:
    """Return the exception to raise for `error`, which a query on the file at `path` caused."""
    storage_error = convert_sqlite_error(path, error)
    try:
        raise_if_corrupt(path, kind, storage_error)
    except CorruptFileError as corruption_error:
        return corruption_error
    return storage_error


def _read_format_version(path: Path, kind: FileKind) -> int:
    wrong_kind_error = StorageError(f"{path}: is not a cat-tool {kind.name}")
    try:
        with closing(connect_file(path, kind)) as connection:
            application_id, version, code_object_count = connection.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master"
                " WHERE type IN ('trigger', 'view') OR (type = 'table' AND rootpage = 0))"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise StorageError(f"{wrong_kind_error}, or is corrupt") from error
        raise convert_sqlite_error(path, error) from error
    # Triggers, views and virtual tables execute code, and no known format contains any.
    if application_id != kind.application_id or (code_object_count and version <= kind.version):
        raise wrong_kind_error
    return int(version)
