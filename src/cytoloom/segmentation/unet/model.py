"""The trained model: a U-Net, and two small judges of its pieces."""

import torch
from torch import Tensor, nn

from cytoloom.frames import Array
from cytoloom.segmentation.unet.network import UNet

PAIR_FEATURES = 83
CELL_FEATURES = 27


class Judge(nn.Module):
    """A perceptron that turns a row of features into log odds."""

    centre: Tensor
    spread: Tensor

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.layers = nn.Sequential(
            nn.Linear(features, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, 1)
        )

    def forward(self, features: Tensor) -> Tensor:
        # Real images can be stranger than any simulated one: do not extrapolate far.
        return self.layers(((features - self.centre) / self.spread).clamp(-5, 5))[:, 0]

    @torch.inference_mode()
    def log_odds(self, features: Array) -> Array:
        return self(torch.from_numpy(features)).numpy()


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.network = UNet()
        self.same_cell = Judge(PAIR_FEATURES, 64)
        self.whole_cell = Judge(CELL_FEATURES, 32)
