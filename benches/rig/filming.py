"""Films a take as a camera on a stand would, with a drawn hand playing its gestures."""

import bisect
import io
import math
import random
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from recordings.stage import SCREEN, Footage

from .hand import MM, Hand, Limb, Place

SIZE, FPS = (720, 540), 30
SKINS = [
    (246, 220, 200), (236, 198, 170), (226, 178, 146), (214, 166, 118), (194, 142, 104),
    (165, 120, 84), (136, 92, 66), (104, 70, 50), (76, 52, 40), (56, 40, 33),
]  # fmt: skip
DESKS = [
    (176, 132, 92), (226, 224, 218), (38, 38, 42), (212, 176, 140), (58, 112, 84),
    (112, 74, 50), (128, 130, 136),
]  # fmt: skip
"""Three are woods of the colour of skin."""
LIGHTS = [(1.0, 1.0, 1.0), (1.0, 0.9, 0.76), (0.84, 0.92, 1.0)]

Pixels = NDArray[np.float32]
Colour = tuple[int, ...]


class Studio:
    """`number` picks the skin, and with `chance` the desk, the light and the camera."""

    def __init__(self, number: int, chance: random.Random) -> None:
        self.chance = chance
        self.light = np.array(chance.choice(LIGHTS)) * chance.uniform(0.6, 1.0)
        skin = np.array(SKINS[number * 3 % len(SKINS)])
        sleeve = np.array([chance.randrange(30, 200) for _ in range(3)])
        self.colours = {"skin": skin, "nail": 0.7 * skin + (66, 52, 52), "sleeve": sleeve}
        self.sun = complex(chance.uniform(-0.7, 0.7), chance.uniform(-0.7, 0.7))
        self._aim()
        self._furnish(np.array(chance.choice(DESKS)), pale_case=chance.random() < 0.2)

    def _aim(self) -> None:
        def turn(axes: list[int], angle: float) -> NDArray[np.float64]:
            matrix, cos, sin = np.eye(3), math.cos(angle), math.sin(angle)
            matrix[np.ix_(axes, axes)] = [[cos, -sin], [sin, cos]]
            return matrix

        around, tilt, roll = (self.chance.uniform(0, most) for most in (6.3, math.radians(35), 6.3))
        rotation = turn([0, 1], roll) @ turn([1, 2], tilt) @ turn([0, 1], around)
        offset = np.array([0, 0, self.chance.uniform(280, 420) * MM]) - rotation @ (180, 400, 0)
        pose = np.column_stack([rotation[:, 0], rotation[:, 1], -rotation[:, 2], offset])
        corners = pose @ np.array([[x, y, 0, 1] for x in (0, 360) for y in (0, 800)]).T
        self.focus = 0.4 / (np.abs(corners[:2] / corners[2]).max(axis=1) / SIZE).max()
        lens = np.array([[self.focus, 0, SIZE[0] / 2], [0, self.focus, SIZE[1] / 2], [0, 0, 1]])
        self.camera = lens @ pose
        self.to_screen = np.linalg.inv(self.camera[:, [0, 1, 3]])

    def _furnish(self, desk: NDArray[np.int64], pale_case: bool) -> None:
        columns, rows = np.meshgrid(np.arange(SIZE[0]) + 0.5, np.arange(SIZE[1]) + 0.5)
        x, y, w = np.tensordot(self.to_screen, [columns, rows, np.ones_like(rows)], 1)
        x, y = x / w, y / w
        outside = np.maximum(np.abs(x - 180) - 180, np.abs(y - 400) - 400)[..., None]
        grain = 1 + 0.07 * np.sin(x / 9 + 3 * np.sin(y / 140)) + 0.05 * np.sin(x / 41 + y / 300)
        case = np.where((outside > 6) & pale_case, 215, 16)
        things = np.where(outside > 26, desk * grain[..., None], case) * self.light
        self.desk = things.astype(np.float32)
        lamp = complex(self.chance.uniform(-100, 460), self.chance.uniform(0, 800))
        glare = self.chance.uniform(10, 55) * np.exp(-(np.abs(x + 1j * y - lamp) ** 2) / 300**2)
        self.desk += np.where(outside < 26, glare[..., None], 0)
        self.glow = np.float32(self.chance.uniform(0.72, 0.92))
        self.shadowed = np.where(outside > 0, 0.55, 0.92).astype(np.float32)

    def backdrops(self, screenshot: bytes) -> tuple[Image.Image, Image.Image]:
        """All but the hand: in the light, and in its shadow."""
        screen = Image.open(io.BytesIO(screenshot)).convert("RGB")
        small = screen.resize((SCREEN[0] * 3 // 4, SCREEN[1] * 3 // 4), Image.Resampling.BOX)
        terms = np.diag([0.75, 0.75, 1]) @ self.to_screen
        terms = (terms / terms[2, 2]).flatten()[:8].tolist()
        seen = small.transform(SIZE, Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR)
        lit: Pixels = np.minimum(self.desk + np.asarray(seen) * self.glow, 255)
        return Image.fromarray(lit.astype("u1")), Image.fromarray(
            (lit * self.shadowed).astype("u1")
        )

    def _capsule(
        self, draw: ImageDraw.ImageDraw, limb: Limb, fill: Colour, scale: float = 1
    ) -> None:
        circles = []
        for place in (limb.start, limb.end):
            x, y, depth = self.camera @ (place.at.real, place.at.imag, place.height, 1)
            centre, radius = complex(x, y) / depth * scale, limb.radius * self.focus / depth * scale
            draw.circle((centre.real, centre.imag), radius, fill)
            circles.append((centre, radius))
        (a, near), (b, far) = circles
        across = (b - a) / max(abs(b - a), 1e-6) * 1j
        corners = (a + across * near, b + across * far, b - across * far, a - across * near)
        draw.polygon([(corner.real, corner.imag) for corner in corners], fill)

    def frame(
        self, backdrops: tuple[Image.Image, Image.Image], hand: Hand, time: float
    ) -> Image.Image:
        shadow = Image.new("L", (SIZE[0] // 6, SIZE[1] // 6))
        for limb in hand.limbs(time):
            start, end = (Place(it.at + self.sun * it.height, 0) for it in (limb.start, limb.end))
            self._capsule(
                ImageDraw.Draw(shadow), limb._replace(start=start, end=end), (255,), 1 / 6
            )
        shadow = shadow.filter(ImageFilter.BoxBlur(1.5)).resize(SIZE, Image.Resampling.BILINEAR)
        ground = Image.composite(backdrops[1], backdrops[0], shadow)
        # Two moments of the exposure, so that a quick hand blurs.
        moments = [time - 0.004, time + 0.004]
        if abs(hand.pad(moments[0]).at - hand.pad(moments[1]).at) < 2:
            moments = [time]
        halves = [ground.copy() for _ in moments]
        for half, moment in zip(halves, moments, strict=True):
            draw = ImageDraw.Draw(half)
            for limb in hand.limbs(moment):
                # Near the glass, the screen's own light tints it.
                tint = np.array([4, 8, 14]) * (limb.start.height < 15 * MM)
                for width, shade in ((1, 0.7), (0.86, 0.86), (0.6, 1)):
                    colour = self.colours[limb.part] * self.light * shade + tint
                    fill = tuple(min(255, int(channel)) for channel in colour)
                    self._capsule(draw, limb._replace(radius=limb.radius * width), fill)
        return Image.blend(halves[0], halves[1], 0.5) if halves[1:] else halves[0]


def film(footage: Footage, number: int, seed: int, video: Path, black: bool, crf: int = 27) -> str:
    """The exposure drifts, and the camera may sway. Returns the screen's corners.

    A `black` screen shows no edges, and its corners must be given. Its camera stands still and has
    a good lens.
    """
    chance = random.Random(100 * seed + number)
    studio, hand = Studio(number, chance), Hand([it.strokes[0] for it in footage.gestures], chance)
    sway, bend = (0, 0.0) if black else (3 * (number % 4 == 2), chance.uniform(0, 0.08))
    filters = [
        "format=yuv420p",
        f"lenscorrection=k1={bend:.3f}:k2=0:i=bilinear" if bend else "null",
        f"crop=iw-16:ih-12:8+{sway}*sin(1.3*t):6+{sway}*sin(0.9*t+1):exact=1",
        "gblur=sigma=0.7,noise=alls=4:allf=t",
    ]
    command = f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {SIZE[0]}x{SIZE[1]} -r {FPS} -i -"
    encoding = f"-vf {','.join(filters)} -c:v libx264 -preset superfast -crf {crf} -threads 1"
    times, shown, backdrops = [shot.time for shot in footage.shots], -1, None
    with subprocess.Popen(
        [*command.split(), *encoding.split(), video], stdin=subprocess.PIPE
    ) as out:
        assert out.stdin is not None
        for index in range(round(footage.duration * FPS)):
            time = index / FPS
            # A screen answers about two frames after the touch.
            showing = max(0, bisect.bisect(times, time - 0.04) - 1)
            if showing != shown or backdrops is None:
                shown, backdrops = showing, studio.backdrops(footage.shots[showing].image)
            exposure = 1 + 0.05 * math.sin(0.8 * time + number)
            levels = [min(255, round(level * exposure)) for level in range(256)]
            out.stdin.write(studio.frame(backdrops, hand, time).point(3 * levels).tobytes())
    if out.returncode:
        raise SystemExit(f"ffmpeg could not write {video}")
    x, y, depth = studio.camera @ np.array([[0, 360, 360, 0], [0, 0, 800, 800], [0] * 4, [1] * 4])
    return " ".join(f"{a - 8:.0f},{b - 6:.0f}" for a, b in zip(x / depth, y / depth, strict=True))
