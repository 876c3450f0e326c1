"""Write the two-column DOCX table for client review, and read the edits from it.

Each row has a hidden marker with the segment key and a digest of the exported target, so rows may
be sorted or deleted, and edits to outdated targets are detected.
"""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.sax.saxutils import escape

from cat_tool.core import languages
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.tagged import Tag, parse_tagged_text
from cat_tool.filters.office.elements import get_attribute, get_prefixed_name, has_ancestor
from cat_tool.filters.office.package import OfficePackage
from cat_tool.filters.xml import Element, strip_illegal_characters

_OOXML = "http://schemas.openxmlformats.org"
_CONTENT_TYPES = f"""<Types xmlns="{_OOXML}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/word/document.xml"
 ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/>
<Override PartName="/word/settings.xml"
 ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.settings+xml"/>
<Override PartName="/word/styles.xml"
 ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.styles+xml"/>
</Types>"""
_WORD_NAMESPACE = f'xmlns:w="{_OOXML}/wordprocessingml/2006/main"'
_SETTINGS = f"""<w:settings {_WORD_NAMESPACE}><w:trackRevisions/><w:compat><w:compatSetting
 w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/>
</w:compat></w:settings>"""
_STYLES = f"""<w:styles {_WORD_NAMESPACE}><w:docDefaults>
<w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/><w:sz w:val="21"/></w:rPr>
</w:rPrDefault><w:pPrDefault><w:pPr><w:spacing w:before="60" w:after="60"/></w:pPr></w:pPrDefault>
</w:docDefaults></w:styles>"""
_LANDSCAPE = """<w:sectPr><w:pgSz w:w="16838" w:h="11906" w:orient="landscape"/><w:pgMar
 w:top="1000" w:right="1019" w:bottom="1000" w:left="1019" w:header="0" w:footer="0" w:gutter="0"/>
</w:sectPr>"""
_COLUMN_WIDTH_TWIPS = 7400
_BOLD = "<w:b/>"
_TAG_COLOR = '<w:color w:val="8E44AD"/>'
_INSTRUCTIONS = (
    "Please make your changes in the right-hand column, and add comments where you like. "
    "Marks such as <1>…</1> stand for formatting: move them with their words, but keep them."
)

_ROW_MARKER = re.compile(r"\[#(\d{1,9})\|([^|\]]*)\|([0-9a-f]{12})\]")
_CHARACTERS = {"w:tab": "\t", "w:br": "\n", "w:cr": "\n", "w:noBreakHyphen": "\u2011"}


class ReviewRow(NamedTuple):
    key: str
    number: int
    source: str  # tagged text, like `target`
    target: str


class ReviewEdit(NamedTuple):
    key: str
    number: int
    target: str
    comments: tuple[str, ...]
    exported_digest: str  # of the target at export

    @property
    def is_changed(self) -> bool:
        return _hash_target(self.target) != self.exported_digest

    def is_stale(self, current_target: str) -> bool:
        """Return whether `current_target` differs from the exported target."""
        return _hash_target(current_target) != self.exported_digest


def write_review_table(
    rows: Iterable[ReviewRow], source_lang: str, target_lang: str, title: str
) -> bytes:
    names = (
        _render_run(languages.get_language_name(lang), _BOLD) for lang in (source_lang, target_lang)
    )
    heading = "".join(_render_cell(f"<w:p>{name}</w:p>", shaded=True) for name in names)
    sides = ("top", "left", "bottom", "right", "insideH", "insideV")
    borders = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="BFBFBF"/>' for side in sides)
    column = f'<w:gridCol w:w="{_COLUMN_WIDTH_TWIPS}"/>'
    document = (
        f"<w:document {_WORD_NAMESPACE}><w:body><w:p>{_render_run(title, _BOLD)}</w:p>"
        f"<w:p>{_render_run(_INSTRUCTIONS)}</w:p>"
        f'<w:tbl><w:tblPr><w:tblBorders>{borders}</w:tblBorders><w:tblLayout w:type="fixed"/>'
        '<w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/>'
        f"</w:tblCellMar></w:tblPr><w:tblGrid>{column * 2}</w:tblGrid>"
        f"<w:tr><w:trPr><w:tblHeader/></w:trPr>{heading}</w:tr>"
        f"{''.join(_render_row(row, source_lang, target_lang) for row in rows)}"
        f"</w:tbl><w:p/>{_LANDSCAPE}</w:body></w:document>"
    )
    parts = {
        "[Content_Types].xml": _CONTENT_TYPES,
        "_rels/.rels": _render_relationships(officeDocument="word/document.xml"),
        "word/document.xml": document,
        "word/_rels/document.xml.rels": _render_relationships(
            settings="settings.xml", styles="styles.xml"
        ),
        "word/settings.xml": _SETTINGS,
        "word/styles.xml": _STYLES,
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, f'<?xml version="1.0" encoding="UTF-8"?>\n{content}')
    return output.getvalue()


def read_review_table(data: bytes, name: str) -> list[ReviewEdit]:
    """Return the remaining rows of the table in `data`, with all tracked changes accepted."""
    package = OfficePackage(data, name)
    package.validate_type(".docx")
    main_part = package.get_main_part()
    part = package.find_related_part(main_part, "comments")
    comment_elements = package.get_root(part).iterchildren("{*}comment") if part else ()
    comments = {
        get_attribute(comment, "id"): _get_accepted_text(comment).strip()
        for comment in comment_elements
    }
    edits = [
        edit
        for row in package.get_root(main_part).iter("{*}tr")
        for edit in _parse_row(row, comments)
    ]
    if not edits:
        message = tr("{}: not a review table from cat-tool, or its hidden text has been removed")
        raise InvalidInputError(message.format(name))
    return edits


def _parse_row(row: Element, comments: dict[str, str]) -> Iterator[ReviewEdit]:
    cells = row.findall("{*}tc")
    if len(cells) < 2 or row.find("{*}trPr/{*}del") is not None:
        return
    if markers := _ROW_MARKER.findall(_get_accepted_text(cells[0])):
        number, key, exported_digest = markers[-1]
        comment_ids = (
            get_attribute(reference, "id") for reference in row.iter("{*}commentReference")
        )
        row_comments = [
            *map(comments.get, comment_ids),
            *(_get_accepted_text(cell).strip() for cell in cells[2:]),
        ]
        target = _get_accepted_text(cells[1])
        yield ReviewEdit(
            key, int(number), target, tuple(filter(None, row_comments)), exported_digest
        )


def _get_accepted_text(parent: Element) -> str:
    parts = []
    for paragraph in parent.iter("{*}p"):
        for run in paragraph.iter("{*}r"):
            if not has_ancestor(run, "del", "moveFrom", "Fallback"):
                parts += [
                    element.text or ""
                    if get_prefixed_name(element) == "w:t"
                    else _CHARACTERS.get(get_prefixed_name(element), "")
                    for element in run
                ]
        parts.append("\n" if paragraph.find("{*}pPr/{*}rPr/{*}del") is None else "")
    return "".join(parts).rstrip("\n")


def _hash_target(target: str) -> str:
    """Hash `target` without the characters that a table cell cannot store."""
    normalized = strip_illegal_characters(target).replace("\r", "").rstrip("\n")
    return hashlib.sha256(normalized.encode()).hexdigest()[:12]


def _render_row(row: ReviewRow, source_lang: str, target_lang: str) -> str:
    marker = _render_run(f"[#{row.number}|{row.key}|{_hash_target(row.target)}]", "<w:vanish/>")
    source = _render_cell(_render_paragraph(row.source, source_lang, marker), shaded=True)
    target = _render_cell(_render_paragraph(row.target, target_lang), shaded=False)
    return f"<w:tr>{source}{target}</w:tr>"


def _render_cell(content: str, *, shaded: bool) -> str:
    shade = '<w:shd w:val="clear" w:fill="F2F2F2"/>' if shaded else ""
    width = f'<w:tcW w:w="{_COLUMN_WIDTH_TWIPS}" w:type="dxa"/>'
    return f"<w:tc><w:tcPr>{width}{shade}</w:tcPr>{content}</w:tc>"


def _render_paragraph(tagged_text: str, lang: str, trailing_runs: str = "") -> str:
    right_to_left = languages.is_right_to_left(lang)
    properties = f'<w:lang w:val="{lang}" w:eastAsia="{lang}" w:bidi="{lang}"/>'
    properties = "<w:rtl/>" * right_to_left + properties
    tag_texts = {str(piece) for piece in parse_tagged_text(tagged_text) if isinstance(piece, Tag)}
    runs = (
        _render_run(part, f"<w:noProof/>{_TAG_COLOR}" if part in tag_texts else properties)
        for part in re.split(r"(</?\d+/?>)", tagged_text)
        if part
    )
    direction = "<w:bidi/>" * right_to_left
    return f"<w:p><w:pPr>{direction}</w:pPr>{''.join(runs)}{trailing_runs}</w:p>"


def _render_run(text: str, properties: str = "") -> str:
    start = '<w:t xml:space="preserve">'
    content = escape(
        strip_illegal_characters(text).replace("\r", ""),
        {"\n": f"</w:t><w:br/>{start}", "\t": f"</w:t><w:tab/>{start}"},
    )
    return f"<w:r><w:rPr>{properties}</w:rPr>{start}{content}</w:t></w:r>"


def _render_relationships(**targets: str) -> str:
    entries = "".join(
        f'<Relationship Id="{kind}" Target="{target}" '
        f'Type="{_OOXML}/officeDocument/2006/relationships/{kind}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{entries}</Relationships>'
