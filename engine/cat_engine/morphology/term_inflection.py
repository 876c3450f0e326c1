"""Applies learned terms to a translation, inflected to match the source forms."""

from collections.abc import Callable, Iterator, Sequence

from cat_engine.decoder.translator import SentenceTranslator
from cat_engine.drafts import AlignmentPoint, DecoderConstraints, Draft, Span, WordTranslations
from cat_engine.morphology.agreement import MAX_DISTANCE, AgreementModel, Neighbor
from cat_engine.morphology.inflection import Inflector
from cat_engine.morphology.learned_terms import LearnedTerm, TermFinder
from cat_engine.text.tokens import Token, TokenKind, tokenize_text
from cat_engine.text.vocabulary import normalize_target_token
from cat_engine.text.word_forms import MIN_STEM_LENGTH, FormDictionary, differs_only_in_ending

MAX_MODIFIER_GAP = 2  # source words between a modifier and the term


class TermInflection:
    def __init__(
        self,
        translator: SentenceTranslator,
        word_translations: WordTranslations,
        dictionary: FormDictionary | None,
    ) -> None:
        self._model = model = translator.adaptive_model
        self._statistics = statistics = model.statistics
        inflector = Inflector(model, statistics, dictionary)
        self.find_terms = TermFinder(
            translator, statistics, inflector, word_translations
        ).find_terms
        self._agreement = AgreementModel(model, statistics, inflector)

    def translate_with_terms(
        self,
        source: str,
        constraints: DecoderConstraints,
        decode: Callable[[DecoderConstraints], Draft],
        prefix: str = "",
    ) -> Draft:
        """Call `decode`, and apply the learned terms of `source` to the text after `prefix`.

        The decoder's word order is more accurate around a known word than around a rare term. A
        term is therefore substituted after decoding if possible, and added to `constraints`
        otherwise.
        """
        if not (terms := self.find_terms(source, constraints)):
            return decode(constraints)
        draft = None
        is_begun = any(term.change and _ends_with_term_prefix(prefix, term) for term in terms)
        if not is_begun and (prefix or not constraints.base_draft):
            draft = self._substitute_terms(decode(constraints), terms, len(prefix))
            # The user may have typed another translation.
            typed_spans = [p.source for p in draft.alignment if p.target[0] < len(prefix)]
            terms = [
                term
                for term in terms
                if not (
                    _is_term_missing(draft, term)
                    and any(_has_overlap(term.source, s) for s in typed_spans)
                )
            ]
        if draft is None or any(_is_term_missing(draft, term) for term in terms):
            draft = decode(self.add_constraints(source, constraints, terms))
        return self._repair_agreement(source, draft, terms, constraints, len(prefix))

    def extend_prefix(self, source: str, prefix: str, constraints: DecoderConstraints) -> str:
        """Complete the last word of `prefix` if it starts a re-inflected learned term of
        `source`.
        """
        typed_length = len(prefix.rpartition(" ")[2])
        if typed_length >= MIN_STEM_LENGTH:
            for term in self.find_terms(source, constraints):
                word = term.words[0]
                if (
                    term.change
                    and _ends_with_term_prefix(prefix, term)
                    and word not in prefix.lower()
                ):
                    ending = word[typed_length:]
                    return prefix + (ending.upper() if prefix[-2:].isupper() else ending)
        return prefix

    def add_constraints(
        self, source: str, constraints: DecoderConstraints, terms: Sequence[LearnedTerm]
    ) -> DecoderConstraints:
        """Return `constraints` with the re-inflected `terms` added to its terms and base draft.

        A term is re-inflected if it was learned for a different inflection of its word in
        `source`.
        """
        if not (terms := [term for term in terms if term.change]):
            return constraints
        text = constraints.base_draft
        if text:
            draft = Draft(text, self._model.align_texts(source, text))
            draft = self._substitute_terms(draft, terms, 0)
            text = self._repair_agreement(source, draft, terms, constraints, 0).text
        return constraints._replace(
            terms=[*constraints.terms, *(term.to_constraint() for term in terms)], base_draft=text
        )

    def _substitute_terms(
        self, draft: Draft, terms: Sequence[LearnedTerm], prefix_length: int
    ) -> Draft:
        for term in terms:
            span = _is_term_missing(draft, term) and self._find_replaced_span(draft, term)
            if span and span[0] >= prefix_length:
                draft = replace_span(draft, span, " ".join(term.words))
        return draft

    def _repair_agreement(
        self,
        source: str,
        draft: Draft,
        terms: Sequence[LearnedTerm],
        constraints: DecoderConstraints,
        prefix_length: int,
    ) -> Draft:
        """Inflect the words adjacent to `terms` in `draft` so that they agree with the terms.

        The first `prefix_length` characters are not changed.
        """
        fixed_spans = [term.source for term in constraints.terms]
        for term in terms:
            tokens = tokenize_text(draft.text)
            if (first := _find_term_index(draft, tokens, term)) is None:
                continue
            last = first + len(term.words) - 1
            if not term.is_certain and tokens[first].start >= prefix_length:
                draft = _mark_span(draft, (tokens[first].start, tokens[last].end))
            for index, step in (last, 1), (first, -1):
                neighbors = list(_list_neighbors(source, draft, tokens, index, step, term))
                forms = self._agreement.select_forms(term, neighbors)
                # Right to left, so that the offsets of `tokens` stay valid.
                for offsets, form in sorted(forms, key=lambda pair: -pair[0].start):
                    span = tokens[index + offsets[0]].start, tokens[index + offsets[-1]].end
                    source_span = _get_source_span(draft, span)
                    is_fixed = source_span and any(
                        _has_overlap(source_span, s) for s in fixed_spans
                    )
                    if span[0] >= prefix_length and not is_fixed:
                        draft = replace_span(draft, span, form)
        return draft

    def _find_replaced_span(self, draft: Draft, term: LearnedTerm) -> Span | None:
        """Return the span of the single content word of `draft` aligned only to `term`."""
        points = [
            point
            for point in draft.alignment
            if _has_overlap(point.source, term.source)
            and (word := draft.text[slice(*point.target)].lower()).isalpha()
            and len(word) >= MIN_STEM_LENGTH
            and not self._statistics.is_function_word(word)
        ]
        if term.change and len(points) > 1:
            usual_word = term.change.new_target
            points = [
                point
                for point in points
                if differs_only_in_ending(draft.text[slice(*point.target)].lower(), usual_word)
            ]
        return points[0].target if len(points) == 1 and points[0].source == term.source else None


def replace_span(draft: Draft, span: Span, text: str) -> Draft:
    """Return `draft` with `text` in place of the word at `span`, in that word's case.

    Subsequent spans are shifted by the length difference.
    """
    start, end = span
    old_text = draft.text[start:end]
    if old_text.isupper() and len(old_text) > 1:
        text = text.upper()
    elif old_text[:1].isupper():
        text = text[:1].upper() + text[1:]
    shift = len(text) - len(old_text)

    def move_span(moved: Span) -> Span:
        if _has_overlap(moved, span):
            return min(moved[0], start), max(moved[1], end) + shift
        return (moved[0] + shift, moved[1] + shift) if moved[0] >= end else moved

    return draft._replace(
        text=draft.text[:start] + text + draft.text[end:],
        alignment=[AlignmentPoint(p.source, move_span(p.target)) for p in draft.alignment],
        low_confidence_spans=[
            move_span(other)
            for other in draft.low_confidence_spans
            if not _has_overlap(other, span)
        ],
    )


def _mark_span(draft: Draft, span: Span) -> Draft:
    other_spans = [other for other in draft.low_confidence_spans if not _has_overlap(other, span)]
    return draft._replace(low_confidence_spans=sorted([*other_spans, span]))


def _ends_with_term_prefix(prefix: str, term: LearnedTerm) -> bool:
    """Check whether `prefix` ends inside the first word of `term`."""
    last_word = prefix.rpartition(" ")[2].lower()
    return bool(last_word) and term.words[0].startswith(last_word)


def _is_term_missing(draft: Draft, term: LearnedTerm) -> bool:
    """Return whether `term` is re-inflected and absent from `draft`.

    The decoder itself applies the terms whose inflection is unchanged.
    """
    return bool(term.change) and _find_term_index(draft, tokenize_text(draft.text), term) is None


def _find_term_index(draft: Draft, tokens: list[Token], term: LearnedTerm) -> int | None:
    """Return the index in `tokens` of the first word of `term`, or None if `draft` lacks `term`."""
    words = list(map(normalize_target_token, tokens))
    for index, token in enumerate(tokens):
        if words[index : index + len(term.words)] == term.words:
            source_span = _get_source_span(draft, (token.start, token.end))
            if source_span and _has_overlap(source_span, term.source):
                return index
    return None


def _list_neighbors(
    source: str, draft: Draft, tokens: list[Token], index: int, step: int, term: LearnedTerm
) -> Iterator[Neighbor]:
    """Yield the words adjacent to `tokens[index]` in direction `step`.

    Stop at a non-word token or a word copied from `source`.
    """
    for offset in range(step, step * (MAX_DISTANCE + 2), step):  # one more for a contraction
        if not 0 <= index + offset < len(tokens):
            return
        token = tokens[index + offset]
        start, end = _get_source_span(draft, (token.start, token.end)) or (0, 0)
        word, source_text = normalize_target_token(token), source[start:end].lower()
        if token.kind is not TokenKind.WORD or not word.isalpha() or word == source_text:
            return
        gap = source[end : term.source[0]]
        precedes = 0 < end <= term.source[0] and len(gap.split()) <= MAX_MODIFIER_GAP
        yield Neighbor(word, offset, source_text, precedes)


def _get_source_span(draft: Draft, span: Span) -> Span | None:
    return next(
        (point.source for point in draft.alignment if _has_overlap(point.target, span)), None
    )


def _has_overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
