"""The dialog with word counts by match band, editable rates and the resulting quote."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QGridLayout, QLabel, QWidget

from cat_tool.metrics.bands import DEFAULT_RATES, Band, get_band_title
from cat_tool.metrics.settings import LIMITS, EffortSettings, read_settings, write_settings
from cat_tool.services.reports.match_analysis import MatchAnalysis, analyze_project
from cat_tool.ui.widgets.components import (
    create_label,
    create_line_edit,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.workspace.task_dialog import TaskDialog
from cat_tool.ui.workspace.workspace import Workspace


def create_spin_box(
    name: str, limits: tuple[float, float], value: float, decimals: int
) -> QDoubleSpinBox:
    spin_box = set_accessible_name(QDoubleSpinBox(decimals=decimals), name)
    spin_box.setRange(*limits)
    spin_box.setValue(value)
    return spin_box


class QuoteDialog(TaskDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, self.tr("Analysis and quote"))
        self.setMinimumWidth(620)
        self._stored_settings = stored = read_settings(workspace.project)
        self.analysis: MatchAnalysis | None = None
        self._document = set_accessible_name(QComboBox(), self.tr("Document"))
        self._document.addItem(self.tr("All documents"))
        self._document.activated.connect(self._show_quote)
        self.machine_drafts = QCheckBox(self.tr("Unmatched words get machine drafts"))
        self.machine_drafts.clicked.connect(self._start_analysis)
        self.rates = {
            band: create_spin_box(
                self.tr("Rate of {}").format(get_band_title(band)), LIMITS["rate"], rate, 1
            )
            for band, rate in stored.rates.items()
        }
        self._counts = {
            band: [self._create_cell() for _ in range(3)] for band in (*DEFAULT_RATES, None)
        }
        self._unit = self._create_cell(self.tr("Words"), "caption")
        self.price = create_spin_box(
            self.tr("Price of a new word"), LIMITS["price"], stored.price, 4
        )
        self.price.setSingleStep(0.01)
        self.currency = create_line_edit(self.tr("Currency"))
        self.currency.setText(stored.currency)
        self.currency.setFixedWidth(90)
        self._price_title = create_label(self.tr("Price of a new word"), word_wrap=False)
        self.total = create_label(kind="metric", word_wrap=False)
        self.body.addLayout(create_row_layout(self._document, None, self.machine_drafts))
        self.body.addLayout(self._create_band_grid())
        self.body.addLayout(
            create_row_layout(self._price_title, self.price, self.currency, None, self.total)
        )
        self.add_buttons(self.tr("Keep these rates"))
        for spin_box in (*self.rates.values(), self.price):
            spin_box.valueChanged.connect(self._show_quote)
        self.currency.textChanged.connect(self._show_quote)
        self.accepted.connect(self._save_settings)
        self._start_analysis(stored.machine_drafts)

    def _create_cell(self, text: str = "", kind: str = "") -> QLabel:
        cell = create_label(text, kind, word_wrap=False)
        cell.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return cell

    def _create_band_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(24)
        grid.setColumnStretch(0, 1)
        headings = self.tr("Segments"), self.tr("Rate"), self.tr("Weighted")
        segments, rate, weighted = (self._create_cell(heading, "caption") for heading in headings)
        rows: list[list[QWidget]] = [
            [create_label(self.tr("Band"), "caption"), segments, self._unit, rate, weighted]
        ]
        for band, (segments, words, weighted) in self._counts.items():
            if band:
                self.rates[band].setSuffix(" %")
                rows.append(
                    [
                        create_label(get_band_title(band)),
                        segments,
                        words,
                        self.rates[band],
                        weighted,
                    ]
                )
            else:
                rows.append(
                    [
                        create_label(self.tr("Total"), "heading"),
                        segments,
                        words,
                        create_label(),
                        weighted,
                    ]
                )
        for row_index, widgets in enumerate(rows):
            for column, widget in enumerate(widgets):
                grid.addWidget(widget, row_index, column)
        return grid

    def _get_settings(self) -> EffortSettings:
        rates: dict[Band, float] = {band: spin_box.value() for band, spin_box in self.rates.items()}
        currency = self.currency.text().strip()
        return self._stored_settings._replace(
            rates=rates, price=self.price.value(), currency=currency
        )

    def _start_analysis(self, machine_drafts: bool | None) -> None:
        self._stored_settings = self._stored_settings._replace(machine_drafts=machine_drafts)
        self.run_task(
            partial(analyze_project, self.workspace.project, machine_drafts), self._show_analysis
        )

    def _show_analysis(self, analysis: MatchAnalysis) -> None:
        if self.analysis is None:
            for name in dict.fromkeys(analysis.document_slices):
                self._document.addItem(name, name)
        self.analysis = analysis
        self.machine_drafts.setChecked(analysis.has_machine_drafts)
        if analysis.count_unit == "characters":
            self._unit.setText(self.tr("Characters"))
            self._price_title.setText(self.tr("Price of a new character"))
        self._show_quote()

    def _show_quote(self) -> None:
        if self.analysis is None:
            return
        quote = self.analysis.compute_quote(self._get_settings(), self._document.currentData())
        row_values = [
            (item.segment_count, item.word_count, item.weighted_words) for item in quote.items
        ]
        row_values.append(
            (
                sum(item.segment_count for item in quote.items),
                quote.word_count,
                quote.weighted_words,
            )
        )
        for cells, values in zip(self._counts.values(), row_values, strict=True):
            for cell, template, value in zip(
                cells, ("{:,}", "{:,}", "{:,.1f}"), values, strict=True
            ):
                cell.setText(template.format(value))
        self.total.setText(quote.format_price())

    def _save_settings(self) -> None:
        self.workspace.tasks.submit_write(
            partial(write_settings, self.workspace.project, self._get_settings())
        )
