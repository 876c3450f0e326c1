"""The `analyse` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cat_tool.cli.terminal import (
    PATH_TYPE,
    json_option,
    open_project_with_warnings,
    print_json,
    print_message,
    show_progress_bar,
)

if TYPE_CHECKING:
    from cat_tool.metrics.quote import Quote


def _parse_rates(
    _: click.Context, __: click.Parameter, values: tuple[str, ...]
) -> dict[Any, float]:
    from cat_tool.metrics.bands import DEFAULT_RATES, Band

    bands_by_name = {band.value: [band] for band in DEFAULT_RATES} | {
        "75-99": [Band.HIGH_FUZZY, Band.FUZZY]
    }
    try:
        parts = (value.partition("=") for value in values)
        return {
            band: float(rate.rstrip("% "))
            for name, _, rate in parts
            for band in bands_by_name[name.strip().lower()]
        }
    except KeyError, ValueError:
        raise click.BadParameter(
            f"expected BAND=PERCENT, such as machine=65, got {', '.join(values)}; "
            f"the bands are {', '.join(bands_by_name)}"
        ) from None


@click.command("analyse")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@json_option
@click.option("--price", type=float, help="The price of one new word.")
@click.option("--currency", metavar="NAME", help="The currency of the price.")
@click.option(
    "--rate",
    "rates",
    multiple=True,
    metavar="BAND=PERCENT",
    callback=_parse_rates,
    help="The price of a word in BAND, as a percentage of the price of a new word.",
)
@click.option(
    "--machine/--no-machine",
    "machine_drafts",
    default=None,
    help="Whether unmatched words count as machine drafts. Default: yes if the memory has "
    "at least 1,000 translation units.",
)
@click.option(
    "--baseline",
    "baseline_percent",
    type=click.IntRange(0, 50),
    metavar="PERCENT",
    help="Show this percentage of segments without a draft, as a control group for measuring "
    "time savings; 10 to 20 is typical.",
)
def run_analyze(
    path: Path,
    as_json: bool,
    price: float | None,
    currency: str | None,
    rates: dict[Any, float],
    machine_drafts: bool | None,
    baseline_percent: int | None,
) -> None:
    """Count words by match band and compute a quote. Prices and rates are saved in PROJECT."""
    from cat_tool.metrics.settings import read_settings, validate_settings, write_settings
    from cat_tool.services.reports import match_analysis

    with open_project_with_warnings(path) as project, show_progress_bar() as progress:
        stored_settings = read_settings(project)
        settings = stored_settings._replace(
            rates={**stored_settings.rates, **rates},
            price=stored_settings.price if price is None else price,
            currency=stored_settings.currency if currency is None else currency,
            machine_drafts=(
                stored_settings.machine_drafts if machine_drafts is None else machine_drafts
            ),
        )
        if baseline_percent is not None:
            settings = settings._replace(baseline_percent=baseline_percent)
        settings = validate_settings(settings)
        result = match_analysis.analyze_project(project, settings.machine_drafts, progress)
        if settings.baseline_percent != stored_settings.baseline_percent:
            segment_count = match_analysis.select_control_group(
                project, settings.baseline_percent / 100
            )
            print_message(f"{segment_count:,} segments will be shown without a draft")
        if settings != stored_settings:
            write_settings(project, settings)
    if as_json:
        from cat_tool.metrics.files.serialization import serialize_quote

        documents = [
            {"document": name, **serialize_quote(result.compute_quote(settings, name))}
            for name in result.document_slices
        ]
        print_json(
            {
                "unit": result.count_unit,
                **serialize_quote(result.compute_quote(settings)),
                "documents": documents,
            }
        )
    else:
        _print_quote(result.compute_quote(settings), result.count_unit)


def _print_quote(quote: Quote, unit: str) -> None:
    from cat_tool.metrics.bands import get_band_title

    click.echo(f"{'band':20}{'segments':>10}{unit:>12}{'rate':>8}{'weighted':>12}")
    for band, segments, words, rate, weighted in quote.items:
        click.echo(f"{get_band_title(band):20}{segments:10,}{words:12,}{rate:7g}%{weighted:12,.1f}")
    segments = sum(item.segment_count for item in quote.items)
    click.echo(f"{'Total':20}{segments:10,}{quote.word_count:12,}{quote.weighted_words:20,.1f}")
    if quote.price is not None:
        click.echo(f"{'Quote':20}{quote.format_price():>42}")
