"""A long run that loses its target again and again, and its memory meanwhile."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

from .trial import EXPLORING, Trial

MINUTES = 20
OUTAGE_EVERY = 2
"""Minutes."""


def _megabytes(process: int) -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) // 1024


def _kill_browser(process: int) -> None:
    for child in Path(f"/proc/{process}/task/{process}/children").read_text().split():
        os.killpg(int(child), signal.SIGKILL)


def soak(trial: Trial) -> str:
    folder, memory = trial.path("soak"), []
    shutil.rmtree(folder, ignore_errors=True)
    flags = ["-o", str(folder), "--time", f"{MINUTES}m", "--minimize-time", "0", "--json"]
    with trial.open("planted") as target:
        command = [str(trial.binary), "explore", *EXPLORING, *flags, *target.flags]
        with subprocess.Popen(
            command, env=os.environ | target.environment, stdout=subprocess.PIPE
        ) as run:
            while True:
                try:
                    told = json.loads(run.communicate(timeout=OUTAGE_EVERY * 60 - 5)[0])
                    break
                except subprocess.TimeoutExpired:
                    memory.append(_megabytes(run.pid))
                    target.unplug() if target.unplug else _kill_browser(run.pid)
    return (
        f"{told['actions']} actions and {told['reconnections']} reconnections; {told['ended']};"
        f" MB before each outage: {memory}"
    )
