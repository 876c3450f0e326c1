"""The trained model and its files.

model.bin: the concatenated arrays in field order, memory-mapped on load.
model.json: the format version, the array layouts and the metadata.
"""

import json
import mmap
import os
from ast import literal_eval
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cat_engine.drafts import EngineError
from cat_engine.kernels import Floats, Longs, Records
from cat_engine.lm.joint import JointModel
from cat_engine.lm.kneser_ney import LanguageModel
from cat_engine.phrase_table.sampling import PhraseTable

FORMAT_VERSION = 1
_ALIGNMENT_BYTES = 64


class Model(NamedTuple):
    phrase_table: PhraseTable
    language_model: LanguageModel
    joint_model: JointModel
    recaser: Floats
    lexicon: Records
    jumps: Floats
    word_features: Records
    words: np.ndarray  # UTF-8, NUL-separated
    unit_ids: Longs  # per sentence


class ModelMetadata(NamedTuple):
    """The metadata of a trained model. The field names are keys in model.json."""

    source_lang: str
    target_lang: str
    spellings: dict[str, str]  # of mixed-case target words
    checksum: int = 0


def pack_words(words: list[str]) -> np.ndarray:
    # A token can be NUL but never a single space, so a space escapes NUL.
    text = "\0".join(" " if word == "\0" else word.replace("\0", "\ufffd") for word in words)
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)


def unpack_words(packed: np.ndarray) -> list[str]:
    words = packed.tobytes().decode(errors="surrogatepass").split("\0") if len(packed) else []
    return ["\0" if word == " " else word for word in words]


def save_model(directory: Path, model: Model, metadata: ModelMetadata) -> None:
    layouts, checksum = [], 0
    with (directory / "model.bin").open("wb") as file:
        for array in _flatten_arrays(model):
            layouts.append(
                (repr(np.lib.format.dtype_to_descr(array.dtype)), array.shape, file.tell())
            )
            data = array.tobytes() + bytes(-array.nbytes % _ALIGNMENT_BYTES)
            checksum += _compute_checksum(data)
            file.write(data)
        file.flush()
        os.fsync(file.fileno())
    metadata_fields = metadata._replace(checksum=checksum % 2**64)._asdict()
    manifest = {"format": FORMAT_VERSION, "arrays": layouts, "description": metadata_fields}
    (directory / "model.json").write_text(json.dumps(manifest), encoding="ascii")


def load_model(directory: Path) -> tuple[Model, ModelMetadata]:
    """Map the model in `directory` copy-on-write: the arrays are writable, the file is not."""
    try:
        manifest = json.loads((directory / "model.json").read_bytes())
        if manifest["format"] != FORMAT_VERSION:
            raise EngineError(
                f"{directory}: unsupported model format {manifest['format']!r}, "
                f"expected {FORMAT_VERSION}"
            )
        metadata = ModelMetadata(**manifest["description"])
        with (directory / "model.bin").open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        # Kernels have no bounds checks, so corruption must be detected before they run.
        if _compute_checksum(data) != metadata.checksum:
            raise ValueError("model.bin does not match the checksum in model.json")
        arrays = (
            np.ndarray(shape, np.dtype(literal_eval(descr)), data, offset)
            for descr, shape, offset in manifest["arrays"]
        )
        return _unflatten_arrays(Model, arrays), metadata
    except (OSError, ValueError, LookupError, TypeError, SyntaxError) as error:
        raise EngineError(f"{directory}: model.bin or model.json is missing or corrupt") from error


def _compute_checksum(data: bytes | mmap.mmap) -> int:
    return int(np.frombuffer(data, np.uint64).sum())


def _flatten_arrays(nested_tuple: tuple[Any, ...]) -> Iterator[np.ndarray]:
    for field in nested_tuple:
        yield from _flatten_arrays(field) if isinstance(field, tuple) else (field,)


def _unflatten_arrays[Bundle: tuple[Any, ...]](
    tuple_type: type[Bundle], arrays: Iterator[np.ndarray]
) -> Bundle:
    fields = tuple_type.__annotations__.values()
    return tuple_type(
        *(_unflatten_arrays(f, arrays) if hasattr(f, "_fields") else next(arrays) for f in fields)
    )
