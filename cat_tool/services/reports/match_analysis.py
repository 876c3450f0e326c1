"""Word counts by match band, and selection of the control group that gets no drafts."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from cat_tool.core.errors import NotFoundError
from cat_tool.core.languages import is_unspaced
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.metrics.bands import Band, classify_draft, get_match_band
from cat_tool.metrics.quote import Quote, compute_quote
from cat_tool.metrics.settings import EffortSettings
from cat_tool.services.editing.project_drafts import (
    has_pretrained_engine,
    is_mt_disabled,
    iterate_segments_with_context,
)
from cat_tool.services.projects.lifecycle import Project
from cat_tool.tm.indexed_memory import IndexedMemory
from cat_tool.tm.match_finder import MatchFinder
from translations_db.effort.bands import BandRepository, RetiredSegment
from translations_db.errors import StorageError
from translations_db.memory.protocols import ReadableMemory
from translations_db.records.enums import Origin
from translations_db.records.project import Segment

MIN_UNITS_FOR_DRAFTS = 1000  # below this, machine drafts do not justify a discount
_UNMATCHED_BANDS = (Band.MACHINE, Band.NEW)


class MatchAnalysis(NamedTuple):
    """The match band and word count of each segment, including deleted confirmed segments."""

    document_slices: dict[str, slice]  # by document name
    bands: list[Band]
    word_counts: list[int]
    count_unit: str  # "words" or "characters"
    has_machine_drafts: bool

    def compute_quote(self, settings: EffortSettings, document_name: str | None = None) -> Quote:
        selected_slice = (
            slice(None) if document_name is None else self.document_slices[document_name]
        )
        return compute_quote(self.bands[selected_slice], self.word_counts[selected_slice], settings)


def analyze_project(
    project: Project,
    machine_drafts: bool | None = None,
    progress: ProgressCallback = ignore_progress,
) -> MatchAnalysis:
    """Assign and store a match band for each segment of `project`.

    Edited segments retain their band, since they would now match their own translation unit. If
    `machine_drafts` is None, it is inferred from the memory size and the engine.
    """
    if project.memory is None:
        raise NotFoundError(
            project.warning_message or tr("{}: the linked memory is missing").format(project.path)
        )
    project.flush_outbox()
    if machine_drafts is None:
        counts = project.memory.get_counts()
        is_trained = counts.unit_count + counts.background_count >= MIN_UNITS_FOR_DRAFTS
        machine_drafts = is_trained or has_pretrained_engine(project)
    machine_drafts = machine_drafts and not is_mt_disabled(project)
    progress(tr("Analysing"), 0)
    classifier = _BandClassifier(
        create_match_finder(project.memory, project.target_lang, project.references), machine_drafts
    )
    documents, segment_count = project.list_documents(), project.count_segments()
    entries: dict[str, list[tuple[Band, int]]] = {document.id: [] for document in documents}
    changed_bands, changed_retired_bands = {}, {}
    for segment, previous_source in iterate_segments_with_context(project):
        progress(tr("Analysing"), segment.number / segment_count)
        band = classifier.classify_segment(segment, previous_source)
        entries.setdefault(segment.document_id, []).append((band, segment.word_count))
        if band != segment.band:
            changed_bands[segment.id] = band
    with project.begin_read() as work:
        retired_segments = work.get_repository(BandRepository).list_confirmed_retired_segments()
    for retired in retired_segments:
        band = classifier.resolve_unmatched_band(_get_edited_band(retired), retired.origin)
        entries.setdefault(retired.document_id, []).append((band, retired.word_count))
        if band != retired.band:
            changed_retired_bands[retired.id] = band
    if changed_bands or changed_retired_bands:  # a read-only project can still be analyzed
        with log_and_suppress(StorageError), project.begin_write() as work:
            repository = work.get_repository(BandRepository)
            repository.store_bands(changed_bands)
            repository.store_bands(changed_retired_bands, retired=True)
    analysis = MatchAnalysis({}, [], [], "words", machine_drafts)
    for document in documents:
        start = len(analysis.bands)
        analysis.bands.extend(band for band, _ in entries[document.id])
        analysis.word_counts.extend(word_count for _, word_count in entries[document.id])
        analysis.document_slices[document.name] = slice(start, len(analysis.bands))
    return (
        analysis._replace(count_unit="characters") if is_unspaced(project.source_lang) else analysis
    )


def create_match_finder(
    memory: ReadableMemory, target_lang: str, references: Sequence[ReadableMemory] = ()
) -> MatchFinder:
    """Return a match finder over `memory` and `references` that computes no word alignment."""
    indexed_memories = [
        IndexedMemory(consulted_memory, read_only=consulted_memory is not memory, blocking=True)
        for consulted_memory in (memory, *references)
    ]
    return MatchFinder(indexed_memories, align=lambda source, target: (), target_lang=target_lang)


class _BandClassifier:
    def __init__(self, match_finder: MatchFinder, machine_drafts: bool) -> None:
        self._match_finder = match_finder
        self._unmatched_band = Band.MACHINE if machine_drafts else Band.NEW
        self._seen_sources: set[str] = set()

    def classify_segment(self, segment: Segment, previous_source: str) -> Band:
        if segment.locked and not segment.edited:
            return Band.LOCKED
        if segment.status.is_confirmed and not segment.edited:
            return Band.TRANSLATED
        is_repetition = segment.source in self._seen_sources
        self._seen_sources.add(segment.source)
        if segment.edited:
            band = _get_edited_band(segment)
        else:
            score = max(
                (
                    match.score
                    for match in self._match_finder.find_matches(segment.source, previous_source)
                ),
                default=0,
            )
            band = get_match_band(score) or Band.NEW
        if is_repetition and band is not Band.CONTEXT:
            return Band.REPETITION
        return self.resolve_unmatched_band(band, segment.origin)

    def resolve_unmatched_band(self, band: Band, origin: str | None) -> Band:
        if band not in (*_UNMATCHED_BANDS, Band.UNKNOWN):
            return band
        return Band.NEW if origin == Origin.WITHHELD else self._unmatched_band


def _get_edited_band(segment: Segment | RetiredSegment) -> Band:
    if segment.band in list(Band):
        return Band(str(segment.band))
    return classify_draft(segment.origin, segment.score).band


def select_control_group(project: Project, fraction: float) -> int:
    """Remove the drafts of a random `fraction` of the analyzed, unmatched segments of `project`.

    The sample replaces the unedited segments of the previous control group. Return the sample
    size.
    """
    with project.begin_write() as work:
        repository = work.get_repository(BandRepository)
        repository.clear_control_group()
        candidate_ids = repository.list_control_candidates(_UNMATCHED_BANDS)
        sample = random.sample(candidate_ids, round(fraction * len(candidate_ids)))
        repository.assign_control_group(sample)
    return len(sample)
