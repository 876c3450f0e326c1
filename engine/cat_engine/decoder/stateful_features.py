"""Stateful feature functions: scores of target words given their history."""

import math

from cat_engine.adaptation_index import (
    MAX_INDEXED_ORDER,
    NOT_FOUND,
    compute_recency,
    find_newest_ngram,
    find_older_ngram,
    get_age,
)
from cat_engine.decoder.buffers import ScoringContext
from cat_engine.hashing import EMPTY_KEY, extend_hash, find_slot
from cat_engine.kernels import Ints, Record, Records, compile_kernel, inline_kernel
from cat_engine.lm import joint
from cat_engine.lm.joint import QUANTIZATION_SCALE, add_row, compute_output, get_word_row
from cat_engine.lm.kneser_ney import NO_WORD, ORDER, push_history, score_next_word
from cat_engine.text.vocabulary import END, SOURCE, TARGET, UNRANKED
from cat_engine.vectors import copy_vector, fill_vector

MIN_REPAIR_SIMILARITY = 0.65  # for the match_repair feature


@compile_kernel
def precompute_source_layers(context: ScoringContext, source: Records) -> None:
    """Fill `context.hidden` with the joint model's source contribution at each position."""
    model, topic = context.joint_model, context.hidden[-1]
    fill_vector(topic, 0.0)
    for i in range(len(source)):
        row = get_word_row(model.slots, joint.TOPIC, context.word_features, source[i].word, SOURCE)
        add_row(
            topic, model.embeddings[row], joint.get_topic_weight(context.word_features, source, i)
        )
    for i in range(len(source)):
        copy_vector(context.hidden[i], topic)
        joint.fill_source_rows(model.slots, context.word_features, source, i, context.inputs)
        for k in range(joint.SOURCE_INPUT_COUNT):
            add_row(context.hidden[i], model.embeddings[context.inputs[k]], 1.0)


@compile_kernel
def score_target_words(
    context: ScoringContext, option: Record, state: Record, values: Record, is_final: bool
) -> None:
    """Add the stateful features of `option` to `values`, and advance `state` past its words."""
    for k in range(option.length + is_final):
        word = option.words[k] if k < option.length else END
        lm_cost = -score_next_word(context.ngrams, state.history, state.backoffs, word)
        values.language_model -= lm_cost
        _score_match_ngrams(context, state.history, word, lm_cost, values)
        if len(context.adaptation.ages):
            _score_adaptation_ngrams(context, state.history, word, lm_cost, values)
        if word != END:
            _score_joint_model(context, state, option.anchors[k], word, values)
        push_history(state.history, word)


@inline_kernel
def _score_joint_model(
    context: ScoringContext, state: Record, anchor: int, word: int, values: Record
) -> None:
    model, word_features, hidden = context.joint_model, context.word_features, context.hidden[-1]
    copy_vector(hidden, context.hidden[anchor])
    jump, state.anchor = anchor - state.anchor, anchor
    for k in range(
        joint.fill_target_rows(model.slots, word_features, state.history, jump, context.inputs)
    ):
        add_row(hidden, model.embeddings[context.inputs[k]], 1.0)
    hidden[0] = QUANTIZATION_SCALE
    choice = compute_output(
        hidden,
        model.embeddings[get_word_row(model.slots, joint.CHOICE, word_features, word, TARGET)],
    )
    fluency = compute_output(
        hidden,
        model.embeddings[get_word_row(model.slots, joint.FLUENCY, word_features, word, TARGET)],
    )
    values.joint_lexical_choice += choice / QUANTIZATION_SCALE**2
    values.joint_lexical_log_sigmoid -= math.log(
        0.5 + 0.5 * math.exp(min(-float(choice) / QUANTIZATION_SCALE**2, 20.0))
    )
    values.joint_fluency += fluency / QUANTIZATION_SCALE**2


@inline_kernel
def _score_match_ngrams(
    context: ScoringContext, history: Ints, word: int, lm_cost: float, values: Record
) -> None:
    key, weight, is_unknown = extend_hash(EMPTY_KEY, word), context.base_draft_weight, False
    values.base_draft_bigram_miss += weight * (history[0] != NO_WORD)
    values.base_draft_trigram_miss += weight * (history[1] != NO_WORD)
    for n in range(1, ORDER + 1):
        ngram = context.match_ngrams[find_slot(context.match_ngrams, key)]
        if not ngram.check:
            return
        match_score, draft_score = ngram.similarity * ngram.similarity, weight * ngram.in_base_draft
        draft_lm_cost = min(draft_score, 1) * lm_cost
        if n == 1:
            values.match_unigram += match_score
            values.base_draft_unigram_lm_refund += draft_lm_cost
            is_unknown = (
                draft_score > 0 and history[0] != NO_WORD and _is_unknown_word(context, word, key)
            )
            values.base_draft_unknown_word_moved += is_unknown
        elif n == 2:
            values.match_bigram += match_score
            values.match_lm_refund += match_score * lm_cost
            values.base_draft_bigram_miss -= draft_score
            values.base_draft_bigram_lm_refund += draft_lm_cost
            values.base_draft_unknown_word_moved -= is_unknown and draft_score > 0
        elif n == 3:
            values.match_trigram += match_score
            values.base_draft_trigram_miss -= draft_score
        else:
            values.match_fourgram += match_score
        values.match_repair += max(ngram.similarity - MIN_REPAIR_SIMILARITY, 0)
        if n < ORDER:
            key = extend_hash(key, history[n - 1])


@inline_kernel
def _is_unknown_word(context: ScoringContext, word: int, key: int) -> bool:
    is_unranked = context.word_features[word].rank[TARGET] == UNRANKED
    return bool(is_unranked and find_newest_ngram(context.adaptation, TARGET, key, 1) == NOT_FOUND)


@inline_kernel
def _score_adaptation_ngrams(
    context: ScoringContext, history: Ints, word: int, lm_cost: float, values: Record
) -> None:
    key = extend_hash(EMPTY_KEY, word)
    for n in range(1, MAX_INDEXED_ORDER + 1):
        position = find_newest_ngram(context.adaptation, TARGET, key, n)
        if position == NOT_FOUND:
            return
        recency = compute_recency(get_age(context.adaptation, TARGET, position))
        if n == 1:
            content = context.word_features[word].content[TARGET]
            values.adaptation_unigram += content
            values.adaptation_singleton += content * (
                find_older_ngram(context.adaptation, TARGET, position, 1) == NOT_FOUND
            )
            values.recent_unigram += content * recency
            values.adaptation_unigram_lm_refund += content * lm_cost
        elif n == 2:
            values.adaptation_bigram += 1
            values.recent_bigram += recency
            values.adaptation_bigram_lm_refund += lm_cost
        else:
            values.adaptation_trigram += 1
            values.recent_trigram += recency
        key = extend_hash(key, history[n - 1])
