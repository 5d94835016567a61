"""Train the networks on a folder of backgrounds and write them as ONNX."""

import argparse
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import nn

from . import compass, dataset, fit
from .networks import PATCH, Compass, Judge, Scanner
from .scenery import Backgrounds

PICTURE_AXES = {2: "height", 3: "width"}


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


def train_compass(options: argparse.Namespace) -> None:
    """Write compass.onnx."""
    model, backgrounds, rng = Compass(), Backgrounds.load(options.backgrounds), Random(options.seed)
    fit.fit(model, lambda: compass.loss(model, backgrounds, rng), options.compass_steps)
    export(model, (1, 1, 96, 96), PICTURE_AXES, options.out / "compass.onnx")


def train_scanner(options: argparse.Namespace) -> None:
    """Write scanner.onnx, and keep its weights for the judge's training."""
    model, data, rng = Scanner(), clips(options), np.random.default_rng(options.seed)
    fit.fit(model, lambda: fit.scanner_loss(model, data, rng), options.scanner_steps)
    torch.save(model.state_dict(), options.cache / "scanner.pt")
    export(model, (1, 2, 64, 64), PICTURE_AXES, options.out / "scanner.onnx")


def train_judge(options: argparse.Namespace) -> None:
    """Write judge.onnx. Its hard examples are the mistakes of the scanner trained last."""
    model, data, rng = Judge(), clips(options), np.random.default_rng(options.seed)
    scanner = Scanner().eval()
    scanner.load_state_dict(torch.load(options.cache / "scanner.pt"))
    batches = fit.JudgeBatches(data, fit.look_alikes(scanner, data))
    fit.fit(model, lambda: batches.loss(model, rng), options.judge_steps)
    export(model, (1, 7, PATCH, PATCH), {0: "batch"}, options.out / "judge.onnx")


def clips(options: argparse.Namespace) -> dataset.Dataset:
    """The synthetic clips, made or read from the cache."""
    return dataset.build(options.backgrounds, options.cache, options.seed, options.sheets)


def main() -> None:
    """Run the command line."""
    trainers = {"compass": train_compass, "scanner": train_scanner, "judge": train_judge}
    parser = argparse.ArgumentParser(prog="scripts/train", description=__doc__)
    parser.add_argument("backgrounds", type=Path, help="screenshots, and videos without touches")
    parser.add_argument("--only", nargs="+", choices=trainers, default=list(trainers))
    parser.add_argument("--out", type=Path, default=Path("models"))
    parser.add_argument("--cache", type=Path, default=Path("target/training"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sheets", type=int, default=480, help="hundreds of clips")
    parser.add_argument("--compass-steps", type=int, default=6000)
    parser.add_argument("--scanner-steps", type=int, default=18000)
    parser.add_argument("--judge-steps", type=int, default=40000)
    options = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        torch.manual_seed(options.seed)
        trainers[name](options)


main()
