"""Match bands and their rates."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from cat_tool.tm.scores import CONTEXT_SCORE, EXACT_SCORE, get_match_origin
from translations_db.records.enums import Origin

MIN_DISCOUNTED_SCORE = 75
NO_DRAFT = "none"
_MATCH_ORIGINS = set(map(get_match_origin, (CONTEXT_SCORE, EXACT_SCORE, MIN_DISCOUNTED_SCORE)))


class Band(StrEnum):
    CONTEXT = "context"
    REPETITION = "repetition"
    EXACT = "100"
    HIGH_FUZZY = "95-99"
    FUZZY = "75-94"
    MACHINE = "machine"
    NEW = "new"
    TRANSLATED = "translated"
    LOCKED = "locked"
    UNKNOWN = "unknown"


DEFAULT_RATES: Mapping[Band, float] = {  # percent of the new-word price, as in MateCat
    Band.CONTEXT: 0,
    Band.REPETITION: 30,
    Band.EXACT: 30,
    Band.HIGH_FUZZY: 60,
    Band.FUZZY: 60,
    Band.MACHINE: 72,
    Band.NEW: 100,
    Band.TRANSLATED: 0,
    Band.LOCKED: 0,
}

TITLES: Mapping[str, str] = {  # by band or draft origin
    Band.CONTEXT: "Context match",
    Band.REPETITION: "Repetition",
    Band.EXACT: "100% match",
    Band.HIGH_FUZZY: "95-99% match",
    Band.FUZZY: "75-94% match",
    "under-75": "Match under 75%",
    Band.MACHINE: "Machine draft",
    Band.NEW: "New",
    Band.TRANSLATED: "Already translated",
    Band.LOCKED: "Locked",
    Band.UNKNOWN: "Not analysed",
    "exact": "Exact match, split or joined",
    "fuzzy": "Fuzzy match, split or joined",
    Origin.PSEUDO: "Pseudo-translation",
    Origin.PROPAGATED: "Repetition",
    Origin.IMPORTED: "Imported",
    Origin.WITHHELD: "Draft withheld",
    NO_DRAFT: "No draft",
}


class Provenance(NamedTuple):
    origin: str
    band: Band
    is_machine: bool = False


def get_match_band(score: int) -> Band | None:
    thresholds = (CONTEXT_SCORE, Band.CONTEXT), (EXACT_SCORE, Band.EXACT), (95, Band.HIGH_FUZZY)
    return next(
        (
            band
            for min_score, band in (*thresholds, (MIN_DISCOUNTED_SCORE, Band.FUZZY))
            if score >= min_score
        ),
        None,
    )


def classify_draft(origin: str | None, score: int | None) -> Provenance:
    """Return the report origin label and the default match band of a draft with `origin` and
    `score`.

    The band applies if the segment has no stored analysis. An `origin` that is not built in is
    an engine id, possibly of a plugin.
    """
    if origin == Origin.PROPAGATED:
        return Provenance(origin, Band.REPETITION)
    if origin == Origin.WITHHELD:
        return Provenance(origin, Band.NEW)
    if origin in (Origin.IMPORTED, Origin.PSEUDO):
        return Provenance(origin, Band.UNKNOWN)
    if score is not None:
        band = get_match_band(score)
        return Provenance(band.value, band) if band else Provenance("under-75", Band.NEW)
    if origin in _MATCH_ORIGINS:  # a split or a join keeps a match's origin, but not its score
        return Provenance(str(origin), Band.UNKNOWN)
    return Provenance(origin, Band.MACHINE, True) if origin else Provenance(NO_DRAFT, Band.NEW)


def get_band_title(key: str) -> str:
    """Return the title of the band or origin `key`. An unknown `key` is an engine id."""
    return TITLES.get(key, f"{TITLES[Band.MACHINE]} ({key})")
