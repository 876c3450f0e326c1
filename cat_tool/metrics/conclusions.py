"""A report's conclusions: one non-technical statement per management topic."""

from typing import NamedTuple

from cat_tool.metrics import edit_analysis, forecast, time_saving
from cat_tool.metrics.definitions import NumberFormat
from cat_tool.metrics.formatting import (
    INSUFFICIENT_DATA,
    format_count,
    format_date_range,
    format_remaining_time,
    format_saving,
)
from cat_tool.metrics.report import EffortReport

_MIN_HTER_CHANGE = 0.01
_MAX_LISTED_PEOPLE = 6


class Conclusion(NamedTuple):
    key: str
    question: str
    text: str


def build_conclusions(report: EffortReport) -> list[Conclusion]:
    return [
        Conclusion("quote", "What to quote", _describe_quote(report)),
        Conclusion("discount", "What discount machine drafts earn", _describe_discount(report)),
        Conclusion("deadline", "When it will be done", _describe_deadline(report)),
        Conclusion("learning", "Whether the engine is learning", _describe_learning(report)),
        Conclusion("review", "Where to review", _describe_review(report)),
        Conclusion("fix", "What to fix", _describe_corrections(report)),
        Conclusion(
            "ratings", "Whether the measures track people's ratings", _describe_ratings(report)
        ),
    ]


def _describe_quote(report: EffortReport) -> str:
    if not (quote := report.quote):
        if len(report.project_names) > 1:
            reason = "a joint quote needs all projects analysed, at the same rates"
            return f"{INSUFFICIENT_DATA}: {reason}."
        return f"{INSUFFICIENT_DATA}: the {report.word_count:,} words have yet to be analysed."
    text = f"{quote.word_count:,} words weigh as {quote.weighted_words:,.0f} new ones"
    if report.retired_word_count:
        text += f" ({report.retired_word_count:,} were confirmed before a new version dropped them)"
    return f"{text}: {quote.format_price()}." if quote.price is not None else f"{text}."


def _describe_discount(report: EffortReport) -> str:
    if not (estimate := report.saving):
        return (
            f"{INSUFFICIENT_DATA}: it takes {time_saving.MIN_GROUP_SIZE} timed segments "
            "with a machine draft, and as many from a random sample without, by one person. "
            f"The sample has {report.control_group_rows.sum():,} so far."
        )
    if estimate.lower_bound > 0:
        text = (
            f"Drafts save {format_saving(estimate)} of the time, "
            f"so {estimate.lower_bound:.0%} off is safe."
        )
    elif estimate.upper_bound < 0:
        text = f"None: work with drafts took {-estimate.fraction:.0%} longer than without."
    else:
        text = f"None is proven: drafts save {format_saving(estimate)}, which could be nothing."
    if 1 < len(report.savings_by_person) <= _MAX_LISTED_PEOPLE:
        descriptions = (
            f"{person} {format_saving(person_estimate)}"
            for person, person_estimate in report.savings_by_person.items()
        )
        text += f" By person: {', '.join(descriptions)}."
    return text


def _describe_deadline(report: EffortReport) -> str:
    if not report.remaining_word_count:
        return "Nothing is left to translate."
    if not (estimate := report.forecast):
        return (
            f"{INSUFFICIENT_DATA}: {report.remaining_word_count:,} words are left, "
            f"and a speed takes {forecast.MIN_TIMED_SEGMENTS} timed segments."
        )
    date_range = format_date_range(estimate.earliest_date, estimate.latest_date)
    return (
        f"{date_range}: {estimate.remaining_word_count:,} words take "
        f"{format_remaining_time(estimate)}, for one person "
        f"at {report.settings[0].hours_per_day:g} active hours a weekday."
    )


def _describe_learning(report: EffortReport) -> str:
    totals = report.machine_totals
    current_hter, frozen_hter = totals["hter"], totals["frozen_hter"]
    draft_count = totals["confirmed_segments"] or 0
    min_count = edit_analysis.MIN_DRAFT_COUNT
    if current_hter is None or frozen_hter is None or draft_count < min_count:
        return f"{INSUFFICIENT_DATA}: it takes {min_count} confirmed machine drafts."
    is_significant = (
        abs(frozen_hter - current_hter) >= _MIN_HTER_CHANGE and report.is_learning_significant
    )
    verdict = "Not clearly" if not is_significant else "Yes" if current_hter < frozen_hter else "No"
    text = (
        f"{verdict}: HTER is {current_hter:.0%}, "
        f"where the same rows' first drafts needed {frozen_hter:.0%}."
    )
    hter_range = " to ".join(map(NumberFormat.PERCENT.format_value, report.two_point_curve.hter))
    text += f" From the first half to the second it went from {hter_range}"
    if None in (seconds_per_word := report.two_point_curve.seconds_per_word):
        return f"{text}."
    seconds_range = " to ".join(map(NumberFormat.DECIMAL.format_value, seconds_per_word))
    return f"{text}, and a word from {seconds_range} s."


def _describe_review(report: EffortReport) -> str:
    if not report.confirmed_word_count:
        return f"{INSUFFICIENT_DATA}: nothing is confirmed yet."
    parts = [
        f"Confirmed untouched and too fast to read: {format_count(len(report.unread_rows), 'row')}."
    ]
    if report.issues_by_row is None:
        parts.append("The checks have not been run.")
    else:
        parts.append(f"Failing a check: {format_count(len(report.issues_by_row), 'row')}.")
    review_totals = report.review_totals
    if review_totals["hter"] is None:
        parts.append("Nothing has been reviewed.")
    else:
        row_count_text = format_count(review_totals["confirmed_segments"] or 0, "row")
        parts.append(
            f"Reviewers changed {review_totals['hter']:.1%} of the words in {row_count_text}."
        )
    return " ".join(parts)


def _describe_corrections(report: EffortReport) -> str:
    if not report.corrections:
        return f"{INSUFFICIENT_DATA}: no correction has been made twice."
    old_text, new_text, count = report.corrections[0]
    return (
        f"“{old_text}” was changed to “{new_text}” in {count:,} segments. "
        "If that is always right, make it a term."
    )


def _describe_ratings(report: EffortReport) -> str:
    agreement = report.agreement
    if not agreement:
        return f"{INSUFFICIENT_DATA}: no draft has been rated."
    text = (
        f"{format_count(agreement.rating_count, 'rating')} average "
        f"{agreement.adequacy:.1f} of 5 for adequacy and {agreement.fluency:.1f} for fluency."
    )
    correlation_texts = [
        _describe_correlation("HTER", agreement.hter_adequacy, agreement.hter_fluency),
        _describe_correlation("Time", agreement.time_adequacy, agreement.time_fluency),
    ]
    fallback_text = (
        f"{INSUFFICIENT_DATA} to compare: it takes {edit_analysis.MIN_RATING_COUNT} that differ."
    )
    return f"{text} {' '.join(filter(None, correlation_texts)) or fallback_text}"


def _describe_correlation(metric_title: str, *correlations: float | None) -> str:
    """Return a sentence on how strongly the metric `metric_title` correlates with the ratings.

    `correlations` are those with adequacy and fluency; return "" if both are None. Negative values
    are expected, because better drafts require less effort.
    """
    if not (defined_values := [value for value in correlations if value is not None]):
        return ""
    strength = -sum(defined_values) / len(defined_values)
    verdict = "well" if strength >= 0.5 else "loosely" if strength >= 0.2 else "poorly"
    adequacy, fluency = map(NumberFormat.RATIO.format_value, correlations)
    return f"{metric_title} tracks them {verdict} (Spearman {adequacy} and {fluency})."
