#!/usr/bin/env python3
"""Writes two harder copies of a set of widget cases, for `score-widgets --set`.

OUT/erased has each widget painted out of its target, so every right answer is "not there".
OUT/degraded has each source as a frame of a poor video: 480 px wide, blurred, compressed, with a
watermark, and with a crosshair through the touch or elsewhere.
"""

import argparse
import io
import json
import random
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

WIDTH = 480

Case = dict[str, Any]


def erased(target: Image.Image, box: list[int]) -> Image.Image:
    """Fills the box with the commonest colour just outside it."""
    left, top, right, bottom = box
    pixels = np.pad(np.asarray(target), ((3, 4), (3, 4), (0, 0)), mode="edge")
    around = pixels[top : bottom + 7, left : right + 7]
    rim = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]])
    colours, counts = np.unique(rim, axis=0, return_counts=True)
    result = target.copy()
    ImageDraw.Draw(result).rectangle(box, fill=tuple(int(c) for c in colours[counts.argmax()]))
    return result


def degraded(source: Image.Image, point: list[int], dice: random.Random) -> Image.Image:
    width, height = WIDTH, round(source.height * WIDTH / source.width / 2) * 2
    frame = source.resize((width, height), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(frame, "RGBA")
    x, y = point if dice.random() < 0.5 else (dice.randrange(width), dice.randrange(height))
    draw.line([(x, 0), (x, height)], fill=(0, 0, 255, 150))
    draw.line([(0, y), (width, y)], fill=(0, 0, 255, 150))
    corner = (dice.randrange(width - 180), dice.randrange(height - 30))
    draw.text(corner, "Screen Recorder", fill=(160, 160, 160, 150), font_size=22)
    raw = io.BytesIO()
    frame.filter(ImageFilter.GaussianBlur(0.6)).save(raw, "BMP")
    encode = "-i - -c:v libx264 -preset veryfast -crf 30 -pix_fmt yuv420p -f h264 -"
    data = raw.getvalue()
    for arguments in (encode, "-f h264 -i - -c:v bmp -f image2pipe -"):
        command = ["ffmpeg", "-v", "error", *arguments.split()]
        data = subprocess.run(command, input=data, capture_output=True, check=True).stdout
    return Image.open(io.BytesIO(data))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    sets: dict[str, list[Case]] = {"erased": [], "degraded": []}
    for name in sets:
        (options.out / name).mkdir(parents=True, exist_ok=True)
    for line in (options.set / "cases.jsonl").read_text().splitlines():
        case: Case = json.loads(line)
        case |= {side: str((options.set / case[side]).resolve()) for side in ("source", "target")}
        source, target = (Image.open(case[side]).convert("RGB") for side in ("source", "target"))
        file = f"{case['id']}.png"
        if case["box"]:
            erased(target, case["box"]).save(options.out / "erased" / file, compress_level=1)
            sets["erased"].append(case | {"target": file, "box": None})
        point = [round(at * WIDTH / source.width) for at in case["point"]]
        frame = degraded(source, point, random.Random(case["id"]))
        frame.save(options.out / "degraded" / file, compress_level=1)
        sets["degraded"].append(case | {"source": file, "point": point})
    for name, cases in sets.items():
        lines = "".join(json.dumps(case) + "\n" for case in cases)
        (options.out / name / "cases.jsonl").write_text(lines)


if __name__ == "__main__":
    main()
