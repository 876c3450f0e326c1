"""The Memory page: translation units, terms, term candidates and the engine's state."""

from functools import partial
from typing import override

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QTabWidget, QVBoxLayout, QWidget

from cat_tool.services.exchange.memory_export import export_memory
from cat_tool.ui.memory.candidate_list import CandidateList
from cat_tool.ui.memory.engine_card import EngineCard
from cat_tool.ui.memory.term_list import TermList
from cat_tool.ui.memory.unit_list import UnitList
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import (
    Card,
    Page,
    create_button,
    create_label,
    create_row_layout,
    elide_text,
    format_tooltip,
)
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.memory import MemoryCounts

_SIDEBAR_WIDTH = 340


class MemoryPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.units = UnitList(workspace)
        self.terms = TermList(workspace)
        self.candidates = CandidateList(workspace)
        self.engine = EngineCard(workspace)
        self.name = create_label(kind="heading")
        self.counts = create_label(kind="muted")
        self.tabs = QTabWidget()
        self.tabs.addTab(self.units, self.tr("Pairs"))
        self.tabs.addTab(self.terms, self.tr("Terms"))
        self.tabs.addTab(self.candidates, self.tr("Suggested terms"))
        self.toolbar = QWidget()
        self.toolbar.setLayout(
            create_row_layout(self._create_import_button(), self._create_export_button())
        )
        self.setFocusProxy(self.units)
        self._build_layout()
        workspace.memory_changed.connect(self._update_memory_card)

    def _build_layout(self) -> None:
        lists_card, memory_card = Card(), Card(self.tr("Memory"))
        lists_card.body.addWidget(self.tabs)
        memory_card.body.addWidget(self.name)
        memory_card.body.addWidget(self.counts)
        choose = partial(self._workspace.request_command, "memories")
        memory_card.body.addLayout(
            create_row_layout(create_button(self.tr("Choose memories…"), choose, "link"), None)
        )
        sidebar_layout = QVBoxLayout()
        for card in memory_card, self.engine:
            card.setFixedWidth(_SIDEBAR_WIDTH)
            sidebar_layout.addWidget(card)
        sidebar_layout.addStretch()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 10, 10, 10)
        layout.setSpacing(10)
        layout.addWidget(lists_card, 1)
        layout.addLayout(sidebar_layout)

    def _create_import_button(self) -> QPushButton:
        button = create_button(self.tr("Import"))
        button.setMenu(menu := QMenu(button))
        for text, command in (
            (self.tr("Translation memory…"), "import_memory"),
            (self.tr("Glossary…"), "import_terms"),
            (self.tr("A document and its translation…"), "align"),
            (self.tr("Line-aligned text…"), "import_parallel"),
            (self.tr("Public parallel text…"), "import_corpus"),
        ):
            menu.addAction(text, partial(self._workspace.request_command, command))
        return button

    def _create_export_button(self) -> QPushButton:
        button = create_button(self.tr("Export"))
        button.setMenu(menu := QMenu(button))
        for text, suffix in (
            (self.tr("Pairs as TMX…"), ".tmx"),
            (self.tr("Pairs as TSV…"), ".tsv"),
            (self.tr("Terms as TBX…"), ".tbx"),
            (self.tr("Terms as CSV…"), ".csv"),
            (self.tr("Moses phrase table…"), "-phrases.gz"),
        ):
            menu.addAction(text, partial(self._export_memory, suffix))
        return button

    def _export_memory(self, suffix: str) -> None:
        workspace = self._workspace
        if (memory := workspace.memory) is None:
            workspace.notifications.show_error(self.tr("This project's memory is missing."))
        elif path := dialogs.choose_output_file(self, self.tr("Export"), memory.name + suffix):
            result_template = self.tr("Written to {}: {:,} entries")
            workspace.tasks.start_task(
                self.tr("Exporting {}").format(path.name),
                partial(export_memory, memory, path),
                lambda count: workspace.notifications.show_result(
                    result_template.format(path, count)
                ),
            )

    def _update_memory_card(self) -> None:
        memory = self._workspace.memory
        name = memory.name if memory else self.tr("Missing")
        self.name.ensurePolished()
        self.name.setText(elide_text(name, self.name, _SIDEBAR_WIDTH - 30))
        self.name.setToolTip(format_tooltip(str(memory.directory) if memory else ""))
        if memory and self.isVisible():
            self._workspace.tasks.submit_lookup(self, memory.get_counts, self._show_counts)

    def _show_counts(self, counts: MemoryCounts) -> None:
        lines = [self.tr("Pairs: {:,} · terms: {:,}").format(counts.unit_count, counts.term_count)]
        if counts.background_count:
            lines.append(self.tr("Pairs of public text: {:,}").format(counts.background_count))
        if names := [reference.name for reference in self._workspace.project.references]:
            lines.append(self.tr("Also consulted: {}").format(", ".join(names)))
        self.counts.setText("\n".join(lines))

    @override
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._update_memory_card()
