"""Stack decoding with cube pruning (Koehn 2004; Huang and Chiang 2007).

A hypothesis translates a subset of the source words, its coverage. Stack s contains the hypotheses
that cover s words. Expansions are queued per stack by estimated score, and only the best are fully
scored, then recombined.

A target prefix of T words adds T leading stacks, indexed by the number of prefix words generated
(Wuebker et al. 2016). A hypothesis that has generated the whole prefix belongs to stack T + s.
"""

from cat_engine.decoder import heap
from cat_engine.decoder.buffers import (
    POP_LIMIT_FACTOR,
    HypothesisStacks,
    OptionCollection,
    ScoringContext,
)
from cat_engine.decoder.hypothesis import (
    COVERAGE_BITS,
    NONE,
    compute_future_cost,
    create_hypothesis,
    find_uncovered_span,
    hash_recombination_state,
    is_covered,
    recombine_hypothesis,
)
from cat_engine.hashing import insert_key
from cat_engine.kernels import Record, Records, compile_kernel, inline_kernel
from cat_engine.lm.kneser_ney import NO_WORD, score_next_word
from cat_engine.phrase_table.suffix_array import MAX_PHRASE_LENGTH
from cat_engine.text.vocabulary import BEGIN, PUNCTUATION
from cat_engine.vectors import fill_vector

DISTORTION_LIMIT = 8
REORDERING_WINDOW = 10  # max phrase end past the first gap; COVERAGE_BITS with a prefix
BEAM_THRESHOLD = 7.0  # expansions this far below the stack's best estimate are pruned


@compile_kernel
def run_stack_search(
    context: ScoringContext,
    source: Records,
    prefix_length: int,
    collection: OptionCollection,
    stacks: HypothesisStacks,
    beam_size: int,
) -> int:
    """Decode `source`, and return the index in `stacks` of the best complete hypothesis.

    All lower-scoring complete hypotheses are recombined into it.
    """
    source_length, hypothesis_count = len(source), 1
    _initialize_stacks(context, source, prefix_length, collection, stacks)
    heap.push_entry(stacks.survivors, 0.0, 0, 0)
    for stack in range(prefix_length + source_length + 1):
        if stack:
            hypothesis_count = _fill_stack(
                context,
                source_length,
                prefix_length,
                collection,
                stacks,
                stack,
                beam_size * POP_LIMIT_FACTOR,
                hypothesis_count,
            )
        if stack == prefix_length + source_length:
            break
        for _ in range(min(beam_size, heap.get_size(stacks.survivors))):
            _, index, _ = heap.pop_entry(stacks.survivors)
            if stack < prefix_length:
                _expand_prefix_hypothesis(
                    context, source_length, prefix_length, collection, stacks, index
                )
            else:
                _expand_hypothesis(context, source_length, prefix_length, collection, stacks, index)
    return heap.pop_entry(stacks.survivors)[1] if heap.get_size(stacks.survivors) else NONE


@inline_kernel
def _initialize_stacks(
    context: ScoringContext,
    source: Records,
    prefix_length: int,
    collection: OptionCollection,
    stacks: HypothesisStacks,
) -> None:
    for stack in range(prefix_length + len(source) + 1):
        heap.clear_entries(stacks.queues[stack])
        stacks.thresholds[stack] = -1e30
    for i in range(len(source)):
        stacks.punctuation_counts[i + 1] = stacks.punctuation_counts[i] + (
            context.word_features[source[i].word].kind == PUNCTUATION
        )
    heap.clear_entries(stacks.survivors)
    empty = stacks.hypotheses[0]
    empty.coverage = empty.first_gap = empty.covered_count = empty.prefix_position = empty.start = (
        empty.end
    ) = 0
    empty.parent = empty.option = empty.next_recombined = empty.anchor = NONE
    empty.score, empty.future_cost = 0, collection.future_costs[0, len(source)]
    fill_vector(empty.history, NO_WORD)
    score_next_word(context.ngrams, empty.history, empty.backoffs, BEGIN)
    empty.history[0] = BEGIN


@inline_kernel
def _expand_hypothesis(
    context: ScoringContext,
    source_length: int,
    prefix_length: int,
    collection: OptionCollection,
    stacks: HypothesisStacks,
    index: int,
) -> None:
    """Queue the best translation option of each span that hypothesis `index` may cover next."""
    parent = stacks.hypotheses[index]
    window = COVERAGE_BITS if prefix_length else REORDERING_WINDOW
    for start in range(parent.first_gap, min(parent.first_gap + window, source_length)):
        if is_covered(parent, start) or (
            start > parent.first_gap and abs(start - parent.end) > DISTORTION_LIMIT
        ):
            continue
        low, high = find_uncovered_span(parent, start, source_length)
        max_length = (
            MAX_PHRASE_LENGTH
            if start == parent.first_gap
            else min(MAX_PHRASE_LENGTH, parent.first_gap + window - start)
        )
        for end in range(start + 1, min(high, start + max_length) + 1):
            span = collection.spans[start, end - start - 1]
            if span.option_count:
                option = collection.options[collection.ranked[span.first]]
                priority = _estimate_expansion_score(context, collection, parent, option, low, high)
                _queue_expansion(
                    stacks,
                    prefix_length + parent.covered_count + end - start,
                    priority,
                    index,
                    span.first,
                )


@inline_kernel
def _expand_prefix_hypothesis(
    context: ScoringContext,
    source_length: int,
    prefix_length: int,
    collection: OptionCollection,
    stacks: HypothesisStacks,
    index: int,
) -> None:
    """Queue the translation options that match the next prefix words of hypothesis `index`."""
    parent = stacks.hypotheses[index]
    matching_ranks = stacks.prefix_options[parent.prefix_position]
    for k in range(1, matching_ranks[0] + 1):
        option = collection.options[collection.ranked[matching_ranks[k]]]
        low = high = option.start + 0
        if option.start < option.end:
            if option.end - parent.first_gap > COVERAGE_BITS or is_covered(parent, option.start):
                continue
            low, high = find_uncovered_span(parent, option.start, source_length)
        if option.end <= high:
            stack = parent.prefix_position + option.length
            if stack >= prefix_length:
                stack = prefix_length + parent.covered_count + option.end - option.start
            priority = _estimate_expansion_score(context, collection, parent, option, low, high)
            _queue_expansion(stacks, stack, priority, index, -1 - matching_ranks[k])


@inline_kernel
def _queue_expansion(
    stacks: HypothesisStacks, stack: int, priority: float, parent: int, rank: int
) -> None:
    if priority > stacks.thresholds[stack]:
        stacks.thresholds[stack] = max(stacks.thresholds[stack], priority - BEAM_THRESHOLD)
        heap.push_entry(stacks.queues[stack], priority, parent, rank)


@inline_kernel
def _estimate_expansion_score(
    context: ScoringContext,
    collection: OptionCollection,
    parent: Record,
    option: Record,
    low: int,
    high: int,
) -> float:
    """Estimate the total score of `parent` plus `option`, in the uncovered span [`low`, `high`)."""
    distance = 0
    if option.start < option.end:
        distance = abs(option.start - parent.end) + _get_return_distance(parent, option)
    weights = context.weights.named[0]
    distortion_score = weights.distortion * distance + weights.jump_count * (distance > 0)
    return float(
        parent.score
        + option.estimate
        + compute_future_cost(collection, parent, option, low, high)
        + distortion_score
    )


@inline_kernel
def _get_return_distance(parent: Record, option: Record) -> int:
    """Return the distance from the end of `option` back to the first uncovered word of `parent`.

    Return 0 if `option` skips no word. The distortion cost of this jump is added before the jump
    occurs (Moore and Quirk 2007).
    """
    return int(option.end - parent.first_gap if option.start > parent.first_gap else 0)


@inline_kernel
def _fill_stack(
    context: ScoringContext,
    source_length: int,
    prefix_length: int,
    collection: OptionCollection,
    stacks: HypothesisStacks,
    stack: int,
    pop_limit: int,
    hypothesis_count: int,
) -> int:
    """Pop and score up to `pop_limit` expansions; push the best per state to `stacks.survivors`.

    Return the new `hypothesis_count`.
    """
    queue = stacks.queues[stack]
    first = hypothesis_count
    is_final = stack == prefix_length + source_length
    for slot in range(len(stacks.states)):
        stacks.states[slot].check = stacks.states[slot].hypothesis = 0
    while heap.get_size(queue) and hypothesis_count < first + pop_limit:
        priority, parent, rank = heap.pop_entry(queue)
        option = collection.ranked[rank if rank >= 0 else -1 - rank]
        create_hypothesis(
            context,
            source_length,
            prefix_length,
            collection,
            stacks,
            parent,
            option,
            hypothesis_count,
            is_final,
        )
        recombine_hypothesis(stacks, hypothesis_count, is_final)
        hypothesis_count += 1
        if rank >= 0 and not collection.options[option].is_last:
            score_drop = (
                collection.options[option].estimate
                - collection.options[collection.ranked[rank + 1]].estimate
            )
            _queue_expansion(stacks, stack, priority - score_drop, parent, rank + 1)
    heap.clear_entries(stacks.survivors)
    for index in range(first, hypothesis_count):
        hypothesis = stacks.hypotheses[index]
        slot = insert_key(stacks.states, hash_recombination_state(hypothesis, is_final))
        if stacks.states[slot].hypothesis == index:
            return_distance = (
                abs(hypothesis.end - hypothesis.first_gap)
                if hypothesis.first_gap < source_length
                else 0
            )
            future_cost = (
                hypothesis.future_cost + context.weights.named[0].distortion * return_distance
            )
            heap.push_entry(stacks.survivors, hypothesis.score + future_cost, index, 0)
    return hypothesis_count
