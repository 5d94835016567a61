"""Serves the apps on loopback, delays what they ask it to, and keeps the state that they report."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from .scenario import APPS, State


class Judge(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(APPS)))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.states: dict[str, State] = {}
        """The latest report of each run."""

    def handle_error(self, *_: Any) -> None:
        """A browser that is closed hangs up in mid-request, which is no news."""


class _Handler(SimpleHTTPRequestHandler):
    server: Judge
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if address.path == "/state":
            self.server.states[query["run"]] = json.loads(body)
        else:
            time.sleep(int(query["ms"]) / 1000)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serving() -> Iterator[Judge]:
    with Judge() as judge:
        threading.Thread(target=judge.serve_forever, daemon=True).start()
        try:
            yield judge
        finally:
            judge.shutdown()
