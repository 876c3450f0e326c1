import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.segmentation import (
    Segment,
    assemble_target,
    create_unsplit_segment,
    join_segments,
    segment_text,
    split_segment,
    transfer_targets,
)
from cat_tool.core.tag_validation import InlineCodeInfo, get_display_text, get_tag_error_messages
from cat_tool.core.tagged import Tag, TagKind, extract_tags, serialize_tagged_text, strip_codes

CODE_INFO = {
    7: InlineCodeInfo("tab", separates_words=True),
    8: InlineCodeInfo("code", represents_word=True),
}


def get_segment_sources(text, language="en", **options):
    return [part.source for part in segment_text(text, CODE_INFO, language, **options)]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", " Ask Dr. Lee, e.g. today.  Then go! ", ["Ask Dr. Lee, e.g. today.", "Then go!"]),
        ("en", "2.1. Use ASP.NET here. IV. Done", ["2.1. Use ASP.NET here.", "IV. Done"]),
        ("tr", "15. maddeye bakın.", ["15. maddeye bakın."]),
        ("tr", "Lütfen 15. maddeye bakın. Sonra gel.", ["Lütfen 15. maddeye bakın.", "Sonra gel."]),
        ("de-AT", "Am 3. Oktober kam er. Gut.", ["Am 3. Oktober kam er.", "Gut."]),
        (
            "ja",
            "これはペンです。「はい。」と言った。",
            ["これはペンです。", "「はい。」と言った。"],
        ),
        (
            "th",
            "กรุณาเปิดฝาเครื่องพิมพ์ด้านหลัง และนำกระดาษที่ติดอยู่ออกให้หมด อย่าสัมผัสลูกกลิ้งขณะเครื่องยังร้อน",
            [
                "กรุณาเปิดฝาเครื่องพิมพ์ด้านหลัง และนำกระดาษที่ติดอยู่ออกให้หมด",
                "อย่าสัมผัสลูกกลิ้งขณะเครื่องยังร้อน",
            ],
        ),
        ("th", "สวัสดีครับ ยินดีต้อนรับ", ["สวัสดีครับ", "ยินดีต้อนรับ"]),
        ("th", "แดง เขียว น้ำเงิน 3 สี", ["แดง เขียว น้ำเงิน 3 สี"]),
        ("en", "<1><2>All</2></1> <3/>", ["All"]),
        (
            "en",
            "It ends.<1/> <2>Bold one.</2> An <3>odd</3> one.",
            ["It ends.", "Bold one.", "An <1>odd</1> one."],
        ),
        ("en", "See <1>this. And</1> that.", ["See <1>this.</1>", "<1>And</1> that."]),
        ("en", "Run it. <8/> stops it.", ["Run it.", "<1/> stops it."]),
        ("en", "Name<7/>Date", ["Name", "Date"]),
        ("en", "a)<7/>First", ["a)<1/>First"]),
        ("en", "goes<7/>on", ["goes<1/>on"]),
        ("en", " — <1/>", []),
    ],
)
def test_segment_text_splits_at_sentence_boundaries(language, text, expected):
    assert get_segment_sources(text, language) == expected


def test_segment_text_by_paragraph_returns_one_segment():
    assert get_segment_sources("<1>One. Two.</1> ", by_paragraph=True) == ["One. Two."]


@pytest.mark.parametrize(
    ("text", "source_lang", "targets", "target_lang", "expected"),
    [
        ("One. Two.", "en", ["一。", "二。"], "ja", "一。二。"),
        ("One.  Two.", "en", ["Uno.", None], "es", "Uno.  Two."),
        ("One. Two.", "en", ["หนึ่ง", "สอง"], "th", "หนึ่ง สอง"),
        ("一。二。", "zh", ["One.", "Two."], "en", "One. Two."),
        ("<1>一。</1><2>二。</2>", "zh", ["One.", "Two."], "en", "<1>One.</1> <2>Two.</2>"),
        ("一。<7/>二。", "zh", ["One.", "Two."], "en", "One.<7/>Two."),
        ("一。二。", "zh", ["いち。", "に。"], "ja", "いち。に。"),
    ],
)
def test_assemble_target_uses_target_language_spacing(
    text, source_lang, targets, target_lang, expected
):
    assert (
        assemble_target(segment_text(text, CODE_INFO, source_lang), targets, target_lang)
        == expected
    )


def test_transfer_targets_maps_tags_after_join_and_split():
    first, second = segment_text("An <1>odd</1> one. <2>Bold too.</2>", {}, "en")
    joined = join_segments(first, second)
    target = transfer_targets([first, second], ["Uno <1>raro</1>.", "Negrita."], joined, "es")
    assert (joined.source, target) == (
        "An <1>odd</1> one. <2>Bold too.</2>",
        "Uno <1>raro</1>. <2>Negrita.</2>",
    )
    assert split_segment(joined, len("An odd one. ")) == (first, second)
    assert transfer_targets([joined], [target], first, "es") == "Uno <1>raro</1>. Negrita."


@pytest.mark.parametrize("offset", [0, 4, 5, 99])
def test_split_segment_requires_text_on_both_sides(offset):
    with pytest.raises(InvalidInputError, match="both sides"):
        split_segment(create_unsplit_segment("Word.", {}), offset)


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("<3/><2>b</2> <1>a</1>", []),
        ("<1>a<2>b</2></1>", ["tag <3/> is missing"]),
        ("<1></1><2></2><3/><3/><4/>", ["tag <3/> is repeated", "tag <4/> is not in the source"]),
        ("</1><1><2></2><3/>", ["tag </1> comes before <1>"]),
        ("<1><2></1></2><3/>", ["tag </1> comes before </2>, so the two pairs overlap"]),
    ],
)
def test_tag_error_messages_identify_invalid_tags(target, expected):
    assert get_tag_error_messages("<1>a</1><2>b</2><3/>", target) == expected


def test_display_text_inserts_space_only_for_word_separating_code():
    assert get_display_text("<7/>a<7/>b <7/>c<8/>d", CODE_INFO) == "a b cd"


@st.composite
def generate_tagged_text(draw):
    pieces, open_numbers = ["Start"], []
    symbols = st.sampled_from(
        ["(", "(", ")", ")", "/", " ", ". ", "Word", "on", "。", "<1>", "\\", "!"]
    )
    for number, symbol in enumerate(draw(st.lists(symbols, max_size=25)), 1):
        if symbol == "(":
            open_numbers.append(number)
            pieces.insert(len(pieces) if number > 1 else 0, Tag(number, TagKind.OPEN))
        elif symbol == ")" and open_numbers:
            pieces.append(Tag(open_numbers.pop(), TagKind.CLOSE))
        else:
            pieces.append(Tag(number, TagKind.PLACEHOLDER) if symbol == "/" else symbol)
    return serialize_tagged_text(
        [*pieces, *(Tag(number, TagKind.CLOSE) for number in reversed(open_numbers))]
    )


def assert_lossless(unit, parts):
    stored = [Segment.from_skeleton(part.source, part.skeleton) for part in parts]
    assert stored == parts
    assert assemble_target(stored, [None] * len(parts), "ja") == unit
    for part in parts:
        numbers = list(dict.fromkeys(tag.number for tag in extract_tags(part.source)))
        assert numbers == list(range(1, len(numbers) + 1)) == list(part.tags)
        assert (
            get_tag_error_messages(
                serialize_tagged_text(reversed(extract_tags(part.source))), part.source
            )
            == []
        )
        assert (
            strip_codes(part.source) == strip_codes(part.source).strip()
            or 8 in part.unit_tag_numbers
        )


@given(generate_tagged_text())
def test_segments_are_numbered_nested_and_lossless(unit):
    parts = segment_text(unit, CODE_INFO, "en")
    assert_lossless(unit, parts)
    if len(parts) > 1:
        assert_lossless(unit, [join_segments(*parts[:2]), *parts[2:]])


@given(generate_tagged_text(), st.integers(1, 8))
@example("<1>Start<2><8> Word</8></2></1>", 5)
def test_split_segment_is_lossless_and_inverted_by_join(unit, offset):
    (part,) = segment_text(unit, CODE_INFO, "en", by_paragraph=True)
    assume(any(map(str.isalnum, strip_codes(part.source)[offset:])))
    halves = split_segment(part, offset)
    assert_lossless(unit, list(halves))
    assert join_segments(*halves) == part
