"""Storage exceptions with user-facing messages."""

import sqlite3
from pathlib import Path

_INVALID_UTF8_PREFIX = "Could not decode"  # the start of sqlite3's message for invalid UTF-8
_BUSY_MESSAGE = "the file is locked by another program; try again in a moment"
_MESSAGES_BY_CODE = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "cannot be written: the file is read-only or has been moved",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened or written; check its directory's permissions",
    sqlite3.SQLITE_IOERR: "the disk is full, failing or disconnected",
    sqlite3.SQLITE_BUSY: _BUSY_MESSAGE,
    sqlite3.SQLITE_LOCKED: _BUSY_MESSAGE,
}


class StorageError(OSError):
    """A read or write of a project or memory failed. The file is unchanged."""


class CorruptFileError(StorageError):
    """The file has an invalid page, schema or value."""


class ReadOnlyError(StorageError):
    """The file, or the directory for its journal, cannot be written."""


class QueryError(StorageError):
    """A statement or the decoding of its result failed. The file is not necessarily corrupt."""


def create_corruption_error(path: Path | str) -> CorruptFileError:
    return CorruptFileError(f"{path}: the file is corrupt; restore a backup")


def convert_sqlite_error(path: Path, error: BaseException) -> StorageError:
    """Return the `StorageError` for the result code of `error`, with `path` in its message."""
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    has_corruption_code = primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    if has_corruption_code or str(error).startswith(_INVALID_UTF8_PREFIX):
        return create_corruption_error(path)
    if primary_code == sqlite3.SQLITE_ERROR:
        return QueryError(f"{path}: a query failed: {error}")
    if primary_code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
        return ReadOnlyError(f"{path}: {_MESSAGES_BY_CODE[primary_code]}")
    return StorageError(f"{path}: {_MESSAGES_BY_CODE.get(primary_code, error)}")
