"""Conversion between a `DraftResult` and the draft columns of a segment.

A withheld draft is stored only in `details`, so code that exports, measures or prices the
`target` and `draft` columns does not treat it as machine translation.
"""

from collections.abc import Sequence

import msgspec
from msgspec import UNSET, UnsetType, field

from cat_engine.drafts import AlignmentPoint, Span
from cat_tool.drafting.messages import DraftResult
from cat_tool.drafting.registry import NO_ENGINE_ID
from translations_db.records.enums import Origin
from translations_db.records.project import NO_DRAFT, Segment, SegmentDraft


class DraftDetails(msgspec.Struct, frozen=True):
    alignment_points: Sequence[AlignmentPoint] = field(default=(), name="links")
    low_confidence_spans: Sequence[Span] = field(default=(), name="unsure")
    uses_references: bool | UnsetType = field(default=UNSET, name="reference_terms")
    raw_quality: int | UnsetType = field(default=UNSET, name="raw_quality")
    withheld_draft: DraftResult | UnsetType = field(default=UNSET, name="withheld")


def convert_draft(result: DraftResult) -> SegmentDraft:
    if result.origin == NO_ENGINE_ID:
        return NO_DRAFT
    if result.is_withheld:
        details = DraftDetails(withheld_draft=result)
        return SegmentDraft("", Origin.WITHHELD, details=msgspec.to_builtins(details))
    details = DraftDetails(
        result.alignment, result.low_confidence_spans, result.uses_references, result.raw_quality
    )
    version = result.model_version or None
    return SegmentDraft(
        result.text, result.origin, result.score, version, msgspec.to_builtins(details)
    )


def convert_requested_draft(result: DraftResult) -> SegmentDraft:
    """Convert the user-requested draft `result`, with `is_withheld` set to False."""
    return convert_draft(msgspec.structs.replace(result, is_withheld=False))


def parse_draft_details(details: object) -> DraftDetails:
    """Parse the column value `details`. Return a default `DraftDetails` if it is invalid."""
    try:
        return msgspec.convert(details or {}, DraftDetails)
    except msgspec.ValidationError:
        return DraftDetails()


def get_draft_details(segment: Segment) -> DraftDetails:
    return parse_draft_details(segment.details)


def get_control_group_draft(segment: Segment) -> DraftResult | None:
    if segment.origin != Origin.WITHHELD:
        return None
    return get_draft_details(segment).withheld_draft or None
