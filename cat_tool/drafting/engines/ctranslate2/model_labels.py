"""Selects a multilingual OPUS-MT model's target label, such as `>>cmn_Hant<<`."""

import re
from collections.abc import Iterable

import langcodes

from cat_tool.core.languages import is_compatible, parse_language_code

LABEL_PATTERN = re.compile(r">>(\w+)<<")
# OPUS codes that are not BCP 47 tags, or that name a narrower script than CLDR does.
_ALIASES = {"pob": "pt-BR", "zhs": "zh-Hans", "zht": "zh-Hant", "kor_Hang": "ko"}


def select_target_label(labels: Iterable[str], target_lang: str) -> str | None:
    """Return the element of `labels` with the language and script of `target_lang`, or None.

    Prefer the region of `target_lang`, then no region; break ties in favor of an explicit
    script.
    """
    region = langcodes.Language.get(parse_language_code(target_lang) or "und").territory
    ranks = {}
    for label in sorted(labels):
        code = label.strip("<>")
        code = parse_language_code(_ALIASES.get(code, code)) or ""
        if is_compatible(code, target_lang):
            language = langcodes.Language.get(code)
            ranks[label] = (
                language.territory == region,
                not language.territory,
                bool(language.script),
            )
    return max(ranks, key=ranks.__getitem__, default=None)
