"""The panel that lists the MT draft and the memory matches of the active segment."""

from collections.abc import Iterator
from functools import partial

from cat_tool.core.tagged import strip_codes
from cat_tool.drafting.registry import is_engine_origin
from cat_tool.tm.records import Match
from cat_tool.tm.scores import EXACT_SCORE, OTHER_REGION_PENALTY, get_match_origin
from cat_tool.ui.panels.annotations import build_diff_runs
from cat_tool.ui.widgets.components import Card
from cat_tool.ui.widgets.markup import Badge, Line, Run, TextStyle, create_match_badge
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import Segment, SegmentDraft

_COLLAPSED_ENTRY_COUNT = 3
_MAX_ENTRY_COUNT = 9  # one per digit shortcut
_LOADING_DELAY_MS = 80  # faster responses skip the loading state, to avoid flicker


class MatchesPanel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.set_title(self.tr("Matches"))
        self.text_view = StyledTextView()
        self.text_view.setAccessibleName(self.tr("Matches for this segment"))
        self.body.addWidget(self.text_view)
        self.setFocusProxy(self.text_view)
        self._workspace = workspace
        self._segment: Segment | None = None
        self._matches: list[Match] | None = None  # None while the request is pending
        self._is_expanded = False
        self._loading_timer = create_single_shot_timer(self, _LOADING_DELAY_MS, self._show_entries)
        workspace.signals.segment_activated.connect(self.set_segment)
        workspace.signals.draft_shown.connect(self._handle_draft_shown)
        workspace.memory_changed.connect(self._request_matches)
        workspace.match_requested.connect(self.insert_match)
        self.set_segment(workspace.state.segment)

    def insert_match(self, number: int) -> None:
        entries = self._get_entries()
        if not 1 <= number <= len(entries):
            self._workspace.notifications.show_status(
                self.tr("There is no match {}").format(number)
            )
        elif isinstance(entry := entries[number - 1], Match):
            origin = get_match_origin(entry.score)
            self._workspace.session.apply_suggestion(
                SegmentDraft(entry.adapted_target, origin, entry.score)
            )
        else:
            self._workspace.session.apply_suggestion(
                SegmentDraft(entry.draft or "", entry.origin or "")
            )

    def _get_entries(self) -> list[Segment | Match]:
        """Return exact matches, then the segment if it has an MT draft, then fuzzy matches."""
        segment = self._segment
        if segment is None or segment.in_control_group:
            return []
        drafts = [segment] if segment.draft and is_engine_origin(segment.origin) else []
        exact = [match for match in self._matches or () if _is_exact(match)]
        fuzzy = [match for match in self._matches or () if not _is_exact(match)]
        entries: list[Segment | Match] = [*exact, *drafts, *fuzzy]
        return entries[:_MAX_ENTRY_COUNT]

    def set_segment(self, segment: Segment | None) -> None:
        self._segment, self._matches, self._is_expanded = segment, None, False
        self._workspace.tasks.cancel_pending(self)
        self._request_matches()

    def _handle_draft_shown(self, segment: Segment) -> None:
        self._segment = segment
        self._show_entries()

    def _request_matches(self) -> None:
        workspace, segment = self._workspace, self._segment
        if segment is None:
            self._show_message("")
        elif segment.in_control_group:
            self._show_message(
                self.tr("This segment is translated unaided, to measure what drafts save.")
            )
        elif workspace.memory is None:
            self._show_message(
                self.tr("There are no matches while the project's memory is missing.")
            )
        else:
            request = workspace.engine.client.matches(
                segment.source, workspace.state.previous_source
            )
            workspace.engine.watch_request(
                request, self._handle_matches, key=self, on_error=self._show_message
            )
            self._loading_timer.start()

    def _handle_matches(self, matches: list[Match]) -> None:
        self._matches = matches
        self._show_entries()

    def _expand_list(self) -> None:
        self._is_expanded = True
        self._show_entries()

    def _show_message(self, message: str) -> None:
        self._loading_timer.stop()
        self.text_view.show_lines([Line([Run(message, TextStyle.SMALL)])])

    def _show_entries(self) -> None:
        self._loading_timer.stop()
        entries = self._get_entries()
        if not entries:
            self._show_message(
                self.tr("Looking…") if self._matches is None else self.tr("No matches.")
            )
            return
        visible = entries if self._is_expanded else entries[:_COLLAPSED_ENTRY_COUNT]
        lines = [
            line
            for number, entry in enumerate(visible, 1)
            for line in self._build_entry_lines(number, entry)
        ]
        if hidden_count := len(entries) - len(visible):
            more_link = Run(
                self.tr("{} more").format(hidden_count), TextStyle.LINK, on_click=self._expand_list
            )
            lines.append(Line([more_link], top_margin=4))
        self.text_view.show_lines(lines)

    def _build_entry_lines(self, number: int, entry: Segment | Match) -> list[Line]:
        source = self._segment.source if self._segment else ""
        diff_lines, penalty_lines = [], []
        if isinstance(entry, Match):
            badge, target = create_match_badge(entry.score), entry.adapted_target
            metadata = entry.memory_name, entry.origin, entry.author, entry.change_date
            origin = " · ".join(filter(None, metadata))
            penalty_lines = [
                Line([Run(text, TextStyle.STRONG)]) for text in self._describe_penalties(entry)
            ]
            if strip_codes(entry.source) != strip_codes(source):
                diff_lines = [
                    Line(build_diff_runs(entry.source, source), self._workspace.source_lang)
                ]
        else:
            badge, target = Badge(self.tr("MT")), entry.draft or ""
            origin = self.tr("{} engine").format(entry.origin)
        insert_link = Run(
            self.tr("insert"), TextStyle.LINK, on_click=partial(self.insert_match, number)
        )
        heading: list[Run | Badge] = [
            Badge(str(number)),
            Run(" "),
            badge,
            Run(f" {origin} · ", TextStyle.SMALL),
            insert_link,
        ]
        return [
            Line(heading, top_margin=8 * (number > 1), has_separator=number > 1),
            *diff_lines,
            Line([Run(target, tagged=True)], self._workspace.target_lang),
            *penalty_lines,
        ]

    def _describe_penalties(self, match: Match) -> Iterator[str]:
        if match.translation_count > 1:
            yield self.tr("One of {} different translations").format(match.translation_count)
        if match.other_region:
            template = self.tr("Another region ({}): {} points less")
            yield template.format(match.other_region, OTHER_REGION_PENALTY)
        if match.has_outdated_numbers:
            yield self.tr("Numbers not updated: correct them")


def _is_exact(match: Match) -> bool:
    """Return whether `match` is exact, including one penalized for multiple translations."""
    return match.score >= EXACT_SCORE or match.translation_count > 1
