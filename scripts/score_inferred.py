#!/usr/bin/env python3
"""Score the guesses that reenact makes on generated recordings without a touch indicator.

A guess is right when replaying it would do what the touch did. It starts within 0.25 s; a tap or
long press is that kind and lies on the pressed widget; a swipe goes the same way, and its finger
travels between half and twice as far.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

Gesture = dict[str, Any]


def is_right(truth: Gesture, guess: Gesture, px_per_dp: float) -> bool:
    """Whether `guess` stands for the gesture `truth`."""
    first, last = (
        complex(guess["fingers"][0][i]["x"], guess["fingers"][0][i]["y"]) for i in (0, -1)
    )
    if guess["kind"] != truth["kind"] or abs(guess["start"] - truth["start"]) > 0.25:
        return False
    if truth["kind"] == "swipe":
        along = (last - first) / (complex(*truth["to"]) - complex(*truth["from"]))
        return 0.5 <= along.real <= 2
    left, top, width, height = (value * px_per_dp for value in truth["box_dp"])
    return bool(0 <= first.real - left <= width and 0 <= first.imag - top <= height)


def main() -> None:
    """Print each error on stderr and the totals as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="made by scripts/generate --set bare")
    parser.add_argument("--bin", default="target/release/reenact")
    options = parser.parse_args()
    touches = guesses = right = 0
    for path in sorted(options.folder.glob("*.truth.json")):
        truth, video = json.loads(path.read_text()), str(path).removesuffix(".truth.json")
        found = json.loads(subprocess.check_output([options.bin, "analyze", video, "--json"]))
        left: list[Gesture] = found["gestures"]
        touches, guesses = touches + len(truth["gestures"]), guesses + len(left)
        scale = truth["width"] / truth["screen_dp"][0]
        for gesture in truth["gestures"]:
            match = next((guess for guess in left if is_right(gesture, guess, scale)), None)
            if match:
                left.remove(match)
                right += 1
            else:
                print(f"{video}: missed {gesture['name']} at {gesture['start']}", file=sys.stderr)
        for guess in left:
            print(f"{video}: wrong {guess['kind']} at {guess['start']}", file=sys.stderr)
    recall, precision = round(right / touches, 3), round(right / max(1, guesses), 3)
    print(json.dumps({"touches": touches, "recall": recall, "precision": precision}))


if __name__ == "__main__":
    main()
