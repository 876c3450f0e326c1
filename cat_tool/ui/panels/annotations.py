"""Computes the highlights in a row's source and target, and the notes displayed below them."""

from PySide6.QtCore import QObject

from cat_tool.core import tagged
from cat_tool.core.word_diff import DiffOperation, compute_diff
from cat_tool.drafting.stored_drafts import get_draft_details
from cat_tool.editor.draft_changes import DraftChangeTracker
from cat_tool.ui.panels.qa_controller import QAController
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.widgets.markup import Badge, BadgeStyle, Line, Run, StyledSpan, TextStyle
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.enums import Role, Status
from translations_db.records.project import Segment

_MAX_DISPLAYED_ISSUES = 3
_DIFF_STYLES = {
    DiffOperation.EQUAL: TextStyle.MUTED,
    DiffOperation.DELETED: TextStyle.REMOVED,
    DiffOperation.INSERTED: TextStyle.ADDED,
}


class AnnotationProvider(QObject):
    def __init__(
        self, workspace: Workspace, qa_controller: QAController, draft_changes: DraftChangeTracker
    ) -> None:
        super().__init__(workspace)
        self._project = workspace.project
        self._target_lang = workspace.target_lang
        self._qa_controller = qa_controller
        self._session = workspace.session
        self._draft_changes = draft_changes

    def has_updated_draft(self, segment: Segment) -> bool:
        return self._draft_changes.get_changed_spans(segment) is not None

    def get_term_marks(self, segment: Segment) -> list[StyledSpan]:
        hits = self._qa_controller.find_terms(tagged.strip_codes(segment.source))
        return [StyledSpan(*hit.span, TextStyle.TERM) for hit in hits]

    def get_draft_marks(self, segment: Segment) -> list[StyledSpan]:
        if not segment.is_untouched:
            return []
        changed_spans = self._draft_changes.get_changed_spans(segment) or []
        marks = [StyledSpan(*span, TextStyle.CHANGED) for span in changed_spans]
        return marks + [
            StyledSpan(*span, TextStyle.LOW_CONFIDENCE)
            for span in get_draft_details(segment).low_confidence_spans
        ]

    def get_spelling_marks(self, segment: Segment, target: str) -> list[StyledSpan]:
        spans = self._qa_controller.find_misspellings(
            tagged.strip_codes(target), tagged.strip_codes(segment.source)
        )
        return [StyledSpan(*span, TextStyle.MISSPELLED) for span in spans]

    def get_issue_notes(self, segment: Segment, target: str) -> list[Line]:
        issues = self._qa_controller.find_issues(segment, target) if target else []
        return [
            Line(
                [
                    Run(
                        f"⚠ {localize_message(issue.message)}",
                        TextStyle.ERROR if issue.severity == "error" else TextStyle.WARNING,
                    )
                ]
            )
            for issue in issues[:_MAX_DISPLAYED_ISSUES]
        ]

    def get_source_notes(self, segment: Segment) -> list[Line]:
        """Return the context, notes and length limit of `segment` from its source file."""
        notes = [segment.context, *segment.notes]
        if segment.max_length:
            notes.append(self.tr("At most {} characters").format(segment.max_length))
        return [Line([Run(note, TextStyle.MUTED)]) for note in notes if note]

    def get_review_notes(self, segment: Segment, target: str) -> list[Line]:
        lines = (
            self._build_diff_lines(segment, target)
            if self._session.state.is_reviewing and target
            else []
        )
        if segment.status is Status.REJECTED and segment.comment_count:
            note = self._project.list_comments(segment.id)[-1].text
            lines.append(
                Line([Badge(self.tr("rejected"), BadgeStyle.ERROR), Run(f" {note}")], top_margin=2)
            )
        return lines

    def _build_diff_lines(self, segment: Segment, target: str) -> list[Line]:
        translation = segment.target
        if segment.role is Role.REVIEWER:
            history = sorted(
                self._project.list_history(segment.id), key=lambda change: change.version
            )
            translator_targets = [
                change.target for change in history if change.role != Role.REVIEWER
            ]
            translation = translator_targets[-1] if translator_targets else segment.draft or ""
        revisions = [
            (self.tr("translator"), segment.draft or translation, translation),
            (self.tr("reviewer"), translation, target),
        ]
        return [
            Line(
                [Badge(role_name), Run(" "), *build_diff_runs(old, new)],
                self._target_lang,
                top_margin=3,
            )
            for role_name, old, new in revisions
            if tagged.strip_codes(old) != tagged.strip_codes(new)
        ]


def build_diff_runs(old: str, new: str) -> list[Run]:
    """Return the word diff of the tagged texts `old` and `new` as styled runs."""
    runs: list[Run] = []
    for operation, text in compute_diff(tagged.strip_codes(old), tagged.strip_codes(new)):
        if runs and runs[-1].style is TextStyle.REMOVED and operation is DiffOperation.INSERTED:
            runs.append(Run(" "))
        runs.append(Run(text, _DIFF_STYLES[operation]))
    return runs
