"""Vector operations for kernels, as loops that compile to SIMD instructions.

The length of each function's first argument determines the number of elements processed.
"""

import numpy as np

from cat_engine.kernels import Bytes, Floats, inline_kernel


@inline_kernel
def sum_vector(values: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(values)):
        total += values[i]
    return total


@inline_kernel
def compute_dot_product(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inline_kernel
def add_scaled_vector(totals: Floats, values: Floats | Bytes, scale: float | np.float32) -> None:
    factor = np.float32(scale)
    for i in range(len(totals)):
        totals[i] += np.float32(values[i]) * factor


@inline_kernel
def fill_vector(values: np.ndarray, value: float) -> None:
    for i in range(len(values)):
        values[i] = value


@inline_kernel
def copy_vector(destination: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(destination)):
        destination[i] = values[i]
