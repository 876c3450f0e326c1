"""Format-independent records of translation memory and glossary files."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple


class UnitEntry(NamedTuple):
    """A translation unit as imported from or exported to a file."""

    source: str  # tagged text, like `target`
    target: str
    author: str | None = None
    created: datetime | None = None
    changed: datetime | None = None
    extras: Mapping[str, object] | None = None  # JSON values that are preserved for export


class TermEntry(NamedTuple):
    """A glossary term as imported from or exported to a file."""

    source: str
    target: str
    forbidden: bool = False
    note: str = ""


class SkippedEntry(NamedTuple):
    """An entry that a reader did not import. The import summary groups entries by `reason`."""

    reason: str
    location: str


class ImportOptions(NamedTuple):
    """The memory's languages and the user's overrides of format detection."""

    source_lang: str
    target_lang: str
    encoding: str | None = None
    columns: tuple[int, int] | None = None  # 0-based source and target columns of a table
    has_header: bool | None = None  # whether a table has a header row; None detects it
