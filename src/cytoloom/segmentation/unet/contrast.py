"""The network's two views of an image, neither of which depends on the camera's gain or offset."""

from dataclasses import dataclass

import numba
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cytoloom.frames import Array
from cytoloom.vectors import aligned, inlined

_BLOCK = 4


@dataclass(frozen=True)
class Contrast:
    """Brightness statistics of a whole image, so that all its tiles are treated alike."""

    low: float
    span: float
    local: Tensor  # mean, spread and nearness to padding, around each block

    @classmethod
    def of(cls, image: Tensor) -> Contrast:
        """Measure an image whose sides are multiples of 4. Blocks of exact zeros are padding."""
        slabs = image.split(_BLOCK)
        live = torch.cat([_block_means((slab != 0).float()) for slab in slabs])
        near_padding = functional.max_pool3d((live == 0).float()[None], 3, 1, 1)[0]
        means = torch.cat([_block_means(slab) for slab in slabs])
        usable = (live == 1) | (near_padding == 0)
        low, high = np.quantile(means[usable].numpy(), [0.02, 0.998]) if usable.any() else (0, 0)
        span = float(high - low) or float(means.max() - low) or 1.0

        weight = usable.float()
        squares = torch.cat([_block_means(((slab - low) / span) ** 2) for slab in slabs])
        sums = _smooth(torch.stack([weight, weight * (means - low) / span, weight * squares]))
        mean, square = sums[1:] / sums[0].clamp(min=1e-4)
        spread = (square - mean**2).clamp(min=0).add(0.02**2).sqrt()
        return cls(float(low), span, torch.stack([mean, spread, near_padding]))

    def views(self, image: Tensor, box: tuple[slice, ...], gain: float = 1) -> Tensor:
        """Brightness against the whole image, and against its surroundings, in a box of whole blocks."""
        return self.blocks(image, box, gain).permute(3, 0, 4, 1, 5, 2, 6).reshape(2, *image[box].shape)

    def blocks(self, image: Tensor, box: tuple[slice, ...], gain: float = 1) -> Tensor:
        """The views as the network reads them: z / 2, y / 2, x / 2, view, 2, 2, 2."""
        corner = np.array([side.indices(n)[0] for side, n in zip(box, image.shape, strict=True)])
        blocks = aligned((*(n // 2 for n in image[box].shape), 2, 2, 2, 2))
        scales = np.array([self.low, 1 / self.span, 3 * gain], np.float32)
        _fill_views(image.float().contiguous().numpy(), self.local.numpy(), corner, scales, blocks)
        return torch.from_numpy(blocks)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fill_views(image: Array, local: Array, corner: Array, scales: Array, blocks: Array) -> None:
    low, scale, gain = scales
    top, front, left = corner
    width, columns = 2 * blocks.shape[2], local.shape[3]
    plane, row = np.empty((3, local.shape[2], width), np.float32), np.empty(columns, np.float32)
    views = np.empty((2, width), np.float32)
    for z in range(2 * blocks.shape[0]):
        # The local statistics, interpolated along z and x. Each row then does so along y.
        below, above, share = _between(top + z, local.shape[1])
        first, last = (
            _between(front, len(plane[0]))[0],
            _between(front + 2 * blocks.shape[1], len(plane[0]))[1],
        )
        for n in range(3):
            for j in range(first, last + 1):
                for i in range(columns):
                    row[i] = _blend(local[n, below, j, i], local[n, above, j, i], share)
                for x in range(width):
                    before, after, part = _between(left + x, columns)
                    plane[n, j, x] = _blend(row[before], row[after], part)
        for y in range(2 * blocks.shape[1]):
            j, k, share = _between(front + y, local.shape[2])
            values = image[top + z, front + y, left:]
            for x in range(width):
                is_padding = (values[x] == 0) & (_blend(plane[2, j, x], plane[2, k, x], share) > 0.5)
                level = np.float32(0) if is_padding else (values[x] - low) * scale
                mean, spread = (
                    _blend(plane[0, j, x], plane[0, k, x], share),
                    _blend(plane[1, j, x], plane[1, k, x], share),
                )
                views[0, x], views[1, x] = _compressed(level * gain), _compressed((level - mean) / spread)
            line = blocks[z // 2, y // 2, :, :, z % 2, y % 2]
            for x in range(width // 2):
                line[x, 0, 0], line[x, 0, 1] = views[0, 2 * x], views[0, 2 * x + 1]
                line[x, 1, 0], line[x, 1, 1] = views[1, 2 * x], views[1, 2 * x + 1]


@inlined
def _between(voxel: int, count: int) -> tuple[int, int, np.float32]:
    """The two blocks whose middles a voxel lies between, and its share of the way."""
    position = max((voxel + 0.5) / _BLOCK - 0.5, 0)
    return int(position), min(int(position) + 1, count - 1), np.float32(position - int(position))


@inlined
def _blend(first: np.float32, second: np.float32, share: np.float32) -> np.float32:
    return first + share * (second - first)


@inlined
def _compressed(value: np.float32) -> np.float32:
    """Compress bright spots, smoothly and without a limit."""
    return value / np.sqrt(np.sqrt(np.float32(1) + np.float32(0.25) * value * value))


def _block_means(slab: Tensor) -> Tensor:
    return functional.avg_pool2d(slab.mean(dim=0, keepdim=True), _BLOCK)


def _smooth(blocks: Tensor) -> Tensor:
    """Two passes of a box three blocks wide: a window of about 2 um."""
    for _ in range(2):
        blocks = functional.avg_pool3d(functional.pad(blocks, (1,) * 6), 3, 1)
    return blocks
