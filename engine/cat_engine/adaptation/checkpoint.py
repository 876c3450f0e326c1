"""Persistence of aligned adaptation units, so that startup does not relearn them."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from cat_engine.adaptation.corpus import AdaptationText
from cat_engine.drafts import EngineError
from cat_engine.model import pack_words, unpack_words
from cat_engine.text.vocabulary import Vocabulary

_FILE_NAME = "lessons.npz"


class Checkpoint(NamedTuple):
    revision: int
    text: AdaptationText
    deleted_unit_ids: list[int]  # units of the training corpus
    spellings: list[tuple[int, str]]  # (unit id, mixed-case word)


def save_checkpoint(directory: Path, checkpoint: Checkpoint, vocabulary: Vocabulary) -> None:
    """Write `checkpoint` to `directory` atomically.

    Words of `vocabulary` that occur only in deleted units are omitted.
    """
    source, target, unit_ids = checkpoint.text
    tokens = np.concatenate((source, target))
    is_new = tokens["word"] >= vocabulary.trained_size
    new_words, new_word_indexes = np.unique(tokens["word"][is_new], return_inverse=True)
    tokens["word"][is_new] = vocabulary.trained_size + new_word_indexes
    with tempfile.NamedTemporaryFile(dir=directory, suffix=".part", delete=False) as file:
        temporary_path = Path(file.name)
    try:
        with temporary_path.open("wb") as stream:
            np.savez(
                stream,
                numbers=np.array([checkpoint.revision, len(source)]),
                tokens=tokens,
                pair_ids=unit_ids,
                words=pack_words([vocabulary.words[word] for word in new_words]),
                kinds=vocabulary.word_features["kind"][new_words],
                forgotten=np.array(checkpoint.deleted_unit_ids, np.int64),
                spelled_in=np.array([unit_id for unit_id, _ in checkpoint.spellings], np.int64),
                spellings=pack_words([word for _, word in checkpoint.spellings]),
            )
            stream.flush()
            os.fsync(stream.fileno())
        temporary_path.replace(directory / _FILE_NAME)
    finally:
        temporary_path.unlink(missing_ok=True)


def load_checkpoint(directory: Path, vocabulary: Vocabulary) -> Checkpoint:
    """Read the checkpoint in `directory` and add its words to `vocabulary`.

    `vocabulary` must be unmodified since it was loaded.
    """
    try:
        with (directory / _FILE_NAME).open("rb") as stream, np.load(stream) as archive:
            revision, source_length = archive["numbers"].tolist()
            vocabulary.encode_words(unpack_words(archive["words"]), archive["kinds"].tolist())
            tokens = archive["tokens"]
            spellings = zip(
                archive["spelled_in"].tolist(), unpack_words(archive["spellings"]), strict=True
            )
            text = AdaptationText(
                tokens[:source_length], tokens[source_length:], archive["pair_ids"]
            )
            return Checkpoint(revision, text, archive["forgotten"].tolist(), list(spellings))
    except (OSError, ValueError, KeyError, EOFError, NotImplementedError, BadZipFile) as error:
        raise EngineError(f"{directory / _FILE_NAME}: checkpoint is missing or corrupt") from error
