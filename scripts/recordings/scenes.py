"""What the fingers do in each recording."""

import random

from .gestures import Gesture, Point, double_tap, drag, fling, press, two_fingers
from .stage import SCREEN, Stage

HOLDS = (0.03, 0.05, 0.08, 0.12, 0.2, 0.33, 0.55, 1.0, 2.0)
"""Seconds."""


def _at(x_percent: float, y_percent: float) -> Point:
    return complex(x_percent * SCREEN[0], y_percent * SCREEN[1]) / 100


def _tap(stage: Stage, selector: str, then: float = 0.6) -> None:
    stage.perform(press(stage.centre(selector)).noting(widget=selector), then=then)


def demo(stage: Stage) -> None:
    """Two oranges, gift wrap, pin Basil, fling, check out: "Total: NaN"."""
    _tap(stage, "#more", then=0.7)
    _tap(stage, "#more", then=0.7)
    stage.perform(press(stage.centre("#wrap i"), 0.09), then=0.7)
    stage.perform(press(_at(42, 52), 0.8), then=0.7)
    stage.perform(fling(_at(56, 80), _at(53, 55), 0.16), then=0.5)
    _tap(stage, "#checkout", then=1.3)


def one_fling(stage: Stage) -> None:
    stage.perform(fling(_at(50, 82), _at(50, 50), 0.18))


def errand(stage: Stage) -> None:
    """A short visit to the demo app: three taps and a drag."""
    _tap(stage, "#more", then=0.9)
    _tap(stage, "#wrap", then=0.9)
    stage.perform(drag(_at(50, 78), _at(48, 56), 0.5), then=0.9)
    _tap(stage, "#checkout")


def one_finger(stage: Stage) -> None:
    _tap(stage, "#more")
    stage.perform(*double_tap(stage.centre("#photo")))
    stage.perform(press(_at(50, 60), 0.7))
    stage.perform(drag(_at(60, 80), _at(62, 58), 0.5))
    stage.perform(fling(_at(40, 78), _at(42, 62), 0.16))
    stage.perform(press(_at(0.8, 60)).noting(edge=True))
    stage.perform(press(_at(50, 99.6)).noting(edge=True))


def photo(stage: Stage) -> None:
    stage.perform(drag(_at(50, 52), _at(60, 40), 0.5, hold=0.7))
    stage.perform(two_fingers(_at(55, 42), 35 - 45j, 0.6, zoom=1.7))
    stage.perform(two_fingers(_at(55, 42), 90, 0.7, degrees=70))


def fast_typing(stage: Stage) -> None:
    """Each key goes down before the last is up."""
    text = "neighbourly"
    keys = [
        press(stage.centre(f"#key-{key}"), 0.13).delayed(0.11 * n) for n, key in enumerate(text)
    ]
    stage.perform(*keys)
    stage.footage.notes["typed"] = [text]


def holds(stage: Stage) -> None:
    for n, seconds in enumerate(HOLDS):
        stage.perform(press(_at(22.3 + n % 3 * 27.1, 25.4 + n // 3 * 23.7), seconds), then=0.45)


def three_kinds(stage: Stage) -> None:
    stage.perform(press(_at(30.2, 30.1)), then=0.45)
    stage.perform(press(_at(70.4, 45.3), 0.6), then=0.45)
    stage.perform(fling(_at(45, 80), _at(55, 45), 0.25), then=0.45)


def rotation(stage: Stage) -> None:
    for _ in range(2):
        _tap(stage, "#more")
        _tap(stage, "#wrap")
        stage.rotate()
        stage.wait(0.7)
    _tap(stage, "#checkout")


def _two_settings(stage: Stage) -> None:
    for corner, size in stage.boxes("[data-do=toggle]")[1:5:3]:
        stage.perform(press(corner + size / 2))


def bubble(stage: Stage) -> None:
    """The reporter starts and stops the recorder with its floating button."""
    tap = press(stage.centre("#bubble")).noting(recorder=True)
    stage.perform(tap, then=0.9)
    _two_settings(stage)
    stage.perform(tap, then=0.25)


def shade(stage: Stage) -> None:
    """The reporter stops the recorder from the notification shade."""
    _two_settings(stage)
    stage.perform(drag(_at(55, 1), _at(57, 54), 0.35).noting(recorder=True))
    stage.perform(press(stage.centre("#stop")).noting(recorder=True), then=0.25)


def interrupted(stage: Stage) -> None:
    """Two taps and a scroll, then the app changes screen by itself."""
    _two_settings(stage)
    stage.perform(drag(_at(50, 75), _at(50, 45), 0.5), then=1.0)
    stage.happen("show('feed')")
    stage.wait(1.0)


def _random_scroll(stage: Stage, chance: random.Random) -> Gesture:
    start = _at(chance.uniform(25, 75), chance.uniform(62, 85))
    end = start + _at(chance.uniform(-6, 6), -chance.uniform(18, 36))
    if (
        stage.page.evaluate(f"stage.grab({start.real}, {start.imag})") > 500
        and chance.random() < 0.5
    ):
        start, end = end, start
    if chance.random() < 0.5:
        return fling(start, end, chance.uniform(0.17, 0.3))
    return drag(start, end, chance.uniform(0.35, 0.7))


def _random_press(stage: Stage, chance: random.Random) -> Gesture:
    feedback = chance.random() > 0.25 or not stage.boxes("[data-do=silent]")
    rows = stage.boxes(".row:not([data-do=silent])")
    long = feedback and bool(rows) and chance.random() < 0.12
    widgets = (
        rows
        if long
        else stage.boxes(".tap:not([data-do=silent])" if feedback else "[data-do=silent]")
    )
    corner, size = chance.choice(widgets)
    point = corner + complex(
        size.real * chance.uniform(0.2, 0.8), size.imag * chance.uniform(0.3, 0.7)
    )
    seconds = chance.uniform(0.6, 0.9) if long else chance.uniform(0.05, 0.14)
    box = [round(value, 1) for value in (corner.real, corner.imag, size.real, size.imag)]
    return press(point, seconds).noting(feedback=feedback, box_dp=box)


def browse(stage: Stage, seed: int, gestures: int) -> None:
    """Random taps and scrolls on the playground, with toasts and spinners between them."""
    chance = random.Random(seed)
    for _ in range(gestures):
        scrolls = not stage.boxes(".scrim") and chance.random() < 0.3
        choose = _random_scroll if scrolls else _random_press
        stage.perform(choose(stage, chance), then=chance.uniform(0.8, 1.4))
        if chance.random() < 0.15:
            stage.happen(chance.choice(["toast()", "spinner()"]))
            stage.wait(1.6)
