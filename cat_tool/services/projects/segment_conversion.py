"""Conversion of a document's text units to stored segments."""

from collections.abc import Iterator, Sequence
from itertools import count

from cat_tool.core import segmentation
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.tag_validation import get_display_text
from cat_tool.core.words import count_words
from cat_tool.filters.document import TextUnit
from translations_db.records.enums import Origin, Status
from translations_db.records.project import Segment, generate_id


def segment_units(
    document_id: str, units: Sequence[TextUnit], bilingual: bool, language: str, by_paragraph: bool
) -> Iterator[Segment]:
    """Yield unnumbered segments for `units`. Their ids share a prefix, for a compact SQL index."""
    id_prefix, serial_numbers = generate_id(), count(1)
    for index, unit in enumerate(units):
        has_fixed_boundaries = bool(unit.target) or not unit.splittable
        if bilingual and has_fixed_boundaries:
            structures = (
                [segmentation.create_unsplit_segment(unit.source, unit.tags)]
                if unit.source.strip()
                else []
            )
        else:
            structures = segmentation.segment_text(
                unit.source, unit.tags, language, by_paragraph=by_paragraph or has_fixed_boundaries
            )
        for position, structure in enumerate(structures):
            segment = Segment(
                f"{id_prefix}-{next(serial_numbers)}",
                0,
                document_id,
                index,
                structure.source,
                context=unit.context,
                notes=() if position else unit.notes,
                max_length=unit.max_length,
                duration_seconds=unit.duration_seconds,
                splittable=not has_fixed_boundaries,
                locked=unit.locked,
            )
            segment = apply_structure(segment, structure, unit.style)
            yield apply_imported_target(segment, unit) if unit.target else segment


def apply_imported_target(segment: Segment, unit: TextUnit) -> Segment:
    """Return `segment` with the target and status of `unit`."""
    # Many tools fill an untranslated unit's target with a copy of the source.
    if not unit.target or (unit.status is Status.NEW and unit.target == unit.source):
        return segment._replace(target=unit.target, status=Status.NEW, draft=None, origin=None)
    text = unit.target
    return segment._replace(
        target=text, status=unit.status, draft=text, first_draft=text, origin=Origin.IMPORTED
    )


def get_structure(segment: Segment) -> segmentation.Segment:
    """Deserialize the segmentation structure of `segment`. Raise if it is corrupt."""
    try:
        return segmentation.Segment.from_skeleton(segment.source, segment.skeleton)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(
            tr("Segment {} is corrupt; restore a backup of the project").format(segment.number)
        ) from error


def apply_structure(segment: Segment, structure: segmentation.Segment, unit_style: str) -> Segment:
    """Return `segment` with the skeleton, tags, style and word count of `structure`."""
    if not (skeleton := structure.skeleton) and "<" not in structure.source:
        return segment._replace(style=unit_style, word_count=count_words(structure.source))
    tags = structure.tags
    return segment._replace(
        skeleton=skeleton,
        tags=tags,
        style="".join(sorted({*unit_style, *structure.style})),
        word_count=count_words(get_display_text(structure.source, tags)),
    )
