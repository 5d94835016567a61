"""Replays scenarios through the simulated rig, or converts footage of a hand. See docs/rig.md."""

import argparse
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from end_to_end.library import Library
from end_to_end.runs import Run
from end_to_end.server import serving
from end_to_end.summary import line, succeeded
from end_to_end.target import prefer_headless_shell
from recordings.stage import ROOT

from . import hands
from .scenarios import RigRunner, one_finger_runs


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run rig", description=__doc__)
    add = parser.add_argument
    add("command", choices=("scenarios", "hands", "sample"), help="sample remakes the tests' clip")
    add("--only", default="", metavar="REGEX", help="scenarios or clips whose name matches")
    add("--seed", type=int, default=6, help="of the hand clips; 1 to 5 were used for tuning")
    add("--jobs", type=int, default=3, help="runs at a time")
    add("--folder", type=Path, default=ROOT / "target/end-to-end", help="where all is kept")
    add("--binary", type=Path, default=ROOT / "target/release/reenact")
    add("--scripts", metavar="NAME", help="the set of scripts to use; by default this build's")
    add("--flags", default="", help="more for replay, as in --flags='--report run.html'")
    return parser.parse_args()


def _scenarios(options: argparse.Namespace) -> None:
    prefer_headless_shell()
    library = Library(options.folder.resolve(), options.binary.resolve(), options.scripts)
    runner = RigRunner(library, options.folder.resolve() / "rig", shlex.split(options.flags))
    runs = [run for run in one_finger_runs(library) if re.search(options.only, run.name)]
    with serving() as judge, ThreadPoolExecutor(options.jobs) as pool:

        def play(run: Run) -> bool:
            result = runner.play(run, judge)
            print(line(run, result), flush=True)
            return succeeded(run, result)

        print(f"{sum(pool.map(play, runs))} of {len(runs)} scenarios succeed through the rig")


def _hands(options: argparse.Namespace) -> None:
    numbers = [number for number in range(10) if re.search(options.only, f"hand_{number}")]

    def score(number: int) -> hands.Score:
        return hands.score(options.binary.resolve(), options.folder / "hands", options.seed, number)

    with ThreadPoolExecutor(options.jobs) as pool:
        right, total, extra = map(sum, zip(*pool.map(score, numbers), strict=True))
    print(f"{right} of {total} gestures right, and {extra} found that were not made")


if __name__ == "__main__":
    given = _options()
    if given.command == "sample":
        hands.write_sample(ROOT / "testdata/camera/hand.mp4")
    else:
        (_scenarios if given.command == "scenarios" else _hands)(given)
