"""A headless Chromium page, spoken to over the DevTools protocol."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from websockets.sync.client import ClientConnection, connect

TIMEOUT = 60
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-lcd-text",
    "--hide-scrollbars",
    "--remote-debugging-port=0",
]


class Page:
    """One tab. `send` does not wait for the answer, which real-time touches need."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._ids = itertools.count(1)

    def send(self, method: str, **params: Any) -> int:
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        return number

    def call(self, method: str, **params: Any) -> Any:
        number = self.send(method, **params)
        while True:
            answer = json.loads(self._socket.recv(TIMEOUT))
            if "error" in answer:
                raise RuntimeError(f"Chromium refused a command: {answer['error']}")
            if answer.get("id") == number:
                return answer["result"]

    def evaluate(self, script: str) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script} failed: {answer['result'].get('description')}")
        return answer["result"].get("value")


def _tab_address(profile: Path) -> str:
    port_file = profile / "DevToolsActivePort"
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        if port_file.exists() and (words := port_file.read_text().split()):
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"http://127.0.0.1:{words[0]}/json") as answer:
                for target in json.load(answer):
                    if target["type"] == "page":
                        return str(target["webSocketDebuggerUrl"])
        time.sleep(0.05)
    raise RuntimeError(f"Chromium opened no tab within {TIMEOUT} s")


@contextmanager
def open_page(px_per_dp: float) -> Iterator[Page]:
    """Starts Chromium with an empty profile, and stops it afterwards."""
    named = os.environ.get("REENACT_CHROME")
    program = named or shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        raise SystemExit("chromium is not on PATH; run scripts/setup")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    # With the scale only emulated, a screenshot rescales the page and displaces the next touch.
    flags = [*FLAGS, *as_root, f"--force-device-scale-factor={px_per_dp}"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program, *flags, f"--user-data-dir={profile}", "about:blank"]
        # A group of its own, because the program may be a script that stays as its parent.
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0
        ) as process:
            try:
                with connect(
                    _tab_address(Path(profile)), max_size=None, compression=None, proxy=None
                ) as socket:
                    yield Page(socket)
            finally:
                os.killpg(process.pid, signal.SIGKILL)
