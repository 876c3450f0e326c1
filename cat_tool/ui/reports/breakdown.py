"""The card that groups effort metrics by person, document, draft origin or match band."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from cat_tool.metrics import bands
from cat_tool.metrics.definitions import METRICS
from cat_tool.metrics.report import EffortReport, MetricGroup
from cat_tool.ui.reports.link_table import LinkTable
from cat_tool.ui.widgets.components import Card, set_accessible_name

_MAX_GROUP_COUNT = 200
_DISPLAYED_METRICS = (
    *("confirmed_words", "weighted_words", "words_per_hour", "hter", "untouched", "ksr", "ksmr"),
    *("mean_thinking_seconds", "pauses_per_word", "average_pause_ratio"),
)


class BreakdownCard(Card):
    rows_requested = Signal(object, str)

    def __init__(self) -> None:
        super().__init__()
        self.set_title(self.tr("Measures"))
        self.grouping = set_accessible_name(QComboBox(), self.tr("Group by"))
        self.grouping.addItem(self.tr("By person"), "person")
        self.grouping.addItem(self.tr("By document"), "document")
        self.grouping.addItem(self.tr("By origin of the draft"), "origin")
        self.grouping.addItem(self.tr("By match band"), "band")
        self.grouping.addItem(self.tr("By reviewer"), "reviewer")
        self.grouping.activated.connect(lambda: self.show_report(self._report))
        measure_width = self.fontMetrics().horizontalAdvance
        columns = [
            (METRICS[metric].title, max(64, 20 + measure_width(METRICS[metric].title)))
            for metric in _DISPLAYED_METRICS
        ]
        self.table = LinkTable(
            self.tr("Measures by group"), [("", 0), *columns], self._create_cells
        )
        self.table.horizontalHeader().setMinimumSectionSize(64)
        self.table.row_activated.connect(self._open_group)
        self.header.addWidget(self.grouping)
        self.body.addWidget(self.table)

    def show_report(self, report: EffortReport) -> None:
        self._report = report
        self.table.show_items(report.compute_groups(*self._get_grouping())[:_MAX_GROUP_COUNT])

    def _get_grouping(self) -> tuple[str, bool]:
        """Return the report's grouping key and whether it applies to reviewers."""
        selected = self.grouping.currentData()
        return ("person", True) if selected == "reviewer" else (selected, False)

    def _get_group_title(self, group: MetricGroup) -> str:
        return (
            bands.get_band_title(group.name)
            if self._get_grouping()[0] in ("origin", "band")
            else group.name
        )

    def _create_cells(self, group: MetricGroup) -> list[str]:
        return [
            self._get_group_title(group),
            *(
                METRICS[metric].number_format.format_value(group.metrics[metric])
                for metric in _DISPLAYED_METRICS
            ),
        ]

    def _open_group(self, row_index: int) -> None:
        group, (grouping, for_reviewers) = self.table.items[row_index], self._get_grouping()
        rows = self._report.find_group_rows(grouping, group.name, for_reviewers)
        self.rows_requested.emit(rows, self._get_group_title(group))
