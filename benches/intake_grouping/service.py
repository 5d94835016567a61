"""A new intake service, and its API as the first admin."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen


class Service:
    def __init__(self, origin: str, token: str, pid: int) -> None:
        self.pid = pid
        self._origin = origin
        self._token = token

    def call(self, path: str, body: bytes | None = None) -> Any:
        request = Request(self._origin + path, body, {"Authorization": f"Bearer {self._token}"})
        with urlopen(request) as answer:
            is_json = answer.headers.get_content_type() == "application/json"
            return json.load(answer) if is_json else answer.read().decode()


@contextmanager
def serving(binary: Path, folder: Path) -> Iterator[Service]:
    command: list[str | Path] = [binary, "serve", "--data", folder]
    command += ["--listen", "127.0.0.1:0", "--conversions", "1", "--max-seconds", "600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            token, _, origin = (server.stdout.readline().split()[-1] for _ in range(3))
            yield Service(origin, token, server.pid)
        finally:
            server.terminate()
