"""Coverage of a source text by the trained and learned units."""

from typing import NamedTuple

import numpy as np

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.decoder.buffers import SPAN, DecoderModels
from cat_engine.decoder.decoder import NO_BASE_DRAFT
from cat_engine.decoder.lookup import locate_phrases
from cat_engine.phrase_table.suffix_array import MAX_PHRASE_LENGTH
from cat_engine.text.sentence import encode_sentence, split_into_chunks
from cat_engine.text.tokens import Token
from cat_engine.text.vocabulary import normalize_source_token


class TokenCoverage(NamedTuple):
    token: Token
    phrase_length: int  # in tokens, of the longest known phrase that starts here; 0 if unknown


def measure_coverage(adaptive_model: AdaptiveModel, text: str) -> list[TokenCoverage]:
    model, vocabulary = adaptive_model.model, adaptive_model.vocabulary
    index = adaptive_model.adaptation.index
    corpora = model.phrase_table.corpus, index.corpus, NO_BASE_DRAFT
    models = DecoderModels(
        model.phrase_table, index, corpora, model.language_model, vocabulary.word_features
    )
    coverage: list[TokenCoverage] = []
    for chunk in split_into_chunks(
        encode_sentence(text, normalize_source_token, vocabulary), set()
    ):
        source = chunk.to_records()
        source["word"] = vocabulary.mask_literals(chunk.ids)
        spans = np.zeros((len(source), MAX_PHRASE_LENGTH), SPAN)
        locate_phrases(models, source, spans)
        is_known = (spans["high"] > spans["low"]) | (spans["adaptation_count"] > 0)
        coverage += map(TokenCoverage, chunk.tokens, is_known.sum(axis=1).tolist(), strict=True)
    return coverage
