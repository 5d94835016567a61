"""Finger paths in dp and seconds. Each gesture is built starting at time zero."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

Point = complex
"""x + y·1j, so that moving, scaling and turning a point are plain arithmetic."""

SAMPLE_RATE = 120
"""Touch reports a second while a finger moves."""


@dataclass(frozen=True)
class Stroke:
    """One finger from down to up."""

    times: list[float]
    points: list[Point]

    def at(self, time: float) -> Point:
        """Where the finger is; before and after the stroke, its nearer end."""
        return complex(np.interp(time, self.times, self.points))

    def release_velocity(self) -> Point:
        """dp/s over the last 30 ms."""
        return (self.points[-1] - self.at(self.times[-1] - 0.03)) / 0.03


@dataclass(frozen=True)
class Gesture:
    """First finger down to last finger up. `kind` is the scorer's, `name` the finer one."""

    kind: str
    name: str
    strokes: list[Stroke]
    notes: dict[str, Any] = field(default_factory=dict)
    """Further fields for the truth file."""

    @property
    def start(self) -> float:
        return min(stroke.times[0] for stroke in self.strokes)

    @property
    def end(self) -> float:
        return max(stroke.times[-1] for stroke in self.strokes)

    def delayed(self, seconds: float) -> Gesture:
        strokes = [Stroke([t + seconds for t in s.times], s.points) for s in self.strokes]
        return replace(self, strokes=strokes)

    def noting(self, **notes: Any) -> Gesture:
        return replace(self, notes=self.notes | notes)


def ease(progress: float) -> float:
    """Starts and ends at rest."""
    return (1 - math.cos(math.pi * min(1.0, max(0.0, progress)))) / 2


def _trace(path: Callable[[float], Point], seconds: float) -> Stroke:
    times = np.linspace(0, seconds, round(seconds * SAMPLE_RATE) + 1).tolist()
    return Stroke(times, [path(time) for time in times])


def press(point: Point, seconds: float = 0.08) -> Gesture:
    """A tap or, from Android's 400 ms on, a long press."""
    kind = "long_press" if seconds >= 0.4 else "tap"
    return Gesture(kind, kind, [Stroke([0, seconds], [point, point])])


def double_tap(point: Point) -> list[Gesture]:
    taps = [press(point, 0.06), press(point + 3 - 2j, 0.07).delayed(0.17)]
    return [replace(tap, name="double_tap") for tap in taps]


def fling(start: Point, end: Point, seconds: float) -> Gesture:
    """Speeds up over the first quarter and lifts at a steady speed."""
    ramp = 0.25

    def path(time: float) -> Point:
        u = time / seconds
        covered = u * u / (2 * ramp) if u < ramp else u - ramp / 2
        return start + (end - start) * covered / (1 - ramp / 2)

    return Gesture("swipe", "fling", [_trace(path, seconds)])


def drag(start: Point, end: Point, seconds: float, hold: float = 0) -> Gesture:
    """Holds, moves for `seconds`, and rests before lifting, so that nothing flings."""
    rest = 0.15
    stroke = _trace(
        lambda t: start + (end - start) * ease((t - hold) / seconds), hold + seconds + rest
    )
    return Gesture("swipe", "hold_drag" if hold else "drag", [stroke])


def two_fingers(
    centre: Point, arm: Point, seconds: float, zoom: float = 1, degrees: float = 0
) -> Gesture:
    """Fingers at `centre ± arm` spread by `zoom` and turn clockwise by `degrees`."""
    change = complex(math.log(zoom), math.radians(degrees))

    def finger(reach: Point) -> Stroke:
        return _trace(lambda t: centre + reach * cmath.exp(change * ease(t / seconds)), seconds)

    return Gesture("multi", "rotate" if degrees else "pinch", [finger(arm), finger(-arm)])
