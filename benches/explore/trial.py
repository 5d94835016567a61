"""Runs reenact on one app and one target, and keeps what it printed."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from end_to_end.profiles import ADB, Profile
from end_to_end.target import STAND_IN_APP, Target, opened

APPS = ("todo", "mail", "map", "gallery", "shop")
TARGETS = {
    "chromium": Profile("chromium", "360x800@1.35"),
    # It has no hierarchy of the page, so fields are known by the keyboard that they bring up.
    "stand-in": replace(ADB, screen="360x800@1.35", conditions=("keyboard",)),
}
EXPLORING = ["--allow", "Place order"]
"""The shop takes no money."""

Told = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    binary: Path
    stand_in: Path | None
    folder: Path
    site: str
    target: str
    app: str
    seed: int

    def path(self, name: str) -> Path:
        return self.folder / f"{self.target}.{self.app}.{self.seed}.{name}"

    @contextmanager
    def open(self, faults: str) -> Iterator[Target]:
        profile = TARGETS[self.target]
        query = "&".join([*profile.conditions, f"faults={faults}", "clock=9:41"])
        with opened(profile, f"{self.site}/{self.app}/?{query}", self.stand_in) as target:
            yield replace(target, flags=target.flags + ["--app", STAND_IN_APP] * profile.over_adb)

    def run(self, name: str, faults: str, *arguments: object) -> Told:
        """What the command printed as JSON. A result that is there already is not made again."""
        file = self.path(f"{name}.json")
        if not file.exists():
            shutil.rmtree(self.path(name), ignore_errors=True)
            with self.open(faults) as target:
                command = [str(self.binary), *map(str, arguments), "--json", *target.flags]
                done = subprocess.run(
                    command, env=os.environ | target.environment, capture_output=True, text=True
                )
            file.write_text(done.stdout or json.dumps({"error": done.stderr.strip()}))
        told: Told = json.loads(file.read_text())
        if "error" in told:
            print(f"{file.name}: {told['error']}")
        return told

    def explore(self, name: str, faults: str, *flags: object) -> Told:
        own = ["-o", self.path(name), "--seed", self.seed, "--minimize-time", 0]
        return self.run(name, faults, "explore", *EXPLORING, *own, *flags)
