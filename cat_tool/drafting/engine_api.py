"""The interface between the pipeline and an MT engine. docs/plugins.md has an example.

Spans are `(start, end)` character offsets into the text without its inline codes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, Flag, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from cat_engine.drafts import AlignmentPoint, Pair, Span
from cat_tool.core.cancellation import CancellationToken

if TYPE_CHECKING:
    from msgspec import Struct

    from cat_engine.engine import Engine


class Capability(Flag):
    """The request fields that an engine uses. The pipeline leaves unused fields empty."""

    NONE = 0
    TERMS = auto()
    MATCHES = auto()
    CONTEXT = auto()
    PREFIX = auto()
    DICTIONARY = auto()
    BASE_DRAFT = auto()
    INLINE_CODES = auto()  # `source` and the result's `text` are tagged text
    ALIGNMENT = auto()  # the result has an `alignment`


class LanguagePair(NamedTuple):
    source: str
    target: str


class TermKind(Enum):
    REQUIRED = auto()
    PREFERRED = auto()
    FORBIDDEN = auto()


class TermConstraint(NamedTuple):
    span: Span
    target: str
    kind: TermKind
    is_inflected: bool = False  # the source has an inflected form, so the target may too


class FuzzyMatch(NamedTuple):
    source: str
    target: str
    score: int


class DocumentContext(NamedTuple):
    previous_source: str = ""
    previous_target: str = ""  # the exact match of `previous_source`, if there is one


class BaseDraft(NamedTuple):
    """The base engine's translation of the source, which the phrase-based engine adapts."""

    text: str
    weight: float


EMPTY_CONTEXT = DocumentContext()


@dataclass(frozen=True, slots=True, kw_only=True)
class TranslationRequest:
    source: str
    language_pair: LanguagePair
    terms: Sequence[TermConstraint] = ()
    dictionary_entries: Sequence[TermConstraint] = ()
    matches: Sequence[FuzzyMatch] = ()
    context: DocumentContext = EMPTY_CONTEXT
    target_prefix: str = ""  # may end inside a word; the result keeps at least its whole words
    is_completion: bool = False  # the user is waiting, even if `target_prefix` is empty
    base_draft: BaseDraft | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class TranslationResult:
    text: str  # empty if the engine cannot translate the source
    engine_id: str = ""  # set by the pipeline
    model_version: str = ""
    alignment: Sequence[AlignmentPoint] = ()
    low_confidence_spans: Sequence[Span] = ()
    alternatives: Sequence[str] = ()  # the rest of the n-best list, best first, as plain text


class MTEngine(Protocol):
    """An MT engine. Each instance is created, called and released on one thread."""

    @property
    def capabilities(self) -> Capability: ...

    def translate_segment(
        self, request: TranslationRequest, cancellation: CancellationToken
    ) -> TranslationResult:
        """Translate `request.source`, or raise `UserError` if the engine is unusable.

        Raise `CancelledError` once `cancellation` is set.
        """

    def release_resources(self) -> None: ...


@runtime_checkable
class AdaptiveEngine(MTEngine, Protocol):
    """An engine that receives the memory's change log. Its update methods must be idempotent."""

    def learn_units(self, units: Sequence[Pair]) -> None:
        """Learn `units`. Each replaces any earlier unit with the same `id`."""

    def forget_units(self, unit_ids: Sequence[int]) -> None: ...


@runtime_checkable
class WordTranslator(Protocol):
    """Optional interface: word translations improve alignment while the memory is small."""

    def translate_words(self, words: Sequence[str]) -> Sequence[str]: ...


@runtime_checkable
class BatchTranslator(Protocol):
    """Optional interface for an engine that has higher throughput on batches of sources."""

    def prefetch_translations(
        self, sources: Sequence[str], cancellation: CancellationToken
    ) -> None:
        """Translate and cache the plain `sources`, which `translate_segment` receives next."""


@dataclass(frozen=True, slots=True, kw_only=True)
class EngineSettings:
    language_pair: LanguagePair
    model_path: str = ""
    dictionary_path: str = ""
    options: Any = None  # an instance of the factory's `options_type`


@dataclass(frozen=True, slots=True, kw_only=True)
class EngineServices:
    memory_directory: Path
    find_dictionary_entries: Callable[[str], Sequence[TermConstraint]]
    get_phrase_model: Callable[[], Engine]  # not thread-safe: for the adaptation stage only


@dataclass(frozen=True, slots=True, kw_only=True)
class EngineFactory:
    """The object that an entry point in the group `cat_tool.engines` refers to."""

    engine_id: str  # equal to the entry point's name; stored as the origin of drafts
    display_name: str
    create_engine: Callable[[EngineSettings, EngineServices], MTEngine]
    description: str = ""
    # Returns the name of the model that would be used, or raises `UserError`.
    check_availability: Callable[[EngineSettings], str] = lambda _: ""
    options_type: type[Struct] | None = None
    timeout_seconds: float = 60
    base_draft_weight: float = 5.0  # against the memory's phrases; 1 suits a rule-based engine
    is_pretrained: bool = True  # its drafts are usable with an empty memory
    accepts_model: bool = False
    accepts_dictionary: bool = False
    requires_dictionary: bool = False
