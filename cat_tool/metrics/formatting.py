"""Formatting of counts, ranges and dates for report text."""

from datetime import date

from cat_tool.metrics.forecast import Forecast
from cat_tool.metrics.time_saving import SavingEstimate

INSUFFICIENT_DATA = "Too little data"


def format_count(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'' if count == 1 else 's'}"


def format_saving(estimate: SavingEstimate) -> str:
    lower, upper = round(100 * estimate.lower_bound), round(100 * estimate.upper_bound)
    return f"{estimate.fraction:.0%} ({lower} to {upper})"


def format_remaining_time(forecast: Forecast) -> str:
    unit, scale = ("minute", 60) if forecast.max_hours < 1.5 else ("hour", 1)
    digits = int(unit == "hour" and forecast.max_hours < 10)
    low, high = (
        max(1.0, round(scale * hours, digits)) for hours in (forecast.min_hours, forecast.max_hours)
    )
    return format_count(high, unit) if low == high else f"{low:,g} to {format_count(high, unit)}"


def format_date_range(first_date: date, last_date: date) -> str:
    end = f"{last_date.day} {last_date:%B %Y}"
    if first_date == last_date:
        return f"On {end}"
    start = f"{first_date.day} {first_date:%B %Y}"
    start = start.removesuffix(f" {last_date.year}").removesuffix(f" {last_date:%B}")
    return f"Between {start} and {end}"
