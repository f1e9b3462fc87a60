"""Blur of simulated light-sheet and confocal microscopes."""

from dataclasses import dataclass

import numpy as np
import torch

from cytoloom.frames import Array, Voxel

_FWHM_TO_SIGMA = 1 / 2.355


@dataclass(frozen=True)
class PsfShape:
    """A PSF as a Gaussian core, a wider halo and two axial side lobes. Widths are FWHM in micrometres."""

    lateral: float = 0.31
    axial: float = 0.7
    tilt: float = 0.0  # degrees about y: 31.8 in a lattice light-sheet stack turned to the coverslip
    halo: float = 0.25  # share of the light
    halo_width: float = 2.4  # over the core's lateral width
    lobes: float = 0.08  # share of the light
    lobe_distance: float = 1.4

    def psf(self, voxel: Voxel) -> Array:
        """The PSF on a grid of odd size, summing to 1."""
        reach = np.ceil(np.array([2.0, 1.2, 1.6]) / voxel).astype(int)
        z, y, x = np.meshgrid(
            *(np.arange(-n, n + 1, dtype=np.float32) * size for n, size in zip(reach, voxel, strict=True)),
            indexing="ij",
            sparse=True,
        )
        cos, sin = np.cos(np.radians(self.tilt)), np.sin(np.radians(self.tilt))
        along, across = z * cos + x * sin, x * cos - z * sin

        def blob(lateral: float, axial: float, shift: float = 0) -> Array:
            lateral, axial = lateral * _FWHM_TO_SIGMA, axial * _FWHM_TO_SIGMA
            tilted = np.exp(-0.5 * ((across / lateral) ** 2 + ((along - shift) / axial) ** 2))
            light = tilted * np.exp(-0.5 * (y / lateral) ** 2)
            return light / max(light.sum(), 1e-12)

        psf = (1 - self.halo - self.lobes) * blob(self.lateral, self.axial)
        psf += self.halo * blob(self.halo_width * self.lateral, 1.4 * self.axial)
        for side in (-1, 1):
            psf += self.lobes / 2 * blob(3.5 * self.lateral, self.axial, side * self.lobe_distance)
        return (psf / psf.sum()).astype(np.float32)


def transfer_function(psf: Array, shape: tuple[int, ...]) -> torch.Tensor:
    kernel = torch.zeros(shape)
    z, y, x = ((torch.arange(n) - n // 2) % size for n, size in zip(psf.shape, shape, strict=True))
    kernel.index_put_((z[:, None, None], y[:, None], x), torch.from_numpy(psf), accumulate=True)
    return torch.fft.rfftn(kernel)


def blur(light: torch.Tensor, transfer: torch.Tensor) -> torch.Tensor:
    """Circular convolution: the caller leaves a margin for the light that wraps around."""
    return torch.fft.irfftn(torch.fft.rfftn(light) * transfer, light.shape)
