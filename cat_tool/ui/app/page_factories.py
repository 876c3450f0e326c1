"""Factories for the pages that are imported lazily to shorten start-up."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cat_tool.ui.workspace.workspace import Workspace

type PageFactory = Callable[[Workspace], tuple[QWidget, QWidget | None]]


def import_page_factory(page_name: str) -> PageFactory:
    """Import the page `page_name`; its factory returns the page and an optional toolbar."""
    match page_name:
        case "memory":
            from cat_tool.ui.memory.page import MemoryPage

            return lambda workspace: (page := MemoryPage(workspace), page.toolbar)
        case "effort":
            from cat_tool.ui.reports.effort_page import EffortPage

            return lambda workspace: (page := EffortPage(workspace), page.toolbar)
        case "align":
            from cat_tool.ui.alignment.page import AlignPage

            return lambda workspace: (AlignPage(workspace), None)
        case "replay":
            from cat_tool.ui.reports.replay_page import ReplayPage

            return lambda workspace: (ReplayPage(workspace), None)
    raise ValueError(f"unknown page_name {page_name!r}")
