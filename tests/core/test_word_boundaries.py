import pytest

from cat_tool.core.tagged import parse_tagged_text
from cat_tool.core.word_boundaries import find_word_separators
from translations_db.records.project import InlineCodeInfo

CODE_INFO = {1: InlineCodeInfo("bookmark"), 2: InlineCodeInfo("tab", separates_words=True)}


@pytest.mark.parametrize(
    ("tagged_text", "code_info", "expected"),
    [
        ("Win<1/>dows", CODE_INFO, []),
        ("one<1/><2/>two", CODE_INFO, [[2]]),
        ("one <2/>two<2/>", CODE_INFO, []),
        ("one<1/><2/>two", None, [[1, 2]]),
        ("note<1/>.", None, []),
    ],
)
def test_find_word_separators_uses_code_info_when_available(tagged_text, code_info, expected):
    assert list(find_word_separators(parse_tagged_text(tagged_text), code_info)) == expected
