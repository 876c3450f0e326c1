"""Locates the installed neural models, each converted for one language pair."""

import json
from pathlib import Path
from typing import NamedTuple

from cat_tool.core.errors import EngineUnavailableError, InvalidInputError
from cat_tool.core.languages import get_primary_language
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import get_data_directory
from cat_tool.drafting.engines.ctranslate2.model_labels import LABEL_PATTERN, select_target_label

METADATA_FILENAME = "model.json"
DEFAULT_BEAM_SIZE = 4  # of OPUS-MT, Argos and T5


class NeuralModel(NamedTuple):
    """A converted model: `directory` has `model/`, `source.spm`, `target.spm` and `model.json`."""

    directory: Path
    name: str
    language_pair: str
    prefix_tokens: list[str]  # prepended to each source; `suffix_tokens` are appended
    suffix_tokens: list[str]
    beam_size: int = DEFAULT_BEAM_SIZE
    target_prefix_tokens: tuple[str, ...] = ()  # forced at the start of each hypothesis
    normalizes_punctuation: bool = False


def format_language_pair(source_lang: str, target_lang: str) -> str:
    return f"{get_primary_language(source_lang)}-{get_primary_language(target_lang)}"


def get_models_directory(source_lang: str, target_lang: str) -> Path:
    return get_data_directory("models", format_language_pair(source_lang, target_lang))


def create_language_error(name: str, actual: str, expected: str) -> InvalidInputError:
    template = tr("{}: the model translates {}; select a model for {}")
    return InvalidInputError(template.format(name, actual, expected))


def read_vocabulary(directory: Path, side: str) -> list[str]:
    """Return the tokens for `side` ("source" or "target") of the converted model in `directory`,
    or [] if it has no vocabulary file.
    """
    model_directory = directory / "model"
    paths = [*model_directory.glob(f"{side}_vocabulary.*"), *model_directory.glob("shared_voc*")]
    if not paths:
        return []
    text = paths[0].read_text("utf-8")
    return list(json.loads(text)) if paths[0].suffix == ".json" else text.split("\n")


def read_target_labels(directory: Path) -> list[str]:
    return list(filter(LABEL_PATTERN.fullmatch, read_vocabulary(directory, "source")))


def find_model(directory: str, source_lang: str, target_lang: str) -> NeuralModel:
    """Return the model in `directory` or, if `directory` is "", the newest model from
    `source_lang` to `target_lang`.
    """
    language_pair = format_language_pair(source_lang, target_lang)
    if not directory:
        metadata_paths = list(
            get_models_directory(source_lang, target_lang).glob(f"[!.]*/{METADATA_FILENAME}")
        )
        if not metadata_paths:
            template = tr(
                "No neural model for {} is installed: select a model directory (--model FOLDER) or "
                "download one (--download)"
            )
            raise EngineUnavailableError(template.format(language_pair))
        directory = str(max(metadata_paths, key=lambda path: path.stat().st_mtime_ns).parent)
    try:
        metadata = json.loads(Path(directory, METADATA_FILENAME).read_bytes())
        model = NeuralModel(
            directory=Path(directory),
            name=metadata["name"],
            language_pair=metadata["pair"],
            prefix_tokens=metadata["prompt"],
            suffix_tokens=metadata["ending"],
            beam_size=int(metadata.get("beam_size", DEFAULT_BEAM_SIZE)),
            target_prefix_tokens=tuple(metadata.get("target_prefix", ())),
            # Release 0.1.0 did not store this key.
            normalizes_punctuation=metadata.get("normalize", "opus" in metadata["name"].lower()),
        )
        labels = metadata.get("labels")
        if labels is None and any(map(LABEL_PATTERN.fullmatch, model.prefix_tokens)):
            labels = read_target_labels(model.directory)  # installed by release 0.1.0
    except (OSError, ValueError, TypeError, KeyError) as error:
        template = tr("{}: the model is missing or corrupt; add it again")
        raise EngineUnavailableError(template.format(directory)) from error
    if model.language_pair != language_pair:
        raise create_language_error(model.name, model.language_pair, language_pair)
    if not labels:
        return model
    # Selected here and not at installation, so that one model serves each script and region.
    if label := select_target_label(labels, target_lang):
        return model._replace(prefix_tokens=[label])
    raise create_language_error(model.name, tr("other languages"), f"{source_lang}-{target_lang}")
