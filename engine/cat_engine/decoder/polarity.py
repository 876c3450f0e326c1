"""Penalties for translation options that add or omit a negation.

They apply in a second search, which runs only if the first search changed the sentence's
polarity.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from cat_engine.drafts import Span
from cat_engine.text.negation import Negations, find_negations, has_negation_lexicon
from cat_engine.text.negation_words import PRIVATIVE_PREPOSITIONS
from cat_engine.text.scripts import UNSPACED_SCRIPTS
from cat_engine.text.sentence import Sentence

POLARITY_PENALTY = 30.0  # outweighs the model's preferences, including a learned term
PARAPHRASE_PENALTY = 6.0  # for "not possible" as "imposible": a prefix is weaker evidence
_NEGATION_WINDOW = 2  # tokens: "is unavailable" may be split into "no está" and "disponible"
_ATTACHED_TOKEN = regex.compile(f"['’{UNSPACED_SCRIPTS}]")

type OptionPenalty = Callable[[NDArray[Any]], NDArray[np.float32]]


class PolarityGuard:
    def __init__(self, source_lang: str, target_lang: str, words: Sequence[str]) -> None:
        self._source_lang, self._target_lang, self._words = source_lang, target_lang, words
        self._is_enabled = has_negation_lexicon(source_lang) and has_negation_lexicon(target_lang)

    def create_penalty(
        self, source: Sentence, target_ids: Sequence[int], prefix_length: int
    ) -> OptionPenalty | None:
        """Return a penalty function if `target_ids` omits or adds a negation relative to
        `source`.

        A negation among the first `prefix_length` words was typed by the user, and is preserved.
        """
        if not self._is_enabled:
            return None
        source_negations = self._find_source_negations(source)
        target_negations = self._find_target_negations(target_ids)
        # A preposition negates no verb: "paga sin impuestos" is not "pays no taxes".
        paraphrases = PRIVATIVE_PREPOSITIONS
        if not paraphrases.isdisjoint(source.keys):
            paraphrases = frozenset()
        kept_count = len(target_negations.explicit) - self._count_words(target_ids, paraphrases)
        if source_negations.min_count > kept_count:
            return partial(self._penalize_dropped_negations, source_negations, paraphrases)
        if target_negations.min_count > len(source_negations.explicit) and (
            negator_ids := {
                target_ids[end - 1] for _, end in target_negations.explicit if end > prefix_length
            }
        ):
            return partial(self._penalize_added_negations, source_negations, negator_ids)
        return None

    def _penalize_dropped_negations(
        self, source: Negations, paraphrases: frozenset[str], options: NDArray[Any]
    ) -> NDArray[np.float32]:
        penalties = np.zeros(len(options), np.float32)
        required_counts = _count_spans(options, source.primary or source.concord)
        implicit_counts = _count_spans(options, source.implicit)
        for index in np.flatnonzero(required_counts):
            word_ids = options["words"][index, : options["length"][index]].tolist()
            target = self._find_target_negations(word_ids)
            if (dropped_count := required_counts[index] - len(target.explicit)) > 0:
                is_paraphrase = len(target.implicit) - implicit_counts[index] >= dropped_count
                penalties[index] = PARAPHRASE_PENALTY if is_paraphrase else POLARITY_PENALTY
            elif dropped_count + self._count_words(word_ids, paraphrases) > 0:
                penalties[index] = PARAPHRASE_PENALTY
        return penalties

    def _count_words(self, word_ids: Sequence[int], words: frozenset[str]) -> int:
        return sum(self._words[word_id] in words for word_id in word_ids)

    def _penalize_added_negations(
        self, source: Negations, negator_ids: set[int], options: NDArray[Any]
    ) -> NDArray[np.float32]:
        words = options["words"]
        is_used = np.arange(words.shape[1]) < options["length"][:, None]
        negator_ids = negator_ids | {
            word_id
            for word_id in np.unique(words[is_used]).tolist()
            if find_negations(self._words[word_id], self._target_lang).explicit
        }
        negator_counts = (np.isin(words, list(negator_ids)) & is_used).sum(axis=1)
        licensed_counts = _count_spans(options, source.explicit) + _count_spans(
            options, source.implicit, _NEGATION_WINDOW
        )
        return np.where(negator_counts > licensed_counts, POLARITY_PENALTY, 0).astype("f4")

    def _find_source_negations(self, source: Sentence) -> Negations:
        start, end = source.tokens[0].start, source.tokens[-1].end
        negations = find_negations(source.text[start:end], self._source_lang)
        return _to_token_spans(negations, (token.end - start for token in source.tokens))

    def _find_target_negations(self, word_ids: Sequence[int]) -> Negations:
        words = [self._words[word_id] for word_id in word_ids]
        pieces = [word if _ATTACHED_TOKEN.match(word) else f" {word}" for word in words]
        negations = find_negations("".join(pieces), self._target_lang)
        return _to_token_spans(negations, accumulate(map(len, pieces)))


def _to_token_spans(negations: Negations, token_ends: Iterable[int]) -> Negations:
    """Convert the character spans of `negations` to token index ranges, using `token_ends`."""
    if not any(negations):
        return negations
    ends = list(token_ends)
    return Negations(
        *(
            [(bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in spans]
            for spans in negations
        )
    )


def _count_spans(options: NDArray[Any], spans: Sequence[Span], window: int = 0) -> NDArray[Any]:
    """Count, for each of `options`, the `spans` that end within `window` tokens of its source."""
    last_tokens = np.array([end - 1 for _, end in spans], np.int32)
    starts, ends = (options[field].astype(np.int32)[:, None] for field in ("start", "end"))
    return np.asarray(((starts - window <= last_tokens) & (last_tokens < ends + window)).sum(1))
