"""The network's two views of an image, neither of which depends on the camera's gain or offset."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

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
        tile = image[box]
        local = self.local[:, *(slice(side.start // _BLOCK, side.stop // _BLOCK) for side in box)]
        mean, spread, near_padding = functional.interpolate(local[None], tile.shape, mode="trilinear")[0]
        level = (tile - self.low).div_(self.span).masked_fill_((tile == 0) & (near_padding > 0.5), 0)
        views = torch.stack([level * (3 * gain), (level - mean).div_(spread)])
        # Compress bright spots, smoothly and without a limit.
        return views.mul_(views.square().mul_(0.25).add_(1).rsqrt_().sqrt_())


def _block_means(slab: Tensor) -> Tensor:
    return functional.avg_pool2d(slab.mean(dim=0, keepdim=True), _BLOCK)


def _smooth(blocks: Tensor) -> Tensor:
    """Two passes of a box three blocks wide: a window of about 2 um."""
    for _ in range(2):
        blocks = functional.avg_pool3d(functional.pad(blocks, (1,) * 6), 3, 1)
    return blocks
