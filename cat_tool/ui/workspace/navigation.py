"""Navigation requests from widgets that have no reference to the project view."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal


class NavigationService(QObject):
    page_requested = Signal(str)
    segment_requested = Signal(str)
    listing_requested = Signal(object, str)

    def show_page(self, page_name: str) -> None:
        self.page_requested.emit(page_name)

    def go_to_segment(self, segment_id: str) -> None:
        self.segment_requested.emit(segment_id)

    def show_segments(self, segment_ids: Iterable[str], title: str) -> None:
        """List only `segment_ids` in the grid, with `title` as the filter's name."""
        self.listing_requested.emit(list(segment_ids), title)
