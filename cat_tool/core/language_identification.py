"""Language identification for text without a declared language. Scores are log-likelihoods."""

from collections.abc import Iterable
from functools import lru_cache

import regex

from cat_tool.core import languages

_MAX_SAMPLE_WORDS = 300
_MIN_FOREIGN_MARGIN = 10.0
_MIN_FOREIGN_MARGIN_PER_WORD = 1.0
# The model cannot tell these apart reliably.
_SIMILAR_LANGUAGES = ({"bs", "hr", "sr"}, {"id", "ms"})
_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")


def score_direction(
    sources: Iterable[str], targets: Iterable[str], source_lang: str, target_lang: str
) -> float:
    """Return a score that is positive if `sources` are in `source_lang` and `targets` in
    `target_lang`, negative if the languages are swapped, and 0 if undetermined.
    """
    keys = _get_model_key(source_lang), _get_model_key(target_lang)
    source_scores, target_scores = (
        _score_languages(_sample_words(texts)) for texts in (sources, targets)
    )
    if not all(key in source_scores for key in keys):
        return 0
    source_margin = source_scores[keys[0]] - source_scores[keys[1]]
    return source_margin + (target_scores[keys[1]] - target_scores[keys[0]])


def can_distinguish(source_lang: str, target_lang: str) -> bool:
    """Return whether `score_direction` can distinguish `source_lang` from `target_lang`."""
    keys = {_get_model_key(source_lang), _get_model_key(target_lang)}
    is_similar = any(keys <= group for group in _SIMILAR_LANGUAGES)
    return len(keys) == 2 and not is_similar and keys <= _score_languages(()).keys()


def detect_foreign_language(
    texts: Iterable[str], expected_lang: str, counterparts: Iterable[str] = ()
) -> str | None:
    """Return the language of `texts` if its score exceeds that of `expected_lang` by the minimum
    margin, else None.

    Words that also occur in `counterparts`, the parallel texts, are ignored as names or
    loanwords.
    """
    shared_words = set(_sample_words(counterparts))
    words = tuple(word for word in _sample_words(texts) if word not in shared_words)
    scores = _score_languages(words)
    best_lang = max(scores, key=scores.__getitem__)
    expected_key = _get_model_key(expected_lang)
    if any({best_lang, expected_key} <= group for group in _SIMILAR_LANGUAGES):
        return None
    margin = scores[best_lang] - scores.get(expected_key, scores[best_lang])
    is_foreign = margin > _MIN_FOREIGN_MARGIN + _MIN_FOREIGN_MARGIN_PER_WORD * (len(words) - 2)
    return best_lang if is_foreign else None


def _sample_words(texts: Iterable[str]) -> tuple[str, ...]:
    words = dict.fromkeys(word for text in texts for word in _WORD.findall(text[:500].lower()))
    return tuple(words)[:_MAX_SAMPLE_WORDS]


@lru_cache(maxsize=16)
def _score_languages(words: tuple[str, ...]) -> dict[str, float]:
    import py3langid

    return dict(py3langid.rank(f" {' '.join(words)} "))


def _get_model_key(lang: str) -> str:
    code = languages.get_primary_language(lang)
    return "no" if code == "nb" else code
