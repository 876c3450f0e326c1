"""Functions that record work in a project and read its report."""

from cat_tool.metrics.conclusions import build_conclusions
from cat_tool.services.editing import segment_edits
from cat_tool.services.reports.effort_reports import build_report
from cat_tool.services.reports.effort_tracking import store_totals
from translations_db.effort.measurements import EditInterval, IntervalTotals
from translations_db.records.project import SegmentDraft, generate_id


def record_interval(project, number, active_ms, **totals):
    interval = EditInterval(
        generate_id(), project.get_segment_by_number(number).id, *project.user, "2026-03-02"
    )
    store_totals(project, interval, IntervalTotals(active_ms, **totals))


def confirm_segment(project, number, text, draft=None, origin="phrase", score=None):
    segment_edits.confirm_segment(
        project,
        project.get_segment_by_number(number).id,
        text,
        draft and SegmentDraft(draft, origin, score),
    )


def get_conclusion_texts(report):
    return {conclusion.key: conclusion.text for conclusion in build_conclusions(report)}


def get_segment_records(project):
    return build_report([project]).build_content().segments.get_records()
