"""Merging a return package. Segments changed in both the project and the package are stored as
conflicts.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.metrics.distances import measure_confirmations, serialize_corrections
from cat_tool.services.editing.edit_operation import EditOperation
from cat_tool.services.exchange.merge_conflicts import (
    SegmentBlock,
    apply_incoming_segments,
    normalize_source,
)
from cat_tool.services.exchange.term_changes import (
    list_term_conflicts,
    merge_term_changes,
    record_term_changes,
)
from cat_tool.services.projects.backups import create_project_backup
from cat_tool.services.projects.lifecycle import Project
from translations_db.connections import PROJECT_KIND
from translations_db.errors import CorruptFileError, create_corruption_error
from translations_db.integrity import is_corrupt
from translations_db.packages.builder import get_seen_versions
from translations_db.packages.conflicts import ConflictRepository
from translations_db.packages.merging import IncomingRows, MergeRepository
from translations_db.packages.term_changes import TermChange, TermChangeRepository, TermChangeState
from translations_db.project.settings import SettingKey
from translations_db.project.store import ProjectFile
from translations_db.project.version_history import VersionHistory
from translations_db.records.enums import HistoryAction, Role, Status
from translations_db.records.project import HistoryEntry, Segment

_STATUS_ORDER = list(Status)


class MergeSummary(NamedTuple):
    applied_count: int
    conflict_count: int  # all unresolved segment conflicts, including earlier ones
    term_changes: Sequence[TermChange] = ()  # those applied to the glossary
    term_conflict_count: int = 0
    omitted_term_count: int = 0  # left in the sender's memory

    def __str__(self) -> str:
        text = tr("No new translations")
        if self.applied_count:
            text = tr("Took {}").format(_format_segment_count(self.applied_count))
        if self.conflict_count:
            conflict_template = tr("{}; {} changed on both sides, and both are kept")
            text = conflict_template.format(text, _format_segment_count(self.conflict_count))
        if self.term_changes:
            text = tr("{}; terms added or changed: {:,}").format(text, len(self.term_changes))
        if self.term_conflict_count:
            text = tr("{}; terms that await a choice: {:,}").format(text, self.term_conflict_count)
        if self.omitted_term_count:
            template = tr(
                "{}; terms left in the sender's memory: {:,} (ask for a package with terms)"
            )
            text = template.format(text, self.omitted_term_count)
        return text


def _format_segment_count(count: int) -> str:
    return tr("1 segment") if count == 1 else tr("{:,} segments").format(count)


class _ReturnPackage(NamedTuple):
    segments: list[Segment]
    history: VersionHistory
    seen_versions: dict[str, list[str]]
    rows: IncomingRows
    term_changes: dict[str, TermChange]
    omitted_term_count: int


def merge_package(
    project: Project, path: Path, progress: ProgressCallback = ignore_progress
) -> MergeSummary:
    """Merge the return package at `path` into `project`. Idempotent.

    All segments are merged in one transaction.
    """
    progress(tr("Reading the returned work"), 0)
    package = _read_package(project, path)
    progress(tr("Merging"), 0.5)
    create_project_backup(project.path)
    package_id = str(project.get_setting(SettingKey.PACKAGE_ID))
    with EditOperation(project, "Merge", HistoryAction.MERGE, undoable=False) as operation:
        repository = operation.work.get_repository(MergeRepository)
        local, history = operation.work.segments.list_segments(), repository.read_version_history()
        detector = _ChangeDetector(history, package, package_id)
        blocks = list(_align_segments(local, _restore_drafts(package, local, history)))
        changed_blocks = [block for block in blocks if detector.has_incoming_change(block)]
        conflicting_blocks = [block for block in changed_blocks if detector.is_conflict(block)]
        applied_blocks = [block for block in changed_blocks if detector.should_apply_block(block)]
        local_id_map = _map_incoming_ids(local, blocks, applied_blocks)
        changed_segments = [segment for block in changed_blocks for segment in block.incoming]
        repository.retire_incoming_segments(
            segment for segment in changed_segments if segment.id not in local_id_map
        )
        retired_ids = repository.list_retired_ids().intersection(
            segment.id for segment in package.segments if segment.id not in local_id_map
        )
        local_id_map |= {segment_id: segment_id for segment_id in retired_ids}
        repository.insert_changes(
            _list_incoming_changes(package.history, local_id_map, changed_segments)
        )
        repository.insert_incoming_rows(package.rows, local_id_map)
        conflict_repository = operation.work.get_repository(ConflictRepository)
        for block in conflicting_blocks:
            conflict_repository.upsert_conflict(
                [segment.id for segment in block.local], block.incoming
            )
        conflict_count = conflict_repository.count_conflicts()
        apply_incoming_segments(operation, applied_blocks)
    if applied_blocks:
        project.undo_stack.clear_records()
    if retired_ids:
        measure_confirmations(project, lambda _: None)
        with project.begin_write() as work:
            work.get_repository(MergeRepository).erase_retired_text()
    project.flush_outbox()
    term_changes = merge_term_changes(project, package.term_changes)
    record_term_changes(project)
    applied_count = sum(len(block.incoming) for block in applied_blocks)
    return MergeSummary(
        applied_count,
        conflict_count,
        term_changes,
        len(list_term_conflicts(project)),
        package.omitted_term_count,
    )


def _read_package(project: Project, path: Path) -> _ReturnPackage:
    try:
        with ProjectFile(path, upgrade_file=False) as file:
            if file.path.samefile(project.path):
                message = tr("{}: is this project itself; choose the return package")
                raise InvalidInputError(message.format(path))
            if file.uid != project.uid:
                message = tr("{}: the package belongs to another project, expected {}")
                raise InvalidInputError(message.format(path, project.path.name))
            if is_corrupt(path, PROJECT_KIND):  # corrupt values must not reach the project
                raise create_corruption_error(path)
            seen_versions = get_seen_versions(file)
            omitted_count = file.get_setting(SettingKey.OMITTED_TERM_COUNT)
            with file.begin_read() as work:
                terms = work.get_repository(TermChangeRepository)
                repository = work.get_repository(MergeRepository)
                return _ReturnPackage(
                    work.segments.list_segments(),
                    repository.read_version_history(),
                    seen_versions,
                    repository.read_incoming_rows(),
                    terms.get_changes(TermChangeState.SENT)
                    | terms.get_changes(TermChangeState.RECORDED),
                    omitted_count if isinstance(omitted_count, int) else 0,
                )
    except CorruptFileError as error:
        # Its advice to restore a backup does not apply to the receiver.
        message = tr("{}: the file is corrupt; ask for it to be sent again")
        raise InvalidInputError(message.format(path)) from error


def _restore_drafts(
    package: _ReturnPackage, local_segments: Sequence[Segment], history: VersionHistory
) -> list[Segment]:
    """Return the segments of `package`, with omitted drafts restored from `local_segments` and
    `history`.
    """
    local_by_id = {segment.id: segment for segment in local_segments}
    known_texts = defaultdict(set)
    for change in history.changes:
        known_texts[change.segment_id].add(change.target)
    for segment in local_segments:
        known_texts[segment.id].update(filter(None, [segment.draft]))
    restored = package.rows.restore_bases(known_texts, serialize_corrections)
    segments = []
    for segment in package.segments:
        local = local_by_id.get(segment.id)
        if local and local.source == segment.source and segment.origin:
            has_same_draft = local.edited or (local.id, local.draft) in restored
            if segment.draft is None and has_same_draft and local.origin == segment.origin:
                segment = segment._replace(draft=local.draft, details=local.details)
            segment = segment._replace(first_draft=segment.first_draft or local.first_draft)
        segments.append(segment)
    return segments


def _get_unit_key(segment: Segment) -> tuple[str, int]:
    return segment.document_id, segment.unit_index


def _align_segments(
    local: Sequence[Segment], incoming: Sequence[Segment]
) -> Iterator[SegmentBlock]:
    """Yield the shortest sequences of `local` and `incoming` segments that have the same source."""
    local_indexes = {segment.id: local_index for local_index, segment in enumerate(local)}
    for _, group in groupby(incoming, _get_unit_key):
        unit_segments, incoming_index = list(group), 0
        while incoming_index < len(unit_segments):
            local_index = local_indexes.get(unit_segments[incoming_index].id)
            block = (
                SegmentBlock([], [unit_segments[incoming_index]])
                if local_index is None
                else _extend_block(local, local_index, unit_segments, incoming_index)
            )
            yield block
            incoming_index += len(block.incoming)


def _extend_block(
    local_segments: Sequence[Segment],
    local_index: int,
    unit_segments: list[Segment],
    incoming_index: int,
) -> SegmentBlock:
    """Return the block that starts at `local_index` in `local_segments` and at `incoming_index`
    in `unit_segments`.

    To cover a split or join, the segment list with the shorter source is extended until the
    local and incoming sources match.
    """
    local, incoming = [local_segments[local_index]], [unit_segments[incoming_index]]
    while local[0].source != incoming[0].source and (local_text := normalize_source(local)) != (
        incoming_text := normalize_source(incoming)
    ):
        next_local = local_segments[local_index + len(local) : local_index + len(local) + 1]
        if (
            incoming_text.startswith(local_text)
            and next_local
            and _get_unit_key(next_local[0]) == _get_unit_key(local[0])
        ):
            local += next_local
        elif local_text.startswith(incoming_text) and incoming_index + len(incoming) < len(
            unit_segments
        ):
            incoming.append(unit_segments[incoming_index + len(incoming)])
        else:
            return SegmentBlock([], incoming[:1])
    return SegmentBlock(local, incoming)


class _ChangeDetector:
    """Detects local and incoming changes to segments.

    A segment has changed in one project if its current version is unknown to the other project.
    """

    def __init__(
        self, local_history: VersionHistory, package: _ReturnPackage, local_package_id: str
    ) -> None:
        self._local_history, self._incoming_history = local_history, package.history
        self._seen_locally = local_history.version_ids | set(
            package.seen_versions.get(local_package_id, ())
        )
        self._seen_remotely = self._incoming_history.version_ids.union(
            *package.seen_versions.values()
        )

    def has_incoming_change(self, block: SegmentBlock) -> bool:
        def is_modified(segment: Segment) -> bool:
            return segment.edited or (
                block.is_resegmented and bool(self._incoming_history.find_entry(segment))
            )

        heads = (
            self._incoming_history.get_head_id(segment)
            for segment in block.incoming
            if is_modified(segment)
        )
        return any(head not in self._seen_locally for head in heads)

    def is_conflict(self, block: SegmentBlock) -> bool:
        return self._has_local_change(block) and not block.has_equal_text

    def should_apply_block(self, block: SegmentBlock) -> bool:
        if not self._has_local_change(block):
            return True
        status_ranks = (
            _STATUS_ORDER.index(side[0].status) for side in (block.incoming, block.local)
        )
        return block.has_equal_text and next(status_ranks) > next(status_ranks)

    def _has_local_change(self, block: SegmentBlock) -> bool:
        return not block.local or any(
            self._is_local_edit(segment, block) for segment in block.local
        )

    def _is_local_edit(self, segment: Segment, block: SegmentBlock) -> bool:
        entry = self._local_history.find_entry(segment)
        if segment.locked and not any(incoming.locked for incoming in block.incoming):
            return True
        if not segment.edited and not (block.is_resegmented and entry):
            return False
        if entry and entry.action == HistoryAction.MERGE:
            # The version came from an earlier merge, so the incoming one may descend from it.
            has_same_author = segment.author in (
                None,
                *(incoming.author for incoming in block.incoming),
            )
            was_sent = not self._seen_remotely.isdisjoint(
                self._local_history.list_versions_with_text(segment)
            )
            return not (
                has_same_author
                or was_sent
                or self._incoming_history.list_versions_with_text(segment)
            )
        return self._local_history.get_head_id(segment) not in self._seen_remotely


def _map_incoming_ids(
    local: Sequence[Segment], blocks: Sequence[SegmentBlock], applied_blocks: Sequence[SegmentBlock]
) -> dict[str, str]:
    """Map each incoming segment id in `blocks` to the id of the local segment that receives its
    effort data and comments.
    """
    local_id_map = {
        incoming.id: block.local[0].id
        for block in blocks
        if block.local
        for incoming in block.incoming
    }
    local_id_map |= {segment.id: segment.id for segment in local}
    return local_id_map | {
        segment.id: segment.id for block in applied_blocks for segment in block.incoming
    }


def _list_incoming_changes(
    history: VersionHistory, local_id_map: Mapping[str, str], changed_segments: Sequence[Segment]
) -> list[HistoryEntry]:
    segment_ids = {*local_id_map, *(segment.id for segment in changed_segments)}
    changes = [change for change in history.changes if change.segment_id in segment_ids]
    return changes + [
        _build_edit_change(segment, history)
        for segment in history.list_unrecorded_segments(changed_segments)
    ]


def _build_edit_change(segment: Segment, history: VersionHistory) -> HistoryEntry:
    """Build a history entry for the unconfirmed `segment`, so that later merges recognize it."""
    author_fields = segment.author or "", segment.role or Role.TRANSLATOR
    key_fields = history.get_head_id(segment), segment.id, segment.version
    return HistoryEntry(
        *key_fields,
        date.today(),
        *author_fields,
        HistoryAction.TYPE,
        segment.target,
        segment.status,
    )
