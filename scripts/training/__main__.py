"""Train both networks on a folder of backgrounds and write them as ONNX."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from . import dataset, fit
from .networks import PATCH, Judge, Scanner


def export(model: nn.Module, shape: tuple[int, ...], axes: dict[int, str], path: Path) -> None:
    """Write a network whose input may vary along `axes`."""
    torch.onnx.export(
        model.to(memory_format=torch.contiguous_format),
        (torch.zeros(shape),),
        path,
        input_names=["pixels"],
        output_names=["result"],
        dynamic_axes={"pixels": axes},
        opset_version=17,
        dynamo=False,
    )


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="scripts/train", description=__doc__)
    parser.add_argument("backgrounds", type=Path, help="screenshots, and videos without touches")
    parser.add_argument("--out", type=Path, default=Path("models"))
    parser.add_argument("--cache", type=Path, default=Path("target/training"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sheets", type=int, default=240, help="hundreds of clips")
    parser.add_argument("--scanner-steps", type=int, default=12000, help="0 keeps the cached one")
    parser.add_argument("--judge-steps", type=int, default=20000)
    options = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    data = dataset.build(options.backgrounds, options.cache, options.seed, options.sheets)
    options.out.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(options.seed)
    scanner, judge, saved = Scanner(), Judge(), options.cache / "scanner.pt"
    if options.scanner_steps:
        rng = np.random.default_rng(options.seed)
        fit.fit(scanner, lambda: fit.scanner_loss(scanner, data, rng), options.scanner_steps)
        torch.save(scanner.state_dict(), saved)
    scanner.load_state_dict(torch.load(saved))
    export(scanner.eval(), (1, 2, 64, 64), {2: "height", 3: "width"}, options.out / "scanner.onnx")

    batches = fit.JudgeBatches(data, fit.look_alikes(scanner, data))
    rng = np.random.default_rng(options.seed)
    fit.fit(judge, lambda: batches.loss(judge, rng), options.judge_steps)
    export(judge, (1, 7, PATCH, PATCH), {0: "batch"}, options.out / "judge.onnx")


main()
