"""A command → what it cost."""

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

Word = str | Path
ENOUGH_SECONDS = 2.0
MOST_RUNS = 9


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None
    """The peak of the largest process."""

    def time(self) -> str:
        return f"{self.seconds * 1000:.0f} ms" if self.seconds < 1 else f"{self.seconds:.1f} s"

    def memory(self) -> str:
        return "" if self.megabytes is None else f"{self.megabytes:.0f} MB"


def _once(command: tuple[Word, ...]) -> Cost:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
        quiet, start = subprocess.DEVNULL, time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            raise SystemExit(f"{command} exited {process.returncode}: {errors.read().decode()}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def measure(*command: Word) -> Cost:
    """Runs it in an empty folder. A quick one is repeated, and its median time is taken."""
    costs = [_once(command)]
    while len(costs) < MOST_RUNS and sum(cost.seconds for cost in costs) < ENOUGH_SECONDS:
        costs.append(_once(command))
    return Cost(statistics.median(cost.seconds for cost in costs), costs[-1].megabytes)
