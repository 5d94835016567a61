"""The written end-to-end journeys that need one finger, replayed through a simulated rig."""

import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from end_to_end.library import Library
from end_to_end.profiles import Profile
from end_to_end.runs import Run, Runner
from end_to_end.target import Target
from end_to_end.tuning import TUNING

BEYOND_A_ROBOT = {"pinch", "rotate"}
PROFILES = [
    Profile("grbl", "384x820@1.5", ("keyboard",)),
    Profile("grbl-gestures", "412x880@1.5", ("keyboard", "gestures")),
    Profile("ebb", "360x760@1.5", ("keyboard",)),
]


def one_finger_runs(library: Library) -> list[Run]:
    def needs(steps: list[str]) -> set[str]:
        return {step.split()[0] for step in steps}

    return [
        Run("screens", scenario, PROFILES[number % len(PROFILES)])
        for number, scenario in enumerate(TUNING)
        if not needs(library.truth(scenario)["steps"]) & BEYOND_A_ROBOT
    ]


class RigRunner(Runner):
    """Each scenario has a pose of its own, and is calibrated afresh."""

    def __init__(self, library: Library, folder: Path, flags: list[str]) -> None:
        super().__init__(library, folder, None, flags)

    @contextmanager
    def _target(self, profile: Profile, url: str) -> Iterator[Target]:
        seed = zlib.crc32(url.partition("?")[2].encode()) % 1000
        flags = f"--protocol {profile.name.split('-')[0]} --screen {profile.screen} --seed {seed}"
        with tempfile.TemporaryDirectory() as folder:
            command = [str(self._library.binary), "rig", "simulate", url, *flags.split()]
            command += ["-o", f"{folder}/rig.toml"]
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as rig:
                assert rig.stdout is not None and rig.stderr is not None
                target = rig.stdout.readline().strip()
                if not target:
                    print(f"{url}: {rig.stderr.readlines()[-1]}", end="")
                yield Target(["--device", target or "rig:uncalibrated"])
