import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from tests.filters.round_trip import (
    WORDS,
    assert_targets_round_trip,
    extract_sources,
    to_uppercase,
    translate_document,
)


def translate_html(page, targets, **langs):
    return translate_document("a.html", page.encode(), targets, **langs).decode()


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>one\n  two</p>", ["one two"]),
        ("<p><b><i> All </i></b><p>Next", ["All", "Next"]),
        ("<li>a <a href='x>y'><b>b</b></a> c<!-- d -->e", ["a <1>b</1> ce"]),
        ("R&amp;D &lt;1&gt; AT&T&nbsp;x < y", ["R&D \\<1> AT&T\xa0x < y"]),
        ("<script>a<b</script><style>p{}</style><title>T<b></title>", ["T<b>"]),
        ('Buy <span translate="no">Acme <span>X</span></span>', ["Buy <1/>"]),
        (
            "<img alt=Cat src=c><input type=hidden value=no><input value=Go type=submit>",
            ["Cat", "Go"],
        ),
        ('<meta name="Description" content="About"><meta name="robots" content="all">', ["About"]),
        ("<b>a <i>b</b> c</i> d", ["<1>a <2/>b</1> c<3/> d"]),
        ("<pre>a\n  b</pre>", ["a<1/>b"]),
    ],
)
def test_extract_returns_expected_sources(page, expected):
    assert extract_sources("a.html", page.encode()) == expected


def test_merge_translates_title_of_moved_link():
    page = "<p>\r\n  <a title='Tip' href=x>Settings</a> opens it\r\n<p>Other"
    targets = {"<1>Settings</1> opens it": "A & <1>B</1>", "Tip": "l'aide"}
    expected = "<p>\r\n  A &amp; <a title='l&#x27;aide' href=x>B</a>\r\n<p>Other"
    assert translate_html(page, targets) == expected


def test_merge_updates_lang_and_dir_except_for_other_languages():
    page = '<html lang="en"><p lang=en-GB dir=ltr>Hi <q lang=fr>là</q>'
    output = translate_html(page, {"Hi <1>là</1>": "x <1>là</1>"}, target_lang="ar")
    assert output == '<html dir="rtl" lang="ar"><p lang=ar dir=rtl>x <q lang=fr>là</q>'


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("año", "<meta charset=ISO-8859-1>año".encode("cp1252")),
        ("年", "<meta charset=utf-8>年".encode()),
    ],
)
def test_merge_preserves_encoding_if_target_is_encodable(target, expected):
    assert (
        translate_document("a.html", b"<meta charset=ISO-8859-1>\x93caf\xe9", {"“café": target})
        == expected
    )


def test_merge_declares_utf8_for_non_ascii_target():
    assert re.fullmatch(
        r'<head><meta [^>]*charset=utf-8"/></head>año',
        translate_html("<head></head>a", {"a": "año"}),
    )
    assert translate_html("<p>a", {"a": "año"}) == "\ufeff<p>año"


def test_merge_corrects_mismatched_encoding_declaration():
    output = translate_document(
        "a.html", b"<meta charset=utf-8>el a\xf1o", {"el año": "ñ"}, "es", "gl"
    )
    assert output == "<meta charset=utf-8>ñ".encode()


def test_extract_rejects_file_truncated_inside_tag():
    with pytest.raises(UserError, match=r"a\.html, line 2: .*truncated"):
        extract_sources("a.html", b'<p>a\n<a href="x')


def test_round_trip_preserves_deeply_nested_tags():
    page = "<B>A " * 3000 + "</B>" * 3000
    assert translate_html(page.replace("A", "a"), to_uppercase) == page


MARKUP = st.sampled_from(
    [
        " ",
        "\r\n  ",
        "<B>",
        "</B>",
        "<A HREF='X'>",
        "</A>",
        "<BR>",
        "<P>",
        "<!-- C -->",
        "&#169;",
        "& ",
    ]
)


@given(st.lists(WORDS | MARKUP, max_size=14), st.data())
def test_round_trip_preserves_generated_html(parts, data):
    page = "\ufeff" + "".join(parts)
    assert translate_html(page, lambda source: source) == page
    assert translate_html(page, to_uppercase) == page.upper()
    output = assert_targets_round_trip("a.html", page.encode(), data.draw).decode()
    assert sorted(re.findall("<[^>]*>", output)) == sorted(re.findall("<[^>]*>", page))
