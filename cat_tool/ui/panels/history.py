"""The panel that lists and restores versions of the active segment, newest first."""

from functools import partial

from cat_tool.services.editing import segment_edits
from cat_tool.ui.panels.annotations import build_diff_runs
from cat_tool.ui.panels.segment_panel import SegmentPanel
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment


class HistoryPanel(SegmentPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, self._build_lines)
        self.text_view.setAccessibleName(self.tr("History"))

    def _get_action_label(self, action: str) -> str:
        return {
            "type": self.tr("Typed"),
            "confirm": self.tr("Confirmed"),
            "propagate": self.tr("From a repetition"),
            "approve": self.tr("Approved"),
            "reject": self.tr("Rejected"),
            "review": self.tr("The client's edit"),
            "replace": self.tr("Replaced"),
            "restore": self.tr("Restored"),
            "split": self.tr("Split"),
            "join": self.tr("Joined"),
            "merge": self.tr("Merged"),
            "undo": self.tr("Undone"),
            "redo": self.tr("Redone"),
        }.get(action, action)

    def _build_lines(self, segment: Segment) -> list[Line]:
        project, language = self._workspace.project, self._workspace.target_lang
        previous_target = segment.draft or ""
        lines = []
        if previous_target:
            draft_heading = Line([Run(self.tr("Draft"), TextStyle.SMALL)], has_separator=True)
            lines = [
                draft_heading,
                Line([Run(previous_target, TextStyle.MUTED, tagged=True)], language),
            ]
        for change in sorted(project.list_history(segment.id), key=lambda entry: entry.version):
            job = partial(segment_edits.restore_target, project, segment.id, change.id)
            heading = [
                Run(
                    f"{self._get_action_label(change.action)} · {change.author} · {change.day} · ",
                    TextStyle.SMALL,
                ),
                Run(
                    self.tr("restore"),
                    TextStyle.SMALL,
                    on_click=partial(self._modify_segment, job, segment),
                ),
            ]
            runs = build_diff_runs(previous_target or change.target, change.target)
            lines[:0] = Line(heading, has_separator=True), Line(runs, language)
            previous_target = change.target
        return lines or [Line([Run(self.tr("This segment has no history yet."), TextStyle.MUTED)])]
