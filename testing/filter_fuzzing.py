"""Fuzz the file parsers with mutated real files. They must succeed or raise `UserError`."""

import io
import random
import re
import time
import traceback
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from babel.messages import Catalog, mofile
from lxml import etree

from cat_tool.core.errors import UserError
from cat_tool.core.segmentation import assemble_target, segment_text
from cat_tool.core.tagged import parse_tagged_text, serialize_tagged_text
from cat_tool.filters.configured_filter import ConfiguredFilter
from cat_tool.filters.document import FilterContext, TargetUnit
from cat_tool.filters.entries import ImportOptions
from cat_tool.filters.imports import read_terms, read_units
from cat_tool.filters.review_table import ReviewRow, read_review_table, write_review_table

MAX_SAMPLE_BYTES = 50_000
MAX_CPU_SECONDS = 5

_SNIPPETS = [
    *(b"<", b">", b"</", b"&", b"&#0;", b'"', b"'", b"\\", b"\0", b"\xff", b"\xc3", b"\r", b"\n\n"),
    *(b"<1>", b"</1>", b"<b>", b"<!--", b"*", b"[", b"](", b"|", b"`", b"\t", b"> ", b"-->", b"%"),
    *(b"-1", b"9" * 5000, "\u2028²😀".encode(), b'msgid "', b"msgstr[7] ", b",", b";"),
    *(b"&#x1E;", b"\x0b"),
]
_VALUES = ["", "0", "-1", "1e9", "9" * 5000, "²", "../x", "a b", "true", "<1>", "\\", "%zz"]


class FuzzFailure(NamedTuple):
    kind: str  # the exception and where it was raised
    sample: str
    seed: int


def run_document_round_trip(path: Path) -> None:
    """Extract, segment, translate and merge `path`, and assert that the output can be extracted."""
    data = path.read_bytes()
    file_filter = ConfiguredFilter.from_file(path.name, data)
    document = file_filter.extract_units(data, FilterContext(path.name, "en"))
    targets = {}
    for unit in document.units:
        parts = [] if unit.locked else segment_text(unit.source, unit.tags, "en")
        if parts:
            target = assemble_target(parts, [_reverse_text(part.source) for part in parts], "he")
            targets[unit.id] = TargetUnit(target)
    context = FilterContext(path.name, "en", document.target_lang or "he", document.encoding)
    output = file_filter.merge_targets(data, context, targets)
    try:
        file_filter.extract_units(output, context._replace(encoding=None))
    except UserError as error:
        raise AssertionError(f"cannot extract the merged output: {error}") from error


def _reverse_text(source: str) -> str:
    return serialize_tagged_text(
        f"{piece[::-1]}ש" if isinstance(piece, str) else piece
        for piece in parse_tagged_text(source)
    )


def parse_memory_file(path: Path) -> None:
    list(read_units(path, ImportOptions("en", "fr")))


def parse_term_file(path: Path) -> None:
    list(read_terms(path, ImportOptions("en", "de")))


def parse_review_table(path: Path) -> None:
    list(read_review_table(path.read_bytes(), path.name))


def _build_mo_file() -> bytes:
    catalog, output = Catalog("fr", fuzzy=False), io.BytesIO()
    catalog.add("Open %s", "Ouvrir %s", context="menu")
    catalog.add(("A key", "%d keys"), ("Une clé", "%d clés"))
    mofile.write_mo(output, catalog)
    return output.getvalue()


def _build_review_table() -> bytes:
    rows = [ReviewRow(f"{n:016x}", n, "The <1>lid</1>.<2/>", "La <1>tapa</1>.<2/>") for n in (1, 2)]
    return write_review_table(rows, "en", "es", "job")


@cache
def _load_samples(directory: Path) -> list[tuple[str, bytes]]:
    if directory.name in _GENERATED_SAMPLES:
        return [_GENERATED_SAMPLES[directory.name]]
    samples = [(path.name, path.read_bytes()) for path in sorted(directory.iterdir())]
    return [(name, data) for name, data in samples if len(data) < MAX_SAMPLE_BYTES] or samples


_GENERATED_SAMPLES = {
    "mo": ("app.mo", _build_mo_file()),
    "review": ("review.docx", _build_review_table()),
}
_DOCUMENTS = ("docx", "pptx", "xlsx", "odt", "html", "markdown", "srt", "vtt", "txt")
_BILINGUAL = ("xliff12", "xliff2", "sdlxliff", "sdlppx", "mqxliff", "mxliff", "po")
READERS: dict[str, list[Callable[[Path], None]]] = {
    **{format_name: [run_document_round_trip] for format_name in _DOCUMENTS},
    **{
        format_name: [run_document_round_trip, parse_memory_file]
        for format_name in (*_BILINGUAL, "xlsx")
    },
    "tmx": [parse_memory_file],
    "tbx": [parse_term_file],
    "mo": [parse_memory_file],
    "review": [parse_review_table],
    "glossary": [parse_memory_file, parse_term_file],
}


def mutate_bytes(data: bytes, random_generator: random.Random) -> bytes:
    """Return a random mutation of `data`.

    A zip or XML file is usually mutated within a member or tree, so that it remains parseable.
    """
    if data.startswith(b"PK") and random_generator.random() < 0.9:
        return _mutate_archive(data, random_generator)
    if b"<?xml" in data[:10] and random_generator.random() < 0.8:
        return _mutate_tree(data, random_generator)
    for _ in range(random_generator.randint(1, 5)):
        start = random_generator.randrange(len(data) + 1)
        end = start + random_generator.choice([0, 1, 1, 8, 200])
        copied = data[random_generator.randrange(len(data) + 1) :][:40]
        data = (
            data[:start]
            + random_generator.choice([b"", copied, random_generator.choice(_SNIPPETS)])
            + data[end:]
        )
    return (
        data[: random_generator.randrange(len(data) + 1)]
        if random_generator.random() < 0.1
        else data
    )


def _mutate_archive(data: bytes, random_generator: random.Random) -> bytes:
    output = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source_archive,
        zipfile.ZipFile(output, "w") as output_archive,
    ):
        names = source_archive.namelist()
        priority_pattern = r"document\.|slide\d|sheet\d|Strings|content|table|\.sdl"
        mutated_member = random_generator.choices(
            names, [20 if re.search(priority_pattern, name) else 1 for name in names]
        )[0]
        for name in names:
            if name != mutated_member:
                output_archive.writestr(name, source_archive.read(name))
            elif random_generator.random() < 0.95:
                output_archive.writestr(
                    name, mutate_bytes(source_archive.read(name), random_generator)
                )
    return output.getvalue()


def _mutate_tree(data: bytes, random_generator: random.Random) -> bytes:
    root = etree.fromstring(data, etree.XMLParser(recover=True, resolve_entities=False))
    elements = list(root.iterdescendants("{*}*")) if root is not None else []
    for _ in range(random_generator.randint(1, 12) if elements else 0):
        element, other_element = (
            random_generator.choice(elements),
            random_generator.choice(elements),
        )
        key = random_generator.choice(element.keys() or ["id"])
        match random_generator.randrange(7):
            case 0 if other_element is not element and element not in other_element.iterancestors():
                other_element.insert(random_generator.randint(0, len(other_element)), element)
            case 1:
                element.tag = other_element.tag
            case 2:
                element.set(key, random_generator.choice(_VALUES + other_element.values()))
            case 3:
                element.attrib.pop(key, "")
            case 4:
                element.text = random_generator.choice(_VALUES)
            case 5:
                element.insert(0, etree.Comment("c"))
            case _:
                element.clear()
    return etree.tostring(root, encoding="utf-8", xml_declaration=True) if elements else data


def find_failures(
    sample_directory: Path, seeds: Iterable[int], output_directory: Path
) -> Iterator[FuzzFailure]:
    """Yield the failures for `seeds`. A seed determines the sample and its mutation."""
    for seed in seeds:
        random_generator = random.Random(seed)
        name, data = random_generator.choice(_load_samples(sample_directory))
        path = output_directory / name
        path.write_bytes(mutate_bytes(data, random_generator))
        for reader in READERS[sample_directory.name]:
            started = time.process_time()
            try:
                reader(path)
            except UserError as error:
                if "\n" in str(error) or name not in str(error):
                    yield FuzzFailure("multiline error or no file name", name, seed)
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                frame = [
                    candidate for candidate in frames if "site-packages" not in candidate.filename
                ][-1]
                location = f"{Path(frame.filename).name}:{frame.lineno}"
                yield FuzzFailure(f"{location} {type(error).__name__}: {error!s:.150}", name, seed)
            if time.process_time() - started > MAX_CPU_SECONDS:
                yield FuzzFailure("CPU time limit exceeded", name, seed)
