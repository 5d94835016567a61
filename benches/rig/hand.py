"""A hand that plays a take's gestures: how it moves between them, and its shape.

Lengths are dp of the screen, with heights above its glass.
"""

import cmath
import math
import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recordings.gestures import Point, Stroke

MM = 5.7
"""dp in a millimetre."""


class Place(NamedTuple):
    at: Point
    height: float


class Limb(NamedTuple):
    start: Place
    end: Place
    radius: float
    part: str
    """`skin`, `nail` or `sleeve`."""


def _smooth(progress: float) -> float:
    """The minimum-jerk curve of a reaching movement."""
    u = min(1.0, max(0.0, progress))
    return u**3 * (10 - 15 * u + 6 * u * u)


@dataclass
class Hand:
    """Between touches it lifts, and then hovers and wanders, or leaves the screen."""

    strokes: list[Stroke]
    chance: random.Random

    def __post_init__(self) -> None:
        uniform = self.chance.uniform
        self.side = 1 if self.chance.random() < 0.7 else -1
        self.back = cmath.rect(1, math.radians(90 - self.side * uniform(15, 60)))
        """Towards the wrist."""
        self.radius, self.slope = uniform(6.2, 8.2) * MM, uniform(0.4, 0.8)
        self.phases = [uniform(0, 7) for _ in range(4)]
        self.keys = [(-1.0, self._away())]
        for stroke, following in zip(self.strokes, [*self.strokes[1:], None], strict=True):
            self._approach(stroke)
            self._leave(stroke, following.times[0] if following else math.inf)

    def _away(self) -> Place:
        return Place(180 + 400j + self.back * 620, 35 * MM)

    def _approach(self, stroke: Stroke) -> None:
        uniform, lands = self.chance.uniform, stroke.times[0]
        aim = complex(uniform(-12, 12), uniform(-12, 12)) + self.back * uniform(0, 30)
        above = Place(stroke.points[0] + aim, uniform(7, 16) * MM)
        falls, last = lands - uniform(0.11, 0.2), self.keys[-1]
        pause = uniform(0.15, 0.35) if self.chance.random() < 0.35 else 0
        arrives = max(falls - pause, min(falls, last[0] + 0.25))
        if (leaves := arrives - uniform(0.3, 0.5)) > last[0]:
            self.keys.append((leaves, last[1]))
        self.keys += [(arrives, above), (falls, above), (lands, Place(stroke.points[0], 0))]

    def _leave(self, stroke: Stroke, next_lands: float) -> None:
        uniform, lifts = self.chance.uniform, stroke.times[-1]
        retreat = self.back * uniform(15, 110) + complex(uniform(-20, 20), uniform(-20, 20))
        hover = stroke.points[-1] + stroke.release_velocity() * 0.07 + retreat
        self.keys += [
            (lifts, Place(stroke.points[-1], 0)),
            (lifts + uniform(0.18, 0.28), Place(hover, uniform(12, 25) * MM)),
        ]
        if next_lands - lifts > 1.15 and self.chance.random() < 0.6:
            self.keys[-1] = (lifts + uniform(0.45, 0.6), self._away())

    def pad(self, time: float) -> Place:
        """The point of the fingertip that touches."""
        for stroke in self.strokes:
            if stroke.times[0] <= time <= stroke.times[-1]:
                return Place(stroke.at(time), 0)
        index = max(i for i, (at, _) in enumerate(self.keys) if at <= time)
        (began, start), (ends, end) = (
            self.keys[index],
            self.keys[min(index + 1, len(self.keys) - 1)],
        )
        progress = (time - began) / (ends - began) if ends > began else 1
        # It meets the glass, and leaves it, while still moving.
        share = _smooth(progress)
        if end.height == 0:
            share = _smooth(0.75 * progress) / _smooth(0.75)
        elif start.height == 0:
            share = 1 - _smooth(0.75 * (1 - progress)) / _smooth(0.75)
        height = start.height + (end.height - start.height) * share
        slow, quick = np.sin(np.array([2.9, 3.7, 9.0, 11.0]) * time + self.phases).reshape(2, 2)
        wander = complex(*(slow + 0.3 * quick)) * 1.4 * min(MM, height / 8)
        return Place(start.at + (end.at - start.at) * share + wander, height)

    def limbs(self, time: float) -> list[Limb]:
        """From the lowest to the highest."""
        pad, radius = self.pad(time), self.radius
        back = self.back * cmath.rect(1, self.side * (pad.at.real - 180) / 900)
        aside = back * -1j * self.side

        def at(along: float, across: float, up: float = 0) -> Place:
            rise = self.slope * min(along, 60) * MM + up * MM
            return Place(
                pad.at + (back * along + aside * across) * MM, pad.height + 0.8 * radius + rise
            )

        curled = [
            Limb(at(58 + 5 * n, 17 * n, -8), at(92, 16 * n), 9.5 * MM, "skin") for n in (3, 2, 1)
        ]
        return [
            Limb(at(62, -24, -18), at(120, -14, -10), 10 * MM, "skin"),
            *curled,
            Limb(at(105, 22), at(135, 18), 38 * MM, "skin"),
            Limb(at(135, 18), at(200, 22), 29 * MM, "skin"),
            Limb(at(215, 22), at(260, 25), 36 * MM, "sleeve"),
            Limb(at(25, 0), at(85, 2), 1.25 * radius, "skin"),
            Limb(at(0, 0), at(25, 0), radius, "skin"),
            Limb(at(-0.5, 0, 2), at(4, 0, 2), 0.65 * radius, "nail"),
        ]
