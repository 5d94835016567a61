"""Clips → real H.264 and GIF encoders → luma and chroma as the detector sees them."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np

from . import clips
from .clips import FRAMES
from .scenery import TILE, Backgrounds, Bytes
from .sprites import Floats

GRID = 10
"""Clips are encoded together, this many to a side."""


@dataclass
class Dataset:
    """Clips, indexed by clip and frame."""

    luma: Bytes
    chroma: Bytes
    """U and V at half resolution."""
    truth: Floats


def ffmpeg(arguments: str, data: bytes) -> bytes:
    """Filter bytes through ffmpeg."""
    command = ["ffmpeg", "-v", "error", "-threads", "1", *arguments.split(), "-threads", "1", "-"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def compress(rng: Random, video: Bytes) -> Bytes:
    """The video after one lossy encoder."""
    raw = "-f rawvideo -pix_fmt rgb24"
    source = f"{raw} -s {video.shape[2]}x{video.shape[1]} -i -"
    if rng.random() < 0.3:
        dither = rng.choice(("none", "bayer:bayer_scale=1", "bayer", "sierra2_4a", "sierra2_4a"))
        colours = rng.choice((48, 128, 256, 256))
        graph = f"split[a][b];[a]scale=iw/8:-1:flags=neighbor,palettegen={colours}[p];[b][p]"
        data = ffmpeg(f"{source} -vf {graph}paletteuse=dither={dither} {raw}", video.tobytes())
    else:
        quality = f"-preset veryfast -qp {rng.randint(18, 38)} -bf {rng.choice((0, 2))}"
        coded = ffmpeg(f"{source} -c:v libx264 -pix_fmt yuv420p {quality} -f h264", video.tobytes())
        data = ffmpeg(f"-f h264 -i - {raw}", coded)
    return np.frombuffer(data, np.uint8).reshape(video.shape)


def sheet(seed: int, backgrounds: Backgrounds) -> Dataset:
    """GRID² clips that share one resolution and one encoder."""
    rng = Random(seed)
    scale = rng.choice((0.6, 0.8, 1, 1, 1, 1.2, 1.5, 1.5, 1.5, 1.8, 2))
    pictures, truth = zip(
        *(clips.render(rng, backgrounds, scale) for _ in range(GRID**2)), strict=True
    )
    side = pictures[0].shape[1]
    tiles = np.reshape(pictures, (GRID, GRID, FRAMES, side, side, 3))
    video = compress(rng, tiles.transpose(2, 0, 3, 1, 4, 5).reshape(FRAMES, GRID * side, -1, 3))
    ycrcb = [cv2.cvtColor(frame, cv2.COLOR_RGB2YCrCb) for frame in video]

    def plane(channel: int, tile: int) -> Bytes:
        method = cv2.INTER_AREA if side > tile else cv2.INTER_LINEAR
        size = (GRID * tile, GRID * tile)
        small = np.array([cv2.resize(f[..., channel], size, interpolation=method) for f in ycrcb])
        split = small.reshape(FRAMES, GRID, tile, GRID, tile).transpose(1, 3, 0, 2, 4)
        return split.reshape(-1, FRAMES, tile, tile)

    chroma = np.stack([plane(2, TILE // 2), plane(1, TILE // 2)], axis=2)
    return Dataset(plane(0, TILE), chroma, np.array(truth))


def build(folder: Path, cache: Path, seed: int, sheets: int) -> Dataset:
    """`sheets` sheets over the backgrounds in `folder`; those already in `cache` are reused."""
    cache.mkdir(parents=True, exist_ok=True)
    paths = [cache / f"{seed}-{index}.npz" for index in range(sheets)]
    missing = [(index, path) for index, path in enumerate(paths) if not path.exists()]
    if missing:
        backgrounds = Backgrounds.load(folder)
        for index, path in missing:
            np.savez(path, **vars(sheet(seed * 1_000_000 + index, backgrounds)))
    return Dataset(
        *(np.concatenate([np.load(p)[name] for p in paths]) for name in ("luma", "chroma", "truth"))
    )
