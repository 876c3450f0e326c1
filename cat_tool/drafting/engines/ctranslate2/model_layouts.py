"""Converts the supported model distribution layouts to the layout that `NeuralEngine` loads."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import yaml
from sentencepiece import SentencePieceProcessor

from cat_tool.core.errors import NotFoundError, UnsupportedFormatError
from cat_tool.core.messages import tr
from cat_tool.drafting.engines.ctranslate2 import checkpoints, conversion
from cat_tool.drafting.engines.ctranslate2.model_validation import (
    read_json,
    validate_declared_languages,
    validate_tokenizers,
)
from cat_tool.drafting.engines.ctranslate2.models import (
    DEFAULT_BEAM_SIZE,
    METADATA_FILENAME,
    create_language_error,
    format_language_pair,
    read_target_labels,
)

_SHARED_TOKENIZER_FILENAMES = ("spiece.model", "sentencepiece.model")
_T5_TARGETS = {"en-de": "German", "en-fr": "French", "en-ro": "Romanian"}
_YAML_ENTRY_END = re.compile(r": \d+\s*$")


def normalize_model_layout(
    directory: Path, name: str, source_lang: str, target_lang: str, output_directory: Path
) -> None:
    """Convert the model in `directory`, and write it to the new `output_directory`.

    The supported layouts are OPUS-MT (Marian or Hugging Face), Argos, T5 and CTranslate2.
    """
    language_pair = format_language_pair(source_lang, target_lang)
    directory = _find_model_root(directory)
    if (directory / METADATA_FILENAME).is_file():  # converted on another computer
        shutil.copytree(directory, output_directory, copy_function=shutil.copyfile)
        return
    output_directory.mkdir()
    _copy_tokenizers(directory, name, output_directory)
    _convert_weights(directory, name, output_directory / "model")
    is_t5 = (directory / "spiece.model").exists()
    prompt = _build_t5_prompt(name, language_pair, output_directory) if is_t5 else []
    labels = read_target_labels(output_directory)
    validate_declared_languages(directory, name, source_lang, target_lang, bool(labels))
    validate_tokenizers(output_directory, name, source_lang, target_lang)
    is_argos = (directory / "metadata.json").exists() and (directory / "model").is_dir()
    target_prefix = read_json(directory / "metadata.json").get("target_prefix")
    appends_eos = is_argos or read_json(output_directory / "model" / "config.json").get(
        "add_source_eos"
    )
    metadata = {
        "name": name,
        "pair": language_pair,
        "prompt": prompt,
        "ending": [] if appends_eos else ["</s>"],
        "labels": labels,
        "beam_size": _read_beam_size(directory),
        "target_prefix": [target_prefix] if target_prefix else [],
        "normalize": (directory / "source.spm").exists(),  # only OPUS-MT has this file
    }
    (output_directory / METADATA_FILENAME).write_text(json.dumps(metadata), "utf-8")


def _find_model_root(directory: Path) -> Path:
    """Return the only entry of `directory` if it is a subdirectory, as is common in archives;
    otherwise return `directory`.
    """
    entries = [path for path in directory.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else directory


def _copy_tokenizers(directory: Path, name: str, output_directory: Path) -> None:
    for filename in ("source.spm", "target.spm"):
        paths = [
            directory / file
            for file in (filename, *_SHARED_TOKENIZER_FILENAMES)
            if (directory / file).is_file()
        ]
        if not paths:
            template = tr(
                "{}: no SentencePiece tokenizer found; select a model directory that contains "
                "source.spm and target.spm, sentencepiece.model or spiece.model"
            )
            raise UnsupportedFormatError(template.format(name))
        shutil.copyfile(paths[0], output_directory / filename)


def _convert_weights(directory: Path, name: str, output_directory: Path) -> None:
    if (directory / "model" / "model.bin").is_file():
        shutil.copytree(directory / "model", output_directory)
    elif (directory / "model.bin").is_file():
        output_directory.mkdir()
        for path in (
            *directory.glob("*vocabulary*"),
            *directory.glob("config.json"),
            directory / "model.bin",
        ):
            shutil.copyfile(path, output_directory / path.name)
    elif (directory / "decoder.yml").is_file():
        _convert_marian_model(directory, output_directory)
    elif any((directory / file).is_file() for file in checkpoints.CHECKPOINT_FILENAMES):
        conversion.convert_model(directory, read_json(directory / "config.json"), output_directory)
    else:
        template = tr("{}: no weights file found; download the model again")
        raise NotFoundError(template.format(name))


def _build_t5_prompt(name: str, language_pair: str, output_directory: Path) -> list[str]:
    if language_pair not in _T5_TARGETS:
        raise create_language_error(name, ", ".join(_T5_TARGETS), language_pair)
    tokenizer = SentencePieceProcessor(model_proto=(output_directory / "source.spm").read_bytes())
    return list(
        tokenizer.encode(f"translate English to {_T5_TARGETS[language_pair]}:", out_type=str)
    )


def _convert_marian_model(directory: Path, output_directory: Path) -> None:
    from ctranslate2.converters import MarianConverter

    config = _read_decoder_config(directory)
    with tempfile.TemporaryDirectory(dir=output_directory.parent) as temporary_directory:
        vocabulary_paths = [
            str(_ensure_yaml_vocabulary(directory / name, Path(temporary_directory, str(index))))
            for index, name in enumerate(config["vocabs"])
        ]
        converter = MarianConverter(str(directory / config["models"][0]), vocabulary_paths)
        converter.convert(str(output_directory), quantization="int8")


def _ensure_yaml_vocabulary(path: Path, output_path: Path) -> Path:
    """Return `path` if it is a YAML vocabulary; otherwise write its tokens as YAML to
    `output_path` and return `output_path`.
    """
    if path.suffix == ".spm":
        tokenizer = SentencePieceProcessor(model_proto=path.read_bytes())
        tokens = tokenizer.id_to_piece(list(range(len(tokenizer))))
    else:
        lines = path.read_text("utf-8").removesuffix("\n").split("\n")
        if _YAML_ENTRY_END.search(lines[0]):
            return path
        tokens = [line.partition("\t")[0] for line in lines]  # a score may follow the tab
    entries = (f"'{token.replace("'", "''")}': {index}\n" for index, token in enumerate(tokens))
    output_path.write_text("".join(entries), "utf-8")
    return output_path


def _read_beam_size(directory: Path) -> int:
    return int(
        _read_decoder_config(directory).get("beam-size")
        or read_json(directory / "generation_config.json").get("num_beams")
        or read_json(directory / "config.json").get("num_beams")
        or DEFAULT_BEAM_SIZE
    )


def _read_decoder_config(directory: Path) -> dict[str, Any]:
    path = directory / "decoder.yml"
    return dict(yaml.safe_load(path.read_bytes())) if path.is_file() else {}
