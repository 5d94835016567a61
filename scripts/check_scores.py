#!/usr/bin/env python3
"""Fail when a score on the real data falls below the level that has been reached."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BENCH = ROOT.parent / "shared/bench"

# Each floor lies about one gesture or case under the score in docs/, because processors round
# the networks' sums differently. The keys are the detector and the scorer with its arguments.
FLOORS = {
    ("auto", "score-recordings"): {
        "dot.f1": 0.98,
        "dot.whole": 37,
        "cursor.f1": 0.89,
        "custom.f1": 0.85,
        "none.whole": 5,
    },
    ("template", "score-recordings --only dot"): {"dot.f1": 0.84},
    ("auto", "score-recordings --typing"): {"typing.f1": 0.85},
    ("auto", "score-widgets"): {"all.right": 0.96},
}


def main() -> int:
    """Print each score beside its floor, and return 1 if any is under it."""
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    failed = False
    for (detector, arguments), floors in FLOORS.items():
        environment = {**os.environ, "REENACT_DETECTOR": detector}
        scorer, *options = arguments.split()
        command = [sys.executable, str(BENCH / scorer), *options]
        scores = json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))
        for name, floor in floors.items():
            group, measure = name.split(".")
            score = scores[group][measure]
            failed |= score < floor
            print(
                f"{detector} {name}: {score} (floor {floor}){' TOO LOW' if score < floor else ''}"
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
