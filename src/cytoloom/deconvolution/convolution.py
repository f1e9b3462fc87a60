"""Circular convolution of a stack with a PSF."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from cytoloom.deconvolution.cpu.convolver import CpuConvolver
from cytoloom.frames import Array


class TorchConvolver:
    """A stack, held as its spectrum on any device, and a kernel of the same shape to filter it with."""

    arrays = torch

    def __init__(self, kernel: Array, device: torch.device) -> None:
        self._shape, self._device = kernel.shape, device
        self._spectrum = self._transfer = torch.fft.rfftn(self.tensor(kernel))

    def tensor(self, array: Array) -> torch.Tensor:
        """As one of its `arrays`."""
        return torch.from_numpy(array).to(self._device)

    def visit(self, change: Callable[[Any, Any], Any], read: bool = True) -> None:
        """Call `change` on each part of the stack, with its index, and put what it returns in its place."""
        changed = change(..., torch.fft.irfftn(self._spectrum, self._shape) if read else None)
        if changed is not None:
            self._spectrum = torch.fft.rfftn(changed)

    def filter(self, back: bool = False, lift: float = 1) -> None:
        """By the kernel's transform H, or its conjugate if `back`, times `lift` + (1 - `lift`) |H|^2."""
        self._spectrum *= self._transfer.conj() if back else self._transfer
        if lift != 1:
            self._spectrum *= lift + (1 - lift) * self._transfer.abs().square_()


def convolver(psf: Array, shape: tuple[int, ...], device: torch.device) -> Any:
    """The quickest on the device. A PSF larger than the stack wraps around it, so no light is lost."""
    kernel = np.zeros(shape, np.float32)
    places = ((np.arange(n) - n // 2) % size for n, size in zip(psf.shape, shape, strict=True))
    np.add.at(kernel, np.ix_(*places), psf)
    return CpuConvolver(kernel) if device.type == "cpu" else TorchConvolver(kernel, device)
