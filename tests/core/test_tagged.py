from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.tagged import (
    Tag,
    TagKind,
    escape_text,
    extract_tags,
    parse_tagged_text,
    serialize_tagged_text,
    strip_codes,
)

TEXT_RUNS = st.lists(
    st.sampled_from(["a", " ", "\\", "<", ">", "1", "/", "<1>", "</2>", "<3/>"])
).map("".join)
TAGS = st.builds(Tag, st.integers(1, 12), st.sampled_from(TagKind))


def test_parse_distinguishes_tags_from_escaped_text():
    assert parse_tagged_text(r"<1>C:\\</1> \<2/>") == [
        Tag(1, TagKind.OPEN),
        "C:\\",
        Tag(1, TagKind.CLOSE),
        " <2/>",
    ]


def test_escape_text_preserves_text_without_tag_syntax():
    assert escape_text(r"a < b, <b>, C:\dir\ <0>") == r"a < b, <b>, C:\dir\ <0>"


@given(st.lists(TEXT_RUNS | TAGS))
def test_serialization_preserves_text_and_tags(pieces):
    serialized = serialize_tagged_text(pieces)
    assert strip_codes(serialized) == "".join(piece for piece in pieces if isinstance(piece, str))
    assert extract_tags(serialized) == [piece for piece in pieces if isinstance(piece, Tag)]
    assert serialize_tagged_text(parse_tagged_text(serialized)) == serialized
