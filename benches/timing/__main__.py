"""Times every interface on a small and a large input, and rewrites that table of the manual."""

import argparse
import json
import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from end_to_end.target import prefer_headless_shell
from intake_grouping.service import serving
from recordings.stage import ROOT

from .inputs import APP, Inputs
from .meter import Cost, measure

PAGE = ROOT / "docs/benchmarks.md"
HEADER = "| What | Small input | Time | Memory | Time at 10× | Memory at 10× |"
DECODE = "`ffmpeg -i VIDEO -an -f null -`"
VIDEO = "30 s, 1080×2400, 60 fps"


def through_http(binary: Path, inputs: Inputs) -> dict[str, Cost]:
    video = inputs.video().read_bytes()
    with tempfile.TemporaryDirectory() as folder, serving(binary, Path(folder)) as service:
        service.call("/api/projects", json.dumps({"name": "timed", "title": "Timed"}).encode())
        start = time.perf_counter()
        report = f"/api/reports/{service.call('/api/projects/timed/reports', video)['id']}"
        costs = {"HTTP: an upload is acknowledged": Cost(time.perf_counter() - start)}
        while service.call(f"{report}/progress")["state"] == "reading":
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{service.pid}/status").read_text())
        assert peak is not None
        costs["HTTP: its steps are ready"] = Cost(seconds, int(peak[1]) * 1024 / 1e6)
        for route in ("steps", "exports/markdown"):
            start = time.perf_counter()
            service.call(f"{report}/{route}")
            costs[f"HTTP: `GET {route}`"] = Cost(time.perf_counter() - start)
    return costs


def rows(binary: Path, library: Path) -> list[tuple[str, str, Callable[[Inputs], Cost]]]:
    def reenact(*words: str | Path) -> Cost:
        return measure(binary, *words)

    def locate(inputs: Inputs) -> Cost:
        touch = ",".join(str(round(pixel * inputs.times**0.5)) for pixel in (100, 80))
        return reenact("locate", inputs.screenshot(540), touch, inputs.screenshot(720))

    def explore(inputs: Inputs) -> Cost:
        return reenact("explore", *APP, "-o", "run", "--max-actions", str(10 * inputs.times))

    null = ["-an", "-f", "null", "-"]
    return [
        (DECODE, VIDEO, lambda it: measure("ffmpeg", "-i", it.video(), *null)),
        ("`analyze`", VIDEO, lambda it: reenact("analyze", it.video())),
        ("`convert`", VIDEO, lambda it: reenact("convert", it.video(), "-o", ".")),
        ("Library: `examples/read.rs`", VIDEO, lambda it: measure(library, it.video())),
        ("`locate`", "540×1200 to 720×1600", locate),
        (
            "`replay`, with a report",
            "10 steps",
            lambda it: reenact("replay", it.script(10), *APP, "--report", "run.html"),
        ),
        (
            "`minimize`",
            "5 steps",
            lambda it: reenact("minimize", it.script(5), *APP, "-o", "cut.yaml"),
        ),
        ("`explore`", "10 actions", explore),
        ("`export`", "100 steps", lambda it: reenact("export", it.script(100), "--to", "appium")),
        (
            "`import`",
            "100 taps",
            lambda it: reenact("import", it.log(100), "--screen", "1080x2400"),
        ),
    ]


def line(name: str, size: str, costs: list[Cost], decodes: list[Cost]) -> str:
    cells = [name, size]
    for cost, decode in zip(costs, decodes, strict=False):
        reads_video = size == VIDEO and name != DECODE
        ratio = f" ({cost.seconds / decode.seconds:.2f}×)" if reads_video else ""
        cells += [cost.time() + ratio, cost.memory()]
    text = "| " + " | ".join(cells + [""] * (6 - len(cells))) + " |"
    print(text, flush=True)
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/reenact")
    parser.add_argument("--library", type=Path, default=ROOT / "target/release/examples/read")
    parser.add_argument("--seed", type=int, default=7, help="another gives another recording")
    args = parser.parse_args()
    prefer_headless_shell()
    folder = ROOT / f"target/timing/{args.seed}"
    folder.mkdir(parents=True, exist_ok=True)
    sizes = [Inputs(folder, args.seed, times) for times in (1, 10)]

    # A command's peak memory starts from this process's, which filming would raise.
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as apart:
        list(apart.map(Inputs.video, sizes))

    table, decodes = [HEADER, "|---" * 6 + "|"], list[Cost]()
    for name, size, work in rows(args.binary, args.library):
        costs = [work(inputs) for inputs in sizes]
        decodes = decodes or costs
        table.append(line(name, size, costs, decodes))
    small, large = (through_http(args.binary, inputs) for inputs in sizes)
    for name in small:
        size = VIDEO if "ready" in name else "The same"
        table.append(line(name, size, [small[name], large[name]], decodes))
    for command in ("--help", "devices", "doctor", "manual .", "demo"):
        table.append(line(f"`{command}`", "", [measure(args.binary, *command.split())], decodes))

    before, _, rest = PAGE.read_text().partition(HEADER)
    PAGE.write_text(before + "\n".join(table) + rest[rest.index("\n\n") :])


main()
