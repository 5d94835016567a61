#!/usr/bin/env python3
"""Time `analyze` and `convert` against a bare ffmpeg decode of the same videos, in one run."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path


def measure(command: list[str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes (on Linux) of a command that succeeds."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 976.6


def main() -> None:
    """Print one line for each video and command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--bin", default="target/release/reenact")
    options = parser.parse_args()
    for video in options.videos:
        wall, cpu, _ = measure(["ffmpeg", "-i", str(video), "-an", "-f", "null", "-"])
        print(f"{video.name} decode: {wall:.1f} s", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            for arguments in (["analyze"], ["convert", "-o", folder]):
                ours = measure([options.bin, *arguments, str(video)])
                ratios = f"{ours[0] / wall:.2f}x wall, {ours[1] / cpu:.2f}x CPU"
                print(f"{video.name} {arguments[0]}: {ratios}, {ours[2]:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
