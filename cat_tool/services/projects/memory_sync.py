"""Write a project's confirmations to its memory, and remove them when the project is linked to a
different memory.
"""

from collections.abc import Callable, Iterator

from cat_tool.core.tagged import strip_codes
from cat_tool.drafting.messages import DraftResult
from cat_tool.drafting.quality.observations import add_draft_feedback
from cat_tool.drafting.stored_drafts import parse_draft_details
from cat_tool.services.projects.memory_link import MemoryLink
from cat_tool.services.projects.withdrawal_log import delete_and_log_units
from translations_db.memory.protocols import TranslationMemoryReader, TranslationMemoryStore
from translations_db.project.filters import SegmentFilter
from translations_db.project.identity import ProjectIdentity
from translations_db.project.outbox import OutboxEntry
from translations_db.project.store import ProjectFile
from translations_db.records.enums import Status, UnitKind
from translations_db.records.memory import UnitUpdate, compute_context_hash


class MemorySynchronizer:
    def __init__(self, project: ProjectFile, identity: ProjectIdentity) -> None:
        self._project = project
        self._identity = identity

    def send_outbox_batch(
        self, memory: TranslationMemoryStore, limit: int, wait: bool, is_linked: Callable[[], bool]
    ) -> None:
        """Write up to `limit` outbox entries to `memory`, unless `is_linked` returns False.

        The entries are read under the memory's write lock. That serializes concurrent senders, so
        an older text never replaces a newer one, and the project stays unlocked.
        """
        sent_entries: list[OutboxEntry] = []

        def read_updates() -> Iterator[UnitUpdate]:
            with self._project.begin_read() as work:
                entries = work.outbox.list_entries(limit)
            if is_linked():
                sent_entries.extend(entries)
                yield from map(self._build_update, entries)

        memory.upsert_units(read_updates(), wait)
        with self._project.begin_write() as work:
            work.outbox.acknowledge_entries(sent_entries)

    def list_replayable_segments(self, memory: TranslationMemoryStore) -> list[str]:
        """Return the ids of confirmed segments, except those that a user removed from `memory`."""
        with self._project.begin_read() as work:
            rows = work.outbox.list_confirmed_texts()
        if self._identity.copy_id:  # units shared with the original keep the original's keys
            suppressed = memory.find_suppressed_keys(rows)
            rows = [
                (segment_id, source, target)
                for segment_id, source, target in rows
                if segment_id not in suppressed
                and not any(
                    unit.key == segment_id and unit.target == target
                    for unit in memory.find_exact_matches(source)
                )
            ]
        units = {row[0]: (self._identity.get_unit_key(row[0]), row[1], row[2]) for row in rows}
        suppressed = memory.find_suppressed_keys(units.values())
        return [segment_id for segment_id, unit in units.items() if unit[0] not in suppressed]

    def enqueue_replay(self, memory: TranslationMemoryStore) -> None:
        """Enqueue the confirmations and rejections that may not have been written to `memory`."""
        confirmed_ids = self.list_replayable_segments(memory)
        with self._project.begin_write() as work:
            rejected = work.segments.find_numbers(SegmentFilter(statuses=[Status.REJECTED]))
            work.outbox.enqueue_segments(confirmed_ids + work.segments.find_ids(rejected))

    def find_written_keys(self, memory: TranslationMemoryReader, link: MemoryLink) -> list[str]:
        """Return the keys of the units that the project has written to `memory` through `link`."""
        segment_ids = self._project.get_segment_ids(range(1, self._project.count_segments() + 1))
        project_keys = set(map(self._identity.get_unit_key, segment_ids))
        changed_units = memory.read_changes(link.start_revision).units
        return [
            unit.key
            for unit in memory.get_units(
                unit.id for unit in changed_units if unit.kind is UnitKind.CONFIRMED
            )
            if unit.key
            # The second condition matches units whose segments were removed after the switch.
            and (
                unit.key in project_keys
                or (unit.revision <= link.copied_revision and unit.origin == link.origin)
            )
        ]

    def delete_written_units(self, memory: TranslationMemoryStore, link: MemoryLink) -> None:
        delete_and_log_units(memory, self.find_written_keys(memory, link))

    def _build_update(self, entry: OutboxEntry) -> UnitUpdate:
        update = UnitUpdate(
            self._identity.get_unit_key(entry.segment_id),
            entry.source or "",
            entry.tm_target,
            entry.author,
            self._project.name,
            compute_context_hash(strip_codes(entry.previous_source or "")),
        )
        details = parse_draft_details(entry.details)
        draft = details.withheld_draft or DraftResult(
            entry.draft or "", entry.origin or "", raw_quality=details.raw_quality
        )
        return (
            add_draft_feedback(update, draft, self._project.target_lang) if draft.text else update
        )
