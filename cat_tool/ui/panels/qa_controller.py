"""Term, QA and spelling lookups for the open project, fast enough to call while painting."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from cat_engine.drafts import Span
from cat_tool.core.numbers import get_number_format
from cat_tool.qa.checker import QAChecker, get_issue_key
from cat_tool.qa.issues import QAIssue
from cat_tool.qa.number_labels import load_unit_pattern
from cat_tool.qa.spelling import SpellChecker
from cat_tool.services.editing import quality_checks, spell_checking
from cat_tool.tm.glossary import TermHit
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment

ReplaceCallback = Callable[[Span, str], object]

_MAX_MENU_TEXT_LENGTH = 70


class QAController(QObject):
    """Loads the glossary and dictionary asynchronously; until then their lookups are empty."""

    results_changed = Signal()
    issues_ignored = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.speller: SpellChecker | None = None
        self.is_dictionary_missing = False
        self._workspace = workspace
        self.checker = QAChecker(workspace.source_lang, workspace.target_lang)
        self._glossary_revisions: list[tuple[str, int]] | None = None
        self._reference_segment: Segment | None = None  # set if the active segment is a repetition
        workspace.memory_changed.connect(self._load_checker)
        workspace.signals.segment_activated.connect(self._request_reference)
        # The next row is activated before the confirmation is committed.
        workspace.signals.segment_confirmed.connect(
            lambda _: self._request_reference(workspace.state.segment)
        )
        self._load_checker()
        self.load_speller()

    def find_terms(self, source: str) -> list[TermHit]:
        return self.checker.glossary.find_terms(source)

    def find_misspellings(self, target: str, source: str = "") -> list[Span]:
        return (
            self.speller.find_misspellings(target, source, self.checker.glossary)
            if self.speller
            else []
        )

    def find_issues(self, segment: Segment, target: str | None = None) -> list[QAIssue]:
        """Return the QA issues of `segment` with `target`, except misspellings."""
        edited = segment if target is None else segment._replace(target=target)
        active = self._workspace.state.segment
        is_repetition = (
            active and active.id == edited.id and self._get_reference_source() == edited.source
        )
        return self.checker.check_segment(
            edited, self._reference_segment if is_repetition else None
        )

    def ignore_issues(self, issues: Iterable[quality_checks.SegmentIssue]) -> None:
        for segment_issue in issues:
            key = get_issue_key(segment_issue.segment_id, segment_issue.issue)
            self.checker.ignored_keys.add(key)
            self._workspace.tasks.submit_write(
                partial(quality_checks.ignore_issue, self._workspace.project, key)
            )
        self.issues_ignored.emit()
        self.results_changed.emit()

    def exclude_ignored_issues(
        self, issues: Iterable[quality_checks.SegmentIssue]
    ) -> list[quality_checks.SegmentIssue]:
        """Return the `issues` that are not ignored. Thread-safe."""
        ignored_keys = self.checker.ignored_keys.copy()
        segment_ids = {segment_id for segment_id, _, _ in ignored_keys}
        return [
            issue
            for issue in issues
            if issue.segment_id not in segment_ids
            or get_issue_key(issue.segment_id, issue.issue) not in ignored_keys
        ]

    def populate_menu(
        self, menu: QMenu, segment: Segment, target: str, offset: int, replace_span: ReplaceCallback
    ) -> None:
        """Add spelling actions and an ignore action for each QA issue of `segment` to `menu`.

        The spelling actions apply to the word at `offset` in `target`, and call `replace_span`.
        """
        for start, end in self.find_misspellings(target):
            if self.speller and start <= offset <= end:
                self._add_spelling_actions(
                    menu, self.speller, target[start:end], (start, end), replace_span
                )
                break
        for issue in self.find_issues(segment) if target else ():
            text = _format_menu_text(self.tr("Dismiss: {}").format(localize_message(issue.message)))
            segment_issue = quality_checks.SegmentIssue(segment.id, segment.number, issue)
            menu.addAction(text, partial(self.ignore_issues, [segment_issue]))

    def load_speller(self) -> None:
        def set_speller(speller: SpellChecker | None) -> None:
            self.speller, self.is_dictionary_missing = speller, speller is None
            self.results_changed.emit()

        job = partial(spell_checking.open_speller, self._workspace.target_lang)
        self._workspace.tasks.submit_lookup((self, "speller"), job, set_speller)

    def _add_spelling_actions(
        self,
        menu: QMenu,
        speller: SpellChecker,
        word: str,
        span: Span,
        replace_span: ReplaceCallback,
    ) -> None:
        def show_suggestions(suggestions: list[str]) -> None:
            placeholder_action.setText(self.tr("No suggestions"))
            placeholder_action.setVisible(not suggestions)
            actions = [QAction(_format_menu_text(suggestion), menu) for suggestion in suggestions]
            for action, suggestion in zip(actions, suggestions, strict=True):
                action.triggered.connect(
                    lambda _=False, suggestion=suggestion: replace_span(span, suggestion)
                )
            menu.insertActions(placeholder_action, actions)
            if actions:
                menu.setActiveAction(actions[0])

        tasks, key = self._workspace.tasks, (self, "suggestions")
        placeholder_action = menu.addAction(self.tr("Looking for suggestions…"))
        placeholder_action.setEnabled(False)
        add_word = partial(
            tasks.submit_write,
            partial(speller.add_word, word),
            lambda _: self.results_changed.emit(),
        )
        menu.addAction(
            _format_menu_text(self.tr("Add “{}” to my word list").format(word)), add_word
        )
        menu.addSeparator()
        menu.aboutToHide.connect(partial(tasks.cancel_pending, key))
        tasks.submit_lookup(
            key, partial(spell_checking.suggest_spellings, speller, word), show_suggestions
        )

    def _load_checker(self) -> None:
        project = self._workspace.project

        def load_checker_if_stale() -> tuple[list[tuple[str, int]], QAChecker | None]:
            for language in project.source_lang, project.target_lang:
                get_number_format(language)  # preload locale data, which would delay painting
                load_unit_pattern(language)
            memories = quality_checks.list_consulted_memories(project)
            revisions = [(memory.uid, memory.get_terms_revision()) for memory in memories]
            is_stale = revisions != self._glossary_revisions
            return revisions, quality_checks.load_checker(project) if is_stale else None

        def set_checker(result: tuple[list[tuple[str, int]], QAChecker | None]) -> None:
            self._glossary_revisions, checker = result
            if checker:
                checker.ignored_keys |= self.checker.ignored_keys
                self.checker = checker
                self.results_changed.emit()

        self._workspace.tasks.submit_lookup((self, "checker"), load_checker_if_stale, set_checker)

    def _request_reference(self, segment: Segment | None) -> None:
        def set_reference(reference: Segment | None) -> None:
            self._reference_segment = reference
            if segment and reference and reference.id != segment.id:
                self.results_changed.emit()

        self._reference_segment = None
        if segment:
            job = partial(quality_checks.find_reference_segment, self._workspace.project, segment)
            self._workspace.tasks.submit_lookup((self, "model"), job, set_reference)

    def _get_reference_source(self) -> str | None:
        return self._reference_segment.source if self._reference_segment else None


def get_qa_controller(workspace: Workspace) -> QAController:
    """Return the `QAController` of `workspace`, creating it on first use."""
    return workspace.findChild(QAController) or QAController(workspace)


def _format_menu_text(text: str) -> str:
    """Truncate `text`, and escape ampersands and tabs, which Qt reads as shortcut markers."""
    text = " ".join(text.split())
    truncated = text if len(text) <= _MAX_MENU_TEXT_LENGTH else text[:_MAX_MENU_TEXT_LENGTH] + "…"
    return truncated.replace("&", "&&")
