"""The computed results that the Effort page and all report files display."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np

from cat_tool.metrics import edit_analysis, time_saving
from cat_tool.metrics.bands import NO_DRAFT, TITLES, Band
from cat_tool.metrics.dataset import (
    CategoricalColumn,
    Indices,
    Mask,
    ProjectEffort,
    build_dataset,
    omit_timings,
)
from cat_tool.metrics.definitions import (
    GroupedSums,
    MetricValues,
    compute_metric_columns,
    compute_metric_totals,
)
from cat_tool.metrics.forecast import Forecast, forecast_completion
from cat_tool.metrics.quote import Quote, compute_quote

_UNREAD_REASON = "Confirmed untouched, too fast to have been read"


class ReportFilter(NamedTuple):
    person: str | None = None
    since: date | None = None
    until: date | None = None


class MetricGroup(NamedTuple):
    name: str
    metrics: MetricValues


class EffortReport:
    """Metrics for `projects`. `translation_rows` and `review_rows` are disjoint masks of `work`."""

    def __init__(self, projects: Sequence[ProjectEffort], selection: ReportFilter) -> None:
        self.project_names = [project.name for project in projects]
        self.selection = selection
        self.day = date.today()
        self.settings = [project.settings for project in projects]
        self.dataset = build_dataset(projects)
        self.segments, self.work = segments, work = self.dataset.segments, self.dataset.work
        self.people: list[str] = sorted(work.person.names)
        self.translation_rows: Mask = ~work.reviewing
        self.review_rows: Mask = work.reviewing
        if selection.person is not None:  # a translator's report includes reviews of their work
            person_rows = work.person.match_names(selection.person)
            self.translation_rows = self.translation_rows & person_rows
            reviewed = np.isin(work.segment, work.segment[self.translation_rows])
            self.review_rows = self.review_rows & (person_rows | reviewed)
            self.work = work = omit_timings(work, ~person_rows)

        self.word_count = int(segments.word_count.sum())
        self.remaining_segments: Mask = ~segments.confirmed & ~segments.locked
        self.remaining_word_count = int(segments.word_count[self.remaining_segments].sum())
        self.confirmed_word_count = int(segments.word_count[segments.confirmed].sum())
        self.retired_word_count = int(segments.word_count[segments.retired].sum())
        self.totals = compute_metric_totals(work.sums, self.translation_rows)
        self.review_totals = compute_metric_totals(work.sums, self.review_rows)
        self.machine_totals = compute_metric_totals(
            work.sums, self.translation_rows & work.has_machine_draft
        )
        self.forecast = self.compute_forecast(self.translation_rows)
        self.savings_by_person, self.saving = self._estimate_savings()
        self.curve = edit_analysis.compute_learning_curve(work, self.translation_rows)
        self.two_point_curve = edit_analysis.compute_learning_curve(
            work, self.translation_rows, max_points=2
        )
        self.is_learning_significant = edit_analysis.is_learning_significant(
            work, self.translation_rows
        )
        self.rows_by_hter_bin = edit_analysis.group_rows_by_hter(work, self.translation_rows)
        self.corrections = edit_analysis.find_repeated_corrections(
            work, self.translation_rows | self.review_rows
        )
        reviewable = self.translation_rows & ~segments.retired[work.segment]
        self.unread_rows = edit_analysis.find_unread_rows(work, reviewable)
        self.issues_by_row: dict[int, str] | None = None  # None until QA has run
        self.rows_by_effort = edit_analysis.rank_rows_by_effort(work, reviewable)
        self.agreement = edit_analysis.compute_rating_agreement(self.dataset, self.translation_rows)

    @cached_property
    def groupings(self) -> dict[str, CategoricalColumn]:
        work = self.work
        documents = self.segments.document.select_rows(work.segment)
        return {
            "document": documents,
            "person": work.person,
            "origin": work.origin,
            "band": work.band,
        }

    @cached_property
    def quote(self) -> Quote | None:
        """The quote; None unless all projects are analyzed and have equal prices and rates.

        A report for one person omits the price, because it may be sent to that person.
        """
        segments, settings = self.segments, self.settings[0]
        pricings = {(entry.price, entry.currency, *entry.rates.items()) for entry in self.settings}
        quoted = ~segments.retired | segments.confirmed
        if len(pricings) > 1 or not segments.analyzed[quoted].all():
            return None
        if self.selection.person is not None:
            settings = settings._replace(price=0, currency="")
        bands, word_counts = (
            segments.band.select_rows(quoted).to_list(),
            segments.word_count[quoted].tolist(),
        )
        return compute_quote(bands, word_counts, settings)

    def compute_groups(self, grouping: str, reviewing: bool = False) -> list[MetricGroup]:
        rows = self._select_groupable_rows(grouping, reviewing)
        column = self.groupings[grouping].select_rows(rows)
        metrics = compute_metric_columns(
            GroupedSums(self.work.sums, rows, column.codes, len(column.names))
        )
        groups = [
            MetricGroup(
                column.names[code], {name: values[code] for name, values in metrics.items()}
            )
            for code in np.flatnonzero(np.bincount(column.codes)).tolist()
        ]
        if grouping == "document":
            return sorted(groups, key=lambda group: self._document_ranks[group.name])
        ranks = {} if grouping == "person" else {key: index for index, key in enumerate(TITLES)}
        engine_index = ranks.get(Band.UNKNOWN, 0) + 0.5  # engines follow the match bands
        return sorted(groups, key=lambda group: (ranks.get(group.name, engine_index), group.name))

    def find_group_rows(self, grouping: str, name: str, reviewing: bool = False) -> Indices:
        rows = self._select_groupable_rows(grouping, reviewing)
        return np.flatnonzero(rows & self.groupings[grouping].match_names(name))

    def find_correction_rows(self, correction: edit_analysis.Correction) -> Indices:
        return edit_analysis.find_correction_rows(
            self.work, self.translation_rows | self.review_rows, correction
        )

    def compute_row_metrics(self, row: int, *names: str) -> MetricValues:
        row_sums = {
            name: sums[row : row + 1].astype(float) for name, sums in self.work.sums.items()
        }
        return {name: values[0] for name, values in compute_metric_columns(row_sums, names).items()}

    def set_qa_issues(self, messages: Sequence[Mapping[str, str]]) -> None:
        """Populate `issues_by_row` from `messages`, which has one mapping from segment id to QA
        message per project.
        """
        projects, ids = self.segments.project.tolist(), self.segments.ids
        rows = zip(
            self.rows_by_effort.tolist(),
            self.work.segment[self.rows_by_effort].tolist(),
            strict=True,
        )
        self.issues_by_row = {
            row: message
            for row, index in rows
            if (message := messages[projects[index]].get(ids[index]))
        }

    def get_review_reasons(self) -> dict[int, str]:
        """Return the reason to review each flagged row; rows with QA issues come first."""
        issues = self.issues_by_row or {}
        return issues | {
            row: _UNREAD_REASON for row in self.unread_rows.tolist() if row not in issues
        }

    def compute_forecast(self, rows: Mask) -> Forecast | None:
        return forecast_completion(self.dataset, rows, self.settings[0].hours_per_day, self.day)

    @cached_property
    def control_group_rows(self) -> Mask:
        """The timed rows of the random control group. Other undrafted rows would bias estimates."""
        undrafted = self.work.origin.match_names(NO_DRAFT) & (self.work.sums["timed"] > 0)
        return self.translation_rows & undrafted & self.segments.in_control_group[self.work.segment]

    @cached_property
    def _document_ranks(self) -> dict[str, int]:
        documents = self.segments.document
        sorted_codes = documents.codes[np.lexsort((self.segments.number, self.segments.project))]
        _, first_indices = np.unique(sorted_codes, return_index=True)
        return dict(zip(documents.names, first_indices.tolist(), strict=True))

    def _select_groupable_rows(self, grouping: str, reviewing: bool) -> Mask:
        rows = self.review_rows if reviewing else self.translation_rows
        needs_confirmation = grouping in ("origin", "band")
        return rows & (self.work.sums["confirmed"] > 0) if needs_confirmation else rows

    def _estimate_savings(
        self,
    ) -> tuple[dict[str, time_saving.SavingEstimate], time_saving.SavingEstimate | None]:
        sums = self.work.sums

        def get_timings(rows: Mask) -> time_saving.Timings:
            rows = rows & (sums["timed_words"] > 0)
            return time_saving.Timings(
                sums["timed_active_ms"][rows] / 1000, sums["timed_words"][rows]
            )

        resampled = {}
        for person in self.people:
            person_rows = self.translation_rows & self.work.person.match_names(person)
            comparison = time_saving.Comparison(
                get_timings(person_rows & self.work.has_machine_draft),
                get_timings(person_rows & self.control_group_rows),
            )
            if comparison.has_enough_data:
                resampled[person] = time_saving.resample_comparison(
                    comparison, crc32(person.encode())
                )
        by_person = {
            person: time_saving.estimate_saving([sample]) for person, sample in resampled.items()
        }
        return by_person, time_saving.estimate_saving(
            list(resampled.values())
        ) if resampled else None
