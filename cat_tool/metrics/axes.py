"""Tick values and labels for chart axes."""

import math


def compute_ticks(max_value: float) -> list[float]:
    """Return round tick values from 0 to at least `max_value`, in at most five steps."""
    max_value = max_value or 0.05
    magnitude = 10.0 ** math.floor(math.log10(max_value / 5))
    step = next(
        factor * magnitude for factor in (1, 2, 5, 10, 20) if 5 * factor * magnitude >= max_value
    )
    return [step * index for index in range(math.ceil(max_value / step - 1e-9) + 1)]


def format_tick_label(value: float) -> str:
    return f"{value / 1000:g}k" if value >= 1000 else f"{value:g}"
