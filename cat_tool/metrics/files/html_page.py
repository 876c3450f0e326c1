"""Report output as self-contained HTML, limited to what Qt rich text can print to PDF."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from cat_tool.core.tagged import strip_codes
from cat_tool.core.word_diff import DiffOperation, compute_diff
from cat_tool.metrics.axes import compute_ticks, format_tick_label
from cat_tool.metrics.edit_analysis import LearningCurve
from cat_tool.metrics.files.content import COLUMNS, ReportContent, ReportTable, format_cell
from cat_tool.metrics.summary import build_summary_metrics

_ACCENT_COLOR, _MUTED_COLOR, _LINE_COLOR = "#2158d6", "#667085", "#e3e6eb"
_STYLE_SHEET = f"""
body {{ font-family: Inter, "Segoe UI", sans-serif; color: #1c2230; background: #fff; }}
h1 {{ font-size: 22px; margin-bottom: 2px; }}
h2 {{ font-size: 15px; margin-top: 24px; margin-bottom: 4px; }}
p, li, td, th {{ font-size: 12px; }}
table {{ border-collapse: collapse; }}
td, th {{ border-bottom: 1px solid {_LINE_COLOR}; padding: 4px 6px; vertical-align: top; }}
th, .note {{ color: {_MUTED_COLOR}; font-weight: normal; }}
td.title {{ border-bottom: none; padding: 22px 0 0 0; }}
td.title h2 {{ margin-top: 0; }}
.figure {{ font-size: 16px; font-weight: bold; }}
s {{ color: #a8271c; background: #fde3e0; }}
u {{ color: #166534; background: #dcf5e3; text-decoration: none; }}
@media screen {{ html {{ max-width: 900px; margin: auto; zoom: 1.2; }} }}
"""
_DIFF_TEMPLATES = {
    DiffOperation.EQUAL: "{}",
    DiffOperation.DELETED: "<s>{}</s>",
    DiffOperation.INSERTED: "<u>{}</u>",
}
_PRIMARY_METRICS = (
    *("confirmed_words", "weighted_words", "words_per_hour", "hter", "untouched", "ksr"),
    "active_seconds",
)
_MAX_TABLE_ROWS = 200


def render_html(content: ReportContent, max_segments: int = 1000) -> str:
    summary_cells = "".join(
        f'<td><span class="note">{escape(title)}</span><br><span class="figure">{escape(value)}'
        f'</span><br><span class="note">{escape(note)}</span></td>'
        for title, value, note in build_summary_metrics(content.report).values()
    )
    conclusion_rows = "".join(
        f'<tr><td width="28%"><b>{escape(conclusion.question)}</b></td>'
        f"<td>{escape(conclusion.text)}</td></tr>"
        for conclusion in content.conclusions
    )
    tables = (table for name, table in content.tables.items() if name != "learning")
    parts = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">",
        f"<title>{escape(content.title)}</title><style>{_STYLE_SHEET}</style></head><body>",
        f'<h1>{escape(content.title)}</h1><p class="note">{escape(content.scope)}</p>',
        f'<table width="100%"><tr>{summary_cells}</tr></table>',
        f'<h2>Decisions</h2><table width="100%">{conclusion_rows}</table>',
        _render_chart(content.report.curve),
        *map(_render_section, tables),
        _render_totals(content),
        "<h2>Conventions</h2><ul>",
        *(f"<li>{escape(line)}</li>" for line in content.conventions),
        "</ul>",
        _render_segments(content, max_segments),
        "</body></html>",
    ]
    return "\n".join(parts)


def _render_section(table: ReportTable) -> str:
    names = list(table.columns)
    if "published_hter" in names:  # all metrics would exceed the page width
        names = [names[0], *_PRIMARY_METRICS]
    records = table.get_records(stop=_MAX_TABLE_ROWS)
    rows = ([escape(format_cell(name, record[name])) for name in names] for record in records)
    title = table.title + (
        f", the first {_MAX_TABLE_ROWS}" if table.row_count > _MAX_TABLE_ROWS else ""
    )
    return _render_table(
        title, [COLUMNS[name].title for name in names], _get_alignments(names), rows
    )


def _get_alignments(names: Iterable[str]) -> list[str]:
    return ["right" if COLUMNS[name].number_format else "left" for name in names]


def _render_table(
    title: str, headings: Sequence[str], alignments: Sequence[str], rows: Iterable[Sequence[str]]
) -> str:
    """Return an HTML table, or "" if `rows` is empty. `rows` must already be escaped."""

    def render_row(tag: str, cells: Iterable[str]) -> str:
        aligned_cells = zip(alignments, cells, strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} align="{align}">{cell}</{tag}>' for align, cell in aligned_cells)
            + "</tr>"
        )

    body = "\n".join(render_row("td", row) for row in rows)
    # The title is in <thead>, so that no page break follows it.
    title_row = (
        f'<tr><td class="title" colspan="{len(alignments)}"><h2>{escape(title)}</h2></td></tr>'
    )
    heading_row = render_row("th", map(escape, headings))
    if len(alignments) > 6 and alignments[1] == "right":  # otherwise Qt wraps names before headings
        heading_row = heading_row.replace("<th", '<th width="24%"', 1)
    head = f"<thead>{title_row}{heading_row}</thead>"
    return f'<table width="100%">{head}{body}</table>' if body else ""


def _render_totals(content: ReportContent) -> str:
    review = content.report.review_totals
    rows = (
        [escape(COLUMNS[name].title), format_cell(name, value), format_cell(name, review.get(name))]
        for name, value in content.totals.items()
    )
    headings = "Measure", "Translation", "Review"
    return _render_table("All measures", headings, ["left", "right", "right"], rows)


def _render_segments(content: ReportContent, limit: int) -> str:
    columns = content.segments.columns
    has_multiple_documents = len(set(columns["document"])) > 1
    names = ["document"] * has_multiple_documents + [
        "number",
        "target",
        "active_seconds",
        "keystrokes",
        "hter",
    ]

    def render_cells(index: int) -> Iterator[str]:
        for name in names:
            if name == "target":
                yield _render_diff(
                    *(columns[text][index] for text in ("source", "draft", "target"))
                )
            else:
                yield escape(format_cell(name, columns[name][index]))

    count = len(content.indices_by_effort)
    title = "Segments, the costliest first"
    if count > limit:
        title = f"The {limit:,} costliest of {count:,} segments (XLSX, CSV and JSON have all)"
    headings = ["Draft to final" if name == "target" else COLUMNS[name].title for name in names]
    rows = (list(render_cells(index)) for index in content.indices_by_effort[:limit])
    return _render_table(title, headings, _get_alignments(names), rows)


def _render_diff(source: str | None, draft: str | None, target: str | None) -> str:
    final_text = strip_codes(target or "")
    changes = compute_diff(strip_codes(draft) if draft else final_text, final_text)
    diff_html = "".join(_DIFF_TEMPLATES[change].format(escape(text)) for change, text in changes)
    diff_html = diff_html.replace("</s><u>", "</s> <u>")
    source_html = escape(strip_codes(source or ""))
    return f'<div dir="auto" class="note">{source_html}</div><div dir="auto">{diff_html}</div>'


def _render_chart(curve: LearningCurve) -> str:
    if not curve.word_counts:
        return ""
    y_ticks = compute_ticks(max(value or 0 for value in (*curve.hter, *curve.frozen_hter)))
    max_words = curve.word_counts[-1] or 1

    def to_coordinates(word_count: float, hter: float) -> tuple[float, float]:
        return round(44 + 620 * word_count / max_words, 1), round(176 - 150 * hter / y_ticks[-1], 1)

    def render_label(x: float, y: float, label: str, anchor: str, color: str = _MUTED_COLOR) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{color}">{label}</text>'

    shapes = [
        render_label(600, 12, "— learning", "end", _ACCENT_COLOR),
        render_label(664, 12, "- - frozen", "end"),
    ]
    for value in y_ticks:
        _, y = to_coordinates(0, value)
        shapes += (
            f'<path d="M44 {y}H664" stroke="{_LINE_COLOR}"/>',
            render_label(38, y + 4, f"{value:.0%}", "end"),
        )
    shapes += (
        render_label(to_coordinates(x, 0)[0], 194, format_tick_label(x), "middle")
        for x in compute_ticks(max_words)
        if x <= max_words
    )
    styles = f'stroke="{_MUTED_COLOR}" stroke-dasharray="5 4"', f'stroke="{_ACCENT_COLOR}"'
    for values, style in zip((curve.frozen_hter, curve.hter), styles, strict=True):
        coordinates = [
            to_coordinates(x, y)
            for x, y in zip(curve.word_counts, values, strict=True)
            if y is not None
        ]
        points = " ".join(f"{x},{y}" for x, y in coordinates)
        shapes.append(f'<polyline points="{points}" fill="none" stroke-width="2" {style}/>')
    svg = (  # oversized, because Qt rasterizes it for printing
        '<svg xmlns="http://www.w3.org/2000/svg" width="2040" height="600" viewBox="0 0 680 200" '
        f'font-family="Inter, sans-serif" font-size="11">{"".join(shapes)}</svg>'
    )
    return (
        '<h2>HTER by words confirmed</h2><p><img width="680" height="200" '
        'alt="HTER along the job, learning and frozen" '
        f'src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"></p>'
    )
