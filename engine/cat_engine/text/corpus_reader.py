"""Conversion of raw translation units to a vocabulary and an unaligned corpus."""

from array import array
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from cat_engine.drafts import Pair
from cat_engine.kernels import Longs
from cat_engine.text.corpus import Corpus, CorpusSide, create_tokens, split_sentence_pair
from cat_engine.text.shapes import CLASS_COUNT, LOWER, MIXED, compute_shapes
from cat_engine.text.tokens import CHUNK, Token, TokenKind, tokenize_text
from cat_engine.text.vocabulary import (
    END,
    RESERVED,
    Vocabulary,
    normalize_source_token,
    normalize_target_token,
)


class TrainingData(NamedTuple):
    vocabulary: Vocabulary
    corpus: Corpus
    unit_ids: Longs  # per sentence
    user_sentence_count: int  # these precede the background sentences
    spellings: dict[str, str]  # of mixed-case target words


class _SurfaceForm(NamedTuple):
    key: str
    kind: TokenKind
    shape: int
    mixed_case: str


class _SideReader(dict[str, list[int]]):
    """Accumulates one side's sentences; as a dict, caches the surface form ids of each chunk."""

    def __init__(self, key: Callable[[Token], str]) -> None:
        self._key = key
        self.forms = {_SurfaceForm(RESERVED[END], TokenKind.WORD, LOWER, ""): 0}
        self._text = array("i")
        self._starts = array("i", [0])

    def __missing__(self, chunk: str) -> list[int]:
        tokens = tokenize_text(chunk)
        forms = [
            _SurfaceForm(
                self._key(token), token.kind, shape, token.text * (shape % CLASS_COUNT == MIXED)
            )
            for token, shape in zip(tokens, compute_shapes(chunk, tokens), strict=True)
        ]
        self[chunk] = [self.forms.setdefault(form, len(self.forms)) for form in forms]
        return self[chunk]

    def encode_text(self, text: str) -> list[int]:
        return list(chain.from_iterable(map(self.__getitem__, CHUNK.findall(text.strip()))))

    def add_sentence(self, sentence: list[int]) -> None:
        self._text.extend(sentence)
        self._text.append(0)
        self._starts.append(len(self._text))

    def build_side(self, vocabulary: Vocabulary) -> CorpusSide:
        keys, kinds, shapes, _ = zip(*self.forms, strict=True)
        tokens = create_tokens(vocabulary.encode_words(keys, kinds), list(shapes))
        return CorpusSide(tokens[np.array(self._text, np.int32)], np.array(self._starts, np.int32))

    def collect_spellings(self) -> dict[str, str]:
        forms = list(self.forms)
        rarest_first = np.argsort(np.bincount(self._text, minlength=len(forms)), kind="stable")
        return {
            form.key: form.mixed_case
            for form in map(forms.__getitem__, rarest_first)
            if form.mixed_case and not form.kind.is_literal
        }


def read_corpus(units: Iterable[Pair]) -> TrainingData:
    """Tokenize `units`, placing background units last."""
    source, target = _SideReader(normalize_source_token), _SideReader(normalize_target_token)
    unit_ids = array("q")

    def add_unit(unit: Pair) -> None:
        source_forms = source.encode_text(unit.source)
        target_forms = target.encode_text(unit.target)
        for source_slice, target_slice in split_sentence_pair(len(source_forms), len(target_forms)):
            source.add_sentence(source_forms[source_slice])
            target.add_sentence(target_forms[target_slice])
            unit_ids.append(unit.id)

    background = []
    for unit in units:
        if unit.background:
            background.append(unit)
        else:
            add_unit(unit)
    user_sentence_count = len(unit_ids)
    for unit in background:
        add_unit(unit)

    vocabulary = Vocabulary.from_kinds(
        {form.key: form.kind for form in chain(source.forms, target.forms)}
    )
    live = np.ones(len(unit_ids), np.bool_)
    corpus = Corpus(source.build_side(vocabulary), target.build_side(vocabulary), live)
    return TrainingData(
        vocabulary,
        corpus,
        np.array(unit_ids, np.int64),
        user_sentence_count,
        target.collect_spellings(),
    )
