"""Online learning of one unit: decode, diff against the post-edit, align and index."""

from unicodedata import normalize

from cat_engine.adaptation.corrections import (
    compute_alignment_prior,
    find_corrected_words,
    find_inserted_words,
    find_learned_terms,
    find_replacements,
    separate_ordered_replacements,
)
from cat_engine.adaptation.substitutions import align_substitutions
from cat_engine.decoder.constraints import find_token_range
from cat_engine.decoder.translator import SentenceTranslator
from cat_engine.drafts import DecoderConstraints, Pair
from cat_engine.kernels import Records
from cat_engine.morphology.learned_terms import LearnedTerm
from cat_engine.morphology.term_inflection import TermInflection
from cat_engine.text.corpus import split_sentence_pair
from cat_engine.text.sentence import Sentence, encode_sentence
from cat_engine.text.shapes import (
    CLASS_COUNT,
    CORRECTED_FLAG,
    INSERTED_FLAG,
    LEARNED_TERM_FLAG,
    MIXED,
    UNCERTAIN_FLAG,
)
from cat_engine.text.vocabulary import normalize_source_token, normalize_target_token

BEAM_SIZE = 24
FORCED_DECODING_WEIGHT = 50.0  # makes the decoder reproduce, and so align, the base draft


def learn_unit(translator: SentenceTranslator, inflection: TermInflection, unit: Pair) -> None:
    """Add `unit` to the adaptation corpus, replacing any unit with the same id."""
    adaptive_model = translator.adaptive_model
    adaptive_model.forget_unit(unit.id)
    source = encode_sentence(unit.source.strip(), normalize_source_token, adaptive_model.vocabulary)
    target = encode_sentence(unit.target.strip(), normalize_target_token, adaptive_model.vocabulary)
    constraints = DecoderConstraints(
        base_draft=unit.draft, base_draft_weight=FORCED_DECODING_WEIGHT
    )
    terms = inflection.find_terms(source.text, constraints)
    constraints = inflection.add_constraints(source.text, constraints, terms)
    base_draft = encode_sentence(unit.draft, normalize_target_token, adaptive_model.vocabulary)
    slices = split_sentence_pair(len(source.tokens), len(target.tokens))
    for source_slice, target_slice in slices:
        source_chunk = source.slice_tokens(source_slice)
        task = translator.create_input(
            source_chunk,
            constraints,
            is_whole_text=len(slices) == 1,
        )
        draft = translator.decode_recased_words(task, BEAM_SIZE)
        target_chunk = target.slice_tokens(target_slice)
        source_tokens, target_tokens = _align_post_edit(
            translator, draft, source_chunk, target_chunk
        )
        source_tokens["shape"][_find_accepted_terms(source_chunk, target_chunk, terms)] |= (
            LEARNED_TERM_FLAG
        )
        draft_words = base_draft.ids if unit.draft else draft["word"]
        target_tokens["shape"][find_inserted_words(draft_words, target_chunk.ids)] |= INSERTED_FLAG
        adaptive_model.adaptation.add_sentence(unit.id, source_tokens, target_tokens)
    for token, shape in zip(target.tokens, target.shapes, strict=True):
        if shape % CLASS_COUNT == MIXED and not token.kind.is_literal:
            adaptive_model.spellings.add_word(unit.id, normalize("NFC", token.text))


def _find_accepted_terms(source: Sentence, target: Sentence, terms: list[LearnedTerm]) -> list[int]:
    """Return the `source` positions of the re-inflected `terms` that occur in `target`."""
    return [
        i
        for term in terms
        if term.change and term.is_term and set(term.words) <= set(target.keys)
        for i in range(*find_token_range(source.tokens, term.source))
    ]


def _align_post_edit(
    translator: SentenceTranslator, draft: Records, source: Sentence, target: Sentence
) -> tuple[Records, Records]:
    """Return the aligned tokens of `source` and `target`, with the corrections of `draft`
    flagged.
    """
    adaptive_model = translator.adaptive_model
    word_features = translator.adaptive_model.vocabulary.word_features
    replacements = find_replacements(
        draft, adaptive_model.vocabulary.mask_literals(target.ids), word_features
    )
    source_tokens = source.to_records()
    target_tokens = target.to_records()
    adaptation = adaptive_model.adaptation.index
    strength = adaptive_model.aligner.compute_emissions(source.ids, target.ids, adaptation).strength
    uncertainty = adaptive_model.aligner.align_tokens(
        source_tokens,
        target_tokens,
        adaptation,
        compute_alignment_prior(replacements, word_features, source.ids, target.ids),
    )
    separate_ordered_replacements(replacements, source_tokens, target_tokens)
    substitutions = align_substitutions(
        adaptive_model, draft, replacements, source_tokens, target_tokens, strength
    )
    retained_terms = translator.decoder.find_applied_terms(target_tokens, len(source_tokens))
    source_tokens["shape"][
        [
            *find_learned_terms(replacements, word_features, source_tokens, target_tokens),
            *retained_terms,
        ]
    ] |= LEARNED_TERM_FLAG
    source_tokens["shape"][
        find_corrected_words(draft, word_features, source_tokens, target_tokens)
    ] |= CORRECTED_FLAG
    source_tokens["shape"][uncertainty.has_competitor] &= ~CORRECTED_FLAG
    source_tokens["shape"][uncertainty.is_ambiguous | uncertainty.has_competitor] |= UNCERTAIN_FLAG
    source_tokens["shape"][substitutions] &= ~UNCERTAIN_FLAG
    source_tokens["shape"][substitutions] |= CORRECTED_FLAG
    return source_tokens, target_tokens
