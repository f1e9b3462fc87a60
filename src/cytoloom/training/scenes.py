"""Images with known cells, as the network receives them."""

from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from cytoloom.frames import Array
from cytoloom.segmentation.unet.network import MODEL_VOXEL
from cytoloom.simulation.imaging import Imaging, count_photons, expected_photons
from cytoloom.simulation.processing import deconvolved_elsewhere, eight_bit, random_padding
from cytoloom.simulation.staining import resize, smooth_noise
from cytoloom.training.microscopes import random_imaging
from cytoloom.training.specimens import log_uniform, random_specimen

VOXEL = (MODEL_VOXEL,) * 3


@dataclass(frozen=True)
class Scene:
    """An image on the model's grid. `rows` counts cells from 1; their axes and radii are in voxels."""

    image: Tensor
    rows: Array
    axes: Array
    radii: Array


def random_scene(
    rng: np.random.Generator, shape: tuple[int, ...], psf: Array | None = None, aspect: float | None = None
) -> Scene:
    """Any specimen under any microscope, unless a PSF on the model's grid or the cells' aspect is given."""
    colony = rng.random() < 0.66
    untidy = rng.random() < (0.36 if colony else 0.8)
    rods = random_specimen(rng, np.multiply(shape, MODEL_VOXEL), colony, aspect)
    # Thin or thick cells are resampled to the usual width, and their blur and noise with them.
    zoom = 1.0 if psf is not None or rng.random() < 0.72 else rng.uniform(0.55, 1.8)
    imaging = random_imaging(rng, zoom, untidy)
    if psf is not None:
        imaging = replace(imaging, optics=psf)
    photons, rows = expected_photons(rods, shape, VOXEL, imaging, rng, margin=0.8)
    image = _record(photons, imaging, zoom, rng.random() < (0.4 if untidy else 0.08), rng)
    if rng.random() < 0.1:
        padding = random_padding(shape, rng)
        image[padding] = rows[padding.numpy()] = 0
    return Scene(image, rows, rods.axis / MODEL_VOXEL, rods.radius / MODEL_VOXEL)


def _record(
    photons: Tensor, imaging: Imaging, zoom: float, deconvolved: bool, rng: np.random.Generator
) -> Tensor:
    """Sample on the microscope's own grid, add noise, process, and resample to the model's."""
    shape = tuple(photons.shape)
    step = np.full(3, max(zoom, 1.0))
    if rng.random() < 0.25:
        step *= [log_uniform(rng, 1.3, 4), *[max(rng.uniform(0.6, 1.6), 1)] * 2]
        step = np.minimum(step, [4.5, 2, 2])
    native = tuple(int(n) for n in np.round(shape / step))
    # A coarser voxel gathers more light; the ratio to the background stays.
    gather = float(np.sqrt(step.prod()))
    image = count_photons(resize(photons, native) * gather, imaging.read_noise, rng) / gather
    noise = np.sqrt(imaging.background / gather)
    if rng.random() < 0.08:
        # Shadows, and a camera's uneven columns, leave streaks.
        grain = rng.permutation([rng.uniform(3, 40), rng.uniform(1, 3), 200])
        image += rng.uniform(0.1, 0.6) * noise * smooth_noise(native, grain, rng)
    image -= imaging.background * (rng.random() < 0.8)
    if deconvolved:
        image += noise * rng.choice([0, rng.uniform(-1, 3)])
        psf = imaging.psf(tuple(MODEL_VOXEL * step * rng.uniform(0.95, 1.4)))
        image = deconvolved_elsewhere(image, psf, round(log_uniform(rng, 3, 14)))
    elif rng.random() < 0.08 and image.min() < 0:
        image = (image - noise * rng.uniform(-1, 1)).clamp(min=0)
    if image.min() >= 0 and rng.random() < 0.4:
        image = eight_bit(image, log_uniform(rng, 1e-4, 0.01), rng.uniform(60, 255) // 1)
    return resize(image, shape)
