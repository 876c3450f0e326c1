import re
import zlib

from hypothesis import given, settings
from hypothesis import strategies as st

from translations_db.normalization import compute_checksum

FORMAT_1_PATTERN = re.compile(r"(?<!\\)\\*</?[0-9]{1,6}/?>")


@settings(derandomize=True)
@given(st.from_regex(r"(\\{0,2}</?[019]{0,7}/?>a?){1,4}", fullmatch=True))
def test_checksum_matches_format_1(text):
    assert compute_checksum(text) == zlib.crc32(FORMAT_1_PATTERN.sub("", text).encode())
