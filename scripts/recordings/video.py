"""Footage + indicator + framing → a video file and its truth file."""

import bisect
import io
import json
import math
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from PIL import Image

from . import truth
from .framing import Framing, full_screen
from .indicators import Indicator, draw
from .stage import Footage

FFMPEG = ["ffmpeg", "-v", "error", "-y"]
H264 = "-c:v libx264 -preset veryfast -bf 0 -g 600 -crf 25 -pix_fmt yuv420p -movflags +faststart"
CHANGED_FRAMES_ONLY = f"-vf mpdecimate=hi=0:lo=0:frac=0 -fps_mode vfr {H264}"
"""Like Android's screenrecord: a still screen yields no frames."""
DITHERED_GIF = "-vf split[a][b];[a]palettegen=64[p];[b][p]paletteuse=dither=bayer:bayer_scale=2"


class Filmable(Protocol):
    @property
    def fps(self) -> int: ...

    def footage(self) -> Footage: ...


@dataclass(frozen=True)
class Recording:
    """One video to make. Without `framing` the screen fills the picture."""

    name: str
    take: Filmable
    indicator: Indicator | None
    framing: Framing | None = None
    fps: int | None = None
    """Defaults to the take's."""
    encoding: str = H264
    at_least: float = 0
    """Seconds to fill by repeating the clip."""

    def write(self, folder: Path) -> Path:
        video, footage = folder / self.name, self.take.footage()
        framing = self.framing or full_screen(footage.px_per_dp)
        fps = self.fps or self.take.fps
        _encode(
            _frames(footage, self.indicator, framing, fps),
            framing.backdrop.size,
            fps,
            self.encoding,
            video,
        )
        facts = self.indicator.truth() if self.indicator else {"indicator": "hidden"}
        facts |= {"duration": _duration(video), "fps": fps} | truth.describe(footage, framing)
        if self.at_least:
            times = math.ceil(self.at_least / facts["duration"])
            _repeat(video, times)
            facts = truth.repeated(facts, times)
        (folder / f"{self.name}.truth.json").write_text(_one_item_a_line(facts))
        return video


def _one_item_a_line(facts: Mapping[str, object]) -> str:
    def text(key: str, value: object) -> str:
        if key in ("gestures", "viewports") and isinstance(value, list):
            return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"
        return json.dumps(value)

    return (
        "{\n"
        + ",\n".join(f'  "{key}": {text(key, value)}' for key, value in facts.items())
        + "\n}\n"
    )


@lru_cache(maxsize=1)
def _decode(image: bytes) -> Image.Image:
    return Image.open(io.BytesIO(image)).convert("RGB")


def _frames(
    footage: Footage, indicator: Indicator | None, framing: Framing, fps: int
) -> Iterator[bytes]:
    drawn, pixels = None, b""
    for number in range(round(footage.duration * fps)):
        time = number / fps
        shot = footage.shots[
            bisect.bisect(footage.shots, time + 1e-6, key=lambda shot: shot.time) - 1
        ]
        marks = list(indicator.marks(footage.gestures, time)) if indicator else []
        if (shot, marks) != drawn:
            drawn, screen = (shot, marks), _decode(shot.image).copy()
            if indicator:
                for mark in marks:
                    draw(screen, indicator, mark, footage.px_per_dp)
            pixels = framing.compose(screen, framing.viewport(shot.landscape)).tobytes()
        yield pixels


def _encode(
    frames: Iterator[bytes], size: tuple[int, int], fps: int, encoding: str, video: Path
) -> None:
    source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {fps} -i -"
    with subprocess.Popen(
        [*FFMPEG, *source.split(), *encoding.split(), video], stdin=subprocess.PIPE
    ) as ffmpeg:
        assert ffmpeg.stdin is not None
        ffmpeg.stdin.writelines(frames)
    if ffmpeg.returncode:
        raise SystemExit(f"ffmpeg could not write {video}")


def _duration(video: Path) -> float:
    query = ["ffprobe", "-v", "error", "-show_entries", "stream=duration", "-of", "csv=p=0"]
    return float(subprocess.check_output([*query, video]))


def _repeat(video: Path, times: int) -> None:
    with tempfile.TemporaryDirectory(dir=video.parent) as scratch:
        clip = video.rename(Path(scratch) / video.name)
        subprocess.run(
            [*FFMPEG, "-stream_loop", str(times - 1), "-i", clip, "-c", "copy", video], check=True
        )
