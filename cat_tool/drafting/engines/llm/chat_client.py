"""A cancellable client for the OpenAI chat API.

`http.client` reads no proxy settings and follows no redirect, so text reaches one address only.
"""

import json
import os
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection

import msgspec
from msgspec import Struct

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import EngineUnavailableError
from cat_tool.core.messages import tr
from cat_tool.drafting.engines.llm.options import ServerAddress, is_loopback_host

API_KEY_VARIABLE = "CAT_TOOL_LLM_API_KEY"

_CONNECT_TIMEOUT_SECONDS = 5
_POLL_SECONDS = 0.02
_MAX_RESPONSE_BYTES = 8 << 20
_MAX_ERROR_LENGTH = 200


class HTTPStatusError(EngineUnavailableError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    delta: _Message | None = None
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice] = []
    error: object = None


class _Model(Struct):
    id: str


class _ModelList(Struct):
    data: list[_Model] | None  # Ollama sends null if it has no model


class ChatClient:
    def __init__(self, address: ServerAddress) -> None:
        self.address = address

    def list_models(self) -> list[str]:
        with self._open_response("/models", None, CancellationToken()) as response:
            models = msgspec.json.decode(response.read(_MAX_RESPONSE_BYTES), type=_ModelList)
        return [model.id for model in models.data or ()]

    def complete_chat(self, body: Mapping[str, object], cancellation: CancellationToken) -> str:
        """Send the chat request `body`; return the assistant's message, or "" if it is truncated
        or filtered.
        """
        pieces: list[str] = []
        with self._open_response(
            "/chat/completions", {**body, "stream": True}, cancellation
        ) as response:
            for payload in _read_payloads(response):
                if payload == b"[DONE]":
                    return "".join(pieces)
                completion = msgspec.json.decode(payload, type=_Completion)
                if completion.error:
                    raise self._create_status_error(HTTPStatus.INTERNAL_SERVER_ERROR, payload)
                for choice in completion.choices[:1]:
                    pieces.append((choice.delta or choice.message or _Message()).content or "")
                    if choice.finish_reason or choice.message:
                        return "" if choice.finish_reason not in ("stop", None) else "".join(pieces)
        return ""

    @contextmanager
    def _open_response(
        self, path: str, body: Mapping[str, object] | None, cancellation: CancellationToken
    ) -> Iterator[HTTPResponse]:
        cancellation.raise_if_cancelled()
        scheme, host, port, base_path = self.address
        headers = {"Content-Type": "application/json"}
        if api_key := os.environ.get(API_KEY_VARIABLE, "").strip():
            headers["Authorization"] = f"Bearer {api_key}"
        connection_type = HTTPSConnection if scheme == "https" else HTTPConnection
        try:
            with closing(
                connection_type(host, port, timeout=_CONNECT_TIMEOUT_SECONDS)
            ) as connection:
                connection.connect()
                if is_loopback_host(host) and not is_loopback_host(
                    connection.sock.getpeername()[0]
                ):
                    raise ConnectionError(f"{host} does not resolve to a loopback address")
                if body:
                    connection.sock.settimeout(None)  # `EngineHost` cancels after its timeout
                with _shut_down_on_cancellation(connection.sock, cancellation):
                    content = json.dumps(body).encode() if body else None
                    connection.request(
                        "POST" if body else "GET", base_path + path, content, headers
                    )
                    with connection.getresponse() as response:
                        if response.status != HTTPStatus.OK:
                            payload = response.read(_MAX_RESPONSE_BYTES)
                            raise self._create_status_error(response.status, payload)
                        yield response
        except OSError as error:
            template = tr(
                "No LLM server responds at {} ({}): start it, then choose the draft source again"
            )
            reason = error.strerror or str(error)
            raise EngineUnavailableError(template.format(self.address.origin, reason)) from error
        except (HTTPException, msgspec.DecodeError, UnicodeError) as error:
            template = tr("{}: invalid response; expected an OpenAI-compatible server")
            raise EngineUnavailableError(template.format(self.address.origin)) from error
        finally:
            cancellation.raise_if_cancelled()  # supersedes the error of the interrupted read

    def _create_status_error(self, status: int, payload: bytes) -> HTTPStatusError:
        detail = ""
        with suppress(ValueError):
            match json.loads(payload):
                case {"error": str(text) | {"message": str(text)}}:
                    detail = ": " + "".join(filter(str.isprintable, text[:_MAX_ERROR_LENGTH]))
        if status == HTTPStatus.UNAUTHORIZED:
            detail = tr(": set {} to the server's API key").format(API_KEY_VARIABLE)
        template = tr("The LLM server at {} returned HTTP status {}{}")
        return HTTPStatusError(template.format(self.address.origin, int(status), detail), status)


def _read_payloads(response: HTTPResponse) -> Iterator[bytes]:
    """Yield the data of each server-sent event in `response`, or the whole body if `response` is
    not an event stream.
    """
    if response.headers.get_content_type() != "text/event-stream":
        yield response.read(_MAX_RESPONSE_BYTES)
        return
    remaining_bytes = _MAX_RESPONSE_BYTES
    while line := response.readline(remaining_bytes):
        remaining_bytes -= len(line)
        if line.startswith(b"data:") and (payload := line.removeprefix(b"data:").strip()):
            yield payload


@contextmanager
def _shut_down_on_cancellation(
    connection_socket: socket.socket, cancellation: CancellationToken
) -> Iterator[None]:
    """Shut down `connection_socket` on `cancellation`, to interrupt a blocked read.

    The server stops generating when its client disconnects.
    """
    finished = threading.Event()

    def watch_cancellation() -> None:
        while not finished.wait(_POLL_SECONDS):
            if cancellation.is_cancelled:
                with suppress(OSError):
                    connection_socket.shutdown(socket.SHUT_RDWR)
                return

    threading.Thread(target=watch_cancellation, name="LLM cancellation", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
