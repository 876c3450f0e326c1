"""Re-extraction of a stored document, with its segments matched to the extracted units."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from cat_tool.filters.configured_filter import ConfiguredFilter
from cat_tool.filters.declared_languages import demote_foreign_targets
from cat_tool.filters.document import Document, FilterContext, TargetUnit, TextUnit, UnitId
from cat_tool.services.projects.source_files import SourceFile
from cat_tool.services.projects.unit_matching import hash_source, match_units
from translations_db.project.extractions import Extraction, ExtractionRepository
from translations_db.project.filters import SegmentFilter
from translations_db.project.store import ProjectFile
from translations_db.project.unit_of_work import UnitOfWork
from translations_db.records.project import OriginalDocument, Segment


class ExtractedDocument(NamedTuple):
    original: OriginalDocument
    configured_filter: ConfiguredFilter
    context: FilterContext
    document: Document
    segment_groups: dict[int, list[Segment]]  # by `Segment.unit_index`
    units: dict[int, TextUnit]  # same keys, except units that the filter no longer extracts

    def merge_targets(self, targets: Mapping[UnitId, TargetUnit]) -> bytes:
        return self.configured_filter.merge_targets(self.original.data, self.context, targets)

    def get_imported_units(self) -> dict[int, TextUnit]:
        """Return `units` with the statuses that an import assigns."""
        demoted = demote_foreign_targets(self.document, self.context.target_lang)
        units_by_id = {unit.id: unit for unit in demoted.units}
        return {index: units_by_id[unit.id] for index, unit in self.units.items()}


def save_extraction(work: UnitOfWork, document_id: str, source: SourceFile) -> None:
    descriptor = source.configured_filter.descriptor
    units = [(unit.id, hash_source(unit.source)) for unit in source.document.units]
    options_json = source.configured_filter.options_json
    extraction = Extraction(descriptor.id, descriptor.version, options_json, units)
    work.get_repository(ExtractionRepository).save_extraction(document_id, extraction)


def extract_document(
    project: ProjectFile, document_id: str, *, for_merge: bool = False
) -> ExtractedDocument:
    """Extract the document `document_id` stored in `project`. If `for_merge`, retain the parsed
    document for `merge_targets`.
    """
    original = project.get_original(document_id)
    with project.begin_read() as work:
        extraction = work.get_repository(ExtractionRepository).find_extraction(document_id)
        segments = work.segments.list_segments(SegmentFilter(document_id))
    if extraction is None:
        configured_filter = ConfiguredFilter.from_file(original.name, original.data)
    else:
        configured_filter = ConfiguredFilter.from_stored_options(
            original.name, extraction.filter_id, extraction.options_json
        )
    context = FilterContext(
        original.name,
        project.source_lang,
        project.target_lang,
        original.encoding,
        {} if for_merge else None,
    )
    document = configured_filter.extract_units(original.data, context)
    groups = _group_segments_by_unit(segments)
    units = match_units(groups, extraction.units if extraction else (), document.units)
    return ExtractedDocument(original, configured_filter, context, document, groups, units)


def _group_segments_by_unit(segments: Sequence[Segment]) -> dict[int, list[Segment]]:
    groups: dict[int, list[Segment]] = {}
    for index, group in groupby(segments, lambda segment: segment.unit_index):
        groups.setdefault(index, []).extend(group)
    return groups
