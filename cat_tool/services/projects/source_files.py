"""Reading and naming the source files of a project."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cat_tool.core.errors import InvalidInputError, LimitExceededError, NotFoundError
from cat_tool.core.languages import is_compatible, parse_language_code
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback
from cat_tool.filters.configured_filter import ConfiguredFilter
from cat_tool.filters.declared_languages import demote_foreign_targets, validate_languages
from cat_tool.filters.document import Document, FilterContext
from cat_tool.filters.registry import find_documents
from translations_db.normalization import replace_invalid_bytes

MAX_DOCUMENT_SIZE_MB = 500

OptionalLanguages = tuple[str | None, str | None]


class SourceFile(NamedTuple):
    path: Path
    name: str
    data: bytes
    document: Document
    configured_filter: ConfiguredFilter

    @property
    def is_bilingual(self) -> bool:
        return self.configured_filter.descriptor.bilingual

    @property
    def is_blank(self) -> bool:
        """Whether `data` has only whitespace and a byte-order mark, in any Unicode encoding."""
        return not self.data.strip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff")


def read_sources(
    paths: Sequence[Path],
    source_lang: str | None,
    target_lang: str | None,
    encoding: str | None,
    progress: ProgressCallback,
) -> list[SourceFile]:
    """Read each distinct file in `paths` and extract its units.

    A directory is expanded to its files, which are named by their relative paths.
    """
    if not paths:
        raise InvalidInputError(tr("A project needs at least one document"))
    files: dict[Path, tuple[Path, str]] = {}
    for path, name in _expand_paths(paths):
        files.setdefault(path.resolve(), (path, name))
    sources: list[SourceFile] = []
    for path, name in files.values():
        progress(tr("Reading {}").format(name), len(sources) / len(files) / 2)
        data = read_document_bytes(path)
        configured_filter = ConfiguredFilter.from_file(str(path), data)
        context = FilterContext(str(path), source_lang, target_lang, encoding)
        document = configured_filter.extract_units(data, context)
        if configured_filter.descriptor.bilingual:
            validate_languages(document, context)
            document = demote_foreign_targets(document, target_lang)
        sources.append(SourceFile(path.resolve(), name, data, document, configured_filter))
    return sources


def resolve_languages(
    sources: Sequence[SourceFile], requested: OptionalLanguages, default: OptionalLanguages
) -> tuple[str, str]:
    """Return each language from `requested`, else as `sources` declare it, else from `default`."""
    source_lang = requested[0] or _resolve_language(sources, "source", "--from", default[0])
    return source_lang, requested[1] or _resolve_language(sources, "target", "--to", default[1])


def _resolve_language(
    sources: Sequence[SourceFile], side: str, option_name: str, default: str | None
) -> str:
    declarations = [
        (source.path, code)
        for source in sources
        if source.is_bilingual
        and (code := parse_language_code(getattr(source.document, f"{side}_lang") or ""))
    ]
    side_label = tr("source") if side == "source" else tr("target")
    for path, code in declarations:
        if not is_compatible(code, declarations[0][1]):
            message = tr(
                "{}: its {} language is {}, but {} has {}; create one project per language"
            )
            raise InvalidInputError(
                message.format(path, side_label, code, declarations[0][0].name, declarations[0][1])
            )
    if language := declarations[0][1] if declarations else default:
        return language
    message = tr("{}: does not declare its {} language; specify it with {}")
    raise InvalidInputError(message.format(sources[0].path, side_label, option_name))


def _expand_paths(paths: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    for path in paths:
        if not path.is_dir():
            yield path, replace_invalid_bytes(path.name)
            continue
        if not (document_paths := find_documents(path)):
            message = tr("{}: the directory has no documents in a supported format")
            raise NotFoundError(message.format(path))
        yield from (
            (document_path, replace_invalid_bytes(document_path.relative_to(path).as_posix()))
            for document_path in document_paths
        )


def read_document_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_DOCUMENT_SIZE_MB * 2**20:
        message = tr("{}: is larger than the limit of {} MB")
        raise LimitExceededError(message.format(path, MAX_DOCUMENT_SIZE_MB))
    if not path.is_file():
        raise InvalidInputError(tr("{}: is not a regular file").format(path))
    return path.read_bytes()
