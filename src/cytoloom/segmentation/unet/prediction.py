"""The network's output for an image of any size, computed in overlapping tiles."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import torch
from torch import Tensor

from cytoloom.devices import fast_dtype
from cytoloom.frames import Array
from cytoloom.memory import return_freed_memory
from cytoloom.segmentation.unet import network as outputs
from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.segmentation.unet.cpu.layers import quicken
from cytoloom.segmentation.unet.network import COARSE, FINE, STRIDE, UNet, fine_and_coarse

# Outputs are stored as int8, in steps of one over these.
FINE_SCALE = 32.0
COARSE_SCALE = 64.0
# The chance that a stored logit stands for. A negative one indexes from the end.
CHANCE = 1 / (1 + np.exp(np.arange(256, dtype=np.uint8).view(np.int8) / -FINE_SCALE))

# Axes to mirror in each pass. Any four in a row mirror every axis twice.
MIRRORS = ((), (0, 1, 2), (0,), (1, 2), (1,), (0, 2), (2,), (0, 1))

_HALO = 24
_CPU_TILE = 128 * 256 * 256
_BYTES_A_VOXEL = 250

type Box = tuple[slice, ...]


@dataclass(frozen=True)
class Prediction:
    fine: Array  # z, y, x, FINE
    coarse: Array  # z / 2, y / 2, x / 2, COARSE


class Predictor:
    """A network, ready to run on one device."""

    def __init__(self, network: UNet, device: torch.device, tile_voxels: int | None = None) -> None:
        on_card = device.type == "cuda"
        self._device, self._dtype = device, fast_dtype(device) if on_card else torch.float32
        self._network = deepcopy(network).to(device, self._dtype).requires_grad_(False)
        if not on_card:
            quicken(self._network)
        fits = torch.cuda.mem_get_info(device)[0] // _BYTES_A_VOXEL if on_card else _CPU_TILE
        self._tile_voxels = tile_voxels or min(fits, 8 * _CPU_TILE)

    @torch.inference_mode()
    def __call__(self, image: Tensor, contrast: Contrast, passes: int = 1) -> Prediction:
        """Average over `passes` mirror images. The image's sides are multiples of STRIDE."""
        shape = tuple(image.shape)
        fine = torch.from_numpy(np.empty((*shape, FINE), np.int8))
        coarse = torch.from_numpy(np.empty((*(n // 2 for n in shape), COARSE), np.int8))
        blocks = fine.view(shape[0] // 2, 2, shape[1] // 2, 2, shape[2] // 2, 2, FINE).permute(
            0, 2, 4, 1, 3, 5, 6
        )
        for seen, kept in _tiles(shape, self._tile_voxels):
            views = contrast.blocks(image, seen).to(self._device, self._dtype)
            part = tuple(
                slice((k.start - s.start) // 2, (k.stop - s.start) // 2)
                for k, s in zip(kept, seen, strict=True)
            )
            target = tuple(slice(side.start // 2, side.stop // 2) for side in kept)
            _store(self._summed(views, passes)[part], passes, blocks[target], coarse[target])
        if image.numel() > self._tile_voxels:
            return_freed_memory()
        return Prediction(fine.numpy(), coarse.numpy())

    def _summed(self, views: Tensor, passes: int) -> Tensor:
        """Predict on each mirror image, and mirror the answer back."""
        total = self._network.from_blocks(views[None])[0].contiguous()
        for axes in MIRRORS[1:passes]:
            output = self._network.from_blocks(views.flip([*axes, *(axis + 4 for axis in axes)])[None])[0]
            turn, within_plane = _mirroring(axes).to(total), [axis - 1 for axis in axes if axis]
            for z, plane in enumerate(output):
                total[-1 - z if 0 in axes else z].flatten(0, 1).addmm_(
                    plane.flip(within_plane).flatten(0, 1), turn
                )
            del output, plane
        return total


def _mirroring(axes: tuple[int, ...]) -> Tensor:
    """The matrix that mirrors a block's outputs: its corners swap places, and its vectors turn round."""
    fine, coarse = fine_and_coarse(torch.eye(8 * FINE + COARSE))
    z, y, x = (-1 if axis in axes else 1 for axis in range(3))
    fine[..., outputs.TO_AXIS] *= torch.tensor([z, y, x])
    coarse[:, outputs.TO_CENTRE] *= torch.tensor([z, y, x])
    coarse[:, outputs.DIRECTION] *= torch.tensor([1, 1, 1, z * y, z * x, y * x])
    return torch.cat([fine.unflatten(1, (2, 2, 2)).flip([axis + 1 for axis in axes]).flatten(1), coarse], 1)


def _store(total: Tensor, passes: int, blocks: Tensor, coarse: Tensor) -> None:
    """Quantise a plane at a time, which stays in the cache."""
    scale = total.new_tensor([FINE_SCALE] * 8 * FINE + [COARSE_SCALE] * COARSE) / passes
    for z, plane in enumerate(total):
        fine, coarse[z] = fine_and_coarse(plane.mul(scale).round_().clamp_(-127, 127).to(torch.int8).cpu())
        blocks[z] = fine.unflatten(2, (2, 2, 2))


def _tiles(shape: tuple[int, ...], most_voxels: int) -> Iterator[tuple[Box, Box]]:
    """Boxes to look at, each with the part of it to keep. The longest sides are cut first."""
    counts, sides = np.ones(3, int), np.array(shape, float)
    while sides.prod() > most_voxels and sides.max() > 4 * _HALO:
        axis = sides.argmax()
        counts[axis] += 1
        sides[axis] = shape[axis] / counts[axis] + 2 * _HALO
    cuts = (
        np.linspace(0, n // STRIDE, count + 1).astype(int) * STRIDE
        for n, count in zip(shape, counts, strict=True)
    )
    for limits in product(*(pairwise(edges.tolist()) for edges in cuts)):
        seen = (slice(max(a - _HALO, 0), min(b + _HALO, n)) for (a, b), n in zip(limits, shape, strict=True))
        yield tuple(seen), tuple(slice(a, b) for a, b in limits)
