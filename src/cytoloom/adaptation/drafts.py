"""Drafts, which the GAN starts from: simulated cells, stained and blurred like the user's, with no noise."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import torch
from scipy.optimize import nnls

from cytoloom.adaptation.examples import Example
from cytoloom.geometry.rods import Rods
from cytoloom.segmentation.unet.network import MODEL_VOXEL
from cytoloom.simulation.imaging import expected_photons
from cytoloom.simulation.optics import PsfShape, transfer_function
from cytoloom.simulation.staining import Stain, stain_cells
from cytoloom.training.material import around_a_cell
from cytoloom.training.microscopes import random_imaging
from cytoloom.training.scenes import VOXEL, Scene
from cytoloom.training.specimens import random_specimen

_PSFS = [
    PsfShape(lateral, lateral * stretch, tilt, halo=0.15, lobes=0.03)
    for lateral, stretch, tilt in product((0.18, 0.24, 0.31, 0.4), (1.7, 2.4, 3.2), (0, -32, 32))
]
_FITTED_PARTS, _PART = 16, (32, 64, 64)
# Haze and the cells' own brightness rule at wavelengths over this many voxels, so the fit ignores those.
_LONGEST_WAVE = 25
_SPECIMEN_WIDTH = 0.88


@dataclass(frozen=True)
class Physics:
    """What the simulator can imitate of a set of stacks. Lengths are for voxels of MODEL_VOXEL."""

    psf: PsfShape
    membrane: float
    width: float
    aspect: float

    def draft(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Scene:
        """A new colony or swarm. The background is 0, and the mean in cells 1."""
        scale = self.width / _SPECIMEN_WIDTH
        rods = random_specimen(rng, np.multiply(shape, MODEL_VOXEL / scale), rng.random() < 0.5, self.aspect)
        return self.draft_of(Rods(rods.label, rods.axis * scale, rods.radius * scale), rng, shape)

    def draft_of(self, rods: Rods, rng: np.random.Generator, shape: tuple[int, ...]) -> Scene:
        """The same for given cells, whose labels count from 1."""
        imaging = random_imaging(rng, 1, untidy=rng.random() < 0.6)
        # A middling share may be that of every cell, or of hollow cells among filled ones.
        membrane, hollow = (self.membrane, 0.0) if rng.random() < 0.4 else (0.0, self.membrane)
        stain = replace(
            imaging.stain, membrane=membrane, other_membrane=1, other_share=hollow, emitters=np.inf
        )
        lateral, axial = np.exp(rng.normal(0, 0.08, 2)) * (self.psf.lateral, self.psf.axial)
        psf = replace(self.psf, lateral=lateral, axial=axial)
        imaging = replace(imaging, stain=stain, optics=psf, sbr=2, background=1, shading=0)
        photons, rows = expected_photons(rods, shape, VOXEL, imaging, rng, margin=0.8)
        return Scene(photons - 1, rows, rods.axis / MODEL_VOXEL, rods.radius / MODEL_VOXEL)


def fit_physics(examples: list[Example], rng: np.random.Generator) -> Physics:
    """Measure the cells that were found, and choose the blur and stain that best explain their image."""
    scenes = [example.scene for example in examples]
    parts = [
        around_a_cell(scenes[n % len(scenes)], _PART, rng) for n in range(max(_FITTED_PARTS, len(scenes)))
    ]
    spectra = torch.stack([_spectra(part, rng) for part in parts])
    fits = []
    for psf in _PSFS:
        stains = spectra[:, 1:] * transfer_function(psf.psf(VOXEL), _PART)
        terms = torch.view_as_real(torch.cat([spectra[:, :1], stains], dim=1)).transpose(0, 1).flatten(1)
        # Least squares needs only the products of the three terms.
        root = np.linalg.cholesky((terms @ terms.T).double().numpy() + 1e-6 * np.eye(3)).T
        shares, misfit = nnls(root[:, 1:], root[:, 0])
        fits.append((misfit, float(shares[1] / max(shares.sum(), 1e-9)), psf))
    _, membrane, psf = min(fits, key=lambda fit: fit[0])

    rods = [_rods(scene) for scene in scenes]
    length, width = np.concatenate([[cells.length, 2 * cells.radius] for cells in rods], axis=1)
    # Fragments and cells that the edge cuts are many but small, so each cell counts by its length.
    usual = np.quantile([length / width, width], 0.5, axis=1, weights=length, method="inverted_cdf")
    return Physics(psf, round(membrane, 2), round(float(usual[1]), 2), round(min(float(usual[0]), 12), 1))


def _rods(scene: Scene) -> Rods:
    return Rods(np.arange(1, len(scene.radii) + 1), scene.axes * MODEL_VOXEL, scene.radii * MODEL_VOXEL)


def _spectra(scene: Scene, rng: np.random.Generator) -> torch.Tensor:
    """Of the image, and of its cells with a cytosol and with a membrane stain."""
    stains = (Stain(membrane=share, between_cells=0, along_cell=0) for share in (0, 1))
    images = torch.stack([scene.image, *(stain_cells(_rods(scene), _PART, VOXEL, s, rng)[0] for s in stains)])
    z, y, x = (torch.signal.windows.cosine(n) for n in _PART)
    spectra = torch.fft.rfftn(images * z[:, None, None] * y[:, None] * x, dim=(1, 2, 3), norm="ortho")
    z, y, x = torch.fft.fftfreq(_PART[0]), torch.fft.fftfreq(_PART[1]), torch.fft.rfftfreq(_PART[2])
    frequency = (z[:, None, None] ** 2 + y[:, None] ** 2 + x**2).sqrt()
    return spectra * frequency.clamp(max=3 / _LONGEST_WAVE) * (frequency > 1 / _LONGEST_WAVE)
