"""A binary max-heap in a record array. Record 0 holds the size."""

import numpy as np

from cat_engine.kernels import Records, inline_kernel

HEAP_ENTRY = np.dtype([("priority", "f4"), ("item", "i4"), ("detail", "i4")])


@inline_kernel
def get_size(heap: Records) -> int:
    return int(heap[0].item + 0)


@inline_kernel
def clear_entries(heap: Records) -> None:
    heap[0].item = 0


@inline_kernel
def push_entry(heap: Records, priority: float, item: int, detail: int) -> None:
    """Insert (`priority`, `item`, `detail`) into `heap`; do nothing if `heap` is full."""
    index = get_size(heap) + 1
    if index == len(heap):
        return
    heap[0].item = index
    while index > 1 and heap[index // 2].priority < priority:
        heap[index] = heap[index // 2]
        index //= 2
    heap[index].priority, heap[index].item, heap[index].detail = priority, item, detail


@inline_kernel
def pop_entry(heap: Records) -> tuple[float, int, int]:
    """Remove the highest-priority entry from `heap`; return (priority, item, detail)."""
    top = heap[1].priority + 0.0, heap[1].item + 0, heap[1].detail + 0
    last, index = get_size(heap), 1
    heap[0].item = last - 1
    while 2 * index < last:
        child = 2 * index + (
            2 * index + 1 < last and heap[2 * index + 1].priority > heap[2 * index].priority
        )
        if heap[child].priority <= heap[last].priority:
            break
        heap[index] = heap[child]
        index = child
    heap[index] = heap[last]
    return top
