"""Creating, listing and importing into translation memories."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

from cat_tool.core.atomic import create_atomically, write_atomically
from cat_tool.core.errors import ConflictError
from cat_tool.core.languages import has_region_mismatch, is_compatible, normalize_language_code
from cat_tool.core.messages import join_messages, tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.user_profile import (
    get_data_directory,
    get_memories_directory,
    read_settings_file,
)
from cat_tool.filters.entries import ImportOptions, SkippedEntry, TermEntry, UnitEntry
from cat_tool.tm.scores import OTHER_REGION_PENALTY
from translations_db.errors import StorageError
from translations_db.memory.protocols import ReadableMemory, WritableMemory
from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.memory.store import SQLiteMemory, create_memory_file
from translations_db.normalization import replace_invalid_bytes
from translations_db.records.memory import MEMORY_FILE_NAME, TARGET_LANGUAGE_KEY, ImportedUnit

_REGISTRY_FILE_NAME = "memories.json"
_ADDED_MESSAGES = {
    "pair": (tr("Added 1 pair."), tr("Added {:,} pairs.")),
    "term": (tr("Added 1 term."), tr("Added {:,} terms.")),
}

UnitEntries = Iterable[UnitEntry | SkippedEntry]


class MemoryInfo(NamedTuple):
    directory: Path
    name: str
    source_lang: str
    target_lang: str


@dataclass
class ImportSummary:
    entry_kind: str
    added_count: int = 0
    forbidden_count: int = 0  # stored terms that the import made forbidden
    skipped_counts: Counter[str] = field(default_factory=Counter)  # by reason
    first_locations: dict[str, str] = field(default_factory=dict)
    column_descriptions: list[str] = field(default_factory=list)  # one for each table
    other_regions: Counter[str] = field(default_factory=Counter)  # units by target language code

    def record_skipped_entry(self, entry: SkippedEntry) -> None:
        self.skipped_counts[entry.reason] += 1
        self.first_locations.setdefault(entry.reason, entry.location)

    def set_counts(self, entry_count: int, added_count: int) -> Self:
        self.added_count = added_count
        self.skipped_counts += Counter(
            {tr("repeated, or already in the memory"): entry_count - added_count}
        )
        return self

    def __str__(self) -> str:
        singular, plural = _ADDED_MESSAGES[self.entry_kind]
        sentences = [singular if self.added_count == 1 else plural.format(self.added_count)]
        if self.forbidden_count:
            sentences.append(tr("Terms that are now forbidden: {:,}.").format(self.forbidden_count))
        for reason, skipped_count in self.skipped_counts.most_common():
            if location := self.first_locations.get(reason):
                location_template = tr("{} (first at {})") if skipped_count > 1 else tr("{} ({})")
                reason = location_template.format(reason, location)
            sentences.append(tr("Skipped {:,}: {}.").format(skipped_count, reason))
        for code, unit_count in self.other_regions.items():
            template = tr("Pairs in {}, another region: {:,}; their matches lose {} points.")
            sentences.append(template.format(code, unit_count, OTHER_REGION_PENALTY))
        return join_messages(" ", sentences)


def create_memory(directory: Path, source_lang: str, target_lang: str) -> SQLiteMemory:
    """Create, register and open a memory in `directory`, which must be new or empty."""
    languages = normalize_language_code(source_lang), normalize_language_code(target_lang)
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise ConflictError(tr("{}: already exists; choose another name").format(directory))
    if directory.is_dir():
        with create_atomically(directory / MEMORY_FILE_NAME) as file:
            create_memory_file(file, *languages)
    else:
        with create_atomically(directory) as temporary_path:
            temporary_path.mkdir(parents=True)
            create_memory_file(temporary_path / MEMORY_FILE_NAME, *languages)
    register_memory(directory)
    return SQLiteMemory(directory)


def choose_memory_directory(name: str) -> Path:
    """Return an unused path based on `name` in the user's memories directory."""
    stem = _sanitize_name(name)
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    directory = get_memories_directory()
    return next(path for name in names if not (path := directory / name).exists())


def open_client_memory(client_name: str, source_lang: str, target_lang: str) -> SQLiteMemory:
    """Open the memory named `client_name` for `source_lang` and `target_lang`, or create it.

    If the client has a memory for other languages, the pair is appended to the name: "Acme
    (en-de)".
    """
    stem = _sanitize_name(client_name)
    names = stem, f"{stem} ({source_lang}-{target_lang})"
    keys = [name.casefold() for name in names]
    client_memories = [info for info in list_memories() if info.name.casefold() in keys]
    directories = [
        info.directory
        for info in client_memories
        if is_compatible(info.source_lang, source_lang)
        and is_compatible(info.target_lang, target_lang)
        and not has_region_mismatch(info.target_lang, target_lang)
    ]
    if len(directories) > 1:
        message = tr("{}: several memories have this name; choose one of them: {}")
        raise ConflictError(message.format(client_name, ", ".join(map(str, directories))))
    if directories:
        return SQLiteMemory(directories[0])
    directory = get_memories_directory() / (names[1] if client_memories else names[0])
    return create_memory(directory, source_lang, target_lang)


def _sanitize_name(name: str) -> str:
    return re.sub(r"[^\w ()-]+", "_", " ".join(name.split())).strip()[:60] or "memory"


def register_memory(directory: Path) -> None:
    """Add `directory` to the memories that `list_memories` returns."""
    registered_paths, resolved_path = _read_registry(), str(directory.resolve())
    if resolved_path not in registered_paths:
        write_atomically(
            get_data_directory() / _REGISTRY_FILE_NAME,
            json.dumps([*registered_paths, resolved_path]).encode(),
        )


def list_memories() -> list[MemoryInfo]:
    memories = []
    for directory in {
        *get_memories_directory().resolve().glob("[!.]*"),
        *map(Path, _read_registry()),
    }:
        with suppress(StorageError), SQLiteMemoryReader(directory) as memory:
            memories.append(
                MemoryInfo(directory, memory.name, memory.source_lang, memory.target_lang)
            )
    return sorted(memories, key=lambda memory: memory.name.casefold())


def import_units(
    memory: WritableMemory,
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    background: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> ImportSummary:
    """Import `paths` into `memory` atomically.

    If `background`, the files are imported as public corpora, and noisy units are skipped.
    """
    from cat_tool.filters.imports import read_corpus, read_units

    read_entries = read_corpus if background else read_units
    options = options or _get_default_options(memory)
    descriptions: list[str] = []
    files = (
        (path.name, read_entries(path, options, report_progress, descriptions.append))
        for path, report_progress in _split_progress(progress, paths)
    )
    return replace(_add_units(memory, files, background), column_descriptions=descriptions)


def import_parallel_text(
    memory: WritableMemory,
    source: Path,
    target: Path,
    options: ImportOptions | None = None,
    progress: ProgressCallback = ignore_progress,
    background: bool = False,
) -> ImportSummary:
    from cat_tool.filters.imports import read_parallel_files

    [(_, report_progress)] = _split_progress(progress, [source])
    entries = read_parallel_files(
        source, target, options or _get_default_options(memory), report_progress
    )
    return add_entries(memory, entries, source.name, background)


def add_entries(
    memory: WritableMemory, entries: UnitEntries, origin: str, background: bool = False
) -> ImportSummary:
    return _add_units(memory, [(origin, entries)], background)


def import_terms(
    memory: WritableMemory,
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    progress: ProgressCallback = ignore_progress,
) -> ImportSummary:
    from cat_tool.filters.imports import read_terms

    options = options or _get_default_options(memory)
    descriptions: list[str] = []
    entries = (
        entry
        for path, report_progress in _split_progress(progress, paths)
        for entry in read_terms(path, options, report_progress, descriptions.append)
    )
    return replace(add_term_entries(memory, entries), column_descriptions=descriptions)


def add_term_entries(
    memory: WritableMemory, entries: Iterable[TermEntry | SkippedEntry]
) -> ImportSummary:
    """Add the new terms in `entries` to `memory`, and mark stored terms as forbidden if
    `entries` forbid them.
    """
    summary, terms = ImportSummary("term"), []
    for entry in entries:
        if isinstance(entry, SkippedEntry):
            summary.record_skipped_entry(entry)
        else:
            terms.append(entry)
    stored_terms = {(term.source, term.target): term for term in memory.get_terms()}
    forbidden_keys = {key for key, term in stored_terms.items() if term.forbidden}
    forbidden_keys.update((term.source, term.target) for term in terms if term.forbidden)
    new_terms, changed_terms = [], {}
    for term in terms:
        key = term.source, term.target
        stored_term = stored_terms.get(key)
        if key in forbidden_keys and not term.forbidden:
            reason = tr("forbidden in the memory or in another row")
            summary.record_skipped_entry(SkippedEntry(reason, " = ".join(key)))
        elif stored_term and term.forbidden and not stored_term.forbidden:
            changed_terms[key] = stored_term._replace(
                forbidden=True, note=term.note or stored_term.note
            )
        else:
            new_terms.append(term)
    summary.set_counts(len(new_terms), memory.import_terms(new_terms))
    for changed_term in changed_terms.values():
        memory.update_term(changed_term)
    return replace(summary, forbidden_count=len(changed_terms))


def _add_units(
    memory: WritableMemory, files: Iterable[tuple[str, UnitEntries]], background: bool
) -> ImportSummary:
    summary, entry_count = ImportSummary("pair"), 0

    def iterate_units() -> Iterator[ImportedUnit]:
        nonlocal entry_count
        for name, entries in files:
            origin = replace_invalid_bytes(name)
            for entry in entries:
                if isinstance(entry, SkippedEntry):
                    summary.record_skipped_entry(entry)
                    continue
                entry_count += 1
                if entry.extras and (code := entry.extras.get(TARGET_LANGUAGE_KEY)):
                    summary.other_regions[str(code)] += 1
                timestamps = (
                    _convert_to_timestamp(entry.created),
                    _convert_to_timestamp(entry.changed),
                )
                yield ImportedUnit(
                    entry.source, entry.target, origin, entry.author, *timestamps, entry.extras
                )

    added_count = memory.import_units(iterate_units(), background)
    return summary.set_counts(entry_count, added_count)


def _get_default_options(memory: ReadableMemory) -> ImportOptions:
    return ImportOptions(memory.source_lang, memory.target_lang)


def _split_progress(
    progress: ProgressCallback, paths: Sequence[Path]
) -> Iterator[tuple[Path, Callable[[float], None]]]:
    """Yield each of `paths` with a callback that converts per-file progress to overall progress
    and passes it to `progress`.
    """

    def report_file_progress(file_index: int, fraction: float) -> None:
        progress(
            tr("Importing {}").format(paths[file_index].name), (file_index + fraction) / len(paths)
        )

    return (
        (path, partial(report_file_progress, file_index)) for file_index, path in enumerate(paths)
    )


def _convert_to_timestamp(value: datetime | None) -> int | None:
    return int(value.timestamp()) if value else None


def _read_registry() -> list[str]:
    return read_settings_file(get_data_directory() / _REGISTRY_FILE_NAME, list)
