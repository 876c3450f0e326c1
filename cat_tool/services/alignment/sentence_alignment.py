"""Sentence alignment of a document with its translation, producing translation units."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cat_engine.sentence_alignment.aligner import Bead, align_sentences
from cat_tool.core.errors import InvalidInputError, LimitExceededError
from cat_tool.core.languages import is_unspaced
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.segmentation import segment_text
from cat_tool.core.tag_validation import get_display_text
from cat_tool.core.tagged import escape_text, strip_codes
from cat_tool.filters.configured_filter import ConfiguredFilter
from cat_tool.filters.document import FilterContext
from cat_tool.filters.document_pairing import pair_documents
from cat_tool.filters.entries import SkippedEntry, UnitEntry
from cat_tool.filters.memories.streams import open_input_file, read_file_lines
from translations_db.memory.protocols import ReadableMemory
from translations_db.memory.reader import SQLiteMemoryReader

MAX_SENTENCE_COUNT = 200_000  # per language
LIKELY_THRESHOLD = 0.5  # a row with lower confidence is imported only if the user accepts it
CERTAIN_THRESHOLD = 0.9
_MAX_SAMPLE_SIZE = 10_000
_WHITESPACE_PATTERN = re.compile(r"[ \t\r\n]+")


class AlignmentStatus(StrEnum):
    """Confidence level or review decision of a row. The values are stored."""

    CERTAIN = "sure"
    LIKELY = "likely"
    DOUBTFUL = "doubtful"
    ACCEPTED = "accepted"
    DISCARDED = "dropped"


class AlignmentRow(NamedTuple):
    """Aligned source and target sentences, in plain text. Serialized by field order."""

    document: str
    source: tuple[str, ...]
    target: tuple[str, ...]
    status: AlignmentStatus
    is_prioritized: bool = False  # the row or an adjacent one needs review

    @property
    def is_uncertain(self) -> bool:
        return self.status in (AlignmentStatus.LIKELY, AlignmentStatus.DOUBTFUL)

    @property
    def skip_reason(self) -> str | None:
        """The reason why the row is excluded from import, or None."""
        if self.status is AlignmentStatus.DISCARDED:
            return tr("dropped")
        if not (self.source and self.target):
            return tr("no counterpart")
        if self.status is AlignmentStatus.DOUBTFUL:
            return tr("doubtful")
        is_copy = self.source == self.target and self.status is not AlignmentStatus.ACCEPTED
        return tr("not translated") if is_copy else None


class AlignmentResult(NamedTuple):
    rows: list[AlignmentRow]
    skipped_documents: list[SkippedEntry]


def align_lines(
    source: Path,
    target: Path,
    encoding: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> list[tuple[list[int], list[int]]]:
    """Align the files `source` and `target`, which have one sentence per line. Return groups of
    non-blank line indexes.
    """
    sides = []
    for path in (source, target):
        lines = _collect_sentences(read_file_lines(path, None, encoding), path)
        sides.append({line_index: line for line_index, line in enumerate(lines) if line.strip()})
    sources, targets = (list(side.values()) for side in sides)
    groups = align_sentences(
        sources, targets, progress=lambda fraction: progress(tr("Aligning"), fraction)
    )
    source_indexes, target_indexes = map(list, sides)
    return [
        (
            [source_indexes[index] for index in group.source],
            [target_indexes[index] for index in group.target],
        )
        for group in groups
    ]


def align_documents(
    source: Path,
    target: Path,
    memory: ReadableMemory,
    encoding: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> AlignmentResult:
    """Align `source` with `target`, which are both documents or both directories. The word
    alignment is trained on a sample of `memory`.
    """
    languages = memory.source_lang, memory.target_lang
    counterparts = pair_documents(source, target, languages)
    result = AlignmentResult(
        [],
        [
            SkippedEntry(tr("a document with no counterpart"), path.name)
            for path in counterparts.unpaired
        ],
    )
    sample = _sample_units(memory)
    for document_index, paths in enumerate(counterparts.pairs):
        name = paths[0].relative_to(source).as_posix() if source.is_dir() else source.name

        def report_progress(
            fraction: float, document_index: int = document_index, name: str = name
        ) -> None:
            progress(
                tr("Aligning {}").format(name),
                (document_index + fraction) / len(counterparts.pairs),
            )

        report_progress(0)
        sources, targets = (
            _read_sentences(*side, encoding) for side in zip(paths, languages, strict=True)
        )
        if not (sources and targets):
            empty_path = paths[bool(sources)]
            if not source.is_dir():
                raise InvalidInputError(tr("{}: has no text to align").format(empty_path.name))
            result.skipped_documents.append(
                SkippedEntry(tr("a document with no text"), empty_path.name)
            )
            continue
        # With many short documents, training on the full sample for each would dominate the time.
        training_pairs = (
            sample[:: max(len(sample) // (20 * len(sources)), 1)] if source.is_dir() else sample
        )
        result.rows.extend(
            _build_rows(
                name,
                sources,
                targets,
                align_sentences(sources, targets, training_pairs, report_progress),
            )
        )
    return result


def convert_rows(
    rows: Iterable[AlignmentRow], languages: tuple[str, str]
) -> Iterator[UnitEntry | SkippedEntry]:
    """Yield an import entry for each of `rows`, or the reason why it is skipped."""
    separators = ["" if is_unspaced(lang) else " " for lang in languages]
    for row in rows:
        source, target = separators[0].join(row.source), separators[1].join(row.target)
        if row.skip_reason:
            yield SkippedEntry(row.skip_reason, f"{row.document}, “{(source or target)[:40]}”")
        else:
            yield UnitEntry(escape_text(source), escape_text(target))


def build_aligned_entries(
    source: Path,
    target: Path,
    memory_directory: Path,
    encoding: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> list[UnitEntry | SkippedEntry]:
    """Align `source` with `target` and return the import entries, without a review."""
    with SQLiteMemoryReader(memory_directory) as memory:
        result = align_documents(source, target, memory, encoding, progress)
        languages = memory.source_lang, memory.target_lang
    return [*result.skipped_documents, *convert_rows(result.rows, languages)]


def _sample_units(memory: ReadableMemory) -> list[tuple[str, str]]:
    counts = memory.get_counts()
    stride = (counts.unit_count + counts.background_count) // _MAX_SAMPLE_SIZE + 1
    units = islice(memory.stream_texts(), 0, None, stride)
    return [(strip_codes(unit.source), strip_codes(unit.target)) for unit in units]


def _read_sentences(path: Path, lang: str, encoding: str | None) -> list[str]:
    with open_input_file(path) as file:
        data = file.read_bytes()
    document = ConfiguredFilter.from_file(path.name, data).extract_units(
        data, FilterContext(path.name, lang, None, encoding)
    )
    segments = (
        sentence
        for unit in document.units
        for sentence in segment_text(unit.source, unit.tags, lang)
    )
    return _collect_sentences(
        (
            _WHITESPACE_PATTERN.sub(" ", get_display_text(sentence.source, sentence.tags))
            for sentence in segments
        ),
        path,
    )


def _collect_sentences(sentences: Iterable[str], path: Path) -> list[str]:
    collected = list(islice(sentences, MAX_SENTENCE_COUNT + 1))
    if len(collected) > MAX_SENTENCE_COUNT:
        message = tr("{}: exceeds the limit of {:,} sentences; align it in parts")
        raise LimitExceededError(message.format(path.name, MAX_SENTENCE_COUNT))
    return collected


def _build_rows(
    document_name: str, sources: Sequence[str], targets: Sequence[str], groups: list[Bead]
) -> Iterator[AlignmentRow]:
    is_uncertain = [
        group.confidence < CERTAIN_THRESHOLD or not (group.source and group.target)
        for group in groups
    ]
    for index, group in enumerate(groups):
        status = (
            AlignmentStatus.LIKELY
            if group.confidence >= LIKELY_THRESHOLD
            else AlignmentStatus.DOUBTFUL
        )
        yield AlignmentRow(
            document_name,
            tuple(sources[line_index] for line_index in group.source),
            tuple(targets[line_index] for line_index in group.target),
            status if is_uncertain[index] else AlignmentStatus.CERTAIN,
            is_prioritized=any(is_uncertain[max(index - 1, 0) : index + 2]),
        )
