"""Detokenization of recased output, with language-specific punctuation rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cat_engine.drafts import AlignmentPoint, Draft, Span
from cat_engine.kernels import Records
from cat_engine.text.corpus import UNALIGNED
from cat_engine.text.sentence import Sentence
from cat_engine.text.shapes import CLASS_COUNT, LOWER, MIXED, SPACES, TITLE, UPPER
from cat_engine.text.tokens import TokenKind
from cat_engine.text.vocabulary import LITERAL_COUNT

_INVERTED_MARK_LANGUAGES = {"es", "ast"}  # questions and exclamations open with ¿ and ¡
_INVERTED_MARKS = {"?": "¿", "!": "¡"}
_DOTTED_I_LANGUAGES = {"tr", "az"}  # uppercase i is İ
_TERMINATORS = frozenset(".!?")
_CLOSING_QUOTES = {
    "«": "»",
    "“": "”",
    "„": "“",
    '"': '"',
    "「": "」",
    "『": "』",
    "»": "«",
    "”": "”",
}
_QUOTES = frozenset(_CLOSING_QUOTES) | frozenset(_CLOSING_QUOTES.values())


@dataclass(slots=True)
class OutputWord:
    space: str
    text: str
    source: Span | None = None
    is_low_confidence: bool = False


class Detokenizer:
    def __init__(self, language: str, words: list[str], spellings: Mapping[str, str]) -> None:
        self._language = language.replace("_", "-").partition("-")[0].lower()
        self._words, self._spellings = words, spellings

    def render_tokens(self, source: Sentence, target: Records) -> list[OutputWord]:
        words, tokens, previous_position = [], source.tokens, UNALIGNED
        for word, low, high, _, shape in target.tolist():
            space, case = SPACES[shape // CLASS_COUNT % CLASS_COUNT], shape % CLASS_COUNT
            if low == UNALIGNED:
                words.append(OutputWord(space, self._apply_case(self._words[word], case)))
            else:
                text = self._render_aligned_word(source, word, low, case)
                if low == previous_position + 1 and previous_position != UNALIGNED:
                    gap = source.text[tokens[previous_position].end : tokens[low].start]
                    is_copy = (
                        text == tokens[low].text
                        and words[-1].text == tokens[previous_position].text
                    )
                    has_literal = (
                        tokens[low].kind.is_literal or tokens[previous_position].kind.is_literal
                    )
                    if (len(gap) > 1 and space) or (is_copy and has_literal and not gap):
                        space = gap
                words.append(OutputWord(space, text, (tokens[low].start, tokens[high].end)))
            previous_position = high
        return words

    def fix_punctuation(
        self, source: Sentence, words: list[OutputWord], prefix_length: int
    ) -> None:
        """Correct the capitalization, inverted marks and quotes of `words` in place.

        The first `prefix_length` words are excluded.
        """
        if not prefix_length:
            self._capitalize_first_word(source, words)
        if self._language in _INVERTED_MARK_LANGUAGES:
            _insert_inverted_marks(words, prefix_length)
        _pair_quotes(words, prefix_length)
        for previous, word in pairwise(words):
            if previous.text[-1:].isspace() or word.text[:1].isspace():
                word.space = ""

    def _render_aligned_word(self, source: Sentence, word: int, low: int, case: int) -> str:
        source_token = source.tokens[low]
        if word < LITERAL_COUNT:
            return source_token.text
        if word == source.ids[low] and (case == MIXED or source.shapes[low] % CLASS_COUNT >= UPPER):
            return source_token.text
        return self._apply_case(self._words[word], case)

    def _apply_case(self, word: str, case: int) -> str:
        if case == LOWER:
            return word
        if case == UPPER:
            return self._to_uppercase(word)
        title_case = self._to_uppercase(word[:1]) + word[1:]
        return title_case if case == TITLE else self._spellings.get(word, title_case)

    def _to_uppercase(self, text: str) -> str:
        return (text.replace("i", "İ") if self._language in _DOTTED_I_LANGUAGES else text).upper()

    def _capitalize_first_word(self, source: Sentence, words: list[OutputWord]) -> None:
        first_token = next(
            (token for token in source.tokens if token.kind is not TokenKind.MARK), None
        )
        first_word = next((word for word in words if word.text[:1].isalnum()), None)
        if (
            not first_token
            or not first_word
            or first_token.kind is not TokenKind.WORD
            or not first_word.text.islower()
        ):
            return
        is_copy = first_word.source and source.text[slice(*first_word.source)] == first_word.text
        if first_token.text[0].isupper() and not (is_copy and not first_word.text.isalpha()):
            first_word.text = self._apply_case(first_word.text, TITLE)


def _insert_inverted_marks(words: list[OutputWord], prefix_length: int) -> None:
    index = start = 0
    while index < len(words):
        mark = _INVERTED_MARKS.get(words[index].text)
        sentence = words[start:index]
        if (
            mark
            and start >= prefix_length
            and not words[index].space
            and _should_insert_mark(sentence, mark)
        ):
            words.insert(start, OutputWord(sentence[0].space, mark))
            sentence[0].space = ""
            index += 1
        if words[index].text in _TERMINATORS:
            start = index + 1
        index += 1


def _should_insert_mark(sentence: Sequence[OutputWord], mark: str) -> bool:
    has_text = bool(sentence) and sentence[-1].text not in "([«“\"'"
    return has_text and all(word.text != mark for word in sentence)


def _pair_quotes(words: list[OutputWord], prefix_length: int) -> None:
    """Match each closing quote in `words` to its opening quote; phrase pairs may mix quote
    styles.

    The first `prefix_length` words are not changed.
    """
    quotes = [index for index, word in enumerate(words) if word.text in _QUOTES]
    if len(quotes) % 2:
        return
    for opening, closing in zip(quotes[::2], quotes[1::2], strict=True):
        is_nested = (
            closing + 1 < len(words) and words[closing].space and not words[closing + 1].space
        )
        if is_nested and words[closing + 1].text.isalnum():
            return
        if closing >= prefix_length:
            words[closing].text = _CLOSING_QUOTES.get(words[opening].text, words[closing].text)


def assemble_draft(words: Sequence[OutputWord], leading_text: str, trailing_text: str) -> Draft:
    parts, alignment, low_confidence_spans, position = [leading_text], [], [], len(leading_text)
    for word in words:
        parts += word.space, word.text
        span = (position + len(word.space), position + len(word.space) + len(word.text))
        position = span[1]
        if word.source:
            alignment.append(AlignmentPoint(word.source, span))
        if word.is_low_confidence:
            low_confidence_spans.append(span)
    return Draft("".join(parts) + trailing_text, alignment, low_confidence_spans)
