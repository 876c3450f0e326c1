"""Token shapes: a case class and the class of the preceding space, packed into one integer."""

from collections.abc import Sequence

from cat_engine.kernels import inline_kernel
from cat_engine.text.tokens import Token

LOWER, TITLE, UPPER, MIXED = range(4)
SPACES = ("", " ", "\u00a0", "\u202f")
JOINED, SPACED = range(2)
CLASS_COUNT = 4  # of case, and of spacing
LEARNED_TERM_FLAG = 16  # on an adaptation source word: its translation is a learned term
CORRECTED_FLAG = 32  # its translation was not in the draft
UNCERTAIN_FLAG = 64  # its alignment is unreliable
INSERTED_FLAG = 16  # on an adaptation target word: the draft had it fewer times

_SPACING_CLASSES = {space: number for number, space in enumerate(SPACES)}


def compute_shapes(text: str, tokens: Sequence[Token]) -> list[int]:
    shapes, position = [], 0
    for token in tokens:
        spacing = _SPACING_CLASSES.get(text[position : token.start], SPACED)
        shapes.append(classify_case(token.text) + CLASS_COUNT * spacing)
        position = token.end
    return shapes


def classify_case(word: str) -> int:
    if word == word.lower():
        return LOWER
    if word[1:] == word[1:].lower():
        return TITLE
    return UPPER if word == word.upper() else MIXED


@inline_kernel
def get_case(shape: int) -> int:
    return shape % CLASS_COUNT


@inline_kernel
def get_spacing(shape: int) -> int:
    return shape // CLASS_COUNT % CLASS_COUNT
