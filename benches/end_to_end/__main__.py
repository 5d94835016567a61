"""Records scenarios, converts them, and replays them on other screens. See docs/end-to-end.md."""

import argparse
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from recordings.stage import ROOT

from .library import Library
from .plan import PARTS, RUNS
from .profiles import PROFILES
from .runs import INTERRUPTED, Run, Runner
from .server import serving
from .summary import line, succeeded, summarise
from .target import prefer_headless_shell

Job = TypeVar("Job")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    add = parser.add_argument
    add("command", nargs="?", default="run", choices=("run", "record", "convert", "summary"))
    add("--only", default="", metavar="REGEX", help="runs whose name matches")
    add("--part", action="append", choices=PARTS, help="may be repeated")
    add("--profile", action="append", choices=PROFILES, help="may be repeated")
    add("--first", type=int, metavar="N", help="only the first N of those runs: a fair sample")
    add("--again", action="store_true", help="also repeat the runs that have a result")
    add("--jobs", type=int, default=os.cpu_count(), help="runs at a time")
    add("--folder", type=Path, default=ROOT / "target/end-to-end", help="where all is kept")
    add("--binary", type=Path, default=ROOT / "target/release/reenact")
    add("--stand-in", type=Path, help="the built benches/stand_in.rs")
    add("--scripts", metavar="NAME", help="the set of scripts to use; by default this build's")
    add("--results", metavar="NAME", help="the set of results to add to; by default this build's")
    add("--flags", default="", help="more for replay, as in --flags='--report run.html'")
    return parser.parse_args()


def _each(work: Callable[[Job], object], jobs: Iterable[Job], at_a_time: int) -> None:
    pool = ThreadPoolExecutor(at_a_time)
    try:
        for told in pool.map(work, jobs):
            print(told, file=sys.stderr, flush=True)
    except KeyboardInterrupt:
        INTERRUPTED.set()
        raise SystemExit("interrupted; run it again to go on from here") from None
    finally:
        pool.shutdown(cancel_futures=True)


def main() -> None:
    options = _options()
    runs = [
        run
        for run in RUNS
        if re.search(options.only, run.name)
        and run.part in (options.part or PARTS)
        and run.profile.name in (options.profile or PROFILES)
    ][: options.first]
    if not runs:
        raise SystemExit(f"no run matches; their names are like {RUNS[0].name}")
    prefer_headless_shell()
    folder = options.folder.resolve()
    library = Library(folder, options.binary.resolve(), options.scripts)
    if options.command in ("record", "convert"):
        make = library.video if options.command == "record" else library.script
        _each(make, dict.fromkeys(run.scenario for run in runs), options.jobs)
        return

    results_folder = folder / "results" / (options.results or library.build)
    runner = Runner(library, results_folder, options.stand_in, shlex.split(options.flags))
    if options.command == "run":
        due = [run for run in runs if options.again or runner.stored(run) is None]
        with serving() as judge:

            def play(run: Run) -> str:
                return line(run, runner.play(run, judge))

            # Timed, so nothing runs beside them.
            _each(play, (run for run in due if run.part == "pace"), 1)
            _each(play, (run for run in due if run.part != "pace"), options.jobs)
    results = [(run, result) for run in runs if (result := runner.stored(run))]
    if options.command == "summary":
        for run, result in results:
            if run.part != "blind" and not succeeded(run, result):
                print(line(run, result), file=sys.stderr)
    print(summarise(results, len(runs)))
    print(f"Each run's files are in {results_folder}", file=sys.stderr)


if __name__ == "__main__":
    main()
