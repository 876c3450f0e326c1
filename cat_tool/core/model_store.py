"""Versioned directories for a model or index that is derived from a memory.

Windows cannot replace a memory-mapped file, so each build gets a new directory, and only a pointer
file with the current directory's name is replaced.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cat_tool.core.atomic import write_atomically


class ModelStore:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._pointer_path = root / "current"

    def get_current_directory(self) -> Path | None:
        try:
            name = self._pointer_path.read_text("ascii")
        except OSError, ValueError:
            return None
        return self._root / name if name.isalnum() else None

    @contextmanager
    def acquire_build_lock(self) -> Iterator[None]:
        """Hold the inter-process build lock. Remove inactive directories on entry and exit."""
        from filelock import FileLock  # slow to import, and not needed for reading

        self._root.mkdir(parents=True, exist_ok=True)
        with FileLock(self._root / "lock"):
            self._remove_inactive_directories()
            try:
                yield
            finally:
                self._remove_inactive_directories()

    def generate_directory_path(self) -> Path:
        """Return an unused path for a new build.

        Unless it is passed to `activate_directory`, it is removed when the build lock is released.
        """
        return self._root / os.urandom(6).hex()

    def activate_directory(self, directory: Path) -> None:
        """Sync the files in `directory` to disk, then atomically set it as the current directory
        of the store.
        """
        for path in directory.rglob("*"):
            if path.is_file():
                with path.open("rb+") as stream:
                    os.fsync(stream.fileno())
        write_atomically(self._pointer_path, directory.name.encode())

    def _remove_inactive_directories(self) -> None:
        current_directory = self.get_current_directory()
        for path in self._root.iterdir():
            if path.is_dir() and path != current_directory:
                # A file that is still mapped on Windows is removed by a later build.
                shutil.rmtree(path, ignore_errors=True)
