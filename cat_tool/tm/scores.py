"""Match scores and the draft origins that they map to."""

CONTEXT_SCORE = 101
EXACT_SCORE = 100
MAX_INEXACT_SCORE = 99
MAX_FUZZY_SCORE = 94  # above it, a match has the same words as the source
MIN_MATCH_SCORE = 60
OTHER_REGION_PENALTY = 5

_ORIGINS = {CONTEXT_SCORE: "context", EXACT_SCORE: "exact"}


def get_match_origin(score: int) -> str:
    """Return the stored `origin` of a draft taken from a match with `score`."""
    return _ORIGINS.get(score, "fuzzy")
