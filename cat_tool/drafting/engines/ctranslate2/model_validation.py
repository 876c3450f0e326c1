"""Rejects a loadable model with the wrong languages or a mismatched vocabulary."""

import json
import re
from pathlib import Path
from typing import Any

import regex
from sentencepiece import SentencePieceProcessor

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.languages import (
    get_language_name,
    get_primary_language,
    get_script,
    parse_language_code,
)
from cat_tool.core.messages import tr
from cat_tool.drafting.engines.ctranslate2.models import (
    create_language_error,
    format_language_pair,
    read_vocabulary,
)

# A joint vocabulary omits rare pieces, so only the most frequent ones are compared.
_FREQUENT_PIECE_COUNT = 2000
_MIN_COVERAGE = 0.7
_MIN_SCRIPT_FRACTION = 0.001  # low, because one tokenizer can serve a hundred languages
_UNICODE_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Hiragana", "Kore": "Hangul"}
_WORD_PIECE = regex.compile(r"▁?[\p{L}\p{M}]{2,}")
_NAME_LANGUAGES = re.compile(r"opus-(?:mt|tatoeba)-(?:tc-\w+-)?([a-z]{2,3})-([a-z]{2,3})\b")
_URL_LANGUAGES = re.compile(r"-MT-models/([\w+]+)-([\w+]+)/")


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def validate_declared_languages(
    directory: Path, name: str, source_lang: str, target_lang: str, has_labels: bool
) -> None:
    """Raise if `directory` declares languages other than `source_lang` and `target_lang`.

    Skip the target language check if `has_labels` is true.
    """
    sources, targets = _read_declared_languages(directory, name)
    if _excludes_language(sources, source_lang) or (
        not has_labels and _excludes_language(targets, target_lang)
    ):
        language_pair = format_language_pair(source_lang, target_lang)
        raise create_language_error(name, f"{sources}-{targets}", language_pair)


def validate_tokenizers(directory: Path, name: str, source_lang: str, target_lang: str) -> None:
    """Raise `InvalidInputError` if a tokenizer in `directory` does not match the model's
    vocabulary or its language, `source_lang` or `target_lang`.
    """
    for side, language in ("source", source_lang), ("target", target_lang):
        tokenizer = SentencePieceProcessor(model_proto=(directory / f"{side}.spm").read_bytes())
        pieces = tokenizer.id_to_piece(list(range(len(tokenizer))))
        frequent_pieces = set(pieces[:_FREQUENT_PIECE_COUNT])
        known_pieces = frequent_pieces.intersection(read_vocabulary(directory, side))
        if (coverage := len(known_pieces) / len(frequent_pieces)) < _MIN_COVERAGE:
            template = tr(
                "{}: the vocabulary has only {}% of the pieces in {}.spm, so the drafts would be "
                "nonsense; use the publisher's original zip file or another model"
            )
            raise InvalidInputError(template.format(name, round(100 * coverage), side))
        if not _covers_script(pieces, language):
            template = tr("{}: {}.spm has no words in the script of {}; select a model for {}")
            language_pair = format_language_pair(source_lang, target_lang)
            raise InvalidInputError(
                template.format(name, side, get_language_name(language), language_pair)
            )


def _covers_script(pieces: list[str], language: str) -> bool:
    script = get_script(language)
    try:
        pattern = regex.compile(rf"\p{{Script={_UNICODE_SCRIPTS.get(script, script)}}}")
    except regex.error:  # an ISO 15924 variant that is not a Unicode script
        return True
    words = [piece for piece in pieces if _WORD_PIECE.fullmatch(piece)]
    return sum(bool(pattern.search(word)) for word in words) >= _MIN_SCRIPT_FRACTION * len(words)


def _read_declared_languages(directory: Path, name: str) -> tuple[str, str]:
    """Return the source and target language codes declared in `directory` or in `name`. An
    unknown code is ""; multiple codes are joined by "+".
    """
    argos = read_json(directory / "metadata.json")
    tokenizer = read_json(directory / "tokenizer_config.json")
    readme_path = directory / "README.md"  # an OPUS-MT zip names its languages nowhere else
    readme = readme_path.read_text("utf-8", "replace") if readme_path.is_file() else ""
    match = _URL_LANGUAGES.search(readme) or _NAME_LANGUAGES.search(name)
    return (
        argos.get("from_code") or tokenizer.get("source_lang") or (match[1] if match else ""),
        argos.get("to_code") or tokenizer.get("target_lang") or (match[2] if match else ""),
    )


def _excludes_language(declared: str, requested: str) -> bool:
    """Return whether each code in `declared` is a two-letter language other than `requested`.

    A longer code is often a language family, such as `roa`, and is inconclusive.
    """
    return all(
        parse_language_code(code)
        and len(get_primary_language(code)) == 2
        and get_primary_language(code) != get_primary_language(requested)
        for code in declared.split("+")
    )
