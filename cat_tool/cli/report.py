"""The `report` command."""

from datetime import datetime
from pathlib import Path

import click

from cat_tool.cli.terminal import PATH_TYPE, json_option, show_progress_bar
from cat_tool.core.errors import NotFoundError, UnsupportedFormatError

_DATE_TYPE = click.DateTime(["%Y-%m-%d"])


@click.command("report")
@click.argument("paths", metavar="PROJECT...", nargs=-1, required=True, type=PATH_TYPE)
@json_option
@click.option(
    "--out",
    "output_path",
    type=PATH_TYPE,
    metavar="FILE",
    help="Write .html, .pdf, .xlsx, .csv or .json.",
)
@click.option("--person", metavar="NAME", help="Only this person's work.")
@click.option("--since", type=_DATE_TYPE, help="The first date to include.")
@click.option("--until", type=_DATE_TYPE, help="The last date to include.")
def run_report(
    paths: tuple[Path, ...],
    as_json: bool,
    output_path: Path | None,
    person: str | None,
    since: datetime | None,
    until: datetime | None,
) -> None:
    """Report the editing time, keystrokes and edits of each PROJECT."""
    from cat_tool.metrics.files import text_formats
    from cat_tool.metrics.report import ReportFilter
    from cat_tool.services.reports import effort_reports

    if since and until and since > until:
        raise click.BadParameter(
            f"{since:%Y-%m-%d} is later than --until {until:%Y-%m-%d}", param_hint="--since"
        )
    if output_path:
        effort_reports.validate_report_path(output_path)
    report_filter = ReportFilter(
        person, since.date() if since else None, until.date() if until else None
    )
    with effort_reports.open_report_projects(paths) as projects:
        with show_progress_bar() as progress:
            report = effort_reports.build_report(projects, report_filter, progress)
        if person is not None and person not in report.people:
            people_hint = f", only by {', '.join(report.people)}" if report.people else ""
            raise NotFoundError(f"{paths[0]}: has no work by {person}{people_hint}")
        effort_reports.run_checks(report, projects)
        if output_path:
            effort_reports.write_report(report, projects, output_path, _render_pdf)
        if as_json:
            for chunk in text_formats.render_json(report.build_content()):
                click.echo(chunk, nl=False)
        elif not output_path:
            click.echo(text_formats.render_text(report))


def _render_pdf(html: str) -> bytes:
    try:
        from cat_tool.ui.widgets.pdf import render_pdf
    except ImportError as error:
        raise UnsupportedFormatError(
            f"PDF output requires Qt, which failed to load ({error}); use .html"
        ) from error
    return render_pdf(html)
