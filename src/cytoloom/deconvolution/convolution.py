"""Circular convolution on torch FFTs, a few planes or rows at a time.

Pieces that fit the processor's cache run twice as fast as whole 3D transforms, and need no temporary stacks.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from cytoloom.frames import Array

_PIECE_VOXELS = 2**18

type Filter = list[Tensor]


class Spectrum:
    """A stack, held as the 2D transform of each plane."""

    def __init__(self, shape: tuple[int, ...], device: torch.device) -> None:
        depth, height, width = self.shape = shape
        self._planes = torch.empty((depth, height, width // 2 + 1), dtype=torch.complex64, device=device)
        piece = _PIECE_VOXELS if device.type == "cpu" else depth * height * width
        self.slabs = _pieces(depth, piece // (height * width))
        self._bands = _pieces(height, piece // (depth * width))

    def put(self, slab: slice, planes: Tensor) -> None:
        self._planes[slab] = torch.fft.rfft2(planes)

    def get(self, slab: slice) -> Tensor:
        return torch.fft.irfft2(self._planes[slab], self.shape[1:])

    def apply(self, response: Filter) -> None:
        for band, factor in zip(self._bands, response, strict=True):
            self._planes[:, band] = torch.fft.ifft(
                torch.fft.fft(self._planes[:, band], dim=0).mul_(factor), dim=0
            )

    def filters(self, psf: Array, *designs: Callable[[Tensor], Tensor]) -> list[Filter]:
        """Each design's filter, made from the PSF's transfer function. This overwrites the stack.

        A PSF larger than the stack wraps around it, so none of its light is lost.
        """
        device = self._planes.device
        z, y, x = (
            (torch.arange(n, device=device) - n // 2) % size
            for n, size in zip(psf.shape, self.shape, strict=True)
        )
        self._planes.zero_()
        for at, plane in zip(z.tolist(), torch.from_numpy(psf).to(device), strict=True):
            spread = torch.zeros(self.shape[1:], device=device).index_put_(
                (y[:, None], x), plane, accumulate=True
            )
            self._planes[at] += torch.fft.rfft2(spread)
        transfers = [torch.fft.fft(self._planes[:, band], dim=0) for band in self._bands]
        return [list(map(design, transfers)) for design in designs]


def _pieces(size: int, step: int) -> list[slice]:
    step = max(step, 1)
    return [slice(start, start + step) for start in range(0, size, step)]
