"""What an app shows under the finger: screenshots that scroll, change and sprout widgets."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from . import shapes
from .shapes import Point, any_colour
from .sprites import Floats

Bytes = NDArray[np.uint8]
Layer = Callable[[Floats, float], None]
"""Draws on a picture as it is at a time in seconds."""

TILE = 80
"""Side of a clip in working pixels, of which a phone's screen is 320 across."""
SOURCE_WIDTH = 540


@dataclass
class Backgrounds:
    """Screenshots, and runs of video frames that show no indicator."""

    stills: list[Bytes]
    footage: list[list[Bytes]]

    @staticmethod
    def load(folder: Path) -> "Backgrounds":
        """Read every picture and video under `folder`."""
        found = Backgrounds([], [])
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            if path.suffix.lower() in (".jpg", ".jpeg", ".png", ".webp"):
                found.stills.append(normalised(cv2.imread(str(path))))
                continue
            video, frames = cv2.VideoCapture(str(path)), list[Bytes]()
            while len(frames) < 400 and (read := video.read())[0]:
                frame = normalised(read[1])
                if not frames or cv2.absdiff(frame, frames[-1]).max() > 40:
                    frames.append(frame)
            if len(frames) > 20:
                found.footage.append(frames)
        if not found.stills:
            raise SystemExit(f"{folder}: no pictures to use as backgrounds")
        return found


def normalised(bgr: Bytes) -> Bytes:
    """RGB, with the shorter side at SOURCE_WIDTH."""
    factor = SOURCE_WIDTH / min(bgr.shape[:2])
    small = cv2.resize(bgr, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_BGR2RGB), np.uint8)


def ramp(rng: Random, span: float) -> Callable[[float], float]:
    """Progress from 0 to 1 of an animation that happens near the clip's `span` seconds."""
    length = rng.choice((1e-4, rng.uniform(0.05, 0.4), rng.uniform(0.1, 0.5)))
    start = rng.uniform(-length - 0.05, span + 0.1)
    return lambda time: min(1.0, max(0.0, (time - start) / length))


def busy_spot(rng: Random, picture: Bytes, side: int) -> tuple[int, int]:
    """The corner of a square that tends to have something in it."""
    corners = [
        (rng.randrange(picture.shape[1] - side), rng.randrange(picture.shape[0] - side))
        for _ in range(rng.choice((1, 3, 8)))
    ]
    return max(corners, key=lambda c: picture[c[1] : c[1] + side : 5, c[0] : c[0] + side : 5].std())


def blobs(rng: Random, side: int, scale: float) -> Floats:
    """Soft overlapping shapes of all sizes, as in foliage, clouds and blurred wallpaper."""
    tones = np.array([any_colour(rng) for _ in range(3)])
    picture = np.full((side, side, 3), tones[0], np.float32)
    for _ in range(rng.choice((20, 80, 250))):
        weights = np.array([rng.random() ** 2 for _ in tones])
        reach = min(40, 2.5 / math.sqrt(rng.random() + 1e-3)) * scale
        axes = (round(reach), round(reach * rng.uniform(0.2, 1)))
        centre, colour = (rng.randrange(side), rng.randrange(side)), weights @ tones / weights.sum()
        cv2.ellipse(picture, centre, axes, rng.uniform(0, 180), 0, 360, colour.tolist(), -1)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.6, 2.5) * scale), np.float32)


def screenshot(rng: Random, backgrounds: Backgrounds, side: int) -> Floats:
    """A piece of a real screenshot, at some size and in some colours."""
    still = rng.choice(backgrounds.stills)
    cut = round(2 * TILE * SOURCE_WIDTH / 320 * rng.choice((1, 1, 0.6)) * rng.uniform(0.7, 1.8))
    left, top = busy_spot(rng, still, cut // 2)
    left, top = (
        max(0, min(at - cut // 4, limit - cut))
        for at, limit in ((left, still.shape[1]), (top, still.shape[0]))
    )
    piece = still[top : top + cut, left : left + cut]
    picture = np.asarray(cv2.resize(piece, (side, side), interpolation=cv2.INTER_AREA), np.float32)
    picture /= 255
    if rng.random() < 0.3:
        picture = np.ascontiguousarray(picture[:, ::-1, rng.sample(range(3), 3)])
    if rng.random() < 0.15:
        np.subtract(1, picture, out=picture)
    if rng.random() < 0.15:
        picture *= rng.uniform(0.3, 1)
    return picture


def page(rng: Random, backgrounds: Backgrounds, scale: float) -> Floats:
    """A piece of an app, twice a tile across, with extra widgets on it."""
    side, kind = round(2 * TILE * scale), rng.random()
    if kind < 0.14:
        picture = np.full((side, side, 3), any_colour(rng), np.float32)
    else:
        picture = blobs(rng, side, scale) if kind < 0.26 else screenshot(rng, backgrounds, side)
    for _ in range(rng.choice((0, 0, 1, 2, 4))):
        sprite = shapes.scaled(*shapes.widget(rng, scale))
        shapes.stamp(picture, sprite, (rng.uniform(0.3, 0.7) * side, rng.uniform(0.3, 0.7) * side))
    return picture


def moving_page(rng: Random, backgrounds: Backgrounds, scale: float, span: float) -> Layer:
    """A page that stands still, scrolls, zooms or turns."""
    picture, side, kind = page(rng, backgrounds, scale), round(TILE * scale), rng.random()
    progress = ramp(rng, span) if rng.random() < 0.4 else lambda time: time * 3
    distance = rng.choice((-1, 1)) * rng.choice((8, 30, 100, 300)) * rng.random() * scale
    step = (distance, 0) if kind < 0.15 else (0, distance) if kind < 0.4 else (0, 0)
    growth = rng.uniform(-0.3, 0.3) if 0.35 <= kind < 0.48 else 0
    turn = rng.uniform(-20, 20) if growth and rng.random() < 0.3 else 0

    def draw(canvas: Floats, time: float) -> None:
        done = progress(time)
        matrix = cv2.getRotationMatrix2D((side, side), turn * done, math.exp(growth * done))
        matrix[:, 2] += [round(along * done - side / 2) for along in step]
        cv2.warpAffine(picture, matrix, (side, side), canvas, borderMode=cv2.BORDER_WRAP)

    return draw


def transition(rng: Random, backgrounds: Backgrounds, scale: float, span: float) -> Layer:
    """Another page, or a scrim, that fades or slides in."""
    side, progress, kind = round(TILE * scale), ramp(rng, span), rng.random()
    other = page(rng, backgrounds, scale)[side // 2 :, side // 2 :][:side, :side]
    if rng.random() < 0.3:
        other[:] = any_colour(rng)
    backwards, sideways, dim = rng.random() < 0.5, rng.random() < 0.5, rng.uniform(0.2, 0.7)

    def draw(canvas: Floats, time: float) -> None:
        done = 1 - progress(time) if backwards else progress(time)
        covered = round(done * side)
        if kind < 0.5:
            canvas += (other - canvas) * np.float32(done)
        elif kind < 0.7:
            canvas *= np.float32(1 - dim * done)
        elif sideways:
            canvas[:, :covered] = other[:, side - covered :]
        else:
            canvas[side - covered :] = other[:covered]

    return draw


def feedback(rng: Random, centre: Point, start: float, scale: float) -> Layer:
    """A ripple, a pressed key or a key's pop-up that begins at `start`."""
    colour = np.array(rng.choice(((1, 1, 1), (0, 0, 0), any_colour(rng))), np.float32)
    strength = rng.uniform(0.06, 0.35) if rng.random() < 0.85 else 1
    first, last = rng.choice((0, 6, 12, 200)) * scale, rng.uniform(16, 70) * scale
    grow, life = rng.uniform(0.08, 0.4), rng.uniform(0.1, 0.8)
    fade_in, fade_out = rng.choice((1e-4, 0.08)), rng.choice((1e-4, 0.15, 0.3))
    side = round(TILE * scale)
    y, x = np.ogrid[:side, :side]
    away = np.hypot(x - centre[0], y - centre[1]).astype(np.float32)
    if first > last or rng.random() < 0.5:
        left, right, up, down = (rng.uniform(5, 40) * scale for _ in range(4))
        outside = (x < centre[0] - left) | (x > centre[0] + right)
        away[outside | (y < centre[1] - up) | (y > centre[1] + down)] = 1e4

    def draw(canvas: Floats, time: float) -> None:
        age = time - start
        alpha = strength * min(1, age / fade_in, 1 - (age - life) / fade_out)
        if alpha > 0:
            radius = max(first, first + (last - first) * min(1, age / grow))
            cover = np.clip(radius - away, 0, 1) * np.float32(alpha)
            canvas += cover[..., None] * (colour - canvas)

    return draw


def lively_widget(rng: Random, centre: Point, scale: float, span: float) -> Layer:
    """A widget that sits, pops up, fades, grows or slides on its own."""
    source, size = shapes.widget(rng, scale)
    sprite, progress = shapes.scaled(source, size), ramp(rng, span)
    fades, grows, backwards = (rng.random() < chance for chance in (0.5, 0.25, 0.5))
    slide = [rng.uniform(-40, 40) * scale * (rng.random() < 0.25) for _ in range(2)]

    def draw(canvas: Floats, time: float) -> None:
        done = 1 - progress(time) if backwards else progress(time)
        now = shapes.scaled(source, size * done) if grows and done < 1 else sprite
        place = (centre[0] + slide[0] * (1 - done), centre[1] + slide[1] * (1 - done))
        shapes.stamp(canvas, now, place, done if fades else float(done > 0 or not grows))

    return draw


def real_footage(rng: Random, backgrounds: Backgrounds, scale: float, times: list[float]) -> Layer:
    """A piece of a real video, one frame for each of `times`."""
    frames, cut = rng.choice(backgrounds.footage), round(TILE * rng.uniform(1.3, 2.3))
    first = rng.randrange(4, len(frames) - len(times) - 4)
    order = [first - 4, *range(first, first + len(times) - 2), first + len(times) + 2]
    change = np.asarray(cv2.absdiff(frames[first + 1], frames[first + 4]), np.uint8)
    left, top = busy_spot(rng, change, cut)
    side = round(TILE * scale)

    def draw(canvas: Floats, time: float) -> None:
        piece = frames[order[times.index(time)]][top : top + cut, left : left + cut]
        canvas[:] = cv2.resize(piece, (side, side), interpolation=cv2.INTER_AREA)
        canvas /= 255

    return draw
