"""The decoding pipeline for one sentence: lookup, option collection, search and backtracking."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cat_engine.adaptation_index import AdaptationIndex
from cat_engine.decoder import buffers
from cat_engine.decoder.buffers import (
    BASE_DRAFT_CORPUS,
    EXTERNAL_OPTION,
    DecoderModels,
    PrefixConstraint,
    ScoringContext,
)
from cat_engine.decoder.consistency import find_last_translations
from cat_engine.decoder.features import Weights
from cat_engine.decoder.lattice import (
    CONFIDENCE_SAMPLE_COUNT,
    backtrack_derivation,
    count_word_agreement,
    create_derivation,
)
from cat_engine.decoder.lookup import find_fuzzy_matches, index_match_ngrams, locate_phrases
from cat_engine.decoder.option_collection import collect_options, rank_options
from cat_engine.decoder.polarity import OptionPenalty
from cat_engine.decoder.prefix import match_prefix_options
from cat_engine.decoder.search import run_stack_search
from cat_engine.decoder.stateful_features import precompute_source_layers
from cat_engine.kernels import Records
from cat_engine.model import Model
from cat_engine.text.corpus import TOKEN, Corpus, CorpusSide
from cat_engine.text.sentence import Sentence

DEFAULT_BEAM_SIZE = 64
MAX_BEAM_SIZE = 2000

NO_EXTERNAL_OPTIONS = np.zeros(0, EXTERNAL_OPTION)
_EMPTY_SIDE = CorpusSide(np.zeros(0, TOKEN), np.zeros(1, np.int32))
NO_BASE_DRAFT = Corpus(_EMPTY_SIDE, _EMPTY_SIDE, np.zeros(0, np.bool_))


class DecoderInput(NamedTuple):
    source: Records  # literals are replaced with class ids
    external_options: Records = NO_EXTERNAL_OPTIONS
    base_draft: Corpus = NO_BASE_DRAFT  # the source, aligned with the base draft
    base_draft_weight: float = 1.0
    prefix: PrefixConstraint | None = None
    sentence: Sentence | None = None  # the text of `source`, for the polarity guard
    option_penalty: OptionPenalty | None = None


class Decoder:
    """A phrase-based decoder with reusable buffers.

    The lattice of a `decode_sentence` call is valid only until the next call.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._collection = buffers.create_option_collection()
        self._scratch = buffers.create_scratch_buffers()
        self._context_arrays = buffers.create_context_arrays()
        self._derivation = create_derivation()
        self._get_stacks = lru_cache(maxsize=4)(buffers.create_stacks)
        self._stacks = self._get_stacks(1)
        self._best_index = 0

    def decode_sentence(
        self,
        task: DecoderInput,
        adaptation: AdaptationIndex,
        word_features: Records,
        weights: Weights,
        beam_size: int,
    ) -> Records:
        """Return the best translation as tokens aligned to `task.source`."""
        self._stacks = self._get_stacks(beam_size)
        model, source, collection, stacks = self._model, task.source, self._collection, self._stacks
        models = self._look_up_phrases(source, adaptation, word_features, task.base_draft)
        match_count = find_fuzzy_matches(models, source, collection.spans, self._scratch)
        base_draft_weight = (
            task.base_draft_weight * self._compute_novelty(match_count)
            if len(task.base_draft.live)
            else 0.0
        )
        context = ScoringContext(
            model.language_model.ngrams,
            model.joint_model,
            adaptation,
            word_features,
            weights,
            base_draft_weight,
            *self._context_arrays,
        )
        table_limit = min(4 + beam_size // 2, 24)  # options per span
        option_count = self._collect_options(task, models, context, match_count, 2 * table_limit)
        if task.option_penalty:
            options = collection.options[:option_count]
            options["score"] -= task.option_penalty(options)
            options["estimate"] = options["score"]
        rank_options(context, len(source), collection, stacks, table_limit)
        prefix_length = 0
        if task.prefix:
            match_prefix_options(context, task.prefix, collection, stacks, option_count)
            prefix_length = len(task.prefix.words)
        self._best_index = run_stack_search(
            context, source, prefix_length, collection, stacks, beam_size
        )
        offset = backtrack_derivation(*self.get_lattice(), 0.0, 0, self._derivation)
        return self._derivation.tokens[offset:].copy()

    def get_last_translations(
        self, source: Records, adaptation: AdaptationIndex, word_features: Records
    ) -> Records:
        """Return the last translation of each `source` word. Invalidates the lattice."""
        self._look_up_phrases(source, adaptation, word_features, NO_BASE_DRAFT)
        return self._scratch.last_translations[: len(source)]

    def get_lattice(self) -> tuple[buffers.OptionCollection, buffers.HypothesisStacks, int]:
        return self._collection, self._stacks, self._best_index

    def find_applied_terms(self, target: Records, source_length: int) -> list[int]:
        """Return the source positions below `source_length` whose learned terms occur in
        `target`.
        """
        last_translations = self._scratch.last_translations[:source_length]
        target_words = set(target["word"].tolist())
        term_positions = np.flatnonzero(
            last_translations["is_term"] & (last_translations["count"] > 0)
        ).tolist()
        return [
            i
            for i in term_positions
            if target_words.issuperset(
                last_translations["words"][i, : last_translations["count"][i]]
            )
        ]

    def estimate_word_confidence(self, target: Records) -> list[float]:
        """Return, per `target` word, the fraction of lattice samples that contain it."""
        agreement = np.empty(len(target), np.int32)
        count_word_agreement(*self.get_lattice(), target, self._derivation, agreement)
        return [count / CONFIDENCE_SAMPLE_COUNT for count in agreement.tolist()]

    def _look_up_phrases(
        self,
        source: Records,
        adaptation: AdaptationIndex,
        word_features: Records,
        base_draft: Corpus,
    ) -> DecoderModels:
        model, spans = self._model, self._collection.spans
        corpora = (model.phrase_table.corpus, adaptation.corpus, base_draft)
        models = DecoderModels(
            model.phrase_table, adaptation, corpora, model.language_model, word_features
        )
        locate_phrases(models, source, spans)
        find_last_translations(models, source, spans, self._scratch.last_translations)
        return models

    def _compute_novelty(self, match_count: int) -> float:
        """Return the factor for the base draft's weight, from the best fuzzy match's similarity.

        It is 1 if `match_count` is 0, and near 0 for an exact match.
        """
        best_similarity = (
            min(float(self._scratch.matches[0]["similarity"]), 1) if match_count else 0
        )
        return (1 - 0.9 * best_similarity**2) ** 3

    def _collect_options(
        self,
        task: DecoderInput,
        models: DecoderModels,
        context: ScoringContext,
        match_count: int,
        table_limit: int,
    ) -> int:
        source, collection, scratch = task.source, self._collection, self._scratch
        if len(task.base_draft.live):
            scratch.matches[match_count] = (BASE_DRAFT_CORPUS, 0, 1.0)
            match_count += 1
        matches = scratch.matches[:match_count]
        index_match_ngrams(models, matches, context.match_ngrams)
        precompute_source_layers(context, source)
        return collect_options(
            models,
            context,
            source,
            task.external_options,
            matches,
            collection,
            scratch,
            table_limit,
        )
