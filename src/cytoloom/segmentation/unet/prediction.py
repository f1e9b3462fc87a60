"""The network's output for an image of any size, computed in overlapping tiles."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import torch
from torch import Tensor

from cytoloom.frames import Array
from cytoloom.segmentation.unet import network as outputs
from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.segmentation.unet.network import COARSE, FINE, STRIDE, UNet, fast_dtype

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
        self._device, self._dtype = device, fast_dtype(device)
        self._network = deepcopy(network).to(device, self._dtype).requires_grad_(False)
        on_card = device.type == "cuda"
        fits = torch.cuda.mem_get_info(device)[0] // _BYTES_A_VOXEL if on_card else _CPU_TILE
        self._tile_voxels = tile_voxels or min(fits, 8 * _CPU_TILE)

    @torch.inference_mode()
    def __call__(
        self, image: Tensor, contrast: Contrast, passes: int = 1, within: Box | None = None
    ) -> Prediction:
        """Average over `passes` mirror images. Sides, and those of `within`, are multiples of STRIDE."""
        within = within or tuple(slice(0, n) for n in image.shape)
        shape = tuple(side.stop - side.start for side in within)
        fine = torch.empty((*shape, FINE), dtype=torch.int8)
        coarse = torch.empty((*(n // 2 for n in shape), COARSE), dtype=torch.int8)
        blocks = fine.view(shape[0] // 2, 2, shape[1] // 2, 2, shape[2] // 2, 2, FINE).permute(
            0, 2, 4, 1, 3, 5, 6
        )
        for seen, kept in _tiles(shape, self._tile_voxels):
            source = tuple(
                slice(s.start + w.start, s.stop + w.start) for s, w in zip(seen, within, strict=True)
            )
            views = contrast.views(image, source).to(self._device, self._dtype)
            part = tuple(
                slice((k.start - s.start) // 2, (k.stop - s.start) // 2)
                for k, s in zip(kept, seen, strict=True)
            )
            fine_sum, coarse_sum = (output[part] for output in self._mirrored(views, ()))
            for axes in MIRRORS[1:passes]:
                more_fine, more_coarse = self._mirrored(views, axes)
                fine_sum += more_fine[part]
                coarse_sum += more_coarse[part]
            target = tuple(slice(side.start // 2, side.stop // 2) for side in kept)
            blocks[target] = _quantised(fine_sum, FINE_SCALE / passes)
            coarse[target] = _quantised(coarse_sum, COARSE_SCALE / passes)
        return Prediction(fine.numpy(), coarse.numpy())

    def _mirrored(self, views: Tensor, axes: tuple[int, ...]) -> tuple[Tensor, Tensor]:
        """Predict on a mirror image, and mirror the answer back."""
        fine, coarse = self._network((views.flip([axis + 1 for axis in axes]) if axes else views)[None])
        fine, coarse = fine[0].unflatten(3, (2, 2, 2)), coarse[0]
        if not axes:
            return fine, coarse
        z, y, x = (-1 if axis in axes else 1 for axis in range(3))
        fine_sign, coarse_sign = fine.new_ones(FINE), coarse.new_ones(COARSE)
        fine_sign[outputs.TO_AXIS] = coarse_sign[outputs.TO_CENTRE] = fine.new_tensor([z, y, x])
        coarse_sign[outputs.DIRECTION] = fine.new_tensor([1, 1, 1, z * y, z * x, y * x])
        return fine.flip([*axes, *(axis + 3 for axis in axes)]).mul_(fine_sign), coarse.flip(axes).mul_(
            coarse_sign
        )


def _quantised(output: Tensor, scale: float) -> Tensor:
    return output.mul(scale).round_().clamp_(-127, 127).to(torch.int8).cpu()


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
