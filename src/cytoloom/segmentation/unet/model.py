"""The trained model: a U-Net, and two small judges of its pieces."""

from pathlib import Path

import torch
from torch import Tensor, nn

from cytoloom.frames import Array
from cytoloom.segmentation.unet.network import UNet
from cytoloom.weights import BIOFILM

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


def read_model(path: Path | None = None) -> Model:
    """The model in a file, or the shipped one."""
    model = Model()
    model.load_state_dict(BIOFILM.read(path))
    return model


def write_model(path: Path, model: Model, recipe: str) -> None:
    # Half precision halves the file, and is finer than the bfloat16 that the network runs in.
    tensors = {
        name: tensor.half() if name.startswith("network") else tensor
        for name, tensor in model.state_dict().items()
    }
    BIOFILM.write(path, tensors, recipe)
