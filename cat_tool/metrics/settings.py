"""A project's time tracking, forecast and pricing settings."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from cat_tool.core.errors import InvalidInputError, UserError
from cat_tool.core.messages import tr
from cat_tool.metrics.bands import DEFAULT_RATES, Band
from translations_db.project.store import ProjectFile

SETTING_KEY = "effort"
# The stored names of the fields of `EffortSettings`, in field order.
_STORED_NAMES = (
    *("idle_seconds", "hours_a_day", "baseline_percent"),
    *("price", "currency", "rates", "machine_drafts"),
)
LIMITS = {
    "idle_seconds": (5, 3600),
    "hours_a_day": (0.5, 24),
    "baseline_percent": (0, 50),
    "price": (0, 1e6),
    "rate": (0, 1000),
}


class EffortSettings(NamedTuple):
    idle_seconds: float = 60  # a longer gap between two actions is not work
    hours_per_day: float = 5  # active hours, for the completion forecast
    baseline_percent: float = 0  # of unmatched segments, assigned to the control group
    price: float = 0  # per new word
    currency: str = ""
    rates: Mapping[Band, float] = DEFAULT_RATES
    machine_drafts: bool | None = None  # whether a quote assumes them; None depends on the memory

    def strip_prices(self) -> EffortSettings:
        return self._replace(price=0, currency="", rates=DEFAULT_RATES)


def read_settings(project: ProjectFile) -> EffortSettings:
    stored = project.get_setting(SETTING_KEY, {})
    try:
        rates = {Band(band): rate for band, rate in stored.get("rates", {}).items()}
        values = serialize_settings(EffortSettings()) | stored
        values["rates"] = {**DEFAULT_RATES, **rates}
        return validate_settings(
            EffortSettings._make(values.values())
        )  # an unknown key is a TypeError
    except (AttributeError, TypeError, ValueError, UserError) as error:
        raise InvalidInputError(
            tr("{}: setting {} is corrupt").format(project.path, SETTING_KEY)
        ) from error


def write_settings(project: ProjectFile, settings: EffortSettings) -> None:
    project.set_setting(SETTING_KEY, serialize_settings(validate_settings(settings)))


def serialize_settings(settings: EffortSettings) -> dict[str, Any]:
    return dict(zip(_STORED_NAMES, settings, strict=True))


def validate_settings(settings: EffortSettings) -> EffortSettings:
    """Return normalized `settings`. Raise `InvalidInputError` if a value is outside `LIMITS`."""
    values: list[tuple[str, Any]] = [("rate", rate) for rate in settings.rates.values()]
    values += [
        (name, value) for name, value in serialize_settings(settings).items() if name in LIMITS
    ]
    for name, value in values:
        minimum, maximum = LIMITS[name]
        if not (math.isfinite(value) and minimum <= value <= maximum):
            message = tr("{}: {:g} is not between {:g} and {:,.0f}")
            raise InvalidInputError(message.format(name, value, minimum, maximum))
    return settings._replace(currency=str(settings.currency))
