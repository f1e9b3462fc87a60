"""A first look at the brightest part of an image: how wide its cells are, and how clearly they show."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from cytoloom.frames import Array, Voxel
from cytoloom.segmentation.unet import network
from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.segmentation.unet.grid import Grid, model_step
from cytoloom.segmentation.unet.prediction import CHANCE, COARSE_SCALE, Predictor

_PROBE_UM = np.array([4.8, 8.0, 8.0])
_FEWEST_CORE_BLOCKS = 20
# Cells too thin to resolve at the usual scale pass for blurred ones of up to this width.
_SUSPECT_WIDTH, _THIN_WIDTH = 0.9, 0.56
_CLEAR = 0.45
_FAINTEST_CORE = 0.05


class Survey(NamedTuple):
    clarity: float  # the core's mean, weighted by itself: 0.5 if the network is sure of every axis
    width: float | None  # um; None where no cell shows


def survey(probe: Array, voxel: Voxel, predictor: Predictor) -> Survey:
    """Look at the usual scale and, if the cells may be thin, at a finer one."""
    best = _follow_width(probe, voxel, predictor, None)
    if best.width and best.width < _SUSPECT_WIDTH and best.clarity < _CLEAR and 4 * voxel[2] <= _THIN_WIDTH:
        thin = _follow_width(probe, voxel, predictor, _THIN_WIDTH)
        if thin.width and thin.clarity > best.clarity:
            return thin
    return best


def _follow_width(probe: Array, voxel: Voxel, predictor: Predictor, guess: float | None) -> Survey:
    """Measure at the scale for a guessed width, then at the scale for the measured one if that differs."""
    found = Survey(0, None)
    for _ in range(2):
        grid = Grid.for_cells(probe.shape, voxel, guess)
        scaled = grid.enter(probe)
        prediction = predictor(scaled, Contrast.of(scaled))
        core = CHANCE[prediction.fine[::2, ::2, ::2, network.CORE]]
        if np.count_nonzero(core > 0.5) < _FEWEST_CORE_BLOCKS:
            break
        log_radius = np.median(prediction.coarse[core > 0.5, network.LOG_RADIUS]) / COARSE_SCALE
        guess = round(float(2 * network.AXIS_UNIT * np.exp(log_radius) * grid.step), 2)
        found = Survey(float(np.average(core, weights=core * (core > _FAINTEST_CORE))), guess)
        if abs(model_step(guess, voxel[2]) / grid.step - 1) < 0.1:
            break
    return found


def brightest_part(image: Array, voxel: Voxel) -> Array:
    size = np.minimum(np.round(_PROBE_UM / voxel).astype(int), image.shape).clip(1)
    step = (size // 24).clip(1)
    sample = torch.from_numpy(image[:: step[0], :: step[1], :: step[2]].astype(np.float32))
    # One bright speck must not draw the box away from the cells.
    sample = sample.clamp(max=float(np.quantile(sample, 0.999)))[None]
    for axis, window in enumerate(size // step):
        sample = functional.avg_pool3d(sample, [int(window) if n == axis else 1 for n in range(3)], 1)
    start = np.minimum(np.unravel_index(int(sample.argmax()), sample.shape[1:]) * step, image.shape - size)
    return image[*map(slice, start, start + size, strict=True)]
