"""Sprites of things that are not the dot: round widgets, letters and mouse cursors."""

import functools
import math
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .sprites import Floats, composite

Colour = tuple[float, float, float]
Point = tuple[float, float]

# Shapes are drawn on a canvas of this side, a round one with radius UNIT, then scaled.
CANVAS, UNIT = 96, 32
FONTS = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSerif.ttf", "DejaVuSansMono.ttf")
ROUND_LETTERS = "oO0QCGDe@896abdgpq©®○●◎+"
LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIKLMNPRSTVWXYZ123457<>✓✕☰✎★♥▶⋮◀➤✈☎✉⚙☑⌫↻⚑✚■▲♪"

# Outlines with the hotspot at the origin and a height of one.
ARROW = ((0, 0), (0, 0.85), (0.2, 0.67), (0.34, 1), (0.48, 0.94), (0.35, 0.62), (0.61, 0.61))
HAND = (
    *((-0.07, 0), (-0.07, 0.55), (-0.22, 0.42), (-0.3, 0.5), (0, 1), (0.42, 1), (0.52, 0.7)),
    *((0.52, 0.38), (0.3, 0.28), (0.08, 0.25), (0.07, 0)),
)


def any_colour(rng: Random) -> Colour:
    """A colour as apps use them: often white, grey or black."""
    kind = rng.random()
    if kind < 0.55:
        grey = rng.choice((1.0, 1.0, rng.uniform(0.85, 1), rng.random(), rng.uniform(0, 0.25)))
        return (grey, grey, grey)
    if kind < 0.65:
        return (rng.uniform(0.2, 0.8), rng.uniform(0.5, 0.8), rng.uniform(0.8, 1))
    return (rng.random(), rng.random(), rng.random())


def paint(sprite: Floats, mask: Floats, colour: Colour, alpha: float = 1.0) -> None:
    """Lay a colour over a premultiplied sprite where `mask` covers it."""
    cover = (mask * np.float32(alpha))[..., None]
    sprite += cover * (np.array((*colour, 1), np.float32) - sprite)


@functools.cache
def distances() -> tuple[Floats, Floats]:
    """Distance and angle of each canvas pixel from the centre."""
    y, x = (np.mgrid[:CANVAS, :CANVAS] + 0.5 - CANVAS / 2).astype(np.float32)
    return np.hypot(x, y), np.arctan2(y, x)


def disc(radius: float, softness: float = 1.0) -> Floats:
    """The mask of a centred disc."""
    return np.asarray(np.clip((radius - distances()[0]) / softness + 0.5, 0, 1), np.float32)


@functools.cache
def letter(text: str, font: str, size: int) -> Floats:
    """The mask of a centred letter."""
    image = Image.new("L", (CANVAS, CANVAS))
    centre = (CANVAS / 2, CANVAS / 2)
    ImageDraw.Draw(image).text(centre, text, 255, ImageFont.truetype(font, size), anchor="mm")
    return np.asarray(image, np.float32) / np.float32(255)


def round_widget(rng: Random) -> Floats:
    """A button, thumb, handle, radio button, spinner or letter of radius UNIT."""
    sprite = np.zeros((CANVAS, CANVAS, 4), np.float32)
    colour, kind = any_colour(rng), rng.random()
    ring = disc(UNIT) - disc(UNIT - rng.uniform(3, 9))
    if kind < 0.5:
        if rng.random() < 0.4:
            paint(sprite, np.roll(disc(UNIT + 1, 9), 3, axis=0), (0, 0, 0), rng.uniform(0.1, 0.5))
        body = disc(UNIT)
        if rng.random() < 0.2:
            body[CANVAS // 2 - UNIT : CANVAS // 2, CANVAS // 2 - UNIT : CANVAS // 2] = 1
            body = np.rot90(body, rng.randrange(4))
        translucent = sum(colour) < 2.4 and rng.random() < 0.3
        paint(sprite, body, colour, rng.uniform(0.2, 0.8) if translucent else 1)
        if rng.random() < 0.25:
            paint(sprite, ring, any_colour(rng))
    elif kind < 0.75:
        paint(sprite, ring, colour, rng.choice((1, rng.uniform(0.3, 1))))
        if rng.random() < 0.45:
            paint(sprite, disc(rng.uniform(8, 24)), colour)
    elif kind < 0.83:
        turn = (distances()[1] + rng.uniform(0, math.tau)) % math.tau
        paint(sprite, ring * (turn < rng.uniform(2.5, 6.1)), colour)
    else:
        paint(sprite, letter(rng.choice(ROUND_LETTERS), rng.choice(FONTS), 84), colour)
    if kind < 0.6 and rng.random() < 0.45:
        paint(sprite, letter(rng.choice(LETTERS), rng.choice(FONTS), 44), any_colour(rng))
    return sprite


def card(rng: Random) -> Floats:
    """A pill, a rounded box or a large disc, often with a faint shadow or border."""
    half_width, half_height = (rng.choice((UNIT, rng.uniform(12, UNIT))) for _ in range(2))
    corner = min(half_width, half_height) * rng.choice((1, 1, rng.random()))
    y, x = np.abs(np.mgrid[:CANVAS, :CANVAS] + 0.5 - CANVAS / 2)
    beyond = np.hypot((x - half_width + corner).clip(0), (y - half_height + corner).clip(0))
    depth = (corner + 0.5 - beyond).astype(np.float32)
    sprite = np.zeros((CANVAS, CANVAS, 4), np.float32)
    shadow = np.roll((depth / rng.uniform(2, 8) + 0.7).clip(0, 1), rng.randrange(3), axis=0)
    paint(sprite, shadow, (0, 0, 0), rng.choice((0, rng.uniform(0.05, 0.35))))
    paint(sprite, depth.clip(0, 1), any_colour(rng), rng.choice((1, 1, rng.uniform(0.3, 0.9))))
    if rng.random() < 0.25:
        paint(sprite, depth.clip(0, 1) - (depth - 2).clip(0, 1), any_colour(rng))
    if rng.random() < 0.6:
        text = rng.choice(LETTERS + ROUND_LETTERS)
        paint(sprite, letter(text, rng.choice(FONTS), rng.choice((30, 44))), any_colour(rng))
    return sprite


def widget(rng: Random, scale: float) -> tuple[Floats, float]:
    """Any of the shapes that an app may show, and a factor that gives it a likely size."""
    make, least, most = rng.choices(
        ((round_widget, 3.5, 13), (round_widget, 6, 22), (card, 5, 30), (glyph, 3.5, 14)),
        (4, 2, 3, 2),
    )[0]
    return make(rng), rng.uniform(least, most) * scale / UNIT


def glyph(rng: Random) -> Floats:
    """Any letter or small icon."""
    sprite = np.zeros((CANVAS, CANVAS, 4), np.float32)
    mask = letter(rng.choice(LETTERS + ROUND_LETTERS), rng.choice(FONTS), 84)
    paint(sprite, mask, any_colour(rng))
    return sprite


def cursor(rng: Random) -> Floats:
    """A mouse cursor UNIT high, with its hotspot at the canvas's centre."""
    hand = rng.random() < 0.12
    outline = np.array(HAND if hand else ARROW) * (rng.uniform(0.88, 1.18), 1)
    outline[1:] += [(rng.gauss(0, 0.015), rng.gauss(0, 0.015)) for _ in outline[1:]]
    points = [np.round((outline * UNIT + CANVAS / 2 - 0.5) * 16).astype(np.int32)]
    body, edge = np.zeros((2, CANVAS, CANVAS), np.uint8)
    cv2.fillPoly(body, points, 255, cv2.LINE_AA, 4)
    cv2.polylines(edge, points, True, 255, rng.choice((1, 2, 2)), cv2.LINE_AA, 4)
    sprite = np.zeros((CANVAS, CANVAS, 4), np.float32)
    if rng.random() < 0.4:
        shadow = cv2.GaussianBlur(np.roll(body, (3, 2), (0, 1)), (0, 0), 2)
        paint(sprite, np.asarray(shadow, np.float32) / np.float32(255), (0, 0, 0), 0.35)
    fill = 1.0 if hand or rng.random() < 0.6 else rng.uniform(0, 0.25)
    paint(sprite, np.divide(body, 255, dtype=np.float32), (fill, fill, fill))
    paint(sprite, np.divide(edge, 255, dtype=np.float32), (0, 0, 0) if fill == 1 else (1, 1, 1))
    return sprite


def scaled(sprite: Floats, factor: float) -> Floats:
    """The sprite at another size, about its centre."""
    side = max(2, round(sprite.shape[0] * factor))
    return np.asarray(cv2.resize(sprite, (side, side), interpolation=cv2.INTER_AREA), np.float32)


def stamp(picture: Floats, sprite: Floats, centre: Point, opacity: float = 1.0) -> None:
    """Draw a sprite with its centre at a sub-pixel position."""
    side = sprite.shape[0]
    left, top = centre[0] - side / 2, centre[1] - side / 2
    if opacity <= 0 or max(left, top) > picture.shape[0] or min(left, top) < -side:
        return
    shift = np.array([[1, 0, left % 1], [0, 1, top % 1]], np.float32)
    moved = cv2.warpAffine(sprite, shift, (side + 1, side + 1), flags=cv2.INTER_CUBIC)
    composite(picture, np.asarray(moved, np.float32), math.floor(left), math.floor(top), opacity)
