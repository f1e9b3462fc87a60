"""Simulated stacks: rods, stained, blurred and counted by a camera (after Wang 2021, 3.2.1)."""

from dataclasses import dataclass, field

import numpy as np
import torch
from scipy.fft import next_fast_len

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.rods import Rods
from cytoloom.simulation.optics import PsfShape, blur, transfer_function
from cytoloom.simulation.staining import Clutter, Stain, add_clutter, smooth_noise, stain_cells


@dataclass(frozen=True)
class Imaging:
    """Everything between the cells and the file."""

    stain: Stain = field(default_factory=Stain)
    clutter: Clutter = field(default_factory=Clutter)
    optics: PsfShape | Array = field(default_factory=PsfShape)  # or a PSF on the image's grid
    sbr: float = 2.2  # mean in cells over the background
    background: float = 200.0  # photons
    read_noise: float = 3.0
    fading: float = 0.0  # loss of signal a micrometre along z, as a logarithm
    shading: float = 0.0  # spread of the illumination across the field, as a logarithm

    def psf(self, voxel: Voxel) -> Array:
        return self.optics.psf(voxel) if isinstance(self.optics, PsfShape) else self.optics


def image_rods(
    rods: Rods, shape: tuple[int, ...], voxel: Voxel, imaging: Imaging, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A raw uint16 stack of the rods, and its true labels. Voxel (0, 0, 0) is at the rods' origin."""
    photons, labels = expected_photons(rods, shape, voxel, imaging, rng, margin=1.6)
    counts = count_photons(photons, imaging.read_noise, rng)
    return counts.round().clamp(0, 65535).numpy().astype(np.uint16), labels


def expected_photons(
    rods: Rods,
    shape: tuple[int, ...],
    voxel: Voxel,
    imaging: Imaging,
    rng: np.random.Generator,
    margin: float,
) -> tuple[torch.Tensor, Array]:
    """The stack before noise, and its labels. Cells up to `margin` um outside it shine in."""
    size = np.array(voxel)
    before = np.ceil(margin / size - 1e-6).astype(int)
    padded = tuple(next_fast_len(int(n), real=True) for n in shape + 2 * before)
    view = tuple(slice(start, start + n) for start, n in zip(before, shape, strict=True))
    rods = rods.moved(before * size)
    light, rows = stain_cells(rods, padded, voxel, imaging.stain, rng)
    floor = (
        float((rods.axis[..., 0].min(axis=1) - rods.radius).min()) if len(rods.label) else before[0] * size[0]
    )
    light = add_clutter(light, voxel, floor, imaging.clutter, rng)
    signal = blur(light, transfer_function(imaging.psf(voxel), padded))[view].clamp(min=0)
    rows = rows[view]

    height = (torch.arange(shape[0]) - shape[0] / 2) * voxel[0]
    signal = signal * torch.exp(-imaging.fading * height)[:, None, None]
    in_cells = signal[torch.from_numpy(rows > 0)]
    # With hardly a cell in view, scale as if for a lone cell, which keeps about half its light inside.
    level = float(in_cells.mean()) if len(in_cells) > 100 else 0.5
    photons = imaging.background * (1 + signal * (imaging.sbr - 1) / level)
    if imaging.shading:
        photons *= torch.exp(imaging.shading * smooth_noise(shape, 8 / size, rng))
    return photons, np.append(0, rods.label).astype(np.int32)[rows]


def count_photons(photons: torch.Tensor, read_noise: float, rng: np.random.Generator) -> torch.Tensor:
    """Add Poisson and read noise."""
    generator = torch.Generator().manual_seed(int(rng.integers(2**62)))
    noise = torch.randn(photons.shape, generator=generator)
    # From about 30 photons, Poisson noise is Gaussian, which is ten times quicker to draw.
    if photons.min() > 30:
        return photons + noise * torch.sqrt(photons + read_noise**2)
    return torch.poisson(photons, generator) + read_noise * noise
