"""The recordings and the scripts converted from them, each made once and kept in a folder."""

import fcntl
import hashlib
import json
import subprocess
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from recordings import framing
from recordings.indicators import Dot
from recordings.video import H264, Recording

from .reporter import MissedStep
from .scenario import PX_PER_DP, Scenario

DOTS = (Dot("legacy"), Dot("flat"), Dot("vector"))
ENCODING = H264.replace("-crf 25", "-crf 28")
TAKES = 3
"""Chromium recognises taps in real time, so a busy machine can spoil a take."""


class ConvertFailed(Exception):
    """`reenact convert` wrote no script."""


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Keeps other threads and processes from making `path` at the same time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


class Library:
    """Scripts are kept by the build that converted them, unless `scripts` names a set to reuse."""

    def __init__(self, folder: Path, binary: Path, scripts: str | None) -> None:
        self.binary = binary
        self.build = hashlib.sha256(binary.read_bytes()).hexdigest()[:8]
        self._videos = folder / "videos"
        self._scripts = folder / "scripts" / (scripts or self.build)

    def video(self, scenario: Scenario) -> Path:
        video = self._videos / f"{scenario.name}.mp4"
        with _alone(video):
            if not self._truth_file(video).exists():
                self._record(scenario, video)
        return video

    def truth(self, scenario: Scenario) -> dict[str, Any]:
        truth: dict[str, Any] = json.loads(self._truth_file(self.video(scenario)).read_text())
        return truth

    def script(self, scenario: Scenario) -> Path:
        script = self._scripts / f"{scenario.name}.replay.yaml"
        with _alone(script):
            if not script.exists():
                done = subprocess.run(
                    [self.binary, "convert", self.video(scenario), "--force", "-o", script],
                    capture_output=True,
                    text=True,
                )
                if done.returncode:
                    raise ConvertFailed(done.stderr.strip())
        return script

    @staticmethod
    def _truth_file(video: Path) -> Path:
        return video.with_name(f"{video.name}.truth.json")

    @staticmethod
    def _record(scenario: Scenario, video: Path) -> None:
        """The dot's look, and whether a landscape screen shrinks or turns, go by the name."""
        pick = zlib.crc32(scenario.name.encode())
        screen = framing.full_screen(PX_PER_DP, turns=pick % 2 == 1)
        recording = Recording(video.name, scenario, DOTS[pick % 3], screen, encoding=ENCODING)
        for takes_left in reversed(range(TAKES)):
            try:
                recording.write(video.parent)
                return
            except MissedStep as missed:
                if not takes_left:
                    raise MissedStep(f"cannot record {scenario.name}: {missed}") from None
