"""What is timed: one set of the usual size, and one of ten times that."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from recordings.sets import long
from recordings.stage import ROOT

APP = ["--device", f"chrome:{ROOT}/testdata/app/index.html", "--screen", "360x800@2"]
_HEAD = "reenact: 1\nscreen: {width: 1080, height: 2400, density: 480}\nsteps:\n"
_MORE = "  - tap: [85%, 25.5%]\n"
_BUG = """\
  - {tap: Gift wrap, at: [86%, 36%]}
  - {tap: Checkout, at: [77.5%, 94%]}
  - expect: {text: "Total: NaN"}
"""


@dataclass(frozen=True)
class Inputs:
    folder: Path
    seed: int
    times: int

    def video(self) -> Path:
        name = f"{30 * self.times}_seconds.mp4"
        if not (self.folder / f"{name}.truth.json").exists():
            next(each for each in long(self.seed) if each.name == name).write(self.folder)
        return self.folder / name

    def script(self, steps: int) -> Path:
        """The demo app's bug, after taps that it does not need."""
        path = self.folder / f"{steps * self.times}_steps.replay.yaml"
        path.write_text(_HEAD + _MORE * (steps * self.times - 3) + _BUG)
        return path

    def log(self, taps: int) -> Path:
        """What `getevent -lt` prints for taps."""
        down = ["TRACKING_ID 00000001", "POSITION_X 00000200", "POSITION_Y 00000400"]
        lines = []
        for second in range(taps * self.times):
            for time, events in ((second, down), (second + 0.08, ["TRACKING_ID ffffffff"])):
                words = [f"EV_ABS ABS_MT_{event}" for event in events]
                words.append("EV_SYN SYN_REPORT 00000000")
                lines += [f"[{time:14.6f}] /dev/input/event2: {it}\n" for it in words]
        path = self.folder / f"{taps * self.times}_taps.txt"
        path.write_text("".join(lines))
        return path

    def screenshot(self, width: int) -> Path:
        """The video's first frame, with `times` as many pixels as at that width."""
        path = self.folder / f"{width}_{self.times}.png"
        command = ["ffmpeg", "-v", "error", "-y", "-i", str(self.video())]
        scale = f"scale={round(width * self.times**0.5)}:-1"
        subprocess.run([*command, "-frames:v", "1", "-vf", scale, str(path)], check=True)
        return path
