"""The tag rule for a project segment, shared by the `tags` check and the export."""

from contextlib import suppress

from cat_tool.core import segmentation
from cat_tool.core.tagged import extract_tags, serialize_tagged_text
from translations_db.records.project import Segment


def get_target_only_tags(segment: Segment) -> str:
    """Return the tags of `segment.target` that its bilingual file defines only in the target."""
    if segment.splittable or segment.first_draft is None:
        return ""
    numbers = {tag.number for tag in extract_tags(segment.target)}
    numbers -= {tag.number for tag in extract_tags(segment.source)}
    if numbers:
        with suppress(TypeError, ValueError):  # a corrupt skeleton defines no tags
            numbers &= segmentation.Segment.from_skeleton(
                segment.source, segment.skeleton
            ).code_info.keys()
            return serialize_tagged_text(
                tag for tag in extract_tags(segment.first_draft) if tag.number in numbers
            )
    return ""
