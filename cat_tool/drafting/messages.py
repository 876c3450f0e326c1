"""The records in the engine process's responses. Each `name` is a public JSON key.

Texts are tagged. Spans count the characters of the plain text, without the tags.
"""

from collections.abc import Sequence

from msgspec import UNSET, Struct, UnsetType, field

from cat_engine.drafts import AlignmentPoint, Span

MAX_TEXT_LENGTH = 50_000  # characters


class DraftResult(Struct, frozen=True):
    text: str = field(name="text")
    origin: str = field(name="origin")  # a match origin, or an engine id
    score: int | None = field(default=None, name="score")  # of the match; 101 in context
    model_version: str = field(default="", name="version")
    alignment: Sequence[AlignmentPoint] = field(default=(), name="links")
    low_confidence_spans: Sequence[Span] = field(default=(), name="unsure")
    # Present only if the request had a term or a match from a reference memory.
    uses_references: bool | UnsetType = field(default=UNSET, name="reference_terms")
    is_withheld: bool = field(default=False, name="withheld")  # expected to cost more than typing
    # For MT only: the expected similarity to the final translation, after and before calibration.
    quality: int | UnsetType = field(default=UNSET, name="quality")
    raw_quality: int | UnsetType = field(default=UNSET, name="raw_quality")


class ExampleUnit(Struct, frozen=True):
    id: int = field(name="id")
    source: str = field(name="source")
    target: str = field(name="target")
    origin: str = field(default="", name="origin")


class PhraseTranslation(Struct, frozen=True):
    """One translation of a phrase, with a sample of the units that contain it."""

    target: str = field(name="target")
    unit_count: int = field(name="pairs")
    is_learned: bool = field(name="learned")
    examples: Sequence[ExampleUnit] = field(name="examples")


class DictionaryEntry(Struct, frozen=True):
    source: str = field(name="source")
    targets: Sequence[str] = field(name="targets")


class EngineState(Struct, frozen=True):
    is_ready: bool = field(default=False, name="ready")  # to draft; matches are served earlier
    activity: str = field(default="starting", name="activity")  # or "compiling", "training", ""
    progress: float | None = field(default=None, name="progress")
    model_version: str = field(default="", name="version")  # changes with each rebuild
    unit_count: int = field(default=0, name="pairs")
    learned_unit_count: int = field(default=0, name="lessons")  # since the last build
    warning_message: str = field(default="", name="notice")
