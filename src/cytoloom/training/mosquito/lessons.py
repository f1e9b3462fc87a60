"""Examples for the two networks, each an input and its truth as (y, x, channel), and their losses."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from cytoloom.counting.network import CELL, LENGTH_UNIT, LOG_LENGTH, MIDDLE
from cytoloom.counting.overview import SIDE, overview, squeezed
from cytoloom.frames import Array
from cytoloom.geometry.motions import moved
from cytoloom.simulation.assay.paint import spread
from cytoloom.simulation.assay.stills import marked_still, window_still

type Example = tuple[Array, Array]

CROP = 192


def window_example(rng: Generator) -> Example:
    rgb, cover = window_still(rng)
    return overview(rgb), squeezed(cover, SIDE // CELL)[..., None]


def window_loss(output: Tensor, cover: Tensor) -> Tensor:
    # The rim is where a count is won or lost.
    on_rim = functional.max_pool2d(cover, 5, 1, 2) + functional.max_pool2d(-cover, 5, 1, 2)
    return functional.binary_cross_entropy_with_logits(output, cover, 1 + 2 * on_rim)[None]


def rendered_example(rng: Generator) -> Example:
    rgb, places = marked_still(rng, (CROP, CROP))
    return rgb, _truth(places)


def marked_example(rng: Generator, rgb: Array, places: Array) -> Example:
    """A piece of a user's frame, turned and scaled a little, most often near a mosquito."""
    near = len(places) and rng.random() < 0.7
    middle = places[rng.integers(len(places)), :2] if near else rng.random(2) * rgb.shape[1::-1]
    zoom = spread(rng, 0.85, 1.18)
    warp: Array = cv2.getRotationMatrix2D(middle.tolist(), rng.uniform(0, 360), zoom)
    warp[:, 2] += rng.random(2) * CROP - middle
    warped = np.column_stack([moved(places[:, :2], warp), places[:, 2] * zoom])
    return cv2.warpAffine(rgb, warp, (CROP, CROP)), _truth(warped)


def detector_loss(output: Tensor, truth: Tensor) -> Tensor:
    nearness, log_length = truth[:, MIDDLE], truth[:, LOG_LENGTH]
    # A long mosquito covers more outputs, but is no more important.
    weight = torch.where(nearness > 0.02, torch.exp(-1.2 * log_length), 1)
    # Most of a picture is plainly empty. A false peak repeats in every frame, so it weighs more.
    weight = weight * (1 + 2 * (output[:, MIDDLE].detach().sigmoid() - nearness).abs())
    found = functional.binary_cross_entropy_with_logits(output[:, MIDDLE], nearness, weight)
    sized = ((output[:, LOG_LENGTH] - log_length).abs() * nearness * weight).mean()
    return 30 * torch.stack([found, 0.3 * sized])


def _truth(places: Array) -> Array:
    truth = np.zeros((CROP // CELL, CROP // CELL, 2), np.float32)
    centres = np.arange(CROP // CELL) * CELL + (CELL - 1) / 2
    for x, y, length in places:
        along_x, along_y = np.exp(-0.5 * ((centres - [[x], [y]]) / (0.08 * length + 0.7)) ** 2)
        nearness = np.outer(along_y, along_x)
        nearest = nearness > truth[..., MIDDLE]
        truth[nearest, MIDDLE], truth[nearest, LOG_LENGTH] = nearness[nearest], np.log(length / LENGTH_UNIT)
    return truth
