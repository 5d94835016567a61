"""A profile and an app's address → a target for reenact: Chromium, or the stand-in phone."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .profiles import Profile

STAND_IN_APP = "com.example.shop"


@dataclass(frozen=True)
class Target:
    flags: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    unplug: Callable[[], object] | None = None
    """Pulls a phone's cable for a moment."""


def prefer_headless_shell() -> None:
    """The same engine as Chromium, for half the CPU at each start."""
    if shell := shutil.which("chromium-headless-shell"):
        os.environ.setdefault("REENACT_CHROME", shell)


@contextmanager
def opened(profile: Profile, url: str, stand_in: Path | None) -> Iterator[Target]:
    if not profile.over_adb:
        yield Target(["--device", f"chrome:{url}", "--screen", profile.screen, "--page-errors"])
        return
    if stand_in is None:
        raise SystemExit("the adb profile needs --stand-in; benches/run builds and passes it")
    command, pipe = [str(stand_in), url, profile.screen], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as phone:
        assert phone.stdout is not None
        port, serial = phone.stdout.readline().split()
        server = {"ADB_SERVER_SOCKET": f"tcp:127.0.0.1:{port}"}
        yield Target(["--device", serial], server, lambda: print(file=phone.stdin, flush=True))
