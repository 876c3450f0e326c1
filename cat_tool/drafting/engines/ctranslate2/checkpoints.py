"""Reads the weights of a Hugging Face model into numpy arrays, without PyTorch."""

import io
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Weights = dict[str, NDArray[Any]]

CHECKPOINT_FILENAMES = ("model.safetensors", "pytorch_model.bin")  # in order of preference

_STORAGE_DTYPES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "LongStorage": "<i8"}


def read_weights(directory: Path) -> Weights:
    safetensors_path, pickle_path = (directory / name for name in CHECKPOINT_FILENAMES)
    if safetensors_path.is_file():
        return load_file(safetensors_path)
    if zipfile.is_zipfile(pickle_path):
        return _read_zip_checkpoint(pickle_path)
    with pickle_path.open("rb") as stream:
        return _read_legacy_checkpoint(stream)


class _Tensor(NamedTuple):
    storage: str
    offset: int
    shape: tuple[int, ...]

    def extract_array(self, storages: Weights) -> NDArray[Any]:
        end = self.offset + int(np.prod(self.shape))
        # Copy, because CTranslate2 quantizes in place.
        return storages[self.storage][self.offset : end].reshape(self.shape).copy()


def _describe_tensor(
    storage: str, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object
) -> _Tensor:
    if any(
        size > 1 and strides[axis] != np.prod(shape[axis + 1 :]) for axis, size in enumerate(shape)
    ):
        raise ValueError(f"tensor of shape {shape} is not contiguous: strides {strides}")
    return _Tensor(storage, offset, shape)


class _TensorUnpickler(pickle.Unpickler):
    """Unpickles only tensors and dictionaries, so that a model file cannot execute code."""

    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__(stream)
        self.storage_dtypes: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return _describe_tensor
        if module == "torch" and name in _STORAGE_DTYPES:
            return _STORAGE_DTYPES[name]
        raise ValueError(f"checkpoint contains the non-tensor object {module}.{name}")

    def persistent_load(self, reference: Any) -> str:
        _, dtype, key, *_ = reference
        self.storage_dtypes[key] = dtype
        return str(key)


def _read_zip_checkpoint(path: Path) -> Weights:
    """Read `path` in the format of PyTorch 1.6 and later: a ZIP archive with one pickle and one
    file per storage.
    """
    with zipfile.ZipFile(path) as archive:
        root = archive.namelist()[0].partition("/")[0]
        unpickler = _TensorUnpickler(io.BytesIO(archive.read(f"{root}/data.pkl")))
        tensors = unpickler.load()
        storages = {
            key: np.frombuffer(archive.read(f"{root}/data/{key}"), dtype)
            for key, dtype in unpickler.storage_dtypes.items()
        }
    return {name: tensor.extract_array(storages) for name, tensor in tensors.items()}


def _read_legacy_checkpoint(stream: IO[bytes]) -> Weights:
    """Read `stream` in the format used before PyTorch 1.6 and by most OPUS-MT models: five
    pickles followed by the storages.
    """
    for _header in ("magic number", "version", "system"):
        _TensorUnpickler(stream).load()
    unpickler = _TensorUnpickler(stream)
    tensors = unpickler.load()
    storages = {}
    for key in _TensorUnpickler(stream).load():
        dtype = np.dtype(unpickler.storage_dtypes[key])
        count = int.from_bytes(stream.read(8), "little")
        storages[key] = np.frombuffer(stream.read(count * dtype.itemsize), dtype)
    return {name: tensor.extract_array(storages) for name, tensor in tensors.items()}
