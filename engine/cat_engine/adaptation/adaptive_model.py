"""A trained model plus the units learned and deleted since training."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from cat_engine.adaptation.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from cat_engine.adaptation.corpus import AdaptationCorpus
from cat_engine.adaptation.corpus_statistics import CorpusStatistics
from cat_engine.alignment.online import OnlineAligner
from cat_engine.drafts import NO_WORD_TRANSLATIONS, AlignmentPoint, WordTranslations
from cat_engine.kernels import Flags, Records
from cat_engine.model import load_model, unpack_words
from cat_engine.phrase_table.sampling import delete_sentence
from cat_engine.text.corpus import UNALIGNED, split_sentence_pair
from cat_engine.text.sentence import Sentence, encode_sentence
from cat_engine.text.vocabulary import (
    TARGET,
    UNRANKED,
    Vocabulary,
    normalize_source_token,
    normalize_target_token,
)


class MixedCaseSpellings(Mapping[str, str]):
    """Maps a lowercase word to its mixed-case form; the newest adaptation unit takes precedence."""

    def __init__(self, trained: dict[str, str]) -> None:
        self._trained = trained
        self._learned: dict[str, dict[int, str]] = {}
        self._words_by_unit: dict[int, list[str]] = {}

    def __getitem__(self, key: str) -> str:
        learned = self._learned.get(key)
        return next(reversed(learned.values())) if learned else self._trained[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._trained | self._learned)

    def __len__(self) -> int:
        return len(self._trained | self._learned)

    def add_word(self, unit_id: int, word: str) -> None:
        self._learned.setdefault(word.lower(), {})[unit_id] = word
        self._words_by_unit.setdefault(unit_id, []).append(word)

    def remove_unit(self, unit_id: int) -> None:
        for word in self._words_by_unit.pop(unit_id, ()):
            self._learned[word.lower()].pop(unit_id, None)

    def list_learned_words(self) -> list[tuple[int, str]]:
        return [(unit_id, word) for unit_id, words in self._words_by_unit.items() for word in words]


class AdaptiveModel:
    def __init__(
        self, directory: Path, word_translations: WordTranslations = NO_WORD_TRANSLATIONS
    ) -> None:
        self._directory = directory
        self.model, self.metadata = load_model(directory)
        self.vocabulary = Vocabulary(unpack_words(self.model.words), self.model.word_features)
        self.statistics = CorpusStatistics(self.model, self.vocabulary)
        self.aligner = OnlineAligner(
            self.vocabulary, self.model.lexicon, self.model.jumps, word_translations
        )
        checkpoint = load_checkpoint(directory, self.vocabulary)
        self.revision = checkpoint.revision
        self.adaptation = AdaptationCorpus(self.vocabulary, self.model.lexicon, checkpoint.text)
        self.spellings = MixedCaseSpellings(self.metadata.spellings)
        for unit_id, word in checkpoint.spellings:
            self.spellings.add_word(unit_id, word)
        self._deleted_unit_ids: list[int] = []
        self._live_corpus_words: Flags | None = None
        if checkpoint.deleted_unit_ids:
            self._delete_trained_sentences(
                np.isin(self.model.unit_ids, checkpoint.deleted_unit_ids)
            )

    def forget_unit(self, unit_id: int) -> None:
        self.adaptation.remove_unit(unit_id)
        self.spellings.remove_unit(unit_id)
        self._delete_trained_sentences(self.model.unit_ids == unit_id)

    def get_live_target_words(self) -> Flags:
        """Return a mask over word ids: whether the target of a live unit contains the word."""
        if self._live_corpus_words is None:
            self._live_corpus_words = self._find_live_corpus_words()
        is_live = np.zeros(len(self.vocabulary.words), np.bool_)
        is_live[: self.vocabulary.trained_size] = self._live_corpus_words
        is_live[self.adaptation.get_live_target_words()] = True
        return is_live

    def is_live_target_word(self, word: str) -> bool:
        """Return whether the target of a non-deleted unit contains `word`."""
        word_id = self.vocabulary.find_word_id(word)
        if word_id is None or not self.get_live_target_words()[word_id]:
            return False
        is_trained = self.vocabulary.word_features["rank"][word_id, TARGET] != UNRANKED
        return bool(is_trained) or word_id in self.adaptation.get_live_target_words()

    def _find_live_corpus_words(self) -> Flags:
        _, target, live_sentences = self.model.phrase_table.corpus
        if live_sentences.all():
            return np.ones(self.vocabulary.trained_size, np.bool_)
        is_live = np.zeros(self.vocabulary.trained_size, np.bool_)
        is_live[target.tokens["word"][np.repeat(live_sentences, np.diff(target.starts))]] = True
        return is_live

    def align_chunks(
        self, source: Sentence, target: Sentence
    ) -> Iterator[tuple[Sentence, Sentence, Records, Records]]:
        """Yield each chunk pair (usually one) of `source` and `target` with its aligned tokens."""
        for source_slice, target_slice in split_sentence_pair(
            len(source.tokens), len(target.tokens)
        ):
            source_chunk = source.slice_tokens(source_slice)
            target_chunk = target.slice_tokens(target_slice)
            source_tokens, target_tokens = source_chunk.to_records(), target_chunk.to_records()
            self.aligner.align_tokens(source_tokens, target_tokens, self.adaptation.index)
            yield source_chunk, target_chunk, source_tokens, target_tokens

    def align_texts(self, source: str, target: str) -> list[AlignmentPoint]:
        """Return the word alignment of `source` and `target` as character spans."""
        vocabulary = self.vocabulary
        chunks = self.align_chunks(
            encode_sentence(source, normalize_source_token, vocabulary),
            encode_sentence(target, normalize_target_token, vocabulary),
        )
        return [
            AlignmentPoint(
                (source_chunk.tokens[low].start, source_chunk.tokens[high].end),
                (token.start, token.end),
            )
            for source_chunk, target_chunk, _, aligned_tokens in chunks
            for token, (_, low, high, _, _) in zip(
                target_chunk.tokens, aligned_tokens.tolist(), strict=True
            )
            if low != UNALIGNED
        ]

    def write_checkpoint(self, revision: int) -> None:
        text, spellings = self.adaptation.get_live_text(), self.spellings.list_learned_words()
        checkpoint = Checkpoint(revision, text, self._deleted_unit_ids, spellings)
        save_checkpoint(self._directory, checkpoint, self.vocabulary)
        self.revision = revision

    def _delete_trained_sentences(self, sentence_mask: np.ndarray) -> None:
        for sentence in np.flatnonzero(
            sentence_mask & self.model.phrase_table.corpus.live
        ).tolist():
            delete_sentence(self.model.phrase_table, sentence)
            self._deleted_unit_ids.append(int(self.model.unit_ids[sentence]))
            self._live_corpus_words = None
