"""Makes a set of screen recordings, each with a truth file."""

import argparse
from pathlib import Path

from .sets import SETS
from .stage import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/generate", description=__doc__)
    parser.add_argument("--set", choices=SETS, default="committed")
    parser.add_argument(
        "--out", type=Path, help="the folder to write; testdata/videos for the committed set"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="only recordings whose name contains this")
    options = parser.parse_args()
    if options.out is None and options.set != "committed":
        parser.error(f"--set {options.set} needs --out")
    recordings = [each for each in SETS[options.set](options.seed) if options.only in each.name]
    if not recordings:
        parser.error(f"no recording of that set has {options.only!r} in its name")
    folder = options.out or ROOT / "testdata/videos"
    folder.mkdir(parents=True, exist_ok=True)
    for recording in recordings:
        print(recording.write(folder), flush=True)


if __name__ == "__main__":
    main()
