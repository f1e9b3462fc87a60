"""Gaussian noise like a stack's. The GAN would learn this much slowly, so it starts from it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


class Noise(NamedTuple):
    """The spreads outside and inside cells, and the share that a voxel takes from each neighbour."""

    outside: float
    inside: float
    z: float = 0
    y: float = 0
    x: float = 0

    @classmethod
    def of(cls, image: Tensor, in_cells: Tensor) -> Noise:
        """Differences along several axes at once cancel the cells, and leave the noise."""
        rough, inner = _differences(image, (2, 2, 2)), in_cells[1:-1, 1:-1, 1:-1]
        shares = []
        for lags in ((1, 2, 2), (2, 1, 2), (2, 2, 1)):
            # Under the kernel (a, 1, a), steps of one voxel have this share of the variance of steps of two.
            a = np.linspace(-0.3, 0.6, 46)
            expected = (1 - 2 * a + 2 * a**2) / (1 + a**2)
            measured = (_spread(_differences(image, lags)) / (_spread(rough) or 1)) ** 2
            shares.append(float(a[np.abs(expected - measured).argmin()]))
        gain = np.prod([2 * (1 + a**2) / (1 + 2 * a**2) for a in shares]) ** 0.5
        return cls(float(_spread(rough[~inner]) / gain), float(_spread(rough[inner]) / gain), *shares)

    def draw(self, draft: Tensor, rng: np.random.Generator) -> Tensor:
        """Noise for a z, y, x draft, whose variance grows with the light."""
        noise = torch.from_numpy(rng.standard_normal(draft.shape, np.float32))
        for axis, a in enumerate((self.z, self.y, self.x)):
            noise = (noise + a * (noise.roll(1, axis) + noise.roll(-1, axis))) / (1 + 2 * a**2) ** 0.5
        return (
            noise * (self.outside**2 + max(self.inside**2 - self.outside**2, 0) * draft.clamp(min=0)).sqrt()
        )


def _differences(image: Tensor, lags: tuple[int, ...]) -> Tensor:
    for axis, lag in enumerate(lags):
        length = image.shape[axis] - lag
        image = image.narrow(axis, lag, length) - image.narrow(axis, 0, length)
    return image


def _spread(differences: Tensor) -> float:
    """From the mean size, as whole grey levels make a median jump. Padding's zeros do not count."""
    sizes = differences[differences != 0].abs()
    return 1.25 * float(sizes.mean()) if len(sizes) else 0.0
