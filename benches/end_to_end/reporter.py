"""The person who makes a recording: finds widgets by what they show, and touches them loosely."""

import json
import random
from collections.abc import Iterator
from contextlib import contextmanager

from recordings.gestures import Gesture, Point, double_tap, drag, fling, press, two_fingers
from recordings.stage import Stage

KEY_GAP = 0.13
"""Seconds from one key's lift to the next key's press."""
KEYBOARD_OPENS = 0.3
KEY_NAMES = {"\b": "delete", "\n": "enter"}
LONG_PRESS = 0.8


class MissedStep(Exception):
    """The app did not take a step as it was meant, so the recording would be worthless."""


class Reporter:
    """Each public method is one step, or says how many it is, and is followed by `pause` s."""

    def __init__(self, stage: Stage, seed: str, pause: float) -> None:
        self.steps: list[str] = []
        self._stage = stage
        self._pause = pause
        self._chance = random.Random(seed)

    def tap(self, selector: str, text: str = "", acts: bool = True) -> None:
        """Without `acts`, the app notes nothing: the tap only opens a dialog or a keyboard."""
        with self._step(f"tap {selector} {text}", acts):
            self._perform(press(self._find(selector, text), self._chance.uniform(0.06, 0.12)))

    def double_tap(self, selector: str, text: str = "", aside: Point | None = None) -> None:
        """`aside` names the place, in dp from the widget's centre."""
        with self._step(f"double_tap {selector} {text}"):
            aimed = self._find(selector, text)
            self._perform(*double_tap(self._stage.centre(selector) + aside if aside else aimed))

    def long_press(self, selector: str, text: str = "") -> None:
        with self._step(f"long_press {selector} {text}"):
            self._perform(press(self._find(selector, text), LONG_PRESS))

    def drag(self, selector: str, text: str, onto: str) -> None:
        """Picks a row up with a long press, and drops it on the row that says `onto`."""
        with self._step(f"drag {text} onto {onto}"):
            start, (corner, size) = self._find(selector, text), self._box(selector, onto)
            end = complex(start.real + 6, (corner + size / 2).imag)
            self._perform(drag(start, end, 0.7, hold=LONG_PRESS), scrolls=False)

    def swipe(self, selector: str, by: Point, text: str = "", flings: bool = False) -> None:
        """A stroke of `by` dp across the widget's middle, which the app's own code answers."""
        with self._step(f"{'fling' if flings else 'swipe'} {selector} {text}"):
            corner, size = self._box(selector, text)
            start = corner + size / 2 - by / 2
            stroke = fling(start, start + by, 0.2) if flings else drag(start, start + by, 0.45)
            self._perform(stroke, scrolls=False)

    def slide(self, handle: str, track: str, to: float) -> None:
        """Moves a slider's handle to the fraction `to` of its track."""
        with self._step(f"swipe {handle}"):
            start, (corner, size) = self._stage.centre(handle), self._box(track)
            end = complex(corner.real + size.real * to, start.imag + 3)
            self._perform(drag(start, end, 0.5), scrolls=False)
            if abs(self._stage.centre(handle) - end) > 10:
                raise MissedStep("the slider's handle did not follow the finger")

    def scroll(self, down: float, flings: bool = False) -> None:
        """Moves the finger `down` dp against the list's direction."""
        with self._step("fling list" if flings else "swipe list", acts=False):
            start = self._size() * 0.5 + complex(self._chance.uniform(-40, 20), down / 2)
            end = start + complex(self._chance.uniform(-12, 12), -down)
            self._perform(fling(start, end, 0.17) if flings else drag(start, end, 0.5))

    def pinch(self, selector: str, zoom: float) -> None:
        with self._step(f"pinch {selector} {zoom}"):
            arm = (30 - 36j) / min(zoom, 1)
            fingers = two_fingers(self._stage.centre(selector), arm, 0.55, zoom=zoom)
            self._perform(fingers, scrolls=False)

    def type(self, text: str) -> None:
        r"""Types on the soft keyboard; \b is Delete, and \n is Enter and a further step."""
        self._stage.wait(KEYBOARD_OPENS)
        with self._step(f"type {text!r}", acts=False):
            for letter in text.removesuffix("\n"):
                if letter.isupper():
                    self._key("shift")
                self._key(KEY_NAMES.get(letter, letter.lower()))
            self._stage.wait(self._pause - KEY_GAP)
        if text.endswith("\n"):
            self.tap("[data-key=enter]")

    def fill(self, selector: str, text: str) -> None:
        """Taps a field, then types."""
        self.tap(selector, acts=False)
        self.type(text)

    def back(self) -> None:
        """By the navigation bar's button, or from the screen's edge where there is none."""
        with self._step("back"):
            if self._stage.boxes("#sys-back"):
                self._perform(press(self._stage.centre("#sys-back")))
            else:
                edge = complex(self._size().real - 5, self._size().imag * 0.6)
                self._perform(fling(edge, edge - 110 + 8j, 0.22), scrolls=False)

    def answer(self, label: str) -> None:
        """Answers a permission dialog."""
        self.tap(".sys-permission button", label)

    def rotate(self, acts: bool = False) -> None:
        with self._step("rotate", acts):
            self._stage.rotate()
            self._stage.wait(self._pause)

    def texts(self, selector: str) -> list[str]:
        """No step: what each widget says that matches and can be reached."""
        found: list[str] = self._stage.page.evaluate(
            f"stage.reachable({json.dumps(selector)}).map(each => each.textContent)"
        )
        return found

    def pick(self, selector: str, chance: random.Random) -> str | None:
        """No step: a selector for just one of those widgets, which holds until the next pick."""
        if not (count := len(self.texts(selector))):
            return None
        self._stage.page.evaluate(f"stage.pick({json.dumps(selector)}, {chance.randrange(count)})")
        return "[data-picked]"

    def was_asked(self) -> bool:
        """No step: whether a permission dialog has been answered."""
        return "permission" in json.loads(self._state())

    def share_along(self, handle: str, track: str) -> float:
        """No step: the fraction of its track at which a slider's handle is."""
        corner, size = self._box(track)
        return (self._stage.centre(handle) - corner).real / size.real

    @contextmanager
    def _step(self, name: str, acts: bool = True) -> Iterator[None]:
        before = self._state()
        self.steps.append(name.strip())
        yield
        if (self._state() != before) != acts:
            raise MissedStep(f"after `{name}` the app's state is {self._state()}")

    def _state(self) -> str:
        return json.dumps(self._stage.page.evaluate("appState"))

    def _perform(self, *gestures: Gesture, scrolls: bool = True) -> None:
        self._stage.perform(*gestures, then=self._pause, scrolls=scrolls)

    def _key(self, name: str) -> None:
        key = press(self._find(f'[data-key="{name}"]'), self._chance.uniform(0.06, 0.09))
        self._stage.perform(key, then=KEY_GAP)

    def _size(self) -> Point:
        return complex(*self._stage.page.evaluate("[innerWidth, innerHeight]"))

    def _box(self, selector: str, text: str = "") -> tuple[Point, Point]:
        boxes = self._stage.boxes(selector, text)
        if not boxes:
            raise MissedStep(f"`{selector}` with {text!r} is out of reach after {self.steps}")
        return boxes[0]

    def _find(self, selector: str, text: str = "") -> Point:
        """A point in the widget's middle part, and within 40 dp of its centre."""
        corner, size = self._box(selector, text)
        across, down = (min(40, side * 0.18) for side in (size.real, size.imag))
        aim = complex(self._chance.uniform(-across, across), self._chance.uniform(-down, down))
        return corner + size / 2 + aim
