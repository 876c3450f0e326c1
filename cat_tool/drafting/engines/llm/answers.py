"""Extracts the translation from an LLM response, and rejects invalid responses."""

import json
import re
import unicodedata

from rapidfuzz.distance import Indel

from cat_tool.core.language_identification import detect_foreign_language
from cat_tool.core.languages import get_primary_language, is_east_asian, is_unspaced
from cat_tool.drafting.engine_api import TranslationRequest
from cat_tool.drafting.engines.llm.prompt import ANSWER_KEY

_REASONING_START = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]")
_REASONING_END = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]")
_CODE_BLOCK = re.compile(r"```(?:\w*\n)?(.*?)```", re.DOTALL)
_JSON_START = re.compile(rf'\{{\s*"{ANSWER_KEY}"\s*:')
_PREAMBLE = re.compile(
    r"[^:\n]{0,80}\b(?:translat|tradu[cçtz]|übersetz)[^:\n]{0,60}:\**\s*", re.IGNORECASE
)
_NOTE = re.compile(r"\s[(\[](?:note|literally|translat)[^\n]{0,300}\Z", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_QUOTE_PAIRS = (
    ('"', '"'),
    ("“", "”"),
    ("„", "“"),
    ("«", "»"),
    ("「", "」"),
    ("'", "'"),
    ("**", "**"),
)
_QUESTION_MARKS = frozenset("?？؟;\u037e՞፧")  # Japanese and Thai may omit theirs
_MAX_LENGTH_RATIO = 2.5
_EAST_ASIAN_CHARACTER_WEIGHT = 2.5  # in Latin characters
_LENGTH_MARGIN = 25  # characters; the ratio of short texts varies widely
_MIN_COPIED_WORD_COUNT = 4  # names and labels are often left untranslated
_MIN_COPY_SIMILARITY = 0.8


def extract_translation(answer: str, source: str) -> str:
    """Return `answer` without reasoning, commentary and added quotes, or "" if it is ambiguous.

    Markup that also occurs in `source` is content, and is kept.
    """
    if not _REASONING_END.search(source):
        answer = _REASONING_END.split(answer)[-1]
    if _REASONING_START.search(answer) and not _REASONING_START.search(source):
        return ""
    if json_start := _JSON_START.search(answer):
        try:
            answer = json.JSONDecoder(strict=False).raw_decode(answer, json_start.start())[0][
                ANSWER_KEY
            ]
        except ValueError, RecursionError:
            return ""
        if not isinstance(answer, str):
            return ""
    elif "```" not in source and (code_block := _CODE_BLOCK.search(answer)):
        answer = code_block[1]
    answer = _remove_commentary(answer.strip(), source.strip())
    if answer.startswith("{") and "{" not in source:
        return ""
    return "".join(
        character
        for character in _remove_added_quotes(answer, source.strip())
        if unicodedata.category(character) not in ("Cc", "Cs") or character in source
    )


def is_plausible_translation(text: str, request: TranslationRequest) -> bool:
    """Return False if `text` has an implausible length or language for `request`, or copies
    `request.source` or `request.context`.
    """
    source, (source_lang, target_lang) = request.source, request.language_pair
    shorter, longer = sorted(
        [_measure_length(source, source_lang), _measure_length(text, target_lang)]
    )
    if not text or longer > _MAX_LENGTH_RATIO * shorter + _LENGTH_MARGIN:
        return False
    is_question = source.rstrip().endswith(("?", "？", "؟"))
    if is_question and not is_unspaced(target_lang) and _QUESTION_MARKS.isdisjoint(text):
        return False  # the model answered the question
    if text in request.context and request.context.previous_source != source != text:
        return False
    if get_primary_language(source_lang) == get_primary_language(target_lang):
        return True
    # A refusal, or a reply to the source, is in English or in the source language.
    if detect_foreign_language([text], target_lang, [source]) in (
        "en",
        get_primary_language(source_lang),
    ):
        return False
    source_words = _WORD.findall(source.casefold())
    return (
        len(source_words) < _MIN_COPIED_WORD_COUNT
        or Indel.normalized_similarity(source_words, _WORD.findall(text.casefold()))
        < _MIN_COPY_SIMILARITY
    )


def _measure_length(text: str, language: str) -> float:
    return len(text) * (_EAST_ASIAN_CHARACTER_WEIGHT if is_east_asian(language) else 1)


def _remove_commentary(answer: str, source: str) -> str:
    source_colon_count = source.count(":") + source.count("：")
    if (preamble := _PREAMBLE.match(answer)) and answer.count(":") > source_colon_count:
        answer = answer[preamble.end() :]
    if not any(bracket in source for bracket in "([（"):
        answer = _NOTE.sub("", answer).strip()
    if "\n" in source:
        return answer
    lines = [line.strip() for line in answer.splitlines() if line.strip()]
    if len(lines) > 1 and lines[0].endswith(":") and not source_colon_count:
        del lines[0]
    # A further line is a comment, an alternative or a part of the translation: do not guess which.
    is_unambiguous = all(line.lower().startswith(("note", "let me know")) for line in lines[1:])
    return lines[0] if lines and is_unambiguous else ""


def _remove_added_quotes(answer: str, source: str) -> str:
    if any(source.startswith(start) or source.endswith(end) for start, end in _QUOTE_PAIRS):
        return answer
    for start, end in _QUOTE_PAIRS:
        inner_text = answer[len(start) : -len(end)]
        if answer == start + inner_text + end and end not in inner_text:
            return inner_text.strip()
    return answer
