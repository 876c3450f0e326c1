"""The alignment review table, with columns for the status, source and target."""

from cat_tool.core.languages import get_language_name
from cat_tool.services.alignment.alignment_review import AlignmentReview, Side
from cat_tool.services.alignment.sentence_alignment import AlignmentRow, AlignmentStatus
from cat_tool.ui.widgets.line_table import LineTable
from cat_tool.ui.widgets.markup import Badge, BadgeStyle, Line, Run, TextStyle

_SOURCE_COLUMN, _TARGET_COLUMN = 1, 2


class AlignmentTable(LineTable[int]):
    """A table whose items are indices into `review.rows`."""

    def __init__(self, source_lang: str, target_lang: str) -> None:
        super().__init__([], self._create_cells)
        self.review = AlignmentReview()
        self._langs = source_lang, target_lang
        self.set_columns(
            [(self.tr("Row"), 140), *((get_language_name(lang), None) for lang in self._langs)]
        )
        self.setAccessibleName(self.tr("Aligned sentences"))
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setSelectionBehavior(self.SelectionBehavior.SelectItems)

    @property
    def current_row_index(self) -> int:
        return self.items[max(self.currentIndex().row(), 0)]

    @property
    def current_side(self) -> Side:
        return "source" if self.currentIndex().column() == _SOURCE_COLUMN else "target"

    def reload_rows(self, doubtful_first: bool, row_index: int | None) -> None:
        """Reload the rows, listing the doubtful ones first if `doubtful_first`.

        Select `row_index`, if given, and scroll it to the viewport position of the previous
        selection.
        """
        side, top = self.current_side, self.rowViewportPosition(self.currentIndex().row())
        self.show_items(self.review.sort_indexes(doubtful_first))
        if row_index is not None:
            view_row = self.items.index(row_index)
            self._select_cell(view_row, side)
            self.scroll_to_row(view_row, top)

    def select_next_uncertain_row(self, start_row: int) -> None:
        """Select the first uncertain row at or after `start_row`, or else `start_row` itself."""
        row_count = len(self.items)
        uncertain_rows = (
            view_row
            for view_row in range(start_row, row_count)
            if self.review.rows[self.items[view_row]].is_uncertain
        )
        if row_count:
            self._select_cell(
                next(uncertain_rows, min(start_row, row_count - 1)), self.current_side
            )

    def _select_cell(self, view_row: int, side: Side) -> None:
        self.setCurrentIndex(
            self.model().index(view_row, _SOURCE_COLUMN if side == "source" else _TARGET_COLUMN)
        )
        self.ensure_row_visible(view_row)

    def _create_cells(self, row_index: int) -> list[Line]:
        row = self.review.rows[row_index]
        cells = [Line([Run(f"{row_index + 1}  ", TextStyle.SMALL), self._create_badge(row)])]
        style = TextStyle.MUTED if row.skip_reason else TextStyle.PLAIN
        for sentences, lang in zip((row.source, row.target), self._langs, strict=True):
            runs = [
                run for text in sentences for run in (Run(" ¦ ", TextStyle.FAINT), Run(text, style))
            ]
            cells.append(Line(runs[1:] or [Run("—", TextStyle.FAINT)], lang))
        return cells

    def _create_badge(self, row: AlignmentRow) -> Badge:
        if row.status is not AlignmentStatus.DISCARDED and not (row.source and row.target):
            return Badge(self.tr("Alone"), BadgeStyle.WARNING)
        if row.skip_reason and row.status in (AlignmentStatus.CERTAIN, AlignmentStatus.LIKELY):
            return Badge(self.tr("Same text"))
        return {
            AlignmentStatus.CERTAIN: Badge(self.tr("Sure"), BadgeStyle.SUCCESS),
            AlignmentStatus.LIKELY: Badge(self.tr("Likely"), BadgeStyle.WARNING),
            AlignmentStatus.DOUBTFUL: Badge(self.tr("Doubtful"), BadgeStyle.ERROR),
            AlignmentStatus.ACCEPTED: Badge(self.tr("Accepted"), BadgeStyle.ACCENT),
            AlignmentStatus.DISCARDED: Badge(self.tr("Dropped")),
        }[row.status]
