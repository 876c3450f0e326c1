"""Resumable, verified downloads of model files.

The Hugging Face client only lists the files: its own downloader discards a partial file when the
process ends, and does not verify checksums.
"""

import hashlib
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import httpx2
import huggingface_hub as hub
from filelock import FileLock, Timeout
from huggingface_hub import constants
from huggingface_hub.errors import OfflineModeIsEnabled

from cat_tool.core.errors import ConflictError, UserError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback

_AUXILIARY_FILE_PATTERNS = (
    "*.json",
    "*.spm",
    "spiece.model",
    "sentencepiece.model",
    "*vocabulary.txt",
)
# In order of preference.
_WEIGHT_FILE_NAMES = ("model.bin", "model.safetensors", "pytorch_model.bin")
_CHECKSUM = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_TIMEOUT_SECONDS = 30
_MAX_ATTEMPT_COUNT = 4
_PROGRESS_INTERVAL_SECONDS = 0.05  # a report per network packet would slow the transfer


class DownloadError(UserError):
    """The server is unreachable, rejects the request or sends a corrupt file."""


class RemoteFile(NamedTuple):
    name: str
    url: str
    checksum: str  # SHA-256, or the SHA-1 of a Git blob
    size: int  # in bytes; used only for progress
    is_on_hub: bool = False  # whether the user's Hugging Face token may be sent


@contextmanager
def lock_download(directory: Path, name: str) -> Iterator[None]:
    """Lock `directory`, so that concurrent processes do not append to the same files."""
    try:
        lock = FileLock(directory.with_suffix(".lock")).acquire(timeout=1)
    except Timeout as error:
        message = tr("{}: another window or command is downloading this model").format(name)
        raise ConflictError(message) from error
    with lock:
        yield


def list_hub_files(repository: str) -> list[RemoteFile]:
    """Return the files that the model in `repository` needs, all from one revision."""
    constants.HF_HUB_DISABLE_TELEMETRY = True  # the client would report on this computer
    try:
        info = hub.HfApi().model_info(repository, timeout=_TIMEOUT_SECONDS)
        # A Windows path splits at both kinds of separator, so no name can leave the directory.
        names = [file.rfilename for file in info.siblings or ()]
        names = [name for name in names if PureWindowsPath(name).name == name]
        required = [name for name in names if any(map(Path(name).match, _AUXILIARY_FILE_PATTERNS))]
        required += [name for name in _WEIGHT_FILE_NAMES if name in names][:1]
        files = []
        for name in required:
            url = hub.hf_hub_url(repository, name, revision=info.sha)
            metadata = hub.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS)
            files.append(RemoteFile(name, url, metadata.etag or "", metadata.size or 0, True))
    except Exception as error:  # a proxy's reply can fail anywhere in the client's parser
        raise _create_download_error(error) from error
    for file in files:
        if not _CHECKSUM.fullmatch(file.checksum):
            raise DownloadError(tr("the server gives no checksum for {}").format(file.name))
    return files


def download_files(
    files: Sequence[RemoteFile], directory: Path, progress: ProgressCallback
) -> None:
    """Download `files` to `directory`, resuming partial downloads.

    Files in `directory` that do not belong to `files` are deleted.
    """
    directory.mkdir(exist_ok=True)
    expected_names = {name for file in files for name in (file.name, _get_partial_name(file))}
    for path in directory.iterdir():
        if path.name not in expected_names:  # from an earlier revision
            path.unlink()
    total_bytes, completed_bytes = max(1, sum(file.size for file in files)), 0

    last_report_time = 0.0

    def report_bytes(byte_count: int) -> None:
        nonlocal last_report_time
        if time.monotonic() - last_report_time < _PROGRESS_INTERVAL_SECONDS:
            return
        last_report_time = time.monotonic()
        byte_count = min(completed_bytes + byte_count, total_bytes)
        stage = tr("Downloading: {} of {} MB").format(byte_count // 10**6, total_bytes // 10**6)
        progress(stage, byte_count / total_bytes)

    for file in files:
        path = directory / file.name
        if not (path.is_file() and _has_checksum(path, file.checksum)):
            partial_path = directory / _get_partial_name(file)
            _download_file(file, partial_path, report_bytes)
            partial_path.replace(path)
        completed_bytes += file.size


def _get_partial_name(file: RemoteFile) -> str:
    return f"{file.checksum}.part"  # a new revision must not continue the old one's bytes


def _download_file(file: RemoteFile, path: Path, report_bytes: Callable[[int], None]) -> None:
    for attempt in range(1, _MAX_ATTEMPT_COUNT + 1):
        try:
            _append_remainder(file, path, report_bytes)
            break
        except (httpx2.HTTPError, OfflineModeIsEnabled) as error:
            if attempt == _MAX_ATTEMPT_COUNT or not isinstance(error, httpx2.TransportError):
                raise _create_download_error(error) from error
    if not _has_checksum(path, file.checksum):
        path.unlink()
        raise DownloadError(tr("{} does not match its checksum").format(file.name))


def _append_remainder(file: RemoteFile, path: Path, report_bytes: Callable[[int], None]) -> None:
    headers = {"Accept-Encoding": "identity"}
    if file.is_on_hub and (token := hub.get_token()):
        headers["Authorization"] = f"Bearer {token}"
    if offset := path.stat().st_size if path.exists() else 0:
        headers["Range"] = f"bytes={offset}-"
    session = hub.get_session()
    with session.stream("GET", file.url, headers=headers, timeout=_TIMEOUT_SECONDS) as response:
        if offset and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # already complete
        response.raise_for_status()
        is_resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
        with path.open("ab" if is_resumed else "wb") as stream:
            for chunk in response.iter_bytes():
                stream.write(chunk)
                report_bytes(stream.tell())


def _has_checksum(path: Path, checksum: str) -> bool:
    is_git_blob = len(checksum) == 40
    digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size) if is_git_blob else hashlib.sha256()
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: digest).hexdigest() == checksum


def _create_download_error(error: Exception) -> DownloadError:
    if (response := getattr(error, "response", None)) is not None:
        status = f"{response.status_code} {response.reason_phrase}"
        return DownloadError(tr("the server answered {}").format(status))
    if isinstance(error, httpx2.TransportError):
        return DownloadError(tr("no connection to the server"))
    return DownloadError((str(error).strip().splitlines() or [type(error).__name__])[0])
