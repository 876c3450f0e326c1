"""Rebuilds all data that is derived from a memory: the match index and the model."""

from collections.abc import Sequence
from pathlib import Path

from cat_engine.drafts import Pair
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback
from cat_tool.drafting.model_builder import BuildRecord, rebuild_model
from cat_tool.tm.indexed_memory import build_index, get_index_store
from translations_db.memory.reader import SQLiteMemoryReader


def train_memory(
    memory_directory: Path,
    *,
    tune: bool = True,
    dev_units: Sequence[Pair] = (),
    progress: ProgressCallback,
) -> BuildRecord:
    """Rebuild the match index and the model of the memory in `memory_directory`.

    If `tune` is true, tune the weights on `dev_units`, or on held-out units if it is empty.
    """
    with SQLiteMemoryReader(memory_directory) as memory:
        progress(tr("Indexing the memory"), 0)
        build_index(memory, get_index_store(memory, read_only=False))
    return rebuild_model(memory_directory, tune=tune, dev_units=dev_units, progress=progress)
