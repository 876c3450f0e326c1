"""The neural MT engine, run by CTranslate2 on the CPU."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise

from ctranslate2 import Translator

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import EngineUnavailableError
from cat_tool.core.languages import is_unspaced
from cat_tool.core.messages import tr
from cat_tool.core.sentences import find_sentence_starts, get_sentence_separator
from cat_tool.drafting.engine_api import Capability, TranslationRequest, TranslationResult
from cat_tool.drafting.engines.ctranslate2.model_tokenizer import ModelTokenizer
from cat_tool.drafting.engines.ctranslate2.models import NeuralModel

_MAX_SENTENCE_TOKEN_COUNT = 500  # the models have 512 position encodings
_MAX_WORD_TOKEN_COUNT = 8
_MAX_BATCH_TOKEN_COUNT = 4096  # source tokens, with padding
_MAX_BEAM_TOKEN_COUNT = 80  # per sentence: beam search is slower, and cannot be cancelled
_ALTERNATIVE_COUNT = 8  # hypotheses that are compared with a partly typed word

Tokens = list[str]


class NeuralEngine:
    capabilities = Capability.PREFIX

    def __init__(self, model: NeuralModel) -> None:
        self._name = model.name
        self._beam_size = model.beam_size
        self._prefix_tokens = model.prefix_tokens
        self._suffix_tokens = model.suffix_tokens
        self._source_lang, _, self._target_lang = model.language_pair.partition("-")
        self._is_target_unspaced = is_unspaced(self._target_lang)
        try:
            # One thread: more gain little on one sentence, and take CPU time from the GUI.
            self._translator = Translator(
                str(model.directory / "model"), compute_type="int8", intra_threads=1
            )
            self._tokenizer = ModelTokenizer(model)
        except (OSError, RuntimeError, ValueError, MemoryError) as error:
            message = tr("{}: the model is corrupt; add it again").format(model.name)
            raise EngineUnavailableError(message) from error
        self._decode_with_cache = lru_cache(maxsize=256)(self._decode_hypotheses)
        self._search_with_cache = lru_cache(maxsize=256)(self._search_nbest_list)
        self._prefetched_drafts: dict[str, str] = {}
        self._last_translation = ("", "")
        self._cancellation = CancellationToken()  # of the running request; not a cache key

    def translate_segment(
        self, request: TranslationRequest, cancellation: CancellationToken
    ) -> TranslationResult:
        cancellation.raise_if_cancelled()
        self._cancellation = cancellation
        source, prefix = request.source, request.target_prefix
        last_source, last_draft = self._last_translation
        is_completion = bool(prefix) or request.is_completion
        if is_completion and last_source == source and last_draft.startswith(prefix):
            return TranslationResult(text=last_draft)
        if is_completion:
            drafts = [self._complete_segment(source, prefix)]
        else:
            drafts = self._translate_nbest_list(source)
        self._last_translation = source, drafts[0]
        return TranslationResult(text=drafts[0], alternatives=drafts[1:])

    def prefetch_translations(
        self, sources: Sequence[str], cancellation: CancellationToken
    ) -> None:
        tokens_by_sentence = {
            sentence: tokens
            for source in sources
            for sentence in map(str.strip, self._split_sentences(source))
            if len(tokens := self._tokenizer.encode_source(sentence)) > 0
            and len(tokens) <= _MAX_SENTENCE_TOKEN_COUNT
        }
        self._prefetched_drafts = {}
        for sentences in _group_sentences_by_length(tokens_by_sentence):
            cancellation.raise_if_cancelled()
            batch = [tokens_by_sentence[sentence] for sentence in sentences]
            results = self._translate_batch(
                batch, self._tokenizer.encode_target(""), _get_max_target_length(batch[-1])
            )
            for sentence, tokens, [hypothesis] in zip(sentences, batch, results, strict=True):
                # The limit of the sentence itself, so that its draft is independent of the batch.
                draft = self._tokenizer.decode_target(hypothesis[: _get_max_target_length(tokens)])
                self._prefetched_drafts[sentence] = draft.strip()

    def translate_words(self, words: Sequence[str]) -> Sequence[str]:
        sources = [self._tokenizer.encode_source(word)[:_MAX_WORD_TOKEN_COUNT] for word in words]
        results = self._translate_batch(
            sources, self._tokenizer.encode_target(""), _MAX_WORD_TOKEN_COUNT
        )
        return [self._tokenizer.decode_target(hypothesis) for [hypothesis] in results]

    def release_resources(self) -> None:
        self._translator.unload_model()

    def _translate_nbest_list(self, source: str) -> list[str]:
        """Return the n-best translations of `source`, best first. Return a single translation if
        `source` is prefetched or long.
        """
        sentences = self._split_sentences(source)
        texts = [sentence.strip() for sentence in sentences]
        if all(text in self._prefetched_drafts for text in texts):
            drafts = [self._prefetched_drafts[text] for text in texts]
            return [self._join_drafts(sentences, drafts)]
        nbest_lists = list(map(self._search_with_cache, texts))
        return [self._join_drafts(sentences, drafts) for drafts in zip(*nbest_lists, strict=False)]

    def _search_nbest_list(self, sentence: str) -> list[str]:
        self._cancellation.raise_if_cancelled()
        tokens = self._tokenizer.encode_source(sentence)
        if not 0 < len(tokens) <= _MAX_BEAM_TOKEN_COUNT:
            return self._decode_with_cache(sentence, "", 1)
        [hypotheses] = self._translate_batch(
            [tokens],
            self._tokenizer.encode_target(""),
            _get_max_target_length(tokens),
            beam_size=self._beam_size,
            num_hypotheses=self._beam_size,
        )
        return [self._tokenizer.decode_target(hypothesis).strip() for hypothesis in hypotheses]

    def _complete_segment(self, source: str, prefix: str) -> str:
        sentences = self._split_sentences(source)
        # The appended capital reveals a sentence boundary at the end of `prefix`.
        prefix_starts = [0, *find_sentence_starts(prefix + "A", self._target_lang)][
            : len(sentences)
        ]
        remaining_sentences = sentences[len(prefix_starts) - 1 :]
        drafts = [
            self._complete_sentence(remaining_sentences[0].strip(), prefix[prefix_starts[-1] :])
        ]
        drafts += (
            self._complete_sentence(sentence.strip(), "") for sentence in remaining_sentences[1:]
        )
        text = self._join_drafts(remaining_sentences, drafts)
        return text and prefix[: prefix_starts[-1]] + text

    def _join_drafts(self, sentences: Sequence[str], drafts: Sequence[str]) -> str:
        """Return the `drafts` of `sentences` as one text, or "" if any is empty."""
        if not all(drafts):
            return ""
        text = drafts[0]
        for (sentence, next_sentence), targets in zip(
            pairwise(sentences), pairwise(drafts), strict=True
        ):
            gap, sources = sentence[len(sentence.rstrip()) :], (sentence.rstrip(), next_sentence)
            text += get_sentence_separator(gap, sources, targets, self._target_lang) + targets[1]
        return text

    def _complete_sentence(self, source: str, prefix: str) -> str:
        """Return a translation of `source` that continues `prefix`, if the model has one.

        Only whole words are forced, because a partial word tokenizes differently.
        """
        if not prefix:
            return self._search_with_cache(source)[0]
        whole_words = prefix if self._is_target_unspaced else prefix.rpartition(" ")[0]
        [best_draft] = self._decode_with_cache(source, whole_words, 1)
        if best_draft.startswith(prefix) or not best_draft:
            return best_draft
        alternatives = self._decode_with_cache(source, whole_words, _ALTERNATIVE_COUNT)
        return next((draft for draft in alternatives if draft.startswith(prefix)), best_draft)

    def _decode_hypotheses(self, source: str, prefix: str, hypothesis_count: int) -> list[str]:
        """Return `hypothesis_count` translations of `source` that diverge right after `prefix`."""
        tokens = self._tokenizer.encode_source(source)
        if not 0 < len(tokens) <= _MAX_SENTENCE_TOKEN_COUNT:
            return [""]  # the model would truncate it, so the pipeline must split it
        prefix_tokens = self._tokenizer.encode_target(prefix)[:_MAX_SENTENCE_TOKEN_COUNT]
        [hypotheses] = self._translate_batch(
            [tokens],
            prefix_tokens,
            _get_max_target_length(tokens),
            num_hypotheses=hypothesis_count,
            return_alternatives=hypothesis_count > 1,
            callback=(lambda _: self._cancellation.is_cancelled) if hypothesis_count == 1 else None,
        )
        self._cancellation.raise_if_cancelled()  # a truncated draft must not be cached
        suffixes = map(self._tokenizer.decode_target, hypotheses)
        return [
            prefix.rstrip() + suffix if prefix.strip() else suffix.strip() for suffix in suffixes
        ]

    def _translate_batch(
        self,
        sources: list[Tokens],
        prefix: Tokens,
        max_length: int,
        beam_size: int = 1,
        **options: object,
    ) -> list[list[Tokens]]:
        """Return, for each of `sources`, continuations of `prefix` with at most `max_length`
        tokens.
        """
        with self._convert_errors():
            results = self._translator.translate_batch(
                list(map(self._add_prompt, sources)),
                target_prefix=[prefix] * len(sources) if prefix else None,
                max_decoding_length=min(len(prefix) + max_length, _MAX_SENTENCE_TOKEN_COUNT + 10),
                beam_size=beam_size,
                disable_unk=True,
                **options,
            )
        return [[tokens[len(prefix) :] for tokens in result.hypotheses] for result in results]

    def _add_prompt(self, tokens: Tokens) -> Tokens:
        return [*self._prefix_tokens, *tokens, *self._suffix_tokens]

    def _split_sentences(self, source: str) -> list[str]:
        """Split `source` into sentences, because the models translate only the first sentence of
        an input.
        """
        starts = [0, *find_sentence_starts(source, self._source_lang), len(source)]
        return [source[start:end] for start, end in pairwise(starts)]

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, ValueError) as error:
            message = tr("{}: decoding failed ({}); add the model again").format(self._name, error)
            raise EngineUnavailableError(message) from error


def _get_max_target_length(source_tokens: Tokens) -> int:
    return 2 * len(source_tokens) + 10


def _group_sentences_by_length(sources: dict[str, Tokens]) -> Iterator[list[str]]:
    """Yield the keys of `sources` in batches of similar length, which need little padding."""
    batch: list[str] = []
    for sentence in sorted(sources, key=lambda sentence: len(sources[sentence])):
        if batch and (len(batch) + 1) * len(sources[sentence]) > _MAX_BATCH_TOKEN_COUNT:
            yield batch
            batch = []
        batch.append(sentence)
    if batch:
        yield batch
