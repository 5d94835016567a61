"""Films a scene, or reuses the footage of an earlier run."""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .browser import open_page
from .stage import APP, PAGES, ROOT, Footage, Stage

CACHE = ROOT / "target/footage"
LEAD_IN = 0.6
"""Seconds of still screen before the first touch."""


@dataclass(frozen=True)
class Take:
    """A scene on the demo app or, given a query, on the playground."""

    scene: Callable[..., None]
    playground: str | None = None
    arguments: tuple[int, ...] = ()
    px_per_dp: float = 1
    fps: int = 30

    def footage(self) -> Footage:
        cached = CACHE / f"{self.scene.__name__}-{self._fingerprint()}.pickle"
        if not cached.exists():
            footage = self._film()
            CACHE.mkdir(parents=True, exist_ok=True)
            cached.write_bytes(pickle.dumps(footage))
        loaded: Footage = pickle.loads(cached.read_bytes())
        return loaded

    def _film(self) -> Footage:
        page_file = APP if self.playground is None else PAGES / "playground.html"
        with open_page(self.px_per_dp) as page:
            stage = Stage(page, page_file, self.playground or "", self.px_per_dp, self.fps)
            stage.wait(LEAD_IN)
            self.scene(stage, *self.arguments)
            return stage.finish()

    def _fingerprint(self) -> str:
        code = [inspect.getfile(self.scene), inspect.getfile(Stage), PAGES.parent / "gestures.py"]
        digest = hashlib.sha256(
            repr((self.playground, self.arguments, self.px_per_dp, self.fps)).encode()
        )
        for source in [APP, *sorted(PAGES.iterdir()), *map(Path, map(str, code))]:
            digest.update(source.read_bytes())
        return digest.hexdigest()[:16]
