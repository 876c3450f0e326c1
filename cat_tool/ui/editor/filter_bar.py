"""Filters the grid's segments by document, status, origin, QA issue and text."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from cat_tool.core.progress import ProgressCallback
from cat_tool.drafting.registry import is_engine_origin
from cat_tool.services.projects.lifecycle import Project
from cat_tool.ui.widgets.components import (
    create_line_edit,
    create_row_layout,
    elide_text,
    format_tooltip,
    set_accessible_name,
)
from cat_tool.ui.widgets.timers import create_single_shot_timer
from translations_db.project.filters import SegmentFilter
from translations_db.records.enums import CONFIRMED_STATUSES, Origin, Status

_EMPTY_FILTER = SegmentFilter()
_DEBOUNCE_MS = 100
_MAX_NAME_WIDTH = 200


class _FilterPreset(NamedTuple):
    title: str
    segment_filter: SegmentFilter = _EMPTY_FILTER
    has_issues: bool = False
    is_machine_translation: bool = False


class FilterBar(QWidget):
    filter_changed = Signal()

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._presets = self._create_default_presets()
        self._default_preset_count = len(self._presets)
        self.document_box = set_accessible_name(QComboBox(), self.tr("Document"))
        self.document_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.preset_box = set_accessible_name(
            QComboBox(maxVisibleItems=24), self.tr("Which segments")
        )
        self.preset_box.addItems([preset.title for preset in self._presets])
        self.preset_box.setMaximumWidth(220)
        self.text_field = create_line_edit(
            self.tr("Filter by text"), self.tr("Filter source or target")
        )
        self.text_field.setClearButtonEnabled(True)
        self.text_field.setMinimumWidth(200)
        self.text_field.setMaximumWidth(230)
        self.setLayout(create_row_layout(self.document_box, self.preset_box, self.text_field))
        self.reload_documents()
        self._debounce_timer = create_single_shot_timer(
            self, _DEBOUNCE_MS, self.filter_changed.emit
        )
        self.text_field.textChanged.connect(lambda: self._debounce_timer.start())
        self.document_box.currentIndexChanged.connect(self.filter_changed)
        self.preset_box.currentIndexChanged.connect(self.filter_changed)

    def _create_default_presets(self) -> list[_FilterPreset]:
        unconfirmed = [status for status in Status if not status.is_confirmed]
        return [
            _FilterPreset(self.tr("All segments")),
            _FilterPreset(
                self.tr("Not confirmed"), SegmentFilter(statuses=unconfirmed, locked=False)
            ),
            _FilterPreset(self.tr("Untouched"), SegmentFilter(untouched=True)),
            _FilterPreset(self.tr("Confirmed"), SegmentFilter(statuses=CONFIRMED_STATUSES)),
            _FilterPreset(self.tr("Awaiting review"), SegmentFilter(statuses=[Status.TRANSLATED])),
            _FilterPreset(
                self.tr("Approved"), SegmentFilter(statuses=[Status.APPROVED, Status.FINAL])
            ),
            _FilterPreset(self.tr("Rejected"), SegmentFilter(statuses=[Status.REJECTED])),
            _FilterPreset(self.tr("Locked"), SegmentFilter(locked=True)),
            _FilterPreset(self.tr("With faults"), has_issues=True),
            _FilterPreset(self.tr("With comments"), SegmentFilter(commented=True)),
            _FilterPreset(self.tr("Context matches"), SegmentFilter(min_score=101)),
            _FilterPreset(self.tr("Exact matches"), SegmentFilter(min_score=100)),
            _FilterPreset(self.tr("Fuzzy matches"), SegmentFilter(max_score=99)),
            _FilterPreset(self.tr("Machine drafts"), is_machine_translation=True),
            _FilterPreset(self.tr("Repetitions"), SegmentFilter(origins=[Origin.PROPAGATED])),
            _FilterPreset(self.tr("Numbers only"), SegmentFilter(wordless=True)),
            _FilterPreset(self.tr("From the file"), SegmentFilter(origins=[Origin.IMPORTED])),
        ]

    def reload_documents(self) -> None:
        selected_id, documents = self.document_box.currentData(), self._project.list_documents()
        self.document_box.blockSignals(True)
        self.document_box.clear()
        if len(documents) != 1:
            self.document_box.addItem(self.tr("All {} documents").format(len(documents)))
        for index, document in enumerate(documents, self.document_box.count()):
            name = elide_text(document.name, self.document_box, _MAX_NAME_WIDTH)
            self.document_box.addItem(name, document.id if len(documents) > 1 else None)
            self.document_box.setItemData(
                index, format_tooltip(document.name), Qt.ItemDataRole.ToolTipRole
            )
        self.document_box.setCurrentIndex(
            max(0, self.document_box.findData(selected_id)) if selected_id else 0
        )
        self.document_box.blockSignals(False)

    def reset_filters(self) -> None:
        """Reset all filters without emitting `filter_changed`; the caller updates the listing."""
        self.blockSignals(True)
        self.document_box.setCurrentIndex(0)
        self.preset_box.setCurrentIndex(0)
        self.text_field.clear()
        self._debounce_timer.stop()
        self.blockSignals(False)

    def set_id_filter(self, segment_ids: Sequence[str], title: str) -> None:
        self.reset_filters()
        self._presets[self._default_preset_count :] = [
            _FilterPreset(title, SegmentFilter(ids=segment_ids))
        ]
        self.preset_box.removeItem(self._default_preset_count)
        self.preset_box.addItem(title)
        self.preset_box.setCurrentIndex(self._default_preset_count)

    @property
    def is_slow(self) -> bool:
        return self._presets[self.preset_box.currentIndex()].has_issues

    def create_query(self) -> Callable[[ProgressCallback], list[int]] | None:
        """Return a thread-safe query for the matching segment numbers; None if unfiltered."""
        preset = self._presets[self.preset_box.currentIndex()]
        segment_filter = preset.segment_filter._replace(
            document_id=self.document_box.currentData(), text=self.text_field.text()
        )
        if preset.has_issues:
            return partial(_find_segments_with_issues, self._project, segment_filter)
        if preset.is_machine_translation:
            return lambda _: _find_machine_translations(self._project, segment_filter)
        return (
            None
            if segment_filter == _EMPTY_FILTER
            else lambda _: self._project.find_segment_numbers(segment_filter)
        )


def _find_machine_translations(project: Project, segment_filter: SegmentFilter) -> list[int]:
    """Return the numbers of the MT-drafted segments of `project` that match `segment_filter`.

    Drafts from uninstalled engines are included.
    """
    origins = list(filter(is_engine_origin, project.list_origins()))
    return project.find_segment_numbers(segment_filter._replace(origins=origins)) if origins else []


def _find_segments_with_issues(
    project: Project, segment_filter: SegmentFilter, progress: ProgressCallback
) -> list[int]:
    from cat_tool.services.editing.quality_checks import check_project

    issue_numbers = {issue.number for issue in check_project(project, progress=progress)}
    return [
        number for number in project.find_segment_numbers(segment_filter) if number in issue_numbers
    ]
