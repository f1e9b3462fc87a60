"""A small residual 3D U-Net that works at half resolution and predicts all eight voxels of each block."""

import torch
from torch import Tensor, nn
from torch.nn import functional

MODEL_VOXEL = 0.1  # um
STRIDE = 8  # an input's sides are multiples of this

# Outputs for every voxel.
MASK = 0  # logit of being in a cell
CORE = 1  # logit of nearness to the cell's axis
TO_AXIS = slice(2, 5)  # in units of AXIS_UNIT voxels
FINE = 5
AXIS_UNIT = 4.0

# Outputs for the first voxel of every 2x2x2 block.
TO_CENTRE = slice(0, 3)  # along the axis to the cell's middle, saturating at 1
DIRECTION = slice(3, 9)  # zz, yy, xx, zy, zx and yx of the axis's outer product; 0 for a sphere
LOG_RADIUS = 9  # logarithm of the radius over AXIS_UNIT
COARSE = 10


class Residual(nn.Module):
    def __init__(self, width: int, depth: int = 2) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Conv3d(width, width, 3, padding=1) for _ in range(depth))

    def forward(self, features: Tensor) -> Tensor:
        change = self.layers[0](functional.relu(features))
        for layer in self.layers[1:]:
            change = layer(functional.relu_(change))
        return change.add_(features)


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        fine, middle, coarse = 32, 64, 96
        self.stem = nn.Sequential(nn.Conv3d(2 * 8, fine, 3, padding=1), Residual(fine, depth=1))
        self.encode = nn.Sequential(nn.Conv3d(fine, middle, 2, stride=2), Residual(middle))
        self.bottom = nn.Sequential(
            nn.Conv3d(middle, coarse, 2, stride=2),
            Residual(coarse),
            Residual(coarse),
            nn.ConvTranspose3d(coarse, middle, 2, stride=2),
        )
        self.decode = nn.Sequential(Residual(middle), nn.ConvTranspose3d(middle, fine, 2, stride=2))
        self.finish = Residual(fine)
        self.head = nn.Sequential(nn.Conv3d(fine, 64, 1), nn.ReLU(True), nn.Conv3d(64, 8 * FINE + COARSE, 1))
        self.to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]

    def forward(self, views: Tensor) -> tuple[Tensor, Tensor]:
        """Each block's outputs: fine (batch, z, y, x, corner, FINE) and coarse (batch, z, y, x, COARSE)."""
        batch, _, depth, height, width = views.shape
        blocks = views.reshape(batch, 2, depth // 2, 2, height // 2, 2, width // 2, 2)
        return fine_and_coarse(self.from_blocks(blocks.permute(0, 2, 4, 6, 1, 3, 5, 7)))

    def from_blocks(self, blocks: Tensor) -> Tensor:
        """All outputs, as batch, z, y, x, output, from views laid out as batch, z, y, x, view, 2, 2, 2."""
        first = self.stem(blocks.flatten(4).permute(0, 4, 1, 2, 3))
        second = self.encode(first)
        merged = self.decode(self.bottom(second).add_(second)).add_(first)
        return self.head(self.finish(merged)).permute(0, 2, 3, 4, 1)


def fine_and_coarse(output: Tensor) -> tuple[Tensor, Tensor]:
    fine, coarse = output.split([8 * FINE, COARSE], dim=-1)
    return fine.unflatten(-1, (8, FINE)), coarse
