"""QA checks over the segments of a project."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.qa.checker import QAChecker
from cat_tool.qa.issues import QAIssue
from cat_tool.qa.spelling import SpellChecker
from cat_tool.services.projects.lifecycle import Project
from cat_tool.tm.glossary import Glossary
from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.project.ignored_issues import IgnoredIssueKey, IgnoredIssueRepository
from translations_db.records.project import Segment

_SEGMENT_BATCH_SIZE = 1000


class SegmentIssue(NamedTuple):
    segment_id: str
    number: int
    issue: QAIssue


def list_consulted_memories(project: Project) -> list[SQLiteMemoryReader]:
    return [memory for memory in (project.memory, *project.references) if memory]


def load_glossary(project: Project) -> Glossary:
    terms = (term for memory in list_consulted_memories(project) for term in memory.get_terms())
    return Glossary(terms, project.source_lang, project.target_lang)


def load_checker(project: Project) -> QAChecker:
    languages = project.source_lang, project.target_lang
    return QAChecker(*languages, load_glossary(project), list_ignored_issues(project))


def list_ignored_issues(project: Project) -> set[IgnoredIssueKey]:
    with project.begin_read() as work:
        return work.get_repository(IgnoredIssueRepository).list_keys()


def ignore_issue(project: Project, key: IgnoredIssueKey) -> None:
    with project.begin_write() as work:
        work.get_repository(IgnoredIssueRepository).add_key(key)


def check_project(
    project: Project,
    speller: SpellChecker | None = None,
    progress: ProgressCallback = ignore_progress,
) -> list[SegmentIssue]:
    """Return the QA issues of `project` in segment order, omitting locked segments and ignored
    issues.
    """
    checker = load_checker(project)
    reference_segments = {
        reference.source: reference for reference in _list_reference_segments(project, None)
    }
    return [
        SegmentIssue(segment.id, segment.number, issue)
        for segment in iterate_segments(project, tr("Checking"), progress)
        for issue in checker.check_segment(segment, reference_segments.get(segment.source), speller)
    ]


def find_segments_with_errors(
    project: Project, progress: ProgressCallback = ignore_progress
) -> list[str]:
    """Return the ids of the segments in `project` that have a QA error other than an empty
    target.
    """
    issues = check_project(project, progress=progress)
    errors = (
        entry
        for entry in issues
        if entry.issue.severity == "error" and entry.issue.check_id != "empty"
    )
    return list(dict.fromkeys(entry.segment_id for entry in errors))


def check_segments(
    project: Project, checker: QAChecker, speller: SpellChecker | None, segment_ids: Iterable[str]
) -> list[SegmentIssue]:
    return [
        SegmentIssue(segment.id, segment.number, issue)
        for segment in project.list_segments_by_ids(list(segment_ids))
        for issue in checker.check_segment(
            segment, find_reference_segment(project, segment), speller
        )
    ]


def find_reference_segment(project: Project, segment: Segment) -> Segment | None:
    """Return the first confirmed segment with the source of `segment`, if that source repeats."""
    return next(iter(_list_reference_segments(project, [segment.source])), None)


def iterate_segments(project: Project, stage: str, progress: ProgressCallback) -> Iterator[Segment]:
    """Yield all segments of `project`, read in batches of `_SEGMENT_BATCH_SIZE` to limit how
    long writers are blocked.
    """
    segment_count = project.count_segments()
    for first_number in range(1, segment_count + 1, _SEGMENT_BATCH_SIZE):
        for segment in project.list_segments(first_number, first_number + _SEGMENT_BATCH_SIZE - 1):
            progress(stage, (segment.number - 1) / segment_count)
            yield segment


def _list_reference_segments(project: Project, sources: list[str] | None) -> list[Segment]:
    with project.begin_read() as work:
        return work.segments.list_first_confirmed_repetitions(sources)
