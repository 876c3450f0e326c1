from datetime import date

import numpy as np
import pytest

from cat_tool.core.user_profile import User
from cat_tool.metrics.forecast import forecast_completion
from cat_tool.metrics.formatting import INSUFFICIENT_DATA, format_date_range
from cat_tool.metrics.summary import build_summary_metrics
from cat_tool.services.editing import segment_edits
from cat_tool.services.editing.split_join import join_segments, split_segment
from cat_tool.services.editing.undo_redo import undo_operation
from cat_tool.services.reports.draft_ratings import rate_draft, sample_drafts
from cat_tool.services.reports.effort_reports import build_report, compute_recent_metrics
from cat_tool.services.reports.match_analysis import analyze_project
from testing.effort_data import LoggedSegment, load_novel_study, simulate_coverage
from tests.metrics.helpers import (
    confirm_segment,
    get_conclusion_texts,
    get_segment_records,
    record_interval,
)
from translations_db.effort.measurements import IntervalTotals
from translations_db.records.enums import Role
from translations_db.records.project import SegmentDraft


def test_segment_metrics_match_expected_values(project_factory):
    project = project_factory("<p>Open the <b>rear</b> cover now.</p>", "guide.html")
    record_interval(
        project, 1, 4000, idle_ms=70_000, thinking_ms=1500, text_keys=7, pauses=2, pause_ms=3000
    )
    record_interval(project, 1, 6000, away_ms=5000, thinking_ms=900, erase_keys=3, mouse_actions=2)
    confirm_segment(
        project, 1, "Abra la tapa <1>trasera</1>.", draft="abra la <1>tapa</1> delantera."
    )
    [row] = get_segment_records(project)
    expected = {
        "hter": 2 / 5,
        "published_hter": 1 / 4,
        "edit_distance": 6,
        "word_edit_distance": 2,
        "keystrokes": 10,
        "ksr": 10 / 21,
        "ksmr": 12 / 21,
        "active_seconds": 10,
        "idle_seconds": 70,
        "away_seconds": 5,
        "thinking_seconds": 1.5,
        "source_words": 5,
        "words_per_hour": 1800,
        "pauses_per_word": 2 / 5,
        "average_pause_ratio": 1.5 / 2,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_inapplicable_metrics_are_none(project_factory):
    project = project_factory("One.\n\nTwo.\n\nThree.")
    confirm_segment(project, 1, "Uno.")
    confirm_segment(project, 2, "Dos.", draft="Dos.")
    names = "hter", "edit_distance", "keystrokes", "active_seconds"
    rows = [[row[name] for name in names] for row in get_segment_records(project)]
    assert rows == [[None] * 4, [0, 0, None, None], [None] * 4]


def test_totals_are_ratios_of_sums(report_factory):
    short = LoggedSegment(1, IntervalTotals(10_000), draft="a", text="b")
    long = LoggedSegment(
        9, IntervalTotals(10_000), draft="a b c d e f g h i", text="a b c d e f g h i"
    )
    totals = report_factory([short, long]).totals
    assert (totals["hter"], totals["seconds_per_word"], totals["untouched"]) == (0.1, 2, 0.5)


def test_throughput_excludes_propagated_bulk_and_unconfirmed_rows(project_factory):
    project = project_factory("Open it.\n\nOpen it.\n\nShut the lid now.\n\nWait here.")
    record_interval(project, 1, 3600)
    confirm_segment(project, 1, "Ábralo.")
    record_interval(project, 3, 1000)
    project.store_drafts({project.get_segment_by_number(3).id: SegmentDraft("Cierre.", "phrase")})
    segment_edits.confirm_segments(project, [project.get_segment_by_number(3).id])
    record_interval(project, 4, 9000)
    totals = build_report([project]).totals
    assert (totals["confirmed_words"], totals["active_seconds"]) == (8, 13.6)
    assert totals["words_per_hour"] == 2000


def test_hter_uses_only_current_confirmation(project_factory):
    project = project_factory("Open it.")
    confirm_segment(project, 1, "x y z", draft="a b c")
    confirm_segment(project, 1, "a b z")
    assert build_report([project]).totals["hter"] == pytest.approx(1 / 3, abs=1e-6)
    undo_operation(project)
    assert build_report([project]).totals["hter"] is None


def test_inserted_match_replaces_base_draft(project_factory):
    project = project_factory("Open it.")
    project.store_drafts({project.get_segment_by_number(1).id: SegmentDraft("x y z", "phrase")})
    confirm_segment(project, 1, "Ábralo ya.", draft="Ábralo ya.", origin="fuzzy", score=80)
    [row] = get_segment_records(project)
    assert (row["hter"], row["origin"]) == (0, "75-94")


def test_split_and_join_preserve_totals(project_factory):
    project = project_factory("Open the lid. Take the sheet out.")
    record_interval(project, 1, 3000, text_keys=4)
    record_interval(project, 2, 5000, text_keys=6)
    for change in join_segments, lambda project, id: split_segment(project, id, 5):
        change(project, project.get_segment_by_number(1).id)
        totals = build_report([project]).totals
        assert (totals["active_seconds"], totals["keystrokes"]) == (8, 10)


def test_report_separates_translation_and_review_totals(project_factory):
    project = project_factory("Open it.")
    record_interval(project, 1, 8000)
    confirm_segment(project, 1, "a b c d", draft="a b x y")
    translator, project.user = project.user, User("reviewer-a", Role.REVIEWER)
    record_interval(project, 1, 2000)
    segment_edits.approve_segment(project, project.get_segment_by_number(1).id, "a b c e")
    report = build_report([project])
    assert (report.totals["hter"], report.totals["active_seconds"]) == (0.5, 8)
    assert (report.review_totals["hter"], report.review_totals["active_seconds"]) == (0.25, 2)
    assert "25.0%" in get_conclusion_texts(report)["review"]
    assert compute_recent_metrics(project, translator) == report.totals


def test_report_groups_and_filters_multiple_projects(report_factory):
    first_rows = [
        LoggedSegment(totals=IntervalTotals(10_000)),
        LoggedSegment(totals=IntervalTotals(5000), origin="exact", score=100),
    ]
    second_rows = [
        LoggedSegment(totals=IntervalTotals(40_000), author="translator-b", day=date(2026, 3, 9))
    ]
    report = report_factory(first_rows, second_rows)

    def get_seconds_per_word(grouping):
        return {
            name: metrics["seconds_per_word"] for name, metrics in report.compute_groups(grouping)
        }

    assert get_seconds_per_word("person") == {"translator-a": 0.75, "translator-b": 4}
    assert get_seconds_per_word("document") == {"job-1: manual.txt": 0.75, "job-2: manual.txt": 4}
    assert get_seconds_per_word("origin") == {"100": 0.5, "phrase": 2.5}
    assert get_seconds_per_word("band") == {"100": 0.5, "machine": 2.5}
    assert (
        report_factory(first_rows, second_rows, person="translator-b").totals["active_seconds"]
        == 40
    )
    assert (
        report_factory(first_rows, second_rows, until=date(2026, 3, 2)).totals["active_seconds"]
        == 15
    )
    assert (
        report_factory(first_rows, second_rows, since=date(2026, 3, 3)).totals["active_seconds"]
        == 40
    )


def test_throughput_matches_novel_post_editing_dataset(shared_directory, report_factory):
    report = report_factory(load_novel_study())
    speeds = {
        name: round(metrics["words_per_hour"]) for name, metrics in report.compute_groups("origin")
    }
    assert speeds == {"none": 523, "mt1": 597, "mt2": 685}
    assert len(report.savings_by_person) == 6
    assert all(
        estimate.lower_bound < estimate.fraction < estimate.upper_bound
        for estimate in report.savings_by_person.values()
    )
    assert 0 < report.saving.lower_bound < 1 - 523 / 640 < report.saving.upper_bound


def test_saving_interval_has_nominal_coverage():
    assert 0.925 < simulate_coverage(drafted_count=120, baseline_count=30, trial_count=600) < 0.975


def test_saving_estimate_is_stratified_by_person(report_factory):
    def create_rows(author, ms, drafted, undrafted):
        row = LoggedSegment(totals=IntervalTotals(ms), author=author)
        return [row] * drafted + [row._replace(origin=None)] * undrafted

    report = report_factory(
        create_rows("quick", 10_000, 200, 20) + create_rows("slow", 50_000, 20, 200)
    )
    assert report.saving.fraction == pytest.approx(0, abs=1e-9)


def test_empty_report_concludes_insufficient_data(project_factory):
    texts = get_conclusion_texts(build_report([project_factory("Open it.")]))
    assert all(text.startswith(INSUFFICIENT_DATA) for text in texts.values())


def test_forecast_uses_band_throughput_and_skips_weekends(report_factory):
    machine = LoggedSegment(100, IntervalTotals(360_000))
    exact = LoggedSegment(100, IntervalTotals(36_000), "exact", score=100)
    remaining = [row._replace(text=None, totals=None) for row in [machine] * 50 + [exact] * 100]
    report = report_factory([machine, exact] * 10 + remaining)
    forecast = forecast_completion(
        report.dataset, report.translation_rows, 5, today=date(2026, 3, 6)
    )  # a Friday
    assert (forecast.remaining_word_count, forecast.hours) == (15_000, pytest.approx(6))
    assert forecast.earliest_date == forecast.latest_date == date(2026, 3, 9)


def test_forecast_interval_has_nominal_coverage(report_factory):
    report = report_factory(
        [LoggedSegment(totals=IntervalTotals(1))] * 60 + [LoggedSegment(text=None)] * 200
    )
    random_generator, covered_count = np.random.default_rng(3), 0
    for _ in range(400):
        report.work.sums["timed_active_ms"] = 40_000 * random_generator.lognormal(0, 0.6, 60)
        actual_hours = 40 * random_generator.lognormal(0, 0.6, 200).sum() / 3600
        forecast = report.compute_forecast(report.translation_rows)
        covered_count += forecast.min_hours <= actual_hours <= forecast.max_hours
    assert 0.9 < covered_count / 400 < 0.98


def test_learning_curve_compares_shown_and_first_drafts(report_factory):
    early = LoggedSegment(draft="a x y z", text="a b c d")
    late = LoggedSegment(draft="a b c z", text="a b c d", first_draft="a x y z")
    report = report_factory([early] * 6 + [late] * 6)
    assert report.curve.hter == [0.75, 0.75, 0.25, 0.25]
    assert report.curve.frozen_hter == [0.75] * 4
    assert get_conclusion_texts(report)["learning"].startswith("Yes: HTER is 50%")


def test_learning_conclusion_requires_significance(report_factory):
    better = LoggedSegment(draft="a b c d", text="a b c d", first_draft="a x y z")
    worse = LoggedSegment(draft="a x y z", text="a b c d", first_draft="a b c d")
    assert get_conclusion_texts(report_factory([better] * 7 + [worse] * 5))["learning"].startswith(
        "Not clearly"
    )
    assert get_conclusion_texts(report_factory([worse] * 12))["learning"].startswith("No:")


def test_summary_counts_only_words_of_selected_person(report_factory):
    rows = [LoggedSegment(10), LoggedSegment(3, author="translator-b")]
    confirmed = build_summary_metrics(report_factory(rows, person="translator-b"))["confirmed"]
    assert confirmed[1:] == ("3 words", "of 13 confirmed in all")


def test_weighted_words_per_person_require_analysis(project_factory):
    project = project_factory("Open the lid. Close the lid now. Open the lid.")
    confirm_segment(project, 2, "Cierre la tapa.")
    assert build_report([project]).totals["weighted_words"] is None
    analyze_project(project, machine_drafts=True)
    confirm_segment(project, 1, "Abra la tapa.")
    segment_edits.confirm_segment(project, project.get_segment_by_number(3).id, "Abra la tapa.")
    [person] = build_report([project]).compute_groups("person")
    assert person.metrics["weighted_words"] == pytest.approx(7 * 0.72 + 3 * 0.3)


def test_work_row_returns_edit_of_its_author(project_factory):
    project = project_factory("Open the lid.")
    confirm_segment(project, 1, "Abra la tapa.", "Abre tapa.")
    project.user = User("reviewer-a", Role.REVIEWER)
    confirm_segment(project, 1, "Levante la tapa.")
    assert set(map(build_report([project]).find_edit, (0, 1))) == {
        ("Abre tapa.", "Abra la tapa."),
        ("Abra la tapa.", "Levante la tapa."),
    }


def test_corrections_ignore_unicode_normalization_differences(report_factory):
    assert not report_factory(
        [LoggedSegment(draft="El bot\u00f3n.", text="El boto\u0301n.")] * 2
    ).corrections


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (date(2026, 3, 2), "On 2 March 2026"),
        (date(2026, 3, 4), "Between 2 and 4 March 2026"),
        (date(2026, 4, 1), "Between 2 March and 1 April 2026"),
        (date(2027, 3, 4), "Between 2 March 2026 and 4 March 2027"),
    ],
)
def test_format_date_range_omits_shared_month_and_year(last, expected):
    assert format_date_range(date(2026, 3, 2), last) == expected


def test_report_lists_repeated_corrections_and_unread_rows(report_factory):
    term = LoggedSegment(draft="Instale el conductor.", text="Instale el controlador.")
    grammar = LoggedSegment(draft="Abra el tapa.", text="Abra la tapa.")
    unread_row, read_row = (
        LoggedSegment(totals=IntervalTotals(900)),
        LoggedSegment(totals=IntervalTotals(9000)),
    )
    report = report_factory([grammar, grammar, grammar, term, term, read_row, unread_row])
    assert report.corrections == [("conductor", "controlador", 2), ("el", "la", 3)]
    assert report.find_correction_rows(report.corrections[0]).tolist() == [3, 4]
    assert report.build_content().tables["to_review"].columns["number"] == [7]
    assert [len(rows) for rows in report.rows_by_hter_bin.values()] == [2, 0, 5, 0, 0]


def test_rating_agreement_correlates_with_hter_and_time(report_factory):
    words = ["a", "b", "c", "d", "e"]
    rows = [
        LoggedSegment(
            totals=IntervalTotals(9000),
            draft=" ".join(words[:correct_count] + ["x"] * (5 - correct_count)),
            text="a b c d e",
        )
        for correct_count in [1, 2, 3, 4, 5] * 3
    ]
    [project] = report_factory(rows).projects
    for segment in sample_drafts(project):
        rate_draft(project, segment, 5 - segment.draft.count("x"), 3)
    assert not sample_drafts(project)
    report = build_report([project])
    assert report.agreement == (15, 3, 3, pytest.approx(-1), None, None, None)
    assert "HTER tracks them well" in get_conclusion_texts(report)["ratings"]
