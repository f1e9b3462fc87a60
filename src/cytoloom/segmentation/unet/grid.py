"""The way from an image's own voxels to the grid that the network works on, and back."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.segmentation.unet.network import MODEL_VOXEL, STRIDE

MOST_VOXELS = 2_000_000_000

# Cell widths, in voxels, that the network knows best.
_USUAL_WIDTH, _KNOWN_WIDTHS = 8.8, (6.8, 11.0)
_THINNEST_STACK = 16


def model_step(width: float | None, pixel: float) -> float:
    """The voxel side for cells `width` um wide. Resampling blurs, so the image's own `pixel` is preferred."""
    width = width or _USUAL_WIDTH * MODEL_VOXEL
    low, high = _KNOWN_WIDTHS
    return next((size for size in (pixel, MODEL_VOXEL) if low <= width / size <= high), width / _USUAL_WIDTH)


@dataclass(frozen=True)
class Grid:
    """`scaled` covers the same space as `original`, and is then mirrored out to whole blocks."""

    original: tuple[int, ...]
    scaled: tuple[int, ...]
    step: float  # um

    @classmethod
    def for_cells(cls, shape: tuple[int, ...], voxel: Voxel, width: float | None) -> Grid:
        step = model_step(width, voxel[2])
        scaled = tuple(
            n if abs(size / step - 1) < 0.07 else max(round(n * size / step), 1)
            for n, size in zip(shape, voxel, strict=True)
        )
        if math.prod(scaled) > MOST_VOXELS:
            raise InputError(
                f"The stack covers {math.prod(scaled):,} voxels of {step:.2g} um, and the U-Net takes at "
                f"most {MOST_VOXELS:,}. Check the voxel size, or run it in parts with --crop."
            )
        return cls(shape, scaled, step)

    @property
    def _margins(self) -> list[tuple[int, int]]:
        extra = (max(-n % STRIDE, _THINNEST_STACK - n) for n in self.scaled)
        return [(n // 2, n - n // 2) for n in extra]

    def enter(self, image: Array) -> Tensor:
        scaled = _resampled(image.astype(np.float32, copy=False), self.scaled)
        if np.any(self._margins):
            scaled = np.pad(scaled, self._margins, mode="symmetric")
        return torch.from_numpy(np.require(scaled, requirements=["C", "W"]))

    def leave(self, values: Array) -> Array:
        """Interpolate back onto the image's grid, keeping the type."""
        values = self._unpadded(values)
        if self.scaled == self.original:
            return values
        return _resampled(values.astype(np.float32), self.original).round().astype(values.dtype)

    def enter_labels(self, labels: Array) -> Array:
        return np.pad(_nearest(labels, self.scaled), self._margins, mode="edge")

    def leave_labels(self, labels: Array) -> Array:
        return _nearest(self._unpadded(labels), self.original)

    def _unpadded(self, values: Array) -> Array:
        margins = zip(self._margins, self.scaled, strict=True)
        return values[tuple(slice(before, before + n) for (before, _), n in margins)]


def _nearest(labels: Array, shape: tuple[int, ...]) -> Array:
    for axis, n in enumerate(shape):
        if labels.shape[axis] != n:
            labels = labels.take(((np.arange(n) + 0.5) * labels.shape[axis] / n).astype(int), axis)
    return labels


def _resampled(image: Array, shape: tuple[int, ...]) -> Array:
    """Linear interpolation, widened when shrinking so that every voxel's light counts."""
    for axis in np.argsort(np.divide(shape, image.shape)):
        before, after = image.shape[axis], shape[axis]
        if before != after:
            position = (np.arange(after) + 0.5) * before / after - 0.5
            weights = (1 - np.abs(position[:, None] - np.arange(before)) / max(before / after, 1)).clip(0)
            weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
            image = np.moveaxis(np.tensordot(weights, image, (1, axis)), 0, axis)
    return image
