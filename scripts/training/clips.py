"""Short clips of a small part of a screen, with the exact place of every dot and cursor."""

import functools
import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from . import scenery, shapes
from .scenery import TILE, Backgrounds, Bytes, Layer
from .shapes import UNIT, Point
from .sprites import DIAMETER_DP, LEGACY_DRAWN_OFF_CENTRE_DP, Floats, dot_sprite

FRAMES = 8
"""One frame from well before, six in a row, and one from well after."""
MARKS = 4
"""Rows of truth a frame: three dots and a cursor, each as x, y, opacity, diameter, legacy."""


@dataclass
class Finger:
    """One touch, in the clip's rendered pixels and seconds."""

    origin: Point
    velocity: Point
    down: float
    up: float
    fade: float
    passes: float
    """When it is at `origin`."""

    def place(self, time: float) -> Point:
        """Where the dot is."""
        moved = min(max(time, self.down), self.up) - self.passes
        return (
            self.origin[0] + self.velocity[0] * moved,
            self.origin[1] + self.velocity[1] * moved,
        )

    def opacity(self, time: float) -> float:
        """How much of the dot shows."""
        return 0.0 if time < self.down else min(1.0, max(0.0, 1 - (time - self.up) / self.fade))


def anywhere(rng: Random, scale: float, margin: float = 16) -> Point:
    """A place in the tile."""
    return (rng.uniform(margin, TILE - margin) * scale, rng.uniform(margin, TILE - margin) * scale)


def near(rng: Random, point: Point, spread: float) -> Point:
    """A place around another."""
    return (rng.gauss(point[0], spread), rng.gauss(point[1], spread))


def heading(rng: Random, speed: float) -> Point:
    """A velocity in any direction."""
    angle = rng.uniform(0, math.tau)
    return (speed * math.cos(angle), speed * math.sin(angle))


def fingers(rng: Random, scale: float, span: float) -> list[Finger]:
    """Up to three touches, some of them quick repeats at one place."""
    fade = rng.choice((0.2, 0.2, 0.2, 0.2, 0.2, 0.1, rng.uniform(0.2, 0.7), 1e-4))
    found: list[Finger] = []
    for _ in range(rng.choice((0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3))):
        if found and rng.random() < 0.4:
            first = found[-1]
            down = first.up + rng.uniform(0.02, 0.25)
            origin = near(rng, first.place(first.up), rng.choice((0.1, 2, 8)) * scale)
            found.append(Finger(origin, (0, 0), down, down + rng.uniform(0.03, 0.12), fade, down))
            continue
        moves = rng.random() < 0.4
        hold = rng.uniform(0.1, 1.2) if moves or rng.random() < 0.2 else rng.uniform(0.01, 0.15)
        down = rng.uniform(-hold - fade * 0.4, span * 0.7)
        velocity = heading(rng, moves * rng.choice((30, 150, 600, 2500)) * rng.random() * scale)
        passes = min(max(span / 2, down), down + hold)
        found.append(Finger(anywhere(rng, scale), velocity, down, down + hold, fade, passes))
    return found


@functools.cache
def large_dot(look: str) -> Floats:
    """The dot at four pixels a dp, centred on its artwork so that clips can be mirrored."""
    back = -4 * LEGACY_DRAWN_OFF_CENTRE_DP if look == "legacy" else 0
    return dot_sprite(look, 4.0, (back, back))


def worn_dot(rng: Random, look: str, diameter: float) -> tuple[Floats, float]:
    """The dot at about `diameter` pixels, as scaling and vendors vary it; and its true diameter."""
    source = large_dot(look)
    sprite = shapes.scaled(source, diameter / (4 * DIAMETER_DP[look]))
    diameter = 4 * DIAMETER_DP[look] * sprite.shape[0] / source.shape[0]
    if rng.random() < 0.3:
        blur = diameter * rng.uniform(0.01, 0.035)
        sprite = np.asarray(cv2.GaussianBlur(sprite, (0, 0), blur), np.float32)
    if rng.random() < 0.3:
        colour = sprite[..., :3]
        colour += (colour.mean(axis=-1, keepdims=True) - colour) * rng.random()
    return sprite * np.float32(rng.uniform(0.96, 1.04)), diameter


def pointer_location(rng: Random, touches: list[Finger], scale: float) -> Layer:
    """The developer overlay: crosshair, contact ovals and trail."""
    cross = rng.choice(((0, 0, 192), (0, 0, 192), (90, 90, 110)))
    width, strength = rng.choice((1, 1, 2)), rng.uniform(0.4, 1)
    oval = rng.choice((0, 0, rng.uniform(1, 4), rng.uniform(4, 12))) * scale
    tint = rng.choice(((255, 128, 60), (128, 255, 80), (255, 255, 0), (128, 128, 255)))
    late, needle = rng.choice((0, 0, 0.03)), rng.choice((0, rng.uniform(3, 14))) * scale

    def draw(canvas: Floats, time: float) -> None:
        sprite = np.zeros((*canvas.shape[:2], 4), np.uint8)

        def line(a: Point, b: Point, colour: tuple[int, int, int]) -> None:
            ends = [(round(x * 16 - 8), round(y * 16 - 8)) for x, y in (a, b)]
            cv2.line(sprite, ends[0], ends[1], (*colour, 255), width, cv2.LINE_AA, 4)

        for finger in (finger for finger in touches if time >= finger.down + late):
            x, y = finger.place(time - late)
            line(finger.place(finger.down), (x, y), (0, 96, 255))
            if time <= finger.up + late:
                line((x, -9), (x, 999), cross)
                line((-9, y), (999, y), cross)
                line((x, y - needle), (x, y + needle), tint)
                cv2.circle(sprite, (int(x), int(y)), round(oval), (*tint, 255), 1, cv2.LINE_AA)
        cover = sprite.astype(np.float32) * np.float32(strength / 255)
        canvas *= 1 - cover[..., 3:]
        canvas += cover[..., :3]

    return draw


def ink(rng: Random, finger: Finger, scale: float) -> Layer:
    """The thick line that keyboards and drawing apps leave behind a finger."""
    colour, width = shapes.any_colour(rng), round(rng.uniform(2, 9) * scale)

    def draw(canvas: Floats, time: float) -> None:
        ends = [(int(x), int(y)) for x, y in (finger.place(time - 0.3), finger.place(time - 0.02))]
        if time >= finger.down:
            cv2.line(canvas, ends[0], ends[1], colour, width)

    return draw


def end_screen(rng: Random, frames: Floats, truth: Floats, point: Point, scale: float) -> None:
    """Black out what lies beyond an edge close to `point`, and unmark what that hides."""
    axis, outward = rng.randrange(2), rng.choice((-1, 1))
    edge = max(0, round(point[axis] + rng.uniform(0, 12) * scale * outward))
    beyond = slice(edge, None) if outward > 0 else slice(edge)
    (frames if axis else frames.swapaxes(1, 2))[:, beyond] = 0
    truth[(truth[..., axis] - edge / scale) * outward > 1, 2] = 0


def app_layers(
    rng: Random, backgrounds: Backgrounds, scale: float, times: list[float], touches: list[Finger]
) -> list[Layer]:
    """Everything that lies under the dots."""
    span = times[-2]
    if backgrounds.footage and rng.random() < 0.1:
        return [scenery.real_footage(rng, backgrounds, scale, times)]
    layers = [scenery.moving_page(rng, backgrounds, scale, span)]
    for finger in touches:
        if rng.random() < 0.25:
            layers.append(
                scenery.lively_widget(rng, near(rng, finger.origin, 4 * scale), scale, span)
            )
        if rng.random() < 0.45:
            centre = near(rng, finger.place(finger.down), rng.choice((0, 5)) * scale)
            layers.append(scenery.feedback(rng, centre, finger.down + rng.uniform(0, 0.1), scale))
    for _ in range(rng.choice((0, 0, 1, 1, 2))):
        layers.append(scenery.lively_widget(rng, anywhere(rng, scale), scale, span))
    if rng.random() < 0.25:
        layers.append(scenery.feedback(rng, anywhere(rng, scale), rng.uniform(-0.1, span), scale))
    if touches and rng.random() < 0.08:
        layers.append(ink(rng, touches[0], scale))
    if rng.random() < (0.3 if touches else 0.5):
        layers.append(scenery.transition(rng, backgrounds, scale, span))
    return layers


def render(rng: Random, backgrounds: Backgrounds, scale: float) -> tuple[Bytes, Floats]:
    """A clip at `scale` rendered pixels per working pixel, and its truth in working pixels."""
    interval = 1 / rng.choice((6, 10, 12, 15, 20, 20, 30, 30, 30, 60, 60))
    times = [0.0]
    for _ in range(FRAMES - 3):
        times.append(times[-1] + interval * rng.choice((1, 1, 1, 1, 1, 1, 0, 2)))
    span = times[-1]
    times = [-rng.uniform(0.1, 0.35), *times, span + rng.uniform(0.1, 0.35)]
    touches = fingers(rng, scale, span)
    under, over = app_layers(rng, backgrounds, scale, times, touches), list[Layer]()
    look = rng.choice(("legacy", "legacy", "legacy", "flat", "vector"))
    size = rng.choice((rng.uniform(8, 26), rng.uniform(10, 20))) * scale
    dot, diameter = worn_dot(rng, look, size)
    if rng.random() < 0.22:
        injected = replace(touches[0], origin=anywhere(rng, scale)) if touches else None
        shown = [injected] if injected and rng.random() < 0.15 else touches
        rng.choice((under, over)).append(pointer_location(rng, shown, scale))
    if rng.random() < 0.06:
        over.append(scenery.lively_widget(rng, anywhere(rng, scale, 0), scale * 0.6, 9))
    mouse, arrow = None, dot
    if rng.random() < (0.1 if touches else 0.25):
        start = rng.uniform(-0.5, span)
        velocity = heading(rng, rng.choice((0, 30, 200, 900)) * rng.random() * scale)
        mouse = Finger(anywhere(rng, scale), velocity, start, start + 0.4, 1, max(start, 0))
        mouse = touches[0] if touches and rng.random() < 0.5 else mouse
        arrow = shapes.scaled(shapes.cursor(rng), rng.uniform(9, 22) * scale / UNIT)

    side = round(TILE * scale)
    frames, truth = (
        np.zeros((FRAMES, side, side, 3), np.float32),
        np.zeros((FRAMES, MARKS, 5), np.float32),
    )
    for canvas, marks, time in zip(frames, truth, times, strict=True):
        for layer in under:
            layer(canvas, time)
        for finger, mark in zip(touches, marks, strict=False):
            (x, y), opacity = finger.place(time), finger.opacity(time)
            shapes.stamp(canvas, dot, (x, y), opacity)
            mark[:] = (x / scale, y / scale, opacity, diameter / scale, look == "legacy")
        for layer in over:
            layer(canvas, time)
        if mouse:
            x, y = mouse.place(time)
            shapes.stamp(canvas, arrow, (x, y))
            marks[-1, :3] = (x / scale, y / scale, 1)
    if rng.random() < 0.15:
        end_screen(
            rng, frames, truth, touches[0].origin if touches else anywhere(rng, scale), scale
        )
    return (np.clip(frames, 0, 1) * 255 + 0.5).astype(np.uint8), truth
