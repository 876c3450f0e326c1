"""Tables of the segments that make up a metric, with their edits and effort."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from cat_tool.metrics.dataset import Indices
from cat_tool.metrics.definitions import METRICS
from cat_tool.services.reports.effort_reports import ProjectReport
from cat_tool.ui.panels.annotations import build_diff_runs
from cat_tool.ui.reports.link_table import LinkTable
from cat_tool.ui.reports.playback_dialog import PlaybackDialog
from cat_tool.ui.widgets.components import create_button, create_label
from cat_tool.ui.widgets.dialogs import Dialog
from cat_tool.ui.widgets.line_table import Cell
from cat_tool.ui.widgets.markup import Badge, Line, Run, TextStyle
from cat_tool.ui.workspace.workspace import Workspace


class SegmentTable(LinkTable[int]):
    """A table whose items are row indices into a report's dataset."""

    segment_opened = Signal()

    def __init__(self, workspace: Workspace, name: str, scrollable: bool = False) -> None:
        super().__init__(name, [], self._create_cells, scrollable)
        self._workspace = workspace
        columns = [("#", 70), (self.tr("Draft to final"), 0), (self.tr("Time"), 72)]
        self.set_columns([*columns, (self.tr("Keys"), 58), (self.tr("HTER"), 62), ("", 70)])
        self.row_activated.connect(self._open_segment)

    def show_rows(self, report: ProjectReport, rows: Indices) -> None:
        self._report, self._reasons = report, report.get_review_reasons()
        self.show_items(rows.tolist())
        self.setVisible(len(rows) > 0)

    def _create_cells(self, row: int) -> list[Cell]:
        project, segment = self._report.find_segment(row)
        if segment is None:
            return ["", self.tr("This segment is no longer in the project"), *[""] * 4]
        metrics = self._report.compute_row_metrics(row, "active_seconds", "keystrokes", "hter")
        seconds = metrics["active_seconds"]
        base, text = self._report.find_edit(row) or (segment.draft, segment.target)
        parts: list[Run | Badge] = [*build_diff_runs(base or text, text)]
        if not base:
            parts += Run("  "), Badge(self.tr("No draft"))
        if len(self._report.projects) > 1:
            parts += Run("  "), Badge(project.name)
        if row in self._reasons:
            parts.append(Run(f"\n⚠ {self._reasons[row]}", TextStyle.SMALL))
        return [
            str(segment.number),
            Line(parts, project.target_lang),
            "–" if seconds is None else self.tr("{:,.0f} s").format(seconds),
            *(
                METRICS[name].number_format.format_value(metrics[name])
                for name in ("keystrokes", "hter")
            ),
            Line([Run("" if seconds is None else self.tr("Replay"), TextStyle.LINK)]),
        ]

    def _open_segment(self, row_index: int, replay: bool) -> None:
        project, segment = self._report.find_segment(self.items[row_index])
        if segment and (replay or project is not self._workspace.project):
            PlaybackDialog(self._workspace, self, project, segment).open()
        elif segment:
            self._workspace.navigation.go_to_segment(segment.id)
            self.segment_opened.emit()


class SegmentListDialog(Dialog):
    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        report: ProjectReport,
        rows: Indices,
        title: str,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(960, 600)
        self.table = SegmentTable(workspace, title, scrollable=True)
        self.body.addWidget(create_label(title, "heading"))
        hint = self.tr("Segments: {:,}. A click or Enter opens one; Space replays it.")
        self.body.addWidget(create_label(hint.format(len(rows)), "muted"))
        self.body.addWidget(self.table, 1)
        self.table.show_rows(report, rows)
        self.table.segment_opened.connect(self.accept)

        def show_segments_in_editor() -> None:
            ids = map(report.segments.ids.__getitem__, report.work.segment[rows].tolist())
            workspace.navigation.show_segments(ids, title)

        button_box = self.add_buttons(self.tr("Close"), cancellable=False)
        editor_button = create_button(self.tr("Show them in the editor"), show_segments_in_editor)
        editor_button.setEnabled(len(rows) > 0)
        button_box.addButton(editor_button, QDialogButtonBox.ButtonRole.AcceptRole)
