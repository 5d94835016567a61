"""Soft keyboards and number pads, drawn with Pillow. Sizes are dp."""

from dataclasses import dataclass
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from .gestures import Point

Box = tuple[float, float, float, float]
Page = list[list[str]]
BOTTOM = ["page", ",", " ", ".", "action"]
LETTERS: dict[str, Page] = {
    "qwerty": [[*"qwertyuiop"], [*"asdfghjkl"], ["shift", *"zxcvbnm", "delete"], BOTTOM],
    "azerty": [[*"azertyuiop"], [*"qsdfghjklm"], ["shift", *"wxcvbn'", "delete"], BOTTOM],
    "numbered": [
        [*"1234567890"], [*"qwertzuiop"], [*"asdfghjkl"], ["shift", *"yxcvbnm", "delete"], BOTTOM,
    ],
    "tablet": [
        [*"qwertyuiop", "delete"], [*"asdfghjkl", "action"], ["shift", *"zxcvbnm!?", "shift"],
        ["page", ",", " ", ".", "/"],
    ],
    "digits": [[*"123-"], [*"456,"], [*"789", "delete"], [*".0_", "action"]],
    "pin": [[*"123"], [*"456"], [*"789"], ["", "0", "delete"]],
}  # fmt: skip
SYMBOLS: Page = [[*"1234567890"], [*"@#$%&-+()"], ["shift", *"*\"':;!?", "delete"], BOTTOM]
WIDTHS = {" ": 5.0, "shift": 1.5, "delete": 1.5, "page": 1.5, "action": 1.5}
ICONS: dict[str, list[list[Point]]] = {
    "shift": [[-9j, 8, 4, 4 + 8j, -4 + 8j, -4, -8, -9j]],
    "delete": [
        [-11, -4 - 8j, 11 - 8j, 11 + 8j, -4 + 8j, -11], [-1 - 4j, 7 + 4j], [-1 + 4j, 7 - 4j],
    ],
    "enter": [[9 - 6j, 9 + 2j, -9 + 2j], [-4 - 3j, -9 + 2j, -4 + 7j]],
    "next": [[-9, 5], [-6j, 6, 6j], [9 - 7j, 9 + 7j]],
    "search": [[-2 - 2j + 6 * 1j ** (n / 4) for n in range(17)], [2 + 2j, 8 + 8j]],
}  # fmt: skip


@cache
def _font(name: str, pixels: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(name, pixels)


class Pen:
    """Draws in dp."""

    SCALE = 3

    def __init__(self, size: tuple[int, int], colour: str, font: str) -> None:
        self.image = Image.new("RGB", (size[0] * self.SCALE, size[1] * self.SCALE), colour)
        self._draw, self._font = ImageDraw.Draw(self.image), font

    def box(self, box: Box, colour: str, radius: float = 0) -> None:
        self._draw.rounded_rectangle([n * self.SCALE for n in box], radius * self.SCALE, colour)

    def text(self, at: Point, text: str, size: float, colour: str, anchor: str = "lm") -> None:
        place = (at.real * self.SCALE, at.imag * self.SCALE)
        self._draw.text(place, text, colour, _font(self._font, size * self.SCALE), anchor)

    def width(self, text: str, size: float) -> float:
        return _font(self._font, size * self.SCALE).getlength(text) / self.SCALE

    def icon(self, at: Point, name: str, colour: str) -> None:
        for line in ICONS[name]:
            points = [(at + point) * self.SCALE for point in line]
            self._draw.line([(p.real, p.imag) for p in points], colour, 2 * self.SCALE, "curve")


@dataclass
class Keyboard:
    """A keyboard whose keys end at `bottom`. Without `key_colour` they have no borders."""

    layout: str
    backdrop: str = "#eceff1"
    ink: str = "#263238"
    key_colour: str | None = None
    pitch: float = 52
    bottom: float = 752
    action: str = "enter"
    shifted: bool = False
    symbols: bool = False

    @property
    def is_pad(self) -> bool:
        return self.layout in ("digits", "pin")

    @property
    def top(self) -> float:
        return self.bottom - self.pitch * len(self._page())

    def _page(self) -> Page:
        return SYMBOLS if self.symbols else LETTERS[self.layout]

    def keys(self) -> list[tuple[str, Box]]:
        page, keys = self._page(), []
        widths = [[1.0 if self.is_pad else WIDTHS.get(key, 1.0) for key in row] for row in page]
        unit = (264 if self.layout == "pin" else 360) / max(map(sum, widths))
        for index, (row, shares) in enumerate(zip(page, widths, strict=True)):
            x, y = (360 - unit * sum(shares)) / 2, self.top + index * self.pitch
            for key, share in zip(row, shares, strict=True):
                keys.append((key, (x, y, x + unit * share, y + self.pitch)))
                x += unit * share
        return keys

    def place(self, key: str) -> Point | None:
        boxes = (box for name, box in self.keys() if name == key)
        return next((complex(b[0] + b[2], b[1] + b[3]) / 2 for b in boxes), None)

    def draw(self, pen: Pen, pressed: str | None, suggestions: list[str]) -> None:
        pen.box((0, self.top - (0 if self.is_pad else 42), 360, self.bottom), self.backdrop)
        for index, word in enumerate([] if self.is_pad else suggestions):
            pen.text(complex(60 + 120 * index, self.top - 21), word, 15, self.ink, "mm")
        for key, (left, top, right, bottom) in self.keys():
            at = complex(left + right, top + bottom) / 2
            if self.key_colour and key:
                pen.box((left + 2, top + 4, right - 2, bottom - 4), self.key_colour, 5)
            if key == "action":
                pen.box((at.real - 16, at.imag - 16, at.real + 16, at.imag + 16), "#2a9d8f", 16)
                pen.icon(at, self.action, "white")
            elif key in ICONS:
                pen.icon(at, key, self.ink)
            elif key == "page":
                pen.text(at, "ABC" if self.symbols else "?123", 12, self.ink, "mm")
            else:
                pen.text(at, self._face(key), 26 if self.is_pad else 20, self.ink, "mm")
        if pressed and len(pressed.strip()) == 1 and not self.is_pad:
            at = (self.place(pressed) or 0) - 1j * self.pitch
            pen.box((at.real - 20, at.imag - 28, at.real + 20, at.imag + 70), "#b0bec5", 4)
            pen.text(at, self._face(pressed), 30, "#102027", "mm")

    def _face(self, key: str) -> str:
        return key.upper() if self.shifted else key
