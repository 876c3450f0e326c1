import textwrap

from hypothesis import given
from hypothesis import strategies as st

from tests.filters.round_trip import (
    WORDS,
    assert_targets_round_trip,
    extract_sources,
    to_uppercase,
    translate_document,
)

SENTENCE = "the pump must be drained before the frost, " * 4 + "or it will crack."


def test_extract_returns_one_unit_per_line():
    assert extract_sources("a.txt", b"Title\r\n  first line\rsee <1> here\n\n---\n") == [
        "Title",
        "first line",
        "see \\<1> here",
    ]


def test_wrapped_text_is_joined_on_extract_and_rewrapped_on_merge():
    data = textwrap.fill(SENTENCE, 60).encode()
    assert extract_sources("a.txt", data) == [SENTENCE]
    assert translate_document("a.txt", data, to_uppercase) == data.upper()
    lines = (
        translate_document("a.txt", data, {SENTENCE: "palabra " * 29 + "fin"}).decode().split("\n")
    )
    assert len(lines) > 3
    assert max(map(len, lines)) <= 60


def test_legacy_encoding_is_exported_as_utf8_with_bom():
    data = "el año".encode("cp1252")
    assert (
        translate_document("a.txt", data, {"el año": "l'année"}, "es", "fr")
        == "\ufeffl'année".encode()
    )
    assert translate_document("a.txt", data, {"el año": "年"}, "es", "ja") == "年".encode(
        "utf-8-sig"
    )


@given(
    st.lists(WORDS | st.sampled_from([" ", "\t", "\n", "\r\n", "\r", "\u2028", "<1>", "\\"])),
    st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"]),
    st.data(),
)
def test_round_trip_preserves_generated_text(parts, encoding, data):
    text = "\ufeff" + "".join(parts)
    original = text.encode(encoding)
    assert translate_document("a.txt", original, lambda source: source) == original
    assert translate_document("a.txt", original, to_uppercase) == text.upper().encode(encoding)
    assert_targets_round_trip("a.txt", original, data.draw)
