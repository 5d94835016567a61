"""Draws what shows a touch: Android's dot, other overlays, or a mouse cursor."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from training.sprites import composite, dot_sprite

from .gestures import Gesture, Point, ease

Sprite = NDArray[np.float32]
"""Premultiplied RGBA from 0 to 1; a square of even side, centred on the touch."""
Colour = tuple[int, int, int, int]

FADE = 0.2
"""Seconds in which Android's dot fades after the lift."""
OVERSAMPLING = 4
HAND = [
    (-0.1, -0.06), (0, -0.12), (0.1, -0.06), (0.1, 0.3), (0.52, 0.4), (0.52, 0.72),
    (0.42, 0.92), (0, 0.92), (-0.32, 0.52), (-0.24, 0.44), (-0.1, 0.56),
]  # fmt: skip
ARROW = [(0, 0), (0, 0.86), (0.2, 0.68), (0.35, 1), (0.48, 0.94), (0.34, 0.63), (0.6, 0.63)]


class Mark(NamedTuple):
    """One drawing of the indicator, at a point in dp."""

    point: Point
    opacity: float = 1
    scale: float = 1


class Indicator(Protocol):
    def marks(self, gestures: list[Gesture], time: float) -> Iterator[Mark]: ...

    def sprite(self, px_per_dp: float, offset: Point) -> Sprite: ...

    def truth(self) -> dict[str, Any]: ...


def _fingers(
    gestures: list[Gesture], time: float, fade: float
) -> Iterator[tuple[Point, float, float]]:
    """Each finger still shown: its point, seconds since down, and how much of the fade is left."""
    for gesture in gestures:
        for stroke in gesture.strokes:
            down, up = stroke.times[0], stroke.times[-1]
            if down <= time < up + fade:
                yield stroke.at(time), time - down, 1 if time <= up else 1 - (time - up) / fade


@dataclass(frozen=True)
class Dot:
    """Android's "Show taps"."""

    look: Literal["legacy", "flat", "vector"]

    def marks(self, gestures: list[Gesture], time: float) -> Iterator[Mark]:
        return (Mark(point, left) for point, _, left in _fingers(gestures, time, FADE))

    def sprite(self, px_per_dp: float, offset: Point) -> Sprite:
        return dot_sprite(self.look, px_per_dp, (offset.real, offset.imag))

    def truth(self) -> dict[str, Any]:
        return {"indicator": "dot", "look": self.look}


@dataclass(frozen=True)
class Overlay:
    """Another maker's indicator. Sizes are dp and times seconds."""

    shape: Literal["disc", "square", "hand", "arrow"]
    size: float
    fill: Colour
    border: Colour = (0, 0, 0, 0)
    border_width: float = 0
    grow: float = 0
    fade: float = FADE
    shrink: bool = False

    def marks(self, gestures: list[Gesture], time: float) -> Iterator[Mark]:
        for point, age, left in _fingers(gestures, time, self.fade):
            scale = min(1, 0.4 + 0.6 * age / self.grow) if self.grow else 1
            yield Mark(point, 1, scale * left) if self.shrink else Mark(point, left, scale)

    def sprite(self, px_per_dp: float, offset: Point) -> Sprite:
        half = math.ceil(self.size * px_per_dp) + 2
        canvas = Image.new("RGBA", (2 * half * OVERSAMPLING,) * 2)
        pen = ImageDraw.Draw(canvas)
        x, y = (half + offset.real) * OVERSAMPLING, (half + offset.imag) * OVERSAMPLING
        size = self.size * px_per_dp * OVERSAMPLING
        width = round(self.border_width * px_per_dp * OVERSAMPLING)
        box = (x - size / 2, y - size / 2, x + size / 2, y + size / 2)
        if self.shape == "disc":
            pen.ellipse(box, self.fill, self.border, width)
        elif self.shape == "square":
            pen.rectangle(box, self.fill, self.border, width)
        else:
            outline = HAND if self.shape == "hand" else ARROW
            pen.polygon(
                [(x + u * size, y + v * size) for u, v in outline], self.fill, self.border, width
            )
        return np.asarray(canvas.convert("RGBa").reduce(OVERSAMPLING), np.float32) / np.float32(255)

    def truth(self) -> dict[str, Any]:
        return {"indicator": "custom", "look": asdict(self)}


@dataclass(frozen=True)
class Cursor(Overlay):
    """A mouse pointer: always shown, and no different while its button is down."""

    REST_BEFORE: ClassVar[float] = 0.2
    REST_AFTER: ClassVar[float] = 0.25
    LONGEST_MOVE: ClassVar[float] = 0.6

    def marks(self, gestures: list[Gesture], time: float) -> Iterator[Mark]:
        point, free_from = gestures[0].strokes[0].points[0] - 60 + 90j, 0.0
        for gesture in gestures:
            stroke = gesture.strokes[0]
            arrival = gesture.start - self.REST_BEFORE
            if time < arrival:
                departure = max(free_from, arrival - self.LONGEST_MOVE)
                progress = ease((time - departure) / max(arrival - departure, 0.05))
                bow = 0.3j * progress * (1 - progress)
                point += (stroke.points[0] - point) * (progress + bow)
                break
            point, free_from = stroke.at(time), gesture.end + self.REST_AFTER
        yield Mark(point)

    def truth(self) -> dict[str, Any]:
        return super().truth() | {"indicator": "cursor"}


def draw(screen: Image.Image, indicator: Indicator, mark: Mark, px_per_dp: float) -> None:
    """Draws one mark on `screen`, in place."""
    centre = mark.point * px_per_dp
    x, y = round(centre.real), round(centre.imag)
    sprite = indicator.sprite(px_per_dp * mark.scale, centre - complex(x, y))
    half = len(sprite) // 2
    box = (x - half, y - half, x + half, y + half)
    patch = np.asarray(screen.crop(box), np.float32) / np.float32(255)
    composite(patch, sprite, 0, 0, mark.opacity)
    screen.paste(Image.fromarray(np.rint(patch.clip(0, 1) * 255).astype(np.uint8)), box)
