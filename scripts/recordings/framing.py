"""Puts the phone's screen into the video's picture, and maps points the same way."""

from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from .gestures import Point
from .stage import SCREEN


class Viewport(NamedTuple):
    """The screen's place in the picture; `turned` when it lies on its side, top to the right."""

    x: int
    y: int
    width: int
    height: int
    landscape: bool = False
    turned: bool = False

    @property
    def px_per_dp(self) -> float:
        return max(self.width, self.height) / max(SCREEN)

    def place(self, point: Point) -> Point:
        """dp on the screen → pixels of the picture."""
        scaled = point * self.px_per_dp
        return complex(self.x, self.y) + (self.width + scaled * 1j if self.turned else scaled)


@dataclass(frozen=True)
class Framing:
    backdrop: Image.Image
    upright: Viewport
    turns: bool = False
    """A landscape screen lies on its side instead of shrinking to fit."""
    corner_radius: int = 0

    def viewport(self, landscape: bool) -> Viewport:
        area = self.upright
        if not landscape or self.turns:
            return area._replace(landscape=landscape, turned=landscape)
        height = round(area.width**2 / area.height)
        return area._replace(y=area.y + (area.height - height) // 2, height=height, landscape=True)

    def compose(self, screen: Image.Image, viewport: Viewport) -> Image.Image:
        if viewport.turned:
            screen = screen.transpose(Image.Transpose.ROTATE_270)
        if screen.size == self.backdrop.size:
            return screen
        size = (viewport.width, viewport.height)
        mask = None
        if self.corner_radius:
            mask = Image.new("L", size)
            ImageDraw.Draw(mask).rounded_rectangle(
                (0, 0, size[0] - 1, size[1] - 1), self.corner_radius, 255
            )
        picture = self.backdrop.copy()
        picture.paste(screen.resize(size, Image.Resampling.BICUBIC), (viewport.x, viewport.y), mask)
        return picture


def full_screen(px_per_dp: float, turns: bool = False) -> Framing:
    width, height = (round(side * px_per_dp) for side in SCREEN)
    return Framing(Image.new("RGB", (width, height)), Viewport(0, 0, width, height), turns)


def black_bars() -> Framing:
    return Framing(Image.new("RGB", (1280, 720)), Viewport(478, 0, 324, 720))


def emulator_window() -> Framing:
    """A desktop with an editor, a task bar, and the emulator with its title bar and toolbar."""
    desktop = Image.new("RGB", (1280, 800), "#35597a")
    pen, font = ImageDraw.Draw(desktop), ImageFont.load_default(13)
    pen.rectangle((0, 768, 1280, 800), "#1c1f24")
    pen.text((1220, 777), "09:41", "#ddd", font)
    pen.rectangle((40, 60, 620, 640), "#2b2b2b")
    for line in range(28):
        colour = ("#cc7832", "#a9b7c6", "#6a8759")[line % 3]
        pen.text(
            (56 + line * 7 % 4 * 18, 72 + line * 20),
            f"val item{line} = cart.items[{line}]",
            colour,
            font,
        )
    pen.rectangle((699, 12, 1024, 760), "#dcdcdc")
    pen.text((710, 18), "Android Emulator - Pixel:5554", "#222", font)
    pen.rectangle((1034, 40, 1080, 520), "#f2f2f2")
    for button in range(10):
        pen.regular_polygon(
            (1057, 68 + button * 46, 10), (3, 32, 4)[button % 3], outline="#666", width=2
        )
    return Framing(desktop, Viewport(700, 40, 324, 720))


def device_frame() -> Framing:
    """A drawn phone with rounded corners on a pale ground."""
    picture = Image.new("RGB", (480, 920), "#e4e7ee")
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((428, 220, 438, 320), 3, "#55585e")
    pen.rounded_rectangle((46, 28, 433, 884), 42, "#141518", "#6d7077", 3)
    pen.rounded_rectangle((205, 42, 275, 47), 2, "#3a3c42")
    return Framing(picture, Viewport(60, 60, 360, 800), corner_radius=22)
