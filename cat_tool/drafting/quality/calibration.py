"""Calibrates quality estimates by their error on the most recently confirmed translation units."""

from cat_tool.core.tagged import strip_codes
from cat_tool.drafting.quality.features import extract_words
from cat_tool.drafting.quality.observations import QualityObservation, read_observation
from translations_db.memory.protocols import TranslationMemoryReader

_WINDOW_SIZE = 30  # confirmations
_PRIOR_COUNT = 5  # imaginary observations without error, which damp the first real ones


class QualityCalibration:
    """Calibration derived only from `memory`, so it stays exact after a restart or deletion."""

    def __init__(self, memory: TranslationMemoryReader) -> None:
        self.recent_words: set[str] = set()
        self._memory = memory
        self._revision: int | None = None
        self._observations: list[QualityObservation] = []

    def apply_memory_changes(self) -> None:
        if (revision := self._memory.get_revision()) == self._revision:
            return
        confirmations = self._memory.get_recent_confirmations(_WINDOW_SIZE)
        units = self._memory.get_units(unit.id for unit in confirmations)
        self._revision = revision
        self._observations = list(filter(None, (read_observation(unit.extras) for unit in units)))
        self.recent_words = set(extract_words(" ".join(strip_codes(unit.target) for unit in units)))

    def get_offset(self, engine_id: str) -> float:
        """Return the value to add to a raw estimate for a draft by `engine_id`."""
        errors = [
            observation.observed_quality - observation.raw_quality
            for observation in self._observations
            if observation.engine_id == engine_id
        ]
        return sum(errors) / (len(errors) + _PRIOR_COUNT)
