"""Pseudo-translation, for testing a file's round trip before translation starts."""

from cat_engine.text.tokens import PLACEHOLDER
from cat_tool.core.errors import ConflictError
from cat_tool.core.messages import tr
from cat_tool.core.tagged import parse_tagged_text, serialize_tagged_text
from cat_tool.filters.document import TextUnit
from cat_tool.services.projects.document_extraction import extract_document
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.segment_conversion import apply_imported_target
from translations_db.project.filters import SegmentFilter
from translations_db.records.enums import Origin


def apply_pseudo_translation(project: Project) -> int:
    """Set each unlocked target in `project` to its uppercased source. Return the number of
    segments updated.
    """
    with project.begin_write() as work:
        if edited_number := work.segments.find_first_edited_number():
            message = tr(
                "{}: segment {} has been edited or confirmed, "
                "and pseudo-translation would replace it"
            )
            raise ConflictError(message.format(project.path, edited_number))
        rows = work.segments.list_texts(in_source=True, numbers=None, unlocked_only=True)
        work.targets.store_pseudo_translations(
            {key: convert_to_uppercase(source) for key, _, source in rows}
        )
    project.undo_stack.clear_records()
    return len(rows)


def remove_pseudo_translation(project: Project) -> int:
    """Reset the unedited pseudo-translations in `project` to the imported targets. Return the
    number of segments reset.
    """
    pseudo_filter = SegmentFilter(origins=[Origin.PSEUDO], edited=False)
    with project.begin_read() as work:
        document_ids = {
            segment.document_id for segment in work.segments.list_segments(pseudo_filter)
        }
    units = {
        document_id: extract_document(project, document_id).get_imported_units()
        for document_id in document_ids
    }
    if not document_ids:
        return 0
    with project.begin_write() as work:
        segments = [
            apply_imported_target(
                stored_segment,
                units[stored_segment.document_id].get(stored_segment.unit_index, TextUnit("")),
            )
            for stored_segment in work.segments.list_segments(pseudo_filter)
        ]
        work.segments.upsert_segments(segments)
    return len(segments)


def convert_to_uppercase(source: str) -> str:
    """Uppercase the tagged text `source`, except its tags and placeholders."""
    return serialize_tagged_text(
        _convert_plain_text(piece) if isinstance(piece, str) else piece
        for piece in parse_tagged_text(source)
    )


def _convert_plain_text(text: str) -> str:
    parts: list[str] = []
    position = 0
    for match in PLACEHOLDER.finditer(text):
        parts += text[position : match.start()].upper(), match[0]
        position = match.end()
    return "".join(parts) + text[position:].upper()
