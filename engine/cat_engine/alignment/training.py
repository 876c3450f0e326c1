"""EM training of word alignment by agreement (Liang, Taskar and Klein 2006).

A cell is a source and a target position of one sentence pair; a type pair is their two word types.
Each cell's type pair is resolved once, so EM iterations only index arrays.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cat_engine.alignment.dictionary_prior import pack_stem_pairs
from cat_engine.alignment.hmm import (
    DIAGONAL_TENSION,
    AlignmentModel,
    compute_diagonal_posteriors,
    compute_hmm_posteriors,
    create_alignment_model,
)
from cat_engine.alignment.spelling import compute_spelling_similarity
from cat_engine.alignment.symmetrization import symmetrize_alignment
from cat_engine.kernels import Flags, Floats, Ints, Longs, Records, compile_kernel, inline_kernel
from cat_engine.text.corpus import MAX_WORDS, Corpus, CorpusSide, get_sentence
from cat_engine.text.vocabulary import LITERAL_COUNT

MODEL_1, MODEL_2, HMM, SYMMETRIZATION = range(4)
TRAINING_SCHEDULE = (MODEL_1, MODEL_1, MODEL_2, MODEL_2, HMM, HMM, HMM, SYMMETRIZATION)
MIN_UNPOOLED_COUNT = 50  # less frequent words are pooled by stem
SPELLING_PRIOR = 0.7  # pseudo-count for two identically spelled words
DICTIONARY_PRIOR = np.float32(2)  # pseudo-count for a dictionary translation
SMOOTHING_COUNT = 0.3  # per type; limits garbage collection by rare words
JUMP_SAMPLE_SIZE = 20_000  # sentences
MIN_PROBABILITY = 1e-9

_NO_STEM_PAIRS = np.zeros(0, np.int64)
TYPE_PAIR = np.dtype([("forward", "f4"), ("backward", "f4"), ("count", "f4")])


class CorpusAlignment(NamedTuple):
    is_aligned: Flags  # per cell, in (sentence, source, target) order
    cell_offsets: Longs
    jumps: tuple[Floats, Floats]


class _WordTypes(NamedTuple):
    """The word types of one side of the corpus."""

    token_types: Ints
    null: Floats  # p(type | NULL)
    null_counts: Floats


class _TranslationTable(NamedTuple):
    source: _WordTypes
    target: _WordTypes
    cell_offsets: Longs
    cells: Ints
    type_pairs: Records


def align_corpus(
    corpus: Corpus,
    word_features: Records,
    progress: Callable[[float], None] = lambda _: None,
    dictionary_stem_pairs: Longs = _NO_STEM_PAIRS,
) -> CorpusAlignment:
    """Train the source-to-target and target-to-source models, and align `corpus` in place.

    `dictionary_stem_pairs` contains known translations, packed by `pack_stem_pairs`.
    """
    table, sources, targets = _build_translation_table(corpus, word_features)
    prior = SPELLING_PRIOR * np.concatenate(
        [
            compute_spelling_similarity(word_features, *block)
            for block in zip(np.array_split(sources, 16), np.array_split(targets, 16), strict=True)
        ]
    )
    if len(dictionary_stem_pairs):
        prior += DICTIONARY_PRIOR * np.isin(
            pack_stem_pairs(*word_features["stem"][[sources, targets]]), dictionary_stem_pairs
        )
    # Initialize with the NULL probabilities, boosted by spelling similarity.
    table.type_pairs["forward"] = (1 + 10 * prior) * table.target.null[targets]
    table.type_pairs["backward"] = (1 + 10 * prior) * table.source.null[sources]
    forward, backward = create_alignment_model(MAX_WORDS), create_alignment_model(MAX_WORDS)
    is_aligned = np.zeros(len(table.cells), np.bool_)
    for iteration, stage in enumerate(TRAINING_SCHEDULE):
        progress(iteration / len(TRAINING_SCHEDULE))
        _run_e_step(corpus, table, forward, backward, stage, is_aligned)
        if stage != SYMMETRIZATION:
            _run_m_step(table, sources, targets, prior)
        if stage == HMM:
            _reestimate_jumps(forward)
            _reestimate_jumps(backward)
    return CorpusAlignment(is_aligned, table.cell_offsets, (forward.jumps, backward.jumps))


def _build_translation_table(
    corpus: Corpus, word_features: Records
) -> tuple[_TranslationTable, Ints, Ints]:
    """Return the table for `corpus`, and the source type and target type of each type pair."""
    source = _build_word_types(corpus.source, word_features)
    target = _build_word_types(corpus.target, word_features)
    lengths = np.diff(corpus.source.starts), np.diff(corpus.target.starts)
    cell_offsets = np.concatenate(([0], np.cumsum((lengths[0] - 1) * (lengths[1] - 1), dtype="i8")))
    # The OS commits only the pages that are written.
    cells, sources, targets = (np.empty(cell_offsets[-1], np.int32) for _ in range(3))
    table = _TranslationTable(source, target, cell_offsets, cells, np.empty(0, TYPE_PAIR))
    count = _index_type_pairs(
        corpus,
        table,
        np.argsort(source.token_types, kind="stable"),
        np.repeat(np.arange(len(lengths[0]), dtype=np.int32), lengths[0]),
        np.full(len(word_features), -1, np.int32),
        sources,
        targets,
    )
    return table._replace(type_pairs=np.zeros(count, TYPE_PAIR)), sources[:count], targets[:count]


def _build_word_types(side: CorpusSide, word_features: Records) -> _WordTypes:
    """Return the word types of `side`. Rare words with the same stem share one type.

    The id of a type is the id of its most frequent word.
    """
    counts = np.bincount(side.tokens["word"], minlength=len(word_features))
    pooled = np.flatnonzero(
        (counts > 0) & (counts < MIN_UNPOOLED_COUNT) & (word_features["kind"] >= LITERAL_COUNT)
    )
    pooled = pooled[np.argsort(-counts[pooled], kind="stable")]
    _, first, stems = np.unique(
        word_features["stem"][pooled], return_index=True, return_inverse=True
    )
    word_types = np.arange(len(word_features), dtype=np.int32)
    word_types[pooled] = pooled[first][stems]
    null = np.bincount(word_types, counts, len(word_features)) / max(len(side.tokens), 1)
    return _WordTypes(
        word_types[side.tokens["word"]],
        null.astype(np.float32),
        np.zeros(len(word_features), np.float32),
    )


@compile_kernel
def _index_type_pairs(
    corpus: Corpus,
    table: _TranslationTable,
    sorted_positions: Longs,
    sentences: Ints,
    pair_indexes: Ints,
    sources: Ints,
    targets: Ints,
) -> int:
    """Fill `table.cells` with type pair indexes; return the number of type pairs.

    `sources` and `targets` are filled with the two types of each pair. `sorted_positions` is sorted
    by source type, so the scratch array `pair_indexes`, indexed by target type, replaces a hash
    table.
    """
    count = 0
    for position in sorted_positions:
        sentence, source = sentences[position], table.source.token_types[position]
        if position + 1 == corpus.source.starts[sentence + 1]:
            continue
        first, m = corpus.target.starts[sentence], len(get_sentence(corpus.target, sentence))
        cell = table.cell_offsets[sentence] + (position - corpus.source.starts[sentence]) * m
        for j in range(m):
            target = table.target.token_types[first + j]
            if pair_indexes[target] < 0 or sources[pair_indexes[target]] != source:
                pair_indexes[target], sources[count], targets[count] = count, source, target
                count += 1
            table.cells[cell + j] = pair_indexes[target]
    return count


@compile_kernel
def _run_e_step(
    corpus: Corpus,
    table: _TranslationTable,
    forward: AlignmentModel,
    backward: AlignmentModel,
    stage: int,
    is_aligned: Flags,
) -> None:
    """Add the expected alignment counts of `corpus` to `table`, `forward` and `backward`.

    If `stage` is SYMMETRIZATION, write the alignment to the tokens of `corpus` and to `is_aligned`
    instead.
    """
    jump_sample_stride = len(corpus.live) // JUMP_SAMPLE_SIZE + 1
    for sentence in range(len(corpus.live)):
        source = get_sentence(corpus.source, sentence)
        target = get_sentence(corpus.target, sentence)
        n, m, first_cell = len(source), len(target), table.cell_offsets[sentence]
        cells = table.cells[first_cell:]
        for i in range(n):
            for j in range(m):
                type_pair = table.type_pairs[cells[i * m + j]]
                forward.emission[j, i] = type_pair.forward
                backward.emission[i, j] = type_pair.backward
        sides = (
            (forward, table.target, corpus.target.starts[sentence], m, n),
            (backward, table.source, corpus.source.starts[sentence], n, m),
        )
        for model, types, first, emitted_count, state_count in sides:
            for k in range(emitted_count):
                model.null[k] = types.null[types.token_types[first + k]]
            if stage < HMM:
                compute_diagonal_posteriors(
                    model, emitted_count, state_count, stage * DIAGONAL_TENSION
                )
            else:
                compute_hmm_posteriors(
                    model, emitted_count, state_count, sentence % jump_sample_stride == 0
                )
        if stage == SYMMETRIZATION:
            symmetrize_alignment(forward, backward, source, target, is_aligned[first_cell:])
            continue
        for i in range(n):
            for j in range(m):
                agreement = forward.posterior[j, i] * backward.posterior[i, j]
                table.type_pairs[cells[i * m + j]].count += agreement
        for model, types, first, emitted_count, state_count in sides:
            _add_null_counts(model, types, first, emitted_count, state_count)


@inline_kernel
def _add_null_counts(model: AlignmentModel, types: _WordTypes, first: int, m: int, n: int) -> None:
    for j in range(m):
        null_posterior = 1.0
        for i in range(n):
            null_posterior -= model.posterior[j, i]
        types.null_counts[types.token_types[first + j]] += max(null_posterior, 0.0)


def _run_m_step(table: _TranslationTable, sources: Ints, targets: Ints, prior: Floats) -> None:
    counts = table.type_pairs["count"] + prior
    for direction, conditioning_types in (("forward", sources), ("backward", targets)):
        totals = (np.bincount(conditioning_types, counts) + SMOOTHING_COUNT).astype(np.float32)
        table.type_pairs[direction] = counts / totals[conditioning_types] + MIN_PROBABILITY
    table.type_pairs["count"] = 0
    for types in (table.source, table.target):
        types.null[:] = types.null_counts / (types.null_counts.sum() + 1) + MIN_PROBABILITY
        types.null_counts[:] = 0


def _reestimate_jumps(model: AlignmentModel) -> None:
    """Update `model.jumps`, smoothed with the initial distribution for sparse counts."""
    counts = model.jump_counts * model.jumps + 50 * create_alignment_model(MAX_WORDS).jumps
    model.jumps[:] = counts / counts.sum()
    model.jump_counts[:] = 0
