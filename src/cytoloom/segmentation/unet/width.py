"""The cells' width, as the network sees it in the busiest part of the image."""

import numpy as np
import torch
from torch.nn import functional

from cytoloom.frames import Array, Voxel
from cytoloom.segmentation.unet import network
from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.segmentation.unet.grid import Grid
from cytoloom.segmentation.unet.prediction import COARSE_SCALE, Predictor

_PROBE_UM = np.array([4.8, 9.6, 9.6])
_FEWEST_CORE_BLOCKS = 20


def estimate_width(image: Array, voxel: Voxel, predictor: Predictor) -> float | None:
    """In micrometres, or None where no cell shows. An unusual width is measured again at its own scale."""
    probe = image[_brightest_box(image, voxel)]
    width, tried = None, []
    while len(tried) < 3 and (grid := Grid.for_cells(probe.shape, voxel, width)) not in tried:
        tried.append(grid)
        scaled = grid.enter(probe)
        prediction = predictor(scaled, Contrast.of(scaled))
        core = prediction.fine[::2, ::2, ::2, network.CORE] > 0
        if core.sum() < _FEWEST_CORE_BLOCKS:
            break
        log_radius = np.median(prediction.coarse[core, network.LOG_RADIUS]) / COARSE_SCALE
        width = round(float(2 * network.AXIS_UNIT * np.exp(log_radius) * grid.step), 2)
    return width


def _brightest_box(image: Array, voxel: Voxel) -> tuple[slice, ...]:
    size = np.minimum(np.round(_PROBE_UM / voxel).astype(int), image.shape).clip(1)
    step = (size // 24).clip(1)
    sample = torch.from_numpy(image[:: step[0], :: step[1], :: step[2]].astype(np.float32))
    # One bright speck must not draw the box away from the cells.
    sample = sample.clamp(max=float(np.quantile(sample, 0.999)))[None]
    for axis, window in enumerate(size // step):
        sample = functional.avg_pool3d(sample, [int(window) if n == axis else 1 for n in range(3)], 1)
    start = np.minimum(np.unravel_index(int(sample.argmax()), sample.shape[1:]) * step, image.shape - size)
    return tuple(slice(begin, begin + n) for begin, n in zip(start, size, strict=True))
