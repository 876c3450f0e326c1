"""Report output as XLSX. Every text is an inline string, never a formula.

The XML is written directly, because openpyxl takes about a minute for 100,000 segments.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from html import escape
from itertools import islice
from typing import Any

from cat_tool.metrics.definitions import NumberFormat
from cat_tool.metrics.files.content import COLUMNS, ReportContent, ReportTable, format_cell

_SCHEMA_URL = "http://schemas.openxmlformats.org"
_MAIN_XMLNS = f'xmlns="{_SCHEMA_URL}/spreadsheetml/2006/main"'
_RELATIONSHIPS_URL = f"{_SCHEMA_URL}/officeDocument/2006/relationships"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_MAX_CELL_LENGTH = 32_767
_MAX_SHEET_ROWS = 1_048_575
# Characters that XML forbids are escaped as _xHHHH_, so literal text of that form is escaped too.
_ESCAPE_PATTERN = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WIDE_COLUMNS = ("source", "draft", "target", "document", "old", "new", "reason")

_HEADING_STYLE, _WRAPPED_STYLE = 1, 2
_NUMBER_STYLES = {
    NumberFormat.COUNT: 0,
    NumberFormat.SPEED: 3,
    NumberFormat.DECIMAL: 4,
    NumberFormat.RATIO: 4,
    NumberFormat.PERCENT: 5,
}
_WRAP_ALIGNMENT = '<alignment vertical="top" wrapText="1"/>'
_STYLES_XML = (
    f'<styleSheet {_MAIN_XMLNS}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    f'<cellXfs count="6"><xf/><xf fontId="1" applyFont="1" applyAlignment="1">'
    f'{_WRAP_ALIGNMENT}</xf><xf applyAlignment="1">{_WRAP_ALIGNMENT}</xf>'
    + "".join(f'<xf numFmtId="{built_in}" applyNumberFormat="1"/>' for built_in in (3, 4, 10))
    + '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/>'
    "</cellStyles></styleSheet>"
)


def render_xlsx(content: ReportContent) -> bytes:
    sheets = {"Summary": _render_summary_sheet(content)}
    for table in (content.segments, *content.tables.values()):
        for start in range(0, table.row_count, _MAX_SHEET_ROWS):
            name = f"{table.title} {start + 1}" if start else table.title
            sheets[name] = _render_sheet(table, slice(start, start + _MAX_SHEET_ROWS))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, xml in _render_package_parts(list(sheets)).items():
            archive.writestr(name, xml)
        for number, fragments in enumerate(sheets.values(), 1):
            with archive.open(f"xl/sheet{number}.xml", "w") as stream:
                while batch := "".join(islice(fragments, 1000)):
                    stream.write(batch.encode())
    return buffer.getvalue()


def _render_package_parts(sheet_names: Sequence[str]) -> dict[str, str]:
    sheets = [(f"sheet{number}", "worksheet") for number in range(1, len(sheet_names) + 1)]
    parts = [*sheets, ("styles", "styles")]
    types = "".join(
        f'<Override PartName="/xl/{part}.xml" ContentType="{_CONTENT_TYPE}.{kind}+xml"/>'
        for part, kind in (("workbook", "sheet.main"), *parts)
    )
    elements = "".join(
        f'<sheet name="{escape(name)}" sheetId="{number}" r:id="sheet{number}"/>'
        for number, name in enumerate(sheet_names, 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMA_URL}/package/2006/content-types">'
        '<Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": _render_relationships([("workbook", "officeDocument")], "xl/"),
        "xl/_rels/workbook.xml.rels": _render_relationships(parts),
        "xl/workbook.xml": f'<workbook {_MAIN_XMLNS} xmlns:r="{_RELATIONSHIPS_URL}">'
        f"<sheets>{elements}</sheets></workbook>",
        "xl/styles.xml": _STYLES_XML,
    }


def _render_relationships(parts: Sequence[tuple[str, str]], directory: str = "") -> str:
    elements = "".join(
        f'<Relationship Id="{part}" Type="{_RELATIONSHIPS_URL}/{kind}" '
        f'Target="{directory}{part}.xml"/>'
        for part, kind in parts
    )
    namespace = f"{_SCHEMA_URL}/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{elements}</Relationships>'


def _render_summary_sheet(content: ReportContent) -> Iterator[str]:
    rows = [
        _render_text_cell(content.title, _HEADING_STYLE)
        + _render_text_cell(content.scope, _WRAPPED_STYLE),
        "",
    ]
    rows += (
        _render_text_cell(conclusion.question, _HEADING_STYLE)
        + _render_text_cell(conclusion.text, _WRAPPED_STYLE)
        for conclusion in content.conclusions
    )
    rows.append("")
    for name, value in content.totals.items():
        rows.append(
            _render_text_cell(COLUMNS[name].title, _HEADING_STYLE) + _render_cells(name, [value])[0]
        )
    rows += "", _render_text_cell("Conventions", _HEADING_STYLE)
    rows += ("<c/>" + _render_text_cell(line, _WRAPPED_STYLE) for line in content.conventions)
    yield f"<worksheet {_MAIN_XMLNS}>{_render_column_widths([44, 100])}<sheetData>"
    yield from map("<row>{}</row>".format, rows)
    yield "</sheetData></worksheet>"


def _render_sheet(table: ReportTable, rows: slice) -> Iterator[str]:
    widths = [40 if name in _WIDE_COLUMNS else 15 for name in table.columns]
    yield (
        f'<worksheet {_MAIN_XMLNS}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        "</sheetView></sheetViews>"
        f"{_render_column_widths(widths)}<sheetData><row>"
    )
    yield from (_render_text_cell(COLUMNS[name].title, _HEADING_STYLE) for name in table.columns)
    cells = (_render_cells(name, values[rows]) for name, values in table.columns.items())
    yield from map("</row><row>".__add__, map("".join, zip(*cells, strict=True)))
    yield "</row></sheetData></worksheet>"


def _render_column_widths(widths: Sequence[int]) -> str:
    template = '<col min="{0}" max="{0}" width="{1}" customWidth="1"/>'
    return f"<cols>{''.join(template.format(*column) for column in enumerate(widths, 1))}</cols>"


def _render_cells(name: str, values: Sequence[Any]) -> list[str]:
    """Return the XML for `values` of the column `name`, rendering each distinct value once."""
    if number_format := COLUMNS[name].number_format:
        prefix = (
            f'<c s="{_NUMBER_STYLES[number_format]}"><v>'
            if _NUMBER_STYLES[number_format]
            else "<c><v>"
        )
        xml_by_value = {value: f"{prefix}{value}</v></c>" for value in set(values)}
    else:
        xml_by_value = {value: _render_text_cell(format_cell(name, value)) for value in set(values)}
    xml_by_value[None] = "<c/>"
    return list(map(xml_by_value.__getitem__, values))


def _render_text_cell(text: str, style: int = 0) -> str:
    text = escape(text[:_MAX_CELL_LENGTH], quote=False)
    if "_x" in text or not text.isprintable():
        text = _ESCAPE_PATTERN.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    style_attribute = f' s="{style}"' if style else ""
    space_attribute = ' xml:space="preserve"' if text != text.strip() else ""
    return f'<c{style_attribute} t="inlineStr"><is><t{space_attribute}>{text}</t></is></c>'
