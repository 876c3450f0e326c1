import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from tests.filters.round_trip import (
    WORDS,
    assert_targets_round_trip,
    extract_sources,
    to_uppercase,
    translate_document,
)


def translate_markdown(text, targets):
    return translate_document("a.md", text.encode(), targets).decode()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Title #\n\n> one\n> two\n\n1. item\n\n       code", ["Title", "one two", "item"]),
        ("**All of it**", ["All of it"]),
        (
            "`ls` lists *some* [files](x 'Tip') \\* <http://x>",
            ["<1/> lists <2>some</2> <3>files</3> * <4/>", "Tip"],
        ),
        ("| a | a \\| b |\n|-|-|\n| `x` | c |", ["a", "a | b", "c"]),
        ("```\ncode\n```\n![Cat](c.png)", ["Cat"]),
        ("- [x] Done[^1]\n\n[^1]: Note\n[^2]: Other", ["Done", "Note", "Other"]),
        ("<div title='Tip'>\nIn <b>HTML</b>\n</div>", ["Tip", "In <1>HTML</1>"]),
        ("> <div>\n> In\n> quotes\n> </div>", ["In quotes"]),
        ("So <math><mi>x</mi></math> and $a_b$ cost $5 or $6", ["So <1/> and <2/> cost $5 or $6"]),
        ("---\ntitle: 'It''s'\nlayout: post\n---\nBody", ["It's", "Body"]),
        ("---\rtitle: Old Mac\r---\rBody", ["Old Mac", "Body"]),
        ("---\nNo front matter\n\n---\n", ["No front matter"]),
    ],
)
def test_extract_returns_expected_sources(text, expected):
    assert extract_sources("a.md", text.encode()) == expected


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        ("a", "1. *x* snake_case <b>", r"1\. \*x\* snake_case \<b>"),
        ("## a", "1. C #", r"## 1. C \#"),
        ("a\n===", "# x", "\\# x\n==="),
        ("a\n---", "1. x", "1\\. x\n---"),
        ("a **b**", "<1>y</1> x", "**y** x"),
        ("a **b**", "<1>「語」</1>は", "<strong>「語」</strong>は"),
        ("a _b_", "Haupt<1>menü</1>", "Haupt<em>menü</em>"),
        ("See [docs]\n\n[docs]: x", "¡Ver!<1>guía</1>", "¡Ver\\![guía][docs]\n\n[docs]: x"),
        ("|a|\n|-|", "x|y", "|x\\|y|\n|-|"),
        ("---\ntitle: a\nlang: en\n---\n", "x: y", '---\ntitle: "x: y"\nlang: es\n---\n'),
    ],
)
def test_merge_escapes_target_to_preserve_structure(text, target, expected):
    assert translate_markdown(text, lambda source: target) == expected


def test_extract_rejects_excess_nesting_depth():
    with pytest.raises(UserError, match=r"a\.md, line 3: nesting depth exceeds the limit of 100"):
        extract_sources("a.md", b"a\n\n" + b">" * 5000 + b" deep")


SPANS = st.sampled_from(
    ["{}", "{}", "*{}*", "**{}**", "_{}_", "~~{}~~", "[{}](X)", "![{}](X)", "<B>{}</B>"]
)
INLINE = st.builds(str.format, SPANS, WORDS) | st.sampled_from(["`X`", "\\*", "2 * 3", "&#169;"])
LINE = st.lists(INLINE, min_size=1, max_size=4).map(" ".join)
BLOCKS = st.sampled_from(
    [
        "{}\n{}",
        "# {} {}",
        "- {}\n  {}",
        "> {}\n> {}",
        "{}  \n{}",
        "|{}|{}|\n|-|-|",
        "1.\t{}\n\n\t{}",
        "{} {}\n===",
    ]
)


@settings(max_examples=120)
@given(
    st.lists(st.builds(str.format, BLOCKS, LINE, LINE), min_size=1, max_size=2),
    st.sampled_from(["\n", "\r\n"]),
    st.data(),
)
def test_round_trip_preserves_generated_markdown(blocks, line_ending, data):
    text = "\n\n".join(blocks).replace("\n", line_ending)
    assert translate_markdown(text, lambda source: source) == text
    assert translate_markdown(text, to_uppercase) == text.upper()
    assert_targets_round_trip("a.md", text.encode(), data.draw)


@pytest.mark.parametrize("space", ["\xa0", "\x0b   ", "\u3000\n\xa0"])
@pytest.mark.parametrize("body", ["\nOpen *it*\nnow", "\nOpen *it* now\n==="])
def test_round_trip_preserves_leading_unicode_whitespace_line(space, body):
    assert (
        translate_document("a.md", (space + body).encode(), to_uppercase).decode()
        == (space + body).upper()
    )
