"""One bug on one of five phones → a video."""

import random
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from PIL import Image

from end_to_end.library import DOTS, ENCODING, TAKES
from end_to_end.reporter import MissedStep, Reporter
from end_to_end.scenario import APPS, LEAD_OUT
from recordings.browser import Page, open_page
from recordings.framing import Framing, Viewport
from recordings.stage import Footage, Stage
from recordings.takes import LEAD_IN
from recordings.video import Recording

from .bugs import BUGS, detour

PX_PER_DP = 1.5
PAUSE = 0.7


@dataclass(frozen=True)
class Phone:
    name: str
    size: tuple[int, int]
    """In dp."""
    conditions: tuple[str, ...]
    detours: int


PHONES = [
    Phone("plain", (360, 800), (), detours=0),
    Phone("small", (320, 568), (), detours=1),
    Phone("tall", (412, 916), ("gestures",), detours=2),
    Phone("dark", (392, 848), ("dark",), detours=1),
    Phone("large", (360, 740), ("large",), detours=1),
]


class _Stage(Stage):
    def __init__(self, page: Page, file: Path, query: str, fps: int, size: tuple[int, int]) -> None:
        self._size = size
        super().__init__(page, file, query, PX_PER_DP, fps)

    def _emulate(self) -> None:
        width, height = reversed(self._size) if self._landscape else self._size
        metrics = {"width": width, "height": height, "deviceScaleFactor": PX_PER_DP}
        self.page.call("Emulation.setDeviceMetricsOverride", **metrics, mobile=True)


@dataclass(frozen=True)
class Take:
    bug: str
    phone: Phone
    seed: int
    fps: int = 15

    @property
    def app(self) -> str:
        return self.bug.partition("_")[0]

    @property
    def name(self) -> str:
        return f"{self.bug}.{self.phone.name}.{self.seed}"

    def footage(self) -> Footage:
        fault = self.bug.partition("_")[2].replace("_", "-")
        query = {"keyboard": "", "clock": "9:41", "faults": fault}
        query |= dict.fromkeys(self.phone.conditions, "")
        file, chance = APPS / self.app / "index.html", random.Random(self.name)
        with open_page(PX_PER_DP) as page:
            stage = _Stage(page, file, urlencode(query), self.fps, self.phone.size)
            user = Reporter(stage, self.name, PAUSE)
            stage.wait(LEAD_IN)
            for way in chance.sample(range(2), self.phone.detours):
                detour(self.app, way, user, chance)
            BUGS[self.bug](user, chance)
            stage.wait(LEAD_OUT)
            return stage.finish()

    def video(self, folder: Path) -> Path:
        """Recorded once, and kept in `folder`."""
        video = folder / f"{self.name}.mp4"
        width, height = (round(side * PX_PER_DP) for side in self.phone.size)
        screen = Framing(Image.new("RGB", (width, height)), Viewport(0, 0, width, height))
        dot = DOTS[PHONES.index(self.phone) % len(DOTS)]
        for takes_left in reversed(range(TAKES)):
            if video.exists():
                break
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                try:
                    recording = Recording(video.name, self, dot, screen, encoding=ENCODING)
                    recording.write(Path(scratch)).rename(video)
                except MissedStep as missed:
                    if not takes_left:
                        raise MissedStep(f"cannot record {self.name}: {missed}") from None
        return video
