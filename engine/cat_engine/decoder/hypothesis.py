"""Hypothesis extension, coverage, future cost and recombination."""

from cat_engine.decoder.buffers import HypothesisStacks, OptionCollection, ScoringContext
from cat_engine.decoder.stateful_features import score_target_words
from cat_engine.hashing import EMPTY_KEY, extend_hash, insert_key
from cat_engine.kernels import Record, inline_kernel
from cat_engine.lm.kneser_ney import HISTORY_LENGTH
from cat_engine.phrase_table.extraction import DISCONTINUOUS, MONOTONE, SWAP
from cat_engine.vectors import compute_dot_product, fill_vector

NONE = -1
COVERAGE_BITS = 62


@inline_kernel
def create_hypothesis(
    context: ScoringContext,
    source_length: int,
    prefix_length: int,
    collection: OptionCollection,
    stacks: HypothesisStacks,
    parent_index: int,
    option_index: int,
    index: int,
    is_final: bool,
) -> None:
    """Write a fully scored hypothesis to `stacks.hypotheses[index]`.

    It extends the hypothesis `parent_index` with the translation option `option_index`.
    """
    stacks.hypotheses[index] = stacks.hypotheses[parent_index]
    parent, hypothesis = stacks.hypotheses[parent_index], stacks.hypotheses[index]
    option, values = collection.options[option_index], stacks.values[index]
    hypothesis.parent, hypothesis.option, hypothesis.next_recombined = (
        parent_index,
        option_index,
        NONE,
    )
    hypothesis.prefix_position = min(prefix_length, parent.prefix_position + option.length)
    fill_vector(stacks.vectors[index], 0.0)
    if option.start < option.end:
        low, high = find_uncovered_span(parent, option.start, source_length)
        hypothesis.future_cost = compute_future_cost(collection, parent, option, low, high)
        _update_coverage(hypothesis, option)
        _score_reordering(collection, stacks, parent, option, values)
    score_target_words(context, option, hypothesis, values, is_final)
    hypothesis.score += option.score + compute_dot_product(
        stacks.vectors[index], context.weights.stateful
    )


@inline_kernel
def _update_coverage(hypothesis: Record, option: Record) -> None:
    hypothesis.start, hypothesis.end = option.start, option.end
    hypothesis.covered_count += option.end - option.start
    hypothesis.coverage |= ((1 << (option.end - option.start)) - 1) << (
        option.start - hypothesis.first_gap
    )
    while hypothesis.coverage & 1:
        hypothesis.coverage >>= 1
        hypothesis.first_gap += 1


@inline_kernel
def _score_reordering(
    collection: OptionCollection,
    stacks: HypothesisStacks,
    parent: Record,
    option: Record,
    values: Record,
) -> None:
    values.distortion = abs(option.start - parent.end)
    values.jump_count = option.start != parent.end
    if option.start > parent.first_gap:
        values.punctuation_jump_count = (
            stacks.punctuation_counts[option.end] - stacks.punctuation_counts[parent.first_gap]
        )
    orientation = (
        MONOTONE
        if option.start == parent.end
        else SWAP
        if option.end == parent.start
        else DISCONTINUOUS
    )
    current_score = option.orientations[orientation]
    previous_score = (
        collection.options[parent.option].orientations[3 + orientation]
        if parent.option != NONE
        else 0
    )
    if orientation == MONOTONE:
        values.monotone, values.next_monotone = current_score, previous_score
    elif orientation == SWAP:
        values.swap, values.next_swap = current_score, previous_score
    else:
        values.discontinuous, values.next_discontinuous = current_score, previous_score


@inline_kernel
def recombine_hypothesis(stacks: HypothesisStacks, index: int, is_final: bool) -> None:
    """Recombine hypothesis `index` with the hypotheses in `stacks` that have the same state.

    `stacks.states` refers to the highest-scoring hypothesis. The lower-scoring hypotheses are
    linked to it through `next_recombined`, as lattice arcs.
    """
    hypothesis = stacks.hypotheses[index]
    slot = insert_key(stacks.states, hash_recombination_state(hypothesis, is_final))
    state = stacks.states[slot]
    best = stacks.hypotheses[state.hypothesis]
    if state.hypothesis == 0:
        state.hypothesis = index
    elif hypothesis.score > best.score:
        hypothesis.next_recombined, state.hypothesis = state.hypothesis, index
    else:
        hypothesis.next_recombined, best.next_recombined = best.next_recombined, index


@inline_kernel
def hash_recombination_state(hypothesis: Record, is_final: bool) -> int:
    """Return a hash of the coverage, last source position and LM history of `hypothesis`.

    If `is_final`, return a constant, so that all complete hypotheses are recombined.
    """
    if is_final:
        return EMPTY_KEY
    key = extend_hash(EMPTY_KEY, hypothesis.coverage)
    key = extend_hash(key, (hypothesis.first_gap * 256 + hypothesis.end) * 256 + hypothesis.anchor)
    for back in range(HISTORY_LENGTH):
        key = extend_hash(key, hypothesis.history[back])
    return key


@inline_kernel
def is_covered(hypothesis: Record, i: int) -> bool:
    offset = i - hypothesis.first_gap
    return bool(offset < 0 or (offset < COVERAGE_BITS and hypothesis.coverage >> offset & 1))


@inline_kernel
def find_uncovered_span(hypothesis: Record, i: int, source_length: int) -> tuple[int, int]:
    """Return the maximal span around source position `i` that `hypothesis` does not cover."""
    low = high = i + 0
    while not is_covered(hypothesis, low - 1):
        low -= 1
    if hypothesis.coverage >> (i - hypothesis.first_gap) == 0:
        return low, source_length
    while not is_covered(hypothesis, high):
        high += 1
    return low, high


@inline_kernel
def compute_future_cost(
    collection: OptionCollection, parent: Record, option: Record, low: int, high: int
) -> float:
    remaining_cost = (
        collection.future_costs[low, option.start] + collection.future_costs[option.end, high]
    )
    return float(parent.future_cost - collection.future_costs[low, high] + remaining_cost)
