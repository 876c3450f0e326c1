"""Detection of glossary changes in a package, and their merge into the project's memory."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from cat_tool.core.errors import NotFoundError
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.messages import tr
from cat_tool.core.tagged import strip_codes
from cat_tool.core.user_profile import get_current_user
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.local_settings import LocalKey
from cat_tool.services.projects.memory_link import list_linked_projects
from cat_tool.tm.glossary import Glossary
from translations_db.memory.protocols import ReadableMemory
from translations_db.packages.builder import is_package
from translations_db.packages.term_changes import (
    TermChange,
    TermChangeRepository,
    TermChangeState,
    TermRecord,
    encode_change,
)
from translations_db.project.settings import SettingKey
from translations_db.records.memory import Term
from translations_db.records.project import Segment


class TermConflict(NamedTuple):
    id: str
    local_terms: tuple[TermRecord, ...]
    change: TermChange


def convert_term(term: Term) -> TermRecord:
    return TermRecord(term.source, term.target, bool(term.forbidden), term.note)


def format_terms(terms: Iterable[TermRecord]) -> str:
    def format_term(term: TermRecord) -> str:
        annotations = "; ".join(filter(None, ["forbidden" * term.forbidden, term.note]))
        return f"{term.target} ({annotations})" if annotations else term.target

    return ", ".join(map(format_term, terms)) or "(no term)"


def format_term_change(change: TermChange) -> str:
    old = f"{format_terms(change.old_terms)} → " if change.old_terms else ""
    return f"{change.source}: {old}{format_terms(change.new_terms)}"


def find_term_changes(package: Project, relevant_terms: Iterable[Term]) -> dict[str, TermChange]:
    """Return the differences between the current and the received glossary, by change id.

    If `package` is not linked to its private memory, the linked one may belong to another client.
    In that case only `relevant_terms` are compared, and they replace a project term only through a
    conflict resolution.
    """
    with package.begin_read() as work:
        received = _group_terms_by_source(
            work.get_repository(TermChangeRepository).list_packed_terms()
        )
    if package.memory and package.has_private_memory:
        current = _group_terms_by_source(map(convert_term, package.memory.get_terms()))
        changes = [
            TermChange(received.get(key, ()), current.get(key, ()))
            for key in sorted(received.keys() | current.keys())
            if received.get(key) != current.get(key)
        ]
    else:
        current = _group_terms_by_source(map(convert_term, relevant_terms))
        changes = [TermChange((), new) for key, new in current.items() if new != received.get(key)]
    copy_id = package.get_setting(SettingKey.PACKAGE_ID)
    return {
        hashlib.sha256(f"{copy_id} {encode_change(change)}".encode()).hexdigest()[:16]: change
        for change in changes
    }


def find_relevant_terms(memory: ReadableMemory, segments: Sequence[Segment]) -> list[Term]:
    terms = memory.get_terms()
    glossary = Glossary(terms, memory.source_lang, memory.target_lang)
    hits = {
        hit.source: hit
        for segment in segments
        for hit in glossary.find_terms(strip_codes(segment.source))
    }
    targets = {target for hit in hits.values() for target in (*hit.targets, *hit.forbidden)}
    sources = set(map(str.casefold, hits))
    return [term for term in terms if term.source.casefold() in sources and term.target in targets]


def count_omitted_terms(package: Project, segments: Sequence[Segment]) -> int:
    """Count the terms relevant to `segments` that are in the linked memory but were not received
    with `package`.
    """
    terms = find_relevant_terms(package.memory, segments) if package.memory else []
    with package.begin_read() as work:
        received = set(work.get_repository(TermChangeRepository).list_packed_terms())
    return len(set(map(convert_term, terms)) - received)


def find_inherited_changes(package: Project, state: TermChangeState) -> dict[str, TermChange]:
    """Return the changes in `state` that were received with `package`, excluding changes
    recorded on this computer.
    """
    own_ids = set(package.local_settings.get_value(LocalKey.RECORDED_TERM_CHANGES, []))
    with package.begin_read() as work:
        changes = work.get_repository(TermChangeRepository).get_changes(state)
    return {key: change for key, change in changes.items() if key not in own_ids}


def record_term_changes(project: Project) -> None:
    """If `project` is a package, store its glossary changes in the project file, so that the
    file can be returned directly.

    If the linked memory may belong to another client, only the number of relevant terms is
    stored.
    """
    if not (project.memory and is_package(project)):
        return
    with project.begin_read() as work:
        recorded = work.get_repository(TermChangeRepository).get_changes(TermChangeState.RECORDED)
    changes, omitted_count = recorded, 0
    if project.has_private_memory:
        own_changes = find_term_changes(project, ())
        changes = find_inherited_changes(project, TermChangeState.RECORDED) | own_changes
        if changes != recorded:
            project.local_settings.set_value(LocalKey.RECORDED_TERM_CHANGES, list(own_changes))
    else:
        omitted_count = count_omitted_terms(project, project.list_segments())
    if changes != recorded:
        with project.begin_write() as work:
            work.get_repository(TermChangeRepository).replace_recorded_changes(changes)
    if omitted_count > project.get_setting(SettingKey.OMITTED_TERM_COUNT, 0):
        project.set_setting(SettingKey.OMITTED_TERM_COUNT, omitted_count)


def record_linked_package_changes(memory: ReadableMemory) -> None:
    """Call `record_term_changes` for each package on this computer that writes to `memory`."""
    for path in list_linked_projects(memory):
        with log_and_suppress(OSError), Project(path, get_current_user()) as project:
            if is_package(project):
                project.open_memories()
                record_term_changes(project)


def merge_term_changes(project: Project, changes: Mapping[str, TermChange]) -> list[TermChange]:
    """Apply `changes` to the glossary of `project`, and return those applied.

    A deletion, or a change to a term that was also changed locally, is stored as a conflict.
    """
    with project.begin_read() as work:
        known_ids = work.get_repository(TermChangeRepository).list_change_ids()
    if not (pending := {key: change for key, change in changes.items() if key not in known_ids}):
        return []
    glossary = _read_glossary(project)
    merged, conflicting, applied = {}, {}, []
    for change_id, change in pending.items():
        key = change.source.casefold()
        local, old, new = set(glossary.get(key, ())), set(change.old_terms), set(change.new_terms)
        if new <= local and local.isdisjoint(old - new) and project.memory:
            merged[change_id] = change
        elif local == old and new and project.memory:
            merged[change_id], glossary[key] = change, change.new_terms
            applied.append(change)
        else:
            conflicting[change_id] = change
    # The memory is written first: after a crash in between, merging again finds it up to date.
    _write_terms(project, applied)
    with project.begin_write() as work:
        repository = work.get_repository(TermChangeRepository)
        repository.store_changes(merged, TermChangeState.MERGED)
        repository.store_changes(conflicting, TermChangeState.CONFLICT)
    return applied


def list_term_conflicts(project: Project) -> list[TermConflict]:
    with project.begin_read() as work:
        changes = work.get_repository(TermChangeRepository).get_changes(TermChangeState.CONFLICT)
    glossary = _read_glossary(project) if changes else {}
    return [
        TermConflict(change_id, glossary.get(change.source.casefold(), ()), change)
        for change_id, change in changes.items()
    ]


def resolve_term_conflicts(
    project: Project, conflicts: Collection[TermConflict], take_returned: bool
) -> None:
    changes = {conflict.id: conflict.change for conflict in conflicts}
    if take_returned:
        _write_terms(project, changes.values())
    with project.begin_write() as work:
        work.get_repository(TermChangeRepository).store_changes(changes, TermChangeState.MERGED)


def _read_glossary(project: Project) -> dict[str, tuple[TermRecord, ...]]:
    return _group_terms_by_source(
        map(convert_term, project.memory.get_terms() if project.memory else ())
    )


def _group_terms_by_source(terms: Iterable[TermRecord]) -> dict[str, tuple[TermRecord, ...]]:
    groups = defaultdict(set)
    for term in terms:
        groups[term.source.casefold()].add(term)
    return {key: tuple(sorted(group)) for key, group in groups.items()}


def _write_terms(project: Project, changes: Collection[TermChange]) -> None:
    """For each change in `changes`, replace the terms in `project.memory` that match
    `change.source` with `change.new_terms`.
    """
    if not changes:
        return
    if (memory := project.memory) is None:
        raise NotFoundError(
            project.warning_message or tr("{}: the linked memory is missing").format(project.path)
        )
    entries = {change.source.casefold(): change.new_terms for change in changes}
    additions = {(term.source, term.target): term for terms in entries.values() for term in terms}
    obsolete_ids = []
    for term in memory.get_terms():
        if replacement := additions.pop((term.source, term.target), None):
            if replacement != convert_term(term):
                memory.update_term(
                    term._replace(forbidden=replacement.forbidden, note=replacement.note)
                )
        elif term.source.casefold() in entries:
            obsolete_ids.append(term.id)
    memory.import_terms(
        (term.source, term.target, term.forbidden, term.note) for term in additions.values()
    )
    memory.delete_terms(obsolete_ids)
