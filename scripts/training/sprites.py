"""Android's touch dot in its three looks, drawn from their measured radial profiles."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

LOOKS = ("legacy", "flat", "vector")
DIAMETER_DP = {"legacy": 22.0, "flat": 18.0, "vector": 18.0}

# radius in dp, alpha, red, green, blue
LEGACY_PROFILE = np.array(
    [
        (0.0, 146, 255, 255, 255),
        (2.5, 151, 255, 255, 255),
        (5.0, 162, 255, 255, 255),
        (7.5, 175, 255, 255, 255),
        (9.5, 185, 255, 255, 255),
        (10.0, 177, 247, 248, 252),
        (10.5, 151, 190, 196, 231),
        (11.0, 121, 136, 148, 212),
        (11.5, 93, 158, 168, 220),
        (12.0, 66, 193, 200, 232),
        (12.5, 47, 227, 230, 245),
        (13.0, 34, 251, 251, 254),
        (14.0, 17, 255, 255, 255),
        (15.0, 6, 255, 255, 255),
        (16.0, 0, 255, 255, 255),
    ]
)
LEGACY_DRAWN_OFF_CENTRE_DP = 0.3
RING_COLOUR = {"flat": (168, 199, 250), "vector": (173, 198, 231)}
# The vector look's shadow is set in the phone's pixels; these are dp at 420 dpi.
SHADOWS = ((0.76, 0.30), (1.14, 0.15))
SHADOW_DROP_DP = 0.38


def dot_sprite(look: str, px_per_dp: float, offset: tuple[float, float] = (0.0, 0.0)) -> Floats:
    """Premultiplied RGBA in 0..1; the touch is at the array's centre plus `offset` pixels."""
    side = 2 * math.ceil(17 * px_per_dp + 1)
    fine = max(1, math.ceil(4 / px_per_dp))
    axis = (np.arange(side * fine) + 0.5) / fine - side / 2
    x, y = np.meshgrid((axis - offset[0]) / px_per_dp, (axis - offset[1]) / px_per_dp)
    if look == "legacy":
        radius = np.hypot(x - LEGACY_DRAWN_OFF_CENTRE_DP, y - LEGACY_DRAWN_OFF_CENTRE_DP)
        alpha, *rgb = (
            np.interp(radius, LEGACY_PROFILE[:, 0], LEGACY_PROFILE[:, i]) / 255 for i in range(1, 5)
        )
        colour = np.stack(rgb, axis=-1) * alpha[..., None]
    else:
        radius = np.hypot(x, y)
        fill, disc = (np.clip((r - radius) * px_per_dp * fine + 0.5, 0, 1) for r in (8, 9))
        alpha = 0.6 * fill + disc - fill
        colour = 0.6 * fill[..., None] + (disc - fill)[..., None] * RING_COLOUR[look] / 255
        for sigma, strength in SHADOWS if look == "vector" else ():
            inside = (9 - np.hypot(x, y - SHADOW_DROP_DP)) / sigma
            cast = 0.6 + 0.25 * np.exp(-(((radius - 8.5) / sigma) ** 2) / 2)
            alpha = alpha + (1 - alpha) * strength * cast * (1 + np.tanh(0.85 * inside)) / 2
    sprite = np.dstack([colour, alpha]).reshape(side, fine, side, fine, 4)
    return np.asarray(sprite.mean(axis=(1, 3)), dtype=np.float32)


def composite(picture: Floats, sprite: Floats, left: int, top: int, opacity: float) -> None:
    """Draw a premultiplied sprite over an RGB picture in 0..1, clipped to its edges."""
    x0, y0 = max(left, 0), max(top, 0)
    x1 = min(left + sprite.shape[1], picture.shape[1])
    y1 = min(top + sprite.shape[0], picture.shape[0])
    if x0 >= x1 or y0 >= y1:
        return
    part = sprite[y0 - top : y1 - top, x0 - left : x1 - left] * np.float32(opacity)
    under = picture[y0:y1, x0:x1]
    under *= 1 - part[..., 3:]
    under += part[..., :3]
