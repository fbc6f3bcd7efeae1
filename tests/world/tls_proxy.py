"""A reverse proxy that ends TLS, as nginx does by default: the service sees its own address."""

import http.client
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

import trustme

_OWN_HEADERS = ("host", "connection", "transfer-encoding", "content-length")


class TlsProxy(ThreadingHTTPServer):
    """Gives each request to the next of `upstreams`. A client needs `trust`."""

    def __init__(self, *upstreams):
        super().__init__(("127.0.0.1", 0), _Handler)
        authority, own = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(own)
        authority.configure_trust(trust := ssl.create_default_context())
        self.socket, self.trust = own.wrap_socket(self.socket, server_side=True), trust
        self.upstreams = cycle(url.removeprefix("http://") for url in upstreams)
        self.url = f"https://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upstream = http.client.HTTPConnection(next(self.server.upstreams))
        upstream.request(self.command, self.path, body, dict(_passed_on(self.headers)))
        answer = upstream.getresponse()
        self.send_response_only(answer.status)
        for name, value in _passed_on(answer.headers):
            self.send_header(name, value)
        self.end_headers()
        while chunk := answer.read1():
            self.wfile.write(chunk)
        upstream.close()

    do_GET = do_POST = forward  # noqa: N815


def _passed_on(headers):
    return [(name, value) for name, value in headers.items() if name.lower() not in _OWN_HEADERS]
