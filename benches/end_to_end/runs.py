"""One replay of one script on one profile, and its result on disk."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import urlencode

from .library import ConvertFailed, Library
from .profiles import DISMISS, Profile
from .scenario import Scenario, difference
from .server import Judge
from .target import Target, opened

LONGEST_RUN = 300
"""Seconds after which a replay counts as hung."""
INTERRUPTED = threading.Event()
"""Set at Ctrl-C, which also reaches the replays under way. What they then say is no result."""


@dataclass(frozen=True)
class Run:
    """`part` names the figure that it counts towards."""

    part: str
    scenario: Scenario
    profile: Profile
    variant: str = ""
    """A repeat's number; for a pair, `buggy` or `fixed`."""

    @property
    def name(self) -> str:
        words = (self.part, self.scenario.name, self.profile.name, self.variant)
        return ".".join(filter(None, words))


@dataclass
class Result:
    verdict: str
    """Replay's own, or `error`."""
    reason: str
    fault: str | None
    """How the app's state differs from the recorded one; None is success."""
    seconds: float = 0
    """Of the whole command, the browser's start included."""
    recording_seconds: float = 0


class Runner:
    """Writes each run's `result.json`, and what replay printed and saw, to a folder of its own."""

    def __init__(
        self, library: Library, folder: Path, stand_in: Path | None, flags: list[str]
    ) -> None:
        self._library = library
        self._folder = folder
        self._stand_in = stand_in
        self._flags = flags

    def folder(self, run: Run) -> Path:
        return self._folder / run.name

    def stored(self, run: Run) -> Result | None:
        file = self.folder(run) / "result.json"
        return Result(**json.loads(file.read_text())) if file.exists() else None

    def play(self, run: Run, judge: Judge) -> Result:
        self.folder(run).mkdir(parents=True, exist_ok=True)
        try:
            result = self._replay(run, judge)
        except ConvertFailed as failure:
            result = Result("error", str(failure), "there is no script")
        except subprocess.TimeoutExpired:
            result = Result("error", f"no verdict in {LONGEST_RUN} s", "replay hung")
        if not INTERRUPTED.is_set():
            (self.folder(run) / "result.json").write_text(json.dumps(asdict(result), indent=1))
        return result

    def _replay(self, run: Run, judge: Judge) -> Result:
        truth, script = self._library.truth(run.scenario), self._library.script(run.scenario)
        query = dict.fromkeys(run.profile.conditions, "") | {"run": run.name}
        if run.variant == "buggy":
            query["faults"] = run.scenario.fault or ""
        if not run.profile.forgets_permissions:
            query["answered"] = truth["state"].get("permission", "allow")
        url = f"{judge.url}/{run.scenario.app}/?{urlencode(query)}"
        flags = [word for label in DISMISS for word in ("--dismiss", label)]
        flags = ["--blind"] if run.part == "blind" else flags
        with self._target(run.profile, url) as target:
            flags += [*target.flags, *self._flags]
            began = time.monotonic()
            done = subprocess.run(
                [self._library.binary, "replay", script, "--json", *flags],
                cwd=self.folder(run),
                env=os.environ | target.environment,
                capture_output=True,
                text=True,
                timeout=LONGEST_RUN,
            )
            seconds = time.monotonic() - began
        state = judge.states.pop(run.name, {})
        (self.folder(run) / "replay.json").write_text(done.stdout)
        (self.folder(run) / "state.json").write_text(json.dumps(state, indent=1))
        told = json.loads(done.stdout or "{}")
        return Result(
            told.get("verdict", "error"),
            told.get("reason", done.stderr.strip()),
            difference(truth["state"], state),
            round(seconds, 2),
            truth["duration"],
        )

    @contextmanager
    def _target(self, profile: Profile, url: str) -> Iterator[Target]:
        with opened(profile, url, self._stand_in) as target:
            yield target
