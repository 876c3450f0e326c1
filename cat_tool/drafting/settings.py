"""The selected engine and memories: stored in local project settings, passed to the server."""

import json
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
from msgspec import field

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.drafting.engine_api import EngineFactory, EngineSettings, LanguagePair
from cat_tool.drafting.registry import DEFAULT_ENGINE_ID

DEFAULT_MIN_QUALITY = 39
DEFAULT_MIN_MATCH_SCORE = 75  # from which a match competes with MT, or is the draft without MT


class EngineSelection(msgspec.Struct, frozen=True):
    """The engine that drafts a segment without a match."""

    engine_id: str = field(default=DEFAULT_ENGINE_ID, name="engine")
    model_path: str = field(default="", name="model")  # a directory; empty for the newest
    # An index file; empty for the system dictionary.
    dictionary_path: str = field(default="", name="dictionary")
    options: dict[str, str] = field(default_factory=dict, name="options")
    min_quality: int = field(default=DEFAULT_MIN_QUALITY, name="min_quality")
    # From this score a fuzzy match always replaces MT; None chooses by expected effort.
    min_match_score: int | None = field(default=None, name="min_match")


class PipelineConfig(NamedTuple):
    """The memories and the engine that a `TranslationPipeline` uses."""

    memory_directory: Path
    reference_directories: tuple[Path, ...] = ()  # read-only memories
    selection: EngineSelection = EngineSelection()
    target_lang: str = ""  # the project's, for the region penalty; empty for the memory's

    def to_json(self) -> str:
        selection = msgspec.to_builtins(self.selection)
        references = list(map(str, self.reference_directories))
        return json.dumps([str(self.memory_directory), references, selection, self.target_lang])

    @classmethod
    def from_json(cls, serialized: str) -> Self:
        memory_directory, references, selection, target_lang = json.loads(serialized)
        selection = msgspec.convert(selection, EngineSelection)
        return cls(Path(memory_directory), tuple(map(Path, references)), selection, target_lang)


def list_option_names(factory: EngineFactory) -> tuple[str, ...]:
    return factory.options_type.__struct_encode_fields__ if factory.options_type else ()


def build_engine_settings(
    factory: EngineFactory, selection: EngineSelection, language_pair: LanguagePair
) -> EngineSettings:
    """Convert `selection.options` to `factory.options_type`, or raise `InvalidInputError`."""
    options = None
    if factory.options_type:
        try:
            options = msgspec.convert(selection.options, factory.options_type, strict=False)
        except msgspec.ValidationError as error:
            message = tr("{}: invalid option: {}").format(factory.display_name, str(error))
            raise InvalidInputError(message) from error
    return EngineSettings(
        language_pair=language_pair,
        model_path=selection.model_path,
        dictionary_path=selection.dictionary_path,
        options=options,
    )
