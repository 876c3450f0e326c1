from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.word_diff import (
    DiffOperation,
    compute_diff,
    find_inserted_spans,
    find_replacements,
)

TEXTS = st.text("ab 1.\u00a0紙😀\n", max_size=30)


@given(TEXTS, TEXTS)
def test_diff_reconstructs_both_texts(old, new):
    chunks = compute_diff(old, new)
    assert (
        "".join(text for operation, text in chunks if operation is not DiffOperation.INSERTED)
        == old
    )
    assert (
        "".join(text for operation, text in chunks if operation is not DiffOperation.DELETED) == new
    )


def test_find_replacements_merges_adjacent_changed_words():
    assert find_replacements("Open the big front cover.", "Open the small rear cover now.") == [
        ("big front", "small rear"),
        ("", "now"),
    ]


def test_diff_compares_unspaced_scripts_by_character():
    assert find_inserted_spans("用紙をセット", "原稿をセット") == [(0, 2)]
