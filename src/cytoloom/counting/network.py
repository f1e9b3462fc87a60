"""The two small 2D U-Nets: one outlines the window, and one marks the middle of each sitting mosquito."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from cytoloom.weights import MOSQUITO

STRIDE = 32  # an input's sides are multiples of this
CELL = 2  # pixels across each output
WINDOW_CHANNELS = 5

# The detector's outputs.
MIDDLE = 0  # logit of nearness to a body's middle
LOG_LENGTH = 1  # logarithm of the body's length over LENGTH_UNIT
LENGTH_UNIT = 32.0

_WIDTHS = (32, 48, 64, 96)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Conv2d(width, width, 3, padding=1), nn.Conv2d(width, width, 3, padding=1)

    def forward(self, features: Tensor) -> Tensor:
        return self.second(functional.relu_(self.first(functional.relu(features)))).add_(features)


class _Level(nn.Module):
    """Adds to features what a coarser look at them shows."""

    def __init__(self, widths: tuple[int, ...], depth: int) -> None:
        super().__init__()
        outer, width, *deeper = widths
        below = [_Level(widths[1:], depth)] if deeper else [_Residual(width) for _ in range(depth)]
        self.layers = nn.Sequential(
            nn.Conv2d(outer, width, 2, stride=2),
            _Residual(width),
            *below,
            _Residual(width),
            nn.ConvTranspose2d(width, outer, 2, stride=2),
        )

    def forward(self, features: Tensor) -> Tensor:
        return self.layers(features).add_(features)


class Network(nn.Sequential):
    """From (batch, channels, y, x) in 0 to 255, to outputs at half that resolution."""

    def __init__(self, channels: int, outputs: int, depth: int) -> None:
        fine = _WIDTHS[0]
        head = nn.Conv2d(fine, 4 * outputs, 1)
        # Most of a picture is empty.
        head.get_parameter("bias").data[:4] = -4
        super().__init__(
            nn.Conv2d(channels, 16, 4, stride=2, padding=1),
            nn.ReLU(True),
            nn.Conv2d(16, fine, 4, stride=2, padding=1),
            _Residual(fine),
            _Level(_WIDTHS, depth),
            _Residual(fine),
            nn.ReLU(True),
            head,
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, pixels: Tensor) -> Tensor:
        # In logarithms, dimmer light and darker skin only shift the input.
        levels = pixels.float().add(10).mul_(1 / 100).log_().mul_(2).to(next(self.parameters()).dtype)
        return functional.pixel_shuffle(super().forward(levels).float(), 2)


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.detector = Network(3, 2, depth=0)
        self.window = Network(WINDOW_CHANNELS, 1, depth=2)


def read_model(path: Path | None = None) -> Model:
    """The model in a file, or the shipped one."""
    model = Model()
    model.load_state_dict(MOSQUITO.read(path))
    return model


def write_model(path: Path, model: Model, recipe: str = "") -> None:
    MOSQUITO.write(path, {name: tensor.half() for name, tensor in model.state_dict().items()}, recipe)
