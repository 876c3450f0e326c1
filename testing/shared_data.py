"""The location of the external corpora, sample files and referee."""

from pathlib import Path

SHARED_DIRECTORY = Path(__file__).parents[2] / "shared"
