"""Extraction of glossary term candidates from a project's documents and memory."""

from itertools import islice

from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.tag_validation import get_display_text
from cat_tool.core.tagged import strip_codes
from cat_tool.services.editing.quality_checks import iterate_segments, load_glossary
from cat_tool.services.projects.lifecycle import Project
from cat_tool.tm.term_extraction import TermCandidate, TermExtractor

MAX_CANDIDATE_COUNT = 60
# A larger sample barely changes the most frequent phrases.
_MAX_SEGMENT_COUNT, _MAX_UNIT_COUNT = 10_000, 5000
_UNIT_BATCH_SIZE = 500


def find_term_candidates(
    project: Project, progress: ProgressCallback = ignore_progress
) -> list[TermCandidate]:
    """Return the term candidates of `project` that are not in its glossary, highest ranked
    first.
    """
    finder, glossary = TermExtractor(), load_glossary(project)
    stride = project.count_segments() // _MAX_SEGMENT_COUNT + 1
    seen_sources: set[str] = set()
    for segment in islice(
        iterate_segments(project, tr("Reading the documents"), progress), 0, None, stride
    ):
        if segment.source not in seen_sources:
            seen_sources.add(segment.source)
            finder.add_document([get_display_text(segment.source, segment.tags)])
    if memory := project.memory:
        for offset in range(0, _MAX_UNIT_COUNT, _UNIT_BATCH_SIZE):
            progress(tr("Reading the memory"), offset / _MAX_UNIT_COUNT)
            units = memory.search_units(limit=_UNIT_BATCH_SIZE, offset=offset)
            finder.add_memory(
                strip_codes(unit.source) for unit in units if unit.source not in seen_sources
            )

    def is_new_term(candidate: TermCandidate) -> bool:
        return all(
            hit.span != (0, len(candidate.text)) for hit in glossary.find_terms(candidate.text)
        )

    return list(islice(filter(is_new_term, finder.rank_candidates()), MAX_CANDIDATE_COUNT))
