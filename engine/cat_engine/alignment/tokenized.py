"""Word alignment of pre-tokenized text."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from cat_engine.alignment.training import align_corpus
from cat_engine.text.corpus import Corpus, CorpusSide, create_tokens, split_sentence_pair
from cat_engine.text.tokens import TokenKind
from cat_engine.text.vocabulary import END, RESERVED, Vocabulary


def align_words(
    sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]
) -> list[list[tuple[int, int]]]:
    """Train on `sources` and `targets`; return each pair's (source, target) alignment points."""
    chunks = [
        (pair_index, source_slice, target_slice)
        for pair_index, (source, target) in enumerate(zip(sources, targets, strict=True))
        for source_slice, target_slice in split_sentence_pair(len(source), len(target))
    ]
    words = set(chain.from_iterable(chain(sources, targets)))
    vocabulary = Vocabulary.from_kinds(dict.fromkeys(map(str.lower, words), TokenKind.WORD))
    corpus = Corpus(
        _build_side([sources[pair_index][part] for pair_index, part, _ in chunks], vocabulary),
        _build_side([targets[pair_index][part] for pair_index, _, part in chunks], vocabulary),
        np.ones(len(chunks), np.bool_),
    )
    is_aligned, cell_offsets, _ = align_corpus(corpus, vocabulary.word_features)
    alignments: list[list[tuple[int, int]]] = [[] for _ in sources]
    for chunk_index, (pair_index, source_slice, target_slice) in enumerate(chunks):
        width = target_slice.stop - target_slice.start
        for cell in (
            is_aligned[cell_offsets[chunk_index] : cell_offsets[chunk_index + 1]]
            .nonzero()[0]
            .tolist()
        ):
            alignments[pair_index].append(
                (source_slice.start + cell // width, target_slice.start + cell % width)
            )
    return alignments


def _build_side(sentences: list[Sequence[str]], vocabulary: Vocabulary) -> CorpusSide:
    words = [word.lower() for sentence in sentences for word in (*sentence, RESERVED[END])]
    ids = vocabulary.encode_words(words, [TokenKind.WORD] * len(words))
    starts = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences)], dtype=np.int32)
    return CorpusSide(create_tokens(ids, np.zeros(len(ids))), starts)
