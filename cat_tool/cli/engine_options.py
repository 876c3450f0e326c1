"""Command-line options that select and configure the MT engine."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import click
from msgspec.structs import replace

from cat_tool.cli.llm_options import LLM_ENGINE_ID, LLM_OPTIONS, build_llm_options
from cat_tool.cli.terminal import PATH_TYPE, print_message, show_progress_bar
from cat_tool.core.errors import UserError, format_error
from cat_tool.drafting.registry import (
    DEFAULT_ENGINE_ID,
    NO_ENGINE_ID,
    get_factory,
    list_engine_ids,
    list_factories,
)
from cat_tool.drafting.settings import (
    DEFAULT_MIN_QUALITY,
    EngineSelection,
    PipelineConfig,
    list_option_names,
)


class _EngineChoice(click.Choice[str]):
    """A choice of engine ids that scans entry points only when `--engine` or `--help` is given."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        return list_engine_ids()


class _MatchThreshold(click.IntRange):
    """An integer in the range, or "auto"."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if value == "auto" else super().convert(value, param, ctx)


def add_engine_options[Command: Callable[..., None]](command: Command) -> Command:
    """Decorate `command` with a click option for each field of `EngineOptions`."""
    for option in (
        click.option(
            "--min-quality",
            type=click.IntRange(0, 100),
            help=f"Withhold an MT draft whose expected quality is lower [{DEFAULT_MIN_QUALITY}].",
        ),
        click.option(
            "--min-match",
            type=_MatchThreshold(0, 100),
            metavar="N|auto",
            help="A fuzzy match from N% up replaces MT; auto chooses by expected effort [auto].",
        ),
        *LLM_OPTIONS,
        click.option("--dictionary", type=PATH_TYPE, help="A FreeDict dictionary or a glossary."),
        click.option(
            "--download",
            is_flag=True,
            help="Download the model from the Hugging Face hub; OPUS-MT unless --model is given.",
        ),
        click.option(
            "--model",
            metavar="FOLDER",
            help="A neural model: OPUS-MT, Argos or CTranslate2. With --download, its hub name.",
        ),
        click.option(
            "--engine-option",
            "engine_options",
            metavar="NAME=VALUE",
            multiple=True,
            help="A setting of an engine plug-in.",
        ),
        click.option(
            "--engine",
            type=_EngineChoice(),
            help=f"The MT engine; none for matches only [{DEFAULT_ENGINE_ID}].",
        ),
    ):
        command = option(command)
    return command


class EngineOptions(NamedTuple):
    """The parsed engine options; field names equal the click parameter names."""

    engine: str | None
    model: str | None
    download: bool
    dictionary: Path | None
    engine_options: Sequence[str]
    llm_url: str | None = None
    llm_model: str | None = None
    llm_instructions: str | None = None
    llm_allow_remote: bool = False
    min_quality: int | None = None
    min_match: int | Literal["auto"] | None = None

    def update_selection(self, stored: EngineSelection, *languages: str) -> EngineSelection:
        """Return `stored` with the engine and the thresholds that the options give, if any."""
        selects_engine = any(self._replace(min_quality=None, min_match=None))
        min_match = stored.min_match_score if self.min_match is None else self.min_match
        return replace(
            self.resolve_selection(*languages) if selects_engine else stored,
            min_quality=stored.min_quality if self.min_quality is None else self.min_quality,
            min_match_score=None if min_match == "auto" else min_match,
        )

    def create_pipeline_config(self, memory_directory: Path) -> PipelineConfig:
        from translations_db.memory.reader import SQLiteMemoryReader

        with SQLiteMemoryReader(memory_directory) as reader:
            languages = reader.source_lang, reader.target_lang
        return PipelineConfig(
            memory_directory, (), self.update_selection(EngineSelection(), *languages)
        )

    def resolve_selection(self, *languages: str) -> EngineSelection:
        """Return the engine selection for `languages`, importing any model or dictionary.

        If the import fails, print the error and return the default, phrase-based selection.
        """
        has_model = bool(self.model or self.download)
        engine_id = self.engine or (LLM_ENGINE_ID if self.llm_url else DEFAULT_ENGINE_ID)
        if has_model and not get_factory(engine_id).accepts_model:
            engine_id = next(
                (factory.engine_id for factory in list_factories() if factory.accepts_model), ""
            )
            if self.engine:
                raise click.UsageError(f"--model and --download require --engine {engine_id}")
        llm_options = build_llm_options(
            engine_id, self.llm_url, self.llm_model, self.llm_instructions, self.llm_allow_remote
        )
        selection = EngineSelection(
            engine_id, options=self._parse_engine_options(engine_id) | llm_options
        )
        if not (has_model or self.dictionary):
            return selection
        if engine_id == NO_ENGINE_ID:
            raise click.UsageError("--dictionary cannot be used with --engine none")
        try:
            return self._import_resources(selection, *languages)
        except (UserError, OSError) as error:
            print_message(f"{format_error(error)}. Falling back to the phrase-based engine.")
            return EngineSelection()

    def _parse_engine_options(self, engine_id: str) -> dict[str, str]:
        options = {}
        for option in self.engine_options:
            name, separator, value = option.partition("=")
            names = list_option_names(get_factory(engine_id))
            if not separator or name not in names:
                expected = ", ".join(f"{name}=VALUE" for name in names) or "no option"
                raise click.UsageError(f"--engine-option {option}: {engine_id} expects {expected}")
            options[name] = value
        return options

    def _import_resources(
        self, selection: EngineSelection, source_lang: str, target_lang: str
    ) -> EngineSelection:
        from cat_tool.services.training import model_installation as resources

        with show_progress_bar() as progress:
            if self.download:
                model_name = self.model or resources.suggest_model_name(source_lang, target_lang)
                directory = resources.download_model(model_name, source_lang, target_lang, progress)
                selection = replace(selection, model_path=str(directory))
            elif self.model:
                directory = resources.add_model(
                    Path(self.model), source_lang, target_lang, progress
                )
                selection = replace(selection, model_path=str(directory))
            if self.dictionary:
                index_path = resources.add_dictionary(
                    self.dictionary, source_lang, target_lang, progress
                )
                selection = replace(selection, dictionary_path=str(index_path))
        return selection
