"""Circular convolution on torch FFTs, a few planes or rows at a time.

Pieces that fit the processor's cache run twice as fast as whole 3D transforms, and need no temporary stacks.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from cytoloom.frames import Array

_PIECE_VOXELS = 2**18


def empty(shape: tuple[int, ...], device: torch.device, dtype: type = np.float32) -> Tensor:
    """NumPy asks the system for huge pages, which are much quicker to touch for the first time."""
    return torch.from_numpy(np.empty(shape, dtype)).to(device)


class Convolver:
    """A stack, held as the 2D transform of each plane, and a PSF to filter it with.

    A PSF larger than the stack wraps around it, so none of its light is lost.
    """

    def __init__(self, psf: Array, shape: tuple[int, ...], device: torch.device) -> None:
        depth, height, width = self._shape = shape
        piece = _PIECE_VOXELS if device.type == "cpu" else depth * height * width
        self.slabs = _pieces(depth, piece // (height * width))
        self._bands = _pieces(height, piece // (depth * width))
        self._planes = empty((depth, height, width // 2 + 1), device, np.complex64).zero_()
        z, y, x = (
            (torch.arange(n) - n // 2).to(device) % size for n, size in zip(psf.shape, shape, strict=True)
        )
        for at, plane in zip(z.tolist(), torch.from_numpy(psf).to(device), strict=True):
            spread = torch.zeros(shape[1:], device=device).index_put_((y[:, None], x), plane, accumulate=True)
            self._planes[at] += torch.fft.rfft2(spread)
        # With z last, as the transform along z returns it.
        self._transfer = empty((height, width // 2 + 1, depth), device, np.complex64).permute(2, 0, 1)
        for band in self._bands:
            self._transfer[:, band] = torch.fft.fft(self._planes[:, band], dim=0)

    def put(self, slab: slice, planes: Tensor) -> None:
        self._planes[slab] = torch.fft.rfft2(planes)

    def get(self, slab: slice) -> Tensor:
        return torch.fft.irfft2(self._planes[slab], self._shape[1:])

    def apply(self, design: Callable[[Tensor], Tensor]) -> None:
        """Filter the stack. `design` makes the filter from the PSF's transfer function."""
        for band in self._bands:
            spectrum = torch.fft.fft(self._planes[:, band], dim=0).mul_(design(self._transfer[:, band]))
            self._planes[:, band] = torch.fft.ifft(spectrum, dim=0)


def _pieces(size: int, step: int) -> list[slice]:
    step = max(step, 1)
    return [slice(start, start + step) for start in range(0, size, step)]
