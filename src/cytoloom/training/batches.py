"""Batches of crops, cut from a pool of scenes that is renewed as training runs."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from cytoloom.frames import Array
from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.training.scenes import Scene
from cytoloom.training.targets import targets

type SceneMaker = Callable[[np.random.Generator], Scene]

_POOL = 96
_STEPS_A_SCENE = 3


class Batches:
    """The batch of a step depends on the seed and the step alone, so a resumed run sees the same data."""

    def __init__(self, make_scene: SceneMaker, seed: int) -> None:
        self._make_scene, self._seed = make_scene, seed
        self._pool: dict[int, tuple[Scene, Tensor]] = {}

    def at(self, step: int, crop: tuple[int, int, int], size: int) -> tuple[Tensor, ...]:
        """Views, fine targets, coarse targets, and the corners of each block that have fine targets."""
        first = step // _STEPS_A_SCENE
        self._pool = {index: entry for index, entry in self._pool.items() if index >= first}
        rng = np.random.default_rng([self._seed, 0, step])
        # Neighbouring voxels teach nearly the same, so a step pays for three of a block's eight.
        corners = np.array([0, 1 + 2 * step % 7, 1 + (2 * step + 1) % 7])
        crops = [
            _crop(*self._scene(first + int(n)), crop, corners, rng) for n in rng.integers(_POOL, size=size)
        ]
        return *(torch.stack(part) for part in zip(*crops, strict=True)), torch.from_numpy(corners)

    def _scene(self, index: int) -> tuple[Scene, Tensor]:
        if index not in self._pool:
            rng = np.random.default_rng([self._seed, 1, index])
            scene = self._make_scene(rng)
            # Elsewhere in a real field there may be brighter cells, or so few that noise sets the scale.
            gain = np.exp(rng.normal(0, 0.35 if rng.random() < 0.88 else 1.3))
            whole = tuple(slice(0, n) for n in scene.image.shape)
            self._pool[index] = scene, Contrast.of(scene.image).views(scene.image, whole, gain).half()
        return self._pool[index]


def _crop(
    scene: Scene, views: Tensor, crop: tuple[int, int, int], corners: Array, rng: np.random.Generator
) -> tuple[Tensor, Tensor, Tensor]:
    """A random crop, mirrored at random. Empty ones teach little, so most are drawn again."""
    for _ in range(3):
        start = rng.integers(np.subtract(scene.rows.shape, crop) + 1)
        box = tuple(slice(begin, begin + n) for begin, n in zip(start, crop, strict=True))
        if np.count_nonzero(scene.rows[box]) > 0.15 * np.prod(crop):
            break
    mirrored = rng.random(3) < 0.5
    flips = tuple(np.flatnonzero(mirrored).tolist())
    rows, views = np.flip(scene.rows[box], flips), views[:, *box].flip([axis + 1 for axis in flips])
    axes = np.where(mirrored, np.subtract(crop, 1) - (scene.axes - start), scene.axes - start)
    if rng.random() < 0.3:
        rows, views, axes = rows.swapaxes(1, 2), views.transpose(2, 3), axes[..., [0, 2, 1]]
    fine, coarse = targets(rows, axes, scene.radii, corners)
    return views.float(), torch.from_numpy(fine), torch.from_numpy(coarse)
