"""The container of the editor's side panels."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QTabWidget, QVBoxLayout, QWidget

from cat_tool.ui.panels.checks import ChecksPanel
from cat_tool.ui.panels.comments import CommentsPanel
from cat_tool.ui.panels.concordance import ConcordancePanel
from cat_tool.ui.panels.history import HistoryPanel
from cat_tool.ui.panels.matches import MatchesPanel
from cat_tool.ui.panels.terms import TermsPanel
from cat_tool.ui.panels.translation_options import TranslationOptionsPanel
from cat_tool.ui.widgets.components import Card, Page, create_row_layout
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace

_FONT_SIZE_RATIO = 13 / 15


class Sidebar(QScrollArea):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(self.tr("Side panels"))
        self.matches = MatchesPanel(workspace)
        self.translation_options = TranslationOptionsPanel(workspace)
        self.terms = TermsPanel(workspace)
        self.concordance = ConcordancePanel(workspace)
        self.checks = ChecksPanel(workspace)
        self.comments = CommentsPanel(workspace)
        self.history = HistoryPanel(workspace)
        self.tabs = QTabWidget(usesScrollButtons=False)
        self.tabs.currentChanged.connect(self._update_minimum_height)
        self.tabs.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.tabs.addTab(self.concordance, self.tr("Concordance"))
        self.tabs.addTab(self.checks, self.tr("Checks"))
        self.tabs.addTab(self.comments, self.tr("Comments"))
        self.tabs.addTab(self.history, self.tr("History"))
        self._scroll_timer = create_single_shot_timer(
            self, 30, lambda: self.ensureWidgetVisible(self.tabs, 0, 20)
        )
        tab_card = Card()
        tab_card.body.addWidget(self.tabs)

        content = Page()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(10, 10, 10, 10)
        layout.setSpacing(10)
        # Minimum heights keep the cards from shifting when the cursor moves.
        for card, height in (self.matches, 170), (self.translation_options, 106), (self.terms, 88):
            card.body.addStretch()
            card_layout = create_row_layout(card, spacing=0)
            card_layout.addStrut(height)
            layout.addLayout(card_layout)
        layout.addWidget(tab_card, 1)
        self.setWidget(content)
        self.setMinimumWidth(330)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def set_font_size(self, grid_pixels: int) -> None:
        """Scale the panel fonts in proportion to the grid's font size `grid_pixels`."""
        pixels = round(grid_pixels * _FONT_SIZE_RATIO)
        widgets = *self.findChildren(StyledTextView), self.checks.table
        for widget in widgets:
            if widget.font().pixelSize() != pixels:
                widget.setStyleSheet(f"{type(widget).__name__} {{ font-size: {pixels}px; }}")
        self.checks.table.invalidate_cells()

    def show_panel(self, panel: QWidget) -> None:
        self.tabs.setCurrentWidget(panel)
        self._scroll_timer.start()

    def _update_minimum_height(self) -> None:
        """Set the minimum height of the tabs, which is larger for the QA issue list."""
        self.tabs.setMinimumHeight(320 if self.tabs.currentWidget() is self.checks else 200)
