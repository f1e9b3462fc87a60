"""Biofilms like those of Wang (2021, 3.2.1 and 3.5.1), and her two ways to a first segmentation."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.morphology import local_maxima, reconstruction
from skimage.segmentation import watershed

from cytoloom.deconvolution.step import deconvolve
from cytoloom.frames import Array, Voxel
from cytoloom.geometry.rods import Rods, paint
from cytoloom.segmentation.result import Segmentation
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.segmentation.step import segment_in_detail
from cytoloom.simulation.colony import Strain, grow_colony
from cytoloom.simulation.imaging import Imaging, image_rods
from cytoloom.simulation.optics import PsfShape
from cytoloom.simulation.staining import Stain

VOXEL: Voxel = (0.1, 0.1, 0.1)
RADIUS = 0.4
IOU = 0.4
# Baselines are tuned from this seed on, and m-LCuts' constants were. Results come from seeds below it.
PRACTICE_SEED = 100
CELL_VOXELS = (1200, 1500, 1800, 2100)  # guesses at a cell's size, for the methods that need one
DESCRIPTION = (
    "biofilms of rods 0.8 um wide, with about 750 fluorophores a cell, in a lattice light sheet with "
    "0.1 um voxels"
)
_SHAPE = (48, 112, 112)
_CELLS = 130
_OPTICS = PsfShape(tilt=31.8)
_EMITTERS = 420  # in a cubic micrometre


@dataclass(frozen=True)
class Biofilm:
    image: Array
    truth: Array


def biofilm(seed: int, sbr: float = 2.2, density: float = 0.6, membrane: bool = False) -> Biofilm:
    """The defaults are her data for m-LCuts. `density` is the cells' share of the densest tiles."""
    rods = _colony(seed)
    for _ in range(3):
        rods = rods.thinned(np.sqrt(density / _local_density(paint(rods, _SHAPE, VOXEL))))
    imaging = Imaging(Stain(membrane=float(membrane), emitters=_EMITTERS), optics=_OPTICS, sbr=sbr)
    return Biofilm(*image_rods(rods, _SHAPE, VOXEL, imaging, np.random.default_rng(seed)))


def network_output(film: Biofilm) -> Segmentation:
    """Every voxel that the U-Net gives to a cell with a confidence of 0.5, and its nearness to an axis."""
    return segment_in_detail(film.image, VOXEL, SegmentSettings(min_confidence=0))


def restored(film: Biofilm) -> Array:
    """With the background subtracted, and deconvolved."""
    return deconvolve((film.image - Imaging.background).clip(0), _OPTICS.psf(VOXEL))


def watershed_segments(image: Array, height: float = 0.04) -> Array:
    """A segment for each peak that rises by `height` times the image's maximum (3.5.5)."""
    mask = image > threshold_otsu(image)
    peaks = local_maxima(reconstruction(image - height * image.max(), image)) & mask
    return watershed(-image, ndimage.label(peaks, np.ones((3, 3, 3)))[0], mask=mask).astype(np.int32)


@cache
def _colony(seed: int) -> Rods:
    side = _SHAPE[1] * VOXEL[1]
    growing = grow_colony(Strain(width=0.85, division_length=5), _CELLS, seed, founders=8, chamber=side - 1)
    return next(growing).rods.moved(np.array([0.5, side / 2, side / 2]))


def _local_density(labels: Array) -> float:
    """After Zhang et al. (2020): the densest tiles of 8 x 64 x 64 voxels, here a tenth of all."""
    tiles = np.lib.stride_tricks.sliding_window_view(labels > 0, (8, 64, 64))[::4, ::24, ::24]
    return float(np.sort(tiles.mean(axis=(3, 4, 5)), axis=None)[-10:].mean())
