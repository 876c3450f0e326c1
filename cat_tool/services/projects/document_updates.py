"""Adding, updating and removing project documents."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cat_tool.core.errors import ConflictError, InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.tagged import strip_codes
from cat_tool.filters.document import TextUnit
from cat_tool.filters.limits import MAX_SEGMENT_COUNT
from cat_tool.metrics.distances import measure_confirmations
from cat_tool.services.projects.backups import create_project_backup
from cat_tool.services.projects.document_extraction import extract_document, save_extraction
from cat_tool.services.projects.document_import import (
    record_source_paths,
    segment_document,
    store_documents,
)
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.local_settings import LocalKey
from cat_tool.services.projects.source_files import read_sources
from translations_db.project.extractions import ExtractionRepository
from translations_db.project.filters import SegmentFilter
from translations_db.records.project import DocumentInfo, Segment

# Chapters share headers and footers, so some overlap does not make a file a new version.
_MAX_UNRELATED_OVERLAP = 0.1
_MIN_VERSION_OVERLAP = 0.6


class UpdateSummary(NamedTuple):
    name: str
    unchanged_count: int
    new_count: int
    removed_count: int

    def __str__(self) -> str:
        text = tr("{}: segments unchanged, with their work: {:,}; new or changed: {:,}; gone: {:,}")
        return text.format(self.name, self.unchanged_count, self.new_count, self.removed_count)


def add_documents(
    project: Project,
    paths: Sequence[Path],
    encoding: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> list[str]:
    """Add the files and directories at `paths` to `project`. Return the assigned document names."""
    sources = read_sources(paths, project.source_lang, project.target_lang, encoding, progress)
    return store_documents(project, project.local_settings, sources, progress)


def update_document(
    project: Project,
    document_id: str,
    path: Path,
    progress: ProgressCallback = ignore_progress,
    encoding: str | None = None,
) -> UpdateSummary:
    """Replace `document_id` with the file at `path`. Unchanged segments keep their targets."""
    if path.is_dir():
        raise InvalidInputError(
            tr("{}: is a directory; choose the new version's file").format(path)
        )
    [source] = read_sources([path], project.source_lang, project.target_lang, encoding, progress)
    original = project.get_original(document_id)
    if PurePosixPath(original.name).suffix.lower() != path.suffix.lower():
        raise InvalidInputError(
            tr("{}: the file extension differs from that of {}").format(path, original.name)
        )
    old_units = extract_document(project, document_id).units
    imported_segments = segment_document(project, document_id, source, MAX_SEGMENT_COUNT)
    progress(tr("Comparing {}").format(source.name), 0.8)
    project.flush_outbox()  # the memory retains the confirmations of removed segments
    measure_confirmations(project, lambda _: progress(tr("Measuring edits"), 0.9))
    create_project_backup(project.path)
    record_source_paths(project.local_settings, [(document_id, source)])
    with project.begin_write() as work:
        old_segments = work.segments.list_segments(SegmentFilter(document_id))
        new_segments = _transfer_translations(
            old_segments, old_units, imported_segments, source.document.units
        )
        document = work.documents.get_document(document_id)
        work.segments.replace_range(document.first_number, document.last_number, new_segments)
        save_extraction(work, document_id, source)
        work.documents.update_original(
            original._replace(data=source.data, encoding=source.document.encoding)
        )
        new_ids = {segment.id for segment in new_segments}
        removed_segments = [segment for segment in old_segments if segment.id not in new_ids]
        work.dependent_rows.retire_segments(removed_segments)
    project.undo_stack.clear_records()
    unchanged_count = len(old_segments) - len(removed_segments)
    return UpdateSummary(
        original.name, unchanged_count, len(new_segments) - unchanged_count, len(removed_segments)
    )


def find_earlier_version(
    project: Project, path: Path, encoding: str | None = None
) -> DocumentInfo | None:
    """Return the document in `project` of which `path` is a new version, or None if there is no
    such document.

    An equal file name is insufficient: `path` must be the document's source file or have
    overlapping text.
    """
    candidates = list_same_name_documents(project, path)
    source_paths = project.local_settings.get_value(LocalKey.SOURCES, {})
    for document in candidates:
        if any(
            Path(name).resolve() == path.resolve()
            for name in source_paths.get(document.id, [])[-1:]
        ):
            return document
    if not candidates or path.is_dir():
        return None
    [source] = read_sources(
        [path], project.source_lang, project.target_lang, encoding, ignore_progress
    )
    overlaps = {
        document: _compute_overlap(
            project.list_segments(document.first_number, document.last_number),
            segment_document(project, document.id, source, MAX_SEGMENT_COUNT),
        )
        for document in candidates
    }
    related = [document for document in candidates if overlaps[document] > _MAX_UNRELATED_OVERLAP]
    if not related:
        return None
    if len(related) > 1 or overlaps[related[0]] < _MIN_VERSION_OVERLAP:
        message = tr(
            "{}: shares {:.0%} of its text with the document {}; "
            "use --replace NAME if it is a new version, or else --separate"
        )
        closest = max(related, key=overlaps.__getitem__)
        raise ConflictError(message.format(path, overlaps[closest], closest.name))
    return related[0]


def list_same_name_documents(project: Project, path: Path) -> list[DocumentInfo]:
    """Return the documents with the file name of `path`, ignoring a deduplication number."""
    pattern = re.compile(rf"{re.escape(path.stem)}( \(\d+\))?{re.escape(path.suffix)}")
    return [document for document in project.list_documents() if pattern.fullmatch(document.name)]


def _compute_overlap(old_segments: Sequence[Segment], new_segments: Sequence[Segment]) -> float:
    """Return the length of the sources common to `old_segments` and `new_segments`, as a
    fraction of the longer document's source length.
    """
    old_sources, new_sources = (
        {strip_codes(segment.source) for segment in segments}
        for segments in (old_segments, new_segments)
    )
    lengths = (sum(map(len, sources)) for sources in (old_sources, new_sources))
    return sum(map(len, old_sources & new_sources)) / max(1, *lengths)


def remove_document(project: Project, document_id: str) -> None:
    """Delete `document_id` and its dependent rows. The memory retains its translation units."""
    create_project_backup(project.path)
    project.flush_outbox()
    with project.begin_write() as work:
        work.dependent_rows.delete_document_rows(document_id)
        document = work.documents.get_document(document_id)
        work.segments.replace_range(document.first_number, document.last_number, [])
        work.documents.delete_original(document_id)
        work.get_repository(ExtractionRepository).delete_orphans()
    project.undo_stack.clear_records()


def _transfer_translations(
    old_segments: list[Segment],
    old_units: Mapping[int, TextUnit],
    imported_segments: list[Segment],
    units: Sequence[TextUnit],
) -> list[Segment]:
    """Return `imported_segments` with the translations of the matching `old_segments`.

    Whole text units are matched first, which preserves splits and joins.
    """
    old_groups, groups = (
        _group_segments_by_unit(old_segments),
        _group_segments_by_unit(imported_segments),
    )
    matched_groups: dict[int, list[Segment]] = {}
    key_functions: list[Callable[[TextUnit], object]] = [
        lambda unit: (unit.source, unit.context),
        lambda unit: unit.source,
    ]
    for get_key in key_functions:
        old_index_queues = _build_queues(
            (get_key(old_units[index]), index) for index in old_groups if index in old_units
        )
        for index in groups:
            if index not in matched_groups and (
                queue := old_index_queues.get(get_key(units[index]))
            ):
                matched_groups[index] = old_groups.pop(queue.popleft())
    unmatched_queues = _build_queues(
        (old_segment.source, old_segment) for group in old_groups.values() for old_segment in group
    )
    new_segments: list[Segment] = []
    for index, group in groups.items():
        matched_group = matched_groups.get(index, [])
        if matched_group and [old_segment.source for old_segment in matched_group] != [
            segment.source for segment in group
        ]:
            new_segments += [_copy_position(old_segment, group[0]) for old_segment in matched_group]
            continue
        for position, segment in enumerate(group):
            candidates = deque(matched_group[position : position + 1]) or unmatched_queues.get(
                segment.source
            )
            new_segments.append(
                _merge_segment(segment, candidates.popleft()) if candidates else segment
            )
    return new_segments


def _merge_segment(imported: Segment, existing: Segment) -> Segment:
    """Merge the `imported` and `existing` versions of a segment. A non-empty `imported.target`
    is used unless `existing` is edited.
    """
    if imported.target and not existing.edited:
        return imported._replace(id=existing.id, version=existing.version)
    return _copy_position(existing, imported)._replace(
        skeleton=imported.skeleton,
        tags=imported.tags,
        style=imported.style,
        word_count=imported.word_count,
        locked=existing.locked or imported.locked,
    )


def _copy_position(existing: Segment, imported: Segment) -> Segment:
    """Return `existing` with the document position and constraints of `imported`."""
    return existing._replace(
        unit_index=imported.unit_index,
        context=imported.context,
        notes=imported.notes,
        max_length=imported.max_length,
        duration_seconds=imported.duration_seconds,
        splittable=imported.splittable,
    )


def _group_segments_by_unit(segments: Iterable[Segment]) -> dict[int, list[Segment]]:
    return {
        unit: list(group) for unit, group in groupby(segments, lambda segment: segment.unit_index)
    }


def _build_queues[Item](keyed_items: Iterable[tuple[object, Item]]) -> dict[object, deque[Item]]:
    queues: dict[object, deque[Item]] = defaultdict(deque)
    for key, item in keyed_items:
        queues[key].append(item)
    return queues
