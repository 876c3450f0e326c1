import codecs
import io

import pytest

from cat_tool.core.errors import UserError
from cat_tool.filters import xml

READERS = {
    "whole": lambda data: xml.parse_xml(data, "a.xml"),
    "streamed": lambda data: list(xml.iterate_elements(io.BytesIO(data), "a.xml", ("a",), "b")),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "line 1: the file is empty"),
        (b"words", "line 1: the file is empty, or is not XML"),
        (b"<a>\n<b>one</b>\n<b>tw", "line 3: the file is truncated"),
        (b"<a>\n<b>&nbsp;</b></a>", "line 2: the XML is malformed"),
        (b"<a>" * 300 + b"</a>" * 300, "nesting depth exceeds the limit of 256"),
    ],
    ids=["empty", "text", "truncated", "unknown entity", "deep"],
)
def test_parser_reports_line_of_malformed_xml(reader, data, message):
    with pytest.raises(UserError, match=message):
        READERS[reader](data)


@pytest.mark.parametrize("reader", READERS)
def test_parser_rejects_external_entity(reader, tmp_path):
    external_path = tmp_path / "other.txt"
    external_path.write_text("private")
    data = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{external_path.as_uri()}">]><a><b>&x;</b></a>'
    with pytest.raises(UserError, match="Entity 'x'"):
        READERS[reader](data.encode())


def test_streaming_parser_rejects_unexpected_root_element():
    with pytest.raises(UserError, match="root element is <html>, expected <a>"):
        READERS["streamed"](b"<html><p/></html>")


@pytest.mark.parametrize(
    ("bom", "declared", "codec"),
    [
        (b"", "UTF-8", "utf-8"),
        (codecs.BOM_UTF8, "utf-8", "utf-8"),
        (codecs.BOM_UTF16_BE, "UTF-16", "utf-16-be"),
        (codecs.BOM_UTF32_LE, "UTF-32", "utf-32-le"),
        (b"", "windows-1252", "cp1252"),
        (b"", "utf-16", "utf-8"),
    ],
)
def test_unmodified_tree_serializes_to_identical_bytes(bom, declared, codec):
    text = f"<?xml version='1.0' encoding='{declared}' ?>\r\n<a>\r\n<![CDATA[<é>]]><!--c--></a>\r\n"
    data = bom + text.encode(codec)
    assert xml.serialize_xml(xml.parse_xml(data, "a.xml"), data) == data


def test_serializer_switches_to_utf8_for_unencodable_text():
    data = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<a>é</a>'.encode("latin-1")
    tree = xml.parse_xml(data, "a.xml")
    tree.getroot().text = "é日"
    assert (
        xml.serialize_xml(tree, data).decode()
        == '<?xml version="1.0" encoding="UTF-8"?>\n<a>é日</a>'
    )


@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "utf-16-be"])
def test_streaming_parser_sanitizes_control_characters(codec):
    row = "<b>e&#x1E;mail\x0bcó\x1fdi&#31;go&#0;&#xFFFF; &amp;#1; &#65;😀</b>"
    data = f"<?xml version='1.0'?><a>{row * 9000}</a>".encode(codec)
    texts = [
        element.text for element in xml.iterate_elements(io.BytesIO(data), "a.xml", ("a",), "b")
    ]
    assert texts == ["e\u2011mail\ncódigo &#1; A😀"] * 9000


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig"])
def test_streaming_parser_accepts_utf8_declared_as_utf16(codec):
    data = '<?xml version="1.0" encoding="utf-16"?><a><b>año</b></a>'.encode(codec)
    assert [
        element.text for element in xml.iterate_elements(io.BytesIO(data), "a.xml", ("a",), "b")
    ] == ["año"]


def test_parser_accepts_whitespace_before_declaration():
    data = b'\n<?xml version="1.0"?><a/>'
    assert xml.serialize_xml(xml.parse_xml(data, "a"), data) == b'<?xml version="1.0"?>\n<a/>'
