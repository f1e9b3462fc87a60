"""Unpaired crops of real stacks and of drafts, matched in how full and how bright they are.

Given crops that differ in content, a GAN learns to add, remove and move cells.
"""

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor
from torch.nn import functional

from cytoloom.adaptation.examples import SIDE, Example
from cytoloom.frames import Array
from cytoloom.training.scenes import Scene

_GRID = 4
_MATCHES = 60


class Crops:
    def __init__(self, examples: list[Example], drafts: list[Scene]) -> None:
        self._real = _Pool([example.scene for example in examples])
        self._drafts = _Pool(drafts)
        self._noise = [example.noise for example in examples]
        self._tree = KDTree(self._drafts.content)
        padding = np.concatenate(
            [_crop_means(_block_means(e.scene.image != e.zero) == 0).ravel() for e in examples]
        )
        # Empty crops teach little, and padding is no part of a microscope's look.
        chance = (self._real.content[:, 0].clip(0, 0.15) + 0.01) * (padding <= np.quantile(padding, 0.25))
        self._cumulative = np.cumsum(chance, dtype=float) / chance.sum(dtype=float)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
        """Drafts, real crops, and for each draft noise like its real crop's."""
        real = np.searchsorted(self._cumulative[:-1], rng.random(count), side="right")
        near = self._tree.query(self._real.content[real], _MATCHES)[1]
        drafts = near[np.arange(count), rng.integers(_MATCHES, size=count)]
        cut = self._drafts.cut(drafts, rng)
        stacks = zip(self._real.places[real, 0], cut, strict=True)
        noise = torch.stack([self._noise[stack].draw(draft, rng) for stack, draft in stacks])
        return cut, self._real.cut(real, rng), noise


class _Pool:
    """The crops of some scenes that start on a grid: each one's scene and corner, and its content."""

    def __init__(self, scenes: list[Scene]) -> None:
        self._images = [scene.image for scene in scenes]
        places, content = [], []
        for index, scene in enumerate(scenes):
            fill, light = (
                _crop_means(_block_means(x)) for x in (torch.from_numpy(scene.rows > 0), scene.image)
            )
            places.append(np.insert(_GRID * np.argwhere(np.ones_like(fill)), 0, index, axis=1))
            content.append(np.c_[fill.ravel(), light.ravel()])
        self.places, self.content = np.concatenate(places), np.concatenate(content)

    def cut(self, chosen: Array, rng: np.random.Generator) -> Tensor:
        crops = []
        for index, *corner in self.places[chosen]:
            image = self._images[index]
            z, y, x = np.minimum(corner + rng.integers(_GRID, size=3), np.subtract(image.shape, SIDE))
            crop = image[z : z + SIDE, y : y + SIDE, x : x + SIDE]
            crops.append(crop.flip(0, 1, 2) if rng.random() < 0.5 else crop)
        return torch.stack(crops)


def _block_means(image: Tensor) -> Tensor:
    return functional.avg_pool3d(image[None].float(), _GRID)


def _crop_means(blocks: Tensor) -> Array:
    return functional.avg_pool3d(blocks.float(), SIDE // _GRID, 1)[0].numpy()
