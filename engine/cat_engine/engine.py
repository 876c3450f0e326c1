"""The public API: translation, prefix completion and online learning on raw text."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.coverage import TokenCoverage, measure_coverage
from cat_engine.decoder.decoder import DEFAULT_BEAM_SIZE, MAX_BEAM_SIZE
from cat_engine.decoder.translator import SentenceTranslator
from cat_engine.drafts import (
    NO_WORD_TRANSLATIONS,
    AlignmentPoint,
    DecoderConstraints,
    Draft,
    Pair,
    PhraseConstraint,
    PhraseTranslation,
    WordTranslations,
)
from cat_engine.model import FORMAT_VERSION
from cat_engine.morphology.term_inflection import TermInflection
from cat_engine.online_learning import learn_unit
from cat_engine.text.word_forms import FormDictionary
from cat_engine.weights import load_weights

NO_CONSTRAINTS = DecoderConstraints()


class Engine:
    """Translates with the model in `folder`, written by `training.build`. Not thread-safe."""

    def __init__(
        self,
        folder: Path,
        glosses: WordTranslations = NO_WORD_TRANSLATIONS,
        form_dictionary: FormDictionary | None = None,
    ) -> None:
        """Load the model from the directory `folder`.

        `glosses` is a prior for aligning base drafts; the caller may add entries later.
        `form_dictionary` supplies and validates the inflected forms of learned terms.
        """
        self._adaptive_model = AdaptiveModel(folder, glosses)
        self._translator = SentenceTranslator(self._adaptive_model, load_weights(folder))
        self._inflection = TermInflection(self._translator, glosses, form_dictionary)

    @property
    def revision(self) -> int:
        """The `revision` passed to the last build or checkpoint."""
        return self._adaptive_model.revision

    @property
    def version(self) -> str:
        return f"phrase-{FORMAT_VERSION}-{self._adaptive_model.metadata.checksum % 2**32:08x}"

    @property
    def lesson_count(self) -> int:
        return len(self._adaptive_model.adaptation)

    def translate(
        self, source: str, hints: DecoderConstraints = NO_CONSTRAINTS, beam: int | None = None
    ) -> Draft:
        """Return the best translation of `source` under the constraints `hints`.

        `beam` is the number of hypotheses per stack, clamped to the range 1 to `MAX_BEAM_SIZE`.
        """
        beam_size = min(max(beam or DEFAULT_BEAM_SIZE, 1), MAX_BEAM_SIZE)
        decode = partial(self._translator.translate_text, source, beam_size=beam_size)
        return self._inflection.translate_with_terms(source, hints, decode)

    def complete(
        self, source: str, prefix: str, hints: DecoderConstraints = NO_CONSTRAINTS
    ) -> Draft:
        """Return a translation of `source` that starts with exactly `prefix`, which may end
        mid-word.
        """
        from cat_engine.decoder.completion import complete_prefix

        prefix = self._inflection.extend_prefix(source, prefix, hints)
        decode = partial(complete_prefix, self._translator, source, prefix)
        return self._inflection.translate_with_terms(source, hints, decode, prefix)

    def find_learned_terms(
        self, source: str, hints: DecoderConstraints = NO_CONSTRAINTS
    ) -> list[PhraseConstraint]:
        """Return the learned terms that apply to `source`, lowercased and inflected to match it."""
        return [term.to_constraint() for term in self._inflection.find_terms(source, hints)]

    def learn(self, pair: Pair) -> None:
        """Adapt the model to `pair` immediately, replacing any unit with the same id."""
        learn_unit(self._translator, self._inflection, pair)

    def forget(self, pair_id: int) -> None:
        """Exclude the unit `pair_id` from phrase extraction and adaptation."""
        self._adaptive_model.forget_unit(pair_id)

    def checkpoint(self, revision: int) -> None:
        """Persist the learned and deleted units, labeled with `revision`."""
        self._adaptive_model.write_checkpoint(revision)

    def align(self, source: str, target: str) -> list[AlignmentPoint]:
        """Return the word alignment of `source` and `target` as character spans."""
        return self._adaptive_model.align_texts(source, target)

    def measure_coverage(self, source: str) -> list[TokenCoverage]:
        """Return, per token of `source`, the length of the longest known phrase that starts at
        it.
        """
        return measure_coverage(self._adaptive_model, source)

    def alternatives(self, phrase: str) -> list[PhraseTranslation]:
        """Return the translations of `phrase`.

        Learned translations are first, ordered newest first; trained translations follow,
        ordered by count.
        """
        from cat_engine.phrase_listing import list_phrase_translations

        return list_phrase_translations(self._adaptive_model, phrase)

    def phrase_table(self) -> Iterator[str]:
        """Yield the phrase table as lines in the Moses text format."""
        from cat_engine.phrase_listing import export_moses_table

        return export_moses_table(self._adaptive_model)
