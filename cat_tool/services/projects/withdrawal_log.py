"""Log of the unit keys withdrawn from a memory, whose backups may still contain the units."""

import json
from collections.abc import Collection
from pathlib import Path

from cat_tool.core.atomic import write_atomically
from cat_tool.core.user_profile import get_data_directory, read_settings_file
from cat_tool.services.projects.local_settings import hash_identity
from translations_db.memory.protocols import TranslationMemoryStore
from translations_db.records.memory import UnitUpdate


def delete_and_log_units(memory: TranslationMemoryStore, keys: Collection[str]) -> None:
    path = _get_log_path(memory)
    write_atomically(path, json.dumps([*{*read_settings_file(path, list[str]), *keys}]).encode())
    memory.upsert_units(UnitUpdate(key, "", None) for key in keys)


def replay_deletions(memory: TranslationMemoryStore) -> None:
    """Delete the logged units from `memory` after it is restored from a backup.

    A project that has been linked to `memory` again writes its units again.
    """
    keys = read_settings_file(_get_log_path(memory), list[str])
    memory.upsert_units(UnitUpdate(key, "", None) for key in keys)


def _get_log_path(memory: TranslationMemoryStore) -> Path:
    return (
        get_data_directory("withdrawals")
        / f"{hash_identity(f'{memory.uid} {memory.directory}')}.json"
    )
