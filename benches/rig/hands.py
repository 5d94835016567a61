"""Films random sessions with a hand, and scores what `convert --camera` makes of them."""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from recordings import scenes
from recordings.gestures import Gesture, Point
from recordings.sets import session
from recordings.stage import SCREEN
from recordings.takes import Take

from .filming import film

PRESS_DP, SWIPE_DP = 24, 48
"""How far off a right gesture may land. The first is half of Android's least touch target."""
TRAVEL = 0.35
"""A right swipe's travel is within this share of the true one."""
LEEWAY = 0.3
"""Seconds."""


class Score(NamedTuple):
    right: int
    total: int
    extra: int


class Step(NamedTuple):
    kind: str
    time: float
    start: Point
    end: Point


def _step(step: dict[str, Any]) -> Step | None:
    def place(percent: list[str]) -> Point:
        x, y = (float(part.rstrip("%")) / 100 for part in percent)
        return complex(x * SCREEN[0], y * SCREEN[1])

    kind = next(iter(step))
    if kind in ("expect", "unexplained"):
        return None
    time = str(step["time"])
    seconds = float(time[:-2]) / 1000 if time.endswith("ms") else float(time.rstrip("s"))
    if kind in ("swipe", "drag"):
        return Step(kind, seconds, place(step[kind]["from"]), place(step[kind]["to"]))
    at = step.get("at", step[kind])
    point = place(at) if isinstance(at, list) else 0j
    return Step(kind, seconds, point, point)


def _is_right(step: Step, gesture: Gesture) -> bool:
    start, end = gesture.strokes[0].points[0], gesture.strokes[0].points[-1]
    if step.kind != gesture.kind:
        return False
    if step.kind != "swipe":
        return abs(step.start - start) <= PRESS_DP
    astray = abs(step.end - step.start - (end - start))
    return abs(step.start - start) <= SWIPE_DP and astray <= TRAVEL * abs(end - start)


def score(binary: Path, folder: Path, seed: int, number: int) -> Score:
    """Odd sessions have a black theme, so their corners are given."""
    footage, black = session(seed, number).footage(), number % 2 == 1
    video = folder / f"{seed}_{number}.mp4"
    corners = video.with_suffix(".corners")
    if not corners.exists():
        folder.mkdir(parents=True, exist_ok=True)
        corners.write_text(film(footage, number, seed, video, black))
    command = [str(binary), "convert", "--camera", "--json", str(video)]
    command += ["--corners", corners.read_text()] * black
    done = subprocess.run(command, capture_output=True, text=True)
    left = [it for it in map(_step, json.loads(done.stdout or "{}").get("steps", [])) if it]
    right = 0
    for gesture in footage.gestures:
        timely = [it for it in left if gesture.start - LEEWAY <= it.time <= gesture.end + LEEWAY]
        step = max(timely, key=lambda it: _is_right(it, gesture), default=None)
        if step:
            left.remove(step)
        if step and _is_right(step, gesture):
            right += 1
        else:
            print(f"{video.name}: the {gesture.name} at {gesture.start:.2f} s became {step}")
    for step in left:
        print(f"{video.name}: extra {step}")
    print(f"{video.name}: {right} of {len(footage.gestures)} right, {len(left)} extra")
    return Score(right, len(footage.gestures), len(left))


def write_sample(video: Path) -> None:
    video.parent.mkdir(exist_ok=True)
    film(Take(scenes.errand).footage(), 2, 1, video, black=False, crf=31)
