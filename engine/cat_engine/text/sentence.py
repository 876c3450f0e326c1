"""A tokenized sentence with its word ids, and its division into decodable chunks."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cat_engine.kernels import Ints, Records
from cat_engine.text.corpus import MAX_WORDS, create_tokens
from cat_engine.text.shapes import compute_shapes
from cat_engine.text.tokens import Token, TokenKind, tokenize_text
from cat_engine.text.vocabulary import Vocabulary

_TERMINATORS = frozenset(".!?。！？;；")


class Sentence(NamedTuple):
    text: str
    tokens: list[Token]
    keys: list[str]
    ids: Ints
    shapes: list[int]

    def slice_tokens(self, span: slice) -> Sentence:
        return Sentence(
            self.text, self.tokens[span], self.keys[span], self.ids[span], self.shapes[span]
        )

    def to_records(self) -> Records:
        return create_tokens(self.ids, self.shapes)


def encode_sentence(text: str, key: Callable[[Token], str], vocabulary: Vocabulary) -> Sentence:
    return encode_tokens(text, tokenize_text(text), key, vocabulary)


def encode_tokens(
    text: str, tokens: list[Token], key: Callable[[Token], str], vocabulary: Vocabulary
) -> Sentence:
    keys = list(map(key, tokens))
    ids = vocabulary.encode_words(keys, [token.kind for token in tokens])
    return Sentence(text, tokens, keys, ids, compute_shapes(text, tokens))


def split_into_chunks(sentence: Sentence, protected_positions: set[int]) -> Iterator[Sentence]:
    """Yield chunks of at most MAX_WORDS, split after a terminator or else other punctuation.

    A chunk starts at one of `protected_positions` only if there is no alternative.
    """

    def rank_boundary(boundary: int) -> tuple[bool, bool, bool, int]:
        last = sentence.tokens[boundary - 1]
        return (
            boundary not in protected_positions,
            last.text in _TERMINATORS,
            last.kind is TokenKind.MARK,
            boundary,
        )

    start = 0
    while len(sentence.tokens) - start > MAX_WORDS:
        boundary = max(range(start + MAX_WORDS // 3, start + MAX_WORDS + 1), key=rank_boundary)
        yield sentence.slice_tokens(slice(start, boundary))
        start = boundary
    if sentence.tokens:
        yield sentence.slice_tokens(slice(start, None)) if start else sentence
