"""Batches and loss for the network that tells which way up a screen is."""

from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .scenery import SOURCE_WIDTH, Backgrounds, busy_spot
from .sprites import Floats

SIDE = 96


def dither(rng: Random) -> Floats:
    """A fine repeating pattern, as GIFs have."""
    period, strength = rng.choice((2, 3, 4, 8)), rng.uniform(2, 18)
    cell = [[rng.uniform(-strength, strength) for _ in range(period)] for _ in range(period)]
    return np.tile(np.array(cell, np.float32), (SIDE // period, SIDE // period))


def loss(model: nn.Module, backgrounds: Backgrounds, rng: Random) -> Tensor:
    """Cross-entropy of the quarter turns clockwise given to pieces of screenshots."""
    pieces, turns = [], [rng.randrange(4) for _ in range(48)]
    for turn in turns:
        still = rng.choice(backgrounds.stills)
        cut = round(SIDE * SOURCE_WIDTH / 320 * rng.uniform(0.75, 1.6))
        left, top = busy_spot(rng, still, cut)
        grey = still[top : top + cut, left : left + cut, rng.randrange(3)]
        piece = cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
        piece = (255 - piece if rng.random() < 0.3 else piece) * rng.uniform(0.5, 1)
        if rng.random() < 0.3:
            piece = piece + dither(rng)
        pieces.append(np.rot90(piece, -turn))
    votes = model(torch.from_numpy(np.array(pieces, np.float32)[:, None]))
    return functional.cross_entropy(votes, torch.tensor(turns))
