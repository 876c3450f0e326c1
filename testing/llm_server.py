"""A scripted OpenAI-compatible server on an ephemeral loopback port."""

import json
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

STALL = object()  # send one token, then wait for the client to disconnect


class MockLLMServer(ThreadingHTTPServer):
    """A server that sends the responses in `answers` in order, and repeats the last response.

    Each response is a text, an HTTP status, a raw body or `STALL`.
    """

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.model_names = ["small"]
        self.answers: deque[object] = deque(['{"translation": "Mueva la caja ahora."}'])
        self.finish_reason = "stop"
        self.redirect_url = ""
        self.request_count = 0
        self.bodies: list[dict[str, Any]] = []
        self.authorization: str | None = None
        self.stalled, self.disconnected = threading.Event(), threading.Event()

    def set_answers(self, *answers: object) -> None:
        self.answers = deque(answers)


class _Handler(BaseHTTPRequestHandler):
    server: MockLLMServer

    def do_GET(self) -> None:
        models = [{"id": name} for name in self.server.model_names]
        self._send_response(200, json.dumps({"data": models}).encode())

    def do_POST(self) -> None:
        server = self.server
        server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        match answer := server.answers.popleft() if len(server.answers) > 1 else server.answers[0]:
            case int():
                self._send_response(answer, b'{"error": {"message": "scripted failure"}}')
            case bytes():
                self._send_response(200, answer)
            case str():
                events = [_encode_event(character) for character in answer]
                events += _encode_event(None, server.finish_reason), b"data: [DONE]\n\n"
                self._send_response(200, b"".join(events), "text/event-stream")
            case _:
                self._send_response(200, _encode_event("Mueva"), "text/event-stream")
                server.stalled.set()
                self.rfile.read()
                server.disconnected.set()

    def log_message(self, format: str, *args: object) -> None:
        """Suppress request logging to stderr."""

    def _send_response(
        self, status: int, body: bytes, media_type: str = "application/json"
    ) -> None:
        self.server.request_count += 1
        self.server.authorization = self.headers["Authorization"]
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Location", self.server.redirect_url)
        self.end_headers()
        self.wfile.write(body)


def _encode_event(content: str | None, finish_reason: str | None = None) -> bytes:
    choice = {"delta": {"content": content}, "finish_reason": finish_reason}
    return f"data: {json.dumps({'choices': [choice]})}\n\n".encode()


@contextmanager
def run_mock_server() -> Iterator[MockLLMServer]:
    with MockLLMServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
