"""Explores the benchmark apps for planted crashes and changes. See docs/explore.md."""

import argparse
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from end_to_end.server import serving
from end_to_end.target import prefer_headless_shell
from recordings.stage import ROOT

from .crashes import race, shrink, tell_races, tell_shrunk
from .soak import soak
from .trial import APPS, TARGETS, Trial
from .updates import tell_updates, update

PARTS: dict[str, tuple[Callable[[Trial], Any], Callable[[list[Any]], str]]] = {
    "crashes": (race, tell_races),
    "scripts": (shrink, tell_shrunk),
    "updates": (update, tell_updates),
    "soak": (soak, "\n".join),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run explore", description=__doc__)
    add = parser.add_argument
    add("part", choices=PARTS)
    add("--target", nargs="+", choices=TARGETS, default=TARGETS)
    add("--app", nargs="+", choices=APPS, default=APPS)
    add("--seed", nargs="+", type=int, default=range(1, 6))
    add("--jobs", type=int, default=2 * (os.cpu_count() or 1), help="runs at a time")
    add("--folder", type=Path, default=ROOT / "target/explore", help="delete it to start afresh")
    add("--binary", type=Path, default=ROOT / "target/release/reenact")
    add("--stand-in", type=Path, help="the built benches/stand_in.rs")
    options = parser.parse_args()
    prefer_headless_shell()
    options.folder.mkdir(parents=True, exist_ok=True)
    measure, tell = PARTS[options.part]
    with serving() as site, ThreadPoolExecutor(options.jobs) as pool:
        for target in options.target:
            shared = (options.binary, options.stand_in, options.folder.resolve(), site.url, target)
            trials = [Trial(*shared, app, seed) for seed in options.seed for app in options.app]
            print(f"{target}: {tell(list(pool.map(measure, trials)))}", flush=True)


if __name__ == "__main__":
    main()
