"""Translation of raw text: tokenize, decode, recase and detokenize."""

from collections.abc import Mapping

import numpy as np

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.adaptation.casing_cache import set_adaptation_case_votes, set_base_draft_case_votes
from cat_engine.alignment.lexicon import set_lexical_costs
from cat_engine.alignment.unaligned_words import align_remaining_words
from cat_engine.decoder.constraints import (
    build_external_options,
    find_token_range,
    restore_term_spelling,
    tokenize_source,
)
from cat_engine.decoder.decoder import NO_BASE_DRAFT, NO_EXTERNAL_OPTIONS, Decoder, DecoderInput
from cat_engine.decoder.features import pack_weights
from cat_engine.decoder.polarity import PolarityGuard
from cat_engine.decoder.term_substitution import apply_term_constraints
from cat_engine.drafts import DecoderConstraints, Draft
from cat_engine.kernels import Records
from cat_engine.text.corpus import (
    COST_SCALE,
    MAX_WORDS,
    Corpus,
    create_single_pair_corpus,
    create_tokens,
)
from cat_engine.text.detokenizer import Detokenizer, OutputWord, assemble_draft
from cat_engine.text.recaser import NO_VOTE, create_recaser_buffers, recase_sentence
from cat_engine.text.sentence import Sentence, encode_sentence, split_into_chunks
from cat_engine.text.vocabulary import normalize_target_token

MIN_CONFIDENCE = 0.7  # fraction of lattice samples that contain a word
MAX_BASE_DRAFT_COST = 3 * COST_SCALE  # per word: a pair that the memory lacks is weak evidence


class SentenceTranslator:
    def __init__(self, adaptive_model: AdaptiveModel, weights: Mapping[str, float]) -> None:
        self.adaptive_model = adaptive_model
        self.weights = pack_weights(weights)
        self.decoder = Decoder(adaptive_model.model)
        language = adaptive_model.metadata.target_lang
        self._detokenizer = Detokenizer(
            language, adaptive_model.vocabulary.words, adaptive_model.spellings
        )
        self._polarity_guard = PolarityGuard(
            adaptive_model.metadata.source_lang, language, adaptive_model.vocabulary.words
        )
        self._recaser_features, self._recaser_logits, _ = create_recaser_buffers()

    def translate_text(self, text: str, constraints: DecoderConstraints, beam_size: int) -> Draft:
        chunks = self.read_chunks(text, constraints)
        words: list[OutputWord] = []
        for source in chunks:
            target = self.decode_recased_words(
                self.create_input(source, constraints, is_whole_text=len(chunks) == 1), beam_size
            )
            words += self.render_words(source, target, constraints, is_continuation=bool(words))
        return assemble_padded_draft(words, chunks) if chunks else Draft(text)

    def read_chunks(self, text: str, constraints: DecoderConstraints) -> list[Sentence]:
        source = tokenize_source(text, constraints.terms, self.adaptive_model.vocabulary)
        spans = (find_token_range(source.tokens, term.source) for term in constraints.terms)
        return list(
            split_into_chunks(
                source, {position for first, last in spans for position in range(first + 1, last)}
            )
        )

    def create_input(
        self, source: Sentence, constraints: DecoderConstraints, is_whole_text: bool = True
    ) -> DecoderInput:
        """Return the decoder input for `source` and `constraints`.

        `constraints.base_draft` is used only if `is_whole_text` is true.
        """
        vocabulary = self.adaptive_model.vocabulary
        has_constraints = constraints.terms or constraints.dictionary
        return DecoderInput(
            create_tokens(vocabulary.mask_literals(source.ids), source.shapes),
            build_external_options(source, constraints, vocabulary)
            if has_constraints
            else NO_EXTERNAL_OPTIONS,
            self._align_base_draft(source, constraints.base_draft)
            if constraints.base_draft and is_whole_text
            else NO_BASE_DRAFT,
            constraints.base_draft_weight,
            sentence=source,
        )

    def decode_recased_words(self, task: DecoderInput, beam_size: int) -> Records:
        """Return the tokens of the best translation of `task`, with case and spacing."""
        index = self.adaptive_model.adaptation.index
        word_features = self.adaptive_model.vocabulary.word_features
        target = self.decoder.decode_sentence(task, index, word_features, self.weights, beam_size)
        prefix_length = len(task.prefix.words) if task.prefix else 0
        if task.sentence and (
            penalty := self._polarity_guard.create_penalty(
                task.sentence, target["word"].tolist(), prefix_length
            )
        ):
            task = task._replace(option_penalty=penalty)
            target = self.decoder.decode_sentence(
                task, index, word_features, self.weights, beam_size
            )
        votes = np.full((len(target), 2), NO_VOTE, np.int8)
        if len(index.ages):
            set_adaptation_case_votes(index, word_features, task.source, target, votes)
        if len(task.base_draft.live):
            set_base_draft_case_votes(
                task.base_draft.target.tokens[:-1], word_features, target, votes
            )
        recaser = self.adaptive_model.model.recaser
        recase_sentence(
            recaser,
            word_features,
            task.source,
            target,
            0.0,
            self._recaser_features,
            self._recaser_logits,
            votes,
        )
        return target

    def render_words(
        self,
        source: Sentence,
        target: Records,
        constraints: DecoderConstraints,
        is_continuation: bool,
        prefix_length: int = 0,
    ) -> list[OutputWord]:
        words = self._detokenizer.render_tokens(source, target)
        for word, confidence in zip(
            words, self.decoder.estimate_word_confidence(target), strict=True
        ):
            word.is_low_confidence = confidence < MIN_CONFIDENCE and word.text[:1].isalpha()
        restore_term_spelling(words, constraints.terms)
        self._detokenizer.fix_punctuation(source, words, prefix_length)
        words[0].space = " " * (
            is_continuation and source.text[source.tokens[0].start - 1].isspace()
        )
        return words

    def _align_base_draft(self, source: Sentence, draft: str) -> Corpus:
        target = encode_sentence(draft, normalize_target_token, self.adaptive_model.vocabulary)
        if not 0 < len(target.tokens) <= MAX_WORDS:
            return NO_BASE_DRAFT
        _, _, source_tokens, target_tokens = next(self.adaptive_model.align_chunks(source, target))
        index = self.adaptive_model.adaptation.index
        word_features = self.adaptive_model.vocabulary.word_features
        align_remaining_words(source_tokens, target_tokens, word_features)
        last_translations = self.decoder.get_last_translations(source_tokens, index, word_features)
        corpus = create_single_pair_corpus(
            source_tokens,
            apply_term_constraints(
                source_tokens, target_tokens, last_translations, index.corpus, word_features
            ),
        )
        set_lexical_costs(self.adaptive_model.model.lexicon, index.table, corpus, 0)
        for side in corpus.source, corpus.target:
            side.tokens["cost"] = np.minimum(side.tokens["cost"], MAX_BASE_DRAFT_COST)
        return corpus


def assemble_padded_draft(words: list[OutputWord], chunks: list[Sentence]) -> Draft:
    """Join `words` into a draft with the leading and trailing whitespace of the source `chunks`."""
    text = chunks[0].text
    return assemble_draft(
        words, text[: chunks[0].tokens[0].start], text[chunks[-1].tokens[-1].end :]
    )
