"""The engine's input and output types. Spans are half-open ranges of character offsets."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

Span = tuple[int, int]
WordTranslations = Mapping[str, str]  # lowercase source word -> the base engine's translation
NO_WORD_TRANSLATIONS: WordTranslations = MappingProxyType({})


class EngineError(Exception):
    """A model file is missing, corrupt or in another format version; rebuild the model."""


class Pair(NamedTuple):
    """A translation unit."""

    id: int
    source: str
    target: str
    background: bool = False  # public corpus text, weighted below the user's units
    draft: str = ""  # the base draft that `target` corrects, if any


class AlignmentPoint(NamedTuple):
    source: Span
    target: Span


class PhraseConstraint(NamedTuple):
    """A termbase or dictionary translation of the `source` span."""

    source: Span
    target: str
    inflected: bool = False  # the source is inflected, so `target` may be too


class DecoderConstraints(NamedTuple):
    terms: Sequence[PhraseConstraint] = ()  # hard constraints
    dictionary: Sequence[PhraseConstraint] = ()  # fallback translation options
    base_draft: str = ""  # another engine's translation of the whole source
    base_draft_weight: float = 1.0  # 1 suits a rule-based engine


class Draft(NamedTuple):
    text: str
    alignment: Sequence[AlignmentPoint] = ()
    low_confidence_spans: Sequence[Span] = ()


class PhraseTranslation(NamedTuple):
    """A translation of a source phrase, with its evidence in the memory."""

    target: str
    pairs: int  # unit count, estimated from a sample for frequent phrases
    examples: Sequence[int]  # a few unit ids, newest first
    learned: bool  # whether an adaptation unit has it
