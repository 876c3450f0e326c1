"""Price quotes from word counts per match band, weighted by rate."""

from collections import Counter
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from cat_tool.metrics.bands import DEFAULT_RATES, Band
from cat_tool.metrics.settings import EffortSettings


class QuoteItem(NamedTuple):
    band: Band
    segment_count: int
    word_count: int
    rate: float  # percent
    weighted_words: float


class Quote(NamedTuple):
    items: list[QuoteItem]
    word_count: int
    weighted_words: float
    price: float | None  # None if no price per word is set
    currency: str

    def format_price(self) -> str:
        return "" if self.price is None else f"{self.price:,.2f} {self.currency}".strip()


def compute_quote(
    bands: Sequence[str], word_counts: Sequence[int], settings: EffortSettings
) -> Quote:
    """Price segments from the parallel lists `bands` and `word_counts`, using `Decimal`."""
    segment_counts = Counter(bands)
    counts: Counter[str] = Counter()
    for band, count in zip(bands, word_counts, strict=True):
        counts[band] += count
    rates = settings.rates
    weighted = {band: counts[band] * Decimal(str(rates[band])) / 100 for band in DEFAULT_RATES}
    items = [
        QuoteItem(band, segment_counts[band], counts[band], rates[band], float(weighted[band]))
        for band in DEFAULT_RATES
    ]
    total = sum(weighted.values(), Decimal())
    cost = (total * Decimal(str(settings.price))).quantize(Decimal("0.01"), ROUND_HALF_UP)
    price = float(cost) if settings.price else None
    return Quote(items, sum(word_counts), float(total), price, settings.currency)
