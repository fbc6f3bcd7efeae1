import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Call:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    """`body` is bytes, text, a value for JSON, or a generator of bytes to send as it yields."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG_UP = Answer(status=0)


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256


class Server:
    """Records every call, and answers with `self.answer(call)`. Also serves as an HTTP proxy."""

    def __init__(self):
        self.calls = []
        self.closing = threading.Event()
        self._listener = _Listener(("127.0.0.1", 0), _Handler)
        self._listener.owner = self
        self.url = f"http://127.0.0.1:{self._listener.server_port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, call):
        raise NotImplementedError

    def drip(self, chunk=b"\n"):
        """A body that never ends, and never lets a read time out."""
        while not self.closing.wait(0.05):
            yield chunk

    def close(self):
        self.closing.set()
        self._listener.shutdown()
        self._listener.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Handler(BaseHTTPRequestHandler):
    def handle_call(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.command, self.path, self.headers, body)
        self.server.owner.calls.append(call)
        answer = self.server.owner.answer(call)
        if answer is not HANG_UP:
            with suppress(ConnectionError):
                self.reply(answer if isinstance(answer, Answer) else Answer(answer))

    do_GET = do_POST = do_PUT = do_OPTIONS = handle_call  # noqa: N815

    def reply(self, answer):
        body, headers = answer.body, dict(answer.headers)
        if isinstance(body, dict | list):
            body = json.dumps(body)
            headers.setdefault("Content-Type", "application/json")
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            headers["Content-Length"] = len(body)
            body = [body]
        assert isinstance(body, Iterable)
        self.send_response(answer.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass
