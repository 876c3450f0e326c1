"""The `score` command."""

from pathlib import Path

import click

from cat_tool.cli.terminal import (
    PATH_TYPE,
    encoding_option,
    json_option,
    print_json,
    print_message,
    show_progress_bar,
)


@click.command("score")
@click.argument("drafts", type=PATH_TYPE)
@click.argument("references", metavar="REFERENCE...", nargs=-1, required=True, type=PATH_TYPE)
@json_option
@click.option(
    "--against",
    "baseline_path",
    type=PATH_TYPE,
    metavar="DRAFTS",
    help="Compare with baseline DRAFTS, by a paired bootstrap test.",
)
@click.option(
    "--language", metavar="CODE", help="The stemming language for METEOR; English by default."
)
@encoding_option
def run_score(
    drafts: Path,
    references: tuple[Path, ...],
    as_json: bool,
    baseline_path: Path | None,
    language: str | None,
    encoding: str | None,
) -> None:
    """Score DRAFTS by BLEU, chrF, TER and METEOR. Each file has one segment per line."""
    from cat_tool.services.reports.draft_scores import (
        METRIC_LABELS,
        score_files,
        serialize_difference,
        serialize_scores,
    )

    with show_progress_bar() as progress:
        result = score_files(drafts, references, baseline_path, language, encoding, progress)
    if result.warning_message:
        print_message(result.warning_message)
    scores = serialize_scores(result.scores)
    if as_json:
        if result.baseline and result.differences:
            scores["against"] = serialize_scores(result.baseline)
            scores["differences"] = {
                metric: serialize_difference(difference)
                for metric, difference in result.differences.items()
            }
        print_json(scores)
        return
    for metric, title in METRIC_LABELS.items():
        line = f"{title:8}{scores[metric]:6.1f}"
        if result.baseline:
            baseline = serialize_scores(result.baseline)[metric]
            line += f"  against {baseline:5.1f}: {result.describe_difference(metric)}"
        click.echo(line)
    click.echo(result.scores.signature.replace(" ", "\n"))
