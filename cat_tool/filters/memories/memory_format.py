"""The interface of a file format for translation memories and glossaries."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from cat_tool.filters.entries import ImportOptions, SkippedEntry, TermEntry, UnitEntry
from cat_tool.filters.memories.streams import InputFile

type ColumnReporter = Callable[[str], None]


def ignore_columns(description: str) -> None:
    """Discard `description`; the default `ColumnReporter`."""


@dataclass(slots=True)
class ReadContext:
    file: InputFile
    options: ImportOptions
    get_fraction_read: Callable[[], float]  # a reader that loads the whole file replaces it
    report_columns: ColumnReporter = ignore_columns


type Reader[Entry] = Callable[[ReadContext], Iterator[Entry | SkippedEntry]]
type Writer[Entry] = Callable[[IO[bytes], Iterable[Entry], str, str], None]
"""A writer's arguments: output stream, entries, source language and target language."""


@dataclass(frozen=True, slots=True, kw_only=True)
class MemoryFormat:
    """The read and write operations of a file format. An unsupported operation is None.

    Readers raise `UserError` on invalid input.
    """

    suffixes: tuple[str, ...]
    read_units: Reader[UnitEntry] | None = None
    read_terms: Reader[TermEntry] | None = None
    write_units: Writer[UnitEntry] | None = None
    write_terms: Writer[TermEntry] | None = None
    read_languages: Callable[[ReadContext], Iterable[str | None]] | None = None  # for previews
