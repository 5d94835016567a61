"""Batches, losses and the training loop of the scanner and the judge."""

import sys
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from .clips import FRAMES
from .dataset import Dataset
from .networks import PATCH, STRIDE, Scanner
from .scenery import TILE
from .sprites import Floats

Indices = NDArray[np.int64]

REACH = 5.0
"""A mark within this many pixels of a patch's centre is the patch's subject."""
FAINT = 0.15
"""A dot below this opacity counts neither as present nor as absent."""


def as_input(rng: np.random.Generator, pixels: NDArray[np.uint8], lumas: int) -> Tensor:
    """Float channels, with the first `lumas` at a slightly wrong level, as ranges get mistaken."""
    batch = torch.from_numpy(pixels).float()
    gain = torch.from_numpy(rng.uniform(0.92, 1.05, (len(batch), 1, 1, 1))).float()
    batch[:, :lumas].mul_(gain).add_((1 - gain) * 100).clamp_(0, 255)
    return batch.contiguous(memory_format=torch.channels_last)


def scanner_loss(model: nn.Module, data: Dataset, rng: np.random.Generator) -> Tensor:
    """Focal loss on the cells near each mark, and the error of their offsets."""
    clip, frame = rng.integers(len(data.luma), size=64), rng.integers(1, FRAMES - 1, size=64)
    before = np.maximum(0, frame - rng.choice((1, 1, 2, 3), size=64))
    pixels = np.stack([data.luma[clip, frame], data.luma[clip, before]], axis=1)
    output, truth = model(as_input(rng, pixels, 2)), torch.from_numpy(data.truth[clip, frame])
    centres = (torch.arange(TILE // STRIDE) + 0.5) * STRIDE
    grid = torch.stack(torch.meshgrid(centres, centres, indexing="xy"))
    total = torch.zeros(())
    for marks, head, share in (
        (truth[:, :3], output[:, :3], 1),
        (truth[:, 3:], output[:, 3:], 0.4),
    ):
        offset = (marks[:, :, :2, None, None] - grid) / STRIDE
        opacity = marks[:, :, 2, None, None]
        away = offset.abs().amax(dim=2) + 99 * (opacity <= 0)
        nearest, which = (away + 99 * (opacity < 0.4)).min(dim=1)
        present = nearest <= 0.55
        counted = present | (away.amin(dim=1) > 1.0)
        error = functional.binary_cross_entropy_with_logits(
            head[:, 0], present.float(), reduction="none"
        )
        focus = (head[:, 0].sigmoid() - present.float()).abs() * (1 + 2 * present)
        wanted = offset.gather(1, which[:, None, None].expand(-1, 1, 2, -1, -1))[:, 0]
        misplaced = (head[:, 1:] - wanted).abs().sum(dim=1) * (nearest <= 0.9)
        total = total + share * ((error * focus * counted).sum() + 0.5 * misplaced.sum())
    return total / len(clip)


@torch.no_grad()
def look_alikes(scanner: Scanner, data: Dataset) -> Indices:
    """Rows of clip, frame, x, y: places that the scanner proposes though no mark is near."""
    rows = []
    for first in range(0, len(data.luma), 100):
        for frame in range(1, FRAMES - 1):
            pixels = torch.from_numpy(data.luma[first : first + 100, [frame, frame - 1]]).float()
            score = scanner(pixels)[:, ::3, 1:-1, 1:-1].amax(dim=1)
            peak = (score > -3) & (score == functional.max_pool2d(score, 3, 1, 1))
            clip, row, column = peak.nonzero().numpy().T
            place = np.stack([column, row], axis=1) * STRIDE + STRIDE * 3 // 2
            marks = data.truth[first + clip, frame]
            near = (np.abs(marks[..., :2] - place[:, None]).max(axis=2) < 9) & (marks[..., 2] > 0)
            found = np.column_stack([first + clip, np.full_like(clip, frame), place])
            rows.append(found[~near.any(axis=1)])
    return np.concatenate(rows)


class JudgeBatches:
    """Patches on marks, on places where marks were or will be, and on look-alikes.

    Look-alikes are drawn by how much they fooled the judge when it last saw them.
    """

    def __init__(self, data: Dataset, look_alikes: Indices) -> None:
        self.data, self.look_alikes = data, look_alikes
        self.fooled = np.full(len(look_alikes), 0.15)
        truth = data.truth
        central = np.abs(truth[..., :2] - TILE / 2).max(axis=-1) < TILE / 2 - 13
        usable = central & (truth[..., 2] > 0)
        usable[:, [0, -1]] = False
        clip, frame, mark = np.nonzero(usable)
        marks = np.column_stack([clip, frame, truth[clip, frame, mark, :2].round()]).astype(int)
        self.dots, self.cursors = marks[mark < 3], marks[mark == 3]

    def places(self, rng: np.random.Generator) -> tuple[Indices, Indices]:
        """Rows of clip, frame, x, y for one batch, and which look-alikes its last rows are."""
        pools = ((self.dots, 44), (self.cursors, 7), (self.dots, 14), (self.cursors, 3))
        rows = np.concatenate([pool[rng.integers(len(pool), size=size)] for pool, size in pools])
        rows[51:, 1] = rng.integers(1, FRAMES - 1, size=17)
        drawn = rng.integers(len(self.look_alikes), size=4000)
        chance = self.fooled[drawn] + 0.01
        chosen = rng.choice(drawn, 60, replace=False, p=chance / chance.sum())
        rows = np.concatenate([rows, self.look_alikes[chosen]])
        jitter = rng.normal(size=(len(rows), 2)) * rng.choice((1, 1, 2, 3), (len(rows), 1))
        rows[:, 2:] += jitter.round().astype(int)
        return rows, chosen

    def patch(self, rng: np.random.Generator, row: list[int], marks: Floats) -> NDArray[np.uint8]:
        """The judge's input at one place, mirrored by chance; `marks` are moved to match."""
        clip, frame, x, y = row
        chance = rng.random(5)
        early, late = (
            (0 if chance[0] < 0.85 else frame - 1),
            (-1 if chance[1] < 0.85 else frame + 1),
        )
        ys, xs = (np.arange(at - PATCH // 2, at + PATCH // 2).clip(0, TILE - 1) for at in (y, x))
        luma = self.data.luma[clip, [early, frame - 1, frame, frame + 1, late]]
        chroma = self.data.chroma[clip, frame].take(ys // 2, 1).take(xs // 2, 2)
        pixels: NDArray[np.uint8] = np.concatenate([luma.take(ys, 1).take(xs, 2), chroma])
        marks[:, :2] -= (x, y)
        if self.data.truth[clip, 0, 3, 2] == 0 and marks[3, 2] == 0:
            for axis in (axis for axis in (0, 1) if chance[2 + axis] < 0.5):
                pixels, marks[:, axis] = np.flip(pixels, 2 - axis), -marks[:, axis]
            if chance[4] < 0.3:
                pixels, marks[:, :2] = pixels.swapaxes(1, 2), marks[:, [1, 0]]
        return pixels

    def loss(self, model: nn.Module, rng: np.random.Generator) -> Tensor:
        """Presence, place, size, opacity and look of the subject of each patch."""
        rows, chosen = self.places(rng)
        marks = self.data.truth[rows[:, 0], rows[:, 1]]
        pixels = np.array(
            [self.patch(rng, *pair) for pair in zip(rows.tolist(), marks, strict=True)]
        )
        output, truth = model(as_input(rng, pixels, 5)), torch.from_numpy(marks)
        fooled = output.detach()[-len(chosen) :, [0, 6]].amax(dim=1).sigmoid().numpy()
        self.fooled[chosen] = 0.3 * self.fooled[chosen] + 0.7 * np.minimum(fooled, 0.6)

        away = truth[..., :2].norm(dim=-1) + 99 * (truth[..., 2] <= 0)
        rank = truth[:, :3, 2] - 0.03 * away[:, :3] - 9 * (away[:, :3] > REACH)
        subject = truth[torch.arange(len(truth)), rank.argmax(dim=1)]
        dot = (away[:, :3].amin(dim=1) <= REACH) & (subject[:, 2] >= FAINT)
        cursor = away[:, 3] <= REACH
        entropy = functional.binary_cross_entropy_with_logits
        clear = dot | (away[:, :3].amin(dim=1) > REACH + 2.5)
        total = 2 * entropy(output[:, 0], dot.float(), clear.float())
        total += 0.5 * entropy(
            output[:, 6], cursor.float(), (cursor | (away[:, 3] > REACH + 2.5)).float()
        )
        size = (subject[:, 3].clamp(min=1) / 16).log()
        wanted = torch.column_stack([subject[:, :2] / 4, size, subject[:, 2]])
        error = functional.smooth_l1_loss(output[:, 1:5], wanted, reduction="none", beta=0.03)
        total += ((error * torch.tensor([0.7, 0.7, 1.5, 3])).sum(dim=1) * dot).mean()
        total += 0.2 * entropy(output[:, 5], subject[:, 4], dot.float())
        total += 0.5 * ((output[:, 7:] - truth[:, 3, :2] / 4).abs().sum(dim=1) * cursor).mean()
        return total


def fit(model: nn.Module, loss: Callable[[], Tensor], steps: int) -> None:
    """Train with one cycle of the learning rate.

    Inputs are left from 0 to 255 so that the exported network needs no scaling step. The first
    layer's kernels are kept near zero sum instead, so that brightness does not swamp them.
    """
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.03, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, total_steps=steps, pct_start=0.08, cycle_momentum=False
    )
    first = next(module for module in model.modules() if isinstance(module, nn.Conv2d))
    nn.utils.parametrize.register_parametrization(first, "weight", Whitened())
    model.to(memory_format=torch.channels_last).train()
    recent = 0.0
    for step in range(1, steps + 1):
        value = loss()
        optimiser.zero_grad()
        value.backward()
        optimiser.step()
        schedule.step()
        recent += value.item()
        if step % 500 == 0:
            print(f"{type(model).__name__} {step}/{steps}: {recent / 500:.4f}", file=sys.stderr)
            recent = 0
    nn.utils.parametrize.remove_parametrizations(first, "weight")
    model.eval()


class Whitened(nn.Module):
    """Damps the parts of a kernel that respond to plain brightness and to what stands still."""

    def forward(self, kernel: Tensor) -> Tensor:
        """The kernel that the convolution uses."""
        lumas, chroma = kernel[:, :5], kernel[:, 5:]
        lumas = lumas - 0.5 * lumas.mean(dim=1, keepdim=True)
        lumas = lumas - 0.8 * lumas.mean(dim=(1, 2, 3), keepdim=True)
        return torch.cat([lumas, chroma], dim=1)
