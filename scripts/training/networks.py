"""The networks. All take pixel values from 0 to 255 and return raw numbers."""

from torch import Tensor, nn

STRIDE = 8
"""Working pixels per cell of the scanner's output."""
PATCH = 40
"""Side of the judge's input."""


def layer(inputs: int, outputs: int, kernel: int, stride: int, padding: int = 0) -> nn.Sequential:
    """Convolution, batch norm and ReLU, which export folds into one step."""
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class Scanner(nn.Module):
    """Luma now and a frame ago → for each cell: dot logit, dx, dy, cursor logit, dx, dy."""

    def __init__(self) -> None:
        super().__init__()
        head = nn.Conv2d(24, 6, 1)
        assert head.bias is not None
        head.bias.data[::3] = -4
        self.layers = nn.Sequential(
            layer(2, 8, 4, 2, 1),
            layer(8, 16, 3, 2, 1),
            layer(16, 24, 4, 2, 1),
            layer(24, 24, 3, 1, 1),
            head,
        )

    def forward(self, pixels: Tensor) -> Tensor:
        """Offsets are in cells from the cell's centre."""
        result: Tensor = self.layers(pixels)
        return result


class Judge(nn.Module):
    """A patch at five moments, with its chroma → what is at its centre."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            layer(7, 24, 4, 2),
            layer(24, 40, 3, 2),
            layer(40, 40, 3, 1),
            layer(40, 64, 3, 2),
            layer(64, 128, 3, 1),
            nn.Conv2d(128, 9, 1),
            nn.Flatten(),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        """Dot logit, dx, dy, ln(diameter / 16), opacity, legacy logit, cursor logit, dx, dy.

        Offsets are in units of four pixels from the patch's centre.
        """
        result: Tensor = self.layers(pixels)
        return result


class Compass(nn.Module):
    """Luma → logits of how many quarter turns clockwise the screen's content is turned."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            layer(1, 8, 4, 2),
            layer(8, 16, 3, 2),
            layer(16, 32, 3, 2),
            layer(32, 32, 3, 1),
            nn.Conv2d(32, 4, 1),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        """The mean of the votes of every part of the picture."""
        result: Tensor = self.layers(pixels)
        return result
