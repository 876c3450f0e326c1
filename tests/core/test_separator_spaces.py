import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.separator_spaces import (
    insert_separator_spaces,
    remove_separator_spaces,
    to_spaced_plain_text,
)
from cat_tool.core.tagged import Tag, TagKind, serialize_tagged_text


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("one<1/>two", "one two"),
        ("Stop.<1/><2>Go</2>", "Stop. Go"),
        ("note<1/>.", "note."),
        ("one <1/>two", "one two"),
        ("un<1>do</1>ne", "undone"),
        ("一<1/>二", "一二"),
    ],
)
def test_word_separating_placeholder_becomes_space(tagged, expected):
    assert to_spaced_plain_text(tagged) == expected


def test_to_unspaced_span_excludes_removed_spaces():
    target = remove_separator_spaces(
        "uno <1/>dos tres", insert_separator_spaces("one<1/>two three")
    )
    assert target.text == "uno<1/>dos tres"
    assert [target.to_unspaced_span(span) for span in [(0, 3), (4, 7), (8, 12)]] == [
        (0, 3),
        (3, 6),
        (7, 11),
    ]


@given(st.lists(st.text("ab .\\", max_size=3) | st.sampled_from(TagKind), max_size=10))
def test_space_insertion_and_removal_round_trip(pieces):
    source = serialize_tagged_text(
        piece if isinstance(piece, str) else Tag(number, piece)
        for number, piece in enumerate(pieces, 1)
    )
    assert (
        remove_separator_spaces(
            insert_separator_spaces(source).text, insert_separator_spaces(source)
        ).text
        == source
    )
