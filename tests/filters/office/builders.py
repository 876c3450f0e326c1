"""Build minimal office documents, and inspect them independently of the parsers under test."""

import io
import zipfile
from collections import Counter

from lxml import etree

from tests.filters.round_trip import assert_targets_round_trip, to_uppercase, translate_document

OOXML = "http://schemas.openxmlformats.org"
ODF = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = {
    "w": f"{OOXML}/wordprocessingml/2006/main",
    "a": f"{OOXML}/drawingml/2006/main",
    "c": f"{OOXML}/drawingml/2006/chart",
    "p": f"{OOXML}/presentationml/2006/main",
    "x": f"{OOXML}/spreadsheetml/2006/main",
    "r": f"{OOXML}/officeDocument/2006/relationships",
    "mc": f"{OOXML}/markup-compatibility/2006",
    "wp": f"{OOXML}/drawingml/2006/wordprocessingDrawing",
    **{prefix: f"{ODF}:{prefix}:1.0" for prefix in ("office", "style", "text")},
    "fo": f"{ODF}:xsl-fo-compatible:1.0",
}


def build_root_element(tag, content):
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return f'<{tag} xmlns="{NAMESPACES["x"]}" {declarations}>{content}</{tag}>'


def build_relationships(*targets):
    """Return relationships with ids r1, r2, ... for the `(kind, target)` pairs `targets`."""
    entries = "".join(
        f'<Relationship Id="r{number}" Type="{NAMESPACES["r"]}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{entries}</Relationships>'


def zip_parts(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def unzip_parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def build_docx(body, styles="", parts=None):
    return zip_parts(
        {
            "_rels/.rels": build_relationships(("officeDocument", "word/document.xml")),
            "word/document.xml": build_root_element("w:document", f"<w:body>{body}</w:body>"),
            "word/_rels/document.xml.rels": build_relationships(
                ("styles", "styles.xml"), ("comments", "comments.xml")
            ),
            "word/styles.xml": build_root_element("w:styles", styles),
            **(parts or {}),
        }
    )


def build_pptx(*slides, parts=None):
    """Build a presentation whose part numbers are the reverse of the order of `slides`."""
    names = [f"slides/slide{number}.xml" for number in range(len(slides), 0, -1)]
    entries = "".join(f'<p:sldId id="{n}" r:id="r{n}"/>' for n in range(1, len(slides) + 1))
    return zip_parts(
        {
            "_rels/.rels": build_relationships(("officeDocument", "/ppt/presentation.xml")),
            "ppt/presentation.xml": build_root_element(
                "p:presentation", f"<p:sldIdLst>{entries}</p:sldIdLst>"
            ),
            "ppt/_rels/presentation.xml.rels": build_relationships(
                *(("slide", name) for name in names)
            ),
            **{
                f"ppt/{n}": build_root_element("p:sld", slide)
                for n, slide in zip(names, slides, strict=True)
            },
            **(parts or {}),
        }
    )


def build_xlsx(strings, cells=None, trailing_xml="", parts=None):
    """Build a workbook. Without `cells`, `strings` fill the first column."""
    cells = cells or "".join(f'<c r="A{n + 1}" t="s"><v>{n}</v></c>' for n in range(len(strings)))
    sheet = "<sheetViews><sheetView/></sheetViews>"
    sheet += f"<sheetData><row>{cells}</row></sheetData>{trailing_xml}"
    return zip_parts(
        {
            "_rels/.rels": build_relationships(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": build_root_element(
                "workbook", '<sheets><sheet name="S" r:id="r1"/></sheets>'
            ),
            "xl/_rels/workbook.xml.rels": build_relationships(
                ("worksheet", "worksheets/sheet1.xml"), ("sharedStrings", "sharedStrings.xml")
            ),
            "xl/worksheets/sheet1.xml": build_root_element("worksheet", sheet),
            "xl/sharedStrings.xml": build_root_element(
                "sst", "".join(f"<si>{string}</si>" for string in strings)
            ),
            **(parts or {}),
        }
    )


def build_odt(body, parts=None):
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text">'
        f"<style:text-properties {properties}/></style:style>"
        for name, properties in {"B": 'fo:font-weight="bold"', "L": 'fo:language="en"'}.items()
    )
    content = (
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body>"
    )
    default = '<office:styles><style:default-style style:family="paragraph"/></office:styles>'
    return zip_parts(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": build_root_element("office:document-content", content),
            "styles.xml": build_root_element("office:document-styles", default),
            **(parts or {}),
        }
    )


def query_part(data, part, xpath):
    return etree.fromstring(unzip_parts(data)[part]).xpath(xpath, namespaces=NAMESPACES)


def normalize_package(data):
    """Return the structure of each part of `data`, ignoring letter case and language attributes."""
    return {name: _normalize_part(name, content) for name, content in unzip_parts(data).items()}


def _normalize_part(name, content):
    if name.endswith(".xlsx"):
        return normalize_package(content)
    return (
        _normalize_element(etree.fromstring(content))
        if name.endswith(".xml") and content
        else content
    )


def _normalize_element(node):
    name = etree.QName(node).localname if isinstance(node.tag, str) else ""
    language_attributes = ("lang", "language", "country")
    attributes = {
        key: value.upper()
        for key, value in node.items()
        if etree.QName(key).localname not in language_attributes
    }
    children = [*filter(None, map(_normalize_element, node))]
    if name == "lang" or (name in ("rPr", "text-properties") and not attributes and not children):
        return None
    return name, attributes, (node.text or "").upper(), children, (node.tail or "").upper()


def find_lowercase_text(data):
    """Return the visible and hidden text nodes of `data` that are not uppercase."""
    text_xpath = (
        "//*[local-name()='t'][not(parent::*[local-name()='rPh'])]"
        "[not(contains(namespace-uri(), 'math'))]/text()"
        " | //c:strCache//c:v/text() | //p:text/text()"
        " | //text:*[not(ancestor::text:tracked-changes)]/text()"
    )
    parts = [
        name for name, content in unzip_parts(data).items() if name.endswith(".xml") and content
    ]
    return [
        text
        for part in parts
        for text in query_part(data, part, text_xpath)
        if text != text.upper()
    ]


def assert_round_trips(name, data, part, preserved_xpath, draw):
    """Assert that merging identical, uppercase and random targets into `data` loses nothing.

    The elements in `part` that match `preserved_xpath` must be neither dropped nor duplicated.
    """
    assert translate_document(name, data, lambda source: source) == data
    pseudo = translate_document(name, data, to_uppercase)
    assert normalize_package(pseudo) == normalize_package(data)
    assert find_lowercase_text(pseudo) == []
    before, after = (
        query_part(document, part, preserved_xpath)
        for document in (data, assert_targets_round_trip(name, data, draw))
    )
    assert Counter(node.tag for node in after) == Counter(node.tag for node in before)
