import pytest

from cat_tool.core.errors import UserError
from cat_tool.filters import archive
from cat_tool.filters.registry import detect_filter, find_documents, get_export_name
from tests.filters.office.builders import build_docx, build_pptx, zip_parts
from tests.filters.round_trip import extract_document

DOCX_DATA = build_docx("<w:p><w:r><w:t>Hello</w:t></w:r></w:p>")


def set_encrypted_flag(data):
    flag_offset = data.rindex(b"PK\1\2") + 8
    return data[:flag_offset] + b"\1" + data[flag_offset + 1 :]


def test_detect_filter_recognizes_xliff_by_content():
    data = '<?xml version="1.0"?><xliff version="1.2">'.encode("utf-16")
    assert detect_filter("a.xml", data).descriptor.id == "xliff"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b"", "empty"),
        ("a.doc", b"x", "save it as .docx"),
        ("a.docx", b"%PDF-1.7", "PDF .* original document"),
        ("a.docx", b"{\\rtf1", "RTF .* save it as .docx"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password"),
        ("a.docx", b"Hello", "not a zip"),
        ("a.docx", DOCX_DATA[:-40], "truncated"),
        (
            "a.docx",
            DOCX_DATA[:70] + b"\0\0\0\0" + DOCX_DATA[74:],
            "_rels/.rels is truncated or corrupt",
        ),
        ("a.docx", set_encrypted_flag(DOCX_DATA), "encrypted"),
        ("a.docx", build_pptx(), "content is .pptx, not .docx"),
        ("a.docx", zip_parts({"a": "b"}), "main part"),
        ("a.docx", zip_parts({"../a": "b"}), "points outside"),
        ("a.docx", zip_parts({"C:\\a": "b"}), "points outside"),
        ("a.docx", build_docx("<w:p>" * 300 + "</w:p>" * 300), "nesting depth exceeds"),
        ("a.txt", DOCX_DATA, "correct its extension"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0\0", "not text"),
        ("a.exe", b"x", "supported extensions: .*docx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_file_raises_single_line_error_with_file_name(name, data, message):
    with pytest.raises(UserError, match=rf"\A{name}[:,].*{message}.*\Z"):
        extract_document(name, data)


@pytest.mark.parametrize(
    "limit", ["MAX_MEMBER_COUNT", "MAX_MEMBER_BYTES", "MAX_UNCOMPRESSED_BYTES"]
)
def test_archive_exceeding_limit_is_rejected(monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 3)
    with pytest.raises(UserError, match="exceeds the limit"):
        extract_document("a.docx", DOCX_DATA)


def test_archive_exceeding_compression_ratio_is_rejected(monkeypatch):
    monkeypatch.setattr(archive, "RATIO_THRESHOLD_BYTES", 1_000_000)
    with pytest.raises(UserError, match="ratio exceeds the limit of 200:1"):
        extract_document("a.docx", build_docx(" " * 2_000_000))


def test_find_documents_skips_hidden_and_lock_files(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("b.DOCX", "~$b.docx", ".hidden.txt", "photo.png", "sub/a.md"):
        (tmp_path / name).touch()
    assert find_documents(tmp_path) == [tmp_path / "b.DOCX", tmp_path / "sub/a.md"]


def test_get_export_name_maps_sdlppx_to_sdlrpx():
    assert [*map(get_export_name, ["a.SDLPPX", "a.docx"])] == ["a.sdlrpx", "a.docx"]
