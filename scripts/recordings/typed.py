"""Recordings of typing into a drawn form, on several keyboards. No browser is needed.

The truth's `steps` are what a script should say, and `secret_gestures` the presses to keep secret.
"""

import io
import random
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace

from PIL import Image

from .drawn_keyboards import Keyboard, Pen
from .gestures import Gesture, Point, Stroke
from .indicators import Dot
from .stage import SCREEN, Footage, Shot
from .video import CHANGED_FRAMES_ONLY, DITHERED_GIF, Recording

LEFT, RIGHT = 24, 312
"""Where a field's text may lie, in dp."""


@dataclass(frozen=True)
class Theme:
    paper: str = "#fafafa"
    ink: str = "#202124"
    faint: str = "#80868b"
    caret: str | None = "#00897b"
    caret_width: float = 2
    font: str = "DejaVuSans.ttf"
    size: float = 16


DARK = Theme("#202124", "#f1f3f4", "#9aa0a6", "#8ab4f8")


@dataclass
class Field:
    """`mask` hides the text, but for the last letter if it `peeks`."""

    label: str
    hint: str = ""
    text: str = ""
    mask: str = ""
    peeks: bool = True
    align: str = "left"
    wraps: bool = False


class Form:
    """A phone that shows `fields`, and films what is done to them."""

    def __init__(self, take: "Take") -> None:
        self.footage = Footage(take.px_per_dp)
        self.fields = [replace(field) for field in take.fields]
        self.keyboard = take.keyboard and replace(take.keyboard)
        self.steps: list[str] = []
        self.secret_gestures: list[int] = []
        self._theme, self._random = take.theme, random.Random(take.seed)
        self._focus: int | None = None
        self._pressed: str | None = None
        self._menu = False
        self._list: list[str] = []
        self._edited = 0.0
        self._drawn = ""
        self.wait(0.4)

    @property
    def _field(self) -> Field:
        assert self._focus is not None
        return self.fields[self._focus]

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds * 50)):
            age = self.footage.duration - self._edited
            caret, peek = age % 1 < 0.5, age < 1.2
            state = (self.fields, self.keyboard, self._focus, self._pressed, self._menu, self._list)
            if self._drawn != (drawn := repr((state, caret, peek))):
                self._drawn = drawn
                self.footage.shots.append(
                    Shot(self.footage.duration, self._draw(caret, peek), False)
                )
            self.footage.duration += 0.02

    def _touch(self, *path: Point, seconds: float = 0.08) -> None:
        start = self.footage.duration
        points = list(path) if len(path) > 1 else [path[0]] * 2
        times = [start + seconds * n / (len(points) - 1) for n in range(len(points))]
        kind = "swipe" if len(path) > 1 else "tap" if seconds < 0.4 else "long_press"
        self.footage.gestures.append(Gesture(kind, kind, [Stroke(times, points)]))
        self.wait(seconds)

    def _edit(self, text: str, pause: float = 0) -> None:
        self._field.text, self._edited = text, self.footage.duration
        self.wait(pause or self._random.uniform(0.12, 0.3))

    def focus(self, index: int) -> None:
        self._touch(complex(250, 140 + 84 * index))
        self._focus, self._edited = index, self.footage.duration
        self.steps.append("tap")
        self.wait(0.7)

    def _press(self, key: str) -> None:
        at = self.keyboard.place(key) if self.keyboard else None
        assert at is not None
        if self._field.mask:
            self.secret_gestures.append(len(self.footage.gestures))
        self._pressed = key
        self._touch(at + complex(self._random.uniform(-7, 7), self._random.uniform(-9, 9)))
        self._pressed = None

    def keys(self, text: str, *steps: str, echo: bool = True) -> None:
        """Types on the screen; a backspace character deletes. `steps` are what that means."""
        assert self.keyboard
        for letter in text:
            key = "delete" if letter == "\b" else letter.lower()
            if self.keyboard.place(key) is None:
                self._press("page")
                self.keyboard.symbols ^= True
                self.wait(0.25)
            if letter.isupper():
                self._press("shift")
                self.keyboard.shifted = True
                self.wait(0.25)
            self._press(key)
            self.keyboard.shifted = False
            self._edit(_edited(self._field.text, letter) if echo else self._field.text)
        self.steps += steps

    def hardware(self, text: str, *steps: str) -> None:
        for letter in text:
            self._edit(_edited(self._field.text, letter), self._random.uniform(0.08, 0.22))
        self.steps += steps

    def glide(self, word: str) -> None:
        assert self.keyboard
        self._touch(*(self.keyboard.place(key) or 0 for key in word), seconds=0.18 * len(word))
        self._edit(self._field.text + word, 0.6)

    def pick(self, word: str) -> None:
        """Takes a suggestion in the place of the last word."""
        assert self.keyboard
        self._touch(complex(180, self.keyboard.top - 21))
        self._edit(self._field.text[: self._field.text.rfind(" ") + 1] + word, 0.6)

    def paste(self, text: str) -> None:
        assert self._focus is not None
        self._touch(complex(200, 140 + 84 * self._focus), seconds=0.7)
        self._menu = True
        self.wait(0.6)
        self._touch(complex(60, 100 + 84 * self._focus))
        self._menu = False
        self.steps.append(f"type {text}")
        self._edit(self._field.text + text, 1.1)

    def finish(self, key: str, on_screen: bool) -> None:
        """Next and Tab move on; Enter and Search add the text to a list."""
        assert self._focus is not None
        self.wait(0.4)
        if on_screen:
            self._press("action")
        if key in ("next", "tab"):
            self._focus += 1
        else:
            self._list.append(self._field.text)
        self.steps.append(f"key {key}")
        self._edit("", 0.7)

    def reveal(self) -> None:
        """Taps "show password", then somewhere else."""
        assert self._focus is not None
        self._touch(complex(336, 140 + 84 * self._focus))
        self._field.mask = ""
        self.steps.append("tap")
        self.wait(0.8)
        self.leave()

    def leave(self) -> None:
        self.wait(0.4)
        self._touch(310 + 52j)
        self._focus = None
        self.steps.append("tap")
        self.wait(0.6)

    def _draw(self, caret: bool, peek: bool) -> bytes:
        theme = self._theme
        pen = Pen(SCREEN, theme.paper, theme.font)
        pen.box((0, 0, 360, 80), "#3f51b5")
        pen.text(24 + 52j, "Account", 20, "white")
        pen.text(288 + 52j, "Save", 16, "white")
        for index, field in enumerate(self.fields):
            focused = index == self._focus
            self._draw_field(pen, field, 140 + 84 * index, focused and caret, focused and peek)
        for index, item in enumerate(self._list):
            pen.text(complex(LEFT, 400 + 30 * index), item, 15, theme.ink)
        if self._menu and self._focus is not None:
            y = 100 + 84 * self._focus
            pen.box((20, y - 20, 100, y + 20), "#dadce0", 4)
            pen.text(complex(60, y), "Paste", 15, "#202124", "mm")
        if self.keyboard and self._focus is not None:
            word = "" if self._field.mask else self._field.text.rsplit(" ")[-1]
            self.keyboard.draw(pen, self._pressed, [word + end for end in ("", "s", "ed") if word])
        pen.box((0, 752, 360, 800), "black")
        width, height = (round(side * self.footage.px_per_dp) for side in SCREEN)
        image = io.BytesIO()
        pen.image.resize((width, height), Image.Resampling.BOX).save(image, "BMP")
        return image.getvalue()

    def _draw_field(self, pen: Pen, field: Field, y: float, caret: bool, peek: bool) -> None:
        theme, text = self._theme, field.text
        if field.mask and text:
            text = field.mask * (len(text) - 1) + (text[-1] if peek and field.peeks else field.mask)
        lines = (textwrap.wrap(text, 28) if field.wraps else []) or [text]
        lines[-1] += text[len(text.rstrip()) :] if field.wraps else ""
        for index, line in enumerate(lines):
            width, middle = pen.width(line, theme.size), y + 1.3 * theme.size * index
            slack = RIGHT - LEFT - width
            x = LEFT + min(slack, slack * {"left": 0, "centre": 0.5, "right": 1}[field.align])
            pen.text(complex(x, middle), line, theme.size, theme.ink)
        if not text:
            pen.text(complex(x, y), field.hint, theme.size, theme.faint)
        pen.box((0, y - 16, LEFT - 1, y + 16), theme.paper)
        if caret and theme.caret:
            half = 0.6 * theme.size
            box = (x + width, middle - half, x + width + theme.caret_width - 0.3, middle + half)
            pen.box(box, theme.caret)
        pen.text(complex(LEFT, y - 26), field.label, 12, theme.faint)
        pen.box((LEFT - 4, middle + 18, 348, middle + 19), theme.faint)


def _edited(text: str, letter: str) -> str:
    return text[:-1] if letter == "\b" else text + letter


@dataclass(frozen=True)
class Take:
    play: Callable[[Form], None]
    fields: list[Field]
    keyboard: Keyboard | None = None
    theme: Theme = Theme()
    px_per_dp: float = 1.25
    seed: int = 1
    fps: int = 25

    def footage(self) -> Footage:
        form = Form(self)
        self.play(form)
        form.wait(0.6)
        typed = [step[5:] for step in form.steps if step.startswith("type ") and "${" not in step]
        notes = {"steps": form.steps, "typed": typed, "secret_gestures": form.secret_gestures}
        return replace(form.footage, notes=notes)


def _soft(form: Form) -> None:
    form.focus(0)
    form.keys("Ilx\bl at 10", "type Ill at 10")
    form.finish("next", on_screen=True)
    form.keys("a&b")
    form.keys(";", "type a&b;", echo=False)


def _words(form: Form) -> None:
    form.focus(0)
    form.glide("water")
    form.keys(" pl")
    form.pick("plants")
    form.steps.append("type water plants")
    form.finish("search", on_screen=True)
    form.focus(1)
    form.paste("https://example.com/a")
    form.leave()


def _hardware(form: Form) -> None:
    form.focus(0)
    form.hardware("\b\b\bLee, Jr.", *["key delete"] * 3, "type Lee, Jr.")
    form.finish("tab", on_screen=False)
    form.hardware("Buy 2 eggs ", "type Buy 2 eggs ")
    form.finish("enter", on_screen=False)
    form.hardware("ok")
    form.steps.append("type ok")
    form.leave()


def _long(form: Form) -> None:
    texts = ["the quick brown fox jumps over the lazy dog again", "Centred title", "1250"]
    for index, text in enumerate(
        [*texts, "A note that is long enough to wrap round twice or more, really"]
    ):
        form.focus(index)
        form.hardware(text, f"type {text}")
    form.leave()


def _password(form: Form) -> None:
    for index, (text, name) in enumerate([("mole", ""), ("mole", ""), ("vole", "_2")]):
        form.focus(index)
        form.keys(text, f"type ${{PASSWORD{name}}}")
    form.wait(0.4)
    form.reveal()


def _unlabelled(form: Form) -> None:
    for index, name in enumerate(["SECRET", "SECRET_2"]):
        form.focus(index)
        form.hardware("tr0ub4dor", f"type ${{{name}}}")
    form.leave()


def _digits(*steps: str) -> Callable[[Form], None]:
    def play(form: Form) -> None:
        form.focus(0)
        form.keys("4071", *steps)
        form.leave()

    return play


def _takes() -> dict[str, Take]:
    two = [Field("Name", "Your name"), Field("Note")]
    passwords = [Field(label, mask="•") for label in ("Password", "Repeat", "Old password")]
    unlabelled = [Field("Code", mask="•", peeks=False), Field("Key", mask="*", peeks=False)]
    long = [Field("Line"), Field("Title", align="centre"), Field("Sum", align="right")]
    pad = Keyboard("pin", "#fafafa", pitch=72)
    return {
        "soft": Take(_soft, two, Keyboard("qwerty", action="next")),
        "words": Take(_words, two, Keyboard("azerty", action="search")),
        "hardware": Take(_hardware, [Field("Name", text="Ann Roe"), Field("Task", "What next?")]),
        "long": Take(_long, [*long, Field("Note", wraps=True)]),
        "password": Take(_password, passwords, Keyboard("numbered", key_colour="white", pitch=46)),
        "unlabelled": Take(_unlabelled, unlabelled),
        "number_pad": Take(_digits("type 4071"), [Field("Amount")], Keyboard("digits")),
        "dialler": Take(_digits(*["tap"] * 4), [Field("Number", align="centre")], pad),
        "pin_pad": Take(_digits("type ${SECRET}"), [Field("Unlock", mask="●", peeks=False)], pad),
    }


def typing(_seed: int) -> list[Recording]:
    """One small video of each kind, for testdata/videos/typing."""
    return [
        Recording(f"{name}.mp4", take, Dot("flat"), encoding=CHANGED_FRAMES_ONLY)
        for name, take in _takes().items()
    ]


def typing_varied(seed: int) -> list[Recording]:
    """Each kind three times more, in random themes, fonts, sizes, keyboards and encodings."""
    choose, recordings = random.Random(seed).choice, []
    fonts = ["DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSansMono.ttf", "DejaVuSans-Bold.ttf"]
    for name, take in _takes().items():
        for number in range(3):
            theme = choose([Theme(), DARK, Theme(caret="#202124", caret_width=1)])
            theme = replace(theme, font=choose(fonts), size=choose([13, 15, 16]))
            keyboard = take.keyboard
            if keyboard and not keyboard.is_pad:
                layout = choose(["qwerty", "azerty", "numbered", "tablet"])
                keyboard = replace(keyboard, layout=layout, pitch=choose([44, 50, 58]))
                if theme.paper == DARK.paper:
                    keyboard = replace(
                        keyboard, backdrop="#292e32", ink="white", key_colour="#474c50"
                    )
            new = replace(take, theme=theme, keyboard=keyboard, seed=seed + number)
            new = replace(new, px_per_dp=choose([1, 1.25, 2]))
            suffix, fps, encoding = choose(
                [("mp4", 25, CHANGED_FRAMES_ONLY)] * 2
                + [
                    ("mp4", 15, CHANGED_FRAMES_ONLY.replace("crf 25", "crf 31")),
                    ("gif", 12, DITHERED_GIF),
                ]
            )
            recordings.append(
                Recording(f"{name}-{number}.{suffix}", new, Dot("flat"), None, fps, encoding)
            )
    return recordings
