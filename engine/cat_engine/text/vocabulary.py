"""Word ids and word features. Both languages share the ids, so a copied word has one id."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex

from cat_engine.kernels import Ints, Records, compile_kernel
from cat_engine.text.tokens import Token, TokenKind, strip_accents

# The first ids are the literal classes of `TokenKind`; then the sentence boundaries.
LITERAL_COUNT = int(TokenKind.WORD)
BEGIN, END, UNKNOWN = range(LITERAL_COUNT, LITERAL_COUNT + 3)
RESERVED = [f" {number}" for number in range(UNKNOWN + 1)]  # not valid tokens; sort first
PUNCTUATION = int(TokenKind.MARK)
UNSPACED = int(TokenKind.UNSPACED)

SOURCE, TARGET = range(2)
UNRANKED = 2**30
MAX_LETTERS = 12
STEM_LENGTH = 5
# The field names are part of the model format.
WORD_FEATURES = np.dtype(
    [
        ("bigrams", "i8"),  # a bit set of hashed character bigrams
        ("stem", "i4"),  # a hash of the first letters
        ("ending", "i4"),  # and of the last two
        ("rank", "i4", 2),  # by frequency in the source and target training text
        ("content", "f4", 2),  # per side: 0 for a function word, 1 for a content word
        ("letters", "i2", MAX_LETTERS),
        ("length", "i2"),
        ("kind", "i1"),
        ("encloses", "i1"),  # a bracket or a quotation mark
    ]
)
_ENCLOSING = regex.compile(r"[\p{Ps}\p{Pe}\p{Quotation_Mark}]")


def normalize_source_token(token: Token) -> str:
    """Return `normalize_target_token(token)` with curly apostrophes replaced by straight ones.

    The apostrophe style is significant only in the output.
    """
    return normalize_target_token(token).replace("’", "'")


def normalize_target_token(token: Token) -> str:
    """Lowercase `token` and compose its accents (NFC)."""
    return unicodedata.normalize("NFC", token.text.lower())


class Vocabulary:
    """The training words in sorted order, followed by the words added after training."""

    def __init__(self, words: list[str], word_features: Records) -> None:
        self.words = words
        self.trained_size = len(words)
        self.word_features = word_features
        self._ids = dict(zip(words, range(len(words)), strict=True))

    @classmethod
    def from_kinds(cls, kinds: dict[str, TokenKind]) -> Vocabulary:
        kinds = {
            word: TokenKind(min(word_id, LITERAL_COUNT)) for word_id, word in enumerate(RESERVED)
        } | kinds
        words = RESERVED + sorted(kinds.keys() - RESERVED)
        return cls(words, compute_word_features(words, [kinds[word] for word in words]))

    def find_word_id(self, word: str) -> int | None:
        return self._ids.get(word)

    def encode_words(self, words: Sequence[str], kinds: Sequence[int]) -> Ints:
        """Return the ids of `words`, adding unknown words with their token `kinds`.

        Adding words may reallocate `word_features`.
        """
        new_words = {
            word: kind for word, kind in zip(words, kinds, strict=True) if word not in self._ids
        }
        if new_words:
            first, last = len(self.words), len(self.words) + len(new_words)
            if last > len(self.word_features):
                self.word_features = np.concatenate(
                    (self.word_features, np.zeros(last // 4 + len(new_words), WORD_FEATURES))
                )
            self.word_features[first:last] = compute_word_features(
                list(new_words), list(new_words.values())
            )
            self._ids.update(zip(new_words, range(first, last), strict=True))
            self.words += new_words
        return np.array([self._ids[word] for word in words], np.int32)

    def set_frequencies(self, side: int, text: Ints) -> None:
        """Set the frequency ranks and content scores of `side` from the word ids in `text`."""
        counts = np.bincount(text, minlength=len(self.word_features))
        ranks = np.argsort(np.argsort(-counts, kind="stable"))
        self.word_features["rank"][:, side] = np.where(counts > 0, ranks, UNRANKED)
        rarity = (np.log10((len(text) + 100) / (counts + 1)) - 2.3) / 1.2
        content = self.word_features["content"][:, side]
        content[:] = np.maximum(content, np.minimum(rarity, 1)) * (
            self.word_features["kind"] != PUNCTUATION
        )

    def mask_literals(self, ids: Ints) -> Ints:
        """Replace each literal in `ids` with its class id, so that all numbers share statistics."""
        kinds = self.word_features["kind"][ids]
        return np.where(kinds < LITERAL_COUNT, kinds, ids).astype(np.int32)


def compute_word_features(words: list[str], kinds: Sequence[int]) -> Records:
    unaccented = list(map(strip_accents, words))
    letters = _to_code_points(unaccented, MAX_LETTERS)
    bigram_bits = (letters[:, :-1] * 31 + letters[:, 1:] * 17) % 61
    word_features = np.zeros(len(words), WORD_FEATURES)
    word_features["bigrams"] = np.bitwise_or.reduce((letters[:, :-1] > 0) << bigram_bits, axis=1)
    word_features["stem"] = _hash_letters(letters[:, :STEM_LENGTH])
    word_features["ending"] = _hash_letters(_to_code_points([word[-2:] for word in words], 2))
    word_features["letters"] = letters
    word_features["length"] = [min(len(word), 255) for word in unaccented]
    word_features["kind"] = kinds
    word_features["rank"] = UNRANKED
    # Prior before frequencies are known: short words are function words.
    scaled_lengths = word_features["length"] * np.where(word_features["kind"] == UNSPACED, 2.5, 1)
    word_features["content"] = (
        np.clip((scaled_lengths - 2) / 4, 0, 1) * (word_features["kind"] != PUNCTUATION)
    )[:, None]
    word_features["encloses"] = [len(word) == 1 and bool(_ENCLOSING.match(word)) for word in words]
    return word_features


def _to_code_points(words: list[str], width: int) -> np.ndarray:
    return np.array(words, f"U{width}").view(np.int32).reshape(-1, width).astype(np.int64)


def _hash_letters(letters: np.ndarray) -> np.ndarray:
    return np.asarray(letters @ 1_000_003 ** np.arange(letters.shape[1]) % (2**31 - 1))


@compile_kernel
def has_same_stem(word_features: Records, word: int, other_word: int) -> bool:
    """Return whether `word` and `other_word` are probably inflections of one lemma.

    The heuristic uses the length of their common prefix in `word_features`.
    """
    first, second = word_features[word], word_features[other_word]
    shorter, longer = min(first.length, second.length), max(first.length, second.length)
    prefix_length = 0
    while (
        prefix_length < min(shorter, MAX_LETTERS)
        and first.letters[prefix_length] == second.letters[prefix_length]
    ):
        prefix_length += 1
    return bool(
        prefix_length >= min(longer, 3)
        and prefix_length >= min(max(longer - 3, shorter - 2), MAX_LETTERS)
    )
