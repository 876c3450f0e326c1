"""Records of the translation memory API. Texts are tagged, and times are Unix seconds."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

from translations_db.records.enums import UnitKind

MEMORY_FILE_NAME = "memory.sqlite"
MEMORY_FORMAT_VERSION = 2
# Key in `extras`: the target's language code, if its region differs from the memory's.
TARGET_LANGUAGE_KEY = "target_language"


class TranslationUnit(NamedTuple):
    """A stored source and target with their metadata."""

    id: int
    source: str
    target: str
    kind: UnitKind
    key: str | None  # the id of the segment or `learn` request that created it
    context: int | None
    author: str | None
    origin: str | None  # the name of a file or a project
    created: int | None
    changed: int | None
    extras: Mapping[str, object] | None
    revision: int


class UnitText(NamedTuple):
    """The fields of a translation unit that indexing and training use."""

    id: int
    source: str
    target: str
    kind: UnitKind
    draft: str | None


class UnitUpdate(NamedTuple):
    """An upsert or deletion of the confirmed unit with `key`."""

    key: str
    source: str
    target: str | None  # None deletes the unit
    author: str | None = None
    origin: str | None = None
    context: int | None = None
    draft: str | None = None
    extras: Mapping[str, object] | None = None


class UnitFingerprint(NamedTuple):
    """The identity of a unit without its text. Stored by position."""

    key: str | None
    source_checksum: int
    target_checksum: int


class ImportedUnit(NamedTuple):
    source: str
    target: str
    origin: str | None = None
    author: str | None = None
    created: int | None = None
    changed: int | None = None
    extras: Mapping[str, object] | None = None


class Term(NamedTuple):
    id: int
    source: str
    target: str
    forbidden: bool
    note: str


class ChangeBatch(NamedTuple):
    revision: int
    units: list[UnitText]  # inserted or updated, oldest first
    deleted_ids: list[int]


class MemoryCounts(NamedTuple):
    unit_count: int  # excluding background units
    background_count: int
    term_count: int


def compute_context_hash(previous_source: str) -> int:
    """Return the CRC-32 of the plain `previous_source`, which is "" at a document's start."""
    return zlib.crc32(previous_source.encode(errors="replace"))
