import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from tests.filters.round_trip import (
    WORDS,
    assert_targets_round_trip,
    extract_document,
    extract_sources,
    to_uppercase,
    translate_document,
)

CUE = "1\n00:00:01,000 --> 00:00:03,500\n"


def test_extract_returns_one_segment_with_duration_per_cue():
    data = f"{CUE}{{\\an8}}<i>Stop. Go\non</i>\n\n2\n0:0:4,0 --> 0:0:5,0\n\n{CUE}42\n".encode()
    assert extract_sources("a.srt", data) == ["Stop. Go<1/>on", "42"]
    assert extract_document("a.srt", data).units[0].duration_seconds == 2.5


def test_merge_preserves_webvtt_notes_styles_and_identifiers():
    header = "WEBVTT\nLanguage: {}\n\nNOTE why\n\nSTYLE\n::cue {{}}\n\n"
    header += "intro\n00:01.000 --> 00:02.000 line:0\n"
    data = (header.format("en") + "<v Ann>R&amp;D\n\nNOTE end").encode()
    output = translate_document("a.vtt", data, {"R&D": "I&D -->"}).decode()
    assert output == header.format("es") + "<v Ann>I&amp;D --&gt;\n\nNOTE end"


def test_merge_removes_blank_lines_from_target():
    data = f"{CUE}a\nb\n".replace("\n", "\r\n").encode()
    output = translate_document("a.srt", data, {"a<1/>b": "<1/>x\n\ny"})
    assert output.decode() == f"{CUE}x\ny\n".replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{CUE}a\n\n2\n00:00:04,000 --> 00:0", "line 6: .*truncated"),
        (f"{CUE}a\n\n2\n00:00:0", "line 6: .*truncated"),
        (f"{CUE}a\n\n2\n", "line 5: .*truncated"),
        ("Dear client,\n", "not a subtitle file"),
    ],
)
def test_extract_rejects_malformed_subtitles(text, message):
    with pytest.raises(UserError, match=message):
        extract_document("a.srt", text.encode())


LINE = st.tuples(st.sampled_from(["", "- ", "<I>"]), WORDS, st.sampled_from(["", " ", "</I>"]))
TEXT = st.lists(LINE.map("".join), min_size=1, max_size=3).map("\n".join)


@given(
    st.lists(TEXT, min_size=1, max_size=3),
    st.sampled_from(["\n", "\r\n", "\r\r\n"]),
    st.booleans(),
    st.data(),
)
def test_round_trip_preserves_generated_subtitles(cues, line_ending, is_webvtt, data):
    text = "WEBVTT\n\n" * is_webvtt + "\n\n".join(CUE + cue for cue in cues)
    original = text.replace("\n", line_ending).encode()
    assert translate_document("a.srt", original, lambda source: source) == original
    assert translate_document("a.srt", original, to_uppercase).decode() == original.decode().upper()
    if is_webvtt:  # SubRip cannot escape text that resembles a tag
        assert_targets_round_trip("a.vtt", original, data.draw)
