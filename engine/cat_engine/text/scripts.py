"""The scripts that are written without spaces between words."""

# The contents of a `regex` character class. U+30FC, the prolonged sound mark, has no script.
UNSPACED_SCRIPTS = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
)
