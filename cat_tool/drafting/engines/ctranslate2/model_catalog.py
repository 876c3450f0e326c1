"""The openly licensed models that the application proposes, from `model_catalog.tsv`."""

import csv
from functools import cache
from importlib.resources import files

import msgspec

from cat_tool.core.languages import get_primary_language, is_compatible
from cat_tool.drafting.engines.ctranslate2.model_labels import select_target_label


class CatalogEntry(msgspec.Struct, frozen=True):
    source_lang: str
    target_lang: str
    name: str  # the Hugging Face repository, unless `url` is set
    megabytes: int  # approximate download size
    license: str  # SPDX identifier
    labels: str = ""  # the documented target labels, separated by spaces
    url: str = ""  # the publisher's zip file, where the Hugging Face copy is defective
    sha256: str = ""  # of the file at `url`


@cache
def load_catalog() -> tuple[CatalogEntry, ...]:
    lines = files(__package__).joinpath("model_catalog.tsv").read_text("utf-8").splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t", restval=""))
    return msgspec.convert(rows, tuple[CatalogEntry, ...], strict=False)


def list_catalog_entries(source_lang: str, target_lang: str) -> list[CatalogEntry]:
    """Return the catalog entries from `source_lang` to `target_lang`, in order of preference."""
    return [
        entry
        for entry in load_catalog()
        if entry.source_lang == get_primary_language(source_lang)
        and (
            select_target_label(entry.labels.split(), target_lang)
            if entry.labels
            else is_compatible(entry.target_lang, target_lang)
        )
    ]


def find_catalog_entry(name: str, source_lang: str, target_lang: str) -> CatalogEntry | None:
    entries = list_catalog_entries(source_lang, target_lang)
    return next((entry for entry in entries if entry.name == name), None)


def find_next_entry(name: str, source_lang: str, target_lang: str) -> CatalogEntry | None:
    """Return the entry after `name` among those from `source_lang` to `target_lang`, or None if
    `name` is last. Return the first entry if `name` is unlisted.
    """
    entries = list_catalog_entries(source_lang, target_lang)
    start = next((index + 1 for index, entry in enumerate(entries) if entry.name == name), 0)
    return entries[start] if start < len(entries) else None
