"""What other software does to a stack before it reaches us: deconvolving, padding, saving in 8 bits."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cytoloom.frames import Array
from cytoloom.simulation.optics import blur, transfer_function


def deconvolved_elsewhere(image: Tensor, psf: Array, iterations: int) -> Tensor:
    """Textbook Richardson-Lucy. Not our own, so that the training data does not change when ours does."""
    margin = 4
    padded = functional.pad(image.clamp(min=0)[None], (margin,) * 6, mode="reflect")[0]
    transfer = transfer_function(psf, padded.shape)
    floor = 1e-3 * float(padded.mean()) + 1e-9
    estimate = padded + floor
    for _ in range(iterations):
        estimate *= blur(padded / blur(estimate, transfer).clamp_(min=floor), transfer.conj()).clamp_(min=0)
    return estimate[(slice(margin, -margin),) * 3]


def eight_bit(image: Tensor, saturated: float, white: float) -> Tensor:
    """Round to whole grey levels, with the brightest `saturated` share of the voxels at `white`."""
    top = float(np.quantile(image[::2, ::2, ::2].numpy(), 1 - saturated))
    return (image * white / max(top, 1e-6)).round().clamp(0, white)


def random_padding(shape: tuple[int, ...], rng: np.random.Generator) -> Tensor:
    """Where a stack is empty: a slab along one side, or the wedge that deskewing leaves."""
    normal = np.roll([1, rng.uniform(-2, 2) * (rng.random() < 0.5), 0], rng.integers(3)) * rng.choice([-1, 1])
    z, y, x = (torch.linspace(-weight, weight, n) for weight, n in zip(normal, shape, strict=True))
    return z[:, None, None] + y[:, None] + x > rng.uniform(0.35, 0.8) * np.abs(normal).sum()
