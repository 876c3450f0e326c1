"""Installation of the neural models and dictionaries that MT engines use."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cat_tool.core.atomic import create_atomically, remove_abandoned_files, reserve_temporary_path
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import (
    EngineUnavailableError,
    InvalidInputError,
    LimitExceededError,
    NotFoundError,
    UnsupportedFormatError,
    UserError,
    format_error,
)
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.tagged import strip_codes
from cat_tool.core.user_profile import get_data_directory
from cat_tool.drafting.dictionary import freedict
from cat_tool.drafting.engine_api import LanguagePair, TranslationRequest
from cat_tool.drafting.engines.ctranslate2.model_catalog import (
    find_catalog_entry,
    find_next_entry,
    list_catalog_entries,
)
from cat_tool.drafting.engines.ctranslate2.models import (
    METADATA_FILENAME,
    find_model,
    format_language_pair,
    get_models_directory,
)
from cat_tool.drafting.registry import format_engine_error, get_factory
from cat_tool.drafting.settings import EngineSelection, build_engine_settings
from cat_tool.filters.entries import ImportOptions, TermEntry

# A file with one of these suffixes is one part of a model directory, not an archive.
_MODEL_PART_SUFFIXES = (".bin", ".json", ".model", ".npz", ".safetensors", ".spm", ".yml")
MODEL_FILE_SUFFIXES = (".zip", ".argosmodel", *_MODEL_PART_SUFFIXES)
_DOWNLOAD_FRACTION = 0.9  # of the progress; the conversion takes the rest


def suggest_model_name(source_lang: str, target_lang: str) -> str:
    """Return the name of the first catalog model for `source_lang` and `target_lang`.

    The fallback follows the OPUS-MT naming convention.
    """
    if entries := list_catalog_entries(source_lang, target_lang):
        return entries[0].name
    return f"Helsinki-NLP/opus-mt-{format_language_pair(source_lang, target_lang)}"


def check_availability(selection: EngineSelection, source_lang: str, target_lang: str) -> str:
    """Return the name of the model or dictionary for `selection`, or raise `UserError`."""
    factory = get_factory(selection.engine_id)
    try:
        settings = build_engine_settings(factory, selection, LanguagePair(source_lang, target_lang))
        return factory.check_availability(settings)
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        raise EngineUnavailableError(format_engine_error(factory, error)) from error


def add_dictionary(
    path: Path, source_lang: str, target_lang: str, progress: ProgressCallback = ignore_progress
) -> Path:
    """Index the FreeDict dictionary or glossary at `path`. Return the index path."""
    from cat_tool.drafting.dictionary.index import index_entries
    from cat_tool.filters.imports import read_terms

    def read_glossary_entries() -> Iterator[tuple[str, str]]:
        for term in read_terms(path, ImportOptions(source_lang, target_lang)):
            if isinstance(term, TermEntry) and not term.forbidden:
                yield strip_codes(term.source), strip_codes(term.target)

    progress(tr("Indexing the dictionary"), 0)
    if not freedict.is_freedict(path):
        return index_entries(path, read_glossary_entries(), source_lang)
    if not freedict.matches_languages(path, source_lang, target_lang):
        pair_label = format_language_pair(source_lang, target_lang)
        message = tr("{}: the dictionary is for other languages; choose one for {}")
        raise InvalidInputError(message.format(path, pair_label))
    return index_entries(path, freedict.read_entries(path), source_lang)


def add_model(
    path: Path, source_lang: str, target_lang: str, progress: ProgressCallback = ignore_progress
) -> Path:
    """Convert the model directory or archive at `path`, with caching. Return the model's path."""
    if not path.exists():
        message = tr("{}: no such file or directory; use --download for a Hugging Face model")
        raise NotFoundError(message.format(path))
    if path.is_file() and path.suffix in _MODEL_PART_SUFFIXES:
        path = path.resolve().parent
        if path.name == "model" and any(path.parent.glob("m*.json")):  # Argos, or converted
            path = path.parent
    if (path / METADATA_FILENAME).is_file():
        return find_model(str(path), source_lang, target_lang).directory
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    modification_times = [(file.name, file.stat().st_mtime_ns) for file in files if file.is_file()]
    output_directory = _get_model_directory(
        f"{path.resolve()} {modification_times}", source_lang, target_lang
    )
    if not _reuse_installed_model(output_directory, source_lang, target_lang):
        with _extract_archive(path) as directory:
            _install_model(
                directory, path.resolve().name, source_lang, target_lang, output_directory, progress
            )
    return output_directory


def download_model(
    name: str, source_lang: str, target_lang: str, progress: ProgressCallback = ignore_progress
) -> Path:
    """Download and convert the Hugging Face model `name`, with caching. Return its directory."""
    from cat_tool.services.training.model_download import lock_download

    output_directory = _get_model_directory(name, source_lang, target_lang)
    if _reuse_installed_model(output_directory, source_lang, target_lang):
        return output_directory
    staging_directory = get_data_directory("models", ".downloads") / _compute_digest(name)
    with lock_download(staging_directory, name):
        path = _download_model_files(name, source_lang, target_lang, staging_directory, progress)
        try:
            with _extract_archive(path) as directory:
                _install_model(
                    directory, name, source_lang, target_lang, output_directory, progress
                )
        except InvalidInputError, NotFoundError, UnsupportedFormatError:
            shutil.rmtree(staging_directory)  # after any other error, a retry reuses the files
            raise
        shutil.rmtree(staging_directory)
    return output_directory


def _compute_digest(identity: str) -> str:
    return hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]


def _get_model_directory(identity: str, source_lang: str, target_lang: str) -> Path:
    return get_models_directory(source_lang, target_lang) / _compute_digest(identity)


def _reuse_installed_model(model_directory: Path, source_lang: str, target_lang: str) -> bool:
    """Return whether the model in `model_directory` can be loaded.

    Mark a valid model as the most recent, and delete a corrupt model.
    """
    from cat_tool.drafting.engines.ctranslate2.translator import NeuralEngine

    try:
        NeuralEngine(find_model(str(model_directory), source_lang, target_lang)).release_resources()
    except EngineUnavailableError:
        shutil.rmtree(model_directory, ignore_errors=True)
        return False
    (model_directory / METADATA_FILENAME).touch()
    return True


def _download_model_files(
    name: str, source_lang: str, target_lang: str, directory: Path, progress: ProgressCallback
) -> Path:
    """Download `name` into `directory`. Return `directory`, or the archive in it."""
    from cat_tool.services.training import model_download

    def report_progress(stage: str, fraction: float) -> None:
        progress(stage, _DOWNLOAD_FRACTION * fraction)

    report_progress(tr("Downloading {}").format(name), 0)
    entry = find_catalog_entry(name, source_lang, target_lang)
    try:
        if entry and entry.url:
            file = model_download.RemoteFile(
                "model.zip", entry.url, entry.sha256, entry.megabytes * 10**6
            )
            model_download.download_files([file], directory, report_progress)
            return directory / file.name
        model_download.download_files(
            model_download.list_hub_files(name), directory, report_progress
        )
    except model_download.DownloadError as error:
        message = tr("{}: the download failed ({}): try again, or choose a model directory")
        message = message.format(name, format_error(error))
        if next_entry := find_next_entry(name, source_lang, target_lang):
            message = tr("{} (--download --model {} is an alternative)").format(
                message, next_entry.name
            )
        raise EngineUnavailableError(message) from error
    except OSError as error:
        _raise_if_disk_full(error, name)
        raise
    return directory


def _install_model(
    input_directory: Path,
    name: str,
    source_lang: str,
    target_lang: str,
    output_directory: Path,
    progress: ProgressCallback,
) -> None:
    from cat_tool.drafting.engines.ctranslate2.model_layouts import normalize_model_layout
    from cat_tool.drafting.engines.ctranslate2.translator import NeuralEngine

    progress(tr("Converting {}").format(name), _DOWNLOAD_FRACTION)
    try:
        with create_atomically(output_directory) as temporary_path:
            normalize_model_layout(input_directory, name, source_lang, target_lang, temporary_path)
            model = find_model(str(temporary_path), source_lang, target_lang)
            engine = NeuralEngine(model)
            request = TranslationRequest(
                source="1", language_pair=LanguagePair(source_lang, target_lang)
            )
            engine.translate_segment(request, CancellationToken())
            engine.release_resources()
    except UserError:
        raise
    except Exception as error:  # each library has its own exception type for an invalid file
        _raise_if_disk_full(error, name)
        message = tr("{}: corrupt, or not a translation model ({}); download it again")
        raise InvalidInputError(message.format(name, format_error(error))) from error


def _raise_if_disk_full(error: Exception, name: str) -> None:
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        message = tr("{}: the disk is full: free 1 GB for {} and try again")
        raise LimitExceededError(message.format(name, get_data_directory())) from error


@contextmanager
def _create_temporary_directory() -> Iterator[Path]:
    models_directory = get_data_directory("models")
    remove_abandoned_files(models_directory)  # cancelling kills the process before its cleanup
    with reserve_temporary_path(models_directory / "archive") as directory:
        directory.mkdir()
        yield directory


@contextmanager
def _extract_archive(path: Path) -> Iterator[Path]:
    from cat_tool.filters.archive import Archive

    if path.is_dir():
        yield path
        return

    def read_chunks(member: str) -> Iterator[bytes]:
        """Yield the data of `member` in chunks.

        As a generator, it prevents `open_member` from reporting the caller's write errors as
        corruption.
        """
        with archive.open_member(member) as member_stream:
            while chunk := member_stream.read(1 << 20):
                yield chunk

    with path.open("rb") as archive_stream, _create_temporary_directory() as directory:
        archive = Archive(archive_stream, str(path))
        try:
            for member in archive.member_names:
                (directory / member).parent.mkdir(parents=True, exist_ok=True)
                with (directory / member).open("wb") as stream:
                    stream.writelines(read_chunks(member))
        except OSError as error:
            _raise_if_disk_full(error, path.name)
            raise
        yield directory
