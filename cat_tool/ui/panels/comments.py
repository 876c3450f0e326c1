"""The panel that lists, adds and deletes comments of the active segment."""

from functools import partial

from cat_tool.services.editing import segment_edits
from cat_tool.ui.panels.segment_panel import SegmentPanel
from cat_tool.ui.widgets.components import create_line_edit
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment


class CommentsPanel(SegmentPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, self._build_lines)
        self.text_view.setAccessibleName(self.tr("Comments"))
        self.comment_field = create_line_edit(
            self.tr("New comment"), self.tr("Write a comment and press Enter")
        )
        self.comment_field.returnPressed.connect(self._add_comment)
        self.body.insertWidget(0, self.comment_field)
        self.setFocusProxy(self.comment_field)

    def _build_lines(self, segment: Segment) -> list[Line]:
        project = self._workspace.project
        lines: list[Line] = []
        for note in segment.notes:
            lines += (
                Line([Run(self.tr("From the document"), TextStyle.SMALL)], top_margin=8),
                Line([Run(note)]),
            )
        for comment in project.list_comments(segment.id):
            heading = [Run(f"{comment.author} · {comment.role} · {comment.day}", TextStyle.SMALL)]
            if comment.author == project.user.name:
                job = partial(segment_edits.delete_comment, project, comment.id)
                link = Run(
                    self.tr("delete"),
                    TextStyle.SMALL,
                    on_click=partial(self._modify_segment, job, segment),
                )
                heading += Run(" · ", TextStyle.SMALL), link
            lines += Line(heading, top_margin=8), Line([Run(comment.text)])
        return lines or [Line([Run(self.tr("This segment has no comments."), TextStyle.MUTED)])]

    def _add_comment(self) -> None:
        segment, text = self._workspace.state.segment, self.comment_field.text().strip()

        def handle_commit(_: object) -> None:
            self.comment_field.clear()
            self._workspace.invalidate_segments([segment.id] if segment else [])

        if segment and text:
            job = partial(segment_edits.add_comment, self._workspace.project, segment.id, text)
            self._workspace.tasks.submit_write(job, handle_commit)
