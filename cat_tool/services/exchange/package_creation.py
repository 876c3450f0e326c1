"""Creation of project and return packages that contain only the selected data."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cat_tool.core.atomic import write_atomically
from cat_tool.core.cleanup_process import clean_up_after_kill
from cat_tool.core.errors import InvalidInputError, NotFoundError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.tagged import strip_codes
from cat_tool.metrics.distances import measure_confirmations
from cat_tool.metrics.events import deserialize_events, list_deleted_texts
from cat_tool.metrics.formatting import format_count
from cat_tool.metrics.settings import SETTING_KEY, read_settings, serialize_settings
from cat_tool.services.exchange.package_redaction import (
    Redactor,
    has_authored_target,
    list_current_texts,
    redact_ignored_issues,
)
from cat_tool.services.exchange.term_changes import (
    convert_term,
    count_omitted_terms,
    find_inherited_changes,
    find_relevant_terms,
    find_term_changes,
    format_term_change,
)
from cat_tool.services.projects.lifecycle import PROJECT_SUFFIX, Project, validate_new_path
from cat_tool.services.reports.effort_tracking import open_key_log
from cat_tool.services.reports.match_analysis import create_match_finder
from translations_db.effort.measurements import EffortRepository
from translations_db.key_log import IntervalLog
from translations_db.packages.builder import (
    PackageRepository,
    PackageRows,
    build_package,
    is_package,
)
from translations_db.packages.merging import MergeRepository
from translations_db.packages.term_changes import TermChange, TermChangeState
from translations_db.project.ignored_issues import IgnoredIssueRepository
from translations_db.project.settings import SettingKey
from translations_db.project.store import ProjectFile
from translations_db.records.memory import Term
from translations_db.records.project import DocumentInfo, Segment

MAX_MATCHES_PER_SEGMENT = 3


class PackageOptions(NamedTuple):
    document_names: Collection[str] = ()  # empty selects all
    first_number: int = 1
    last_number: int | None = None
    include_matches: bool | None = None  # default: True, except for a return package
    include_key_logs: bool = False
    include_terms: bool | None = None  # default: `include_matches`; else True for a private memory
    include_effort: bool | None = None  # default: True for a package that the user worked on
    include_history: bool = False  # earlier versions, and drafts from any memory

    def resolve_defaults(self, project: Project) -> PackageOptions:
        is_return = is_package(project)
        terms = self.include_matches if self.include_terms is None else self.include_terms
        return self._replace(
            include_matches=not is_return if self.include_matches is None else self.include_matches,
            include_terms=(not is_return or project.has_private_memory) if terms is None else terms,
            include_effort=(is_return and _has_user_effort(project))
            if self.include_effort is None
            else self.include_effort,
        )


class PackagePlan(NamedTuple):
    rows: PackageRows
    complete_documents: list[DocumentInfo]
    partial_documents: list[DocumentInfo]
    omitted_draft_count: int
    omitted_term_count: int
    options: PackageOptions

    def describe_contents(self) -> Iterator[str]:
        rows = self.rows
        word_count = sum(segment.word_count for segment in rows.segments)
        yield (
            f"{format_count(len(rows.segments), 'segment')} ({format_count(word_count, 'word')}), "
            "with their translations and comments, and the names of their authors."
        )
        if self.complete_documents:
            names = ", ".join(document.name for document in self.complete_documents)
            yield f"Whole documents: {names}."
        if self.partial_documents:
            names = ", ".join(document.name for document in self.partial_documents)
            yield f"In part, without the original file, so not for export: {names}."
        unit_label, term_label = (
            format_count(len(rows.units), "pair"),
            format_count(len(rows.terms), "term"),
        )
        yield f"From the memory: {unit_label} and {term_label}. No prices."
        yield from self._describe_drafts()
        if rows.term_changes:
            yield f"{format_count(len(rows.term_changes), 'glossary change')}:"
            yield from (f"  {format_term_change(change)}" for change in rows.term_changes.values())
        elif not self.options.include_terms:
            yield "No glossary changes."
            if self.omitted_term_count:
                yield f"Left out: {format_count(self.omitted_term_count, 'new term')}."
        if rows.effort_authors:
            yield (
                f"The time, keystrokes and edits of {', '.join(rows.effort_authors)}, by day, "
                "with the drafts that they started from."
            )
        else:
            yield "Nobody's time, keystrokes or edit figures."
        if not rows.key_logs:
            yield "No key log, no deleted text and no time of day."
            return
        interval_label = format_count(len(rows.key_logs), "visit")
        yield f"The key logs of {interval_label}. They show every draft that"
        yield "you saw, every text that you typed, and when you worked:"
        for log in rows.key_logs:
            deleted = " | ".join(list_deleted_texts(deserialize_events(log.events)))
            timestamp = f"  {datetime.fromtimestamp(log.start_time):%Y-%m-%d %H:%M:%S}"
            yield f"{timestamp}, and that you deleted: {deleted}" if deleted else timestamp

    def _describe_drafts(self) -> Iterator[str]:
        draft_segments = [
            segment for segment in self.rows.segments if not has_authored_target(segment)
        ]
        match_count = sum(segment.score is not None for segment in draft_segments)
        machine_count = len(draft_segments) - match_count
        yield f"Drafts: {match_count:,} from matches and {machine_count:,} by machine."
        if self.options.include_history:
            yield "All earlier wording and first drafts, and drafts from reference memories."
            return
        yield "No earlier wording and no draft from a reference memory."
        if self.omitted_draft_count:
            yield f"Left out: {format_count(self.omitted_draft_count, 'draft')}."


def plan_package(
    project: Project, options: PackageOptions, progress: ProgressCallback = ignore_progress
) -> PackagePlan:
    """Return a snapshot of the package contents that `options` selects. Later changes to
    `project` do not affect the snapshot.
    """
    options = options.resolve_defaults(project)
    project.flush_outbox()
    # Measure first, since the compared texts may be redacted.
    if options.include_effort or options.include_key_logs:
        measure_confirmations(project, lambda fraction: progress(tr("Measuring edits"), fraction))
    with project.begin_read() as work:
        repository = work.get_repository(PackageRepository)
        all_segments, documents = work.segments.list_segments(), work.documents.list_documents()
        history = work.get_repository(MergeRepository).read_version_history()
        excerpt_ids = repository.list_partial_document_ids()
        selected_segments, complete_documents, partial_documents = _select_segments(
            project, options, all_segments, documents, excerpt_ids
        )
        originals = {segment.id: segment for segment in selected_segments}
        authors = [
            author
            for author in repository.list_effort_authors(originals)
            if options.include_effort or (options.include_key_logs and author == project.user.name)
        ]
        confirmations = repository.list_confirmations(originals, authors)
        ignored_keys = work.get_repository(IgnoredIssueRepository).list_keys()
        received_targets = repository.list_packed_targets() if options.include_effort else []
    memory = project.memory if options.include_matches else None
    match_finder = memory and create_match_finder(memory, project.target_lang)

    @cache
    def find_matches(source: str) -> list[tuple[str, str, str]]:
        """Return the matches for `source` in the project's own memory.

        Reference memories are excluded, because they may belong to other clients.
        """
        # A packed unit has no date or region for ranking, so keep the best target per source.
        best_by_source: dict[str, tuple[str, str, str]] = {}
        for match in match_finder.find_matches(source, None) if match_finder else ():
            if not match.other_region:
                texts = match.source, match.target, strip_codes(match.adapted_target)
                best_by_source.setdefault(match.source, texts)
        return list(best_by_source.values())

    units: dict[tuple[str, str], None] = {}
    for index, segment in enumerate(selected_segments if match_finder else ()):
        progress(tr("Finding matches"), index / len(selected_segments))
        if segment.needs_confirmation():
            best_matches = find_matches(segment.source)[:MAX_MATCHES_PER_SEGMENT]
            units |= dict.fromkeys(match[:2] for match in best_matches)

    segments = selected_segments
    changes = [row for row in history.changes if row.segment_id in originals]
    omitted_changes = []
    ignored_issues = sorted(key for key in ignored_keys if key[0] in originals)
    terms, term_changes = _select_terms(project, options, selected_segments)
    if not options.include_history:
        sent_texts = [text for segment in selected_segments for text in list_current_texts(segment)]
        redactor = Redactor(
            project,
            history,
            all_segments,
            sent_texts + received_targets,
            lambda source: [match[2] for match in find_matches(source)],
        )
        # A translator's engine may have been trained on other clients' data.
        with_drafts = bool(options.include_matches) or not is_package(project)
        segments = [
            redactor.redact_segment(row, with_drafts, bool(authors)) for row in selected_segments
        ]
        confirmations = [
            redactor.redact_confirmation(row, originals[row.segment_id]) for row in confirmations
        ]
        units = {unit: None for unit in units if not redactor.is_superseded(unit[1])}
        ignored_issues = redact_ignored_issues(ignored_issues, segments, terms)
        targets = {segment.id: segment.target for segment in segments}
        omitted_changes = [row for row in changes if row.target != targets[row.segment_id]]
    omitted_ids = {change.id for change in omitted_changes}
    omitted_draft_count = sum(row.target != originals[row.id].target for row in segments)
    rows = PackageRows(
        segments=segments,
        history_ids={change.id for change in changes} - omitted_ids,
        omitted_version_ids=sorted(
            omitted_ids
            | set(map(history.get_head_id, history.list_unrecorded_segments(selected_segments)))
        ),
        confirmations=confirmations,
        keeps_first_drafts=options.include_history,
        effort_authors=authors,
        ignored_issues=ignored_issues,
        partial_document_ids=[document.id for document in partial_documents],
        units=list(units),
        terms=list(map(convert_term, terms)),
        term_changes=term_changes,
        key_logs=_read_key_logs(project, originals) if options.include_key_logs else [],
    )
    omits_terms = is_package(project) and not options.include_terms
    omitted_term_count = count_omitted_terms(project, selected_segments) if omits_terms else 0
    return PackagePlan(
        rows,
        complete_documents,
        partial_documents,
        omitted_draft_count,
        omitted_term_count,
        options,
    )


def validate_package_path(output_path: Path) -> None:
    validate_new_path(output_path)
    if output_path.suffix.lower() != PROJECT_SUFFIX:
        message = tr("{}: invalid package name: expected the extension {}")
        raise InvalidInputError(message.format(output_path, PROJECT_SUFFIX))
    if not output_path.parent.is_dir():
        raise NotFoundError(
            tr("{}: directory {} does not exist").format(output_path, output_path.parent)
        )


def write_package(project: ProjectFile, plan: PackagePlan, output_path: Path) -> None:
    validate_package_path(output_path)
    settings = {
        SETTING_KEY: serialize_settings(read_settings(project).strip_prices()),
        SettingKey.OMITTED_TERM_COUNT: plan.omitted_term_count,
    }
    data = build_package(project, plan.rows, settings)
    with clean_up_after_kill([output_path.parent]):
        write_atomically(output_path, data)


def _has_user_effort(package: Project) -> bool:
    """Return whether `package` has effort data for its user. A user who only forwards it, for
    example to a reviewer, has none.
    """
    with package.begin_read() as work:
        return work.get_repository(PackageRepository).has_effort(package.user.name)


def _select_segments(
    project: Project,
    options: PackageOptions,
    segments: Sequence[Segment],
    documents: Sequence[DocumentInfo],
    excerpt_ids: Collection[str],
) -> tuple[list[Segment], list[DocumentInfo], list[DocumentInfo]]:
    """Return the `segments` that `options` selects, the fully selected `documents` and the
    partly selected `documents`.
    """
    if unknown_names := set(options.document_names) - {document.name for document in documents}:
        raise NotFoundError(
            tr("{}: document {} not found").format(project.path, min(unknown_names))
        )
    last_number = len(segments) if options.last_number is None else options.last_number
    if not 1 <= options.first_number <= last_number <= len(segments):
        message = tr("{}: expected a segment range within 1 to {}, got {} to {}")
        raise InvalidInputError(
            message.format(project.path, len(segments), options.first_number, last_number)
        )
    selected: list[Segment] = []
    complete_documents: list[DocumentInfo] = []
    partial_documents: list[DocumentInfo] = []
    for document in documents:
        start = max(document.first_number, options.first_number) - 1
        in_range = segments[start : min(document.last_number, last_number)]
        if in_range and (not options.document_names or document.name in options.document_names):
            selected += in_range
            is_complete = len(in_range) > document.last_number - document.first_number
            if is_complete and document.id not in excerpt_ids:
                complete_documents.append(document)
            else:
                partial_documents.append(document)
    if not selected:
        message = tr("{}: the segment range contains no segment of the selected documents")
        raise InvalidInputError(message.format(project.path))
    return selected, complete_documents, partial_documents


def _select_terms(
    project: Project, options: PackageOptions, segments: Sequence[Segment]
) -> tuple[list[Term], dict[str, TermChange]]:
    """Return the terms relevant to `segments`, for the recipient's memory, and the glossary
    changes of `project`, for a merge.
    """
    if not options.include_terms:
        return [], {}
    relevant_terms = find_relevant_terms(project.memory, segments) if project.memory else []
    if not is_package(project):
        return relevant_terms, {}
    inherited_changes = find_inherited_changes(project, TermChangeState.SENT)
    inherited_changes |= find_inherited_changes(project, TermChangeState.RECORDED)
    return relevant_terms, inherited_changes | find_term_changes(project, relevant_terms)


def _read_key_logs(project: Project, segment_ids: Collection[str]) -> list[IntervalLog]:
    with project.begin_read() as work:
        interval_ids = work.get_repository(EffortRepository).get_interval_authors(segment_ids)
    with open_key_log() as key_log:
        return sorted(key_log.list_logs(interval_ids), key=lambda log: log.start_time)
