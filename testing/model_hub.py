"""A mock of the Hugging Face hub's model API, on loopback."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REVISION = "a" * 40


class MockModelHub(ThreadingHTTPServer):
    """Serves `repositories`, a mapping of names to directories.

    Injected faults affect only the weight files.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.request_paths = []
        self.weight_offsets = []  # the requested offset of each transfer
        self.max_response_bytes = None  # the connection closes after this many
        self.supports_ranges = True
        self.corrupts_weights = False
        self.transfer_allowed = threading.Event()
        self.transfer_allowed.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.transfer_allowed.set()
        self.shutdown()
        self.server_close()


class _RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.request_paths.append(self.path)
        repository, _, name = self.path.removeprefix("/api/models").partition("/resolve/")
        directory = self.server.repositories.get(repository[1:].partition("?")[0])
        if directory is None:
            self._send_response(404, b"")
        elif name:
            self._send_file(directory / name.partition("/")[2])
        else:
            siblings = [{"rfilename": path.name} for path in sorted(directory.iterdir())]
            info = {"id": repository[1:], "sha": REVISION, "siblings": siblings}
            self._send_response(200, json.dumps(info).encode())

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass

    def _send_file(self, path):
        hub, data = self.server, path.read_bytes()
        if path.suffix not in (".safetensors", ".zip"):
            self._send_response(
                200, data, hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
            )
            return
        checksum = hashlib.sha256(data).hexdigest()
        offset = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if self.command == "GET":
            hub.weight_offsets.append(offset)
            hub.transfer_allowed.wait()
        if hub.corrupts_weights:
            data = data[:-1] + bytes([data[-1] ^ 1])
        offset = offset if hub.supports_ranges else 0
        status = 416 if offset >= len(data) else 206 if offset else 200
        self._send_response(status, data[offset:], checksum, hub.max_response_bytes)

    def _send_response(self, status, data, checksum="", max_bytes=None):
        with suppress(ConnectionError):  # a cancelled client disconnects
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.send_header("ETag", f'"{checksum}"')
            self.send_header("X-Repo-Commit", REVISION)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(data[:max_bytes])
