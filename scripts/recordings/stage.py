"""Plays gestures on a page and films it frame by frame, so that load cannot disturb the timing.

The page's clock is stepped (pages/clock.js). Chromium's scrolling cannot be, so a swipe on a list
is first performed in real time, unfilmed. The list is then wound back and moved frame by frame
over the distance, and for as long, as it really scrolled.
"""

import base64
import json
import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .browser import Page
from .gestures import Gesture, Point, Stroke

ROOT = Path(__file__).resolve().parents[2]
APP = ROOT / "testdata/app/index.html"
PAGES = Path(__file__).resolve().parent / "pages"
SCREEN = (360, 800)
"""The upright phone, in dp."""
SCROLL_SLOP = 15
"""dp that a finger travels before Chromium starts to scroll."""


class Shot(NamedTuple):
    """The screen from `time` until the next shot."""

    time: float
    image: bytes
    landscape: bool


@dataclass
class Footage:
    """What the screen showed, without any indicator, and what the fingers did."""

    px_per_dp: float
    duration: float = 0
    shots: list[Shot] = field(default_factory=list)
    gestures: list[Gesture] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)
    """Further fields for the truth file."""


class Touch(NamedTuple):
    time: float
    finger: int
    phase: str
    point: Point


def _touches(strokes: list[Stroke]) -> list[Touch]:
    touches = []
    for finger, stroke in enumerate(strokes):
        times, points = stroke.times, stroke.points
        touches.append(Touch(times[0], finger, "touchStart", points[0]))
        for at, point, previous in zip(times[1:], points[1:], points, strict=False):
            if point != previous:
                touches.append(Touch(at, finger, "touchMove", point))
        touches.append(Touch(times[-1], finger, "touchEnd", points[-1]))
    return sorted(touches, key=lambda touch: touch.time)


def _event(touch: Touch) -> dict[str, Any]:
    point = {"id": touch.finger, "x": touch.point.real, "y": touch.point.imag}
    return {"type": touch.phase, "touchPoints": [point]}


def _scroll_curve(stroke: Stroke, distance: float, coast: float) -> Callable[[float], float]:
    """Time → dp scrolled: with the finger, then slowing from its speed to rest in `coast` s."""
    lift = stroke.times[-1]

    def dragged(at: float) -> float:
        travel = (stroke.points[0] - stroke.at(at)).imag
        return math.copysign(min(max(0, abs(travel) - SCROLL_SLOP), abs(distance)), travel)

    left = distance - dragged(lift)
    power = max(1.0, abs(stroke.release_velocity().imag) * coast / max(1.0, abs(left)))
    return lambda at: dragged(at) + left * (1 - max(0.0, 1 - max(0.0, at - lift) / coast) ** power)


class Stage:
    """A phone showing `page_file`. Time passes only in `wait` and `perform`."""

    def __init__(self, page: Page, page_file: Path, query: str, px_per_dp: float, fps: int) -> None:
        self.page = page
        self.footage = Footage(px_per_dp)
        self._fps = fps
        self._frame = 0
        self._landscape = False
        self._changed = True
        preload = (PAGES / "clock.js").read_text()
        if page_file != APP:
            preload += re.findall(r'<script id="touch">(.*?)</script>', APP.read_text(), re.DOTALL)[
                0
            ]
            preload += ";window.onTouch = onTouch;"
        page.call("Page.enable")
        page.call("Page.addScriptToEvaluateOnNewDocument", source=preload)
        page.call("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=10)
        self._emulate()
        page.call("Page.navigate", url=f"{page_file.as_uri()}?{query}")
        while not page.evaluate("document.readyState === 'complete' && 'appState' in window"):
            time.sleep(0.05)
        page.call("Animation.setPlaybackRate", playbackRate=0)

    @property
    def now(self) -> float:
        """The time of the next frame."""
        return self._frame / self._fps

    def boxes(self, selector: str, text: str = "") -> list[tuple[Point, Point]]:
        """Corner and size of each widget that matches, holds `text` and can be touched."""
        found = self.page.evaluate(f"stage.boxes(...{json.dumps([selector, text])})")
        return [(complex(x, y), complex(width, height)) for x, y, width, height in found]

    def centre(self, selector: str) -> Point:
        corner, size = self.boxes(selector)[0]
        return corner + size / 2

    def wait(self, seconds: float) -> None:
        end = self.now + seconds
        while self.now < end:
            self._film()

    def perform(self, *gestures: Gesture, then: float = 0.6, scrolls: bool = True) -> None:
        """Plays gestures timed from now, which may overlap, and waits `then` seconds.

        Without `scrolls`, a swipe on a list is one that the page's own code answers.
        """
        # Real touches fall between frames; the golden ratio spreads them evenly there.
        start = self.now + (0.3 + 0.618 * len(self.footage.gestures)) % 1 / self._fps
        timed = [gesture.delayed(start) for gesture in gestures]
        down = timed[0].strokes[0].points[0]
        top = self.page.evaluate(f"stage.grab({down.real}, {down.imag})")
        if scrolls and timed[0].kind == "swipe" and top is not None:
            timed = [self._scroll(timed[0], top)]
        else:
            for touch in _touches([stroke for gesture in timed for stroke in gesture.strokes]):
                self.wait(touch.time - self.now)
                self._step(touch.time)
                self._dispatch(touch)
        self.footage.gestures += timed
        self.wait(then)

    def happen(self, script: str) -> None:
        """Changes the screen without a touch."""
        self.footage.notes.setdefault("untouched_changes", []).append(round(self.now, 4))
        self._step(self.now)
        self.page.evaluate(script)
        self._changed = True

    def rotate(self) -> None:
        self._landscape = not self._landscape
        self._emulate()
        self.page.evaluate("stage.nextFrame().then(stage.nextFrame)")
        self._changed = True

    def finish(self) -> Footage:
        self.footage.duration = self.now
        self.footage.notes["state"] = self.page.evaluate("appState")
        return self.footage

    def _emulate(self) -> None:
        width, height = reversed(SCREEN) if self._landscape else SCREEN
        scale = self.footage.px_per_dp
        self.page.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=scale,
            mobile=True,
        )

    def _dispatch(self, touch: Touch) -> None:
        self.page.call("Input.dispatchTouchEvent", **_event(touch))
        if touch.phase == "touchEnd":
            # The click follows in a task of its own.
            self.page.evaluate("stage.nextFrame()")
        self._changed = True

    def _step(self, to: float) -> None:
        self._changed |= self.page.evaluate(f"stage.step({to * 1000})")

    def _film(self) -> None:
        self._step(self.now)
        if self._changed:
            shot = self.page.call("Page.captureScreenshot", format="png", optimizeForSpeed=True)
            self.footage.shots.append(
                Shot(self.now, base64.b64decode(shot["data"]), self._landscape)
            )
        self._changed = False
        self._frame += 1

    def _scroll(self, gesture: Gesture, top: float) -> Gesture:
        self.wait(gesture.start - self.now)
        *touches, lift = _touches(gesture.strokes)
        epoch = time.time() - gesture.start
        for touch in [*touches, lift]:
            time.sleep(max(0, epoch + touch.time - time.time()))
            dispatch = self.page.call if touch is lift else self.page.send
            dispatch("Input.dispatchTouchEvent", **_event(touch), timestamp=epoch + touch.time)
        lifted = time.time()
        bottom, stopped = self.page.evaluate("stage.rest()")
        coast = max(1 / self._fps, stopped - lifted if gesture.name == "fling" else 0)
        scrolled = _scroll_curve(gesture.strokes[0], bottom - top, coast)
        while self.now < gesture.end + coast + 1 / self._fps:
            self.page.evaluate(f"stage.scroll({top + scrolled(self.now)})")
            self._changed = True
            self._film()
        return gesture.noting(
            scrolled_dp=round(bottom - top, 1), scroll_end=round(gesture.end + coast, 4)
        )
