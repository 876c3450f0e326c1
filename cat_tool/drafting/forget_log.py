"""Log of `forget` requests, which are replayed on a memory restored from an earlier backup.

The log is stored in the data directory, so it persists if the memory is corrupt or deleted. It
contains no segment text.
"""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from cat_tool.core.user_profile import get_data_directory
from translations_db.memory.store import SQLiteMemory
from translations_db.records.memory import UnitFingerprint


class _LogEntry(msgspec.Struct, frozen=True):
    timestamp: float = msgspec.field(name="time")
    directory: bytes = msgspec.field(name="directory")  # copies of a memory share its uid
    fingerprints: list[UnitFingerprint] = msgspec.field(name="units")


def forget_units(memory: SQLiteMemory, ids: Sequence[int] = (), keys: Sequence[str] = ()) -> None:
    """Log the units with `ids` or `keys`, and delete them from `memory`."""
    if fingerprints := memory.list_fingerprints(ids, keys):
        entry = _LogEntry(time.time(), os.fsencode(memory.directory), fingerprints)
        with _get_log_path(memory).open("ab") as file:
            file.write(b"\n" + msgspec.json.encode(entry))
    if ids:
        memory.delete_units(ids)
    if keys:
        memory.delete_units_by_key(keys)


def list_forgotten_units(memory: SQLiteMemory, start_time: float) -> list[UnitFingerprint]:
    """Return the units that were forgotten in `memory` after the Unix time `start_time`."""
    path = _get_log_path(memory)
    fingerprints = []
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(msgspec.DecodeError):  # an empty line, or an interrupted write
            entry = msgspec.json.decode(line, type=_LogEntry)
            directory = Path(os.fsdecode(entry.directory))
            is_same_memory = directory == memory.directory or not directory.exists()
            if is_same_memory and entry.timestamp > start_time:
                fingerprints += entry.fingerprints
    return fingerprints


def _get_log_path(memory: SQLiteMemory) -> Path:
    name = hashlib.sha256(memory.uid.encode()).hexdigest()[:32]
    return get_data_directory("forgotten") / f"{name}.jsonl"
