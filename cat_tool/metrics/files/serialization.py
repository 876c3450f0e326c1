"""The public names of the fields of report records, in JSON and in table columns."""

from typing import Any

from cat_tool.metrics.edit_analysis import Correction, RatingAgreement
from cat_tool.metrics.forecast import Forecast
from cat_tool.metrics.quote import Quote, QuoteItem
from cat_tool.metrics.time_saving import SavingEstimate

_KEYS_IN_FIELD_ORDER = {
    QuoteItem: ("band", "segments", "words", "rate", "weighted_words"),
    SavingEstimate: ("share", "low", "high", "drafted_words", "baseline_words"),
    Forecast: ("words_left", "hours", "low", "high", "earliest", "latest"),
    Correction: ("old", "new", "segments"),
    RatingAgreement: (
        *("ratings", "adequacy", "fluency"),
        *("hter_adequacy", "hter_fluency", "time_adequacy", "time_fluency"),
    ),
}


def serialize_record(
    record: QuoteItem | SavingEstimate | Forecast | Correction | RatingAgreement,
) -> dict[str, Any]:
    return dict(zip(_KEYS_IN_FIELD_ORDER[type(record)], record, strict=True))


def serialize_quote(quote: Quote) -> dict[str, Any]:
    return {
        "bands": list(map(serialize_record, quote.items)),
        "words": quote.word_count,
        "weighted_words": quote.weighted_words,
        "price": quote.price,
        "currency": quote.currency,
    }
