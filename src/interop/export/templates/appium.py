# Exported by reenact. Needs Python 3.10, `pip install pytest selenium` and a WebDriver server.
#
#   APPIUM_URL           the server (default http://127.0.0.1:4723)
#   APPIUM_CAPABILITIES  a JSON object (default: the only Android device)
#   START_URL            in a browser session, the page to begin on
#
# To use your own session, replace the `driver` fixture; Appium's Python client works too.
{{notes}}
from __future__ import annotations

import contextlib
import itertools
import json
import math
import os
import re
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar
from xml.etree import ElementTree

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.common.options import ArgOptions

APP: str | None = {{app}}
PATIENCE = 5.0  # seconds to wait for a label, a text or a crash


def test_{{name}}(phone: Phone) -> None:
{{steps}}

@pytest.fixture
def driver() -> Iterator[webdriver.Remote]:
    android = '{"platformName": "Android", "appium:automationName": "UiAutomator2"}'
    options = ArgOptions()
    for name, value in json.loads(os.environ.get("APPIUM_CAPABILITIES", android)).items():
        options.set_capability(name, value)
    server = os.environ.get("APPIUM_URL", "http://127.0.0.1:4723")
    session = webdriver.Remote(server, options=options)
    yield session
    session.quit()


@pytest.fixture
def phone(driver: webdriver.Remote) -> Phone:
    return Phone(driver)


class At(NamedTuple):
    """A place in percent of the screen, and when a moving finger is there."""

    x: float
    y: float
    ms: int = 0


class Widget(NamedTuple):
    """What a widget says, its id, and its edges in percent of the screen."""

    texts: list[str]
    id: str
    left: float
    top: float
    right: float
    bottom: float

    def spot(self, wanted: At | None) -> At:
        """`wanted` if it lies on this widget, or else the middle."""
        if wanted and self.left <= wanted.x <= self.right and self.top <= wanted.y <= self.bottom:
            return wanted
        return At((self.left + self.right) / 2, (self.top + self.bottom) / 2)


class Secret(str):
    """Text that pytest does not print when it explains a failure."""

    def __repr__(self) -> str:
        return "<secret>"

    def __add__(self, other: str) -> Secret:
        return Secret("".join((self, other)))

    def __radd__(self, other: str) -> Secret:
        return Secret("".join((other, self)))


def variable(name: str) -> Secret:
    if name not in os.environ:
        pytest.fail(f"set the environment variable {name}")
    return Secret(os.environ[name])


@contextlib.contextmanager
def discreetly() -> Iterator[None]:
    """Drops an error's message and frames, in which pytest could print a variable's value."""
    try:
        yield
    except Exception as error:
        raise WebDriverException(f"the server did not take it ({type(error).__name__})") from None


T = TypeVar("T")


def wait_for(look: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return found


def plain(text: str) -> str:
    return " ".join(text.split())


def position(path: list[At], ms: int) -> At:
    for a, b in itertools.pairwise(path):
        if ms <= b.ms:
            share = max(0, ms - a.ms) / max(1, b.ms - a.ms)
            return At(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share)
    return At(path[-1].x, path[-1].y)


PAGE_WIDGETS = """
return [...document.querySelectorAll('body, body *')]
  .filter(it => it.checkVisibility?.({visibilityProperty: true}) ?? it.offsetParent)
  .map(it => {
    const own = [...it.childNodes].filter(node => node.nodeType === 3).map(node => node.data);
    const value = it.type === 'password' ? '' : it.value;
    const texts = [own.join(''), it.innerText, it.getAttribute('aria-label'), it.placeholder, value];
    const {left, top, right, bottom} = it.getBoundingClientRect();
    return [texts.filter(text => typeof text === 'string'), it.id, left, top, right, bottom];
  });
"""
BROWSER_KEYS = {"enter": Keys.RETURN, "search": Keys.RETURN, "delete": Keys.BACKSPACE}
BROWSER_KEYS |= {"tab": Keys.TAB, "next": Keys.TAB, "escape": Keys.ESCAPE}


class Phone:
    """Plays the steps on an app through Appium, or on a page in a browser."""

    def __init__(self, driver: webdriver.Remote) -> None:
        self.driver = driver
        self.in_browser = bool(driver.capabilities.get("browserName"))
        platform = driver.capabilities.get("platformName", "").lower()
        self.on_android = not self.in_browser and platform == "android"
        self.may_skip = False
        if self.on_android:
            self.new_log()
        if self.in_browser and "START_URL" in os.environ:
            driver.get(os.environ["START_URL"])

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    @contextlib.contextmanager
    def optional(self) -> Iterator[None]:
        self.may_skip = True
        with contextlib.suppress(LookupError, WebDriverException):
            yield
        self.may_skip = False

    def size(self) -> list[float]:
        if self.in_browser:
            size = self.driver.execute_script("return [visualViewport.width, visualViewport.height]")
            return list(size)
        window = self.driver.get_window_rect()
        return [window["width"], window["height"]]

    def widgets(self) -> list[Widget]:
        rows: list[Any] = self.driver.execute_script(PAGE_WIDGETS) if self.in_browser else []
        for node in [] if self.in_browser else ElementTree.fromstring(self.driver.page_source).iter():
            edges = [int(number) for number in re.findall(r"-?\d+", node.get("bounds", ""))]
            if node.get("visible") == "true":  # iOS
                x, y, w, h = (int(node.get(name, "0")) for name in ("x", "y", "width", "height"))
                edges = [x, y, x + w, y + h]
            texts = [node.get(name, "") for name in ("text", "content-desc", "label", "value")]
            rows += [[texts, node.get("resource-id", ""), *edges]] if edges else []
        width, height = (side / 100 for side in self.size())
        return [
            Widget([*map(plain, texts)], name, x / width, y / height, right / width, low / height)
            for texts, name, x, y, right, low in rows
        ]

    def find(self, matches: Callable[[Widget], object], near: At | None) -> At | None:
        """The spot nearest to `near` on a widget that matches; without `near`, the innermost."""

        def look() -> list[At]:
            spots = (widget.spot(near) for widget in self.widgets() if matches(widget))
            return [spot for spot in spots if 0 <= spot.x < 100 and 0 <= spot.y < 100]

        spots = wait_for(look)[::-1]
        return min(spots, key=lambda spot: math.dist(spot, near or spot), default=None)

    def place(self, label: str | None, at: At | None, beside: bool) -> At:
        """With `beside`, the label gives only the row, as for a check box."""
        found = self.find(lambda widget: plain(label) in widget.texts, at) if label else at
        if not found and at and not self.may_skip:
            warnings.warn(f"nothing is labelled {label!r}; using the recorded place", stacklevel=3)
            return at
        if not found:
            raise LookupError(f"nothing is labelled {label!r}")
        return At(at.x, found.y) if beside and at else found

    def tap(
        self, label: str | None = None, at: At | None = None, ms: int = 60, beside: bool = False
    ) -> None:
        spot = self.place(label, at, beside)
        self.touch([spot, spot._replace(ms=ms)])

    long_press = tap

    def double_tap(self, label: str | None = None, at: At | None = None, beside: bool = False) -> None:
        x, y, _ = self.place(label, at, beside)
        self.touch([At(x, y, 0), At(x, y, 40)], [At(x, y, 110), At(x, y, 150)])

    def tap_id(self, pattern: str) -> None:
        spot = self.find(lambda widget: re.fullmatch(pattern, widget.id), None)
        if not spot:
            raise LookupError(f"no widget's id is like {pattern}")
        self.tap(at=spot)

    def touch(self, *paths: list[At]) -> None:
        """Plays one path for each finger. Drivers differ in how they fill a long move, so none is."""
        width, height = self.size()
        ends = {place.ms for path in paths for place in (path[0], path[-1])}
        ticks: list[dict[int, dict[str, Any]]] = []
        before = 0
        for now in sorted(ends | set(range(max(ends), 0, -16))):
            moves, buttons = {}, {}
            for finger, path in enumerate(paths):
                x, y, _ = spot = position(path, now)
                if now == path[0].ms or spot != position(path, max(before, now - 16)):
                    x, y = min(x * width / 100, width - 1), min(y * height / 100, height - 1)
                    moves[finger] = {"type": "pointerMove", "x": round(x), "y": round(y)}
                    moves[finger]["duration"] = min(now - before, 16)
                if now in (path[0].ms, path[-1].ms):
                    kind = "pointerDown" if now == path[0].ms else "pointerUp"
                    buttons[finger] = {"type": kind, "button": 0}
            if moves or buttons:
                rest = now - before - (16 if moves else 0)
                ticks += [{0: {"type": "pause", "duration": rest}}] if rest > 0 else []
                ticks += filter(None, (moves, buttons))
                before = now
        sources: list[dict[str, Any]] = [
            {
                "type": "pointer",
                "id": f"finger{finger}",
                "parameters": {"pointerType": "touch"},
                "actions": [tick.get(finger, {"type": "pause", "duration": 0}) for tick in ticks],
            }
            for finger in range(len(paths))
        ]
        if "chromedriverVersion" in self.driver.capabilities.get("chrome", {}):
            # chromedriver waits for each tick's last action, which would slow a fling to a drag.
            idle = [{"type": "keyUp", "value": "a"}] * (len(ticks) - 1)
            sources.append({"type": "key", "id": "keyboard", "actions": idle})
        self.driver.execute("actions", {"actions": sources})

    def send_keys(self, keys: str) -> None:
        keys = keys.replace("\n", Keys.RETURN)
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        source = {"type": "key", "id": "keyboard", "actions": strokes}
        self.driver.execute("actions", {"actions": [source]})

    def type_text(self, text: str) -> None:
        with discreetly():
            if self.in_browser:
                self.send_keys(text)
            elif self.on_android:
                self.driver.execute_script("mobile: type", {"text": text})
            else:
                self.driver.switch_to.active_element.send_keys(text)

    def press_key(self, name: str, android_code: int) -> None:
        if self.on_android:
            self.driver.execute_script("mobile: pressKey", {"keycode": android_code})
        elif name == "back":
            self.driver.back()
        elif name == "home" and not self.in_browser:
            self.driver.execute_script("mobile: pressButton", {"name": "home"})
        else:
            self.send_keys(BROWSER_KEYS[name])

    def hide_keyboard(self) -> None:
        if not self.in_browser and self.driver.execute_script("mobile: isKeyboardShown"):
            self.driver.execute_script("mobile: hideKeyboard")

    def rotate(self, orientation: str) -> None:
        self.driver.execute("setScreenOrientation", {"orientation": orientation.upper()})

    def app_command(self, command: str) -> None:
        if not self.in_browser:
            self.driver.execute_script(command, {"appId" if self.on_android else "bundleId": APP})

    def start_app(self) -> None:
        self.app_command("mobile: activateApp")

    def close_app(self) -> None:
        self.app_command("mobile: terminateApp")

    def restart_app(self) -> None:
        self.close_app()
        self.start_app()

    def open_link(self, url: str) -> None:
        app = {"package" if self.on_android else "bundleId": APP} if APP else {}
        with discreetly():
            if self.in_browser:
                self.driver.get(url)
            else:
                self.driver.execute_script("mobile: deepLink", {"url": url, **app})

    def is_showing(self, text: str) -> bool:
        return any(plain(text) in shown for widget in self.widgets() for shown in widget.texts)

    def shows(self, text: str) -> bool:
        return wait_for(lambda: self.is_showing(text))

    def lacks(self, text: str) -> bool:
        return wait_for(lambda: not self.is_showing(text))

    def new_log(self) -> str:
        entries = self.driver.execute("getLog", {"type": "logcat"})["value"]
        return "\n".join(entry["message"] for entry in entries)

    def crashed(self) -> bool:
        if not self.on_android:
            pytest.fail("only an Android app's crashes can be seen")
        app = re.escape(APP) if APP else r"[\w.]+"
        sign = rf"(AndroidRuntime: Process:|>>>|ANR in) {app}(?![\w.])"
        return bool(wait_for(lambda: re.search(sign, self.new_log())))

    def assert_no_crash(self) -> None:
        assert not (self.on_android and self.crashed())
