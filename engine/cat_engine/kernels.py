"""Numba compilation decorators and the array types of compiled functions."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Bytes = NDArray[np.int8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]
# A structured array and its element. Kernels read fields as attributes: `token.word`.
Records = NDArray[Any]
Record = Any


# Allow reassociation, so that sums vectorize, but keep IEEE infinities.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def compile_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile `function` on its first call, and cache the machine code on disk.

    A kernel must not allocate: the caller passes in its buffers. This lets numba omit reference
    counting, which otherwise dominates the run time when arrays are passed between functions.
    """
    numba.config.CACHE_DIR = str(get_cache_directory())
    compiler = numba.njit(cache=True, _nrt=False, no_cfunc_wrapper=True, **_OPTIONS)
    return cast(Function, _widen_integer_arguments(compiler(function)))


def inline_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile `function` into the kernels that call it. It is not callable from Python."""
    compiler = numba.njit(
        _nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS
    )
    return cast(Function, _widen_integer_arguments(compiler(function)))


def inline_view[Function: Callable[..., object]](function: Function) -> Function:
    """Inline `function` at the numba IR level, which returning an array slice requires."""
    return cast(Function, numba.njit(inline="always")(function))


def _widen_integer_arguments(dispatcher: Any) -> Any:
    """Make callers of `dispatcher` pass every integer as int64.

    Otherwise numba compiles one specialization per integer width and per literal argument.
    """
    template = dispatcher.get_call_template

    def widen_type(numba_type: Any) -> Any:
        return (
            numba.int64
            if isinstance(numba_type, numba.types.Integer)
            else numba.types.unliteral(numba_type)
        )

    dispatcher.get_call_template = lambda args, kwargs: template(
        tuple(map(widen_type, args)), kwargs
    )
    return dispatcher


@cache
def get_cache_directory() -> Path:
    """Return the kernel cache directory, named by a hash of all kernel source files.

    Numba's own cache invalidation does not detect changes to callees in other files.
    """
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if b"cat_engine.kernels" in source:
            digest.update(source)
    return user_cache_path("cat-tool", appauthor=False) / "kernels" / digest.hexdigest()[:16]
