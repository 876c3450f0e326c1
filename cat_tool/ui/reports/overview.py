"""The cards of the Effort page."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from cat_tool.metrics import bands
from cat_tool.metrics.conclusions import build_conclusions
from cat_tool.metrics.conventions import list_conventions
from cat_tool.metrics.dataset import Indices
from cat_tool.metrics.definitions import METRICS, NumberFormat
from cat_tool.metrics.edit_analysis import Correction
from cat_tool.metrics.summary import build_summary_metrics
from cat_tool.services.reports.effort_reports import ProjectReport
from cat_tool.ui.reports.bar_chart import Bar, BarChart
from cat_tool.ui.reports.breakdown import BreakdownCard
from cat_tool.ui.reports.link_table import LinkTable
from cat_tool.ui.reports.metric_card import MetricCard
from cat_tool.ui.reports.segment_list import SegmentTable
from cat_tool.ui.widgets.components import Card, Page, create_label, set_accessible_name
from cat_tool.ui.widgets.line_chart import Curve, LineChart
from cat_tool.ui.widgets.line_table import Cell
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.workspace.workspace import Workspace

_MAX_ROWS_PER_CARD = 5
_MAX_CORRECTION_COUNT = 8
_SORT_METRICS = {"speed": "seconds_per_word", "hter": "hter", "keys": "keystrokes"}


class EffortOverview(Page):
    """Displays a `ProjectReport` and emits the user's navigation and command requests."""

    rows_requested = Signal(object, str)  # row indices in the report; title
    term_requested = Signal(object)  # the correction
    command_requested = Signal(str)

    report: ProjectReport

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._language = workspace.target_lang
        self.metric_cards = {name: MetricCard() for name in ("confirmed", *_SORT_METRICS, "saving")}
        self.chart = set_accessible_name(LineChart(), self.tr("Effort along the job"))
        self.chart.setMinimumHeight(200)
        self._empty_chart_label = create_label(
            self.tr("Too little data: confirm a few more machine drafts."), "muted"
        )
        self._chart_metric = set_accessible_name(QComboBox(), self.tr("What the chart shows"))
        self._chart_metric.activated.connect(self._show_chart)
        self._chart_metric.addItems([self.tr("HTER"), self.tr("Seconds per word")])
        self.speed_chart = BarChart(self.tr("Too little data: no timed segment is confirmed yet."))
        self.hter_histogram = BarChart(self.tr("Too little data: no draft is confirmed yet."))
        self.decisions = set_accessible_name(StyledTextView(), self.tr("Decisions"))
        self.high_effort_table = SegmentTable(workspace, self.tr("Costliest segments"))
        self._empty_high_effort_label = create_label(self.tr("Nothing is confirmed yet."), "muted")
        self.review_table = SegmentTable(workspace, self.tr("Rows that deserve review"))
        self._empty_review_label = create_label(self.tr("None so far."), "muted")
        self.corrections = LinkTable(
            self.tr("Most repeated corrections"),
            [("", 0), ("", 76), ("", 110)],
            self._create_correction_cells,
        )
        self._empty_corrections_label = create_label(
            self.tr("No correction has been made twice."), "muted"
        )
        self.breakdown = BreakdownCard()
        self._conventions = create_label(kind="muted")
        self._build_layout()
        for name, card in self.metric_cards.items():
            card.clicked.connect(partial(self._open_metric, name))
        self.chart.point_selected.connect(self._open_chart_point)
        self.corrections.row_activated.connect(self._open_correction)
        self.breakdown.rows_requested.connect(self.rows_requested)

    def show_report(self, report: ProjectReport) -> None:
        self.report = report
        for name, metric in build_summary_metrics(report).items():
            self.metric_cards[name].show_metric(metric)
        self._show_chart()
        self._show_bars()
        self.show_decisions()
        self.high_effort_table.show_rows(report, report.rows_by_effort[:_MAX_ROWS_PER_CARD])
        self._empty_high_effort_label.setVisible(not len(report.rows_by_effort))
        self.corrections.show_items(report.corrections[:_MAX_CORRECTION_COUNT])
        self._empty_corrections_label.setVisible(not report.corrections)
        self.breakdown.show_report(report)
        self._conventions.setText("\n".join(list_conventions(report)))

    def show_decisions(self) -> None:
        def create_command_link(name: str, text: str) -> Run:
            return Run(text, TextStyle.LINK, on_click=partial(self.command_requested.emit, name))

        report = self.report
        links = {
            "quote": [create_command_link("analyse", self.tr("Analyse and quote"))],
            "discount": [create_command_link("settings", self.tr("Set the sample"))],
            "learning": [create_command_link("replay", self.tr("Replay the job"))],
            "deadline": [create_command_link("settings", self.tr("Set the hours"))],
            "review": [create_command_link("check", self.tr("Open the checks"))],
            "ratings": [
                create_command_link("rate", self.tr("Rate drafts")),
                create_command_link("score", self.tr("Score drafts")),
            ],
        }
        review_rows = np.fromiter(report.get_review_reasons(), np.int64)
        self.review_table.show_rows(report, review_rows[:_MAX_ROWS_PER_CARD])
        self._empty_review_label.setVisible(not len(review_rows))
        if len(review_rows):
            request_rows = partial(
                self.rows_requested.emit, review_rows, self.review_table.accessibleName()
            )
            links["review"].insert(
                0, Run(self.tr("Show the rows"), TextStyle.LINK, on_click=request_rows)
            )
        lines = []
        for decision, question, text in build_conclusions(report):
            parts = [Run(f"{question}. ", TextStyle.STRONG), Run(text)]
            for link in links.get(decision, ()):
                parts += (
                    Run("   "),
                    link._replace(text=link.text.replace(" ", "\N{NO-BREAK SPACE}")),
                )
            lines.append(Line(parts, has_separator=True))
        self.decisions.show_lines(lines)

    def _build_layout(self) -> None:
        def create_card(
            title: str, *widgets: QWidget, header_widget: QWidget | None = None
        ) -> Card:
            card = Card(title)
            if header_widget:
                card.header.addWidget(header_widget)
            for widget in widgets:
                card.body.addWidget(widget, int(widget is self.chart) * 100)
            card.body.addStretch(1)
            return card

        learning_title = self.tr("Is the engine learning? By words confirmed")
        high_effort_title = self.tr("Costliest segments · click to open or replay")
        card_rows = (
            (
                create_card(
                    learning_title,
                    self.chart,
                    self._empty_chart_label,
                    header_widget=self._chart_metric,
                ),
                create_card(self.tr("Seconds per word, by origin of the draft"), self.speed_chart),
            ),
            (
                create_card(self.tr("Decisions"), self.decisions),
                create_card(
                    self.tr("Most repeated corrections"),
                    self.corrections,
                    self._empty_corrections_label,
                ),
            ),
            (
                create_card(
                    high_effort_title, self.high_effort_table, self._empty_high_effort_label
                ),
                None,
            ),
            (
                create_card(
                    self.review_table.accessibleName(), self.review_table, self._empty_review_label
                ),
                create_card(self.tr("Spread of edits: segments by HTER"), self.hter_histogram),
            ),
            (self.breakdown, None),
            (create_card(self.tr("Conventions"), self._conventions), None),
        )
        grid = QGridLayout(self)
        grid.setContentsMargins(12, 12, 12, 12)
        grid.setSpacing(12)
        for column, metric_card in enumerate(self.metric_cards.values()):
            grid.addWidget(metric_card, 0, column)
            grid.setColumnStretch(column, 1)
        for row_index, (wide_card, narrow_card) in enumerate(card_rows, 1):
            grid.addWidget(wide_card, row_index, 0, 1, 3 if narrow_card else 5)
            if narrow_card:
                grid.addWidget(narrow_card, row_index, 3, 1, 2)
        grid.setRowStretch(grid.rowCount(), 1)

    def _show_chart(self) -> None:
        curve = self.report.curve
        if self._chart_metric.currentIndex():
            self.chart.show_curves(
                [Curve(self.tr("seconds per word"), curve.word_counts, curve.seconds_per_word)]
            )
        else:
            frozen = Curve(self.tr("frozen"), curve.word_counts, curve.frozen_hter, dashed=True)
            learning = Curve(self.tr("learning"), curve.word_counts, curve.hter)
            self.chart.show_curves([learning, frozen], percent=True)
        for widget in self.chart, self._chart_metric:
            widget.setVisible(bool(curve.word_counts))
        self._empty_chart_label.setVisible(not curve.word_counts)

    def _show_bars(self) -> None:
        report = self.report
        self.speed_chart.show_bars(
            [
                Bar(
                    bands.get_band_title(name),
                    seconds_per_word,
                    NumberFormat.DECIMAL.format_value(seconds_per_word),
                    partial(self._open_origin, name),
                )
                for name, metrics in report.compute_groups("origin")
                if (seconds_per_word := metrics["seconds_per_word"]) is not None
            ]
        )
        self.hter_histogram.show_bars(
            [
                Bar(
                    name, len(rows), f"{len(rows):,}", partial(self.rows_requested.emit, rows, name)
                )
                for name, rows in report.rows_by_hter_bin.items()
            ]
        )

    def _create_correction_cells(self, correction: Correction) -> list[Cell]:
        old, new, count = correction
        change = Line(
            [Run(old, TextStyle.REMOVED), Run(" "), Run(new, TextStyle.ADDED)], self._language
        )
        return [change, f"{count:,}×", Line([Run(self.tr("Make a term"), TextStyle.LINK)])]

    def _open_metric(self, name: str) -> None:
        report = self.report
        rows: Indices = report.rows_by_effort
        if name == "saving":
            rows = np.flatnonzero(report.control_group_rows)
        elif name in _SORT_METRICS:
            values = METRICS[_SORT_METRICS[name]].compute(report.work.sums)[rows]
            rows = rows[np.argsort(-values, kind="stable")][: np.count_nonzero(~np.isnan(values))]
        titles = {
            "confirmed": self.tr("Confirmed segments, the costliest first"),
            "speed": self.tr("Timed segments, the slowest first"),
            "hter": self.tr("Drafts, the most edited first"),
            "keys": self.tr("Segments, those with most keys first"),
            "saving": self.tr("The sample that was shown without drafts"),
        }
        self.rows_requested.emit(rows, titles[name])

    def _open_chart_point(self, index: int) -> None:
        curve = self.report.curve
        title = self.tr("Machine drafts up to word {:,.0f}").format(curve.word_counts[index])
        self.rows_requested.emit(curve.rows[index], title)

    def _open_origin(self, name: str) -> None:
        self.rows_requested.emit(
            self.report.find_group_rows("origin", name), bands.get_band_title(name)
        )

    def _open_correction(self, row_index: int, as_term: bool) -> None:
        correction = self.report.corrections[row_index]
        if as_term:
            self.term_requested.emit(correction)
        else:
            self.rows_requested.emit(
                self.report.find_correction_rows(correction),
                f"{correction.old_text} → {correction.new_text}",
            )
