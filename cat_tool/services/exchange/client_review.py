"""Export of a bilingual Word table for client review, and import of the client's edits."""

from pathlib import Path
from typing import NamedTuple

from cat_tool.core.atomic import write_atomically
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import join_messages, tr
from cat_tool.core.tag_validation import get_tag_error_messages
from cat_tool.core.user_profile import User
from cat_tool.filters.review_table import ReviewRow, read_review_table, write_review_table
from cat_tool.services.editing.edit_operation import EditOperation
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.output_files import guard_output_file
from cat_tool.services.projects.source_files import read_document_bytes
from translations_db.records.enums import HistoryAction, Role, Status

CLIENT_USER = User("client", Role.REVIEWER)


class ReviewSummary(NamedTuple):
    edit_count: int
    comment_count: int
    unapplied_numbers: list[int]  # segments whose edit was stored as a comment
    missing_count: int

    def __str__(self) -> str:
        sentences = [
            tr("Edits taken: {:,}. Comments taken: {:,}.").format(
                self.edit_count, self.comment_count
            )
        ]
        if self.unapplied_numbers:
            unapplied_template = tr(
                "Kept as comments, since the segment has changed meanwhile, is locked or would "
                "lose its tags or text: {}."
            )
            sentences.append(unapplied_template.format(", ".join(map(str, self.unapplied_numbers))))
        if self.missing_count:
            missing_template = tr("Not taken, since the segment has been joined or removed: {:,}.")
            sentences.append(missing_template.format(self.missing_count))
        return join_messages(" ", sentences)


def export_review(project: Project, output_path: Path) -> None:
    rows = (
        ReviewRow(row.id, row.number, row.source, row.target) for row in project.list_segments()
    )
    content = write_review_table(rows, project.source_lang, project.target_lang, project.name)
    with guard_output_file(output_path, f"review of {project.uid}", [project]):
        write_atomically(output_path, content)


def import_review(project: Project, path: Path) -> ReviewSummary:
    """Apply the edits and comments of the review table at `path` as a reviewer. Idempotent."""
    edits = {edit.key: edit for edit in read_review_table(read_document_bytes(path), str(path))}
    existing_comments = {(comment.segment_id, comment.text) for comment in project.list_comments()}
    with EditOperation(
        project, "Take the client's edits", HistoryAction.REVIEW, user=CLIENT_USER
    ) as operation:
        segments = operation.read_segments(edits)
        if not segments:
            message = tr("{}: the review table belongs to another project, expected {}")
            raise InvalidInputError(message.format(path, project.name))
        edited_segments, unapplied_numbers, comments = [], [], []
        for segment in segments:
            edit = edits.pop(segment.id)
            comments += [(segment.id, text.strip()) for text in edit.comments]
            if not edit.is_changed or edit.target == segment.target:
                continue
            is_invalid = not edit.target.strip() or get_tag_error_messages(
                segment.source, edit.target
            )
            if is_invalid or segment.locked or edit.is_stale(segment.target):
                unapplied_numbers.append(segment.number)
                comments.append((segment.id, f"The client wrote: {edit.target}".strip()))
            else:
                edited_segments.append(segment.apply_edit(edit.target, *CLIENT_USER))
        new_comments = [
            entry for entry in dict.fromkeys(comments) if entry not in existing_comments
        ]
        for segment_id, text in new_comments:
            operation.work.comments.add_comment(segment_id, *CLIENT_USER, text)
        operation.work.confirmations.record_confirmations(
            edited_segments, *CLIENT_USER, manual=False
        )
        operation.write_segments(
            segment._replace(status=Status.APPROVED, tm_target=segment.target)
            for segment in edited_segments
        )
    missing_count = sum(edit.is_changed or bool(edit.comments) for edit in edits.values())
    return ReviewSummary(len(edited_segments), len(new_comments), unapplied_numbers, missing_count)
