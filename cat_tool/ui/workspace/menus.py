"""The menu structure, with each command's name, title and default shortcuts."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject

MATCH_NUMBERS = range(1, 10)


class Command(NamedTuple):
    name: str  # stored in window.ini, as keys/<name> and, if checkable, as <name>
    title: str
    shortcuts: str = ""  # separated by "; ". Ctrl+Alt+letter is AltGr on Windows: avoid it
    checkable: bool = False


class Menu(NamedTuple):
    title: str
    entries: Sequence[Command | Menu | None]  # None is a separator


class MenuFactory(QObject):
    def create_menus(self) -> list[Menu]:
        return [
            Menu(self.tr("&Project"), self._create_project_entries()),
            Menu(self.tr("&Edit"), self._create_edit_entries()),
            Menu(self.tr("&Segment"), self._create_segment_entries()),
            Menu(self.tr("&Memory"), self._create_memory_entries()),
            Menu(self.tr("&View"), self._create_view_entries()),
            Menu(self.tr("&Help"), self._create_help_entries()),
        ]

    def _create_project_entries(self) -> list[Command | Menu | None]:
        documents = [
            Command("add_documents", self.tr("Add documents…")),
            Command("add_folder", self.tr("Add a folder…")),
            Command("new_version", self.tr("Replace this document with a new version…")),
            Command("remove_document", self.tr("Remove this document…")),
            None,
            Command("pseudo", self.tr("Pseudo-translate, to try the round trip")),
            Command("remove_pseudo", self.tr("Remove the pseudo-translation")),
        ]
        management = [
            Command("analyse", self.tr("Analyse and quote…")),
            Command("package", self.tr("Hand over as a package…")),
            Command("merge", self.tr("Merge returned work…")),
            Command("report", self.tr("Export the effort report…")),
            Command("rate", self.tr("Rate drafts…")),
            Command("score", self.tr("Score drafts…")),
        ]
        backups = [
            Command("save_elsewhere", self.tr("Continue in a copy elsewhere…")),
            Command("restore_project", self.tr("Restore a backup of the project…")),
            Command("restore_memory", self.tr("Restore a backup of the memory…")),
        ]
        return [
            Command("new", self.tr("New project…"), "Ctrl+N"),
            Command("open", self.tr("Open…"), "Ctrl+O"),
            Command("close", self.tr("Close the project"), "Ctrl+W"),
            None,
            Menu(self.tr("Documents"), documents),
            Command("check", self.tr("Check the project"), "F7"),
            Command("preview", self.tr("Open the translated document"), "F5"),
            None,
            Command("export", self.tr("Export…"), "Ctrl+Shift+E"),
            Command("export_xliff", self.tr("Export as XLIFF…")),
            Command("export_review", self.tr("Export a table for the client's review…")),
            Command("import_review", self.tr("Import the client's review…")),
            None,
            Menu(self.tr("Manage"), management),
            Menu(self.tr("Copies and backups"), backups),
            Command("show_folder", self.tr("Show the project's folder")),
            None,
            Command("quit", self.tr("Quit"), "Ctrl+Q"),
        ]

    def _create_edit_entries(self) -> list[Command | None]:
        return [
            Command("undo", self.tr("Undo"), "Ctrl+Z"),
            Command("redo", self.tr("Redo"), "Ctrl+Y; Ctrl+Shift+Z"),
            None,
            Command("cut", self.tr("Cut"), "Ctrl+X"),
            Command("copy", self.tr("Copy"), "Ctrl+C"),
            Command("paste", self.tr("Paste"), "Ctrl+V"),
            None,
            Command("copy_source", self.tr("Copy the source"), "Ctrl+Shift+S; Ctrl+Ins"),
            Command("next_tag", self.tr("Insert the next missing tag"), "F9; Ctrl+,"),
            Command("no_break_space", self.tr("Insert a no-break space"), "Ctrl+Shift+Space"),
            Command("suggestions", self.tr("Spelling and faults here…"), "Ctrl+."),
            None,
            Command("accept_word", self.tr("Accept the next offered word"), "Tab"),
            Command("accept_offer", self.tr("Accept the whole offer"), "Shift+Tab"),
            Command("dismiss_offer", self.tr("Dismiss the offer"), "Esc"),
            None,
            Command("find", self.tr("Find and replace…"), "Ctrl+F; Ctrl+H"),
            Command("find_next", self.tr("Find next"), "F4"),
            Command("find_previous", self.tr("Find previous"), "Shift+F4"),
            Command("filter", self.tr("Filter by text"), "Ctrl+Shift+F"),
            None,
            Command("settings", self.tr("Settings…")),
        ]

    def _create_segment_entries(self) -> list[Command | Menu | None]:
        matches = [
            Command(f"match_{number}", self.tr("Insert match {}").format(number), f"Ctrl+{number}")
            for number in MATCH_NUMBERS
        ]
        return [
            Command("confirm", self.tr("Confirm"), "Ctrl+Return; Ctrl+Enter"),
            Command(
                "confirm_alone",
                self.tr("Confirm, leaving its repetitions"),
                "Ctrl+Shift+Return; Ctrl+Shift+Enter",
            ),
            Command("confirm_everywhere", self.tr("Confirm, overwriting all its repetitions")),
            Command("reject", self.tr("Reject with a note…"), "Ctrl+Shift+X"),
            None,
            Command("next", self.tr("Next segment"), "Ctrl+Down"),
            Command("previous", self.tr("Previous segment"), "Ctrl+Up"),
            Command("next_unconfirmed", self.tr("Next unconfirmed segment"), "Ctrl+U"),
            Command("go_to", self.tr("Go to a number…"), "Ctrl+G"),
            None,
            Menu(self.tr("Insert a match"), matches),
            Command("redraft", self.tr("Draft anew"), "Ctrl+R"),
            Command("swap", self.tr("Swap in the phrase's next translation"), "F8"),
            Command("forget", self.tr("Forget the pair behind this phrase"), "Shift+F8"),
            None,
            Command("split", self.tr("Split"), "Ctrl+T"),
            Command("join", self.tr("Join with the next"), "Ctrl+J"),
            Command("comment", self.tr("Comment"), "Ctrl+M"),
            Command("history", self.tr("History"), "Ctrl+Shift+H"),
            None,
            Command("select_next", self.tr("Select the next segment too"), "Ctrl+Shift+Down"),
            Command("select_all", self.tr("Select all listed segments"), "Ctrl+Shift+A"),
            Command("confirm_selected", self.tr("Confirm the selected segments"), "Ctrl+Shift+K"),
            Command("lock", self.tr("Lock or unlock the selected segments"), "Ctrl+L"),
        ]

    def _create_memory_entries(self) -> list[Command | None]:
        return [
            Command("concordance", self.tr("Concordance"), "F3; Ctrl+K"),
            Command("add_term", self.tr("Add a term…"), "Ctrl+E"),
            None,
            Command("import_memory", self.tr("Import a translation memory…"), "Ctrl+Shift+I"),
            Command("import_parallel", self.tr("Import line-aligned text…")),
            Command("import_terms", self.tr("Import a glossary…")),
            Command("import_corpus", self.tr("Import public parallel text…")),
            Command("align", self.tr("Align past translations")),
            None,
            Command("train", self.tr("Retrain the engine")),
            Command("replay", self.tr("See what the engine would save")),
            Command("draft_source", self.tr("Draft source…")),
            Command("draft_thresholds", self.tr("Which drafts are shown…")),
            Command("memories", self.tr("Memories of this project…")),
        ]

    def _create_view_entries(self) -> list[Command | None]:
        return [
            Command("translate", self.tr("Translate"), "Ctrl+Shift+T"),
            Command("review", self.tr("Review"), "Ctrl+Shift+R"),
            Command("memory", self.tr("Memory"), "Ctrl+Shift+M"),
            Command("effort", self.tr("Effort"), "Ctrl+Shift+D"),
            None,
            Command("next_pane", self.tr("Move to the next pane"), "F6"),
            Command("sidebar", self.tr("Show the side panels"), "Ctrl+Shift+B", checkable=True),
            Command("completion", self.tr("Offer completions"), "Ctrl+Shift+G", checkable=True),
            Command("pause", self.tr("Pause or resume tracking"), "Ctrl+Shift+P"),
            None,
            Command("larger", self.tr("Larger text"), "Ctrl++; Ctrl+="),
            Command("smaller", self.tr("Smaller text"), "Ctrl+-"),
        ]

    def _create_help_entries(self) -> list[Command]:
        return [
            Command("shortcuts", self.tr("Keyboard shortcuts…"), "F1"),
            Command("demo", self.tr("Try the sample project")),
            Command("about", self.tr("About cat-tool")),
        ]
